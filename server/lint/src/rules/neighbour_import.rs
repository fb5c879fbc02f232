use model::{ImportCause, LaunchKind};

use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::launches::{proof, respell, shown};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "neighbour-import",
    summary: "A module of the project is out of reach of a bare import",
    severity: Severity::Error,
    explanation: "
The import raises `ModuleNotFoundError`. A bare name is looked for in these places, besides installed packages:

| Launch | Searched |
|---|---|
| `simvx run` | The main file's folder |
| A file given to `load_scene` | That, and modules and packages with an `__init__.py` beside the file |
| A folder given to `load_scene` | The main file's folder only: the scene's own files are imported relatively |

The rule applies to the `main` of `simvx.toml`, to known arguments of `load_scene`, and to the files that those import.
It is silent when the import is under a condition or its error is caught, when the name is that of a standard, installed
or declared package, and when the project's code uses `sys.path` or `sys.modules`.
",
    fix: Some("
Imports the same module relatively, or by its dotted path from the main file's folder. Safe when the module is beside the
file, every proved launch fails on the import, and the file is not also a script.
"),
    example: Example {
        bad: &[("simvx.toml", "main = \"main.py\""),("main.py", r#"
from simvx.core import Node
from simvx.core.scene_io import load_scene


class Main(Node):
    def on_ready(self):
        self.add_child(load_scene("levels/docks"))
"#),("levels/docks/cargo.py", "BARRELS = 3"),("levels/docks/__init__.py", r#"
from simvx.core import Node2D

from cargo import BARRELS


class Docks(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.barrels = BARRELS
"#),],
        good: &[("levels/docks/__init__.py", r#"
from simvx.core import Node2D

from .cargo import BARRELS


class Docks(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.barrels = BARRELS
"#),],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for failure in context.session.import_failures(context.file) {
        let ImportCause::OutOfReach(home) = &failure.cause else { continue };
        findings.report(context.document.absolute(failure.statement, failure.span), || {
            let (name, launch) = (&failure.name, &failure.launch);
            let place = match shown(context, home) {
                root if root.is_empty() => "the project's root".to_owned(),
                folder => format!("`{folder}`"),
            };
            let reason = match launch.kind {
                LaunchKind::SceneFolder if home.starts_with(&launch.target) => {
                    "a folder scene cannot import its own files by bare name".to_owned()
                }
                LaunchKind::SceneFile if launch.target.parent() == Some(home) => {
                    format!("the folder `{name}` has no `__init__.py`, so it is not found beside a scene")
                }
                _ => format!("`{name}` is in {place}, which is not searched"),
            };
            Finding::new(format!(
                "This raises ModuleNotFoundError: {reason}. {}",
                proof(context, launch, failure.is_target)
            ))
            .with_fixes(respell(context, &failure))
        });
    }
}
