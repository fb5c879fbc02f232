//! Refactorings, as an editor asks for them.

mod tree_view;

use serde_json::{Value, json};

use crate::lsp::client::{Client, Project, apply, list, range_of};

const SCENE: &str = r#"from simvx.core import Button, Node, Node2D, Signal, Timer


class Main(Node2D):
    scored = Signal()

    def on_ready(self):
        hud = self.add_child(Node2D(name="Hüd 😀"))
        self.quit = hud.add_child(Button(name="Quit"))
        self.add_child(Node(name="World"))
        for _ in range(3):
            self.add_child(Timer())
        self.quit.pressed.connect(self._on_quit)
        self.scored.connect(self._on_scored)

    def on_update(self, dt):
        self.scored.emit(1, 2)
        self.node_at("Hüd 😀/Quit").visible = True
"#;

fn capable() -> Value {
    json!({
        "textDocument": {"diagnostic": {}, "codeAction": {"resolveSupport": {"properties": ["edit"]}}},
        "workspace": {"workspaceEdit": {"resourceOperations": ["create"]}},
    })
}

struct Opened {
    client: Client,
    uri: String,
    project: Project,
}

impl Opened {
    fn new(capabilities: Value, text: &str) -> Opened {
        let project = Project::new(&[("main.py", text)]);
        let (mut client, uri) = (Client::with(&project, capabilities), project.uri("main.py"));
        client.open(&uri, text);
        Opened { client, uri, project }
    }

    /// `trigger` is 1 when the user asks, and 2 when the cursor moves.
    fn offered(&mut self, text: &str, at: &str, kind: &str, trigger: u8) -> Vec<Value> {
        let context = json!({"diagnostics": [], "only": [kind], "triggerKind": trigger});
        let params =
            json!({"textDocument": {"uri": self.uri}, "range": range_of(text, at, "utf-16"), "context": context});
        list(&self.client.request("textDocument/codeAction", params))
    }

    fn choose(&mut self, at: &str, title: &str) -> Value {
        let action =
            self.offered(SCENE, at, "refactor", 2).into_iter().find(|action| action["title"] == title).unwrap();
        assert_eq!(action["edit"], Value::Null);
        self.client.request("codeAction/resolve", action)
    }

    fn edited(&self, action: &Value) -> String {
        apply(SCENE, &action["edit"]["changes"][&self.uri])
    }
}

fn titles(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| action["title"].as_str().unwrap()).collect()
}

#[test]
fn a_node_has_its_refactorings_and_other_code_has_none() {
    let mut opened = Opened::new(capable(), SCENE);
    let expected = [
        "Add a Node2D child to `Hüd 😀`",
        "Add a Sprite2D child to `Hüd 😀`",
        "Add a Timer child to `Hüd 😀`",
        "Add a Button child to `Hüd 😀`",
        "Move `Hüd 😀` under `World`",
        "Extract `Hüd 😀` into a prefab class",
        "Delete `Hüd 😀` and its subtree",
    ];
    assert_eq!(titles(&opened.offered(SCENE, "hud =", "refactor", 2)), expected);
    assert_eq!(titles(&opened.offered(SCENE, "Main", "refactor", 2))[0], "Add a Node2D child to `Main`");
    for place in ["import", "Timer()", "emit"] {
        assert_eq!(opened.offered(SCENE, place, "refactor", 1), [] as [Value; 0], "{place}");
    }
    let broken = SCENE.replace("dt):", "dt");
    opened.client.replace(&opened.uri, 2, &broken);
    assert_eq!(opened.offered(&broken, "hud =", "refactor", 1), [] as [Value; 0]);
}

#[test]
fn moving_a_node_rewrites_the_paths_to_it_and_writes_no_file() {
    let mut opened = Opened::new(capable(), SCENE);
    let action = opened.choose("Button(name", "Move `Quit` under `Main`");
    let text = opened.edited(&action);
    assert!(text.contains("self.quit = self.add_child(Button(") && text.contains("self.node_at(\"Quit\")"), "{text}");
    assert_eq!(opened.project.read("main.py"), SCENE);
}

