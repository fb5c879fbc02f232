//! Any snapshot is refused, or is compared with its scene and written into it, and the scene then still parses.

#![no_main]

use std::cell::RefCell;

use files::{FileId, Options, Store};
use model::{Cache, LIVE_FOLDER, Session};
use tempfile::TempDir;

struct Game {
    _folder: TempDir,
    store: Store,
    cache: Cache,
    scene: FileId,
    snapshot: FileId,
}

impl Game {
    fn new() -> Game {
        let (folder, store) = (TempDir::new().unwrap(), Store::new(Options::default()));
        let (scene, live) = (folder.path().join("cave.py"), folder.path().join(LIVE_FOLDER));
        std::fs::create_dir_all(&live).unwrap();
        std::fs::write(folder.path().join("simvx.toml"), "").unwrap();
        std::fs::write(&scene, include_str!("../cave.py")).unwrap();
        std::fs::write(live.join("cave.py.json"), "").unwrap();
        let (scene, snapshot) = (store.file_id(&scene), store.file_id(&live.join("cave.py.json")));
        Game { _folder: folder, store, cache: Cache::default(), scene, snapshot }
    }

    fn sync(&mut self, snapshot: &str) {
        self.store.open(self.snapshot, snapshot);
        let files = self.store.snapshot();
        let session = Session::new(&self.cache, &files);
        let links = live::links(&session, self.scene);
        assert_eq!(links.len(), 1);
        if let Ok((written, _)) = live::sync_all(&session, self.scene, &links) {
            assert_eq!(written.first_error(), None, "{}", written.text());
        }
    }
}

thread_local!(static GAME: RefCell<Game> = RefCell::new(Game::new()));

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(text) = str::from_utf8(data) {
        GAME.with_borrow_mut(|game| game.sync(text));
    }
});
