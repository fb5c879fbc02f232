//! Renaming a node.

use std::sync::Arc;

use edit::CallSite;
use edit::strings::Literal;
use files::FileId;
use model::uses::LookupKind;
use model::{Analysis, Cache, PropertyKind, SceneNode, Session, Value};
use rustc_hash::FxHashMap;
use syntax::ast::{Expr, ExprKind, Name};

use super::lookups::{Lookups, Step};
use super::nodes::{Node, Uses};
use super::renaming::{Draft, listed, require_printable, suspects};
use super::workspace::Texts;
use super::{Place, Refusal, Rename, Workspace};

/// The one node that a word may be renamed for.
pub(super) fn renamable<'a>(workspace: Workspace, nodes: &'a [Node], word: &str) -> Result<&'a Node, Refusal> {
    let [node] = nodes else {
        let places = listed(workspace.files, nodes.iter().map(|node| node.named.site.clone()).collect());
        return Err(Refusal(format!("`{word}` reaches several different nodes here: those at {places}.")));
    };
    let (name, label) = (&node.name, node.named.site.label(workspace.files));
    if name != word {
        Err(Refusal(format!("`{word}` is not the name of the node that it reaches. Rename `{name}` at {label}.")))
    } else if node.is_given_name && node.named.literal.is_none() {
        Err(Refusal(format!("The name `{name}` is computed at {label}, so there is no one string to change.")))
    } else if !node.is_given_name && call(&node.named.site).is_none() {
        Err(Refusal(format!("This root takes its name from its class at {label}. Give it a `name=` first.")))
    } else {
        Ok(node)
    }
}

fn call(callee: &Place) -> Option<CallSite<'_>> {
    let (row, expr) = callee.expression()?;
    CallSite::at(&callee.document, row, expr.span)
}

/// Makes the edits, then evaluates the scenes again to see that only the name has changed.
pub(super) fn rename(workspace: Workspace, from: FileId, node: &Node, new: &str) -> Result<Rename, Refusal> {
    require_printable(new)?;
    if new.contains('/') || new == ".." {
        return Err(Refusal("No path could reach a node whose name is `..` or has a `/`.".into()));
    }
    let (files, texts) = (workspace.files, workspace.texts_around(from));
    let lookups = Lookups::default();
    let is_constant = node.named.literal.as_ref().is_some_and(|literal| !literal.through.is_empty());
    let survey = |session: &Session, file: FileId| {
        let Some((mut outcome, analysis, steps)) = Outcome::of(session, file, &lookups, is_constant) else {
            return Ok(Default::default());
        };
        let mut uses = Uses::of(session, analysis.scenes(), &steps, node);
        uses.unresolved.extend(partly_spelt(session, file, &node.name));
        for &(scene, at) in &uses.instances {
            let nodes = &analysis.scenes()[scene].nodes;
            let mut siblings =
                nodes[at].parent.iter().flat_map(|parent| &nodes[*parent].children).map(|it| &nodes[*it]);
            let clash = siblings.find(|sibling| sibling.name.as_deref() == Some(new));
            if let Some(place) = clash.and_then(|sibling| Place::of(files, sibling.built.source)) {
                return Err(Refusal(format!("A sibling is already named `{new}`, at {}.", place.label(files))));
            }
            outcome.trees[scene][at].1 = Some(new.into());
        }
        Ok((uses, outcome))
    };
    // Any scene that holds the node may compute its name, and a string that reaches it may run in other scenes too.
    let (mut candidates, mut surveys) = (Vec::new(), Vec::<(Uses, Outcome)>::new());
    for _ in 0..2 {
        let reaching = surveys.iter().flat_map(|(uses, _)| &uses.reaching).chain([&node.named]);
        let mut fresh = texts.with_importers(&reaching.map(|spelt| spelt.anchor().file).collect::<Vec<_>>());
        candidates.iter().for_each(|file| _ = fresh.remove(file));
        let mut fresh: Vec<FileId> = fresh.into_iter().collect();
        fresh.sort_by_cached_key(|file| files.path(*file));
        surveys.extend(workspace.map(&fresh, survey).into_iter().collect::<Result<Vec<_>, Refusal>>()?);
        candidates.extend(fresh);
    }
    let rename = draft(workspace, &texts, node, new, &surveys.iter().map(|(uses, _)| uses).collect::<Vec<_>>())?;
    let rename = rename.finish(files, &node.name)?;

    // The shared cache would keep what it learnt of texts that may never exist.
    let (cache, edited, lookups) = (Cache::default(), rename.applied(files), Lookups::default());
    let expected: FxHashMap<FileId, &Outcome> =
        candidates.iter().copied().zip(surveys.iter().map(|(_, outcome)| outcome)).collect();
    let verify = |session: &Session, file: FileId| {
        let difference = expected[&file].difference(session, file, &lookups, is_constant);
        cache.forget(file);
        difference
    };
    match (Workspace { cache: &cache, files: &edited }).map(&candidates, verify).into_iter().flatten().next() {
        Some(difference) => Err(Refusal(format!("With the name `{new}`, {difference}."))),
        None => Ok(rename),
    }
}

