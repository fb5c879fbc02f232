//! Documents and scripts in an editor. `¦` marks the cursor.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{PREVIEW, compiled, document};
use crate::lsp::client::{Client, Project, about, apply, list, position, pull_capabilities};

struct Editor {
    project: Project,
    client: Client,
}

impl Editor {
    fn new(files: &[(&str, &str)]) -> Editor {
        let project = Project::new(&[&[("an.toml", "")], files].concat());
        std::fs::remove_file(project.path("simvx.toml")).unwrap();
        let mut capabilities = pull_capabilities();
        capabilities["textDocument"]["documentSymbol"] = json!({"hierarchicalDocumentSymbolSupport": true});
        Editor { client: Client::with(&project, capabilities), project }
    }

    fn ask(&mut self, method: &str, path: &str, marked: &str) -> Value {
        let (uri, text) = (self.project.uri(path), marked.replace('¦', ""));
        self.client.open(&uri, &text);
        let answer = self.client.request(&format!("textDocument/{method}"), at(&uri, marked));
        self.client.close(&uri);
        answer
    }

    fn offers(&mut self, path: &str, marked: &str) -> Vec<Value> {
        list(&self.ask("completion", path, marked)["items"])
    }

    fn labels(&mut self, path: &str, marked: &str) -> String {
        labels(&self.offers(path, marked))
    }

    /// Each place as its file's name and its word, with the eight characters before it.
    fn places(&mut self, method: &str, path: &str, marked: &str) -> Vec<String> {
        let answer = self.ask(method, path, marked);
        let describe = |location: &Value| {
            let path = location["uri"].as_str().unwrap().strip_prefix(&self.project.uri("")).unwrap();
            let (text, range) = (self.project.read(path), &location["range"]);
            let number = |end: &str, key: &str| range[end][key].as_u64().unwrap() as usize;
            let line: Vec<_> = text.lines().nth(number("start", "line")).unwrap().encode_utf16().collect();
            let units = number("start", "character").saturating_sub(8)..number("end", "character");
            let shown = String::from_utf16(&line[units]).unwrap();
            format!("{} {shown}", path.rsplit('/').next().unwrap())
        };
        answer.as_array().into_iter().flatten().map(describe).collect()
    }
}

fn at(uri: &str, marked: &str) -> Value {
    let (line, character) = position(marked, marked.find('¦').unwrap(), "utf-16");
    let mut params = about(uri);
    params["position"] = json!({"line": line, "character": character});
    params["context"] = json!({"includeDeclaration": true, "triggerKind": 1});
    params
}

