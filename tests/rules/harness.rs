//! Checks a folder in process, and holds every fix to the same promises.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use files::{FileId, Options, Snapshot, Store};
use lint::{Diagnostic, Safety, Severity};
use model::{Cache, Session};
use syntax::{Document, Edit, Encoding, apply_edits};

/// The rules about the editor's save, which have something to say about most hand-written scenes.
pub const SAVE_RULES: [&str; 14] = [
    "absolute-path-baked",
    "alias-rewritten",
    "constant-inlined",
    "edit-lost",
    "engine-computed-value",
    "instance-child-duplicated",
    "later-assignment-wins",
    "no-source-form",
    "own-value-copied",
    "procedural-child-duplicated",
    "ready-child-duplicated",
    "ready-value-baked",
    "rename-collision",
    "rewritten-on-save",
];

/// Ways to write the same file.
#[derive(Debug, Clone, Copy)]
pub enum Spelling {
    Plain,
    CrlfWithBom,
    Tabs,
}

impl Spelling {
    pub const ALL: [Spelling; 3] = [Spelling::Plain, Spelling::CrlfWithBom, Spelling::Tabs];

    pub fn text(self, plain: &str) -> String {
        match self {
            Spelling::Plain => plain.into(),
            Spelling::CrlfWithBom => plain.replace('\n', "\r\n"),
            Spelling::Tabs => plain.replace("    ", "\t"),
        }
    }

    pub fn bom(self) -> &'static str {
        if matches!(self, Spelling::CrlfWithBom) { "\u{feff}" } else { "" }
    }
}

pub struct Finding {
    /// From the project's root, with forward slashes.
    pub path: String,
    /// 1-based.
    pub line: u32,
    pub underlined: String,
    pub diagnostic: Diagnostic,
}

impl fmt::Debug for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Finding { path, line, underlined, diagnostic: Diagnostic { code, message, .. } } = self;
        write!(formatter, "{path}:{line} [{underlined}] {code}: {message}")
    }
}

pub struct Checker {
    files: Vec<(String, FileId)>,
    snapshot: Snapshot,
    cache: Cache,
}

impl Checker {
    pub fn new(root: &Path) -> Checker {
        let snapshot = Store::new(Options { python: None }).snapshot();
        let relative = |path: &Path| path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
        let discovered = snapshot.discover(&[root.to_owned()]).files;
        let files = discovered.iter().map(|found| (relative(&found.path), found.file)).collect();
        Checker { files, snapshot, cache: Cache::default() }
    }

    /// Without the save rules' hints.
    pub fn findings(&self) -> Vec<Finding> {
        self.findings_about(|_| false)
    }

    /// With the hints of only those save rules that are wanted.
    pub fn findings_about(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (path, file) in &self.files {
            let document = self.snapshot.document(*file).unwrap_or_else(|_| Arc::new(Document::new("")));
            findings.extend(lint::check(&Session::new(&self.cache, &self.snapshot), *file).into_iter().map(
                |diagnostic| Finding {
                    path: path.clone(),
                    line: document.position(diagnostic.span.start, Encoding::Utf8).line + 1,
                    underlined: document.slice(diagnostic.span).into_owned(),
                    diagnostic,
                },
            ));
        }
        findings.retain(|Finding { diagnostic: Diagnostic { code, severity, .. }, .. }| {
            *severity != Severity::Hint || !SAVE_RULES.contains(code) || is_wanted(code)
        });
        findings
    }

    /// The text after `fix_all`.
    pub fn fixed(&self, path: &str, allowed: Safety) -> String {
        let file = self.file(path);
        let fixed = lint::fix_all(&self.cache, &self.snapshot, file, allowed);
        fixed.map_or_else(|| self.snapshot.text(file).unwrap().to_string(), |fixed| fixed.text)
    }

