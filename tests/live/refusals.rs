//! What `sync` must refuse, because writing it would lose work or give another scene than the live one.

use serde_json::{Value, json};

use super::{LEVEL, SNAPSHOT, dragged, snapshot};
use crate::support::TempProject;

const TOWER: &str = r#"tower = self.add_child(Node2D(name="Tower", position=Vec2(1.0, 2.0)))"#;
const BELL: &str = r#"bell = self.add_child(Timer(name="Bell", duration=4.0))"#;

fn level(rows: &[&str]) -> String {
    let (head, _) = LEVEL.split_once("        self.add_child").unwrap();
    rows.iter().fold(format!("import os\n{head}"), |text, row| text + "        " + row + "\n")
}

fn project(text: &str, live: &Value) -> TempProject {
    TempProject::new(&[("level.py", text), (SNAPSHOT, &live.to_string())])
}

#[track_caller]
fn assert_refused(text: &str, live: &Value, reason: &str) {
    let project = project(text, live);
    let run = project.run(&["sync", "level.py"]);
    assert!(run.code == 1 && run.stderr.contains(reason), "{text}{}", run.stderr);
    assert_eq!(project.read("level.py"), text);
    assert!(project.path(SNAPSHOT).exists());
}

#[track_caller]
fn assert_written(text: &str, live: &Value, expected: &str) {
    let project = project(text, live);
    let run = project.run(&["sync", "level.py"]);
    assert_eq!((run.code, project.read("level.py").as_str()), (0, expected), "{}", run.stderr);
}

fn without_tower() -> Value {
    let mut live = snapshot(json!({}));
    live["nodes"][0]["current"] = json!({"children": [3]});
    live["nodes"][1]["removed"] = json!(true);
    live
}

#[test]
fn a_removal_does_not_take_typed_text_with_it() {
    let cases: [(&[&str], &str); 6] = [
        (&[TOWER, "tower.add_child(Node2D(name='Flag'))", BELL], "has `Flag` inside it"),
        (&[TOWER, &BELL.replace("self.", "tower.")], "has `Bell` inside it"),
        (&[&TOWER.replace("1.0", "7.0"), BELL], "a `position` that"),
        (&[TOWER, "tower.z_index = 4", BELL], "a `z_index` that"),
        (&[TOWER, "tower.z_index = os.getpid()", BELL], "a `z_index` that"),
        (&[&TOWER.replace("Tower", "Keep"), BELL], "renamed or moved"),
    ];
    for (rows, reason) in cases {
        assert_refused(&level(rows), &without_tower(), reason);
    }
    let other = BELL.replace("4.0", "9.0");
    assert_written(&level(&[TOWER, &other]), &without_tower(), &level(&[&other]).replace(", Vec2", ""));
    assert_written(&level(&[BELL]), &without_tower(), &level(&[BELL]));
}

#[test]
fn a_removal_takes_only_the_text_that_was_there_when_the_link_began() {
    let (old, mut live) = (format!("{TOWER}  # tall"), without_tower());
    let rows = [old.as_str(), "tower.add_to_group('walls')", "tower.height = len(os.sep)", BELL];
    let text = level(&rows);
    live["text"] = json!(text);
    for (old, new) in [("tall", "taller"), ("walls", "roofs"), ("os.sep", "os.name"), ("1.0", "2 / 2")] {
        assert_refused(&text.replace(old, new), &live, "has been typed on line");
    }
    let project = project(&text.replace("4.0))", "4.0))  # loud"), &live);
    assert_eq!(project.run(&["sync", "level.py"]).code, 0);
    assert!(project.read("level.py").contains("# loud") && !project.read("level.py").contains("tower"));
}

fn with_added(node: Value) -> Value {
    let mut live = snapshot(json!({}));
    live["nodes"][0]["current"] = json!({"children": [2, 3, 4]});
    let mut added = json!({"id": 4, "name": "It", "parent": 1, "added": true});
    added.as_object_mut().unwrap().extend(node.as_object().unwrap().clone());
    live["nodes"].as_array_mut().unwrap().push(added);
    live
}

#[test]
fn each_attribute_of_an_added_node_is_written_or_refused() {
    let material = |field: &str, value: Value| json!({"record": ["Material", [[field, value]]]});
    let cases = [
        ("material", material("metallic", json!(0.5)), 0, "name=\"It\", material=Material(metallic=0.5))"),
        ("material", material("albedo_map", json!("/art/a.png")), 1, "absolute path"),
        ("material", json!({"unemittable": {"reason": "it is a shader"}}), 1, "it is a shader"),
        ("groups", json!(["walls"]), 1, "`groups` of `It`"),
    ];
    for (name, value, code, words) in cases {
        let node =
            json!({"class": "MeshInstance3D", "attributes": {name: null}, "current": {"attributes": {name: value}}});
        let project = project(LEVEL, &with_added(node));
        let run = project.run(&["sync", "level.py"]);
        let shown = if code == 0 { project.read("level.py") } else { run.stderr };
        assert!(run.code == code && shown.contains(words), "{shown}");
    }
}

