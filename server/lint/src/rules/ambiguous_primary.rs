use model::{LaunchKind, PrimaryFault, PrimaryProblem};

use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::launches::{class_name, listed, proof};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "ambiguous-primary",
    summary: "A file given to `load_scene` has several scene classes",
    severity: Severity::Error,
    explanation: "
`load_scene` needs exactly one class that has a recognised base and an `__init__` or a `Property` of its own. With more
it raises `AmbiguousSceneError`, or `ValueError` for a folder. A class named after the file gets no preference, and
private and nested classes count.

The rule applies only to known arguments of `load_scene`, and only if the file parses.
",
    fix: None,
    example: Example {
        bad: &[
            ("simvx.toml", "main = \"main.py\""),
            (
                "main.py",
                r#"
from simvx.core import Node
from simvx.core.scene_io import load_scene


class Main(Node):
    def on_ready(self):
        self.add_child(load_scene("levels/vault.py"))
"#,
            ),
            (
                "levels/vault.py",
                r#"
from simvx.core import Node2D


class Coin(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)


class Vault(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Coin())
"#,
            ),
        ],
        good: &[
            (
                "levels/coin.py",
                r#"
from simvx.core import Node2D


class Coin(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
"#,
            ),
            (
                "levels/vault.py",
                r#"
from coin import Coin
from simvx.core import Node2D


class Vault(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Coin())
"#,
            ),
        ],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    if let Some(PrimaryFault { launch, problem: PrimaryProblem::Ambiguous(classes) }) =
        context.session.scene_fault(context.file)
    {
        findings.report(class_name(context, classes[0].1), || {
            let error = if launch.kind == LaunchKind::SceneFolder { "ValueError" } else { "AmbiguousSceneError" };
            Finding::new(format!(
                "`load_scene` raises {error}: each of {} passes as the scene class, whatever the file is called. Move all \
                 but one to another file. {}",
                listed(&classes),
                proof(context, &launch, true),
            ))
        });
    }
}
