//! Code that sets one value from another in a way that the evaluator, and so the editor's own check, cannot follow.

use std::sync::Arc;

use edit::Editor;
use files::FileId;
use model::{Scene, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Encoding;
use syntax::ast::{ArgumentKind, Expr, Name};

use crate::change::Kind;
use crate::flow::{At, Code, Flow, Nodes, Row};

const TRANSFORM: [&str; 3] = ["position", "rotation", "scale"];
/// With those that start with `world_`, the members that read the transforms of a node and its ancestors.
const WORLD_READERS: [&str; 7] = ["look_at", "forward", "right", "up", "to_global", "to_local", "model_matrix"];

#[derive(Clone, PartialEq, Eq, Hash)]
enum Reach {
    Reads(Name),
    ReadsParent,
    ReadsChildren,
    /// `None` for any property.
    Writes(Option<Name>),
    /// An attribute that is no property. Code that can reach it may change it, or pass it on.
    Mentions(Name),
}

/// For a node, or with `None` for any, the first row that would give another result once a change is written.
pub(crate) struct Dependents {
    scene: Arc<Scene>,
    rows: FxHashMap<(Option<usize>, Reach), Row>,
    /// As the start of a sentence.
    places: FxHashMap<Row, String>,
}

/// What the syntax alone shows.
#[derive(Default)]
struct Suspects<'a> {
    /// Expressions from which something in the tree is worked out.
    inputs: Vec<At<'a>>,
    /// Nodes that are placed or aimed in the world, each with the properties of its own that count.
    placed: Vec<(At<'a>, &'static [&'static str])>,
    written: Vec<(At<'a>, Option<Name>)>,
    mentioned: Vec<(At<'a>, Name)>,
}

impl Dependents {
    /// `attributes` are those that `obstacle` will be asked about.
    pub fn of(editor: &Editor, file: FileId, attributes: &FxHashSet<Name>) -> Dependents {
        let (session, scene) = (editor.session(), editor.scene());
        let mut found = Dependents { scene: scene.clone(), rows: Default::default(), places: Default::default() };
        let code = Code::of(&session, scene);
        let suspects = Suspects::of(&code, scene, attributes);
        let Suspects { inputs, placed, written, mentioned } = &suspects;
        if inputs.len() + placed.len() + written.len() + mentioned.len() > 0 {
            found.follow(&code, Flow::of(&code, scene), suspects);
        }
        for &row in found.rows.values() {
            found.places.entry(row).or_insert_with(|| {
                let (document, path) = (&code.documents[&row.0], session.files().path(row.0));
                let line = document.position(document.statements()[row.1 as usize].span.start, Encoding::Utf8).line + 1;
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                if row.0 == file { format!("Line {line}") } else { format!("Line {line} of `{name}`") }
            });
        }
        found
    }

    /// A sentence, if writing the change might not give the live scene. `parent` is the node's live one.
    pub fn obstacle(&self, kind: &Kind, node: Option<usize>, parent: Option<usize>) -> Option<String> {
        let find = |node: Option<usize>, reach: Reach| self.find(node?, reach);
        let (nodes, children) = (&self.scene.nodes, |parent| find(parent, Reach::ReadsChildren));
        let old_parent = node.and_then(|node| nodes[node].parent);
        let row = match kind {
            Kind::Value(property, _) => {
                if let Some(reason) = self.overwriter(node?, property, !nodes[node?].complete) {
                    return Some(reason);
                }
                find(node, Reach::Reads(property.clone()))
            }
            Kind::Attribute(name, _) => {
                let row = find(node, Reach::Mentions(name.clone())).or_else(|| find(node, Reach::Writes(None)))?;
                return Some(format!("{} may change it, or use it for something else.", self.places[row]));
            }
            Kind::Renamed(_) => find(node, Reach::Reads("name".into())),
            Kind::Added => children(parent),
            Kind::Removed => children(old_parent),
            Kind::Reordered => children(node),
            Kind::Moved => {
                // It may come within the reach of a search, or leave it.
                let is_exposed = [node, parent].into_iter().flatten().any(|it| !nodes[it].complete);
                let searches =
                    self.rows.iter().filter(|(key, _)| is_exposed && matches!(key, (None, Reach::Writes(_))));
                (find(node, Reach::ReadsParent).or_else(|| children(old_parent)).or_else(|| children(parent)))
                    .or_else(|| searches.map(|(_, row)| row).min())
            }
        };
        row.map(|row| format!("{} works out another value from it, which would change too.", self.places[row]))
    }

    /// The properties that code may set on a node which the evaluator has lost sight of, each with a sentence.
    pub fn overwritten(&self, node: usize) -> impl Iterator<Item = (&Name, String)> {
        let properties = self.scene.nodes[node].class.iter().flat_map(|class| class.properties());
        properties.filter_map(move |(name, _)| Some((name, self.overwriter(node, name, true)?)))
    }

    fn overwriter(&self, node: usize, property: &Name, is_exposed: bool) -> Option<String> {
        let owners = [Some(node)].into_iter().chain(is_exposed.then_some(None));
        let mut keys = owners.flat_map(|it| [(it, Reach::Writes(None)), (it, Reach::Writes(Some(property.clone())))]);
        keys.find_map(|key| self.rows.get(&key)).map(|row| format!("{} may overwrite it.", self.places[row]))
    }

    fn find(&self, node: usize, reach: Reach) -> Option<&Row> {
        self.rows.get(&(Some(node), reach.clone())).or_else(|| self.rows.get(&(None, reach)))
    }

    fn note(&mut self, nodes: &Nodes, reach: Reach, row: Row) {
        let owners = nodes.iter().flatten().copied().map(Some).chain(nodes.is_none().then_some(None));
        for owner in owners {
            let first = self.rows.entry((owner, reach.clone())).or_insert(row);
            *first = row.min(*first);
        }
    }

    fn note_placed(&mut self, nodes: &Nodes, own: &[&str], row: Row) {
        let above = nodes.as_ref().map(|it| it.iter().flat_map(|node| self.scene.lineage(*node).skip(1)).collect());
        TRANSFORM.iter().for_each(|property| self.note(&above, Reach::Reads((*property).into()), row));
        own.iter().for_each(|property| self.note(nodes, Reach::Reads((*property).into()), row));
        [nodes, &above].into_iter().for_each(|nodes| self.note(nodes, Reach::ReadsParent, row));
    }

    fn follow<'a>(&mut self, code: &'a Code, mut flow: Flow<'a>, suspects: Suspects<'a>) {
        let Suspects { mut inputs, placed, written, mentioned } = suspects;
        for (at, name) in mentioned {
            self.note(&flow.nodes(at), Reach::Mentions(name), at.row);
        }
        for (at, own) in placed {
            self.note_placed(&flow.nodes(at), own, at.row);
        }
        for (at, property) in written {
            // The evaluator follows an assignment to a node that it can name.
            let nodes = flow.nodes(at);
            if nodes.is_none() || property.is_none() {
                self.note(&nodes, Reach::Writes(property), at.row);
                inputs.extend(code.inputs(at.row));
            }
        }
        let (mut seen, scene) = (FxHashSet::default(), self.scene.clone());
        while let Some(At { row, expr }) = inputs.pop() {
            expr.walk(&mut |expr| {
                let read = expr.as_attribute().map(|it| (it.name.name.as_str(), At { row, expr: &it.value }));
                for variable in code.variables(At { row, expr }).into_iter().filter(|it| seen.insert(*it)) {
                    // Which node a variable holds does not depend on the values that it was built with.
                    let sources = flow.sources(variable).to_vec();
                    for source in sources.into_iter().filter(|it| !builds_node(it.expr, &mut flow, it.row)) {
                        inputs.push(source);
                        inputs.extend(code.conditions(source.row));
                    }
                }
                let Some((name, owner)) = read else { return };
                let nodes = flow.nodes(owner);
                match name {
                    _ if name.starts_with("world_") || WORLD_READERS.contains(&name) => {
                        let is_position = name == "world_position" || name == "look_at";
                        self.note_placed(&nodes, if is_position { &["position"] } else { &TRANSFORM }, row)
                    }
                    "parent" | "path" => self.note(&nodes, Reach::ReadsParent, row),
                    "children" => self.note(&nodes, Reach::ReadsChildren, row),
                    "find_all" | "walk" => {
                        let below = |tops: Vec<usize>| {
                            (0..scene.nodes.len())
                                .filter(|it| scene.lineage(*it).any(|it| tops.contains(&it)))
                                .collect()
                        };
                        self.note(&nodes.map(below), Reach::ReadsChildren, row)
                    }
                    "size" => ["size", "size_x", "size_y"]
                        .into_iter()
                        .for_each(|it| self.note(&nodes, Reach::Reads(it.into()), row)),
                    _ => self.note(&nodes, Reach::Reads(name.trim_end_matches("_degrees").into()), row),
                }
            });
        }
    }
}

fn builds_node<'a>(expr: &'a Expr, flow: &mut Flow<'a>, row: Row) -> bool {
    let callee = expr.as_call().and_then(|call| call.function.last_name());
    callee.is_some_and(|name| name == "add_child" || name.starts_with(char::is_uppercase))
        && flow.nodes(At { row, expr }).is_some_and(|nodes| !nodes.is_empty())
}

impl<'a> Suspects<'a> {
    fn of(code: &'a Code, scene: &Scene, attributes: &FxHashSet<Name>) -> Suspects<'a> {
        let mut found = Suspects::default();
        let row_of = |it: model::Source| Some((it.file, it.statement)).filter(|row| code.rows.contains_key(row));
        let mut followed = FxHashSet::default();
        for node in &scene.nodes {
            let sites =
                node.attached.iter().filter(|_| !node.certain).flat_map(|it| it.callers.iter().chain([&it.source]));
            found.inputs.extend(sites.filter_map(|it| row_of(*it)).flat_map(|row| code.conditions(row)));
            followed.extend(node.values.iter().filter_map(|given| row_of(given.assigned.as_ref()?.source)));
            for (given, cause) in node.values.iter().filter_map(|given| Some((given, given.value.unknown()?))) {
                let assigned = given.assigned.as_ref().and_then(|site| row_of(site.source));
                found.inputs.extend(assigned.into_iter().flat_map(|row| code.inputs(row)));
                let Some(row) = row_of(given.written.origin) else { continue };
                code.kind(row).walk(&mut |expr| {
                    found.inputs.extend((expr.span == given.written.origin.span).then_some(At { row, expr }));
                });
                if !matches!(cause, Unknown::Escaped | Unknown::Computed) {
                    found.inputs.extend(code.conditions(row));
                }
            }
        }
        found.inputs.retain(|at| crate::compare::literal_value(at.expr).is_none());
        let exposed = scene.nodes.iter().filter(|node| !node.complete).filter_map(|node| node.class.as_ref());
        let exposed: FxHashSet<&Name> = exposed.flat_map(|class| class.properties()).map(|(name, _)| name).collect();
        for &row in code.rows.keys() {
            code.kind(row).targets(&mut |target| {
                let Some(set) = target.as_attribute() else { return };
                let owner = At { row, expr: &set.value };
                if set.name.name.starts_with("world_") {
                    found.placed.push((owner, &[]));
                } else if exposed.contains(&set.name.name) && !followed.contains(&row) {
                    found.written.push((owner, Some(set.name.name.clone())));
                }
            });
            code.kind(row).walk(&mut |expr| {
                let used = expr.as_attribute().filter(|it| attributes.contains(&it.name.name));
                found.mentioned.extend(used.map(|it| (At { row, expr: &it.value }, it.name.name.clone())));
                found.note_call(At { row, expr });
            });
        }
        found
    }

    fn note_call(&mut self, at: At<'a>) {
        let Some(call) = at.expr.as_call() else { return };
        let part = |expr: &'a Expr| At { expr, ..at };
        if let Some(method) = call.function.as_attribute().filter(|it| it.name.name == "look_at") {
            self.placed.push((part(&method.value), &["position", "rotation"]));
            self.inputs.extend(call.arguments.iter().map(|argument| part(&argument.value)));
        }
        for aim in
            call.arguments.iter().filter(|it| matches!(&it.kind, ArgumentKind::Keyword(name) if name == "look_at"))
        {
            self.placed.push((at, &["position", "rotation"]));
            self.inputs.push(part(&aim.value));
        }
        if let [node, name, _] = &call.arguments[..]
            && call.function.as_name().is_some_and(|it| it == "setattr")
            && name.value.as_str().is_none()
        {
            self.written.push((part(&node.value), None));
        }
    }
}
