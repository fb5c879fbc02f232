//! `scenelens assets`.

mod read;
mod usage;

use std::path::{Path, PathBuf};

use assets::freebody::Pack;
use files::Store;
use serde::Serialize;

use super::terminal::{self, count, printable};
use super::{Environment, Failure, Status};

#[derive(clap::Args)]
pub struct Arguments {
    /// A project's folder, or a FreeBodyEngine pack
    #[arg(value_name = "FOLDER|PACK", default_value = ".")]
    path: PathBuf,
    /// Print the list as JSON
    #[arg(long, conflicts_with = "read")]
    json: bool,
    #[command(flatten)]
    reading: read::Arguments,
    #[command(flatten)]
    environment: Environment,
}

pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    let Arguments { path, json, reading, environment } = arguments;
    let files = Store::new(environment.options()?).snapshot();
    let in_context = |error: &dyn std::fmt::Display| format!("{}: {error}", path.display());
    if path.metadata().map_err(|error| in_context(&error))?.is_dir() {
        let folder = files.path(files.file_id(&path));
        return match &reading.read {
            Some(asset) => reading.in_project(&files, &folder, asset),
            None => usage::run(&files, &folder, json),
        };
    }
    let pack = Pack::open(&path).map_err(|error| in_context(&error))?;
    match &reading.read {
        Some(asset) => reading.in_pack(&path, &pack, asset),
        None => list(&path, &pack, json),
    }
}

#[derive(Serialize)]
struct Listed<'a> {
    path: &'a str,
    offset: u64,
    size: u64,
}

fn list(path: &Path, pack: &Pack, json: bool) -> Result<Status, Failure> {
    let entries = pack.entries().iter();
    let entries =
        entries.map(|it| Listed { path: &it.path, offset: it.bytes.start, size: it.bytes.end - it.bytes.start });
    if json {
        terminal::print_json(&entries.collect::<Vec<_>>())?;
    } else {
        terminal::print(&entries.map(|it| format!("{:>10}  {}\n", it.size, printable(it.path))).collect::<String>())?;
        terminal::note(format_args!("{} in {}.", count(pack.entries().len(), "file"), path.display()));
    }
    Ok(Status::Clean)
}
