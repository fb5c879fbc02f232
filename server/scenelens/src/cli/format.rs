//! `scenelens format`.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use files::{Discovered, Problem, Snapshot, Store};
use lint::Safety;
use model::{Cache, Session};
use syntax::{MAX_FILE_BYTES, apply_edits};

use super::check::Checker;
use super::fix::unified_diff;
use super::{Environment, Failure, Status, report_problems, settings_problems, terminal};

const BOM: &str = "\u{feff}";

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders to format, or - for standard input [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List the files that would change, and write nothing
    #[arg(long)]
    check: bool,
    /// Print what would change, and write nothing
    #[arg(long)]
    diff: bool,
    /// Go on to the emitter's spelling: literals, keyword order, defaults, local names and imports
    #[arg(long)]
    canonical: bool,
    /// Read standard input as if it were this file, and write to standard output
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
    #[command(flatten)]
    environment: Environment,
}

enum Outcome {
    Excluded,
    Unchanged,
    Changed(String),
    Refused(format::Refusal),
    /// Ours are reported with the project, and ruff's here.
    BadSettings(Option<Problem>),
}

pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    let Arguments { mut paths, check, diff, canonical, stdin_filename, environment } = arguments;
    let mut store = Store::new(environment.options()?);
    let is_dash = |path: &PathBuf| path == Path::new("-");
    let reads_stdin = stdin_filename.is_some() || paths.iter().any(is_dash);
    let (mut targets, mut errors, mut stdin_bom) = (Vec::new(), Vec::new(), "");
    if reads_stdin {
        if !paths.iter().all(is_dash) {
            return Err("standard input cannot be formatted together with other paths".into());
        }
        let path = std::path::absolute(stdin_filename.unwrap_or("-".into()));
        let path = path.map_err(|error| format!("--stdin-filename: {error}"))?;
        let (file, text) = (store.file_id(&path), read_stdin()?);
        stdin_bom = if text.starts_with(BOM) { BOM } else { "" };
        store.open(file, &text[stdin_bom.len()..]);
        paths = vec![path.clone()];
        targets.push(Discovered { file, path });
    } else if paths.is_empty() {
        paths.push(".".into());
    }
    let files = store.snapshot();
    let named: BTreeSet<_> = paths.iter().map(|path| files.file_id(path)).collect();
    if !reads_stdin {
        for path in &paths {
            path.symlink_metadata().map_err(|error| format!("cannot format `{}`: {error}", path.display()))?;
        }
        let discovery = files.discover(&paths);
        (targets, errors) = (discovery.files, discovery.errors);
        targets.retain(|target| files.kind(target.file) == files::FileKind::Python);
    }

    let mut checker = Checker::new(&targets, Safety::Safe);
    let mut projects: Vec<_> = targets.iter().map(|target| files.project(target.file)).collect();
    projects.extend(paths.iter().filter(|path| path.is_dir()).map(|folder| files.project_at(folder)));
    projects.dedup_by(|a, b| std::sync::Arc::ptr_eq(a, b));
    let setup = report_problems(projects.iter().map(|project| &**project));
    errors.iter().for_each(|error| checker.fail(format_args!("cannot list a folder: {error}")));
    if targets.is_empty() {
        terminal::warning("no Python files found");
    }

    let cache = checker.cache;
    let outcomes = checker.each(targets.iter(), |target| {
        let outcome = formatted(cache, &files, target, canonical, named.contains(&target.file));
        let written = match &outcome {
            Outcome::Changed(text) if !(check || diff || reads_stdin) => store.write(target.file, text),
            _ => Ok(()),
        };
        (outcome, written)
    });
    let (mut changed, mut unchanged, mut problems) = (Vec::new(), 0, BTreeSet::new());
    for (target, outcome) in outcomes {
        let name = terminal::relative(&target.path).display();
        match outcome {
            (_, Err(error)) => checker.fail(format_args!("{name}: not formatted: {error}")),
            (Outcome::Refused(reason), _) => checker.fail(format_args!("{name}: not formatted: {reason}")),
            (Outcome::BadSettings(problem), _) => problems.extend(problem),
            (Outcome::Changed(text), _) => changed.push((target, text)),
            (Outcome::Unchanged, _) => unchanged += 1,
            (Outcome::Excluded, _) => {}
        }
    }
    for problem in problems {
        checker.fail(Problem { path: terminal::relative(&problem.path).into(), ..problem });
    }

    let before = |target: &Discovered| files.text(target.file).unwrap_or_default();
    if diff {
        terminal::print(&unified_diff(changed.iter().map(|(target, after)| {
            let bom = if reads_stdin { stdin_bom } else { files.bom(target.file) };
            (&*target.path, format!("{bom}{}", before(target)), format!("{bom}{after}"))
        })))?;
    } else if check {
        let name =
            |target: &Discovered| terminal::printable(&terminal::relative(&target.path).to_string_lossy()).into_owned();
        terminal::print(
            &changed.iter().map(|(target, _)| format!("Would reformat: {}\n", name(target))).collect::<String>(),
        )?;
    } else if reads_stdin {
        // Input that is left alone comes back too, so that a filter in an editor loses nothing.
        let text = changed.first().map_or_else(|| before(&targets[0]), |(_, after)| after.as_str().into());
        terminal::print(&format!("{stdin_bom}{text}"))?;
    }
    if !reads_stdin {
        let verb = if check || diff { "would be reformatted" } else { "reformatted" };
        let [changed, unchanged] = [changed.len(), unchanged].map(|count| terminal::count(count, "file"));
        terminal::note(format_args!("{changed} {verb}, {unchanged} left unchanged"));
    }
    Ok(match checker.failed {
        true => Status::Failed,
        false if (check || diff) && !changed.is_empty() => setup.max(Status::Findings),
        false => setup,
    })
}

fn formatted(cache: &Cache, files: &Snapshot, target: &Discovered, canonical: bool, is_named: bool) -> Outcome {
    let (file, project) = (target.file, files.project(target.file));
    // Faulty settings may have meant to exclude the file or to set its width.
    if !settings_problems(&project).is_empty() {
        return Outcome::BadSettings(None);
    }
    let preferences = match project.settings.layout(&files.path(file)) {
        Ok(preferences) if preferences.excluded && !is_named => return Outcome::Excluded,
        Ok(preferences) => preferences,
        Err(problem) => return Outcome::BadSettings(Some(problem)),
    };
    let edits = if canonical || project.settings.canonical == Some(true) {
        let edits = format::canonicalise(cache, files, file, preferences);
        cache.forget(file);
        edits
    } else {
        format::lay_out(&Session::new(cache, files), file, preferences, None)
    };
    match edits.and_then(|edits| Ok((edits, files.text(file)?))) {
        Ok((edits, _)) if edits.is_empty() => Outcome::Unchanged,
        Ok((edits, text)) => Outcome::Changed(apply_edits(&text, &edits)),
        Err(refusal) => Outcome::Refused(refusal),
    }
}

fn read_stdin() -> Result<String, Failure> {
    let mut bytes = Vec::new();
    let read = std::io::stdin().take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| format!("cannot read standard input: {error}"))?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(format!("standard input is too large: the limit is {} MiB", MAX_FILE_BYTES >> 20));
    }
    String::from_utf8(bytes).map_err(|error| format!("standard input is not UTF-8: {error}"))
}
