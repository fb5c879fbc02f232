//! The formats that people read.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use lint::Severity;

use crate::cli::finding::{Finding, Location, safety_name};
use crate::cli::terminal::{self, paint, printable};

pub fn concise(finding: &Finding) -> String {
    let Location { row, column } = finding.location;
    let style = match finding.severity {
        Severity::Error => terminal::RED,
        Severity::Warning => terminal::YELLOW,
        Severity::Info | Severity::Hint => terminal::BLUE,
    };
    let path = paint(terminal::BOLD, &terminal::relative(finding.filename).to_string_lossy());
    let label = paint(style, &format!("{}[{}]", finding.severity, finding.code));
    format!("{path}:{row}:{column}: {label} {}\n", printable(&finding.message))
}

pub fn full(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let path = printable(&terminal::relative(finding.filename).to_string_lossy()).into_owned();
    let Location { row, column } = finding.location;
    let group = Group::with_title(level.primary_title(printable(&finding.message)).id(finding.code));
    let mut group = match &finding.excerpt {
        Some(excerpt) => {
            let marked = AnnotationKind::Primary.span(excerpt.marked.clone());
            group.element(
                Snippet::source(&excerpt.text).path(path).line_start(row as usize).fold(false).annotation(marked),
            )
        }
        None => group.element(Origin::path(path).line(row as usize).char_column(column as usize)),
    };
    if let Some(fix) = &finding.fix {
        let label = format!("{} fix", safety_name(fix.applicability));
        group = group.element(Level::HELP.with_name(label).message(printable(&fix.title)));
    }
    let renderer = if terminal::has_colour() { Renderer::styled() } else { Renderer::plain() };
    let rendered = renderer.render(&[group]);
    // The second line ends with a column counted in the excerpt, which trimming and escapes have shifted.
    let mut lines: Vec<_> = rendered.lines().map(String::from).collect();
    if let Some((place, _)) = lines[1].rsplit_once(':') {
        lines[1] = format!("{place}:{column}");
    }
    lines.join("\n") + "\n\n"
}
