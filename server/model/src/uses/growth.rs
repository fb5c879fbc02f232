//! Proving that no other code gives a node the child that a lookup misses.
//!
//! The code that can reach a node is that of its scene's files and their imports, of the files that name one of the
//! classes around it, and of any file that has the wanted name. Every attachment that those files make is compared.

use std::sync::Arc;

use files::FileId;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Traits;
use syntax::ast::{Expr, ExprKind, Name, StatementKind};

use super::mentions::MAX_FILES;
use super::seen::{Revision, Seen};
use super::{End, Lookup, Place, Timing};
use crate::class::Class;
use crate::eval::journal::{Slot, Space};
use crate::eval::state::Provenance;
use crate::module::Dependencies;
use crate::source::Source;
use crate::value::ObjectId;
use crate::{Analysis, Scene, Session};

/// So many rows above a lookup are searched for a test of its name.
const MAX_GUARD_DISTANCE: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    /// Nothing ever adds it.
    Always,
    /// It is added after the lookup.
    SoFar,
}

/// What a file may do to trees, in terms that mean the same in other files.
#[derive(Default)]
struct Growth {
    /// By the child's name, where that is known. An absent parent may be any node.
    additions: FxHashMap<Option<Name>, Vec<Option<Parent>>>,
    imports: Vec<FileId>,
}

struct Parent {
    class: Arc<Class>,
    /// The call that built it, if that is known.
    built: Option<Source>,
    /// The call that attaches the child.
    call: Option<Source>,
    /// The parent and, if the journal has the attachment, the child. They mean nothing in another file.
    objects: (ObjectId, Option<ObjectId>),
}

/// The place for a child of some name.
struct Vacancy {
    name: Name,
    /// Sorted.
    parents: Vec<ObjectId>,
    /// The calls that fill it as the scene starts, which other instances of the scene make too.
    known: Vec<Source>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Filler {
    /// The scene itself, as it starts.
    Startup,
    Other,
}

#[derive(Default)]
struct OwnGrowth(Option<(Revision, Arc<Growth>)>);

#[derive(Default)]
struct Growths(FxHashMap<FileId, (u64, Dependencies, Arc<Growth>)>);

/// Answers for the lookups of one file.
pub struct Prover<'a> {
    session: &'a Session<'a>,
    analysis: &'a Analysis,
    growths: FxHashMap<FileId, Option<Arc<Growth>>>,
    mentions: FxHashMap<Name, Option<Vec<FileId>>>,
}

impl Analysis {
    pub fn prover<'a>(&'a self, session: &'a Session<'a>) -> Prover<'a> {
        Prover { session, analysis: self, growths: FxHashMap::default(), mentions: FxHashMap::default() }
    }
}

