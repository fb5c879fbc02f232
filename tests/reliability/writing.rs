//! Whatever stops a command that writes, each file is the old one or the new one, whole, with its permissions.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::json;

use super::effort;
use crate::support::TempProject;

const MODE: u32 = 0o640;
const WRITERS: [&[&str]; 3] = [&["check", "--fix"], &["format"], &["sync"]];

/// A scene that each of the writers changes, reached through a link.
struct Scene {
    project: TempProject,
    old: String,
    arguments: Vec<&'static str>,
}

impl Scene {
    fn new(writer: &[&'static str]) -> Scene {
        let old =
            "from simvx.core import Node, Timer\n\n\nclass Level(Node):\n    def __init__(self, **kwargs):\n        \
                   super().__init__(**kwargs)\n        self.add_child(Timer(name='Bell',duration=2.0))\n\n    \
                   def on_update(self, dt):\n        Timer(duraton=1.0)\n"
                .to_owned()
                + &"# A line that makes the file many blocks long.\n".repeat(2_000);
        let scene = Scene { project: TempProject::new(&[]), old, arguments: [writer, &["link.py"]].concat() };
        symlink("level.py", scene.project.path("link.py")).unwrap();
        scene.reset(MODE);
        scene
    }

    fn reset(&self, mode: u32) {
        let snapshot = json!({"version": 1, "scene": "level.py", "nodes": [
            {"id": 1, "class": "Level", "name": "Level", "children": [2]},
            {"id": 2, "class": "Timer", "name": "Bell", "parent": 1, "values": {"duration": 2.0},
             "current": {"values": {"duration": 3.0}}},
        ]});
        self.project.write(".simvx/live/level.py.json", snapshot.to_string());
        _ = fs::remove_file(self.project.path("level.py"));
        self.project.write("level.py", &self.old);
        fs::set_permissions(self.project.path("level.py"), Permissions::from_mode(mode)).unwrap();
    }

    fn command(&self) -> Command {
        let mut command = self.project.command(&self.arguments);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn text(&self, mode: u32) -> String {
        assert!(self.project.path("link.py").is_symlink());
        assert_eq!(fs::metadata(self.project.path("level.py")).unwrap().permissions().mode() & 0o777, mode);
        self.project.read("level.py")
    }

    fn keeps_its_snapshot(&self) -> bool {
        self.project.path(".simvx/live/level.py.json").exists()
    }
}

#[test]
fn a_writer_that_is_killed_or_has_rivals_leaves_a_whole_file() {
    let mut random = fastrand::Rng::with_seed(2);
    for scene in WRITERS.map(Scene::new) {
        let start = Instant::now();
        scene.command().status().unwrap();
        let (duration, new) = (start.elapsed(), scene.text(MODE));
        assert_ne!(new, scene.old, "{:?}", scene.arguments);
        for _ in 0..3 * effort() {
            scene.reset(MODE);
            let mut writer = scene.command().spawn().unwrap();
            std::thread::sleep(duration.mul_f64(0.5 + 0.6 * random.f64()));
            writer.kill().unwrap();
            writer.wait().unwrap();
            let text = scene.text(MODE);
            assert!(text == new || text == scene.old && scene.keeps_its_snapshot(), "{:?}", scene.arguments);
        }
        scene.reset(MODE);
        let rivals = [(); 4].map(|()| scene.command().spawn().unwrap());
        rivals.into_iter().for_each(|mut rival| drop(rival.wait()));
        assert!(scene.text(MODE) == new, "{:?}", scene.arguments);
    }
}

/// A limit on the size of files stops the write in its middle: with a signal, or if that is ignored, as a full disk does.
#[test]
fn a_write_that_is_cut_short_loses_nothing() {
    for scene in WRITERS.map(Scene::new) {
        for (trap, code) in [("trap '' XFSZ;", Some(2)), ("", None)] {
            let script = format!("{trap} ulimit -c 0; ulimit -f 16; exec \"$@\"");
            let mut shell = Command::new("sh");
            shell.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_scenelens")]).args(&scene.arguments);
            let output = shell.current_dir(scene.project.root()).output().unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), code, "{:?}: {stderr}", scene.arguments);
            assert!(scene.text(MODE) == scene.old && scene.keeps_its_snapshot());
            if code.is_some() {
                assert!(stderr.contains("cannot be written: File too large"), "{stderr}");
                assert_eq!(scene.project.root().read_dir().unwrap().count(), 3, "a temporary file is left");
            }
        }
    }
}

#[test]
fn a_read_only_file_is_left_with_a_message() {
    for scene in WRITERS.map(Scene::new) {
        scene.reset(0o440);
        let run = scene.project.run(&scene.arguments);
        assert!(run.code == 2 && run.stderr.contains("read-only"), "{run:?}");
        assert!(scene.text(0o440) == scene.old && scene.keeps_its_snapshot());
    }
}
