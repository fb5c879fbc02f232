//! Turns the plan of a save into one rule's findings.

use std::cell::OnceCell;
use std::sync::Arc;

use edit::names::Locals;
use model::{Scene, SceneNode, Source, Stage};
use rustc_hash::FxHashSet;
use syntax::Span;
use syntax::ast::Name;

use super::editor::values::Slot;
use super::editor::{Kind, Plan, Subject};
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};

/// In a longer `__init__`, reading every name would slow each keystroke, so no fix adds or renames a variable.
pub(super) const MAX_ROWS_FOR_NAMES: u32 = 1_000;

/// The save of one file, worked out once for all the rules.
pub(crate) struct Saved {
    scene: Arc<Scene>,
    plan: Arc<Plan>,
}

#[derive(Default)]
struct Memo {
    plan: Option<Arc<Plan>>,
    /// The shape of the checked scene, and whether it has nodes that may not exist.
    doubts: Option<(u64, bool)>,
}

/// One harm that a save would do.
pub(super) struct Hazard<'a> {
    pub context: &'a Context<'a>,
    pub subject: Subject<'a>,
    pub plan: &'a Plan,
    pub index: usize,
    pub node: &'a SceneNode,
    /// The property, or another name that the kind needs.
    pub name: &'a Name,
    /// How many nodes share it.
    pub count: usize,
    locals: &'a dyn Fn() -> Option<&'a Locals<'a>>,
}

/// Warns in the project's scenes. Any other file gets one hint for all that the rule finds.
pub(super) fn report(
    context: &Context,
    findings: &mut Findings,
    kind: Kind,
    place: impl Fn(&Hazard) -> Option<Span>,
    describe: impl Fn(&Hazard) -> Finding,
) {
    let Some(saved) = context.save.get_or_init(|| Saved::of(context)) else { return };
    let (plan, hazards) = (&*saved.plan, &saved.plan.hazards[kind as usize]);
    if hazards.is_empty() {
        return;
    }
    let is_brief = !context.session.is_scene_file(context.file)
        && findings.soften(Severity::Hint, &context.session.files().project(context.file).settings);
    let subject = subject(context, &saved.scene, plan.constructor.class);
    let names = OnceCell::new();
    let locals = || {
        let is_short = |row: &u32| context.document.statements()[*row as usize].block_end - row <= MAX_ROWS_FOR_NAMES;
        let function = plan.constructor.function.filter(is_short);
        names.get_or_init(|| function.map(|row| Locals::of(context.document, row))).as_ref()
    };
    let mut seen = FxHashSet::default();
    for ((index, name), count) in hazards.iter().take(if is_brief { 1 } else { usize::MAX }) {
        let node = &saved.scene.nodes[*index];
        let hazard = Hazard { context, subject, plan, index: *index, node, name, count: *count, locals: &locals };
        let Some(span) = place(&hazard).filter(|span| seen.insert(*span)) else { continue };
        findings.report(span, || match hazards.len() - 1 {
            more @ 1.. if is_brief => describe(&hazard).followed_by(&format!(" ({more} more in this class.)")),
            _ => describe(&hazard),
        });
    }
}

fn subject<'a>(context: &'a Context<'a>, scene: &'a Scene, class: u32) -> Subject<'a> {
    let Context { session, file, document, analysis, .. } = *context;
    Subject { session, file, module: analysis.module(), document, scene, class }
}

impl Saved {
    fn of(context: &Context) -> Option<Saved> {
        let (session, file) = (context.session, context.file);
        let class = context.node_classes.first().and_then(|_| session.editable_class(file))?;
        let is_its = |scene: &&Arc<Scene>| scene.nodes[0].built.source.statement == class;
        let mut scene = context.analysis.scenes().iter().find(is_its)?.clone();
        let memo = session.memo::<Memo>(file);
        let mut memo = memo.lock();
        let doubts = memo.doubts.filter(|(shape, _)| *shape == scene.shape);
        let doubts = doubts.unwrap_or_else(|| (scene.shape, scene.nodes.iter().any(|node| !node.certain)));
        // The editor passes no arguments, which may settle what an unknown caller leaves open.
        if memo.doubts.insert(doubts).1 && session.is_scene_file(file) {
            scene = session.scene_of(file, scene.nodes[0].class_name()?, Stage::Ready)?;
        }
        let subject = subject(context, &scene, class);
        match &mut memo.plan {
            Some(plan) => Arc::make_mut(plan).update(subject),
            None => memo.plan = Some(Arc::new(Plan::new(subject))),
        }
        Some(Saved { plan: memo.plan.clone()?, scene })
    }
}

impl<'a> Hazard<'a> {
    /// The value that it concerns.
    pub fn slot(&self) -> Option<Slot<'a>> {
        Slot::all(self.subject, self.plan.fates[self.index], self.index).find(|slot| slot.value.name == *self.name)
    }

    /// The names in `__init__`, for a fix that needs a free one.
    pub fn locals(&self) -> Option<&'a Locals<'a>> {
        (self.locals)()
    }

    /// The node, as the start of a clause: its name, or else its class.
    pub fn label(&self) -> String {
        label(self.node)
    }

    /// The node and how many others there are.
    pub fn labels(&self) -> String {
        match self.count - 1 {
            0 => self.label(),
            1 => format!("{} and 1 other node", self.label()),
            others => format!("{} and {others} other nodes", self.label()),
        }
    }

    pub fn span(&self, row: u32, relative: Span) -> Span {
        self.context.document.absolute(row, relative)
    }

    pub fn text(&self, row: u32, relative: Span) -> String {
        self.context.document.slice(self.span(row, relative)).into_owned()
    }

    /// The callee of the call at a place, or else the place itself, so that a long call is not underlined whole.
    pub fn callee(&self, source: Source) -> Span {
        let site = edit::CallSite::at(self.context.document, source.statement, source.span);
        self.span(source.statement, site.map_or(source.span, |site| site.call.function.span))
    }

    /// The argument that gave the value.
    pub fn argument_span(&self) -> Option<Span> {
        let slot = self.slot()?;
        Some(self.span(slot.call?.0, slot.argument().or_else(|| slot.source())?.value.span))
    }

    /// The assignment that gave the value, or else the call that leads to it.
    pub fn assignment_span(&self) -> Option<Span> {
        let site = self.node.value(self.name)?.assigned.as_ref()?;
        let source = self.subject.innermost(site);
        let mut target = None;
        if source == site.source {
            self.subject.kind(source.statement).targets(&mut |it| {
                target = target.or(Some(it.span).filter(|_| it.last_name() == Some(self.name)));
            });
        }
        Some(target.map_or_else(|| self.callee(source), |target| self.span(source.statement, target)))
    }
}

pub(super) fn label(node: &SceneNode) -> String {
    let name = node.name.as_deref().filter(|name| !name.is_empty() && !name.contains(['`', '\n', '\r']));
    name.or(node.class_name()).map_or_else(|| "this node".into(), |name| format!("`{name}`"))
}
