//! `scenelens format`.

use std::fs::File;

use super::{CANONICAL, TIDY, UNTIDY, scene};
use crate::support::{Run, TempProject};

fn piped(project: &TempProject, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    project.write("input", input);
    Run::of(project.command(arguments).stdin(File::open(project.path("input")).unwrap()))
}

#[test]
fn check_and_diff_write_nothing() {
    let project = TempProject::new(&[("a b.py", &scene(UNTIDY)), ("tidy.py", &scene(TIDY)), ("simvx.toml", "")]);
    let check = project.run(&["format", "--check"]);
    assert_eq!((check.code, &*check.stdout), (1, "Would reformat: a b.py\n"));
    assert_eq!(check.stderr, "1 file would be reformatted, 1 file left unchanged\n");
    let diff = project.run(&["format", "--diff"]);
    assert_eq!(diff.code, 1);
    assert!(diff.stdout.ends_with(&format!("-        self.add_child({UNTIDY})\n+        self.add_child({TIDY})\n")));
    assert_eq!(project.read("a b.py"), scene(UNTIDY));

    assert_eq!(project.run(&["format"]).code, 0);
    assert_eq!(project.read("a b.py"), scene(TIDY));
    assert_eq!(project.run(&["format", "--check"]).code, 0);
}

#[test]
fn line_ends_are_kept_one_by_one() {
    let text =
        |call: &str| format!("from simvx.core import Node\ra = {call}\r\nb = Node()\n\x0cc = Node( )\nd = Node()");
    let project = TempProject::new(&[("scene.py", &text("Node(name='A',)"))]);
    project.run(&["format"]);
    assert_eq!(project.read("scene.py"), text("Node(\r\n    name=\"A\",\r\n)"));
}

#[test]
fn a_file_that_does_not_parse_is_left_with_a_message() {
    for broken in ["x = (\n", "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> other\n"] {
        let text = scene(UNTIDY) + broken;
        let project = TempProject::new(&[("bad.py", &text), ("good.py", &scene(UNTIDY))]);
        let run = project.run(&["format", "--canonical"]);
        assert!(run.code == 2 && run.stderr.contains("bad.py: not formatted: line 8 does not parse"), "{run:?}");
        assert_eq!([project.read("bad.py"), project.read("good.py")], [text, scene(CANONICAL)]);
    }
}

#[test]
fn an_excluded_file_is_formatted_only_by_name() {
    let settings = [
        (".gitignore", "ignored.py"),
        ("scenelens.toml", "exclude = ['ours.py']"),
        ("ruff.toml", "extend-exclude = ['./old']"),
    ];
    let project = TempProject::new(&settings);
    let names = ["ignored.py", "ours.py", "old/level.py"];
    names.iter().for_each(|name| project.write(name, scene(UNTIDY)));
    project.run(&["format"]);
    for name in names {
        assert_eq!(project.read(name), scene(UNTIDY));
        project.run(&["format", name]);
        assert_eq!(project.read(name), scene(TIDY));
    }
}

#[test]
fn faulty_settings_get_one_message_and_stop_formatting() {
    let cases = [
        ("scenelens.toml", "line-length = 0", "scenelens.toml:1: `line-length` must be a number"),
        ("scenelens.toml", "canonical = 'yes'", "`canonical` must be true or false"),
        ("ruff.toml", "[format]\nquote-style = 'curly'", "ruff.toml:2: `quote-style` must be"),
        ("ruff.toml", "line-length = ", "ruff.toml:1: invalid TOML"),
        ("ruff.toml", "extend = 'ruff.toml'", "`extend` is circular"),
        ("ruff.toml", "extend = 'absent.toml'", "absent.toml: the file does not exist"),
    ];
    for (name, settings, message) in cases {
        let project = TempProject::new(&[(name, settings), ("a.py", &scene(UNTIDY)), ("b.py", &scene(UNTIDY))]);
        let run = project.run(&["format"]);
        assert!(run.code == 2 && run.stderr.matches(message).count() == 1, "{run:?}");
        assert_eq!(project.read("a.py"), scene(UNTIDY));
    }
}

#[test]
fn standard_input_takes_the_settings_of_its_name() {
    let project = TempProject::new(&[("game/scenelens.toml", "canonical = true")]);
    let run = piped(&project, &["format", "--stdin-filename", "game/new.py"], format!("\u{feff}{}", scene(UNTIDY)));
    assert_eq!((run.code, run.stdout), (0, format!("\u{feff}{}", scene(CANONICAL))));
    assert!(!project.path("game/new.py").exists());
    assert_eq!(piped(&project, &["format", "-"], scene(UNTIDY)).stdout, scene(TIDY));

    let broken = piped(&project, &["format", "-"], "x = (");
    assert_eq!((broken.code, &*broken.stdout), (2, "x = ("));
    assert!(piped(&project, &["format", "-"], b"\xff").stderr.contains("not UTF-8"));
    assert_eq!(piped(&project, &["format", "-", "game"], "").code, 2);
}

#[test]
fn a_suppression_still_applies_once_its_call_is_wrapped() {
    let text = scene("Node2D(name='A', colur=1)").replace("1))", "1))  # scenelens: ignore[unknown-kwarg]");
    let project = TempProject::new(&[("scene.py", &text), ("ruff.toml", "line-length = 30")]);
    project.run(&["format"]);
    assert!(project.read("scene.py").contains("colur=1,\n"));
    assert_eq!(project.run(&["check"]).code, 0);
}
