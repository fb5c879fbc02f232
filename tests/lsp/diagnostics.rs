//! Findings of open files, pushed and pulled.

use serde_json::{Value, json};

use super::client::{Client, Project, about, change, is_push, list, range_of};
use super::{enemy, enemy_user, faulty, healthy, scene};

#[test]
fn a_client_without_pull_is_pushed_each_version() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::pushing(&project), project.uri("main.py"));
    assert_eq!(client.capabilities.get("diagnosticProvider"), None);
    client.open(&uri, &faulty());
    let pushed = client.pushed(&uri, 1);
    let finding = &pushed["diagnostics"][0];
    assert_eq!(pushed["version"], 1);
    assert_eq!(finding["range"], range_of(&faulty(), "duraton", "utf-16"));
    assert_eq!(
        json!([finding["code"], finding["source"], finding["severity"]]),
        json!(["unknown-kwarg", "scenelens", 1])
    );
    client.replace(&uri, 7, &healthy());
    assert_eq!(client.pushed(&uri, 0)["version"], 7);
}

#[test]
fn every_push_belongs_to_the_version_that_it_names() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::pushing(&project), project.uri("main.py"));
    client.open(&uri, &faulty());
    let text = |version: i32| if version % 2 == 1 { faulty() } else { healthy() };
    client.write((2..=300).map(|version| change(&uri, version, json!([{"text": text(version)}]))).collect::<String>());
    let mut last = 0;
    while last < 300 {
        let pushed = client.receive("textDocument/publishDiagnostics");
        let version = pushed["version"].as_u64().unwrap();
        assert!(version >= last);
        assert_eq!(list(&pushed["diagnostics"]).len() as u64, version % 2);
        last = version;
    }
}

#[test]
fn a_client_with_pull_gets_result_ids_and_no_push() {
    let project = Project::new(&[("other.py", &faulty())]);
    let (mut client, uri) = (Client::pulling(&project), project.uri("main.py"));
    assert_eq!(client.capabilities["diagnosticProvider"]["interFileDependencies"], true);
    client.open(&uri, &faulty());
    let first = client.request("textDocument/diagnostic", about(&uri));
    assert_eq!((&first["kind"], list(&first["items"]).len()), (&json!("full"), 1));

    let again = json!({"textDocument": {"uri": uri}, "previousResultId": first["resultId"]});
    client.replace(&uri, 2, &(faulty() + "# same findings\n"));
    let unchanged = json!({"kind": "unchanged", "resultId": first["resultId"]});
    assert_eq!(client.request("textDocument/diagnostic", again.clone()), unchanged);
    client.replace(&uri, 3, &format!("# moved\n{}", faulty()));
    assert_eq!(client.request("textDocument/diagnostic", again)["kind"], "full");

    client.request("workspace/diagnostic", json!({"previousResultIds": []}));
    assert!(!client.finish().iter().any(is_push));
}

#[test]
fn an_unsaved_neighbour_updates_pushed_findings() {
    let project = Project::new(&[("enemy.py", &enemy("speed")), ("level.py", &enemy_user())]);
    let [main, level, neighbour] = ["main.py", "level.py", "enemy.py"].map(|name| project.uri(name));
    let mut client = Client::pushing(&project);
    client.open(&main, &enemy_user());
    client.pushed(&main, 0);
    client.open(&neighbour, &enemy("speed"));
    client.replace(&neighbour, 2, &enemy("pace"));
    assert_eq!(client.pushed(&main, 1)["version"], 1);
    client.pushed(&level, 1);
    client.close(&neighbour);
    client.pushed(&main, 0);
    client.pushed(&level, 0);
}

#[test]
fn an_unsaved_neighbour_asks_a_pulling_client_to_refresh() {
    let project = Project::new(&[("enemy.py", &enemy("speed"))]);
    let (mut client, main) = (Client::pulling(&project), project.uri("main.py"));
    client.open(&main, &enemy_user());
    assert_eq!(client.pull(&main).len(), 0);
    client.open(&project.uri("enemy.py"), &enemy("pace"));
    let refresh = client.take(|message| message["method"] == "workspace/diagnostic/refresh");
    assert_eq!(refresh.get("params"), None);
    assert_eq!(client.pull(&main).len(), 1);
}

#[test]
fn a_file_closed_unsaved_reverts_to_the_disk() {
    let project = Project::new(&[("good.py", &healthy()), ("bad.py", &faulty())]);
    let mut client = Client::pushing(&project);
    for (name, typed, counts) in
        [("good.py", faulty(), [1, 0]), ("bad.py", healthy(), [0, 1]), ("new.py", faulty(), [1, 0])]
    {
        let uri = project.uri(name);
        client.open(&uri, &typed);
        client.pushed(&uri, counts[0]);
        client.close(&uri);
        assert_eq!(client.pushed(&uri, counts[1]).get("version"), None);
    }
}