impl Prover<'_> {
    /// Why a lookup that ends in [`End::Missing`] surely fails. `None` if it may not.
    pub fn absence(&mut self, lookup: &Lookup) -> Option<Absence> {
        let End::Missing(place) = lookup.end else { return None };
        let (analysis, name) = (self.analysis, Name::from(lookup.wanted()?));
        let (scene, evaluation) = (&analysis.scenes()[place.scene], &analysis.evaluation);
        let root = scene.nodes[0].class.as_ref()?;
        let is_absolute = lookup.kind.is_path() && lookup.text.value.as_ref()?.starts_with('/');
        if is_absolute && (lookup.reached.is_empty() || self.is_part_of_another(root)) {
            return None;
        }
        if !lookup.missed_then && follows_a_test(analysis, lookup.text.written.at, &name) {
            return None;
        }
        let mut parents = vec![analysis.object_at(place)?];
        let mut next = 0;
        while let Some(parent) = parents.get(next).filter(|_| !lookup.kind.is_path() && !lookup.is_direct) {
            parents.extend(evaluation.children_ever(*parent).filter(|child| scene.node_of(*child).is_some()));
            next += 1;
        }
        parents.sort_unstable();
        // As the root is constructed, only its own code has had it.
        let is_alone = lookup.missed_then && lookup.timing == Timing::Construction && !self.session.is_subclassed(root);
        let is_open = |parent: &ObjectId| {
            evaluation.journal.peek_slot(*parent, Slot::Incomplete).is_some()
                || evaluation.instance(*parent).is_none_or(|instance| instance.class.builds_children())
                || evaluation.instance(*parent).is_some_and(|instance| instance.provenance == Provenance::Mystery)
        };
        if !is_alone && parents.iter().any(is_open) {
            return None;
        }
        // The finished scene does not show what a child was called when the lookup ran.
        let is_renamed_later = |child: ObjectId| {
            let assigned = evaluation.journal.find(child, Space::Attribute, "name");
            assigned.and_then(|cell| evaluation.journal.peek(cell)).is_some_and(|entry| entry >= lookup.moment)
        };
        let may_have_differed = !lookup.missed_then && lookup.timing != Timing::Later;
        if may_have_differed
            && parents.iter().flat_map(|parent| evaluation.children_ever(*parent)).any(is_renamed_later)
        {
            return None;
        }
        let vacancy = |name: &Name, parents: Vec<ObjectId>, is_filled: bool| {
            let children = parents.iter().filter(|_| is_filled).flat_map(|parent| evaluation.children_ever(*parent));
            let named = children.filter(|child| evaluation.final_name(*child).as_ref() == Some(name));
            let known = named.filter_map(|child| evaluation.attaching_call(child)).collect();
            Vacancy { name: name.clone(), parents, known }
        };
        let wanted = vacancy(&name, parents, lookup.missed_then);
        // A node on the way may be replaced by a namesake with other children.
        let on_the_way = lookup.reached.iter().filter(|_| !lookup.missed_then).filter_map(|reached| {
            let node = &scene.nodes[reached.node];
            Some(vacancy(
                node.name.as_ref()?,
                vec![analysis.object_at(Place { node: node.parent?, ..*reached })?],
                true,
            ))
        });
        let on_the_way: Vec<Vacancy> = on_the_way.collect();
        let (session, mut is_late) = (self.session, false);
        let is_settled = self.visit_files(place, &name, |file, growth| {
            let fillers = |vacancy: &Vacancy, name: Option<&Name>| {
                let additions = growth.additions.get(&name.cloned()).into_iter().flatten();
                additions.filter_map(|parent| vacancy.filler(session, analysis, scene, file, parent.as_ref())).max()
            };
            let (named, unnamed) = (fillers(&wanted, Some(&name)), fillers(&wanted, None));
            is_late |= named.is_some();
            named.max(unnamed).is_none_or(|filler| filler == Filler::Startup && lookup.missed_then)
                && on_the_way.iter().all(|vacancy| fillers(vacancy, Some(&vacancy.name)) != Some(Filler::Other))
        });
        (is_settled || is_alone).then_some(if is_late { Absence::SoFar } else { Absence::Always })
    }

    /// Whether a scene of this class may be put below another node.
    fn is_part_of_another(&mut self, class: &Arc<Class>) -> bool {
        let evaluation = &self.analysis.evaluation;
        let mut instances = (0..evaluation.journal.now.owners).map(ObjectId).filter(|object| {
            evaluation.instance(*object).is_some_and(|it| it.provenance == Provenance::Built && it.class.is(class))
        });
        instances.any(|object| evaluation.journal.peek_slot(object, Slot::Parent).is_some())
            || evaluation.uses().any(|seen| match seen {
                Seen::Added { child: Some(child), .. } => {
                    evaluation.instance(*child).is_some_and(|it| it.class.is(class))
                }
                _ => false,
            })
            || self.session.is_subclassed(class)
            || self.is_mentioned_elsewhere(&class.name)
            || self
                .session
                .files()
                .path(self.analysis.module().file)
                .file_name()
                .is_some_and(|file| self.is_mentioned_elsewhere(&file.to_string_lossy().into()))
    }

    fn is_mentioned_elsewhere(&mut self, word: &Name) -> bool {
        self.others_mentioning(word).is_none_or(|others| !others.is_empty())
    }

    fn others_mentioning(&mut self, word: &Name) -> Option<&[FileId]> {
        let Prover { session, analysis, mentions, .. } = self;
        mentions
            .entry(word.clone())
            .or_insert_with(|| session.others_mentioning(analysis.module().file, word))
            .as_deref()
    }

    /// Whether `visit` holds for every file in reach of the node. The project is searched only if it holds nearby.
    fn visit_files(&mut self, place: Place, name: &Name, mut visit: impl FnMut(FileId, &Growth) -> bool) -> bool {
        let scene = &self.analysis.scenes()[place.scene];
        let classes = scene.lineage(place.node).filter_map(|node| scene.nodes[node].class.as_ref());
        let mut words: Vec<&Name> = classes.filter(|class| !class.is_engine()).map(|class| &class.name).collect();
        words.insert(0, name);
        let (mut pending, mut seen) = (vec![(self.analysis.module().file, true)], FxHashSet::default());
        loop {
            while let Some((file, is_imported)) = pending.pop() {
                if !seen.insert(file) {
                    continue;
                }
                let Some(growth) = self.growth(file).filter(|growth| seen.len() <= MAX_FILES && visit(file, growth))
                else {
                    return false;
                };
                pending.extend(growth.imports.iter().filter(|_| is_imported).map(|import| (*import, true)));
            }
            let Some(word) = words.pop() else { return true };
            let Some(others) = self.others_mentioning(word) else { return false };
            pending.extend(others.iter().map(|file| (*file, false)));
        }
    }

    fn growth(&mut self, file: FileId) -> Option<Arc<Growth>> {
        let Prover { session, analysis, growths, .. } = self;
        let own_file = analysis.module().file;
        let read = || {
            if file == own_file {
                let (memo, revision) = (session.memo::<OwnGrowth>(file), analysis.evaluation.revision());
                let mut memo = memo.lock();
                memo.0.take_if(|(known, _)| *known != revision);
                return Some(memo.0.get_or_insert_with(|| (revision, Arc::new(Growth::of(analysis)))).1.clone());
            }
            let memo = session.memo::<Growths>(own_file);
            let crate::module::Loading::Done(Some(module)) = session.load(file, true) else { return None };
            if let Some((version, dependencies, growth)) = memo.lock().0.get(&file)
                && *version == module.version
                && dependencies.are_current(session)
            {
                return Some(growth.clone());
            }
            let analysis = session.analysis(file).ok()?;
            let growth = Arc::new(Growth::of(&analysis));
            memo.lock().0.insert(file, (module.version, analysis.evaluation.dependencies.clone(), growth.clone()));
            Some(growth)
        };
        growths.entry(file).or_insert_with(read).clone()
    }
}

