//! Formatting requests, actions, saving and the emit diff.

use serde_json::{Value, json};

use super::{CANONICAL, TIDY, UNTIDY, scene};
use crate::lsp::client::{Client, Project, about, apply, list, range, range_of};

struct Open {
    project: Project,
    client: Client,
    uri: String,
    text: String,
    version: i32,
}

impl Open {
    fn new(text: String, files: &[(&str, &str)]) -> Open {
        let project = Project::new(files);
        let (mut client, uri) = (Client::pulling(&project), project.uri("level.py"));
        client.open(&uri, &text);
        Open { project, client, uri, text, version: 1 }
    }

    fn set(&mut self, text: String) {
        (self.version, self.text) = (self.version + 1, text);
        self.client.replace(&self.uri, self.version, &self.text);
    }

    fn ask(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": self.uri});
        params["options"] = json!({"tabSize": 8, "insertSpaces": false});
        self.client.request(&format!("textDocument/{method}"), params)
    }

    fn formatted(&mut self) -> String {
        let edits = self.ask("formatting", json!({}));
        apply(&self.text, &edits)
    }

    fn saved(&mut self, reason: u8) -> String {
        let edits = self.ask("willSaveWaitUntil", json!({"reason": reason}));
        if edits.is_null() { self.text.clone() } else { apply(&self.text, &edits) }
    }

    /// Each title, with the text that the action leads to.
    fn actions(&mut self, line: u64, only: &str) -> Vec<(String, String)> {
        let params = json!({"range": range((line, 10), (line, 10)), "context": {"diagnostics": [], "only": [only]}});
        let actions = self.ask("codeAction", params);
        let outcome = |action: &Value| {
            (action["title"].as_str().unwrap().to_owned(), apply(&self.text, &action["edit"]["changes"][&self.uri]))
        };
        list(&actions).iter().map(outcome).collect()
    }

    fn diff(&mut self) -> Value {
        self.client.request("scenelens/emitDiff", about(&self.uri))
    }
}

#[test]
fn one_changed_value_is_one_small_edit() {
    let mut open = Open::new(scene(TIDY).replace('\n', "\r\n"), &[]);
    assert_eq!(open.ask("formatting", json!({})), json!([]));
    open.set(open.text.replace("(1, 2)", "(1,   3)"));
    let edits = open.ask("formatting", json!({}));
    assert_eq!(edits, json!([{"range": range((6, 55), (6, 57)), "newText": ""}]));
}

#[test]
fn a_range_takes_only_the_statements_that_it_touches() {
    let second = |call| format!("        self.add_child({call})\n");
    let mut open = Open::new(scene(UNTIDY) + &second(UNTIDY), &[("scenelens.toml", "canonical = true")]);
    let edits = open.ask("rangeFormatting", json!({"range": range((6, 0), (7, 0))}));
    assert_eq!(apply(&open.text, &edits), scene(TIDY) + &second(UNTIDY));
    assert_eq!(open.formatted(), scene(CANONICAL) + &second(CANONICAL));
}

#[test]
fn a_file_that_does_not_parse_gets_a_message_and_no_edits() {
    let mut open = Open::new(scene(UNTIDY) + "x = (\n", &[("scenelens.toml", "format-on-save = true")]);
    assert_eq!(open.saved(1), open.text);
    assert_eq!(open.formatted(), open.text);
    let message = open.client.receive("window/showMessage");
    assert!(message["message"].as_str().unwrap().contains("line 8 does not parse"), "{message}");
}

#[test]
fn a_change_to_ruffs_settings_is_seen_at_once() {
    let mut open = Open::new(scene(UNTIDY), &[]);
    assert_eq!(open.formatted(), scene(TIDY));
    open.project.write("ruff.toml", "format.quote-style = 'single'");
    assert_eq!(open.formatted(), scene(TIDY).replace('"', "'"));
    open.project.write("ruff.toml", "exclude = ['level.py']");
    assert_eq!(open.formatted(), scene(UNTIDY));
}

