use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::launches::{proof, shown};
use crate::rule::{Example, Rule};

const MAX_LINKS_SHOWN: usize = 6;

pub static RULE: Rule = Rule {
    code: "import-cycle",
    summary: "Modules import names from each other before those names exist",
    severity: Severity::Error,
    explanation: "
`from module import name` raises `ImportError` when that module is still running its own imports and has not yet defined
the name. The rule reports the import that raises, once in each file, if the cycle fails whichever of its modules is
imported first, or fails in the order that the `main` of `simvx.toml` or a known argument of `load_scene` gives.

A cycle that works is not reported: one with a plain `import module`, or whose import is in a function, under
`TYPE_CHECKING`, or below the names that the other side needs. Nor is one whose imports reach over 256 modules, or a file
that neither uses the engine nor is imported by a proved launch.
",
    fix: None,
    example: Example {
        bad: &[("player.py", r#"
from simvx.core import Node2D

from enemy import Enemy


class Player(Node2D):
    def rival(self):
        return Enemy()
"#),("enemy.py", r#"
from simvx.core import Node2D

from player import Player


class Enemy(Node2D):
    def rival(self):
        return Player()
"#),],
        good: &[("player.py", r#"
from simvx.core import Node2D

import enemy


class Player(Node2D):
    def rival(self):
        return enemy.Enemy()
"#),("enemy.py", r#"
from simvx.core import Node2D

import player


class Enemy(Node2D):
    def rival(self):
        return player.Player()
"#),],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let (session, file) = (context.session, context.file);
    let is_ours = |_: &_| context.analysis.uses_engine() || session.is_launched(file);
    let Some(cycle) = session.import_cycle(file).filter(is_ours) else { return };
    findings.report(context.document.absolute(cycle.statement, cycle.span), || {
        let name_of = |file| format!("`{}`", shown(context, &session.files().path(file)));
        let source = name_of(cycle.chain[0]);
        let mut links: Vec<_> = cycle.chain.iter().map(|file| name_of(*file)).collect();
        if links.len() > MAX_LINKS_SHOWN {
            links.splice(MAX_LINKS_SHOWN - 2..links.len() - 1, ["...".to_owned()]);
        }
        let when = match &cycle.launch {
            Some(launch) => proof(context, launch, *launch.target == *session.files().path(file)),
            None => "The cycle fails whichever module is imported first.".to_owned(),
        };
        Finding::new(format!(
            "This import cycle raises ImportError: {source} has not yet defined `{}` ({} -> {source}). {when}",
            cycle.name,
            links.join(" -> "),
        ))
    });
}
