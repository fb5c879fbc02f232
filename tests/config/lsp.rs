use serde_json::{Value, json};

use super::{JUMPER, SETTINGS};
use crate::lsp::client::{Client, Project, about, apply, change, list, pull_capabilities, range, range_of};

fn codes(findings: &[Value]) -> Vec<&str> {
    findings.iter().map(|finding| finding["code"].as_str().unwrap()).collect()
}

#[test]
fn ranges_are_exact_in_each_encoding() {
    let toml = "\u{feff}[input]\r\n\"跳😀\" = [\"w\", \"spcae\"]\r\n";
    let json = "{\r\n\"ide\": {\"venv_path\": \"é😀\", \"tab_sise\": 2}}";
    let project = Project::new(&[]);
    for encoding in ["utf-8", "utf-16", "utf-32"] {
        let mut capabilities = pull_capabilities();
        capabilities["general"] = json!({"positionEncodings": [encoding]});
        let mut client = Client::with(&project, capabilities);
        for (name, text, word) in [("simvx.toml", toml, "spcae"), (SETTINGS, json, "\"tab_sise\"")] {
            client.open(&project.uri(name), text);
            let ranges: Vec<_> = client.pull(&project.uri(name)).iter().map(|found| found["range"].clone()).collect();
            assert_eq!(ranges, [range_of(text, word, encoding)], "{name} in {encoding}");
        }
    }
}

#[test]
fn unopened_files_are_in_the_workspaces_findings_with_no_pop_up() {
    let project = Project::new(&[("simvx.toml", "name = "), (SETTINGS, "{,}"), ("a.py", JUMPER)]);
    let mut client = Client::pushing(&project);
    client.open(&project.uri("a.py"), JUMPER);
    client.pushed(&project.uri("a.py"), 0);
    assert_eq!(client.pushed(&project.uri("simvx.toml"), 1)["diagnostics"][0]["code"], "toml-syntax");
    assert_eq!(client.pushed(&project.uri(SETTINGS), 1)["diagnostics"][0]["code"], "json-syntax");
    assert!(client.finish().iter().all(|message| message["method"] != "window/showMessage"));
}

#[test]
fn an_unsaved_manifest_declares_actions_and_names_main() {
    let scenes = "from simvx.core import Node\n\n\nclass A(Node):\n    pass\n\n\nclass B(Node):\n    pass\n";
    let project = Project::new(&[("a.py", JUMPER), ("game.py", scenes)]);
    let [manifest, jumper, game] = ["simvx.toml", "a.py", "game.py"].map(|name| project.uri(name));
    let mut client = Client::pulling(&project);
    let found = |client: &mut Client| codes(&[client.pull(&jumper), client.pull(&game)].concat()).join(" ");
    assert_eq!(found(&mut client), "unknown-action");
    client.open(&manifest, "input.jump = []\n");
    assert_eq!(found(&mut client), "");
    client.write(change(&manifest, 2, json!([{"range": range((1, 0), (1, 0)), "text": "main = 'game.py'"}])));
    assert_eq!(found(&mut client), "ambiguous-main");
    client.replace(&manifest, 3, "main = 'game.py");
    assert_eq!(found(&mut client), "");
    client.close(&manifest);
    assert_eq!(found(&mut client), "unknown-action");
}

#[test]
fn quick_fixes_and_a_comment_in_toml_alone() {
    let project = Project::new(&[]);
    let mut client = Client::pulling(&project);
    for (name, text, outcomes) in [
        (
            "simvx.toml",
            "display.widht = 1  # wide \r\n",
            &["display.width = 1  # wide \r\n", "display.widht = 1  # wide  # scenelens: ignore[toml-unknown-key]\r\n"]
                [..],
        ),
        (SETTINGS, "{\"genral\": {}}", &["{\"general\": {}}"]),
    ] {
        let uri = project.uri(name);
        client.open(&uri, text);
        let context = json!({"diagnostics": [], "only": ["quickfix"]});
        let params = json!({"textDocument": {"uri": uri}, "range": range((0, 0), (0, 12)), "context": context});
        let actions = list(&client.request("textDocument/codeAction", params));
        assert_eq!(actions.iter().map(|it| apply(text, &it["edit"]["changes"][&uri])).collect::<Vec<_>>(), outcomes);
    }
}

