//! Which statement, if any, a save takes for each node of the live tree.

use model::{Phase, SceneNode, Site, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{ArgumentKind, Call, Name, ParameterKind};

use super::constructor::{Addition, construction};
use super::{Kind, Plan, Subject};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// It may not exist, or what builds it is not known.
    Unproved,
    /// Its values go into the call in this row. For the root that is `super().__init__`, which may be missing.
    Written(Option<u32>),
    /// The call in this row names its class by an alias.
    Respelt(u32),
    /// It has a statement, in a form that takes no edits.
    Unwritten(Form),
    /// The save does not look among the children of this ancestor.
    Unreached(usize),
    /// It has no statement, so the save writes one.
    Duplicated,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Held in an attribute, an annotated name, or anything else but a plain local.
    Held,
    /// Not built by the first assignment to its local.
    Reassigned,
    /// `other = parent.add_child(local)`
    AssignedAddition,
    /// `add_child(node=...)`
    Keyword,
    /// `module.Class(...)`
    Dotted,
    Factory,
    /// `*` or `**` in the call, or positional arguments that go to `*args`.
    Unpacked,
}

/// The key of an `EditLost` hazard that is about a node's children. On the root, it is about all grandchildren.
pub const CHILDREN: &str = "children";

struct Matcher<'a> {
    subject: Subject<'a>,
    plan: &'a mut Plan,
    /// The name on which the save looks for each node's children.
    receivers: Vec<Option<&'a Name>>,
    /// The first duplicated node of each kind at each row.
    groups: FxHashMap<(Kind, u32), usize>,
    /// The first assignments of the reused names that stand for their first node.
    claimed: FxHashSet<u32>,
}

pub static SELF: Name = Name::new_static("self");

pub fn match_nodes(subject: Subject, plan: &mut Plan) {
    let nodes = &subject.scene.nodes;
    plan.fates = vec![Fate::Unproved; nodes.len()];
    plan.fates[0] = Fate::Written(plan.constructor.super_call);
    let mut matcher = Matcher {
        subject,
        plan,
        receivers: vec![None; nodes.len()],
        groups: FxHashMap::default(),
        claimed: FxHashSet::default(),
    };
    matcher.receivers[0] = Some(&SELF);
    for (index, node) in nodes.iter().enumerate() {
        if let (Some(parent), Some(attached), true) = (node.parent, &node.attached, node.certain) {
            matcher.plan.fates[index] = matcher.fate(index, parent, attached);
        }
    }
    matcher.report_lost_nodes();
}

impl<'a> Matcher<'a> {
    fn fate(&mut self, index: usize, parent: usize, attached: &Site) -> Fate {
        match self.plan.fates[parent] {
            Fate::Unproved => return Fate::Unproved,
            Fate::Duplicated => return Fate::Duplicated,
            Fate::Unreached(ancestor) => return self.unreached(ancestor, attached),
            _ => {}
        }
        let Some(receiver) = self.receivers[parent] else { return self.unreached(parent, attached) };
        let (row, node) = (attached.source.statement, &self.subject.scene.nodes[index]);
        let addition = self.is_in_constructor(attached).then(|| Addition::of(self.subject.kind(row))).flatten();
        let Some(addition) = addition.filter(|addition| addition.parent.as_name() == Some(receiver)) else {
            return self.duplicated(index, parent, attached);
        };
        let local = addition.child.as_name().filter(|_| !addition.by_keyword);
        let Some((name, local)) = local.and_then(|name| Some((name, *self.plan.constructor.locals.get(name)?))) else {
            return match addition.by_keyword {
                true => Fate::Unwritten(Form::Keyword),
                false => built_by(self.subject, node, row),
            };
        };
        let is_first = self.subject.passes_through(&node.built, local.assigned);
        let last = local.added.filter(|last| *last != row && !addition.is_assigned);
        // The editor takes a reused name's first assignment and its last `add_child` for one node.
        let is_superseded = match last.and_then(|last| Addition::of(self.subject.kind(last))) {
            Some(last) => !is_first || last.parent.as_name() != Some(receiver),
            None => !is_first && self.claimed.contains(&local.assigned),
        };
        if is_superseded {
            return self.duplicated(index, parent, attached);
        }
        self.claimed.extend(last.map(|_| local.assigned));
        if self.plan.constructor.out_of_reach.is_none() {
            self.receivers[index] = Some(name);
            if node.class.as_ref().is_some_and(|class| class.builds_children()) {
                self.plan.add(Kind::InstanceChild, index, "");
            }
        }
        if addition.is_assigned {
            return Fate::Unwritten(Form::AssignedAddition);
        }
        self.plan.locals[index] = Some(local.assigned);
        if Addition::of(self.subject.kind(local.assigned)).is_some() {
            return Fate::Unwritten(Form::Held);
        }
        if !is_first {
            return Fate::Unwritten(Form::Reassigned);
        }
        built_by(self.subject, node, local.assigned)
    }

