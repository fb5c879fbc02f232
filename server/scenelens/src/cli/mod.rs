//! The command line: arguments, logging and exit status.

mod assets;
mod check;
mod completions;
mod diff;
mod emit;
mod engine;
mod finding;
mod fix;
mod format;
mod parallel;
mod physics;
mod report;
mod rule;
mod sync;
mod terminal;
mod tree;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const LOG_VARIABLE: &str = "SCENELENS_LOG";

/// Finds what would break in SimVX scenes, without running them.
#[derive(Parser)]
#[command(
    name = "scenelens",
    version,
    after_help = "Exit status: 0 clean, 1 findings or changes needed, 2 could not run."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report what would crash or silently misbehave
    Check(check::Arguments),
    /// Show the node tree that a scene builds
    Tree(tree::Arguments),
    /// Lay out the statements that build scenes
    Format(format::Arguments),
    /// Print what the engine would write for a scene
    Emit(emit::Arguments),
    /// Compare two scenes in terms of their nodes
    Diff(diff::Arguments),
    /// Write a live scene's unsaved changes into its source
    Sync(sync::Arguments),
    /// Show a scene's physics worlds, backends and colliders
    Physics(physics::Arguments),
    /// List a project's assets and who uses them, or the contents of a pack
    Assets(assets::Arguments),
    /// List the rules, or explain one
    Rule {
        /// A rule's code, such as unknown-kwarg
        code: Option<String>,
    },
    /// Run the language server over standard input and output
    Server {
        /// Accepted because many editors pass it; there is no other transport
        #[arg(long, hide = true)]
        stdio: bool,
        #[command(flatten)]
        environment: Environment,
    },
    /// List the engine's node classes
    Classes {
        /// Print every class's properties, keywords and signals as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        environment: Environment,
    },
    /// Print the class catalogue of an installed engine, in the form that is built into scenelens
    Catalogue(Environment),
    /// Print a script that completes scenelens's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
struct Environment {
    /// The Python environment that holds the engine: its folder or its interpreter
    #[arg(long, value_name = "ENV")]
    python: Option<PathBuf>,
}

impl Environment {
    fn options(&self) -> Result<files::Options, Failure> {
        let options = files::Options { python: self.python.clone() };
        options.validate().map_err(|error| format!("--python: {error}"))?;
        Ok(options)
    }
}

/// Why a command could not run.
type Failure = String;

/// The exit status. Of several outcomes, the greatest stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    Findings = 1,
    Failed = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> ExitCode {
        ExitCode::from(status as u8)
    }
}

pub fn run() -> ExitCode {
    let command = Arguments::parse().command;
    start_logging().and_then(|()| dispatch(command)).unwrap_or_else(|failure| {
        terminal::error(failure);
        Status::Failed.into()
    })
}

fn dispatch(command: Command) -> Result<ExitCode, Failure> {
    let status = match command {
        Command::Server { environment, .. } => return Ok(crate::lsp::run(environment.options()?)),
        Command::Check(arguments) => parallel::guarded(|| check::run(arguments)),
        Command::Tree(arguments) => parallel::guarded(|| tree::run(arguments)),
        Command::Format(arguments) => parallel::guarded(|| format::run(arguments)),
        Command::Emit(arguments) => parallel::guarded(|| emit::run(arguments)),
        Command::Diff(arguments) => parallel::guarded(|| diff::run(arguments)),
        Command::Sync(arguments) => parallel::guarded(|| sync::run(arguments)),
        Command::Physics(arguments) => parallel::guarded(|| physics::run(arguments)),
        Command::Assets(arguments) => parallel::guarded(|| assets::run(arguments)),
        Command::Rule { code } => rule::run(code.as_deref()),
        Command::Completions { shell } => completions::run(shell),
        Command::Classes { json, environment } => parallel::guarded(|| engine::classes(environment, json)),
        Command::Catalogue(environment) => parallel::guarded(|| engine::catalogue(environment)),
    };
    status.map(ExitCode::from)
}

fn start_logging() -> Result<(), Failure> {
    let filter = match std::env::var(LOG_VARIABLE) {
        Ok(filter) if !filter.is_empty() => filter.parse().map_err(|error| format!("{LOG_VARIABLE}: {error}"))?,
        _ => Targets::new().with_default(Level::WARN),
    };
    let to_stderr = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
    tracing_subscriber::registry().with(to_stderr).with(filter).init();
    Ok(())
}

/// Prints each fault in these projects' settings and project files once. Faulty settings fail the command, since it
/// cannot do as the user asked; a faulty `simvx.toml` only hides the entry point.
fn report_problems<'a>(projects: impl IntoIterator<Item = &'a files::Project>) -> Status {
    let (mut errors, mut warnings) = (BTreeSet::new(), BTreeSet::new());
    for project in projects {
        errors.extend(settings_problems(project));
        warnings.extend(project.manifest_problem.clone());
    }
    let shorten =
        |problem: &files::Problem| files::Problem { path: terminal::relative(&problem.path).into(), ..problem.clone() };
    errors.iter().map(shorten).for_each(terminal::error);
    warnings.iter().map(shorten).for_each(terminal::warning);
    if errors.is_empty() { Status::Clean } else { Status::Failed }
}

fn settings_problems(project: &files::Project) -> Vec<files::Problem> {
    project.settings.problems(&rule_codes())
}

fn rule_codes() -> Vec<&'static str> {
    lint::rules().iter().map(|rule| rule.code).collect()
}
