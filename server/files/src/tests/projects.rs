use super::Folder;
use crate::{EngineError, InstalledEngine, Level, Options, Store};

fn problems(folder: &Folder) -> Vec<String> {
    let problems = folder.store.snapshot().project(folder.id("a.py")).problems(&["unknown-kwarg"]);
    problems
        .iter()
        .map(|at| format!("{}:{}: {}", folder.relative(&at.path), at.line.unwrap_or(0), at.message))
        .collect()
}

fn install(folder: &Folder, packages: &str, version: &str) {
    folder.write(&format!("{packages}/simvx_core-{version}.dist-info/METADATA"), "");
    folder.write(&format!("{packages}/simvx/core/__init__.py"), "");
}

#[test]
fn the_root_of_a_file() {
    let cases: &[(&[&str], &str, &str)] = &[
        (&["simvx.toml", "a/b/main.py"], "a/b/c/d/e/x.py", ""),
        (&["simvx.toml", "a/an.toml"], "a/b/x.py", "a"),
        (&["a/fbproject.toml"], "a/x.py", "a"),
        (&["a/main.py"], "a/b/c/d/x.py", "a"),
        (&["a/main.py"], "a/b/c/d/e/x.py", "a/b/c/d/e"),
        (&[".git/HEAD", "a/pyproject.toml"], "a/b/x.py", "a"),
        (&[], "a/x.py", "a"),
    ];
    for (marks, file, root) in cases {
        let folder = Folder::new(&marks.iter().map(|mark| (*mark, "")).collect::<Vec<_>>());
        let project = folder.store.snapshot().project(folder.id(file));
        assert_eq!(project.root, folder.path(root), "{marks:?}");
        assert_eq!(project.has_manifest, root.is_empty(), "{marks:?}");
    }
}

#[test]
fn the_entry_point() {
    for (manifest, main) in [
        ("main = 'src/a.py'", Some("src/a.py")),
        ("\u{feff}[project]\r\nmain = 'a.py'\r\n", Some("a.py")),
        ("[project]\ndefault_scene = 'a.py'", Some("a.py")),
        ("main = ''", None),
        ("main = ", None),
    ] {
        let folder = Folder::new(&[("simvx.toml", manifest)]);
        let project = folder.store.snapshot().project(folder.id("a.py"));
        assert_eq!(project.main, main.map(|main| folder.path(main)), "{manifest}");
    }
}

#[test]
fn the_nearest_settings_apply_whole() {
    let folder = Folder::new(&[
        ("scenelens.toml", "rules.a = 'off'"),
        ("pyproject.toml", "tool.scenelens.rules.a = 'hint'"),
        ("plain/pyproject.toml", "dependency-groups.dev = ['scenelens']"),
        ("own/pyproject.toml", "[tool.scenelens.rules]\nb = 'error'\nc = 'loud'"),
    ]);
    for (file, code, level) in
        [("x.py", "a", Level::Off), ("plain/x.py", "a", Level::Off), ("own/x.py", "b", Level::Error)]
    {
        let project = folder.store.snapshot().project(folder.id(file));
        assert_eq!(project.settings.rules, [(code.to_owned(), level)].into(), "{file}");
    }
}

#[test]
fn each_fault_gets_one_message() {
    let cases = [
        ("scenelens.toml", "\n[rules\na = \nb =", "2: invalid TOML: "),
        ("scenelens.toml", "\n\nexlude = []", "3: unknown setting `exlude`; did you mean `exclude`?"),
        (
            "scenelens.toml",
            "[future]\na = 1\nb = 2",
            "1: unknown setting `future`; the settings are canonical, exclude",
        ),
        ("scenelens.toml", "[rules]\nunknown-kwarg = false", "2: the level of `unknown-kwarg` must be one of \"off\""),
        (
            "scenelens.toml",
            "rules.unknown-kwargs = 'off'",
            "1: unknown rule `unknown-kwargs`; did you mean `unknown-kwarg`?",
        ),
        ("scenelens.toml", "exclude = 'gen'", "1: `exclude` must be a list"),
        ("scenelens.toml", "exclude = [1]", "1: each pattern in `exclude` must be a string"),
        ("scenelens.toml", "exclude = ['[z-a]']", "1: `exclude`: "),
        ("scenelens.toml", "python = 'absent'", "0: `python`: "),
        ("pyproject.toml", "[tool]\nscenelens = 1", "2: `tool.scenelens` must be a table"),
        ("pyproject.toml", "[tool.scenelens]\n=", "2: invalid TOML: "),
        ("simvx.toml", "name = \nmain = \n", "1: invalid TOML: "),
        ("simvx.toml", "main = 1", "1: `main` must be a string"),
    ];
    for (name, text, expected) in cases {
        let problems = problems(&Folder::new(&[(name, text)]));
        assert!(problems.len() == 1 && problems[0].starts_with(&format!("{name}:{expected}")), "{text}: {problems:?}");
    }
    assert_eq!(problems(&Folder::new(&[("pyproject.toml", "[tool.other")])), [""; 0]);
}

#[test]
fn engines_in_each_layout() {
    for (packages, interpreter) in [
        ("env/lib/python3.14/site-packages", "env/bin/python"),
        ("env/lib64/python3.14t/site-packages", "env/bin/python3"),
        ("env/Lib/site-packages", "env/Scripts/python.exe"),
        ("env/Lib/site-packages", "env/python.exe"),
    ] {
        let folder = Folder::new(&[(interpreter, "")]);
        assert_eq!(InstalledEngine::require(&folder.path("env")), Err(EngineError::NotInstalled(folder.path("env"))));
        install(&folder, packages, "1.2.dev3");
        for environment in ["env", interpreter, packages] {
            let expected = InstalledEngine {
                version: "1.2.dev3".into(),
                sources: folder.path(packages),
                packages: folder.path(packages),
            };
            assert_eq!(InstalledEngine::find(&folder.path(environment)), Some(expected), "{environment}");
        }
        assert_eq!(InstalledEngine::find(&folder.path("env/typo")), None);
    }
}

#[test]
fn an_editable_engine_is_found_through_its_pth_file() {
    let folder = Folder::new(&[
        ("env/Lib/site-packages/simvx_core-2.dist-info/METADATA", ""),
        ("src/simvx/core/__init__.py", ""),
    ]);
    folder.write("env/Lib/site-packages/_core.pth", format!("# note\nimport os\n{}\r\n", folder.path("src").display()));
    assert_eq!(InstalledEngine::find(&folder.path("env")).unwrap().sources, folder.path("src"));
}

#[test]
fn the_option_outranks_the_setting() {
    let mut folder = Folder::new(&[("scenelens.toml", "python = 'set'")]);
    install(&folder, "set/Lib/site-packages", "1");
    install(&folder, "named/Lib/site-packages", "2");
    for (python, version) in [(None, "1"), (Some(folder.path("named")), "2")] {
        folder.store = Store::new(Options { python });
        assert_eq!(folder.store.snapshot().project(folder.id("a.py")).engine.as_ref().unwrap().version, version);
    }
}
