//! One document for each file, under the client's own URI.

use serde_json::{Value, json};

use super::client::{Client, Project, about, is_push, list, pull_capabilities, range_of};
use super::workspace::counts;
use super::{faulty, healthy};

#[test]
fn spellings_of_one_path_are_one_document() {
    let project = Project::new(&[]);
    let cases = [
        (project.uri("my%20game%20%c3%a9%23%5b1%5d/a.py"), project.uri("my%20game%20%C3%A9%23%5B1%5D/a.py")),
        (project.uri("my%20game%20%C3%A9%23[1]/b.py"), project.uri("my%20game%20%C3%A9%23%5B1%5D/b.py")),
        (project.uri("my game é%23[1]/c.py"), project.uri("my%20game%20%C3%A9%23%5B1%5D/c.py")),
        ("file:///c%3A/game/d.py".into(), "file:///C:/game/d.py".into()),
    ];
    let mut client = Client::pushing(&project);
    for (opened, other) in cases {
        client.open(&opened, &healthy());
        client.pushed(&opened, 0);
        client.replace(&other, 2, &faulty());
        client.pushed(&opened, 1);
        let range = range_of(&faulty(), "duraton", "utf-16");
        let params = json!({"textDocument": {"uri": opened}, "range": range, "context": {"diagnostics": []}});
        assert!(client.request("textDocument/codeAction", params)[0]["edit"]["changes"].get(&opened).is_some());
    }
    assert_eq!(client.finish(), [] as [Value; 0]);
}

#[test]
fn unopened_files_are_spelt_as_their_folder_is_and_opening_one_does_not_double_it() {
    let project = Project::new(&[("my game é#[1]/é 1.py", &faulty())]);
    let folder = project.uri("my%20game%20%c3%a9%23%5b1%5d");
    let mut client = Client::start(json!({"capabilities": {}, "workspaceFolders": [{"uri": folder, "name": "game"}]}));
    let (ours, theirs) = (format!("{folder}/%C3%A9%201.py"), format!("{folder}/%c3%a9%201.py"));
    client.pushed(&ours, 1);
    client.open(&theirs, &faulty());
    client.pushed(&ours, 0);
    client.pushed(&theirs, 1);
}

#[cfg(unix)]
#[test]
fn a_symlinked_folder_with_a_loop_is_reported_once_under_the_link() {
    let project = Project::new(&[("real/main.py", &faulty())]);
    std::os::unix::fs::symlink(project.path("real"), project.path("link")).unwrap();
    std::os::unix::fs::symlink(project.path("real"), project.path("real/loop")).unwrap();
    let folders = json!([{"uri": project.uri("link"), "name": "link"}, {"uri": project.uri("real"), "name": "real"}]);
    let mut client = Client::start(json!({"capabilities": pull_capabilities(), "workspaceFolders": folders}));
    let pull = |client: &mut Client| {
        counts(&list(&client.request("workspace/diagnostic", json!({"previousResultIds": []}))["items"]))
    };
    assert_eq!(pull(&mut client), [(project.uri("link/main.py"), Some(1))].into());
    client.open(&project.uri("link/loop/main.py"), &faulty());
    assert_eq!(pull(&mut client), [(project.uri("link/loop/main.py"), Some(1))].into());
}

#[cfg(unix)]
#[test]
fn two_buffers_of_one_file_do_not_mix_their_edits() {
    let project = Project::new(&[("real/main.py", &faulty())]);
    std::os::unix::fs::symlink(project.path("real"), project.path("link")).unwrap();
    let (real, link) = (project.uri("real/main.py"), project.uri("link/main.py"));
    let mut client = Client::pulling(&project);
    client.open(&real, &faulty());
    client.open(&link, &healthy());
    assert_eq!([client.pull(&real).len(), client.pull(&link).len()], [1, 0]);
    let edit = json!([{"range": range_of(&faulty(), "duraton", "utf-16"), "text": "duration"}]);
    client.write(super::client::change(&real, 2, edit));
    client.replace(&link, 2, &faulty());
    assert_eq!([client.pull(&real).len(), client.pull(&link).len()], [0, 1]);
    client.close(&link);
    assert_eq!(client.pull(&real).len(), 0);
}

#[test]
fn uris_that_name_no_file_are_quietly_ignored() {
    let project = Project::new(&[("main.py", &healthy())]);
    let mut client = Client::start(json!({"rootUri": null, "capabilities": {}}));
    let old_version = project.uri("main.py").replace("file:", "git:");
    for uri in ["file://", &old_version] {
        client.open(uri, &faulty());
        client.replace(uri, 2, &faulty());
        assert_eq!(client.pull(uri), [] as [Value; 0]);
        assert_eq!(client.request("textDocument/documentSymbol", about(uri)), Value::Null);
        assert_eq!(client.pull(&project.uri("main.py")), [] as [Value; 0]);
        client.close(uri);
    }
    assert!(!client.finish().iter().any(is_push));
}

#[test]
fn an_untitled_buffer_is_served() {
    let mut client = Client::start(json!({"rootUri": null, "capabilities": {}}));
    client.open("untitled:Untitled-1", &faulty());
    client.pushed("untitled:Untitled-1", 1);
    client.close("untitled:Untitled-1");
    client.pushed("untitled:Untitled-1", 0);
}
