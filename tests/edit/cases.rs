//! The Markdown cases. `fixtures/edit/README.md` gives their format.

use std::fs;

use edit::{Editor, NewNode, Refusal};

use super::{Bench, node, value};
use crate::rules::harness::Spelling;
use crate::rules::{entries, repository};
use crate::support::TempProject;

#[derive(Default, Clone)]
struct Case {
    title: String,
    files: Vec<(String, String)>,
    operations: String,
    /// The scene's changed lines, as a diff with no context.
    changes: String,
    created: Vec<(String, String)>,
}

/// A case without files has those of the one before it.
fn parse(text: &str) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for section in text.split("\n## ").skip(1) {
        let mut lines = section.lines();
        let mut case = Case { title: lines.next().unwrap().into(), ..Case::default() };
        while let Some(fence) = lines.find_map(|line| line.strip_prefix("```")) {
            let body = lines.by_ref().take_while(|line| *line != "```").map(|line| format!("{line}\n")).collect();
            match fence.split_whitespace().collect::<Vec<_>>()[..] {
                ["python"] => case.files.push(("scene.py".into(), body)),
                ["python", path] => case.files.push((path.into(), body)),
                ["python", path, "created"] => case.created.push((path.into(), body)),
                ["text"] => case.operations = body,
                ["diff"] => case.changes = body,
                _ => panic!("{}: unknown fence `{fence}`", case.title),
            }
        }
        if case.files.is_empty() {
            case.files = cases.last().unwrap().files.clone();
        }
        cases.push(case);
    }
    cases
}

fn perform(editor: &mut Editor, operation: &str) -> Result<(), Refusal> {
    let words: Vec<&str> = operation.split(" | ").collect();
    let subject = node(editor, words[1]);
    match (words[0], &words[2..]) {
        ("set", [property, expression]) => editor.set_value(subject, property, &value(expression)),
        ("unset", [property]) => editor.remove_value(subject, property),
        ("rename", [name]) => editor.rename(subject, name),
        ("add", [class, values @ ..]) => {
            let values = values.chunks(2).map(|pair| (pair[0].into(), value(pair[1]))).collect();
            editor.add_child(subject, &NewNode { class: (*class).into(), values }).map(drop)
        }
        ("remove", []) => editor.remove(subject),
        ("reorder", [position]) => editor.reorder(subject, position.parse().unwrap()),
        ("reparent", [parent]) => editor.reparent(subject, node(editor, parent)),
        ("extract", [class]) => editor.extract(subject, class),
        _ => panic!("unknown operation `{operation}`"),
    }
}

/// Each line that goes or comes, and before each run of them the line that it follows.
fn changes(old: &str, new: &str) -> String {
    let (mut text, mut context) = (String::new(), None);
    for change in similar::TextDiff::from_lines(old, new).iter_all_changes() {
        match change.tag() {
            similar::ChangeTag::Equal if change.value().trim().is_empty() => {}
            similar::ChangeTag::Equal => context = Some(change.value()),
            tag => {
                text.extend(
                    context.take().filter(|_| tag == similar::ChangeTag::Insert).map(|line| format!(" {line}")),
                );
                text += &format!("{tag}{}", change.value());
            }
        }
    }
    text
}

fn run(case: &Case, spelling: Spelling) -> Vec<String> {
    let project = TempProject::new(&[]);
    case.files
        .iter()
        .for_each(|(path, text)| project.write(path, format!("{}{}", spelling.bom(), spelling.text(text))));
    let (bench, mut faults) = (Bench::new(project), Vec::new());
    let mut editor = bench.editor().unwrap();
    for line in case.operations.lines() {
        let (operation, refusal) = line.split_once(" => ").map_or((line, None), |(left, right)| (left, Some(right)));
        let before = editor.edits();
        match (perform(&mut editor, operation), refusal) {
            (Ok(()), None) => {}
            (Err(Refusal(reason)), Some(part)) if reason.contains(part) && editor.edits() == before => {}
            (outcome, _) => faults.push(format!("`{line}` gave {outcome:?}")),
        }
    }
    let changed = changes(&bench.files.text(bench.file).unwrap(), &bench.edited(&editor));
    let respelt = |line: &str| format!("{}{}", &line[..1], spelling.text(&line[1..]));
    if changed != case.changes.split_inclusive('\n').map(respelt).collect::<String>() {
        faults.push(format!("the changes are:\n{changed}"));
    }
    let created: Vec<_> = editor.prefabs().map(|prefab| (prefab.path.clone(), prefab.text.clone())).collect();
    let wanted = case.created.iter().map(|(path, text)| (bench.project.path(path), spelling.text(text)));
    if created != wanted.collect::<Vec<_>>() {
        faults.push(format!("it creates:\n{}", created.into_iter().map(|(_, text)| text).collect::<String>()));
    }
    faults
}

#[test]
fn each_case_gives_its_edit_or_refusal_however_the_file_is_spelt() {
    let mut faults = Vec::new();
    for path in entries(&repository().join("fixtures/edit")).iter().filter(|path| !path.ends_with("README.md")) {
        for case in parse(&fs::read_to_string(path).unwrap().replace("\r\n", "\n")) {
            let mut outcomes = Spelling::ALL.into_iter().map(|spelling| (spelling, run(&case, spelling)));
            let first = outcomes.find(|(_, faults)| !faults.is_empty());
            faults.extend(
                first.map(|(spelling, faults)| format!("## {} ({spelling:?})\n{}", case.title, faults.join("\n"))),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_file_that_does_not_parse_is_left_alone() {
    let text = "from simvx.core import Node\n\nclass Main(Node):\n<<<<<<< ours\n    pass\n";
    let bench = Bench::new(TempProject::new(&[("scene.py", text)]));
    assert_eq!(bench.editor().err(), Some(Refusal("The file has a syntax error on line 4.".into())));
}

#[test]
fn a_missing_last_line_end_stays_missing() {
    let text =
        "from simvx.core import Node\n\nclass Main(Node):\n    def on_ready(self):\n        self.add_child(Node())";
    let bench = Bench::new(TempProject::new(&[("scene.py", text)]));
    let mut editor = bench.editor().unwrap();
    perform(&mut editor, "add | . | Node | name | 'B'").unwrap();
    assert_eq!(bench.edited(&editor), format!("{text}\n        self.add_child(Node(name=\"B\"))"));
}