#[test]
fn saving_formats_only_when_asked_to() {
    let settings = |canonical| json!({"settings": {"scenelens": {"formatOnSave": true, "canonical": canonical}}});
    let mut open = Open::new(scene(UNTIDY), &[]);
    assert_eq!(open.client.capabilities["textDocumentSync"]["willSaveWaitUntil"], true);
    assert_eq!(open.saved(1), scene(UNTIDY));
    open.client.notify("workspace/didChangeConfiguration", settings(false));
    assert_eq!([open.saved(1), open.saved(2)], [scene(TIDY), scene(UNTIDY)]);
    open.client.notify("workspace/didChangeConfiguration", settings(true));
    open.set(scene(TIDY));
    assert_eq!(open.saved(1), scene(CANONICAL));

    let mut refusing = Open::new(scene(UNTIDY), &[("scenelens.toml", "format-on-save = false")]);
    refusing.client.notify("workspace/didChangeConfiguration", settings(false));
    assert_eq!(refusing.saved(1), scene(UNTIDY));
}

#[test]
fn the_whole_and_each_part_are_actions() {
    let call = "Node2D(visible=True, position=(1, 2))";
    let mut open = Open::new(scene(call).replace(", Vec2", ""), &[]);
    assert_eq!(open.actions(0, "source.format"), []);
    assert_eq!(open.actions(0, "source.canonical")[0].1, scene("Node2D(position=Vec2(1.0, 2.0))"));
    assert_eq!(open.actions(5, "refactor.rewrite.canonical"), []);
    let parts = [
        (
            "Put the keywords in the emitter's order",
            scene("Node2D(position=(1, 2), visible=True)").replace(", Vec2", ""),
        ),
        ("Leave off `visible`, which is the default", scene("Node2D(position=(1, 2))").replace(", Vec2", "")),
        ("Write `position` as `Vec2(1.0, 2.0)`", scene("Node2D(visible=True, position=Vec2(1.0, 2.0))")),
    ];
    assert_eq!(open.actions(6, "refactor.rewrite.canonical"), parts.map(|(title, text)| (title.to_owned(), text)));
    open.set(scene(UNTIDY));
    assert_eq!(open.actions(0, "source.format")[0].1, scene(TIDY));
}

#[test]
fn the_emit_diff_follows_each_change() {
    let mut open = Open::new(scene(CANONICAL), &[]);
    assert_eq!(open.diff(), json!({"version": 1, "parts": [], "kept": []}));
    open.set(scene(TIDY));
    let diff = open.diff();
    assert_eq!(diff["parts"][0]["kind"], "value");
    assert_eq!(diff["parts"][0]["range"], range_of(&open.text, "position=(1, 2)", "utf-16"));
    assert_eq!(apply(&open.text, &diff["parts"][0]["edits"]), scene(CANONICAL));

    let shapes = "CollisionShape2D(shape=CircleShape2D(R))).add_child(CollisionShape2D(shape=CircleShape2D(2))";
    open.set(scene(shapes).replace("Node2D, Vec2", "CircleShape2D, CollisionShape2D, Node2D\nR = 2"));
    let kept = range_of(&open.text, "CircleShape2D(R)", "utf-16");
    assert_eq!(open.diff(), json!({"version": 3, "parts": [], "kept": [kept]}));
}

#[test]
fn what_is_remembered_never_changes_an_answer() {
    let mut random = fastrand::Rng::with_seed(1);
    let lines = [
        "self.add_child(Node2D(position=(1,2)))",
        "self.add_child(Node2D(position=Vec2(1.0, 2.0), visible=True))  # fmt: skip",
        "a = Node2D(z_index=1, name='B')",
        "self.add_child(a)",
        "a.position = (3,4)",
        "mystery(a)",
        "# fmt: off",
        "# fmt: on",
        "Vec2 = tuple",
    ];
    let settings = [("scenelens.toml", "canonical = true")];
    let (mut open, mut body) = (Open::new(scene(TIDY), &settings), vec![lines[2], lines[3], lines[0], lines[4]]);
    for _ in 0..25 {
        let at = random.usize(..body.len());
        body[at] = lines[random.usize(..lines.len())];
        open.set(body.iter().fold(scene(TIDY), |text, line| format!("{text}        {line}\n")));
        let mut fresh = Open::new(open.text.clone(), &settings);
        assert_eq!(open.diff()["parts"], fresh.diff()["parts"], "{}", open.text);
        let formatted = open.formatted();
        assert_eq!(formatted, fresh.formatted());
        fresh.set(formatted.clone());
        assert_eq!(fresh.formatted(), formatted);
    }
}

#[test]
fn the_deepest_statement_that_parses_is_laid_out() {
    let nested = |space| format!("Node2D({space}name={}1{})", "f(".repeat(195), ")".repeat(195));
    let mut open = Open::new(scene(&nested(" ")), &[("ruff.toml", "line-length = 1000")]);
    assert_eq!(open.formatted(), scene(&nested("")));
}
