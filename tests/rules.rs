//! The rules, on the observed mistakes, their own examples and the cases in `fixtures/rules`.

pub mod cases;
mod framework;
pub mod harness;
mod pages;
mod saving;

use std::fs;
use std::path::{Path, PathBuf};

use lint::Severity;

use self::harness::{Checker, Failures, Spelling};
use crate::support::TempProject;

pub fn repository() -> PathBuf {
    dunce::canonicalize(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")).unwrap()
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

#[test]
fn each_observed_mistake_is_reported_where_it_is() {
    let mut failures = Failures::default();
    for folder in entries(&repository().join("fixtures/mistakes/cases")) {
        let case: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
        let lines = case["lines"][0].as_u64().unwrap()..=case["lines"][1].as_u64().unwrap();
        let found = Checker::new(&folder.join("bad")).findings();
        let is_reported = found.iter().any(|finding| {
            finding.path == case["file"]
                && finding.diagnostic.code == case["kind"]
                && lines.contains(&u64::from(finding.line))
                && matches!(finding.diagnostic.severity, Severity::Error | Severity::Warning)
        });
        failures.add(folder.display(), (!is_reported).then(|| format!("not among {found:#?}")));
    }
    failures.assert_none();
}

#[test]
fn good_and_harmless_projects_get_nothing() {
    let good = entries(&repository().join("fixtures/mistakes/cases")).into_iter().map(|case| case.join("good"));
    let mut failures = Failures::default();
    for folder in good.chain(entries(&repository().join("fixtures/mistakes/harmless"))) {
        failures.add(folder.display(), Checker::new(&folder).findings().iter().map(|finding| format!("{finding:?}")));
    }
    failures.assert_none();
}

#[test]
fn each_rule_reports_its_bad_example_and_none_the_good_one() {
    let mut failures = Failures::default();
    for rule in lint::rules() {
        let project = TempProject::new(&[]);
        rule.example.bad.iter().for_each(|(path, text)| project.write(path, text.trim_start()));
        let checker = Checker::new(project.root());
        let found = checker.findings_about(|code| code == rule.code);
        let is_exact = !found.is_empty() && found.iter().all(|finding| finding.diagnostic.code == rule.code);
        failures.add(rule.code, (!is_exact).then(|| format!("the bad example gives {found:#?}")));
        failures.add(rule.code, checker.try_fixes(&found));

        rule.example.good.iter().for_each(|(path, text)| project.write(path, text.trim_start()));
        let found = Checker::new(project.root()).findings_about(|code| code == rule.code);
        failures.add(rule.code, found.iter().map(|finding| format!("the good example gives {finding:?}")));
    }
    failures.assert_none();
}

/// `RULE_CASES=word` runs only the files whose name holds the word.
#[test]
fn written_cases_give_exactly_their_findings_and_fixes() {
    let filter = std::env::var("RULE_CASES").unwrap_or_default();
    let mut failures = Failures::default();
    for (file, case) in cases::all().iter().filter(|(file, _)| file.contains(&filter)) {
        // A fault that shows in the plain spelling would only be repeated by the others.
        let failing =
            Spelling::ALL.iter().map(|spelling| (spelling, case.run(*spelling))).find(|(_, faults)| !faults.is_empty());
        let (spelling, faults) = failing.unwrap_or((&Spelling::Plain, Vec::new()));
        failures.add(format_args!("{file}: {} ({spelling:?})", case.title), faults);
    }
    failures.assert_none();
}

#[test]
fn each_rule_that_promises_a_fix_has_a_case_that_offers_one() {
    let mut unproved: Vec<&str> =
        lint::rules().iter().filter(|rule| rule.fix.is_some()).map(|rule| rule.code).collect();
    for (_, case) in cases::all() {
        if case.codes().any(|code| unproved.contains(&code)) {
            let found = Checker::new(case.project(Spelling::Plain).root()).findings();
            let fixable = found.iter().filter(|finding| !finding.diagnostic.fixes.is_empty());
            fixable.for_each(|finding| unproved.retain(|code| *code != finding.diagnostic.code));
        }
    }
    assert_eq!(unproved, [""; 0]);
}
