use std::fs;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use super::Folder;
use crate::watch::Message;
use crate::{Options, Snapshot, Staleness, Store, WatchError};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

struct Watching {
    folder: Folder,
    news: Receiver<Result<Staleness, WatchError>>,
}

impl Watching {
    fn new(files: &[(&str, &str)]) -> Watching {
        let ((store, watcher), (sender, news)) = (Store::watched(Options::default()), channel());
        std::thread::spawn(move || watcher.for_each(|it| _ = sender.send(it)));
        let mut folder = Folder::new(files);
        folder.store = store;
        Watching { folder, news }
    }

    fn until(&mut self, what: &str, holds: impl Fn(&Folder, &Snapshot) -> bool) {
        while !holds(&self.folder, &self.folder.store.snapshot()) {
            let news = self.news.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("never saw {what}"));
            self.folder.store.catch_up(news.unwrap());
        }
    }
}

const FILES: [&str; 7] =
    ["a.py", "pkg/b.py", "pkg/deep/c.py", "art/x.png", "art/big/y.png", ".simvx/live/a.py.json", "scenelens.toml"];
const FOLDERS: [&str; 5] = ["pkg", "pkg/deep", "art", "art/big", ".simvx"];

fn view(folder: &Folder, files: &Snapshot) -> String {
    let texts = FILES.map(|name| files.text(files.file_id(&folder.path(name))));
    let listings = FOLDERS.map(|name| files.listing(&folder.path(name)));
    let project = files.project(files.file_id(&folder.path("a.py")));
    let listed: Vec<_> = files.python_files(&project).iter().map(|&file| files.path(file)).collect();
    format!("{texts:?} {listings:?} {listed:?} {:?}", project.settings.path)
}

#[test]
fn any_history_on_disk_ends_in_the_view_of_a_fresh_store() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut watching = Watching::new(&[("simvx.toml", "")]);
        view(&watching.folder, &watching.folder.store.snapshot());
        for step in 0..25 {
            let folder = &watching.folder;
            for _ in 0..random.u8(1..4) {
                let [file, other] = [(); 2].map(|()| random.choice(FILES).unwrap());
                let [from, to] = [(); 2].map(|()| folder.path(random.choice(FOLDERS).unwrap()));
                match random.u8(..8) {
                    0 => drop(fs::remove_file(folder.path(file))),
                    1 => drop(fs::remove_dir_all(from)),
                    2 => drop(fs::rename(from, to)),
                    3 => drop(fs::rename(folder.path(file), folder.path(other))),
                    _ => folder.write(file, format!("# {}", random.u8(..3))),
                }
            }
            let fresh = view(folder, &Store::new(Options::default()).snapshot());
            watching.until(&format!("seed {seed}, step {step}: {fresh}"), |folder, files| view(folder, files) == fresh);
        }
    }
}

#[test]
fn renames_are_paired_and_followed_through_folders() {
    let mut watching = Watching::new(&[("art/old.png", ""), ("art/seen.png", ""), ("simvx.toml", "")]);
    let has = |path: &'static str, name: &'static str| {
        move |folder: &Folder, files: &Snapshot| files.listing(&folder.path(path)).get(name).is_some()
    };
    watching.until("the start", has("", "art"));
    watching.until("the start", has("art", "old.png"));
    // Once a change has been seen, the watches are in place.
    watching.folder.write("art/new", "");
    watching.until("a new file", has("art", "new"));

    let path = |name| watching.folder.path(name);
    let (old, moved) = (path("art/old.png"), path("images/hero.png"));
    fs::rename(&old, path("art/hero.png")).unwrap();
    fs::rename(path("art"), path("images")).unwrap();
    watching.until("both renames", |_, files| files.moved_to(&old).as_ref() == Some(&moved));
}

#[test]
fn an_overflow_compares_everything() {
    let mut watching = Watching::new(&[("a.py", "1")]);
    let (files, file) = (watching.folder.store.snapshot(), watching.folder.id("a.py"));
    // A write through a link elsewhere gives no event in the file's own folder.
    let link = watching.folder.root.with_file_name("link");
    fs::hard_link(watching.folder.path("a.py"), &link).unwrap();
    files.text(file).unwrap();
    watching.news.recv_timeout(PATIENCE).expect("the first comparison").unwrap();
    fs::write(link, "2").unwrap();

    let overflow = notify::Event::new(notify::EventKind::Other).set_flag(notify::event::Flag::Rescan);
    files.disk.watched.as_ref().unwrap().sender.send(Message::Event(Ok(overflow))).unwrap();
    watching.until("the new text", |_, files| &*files.text(file).unwrap() == "2");
}

#[test]
fn work_is_stale_only_when_what_it_read_has_changed() {
    let mut folder = Folder::new(&[("a.py", ""), ("b.py", ""), ("art/x.png", ""), ("simvx.toml", "")]);
    let (a, b, art) = (folder.id("a.py"), folder.id("b.py"), folder.path("art"));
    let record = |files: &Snapshot| {
        [
            files.record(|files| drop(files.text(a))).1,
            files.record(|files| drop(files.document(b))).1,
            files.record(|files| drop(files.listing(&art))).1,
            files.record(|files| drop(files.python_files(&files.project(a)))).1,
        ]
    };
    let write = |name: &'static str| {
        move |folder: &mut Folder| {
            folder.write(name, "1");
            folder.store.disk_changed(&[folder.path(name)]);
        }
    };
    type Change<'a> = &'a dyn Fn(&mut Folder);
    let cases: [(Change, [bool; 4]); 8] = [
        (&write("a.py"), [false, true, true, false]),
        (&write("a.py"), [true; 4]),
        (&write("art/y.png"), [true, true, false, true]),
        (&write("art/y.png"), [true; 4]),
        (&|folder| folder.store.open(b, ""), [true; 4]),
        (&|folder| folder.store.replace(b, "2"), [true, false, true, false]),
        (&|folder| folder.store.close(b), [true, false, true, false]),
        (&write("c.py"), [false; 4]),
    ];
    for (index, (change, expected)) in cases.into_iter().enumerate() {
        let reads = record(&folder.store.snapshot());
        change(&mut folder);
        assert_eq!(reads.map(|reads| reads.are_current(&folder.store.snapshot())), expected, "case {index}");
    }
}