#[test]
fn a_file_opened_again_is_pushed_again() {
    let project = Project::new(&[]);
    let (mut client, uri) = (Client::pushing(&project), project.uri("main.py"));
    for _ in 0..3 {
        client.open(&uri, &faulty());
        client.pushed(&uri, 1);
        client.close(&uri);
    }
}

#[test]
fn a_file_outside_the_workspace_has_findings_only_while_open() {
    let (project, elsewhere) = (Project::new(&[]), Project::new(&[("main.py", &faulty())]));
    let (mut client, uri) = (Client::pushing(&project), elsewhere.uri("main.py"));
    client.open(&uri, &faulty());
    client.pushed(&uri, 1);
    client.close(&uri);
    client.pushed(&uri, 0);
}

#[test]
fn a_neighbour_replaced_with_the_same_size_and_time_is_seen_on_open_save_and_close() {
    let project = Project::new(&[("enemy.py", &enemy("speed"))]);
    let (main, other) = (project.uri("main.py"), project.uri("other.py"));
    let replace_neighbour = |property| {
        let modified = project.path("enemy.py").metadata().unwrap().modified().unwrap();
        project.write("enemy.tmp", enemy(property));
        std::fs::File::options().write(true).open(project.path("enemy.tmp")).unwrap().set_modified(modified).unwrap();
        std::fs::rename(project.path("enemy.tmp"), project.path("enemy.py")).unwrap();
    };
    let mut client = Client::pushing(&project);
    client.open(&main, &enemy_user());
    client.pushed(&main, 0);

    replace_neighbour("spend");
    client.open(&other, "");
    client.pushed(&main, 1);
    replace_neighbour("speed");
    client.notify("textDocument/didSave", about(&other));
    client.pushed(&main, 0);
    replace_neighbour("spend");
    client.close(&other);
    client.pushed(&main, 1);
}

#[test]
fn a_broken_settings_file_gets_one_message() {
    let project = Project::new(&[("scenelens.toml", "[rules\n"), ("a.py", &faulty()), ("levels/b.py", &faulty())]);
    let (mut client, uri) = (Client::pushing(&project), project.uri("main.py"));
    client.open(&uri, &faulty());
    assert!(client.receive("window/showMessage")["message"].as_str().unwrap().contains("scenelens.toml"));
    client.pushed(&project.uri("levels/b.py"), 1);
    project.write("c.py", faulty());
    client.notify("textDocument/didSave", about(&uri));
    client.pushed(&project.uri("c.py"), 1);
    assert!(client.finish().iter().all(is_push));
}

#[test]
fn the_python_setting_chooses_the_engine() {
    let environment = Project::new(&[
        ("lib/python3.14/site-packages/simvx_core-9.0.dist-info/METADATA", "Name: simvx-core\nVersion: 9.0\n"),
        (
            "lib/python3.14/site-packages/simvx/core/__init__.py",
            "from .descriptors import Property\nfrom .node import Node\nfrom .timer import Timer\n",
        ),
        ("lib/python3.14/site-packages/simvx/core/descriptors.py", "class Property: ...\n"),
        (
            "lib/python3.14/site-packages/simvx/core/node.py",
            "class Node:\n    def __init__(self, name='', **kwargs): ...\n",
        ),
        (
            "lib/python3.14/site-packages/simvx/core/timer.py",
            "from .node import Node\nclass Timer(Node):\n    def __init__(self, fuse=1.0, **kwargs):\n        \
             super().__init__(**kwargs)\n",
        ),
    ]);
    let project = Project::new(&[]);
    let (uri, python) = (project.uri("main.py"), environment.path(""));
    let mut client = Client::start(json!({"capabilities": {}, "initializationOptions": {"python": python}}));
    client.open(&uri, &scene("", "Timer(fuse=2.0)"));
    assert_eq!(client.receive("textDocument/publishDiagnostics")["diagnostics"], json!([]));
    let configure = |python: Value| json!({"settings": {"scenelens": {"python": python}}});
    client.notify("workspace/didChangeConfiguration", configure(Value::Null));
    client.pushed(&uri, 1);
    client.notify("workspace/didChangeConfiguration", configure(json!(python)));
    client.pushed(&uri, 0);
}

#[test]
fn a_python_setting_of_the_wrong_type_gets_a_message() {
    let mut client = Client::start(json!({"capabilities": {}, "initializationOptions": {"python": 3}}));
    assert!(client.receive("window/showMessage")["message"].as_str().unwrap().contains("`python`"));
}
