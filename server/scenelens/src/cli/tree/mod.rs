//! `scenelens tree`.

mod stages;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use files::{FileId, Snapshot, Store};
use model::uses::Hierarchy;
use model::{Cache, Scene, Session, Source, Stage};
use serde::Serialize;
use syntax::{Document, Encoding, Span};

use super::finding::Location;
use super::terminal::{self, paint};
use super::{Environment, Failure, Status, report_problems};

/// Longer values are cut short in the text tree.
const MAX_VALUE_CHARACTERS: usize = 40;

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene's file or folder, or a stage document of `an`, its script or its project
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// The class to show, instead of the one that the engine would choose
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// Print the tree as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    environment: Environment,
}

pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    let files = Store::new(arguments.environment.options()?).snapshot();
    let fail = |cause: &dyn std::fmt::Display| format!("{}: {cause}", arguments.path.display());
    let file = files.file_id(&arguments.path);
    let path = files.path(file);
    let cache = Cache::default();
    let session = Session::new(&cache, &files);
    if let Some(document) = stages::document_for(&files, file).map_err(|error| fail(&error))? {
        if arguments.class.is_some() {
            return Err(fail(&"a stage document has no classes, so `--class` does not apply"));
        }
        let shown = terminal::relative(&files.path(document)).display().to_string();
        return stages::run(&session, document, arguments.json).map_err(|error| format!("{shown}: {error}"));
    }
    let mut sources = Sources { files: &files, documents: BTreeMap::new() };
    let project = if path.is_dir() {
        files.project_at(&path)
    } else {
        let document = files.document(file).map_err(|error| fail(&error))?;
        if let Some(error) = document.first_error() {
            let row = document.position(error.span.start, Encoding::Utf8).line + 1;
            terminal::warning(format!(
                "{}:{row}: this statement is left out: {}",
                arguments.path.display(),
                error.message
            ));
        }
        sources.documents.insert(file, Some(document));
        files.project(file)
    };
    let status = report_problems([&*project]);

    let written = || session.scene(&path, arguments.class.as_deref(), Stage::Ready).map_err(|error| error.to_string());
    let scene = super::sync::live_scene(&session, &path).unwrap_or_else(written).map_err(|error| fail(&error))?;
    if arguments.json {
        terminal::print_json(&nested(&*scene, 0, &mut |node| JsonNode::new(&scene, node, &mut sources)))?;
    } else {
        terminal::print(&text(&scene))?;
    }
    scene.limits.iter().for_each(terminal::warning);
    Ok(status)
}

fn text(scene: &Scene) -> String {
    let mut text = String::new();
    write_node(scene, 0, "", "", &|node| line(scene, node), &mut text);
    let legend = [
        (scene.nodes.iter().any(|node| !node.certain), "[uncertain]   may be absent, or there more than once\n"),
        (scene.nodes.iter().any(|node| !node.complete), "[incomplete]  may have other children\n"),
    ];
    let legend: String = legend.into_iter().filter_map(|(is_used, line)| is_used.then_some(line)).collect();
    if legend.is_empty() { text } else { text + "\n" + &legend }
}

fn line(scene: &Scene, index: usize) -> Vec<String> {
    let node = &scene.nodes[index];
    let mut parts = heading(node.name.as_deref().unwrap_or("?"), node.class_name().unwrap_or("?"));
    parts.extend((!node.certain).then(|| paint(terminal::YELLOW, "[uncertain]")));
    parts.extend((!node.complete).then(|| paint(terminal::YELLOW, "[incomplete]")));
    for value in node.values.iter().filter(|value| value.name != "name") {
        let spelling = if value.value.unknown().is_some() { "?".into() } else { value.value.to_string() };
        parts.push(setting(&value.name, &spelling));
    }
    parts
}

fn heading(name: &str, kind: &str) -> Vec<String> {
    vec![paint(terminal::BOLD, name), paint(terminal::CYAN, &format!("({kind})"))]
}

