//! Findings in the protocol's terms, and the record of what the client has been told.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use files::{Problem, Reads};
use lint::Severity;
use model::Session;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use tower_lsp_server::ls_types::notification::PublishDiagnostics;
use tower_lsp_server::ls_types::*;

use super::capabilities::NAME;
use super::server::Server;
use super::state::{Stamp, Target, View};
use super::uris::name_of;

#[derive(Default)]
pub struct Board {
    /// Held while a push is written, which keeps each file's pushes in order.
    reports: Mutex<FxHashMap<PathBuf, Arc<Report>>>,
    warnings: Mutex<FxHashSet<String>>,
}

pub struct Report {
    uri: Uri,
    stamp: Option<Stamp>,
    edition: u64,
    /// What the findings of an unopened file rest on.
    reads: Option<Reads>,
    items: Vec<Diagnostic>,
    /// A digest of the items, so equal findings have equal ids whatever came between.
    id: String,
}

impl Report {
    pub fn new(uri: Uri, stamp: Option<Stamp>, edition: u64, items: Vec<Diagnostic>) -> Report {
        let mut hasher = DefaultHasher::new();
        serde_json::to_vec(&items).expect("findings are plain data").hash(&mut hasher);
        Report { uri, stamp, edition, reads: None, items, id: format!("{:x}", hasher.finish()) }
    }

    pub fn empty(uri: Uri) -> Report {
        Report::new(uri, None, 0, Vec::new())
    }

    pub fn for_document(&self, previous_id: Option<&str>) -> DocumentDiagnosticReport {
        if previous_id == Some(&self.id) {
            let unchanged_document_diagnostic_report = self.unchanged();
            RelatedUnchangedDocumentDiagnosticReport { related_documents: None, unchanged_document_diagnostic_report }
                .into()
        } else {
            RelatedFullDocumentDiagnosticReport {
                related_documents: None,
                full_document_diagnostic_report: self.full(),
            }
            .into()
        }
    }

    fn for_workspace(&self, previous_id: Option<&str>) -> WorkspaceDocumentDiagnosticReport {
        let (uri, version) = (self.uri.clone(), self.stamp.map(|stamp| stamp.version.into()));
        if previous_id == Some(&self.id) {
            let unchanged_document_diagnostic_report = self.unchanged();
            WorkspaceUnchangedDocumentDiagnosticReport { uri, version, unchanged_document_diagnostic_report }.into()
        } else {
            WorkspaceFullDocumentDiagnosticReport { uri, version, full_document_diagnostic_report: self.full() }.into()
        }
    }

    fn full(&self) -> FullDocumentDiagnosticReport {
        FullDocumentDiagnosticReport { result_id: Some(self.id.clone()), items: self.items.clone() }
    }

    fn unchanged(&self) -> UnchangedDocumentDiagnosticReport {
        UnchangedDocumentDiagnosticReport { result_id: self.id.clone() }
    }
}

impl Board {
    pub fn current(&self, view: &View, target: &Target) -> Option<Arc<Report>> {
        let report = self.reports.lock().get(&target.name)?.clone();
        let is_fresh =
            || report.edition == view.edition || report.reads.as_ref().is_some_and(|it| it.are_current(&view.files));
        (report.stamp == target.stamp && report.uri == target.uri && is_fresh()).then_some(report)
    }

    pub fn names(&self) -> Vec<PathBuf> {
        self.reports.lock().keys().cloned().collect()
    }

    /// Every file with findings, and every file that the client holds a result for.
    pub fn workspace_report(&self, previous: Vec<PreviousResultId>) -> WorkspaceDiagnosticReport {
        let mut previous: FxHashMap<_, _> =
            previous.into_iter().filter_map(|it| Some((name_of(&it.uri)?, it))).collect();
        let wanted: Vec<_> = (self.reports.lock().iter())
            .map(|(name, report)| (report, previous.remove(name)))
            .filter(|(report, previous)| previous.is_some() || !report.items.is_empty())
            .map(|(report, previous)| (report.clone(), previous.map(|it| it.value)))
            .collect();
        let gone = previous.into_values().map(|it| (Arc::new(Report::empty(it.uri)), Some(it.value)));
        let mut reports: Vec<_> = wanted.into_iter().chain(gone).collect();
        reports.sort_unstable_by(|(a, _), (b, _)| a.uri.cmp(&b.uri));
        WorkspaceDiagnosticReport {
            items: reports.iter().map(|(report, id)| report.for_workspace(id.as_deref())).collect(),
        }
    }
}

impl Server {
    /// Analyses the file, unless its findings are already on the board.
    pub fn report(&self, view: &View, target: &Target) -> Arc<Report> {
        self.board.current(view, target).unwrap_or_else(|| {
            self.warn_of_settings(view, target);
            let report = |items| Report::new(target.uri.clone(), target.stamp, view.edition, items);
            if view.files.is_open(target.file) {
                return Arc::new(report(self.diagnostics(view, target)));
            }
            tracing::debug!("checking {}", target.name.display());
            let check =
                |files: &files::Snapshot| self.diagnostics(&View { files: files.clone(), ..view.clone() }, target);
            let (items, reads) = view.files.record(check);
            Arc::new(Report { reads: Some(reads), ..report(items) })
        })
    }

