//! `scenelens emit`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use emit::{Options, Refusal, emit_scene};
use files::Store;
use model::{Cache, Scene, Session, Stage};

use super::finding::Location;
use super::{Environment, Failure, Status, report_problems, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene's file or folder, or a live snapshot
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// The class to build, instead of the one that the engine would choose
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// The name of the class to write [default: the root's name]
    #[arg(long, value_name = "NAME")]
    class_name: Option<String>,
    /// A line to write in place of the generated imports; may be repeated
    #[arg(long = "import", value_name = "LINE")]
    imports: Vec<String>,
    /// Leave out values that have no source form and report them, instead of printing nothing
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    environment: Environment,
}

pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    let files = Store::new(arguments.environment.options()?).snapshot();
    let cache = Cache::default();
    let session = Session::new(&cache, &files);
    let (scene, status) = load(&session, &arguments.path, arguments.class.as_deref(), Stage::Constructed)
        .map_err(|cause| format!("{}: {cause}", arguments.path.display()))?;

    let options = Options { class_name: arguments.class_name.as_deref(), extra_imports: &arguments.imports };
    let mut left_out = Vec::new();
    let is_whole = match emit_scene(&session, &scene, options, arguments.keep_going.then_some(&mut left_out)) {
        Ok(text) => {
            terminal::print(&text)?;
            left_out.iter().for_each(|refusal| terminal::warning(describe(&session, &scene, refusal)));
            left_out.is_empty()
        }
        Err(refusals) => {
            refusals.iter().for_each(|refusal| terminal::error(describe(&session, &scene, refusal)));
            false
        }
    };
    // Freeing a large scene takes a good part of the run, and the process is about to end.
    std::mem::forget((scene, session));
    std::mem::forget(cache);
    std::mem::forget(files);
    Ok(status.max(if is_whole { Status::Clean } else { Status::Findings }))
}

/// The scene of a file that parses, after reporting any fault in its project's settings.
pub fn load(session: &Session, path: &Path, class: Option<&str>, stage: Stage) -> Result<(Arc<Scene>, Status), String> {
    if let Some(scene) = super::sync::live_scene(session, path) {
        return Ok((scene?, Status::Clean));
    }
    let files = session.files();
    let file = files.file_id(path);
    let path = files.path(file);
    // Held, so that the file is parsed once.
    let document = if path.is_dir() { None } else { Some(files.document(file).map_err(|error| error.to_string())?) };
    let must_parse = |document: &syntax::Document| match document.first_error() {
        Some(error) => {
            Err(format!("line {} does not parse: {}", Location::new(document, error.span.start).row, error.message))
        }
        None => Ok(()),
    };
    document.as_deref().map_or(Ok(()), must_parse)?;
    let scene = session.scene(&path, class, stage).map_err(|error| error.to_string())?;
    let file = scene.nodes[0].built.source.file;
    if document.is_none() {
        must_parse(&*files.document(file).map_err(|error| error.to_string())?)?;
    }
    Ok((scene, report_problems([&*files.project(file)])))
}

fn describe(session: &Session, scene: &Scene, Refusal { node, property, source, reason, .. }: &Refusal) -> String {
    let mut text = terminal::relative(&session.files().path(source.file)).display().to_string();
    if let Ok(document) = session.files().document(source.file) {
        let Location { row, column } = Location::new(&document, document.absolute(source.statement, source.span).start);
        text += &format!(":{row}:{column}");
    }
    if let Some(node) = *node {
        let mut names: Vec<&str> =
            scene.lineage(node).map(|node| scene.nodes[node].name.as_deref().unwrap_or("?")).collect();
        names.reverse();
        text += &format!(": {} ({})", names.join("/"), scene.nodes[node].class_name().unwrap_or("?"));
    }
    text.extend(property.iter().flat_map(|property| [", ", property]));
    text + ": " + reason
}
