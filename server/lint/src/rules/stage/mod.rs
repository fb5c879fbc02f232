//! The rules on stage documents.

mod duplicate_path;
mod malformed;
mod missing_file;
mod node_named_root;
mod overlay_collision;
mod unknown_animation;
mod unknown_key;
mod unknown_property;
mod unknown_target;
mod unknown_texture;

use std::cell::Cell;

use files::{FileId, ReadError, Settings, Snapshot};
use model::Session;
use rustc_hash::FxHashSet;
use stage::{Fault, Mention, Role, Stage, Word};
use syntax::Span;

use crate::diagnostic::{Diagnostic, Fix, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::Rule;
use crate::spelling::{Guesses, question};

pub(super) static RULES: &[&Rule] = &[
    &duplicate_path::RULE,
    &malformed::RULE,
    &missing_file::RULE,
    &node_named_root::RULE,
    &overlay_collision::RULE,
    &unknown_animation::RULE,
    &unknown_key::RULE,
    &unknown_property::RULE,
    &unknown_target::RULE,
    &unknown_texture::RULE,
];

/// In the order of `RULES`.
static CHECKS: [fn(&File, &mut Findings); 10] = [
    duplicate_path::check,
    malformed::check,
    missing_file::check,
    node_named_root::check,
    overlay_collision::check,
    unknown_animation::check,
    unknown_key::check,
    unknown_property::check,
    unknown_target::check,
    unknown_texture::check,
];

/// How many pairs of letters one rule compares in search of what was meant. Each guess reads every name, so with no
/// bound, a document full of wrong names would cost the square of its size.
const GUESSING_EFFORT: usize = 30_000_000;
const MAX_SHOWN_CHARACTERS: usize = 100;

/// What a rule may read about the document that it checks.
struct File<'a> {
    stage: &'a Stage,
    files: &'a Snapshot,
    id: FileId,
    settings: &'a Settings,
    effort_left: Cell<usize>,
}

impl<'a> File<'a> {
    /// The mentions that name nothing.
    fn dangling(&self) -> impl Iterator<Item = &'a Mention> {
        self.stage.mentions.iter().filter(|mention| mention.declared.is_none())
    }

    /// Where the keys that some clip swaps to are declared.
    fn played_keys(&self) -> FxHashSet<Span> {
        let is_played = |role: &Role| matches!(role, Role::Key(channel) if self.stage.channels[*channel].is_played);
        self.stage.mentions.iter().filter(|it| is_played(&it.role)).filter_map(|it| it.declared).collect()
    }

    /// Reports the mistakes at which the runtime throws, then as warnings those that it passes over.
    fn report_all<T>(
        &self,
        findings: &mut Findings,
        mistakes: impl Iterator<Item = (&'a Word, bool, T)>,
        describe: impl Fn(&Word, T) -> Finding,
    ) {
        let (thrown, passed): (Vec<_>, Vec<_>) = mistakes.partition(|(_, throws, _)| *throws);
        for mistakes in [thrown, passed] {
            mistakes.into_iter().for_each(|(word, _, it)| findings.report(word.span, || describe(word, it)));
            findings.soften(Severity::Warning, self.settings);
        }
    }

    /// Those of `names` that are worth comparing with a word: all, or none once the effort is spent.
    fn affordable<'n>(&self, word: &str, names: impl Iterator<Item = &'n str>) -> Vec<&'n str> {
        let pay = |name: &'n str| {
            let left = self.effort_left.get().checked_sub((word.len() + 1).saturating_mul(name.len() + 1));
            self.effort_left.set(left.unwrap_or(0));
            left.map(|_| name)
        };
        names.map(pay).collect::<Option<_>>().unwrap_or_default()
    }

    fn guess<'n>(&self, word: &str, names: impl Iterator<Item = &'n str>) -> Guesses<'n> {
        guess(word, &self.affordable(word, names))
    }
}

/// Names that differ by a digit or by their side, as `word_1` and `word_2` or `arm_l` and `arm_r` do, are no slip.
fn guess<'n>(word: &str, names: &[&'n str]) -> Guesses<'n> {
    fn marks(name: &str) -> (Vec<&str>, Vec<String>) {
        let letters = name.split(['_', '/', '.', '-']).filter(|part| part.len() == 1).map(str::to_lowercase);
        (name.matches(char::is_numeric).collect(), letters.collect())
    }
    let Guesses { words, is_clear } = Guesses::of(word, names);
    Guesses { is_clear: is_clear && marks(word) == marks(words[0]), words }
}

/// A finding that asks whether each guess was meant, and offers to write it.
fn suggesting(message: String, word: &Word, guesses: Guesses) -> Finding {
    let fix = |name: &&str| Fix::replace(word.span, &format!("\"{}\"", stage::escaped(name)), guesses.safety());
    Finding::new(message + &question(guesses.words.iter().map(|name| shown(name))))
        .with_fixes(guesses.words.iter().map(fix))
}

/// A name as it stands in a message.
fn shown(name: &str) -> String {
    match name.char_indices().nth(MAX_SHOWN_CHARACTERS) {
        _ if name.is_empty() => "`\"\"`".into(),
        Some((end, _)) => format!("`{}…`", &name[..end]),
        None => format!("`{name}`"),
    }
}

/// What a mistake in a channel comes to.
fn outcome(throws: bool) -> &'static str {
    if throws { "so the runtime throws" } else { "so the runtime will throw once a clip plays this animation" }
}

pub(crate) fn check(
    session: &Session,
    file: FileId,
    settings: &Settings,
    cap: usize,
) -> Result<Vec<Diagnostic>, ReadError> {
    let files = session.files();
    let (outcome, document) = match stage::open(session, file).and_then(|it| Ok((it, files.document(file)?))) {
        Err(error) if error == ReadError::NotFound || stage::is_expected(files, file) => return Err(error),
        Err(_) => return Ok(Vec::new()),
        Ok(read) => read,
    };
    let run = |rule: &Rule, check: &dyn Fn(&mut Findings)| {
        let Some(mut findings) = Findings::of(rule, &document, settings, cap) else { return Vec::new() };
        check(&mut findings);
        findings.finish()
    };
    Ok(match outcome.as_deref().map_err(|fault| &**fault) {
        Ok(stage) => {
            let file = || File { stage, files, id: file, settings, effort_left: Cell::new(GUESSING_EFFORT) };
            RULES.iter().zip(CHECKS).flat_map(|(rule, check)| run(rule, &|findings| check(&file(), findings))).collect()
        }
        Err(Fault::Broken { fault, is_ours }) if *is_ours || stage::is_expected(files, file) => {
            run(&malformed::RULE, &|findings| malformed::report_broken(fault, findings))
        }
        Err(_) => Vec::new(),
    })
}

/// Guesses that no fix applies unasked.
fn doubtful(words: Vec<&str>) -> Guesses<'_> {
    Guesses { words, is_clear: false }
}
