//! `scenelens check --watch`.

use std::collections::BTreeMap;
use std::io::IsTerminal;

use files::{FileId, Reads, Store};
use lint::Diagnostic;
use model::{Cache, Session};

use super::{Arguments, Checker, Failure, Finding, Status, Summary, report_setup, show, terminal};

const CLEAR_SCREEN: &str = "\x1b[2J\x1b[3J\x1b[H";

/// Runs until it is interrupted, or the disk cannot be watched.
pub fn run(arguments: &Arguments, options: files::Options) -> Result<Status, Failure> {
    let (mut store, mut watcher) = Store::watched(options);
    let (cache, allowed) = (Cache::default(), arguments.allowed());
    let mut discovery = store.snapshot().discover(&arguments.paths);
    let mut known = BTreeMap::<FileId, (Vec<Diagnostic>, Reads)>::new();
    let mut is_news = true;
    loop {
        let files = store.snapshot();
        let mut checker = Checker::with_cache(&cache, &discovery.files, allowed);
        let is_current = |file| known.get(file).is_some_and(|(_, reads)| reads.are_current(&files));
        let stale: Vec<_> = discovery.files.iter().filter(|target| !is_current(&target.file)).collect();
        tracing::debug!("checking {} of {} files", stale.len(), discovery.files.len());
        let check = |file| files.record(|files| lint::check(&Session::new(&cache, files), file));
        for (target, checked) in checker.each(stale.into_iter(), |target| check(target.file)) {
            is_news |= known.get(&target.file).is_none_or(|(before, _)| *before != checked.0);
            known.insert(target.file, checked);
        }

        if is_news {
            if terminal::has_colour() && std::io::stdout().is_terminal() {
                terminal::print(CLEAR_SCREEN)?;
            }
            report_setup(&files, &discovery, &arguments.paths);
            let mut findings = Vec::new();
            for target in &discovery.files {
                let Some((found, _)) = known.get(&target.file).filter(|(found, _)| !found.is_empty()) else { continue };
                let document = files.document(target.file).ok();
                let finding = |diagnostic| Finding::new(&target.path, document.as_deref(), diagnostic, allowed);
                findings.extend(found.iter().cloned().map(finding));
            }
            show(arguments, &files, &mut findings, &Summary { files: discovery.files.len(), fixed: 0, allowed })?;
            terminal::note("Watching for changes.");
        }

        let stale = watcher.next().expect("the store is alive").map_err(|error| error.to_string())?;
        let may_change_discovery = stale.may_change_discovery();
        let changes = store.catch_up(stale);
        // An excerpt or a line number may have changed with no change in the findings themselves.
        is_news = changes.layout || changes.files.iter().any(|file| known.get(file).is_some_and(|it| !it.0.is_empty()));
        if may_change_discovery {
            let before = std::mem::replace(&mut discovery, store.snapshot().discover(&arguments.paths));
            is_news |= before.files != discovery.files;
            let listed: std::collections::BTreeSet<_> = discovery.files.iter().map(|target| target.file).collect();
            known.retain(|file, _| listed.contains(file));
        }
    }
}
