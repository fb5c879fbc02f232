use std::collections::BTreeSet;

use edit::CallSite;
use model::{Phase, Scene, Source};

use super::report::label;
use crate::arguments::keyword_of;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "engine-computed-value",
    summary: "The engine overwrites a value that the scene gives",
    severity: Severity::Warning,
    explanation: "
A box, grid, margin, scroll, split or tab container places the controls in it as soon as it is ready, so their own
`position` has no effect. An `OrbitCamera3D` works out its position from its distance and angles. Give the container
the position, or put the control in a plain `Control`.

Some constructors also replace what they are given. An `anchor` sets the four anchors and the four margins, so assign
those after the call. A `CheckBox` and a `TerminalEmulator` measure themselves, and a `MarginContainer` takes its
`margin_value` from `margin`.

Unlike the other rules about saving, this one applies to every node class in every file. It is silent for a position
assigned once the control is in a running container.
",
    fix: Some(
        "
Removes the argument. Unsafe: the scene stays as it is, but what the author wanted is lost.
",
    ),
    example: Example {
        bad: &[(
            "main.py",
            r#"
from simvx.core import Button, Control, VBoxContainer, Vec2


class Level(Control):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        column = VBoxContainer(name="Column")
        column.add_child(Button(text="Resume", position=Vec2(200.0, 120.0)))
        self.add_child(column)
"#,
        )],
        good: &[(
            "main.py",
            r#"
from simvx.core import Button, Control, VBoxContainer, Vec2


class Level(Control):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        column = VBoxContainer(name="Column", position=Vec2(200.0, 120.0))
        column.add_child(Button(text="Resume"))
        self.add_child(column)
"#,
        )],
    },
    check,
};

/// For each scene of the file, the nodes that have a value overwritten.
#[derive(Default)]
struct Memo(Vec<Overwritten>);

#[derive(Default, Clone)]
struct Overwritten {
    shape: Option<u64>,
    refreshed: usize,
    nodes: BTreeSet<usize>,
}

fn check(context: &Context, findings: &mut Findings) {
    let (scenes, memo) = (context.analysis.scenes(), context.session.memo::<Memo>(context.file));
    let mut memo = memo.lock();
    memo.0.resize(scenes.len(), Overwritten::default());
    let mut seen = BTreeSet::new();
    for (scene, known) in scenes.iter().zip(&mut memo.0) {
        if known.shape.replace(scene.shape) == Some(scene.shape) {
            for node in &scene.refreshed[known.refreshed.min(scene.refreshed.len())..] {
                known.nodes.remove(node);
                known.nodes.extend(overwritten(context, scene, *node).next().map(|_| *node));
            }
        } else {
            let has_any = |node: &usize| overwritten(context, scene, *node).next().is_some();
            known.nodes = (0..scene.nodes.len()).filter(has_any).collect();
        }
        known.refreshed = scene.refreshed.len();
        for node in &known.nodes {
            for (name, source) in overwritten(context, scene, *node).filter(|(_, source)| seen.insert(*source)) {
                findings.report(context.span(source), || describe(context, scene, *node, name, source));
            }
        }
    }
}

/// Each property of the node that the file gives and the engine replaces, and where it is given.
fn overwritten<'a>(context: &Context, scene: &'a Scene, index: usize) -> impl Iterator<Item = (&'a str, Source)> {
    let position = position(context, scene, index).map(|source| ("position", source));
    position.into_iter().chain(keywords(context, scene, index).into_iter().flatten())
}

/// The keywords that a control's own constructor replaces.
fn keywords<'a>(context: &Context, scene: &'a Scene, index: usize) -> Option<Vec<(&'a str, Source)>> {
    let node = &scene.nodes[index];
    let built = node.built.source;
    let class = node.class.as_ref().filter(|class| class.is_engine() && built.file == context.file)?;
    class.property("size_x")?;
    let site = CallSite::at(context.document, built.statement, built.span)?;
    let replaced = site.call.arguments.iter().filter_map(|argument| {
        let keyword = keyword_of(argument)
            .filter(|it| ["anchor_", "margin_", "size_"].iter().any(|start| it.starts_with(start)))?;
        let name = class.properties()[class.property_index(keyword)?].0.as_str();
        let is_replaced = class.overwrites(name) || emit::engine_computed(scene, index, name).is_some();
        is_replaced.then_some((name, Source { span: argument.value.span, ..built }))
    });
    Some(replaced.collect())
}

fn position(context: &Context, scene: &Scene, index: usize) -> Option<Source> {
    let node = &scene.nodes[index];
    let (class, built) = (node.class.as_ref()?, node.built.source);
    if class.name == ORBIT && class.is_engine() && built.file == context.file {
        let site = CallSite::at(context.document, built.statement, built.span)?;
        return Some(Source { span: site.call.arguments[site.keyword("position")?].value.span, ..built });
    }
    class.property("size_x")?;
    let (value, attached) = (node.value("position")?, node.attached.as_ref()?);
    let at = value.written.at;
    let is_early = match &value.assigned {
        None => (at.file, at.statement) == (built.file, built.statement),
        Some(site) => {
            let is_before = site.callers == attached.callers && at.statement < attached.source.statement;
            site.receiver.and_then(|object| scene.node_of(object)) != Some(index)
                && (site.phase == Phase::Construction || is_before)
        }
    };
    let is_placed = matches!(emit::engine_computed(scene, index, "position"), Some(emit::Computed::Placed { .. }));
    let is_meant = emit::is_default(class, "position", &value.value) == Some(false);
    (is_placed && is_early && is_meant && at.file == context.file && at == value.written.origin).then_some(at)
}

const ORBIT: &str = "OrbitCamera3D";

fn describe(context: &Context, scene: &Scene, index: usize, name: &str, source: Source) -> Finding {
    let node = &scene.nodes[index];
    let cause = match node.parent.and_then(|parent| scene.nodes[parent].class_name()) {
        _ if name == "margin_value" => "A `MarginContainer` takes this from `margin`".into(),
        _ if name.starts_with("size_") => format!("A `{}` measures itself", node.class_name().unwrap_or_default()),
        _ if name != "position" => "Its `anchor` sets the anchors and margins".into(),
        Some(parent) if node.class_name() != Some(ORBIT) => format!("Its parent, a `{parent}`, places {}", label(node)),
        _ => format!("An `{ORBIT}` works out where it is from its distance and angles"),
    };
    // A helper may build the same node for another parent.
    let is_only_use = node.attached.as_ref().is_some_and(|attached| attached.callers == node.built.callers);
    let what = if name == "position" { name } else { "value" };
    let passed = CallSite::passing(context.document, source.statement, source.span);
    let passed = passed.filter(|(site, at)| is_only_use && site.keyword(name) == Some(*at));
    Finding::new(format!("{cause}, so this {what} has no effect."))
        .with_fixes(passed.map(|(site, at)| Fix::new(format!("Remove `{name}`"), Safety::Unsafe, site.remove(&[at]))))
}
