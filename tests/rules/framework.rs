//! What holds for every rule: levels, the cap, unreadable files, and fixes on any layout.

use lint::{MAX_FINDINGS, Safety, Severity};

use super::cases;
use super::harness::{Checker, Failures, Finding, Spelling};
use crate::support::TempProject;

const IMPORT: &str = "from simvx.core import Label, Timer\n";

fn findings(files: &[(&str, &str)]) -> Vec<Finding> {
    Checker::new(TempProject::new(files).root()).findings()
}

#[test]
fn settings_change_a_level_or_turn_a_rule_off() {
    let scene = format!("{IMPORT}Timer(duraton=1)\nLabel(font_size=500)\nTimer(duration='1')\n");
    let settings = "[rules]\nunknown-kwarg = 'off'\nrange-clamped = 'hint'\n";
    let found = findings(&[("scene.py", &scene), ("scenelens.toml", settings)]);
    let levels: Vec<_> = found.iter().map(|finding| (finding.diagnostic.code, finding.diagnostic.severity)).collect();
    assert_eq!(levels, [("range-clamped", Severity::Hint), ("wrong-type", Severity::Error)]);
}

#[test]
fn findings_past_the_cap_are_counted_and_still_fixed() {
    let silenced = "Timer(duraton=1)  # scenelens: ignore\n".repeat(5);
    let scene = |keyword| {
        format!("{IMPORT}{}{silenced}Label(font_size=500)\n", format!("Timer({keyword}=1)\n").repeat(MAX_FINDINGS + 30))
    };
    let project = TempProject::new(&[("scene.py", &scene("duraton"))]);
    let checker = Checker::new(project.root());
    let found = checker.findings();
    assert_eq!(found.len(), MAX_FINDINGS + 1);
    let counted: Vec<_> = found.iter().filter(|finding| finding.diagnostic.message.contains("30 more")).collect();
    assert!(matches!(counted[..], [last] if last.line as usize == MAX_FINDINGS + 1), "{counted:?}");
    assert_eq!(checker.fixed("scene.py", Safety::Safe), scene("duration"));
}

#[test]
fn a_long_constructor_is_read_to_its_end() {
    let rows = "        self.count = 0\n".repeat(100);
    let class = "class Level(Timer):\n    def __init__(self, **kwargs):\n        super().__init__()\n";
    let count = |last| findings(&[("scene.py", &format!("{IMPORT}{class}{rows}        print({last})\n"))]).len();
    assert_eq!([count("kwargs"), count("'kwargs'"), count("1")], [0, 1, 1]);
}

#[test]
fn a_file_that_cannot_be_checked_gets_one_finding_with_the_cause() {
    let project = TempProject::new(&[("deep.py", &format!("x = {}", "[".repeat(100_000)))]);
    project.write("latin.py", b"x = 1\nname = 'caf\xe9'\n");
    project.write("huge.py", vec![b'\n'; syntax::MAX_FILE_BYTES + 1]);
    let found = Checker::new(project.root()).findings();
    assert_eq!(found.len(), 3, "{found:#?}");
    for (path, cause) in [("deep.py", "200"), ("latin.py", "not UTF-8"), ("huge.py", "16 MiB")] {
        let diagnostic = &found.iter().find(|finding| finding.path == path).unwrap().diagnostic;
        assert!(diagnostic.code == "unreadable-file" && diagnostic.message.contains(cause), "{diagnostic:?}");
    }
}

/// Wraps calls at random, with comments in the gaps, and sometimes drops the last line end.
fn scramble(text: &str, random: &mut fastrand::Rng) -> String {
    let mut scrambled = String::new();
    let (mut depth, mut is_in_comment, mut quote) = (0, false, None);
    for (at, letter) in text.char_indices() {
        let is_code = !is_in_comment && quote.is_none();
        let is_empty_call = text[at..].starts_with("()") || letter == ')' && text[..at].ends_with('(');
        let mut gap = |scrambled: &mut String| match random.u8(..6) {
            _ if is_empty_call => {}
            0 => scrambled.push_str("\n  "),
            1 => scrambled.push_str(&format!("  # nöte {};\n  ", random.u32(..))),
            _ => {}
        };
        match letter {
            '\n' => is_in_comment = false,
            '#' if is_code => is_in_comment = true,
            '"' | '\'' if is_code => quote = Some(letter),
            '(' if is_code => depth += 1,
            ')' if is_code => {
                depth -= 1;
                gap(&mut scrambled);
            }
            ',' if is_code && depth > 0 => gap(&mut scrambled),
            _ => quote = quote.filter(|quote| *quote != letter),
        }
        scrambled.push(letter);
        if is_code && depth > 0 && matches!(letter, '(' | ',') {
            gap(&mut scrambled);
        }
    }
    if random.bool() { scrambled.trim_end().to_owned() } else { scrambled }
}

#[test]
fn wrapping_calls_changes_no_finding_and_breaks_no_fix() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut failures = Failures::default();
    let codes = |found: &[Finding]| {
        let mut codes: Vec<_> = found.iter().map(|finding| finding.diagnostic.code).collect();
        codes.sort();
        codes
    };
    for (file, case) in cases::all().iter().filter(|(_, case)| case.codes().all(|code| code != "syntax-error")) {
        let project = case.project(Spelling::Plain);
        let before = Checker::new(project.root()).findings();
        let Some(path) = before.first().map(|finding| &finding.path) else { continue };
        let plain = project.read(path);
        for _ in 0..2 {
            let scrambled = scramble(&plain, &mut random);
            project.write(path, &scrambled);
            let checker = Checker::new(project.root());
            let after = checker.findings();
            let mut faults = checker.try_fixes(&after);
            faults.extend((codes(&after) != codes(&before)).then(|| format!("{after:#?} from\n{scrambled}")));
            failures.add(format_args!("{file}: {}", case.title), faults);
        }
    }
    failures.assert_none();
}
