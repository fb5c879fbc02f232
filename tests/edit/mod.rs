//! The source editor, on written cases and on random scenes.

mod cases;
mod primitives;
mod random;

use edit::{Editor, NodeId};
use files::{FileId, Options, Snapshot, Store};
use model::{Cache, Session, Stage, Value};

use crate::support::TempProject;

/// A folder whose `scene.py` is being edited.
struct Bench {
    project: TempProject,
    files: Snapshot,
    file: FileId,
    cache: Cache,
}

impl Bench {
    fn new(project: TempProject) -> Bench {
        let files = Store::new(Options { python: None }).snapshot();
        Bench { file: files.file_id(&project.path("scene.py")), project, files, cache: Cache::default() }
    }

    fn editor(&self) -> Result<Editor<'_>, edit::Refusal> {
        Editor::open(&self.cache, &self.files, self.file, "Main", Stage::Ready)
    }

    /// The scene's file with the editor's edits made.
    fn edited(&self, editor: &Editor) -> String {
        let text = syntax::apply_edits(&self.files.text(self.file).unwrap(), &editor.edits());
        assert_eq!(text, editor.document().text());
        text
    }
}

/// A path from the root, which is `.`.
fn node(editor: &Editor, path: &str) -> NodeId {
    let found = editor.scene().lookup(0, path.trim_start_matches('.')).end.found();
    editor.id(found.unwrap_or_else(|| panic!("no node at {path}")))
}

fn value(expression: &str) -> Value {
    let text = format!("from pathlib import Path\nfrom simvx.core import *\nVALUE = {expression}\n");
    let bench = Bench::new(TempProject::new(&[("scene.py", &text)]));
    Session::new(&bench.cache, &bench.files).module(bench.file).unwrap().global("VALUE").unwrap().clone()
}
