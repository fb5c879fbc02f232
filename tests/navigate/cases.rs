//! The Markdown cases, through the real server. `fixtures/navigate/README.md` gives their format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::Path;

use serde_json::{Value, json};

use crate::lsp::client::{Client, Project, list, position, range};

const BRACKETS: [(char, char); 4] = [('⟦', '⟧'), ('«', '»'), ('⟪', '⟫'), ('⟨', '⟩')];

pub struct Case {
    pub title: String,
    notes: Vec<String>,
    /// With their marks.
    pub files: BTreeMap<String, String>,
    renamed: BTreeMap<String, String>,
}

struct Mark {
    path: String,
    bracket: char,
    span: Range<usize>,
}

pub fn all() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/navigate");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| !path.ends_with("README.md"));
    paths.sort();
    let texts = paths.iter().map(|path| fs::read_to_string(path).unwrap().replace("\r\n", "\n"));
    texts.flat_map(|text| text.split("\n## ").skip(1).map(parse).collect::<Vec<_>>()).collect()
}

fn parse(section: &str) -> Case {
    let mut lines = section.lines();
    let (title, (notes, files, renamed)) = (lines.next().unwrap().into(), Default::default());
    let mut case = Case { title, notes, files, renamed };
    while let Some(line) = lines.next() {
        let Some(fence) = line.strip_prefix("```") else {
            case.notes.push(line.into());
            continue;
        };
        let text = lines.by_ref().take_while(|line| *line != "```").flat_map(|line| [line, "\n"]).collect();
        let words: Vec<&str> = fence.split(' ').collect();
        let files = if words.len() > 2 { &mut case.renamed } else { &mut case.files };
        files.insert(words.get(1).unwrap_or(&"scene.py").to_string(), text);
    }
    case
}

pub fn unmarked(marked: &str) -> String {
    split("", marked).0
}

fn split(path: &str, marked: &str) -> (String, Vec<Mark>) {
    let (mut text, mut marks) = (String::new(), Vec::<Mark>::new());
    for letter in marked.chars() {
        if letter == '‸' || BRACKETS.iter().any(|(open, _)| *open == letter) {
            marks.push(Mark { path: path.into(), bracket: letter, span: text.len()..text.len() });
        } else if BRACKETS.iter().any(|(_, close)| *close == letter) {
            marks.last_mut().unwrap().span.end = text.len();
        } else {
            text.push(letter);
        }
    }
    (text, marks)
}

/// How the files reach the server.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    OnDisk,
    CrlfWithBom,
    Unsaved,
}

struct Run<'a> {
    case: &'a Case,
    setting: Setting,
    encoding: &'static str,
    project: Project,
    client: Client,
    texts: BTreeMap<String, String>,
    marks: Vec<Mark>,
    faults: Vec<String>,
}

