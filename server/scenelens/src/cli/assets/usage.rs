//! Who uses which asset, which are missing, and which may be unused.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use assets::{Access, Found, Locator, Problem, Reference, relative};
use files::{EntryKind, FileId, FileKind, Snapshot};
use model::{Cache, Session};
use serde::Serialize;
use syntax::Encoding;

use crate::cli::terminal::{self, paint, printable};
use crate::cli::{Failure, Status, parallel, report_problems};

/// For each asset, in the text. The JSON has them all.
const MAX_USERS: usize = 5;

/// Paths are relative to the folder that was asked about.
#[derive(Serialize)]
struct Report {
    used: Vec<Asset>,
    missing: Vec<Asset>,
    possibly_unused: Vec<String>,
}

#[derive(Serialize)]
struct Asset {
    path: String,
    users: Vec<User>,
}

#[derive(Serialize, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct User {
    file: String,
    row: u32,
}

struct Use {
    target: PathBuf,
    user: User,
    is_missing: bool,
}

pub fn run(files: &Snapshot, folder: &Path, json: bool) -> Result<Status, Failure> {
    let (project, cache) = (files.project_at(folder), Cache::default());
    let mut status = report_problems([&*project]);
    // The folder may be a part of a project, or hold several.
    let mut users = assets::users(files, &project);
    users.extend(files.discover(&[folder.to_owned()]).files.iter().map(|found| found.file));
    users.retain(|file| matches!(files.kind(*file), FileKind::Python | FileKind::FreeBody));
    users.sort_unstable();
    users.dedup();
    let mut uses = Vec::new();
    for (file, found) in
        users.iter().zip(parallel::map(&users, |file| uses_in(&Session::new(&cache, files), *file, folder)))
    {
        match found {
            Some(Ok(found)) => uses.extend(found),
            Some(Err(cause)) => {
                terminal::warning(format_args!("{}: {cause}", terminal::relative(&files.path(*file)).display()))
            }
            None => status = Status::Failed,
        }
    }
    uses.retain(|it| it.target.starts_with(folder) || !it.user.file.starts_with("../"));
    let used = uses.iter().map(|it| it.target.as_path()).collect();
    let report = Report {
        used: grouped(uses.iter().filter(|it| !it.is_missing), folder),
        missing: grouped(uses.iter().filter(|it| it.is_missing), folder),
        possibly_unused: assets::possibly_unused(files, folder, &users, &used)
            .iter()
            .map(|it| relative(folder, it))
            .collect(),
    };
    if json { terminal::print_json(&report) } else { terminal::print(&report.text()) }?;
    Ok(if report.missing.is_empty() { status } else { status.max(Status::Findings) })
}

fn uses_in(session: &Session, file: FileId, folder: &Path) -> Result<Vec<Use>, String> {
    let (files, locator) = (session.files(), Locator::new(session, file));
    let document = files.document(file).map_err(|error| error.to_string())?;
    let flaws =
        (files.kind(file) == FileKind::FreeBody).then(|| assets::freebody::DataFile::read(files, file)).flatten();
    if let Some(assets::freebody::Flaw::Syntax(fault)) = flaws.and_then(|mut data| data.flaws.pop()) {
        return Err(format!("it is not valid TOML: {}", fault.message));
    }
    let name = relative(folder, &files.path(file));
    let at = |reference: &Reference, target: PathBuf, is_missing: bool| {
        let row = document.position(reference.span(file, &document)?.start, Encoding::Utf8).line + 1;
        Some(Use { target, user: User { file: name.clone(), row }, is_missing })
    };
    let found = |reference: Reference| match locator.locate(&reference)?.found {
        // A project file names the asset folder and the code, and uses no asset by that.
        _ if matches!((&reference, reference.access()), (Reference::Data(_), Access::Load(_))) => None,
        Found::Exact(_, EntryKind::Folder) if !reference.is_needed() => None,
        Found::Exact(target, _) if *reference.access() != Access::Write => at(&reference, target, false),
        _ => None,
    };
    let mut uses: Vec<Use> = assets::references(session, file).into_iter().filter_map(found).collect();
    uses.extend(assets::troubles(session, file).iter().filter_map(|trouble| {
        let target = match (&trouble.problem, trouble.reference.access()) {
            (Problem::Missing | Problem::WrongCase(_) | Problem::BesideFile(_), _) => {
                trouble.location.as_ref()?.target()
            }
            (Problem::NoPackage, Access::Packaged(package)) => {
                locator.project.root.join(package.value.as_ref()?.replace('.', "/")).join(trouble.reference.path())
            }
            _ => return None,
        };
        at(&trouble.reference, target, true)
    }));
    Ok(uses)
}

fn grouped<'a>(uses: impl Iterator<Item = &'a Use>, folder: &Path) -> Vec<Asset> {
    let mut pairs: Vec<(String, &User)> = uses.map(|it| (relative(folder, &it.target), &it.user)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let asset = |same: &[(String, &User)]| Asset {
        path: same[0].0.clone(),
        users: same.iter().map(|it| it.1.clone()).collect(),
    };
    pairs.chunk_by(|a, b| a.0 == b.0).map(asset).collect()
}

impl Report {
    fn text(&self) -> String {
        let sections: [(&str, Vec<String>); 3] = [
            ("Used", self.used.iter().map(Asset::line).collect()),
            ("Missing", self.missing.iter().map(Asset::line).collect()),
            ("Possibly unused", self.possibly_unused.iter().map(|path| printable(path).into_owned()).collect()),
        ];
        let mut text = String::new();
        for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            _ = writeln!(text, "{}\n  {}\n", paint(terminal::BOLD, heading), lines.join("\n  "));
        }
        let [used, missing, unused] = sections.map(|(_, lines)| lines.len());
        format!("{text}{used} used, {missing} missing, {unused} possibly unused.\n")
    }
}

impl Asset {
    fn line(&self) -> String {
        let mut users: Vec<String> =
            self.users.iter().take(MAX_USERS).map(|it| format!("{}:{}", it.file, it.row)).collect();
        users.extend((self.users.len() > MAX_USERS).then(|| format!("and {} more", self.users.len() - MAX_USERS)));
        format!("{}  {}", printable(&self.path), paint(terminal::DIM, &users.join(", ")))
    }
}
