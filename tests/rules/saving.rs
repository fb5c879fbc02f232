//! Whether the editor's save keeps a value, as hover asks it.

use files::{Options, Store};
use model::{Cache, Session, Stage};

use crate::support::TempProject;

const SCENE: &str = r#"
from simvx.core import Area2D, CircleShape2D, Node2D, Vec2

SIZE = 4.0


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Node2D(name="Literal", position=Vec2(1, 2)))
        self.add_child(Node2D(name="Tuple", position=(1, 2)))
        self.add_child(Node2D(name="Inlined", position=Vec2(SIZE, 2)))
        self.add_child(Node2D(name="Kept", position=(SIZE, 2)))
        self.add_child(Area2D(name="Read", shape=CircleShape2D(3)))
        self.add_child(Area2D(name="Opaque", shape=CircleShape2D(SIZE)))
        self.held = Node2D(name="Held", position=(1, 2))
        self.add_child(self.held)
        self.add_child(Node2D(name="Assigned"))
        self.node_at("Assigned").position = (1, 2)
"#;

#[test]
fn each_value_says_what_a_save_does_to_it() {
    let project = TempProject::new(&[("scene.py", SCENE)]);
    let (cache, files) = (Cache::default(), Store::new(Options { python: None }).snapshot());
    let (session, file) = (Session::new(&cache, &files), files.file_id(&project.root().join("scene.py")));
    let scene = session.scene_of(file, "Level", Stage::Ready).unwrap();
    for (name, property, keeps_text, writes_edits, reason) in [
        ("Literal", "position", true, true, "writes edits here"),
        ("Tuple", "position", false, true, "its own way"),
        ("Inlined", "position", false, true, "with its value"),
        ("Kept", "position", true, false, "never overwrites"),
        ("Read", "shape", true, true, "writes edits here"),
        ("Opaque", "shape", true, false, "Kept, cannot be checked"),
        ("Held", "position", true, false, "built this way"),
        ("Assigned", "position", false, false, "assignment"),
    ] {
        let node = scene.nodes.iter().position(|node| node.name.as_deref() == Some(name)).unwrap();
        let saving = lint::saving(&session, file, &scene, node, property).unwrap();
        assert_eq!((saving.keeps_text, saving.writes_edits), (keeps_text, writes_edits), "{name}");
        assert!(saving.reason.contains(reason), "{name}: {saving:?}");
    }
}
