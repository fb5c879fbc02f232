//! Workflow commands for GitHub Actions.

use lint::Severity;

use crate::cli::finding::Finding;
use crate::cli::terminal::{printable, relative};

pub fn annotation(finding: &Finding) -> String {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "notice",
    };
    let (start, end) = (finding.location, finding.end_location);
    let path = relative(finding.filename).to_string_lossy();
    let file = escape(&path).replace(':', "%3A").replace(',', "%2C");
    // GitHub takes columns only within one line.
    let columns =
        if start.row == end.row { format!(",col={},endColumn={}", start.column, end.column) } else { String::new() };
    // The log shows the message alone, so it repeats the place.
    let message = escape(&format!("{path}:{}:{}: {}", start.row, start.column, finding.message));
    let (code, line, end_line) = (finding.code, start.row, end.row);
    format!("::{command} title=scenelens ({code}),file={file},line={line},endLine={end_line}{columns}::{message}\n")
}

fn escape(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}
