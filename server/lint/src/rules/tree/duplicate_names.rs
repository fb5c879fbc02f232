use model::uses::{Ambiguity, Lookup, LookupKind, Place};
use rustc_hash::FxHashSet;
use syntax::Edit;
use syntax::ast::StatementKind;

use super::places::{needs_no_escape, node, site, title};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use edit::CallSite;

pub static RULE: Rule = Rule {
    code: "duplicate-names",
    summary: "A lookup picks one of several siblings with the same name",
    severity: Severity::Warning,
    explanation: "
The engine never makes names unique, and a node with no name is named after its class. Among siblings that share a name, a
path reaches only the last, and `find` and `expect` only the first.

Shared names are reported only where they are looked up. `find_all`, and a `find` that is only a condition, are left alone.
",
    fix: Some(
        "
Numbers the siblings that the lookup does not reach, when each has a constructor call of its own in the file. Unsafe,
because the lookup may have been meant for one of those.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Oven(Node2D):
    def on_ready(self):
        self.add_child(Timer(duration=5.0))
        self.add_child(Timer(duration=60.0))
        self["Timer"].start()
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Oven(Node2D):
    def on_ready(self):
        self.add_child(Timer(name="Preheat", duration=5.0))
        self.add_child(Timer(name="Bake", duration=60.0))
        self["Preheat"].start()
"#,
        )],
    },
    check,
};

const MAX_RENAMED: usize = 8;

fn check(context: &Context, findings: &mut Findings) {
    let uses = context.analysis.uses();
    let mut seen = FxHashSet::default();
    for Ambiguity { lookup, twins } in &uses.ambiguities {
        let lookup = &uses.lookups[*lookup];
        let is_ours = |source: &model::Source| [lookup.text.written.at, lookup.text.written.origin].contains(source);
        let Some(source) = site(context, lookup).filter(|source| is_ours(source) && seen.insert(*source)) else {
            continue;
        };
        if lookup.kind == LookupKind::Find && is_condition(context, source) {
            continue;
        }
        findings.report(context.span(source), || {
            let parent = Place { node: node(context, twins[0]).parent.unwrap_or_default(), ..twins[0] };
            let which = if lookup.kind.is_path() { "last" } else { "first" };
            let (owner, count, name) = (title(context, parent), twins.len(), title(context, twins[0]));
            Finding::new(format!("{owner} has {count} children named {name}, and this finds only the {which}."))
                .with_fixes(
                    number(context, lookup, twins).map(|edits| Fix::new("Rename the others", Safety::Unsafe, edits)),
                )
        });
    }
}

/// Whether the call that takes this argument only asks if there is such a node.
fn is_condition(context: &Context, argument: model::Source) -> bool {
    use syntax::ast::ExprKind::{And, Compare, Conditional, Or, Unary};
    let is_it = |expr: &syntax::ast::Expr| {
        expr.as_call().is_some_and(|call| call.arguments.iter().any(|given| given.value.span == argument.span))
    };
    let kind = context.kind(argument.statement);
    let mut found = match kind {
        StatementKind::If(test) | StatementKind::Elif(test) | StatementKind::While(test) => is_it(test),
        StatementKind::Assert(operands) => operands.iter().any(is_it),
        _ => false,
    };
    kind.walk(&mut |expr| match &expr.kind {
        And(_) | Or(_) | Unary(..) | Compare(..) => expr.children(&mut |operand| found |= is_it(operand)),
        Conditional(operands) => found |= is_it(&operands[0]),
        _ => {}
    });
    found
}

fn number(context: &Context, lookup: &Lookup, twins: &[Place]) -> Option<Vec<Edit>> {
    let sources: FxHashSet<_> = twins.iter().take(MAX_RENAMED).map(|twin| node(context, *twin).built.source).collect();
    let (scene, first) = (&context.analysis.scenes()[twins[0].scene], node(context, twins[0]));
    let name = first.name.as_ref().filter(|name| sources.len() == twins.len() && needs_no_escape(name))?;
    let is_free = |name: &String| first.parent.is_some_and(|parent| scene.find_all(parent, name, true).is_empty());
    let names = (2..).map(|number| format!("{name}{number}")).filter(is_free);
    let others = twins.iter().filter(|twin| !lookup.reached.contains(twin)).map(|twin| node(context, *twin));
    let rename = |(twin, name): (&model::SceneNode, String)| {
        let built = Some(twin.built.source).filter(|built| built.file == context.file)?;
        let call = CallSite::at(context.document, built.statement, built.span)?;
        let is_open = twin.value("name").is_none() && twin.class.as_ref()?.is_engine();
        let is_given_here = call.keyword("name").is_some() && twin.value("name")?.assigned.is_none();
        (is_open || is_given_here).then(|| call.set_keyword("name", &format!("\"{name}\"")))
    };
    others.zip(names).map(rename).collect()
}
