use std::path::Path;

use config::schema::effective;
use config::toml::quoted;
use files::{EntryKind, Snapshot};

use super::{File, Reporter, not_python};
use crate::diagnostic::{Fix, Severity};
use crate::findings::Finding;
use crate::rule::{Example, Rule};
use crate::spelling::Guesses;

pub static RULE: Rule = Rule {
    code: "toml-main-missing",
    summary: "`main` in `simvx.toml` names no file",
    severity: Severity::Error,
    explanation: "
`simvx run` raises. `main` is the path of a file from the project's folder, with its `.py`: it is not a module's name or
a folder. A project with no `main` is not reported, since it can be started by naming a file.
",
    fix: Some(
        "Changes it to the file that was meant. It is safe when the path was written as a module, without `.py` or with \
         one slip, and unsafe when a file of that name lies in another folder.",
    ),
    example: Example {
        bad: &[("simvx.toml", "main = \"game.slope\"\n"), ("game/slope.py", SCENE)],
        good: &[("simvx.toml", "main = \"game/slope.py\"\n")],
    },
    check: not_python,
};

const SCENE: &str = "
from simvx.core import Node2D


class Slope(Node2D):
    pass
";

pub(super) fn check(file: &File, reporter: &mut Reporter) {
    let Some(entry) = file.parsed.root.as_ref().ok().and_then(|root| effective(root, "main")) else { return };
    let Some(main) = entry.item.text().filter(|main| !main.is_empty()) else { return };
    let files = file.session.files();
    let project = files.project(file.parsed.file);
    let found = kind_of(files, &project.root.join(main));
    if found == Some(EntryKind::File) {
        return;
    }
    reporter.report(entry.item.span, || {
        let listed = files.python_files(&project);
        let relative = |path: &Path| Some(path.strip_prefix(&project.root).ok()?.to_str()?.replace('\\', "/"));
        let paths: Vec<String> = listed.iter().filter_map(|&file| relative(&files.path(file))).collect();
        let guesses = guess(main, &paths.iter().map(String::as_str).collect::<Vec<_>>());
        let fixes = guesses.words.iter().map(|path| {
            let is_plain = quoted(path).len() == path.len() + 2 && !path.contains('\'');
            match entry.item.part(0..main.len()).filter(|_| is_plain) {
                Some(inside) => Fix::replace(inside, path, guesses.safety()),
                None => Fix::replace(entry.item.span, &quoted(path), guesses.safety()),
            }
        });
        let fault = if found.is_some() { "is a folder" } else { "does not exist" };
        Finding::new(format!("`{main}` {fault}. `main` must be the path of a file.{}", guesses.question()))
            .with_fixes(fixes)
    });
}

fn kind_of(files: &Snapshot, path: &Path) -> Option<EntryKind> {
    let resolved = files.path(files.file_id(path));
    files.entry(resolved.parent()?, resolved.file_name()?.to_str()?)
}

fn guess<'a>(main: &str, paths: &[&'a str]) -> Guesses<'a> {
    let main = main.replace('\\', "/");
    let main = main.trim_start_matches("res://").trim_start_matches("./").trim_matches('/');
    // An entry point is often written `module:Class`.
    let stem = main.split(':').next().unwrap_or(main).trim_end_matches(".py");
    let module = stem.replace('.', "/");
    let spellings = [format!("{stem}.py"), format!("{module}.py"), format!("{module}/main.py")];
    if let Some(path) = spellings.iter().find_map(|spelling| paths.iter().find(|path| *path == spelling)) {
        return Guesses { words: vec![path], is_clear: true };
    }
    let near = Guesses::of(&spellings[0], paths);
    let name = Path::new(&spellings[1]).file_name();
    let moved: Vec<&str> = paths.iter().copied().filter(|path| Path::new(path).file_name() == name).collect();
    // `level1.py` is no slip for `level2.py`.
    let digits = |path: &str| path.matches(char::is_numeric).collect::<String>();
    let is_clear = near.is_clear && digits(near.words[0]) == digits(main);
    if !is_clear && moved.len() == 1 { Guesses { words: moved, is_clear: false } } else { Guesses { is_clear, ..near } }
}
