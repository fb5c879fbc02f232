//! Temporary projects, and the real binary run inside them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The binary, untouched by the environment that the tests run in.
pub fn scenelens() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scenelens"));
    for variable in ["VIRTUAL_ENV", "CONDA_PREFIX", "SCENELENS_LOG", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
        command.env_remove(variable);
    }
    command
}

/// A folder that is deleted on drop.
pub struct TempProject {
    root: PathBuf,
    _folder: tempfile::TempDir,
}

impl TempProject {
    /// `files` are relative paths with their text.
    pub fn new(files: &[(&str, &str)]) -> TempProject {
        let folder = tempfile::tempdir().unwrap();
        // Deep enough that a stray `main.py` in the system's temporary folder is never taken for the project's.
        let root = dunce::canonicalize(folder.path()).unwrap().join("a").join("b").join("game");
        fs::create_dir_all(&root).unwrap();
        let project = TempProject { root, _folder: folder };
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    /// Absolute and free of symlinks.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative).components().collect()
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// The binary with this project as its working directory.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = scenelens();
        command.args(arguments).current_dir(self.root()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let code = output.status.code().unwrap_or_else(|| panic!("{command:?} ended with {}: {stderr}", output.status));
        Run { code, stdout, stderr }
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }
}
