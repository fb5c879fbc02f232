//! `scenelens rule`.

use super::terminal::{self, paint};
use super::{Failure, Status};

pub fn run(code: Option<&str>) -> Result<Status, Failure> {
    terminal::print(&code.map_or_else(|| Ok(list()), page)?)?;
    Ok(Status::Clean)
}

fn list() -> String {
    let mut rules = lint::rules().to_vec();
    rules.sort_by_key(|rule| rule.code);
    let width = rules.iter().map(|rule| rule.code.len()).max().unwrap_or(0);
    let line = |rule: &&lint::Rule| {
        let code = paint(terminal::BOLD, &format!("{:width$}", rule.code));
        format!("{code}  {:7}  {}\n", rule.severity, rule.summary)
    };
    rules.iter().map(line).collect()
}

fn page(code: &str) -> Result<String, Failure> {
    match lint::rules().iter().find(|rule| rule.code == code) {
        Some(rule) => Ok(format!("{}\n", rule.page().trim_end())),
        None => Err(files::unknown_rule(code, &super::rule_codes())),
    }
}
