use model::FaultKind;

use crate::arguments::expression_at;
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::alternatives;

pub static RULE: Rule = Rule {
    code: "abstract-class",
    summary: "A class with abstract methods is instantiated",
    severity: Severity::Error,
    explanation: "
Python raises `TypeError` when a class that derives from `ABC` is called while it still has an abstract method.
",
    fix: None,
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from abc import ABC, abstractmethod

from simvx.core import Node2D


class Enemy(Node2D, ABC):
    @abstractmethod
    def attack(self): ...


class Slime(Enemy):
    pass


class Cave(Node2D):
    def on_ready(self):
        self.add_child(Slime())
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from abc import ABC, abstractmethod

from simvx.core import Node2D


class Enemy(Node2D, ABC):
    @abstractmethod
    def attack(self): ...


class Slime(Enemy):
    def attack(self):
        print("Splat")


class Cave(Node2D):
    def on_ready(self):
        self.add_child(Slime())
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        let FaultKind::AbstractClass { class } = &fault.kind else { continue };
        // Through `cls` or `type(self)`, the call builds a subclass.
        let is_named = || expression_at(context, fault.source).is_some_and(|callee| context.names_class(callee, class));
        if context.session.is_subclassed(class) && !is_named() {
            continue;
        }
        findings.report(context.span(fault.source), || {
            let missing = alternatives(class.abstract_methods().iter().map(|method| format!("`{method}`")));
            let class = &class.name;
            Finding::new(format!(
                "`{class}` is abstract, so the call raises TypeError. It does not implement {missing}."
            ))
        });
    }
}
