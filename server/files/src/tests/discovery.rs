use super::Folder;

fn discover(folder: &Folder, paths: &[&str]) -> Vec<String> {
    let discovery = folder.store.snapshot().discover(&paths.iter().map(|path| folder.path(path)).collect::<Vec<_>>());
    assert_eq!(discovery.errors, [""; 0]);
    discovery.files.iter().map(|found| folder.relative(&found.path)).collect()
}

#[test]
fn what_is_walked() {
    // Files with their text, the paths named, and what is found.
    type Case<'a> = (&'a [(&'a str, &'a str)], &'a [&'a str], &'a [&'a str]);
    let (a, generated) = (("a.py", ""), ("gen/b.py", ""));
    let cases: &[Case] = &[
        (&[a, generated, ("c.txt", ""), ("d.py/e.py", "")], &[""], &["a.py", "d.py/e.py", "gen/b.py"]),
        (&[a, (".an/b.py", ""), (".c.py", ""), ("node_modules/d.py", ""), ("__pycache__/e.py", "")], &[""], &["a.py"]),
        (&[a, ("v/pyvenv.cfg", ""), ("v/b.py", ""), ("c/conda-meta/history", ""), ("c/d.py", "")], &[""], &["a.py"]),
        (&[a, generated, (".gitignore", "gen/")], &[""], &["a.py"]),
        (&[a, generated, (".gitignore", "gen/"), (".git/HEAD", "")], &[""], &["a.py"]),
        (&[a, generated, (".ignore", "b.py")], &[""], &["a.py"]),
        (&[a, (".hidden/b.py", ""), (".gitignore", "!.hidden")], &[""], &["a.py"]),
        (&[a, generated, ("scenelens.toml", "exclude = ['gen']")], &[""], &["a.py"]),
        (&[a, generated, ("gen/pyproject.toml", "tool.scenelens.exclude = ['/b.py']")], &[""], &["a.py"]),
        (&[a, generated, ("scenelens.toml", "exclude = ['/*', '!/gen']")], &[""], &["gen/b.py"]),
        // Rules from above apply inside a named folder, but not past the top of a repository.
        (&[generated, ("gen/c.py", ""), (".gitignore", "c.py")], &["gen"], &["gen/b.py"]),
        (&[generated, ("gen/.git/HEAD", ""), (".gitignore", "b.py")], &["gen"], &["gen/b.py"]),
        // What is named is checked, and once.
        (&[generated, (".gitignore", "*")], &["gen"], &["gen/b.py"]),
        (&[generated, ("scenelens.toml", "exclude = ['gen/**']")], &["gen"], &["gen/b.py"]),
        (&[(".v/pyvenv.cfg", ""), (".v/b.py", "")], &[".v"], &[".v/b.py"]),
        (&[a, ("script", ""), (".gitignore", "*")], &["script", "a.py"], &["a.py", "script"]),
        (&[a, generated], &["gen/../a.py", "gen", "", "a.py"], &["a.py", "gen/b.py"]),
    ];
    for (files, paths, expected) in cases {
        assert_eq!(discover(&Folder::new(files), paths), *expected, "{files:?} {paths:?}");
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_loops_not_at_all() {
    let folder = Folder::new(&[("game/real/a.py", ""), ("shared/b.py", ""), ("other/c.py", "")]);
    for (link, target) in [
        ("game/alias", "real"),
        ("game/alias.py", "real/a.py"),
        ("game/dangling.py", "nowhere"),
        ("game/lib", "../shared"),
        ("game/real/up", "../.."),
        ("game/self", "."),
        ("shared/back", "../game"),
    ] {
        folder.link(link, target);
    }
    assert_eq!(discover(&folder, &["game"]), ["game/dangling.py", "game/lib/b.py", "game/real/a.py"]);
    assert_eq!(discover(&folder, &["game/alias"]), ["game/alias/a.py"]);
    assert_eq!(folder.id("game/alias/a.py"), folder.id("game/real/a.py"));
    assert_eq!(folder.id("game/alias/new/../unsaved.py"), folder.id("game/real/unsaved.py"));
}

#[test]
fn the_walk_around_a_stray_file_is_bounded() {
    let mut folder = Folder::new(&[("a.py", ""), ("sub/b.py", "")]);
    assert_eq!(folder.python_files("a.py"), ["a.py", "sub/b.py"]);
    for number in 0..2_000 {
        folder.write(&format!("sub/{number}.txt"), "");
    }
    folder.store.rescan();
    assert_eq!(folder.python_files("a.py"), ["a.py"]);
    assert_eq!(folder.python_files("sub/b.py"), [""; 0]);

    folder.write("simvx.toml", "");
    folder.store.rescan();
    assert_eq!(folder.python_files("a.py"), ["a.py", "sub/b.py"]);
}
