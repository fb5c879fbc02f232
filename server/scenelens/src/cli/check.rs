//! `scenelens check`.

mod watch;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use files::{Discovered, Discovery, FileId, Snapshot, Store};
use lint::{Safety, Severity};
use model::{Cache, Session};

use super::finding::Finding;
use super::fix::Fixes;
use super::report::{self, Format, Summary};
use super::{Environment, Failure, Status, parallel, report_problems, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders to check
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Apply the safe fixes, then report what remains
    #[arg(long)]
    fix: bool,
    /// Include fixes that may change what the code means
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print what --fix would change, and write nothing
    #[arg(long, conflicts_with = "output_format")]
    diff: bool,
    /// Keep running, and report again whenever the findings change
    #[arg(long, conflicts_with_all = ["fix", "diff"])]
    watch: bool,
    /// Show the findings that are hints by default. JSON and SARIF always have them
    #[arg(long)]
    hints: bool,
    /// How to print the findings
    #[arg(long, value_name = "FORMAT", default_value = "full")]
    output_format: Format,
    #[command(flatten)]
    environment: Environment,
}

impl Arguments {
    fn allowed(&self) -> Safety {
        if self.unsafe_fixes { Safety::Unsafe } else { Safety::Safe }
    }
}

pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    for path in &arguments.paths {
        path.symlink_metadata().map_err(|error| format!("cannot check `{}`: {error}", path.display()))?;
    }
    let options = arguments.environment.options()?;
    if arguments.watch {
        return watch::run(&arguments, options);
    }
    let mut store = Store::new(options);
    let disk = store.snapshot();
    let discovery = disk.discover(&arguments.paths);
    let allowed = arguments.allowed();
    let mut checker = Checker::new(&discovery.files, allowed);

    let setup = report_setup(&disk, &discovery, &arguments.paths);

    let mut findings = checker.check(&disk);
    let mut summary = Summary { files: discovery.files.len(), fixed: 0, allowed };
    let mut needs_changes = false;
    if arguments.diff {
        let fixes = Fixes::find(&mut checker, &disk, &mut findings);
        terminal::print(&fixes.diff(&disk))?;
        terminal::note(summary.of_diff(fixes.count(), &findings));
        needs_changes = fixes.count() > 0;
    } else {
        if arguments.fix {
            let fixes = Fixes::find(&mut checker, &disk, &mut findings);
            summary.fixed = fixes.write(&mut checker, &mut store);
            if summary.fixed < fixes.count() {
                findings = checker.check(&store.snapshot());
            }
        }
        show(&arguments, &disk, &mut findings, &summary)?;
    }

    Ok(if checker.failed {
        Status::Failed
    } else if needs_changes || findings.iter().any(Finding::fails_the_check) {
        setup.max(Status::Findings)
    } else {
        setup
    })
}

/// Prints what is wrong apart from the findings.
fn report_setup(disk: &Snapshot, discovery: &Discovery, paths: &[PathBuf]) -> Status {
    // The named folders count too, or faulty settings that exclude everything would go unreported.
    let mut projects: Vec<_> = discovery.files.iter().map(|target| disk.project(target.file)).collect();
    projects.extend(paths.iter().filter(|path| path.is_dir()).map(|folder| disk.project_at(folder)));
    projects.dedup_by(|a, b| Arc::ptr_eq(a, b));
    // What is wrong with a `simvx.toml` that is being checked comes as a finding.
    let checked: BTreeSet<FileId> = discovery.files.iter().map(|target| target.file).collect();
    for project in &mut projects {
        if project.manifest_problem.as_ref().is_some_and(|problem| checked.contains(&disk.file_id(&problem.path))) {
            Arc::make_mut(project).manifest_problem = None;
        }
    }
    let setup = report_problems(projects.iter().map(|project| &**project));
    for error in &discovery.errors {
        terminal::error(format_args!("cannot list a folder: {error}"));
    }
    if discovery.files.is_empty() {
        terminal::warning("no Python files found");
    }
    if discovery.errors.is_empty() { setup } else { Status::Failed }
}

/// Takes out the findings that it hides.
fn show(arguments: &Arguments, disk: &Snapshot, findings: &mut Vec<Finding>, summary: &Summary) -> Result<(), Failure> {
    let shows_hints = arguments.hints || matches!(arguments.output_format, Format::Json | Format::Sarif);
    // Whoever sets a rule's level wants to see it.
    let is_set = |it: &Finding| disk.project(disk.file_id(it.filename)).settings.rules.contains_key(it.code);
    let hidden = findings.extract_if(.., |it| !shows_hints && it.severity == Severity::Hint && !is_set(it)).count();
    report::print(arguments.output_format, findings, summary)?;
    if hidden > 0 && !matches!(arguments.output_format, Format::Github) {
        terminal::print(&format!("{} to see with --hints.\n", terminal::count(hidden, "hint")))?;
    }
    Ok(())
}

/// The files being checked, and what went wrong along the way.
pub struct Checker<'a> {
    pub cache: &'a Cache,
    pub targets: &'a [Discovered],
    pub allowed: Safety,
    /// Files whose analysis panicked. They are not tried again.
    abandoned: BTreeSet<FileId>,
    pub failed: bool,
}

impl<'a> Checker<'a> {
    pub fn new(targets: &'a [Discovered], allowed: Safety) -> Self {
        // Leaked, because freeing it piece by piece would only delay the exit.
        Checker::with_cache(Box::leak(Box::default()), targets, allowed)
    }

    fn with_cache(cache: &'a Cache, targets: &'a [Discovered], allowed: Safety) -> Self {
        Checker { cache, targets, allowed, abandoned: BTreeSet::new(), failed: false }
    }

    /// In order of path, then position.
    pub fn check(&mut self, files: &Snapshot) -> Vec<Finding<'a>> {
        let (cache, allowed) = (self.cache, self.allowed);
        let by_file = self.each(self.targets.iter(), |target| {
            // Held from before the check, so that the file is parsed once.
            let document = files.document(target.file).ok();
            let diagnostics = lint::check(&Session::new(cache, files), target.file);
            let finding = |diagnostic| Finding::new(&target.path, document.as_deref(), diagnostic, allowed);
            diagnostics.into_iter().map(finding).collect::<Vec<_>>()
        });
        by_file.into_iter().flat_map(|(_, findings)| findings).collect()
    }

    /// Does `work` on each target in parallel, and gives up on those where it panics.
    pub fn each<R: Send>(
        &mut self,
        targets: impl Iterator<Item = &'a Discovered>,
        work: impl Fn(&'a Discovered) -> R + Sync,
    ) -> Vec<(&'a Discovered, R)> {
        let targets: Vec<_> = targets.filter(|target| !self.abandoned.contains(&target.file)).collect();
        let mut results = Vec::with_capacity(targets.len());
        for (&target, result) in targets.iter().zip(parallel::map(&targets, |&target| work(target))) {
            match result {
                Some(result) => results.push((target, result)),
                None => {
                    self.abandoned.insert(target.file);
                    let path = terminal::relative(&target.path).display();
                    self.fail(format_args!("{path}: skipped because of the bug above"));
                }
            }
        }
        results
    }

    /// Reports an error that fails the command without stopping it.
    pub fn fail(&mut self, message: impl std::fmt::Display) {
        terminal::error(message);
        self.failed = true;
    }
}
