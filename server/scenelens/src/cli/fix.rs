//! `check --fix` and `check --diff`. Fixes settle in memory, so that each file is written once.

use std::collections::{BTreeMap, BTreeSet};
use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use files::{FileId, Snapshot, Store};
use lint::Fixed;
use similar::TextDiff;

use super::check::Checker;
use super::finding::Finding;
use super::{settings_problems, terminal};

/// A fix in one file can uncover a finding in another, so fixing goes round by round.
const MAX_ROUNDS: usize = 10;
/// After this the diff is still right, but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_secs(2);

pub struct Fixes<'a> {
    by_path: BTreeMap<&'a Path, (FileId, Fixed)>,
}

impl<'a> Fixes<'a> {
    /// Leaves in `findings` what would remain after the fixes.
    pub fn find(checker: &mut Checker<'a>, disk: &Snapshot, findings: &mut Vec<Finding<'a>>) -> Self {
        let (cache, allowed) = (checker.cache, checker.allowed);
        let mut by_path = BTreeMap::<_, (_, Fixed)>::new();
        let mut files = disk.clone();
        for _ in 0..MAX_ROUNDS {
            let fixable: BTreeSet<_> =
                findings.iter().filter(|finding| finding.is_fixable(allowed)).map(|finding| finding.filename).collect();
            // Faulty settings may have meant to exclude the file or turn the rule off.
            let targets = (checker.targets.iter())
                .filter(|target| fixable.contains(&*target.path))
                .filter(|target| settings_problems(&disk.project(target.file)).is_empty());
            let round = checker.each(targets, |target| {
                let fixed = lint::fix_all(cache, &files, target.file, allowed)?;
                Some((Arc::new(files.document(target.file).ok()?.with_text(&fixed.text)), fixed))
            });
            if round.iter().all(|(_, fixed)| fixed.is_none()) {
                break;
            }
            for (target, (document, mut fixed)) in round.into_iter().filter_map(|(t, fixed)| Some((t, fixed?))) {
                files = files.with_document(target.file, document);
                fixed.count += by_path.get(&*target.path).map_or(0, |(_, earlier)| earlier.count);
                by_path.insert(&*target.path, (target.file, fixed));
            }
            *findings = checker.check(&files);
        }
        Fixes { by_path }
    }

    pub fn count(&self) -> usize {
        self.by_path.values().map(|(_, fixed)| fixed.count).sum()
    }

    /// Returns how many fixes reached the disk.
    pub fn write(&self, checker: &mut Checker, store: &mut Store) -> usize {
        let mut written = 0;
        for (path, (file, fixed)) in &self.by_path {
            match store.write(*file, &fixed.text) {
                Ok(()) => written += fixed.count,
                Err(error) => checker.fail(format_args!("{}: not fixed: {error}", terminal::relative(path).display())),
            }
        }
        store.disk_changed(&self.by_path.keys().map(|path| path.to_path_buf()).collect::<Vec<_>>());
        written
    }

    pub fn diff(&self, disk: &Snapshot) -> String {
        unified_diff(self.by_path.iter().filter_map(|(path, (file, fixed))| {
            let bom = disk.bom(*file);
            Some((*path, format!("{bom}{}", disk.text(*file).ok()?), format!("{bom}{}", fixed.text)))
        }))
    }
}

/// Each file's text before and after, as exact bytes for a pipe, so that `patch -p0` takes it, and as printable text for
/// a terminal.
pub fn unified_diff<'a>(changes: impl Iterator<Item = (&'a Path, String, String)>) -> String {
    let mut diff = String::new();
    for (path, before, after) in changes {
        let name = terminal::printable(&terminal::relative(path).to_string_lossy()).into_owned();
        // A tab tells `patch` where a name with spaces ends.
        let name = if name.contains(' ') { name + "\t" } else { name };
        let lines = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&before, &after);
        diff += &lines.unified_diff().header(&name, &name).to_string();
    }
    if std::io::stdout().is_terminal() || terminal::has_colour() {
        diff.lines().map(display_line).collect()
    } else {
        diff
    }
}

fn display_line(line: &str) -> String {
    let colour = match line.as_bytes().first().filter(|_| terminal::has_colour()) {
        Some(b'-') => anstyle::AnsiColor::Red.on_default(),
        Some(b'+') => anstyle::AnsiColor::Green.on_default(),
        Some(b'@') => terminal::CYAN,
        _ => anstyle::Style::new(),
    };
    format!("{colour}{}{colour:#}\n", terminal::printable_source(line))
}
