use super::{JUMPER, SETTINGS};
use crate::support::{Run, TempProject};

const MISSPELT: &str = "[display]\nwidht = 1\n";

/// `path:row:column-column code` for each finding.
fn check(project: &TempProject, arguments: &[&str]) -> (Vec<String>, Run) {
    let run = project.run(&[&["check", "--output-format", "json"], arguments].concat());
    let describe = |found: &serde_json::Value| {
        let path = std::path::Path::new(found["filename"].as_str().unwrap()).strip_prefix(project.root()).unwrap();
        let (path, start, end) =
            (path.to_str().unwrap().replace('\\', "/"), &found["location"], &found["end_location"]);
        format!("{path}:{}:{}-{} {}", start["row"], start["column"], end["column"], found["code"].as_str().unwrap())
    };
    (run.json().as_array().unwrap().iter().map(describe).collect(), run)
}

fn install(project: &TempProject, version: &str, others: &[(&str, &str)]) {
    let engine = format!("simvx_core-{version}.dist-info/METADATA");
    for (path, text) in [(engine.as_str(), ""), ("simvx/core/__init__.py", "")].iter().chain(others) {
        project.write(&format!(".venv/lib/python3.14/site-packages/{path}"), text);
    }
}

#[test]
fn both_files_are_found_whatever_is_ignored_and_can_be_named() {
    let project = TempProject::new(&[
        (".gitignore", ".simvx/\n*.toml\n"),
        ("simvx.toml", MISSPELT),
        (SETTINGS, "{\"colour\": 1}"),
        ("demo/simvx.toml", MISSPELT),
        ("other.toml", "def = ("),
        ("package.json", "import simvx\nclass ("),
    ]);
    let [json, nested, toml] = [
        ".simvx/config.json:1:2-10 json-ignored-key",
        "demo/simvx.toml:2:1-6 toml-unknown-key",
        "simvx.toml:2:1-6 toml-unknown-key",
    ];
    for (arguments, expected) in [
        (&[][..], &[json, nested, toml][..]),
        (&["simvx.toml"], &[toml]),
        (&[SETTINGS], &[json]),
        (&[".simvx"], &[json]),
        (&["other.toml", "package.json"], &[]),
    ] {
        let (found, run) = check(&project, arguments);
        assert_eq!(found, expected, "{arguments:?}");
        assert_eq!((run.code, &*run.stderr), (i32::from(!expected.is_empty()), ""));
    }
    project.write("scenelens.toml", "exclude = ['.simvx', '/simvx.toml']");
    assert_eq!(check(&project, &[]).0, [nested]);
}

#[test]
fn columns_count_characters_and_fixes_keep_line_ends() {
    for end in ["\n", "\r\n", "\r"] {
        let toml = |key: &str| format!("# é{end}[input]{end}\"跳😀\" = [\"w\", \"{key}\"]  # kept{end}");
        let json = |key: &str| format!("{{{end}\"ide\": {{\"venv_path\": \"é😀\", \"{key}\": 2}}{end}}}");
        let project = TempProject::new(&[("simvx.toml", &toml("spcae")), (SETTINGS, &json("tab_sise"))]);
        let expected = [".simvx/config.json:2:28-38 json-ignored-key", "simvx.toml:3:15-20 toml-bad-binding"];
        assert_eq!(check(&project, &[]).0, expected, "{end:?}");
        assert_eq!(check(&project, &["--fix", "--unsafe-fixes"]).1.code, 0);
        assert_eq!([project.read("simvx.toml"), project.read(SETTINGS)], [toml("space"), json("tab_size")]);
    }
}

#[test]
fn a_byte_order_mark_is_reported_and_hides_nothing() {
    let project = TempProject::new(&[("simvx.toml", "\u{feff}display.widht = 1\n"), (SETTINGS, "\u{feff}{}")]);
    let marks = [".simvx/config.json:1:1-1 json-syntax", "simvx.toml:1:1-1 toml-syntax"];
    assert_eq!(check(&project, &[]).0, [&marks[..], &["simvx.toml:1:9-14 toml-unknown-key"]].concat());
    assert_eq!(check(&project, &["--fix"]).0, marks);
    assert_eq!(project.read("simvx.toml"), "\u{feff}display.width = 1\n");
}

