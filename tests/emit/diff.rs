use serde_json::json;

use super::scene;
use crate::support::TempProject;

fn diff(old: &str, new: &str) -> String {
    let run = TempProject::new(&[("old.py", &scene(old)), ("new.py", &scene(new))]).run(&["diff", "old.py", "new.py"]);
    assert_eq!(run.code, i32::from(!run.stdout.is_empty()), "{run:#?}");
    run.stdout
}

fn adding(calls: &[&str]) -> String {
    calls.iter().map(|call| format!("self.add_child({call})\n")).collect()
}

#[test]
fn spelling_is_no_difference() {
    let cases = [
        ("Node2D(position=(1, 0.1), name='A', visible=True)", r#"Node2D(name="A", position=Vec2(1.0, 0.1))"#),
        ("PhysicsBody3D(mass=2, mode='static')", "PhysicsBody3D(mass=4 / 2, mode=BodyMode.STATIC)"),
        ("Area3D(shape=BoxShape3D((1, 1, 1)))", "Area3D(shape=BoxShape3D(half_extents=Vec3(1)))"),
        ("Decal3D(size=(1, 2, 0.1))", "Decal3D(size=Vec3(1, 2, 0.1))"),
        ("CollisionShape3D()", "CollisionShape3D(shape=SphereShape3D(0.5))"),
        ("Label('Hi')", "Label(text='Hi')"),
        ("Timer(duration=eval('a' ,))", r#"Timer(duration=eval("a"))"#),
    ];
    for (old, new) in cases {
        assert_eq!(diff(&adding(&[old]), &format!("node = {new}\nself.add_child(node)")), "", "{old}");
    }
    let looped = "for index in range(2):\n    self.add_child(Timer(name=f'T{index}')).duration = 2";
    assert_eq!(diff(looped, &adding(&["Timer(name='T0', duration=2)", "Timer(name='T1', duration=2)"])), "");
}

#[test]
fn each_kind_of_change_is_told() {
    let gun = |position: &str| format!("self.add_child(Node(name='Player')).add_child(Node2D(name='Gun'{position}))");
    assert_eq!(
        diff(&gun(""), &gun(", position=(1, 2)")),
        "Player/Gun: position changed from Vec2(0.0, 0.0) to Vec2(1.0, 2.0)\n"
    );
    assert_eq!(diff(&gun(""), &adding(&["Node(name='Player')", "Node2D(name='Gun')"])), "Gun: moved from Player/Gun\n");
    assert_eq!(
        diff(&gun(""), &gun(", z_index=1").replace("Player", "Hero")),
        "Hero: renamed from Player\nHero/Gun: z_index changed from 0 to 1\n"
    );
    assert_eq!(diff("", "self.visible = False"), "(root): visible changed from True to False\n");
    let [a, b, c] = ["Node(name='A')", "Timer(name='B')", "Node2D(name='C')"];
    let cases: [(&[&str], &[&str], &str); 7] = [
        (&[a, b], &[a, c], "B: removed (Timer)\nC: added (Node2D)\n"),
        (&[a, b, c], &[b, c, a], "A: moved among its siblings from place 1 to 3\n"),
        (&[a], &["Timer(name='A')"], "A: class changed from Node to Timer\n"),
        (&[b], &["Timer(name='Clock')"], "Clock: renamed from B\n"),
        (&["Timer(duration=2)", "Timer(duration=3)"], &["Timer(duration=3)"], "Timer: removed (Timer)\n"),
        (
            &["Timer()", "Timer()"],
            &["Timer()", "Timer(duration=eval('a'))"],
            "Timer[2]: duration changed from 1.0 to `eval('a')`\n",
        ),
        (&["Button('a')"], &["Button('a', size_x=100.0)"], "Button: size_x changed from automatic to 100.0\n"),
    ];
    for (old, new, expected) in cases {
        assert_eq!(diff(&adding(old), &adding(new)), expected);
    }
    assert_eq!(
        diff(&adding(&[a]), &format!("if input(): self.add_child({a})")),
        "A: may now be absent, or there more than once\n"
    );
}

#[test]
fn one_change_among_many_namesakes_is_one_difference() {
    let crowd = |skipped: i32| {
        format!("for index in range(3000):\n    if index != {skipped}: self.add_child(Node2D(z_index=index))")
    };
    assert_eq!(diff(&crowd(-1), &crowd(1500)), "Node2D[1501]: removed (Node2D)\n");
}

#[test]
fn temporary_copies_find_their_neighbours() {
    let text =
        |speed: &str| format!("from tuning import SLOW\n{}", scene(&adding(&[&format!("Timer(duration={speed})")])));
    let files = [
        ("scenes/tuning.py", "SLOW = 5\n"),
        ("scenes/level.py", &text("2")),
        ("git-blob-a/level.py", &text("SLOW")),
        ("other/level.py", &text("2")),
    ];
    let project = TempProject::new(&files);
    let change = json!({ "path": "Timer", "change": "changed", "property": "duration", "from": "5", "to": "2" });
    for rest in [&["scenes/level.py"][..], &["other/level.py", "--as", "scenes/level.py"]] {
        let run = project.run(&[&["diff", "--json", "git-blob-a/level.py"], rest].concat());
        assert_eq!((run.code, run.json()), (1, json!({ "differences": [change], "unsure": [] })));
    }
    let run = project.run(&["diff", "git-blob-a/level.py", "/dev/null", "--as", "scenes/gone.py"]);
    assert_eq!((run.code, &*run.stdout), (1, "(root): removed (Node2D)\nTimer: removed (Timer)\n"));
}

#[test]
fn what_cannot_be_compared_is_said() {
    let project = TempProject::new(&[("a.py", &scene("eval('f')(self)")), ("broken.py", &scene("x = ("))]);
    let run = project.run(&["diff", "a.py", "a.py"]);
    assert!(run.code == 0 && run.stderr.contains("may hide other differences in (root)"), "{run:#?}");
    for other in ["broken.py", "missing.py"] {
        let run = project.run(&["diff", "a.py", other]);
        assert!(run.code == 2 && run.stderr.starts_with(&format!("error: {other}: ")), "{run:#?}");
    }
}