#[test]
fn no_toml_or_json_is_read_as_python() {
    let scene = "from simvx.core import Node\nclass A(Node):\n  def __init__(self): self.add_child(Node( nme=1 ))\n";
    let project = Project::new(&[]);
    let mut client = Client::pulling(&project);
    for (name, expected) in [("simvx.toml", &["toml-syntax"][..]), ("other.toml", &[]), ("config.json", &[])] {
        let uri = project.uri(name);
        client.open(&uri, "");
        client.replace(&uri, 2, scene);
        assert_eq!(codes(&client.pull(&uri)), expected);
        assert_eq!(client.request("textDocument/documentSymbol", about(&uri)), json!([]));
    }
}

#[test]
fn a_workspace_too_large_for_a_quick_rescan_still_follows_the_disk() {
    let project = Project::new(&[("a.py", JUMPER)]);
    (0..600).for_each(|number| project.write(&format!("data/d{number}.py"), ""));
    let mut client = Client::pushing(&project);
    client.pushed(&project.uri("a.py"), 1);
    let declaration = "from simvx.core import InputMap\ndef bind():\n    InputMap.add_action('jump')\n";
    // Changed text, in each kind of file, and then a new file.
    for (name, text, count) in [("simvx.toml", "input.jump = []", 0), ("simvx.toml", "", 1), ("b.py", declaration, 0)] {
        project.write(name, text);
        client.notify("textDocument/didSave", about(&project.uri(name)));
        client.pushed(&project.uri("a.py"), count);
    }
}

#[test]
fn completion_and_hover_reach_both_files() {
    let project = Project::new(&[]);
    let mut client = Client::pulling(&project);
    for (name, text, label) in [("simvx.toml", "display.vsync", "width"), (SETTINGS, "{\"editor\": {}}", "general")] {
        client.open(&project.uri(name), text);
        let at = json!({"textDocument": {"uri": project.uri(name)}, "position": {"line": 0, "character": 8}});
        let offered = client.request("textDocument/completion", at.clone());
        assert!(list(offered.get("items").unwrap_or(&offered)).iter().any(|item| item["label"] == label), "{offered}");
        assert!(client.request("textDocument/hover", at)["contents"].is_object());
    }
}

#[test]
fn a_handler_for_an_unknown_action_is_a_warning() {
    let scene = "from simvx.core import Input, Node, on_input\n\n\nclass Hero(Node):\n    @on_input(\"duck\")\n    \
                 def duck(self, event):\n        return Input.pressed(\"jump\")\n";
    let project = Project::new(&[("a.py", scene)]);
    let findings = Client::pulling(&project).pull(&project.uri("a.py"));
    let severity =
        |name| findings.iter().find(|it| it["message"].as_str().unwrap().contains(name)).unwrap()["severity"].clone();
    assert_eq!([severity("`duck`"), severity("`jump`")], [2, 1]);
}

#[test]
fn proofs_follow_edits_once_the_project_is_indexed() {
    let lookups: String = (0..80).map(|number| format!("        print(self[\"Door{number}\"])\n")).collect();
    let scene = format!("from simvx.core import Node\n\n\nclass Hall(Node):\n    def open(self):\n{lookups}");
    let adding =
        |name| format!("from simvx.core import Node\n\n\ndef fit(hall):\n    hall.add_child(Node(name=\"{name}\"))\n");
    let project = Project::new(&[("hall.py", &scene), ("fitter.py", &adding("Door70"))]);
    let mut client = Client::pulling(&project);
    let spared = |client: &mut Client| {
        let found = json!(client.pull(&project.uri("hall.py"))).to_string();
        (0..80).filter(|number| !found.contains(&format!("named `Door{number}`"))).collect::<Vec<_>>()
    };
    assert_eq!(spared(&mut client), [70]);
    client.open(&project.uri("fitter.py"), &adding("Door75"));
    assert_eq!(spared(&mut client), [75]);
    client.close(&project.uri("fitter.py"));
    assert_eq!(spared(&mut client), [70]);
}
