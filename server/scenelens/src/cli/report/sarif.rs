//! SARIF 2.1.0, for code-scanning services.

use std::path::{Component, Path};

use lint::Severity;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::cli::finding::{Finding, Location, safety_name};
use crate::cli::terminal::relative;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn log(findings: &[Finding]) -> Value {
    let rules = lint::rules().iter().filter(|rule| findings.iter().any(|finding| finding.code == rule.code));
    let rules = rules.map(|rule| {
        let page = rule.page();
        json!({
            "id": rule.code,
            "shortDescription": { "text": rule.summary },
            "help": { "text": page, "markdown": page },
            "defaultConfiguration": { "level": level(rule.severity) },
        })
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {
                "driver": { "name": "scenelens", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules) },
            },
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(findings.iter().map(result)),
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let artifact = json!({ "uri": uri(relative(finding.filename)) });
    let fixes = finding.fix.iter().map(|fix| {
        let replacements = fix.edits.iter().map(|edit| {
            json!({ "deletedRegion": region(edit.location, edit.end_location), "insertedContent": { "text": edit.content } })
        });
        json!({
            "description": { "text": fix.title },
            "artifactChanges": [{ "artifactLocation": artifact, "replacements": Value::from_iter(replacements) }],
            "properties": { "applicability": safety_name(fix.applicability) },
        })
    });
    json!({
        "ruleId": finding.code,
        "level": level(finding.severity),
        "message": { "text": finding.message },
        "locations": [{
            "physicalLocation": { "artifactLocation": artifact, "region": region(finding.location, finding.end_location) },
        }],
        "fixes": Value::from_iter(fixes),
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    }
}

fn region(start: Location, end: Location) -> Value {
    json!({ "startLine": start.row, "startColumn": start.column, "endLine": end.row, "endColumn": end.column })
}

/// A relative path stays relative, which is how services match a finding to a file of the repository.
fn uri(path: &Path) -> String {
    let segments = path.components().filter_map(|component| match component {
        Component::RootDir => None,
        Component::Prefix(drive) => Some(drive.as_os_str().to_string_lossy().replace('\\', "/")),
        name => Some(percent_encode(name.as_os_str().as_encoded_bytes(), RESERVED).to_string()),
    });
    let scheme = if path.is_absolute() { "file:///" } else { "" };
    scheme.to_owned() + &segments.collect::<Vec<_>>().join("/")
}
