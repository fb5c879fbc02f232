//! The rules on assets. Most hold in Python and in FreeBodyEngine's own files alike.

mod advice;
mod bad_asset_file;
mod bad_pack;
mod empty_asset;
mod missing_file;
mod no_loader;
mod not_in_release;
mod resource_package;
mod scene_relative_path;
mod stale_pack;
mod wrong_case;
mod wrong_loader;

use std::sync::Arc;

use assets::freebody::{DataFile, LoaderFault};
use assets::{Locator, Problem, Reference, Trouble};
use files::{FileId, ReadError, Settings};
use model::Session;
use rustc_hash::FxHashSet;
use syntax::{Document, Edit, Span};

use self::advice::Advisor;
use super::config::{Reporter, toml_suppression};
use crate::constants::names_changed_constant;
use crate::context::Context;
use crate::diagnostic::Diagnostic;
use crate::findings::{Finding, Findings};
use crate::rule::Rule;

pub(super) static RULES: &[&Rule] = &[
    &bad_asset_file::RULE,
    &bad_pack::RULE,
    &empty_asset::RULE,
    &missing_file::RULE,
    &no_loader::RULE,
    &not_in_release::RULE,
    &resource_package::RULE,
    &scene_relative_path::RULE,
    &stale_pack::RULE,
    &wrong_case::RULE,
    &wrong_loader::RULE,
];

/// For the examples.
const PICTURE: &str = "(a picture)";
const FREEBODY_PROJECT: (&str, &str) =
    ("fbproject.toml", "name = \"Pond\"\nassets = \"./assets\"\ncode = \"./code\"\nmain_file = \"./main.py\"\n");

/// A file's troubles, with one for each place and rule.
pub(crate) struct Sites(Vec<(&'static Rule, Span, Arc<Trouble>)>);

impl Sites {
    fn of(session: &Session, file: FileId, document: &Document) -> Sites {
        let mut seen = FxHashSet::default();
        let site = |trouble: Arc<Trouble>| {
            let (rule, span) = (rule_of(&trouble.problem), trouble.reference.span(file, document)?);
            seen.insert((std::ptr::from_ref(rule), span)).then_some((rule, span, trouble))
        };
        Sites(assets::troubles(session, file).into_iter().filter_map(site).collect())
    }

    fn report(
        &self,
        (session, file): (&Session, FileId),
        rule: &Rule,
        mut report: impl FnMut(Span, &Trouble, &mut dyn FnMut() -> Finding),
    ) {
        let mut own = self.0.iter().filter(|(other, ..)| std::ptr::eq(*other, rule)).peekable();
        if own.peek().is_some() {
            let locator = Locator::new(session, file);
            let mut advisor = Advisor::new(&locator);
            own.for_each(|(_, span, trouble)| report(*span, trouble, &mut || describe(&mut advisor, trouble)));
        }
    }
}

fn rule_of(problem: &Problem) -> &'static Rule {
    match problem {
        Problem::Missing | Problem::WrongKind(_) => &missing_file::RULE,
        Problem::WrongCase(_) => &wrong_case::RULE,
        Problem::BesideFile(_) => &scene_relative_path::RULE,
        Problem::NoPackage => &resource_package::RULE,
        Problem::Empty => &empty_asset::RULE,
        Problem::Loader(LoaderFault::NoExtension | LoaderFault::Unclaimed(_)) => &no_loader::RULE,
        Problem::Loader(_) => &wrong_loader::RULE,
        Problem::Unshipped(_) => &not_in_release::RULE,
        Problem::Unpacked | Problem::Stale(_) => &stale_pack::RULE,
    }
}

fn describe(advisor: &mut Advisor, trouble: &Trouble) -> Finding {
    let path = advisor.shown(trouble);
    match &trouble.problem {
        Problem::Missing => missing_file::describe(advisor, trouble, &path),
        Problem::WrongKind(found) => missing_file::describe_kind(&path, *found),
        Problem::WrongCase(real) => wrong_case::describe(advisor, trouble, &path, real),
        Problem::BesideFile(real) => scene_relative_path::describe(advisor, trouble, real),
        Problem::NoPackage => resource_package::describe(advisor, trouble),
        Problem::Empty => empty_asset::describe(&path),
        Problem::Loader(LoaderFault::NoExtension) => no_loader::describe(&path, None),
        Problem::Loader(LoaderFault::Unclaimed(extension)) => no_loader::describe(&path, Some(extension)),
        Problem::Loader(LoaderFault::Wrong { given, fitting }) => wrong_loader::describe(&path, given, fitting),
        Problem::Loader(LoaderFault::UnknownType { given, fitting }) => wrong_loader::describe_text(given, fitting),
        Problem::Loader(LoaderFault::NotAlone(loader)) => wrong_loader::describe_several(&path, loader),
        Problem::Unshipped(reason) => not_in_release::describe(advisor, trouble, reason),
        Problem::Unpacked => stale_pack::describe(&path, None),
        Problem::Stale(pack) => stale_pack::describe(&path, Some(&advisor.locator.shown(pack))),
    }
}

/// The `check` of a rule that holds in Python.
fn in_code(context: &Context, findings: &mut Findings, rule: &Rule) {
    if !context.analysis.names_assets() {
        return;
    }
    let is_proved = |trouble: &Trouble| {
        let Reference::Code(asset) = &trouble.reference else { return true };
        let sources = [asset.written.at, asset.written.origin].into_iter();
        // The text of a plain literal is not searched for names.
        let is_literal = |source: &model::Source| source.span.len() as usize == asset.path.len() + 2;
        let mut computed = sources.filter(|source| source.file == context.file && !is_literal(source));
        !computed.any(|source| names_changed_constant(context, source))
    };
    let sites = context.assets.get_or_init(|| Sites::of(context.session, context.file, context.document));
    sites.report((context.session, context.file), rule, |span, trouble, describe| {
        // Those past the cap are only counted, and there may be thousands.
        if findings.is_full() || is_proved(trouble) {
            findings.report(span, describe);
        }
    });
}

/// Checks one of FreeBodyEngine's own files.
pub(crate) fn check(
    session: &Session,
    file: FileId,
    settings: &Settings,
    cap: usize,
) -> Result<Vec<Diagnostic>, ReadError> {
    let (document, text) = (session.files().document(file)?, session.files().text(file)?);
    let Some(data) = DataFile::read(session.files(), file) else { return Ok(Vec::new()) };
    let (sites, statements) = (Sites::of(session, file, &document), config::toml::statements(&text));
    let run = |rule: &&'static Rule| {
        Reporter::run(rule, (&document, &statements), (settings, cap), |reporter| match rule.code {
            code if code == bad_asset_file::RULE.code => bad_asset_file::check(&data, reporter),
            code if code == bad_pack::RULE.code => bad_pack::check(session.files(), file, &data, reporter),
            _ => sites.report((session, file), rule, |span, _, describe| reporter.report(span, describe)),
        })
    };
    Ok(RULES.iter().flat_map(run).collect())
}

/// In TOML, where there are no statements of Python's.
pub(crate) fn suppression(document: &Document, diagnostic: &Diagnostic) -> Option<Edit> {
    let is_ours = diagnostic.code != bad_asset_file::RULE.code && RULES.iter().any(|rule| rule.code == diagnostic.code);
    (is_ours && document.statements().is_empty()).then(|| toml_suppression(document, diagnostic))?
}
