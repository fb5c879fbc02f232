use super::{recorded, scene};
use crate::support::{Run, TempProject};

fn emit(body: &str, options: &[&str]) -> Run {
    TempProject::new(&[("level.py", &scene(body))]).run(&[&["emit", "level.py"], options].concat())
}

#[test]
fn scenes_get_the_engines_bytes_or_a_refusal() {
    let rows: Vec<(String, String, bool)> = recorded("scenes");
    let (project, mut refused) = (TempProject::new(&[]), 0);
    for (source, expected, is_whole) in &rows {
        project.write("scene.py", source);
        let run = project.run(&["emit", "scene.py", "--class", "Scene", "--keep-going"]);
        if run.stdout.is_empty() && run.stderr.starts_with("error: scene.py:") && run.code == 1 {
            refused += 1;
        } else {
            assert_eq!((&run.stdout, run.code), (expected, i32::from(!is_whole)), "{source}");
        }
    }
    assert!(refused * 10 <= rows.len(), "{refused} of {} were refused", rows.len());
}

#[test]
fn each_unknown_part_is_named() {
    let cases = [
        (
            "self.add_child(Timer(duration=float(input())))",
            "7:39: Level/Timer (Timer), duration: it is only known while",
        ),
        ("if input(): self.add_child(Timer())", "Level/Timer (Timer): it may be absent"),
        ("self.add_child(eval('x'))", "Level/? (?): its class is unknown"),
        ("self.add_child(FileDialog())", "(FileDialog): the engine builds its children"),
        ("self.add_child(OrbitCamera3D())", "(OrbitCamera3D), position: the engine computes it"),
        ("self.add_child(Node3D(rotation=Quat.from_axis_angle((0, 0, 0), 1)))", "(Node3D), rotation: "),
        ("self.add_child(Node3D(rotation=Quat(0, 1, 0, 0))).add_child(DirectionalLight3D())", "direction: "),
        ("self.add_child(TileMap()).add_child(Node2D()).add_child(Node2D())", "warn_on_nested_ysort: "),
        ("self.add_child(Timer(duraton=2))", "the engine raises an exception here"),
        ("ball = SphereShape3D()\nself.add_child(Area3D(shape=ball))\nball.radius = 2", "changes a value in place"),
        ("self.add_child(DropDown()).items.append('a')", "may change it in place"),
        ("self.add_child(Control()).position.x = 3", "may change it in place"),
        ("self.translate((1, 2))", "this method of the engine's may change properties"),
        ("self.rotation = Vec2(0.1, 0.3)[0] * 3", "32-bit floats"),
        ("x, y = Vec2(0.1, 0.3)\nself.rotation = x", "32-bit floats"),
        ("for x in Vec2(0.1, 0.3): self.rotation = x", "32-bit floats"),
        ("self.add_child(Node2D()).position.x = 3", "changes a value in place"),
        ("a = b = Vec2(1, 2)\nb += Vec2(1, 1)\nself.position = a", "changes a value in place"),
        ("class Local(Node): pass\nself.add_child(Local())", "the import of Local cannot be written"),
    ];
    for (body, expected) in cases {
        let run = emit(body, &["--class", "Level", "--keep-going"]);
        assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains(expected), "{body}: {run:#?}");
    }
}

#[test]
fn a_value_with_no_source_form_stops_it_unless_told_to_keep_going() {
    let body = "self.add_child(Sprite2D(texture=self, flip_h=True))";
    let message = "level.py:7:41: Level/Sprite2D (Sprite2D), texture: it has no source form\n";
    let run = emit(body, &[]);
    assert_eq!((run.code, &*run.stdout, run.stderr), (1, "", format!("error: {message}")));
    let run = emit(body, &["--keep-going"]);
    assert_eq!((run.code, run.stderr), (1, format!("warning: {message}")));
    assert!(run.stdout.contains("sprite2d = Sprite2D(flip_h=True)\n"), "{}", run.stdout);
}

#[test]
fn a_resource_is_written_as_a_texture_and_inside_one() {
    for texture in ["Resource(\"art\", \"a.png\")", "Texture(Resource(\"art\", \"a.png\"))"] {
        let run = emit(&format!("self.add_child(Sprite2D(texture={texture}))"), &[]);
        assert!(run.code == 0 && run.stdout.contains(&format!("= Sprite2D(texture={texture})\n")), "{run:#?}");
    }
}

#[test]
fn a_component_is_changed_through_a_look_up() {
    let run = emit("self.add_child(Node2D(name='A'))\nself.node_at('A').position.x = 5\nself['A'].scale.y += 1", &[]);
    assert!(run.stdout.contains("position=Vec2(5.0, 0.0), scale=Vec2(1.0, 2.0)"), "{run:#?}");
}

#[test]
fn the_class_and_imports_can_be_chosen() {
    let run = emit("", &["--class-name", "Copy", "--import", "from level import Level"]);
    let class = "class Copy(Level):\n    def __init__(self, **kwargs):\n        super().__init__(**kwargs)\n";
    assert_eq!((run.code, run.stdout), (0, format!("from level import Level\n\n\n{class}")));
}

#[test]
fn a_file_that_does_not_parse_is_not_emitted() {
    let run = emit("self.add_child(Timer(", &[]);
    assert!(run.code == 2 && run.stdout.is_empty() && run.stderr.contains("line 7 does not parse"), "{run:#?}");
}