fn setting(name: &str, spelling: &str) -> String {
    match spelling.char_indices().nth(MAX_VALUE_CHARACTERS) {
        Some((cut, _)) => paint(terminal::DIM, &format!("{name}={}…", &spelling[..cut])),
        None => paint(terminal::DIM, &format!("{name}={spelling}")),
    }
}

/// `branch` goes before the parts of the node's own `line`, and `indent` before its descendants'.
fn write_node(
    tree: &impl Hierarchy,
    node: usize,
    branch: &str,
    indent: &str,
    line: &impl Fn(usize) -> Vec<String>,
    text: &mut String,
) {
    *text += &format!("{branch}{}\n", line(node).join(" "));
    let children = tree.children_of(node);
    for (position, &child) in children.iter().enumerate() {
        let (branch, below) =
            if position + 1 == children.len() { ("└── ", "    ") } else { ("├── ", "│   ") };
        write_node(tree, child, &format!("{indent}{branch}"), &format!("{indent}{below}"), line, text);
    }
}

/// `describe` gives a node with no children.
fn nested<'a>(tree: &impl Hierarchy, node: usize, describe: &mut impl FnMut(usize) -> JsonNode<'a>) -> JsonNode<'a> {
    let own = describe(node);
    JsonNode { children: tree.children_of(node).iter().map(|&child| nested(tree, child, describe)).collect(), ..own }
}

#[derive(Serialize)]
struct JsonNode<'a> {
    name: Option<&'a str>,
    r#type: Option<&'a str>,
    path: Option<String>,
    certain: bool,
    complete: bool,
    /// In a stage document.
    #[serde(skip_serializing_if = "Option::is_none")]
    layer: Option<&'static str>,
    #[serde(flatten)]
    place: Option<Place>,
    values: Vec<JsonValue<'a>>,
    children: Vec<JsonNode<'a>>,
}

#[derive(Serialize)]
struct JsonValue<'a> {
    name: &'a str,
    /// As Python spells it, or in a stage document, JSON.
    value: Option<String>,
    /// Why there is no value.
    unknown: Option<String>,
    #[serde(flatten)]
    place: Option<Place>,
}

#[derive(Serialize)]
struct Place {
    filename: String,
    location: Location,
    end_location: Location,
}

impl Place {
    fn new(path: &Path, document: &Document, span: Span) -> Place {
        let (location, end_location) = (Location::new(document, span.start), Location::new(document, span.end));
        Place { filename: path.display().to_string(), location, end_location }
    }
}

impl<'a> JsonNode<'a> {
    fn new(scene: &'a Scene, index: usize, sources: &mut Sources) -> Self {
        let node = &scene.nodes[index];
        let values = node.values.iter().filter(|value| value.name != "name").map(|value| {
            let unknown = value.value.unknown().map(|reason| reason.to_string());
            let spelling = unknown.is_none().then(|| value.value.to_string());
            JsonValue { name: &value.name, value: spelling, unknown, place: sources.place(value.written.origin) }
        });
        JsonNode {
            name: node.name.as_deref(),
            r#type: node.class_name(),
            path: scene.path(index),
            certain: node.certain,
            complete: node.complete,
            layer: None,
            values: values.collect(),
            place: sources.place(node.built.source),
            children: Vec::new(),
        }
    }
}

/// Holds the documents that a tree refers to, so that each is parsed once.
struct Sources<'a> {
    files: &'a Snapshot,
    documents: BTreeMap<FileId, Option<Arc<Document>>>,
}

impl Sources<'_> {
    fn place(&mut self, source: Source) -> Option<Place> {
        let document = self.documents.entry(source.file).or_insert_with(|| self.files.document(source.file).ok());
        let document = document.as_deref()?;
        Some(Place::new(&self.files.path(source.file), document, document.absolute(source.statement, source.span)))
    }
}
