//! `scenelens diff`.

use std::path::{Path, PathBuf};

use emit::diff::{Tree, diff};
use files::Store;
use model::{Cache, Session, Stage};

use super::terminal::{self, paint, printable};
use super::{Environment, Failure, Status};

/// What git names the missing side of a file that is added or deleted.
const NO_FILE: [&str; 2] = ["/dev/null", "nul"];
const MAX_UNSURE_SHOWN: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// The earlier scene's file or folder
    old: PathBuf,
    /// The later one's, or a live snapshot [default: the earlier scene's snapshot]
    new: Option<PathBuf>,
    /// Read both files as though they were at this path, so that temporary copies find their neighbours
    #[arg(long = "as", value_name = "PATH")]
    home: Option<PathBuf>,
    /// The class to compare, instead of the one that the engine would choose
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// Print the differences as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    environment: Environment,
}

pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    let Arguments { old, new, home, class, json, environment } = arguments;
    let mut store = Store::new(environment.options()?);
    let cache = Cache::default();
    let new = new.map_or_else(|| super::sync::snapshot_of(&Session::new(&cache, &store.snapshot()), &old), Ok)?;
    let home = home.or_else(|| match [&old, &new].map(|path| is_temporary(path)) {
        [true, false] => Some(new.clone()),
        [false, true] => Some(old.clone()),
        _ => None,
    });
    let home = home.filter(|home| !is_missing(home));
    // Both are read before either is put in the place of the other.
    let files = store.snapshot();
    let text = |path: &Path| match &home {
        Some(_) if !is_missing(path) => {
            files.text(files.file_id(path)).map(Some).map_err(|error| format!("{}: {error}", path.display()))
        }
        _ => Ok(None),
    };
    let texts = [text(&old)?, text(&new)?];

    let (mut trees, mut status) = (Vec::new(), Status::Clean);
    for (path, text) in [&old, &new].into_iter().zip(texts) {
        let place = home.as_ref().unwrap_or(path);
        text.into_iter().for_each(|text| store.open(store.file_id(place), &text));
        let files = store.snapshot();
        if is_missing(path) || files.text(files.file_id(place)).is_ok_and(|text| text.is_empty()) {
            trees.push(Tree::default());
            continue;
        }
        let session = Session::new(&cache, &files);
        let (scene, settings) = super::emit::load(&session, place, class.as_deref(), Stage::Ready)
            .map_err(|cause| format!("{}: {cause}", path.display()))?;
        scene.limits.iter().for_each(|limit| terminal::warning(format!("{}: {limit}", path.display())));
        trees.push(Tree::new(&session, &scene));
        status = status.max(settings);
    }

    let differences = diff(&trees[0], &trees[1]);
    let mut unsure: Vec<&str> = trees.iter().flat_map(|tree| &tree.unsure).map(String::as_str).collect();
    unsure.sort_unstable();
    unsure.dedup();
    if json {
        terminal::print_json(&serde_json::json!({ "differences": differences, "unsure": unsure }))?;
    } else {
        let line = |each: &emit::diff::Difference| {
            format!("{}: {}\n", paint(terminal::BOLD, shown(&each.path)), printable(&each.change.to_string()))
        };
        terminal::print(&differences.iter().map(line).collect::<String>())?;
        warn_of(&unsure);
    }
    Ok(status.max(if differences.is_empty() { Status::Clean } else { Status::Findings }))
}

fn shown(path: &str) -> &str {
    if path == "." { "(root)" } else { path }
}

fn warn_of(unsure: &[&str]) {
    let mut list = unsure.iter().take(MAX_UNSURE_SHOWN).map(|path| shown(path)).collect::<Vec<_>>().join(", ");
    if unsure.len() > MAX_UNSURE_SHOWN {
        list += &format!(" and {} more", unsure.len() - MAX_UNSURE_SHOWN);
    }
    if !unsure.is_empty() {
        terminal::warning(format!("code that cannot be followed may hide other differences in {list}"));
    }
}

fn is_missing(path: &Path) -> bool {
    NO_FILE.iter().any(|name| path == Path::new(name))
}

/// Whether git has written it out for a diff tool.
fn is_temporary(path: &Path) -> bool {
    path.parent().and_then(Path::file_name).is_some_and(|folder| folder.as_encoded_bytes().starts_with(b"git-blob-"))
}
