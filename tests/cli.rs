//! The command line, through the real binary.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Run, TempProject};

const CLEAN: &str = "Timer(duration=2.0)";
/// An error with a safe fix, which gives `CLEAN`.
const MISSPELT: &str = "Timer(duraton=2.0)";
/// A warning with an unsafe fix.
const CLAMPED: &str = "Timer(duration=9999.0)";

/// A scene that adds each child on a line of its own, from row 7 and column 24.
fn scene(children: &[&str]) -> String {
    let children: String = children.iter().map(|child| format!("        self.add_child({child})\n")).collect();
    format!(
        "from simvx.core import Node2D, Timer\n\n\nclass Main(Node2D):\n    def __init__(self, **kwargs):\n        \
         super().__init__(**kwargs)\n{children}"
    )
}

fn project(children: &[&str]) -> TempProject {
    TempProject::new(&[("main.py", &scene(children))])
}

/// Each finding as `file:row:column severity code`, and the run.
fn check(project: &TempProject, arguments: &[&str]) -> (Vec<String>, Run) {
    let run = project.run(&[&["check", "--output-format", "json"], arguments].concat());
    let describe = |finding: &Value| {
        let text = |key: &str| finding[key].as_str().unwrap();
        let file = std::path::Path::new(text("filename")).strip_prefix(project.root()).unwrap();
        let (file, at) = (file.to_str().unwrap().replace('\\', "/"), &finding["location"]);
        format!("{file}:{}:{} {} {}", at["row"], at["column"], text("severity"), text("code"))
    };
    (run.json().as_array().unwrap().iter().map(describe).collect(), run)
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[test]
fn exit_status_and_summary() {
    let cases: &[(&[&str], &str, i32, &str)] = &[
        (&[CLEAN], "", 0, "Checked 1 file: no findings.\n"),
        (&[MISSPELT], "", 1, "Checked 1 file: 1 error.\n1 fixable with --fix.\n"),
        (&[CLAMPED], "", 1, "Checked 1 file: 1 warning.\n1 fixable with --fix --unsafe-fixes.\n"),
        (
            &[MISSPELT, MISSPELT, CLAMPED],
            "",
            1,
            "2 errors, 1 warning.\n2 fixable with --fix, and 1 more with --unsafe-fixes.\n",
        ),
        (&[MISSPELT], "rules.unknown-kwarg = 'off'", 0, "Checked 1 file: no findings.\n"),
        (&[MISSPELT], "rules.unknown-kwarg = 'info'", 0, "Checked 1 file: 1 info.\n1 fixable with --fix.\n"),
        (&[MISSPELT], "rules.unknown-kwarg = 'hint'", 0, "Checked 1 file: 1 hint.\n1 fixable with --fix.\n"),
    ];
    for (children, settings, code, summary) in cases {
        let project = project(children);
        project.write("scenelens.toml", settings);
        let run = project.run(&["check"]);
        assert!(run.code == *code && run.stdout.ends_with(summary) && run.stderr.is_empty(), "{children:?} {run:#?}");
    }
}

#[test]
fn a_command_that_cannot_run_says_why() {
    let project = TempProject::new(&[("main.py", &scene(&[])), ("plain.py", "x = 1\n"), ("env/pyvenv.cfg", "")]);
    project.write("latin.py", b"# \xe9\n");
    let cases: &[(&[&str], &str)] = &[
        (&[], "Usage"),
        (&["check", "--output-format", "xml"], "xml"),
        (&["check", "absent.py"], "cannot check `absent.py`"),
        (&["check", "--python", "absent"], "`absent` does not exist"),
        (&["check", "--python", "env"], "simvx-core is not installed in `env`"),
        (&["tree", "main.py", "--python", "env"], "simvx-core is not installed"),
        (&["server", "--python", "env"], "simvx-core is not installed"),
        (&["classes", "--python", "env"], "simvx-core is not installed"),
        (&["catalogue"], "no installed engine"),
        (&["tree", "absent.py"], "absent.py: the file does not exist"),
        (&["tree", "latin.py"], "latin.py: the file is not UTF-8"),
        (&["tree", "plain.py"], "plain.py: "),
        (&["rule", "nothing-like-it"], "`scenelens rule` lists the rules"),
        (&["rule", "unknown-kwargs"], "did you mean `unknown-kwarg`?"),
        (&["tree", "main.py", "--class", "Absent"], "Absent"),
    ];
    for (arguments, cause) in cases {
        let run = project.run(arguments);
        assert!(run.code == 2 && run.stdout.is_empty() && run.stderr.contains(cause), "{arguments:?} {run:#?}");
    }
}

#[test]
fn text_formats() {
    let project = TempProject::new(&[("a,b 100%.py", &scene(&[MISSPELT]))]);
    let cases: &[(&str, &[&str])] = &[
        ("full", &["error[unknown-kwarg]: ", "--> a,b 100%.py:7:30\n", "7 |", MISSPELT, " ^^^^^^^", "= safe fix: "]),
        ("concise", &["a,b 100%.py:7:30: error[unknown-kwarg] "]),
        (
            "github",
            &["::error title=scenelens (unknown-kwarg),file=a%2Cb 100%25.py,line=7,endLine=7,col=30,endColumn="],
        ),
    ];
    for (format, parts) in cases {
        assert_holds(&project.run(&["check", "--output-format", format]).stdout, parts);
    }
}

#[test]
fn json_counts_characters_from_one() {
    let project = project(&["Timer(name=\"😀日\", duraton=2.0)", "Timer(zzzzzzzz=1)"]);
    let findings = check(&project, &[]).1.json();
    let (start, end) = (json!({ "row": 7, "column": 41 }), json!({ "row": 7, "column": 48 }));
    let expected = json!({
        "code": "unknown-kwarg",
        "severity": "error",
        "message": findings[0]["message"].as_str().unwrap(),
        "filename": project.path("main.py"),
        "location": start,
        "end_location": end,
        "fix": {
            "title": findings[0]["fix"]["title"].as_str().unwrap(),
            "applicability": "safe",
            "edits": [{ "content": "duration", "location": start, "end_location": end }],
        },
    });
    assert_eq!(findings[0], expected);
    assert_eq!(findings[1].get("fix"), Some(&Value::Null));
}

#[test]
fn sarif_names_the_rule_the_place_and_the_fix() {
    let project = TempProject::new(&[("my game é#[1]/a.py", &scene(&[MISSPELT]))]);
    let log = project.run(&["check", "--output-format", "sarif"]).json();
    for (pointer, expected) in [
        ("/tool/driver/rules/0/id", json!("unknown-kwarg")),
        ("/results/0/ruleId", json!("unknown-kwarg")),
        ("/results/0/level", json!("error")),
        ("/results/0/locations/0/physicalLocation/artifactLocation/uri", json!("my%20game%20%C3%A9%23%5B1%5D/a.py")),
        ("/results/0/locations/0/physicalLocation/region/startColumn", json!(30)),
        ("/results/0/fixes/0/artifactChanges/0/replacements/0/insertedContent/text", json!("duration")),
    ] {
        assert_eq!(log["runs"][0].pointer(pointer), Some(&expected), "{pointer}");
    }
}

#[test]
fn colour_is_for_those_who_want_it() {
    let project = project(&[MISSPELT]);
    let cases: &[(&[&str], bool)] =
        &[(&[], false), (&["CLICOLOR_FORCE"], true), (&["CLICOLOR_FORCE", "NO_COLOR"], false)];
    for (variables, has_colour) in cases {
        let run = Run::of(project.command(&["check"]).envs(variables.iter().map(|name| (name, "1"))));
        assert_eq!(run.stdout.contains('\x1b'), *has_colour, "{variables:?}");
    }
}

#[test]
fn users_text_neither_floods_nor_controls_the_terminal() {
    let name = format!("\x1b[2J\u{9b}\u{202e}{}\x07", "x".repeat(100_000));
    let file = if cfg!(unix) { "a\x1b\u{9b}\n.py" } else { "a.py" };
    let project = TempProject::new(&[(file, &scene(&[&format!("Timer(name=\"{name}\", duraton=2.0)")]))]);
    let formats = ["full", "concise", "json", "github", "sarif"].map(|format| vec!["check", "--output-format", format]);
    for arguments in formats.into_iter().chain([vec!["tree", file], vec!["tree", "--json", file]]) {
        let output = project.run(&arguments).stdout;
        assert!(!output.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'), "{arguments:?}");
        if arguments[0] == "check" {
            assert!(output.len() < 10_000, "{arguments:?}");
            assert_holds(&output, &["unknown-kwarg", "100046"]);
        } else {
            assert_holds(&output, &["[2J"]);
        }
    }
}

#[test]
fn findings_come_in_order_from_the_files_that_count() {
    let faulty = scene(&[MISSPELT, CLAMPED]);
    let project = TempProject::new(&[(".gitignore", "ignored.py"), ("scenelens.toml", "exclude = ['excluded.py']")]);
    for name in ["z.py", "b/a.py", "a.py", "ignored.py", "excluded.py", ".venv/a.py"] {
        project.write(name, &faulty);
    }
    let cases: &[(&[&str], &[&str])] = &[
        (&[], &["a.py", "b/a.py", "z.py"]),
        (&["z.py", "b", "./b/a.py"], &["b/a.py", "z.py"]),
        (&["ignored.py", "excluded.py", ".venv"], &[".venv/a.py", "excluded.py", "ignored.py"]),
    ];
    for (paths, files) in cases {
        let findings = check(&project, paths).0;
        let places: Vec<_> = findings.iter().map(|finding| finding.rsplit_once(':').unwrap().0).collect();
        assert_eq!(places, files.iter().flat_map(|file| [7, 8].map(|row| format!("{file}:{row}"))).collect::<Vec<_>>());
    }
}

#[test]
fn fixes_keep_every_other_byte() {
    let styles: [fn(String) -> String; 4] = [
        |text| text,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace("    ", "\t"),
        |text| text.replace('\n', "  # é\n").trim_end().to_owned(),
    ];
    for style in styles {
        let project = TempProject::new(&[("my game/a.py", &style(scene(&[MISSPELT, MISSPELT])))]);
        let run = project.run(&["check", "--fix"]);
        assert_eq!((run.code, &*run.stdout), (0, "Checked 1 file: fixed 2 findings, leaving none.\n"));
        assert_eq!(project.read("my game/a.py"), style(scene(&[CLEAN, CLEAN])));
    }
}

#[test]
fn unsafe_fixes_wait_to_be_asked_for() {
    let project = project(&[MISSPELT, CLAMPED]);
    assert_eq!(check(&project, &["--unsafe-fixes"]).0.len(), 2);
    let (left, run) = check(&project, &["--fix"]);
    assert!(run.code == 1 && left.len() == 1 && left[0].ends_with("warning range-clamped"), "{run:#?}");
    assert_eq!(project.read("main.py"), scene(&[CLEAN, CLAMPED]));
    assert_eq!(project.run(&["check", "--fix", "--unsafe-fixes"]).code, 0);
    assert!(!project.read("main.py").contains("9999"));
}

#[test]
fn what_remains_is_judged_after_every_file_is_fixed() {
    // Until its base class is imported, nothing is known about the keywords of `Fuse`.
    let fuse = "from simvx.core import Node2D\n\n\nclass Fuse(Timer):\n    pass\n";
    let main = format!("from fuse import Fuse\n{}", scene(&["Fuse(duraton=2.0)"]));
    let project = TempProject::new(&[("fuse.py", fuse), ("main.py", &main)]);
    let (left, run) = check(&project, &["--fix", "--unsafe-fixes"]);
    assert_eq!((left, run.code), (vec![], 0));
    assert_eq!(project.read("main.py"), main.replace("duraton", "duration"));
}

#[test]
fn a_diff_writes_nothing() {
    let text = format!("\u{feff}{}", scene(&[MISSPELT]).replace('\n', "\r\n"));
    let project = TempProject::new(&[("main.py", &text)]);
    let run = project.run(&["check", "--diff"]);
    let change = format!("-        self.add_child({MISSPELT})\r\n+        self.add_child({CLEAN})\r\n");
    assert_holds(&run.stdout, &["--- main.py\n+++ main.py\n@@ -4,4 +4,4 @@\n", &change]);
    assert_eq!((run.code, &*run.stderr), (1, "Checked 1 file: would fix 1 finding, leaving none.\n"));
    assert_eq!(project.read("main.py"), text);
}

#[test]
fn a_read_only_file_keeps_its_finding_and_the_rest_are_fixed() {
    let project = TempProject::new(&[("a.py", &scene(&[MISSPELT])), ("b.py", &scene(&[MISSPELT]))]);
    let mut permissions = fs::metadata(project.path("a.py")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path("a.py"), permissions).unwrap();
    let (left, run) = check(&project, &["--fix"]);
    assert_eq!(left, ["a.py:7:30 error unknown-kwarg"]);
    assert_eq!((run.code, &*run.stderr), (2, "error: a.py: not fixed: the file is read-only\n"));
    assert_eq!([project.read("a.py"), project.read("b.py")], [scene(&[MISSPELT]), scene(&[CLEAN])]);
}

#[test]
fn a_broken_configuration_gets_one_message() {
    let cases = [
        ("scenelens.toml", "[rules", "error: scenelens.toml:1: invalid TOML"),
        ("scenelens.toml", "rules.unknown-kwargs = 'off'", "did you mean `unknown-kwarg`?"),
        ("pyproject.toml", "[tool.scenelens]\nnewer = 1", "error: pyproject.toml:2: unknown setting `newer`"),
    ];
    for (name, text, message) in cases {
        let faulty = scene(&[MISSPELT]);
        let project = TempProject::new(&[(name, text), ("a/a.py", &faulty), ("b/b.py", &faulty)]);
        let (left, run) = check(&project, &["--fix"]);
        assert!(run.code == 2 && run.stderr.lines().count() == 1 && run.stderr.contains(message), "{run:#?}");
        // Nothing is fixed under settings that could not be obeyed.
        assert_eq!(left.len(), 2, "{run:#?}");
    }
}

#[test]
fn bad_input_gets_one_message_and_the_rest_are_checked() {
    type Case = (fn(&TempProject), &'static str);
    let cases: &[Case] = &[
        (|project| project.write("bad.py", b"from simvx.core import Node\n# \xe9\n"), "UTF-8"),
        (|project| fs::File::create(project.path("bad.py")).unwrap().set_len(17 << 20).unwrap(), "16 MiB"),
        (|project| project.write("bad.py", scene(&[&("[".repeat(100_000) + &"]".repeat(100_000))])), "nest"),
        (|project| project.write("bad.py", scene(&["Main()"])), "Main"),
        (
            |project| {
                project.write("bad.py", format!("from other import SPEED\n{}", scene(&[])));
                project.write("other.py", "from bad import Main\n\nSPEED = 1\n");
                project.write("simvx.toml", "main = 'bad.py'");
            },
            "import",
        ),
        #[cfg(unix)]
        (|project| std::os::unix::fs::symlink("nowhere", project.path("bad.py")).unwrap(), "symbolic link"),
    ];
    for (make, cause) in cases {
        let project = TempProject::new(&[("good.py", &scene(&[MISSPELT]))]);
        make(&project);
        let (findings, run) = check(&project, &["bad.py", "good.py"]);
        assert!(run.code == 1 && run.stderr.is_empty() && findings.len() == 2, "{cause}: {run:#?}");
        assert_holds(run.json()[0]["message"].as_str().unwrap(), &[cause]);
        assert!(findings[0].starts_with("bad.py:"), "{findings:?}");
        assert_eq!(findings[1], "good.py:7:30 error unknown-kwarg");
        assert_holds(&project.run(&["check"]).stdout, &["--> bad.py:", "--> good.py:"]);
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let project = project(&[CLEAN]);
    for arguments in [&["check"][..], &["check", "--output-format", "json"], &["classes", "--json"], &["rule"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(project.command(arguments).stdout(Stdio::from(writer)));
        assert_eq!((run.code, &*run.stderr), (0, ""), "{arguments:?}");
    }
}

#[test]
fn the_engine_is_looked_for_in_order_and_logged_to_stderr() {
    let project = TempProject::new(&[("game/a.py", "")]);
    for environment in ["virtual", "conda", ".venv"] {
        let packages = format!("{environment}/lib/python3.14/site-packages");
        project.write(&format!("{packages}/simvx_core-1+{environment}.dist-info/METADATA"), "");
        project.write(&format!("{packages}/simvx/core/__init__.py"), "");
    }
    for (virtual_env, conda, found) in [("virtual", "conda", "virtual"), ("game", "conda", "conda"), ("", "", ".venv")]
    {
        let mut command = project.command(&["check", "--output-format", "json", "game"]);
        let run =
            Run::of(command.envs([("VIRTUAL_ENV", virtual_env), ("CONDA_PREFIX", conda), ("SCENELENS_LOG", "debug")]));
        assert_holds(&run.stderr, &[&format!("1+{found}")]);
        assert_eq!(run.json(), json!([]));
    }
}

#[test]
fn the_text_tree_marks_what_is_not_known() {
    let source = scene(&["Timer(name=\"Fuse\", duration=2.0)"])
        + "        if input():\n            self.add_child(Node2D(name=\"Maybe\"))\n";
    let run = TempProject::new(&[("main.py", &source)]).run(&["tree", "main.py"]);
    assert_holds(&run.stdout, &["Main (Main)", "\n├── Fuse (Timer) duration=2.0\n└── Maybe (Node2D) [uncertain]\n"]);

    let source = format!("from elsewhere import fill\n{}        fill(self)\n", scene(&[]));
    let run = TempProject::new(&[("main.py", &source)]).run(&["tree", "main.py"]);
    assert_holds(&run.stdout, &["Main (Main) [incomplete]\n", "may have other children"]);
}

#[test]
fn the_json_tree_of_a_file_a_class_and_a_folder() {
    let source =
        scene(&["Timer(name=\"Fuse\", duration=2.0, autostart=input())"]) + "\n\nclass Other(Main):\n    pass\n";
    let project = TempProject::new(&[("level/__init__.py", &source)]);
    let cases: &[(&[&str], &str)] = &[
        (&["level/__init__.py"], "Main"),
        (&["level"], "Main"),
        (&["level/__init__.py", "--class", "Other"], "Other"),
    ];
    for (arguments, class) in cases {
        let tree = project.run(&[&["tree", "--json"], *arguments].concat()).json();
        assert_eq!(tree["type"], *class);
        let fuse = &tree["children"][0];
        let expected = json!({
            "name": "Fuse", "type": "Timer", "certain": true, "complete": true, "children": [],
            "filename": project.path("level/__init__.py"), "location": { "row": 7, "column": 24 },
        });
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(fuse[key], *value, "{key}");
        }
        assert!(fuse["path"].as_str().unwrap().ends_with("Fuse"));
        let value = |name| fuse["values"].as_array().unwrap().iter().find(|value| value["name"] == name).unwrap();
        assert_eq!((&value("duration")["value"], &value("duration")["unknown"]), (&json!("2.0"), &Value::Null));
        assert!(value("autostart")["value"].is_null() && value("autostart")["unknown"].is_string());
    }
}

#[test]
fn a_tree_that_is_cut_short_says_so_on_stderr() {
    let source = scene(&[]) + "        for _ in range(10**9):\n            self.add_child(Timer())\n";
    let run = TempProject::new(&[("main.py", &source)]).run(&["tree", "--json", "main.py"]);
    assert!(run.code == 0 && run.stderr.starts_with("warning: "), "{}", run.stderr);
    assert_eq!(run.json()["complete"], false);
}

#[test]
fn rules_and_classes_are_listed_with_no_engine_installed() {
    let project = TempProject::new(&[]);
    assert_holds(&project.run(&["rule"]).stdout, &["unknown-kwarg  ", "range-clamped  "]);
    assert_holds(&project.run(&["rule", "unknown-kwarg"]).stdout, &["unknown-kwarg", "```"]);
    assert_holds(&project.run(&["classes"]).stdout, &["\nTimer < Node", " node classes in SimVX "]);
    let keywords = &project.run(&["classes", "--json"]).json()["classes"]["Timer"]["keywords"];
    assert!(keywords.as_array().unwrap().contains(&json!("duration")));
}
