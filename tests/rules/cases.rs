//! The Markdown cases. `fixtures/rules/README.md` gives their format.

use std::fs;

use lint::Safety;

use super::harness::{Checker, Finding, SAVE_RULES, Spelling};
use super::{entries, repository};
use crate::support::TempProject;

const MARKER: &str = "# expect: ";

#[derive(Default)]
pub struct Case {
    pub title: String,
    is_about_saving: bool,
    files: Vec<(String, String)>,
    expectations: Vec<Expectation>,
    fixed: Vec<(String, Safety, String)>,
}

#[derive(Debug)]
struct Expectation {
    path: String,
    line: u32,
    code: String,
    underlined: Option<String>,
    message: String,
}

/// Each case, with the name of its file.
pub fn all() -> Vec<(String, Case)> {
    in_folder("fixtures/rules")
}

pub fn in_folder(folder: &str) -> Vec<(String, Case)> {
    let mut cases = Vec::new();
    for path in entries(&repository().join(folder)).iter().filter(|path| !path.ends_with("README.md")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let text = format!("\n{}", fs::read_to_string(path).unwrap().replace("\r\n", "\n"));
        cases.extend(text.split("\n## ").skip(1).map(|section| {
            (name.to_owned(), Case { is_about_saving: name.starts_with("save-"), ..Case::parse(section) })
        }));
    }
    cases
}

impl Case {
    fn parse(section: &str) -> Case {
        let mut lines = section.lines();
        let mut case = Case { title: lines.next().unwrap().into(), ..Case::default() };
        while let Some(fence) = lines.find_map(|line| line.strip_prefix("```")) {
            let body = lines.by_ref().take_while(|line| *line != "```");
            let mut words = fence.split_whitespace().skip(1);
            let path = words.next().unwrap_or("scene.py").to_owned();
            let allowed = words.next().map(|word| match word {
                "fixed" => Safety::Safe,
                "unsafe-fixed" => Safety::Unsafe,
                _ => panic!("{}: unknown fence `{fence}`", case.title),
            });
            let mut text = String::new();
            for (line, number) in body.zip(1..) {
                let (code, expected) =
                    line.split_once(MARKER).map_or((line, ""), |(code, rest)| (code.trim_end(), rest));
                text += &format!("{code}\n");
                case.expectations.extend(Expectation::parse(&path, number, expected));
            }
            match allowed {
                Some(allowed) => case.fixed.push((path, allowed, text)),
                None => case.files.push((path, text)),
            }
        }
        assert!(!case.files.is_empty(), "{}: no files", case.title);
        case
    }

    pub fn codes(&self) -> impl Iterator<Item = &str> {
        self.expectations.iter().map(|expected| expected.code.as_str())
    }

    pub fn project(&self, spelling: Spelling) -> TempProject {
        let project = TempProject::new(&[]);
        for (path, text) in &self.files {
            let bom = if path.ends_with(".py") { spelling.bom() } else { "" };
            project.write(path, format!("{bom}{}", spelling.text(text)));
        }
        project
    }

    /// What went wrong.
    pub fn run(&self, spelling: Spelling) -> Vec<String> {
        let project = self.project(spelling);
        let checker = Checker::new(project.root());
        let is_wanted = |code: &str| {
            self.codes().any(|expected| expected == code) || self.is_about_saving && code != "rewritten-on-save"
        };
        let mut found = checker.findings_about(is_wanted);
        found.retain(|finding| !SAVE_RULES.contains(&finding.diagnostic.code) || is_wanted(finding.diagnostic.code));
        let mut unexpected: Vec<&Finding> = found.iter().collect();
        let mut faults = Vec::new();
        for expected in &self.expectations {
            match unexpected.iter().position(|finding| expected.matches(finding)) {
                Some(at) => drop(unexpected.remove(at)),
                None => faults.push(format!(
                    "missing {}:{} {} {:?}",
                    expected.path, expected.line, expected.code, expected.message
                )),
            }
        }
        faults.extend(unexpected.iter().map(|finding| format!("unexpected {finding:?}")));
        faults.extend(checker.try_fixes(&found));
        for (path, allowed, expected) in &self.fixed {
            let (expected, fixed) = (spelling.text(expected), checker.fixed(path, *allowed));
            if fixed != expected {
                let difference =
                    similar::TextDiff::from_lines(&expected, &fixed).unified_diff().context_radius(1).to_string();
                faults.push(format!("{path} after all {allowed:?} fixes:\n{difference}"));
            }
        }
        faults
    }
}

impl Expectation {
    /// `code [underlined] "message"; code`
    fn parse(path: &str, line: u32, mut text: &str) -> Vec<Expectation> {
        let mut expectations = Vec::new();
        while !text.is_empty() {
            let (code, mut rest) = text.split_at(text.find([' ', ';']).unwrap_or(text.len()));
            let mut between = |open: char, close: char| {
                let (inside, after) = rest.trim_start().strip_prefix(open)?.split_once(close)?;
                rest = after;
                Some(inside.to_owned())
            };
            let (underlined, message) = (between('[', ']'), between('"', '"').unwrap_or_default());
            expectations.push(Expectation { path: path.into(), line, code: code.into(), underlined, message });
            text = rest.trim_start_matches([' ', ';']);
        }
        expectations
    }

    fn matches(&self, finding: &Finding) -> bool {
        (&self.path, self.line, self.code.as_str()) == (&finding.path, finding.line, finding.diagnostic.code)
            && self.underlined.as_ref().is_none_or(|text| *text == finding.underlined)
            && finding.diagnostic.message.contains(&self.message)
    }
}
