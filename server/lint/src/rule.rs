//! What a rule is, and its page in the manual.

use std::fmt::Write;

use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::Findings;

pub struct Rule {
    pub code: &'static str,
    /// One line, with no full stop.
    pub summary: &'static str,
    /// Unless the settings give another.
    pub severity: Severity,
    /// Markdown: what the engine does, and when the rule stays silent.
    pub explanation: &'static str,
    /// Markdown: the fixes on offer and whether each is safe. `None` if the rule never offers one.
    pub fix: Option<&'static str>,
    pub example: Example,
    pub(crate) check: fn(&Context, &mut Findings),
}

/// Two projects, as paths and texts. The rule reports the bad one, and no rule reports the good one.
pub struct Example {
    pub bad: &'static [(&'static str, &'static str)],
    /// Only the files that differ.
    pub good: &'static [(&'static str, &'static str)],
}

impl Rule {
    /// Markdown.
    pub fn page(&self) -> String {
        let Rule { code, summary, severity, explanation, fix, example, .. } = self;
        let mut page = format!("# {code}\n\n{summary}. Default level: {severity}.\n\n{}\n", explanation.trim());
        let names_files = example.bad.len() > 1;
        for (heading, files) in [("Example", example.bad), ("Use instead", example.good)] {
            let _ = write!(page, "\n## {heading}\n");
            for (path, text) in files {
                if names_files || example.bad.iter().all(|(known, _)| known != path) {
                    let _ = write!(page, "\n`{path}`:\n");
                }
                let language = match path.rsplit('.').next() {
                    Some("py") => "python",
                    Some("json") => "json",
                    Some("toml" | "fbspr" | "fbmat" | "fbsheet" | "fbanim" | "fbtiles") => "toml",
                    _ => "text",
                };
                let text =
                    if text.contains('\0') { text.as_bytes().escape_ascii().to_string() } else { text.trim().into() };
                let _ = write!(page, "\n```{language}\n{text}\n```\n");
            }
        }
        if let Some(fix) = fix {
            let _ = write!(page, "\n## Fix\n\n{}\n", fix.trim());
        }
        page
    }
}
