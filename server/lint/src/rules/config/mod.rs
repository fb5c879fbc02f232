//! The rules on `simvx.toml` and `.simvx/config.json`, and on the actions that a project declares.

pub(super) mod json_backend;
mod json_ignored_key;
mod json_syntax;
mod toml_bad_binding;
mod toml_bad_value;
mod toml_ignored;
mod toml_main_missing;
mod toml_syntax;
mod toml_unknown_key;
mod unchecked_settings;
mod unknown_action;

use std::cell::RefCell;

use config::schema::Shape;
use config::toml::{Statement, statements};
use config::{Entry, Item, ProjectFile, SyntaxFault};
use files::{FileId, FileKind, ReadError, Settings};
use model::Session;
use rustc_hash::FxHashSet;
use syntax::{Document, Edit, Span};

use crate::context::Context;
use crate::diagnostic::{Diagnostic, Fix, Safety};
use crate::findings::{Finding, Findings};
use crate::rule::Rule;
use crate::spelling::sentence;
use crate::suppression::{extend_directive, new_directive, silences};
use edit::line_at;

pub(super) static RULES: &[&Rule] = &[
    &json_backend::RULE,
    &json_ignored_key::RULE,
    &json_syntax::RULE,
    &toml_bad_binding::RULE,
    &toml_bad_value::RULE,
    &toml_ignored::RULE,
    &toml_main_missing::RULE,
    &toml_syntax::RULE,
    &toml_unknown_key::RULE,
    &unchecked_settings::RULE,
    &unknown_action::RULE,
];

type Check = fn(&File, &mut Reporter);

/// Whether a rule holds for every version of the engine.
#[derive(PartialEq)]
enum Holds {
    Always,
    ForOurSchema,
}

static CHECKS: [(FileKind, &Rule, Check, Holds); 9] = [
    (FileKind::AppConfig, &json_backend::RULE, json_backend::check, Holds::ForOurSchema),
    (FileKind::AppConfig, &json_ignored_key::RULE, json_ignored_key::check, Holds::ForOurSchema),
    (FileKind::AppConfig, &json_syntax::RULE, json_syntax::check, Holds::Always),
    (FileKind::Manifest, &toml_bad_binding::RULE, toml_bad_binding::check, Holds::ForOurSchema),
    (FileKind::Manifest, &toml_bad_value::RULE, toml_bad_value::check, Holds::ForOurSchema),
    (FileKind::Manifest, &toml_ignored::RULE, toml_ignored::check, Holds::ForOurSchema),
    (FileKind::Manifest, &toml_main_missing::RULE, toml_main_missing::check, Holds::Always),
    (FileKind::Manifest, &toml_syntax::RULE, toml_syntax::check, Holds::Always),
    (FileKind::Manifest, &toml_unknown_key::RULE, toml_unknown_key::check, Holds::ForOurSchema),
];

/// The `check` of a rule that is about a project file.
pub(super) fn not_python(_: &Context, _: &mut Findings) {}

/// What a rule may read about the project file that it checks.
struct File<'a> {
    session: &'a Session<'a>,
    parsed: &'a ProjectFile,
    kind: FileKind,
    schema: Shape,
    /// The keys that some fix would add, with their tables' paths. Two fixes must not add the same one.
    claimed: RefCell<FxHashSet<Vec<String>>>,
}

/// A table that the schema describes.
struct Table<'a> {
    path: Vec<&'a str>,
    item: &'a Item,
    shape: Shape,
}

impl<'a> File<'a> {
    /// Outermost first. Empty if the file does not parse.
    fn tables(&self) -> Vec<Table<'a>> {
        let root = self.parsed.root.iter().map(|item| Table { path: Vec::new(), item, shape: self.schema });
        let mut tables: Vec<_> = root.collect();
        let mut next = 0;
        while let Some(Table { path, item, shape }) = tables.get(next) {
            let inner = shape.settings().iter().filter(|setting| setting.shape.is_table()).filter_map(|setting| {
                let item = item.get(setting.key).filter(|item| item.is_table())?;
                Some(Table { path: [&path[..], &[setting.key]].concat(), item, shape: setting.shape })
            });
            tables.extend(inner.collect::<Vec<_>>());
            next += 1;
        }
        tables
    }

    fn written(&self, span: Span) -> &'a str {
        &self.parsed.text[span.range()]
    }

    /// Whether a fix may add this key: it is not there, and no other fix adds it.
    fn claim(&self, table: &[&str], key: &str) -> bool {
        let path: Vec<String> = table.iter().chain([&key]).map(|key| (*key).to_owned()).collect();
        self.parsed.at(&path).is_none() && self.claimed.borrow_mut().insert(path)
    }

    /// Changes a key wherever it is written.
    fn rename(&self, table: &Table, entry: &Entry, key: &str, safety: Safety) -> Option<Fix> {
        self.claim(&table.path, key).then_some(())?;
        let mut spans = config::tokens::keys_in(&self.parsed.text, self.kind, &table.path);
        spans.retain(|span| self.written(*span) == entry.key);
        let edits = spans.iter().map(|&span| Edit { span, text: key.to_owned() });
        (!spans.is_empty()).then(|| Fix::new(format!("Change to `{key}`"), safety, edits))
    }

    /// Reports what stops the engine from parsing the file. `outcome` says what it then does.
    fn report_syntax(&self, reporter: &mut Reporter, language: &str, outcome: &str) {
        if let Err(SyntaxFault { span, message, repair }) = &self.parsed.root {
            let fix = |Edit { span, text }: &Edit| match text.as_str() {
                "" => Fix::new(format!("Remove `{}`", self.written(*span)), Safety::Safe, repair.clone()),
                _ => Fix::replace(*span, text, Safety::Safe),
            };
            reporter.report(*span, || {
                Finding::new(format!("This is not valid {language}, so {outcome}. {}", sentence(message)))
                    .with_fixes(repair.as_ref().map(fix))
            });
        } else if !self.session.files().bom(self.parsed.file).is_empty() {
            reporter.report(Span::default(), || {
                Finding::new(format!("The file starts with a byte order mark, so {outcome}. Save it as plain UTF-8."))
            });
        }
    }
}