    /// What is wrong with the fixes and suppression comments of these findings, each tried alone and then all together.
    pub fn try_fixes(&self, findings: &[Finding]) -> Vec<String> {
        let mut faults = Vec::new();
        for finding in findings {
            let diagnostic = &finding.diagnostic;
            let document = self.snapshot.document(self.file(&finding.path)).unwrap();
            let rule = lint::rules().iter().find(|rule| rule.code == diagnostic.code).unwrap();
            if rule.fix.is_none() && !diagnostic.fixes.is_empty() {
                faults.push(format!("{finding:?}: its page promises no fix"));
            }
            let is_alike = |other: &Diagnostic| other.code == diagnostic.code && other.message == diagnostic.message;
            let before =
                findings.iter().filter(|other| other.path == finding.path && is_alike(&other.diagnostic)).count();
            let fixes = diagnostic.fixes.iter().map(|fix| (fix.title.as_str(), fix.edits.clone()));
            for (title, edits) in
                fixes.chain(lint::suppression(&document, diagnostic).map(|edit| ("Silence", vec![edit])))
            {
                let outcome = self.try_edits(&finding.path, &document, &edits).and_then(|after| {
                    if after.iter().filter(|other| is_alike(other)).count() < before {
                        Ok(())
                    } else {
                        Err("the finding stays".into())
                    }
                });
                faults.extend(outcome.err().map(|fault| format!("{finding:?}: after \"{title}\", {fault}")));
            }
        }
        for (path, file) in self.files.iter().filter(|(path, _)| findings.iter().any(|finding| finding.path == *path)) {
            let document = self.snapshot.document(*file).unwrap();
            for allowed in [Safety::Safe, Safety::Unsafe] {
                let whole = Edit { span: syntax::Span::new(0, document.len()), text: self.fixed(path, allowed) };
                let outcome = self.try_edits(path, &document, &[whole]).and_then(|after| {
                    let mut left = after.iter().filter(|left| left.severity != Severity::Hint);
                    let left = left.find(|left| left.fixes.iter().any(|fix| fix.safety <= allowed));
                    left.map_or(Ok(()), |left| Err(format!("a fix is left: {left:?}")))
                });
                faults.extend(outcome.err().map(|fault| format!("{path}: after all {allowed:?} fixes, {fault}")));
            }
        }
        faults
    }

    /// The diagnostics after the edits, if those keep the file parsing, with its comments and its line ends.
    fn try_edits(&self, path: &str, before: &Document, edits: &[Edit]) -> Result<Vec<Diagnostic>, String> {
        let text = apply_edits(&before.text(), edits);
        let after = before.with_text(&text);
        if let (None, Some(error)) = (before.first_error(), after.first_error()) {
            return Err(format!("the file does not parse: {}\n{text}", error.message));
        }
        if text.matches('\n').count() != text.matches(before.line_ending()).count() {
            return Err(format!("line ends are mixed: {text:?}"));
        }
        let comments = (0..before.statements().len() as u32).flat_map(|row| before.comments(row));
        if let Some(lost) =
            comments.map(|span| before.slice(span)).find(|comment| !text.contains(comment.trim_end_matches(']')))
        {
            return Err(format!("the comment `{lost}` is lost"));
        }
        let file = self.file(path);
        Ok(lint::check(&Session::new(&self.cache, &self.snapshot.with_document(file, Arc::new(after))), file))
    }

    fn file(&self, path: &str) -> FileId {
        self.files.iter().find(|(known, _)| known == path).unwrap_or_else(|| panic!("no file {path}")).1
    }
}

/// Gathers the faults of many cases, so that one run shows them all.
#[derive(Default)]
pub struct Failures {
    cases: usize,
    faults: Vec<String>,
}

impl Failures {
    pub fn add(&mut self, case: impl fmt::Display, faults: impl IntoIterator<Item = String>) {
        self.cases += 1;
        self.faults.extend(faults.into_iter().map(|fault| format!("{case}: {fault}")));
    }

    pub fn assert_none(self) {
        assert!(self.cases > 0, "no case ran");
        assert!(self.faults.is_empty(), "{} faults:\n{}", self.faults.len(), self.faults.join("\n"));
    }
}