#[test]
fn a_refusal_is_a_message_and_no_edit() {
    let mut opened = Opened::new(capable(), SCENE);
    let action = opened.choose("Button(name", "Delete `Quit`");
    let reason = "Line 18 looks up `Hüd 😀/Quit`, which would no longer reach the same node.";
    assert_eq!((&action["edit"], &action["disabled"]["reason"]), (&Value::Null, &json!(reason)));
    assert!(opened.client.receive("window/showMessage").to_string().contains(reason));
}

#[test]
fn an_action_that_is_chosen_after_typing_has_no_edit() {
    let mut opened = Opened::new(capable(), SCENE);
    let action = opened.offered(SCENE, "World", "refactor", 2).pop().unwrap();
    opened.client.replace(&opened.uri, 2, &format!("\n{SCENE}"));
    assert_eq!(opened.client.request("codeAction/resolve", action)["edit"], Value::Null);
}

#[test]
fn a_prefab_goes_into_a_new_file() {
    let mut opened = Opened::new(capable(), SCENE);
    let action = opened.choose("hud =", "Extract `Hüd 😀` into a prefab class");
    let [create, fill, scene] = &list(&action["edit"]["documentChanges"])[..] else { panic!("{action}") };
    assert_eq!(create, &json!({"kind": "create", "uri": opened.project.uri("hd_prefab.py")}));
    assert!(apply("", &fill["edits"]).ends_with("self.quit = self.add_child(Button(name=\"Quit\"))\n"));
    assert_eq!(scene["textDocument"], json!({"uri": opened.uri, "version": 1}));
    assert!(apply(SCENE, &scene["edits"]).contains("self.quit = hud.quit"));
}

#[test]
fn a_plain_client_gets_finished_edits_when_its_user_asks() {
    let mut opened = Opened::new(json!({}), SCENE);
    assert_eq!(opened.offered(SCENE, "World", "refactor", 2), [] as [Value; 0]);
    let delete = opened.offered(SCENE, "World", "refactor", 1).pop().unwrap();
    let expected = SCENE.replace("        self.add_child(Node(name=\"World\"))\n", "").replace(" Node,", "");
    assert_eq!(opened.edited(&delete), expected);
    let offered = opened.offered(SCENE, "hud =", "refactor", 1);
    assert!(titles(&offered).iter().all(|title| title.starts_with("Add") || title.starts_with("Move")));
}

#[test]
fn a_missing_handler_takes_what_its_signal_sends() {
    let mut opened = Opened::new(capable(), SCENE);
    for (handler, parameters) in [("_on_quit", "self"), ("_on_scored", "self, value_1, value_2")] {
        let offered = opened.offered(SCENE, handler, "quickfix", 2);
        let action =
            offered.iter().find(|action| action["title"] == format!("Create the handler `{handler}`")).unwrap();
        assert_eq!(opened.edited(action), format!("{SCENE}\n    def {handler}({parameters}):\n        pass\n"));
    }
    let text = SCENE.replace("_on_quit", "on_update");
    opened.client.replace(&opened.uri, 2, &text);
    assert!(!titles(&opened.offered(&text, "pressed", "quickfix", 2)).iter().any(|title| title.starts_with("Create")));
}

#[test]
fn the_offers_in_a_large_scene_are_few() {
    let nodes: String = (0..500).map(|at| format!("        self.add_child(Node(name=\"N{at}\"))\n")).collect();
    let text = format!("from simvx.core import Node\n\nclass Main(Node):\n    def on_ready(self):\n{nodes}");
    let offered = Opened::new(capable(), &text).offered(&text, "N250", "refactor", 2);
    assert!(offered.len() <= 15 && titles(&offered).contains(&"Move `N250` under `N249`"), "{:?}", titles(&offered));
}
