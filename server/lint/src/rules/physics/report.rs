//! Where the physics rules show a problem, and the edits that several of them offer.

use edit::{CallSite, replace};
use model::{Scene, Site, Source};
use physics::{Overlap, Problem, label};
use rustc_hash::FxHashSet;
use syntax::Edit;
use syntax::ast::StatementKind;

use crate::context::Context;
use crate::diagnostic::{Fix, Safety};
use crate::findings::{Finding, Findings};

/// All that the surveys of a file's scenes found, by scene.
#[derive(Default)]
pub(crate) struct Found {
    problems: Vec<(usize, usize, Problem)>,
    pub(super) overlaps: Vec<(usize, Overlap)>,
    /// Each world that has a body and whose backend the project's setting may decide, with its first node.
    pub(super) worlds: Vec<(usize, usize, physics::World)>,
}

/// A node of one of the file's scenes.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub context: &'a Context<'a>,
    pub scene: &'a Scene,
    pub node: usize,
}

pub(super) fn found<'a>(context: &'a Context) -> &'a Found {
    context.physics.get_or_init(|| {
        let mut found = Found::default();
        if context.node_classes.is_empty() {
            return found;
        }
        physics::with_surveys(context.session, context.file, context.analysis.scenes(), |surveys| {
            for (scene, survey) in surveys.iter().enumerate() {
                found.problems.extend(survey.problems().map(|(node, problem)| (scene, node, problem.clone())));
                found.overlaps.extend(survey.overlaps().map(|overlap| (scene, overlap)));
                for (index, world) in survey.worlds.iter().enumerate().filter(|_| survey.has_setting()) {
                    let first = || survey.bodies.iter().find(|body| body.world as usize == index).map(|body| body.node);
                    found.worlds.extend(world.root.or_else(first).map(|node| (scene, node, world.clone())));
                }
            }
        });
        found
    })
}

/// Reports once at each place that `select` gives, with the finding to make there.
pub(super) fn report<'a, F: FnOnce() -> Finding>(
    context: &'a Context<'a>,
    findings: &mut Findings,
    mut select: impl FnMut(Subject<'a>, &'a Problem) -> Option<(Source, F)>,
) {
    let mut seen = FxHashSet::default();
    for (scene, node, problem) in &found(context).problems {
        let selected = select(Subject::new(context, *scene, *node), problem);
        if let Some((source, describe)) = selected.filter(|(source, _)| seen.insert(*source)) {
            findings.report(context.span(source), describe);
        }
    }
}

impl<'a> Subject<'a> {
    pub fn new(context: &'a Context<'a>, scene: usize, node: usize) -> Subject<'a> {
        Subject { context, scene: &context.analysis.scenes()[scene], node }
    }

    pub fn other(self, node: usize) -> Subject<'a> {
        Subject { node, ..self }
    }

    pub fn name(self) -> String {
        format!("`{}`", label(self.scene, self.node).escape_debug())
    }

    pub fn is_2d(self) -> bool {
        self.scene.nodes[self.node].class.as_ref().is_some_and(|class| class.extends("Node2D"))
    }

    /// The call that builds it. What a prefab of another file does is that file's to report.
    pub fn built(self) -> Option<Source> {
        self.here(&self.scene.nodes[self.node].built)
    }

    pub fn attached(self) -> Option<Source> {
        self.here(self.scene.nodes[self.node].attached.as_ref()?)
    }

    /// Where this file gives it a property, or else builds it.
    pub fn value(self, property: &str) -> Option<Source> {
        self.written(property).or_else(|| self.built())
    }

    pub fn written(self, property: &str) -> Option<Source> {
        let written = self.scene.nodes[self.node].value(property)?.written;
        [written.origin, written.at].into_iter().find(|source| source.file == self.context.file)
    }

    /// The call of this file that tells it best from other nodes: its own, or the one that builds its prefab.
    pub fn instance(self) -> Option<Source> {
        let built = &self.scene.nodes[self.node].built;
        let mut sources = std::iter::once(&built.source).chain(&*built.callers).copied();
        let root = self.scene.nodes[0].built.source;
        sources.find(|source| source.file == self.context.file && (*source != root || self.node == 0))
    }

    fn here(self, site: &Site) -> Option<Source> {
        let is_by_root = site.receiver.and_then(|receiver| self.scene.node_of(receiver)).is_none_or(|node| node == 0);
        let mut callers = site.callers.iter().filter(|it| is_by_root && **it != self.scene.nodes[0].built.source);
        let is_here = |source: &&Source| source.file == self.context.file;
        Some(&site.source).filter(is_here).or_else(|| callers.find(is_here)).copied()
    }

    /// Its constructor's call, if that is in this file.
    pub fn call(self) -> Option<CallSite<'a>> {
        let source = Some(self.scene.nodes[self.node].built.source).filter(|it| it.file == self.context.file)?;
        CallSite::at(self.context.document, source.statement, source.span)
    }

    /// Gives a property this Python text: where it is written, or as a new keyword of an engine class.
    pub fn set(self, property: &str, text: &str) -> Option<Edit> {
        let node = &self.scene.nodes[self.node];
        let call = self.call()?;
        match node.value(property) {
            Some(given) => {
                let is_keyword = given.assigned.is_none() && call.keyword(property).is_some();
                (is_keyword && call.document.comments(call.row).is_empty()).then(|| call.set_keyword(property, text))
            }
            None => {
                let class = node.class.as_ref().filter(|class| class.is_engine());
                class?.property(property).map(|_| call.add_keyword(property, text))
            }
        }
    }
}

/// Exchanges a simple statement with the next, which must be `second`, if neither has a comment.
pub(super) fn swap_rows(context: &Context, first: u32, second: u32, title: &str) -> Option<Fix> {
    let (document, rows) = (context.document, context.document.statements());
    let (a, b) = (rows.get(first as usize)?, rows.get(second as usize)?);
    let is_plain = |row: u32| {
        matches!(context.kind(row), StatementKind::Expression(_) | StatementKind::Assign { .. })
            && document.comments(row).is_empty()
    };
    let mut is_independent = true;
    a.kind.targets(&mut |target| {
        let is_read = |name: &str| document.slice(b.span).contains(name);
        is_independent &= !target.last_name().is_some_and(|name| is_read(name));
    });
    let edits = [replace(a.span, document.slice(b.span)), replace(b.span, document.slice(a.span))];
    (second == first + 1 && a.parent == b.parent && is_plain(first) && is_plain(second) && is_independent)
        .then(|| Fix::new(title, Safety::Unsafe, edits))
}