impl Table<'_> {
    /// As it stands in a message.
    fn name(&self) -> String {
        if self.path.is_empty() { "the top level".into() } else { format!("`[{}]`", self.path.join(".")) }
    }
}

/// [`Findings`], less those that a TOML comment silences.
pub(super) struct Reporter<'a> {
    findings: Findings<'a>,
    document: &'a Document,
    statements: &'a [Statement],
    code: &'static str,
}

impl Reporter<'_> {
    pub fn run(
        rule: &Rule,
        (document, statements): (&Document, &[Statement]),
        (settings, cap): (&Settings, usize),
        check: impl FnOnce(&mut Reporter),
    ) -> Vec<Diagnostic> {
        let Some(findings) = Findings::of(rule, document, settings, cap) else { return Vec::new() };
        let mut reporter = Reporter { findings, document, statements, code: rule.code };
        check(&mut reporter);
        reporter.findings.finish()
    }

    pub fn report(&mut self, span: Span, describe: impl FnOnce() -> Finding) {
        let statement = statement_at(self.statements, span.start);
        if !statement.is_some_and(|statement| silences(self.document, &statement.comments, self.code)) {
            self.findings.report(span, describe);
        }
    }
}

pub(crate) fn check(
    session: &Session,
    file: FileId,
    settings: &Settings,
    cap: usize,
) -> Result<Vec<Diagnostic>, ReadError> {
    let (document, kind) = (session.files().document(file)?, session.files().kind(file));
    let (Some(parsed), Some(schema)) = (ProjectFile::read(session, file), Shape::of(kind)) else {
        return Ok(Vec::new());
    };
    let statements = if kind == FileKind::Manifest { statements(&parsed.text) } else { Vec::new() };
    let checked = File { session, parsed: &parsed, kind, schema, claimed: RefCell::default() };
    let run = |rule: &Rule, check: &dyn Fn(&mut Reporter)| {
        Reporter::run(rule, (&document, &statements), (settings, cap), check)
    };

    let other_version = config::other_version(session, file);
    let (mut diagnostics, mut unproved) = (Vec::new(), Vec::new());
    for (_, rule, check, holds) in CHECKS.iter().filter(|(checks, ..)| *checks == kind) {
        let found = run(rule, &|reporter| check(&checked, reporter));
        if other_version.is_none() || *holds == Holds::Always { &mut diagnostics } else { &mut unproved }.extend(found);
    }
    if let Some(version) = other_version {
        let check = |reporter: &mut Reporter| unchecked_settings::check(&version, &unproved, reporter);
        diagnostics.extend(run(&unchecked_settings::RULE, &check));
    }
    Ok(diagnostics)
}

/// JSON has no comments, and a file that does not parse has no statements to trust.
pub(crate) fn suppression(document: &Document, diagnostic: &Diagnostic) -> Option<Edit> {
    let is_ours = CHECKS.iter().any(|(kind, rule, ..)| *kind == FileKind::Manifest && rule.code == diagnostic.code);
    (is_ours && diagnostic.code != toml_syntax::RULE.code).then(|| toml_suppression(document, diagnostic))?
}

pub(super) fn toml_suppression(document: &Document, Diagnostic { code, span, .. }: &Diagnostic) -> Option<Edit> {
    let statements = statements(&document.text());
    let statement = statement_at(&statements, span.start)?;
    let blanks = Span::new(statement.span.end, line_at(document, statement.span.end).end);
    Some(extend_directive(document, &statement.comments, code).unwrap_or_else(|| new_directive(blanks, code)))
}

fn statement_at(statements: &[Statement], offset: u32) -> Option<&Statement> {
    let statement = statements.get(statements.partition_point(|statement| statement.span.end <= offset))?;
    statement.span.contains(offset).then_some(statement)
}

/// What to underline for a wrong value: the value, unless it is a table with a header or with dotted keys.
fn value_span(entry: &Entry) -> Span {
    if entry.item.span.start >= entry.key_span.end { entry.item.span } else { entry.key_span }
}

/// The path of the one table, other than `found_in`, that has a setting with this key.
fn home_of(schema: Shape, key: &str, found_in: &[&str]) -> Option<Vec<&'static str>> {
    let (mut pending, mut homes) = (vec![(Vec::new(), schema)], Vec::new());
    while let Some((path, shape)) = pending.pop() {
        pending.extend(shape.settings().iter().map(|setting| ([&path[..], &[setting.key]].concat(), setting.shape)));
        if shape.get(key).is_some() && path != found_in {
            homes.push(path);
        }
    }
    homes.pop().filter(|_| homes.is_empty())
}
