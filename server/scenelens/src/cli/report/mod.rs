//! The output formats of `scenelens check`.

mod github;
mod sarif;
mod text;

use lint::{Safety, Severity};

use super::Failure;
use super::finding::Finding;
use super::terminal::{self, count};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// Each finding with its source and its fix
    Full,
    /// One line for each finding
    Concise,
    /// An array of findings
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0
    Sarif,
}

pub fn print(format: Format, findings: &[Finding], summary: &Summary) -> Result<(), Failure> {
    let each = |render: fn(&Finding) -> String| findings.iter().map(render).collect::<String>();
    match format {
        Format::Full => terminal::print(&(each(text::full) + &summary.of_check(findings))),
        Format::Concise => terminal::print(&(each(text::concise) + &summary.of_check(findings))),
        Format::Json => terminal::print_json(&findings),
        Format::Github => terminal::print(&each(github::annotation)),
        Format::Sarif => terminal::print_json(&sarif::log(findings)),
    }
}

pub struct Summary {
    pub files: usize,
    pub fixed: usize,
    pub allowed: Safety,
}

impl Summary {
    pub fn of_diff(&self, fixes: usize, remaining: &[Finding]) -> String {
        let (files, fixes) = (count(self.files, "file"), count(fixes, "finding"));
        format!("Checked {files}: would fix {fixes}, leaving {}.", tally(remaining).unwrap_or("none".into()))
    }

    fn of_check(&self, findings: &[Finding]) -> String {
        let files = count(self.files, "file");
        let mut summary = match (self.fixed, tally(findings)) {
            (0, left) => format!("Checked {files}: {}.\n", left.unwrap_or("no findings".into())),
            (fixed, left) => {
                format!(
                    "Checked {files}: fixed {}, leaving {}.\n",
                    count(fixed, "finding"),
                    left.unwrap_or("none".into())
                )
            }
        };
        let fixable = |allowed| findings.iter().filter(|finding| finding.is_fixable(allowed)).count();
        summary += &match (fixable(self.allowed), fixable(Safety::Unsafe) - fixable(self.allowed)) {
            (0, 0) => String::new(),
            (all, _) if self.allowed == Safety::Unsafe => format!("{all} fixable with --fix --unsafe-fixes.\n"),
            (0, risky) => format!("{risky} fixable with --fix --unsafe-fixes.\n"),
            (safe, 0) => format!("{safe} fixable with --fix.\n"),
            (safe, risky) => format!("{safe} fixable with --fix, and {risky} more with --unsafe-fixes.\n"),
        };
        summary
    }
}

/// `2 errors, 1 warning`.
fn tally(findings: &[Finding]) -> Option<String> {
    let parts: Vec<_> = [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint]
        .into_iter()
        .map(|severity| (findings.iter().filter(|finding| finding.severity == severity).count(), severity))
        .filter(|(number, _)| *number > 0)
        .map(|(number, severity)| match severity {
            Severity::Info => format!("{number} info"),
            _ => count(number, &severity.to_string()),
        })
        .collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}
