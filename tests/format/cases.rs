//! The Markdown cases. `fixtures/format/README.md` gives their format.

use crate::support::TempProject;

#[test]
fn layout() {
    run(include_str!("../../fixtures/format/layout.md"), &["format"]);
}

#[test]
fn canonical() {
    run(include_str!("../../fixtures/format/canonical.md"), &["format", "--canonical"]);
}

fn run(cases: &str, command: &[&str]) {
    let cases = cases.replace("\r\n", "\n");
    let failures: Vec<String> = cases.split("\n## ").skip(1).filter_map(|case| failure(case, command)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn failure(case: &str, command: &[&str]) -> Option<String> {
    let project = TempProject::new(&[]);
    let mut diff = None;
    for (fence, body) in case.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        match fence.split_once(' ') {
            Some((_, path)) => project.write(path, body),
            None => diff = Some(body),
        }
    }
    for (bom, ending) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let [before, after] = ['+', '-'].map(|other| {
            let lines = diff.unwrap().lines().filter(|line| !line.starts_with(other));
            lines.fold(bom.to_owned(), |text, line| text + line.get(1..).unwrap_or_default() + ending)
        });
        project.write("scene.py", before);
        for pass in 1..=2 {
            let (run, found) = (project.run(command), project.read("scene.py"));
            if run.code != 0 || found != after {
                return Some(format!("{}, pass {pass}, {ending:?}: {}{found}", case.lines().next()?, run.stderr));
            }
        }
    }
    None
}