fn draft(workspace: Workspace, texts: &Texts, node: &Node, new: &str, uses: &[&Uses]) -> Result<Draft, Refusal> {
    let mut others: Vec<&Place> = uses.iter().flat_map(|uses| &uses.others).collect();
    others.sort();
    let is_others = |place: &Place| others.binary_search(&place).is_ok();
    let spelt = uses.iter().flat_map(|uses| uses.namings.iter().chain(&uses.reaching)).chain([&node.named]);
    let literals: Vec<_> = spelt.filter_map(|spelt| spelt.literal.as_ref()).collect();
    if let Some(shared) = literals.iter().find(|literal| is_others(&literal.place)) {
        let (name, label) = (&node.name, shared.place.label(workspace.files));
        return Err(Refusal(format!("The string at {label} also stands for another node named `{name}`.")));
    }
    let mut draft = Draft::default();
    draft.respell(workspace, texts, &literals, new)?;
    if let Some(call) = call(&node.named.site).filter(|_| !node.is_given_name) {
        let spelt = emit::emit_value(&Value::Str(new.into()), &mut Default::default());
        let edit = call.set_keyword("name", &spelt.map_err(|error| Refusal(format!("`{new}`: {error}.")))?);
        draft.changes.push((node.named.site.at(edit.span), edit.text));
    }
    draft.unproved.extend(uses.iter().flat_map(|uses| &uses.unresolved).filter(|place| !is_others(place)).cloned());
    let lookups = Lookups::default();
    let unexplained = |session: &Session, file: FileId| {
        let mut places = suspects(workspace.files, file, &node.name, may_be_lookup);
        places.retain(|place| !is_others(place) && !literals.iter().any(|literal| literal.place == *place));
        // A scene that cannot hold the node has not been evaluated yet, and may have a namesake of its own.
        if let Some(analysis) = places.first().and_then(|_| session.analysis(file).ok()) {
            let uses = Uses::of(session, analysis.scenes(), &lookups.steps(session, file, analysis.scenes()), node);
            places.retain(|place| !uses.others.contains(place));
        }
        places
    };
    draft.unproved.extend(workspace.map(&texts.mentioning(&node.name), unexplained).concat());
    Ok(draft)
}

/// The lookups whose text is unknown, but has a start or an end of the name in it, as `f"Slot{index}"` may.
fn partly_spelt(session: &Session, file: FileId, name: &str) -> Vec<Place> {
    let is_close = |place: &Place| {
        let (Some((row, text)), mut is_close) = (place.expression(), false) else { return false };
        text.walk(&mut |expr| {
            let words = Literal::words(place, row, expr);
            is_close |= words.iter().any(|(word, _)| name.starts_with(word.as_str()) || name.ends_with(word.as_str()));
        });
        is_close
    };
    let uses = session.uses(file);
    let unknown = uses.iter().flat_map(|uses| &uses.lookups).filter(|lookup| lookup.text.value.is_none());
    unknown.filter_map(|lookup| Place::of(session.files(), lookup.text.written.origin)).filter(is_close).collect()
}

fn may_be_lookup(string: &Expr, outer: Option<&Expr>) -> bool {
    let is_name = |expr: &Expr| expr.as_attribute().is_some_and(|it| it.name.name == "name" || it.name.name == "path");
    string.as_str().is_none_or(|text| text.contains('/'))
        || match outer.map(|outer| &outer.kind) {
            Some(ExprKind::Call(call)) => {
                call.function.last_name().is_some_and(|it| LookupKind::of_method(it).is_some())
            }
            Some(ExprKind::Compare(left, rest)) => is_name(left) || rest.iter().any(|(_, right)| is_name(right)),
            Some(ExprKind::Subscript(_)) => true,
            _ => false,
        }
}

/// A node's parent, name and other values.
type Described = (Option<usize>, Option<Name>, String);

/// What a rename must leave as it expects, in terms that do not depend on offsets.
#[derive(Default)]
struct Outcome {
    trees: Vec<Vec<Described>>,
    reached: Vec<Option<(usize, usize)>>,
    faults: usize,
}

impl Outcome {
    /// Values are of interest when the name comes from a constant, which may go into an asset's path as well.
    fn of(
        session: &Session,
        file: FileId,
        lookups: &Lookups,
        with_values: bool,
    ) -> Option<(Outcome, Arc<Analysis>, Vec<Step>)> {
        let analysis = session.analysis(file).ok()?;
        let steps = lookups.steps(session, file, analysis.scenes());
        let describe = |node: &SceneNode| {
            let kind = |name: &str| Some(node.class.as_ref()?.property(name)?.kind);
            let values = node.values.iter().filter(|it| with_values && it.name != "name");
            let values = values.filter(|it| kind(&it.name) != Some(PropertyKind::NodePath));
            (node.parent, node.name.clone(), values.map(|it| it.value.to_string()).collect())
        };
        let outcome = Outcome {
            trees: analysis.scenes().iter().map(|scene| scene.nodes.iter().map(describe).collect()).collect(),
            reached: steps.iter().map(|step| step.node).collect(),
            faults: analysis.faults().len(),
        };
        Some((outcome, analysis, steps))
    }

    /// A clause on the first way in which the file now differs.
    fn difference(&self, session: &Session, file: FileId, lookups: &Lookups, with_values: bool) -> Option<String> {
        let (now, analysis, steps) = Outcome::of(session, file, lookups, with_values)?;
        let label = |source| Place::of(session.files(), source).map(|it| it.label(session.files())).unwrap_or_default();
        let name = session.files().path(file).file_name()?.to_string_lossy().into_owned();
        if now.faults > self.faults {
            return Some(format!("code that runs from {name} would raise"));
        }
        for ((expected, tree), scene) in self.trees.iter().zip(&now.trees).zip(analysis.scenes()) {
            if let Some(at) = expected.iter().zip(tree).position(|(expected, found)| expected != found) {
                let what = if expected[at].1 == tree[at].1 { "change in other ways too" } else { "get the wrong name" };
                return Some(format!("the node at {} would {what}", label(scene.nodes[at].built.source)));
            }
        }
        if let Some((_, step)) = self.reached.iter().zip(&steps).find(|(expected, step)| **expected != step.node) {
            return Some(format!("the lookup at {} would not reach the same node", label(step.written.at)));
        }
        (self.trees != now.trees || self.reached != now.reached).then(|| format!("{name} would build another tree"))
    }
}
