use super::editor::Kind;
use super::fixes::name_the_argument;
use super::report::report;
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "absolute-path-baked",
    summary: "The editor's save replaces a computed path with this machine's absolute path",
    severity: Severity::Warning,
    explanation: "
A save overwrites a `Texture(...)`, `AudioClip(...)` or `Path(...)` argument with the value that it holds, with no
edit and no message. A path worked out from `__file__` becomes an absolute path, and the scene then loads on no other
machine. A name, or a path expression passed by itself, is kept.

It is a warning in the project's scenes and a hint elsewhere: see [Saving in the editor](../saving.md).
",
    fix: Some(
        "
Moves the value to a variable. Safe.
",
    ),
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from pathlib import Path

from simvx.core import Node2D, Sprite2D, Texture


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Sprite2D(texture=Texture(Path(__file__).parent / "sky.png")))
"#,
            ),
            ("sky.png", "(a picture)"),
            (
                "simvx.toml",
                r#"
main = "main.py"
"#,
            ),
        ],
        good: &[(
            "main.py",
            r#"
from pathlib import Path

from simvx.core import Node2D, Sprite2D


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Sprite2D(texture=Path(__file__).parent / "sky.png"))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(
        context,
        findings,
        Kind::AbsolutePath,
        |hazard| hazard.argument_span(),
        |hazard| {
            Finding::new(
                "The editor's save replaces this expression with an absolute path, even if nothing was edited, \
             so the scene will load only on this machine.",
            )
            .with_fixes(name_the_argument(hazard))
        },
    );
}
