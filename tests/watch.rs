//! `scenelens check --watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::lsp::{enemy, enemy_user, faulty, healthy};
use crate::support::TempProject;

struct Watch {
    process: Child,
    /// Of both streams, in order.
    lines: Receiver<String>,
}

impl Watch {
    fn start(project: &TempProject) -> Watch {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut command = project.command(&["check", "--watch", "--output-format", "concise"]);
        command.env("SCENELENS_LOG", "scenelens=debug").stdout(Stdio::from(writer.try_clone().unwrap())).stderr(writer);
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Watch { process: command.spawn().unwrap(), lines }
    }

    /// Every line up to the first with this text.
    fn until(&self, text: &str) -> String {
        let mut seen = String::new();
        while !seen.contains(text) {
            seen += &self.lines.recv_timeout(Duration::from_secs(30)).unwrap_or_else(|_| panic!("no {text}: {seen}"));
            seen.push('\n');
        }
        seen
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn it_reports_again_and_checks_only_the_files_that_depend_on_a_change() {
    let files = [("simvx.toml", ""), ("enemy.py", &enemy("speed")), ("level.py", &enemy_user()), ("other.py", "x = 1")];
    let project = TempProject::new(&files);
    let watch = Watch::start(&project);
    watch.until("Checked 4 files: no findings.");

    project.write("next", enemy("pace"));
    std::fs::rename(project.path("next"), project.path("enemy.py")).unwrap();
    let report = watch.until("Checked 4 files: 1 error.");
    assert!(report.contains("level.py:7:") && !report.contains("checking 4 of"), "{report}");

    project.write("levels/new.py", faulty());
    assert!(watch.until("Checked 5 files: 2 errors.").contains("new.py:7:"));
    project.write("levels/new.py", healthy());
    watch.until("Checked 5 files: 1 error.");
    std::fs::remove_file(project.path("level.py")).unwrap();
    watch.until("Checked 4 files: no findings.");
}

#[test]
fn it_never_rewrites_files() {
    let run = TempProject::new(&[]).run(&["check", "--watch", "--fix"]);
    assert!(run.code == 2 && run.stderr.contains("cannot be used with"), "{run:?}");
}
