//! Which names a physics backend can have.

use std::fs;
use std::path::Path;

use files::{FileId, InstalledEngine, Snapshot};
use model::Session;

use crate::mentions::{Subject, is_mentioned};

pub const NAMES: [&str; 4] = ["builtin", "auto", "pymunk", "jolt"];
/// Each optional backend, with the distribution that brings it.
const OPTIONAL: [(&str, &str); 2] = [("pymunk", "pymunk"), ("jolt", "simvx-physics-jolt")];
const ENTRY_POINTS: &str = "[simvx.physics.backends]";

pub enum Lack {
    /// No backend has this name.
    Unknown,
    /// The environment lacks this distribution.
    NotInstalled(&'static str),
}

/// Why the engine would refuse a backend's name in a file's project, if that is proved.
pub fn lack(session: &Session, file: FileId, name: &str) -> Option<Lack> {
    let optional = OPTIONAL.iter().find(|(known, _)| *known == name);
    if name.is_empty() || NAMES.contains(&name) && optional.is_none() {
        return None;
    }
    let project = session.files().project(file);
    let distribution = optional.map(|(_, distribution)| *distribution);
    let may_exist = match &project.engine {
        Some(engine) => may_provide(session.files(), engine, distribution),
        None => optional.is_some(),
    };
    let lack = distribution.map_or(Lack::Unknown, Lack::NotInstalled);
    (!may_exist && !is_mentioned(session, file, Subject::Backends)).then_some(lack)
}

fn may_provide(files: &Snapshot, engine: &InstalledEngine, distribution: Option<&str>) -> bool {
    let says = |path: &Path, line: &str| files.text(files.file_id(path)).is_ok_and(|text| text.contains(line));
    let mut settings = engine.packages.ancestors().take(4).map(|folder| folder.join("pyvenv.cfg"));
    if settings.any(|path| says(&path, "include-system-site-packages = true")) {
        return distribution.is_some();
    }
    let is_of = |name: &str, distribution: &str| name.split('-').next() == Some(&distribution.replace('-', "_"));
    let Ok(entries) = fs::read_dir(&engine.packages) else { return true };
    let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| name.ends_with(".dist-info")).any(|name| {
        if OPTIONAL.iter().any(|(_, known)| is_of(&name, known)) {
            return distribution.is_some_and(|wanted| is_of(&name, wanted));
        }
        // Another package's entry point may register a backend under any name.
        says(&engine.packages.join(name).join("entry_points.txt"), ENTRY_POINTS)
    })
}
