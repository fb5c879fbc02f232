//! The manual's rule pages are generated from the rules. `UPDATE_DOCS=1` rewrites them.

use std::fs;

use super::{entries, repository};

const TABLE_HEAD: &str = "| Rule | Level | Fix | Reports |\n|---|---|---|---|\n";

#[test]
fn the_committed_pages_are_current() {
    let docs = repository().join("docs");
    let read = |path| fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n");
    let overview = read(docs.join("rules.md"));
    let mut index = format!("{}{TABLE_HEAD}", overview.split_once(TABLE_HEAD).expect("rules.md ends with the table").0);
    let mut pages = Vec::new();
    for rule in lint::rules() {
        let (code, fix) = (rule.code, if rule.fix.is_some() { "yes" } else { "" });
        index += &format!("| [{code}](rules/{code}.md) | {} | {fix} | {} |\n", rule.severity, rule.summary);
        pages.push((docs.join("rules").join(format!("{code}.md")), rule.page()));
    }
    let mut strays = entries(&docs.join("rules"));
    strays.retain(|path| pages.iter().all(|(page, _)| page != path));
    assert!(strays.is_empty(), "pages with no rule: {strays:?}");

    pages.push((docs.join("rules.md"), index));
    for (path, text) in pages {
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(read(path.clone()) == text, "{} is out of date: run this test with UPDATE_DOCS=1", path.display());
    }
}

#[test]
fn codes_are_sorted_and_distinct() {
    assert!(lint::rules().is_sorted_by(|earlier, later| earlier.code < later.code));
}