    fn is_in_constructor(&self, site: &Site) -> bool {
        // Its only caller is the root's own construction. Another instance of the class has more.
        site.callers.len() <= 1
            && site.source.file == self.subject.file
            && self.plan.constructor.has(self.subject.document, site.source.statement)
    }

    /// Only what `__init__` itself adds is meant to be edited here.
    fn unreached(&mut self, ancestor: usize, attached: &Site) -> Fate {
        if self.is_in_constructor(attached) {
            let culprit = if self.plan.constructor.out_of_reach.is_some() { 0 } else { ancestor };
            self.plan.add(Kind::EditLost, culprit, CHILDREN);
        }
        Fate::Unreached(ancestor)
    }

    fn duplicated(&mut self, index: usize, parent: usize, attached: &Site) -> Fate {
        let (subject, scene) = (self.subject, self.subject.scene);
        let author = attached.receiver.and_then(|object| scene.node_of(object));
        let binding = self.receivers[parent].and_then(|name| self.plan.constructor.locals.get(name));
        if parent != 0
            && (author == Some(parent) || binding.is_some_and(|local| subject.passes_through(attached, local.assigned)))
        {
            self.plan.add(Kind::InstanceChild, parent, "");
            return Fate::Duplicated;
        }
        let row = subject.outermost(attached).statement;
        let group = match attached.phase {
            Phase::Construction => (Kind::ProceduralChild, subject.top_statement(row)),
            Phase::EnterTree | Phase::Ready => (Kind::ReadyChild, subject.member(row)),
        };
        let first = *self.groups.entry(group).or_insert(index);
        self.plan.add(group.0, first, "");
        Fate::Duplicated
    }

    /// One finding for a node: that its children are duplicated, else that it takes no edits, else that they take none.
    fn report_lost_nodes(&mut self) {
        let mut aliases = FxHashMap::default();
        for index in 1..self.plan.fates.len() {
            match self.plan.fates[index] {
                Fate::Unwritten(_) if self.plan.count(Kind::InstanceChild, index, "") == 0 => {
                    self.plan.hazards[Kind::EditLost as usize].remove(&(index, CHILDREN.into()));
                    self.plan.add(Kind::EditLost, index, "");
                }
                Fate::Respelt(row) => {
                    let alias = construction(self.subject.kind(row)).and_then(|(_, call)| call.function.as_name());
                    self.plan.add(Kind::Alias, *aliases.entry(alias).or_insert(index), "");
                }
                _ => {}
            }
        }
    }
}

/// The fate of a node that this row builds.
pub fn built_by(subject: Subject, node: &SceneNode, row: u32) -> Fate {
    let Some((_, call)) = construction(subject.kind(row)) else { return Fate::Unwritten(Form::Held) };
    let is_direct = node.built.source.file == subject.file && node.built.source.statement == row;
    let Some(callee) = call.function.as_name() else {
        return Fate::Unwritten(if is_direct && node.class.is_some() { Form::Dotted } else { Form::Factory });
    };
    // A misspelt class has no values to harm, and its children are matched as ever.
    let Some(class) = &node.class else { return if is_direct { Fate::Written(Some(row)) } else { Fate::Unproved } };
    if *callee == class.name {
        return if can_write(node, call) { Fate::Written(Some(row)) } else { Fate::Unwritten(Form::Unpacked) };
    }
    match subject.module.global(callee) {
        Some(Value::Class(named)) if named.is(class) => Fate::Respelt(row),
        _ => Fate::Unwritten(Form::Factory),
    }
}

/// Whether the editor can tell which parameter each argument is for.
fn can_write(node: &SceneNode, call: &Call) -> bool {
    let takes_any = || {
        let initialiser = node.class.as_ref().and_then(|class| class.member("__init__"));
        matches!(initialiser.map(|(_, member)| &member.value), Some(Value::Function(function))
            if function.parameter(ParameterKind::ExtraPositional).is_some())
    };
    call.arguments.iter().all(|argument| match argument.kind {
        ArgumentKind::Keyword(_) => true,
        ArgumentKind::Positional => !takes_any(),
        ArgumentKind::Star | ArgumentKind::DoubleStar => false,
    })
}
