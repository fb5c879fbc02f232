mod agreement;
mod edits;
mod limits;
mod meaning;
mod positions;
mod programs;
mod recovery;
mod short_cut;

use crate::{Document, Traits};

/// One line for each row: a dot for each enclosing block, `!` if it is broken, and its text on one line.
fn outline(document: &Document) -> String {
    let statements = document.statements();
    let lines = statements.iter().map(|statement| {
        let depth = std::iter::successors(statement.parent, |&row| statements[row as usize].parent).count();
        let mark = if statement.traits.contains(Traits::BROKEN) { "!" } else { "" };
        let text = document.slice(statement.span);
        format!("{}{mark}{}", ".".repeat(depth), text.split_whitespace().collect::<Vec<_>>().join(" "))
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn pick<'a>(rng: &mut fastrand::Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}
