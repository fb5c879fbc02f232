//! The same features over the protocol, in UTF-16.

use serde_json::{Value, json};

use crate::lsp::client::{Client, Project, about, apply, list, position, range_of};

const SCENE: &str = r#"from simvx.core import Label, Node2D


class Main(Node2D):
    def on_ready(self):
        self.add_child(Label("😀", font_size=96, bg_colour=(1, 0, 0), alignment=None))

    def on_
"#;

fn open(capabilities: Value) -> (Project, Client, String) {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::with(&project, capabilities), project.uri("main.py"));
    client.open(&uri, SCENE);
    (project, client, uri)
}

/// Just after the last `needle`.
fn after(text: &str, needle: &str) -> Value {
    let (line, character) = position(text, text.rfind(needle).unwrap() + needle.len(), "utf-16");
    json!({"line": line, "character": character})
}

fn at(uri: &str, needle: &str) -> Value {
    json!({"textDocument": {"uri": uri}, "position": after(SCENE, needle)})
}

fn item(client: &mut Client, params: Value, label: &str) -> Value {
    let items = list(&client.request("textDocument/completion", params)["items"]);
    items.iter().find(|item| item["label"] == label).unwrap_or_else(|| panic!("no {label} in {items:?}")).clone()
}

#[test]
fn a_completion_brings_its_import() {
    let (_project, mut client, uri) = open(json!({}));
    let item = item(&mut client, at(&uri, "alignment="), "HAlign.RIGHT");
    let text = apply(SCENE, &json!([item["textEdit"], item["additionalTextEdits"][0]]));
    assert_eq!(text, SCENE.replace("=None", "=HAlign.RIGHT").replace("import ", "import HAlign, "));
}

#[test]
fn only_clients_with_snippets_get_them() {
    for (has_snippets, text) in [(true, "on_update(self, dt):\n\t$0"), (false, "on_update(self, dt):")] {
        let completion = json!({"completionItem": {"snippetSupport": has_snippets}});
        let (_project, mut client, uri) = open(json!({"textDocument": {"completion": completion}}));
        let item = item(&mut client, at(&uri, "def on_"), "on_update");
        assert_eq!(item["textEdit"]["newText"], text);
        assert_eq!(item["insertTextFormat"] == 2, has_snippets);
    }
}

#[test]
fn signatures_hovers_hints_and_selections_have_the_clients_positions() {
    let (_project, mut client, uri) = open(json!({}));
    let help = client.request("textDocument/signatureHelp", at(&uri, "font_size="));
    let active = &help["signatures"][0]["parameters"][help["activeParameter"].as_u64().unwrap() as usize];
    assert_eq!(active["label"], "font_size=14.0 (8 to 72)");

    let hover = client.request("textDocument/hover", at(&uri, "font_"));
    assert_eq!(hover["range"], range_of(SCENE, "font_size", "utf-16"));
    assert!(hover["contents"]["value"].as_str().unwrap().contains("Value once ready: `72`"), "{hover}");

    let whole = json!({"textDocument": {"uri": uri}, "range": range_of(SCENE, SCENE, "utf-16")});
    let hint = json!([{"position": after(SCENE, "96"), "label": "→ 72", "paddingLeft": true}]);
    assert_eq!(client.request("textDocument/inlayHint", whole), hint);

    let params = json!({"textDocument": {"uri": uri}, "positions": [after(SCENE, "=9")]});
    let selections = client.request("textDocument/selectionRange", params);
    assert_eq!(selections[0]["parent"]["range"], range_of(SCENE, "font_size=96", "utf-16"));
}

#[test]
fn the_picker_writes_only_over_a_literal_colour() {
    let (_project, mut client, uri) = open(json!({}));
    let range = range_of(SCENE, "(1, 0, 0)", "utf-16");
    let red = json!({"red": 1.0, "green": 0.0, "blue": 0.0, "alpha": 1.0});
    assert_eq!(client.request("textDocument/documentColor", about(&uri)), json!([{"range": range, "color": red}]));

    let mut pick = |range: Value| {
        let colour = json!({"red": 1.0, "green": 0.2, "blue": 0.0, "alpha": 1.0});
        let params = json!({"textDocument": {"uri": uri}, "range": range, "color": colour});
        client.request("textDocument/colorPresentation", params)
    };
    assert_eq!(apply(SCENE, &json!([pick(range)[0]["textEdit"]])), SCENE.replace("(1, 0, 0)", "(1, 0.2, 0)"));
    assert_eq!(pick(range_of(SCENE, "96", "utf-16")), json!([]));
}

#[test]
fn the_project_file_is_served() {
    let (project, mut client, _) = open(json!({}));
    let (uri, text) = (project.uri("simvx.toml"), "[display]\nwidth = 640\nvs");
    client.open(&uri, text);
    let at = |needle: &str| json!({"textDocument": {"uri": uri}, "position": after(text, needle)});
    item(&mut client, at("vs"), "vsync");
    client.replace(&uri, 2, "[display]\nwidth = 640\n");
    assert!(client.request("textDocument/hover", at("wid")).to_string().contains("1280"));
}
