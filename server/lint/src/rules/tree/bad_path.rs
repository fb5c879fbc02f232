use model::uses::{Absence, End, Lookup, LookupKind, Place};

use super::places::{literal, misses, needs_no_escape, node, title};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::{Guesses, question};
use edit::replace;

pub static RULE: Rule = Rule {
    code: "bad-path",
    summary: "A path or name that finds no node",
    severity: Severity::Error,
    explanation: "
`node_at(path)`, `node[path]` and `expect(name)` raise `NodeNotFound` when they miss. `find(name)` gives `None`, so it is
reported only where a dot follows the call. The values of `NodePath` properties are checked too.

A miss is reported only when no code in reach can add a node of that name there: see [Node paths](../paths.md). A lookup
with a default, or under a handler for `KeyError`, is left alone.
",
    fix: Some(
        "
Corrects a misspelt name, which is safe when it is one slip away from exactly one child. Otherwise offers the path of a
node elsewhere that has the name, which also undoes Godot's `$Name`, `%Name`, `./` and `/root/`.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import CanvasLayer, Label, Node2D


class Pinball(Node2D):
    def on_ready(self):
        panel = self.add_child(CanvasLayer(name="Panel"))
        panel.add_child(Label(name="Balls"))

    def on_update(self, dt):
        self["Panel/Ball"].text = "3"
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import CanvasLayer, Label, Node2D


class Pinball(Node2D):
    def on_ready(self):
        panel = self.add_child(CanvasLayer(name="Panel"))
        panel.add_child(Label(name="Balls"))

    def on_update(self, dt):
        self["Panel/Balls"].text = "3"
"#,
        )],
    },
    check,
};

const MAX_ELSEWHERE: usize = 3;

fn check(context: &Context, findings: &mut Findings) {
    let uses = context.analysis.uses();
    for (span, lookup) in misses(context, uses, Absence::Always) {
        let (End::Missing(parent), Some((at, name))) = (lookup.end, lookup.unreached()) else { continue };
        if !may_start_elsewhere(context, lookup) {
            findings.report(span, || describe(context, lookup, parent, (at, name)));
        }
    }
}

/// A user's class decides what its own `NodePath` is relative to.
fn may_start_elsewhere(context: &Context, lookup: &Lookup) -> bool {
    let (Some(receiver), Some(path)) = (lookup.receiver, &lookup.text.value) else { return false };
    let scene = &context.analysis.scenes()[receiver.scene];
    let resolves = |start: usize| !matches!(scene.lookup(start, path).end, End::Missing(_) | End::AboveRoot);
    lookup.kind == LookupKind::Property
        && node(context, receiver).class.as_ref().is_none_or(|class| !class.is_engine())
        && (receiver.node == 0 || scene.lineage(receiver.node).any(resolves))
}

fn describe(context: &Context, lookup: &Lookup, parent: Place, (at, name): (usize, &str)) -> Finding {
    let (scene, text) = (&context.analysis.scenes()[parent.scene], lookup.text.value.as_deref().unwrap_or_default());
    let is_deep = !lookup.kind.is_path() && !lookup.is_direct;
    let below = |other: &usize| scene.lineage(*other).skip(1).any(|above| above == parent.node);
    let pool: Vec<usize> =
        if is_deep { (0..scene.nodes.len()).filter(below).collect() } else { node(context, parent).children.clone() };
    let mut names: Vec<&str> = pool.iter().filter_map(|node| scene.nodes[*node].name.as_deref()).collect();
    names.sort_unstable();
    names.dedup();
    let guesses = Guesses::of(name, &names);
    let mut options = elsewhere(context, lookup);
    if options.is_empty() || guesses.is_clear {
        let respell = |word: &&str| format!("{}{word}{}", &text[..at], &text[at + name.len()..]);
        let respelt: Vec<String> = guesses.words.iter().map(respell).collect();
        options.retain(|option| !respelt.contains(option));
        options.splice(..0, respelt);
    }
    let safety = Safety::when(guesses.is_clear && options.len() == 1);
    let relation = if is_deep { "descendant" } else { "child" };
    let outcome = match lookup.kind {
        LookupKind::Property => "this path leads nowhere",
        LookupKind::Find => "`find` gives `None`, and using it raises AttributeError",
        _ => "this raises NodeNotFound",
    };
    let mut message = format!("{} has no {relation} named `{name}`, so {outcome}.", title(context, parent));
    if lookup.text.written.at.file != context.file && lookup.text.written.origin.file != context.file {
        message = format!("This node looks up `{text}`. {message}");
    }
    if !lookup.kind.is_path() && name.contains('/') {
        message += " Only `node_at` and `node[...]` take a path.";
    }
    message += &question(options.iter().map(|option| format!("`{option}`")));
    let fixes = literal(context, lookup).into_iter().flat_map(|span| {
        let plain = options.iter().filter(|option| needs_no_escape(option));
        plain.map(move |option| Fix::new(format!("Change to `{option}`"), safety, [replace(span, option)]))
    });
    Finding::new(message).with_fixes(fixes)
}

/// What would reach the nodes that have the last name in the text.
fn elsewhere(context: &Context, lookup: &Lookup) -> Vec<String> {
    let (Some(from), Some(text)) = (lookup.receiver, &lookup.text.value) else { return Vec::new() };
    let scene = &context.analysis.scenes()[from.scene];
    let last = model::uses::segments(text).last().map_or("", |(_, name)| name.trim_start_matches(['$', '%']));
    if !lookup.kind.is_path() {
        let is_there = last != text && !scene.find_all(from.node, last, lookup.is_direct).is_empty();
        return is_there.then(|| last.to_owned()).into_iter().collect();
    }
    if lookup.is_direct {
        return Vec::new();
    }
    let above: Vec<usize> = scene.lineage(from.node).collect();
    let path_to = |target: usize| {
        let down: Vec<usize> = scene.lineage(target).take_while(|node| !above.contains(node)).collect();
        let fork = scene.nodes[*down.last()?].parent;
        let up = above.iter().take_while(|node| Some(**node) != fork).map(|_| Some(".."));
        let names = up.chain(down.iter().rev().map(|node| scene.nodes[*node].name.as_deref()));
        let path = names.collect::<Option<Vec<_>>>()?.join("/");
        (path != *text && scene.lookup(from.node, &path).end == End::Found(target)).then_some(path)
    };
    scene.find_all(0, last, false).into_iter().take(MAX_ELSEWHERE).filter_map(path_to).collect()
}
