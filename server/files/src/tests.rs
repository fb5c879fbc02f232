//! The store against real folders.

mod discovery;
mod freshness;
mod projects;
mod reading;
mod watching;

use std::fs;
use std::path::{Path, PathBuf};

use crate::{FileId, Options, Store};

struct Folder {
    root: PathBuf,
    store: Store,
    _temporary: tempfile::TempDir,
}

impl Folder {
    fn new(files: &[(&str, &str)]) -> Folder {
        let temporary = tempfile::tempdir().unwrap();
        // Deep enough that nothing in the system's temporary folder marks a project's root.
        let root = dunce::canonicalize(temporary.path()).unwrap().join("a").join("b").join("my game é#[1]");
        fs::create_dir_all(&root).unwrap();
        let folder = Folder { root, store: Store::new(Options::default()), _temporary: temporary };
        for (path, text) in files {
            folder.write(path, text);
        }
        folder
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative).components().collect()
    }

    fn id(&self, relative: &str) -> FileId {
        self.store.file_id(&self.path(relative))
    }

    fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[cfg(unix)]
    fn link(&self, link: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(link)).unwrap();
    }

    fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap().to_str().unwrap().replace('\\', "/")
    }

    /// The Python files of the project that holds `file`.
    fn python_files(&self, file: &str) -> Vec<String> {
        let files = self.store.snapshot();
        files.python_files(&files.project(self.id(file))).iter().map(|&id| self.relative(&files.path(id))).collect()
    }
}
