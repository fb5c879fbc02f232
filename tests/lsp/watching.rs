//! Changes on disk, which the client never reports.

use std::fs;

use serde_json::json;

use super::client::{Client, Project, about};
use super::{enemy, enemy_user, faulty, healthy};

#[test]
fn findings_follow_files_and_folders_that_appear_move_and_go() {
    let project = Project::new(&[("old.py", &faulty())]);
    let mut client = Client::pushing(&project);
    client.pushed(&project.uri("old.py"), 1);

    fs::create_dir_all(project.path("levels/deep")).unwrap();
    fs::rename(project.path("old.py"), project.path("levels/deep/new.py")).unwrap();
    client.pushed(&project.uri("old.py"), 0);
    client.pushed(&project.uri("levels/deep/new.py"), 1);

    fs::rename(project.path("levels"), project.path("worlds")).unwrap();
    client.pushed(&project.uri("levels/deep/new.py"), 0);
    client.pushed(&project.uri("worlds/deep/new.py"), 1);

    for (name, text, count) in [(".gitignore", "worlds/", 0), (".gitignore", "", 1), ("worlds/deep/new.py", "", 0)] {
        project.write(name, text);
        client.pushed(&project.uri("worlds/deep/new.py"), count);
    }
}

#[test]
fn an_open_scene_follows_its_neighbours_and_settings_with_no_workspace() {
    let project = Project::new(&[("enemy.py", &enemy("pace")), ("level.py", &enemy_user())]);
    let (mut client, uri) = (Client::start(json!({"capabilities": {}})), project.uri("level.py"));
    client.open(&uri, &enemy_user());
    client.pushed(&uri, 1);
    let off = "rules.unknown-kwarg = 'off'".to_owned();
    for (name, text, count) in
        [("enemy.py", enemy("speed"), 0), ("enemy.py", enemy("pace"), 1), ("scenelens.toml", off, 0)]
    {
        project.write(name, text);
        client.pushed(&uri, count);
    }
    fs::remove_file(project.path("scenelens.toml")).unwrap();
    client.pushed(&uri, 1);
}

#[test]
fn a_file_replaced_by_a_rename_with_the_same_size_and_time_is_seen_by_a_client_that_pulls() {
    let project = Project::new(&[("enemy.py", &enemy("speed")), ("next", &enemy("spend"))]);
    let (mut client, uri) = (Client::pulling(&project), project.uri("level.py"));
    client.open(&uri, &enemy_user());
    assert!(client.pull(&uri).is_empty());
    let modified = fs::metadata(project.path("enemy.py")).unwrap().modified().unwrap();
    fs::File::options().write(true).open(project.path("next")).unwrap().set_modified(modified).unwrap();
    fs::rename(project.path("next"), project.path("enemy.py")).unwrap();
    while client.pull(&uri).is_empty() {
        client.receive("workspace/diagnostic/refresh");
    }
}

#[test]
fn past_the_limit_of_folders_it_says_so_once_and_still_follows_the_editor() {
    let project = Project::new(&[("main.py", &faulty())]);
    (0..8_200).for_each(|index| fs::create_dir(project.path(&format!("f{index}"))).unwrap());
    let watches = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut client = Client::with(&project, watches);
    let registered = client.receive("client/registerCapability");
    assert_eq!(registered["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
    let message = client.receive("window/showMessage")["message"].to_string();
    assert!(message.contains("more than 8192 folders"), "{message}");
    client.pushed(&project.uri("main.py"), 1);

    // Whichever folders were left out, the editor's word is enough.
    let late = project.uri("f8199/late.py");
    project.write("f8199/late.py", faulty());
    client.notify("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": late, "type": 1}]}));
    client.pushed(&late, 1);
    project.write("f8199/late.py", healthy());
    client.notify("textDocument/didSave", about(&project.uri("main.py")));
    client.pushed(&late, 0);
    assert!(client.finish().iter().all(|message| message["method"] != "window/showMessage"));
}

#[cfg(target_os = "linux")]
pub mod linux {
    use std::os::unix::fs::MetadataExt;
    use std::process::Command;

    use super::*;

    /// The inodes of the folders that the server watches.
    pub fn watches(client: &Client) -> Vec<u64> {
        let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", client.process_id())).unwrap().flatten();
        let text: String = descriptors.filter_map(|entry| fs::read_to_string(entry.path()).ok()).collect();
        let words = text.lines().filter(|line| line.starts_with("inotify")).flat_map(str::split_whitespace);
        words.filter_map(|word| u64::from_str_radix(word.strip_prefix("ino:")?, 16).ok()).collect()
    }

    /// Gives a server that has seen a change on disk, so its watches are in place.
    fn watching(project: &Project) -> Client {
        project.write("main.py", faulty());
        let mut client = Client::pushing(project);
        client.pushed(&project.uri("main.py"), 1);
        project.write("main.py", healthy());
        client.pushed(&project.uri("main.py"), 0);
        client
    }

    #[test]
    fn environments_and_ignored_folders_are_not_watched() {
        let hidden = [".venv/lib/a.py", "env/pyvenv.cfg", "node_modules/x/b.py", ".git/c.py", "built/d.py"];
        let mut files = hidden.map(|name| (name, "")).to_vec();
        files.extend([(".gitignore", "built/"), ("levels/e.py", "")]);
        let project = Project::new(&files);
        let mut found = watches(&watching(&project));
        let mut expected = ["", "levels"].map(|name| fs::metadata(project.path(name)).unwrap().ino());
        found.sort_unstable();
        expected.sort_unstable();
        assert_eq!(found, expected);
    }

    #[test]
    fn a_change_that_overflows_the_kernels_queue_is_seen() {
        let project = Project::new(&[]);
        let mut client = watching(&project);
        let signal = |name: &str, id: u32| {
            assert!(Command::new("sh").args(["-c", &format!("kill -{name} {id}")]).status().unwrap().success());
        };
        let queue: usize =
            fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
        project.write("one", "");
        signal("STOP", client.process_id());
        // Each rename is two events.
        for names in [["one", "two"], ["two", "one"]].iter().cycle().take(queue / 2 + 100) {
            fs::rename(project.path(names[0]), project.path(names[1])).unwrap();
        }
        project.write("main.py", faulty());
        signal("CONT", client.process_id());
        client.pushed(&project.uri("main.py"), 1);
    }
}
