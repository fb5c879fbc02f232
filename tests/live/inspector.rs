use serde_json::{Value, json};

use super::{LEVEL, SNAPSHOT, dragged};
use crate::lsp::client::{Client, Project, apply, list, range, range_of};

fn open(files: &[(&str, &str)]) -> (Project, Client, String) {
    let project = Project::new(files);
    let (mut client, uri) = (Client::pulling(&project), project.uri("level.py"));
    client.open(&uri, LEVEL);
    (project, client, uri)
}

fn property(client: &mut Client, uri: &str, node: usize, name: &str) -> Value {
    let answer = client.request("scenelens/nodeProperties", json!({"textDocument": {"uri": uri}, "node": node}));
    list(&answer["properties"]).into_iter().find(|it| it["name"] == name).unwrap()
}

fn edits<'a>(edit: &'a Value, uri: &str) -> &'a Value {
    edit.pointer("/documentChanges/0/edits").unwrap_or(&edit["changes"][uri])
}

#[test]
fn the_inspector_reads_and_sets_with_no_link() {
    let (_project, mut client, uri) = open(&[("level.py", LEVEL)]);
    let tree = client.request("scenelens/sceneTree", json!({"textDocument": {"uri": uri}}));
    assert_eq!(
        (&tree["linked"], &tree["nodes"][2]["name"], &tree["nodes"][2]["parent"]),
        (&json!(false), &json!("Bell"), &json!(0))
    );

    let position = property(&mut client, &uri, 1, "position");
    assert_eq!((&position["type"], &position["state"]), (&json!("vec2"), &json!("saved")));
    assert_eq!((&position["value"], &position["default"]), (&json!({"vec": [1.0, 2.0]}), &json!({"vec": [0.0, 0.0]})));
    assert_eq!(property(&mut client, &uri, 1, "visible")["state"], "default");
    let duration = property(&mut client, &uri, 2, "duration");
    assert!(duration["state"] == "kept-expression" && duration["limits"].is_array(), "{duration}");

    let mut set = |node: usize, property: &str, value: Value, version: &Value| {
        let params = json!({"textDocument": {"uri": uri}, "version": version, "node": node, "property": property, "value": value});
        client.request("scenelens/setProperty", params)
    };
    let answer = set(1, "position", json!({"vec": [1, 3.5]}), &tree["version"]);
    assert_eq!(apply(LEVEL, edits(&answer["edit"], &uri)), LEVEL.replace("2.0", "3.5"));
    for (answer, reason) in [
        (set(2, "duration", json!(3), &tree["version"]), "expression"),
        (set(1, "speed", json!(3), &tree["version"]), "no property"),
        (set(9, "rotation", json!(3), &tree["version"]), "no node 9"),
        (set(1, "rotation", json!(3), &json!(99)), "has changed"),
    ] {
        assert!(answer["reason"].as_str().unwrap().contains(reason), "{answer}");
    }
}

#[test]
fn a_whole_number_in_a_shape_is_written_as_a_float() {
    let text = LEVEL.replace("Node2D, Timer", "CircleShape2D, CollisionShape2D, Node2D, Timer")
        + "        self.add_child(CollisionShape2D(shape=CircleShape2D(radius=5.0)))\n";
    let (_project, mut client, uri) = open(&[("level.py", &text)]);
    client.open(&uri, &text);
    let value = json!({"record": ["CircleShape2D", [["radius", 20]]]});
    let params = json!({"textDocument": {"uri": uri}, "node": 3, "property": "shape", "value": value});
    let answer = client.request("scenelens/setProperty", params);
    assert_eq!(apply(&text, edits(&answer["edit"], &uri)), text.replace("5.0", "20.0"));
}

#[test]
fn a_live_value_is_shown_on_its_argument_and_can_be_written_or_discarded() {
    let (_project, mut client, uri) = open(&[("level.py", LEVEL), (SNAPSHOT, &dragged().to_string())]);
    let argument = range_of(LEVEL, "Vec2(1.0, 2.0)", "utf-16");
    assert_eq!(client.pull(&uri).iter().map(|it| &it["range"]).collect::<Vec<_>>(), [&argument]);
    let position = property(&mut client, &uri, 1, "position");
    assert_eq!((&position["state"], &position["live"]), (&json!("unsaved"), &json!({"vec": [5.0, 2.0]})));
    let hints =
        client.request("textDocument/inlayHint", json!({"textDocument": {"uri": uri}, "range": range((0, 0), (9, 0))}));
    assert_eq!(
        (&hints[0]["label"], &hints[0]["position"]),
        (&json!("live: position=Vec2(5.0, 2.0)"), &argument["end"])
    );

    let params = json!({"textDocument": {"uri": uri}, "range": argument, "context": {"diagnostics": []}});
    let actions = client.request("textDocument/codeAction", params);
    assert_eq!(apply(LEVEL, edits(&actions[0]["edit"], &uri)), LEVEL.replace("1.0", "5.0"));
    client.request("workspace/executeCommand", actions[1]["command"].clone());
    assert!(client.pull(&uri).is_empty());
}

#[test]
fn a_snapshot_goes_once_all_of_it_is_in_the_saved_file() {
    let (project, mut client, uri) = open(&[("level.py", LEVEL), (SNAPSHOT, &dragged().to_string())]);
    let context = json!({"diagnostics": [], "only": ["source.sync.scenelens"]});
    let params = json!({"textDocument": {"uri": uri}, "range": range((0, 0), (0, 0)), "context": context});
    let written = apply(LEVEL, edits(&client.request("textDocument/codeAction", params)[0]["edit"], &uri));
    assert_eq!(written, LEVEL.replace("1.0", "5.0"));

    let mut is_linked_after = |open: &str, saved: &str| {
        client.open(&uri, open);
        project.write("level.py", saved);
        client.notify("textDocument/didSave", json!({"textDocument": {"uri": uri}}));
        client.request("scenelens/sceneTree", json!({"textDocument": {"uri": uri}}))["linked"] == true
    };
    assert!(is_linked_after(LEVEL, LEVEL) && is_linked_after(&written, LEVEL));
    assert!(project.path(SNAPSHOT).exists());
    assert!((0..1000).any(|_| !is_linked_after(&written, &written)));
    assert!(!project.path(SNAPSHOT).exists());
}
