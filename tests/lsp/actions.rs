//! Quick fixes, suppression and fix-all.

use serde_json::{Value, json};

use super::client::{Client, Project, apply, list, pull_capabilities, range, range_of};
use super::{faulty, scene};

const FIX_ALL: &str = "source.fixAll.scenelens";

fn actions(client: &mut Client, uri: &str, range: Value, mut context: Value) -> Vec<Value> {
    context["diagnostics"] = json!([]);
    list(
        &client.request(
            "textDocument/codeAction",
            json!({"textDocument": {"uri": uri}, "range": range, "context": context}),
        ),
    )
}

fn at_the_mistake(client: &mut Client, uri: &str, text: &str) -> Vec<Value> {
    actions(client, uri, range_of(text, "duraton", "utf-16"), json!({"only": ["quickfix"]}))
}

#[test]
fn the_safe_fix_is_preferred_and_changes_only_the_mistake() {
    let text = scene("", "Timer(name='😀', duraton=2.0)").replace('\n', "\r\n");
    let project = Project::new(&[("main.py", &text)]);
    let (mut client, uri) = (Client::pulling(&project), project.uri("main.py"));
    client.open(&uri, &text);
    let offered = at_the_mistake(&mut client, &uri, &text);
    assert_eq!(offered.iter().filter(|action| action["isPreferred"] == true).collect::<Vec<_>>(), [&offered[0]]);
    assert_eq!(offered[0]["diagnostics"], json!(client.pull(&uri)));
    assert_eq!(apply(&text, &offered[0]["edit"]["changes"][&uri]), text.replace("duraton", "duration"));
    assert_eq!(project.read("main.py"), text);
    assert_eq!(actions(&mut client, &uri, range((0, 0), (0, 0)), json!({"triggerKind": 2})), [] as [Value; 0]);
}

#[test]
fn the_last_action_suppresses_the_finding() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::pulling(&project), project.uri("main.py"));
    client.open(&uri, &faulty());
    let action = at_the_mistake(&mut client, &uri, &faulty()).pop().unwrap();
    let suppressed = apply(&faulty(), &action["edit"]["changes"][&uri]);
    assert_eq!(suppressed, faulty().replace("2.00))", "2.00))  # scenelens: ignore[unknown-kwarg]"));
    client.replace(&uri, 2, &suppressed);
    assert_eq!(client.pull(&uri), [] as [Value; 0]);
}

#[test]
fn fix_all_answers_its_own_kinds_and_is_stable() {
    let text = faulty() + "        # kept\n        self.add_child(Timer(duraton=3.0))";
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::pulling(&project), project.uri("main.py"));
    client.open(&uri, &text);
    let only = |client: &mut Client, kind| actions(client, &uri, range((0, 0), (0, 0)), json!({"only": [kind]}));
    for kind in ["source", "source.fixAll", FIX_ALL] {
        let offered = only(&mut client, kind);
        assert_eq!((offered.len(), &offered[0]["kind"]), (1, &json!(FIX_ALL)));
        let edits = &offered[0]["edit"]["changes"][&uri];
        assert_eq!(list(edits).len(), 2);
        assert_eq!(apply(&text, edits), text.replace("duraton", "duration"));
    }
    for kind in ["source.fixAll.ruff", "source.fix", "source.organizeImports", "refactor"] {
        assert_eq!(only(&mut client, kind), [] as [Value; 0]);
    }
    client.replace(&uri, 2, &text.replace("duraton", "duration"));
    assert_eq!(only(&mut client, FIX_ALL), [] as [Value; 0]);
}

#[test]
fn edits_name_their_version_where_the_client_can_check_it() {
    let project = Project::new(&[]);
    let mut capabilities = pull_capabilities();
    capabilities["workspace"]["workspaceEdit"] = json!({"documentChanges": true});
    let (mut client, uri) = (Client::with(&project, capabilities), project.uri("main.py"));
    client.open(&uri, "");
    client.replace(&uri, 8, &faulty());
    let edit = at_the_mistake(&mut client, &uri, &faulty())[0]["edit"].take();
    assert_eq!(edit.get("changes"), None);
    assert_eq!(edit["documentChanges"][0]["textDocument"], json!({"uri": uri, "version": 8}));
}

#[test]
fn resolving_a_fix_after_more_typing_refuses_it() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::pulling(&project), project.uri("main.py"));
    client.open(&uri, &faulty());
    let action = at_the_mistake(&mut client, &uri, &faulty()).remove(0);
    assert_eq!(client.request("codeAction/resolve", action.clone()), action);
    client.replace(&uri, 2, &format!("\n{}", faulty()));
    assert_eq!(client.request("codeAction/resolve", action).get("edit"), None);
    client.receive("window/showMessage");
}
