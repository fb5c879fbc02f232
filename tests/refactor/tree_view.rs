//! The requests that a tree view edits a scene with.

use serde_json::{Value, json};

use crate::lsp::client::{Client, Project, apply, list};

const LEVEL: &str = r#"from simvx.core import Node2D, Timer


class Coin(Node2D):
    pass


class Level(Node2D):
    def on_ready(self):
        room = self.add_child(Node2D(name="Room", z_index=2))
        room.add_child(Timer())
        self.add_child(Node2D(name="Door"))
"#;
const MAIN: &str = r#"from simvx.core import Node2D

from level import Level


class Main(Node2D):
    def on_ready(self):
        self.add_child(Level())
        self.node_at("Level/Room").visible = False
"#;

fn open() -> (Project, Client, Value) {
    let project = Project::new(&[("simvx.toml", ""), ("level.py", LEVEL), ("main.py", MAIN)]);
    let (mut client, uri) =
        (Client::with(&project, json!({"textDocument": {"diagnostic": {}}})), project.uri("level.py"));
    client.open(&uri, LEVEL);
    let tree = client.request("scenelens/sceneTree", json!({"textDocument": {"uri": uri}, "class": "Level"}));
    (project, client, json!({"textDocument": {"uri": uri}, "class": "Level", "version": tree["version"]}))
}

fn about(scene: &Value, node: usize, change: Value) -> Value {
    let mut params = scene.clone();
    (params["node"], params["change"]) = (json!(node), change);
    params
}

#[test]
fn each_change_is_an_edit_of_the_text() {
    let (project, mut client, scene) = open();
    let (timer, door) = ("        room.add_child(Timer())\n", "        self.add_child(Node2D(name=\"Door\"))\n");
    for (node, change, expected) in [
        (0, json!({"kind": "add", "class": "Coin"}), format!("{LEVEL}        self.add_child(Coin())\n")),
        (3, json!({"kind": "delete"}), LEVEL.replace(door, "")),
        (3, json!({"kind": "move", "parent": 1}), LEVEL.replace(door, &door.replace("self", "room"))),
        (
            3,
            json!({"kind": "reorder", "position": 0}),
            LEVEL.replace(door, "").replace("        room =", &format!("{door}        room =")),
        ),
        (2, json!({"kind": "rename", "name": "Fuse"}), LEVEL.replace(timer, &timer.replace("()", "(name=\"Fuse\")"))),
        (1, json!({"kind": "reset", "property": "z_index"}), LEVEL.replace(", z_index=2", "")),
    ] {
        let answer = client.request("scenelens/editNode", about(&scene, node, change.clone()));
        assert_eq!(answer["reason"], Value::Null, "{change}");
        assert_eq!(apply(LEVEL, &answer["edit"]["changes"][project.uri("level.py")]), expected, "{change}");
    }
}

#[test]
fn a_rename_reaches_other_files() {
    let (project, mut client, scene) = open();
    let answer = client.request("scenelens/editNode", about(&scene, 1, json!({"kind": "rename", "name": "Hall"})));
    for (file, text) in [("level.py", LEVEL), ("main.py", MAIN)] {
        assert_eq!(apply(text, &answer["edit"]["changes"][project.uri(file)]), text.replace("Room", "Hall"));
    }
}

#[test]
fn what_cannot_be_done_has_a_reason() {
    let (_project, mut client, scene) = open();
    let mut stale = scene.clone();
    stale["version"] = json!(99);
    for (params, reason) in [
        (about(&scene, 9, json!({"kind": "delete"})), "no node 9"),
        (about(&scene, 1, json!({"kind": "move", "parent": 9})), "no node 9"),
        (about(&scene, 1, json!({"kind": "move", "parent": 2})), "inside itself"),
        (about(&scene, 0, json!({"kind": "delete"})), "root"),
        (about(&scene, 0, json!({"kind": "reorder", "position": 0})), "root"),
        (about(&scene, 3, json!({"kind": "reorder", "position": 2})), "only 2"),
        (about(&scene, 0, json!({"kind": "add", "class": "Vec2"})), "no node class"),
        (about(&scene, 1, json!({"kind": "rename", "name": "Door"})), "Door"),
        (about(&stale, 1, json!({"kind": "rename", "name": "Hall"})), "has changed"),
    ] {
        let answer = client.request("scenelens/editNode", params.clone());
        assert!(answer["reason"].as_str().is_some_and(|it| it.contains(reason)), "{params}: {answer}");
    }
}

#[test]
fn the_likeliest_child_classes_come_first() {
    let (_project, mut client, scene) = open();
    let classes = list(&client.request("scenelens/childClasses", about(&scene, 1, Value::Null))["classes"]);
    assert_eq!(classes[..4], ["Node2D", "Sprite2D", "Timer", "Coin"]);
    let count = |name: &str| classes.iter().filter(|class| *class == name).count();
    assert_eq!(["Camera3D", "Timer", "Level", "Vec2"].map(count), [1, 1, 0, 0]);
}
