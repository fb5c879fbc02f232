//! Seeded runs of the real binary on real scenes: quick here, and long under `scripts/endure`.

mod history;
mod requests;
#[cfg(target_os = "linux")]
mod soak;
#[cfg(unix)]
mod writing;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use syntax::{Document, Edit, Encoding, Position, Span, apply_edits};

use crate::lsp::client::{Client, Project, list};

/// How many times longer than the quick run to go on.
fn effort() -> usize {
    std::env::var("SCENELENS_EFFORT").map_or(1, |effort| effort.parse().unwrap())
}

/// A copy of a game, and one of its files.
struct Sample {
    project: Project,
    name: String,
    uri: String,
    text: String,
}

/// Files of at most `max_bytes` from the fixtures, or from the folder that `SCENELENS_SCENES` names.
fn samples(count: usize, max_bytes: u64, random: &mut fastrand::Rng) -> impl Iterator<Item = Sample> + use<> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    let top = dunce::canonicalize(std::env::var_os("SCENELENS_SCENES").map_or(fixtures, PathBuf::from)).unwrap();
    let files = files::Store::new(files::Options::default()).snapshot();
    let mut found = files.discover(std::slice::from_ref(&top)).files;
    found.retain(|it| files.text(it.file).is_ok_and(|text| (100..=max_bytes).contains(&(text.len() as u64))));
    assert!(!found.is_empty(), "no scenes in {}", top.display());
    let chosen: Vec<_> = (0..count).map(|_| random.choice(&found).unwrap().clone()).collect();
    chosen.into_iter().map(move |found| {
        let root = Some(files.project(found.file).root.clone()).filter(|root| root.starts_with(&top) && *root != top);
        let (root, project) = (root.unwrap_or_else(|| found.path.parent().unwrap().into()), Project::new(&[]));
        copy(&root, &project, "");
        let name = found.path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        Sample { uri: project.uri(&name), name, project, text: files.text(found.file).unwrap().to_string() }
    })
}

fn copy(from: &Path, to: &Project, prefix: &str) {
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().to_str().unwrap());
        if !entry.path().is_dir() {
            to.write(&name, std::fs::read(entry.path()).unwrap());
        } else if !name.ends_with("__pycache__") {
            copy(&entry.path(), to, &format!("{name}/"));
        }
    }
}

fn start(project: &Project) -> Client {
    let capabilities = json!({
        "textDocument": {
            "diagnostic": {},
            "codeAction": {"resolveSupport": {"properties": ["edit"]}},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
        },
        "workspace": {"diagnostics": {"refreshSupport": true}},
    });
    Client::with(project, capabilities)
}

const FRAGMENTS: [&str; 22] = [
    "(", ")", "[", "]", "\"", "'", "\"\"\"", "#", ".", ",", "=", ":", "\n", "\r\n", "\t", "    ", "é😀", "x", "0",
    "-1.5", "self", "",
];

/// Something that a person does: a keystroke, another number or name, or a line deleted, moved or pasted.
fn random_edit(text: &str, random: &mut fastrand::Rng) -> Edit {
    let mut place = || text.floor_char_boundary(random.usize(..=text.len()));
    let (at, other) = (place(), place());
    let around = |at: usize, is_edge: &dyn Fn(char) -> bool| {
        let start = text[..at].rfind(is_edge).map_or(0, |edge| text.ceil_char_boundary(edge + 1));
        start..text[at..].find(is_edge).map_or(text.len(), |length| at + length)
    };
    let word = |at| around(at, &|letter| !letter.is_alphanumeric() && letter != '_');
    let line = |at| {
        let line = around(at, &|letter| letter == '\n');
        line.start..(line.end + 1).min(text.len())
    };
    let next = |wanted: &dyn Fn(char) -> bool| text[at..].find(wanted).map_or(at..at, |skip| at + skip..at + skip + 1);
    let (range, new) = match random.u8(..9) {
        0 | 1 => (next(&|letter| letter.is_ascii_digit()), random.u16(..200).to_string()),
        2 => (word(at), text[word(other)].to_owned()),
        3 => (word(at).end..word(at).end, "x".into()),
        4 => (line(at), String::new()),
        5 => (line(at).start..line(at).start, text[line(at)].to_owned()),
        6 => (line(at).start..line(at).start, text[line(other)].to_owned()),
        7 => (next(&|letter| "()[]\"".contains(letter)), String::new()),
        _ => (at..at, random.choice(FRAGMENTS).unwrap().into()),
    };
    Edit { span: Span::new(range.start as u32, range.end as u32), text: new }
}

/// An open file, and the edits that would take it back to a scene worth checking.
struct Buffer {
    uri: String,
    text: String,
    version: i32,
    undo: Vec<Edit>,
}

