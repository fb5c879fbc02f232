use std::fs;
use std::sync::Arc;

use super::Folder;
use crate::{Changes, Options, Store};

#[test]
fn only_content_counts() {
    let mut folder = Folder::new(&[("a.py", "a = 1"), ("simvx.toml", "")]);
    let (file, path) = (folder.id("a.py"), folder.path("a.py"));
    let before = folder.store.snapshot();
    let (text, project) = (before.text(file).unwrap(), before.project(file));
    before.python_files(&project);

    folder.write("a.py", "a = 1");
    assert!(before.staleness().is_empty());
    assert!(folder.store.rescan().is_empty());
    let same = folder.store.snapshot();
    assert_eq!(same.revision(), before.revision());
    assert!(Arc::ptr_eq(&text, &same.text(file).unwrap()) && Arc::ptr_eq(&project, &same.project(file)));

    // Replaced by a rename, with the same size and time.
    folder.write("next", "a = 2");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    fs::File::options().write(true).open(folder.path("next")).unwrap().set_modified(modified).unwrap();
    fs::rename(folder.path("next"), &path).unwrap();
    assert!(!same.staleness().is_empty());
    assert_eq!(folder.store.disk_changed(&[path]), Changes { files: vec![file], ..Changes::default() });
    assert_eq!(&*folder.store.snapshot().text(file).unwrap(), "a = 2");
}

#[test]
fn opening_editing_and_closing_a_known_file_keep_the_layout() {
    let mut folder = Folder::new(&[("a.py", ""), ("simvx.toml", "")]);
    let (file, layout) = (folder.id("a.py"), folder.store.snapshot().layout_revision());
    folder.python_files("a.py");
    folder.store.open(file, "a");
    folder.store.replace(file, "b");
    folder.write("a.py", "b");
    assert!(folder.store.disk_changed(&[folder.path("a.py")]).is_empty());
    folder.store.close(file);
    assert_eq!(folder.store.snapshot().layout_revision(), layout);
}

#[test]
fn an_open_manifest_names_the_entry_point() {
    let mut folder = Folder::new(&[("a.py", ""), ("simvx.toml", "main = 'a.py'")]);
    let (file, manifest) = (folder.id("a.py"), folder.id("simvx.toml"));
    let seen = |store: &Store| (store.snapshot().project(file).main.clone(), store.snapshot().layout_revision());
    folder.python_files("a.py");
    let saved = seen(&folder.store);
    folder.store.open(manifest, "main = 'a.py'");
    folder.store.replace(manifest, "main = 'a.py'\nname = 'A'");
    assert_eq!(seen(&folder.store), saved);
    assert!(folder.store.buffer(manifest).unwrap().statements().is_empty());

    folder.store.replace(manifest, "main = 'b.py'");
    let unsaved = seen(&folder.store);
    assert!(unsaved.0 == Some(folder.path("b.py")) && unsaved.1 != saved.1);
    folder.store.close(manifest);
    let closed = seen(&folder.store);
    assert!(closed.0 == saved.0 && closed.1 != unsaved.1);
}

#[cfg(unix)]
#[test]
fn a_link_that_moves_is_followed() {
    let mut folder = Folder::new(&[("one/a.py", ""), ("two/a.py", "")]);
    folder.link("current", "one");
    assert_eq!(folder.id("current/a.py"), folder.id("one/a.py"));
    fs::remove_file(folder.path("current")).unwrap();
    folder.link("current", "two");
    assert!(folder.store.disk_changed(&[folder.path("current")]).layout);
    assert_eq!(folder.id("current/a.py"), folder.id("two/a.py"));
}

const SOURCES: [&str; 5] = ["a.py", "main.py", "pkg/b.py", "pkg/main.py", "pkg/deep/c.py"];
const OTHERS: [(&str, &str); 5] = [
    (".gitignore", "b.py"),
    ("simvx.toml", "main = 'a.py'"),
    ("pkg/simvx.toml", ""),
    ("scenelens.toml", "exclude = ['deep']"),
    ("pkg/deep/scenelens.toml", "rules.a = 'off'"),
];

/// The texts and the layout, as a store sees them.
fn view(folder: &Folder, store: &Store) -> [String; 2] {
    let files = store.snapshot();
    let texts = SOURCES.map(|name| files.text(files.file_id(&folder.path(name))));
    let layout = SOURCES.map(|name| {
        let path = folder.path(name);
        let project = files.project(files.file_id(&path));
        let listed: Vec<_> = files.python_files(&project).iter().map(|&file| files.path(file)).collect();
        let entries = [&path, path.parent().unwrap()]
            .map(|path| files.entry(path.parent().unwrap(), path.file_name().unwrap().to_str().unwrap()));
        (project.root.clone(), project.main.clone(), project.settings.path.clone(), listed, entries)
    });
    [format!("{texts:?}"), format!("{layout:?}")]
}

#[test]
fn any_history_gives_the_view_of_a_fresh_store_and_moves_the_revisions() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut folder = Folder::new(&[]);
        let mut open = std::collections::BTreeMap::new();
        for step in 0..40 {
            let (before, earlier) = (view(&folder, &folder.store), folder.store.snapshot());
            let (source, text) = (random.choice(SOURCES).unwrap(), random.u8(..3).to_string());
            let (other, other_text) = random.choice(OTHERS).unwrap();
            let changed = match random.u8(..9) {
                0 if random.u8(..3) == 0 => {
                    let text = format!("main = '{source}'");
                    folder.store.open(folder.id("simvx.toml"), &text);
                    open.insert("simvx.toml", text);
                    None
                }
                0 => {
                    folder.store.open(folder.id(source), &text);
                    open.insert(source, text);
                    None
                }
                1 | 2 => {
                    let source = if random.u8(..3) == 0 { "simvx.toml" } else { source };
                    folder.store.close(folder.id(source));
                    open.remove(source);
                    None
                }
                3..=5 => {
                    let (name, text) = if random.bool() { (source, &*text) } else { (other, other_text) };
                    folder.write(name, text);
                    Some(name)
                }
                6 | 7 => random.choice([source, other]).filter(|name| fs::remove_file(folder.path(name)).is_ok()),
                _ => fs::remove_dir_all(folder.path("pkg")).ok().map(|()| "pkg"),
            };
            match changed {
                Some(name) if random.bool() => drop(folder.store.disk_changed(&[folder.path(name)])),
                Some(_) => drop(folder.store.rescan()),
                None => {}
            }

            let mut fresh = Store::new(Options::default());
            for (name, text) in &open {
                fresh.open(fresh.file_id(&folder.path(name)), text);
            }
            let (after, now) = (view(&folder, &folder.store), folder.store.snapshot());
            assert_eq!(after, view(&folder, &fresh), "seed {seed}, step {step}");
            assert!(after == before || now.revision() != earlier.revision(), "seed {seed}, step {step}");
            assert!(
                after[1] == before[1] || now.layout_revision() != earlier.layout_revision(),
                "seed {seed}, step {step}"
            );
        }
    }
}
