use model::{ImportCause, LaunchKind};

use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::launches::{proof, respell};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "relative-import",
    summary: "A relative import has no package to start from",
    severity: Severity::Error,
    explanation: "
The import raises `ImportError`. A file given to `load_scene`, the file that `simvx run` starts, and a module imported by
bare name from the main file's folder belong to no package, even when their folder has an `__init__.py`. A folder scene
is a package, and a scene's neighbours share one, but the dots cannot climb out of either.

The rule applies to the `main` of `simvx.toml`, to known arguments of `load_scene`, and to the files that those import.
It is silent when the import is under a condition or its error is caught.
",
    fix: Some("
Imports the same module by bare name, or by its dotted path from the main file's folder. Safe when the module is beside
the file, every proved launch fails on the import, and the file is neither a script nor beside an `__init__.py`.
"),
    example: Example {
        bad: &[("simvx.toml", "main = \"main.py\""),("main.py", r#"
from simvx.core import Node
from simvx.core.scene_io import load_scene


class Main(Node):
    def on_ready(self):
        self.add_child(load_scene("levels/glacier.py"))
"#),("levels/weather.py", "GUST_SECONDS = 4.0"),("levels/glacier.py", r#"
from simvx.core import Node2D

from . import weather


class Glacier(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.gust = weather.GUST_SECONDS
"#),],
        good: &[("levels/glacier.py", r#"
from simvx.core import Node2D

import weather


class Glacier(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.gust = weather.GUST_SECONDS
"#),],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for failure in context.session.import_failures(context.file) {
        let reason = match (&failure.cause, failure.launch.kind) {
            (ImportCause::NoPackage, _) if !failure.is_target => {
                "this module is imported by bare name, so it has no package"
            }
            (ImportCause::NoPackage, LaunchKind::SceneFile) => "a file scene has no package",
            (ImportCause::NoPackage, _) => "the file that `simvx run` starts has no package",
            (ImportCause::BeyondPackage, _) => "the dots climb out of the top package",
            _ => continue,
        };
        findings.report(context.document.absolute(failure.statement, failure.span), || {
            let proof = proof(context, &failure.launch, failure.is_target);
            Finding::new(format!("This raises ImportError: {reason}. {proof}")).with_fixes(respell(context, &failure))
        });
    }
}