    /// Puts a report on the board, or with `None` takes one off, and pushes the change to a client that does not pull.
    /// Tells whether the findings changed. A report whose view has been cancelled is dropped.
    pub fn post(&self, view: &View, name: &Path, report: Option<Arc<Report>>) -> bool {
        let mut reports = self.board.reports.lock();
        if view.files.is_cancelled() {
            return false;
        }
        let old = match &report {
            Some(report) => reports.insert(name.into(), report.clone()),
            None => reports.remove(name),
        };
        let shown = |report: &Report| (!report.items.is_empty()).then(|| (report.uri.clone(), report.id.clone()));
        let differs = old.as_deref().and_then(shown) != report.as_deref().and_then(shown);
        if !self.abilities().pulls {
            let moved = |old: &&Arc<Report>| report.as_ref().is_none_or(|new| new.uri != old.uri);
            if let Some(old) = old.as_ref().filter(moved).filter(|old| !old.items.is_empty()) {
                self.push(&Report::empty(old.uri.clone()));
            }
            if let Some(new) = report
                && (differs || new.stamp != old.and_then(|old| old.stamp))
            {
                self.push(&new);
            }
        }
        differs
    }

    /// Has a client that pulls findings pull them again.
    pub fn refresh_findings(&self) {
        if self.abilities().pulls && self.abilities().refreshes {
            let client = self.client.clone();
            self.background.spawn(async move { client.workspace_diagnostic_refresh().await });
        }
    }

    /// Analyses an open file at once for a client that does not pull.
    pub fn push_soon(self: &Arc<Self>, name: PathBuf, uri: Uri) {
        if self.abilities().pulls {
            return;
        }
        let Some(stamp) = self.state.lock().stamp(&name) else { return };
        let server = self.clone();
        self.foreground.spawn(async move {
            let push = |view: &View, target: &Target| {
                // Otherwise a later change has queued its own push.
                if target.stamp == Some(stamp) {
                    server.post(view, &name, Some(server.report(view, target)));
                }
            };
            server.analyse(&name, &uri, push).await;
        });
    }

    fn push(&self, report: &Report) {
        let version = report.stamp.map(|stamp| stamp.version);
        let params = PublishDiagnosticsParams::new(report.uri.clone(), report.items.clone(), version);
        self.output.notify::<PublishDiagnostics>(params);
    }

    fn diagnostics(&self, view: &View, target: &Target) -> Vec<Diagnostic> {
        if target.stamp.is_none() && view.files.text(target.file) == Err(files::ReadError::NotFound) {
            return Vec::new();
        }
        let session = Session::new(&view.cache, &view.files);
        let findings = lint::check(&session, target.file);
        if findings.is_empty() {
            return Vec::new();
        }
        let document = view.files.document(target.file).ok();
        let positions = document.as_deref().map(|document| target.positions(document, self.abilities().encoding));
        let range = |span| positions.map_or_else(Range::default, |positions| positions.range(span));
        let link = |(span, message): &(syntax::Span, String)| DiagnosticRelatedInformation {
            location: Location::new(target.uri.clone(), range(*span)),
            message: message.clone(),
        };
        let convert = |finding: &lint::Diagnostic| Diagnostic {
            related_information: (!finding.related.is_empty()).then(|| finding.related.iter().map(link).collect()),
            ..diagnostic(finding, range(finding.span))
        };
        findings.iter().map(convert).collect()
    }

    /// Whether the client gets a file's findings, since it is open or in the workspace.
    fn checks(&self, view: &View, path: &Path) -> bool {
        let folders = self.state.lock().folders.clone();
        let holds = |folder: &Path| path.starts_with(view.files.path(view.files.file_id(folder)));
        view.files.is_open(view.files.file_id(path)) || folders.iter().any(|(folder, _)| holds(folder))
    }

    /// One message for each faulty settings or project file, however many files it governs.
    fn warn_of_settings(&self, view: &View, target: &Target) {
        static CODES: LazyLock<Vec<&str>> = LazyLock::new(|| lint::rules().iter().map(|rule| rule.code).collect());
        let project = view.files.project(target.file);
        let mut problems = project.problems(&CODES);
        if let Some(Problem { path, .. }) = project.manifest_problem.as_ref().filter(|it| self.checks(view, &it.path)) {
            problems.retain(|problem| problem.path != *path);
        }
        for problems in problems.chunk_by(|a, b| a.path == b.path) {
            let message = problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
            if self.board.warnings.lock().insert(message.clone()) {
                self.output.warn(message);
            }
        }
    }
}

pub fn diagnostic(finding: &lint::Diagnostic, range: Range) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Info => DiagnosticSeverity::INFORMATION,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(finding.code.into())),
        source: Some(NAME.into()),
        message: finding.message.clone(),
        ..Diagnostic::default()
    }
}