fn labels(items: &[Value]) -> String {
    items.iter().map(|item| item["label"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

/// A document with these entities.
fn of(names: &[&str]) -> String {
    document(Value::from_iter(names.iter().map(|name| json!({"name": name}))), &[])
}

/// Puts the cursor where `part` has it.
fn marked(text: &str, part: &str) -> String {
    assert!(text.contains(&part.replace('¦', "")), "{part}");
    text.replacen(&part.replace('¦', ""), part, 1)
}

fn script(actions: &str) -> String {
    format!("## Shot s1 (stage)\n\n```yaml entities\n- {{id: lamp}}\n```\n\n```yaml actions\n{actions}\n```\n")
}

#[test]
fn each_name_leads_to_its_declaration_and_has_a_hover() {
    let cases = [
        ("scope", r#""target": "s¦et/wall""#, r#"ame": "wall"#, "Inside: `set__front`"),
        ("scope", r#""target": "ro¦ot""#, r#"ame": "root"#, "the camera"),
        ("scope", r#""scope": "s¦et""#, r#"ame": "set"#, "Children: `set/sky`, `set/hill`"),
        ("overlay", r#""target": "title/w¦ord_1""#, r#"ame": "word_1"#, "in the overlay"),
        ("swap", r#""animation_id": "__s¦et__3""#, r#"": {"__set__3"#, "`light` of `lamp/body`"),
        ("swap", r#""asset_id": "lamp.¦body.off""#, r#"": {"lamp.body.off"#, "`props/lamp/parts/off.svg`"),
        ("swap", r#""property": "li¦ght""#, r#"": {"light"#, "Keys: `off`, `on`"),
        ("swap", r#""value": "o¦n""#, r#"", "on"#, "texture `lamp.body.on`"),
        ("painted", r#""paint_order": ["ro¦ot""#, r#"ame": "root"#, "`crane/root`"),
        ("held", r#""value": "stu/¦arm_r""#, r#"ame": "arm_r"#, "`stu/arm_r`"),
    ];
    for (project, part, declaration, hover) in cases {
        let text = compiled(project);
        let (mut editor, text) = (Editor::new(&[(PREVIEW, &text)]), marked(&text, part));
        let places = editor.places("definition", PREVIEW, &text);
        assert!(places.len() == 1 && places[0].ends_with(declaration), "{part}: {places:?}");
        let shown = editor.ask("hover", PREVIEW, &text)["contents"]["value"].clone();
        assert!(shown.as_str().unwrap().contains(hover), "{part}: {shown}");
    }
}

#[test]
fn a_script_has_a_hover_for_what_the_compiler_respells() {
    let mut editor = Editor::new(&[(PREVIEW, &compiled("painted"))]);
    for (typed, expected) in [("- target: set__front/w¦all", "`set/wall`"), ("- property: t¦int", "`tint_r`")] {
        let shown = editor.ask("hover", "scene.md", &script(typed))["contents"]["value"].to_string();
        assert!(shown.contains(expected), "{typed}: {shown}");
    }
}

#[test]
fn a_source_leads_to_the_original_file() {
    let text = compiled("swap");
    let mut editor = Editor::new(&[(PREVIEW, &text), ("assets/props/lamp/parts/on.svg", "<svg/>")]);
    let found = editor.ask("definition", PREVIEW, &marked(&text, "parts/o¦n.svg"));
    assert_eq!(found[0]["uri"], editor.project.uri("assets/props/lamp/parts/on.svg"));
}

#[test]
fn references_join_a_document_and_its_script() {
    let (text, script) = (compiled("swap"), script("- {target: lamp/body, property: light}\n- {target: lamp}"));
    let mut editor = Editor::new(&[(PREVIEW, &text), ("scene.md", &script)]);
    let expected = [r#"scene.json rget": "lamp/body"#, r#"scene.json name": "body"#, "scene.md target: lamp/body"];
    assert_eq!(editor.places("references", PREVIEW, &marked(&text, r#""name": "bo¦dy""#)), expected);
    assert_eq!(editor.places("references", "scene.md", &marked(&script, "lamp/b¦ody")), expected);
    assert_eq!(editor.places("definition", "scene.md", &marked(&script, "lamp/b¦ody")), expected[1..2]);
    assert_eq!(editor.places("references", "scene.md", &marked(&script, "li¦ght")).len(), 3);
    assert_eq!(list(&editor.ask("documentHighlight", PREVIEW, &marked(&text, r#""name": "bo¦dy""#))).len(), 2);
    let symbols = editor.client.request("workspace/symbol", json!({"query": "lamp/bo"}));
    assert_eq!(json!([symbols[0]["name"], symbols[0]["containerName"]]), json!(["body", "lamp"]));
}

#[test]
fn a_document_completes_each_kind_of_name() {
    let text = compiled("swap");
    let mut editor = Editor::new(&[(PREVIEW, &text)]);
    let cases = [
        (r#""target": "lamp/body""#, r#""target": "¦""#, "root lamp lamp/body"),
        (r#""target": "lamp/body""#, r#""target": "la¦"#, "root lamp lamp/body"),
        (r#""animation_id": "__set__3""#, r#""animation_id": "¦""#, "__set__3 __tween__0 __tween__1 __tween__2"),
        (r#""asset_id": "lamp.body.off""#, r#""asset_id": "l¦""#, "lamp.body.off lamp.body.on"),
        (r#""value": "on""#, r#""value": "¦""#, "off on"),
        (r#""name": "body""#, r#""name": "¦""#, ""),
    ];
    for (old, new, expected) in cases {
        assert_eq!(editor.labels(PREVIEW, &text.replacen(old, new, 1)), expected, "{new}");
    }
    let properties = editor.labels(PREVIEW, &marked(&text, r#""property": "¦light""#));
    assert!(properties.starts_with("light x y ") && !properties.contains("trim"), "{properties}");
}

#[test]
fn a_script_completes_targets_however_its_yaml_is_written() {
    let entities = json!([{"name": "lamp", "children": [{"name": "it's \"é\", 😀"}]}]);
    let mut editor = Editor::new(&[(PREVIEW, &document(entities, &[]))]);
    let cases = [
        ("- {kind: set, target: ¦}", 0, "- {kind: set, target: lamp}"),
        ("- {kind: set, target: la¦, property: x}", 0, "- {kind: set, target: lamp, property: x}"),
        ("- {kind: set, target:¦", 0, "- {kind: set, target: lamp"),
        ("- kind: set\r\n  target: l¦a  # which?\r\n  at: 1", 0, "- kind: set\r\n  target: lamp  # which?\r\n  at: 1"),
        ("- target: ¦\n  property: x", 1, "- target: \"lamp/it's \\\"é\\\", 😀\"\n  property: x"),
        ("- {note: '😀', 'target': 'lamp/¦'}", 1, "- {note: '😀', 'target': 'lamp/it''s \"é\", 😀'}"),
        ("- target: \"la¦", 0, "- target: \"lamp"),
    ];
    for (typed, chosen, expected) in cases {
        let offers = editor.offers("scene.md", &script(typed));
        assert_eq!(offers.len(), 3, "{typed}");
        assert_eq!(apply(&script(&typed.replace('¦', "")), &json!([offers[chosen]["textEdit"]])), script(expected));
    }
    for typed in ["# target: ¦", "- {retarget: ¦}", "- {note: 'a target: ¦'}", "```\ntarget: ¦\n```"] {
        assert_eq!(editor.labels("scene.md", &script(typed)), "", "{typed}");
    }
    assert_eq!(Editor::new(&[]).labels("scene.md", &script("- {target: ¦}")), "");
}

#[test]
fn a_script_completes_the_properties_of_the_same_actions_target() {
    let mut editor = Editor::new(&[(PREVIEW, &compiled("swap"))]);
    for (typed, has_set) in [
        ("- {property: ¦, target: lamp/body}", true),
        ("- target: lamp/body\n  to: {x: 1}\n  property: ¦", true),
        ("- target: lamp/body\n- property: ¦\n  target: lamp", false),
    ] {
        let labels = editor.labels("scene.md", &script(typed));
        assert_eq!((labels.starts_with("light "), labels.ends_with(" tint")), (has_set, true), "{typed}: {labels}");
    }
}

#[test]
fn each_shot_has_its_own_document() {
    let mut editor = Editor::new(&[
        (PREVIEW, &of(&["lamp", "moth"])),
        (".an/render_work/runs/7/shot_s2/runtime/scene.json", &of(&["door"])),
        (".an/preview/scenes/other/runtime/scene.json", &of(&["lamp", "stranger"])),
    ]);
    for (id, entities, expected) in [("s2", "- id: door", "door root"), ("s3", "- id: lamp\n- id: cat", "lamp root")] {
        let later = format!("## Shot {id}\n```yaml entities\n{entities}\n```\n```yaml actions\n- target: ¦");
        assert_eq!(editor.labels("scene.md", &(script("") + &later)), expected);
    }
}

#[test]
fn a_later_shot_completes_the_members_of_the_world() {
    let mut editor = Editor::new(&[(PREVIEW, &of(&["lamp", "moth"]))]);
    let world = "```yaml world\nmembers:\n- {kind: prop, id: moth}\n```\n";
    let text = format!("{world}{}## Shot s2\n```yaml actions\n- target: ¦", script(""));
    assert_eq!(editor.labels("scene.md", &text), "moth root");
}

#[test]
fn an_open_script_follows_its_document_on_disk() {
    let typed = script("- {target: ¦}");
    let project = Project::new(&[("an.toml", ""), (".gitignore", ".an\n")]);
    let (mut client, uri) = (Client::start(json!({"capabilities": {}})), project.uri("scene.md"));
    client.open(&uri, &typed.replace('¦', ""));
    let mut wait_for = |expected: &str| {
        let deadline = Instant::now() + Duration::from_secs(60);
        while labels(&list(&client.request("textDocument/completion", at(&uri, &typed))["items"])) != expected {
            assert!(Instant::now() < deadline, "never offered {expected:?}");
            std::thread::sleep(Duration::from_millis(5));
        }
    };
    // As the compiler does it: each run makes the folder afresh, and each save renames a file over the document.
    let compile = |names: &[&str]| {
        let temporary = format!("{PREVIEW}.tmp");
        project.write(&temporary, of(names));
        std::fs::rename(project.path(&temporary), project.path(PREVIEW)).unwrap();
    };
    wait_for("");
    compile(&["lamp"]);
    wait_for("lamp root");
    compile(&["lamp", "moth"]);
    wait_for("lamp moth root");
    std::fs::remove_dir_all(project.path(".an/preview/runtime")).unwrap();
    compile(&["lamp", "bird"]);
    wait_for("lamp bird root");
    std::fs::remove_dir_all(project.path(".an")).unwrap();
    wait_for("");
}

#[test]
fn files_that_only_share_a_name_get_nothing() {
    let mut editor = Editor::new(&[(PREVIEW, &compiled("swap"))]);
    let model = r#"{"scene": 0, "nodes": [{"name": "lamp"}], "animations": [{"channels": [{"target": "la¦mp"}]}]}"#;
    for (path, text) in [("model/scene.json", model), ("notes/scene.md", &script("- {target: la¦mp}"))] {
        assert_eq!(editor.labels(path, text), "", "{path}");
        for method in ["hover", "definition", "references", "documentHighlight", "documentSymbol"] {
            let answer = editor.ask(method, path, text);
            assert!(answer.is_null() || answer == json!([]), "{method} in {path}: {answer}");
        }
        assert_eq!(editor.ask("diagnostic", path, text)["items"], json!([]), "{path}");
    }
}

#[test]
fn the_outline_and_the_findings_follow_edits() {
    fn names(symbols: &Value) -> String {
        let name = |symbol: &Value| format!("{}({})", symbol["name"].as_str().unwrap(), names(&symbol["children"]));
        list(symbols).iter().map(name).collect()
    }
    let Editor { project, mut client } = Editor::new(&[]);
    let (uri, text) = (project.uri("scene.json"), compiled("overlay"));
    client.open(&uri, &text);
    assert_eq!(client.pull(&uri), [""; 0]);
    client.replace(&uri, 2, &text.replace(r#""name": "title""#, r#""name": "lamp""#));
    let codes: Vec<_> = client.pull(&uri).iter().map(|finding| finding["code"].clone()).collect();
    assert_eq!(codes, ["stage-unknown-target", "stage-overlay-collision"]);
    let outline = client.request("textDocument/documentSymbol", about(&uri));
    assert_eq!(names(&outline), "root(lamp(body())lamp(word_0()word_1()))");
}