/// Whether its function has just asked after the name, as in `child.name == "Door"` or `"Door" in names`.
fn follows_a_test(analysis: &Analysis, lookup: Source, name: &Name) -> bool {
    if lookup.file != analysis.module().file {
        return false;
    }
    let above = analysis.document().statements().iter().take(lookup.statement as usize + 1).rev();
    let is_name = |expr: &Expr| expr.as_str() == Some(name);
    let mut found = false;
    for row in above.take(MAX_GUARD_DISTANCE).take_while(|row| !matches!(*row.kind, StatementKind::Function(_))) {
        row.kind.walk(&mut |expr| {
            if let ExprKind::Compare(left, rest) = &expr.kind {
                let reads_name = left.last_name().is_some_and(|word| word == "name");
                found |= is_name(left) || reads_name && rest.iter().any(|(_, right)| is_name(right));
            }
        });
    }
    found
}

impl Vacancy {
    /// Whether an addition that a file makes to this parent may fill it.
    fn filler(
        &self,
        session: &Session,
        analysis: &Analysis,
        scene: &Scene,
        file: FileId,
        parent: Option<&Parent>,
    ) -> Option<Filler> {
        let Some(mut parent) = parent else { return Some(Filler::Other) };
        let moved;
        if file == analysis.module().file {
            let (object, child) = parent.objects;
            if child.is_some() && scene.node_of(object).is_some() {
                return self.parents.binary_search(&object).ok().map(|_| Filler::Startup);
            }
            // An edit may have moved the calls since.
            moved = Parent::of(analysis, object, child);
            parent = moved.as_ref().unwrap_or(parent);
        }
        let is_new = parent.call.is_none_or(|call| !self.known.contains(&call));
        (is_new && self.parents.iter().any(|node| parent.may_be(session, analysis, *node))).then_some(Filler::Other)
    }
}