#[test]
fn a_broken_manifest_is_a_finding_or_a_warning_but_never_both() {
    let texts: [(&[u8], &str); 4] = [
        (b"input = ", "toml-syntax"),
        (b"main = 1\ninput.jump = []", "toml-bad-value"),
        (b"\xff", "unreadable-file"),
        (&[b'['; 100_000], "toml-syntax"),
    ];
    for (text, code) in texts {
        let project = TempProject::new(&[("a.py", JUMPER), ("b.py", JUMPER)]);
        project.write("simvx.toml", text);
        let (found, run) = check(&project, &[]);
        assert!(found.len() == 1 && found[0].ends_with(code) && run.stderr.is_empty(), "{run:#?}");
        let (found, run) = check(&project, &["a.py", "b.py"]);
        assert!(found.is_empty() && run.code == 0 && run.stderr.lines().count() == 1, "{run:#?}");
    }
}

#[test]
fn fixing_main_brings_the_findings_of_the_file_that_it_names() {
    let scenes = "from simvx.core import Node\n\n\nclass A(Node):\n    pass\n\n\nclass B(Node):\n    pass\n";
    let project = TempProject::new(&[("simvx.toml", "main = 'game'"), ("game.py", scenes)]);
    let (left, run) = check(&project, &["--fix"]);
    assert!(left.len() == 1 && left[0].ends_with("ambiguous-main"), "{run:#?}");
}

#[test]
fn another_engine_gives_one_message_that_does_not_fail_the_check() {
    let project = TempProject::new(&[("simvx.toml", "[display]\nhdr = true\nborderless = true\n")]);
    install(&project, "0.0.0.dev4000", &[]);
    let (found, run) = check(&project, &[]);
    assert_eq!((found, run.code), (vec!["simvx.toml:2:1-4 unchecked-settings".to_owned()], 0));
}

#[test]
fn a_backend_is_missing_only_if_nothing_installed_may_bring_it() {
    let pymunk = ("pymunk-7.1.0.dist-info/METADATA", "");
    let jolt = ("simvx_physics_jolt-1.0.dist-info/entry_points.txt", "[simvx.physics.backends]\njolt = a:b\n");
    let other = ("rapier-1.0.dist-info/entry_points.txt", "[simvx.physics.backends]\nrapier = a:b\n");
    for (backend, installed, is_missing) in [
        ("pymunk", &[pymunk][..], false),
        ("pymunk", &[jolt], true),
        ("jolt", &[jolt], false),
        ("jolt", &[pymunk], true),
        ("rapier", &[pymunk, jolt], true),
        ("rapier", &[other], false),
        ("builtin", &[], false),
    ] {
        let project =
            TempProject::new(&[(SETTINGS, &format!("{{\"general\": {{\"physics_backend\": \"{backend}\"}}}}"))]);
        install(&project, "0.0.0.dev3104", installed);
        assert_eq!(check(&project, &[]).0.len(), usize::from(is_missing), "{backend} with {installed:?}");
    }
}

#[test]
fn a_long_chain_of_actions_is_followed() {
    let chain: String = (0..20_000).map(|link| format!("a{link} = [{{ name = \"a{}\" }}]\n", link + 1)).collect();
    let project = TempProject::new(&[("simvx.toml", &format!("[input]\n{chain}"))]);
    assert_eq!(check(&project, &[]).0, ["simvx.toml:20001:21-27 toml-bad-binding"]);
}

#[test]
fn hints_are_counted_until_they_are_asked_for() {
    let scene = "from simvx.core import Node2D\nclass Hud(Node2D):\n    def __init__(self, **kwargs):\n        \
                 super().__init__(**kwargs)\n        a = self.add_child(Node2D())\n        a.position = (1, 2)\n";
    let project = TempProject::new(&[("hud.py", scene)]);
    let quiet = project.run(&["check"]).stdout;
    assert!(!quiet.contains("hud.py") && quiet.ends_with("1 hint to see with --hints.\n"), "{quiet}");
    assert!(project.run(&["check", "--hints"]).stdout.contains("hud.py"));
    assert_eq!(check(&project, &[]).0.len(), 1);
}
