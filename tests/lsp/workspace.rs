//! Findings of files that are not open.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::client::{Client, Project, is_push, list, pull_capabilities};
use super::{enemy, enemy_user, faulty, healthy};

fn pull(client: &mut Client, previous: &[Value]) -> Vec<Value> {
    let ids: Vec<_> = previous.iter().map(|item| json!({"uri": item["uri"], "value": item["resultId"]})).collect();
    list(&client.request("workspace/diagnostic", json!({"previousResultIds": ids}))["items"])
}

/// Each file's number of findings, or `None` if they are unchanged.
pub fn counts(reports: &[Value]) -> BTreeMap<String, Option<usize>> {
    let count = |report: &Value| (report["kind"] == "full").then(|| list(&report["items"]).len());
    let counts: BTreeMap<_, _> = reports.iter().map(|it| (it["uri"].as_str().unwrap().into(), count(it))).collect();
    assert_eq!(counts.len(), reports.len(), "a file is reported twice");
    counts
}

#[test]
fn pulls_follow_files_that_change_go_and_are_renamed() {
    let bad = faulty();
    let project = Project::new(&[
        ("same.py", &bad),
        ("mended.py", &bad),
        ("gone.py", &bad),
        ("old.py", &bad),
        ("ok.py", &healthy()),
    ]);
    let expect =
        |files: &[(&str, Option<usize>)]| files.iter().map(|(name, count)| (project.uri(name), *count)).collect();
    let mut client = Client::pulling(&project);
    let first = pull(&mut client, &[]);
    assert_eq!(counts(&first), expect(&["same.py", "mended.py", "gone.py", "old.py"].map(|name| (name, Some(1)))));

    project.write("mended.py", healthy());
    std::fs::remove_file(project.path("gone.py")).unwrap();
    std::fs::rename(project.path("old.py"), project.path("new.py")).unwrap();
    let changes =
        [("same.py", None), ("mended.py", Some(0)), ("gone.py", Some(0)), ("old.py", Some(0)), ("new.py", Some(1))];
    while counts(&pull(&mut client, &first)) != expect(&changes) {
        client.receive("workspace/diagnostic/refresh");
    }
}

#[test]
fn an_unsaved_neighbour_changes_the_workspace_and_asks_for_a_refresh() {
    let project = Project::new(&[("enemy.py", &enemy("speed")), ("level.py", &enemy_user())]);
    let mut client = Client::pulling(&project);
    assert_eq!(pull(&mut client, &[]), [] as [Value; 0]);
    client.open(&project.uri("enemy.py"), &enemy("pace"));
    client.receive("workspace/diagnostic/refresh");
    assert_eq!(counts(&pull(&mut client, &[])), [(project.uri("level.py"), Some(1))].into());
}

#[test]
fn a_pull_reports_progress_on_its_token_before_it_answers() {
    let project = Project::new(&[("main.py", &faulty())]);
    let mut client = Client::pulling(&project);
    client.request("workspace/diagnostic", json!({"previousResultIds": [], "workDoneToken": "mine"}));
    let progress: Vec<_> = client.inbox.iter().filter(|message| message["params"]["token"] == "mine").collect();
    assert_eq!(progress[0]["params"]["value"]["kind"], "begin");
    assert_eq!(progress[progress.len() - 1]["params"]["value"]["kind"], "end");
}

#[test]
fn the_first_check_reports_progress_to_a_client_that_offers_it() {
    let project = Project::new(&[("main.py", &faulty())]);
    let mut client = Client::with(&project, json!({"window": {"workDoneProgress": true}}));
    let token = client.receive("window/workDoneProgress/create")["token"].take();
    assert_eq!(client.receive("$/progress")["value"]["kind"], "begin");
    client.take(|message| message["params"]["token"] == token && message["params"]["value"]["kind"] == "end");
    assert!(client.inbox.iter().any(is_push));
}

#[test]
fn folders_come_and_go() {
    let [first, second, third] = [(); 3].map(|()| Project::new(&[("main.py", &faulty())]));
    let mut client = Client::start(json!({"capabilities": {}, "workspaceFolders": [first.folder(), second.folder()]}));
    client.pushed(&first.uri("main.py"), 1);
    client.pushed(&second.uri("main.py"), 1);
    let event = json!({"added": [third.folder()], "removed": [first.folder()]});
    client.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    client.pushed(&first.uri("main.py"), 0);
    client.pushed(&third.uri("main.py"), 1);
    assert_eq!(client.finish(), [] as [Value; 0]);
}

#[test]
fn the_root_uri_serves_when_there_are_no_folders() {
    let project = Project::new(&[("main.py", &faulty())]);
    let mut client = Client::start(json!({"capabilities": pull_capabilities(), "rootUri": project.uri("")}));
    assert_eq!(counts(&pull(&mut client, &[])), [(project.uri("main.py"), Some(1))].into());
}

#[test]
fn environments_and_ignored_files_are_left_out_and_bad_files_hide_nothing() {
    let bad = faulty();
    let project = Project::new(&[
        (".venv/lib/a.py", &bad),
        ("node_modules/b.py", &bad),
        (".git/c.py", &bad),
        (".gitignore", "built/\n"),
        ("built/d.py", &bad),
        ("main.py", &bad),
    ]);
    project.write("latin.py", b"from simvx.core import Node\n# caf\xe9\n");
    let expected = [(project.uri("latin.py"), Some(1)), (project.uri("main.py"), Some(1))];
    assert_eq!(counts(&pull(&mut Client::pulling(&project), &[])), expected.into());
}