impl Buffer {
    fn open(client: &mut Client, uri: &str, text: &str) -> Buffer {
        client.open(uri, text);
        Buffer { uri: uri.into(), text: text.into(), version: 1, undo: Vec::new() }
    }

    fn type_something(&mut self, client: &mut Client, random: &mut fastrand::Rng) {
        let undone = if random.usize(..3) < self.undo.len() { self.undo.pop() } else { None };
        let edit = undone.unwrap_or_else(|| {
            let edit = random_edit(&self.text, random);
            let span = Span::new(edit.span.start, edit.span.start + edit.text.len() as u32);
            self.undo.push(Edit { span, text: self.text[edit.span.range()].into() });
            edit
        });
        let document = Document::plain(&self.text);
        let [start, end] = [edit.span.start, edit.span.end].map(|offset| position(&document, offset));
        let after = apply_edits(&self.text, std::slice::from_ref(&edit));
        // No position stands between the two halves of a line end.
        let splits_line_end =
            |at: u32| self.text[..at as usize].ends_with('\r') && self.text[at as usize..].starts_with('\n');
        let change = match splits_line_end(edit.span.start) || splits_line_end(edit.span.end) {
            true => json!({"text": after}),
            false => json!({"range": {"start": start, "end": end}, "text": edit.text}),
        };
        (self.version, self.text) = (self.version + 1, after);
        client.write(crate::lsp::client::change(&self.uri, self.version, json!([change])));
    }
}

fn position(document: &Document, offset: u32) -> Value {
    let Position { line, column } = document.position(offset, Encoding::Utf16);
    json!({"line": line, "character": column})
}

type Request = (&'static str, Value);

fn about_the_file(uri: &str) -> Vec<Request> {
    let everything = json!({"start": {"line": 0, "character": 0}, "end": {"line": 1_000_000, "character": 0}});
    let params = json!({
        "textDocument": {"uri": uri}, "range": everything, "options": {"tabSize": 4, "insertSpaces": true}, "node": 1,
        "property": "position", "value": {"vec": [1.5, 2.0]},
    });
    let methods = [
        "textDocument/diagnostic",
        "textDocument/documentSymbol",
        "textDocument/documentColor",
        "textDocument/documentLink",
        "textDocument/inlayHint",
        "textDocument/formatting",
        "scenelens/sceneTree",
        "scenelens/nodeProperties",
        "scenelens/setProperty",
        "scenelens/emitDiff",
        "scenelens/physics",
    ];
    methods.map(|method| (method, params.clone())).into()
}

fn about_a_place(uri: &str, at: &Value) -> Vec<Request> {
    let params = json!({
        "textDocument": {"uri": uri}, "position": at, "positions": [at], "range": {"start": at, "end": at},
        "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false},
        "newName": "other", "options": {"tabSize": 4, "insertSpaces": true},
    });
    let methods = [
        "textDocument/completion",
        "textDocument/signatureHelp",
        "textDocument/hover",
        "textDocument/definition",
        "textDocument/references",
        "textDocument/documentHighlight",
        "textDocument/selectionRange",
        "textDocument/prepareRename",
        "textDocument/rename",
        "textDocument/codeAction",
        "textDocument/rangeFormatting",
    ];
    methods.map(|method| (method, params.clone())).into()
}

/// Each result, or each refusal's message. Any other error, a panic's included, fails the test.
fn answers(client: &mut Client, requests: &[Request], text: &str) -> Vec<Value> {
    const REQUEST_FAILED: i64 = -32803;
    let answer = |(method, params): &Request| {
        let mut response = client.ask(method, params.clone());
        client.inbox.clear();
        if let Some(error) = response.get("error") {
            assert!(error["code"] == REQUEST_FAILED && method.contains("ename"), "{method} {params}: {error}\n{text}");
            return error["message"].clone();
        }
        response["result"].take()
    };
    requests.iter().map(answer).collect()
}

/// Fails on a range that is outside the text or overlaps another.
fn edited(text: &str, edits: &Value) -> String {
    let document = Document::plain(text);
    let offset = |at: &Value| {
        let number = |key: &str| at[key].as_u64().unwrap() as u32;
        let offset = document.offset(Position { line: number("line"), column: number("character") }, Encoding::Utf16);
        assert_eq!(position(&document, offset), *at, "{edits} in\n{text}");
        offset
    };
    let convert = |edit: &Value| Edit {
        span: Span::new(offset(&edit["range"]["start"]), offset(&edit["range"]["end"])),
        text: edit["newText"].as_str().unwrap().into(),
    };
    let mut converted: Vec<_> = list(edits).iter().map(convert).collect();
    converted.sort_by_key(|edit| edit.span);
    assert!(converted.is_sorted_by(|a, b| a.span.end <= b.span.start), "{edits} overlap in\n{text}");
    apply_edits(text, &converted)
}