impl<'a> Run<'a> {
    fn new(case: &'a Case, setting: Setting, encoding: &'static str) -> Run<'a> {
        let (project, mut texts, mut marks) = (Project::new(&[]), BTreeMap::new(), Vec::new());
        let edits = json!({"workspaceEdit": {"documentChanges": setting != Setting::OnDisk}});
        let mut client =
            Client::with(&project, json!({"general": {"positionEncodings": [encoding]}, "workspace": edits}));
        for (path, marked) in &case.files {
            let (text, own) = split(path, &setting.spell(marked));
            match setting {
                Setting::CrlfWithBom if path.ends_with(".py") => project.write(path, format!("\u{feff}{text}")),
                Setting::Unsaved => project.write(path, "# An older text\n"),
                _ => project.write(path, &text),
            }
            marks.extend(own);
            texts.insert(path.clone(), text);
        }
        for (path, text) in texts.iter().filter(|_| setting == Setting::Unsaved) {
            client.open(&project.uri(path), text);
        }
        Run { case, setting, encoding, project, client, texts, marks, faults: Vec::new() }
    }

    fn notes(&self, label: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.case.notes.iter().filter_map(move |note| note.strip_prefix(label))
    }

    fn range(&self, mark: &Mark) -> Value {
        let at = |offset| position(&self.texts[&mark.path], offset, self.encoding);
        range(at(mark.span.start), at(mark.span.end))
    }

    fn offset(&self, path: &str, at: &Value) -> usize {
        let (text, wanted) = (&self.texts[path], (at["line"].as_u64().unwrap(), at["character"].as_u64().unwrap()));
        let mut offsets = (0..=text.len()).filter(|at| text.is_char_boundary(*at));
        offsets.rfind(|at| position(text, *at, self.encoding) == wanted).unwrap()
    }

    fn path(&self, uri: &str) -> String {
        uri.strip_prefix(&self.project.uri("")).unwrap().into()
    }

    fn label(path: &str, range: &Value) -> String {
        let [start, end] = ["start", "end"].map(|end| format!("{}:{}", range[end]["line"], range[end]["character"]));
        format!("{path} {start}-{end}")
    }

    fn marked(&self, brackets: &str) -> BTreeSet<String> {
        let marks = self.marks.iter().filter(|mark| brackets.contains(mark.bracket));
        marks.map(|mark| Run::label(&mark.path, &self.range(mark))).collect()
    }

    fn ask(&mut self, method: &str, mark: usize, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": self.project.uri(&self.marks[mark].path)});
        params["position"] = self.range(&self.marks[mark])["start"].take();
        self.client.ask(&format!("textDocument/{method}"), params)
    }

    fn places(&mut self, method: &str, mark: usize, with_declaration: bool) -> BTreeSet<String> {
        let found = self.ask(method, mark, json!({"context": {"includeDeclaration": with_declaration}}));
        let path = |it: &Value| it["uri"].as_str().map_or_else(|| self.marks[mark].path.clone(), |uri| self.path(uri));
        let found = found["result"].as_array().into_iter().flatten();
        found.map(|it| Run::label(&path(it), &it["range"])).collect()
    }

    fn expect(&mut self, mark: usize, holds: bool, what: impl std::fmt::Display) {
        if !holds {
            let place = Run::label(&self.marks[mark].path, &self.range(&self.marks[mark]));
            self.faults.push(format!("{} ({:?}), from {place}: {what}", self.case.title, self.setting));
        }
    }

    fn check(&mut self, mark: usize) {
        if self.marks[mark].bracket == '‸' {
            for method in ["definition", "references", "documentHighlight", "prepareRename", "rename"] {
                let answer = self.ask(method, mark, json!({"newName": "x", "context": {"includeDeclaration": true}}));
                self.expect(mark, answer.get("result") == Some(&Value::Null), format!("{method} gave {answer}"));
            }
        } else if "⟦«".contains(self.marks[mark].bracket) {
            self.check_places(mark);
            self.check_rename(mark);
        }
    }

    fn check_places(&mut self, mark: usize) {
        for (with_declaration, brackets) in [(true, "⟦«⟪⟨"), (false, "«⟨")] {
            let (found, expected) = (self.places("references", mark, with_declaration), self.marked(brackets));
            let difference: Vec<_> = found.symmetric_difference(&expected).collect();
            self.expect(
                mark,
                difference.is_empty(),
                format!("references differ by {difference:?}, of {}", found.len()),
            );
        }
        let expected = match self.notes("Definition: ").next() {
            Some(path) => BTreeSet::from([format!("{path} 0:0-0:0")]),
            None => Some(self.marked("⟪")).filter(|marks| !marks.is_empty()).unwrap_or(self.marked("⟦")),
        };
        let found = self.places("definition", mark, true);
        let is_right = found.is_subset(&expected) && found.is_empty() == expected.is_empty();
        self.expect(mark, is_right, format!("the definition is {found:?}"));
        let (found, expected) = (self.places("documentHighlight", mark, true), self.marked("⟦«⟪⟨"));
        let is_right = if self.texts.len() == 1 { found == expected } else { found.is_subset(&expected) };
        self.expect(mark, is_right, format!("the highlights are {found:?}"));
    }

    fn check_rename(&mut self, mark: usize) {
        for (new, reason) in self.notes("Refuse: ").map(|note| note.split_once(" => ").unwrap()) {
            let answer = self.ask("rename", mark, json!({"newName": new}));
            let is_refused = answer["error"]["message"].as_str().is_some_and(|message| message.contains(reason));
            self.expect(mark, is_refused, format!("renaming to {new:?} gave {answer}"));
        }
        for method in self.notes("No rename").flat_map(|_| ["prepareRename", "rename"]) {
            let answer = self.ask(method, mark, json!({"newName": "other"}));
            self.expect(mark, answer.get("result") == Some(&Value::Null), format!("{method} gave {answer}"));
        }
        let Some(new) = self.notes("Rename: ").next() else { return };
        let prepared = self.ask("prepareRename", mark, json!({}));
        self.expect(mark, prepared["result"]["range"] == self.range(&self.marks[mark]), &prepared);
        self.client.inbox.clear();
        let answer = self.ask("rename", mark, json!({"newName": new}));
        if answer["result"].is_null() {
            return self.expect(mark, false, format!("rename gave {answer}"));
        }
        for (path, text) in self.apply(&answer["result"]) {
            let mut expected = self.texts[&path].clone();
            for mark in self.marks.iter().rev().filter(|mark| mark.path == path && "⟦«".contains(mark.bracket)) {
                expected.replace_range(mark.span.clone(), new);
            }
            let expected = self.case.renamed.get(&path).map_or(expected, |text| self.setting.spell(text));
            self.expect(mark, text == expected, format!("{path} became\n{text}"));
        }
        let warnings = self.client.inbox.iter().filter(|message| message["method"] == "window/showMessage");
        let listed = warnings.map(|it| it["params"]["message"].as_str().unwrap().split_once("them: ").unwrap().1);
        let listed: Vec<String> = listed.map(|places| places.trim_end_matches('.').into()).collect();
        self.expect(mark, self.notes("Unproved: ").eq(&listed), format!("unproved: {listed:?}"));
    }

    fn apply(&self, edit: &Value) -> BTreeMap<String, String> {
        let changes: Vec<(String, Value)> = if self.setting == Setting::OnDisk {
            edit["changes"].as_object().unwrap().clone().into_iter().collect()
        } else {
            let change = |change: Value| {
                assert_eq!(change["textDocument"]["version"], json!((self.setting == Setting::Unsaved).then_some(1)));
                (change["textDocument"]["uri"].as_str().unwrap().into(), change["edits"].clone())
            };
            list(&edit["documentChanges"]).into_iter().map(change).collect()
        };
        let mut texts = self.texts.clone();
        for (path, edits) in changes.iter().map(|(uri, edits)| (self.path(uri), list(edits))) {
            for edit in edits.iter().rev() {
                let [start, end] = ["start", "end"].map(|end| self.offset(&path, &edit["range"][end]));
                texts.get_mut(&path).unwrap().replace_range(start..end, edit["newText"].as_str().unwrap());
            }
        }
        texts
    }
}

impl Setting {
    fn spell(self, text: &str) -> String {
        if self == Setting::CrlfWithBom { text.replace('\n', "\r\n") } else { text.into() }
    }
}

fn run_all(setting: Setting, encoding: &'static str) {
    let (cases, mut faults) = (all(), Vec::new());
    assert!(!cases.is_empty(), "no case ran");
    for case in &cases {
        let mut run = Run::new(case, setting, encoding);
        (0..run.marks.len()).for_each(|mark| run.check(mark));
        faults.extend(run.faults.into_iter().take(4));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn cases_hold_on_disk() {
    run_all(Setting::OnDisk, "utf-16");
}

#[test]
fn cases_hold_with_crlf_and_a_bom() {
    run_all(Setting::CrlfWithBom, "utf-8");
}

#[test]
fn cases_hold_in_unsaved_buffers() {
    run_all(Setting::Unsaved, "utf-32");
}
