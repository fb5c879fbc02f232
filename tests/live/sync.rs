use serde_json::{Value, json};

use super::{LEVEL, SNAPSHOT, dragged, snapshot};
use crate::support::TempProject;

fn project(text: &str, snapshot: impl ToString) -> TempProject {
    TempProject::new(&[("level.py", text), (SNAPSHOT, &snapshot.to_string())])
}

fn codes(project: &TempProject) -> Vec<String> {
    let found = project.run(&["check", "level.py", "--output-format", "json"]).json();
    found
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["severity"] != "hint")
        .map(|it| it["code"].as_str().unwrap().into())
        .collect()
}

#[test]
fn only_the_changed_number_is_written_whatever_the_spelling_of_the_file() {
    for text in [LEVEL.to_owned(), format!("\u{feff}{}", LEVEL.replace('\n', "\r\n")), LEVEL.replace("    ", "\t")] {
        let project = project(&text, dragged());
        assert_eq!(codes(&project), ["unsaved-value"]);
        let diff = project.run(&["sync", "level.py", "--diff"]);
        assert!(diff.code == 1 && diff.stdout.contains("Vec2(5.0, 2.0)") && project.read("level.py") == text);
        assert_eq!(project.run(&["sync", "level.py"]).code, 0);
        assert_eq!(project.read("level.py"), text.replace("1.0", "5.0"));
        assert!(!project.path(SNAPSHOT).exists());
    }
}

#[test]
fn typing_is_a_conflict_only_where_the_live_side_has_changed_too() {
    let typed = LEVEL.replace("8 / 2", "9").replace("1.0", "7.0");
    assert_eq!(codes(&project(&typed, snapshot(json!({"position": {"vec": [1.0, 2.0]}})))), [""; 0]);
    let project = project(&typed, dragged());
    assert_eq!(codes(&project), ["conflicting-value"]);
    assert_eq!((project.run(&["sync", "level.py"]).code, project.read("level.py")), (1, typed));
    assert!(project.path(SNAPSHOT).exists());
    assert_eq!(project.run(&["sync", "level.py", "--discard"]).code, 0);
    assert_eq!(codes(&project), [""; 0]);
}

#[test]
fn the_snapshots_of_a_deleted_scene_can_be_discarded() {
    for (scene, snapshot) in [("level.py", SNAPSHOT), ("gone/level.py", ".simvx/live/gone/level.py.1.json")] {
        let project = TempProject::new(&[("simvx.toml", ""), (snapshot, &dragged().to_string())]);
        assert_eq!((project.run(&["sync", scene]).code, project.path(snapshot).exists()), (2, true));
        assert_eq!((project.run(&["sync", scene, "--discard"]).code, project.path(snapshot).exists()), (0, false));
        // With neither a file nor a snapshot, the name is a slip.
        assert_eq!(project.run(&["sync", scene, "--discard"]).code, 2);
    }
}

#[test]
fn an_expression_is_refused_by_name_and_the_rest_is_written() {
    let mut live = dragged();
    live["nodes"][2]["current"] = json!({"values": {"duration": 6.0}});
    let project = project(LEVEL, live);
    assert_eq!(codes(&project), ["unsaved-value", "unsavable-value"]);
    let run = project.run(&["sync", "level.py"]);
    assert!(
        run.code == 1 && run.stderr.contains("`duration` of `Bell`") && run.stderr.contains("`8 / 2`"),
        "{}",
        run.stderr
    );
    assert_eq!(project.read("level.py"), LEVEL.replace("1.0", "5.0"));
    assert_eq!(codes(&project), ["unsavable-value"]);
}

#[test]
fn an_unusable_snapshot_gets_one_message_and_changes_nothing() {
    let with = |pointer: &str, value: Value| {
        let mut live = dragged();
        *live.pointer_mut(pointer).unwrap() = value;
        live.to_string()
    };
    let cases = [
        (dragged().to_string()[..90].to_owned(), "corrupt"),
        (with("/version", json!(2)), "version 2"),
        (with("/scene", json!("../other.py")), "another file"),
        (with("/nodes/0/class", json!("Menu")), "no node class `Menu`"),
        (with("/nodes/0/children", json!([2, 3, 1])), "tree"),
        (with("/nodes/2/id", json!(2)), "one id"),
        (with("/nodes/1/class", json!("print()")), "identifier"),
        (snapshot(json!({"a=1, b": 1})).to_string(), "identifier"),
        (snapshot(json!({"rotation": {"code": "1 + 1"}})).to_string(), "corrupt"),
    ];
    for (text, cause) in cases {
        let project = project(LEVEL, text);
        assert_eq!(codes(&project), ["bad-snapshot"], "{cause}");
        let run = project.run(&["sync", "level.py"]);
        assert!(run.code == 2 && run.stderr.contains(cause) && run.stderr.lines().count() == 1, "{}", run.stderr);
        assert_eq!(project.read("level.py"), LEVEL);
    }
}

#[test]
fn a_string_stays_a_string() {
    let name = "a\"), print('b')\n#";
    let mut live = snapshot(json!({"rotation": {"record": ["print", []]}}));
    live["nodes"][1]["current"]["name"] = json!(name);
    let project = project(LEVEL, live);
    assert_eq!(project.run(&["sync", "level.py"]).code, 1);
    assert_eq!(project.run(&["tree", "level.py", "--json"]).json()["children"][0]["name"], name);
    assert_eq!(project.read("level.py").lines().count(), LEVEL.lines().count());
}

#[cfg(unix)]
#[test]
fn a_snapshot_that_a_symlink_puts_elsewhere_is_left_alone() {
    let outside = TempProject::new(&[("live/level.py.json", &dragged().to_string())]);
    let project = TempProject::new(&[("level.py", LEVEL)]);
    std::os::unix::fs::symlink(outside.root(), project.path(".simvx")).unwrap();
    assert_eq!(project.run(&["sync", "level.py", "--discard"]).code, 0);
    assert!(outside.path("live/level.py.json").exists());
}

#[test]
fn emit_diff_and_tree_take_a_snapshot() {
    let project = project(LEVEL, dragged());
    assert!(project.run(&["emit", SNAPSHOT]).stdout.contains("Node2D(name=\"Tower\", position=Vec2(5.0, 2.0))"));
    assert!(project.run(&["tree", SNAPSHOT]).stdout.contains("Tower (Node2D) position=Vec2(5.0, 2.0)"));
    assert_eq!(
        project.run(&["diff", "level.py"]).stdout,
        "Tower: position changed from Vec2(1.0, 2.0) to Vec2(5.0, 2.0)\n"
    );
}

#[test]
fn a_linked_file_counts_as_a_scene() {
    let text = LEVEL.replace("Vec2(1.0", "Vec2(X").replace("\n\nclass", "X = 1.0\n\nclass");
    assert_eq!(codes(&TempProject::new(&[("level.py", &text)])), [""; 0]);
    assert_eq!(codes(&project(&text, snapshot(json!({})))), ["constant-inlined"]);
}
