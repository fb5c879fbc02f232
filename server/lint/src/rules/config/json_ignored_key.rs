use config::{Entry, Item};
use rustc_hash::FxHashMap;
use syntax::{Edit, Span};

use super::{File, Reporter, Table, home_of, not_python};
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::Finding;
use crate::rule::{Example, Rule};
use crate::spelling::Guesses;
use edit::{delete, insert};

pub static RULE: Rule = Rule {
    code: "json-ignored-key",
    summary: "A key in `.simvx/config.json` has no effect",
    severity: Severity::Warning,
    explanation: "
The engine reads the sections `general`, `editor` and `ide`, and drops with no message a key that is unknown or in the
wrong section. Of two equal keys it takes the last. A key that does not start with a letter, such as `$schema` or
`_comment`, is taken as a note and is not reported.
",
    fix: Some(
        "Moves a setting into its section, or corrects its key. Unsafe, because an ignored setting takes effect.",
    ),
    example: Example {
        bad: &[(".simvx/config.json", r#"{"physics_backend": "builtin"}"#)],
        good: &[(".simvx/config.json", r#"{"general": {"physics_backend": "builtin"}}"#)],
    },
    check: not_python,
};

pub(super) fn check(file: &File, reporter: &mut Reporter) {
    for table in file.tables().iter().filter(|table| !table.shape.settings().is_empty()) {
        let keys: Vec<&str> = table.shape.settings().iter().map(|setting| setting.key).collect();
        let entries = table.item.entries();
        let last: FxHashMap<&str, usize> = entries.iter().map(|entry| entry.key.as_str()).zip(0..).collect();
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.key.starts_with(char::is_alphabetic))
        {
            let key = entry.key.as_str();
            if !keys.contains(&key) {
                reporter.report(entry.key_span, || unknown(file, table, index, &keys));
            } else if last[key] != index {
                reporter.report(entry.key_span, || Finding::new(format!("A later `{key}` replaces this one.")));
            }
        }
    }
}

fn unknown(file: &File, table: &Table, index: usize, keys: &[&str]) -> Finding {
    let entry = &table.item.entries()[index];
    let ignored = format!("The engine ignores `{}`", entry.key);
    match home_of(file.schema, &entry.key, &table.path).as_deref() {
        Some([section]) => Finding::new(format!("{ignored} here. It belongs in `{section}`."))
            .with_fixes(moved(file, table, index, section)),
        Some(_) => Finding::new(format!("{ignored} here. It belongs at the top level.")),
        None => {
            let guesses = Guesses::loosely(&entry.key, keys);
            let fixes = guesses.words.iter().filter_map(|key| file.rename(table, entry, key, Safety::Unsafe));
            Finding::new(format!("{ignored}.{}", guesses.question())).with_fixes(fixes)
        }
    }
}

fn moved(file: &File, table: &Table, index: usize, section: &str) -> Option<Fix> {
    let (root, entries) = (file.parsed.root.as_ref().ok()?, table.item.entries());
    let (entry, written) = (whole(&entries[index]), file.written(whole(&entries[index])));
    let removal = delete(match (index.checked_sub(1), entries.get(index + 1)) {
        (_, Some(next)) => Span::new(entry.start, next.key_span.start),
        (Some(previous), None) => Span::new(entries[previous].item.span.end, entry.end),
        (None, None) => Span::new(table.item.span.start + 1, table.item.span.end - 1),
    });
    let is_free = file.claim(&[section], &entries[index].key);
    let edits = match root.get(section) {
        Some(home) if home.is_table() && is_free => vec![removal, append(file, home, written)],
        None if file.claim(&[], section) => {
            let text = format!("\"{section}\": {{{written}}}");
            if table.path.is_empty() {
                vec![Edit { span: entry, text }]
            } else {
                vec![removal, append(file, root, &text)]
            }
        }
        _ => return None,
    };
    Some(Fix::new(format!("Move into `{section}`"), Safety::Unsafe, edits))
}

fn whole(entry: &Entry) -> Span {
    Span::new(entry.key_span.start, entry.item.span.end)
}

/// Adds an entry to an object, laid out like its last one.
fn append(file: &File, object: &Item, entry: &str) -> Edit {
    let Some(last) = object.entries().last() else { return insert(object.span.start + 1, entry) };
    let before = file.written(Span::new(0, last.key_span.start));
    let blanks = &before[before.trim_end().len()..];
    insert(last.item.span.end, format!(",{}{entry}", if blanks.is_empty() { " " } else { blanks }))
}