#[test]
fn the_class_of_an_added_node_is_imported_from_inside_the_project() {
    let class = "from simvx.core import Node2D\n\n\nclass Bat(Node2D):\n    pass\n";
    let cycle = format!("from level import Level\n{class}");
    let cases = [
        ("foes/bat.py", class, "foes/bat.py", Ok("from foes.bat import Bat\n")),
        ("bat.py", &cycle, "bat.py", Err("would fail")),
        ("my foes/bat.py", class, "my foes/bat.py", Err("no name that an import could use")),
        ("other.py", "", "../bat.py", Err("no node class")),
    ];
    for (path, text, claimed, expected) in cases {
        let live = with_added(json!({"class": "Bat", "file": claimed})).to_string();
        let project = TempProject::new(&[("simvx.toml", ""), ("level.py", LEVEL), (path, text), (SNAPSHOT, &live)]);
        let (run, after) = (project.run(&["sync", "level.py"]), project.read("level.py"));
        match expected {
            Ok(import) => assert!(run.code == 0 && after.contains(import), "{after}{}", run.stderr),
            Err(reason) => assert!(after == LEVEL && run.stderr.contains(reason), "{after}{}", run.stderr),
        }
    }
}

#[test]
fn a_removal_does_not_take_a_retyped_namesake() {
    let mut live = without_tower();
    live["nodes"][2] = json!({"id": 3, "class": "Node2D", "name": "Tower", "parent": 1, "values": {"rotation": 2.0}});
    let rows =
        ["self.add_child(Node2D(name='Tower', z_index=7))", "self.add_child(Node2D(name='Tower', rotation=2.0))"];
    assert_refused(&level(&rows), &live, "a `z_index` that");
}

#[test]
fn each_snapshot_is_written_into_its_own_class() {
    let other = LEVEL[LEVEL.find("\n\nclass").unwrap()..].replace("Level", "Other");
    let text = format!("{LEVEL}{other}");
    let sync = |class: &str| {
        let mut second = snapshot(json!({"position": {"vec": [8.0, 2.0]}}));
        second["nodes"][0]["class"] = json!(class);
        let project = TempProject::new(&[
            ("level.py", &text),
            (SNAPSHOT, &dragged().to_string()),
            (".simvx/live/level.py.40.json", &second.to_string()),
        ]);
        (project.run(&["sync", "level.py"]).code, project.read("level.py"))
    };
    assert_eq!(sync("Other"), (0, LEVEL.replace("1.0", "5.0") + &other.replace("1.0", "8.0")));
    assert_eq!(sync("Missing"), (2, text.clone()));
}

#[test]
fn a_node_that_either_branch_may_have_built_is_refused() {
    let branch = format!("    {TOWER}");
    let text = level(&["if os.environ.get('A'):", &branch, "else:", &branch, BELL]);
    assert_refused(&text, &dragged(), "No statement is known to build this node");
}

#[test]
fn an_order_that_involves_an_unknown_node_is_refused() {
    let text = level(&["for name in os.listdir():", "    self.add_child(Node2D(name=name))", BELL]);
    let mut live = snapshot(json!({}));
    live["nodes"][0]["current"] = json!({"children": [3, 2]});
    live["nodes"][0]["reordered"] = json!(true);
    assert_refused(&text, &live, "No statement is known to build `Tower`");
}

#[test]
fn a_value_that_later_code_depends_on_or_may_overwrite_is_refused() {
    let flag = "flag = tower.add_child(Node2D(name='Flag'))";
    let cases = [
        ("flag.world_position = Vec2(9, 9)", "Line 10 works out"),
        ("tower.look_at(Vec2(9, 9))", "Line 10 works out"),
        ("flag.rotation = tower.position.angle()", "Line 10 works out"),
        ("setattr(tower, os.environ['A'], 1.0)", "Line 10 may overwrite it"),
    ];
    for (row, reason) in cases {
        assert_refused(&level(&[TOWER, flag, row, BELL]), &dragged(), reason);
    }
    let apart = level(&[TOWER, BELL, "gate = self.add_child(Node2D())", "gate.world_position = Vec2(9, 9)"]);
    assert_written(&apart, &dragged(), &apart.replace("1.0", "5.0"));
}

#[test]
fn a_value_of_the_root_yields_to_a_callers_keyword() {
    let caller = "\n\nclass World(Node2D):\n    def on_ready(self):\n        self.add_child(Level(rotation=1.0))\n";
    let mut live = snapshot(json!({}));
    live["nodes"][0]["current"] = json!({"values": {"rotation": 2.0}});
    let text = format!("{LEVEL}{caller}");
    assert_written(&text, &live, &text.replace("(**kwargs)", "(rotation=kwargs.pop(\"rotation\", 2.0), **kwargs)"));
}

#[test]
fn deleting_an_argument_is_a_conflict() {
    let text = LEVEL.replace(", position=Vec2(1.0, 2.0)", "");
    assert_refused(&text, &dragged(), "The source has been changed too");
}

#[test]
fn a_field_that_a_value_class_lacks_is_refused() {
    let live = snapshot(json!({"rotation": {"record": ["CircleShape2D", [["girth", 1.0]]]}}));
    assert_refused(LEVEL, &live, "no field called \"girth\"");
}
