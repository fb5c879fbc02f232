//! Shell completions and the schema of the settings.

use std::fs;

use serde_json::{Map, Value, json};

use crate::rules::repository;
use crate::support::{Run, TempProject, scenelens};

#[test]
fn each_shell_gets_a_script_with_the_commands_and_their_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let run = Run::of(scenelens().args(["completions", shell]));
        assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{shell}");
        for word in ["physics", "unsafe-fixes"] {
            assert!(run.stdout.contains(word), "the script for {shell} lacks {word}");
        }
    }
    let run = Run::of(scenelens().args(["completions", "tcsh"]));
    assert!(run.code == 2 && run.stderr.contains("zsh"), "{run:#?}");
}

fn schema() -> Value {
    let rule = |rule: &&lint::Rule| {
        let description = format!("{}. Default level: {}.", rule.summary, rule.severity);
        (rule.code.to_owned(), json!({"allOf": [{"$ref": "#/definitions/level"}], "description": description}))
    };
    let rules: Map<String, Value> = lint::rules().iter().map(rule).collect();
    let flag = |description: &str| json!({"type": "boolean", "description": description});
    let patterns = |purpose: &str| {
        let description = format!("{purpose} In `.gitignore` syntax, relative to the settings file.");
        json!({"type": "array", "items": {"type": "string"}, "description": description})
    };
    let number = |most: u16, purpose: &str| {
        let description = format!("{purpose} It defaults to the project's setting for ruff.");
        json!({"type": "integer", "minimum": 1, "maximum": most, "description": description})
    };
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "scenelens",
        "description": "The settings in `scenelens.toml`, or under `[tool.scenelens]` in `pyproject.toml`.",
        "type": "object",
        "additionalProperties": false,
        "definitions": {"level": {"type": "string", "enum": ["off", "hint", "info", "warning", "error"]}},
        "properties": {
            "canonical": flag("Whether formatting goes on to the spelling of the engine's emitter."),
            "exclude": patterns("Files and folders to skip."),
            "format-on-save": flag("Whether the server formats a file as it is saved."),
            "indent-width": number(24, "The columns in one level of indentation."),
            "line-length": number(u16::MAX, "The width at which scene statements are wrapped."),
            "python": {
                "type": "string",
                "description": "The folder or interpreter of the environment that holds the engine, relative to the settings file.",
            },
            "quote-style": {
                "type": "string",
                "enum": ["double", "single", "preserve"],
                "description": "The quotes of strings. It defaults to the project's setting for ruff.",
            },
            "rules": {
                "type": "object",
                "additionalProperties": false,
                "properties": rules,
                "description": "A level for each rule code.",
            },
            "scenes": patterns("Files that are opened in the visual editor, where what a save would lose is a warning."),
            "skip-magic-trailing-comma": flag("Whether a statement with a trailing comma may be joined onto one line."),
        },
    })
}

#[test]
fn the_committed_schema_is_current() {
    let path = repository().join("schemas").join("scenelens.json");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, format!("{:#}\n", schema())).unwrap();
    }
    let committed: Option<Value> = serde_json::from_slice(&fs::read(&path).unwrap()).ok();
    assert!(committed == Some(schema()), "{} is out of date: run this test with UPDATE_DOCS=1", path.display());
}

/// What the real reader says of a settings file.
fn complaints(settings: &str) -> String {
    TempProject::new(&[("scenelens.toml", settings), ("main.py", "")]).run(&["check"]).stderr
}

/// Values that a property allows, and the nearest that it does not. JSON spells each as TOML does.
fn samples(property: &Value) -> (Vec<Value>, Vec<Value>) {
    if let Some(choices) = property["enum"].as_array() {
        return (choices.clone(), vec![json!("other"), json!(1)]);
    }
    match property["type"].as_str().unwrap() {
        "boolean" => (vec![json!(true), json!(false)], vec![json!("true")]),
        "array" => (vec![json!([]), json!(["old/"])], vec![json!("old/"), json!([1])]),
        "object" => (vec![json!({})], vec![json!([])]),
        "string" => (vec![json!("env")], vec![json!(1)]),
        "integer" => {
            let [least, most] = ["minimum", "maximum"].map(|key| property[key].as_i64().unwrap());
            (vec![json!(least), json!(most)], vec![json!(least - 1), json!(most + 1), json!(1.5)])
        }
        other => panic!("no samples of {other}"),
    }
}

#[test]
fn the_schema_allows_exactly_what_the_reader_does() {
    let schema = schema();
    let properties = schema["properties"].as_object().unwrap();
    let keys: Vec<&str> = properties.keys().map(String::as_str).collect();
    let listed = complaints("nothing-like-a-setting = 1");
    assert!(listed.trim_end().ends_with(&format!("the settings are {}", keys.join(", "))), "{listed}");

    let level = ("rules.bad-path", &schema["definitions"]["level"]);
    for (key, property) in properties.iter().map(|(key, property)| (key.as_str(), property)).chain([level]) {
        let (allowed, refused) = samples(property);
        for value in allowed.iter().chain(&refused) {
            let said = complaints(&format!("{key} = {value}"));
            // A complaint with no line is of the environment that `python` names, which no schema can know.
            assert_eq!(said.contains("scenelens.toml:1:"), refused.contains(value), "{key} = {value}: {said}");
        }
    }
    let codes = properties["rules"]["properties"].as_object().unwrap().keys();
    assert_eq!(complaints(&codes.map(|code| format!("rules.{code} = \"off\"\n")).collect::<String>()), "");
    assert!(complaints("rules.no-such-rule = \"off\"").contains("unknown rule"));
}