impl Growth {
    fn of(analysis: &Analysis) -> Growth {
        let evaluation = &analysis.evaluation;
        let mut growth = Growth { imports: evaluation.units().skip(1).collect(), ..Growth::default() };
        let globals = analysis.module().globals().map(|(_, value)| value);
        growth.imports.extend(globals.filter_map(|value| match value {
            crate::Value::Class(class) => Some(class.source?.file),
            crate::Value::Function(function) => Some(function.body.as_ref()?.source.file),
            crate::Value::Module(crate::ModuleName::File(file)) => Some(*file),
            _ => None,
        }));
        let mut add = |parent: Option<ObjectId>, name: Option<Name>, child: Option<ObjectId>| {
            let parent = parent.and_then(|object| Parent::of(analysis, object, child));
            growth.additions.entry(name).or_default().push(parent);
        };
        for parent in (0..evaluation.journal.now.owners).map(ObjectId) {
            for child in evaluation.children_ever(parent) {
                add(Some(parent), evaluation.final_name(child), Some(child));
            }
        }
        for seen in analysis.top_level_uses().chain(evaluation.uses()) {
            match seen {
                Seen::Added { parent, child } => {
                    add(*parent, child.and_then(|child| evaluation.final_name(child)), None)
                }
                Seen::Named(name) => add(None, name.clone(), None),
                _ => {}
            }
        }
        let broken = analysis.document().statements().iter().filter(|row| row.traits.contains(Traits::BROKEN));
        let may_add = |kind: &StatementKind| matches!(kind, StatementKind::Broken(broken) if broken.words.iter().any(|word| word == "add_child"));
        broken.filter(|row| may_add(&row.kind)).for_each(|_| add(None, None, None));
        growth
    }
}

impl Parent {
    fn of(analysis: &Analysis, object: ObjectId, child: Option<ObjectId>) -> Option<Parent> {
        let evaluation = &analysis.evaluation;
        let original = evaluation.original(object);
        let instance = evaluation.instance(original).filter(|instance| instance.provenance != Provenance::Mystery)?;
        Some(Parent {
            class: instance.class.clone(),
            built: (instance.provenance == Provenance::Built).then_some(instance.source),
            call: child.and_then(|child| evaluation.attaching_call(child)),
            objects: (object, child),
        })
    }

    fn may_be(&self, session: &Session, analysis: &Analysis, node: ObjectId) -> bool {
        let Some(node) = analysis.evaluation.instance(node) else { return true };
        let derives = |class: &Arc<Class>, base: &Class| class.mro().any(|ancestor| ancestor.is(base));
        match (self.built, node.provenance == Provenance::Built) {
            (Some(built), true) => built == node.source,
            (Some(_), false) => derives(&self.class, &node.class),
            (None, true) => derives(&node.class, &self.class),
            (None, false) => {
                let may_be_combined = |class: &Class| !class.is_engine() && session.is_subclassed(class);
                derives(&node.class, &self.class)
                    || derives(&self.class, &node.class)
                    || may_be_combined(&self.class) && may_be_combined(&node.class)
            }
        }
    }
}
