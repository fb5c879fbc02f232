//! `check` and `tree`.

use serde_json::{Value, json};

use super::{PREVIEW, compiled, document, fixture};
use crate::lsp::client::list;
use crate::rules::entries;
use crate::support::{Run, TempProject, scenelens};

fn findings(project: &TempProject) -> Vec<Value> {
    list(&project.run(&["check", "--output-format", "json"]).json())
}

fn only_message(project: &TempProject) -> String {
    let found = findings(project);
    assert_eq!(found.len(), 1, "{found:#?}");
    found[0]["message"].as_str().unwrap().into()
}

#[test]
fn compiled_projects_get_nothing_until_a_target_is_wrong() {
    for folder in entries(&fixture("projects")) {
        let run = Run::of(scenelens().arg("check").arg(&folder));
        assert!(run.code == 0 && run.stdout.contains("no findings") && run.stderr.is_empty(), "{folder:?}: {run:#?}");
    }
    let text = compiled("scope").replacen(r#""target": "set/wall""#, r#""target": "set/wlal""#, 1);
    let project = TempProject::new(&[("an.toml", ""), (".gitignore", ".an\n"), (PREVIEW, &text)]);
    let found = findings(&project);
    assert_eq!((found.len(), &found[0]["severity"]), (1, &json!("error")));
    assert_eq!(found[0]["location"], json!({"row": 1, "column": text.find("\"set/wlal").unwrap() + 1}));
    assert_eq!(project.run(&["check", "--fix"]).code, 0);
    assert_eq!(project.read(PREVIEW), compiled("scope"));
}

#[test]
fn a_file_that_is_not_a_stage_document_gets_nothing() {
    let ir = std::fs::read_to_string(fixture("projects/swap/ir/scene.json")).unwrap();
    let cases: [(&str, &str, &[u8]); 8] = [
        ("an.toml", "ir/scene.json", ir.as_bytes()),
        ("an.toml", "ir/scene.json", &ir.as_bytes()[..200]),
        ("an.toml", "scene.json", b"[1]"),
        ("simvx.toml", "scene.json", br#"{"scene": 0, "timeline": {}}"#),
        ("simvx.toml", "scene.json", br#"{"scene": {"name": "a"}, // a comment"#),
        ("simvx.toml", "scene.json", b"\xff\xfe{\0"),
        ("simvx.toml", "scene.json", br#"{"scene": 0, "animations": [{"channels": []}], "timeline": {"#),
        ("simvx.toml", "scene.json", b""),
    ];
    for (marker, path, content) in cases {
        let project = TempProject::new(&[(marker, "")]);
        project.write(path, content);
        assert_eq!(findings(&project), [""; 0], "{path}: {}", String::from_utf8_lossy(content));
        assert_eq!(project.run(&["tree", path]).code, 2);
    }
}

#[test]
fn a_copy_of_another_name_counts_once_it_is_named() {
    let text = document(json!([{"name": "lamp"}]), &["lmap".into()]);
    let project = TempProject::new(&[("an.toml", ""), ("shot 2.json", &text), ("prop.json", "{")]);
    assert_eq!(findings(&project), [""; 0]);
    let run = project.run(&["check", "--output-format", "concise", "shot 2.json", "prop.json"]);
    assert!(run.stdout.contains("Did you mean `lamp`?") && run.stdout.contains("1 error"), "{run:#?}");
    assert_eq!(project.run(&["tree", "--json", "shot 2.json"]).json()["children"][0]["path"], "lamp");
}

#[test]
fn a_broken_document_gets_its_cause() {
    let whole = compiled("scope");
    let deep = format!(r#"{{"timeline": {{}}, "scene": {}"#, r#"{"name": "n", "children": ["#.repeat(100_000));
    let wide = document(json!([{"name": "n".repeat(100_000), "children": vec![json!({"name": "c"}); 700]}]), &[]);
    let large = vec![b' '; syntax::MAX_FILE_BYTES + 1];
    let cases: [(&[u8], &str); 8] = [
        (&whole.as_bytes()[..whole.len() - 1], "Unterminated object"),
        (br#"{"scene": {"name": "ro"#, "Unterminated string"),
        (b"", "empty"),
        (b"{\"scene\": \"\xe9\"}", "not UTF-8"),
        (br#"{"asset_resolution": [], "scene": {"name": "root"}}"#, "needs `timeline`"),
        (deep.as_bytes(), "nest"),
        (wide.as_bytes(), "64 MiB"),
        (&large, "limit is 16 MiB"),
    ];
    for (content, cause) in cases {
        let project = TempProject::new(&[("an.toml", "")]);
        project.write(PREVIEW, content);
        let (message, tree) = (only_message(&project), project.run(&["tree", PREVIEW]));
        assert!(message.contains(cause), "{message}");
        assert!(tree.code == 2 && tree.stderr.contains(cause), "{tree:#?}");
    }
}

#[test]
fn a_broken_document_is_known_by_its_keys_outside_a_project() {
    let whole = compiled("scope");
    let cases = [
        (&whole[..whole.len() - 1], "Unterminated object"),
        (&whole[..whole.find("easing").unwrap()], "Unterminated string"),
        (r#"{"scene" : {"name": "root"}, "timeline":{},}"#, "Trailing commas"),
        ("{'scene': {'name': 'root'}, 'timeline': {}}", "Single-quoted"),
    ];
    for (text, cause) in cases {
        let message = only_message(&TempProject::new(&[("scene.json", text)]));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn nodes_nest_as_deeply_as_documented() {
    let depth = 250;
    let nodes = r#"{"name": "n", "children": ["#.repeat(depth + 1) + &"]}".repeat(depth + 1);
    let project = TempProject::new(&[("scene.json", &format!(r#"{{"timeline": {{}}, "scene": {nodes}}}"#))]);
    assert_eq!(project.run(&["tree", "scene.json"]).stdout.lines().count(), depth + 1);
    assert!(project.run(&["tree", "--json", "scene.json"]).stdout.contains(&vec!["n"; depth].join("/")));
}

#[test]
fn many_wrong_targets_on_one_line_give_a_short_report() {
    let entities = Value::from_iter((0..2000).map(|index| json!({"name": format!("lämp{index}")})));
    let targets: Vec<_> = (0..2000).map(|index| format!("lmäp{index}")).collect();
    let project = TempProject::new(&[("scene.json", &document(entities, &targets))]);
    let report = project.run(&["check"]).stdout;
    assert!(report.contains("Did you mean `lämp0`?") && report.contains("Not shown: 1900 more"), "{report}");
    assert!(report.lines().all(|line| line.len() < 400));
}

#[test]
fn a_channel_that_nothing_plays_is_only_a_warning() {
    let channels = json!([{"target": "ghost", "property": "x"}, {"target": "ghost", "property": "rotation_x"}]);
    let text = json!({"scene": {"name": "root"}, "timeline": {}, "animations": {"a": {"channels": channels}}});
    let found = findings(&TempProject::new(&[("scene.json", &text.to_string())]));
    assert_eq!(Value::from_iter(found.iter().map(|it| it["severity"].clone())), json!(["warning", "error"]));
}

#[test]
fn the_tree_shows_both_layers_and_what_a_scope_does() {
    let text = json!({
        "overlay": {"name": "overlay", "children": [{"name": "title", "transform": {"x": 0, "y": 8}}]},
        "scene": {"name": "root", "children": [
            {"name": "set__front", "scope": "set", "children": [{"name": "wall", "visual": {"kind": "rect"}}]},
        ]},
        "timeline": {},
    });
    let project = TempProject::new(&[("an.toml", ""), ("scene.md", "")]);
    assert!(project.run(&["tree", "scene.md"]).stderr.contains("no compiled document"));
    project.write(PREVIEW, text.to_string());
    let expected = "root (container)\n├── set__front (container) scope=\"set\"\n│   └── wall (rect) [at set/wall]\n\
                    └── title (container) [overlay] y=8\n";
    for path in [PREVIEW, "scene.md", "."] {
        assert_eq!(project.run(&["tree", path]).stdout, expected);
    }
    let title = &project.run(&["tree", "--json", PREVIEW]).json()["children"][1];
    let fields = ["name", "type", "path", "certain", "complete", "layer"].map(|key| &title[key]);
    assert_eq!(json!(fields), json!(["title", "container", "title", true, true, "overlay"]));
}
