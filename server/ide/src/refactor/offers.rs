//! The refactorings that apply at the cursor.

use std::sync::Arc;

use files::FileId;
use model::{Scene, Session, Source};
use rustc_hash::FxHashMap;
use syntax::Document;
use syntax::ast::Name;

use super::{Offer, Operation, Origin, Refactoring, handlers};

const MAX_CLASSES: usize = 5;
const MAX_PARENTS: usize = 8;
/// How many siblings are looked at on either side, for parents and classes to suggest.
const NEIGHBOURHOOD: usize = 32;
const MAX_LABEL_CHARACTERS: usize = 40;

/// For each scene, by its shape: the nodes that each row builds or attaches. A value edit moves no row.
#[derive(Default)]
struct Index(FxHashMap<u64, Vec<(u32, usize)>>);

pub fn offers(session: &Session, file: FileId, offset: u32) -> Vec<Offer> {
    let Some(analysis) = session.analysis(file).ok().filter(|it| it.document().first_error().is_none()) else {
        return Vec::new();
    };
    let document = analysis.document();
    let line = edit::line_at(document, offset.min(document.len()));
    let code = line.end - document.slice(line).trim_start().len() as u32;
    let Some(row) = document.statement_at(offset).or_else(|| document.statement_at(code)) else { return Vec::new() };
    let mut offers = handlers::offers(session, &analysis, row);
    let memo = session.memo::<Index>(file);
    let mut index = memo.lock();
    index.0.retain(|shape, _| analysis.scenes().iter().any(|scene| scene.shape == *shape));
    // A statement belongs to the class that it is in, and one in a function to the first class that runs it.
    let top = std::iter::successors(Some(row), |row| document.statements()[*row as usize].parent).last();
    let is_own = |scene: &&Arc<Scene>| Some(scene.nodes[0].built.source.statement) == top;
    let in_class = analysis.scenes().iter().any(|scene| is_own(&scene));
    for scene in analysis.scenes().iter().filter(|scene| !in_class || is_own(scene)) {
        let rows = index.0.entry(scene.shape).or_insert_with(|| rows_of(scene, file));
        let here = &rows[rows.partition_point(|(at, _)| *at < row)..rows.partition_point(|(at, _)| *at <= row)];
        if let Some(node) = node_at(document, scene, (file, row, offset), here) {
            offers.extend(crate::physics::moves(session, file, scene, node).into_iter().filter_map(|(title, to)| {
                let (class, node) = (scene.nodes[0].class_name()?.into(), Origin::of(&scene.nodes[node]));
                let refactoring = Refactoring::Tree { class, node, operation: Operation::Place(to) };
                Some(Offer { title: title.into(), refactoring })
            }));
            offers.extend(tree_offers(document, scene, node));
            break;
        }
    }
    offers
}

fn sites(scene: &Scene, node: usize) -> impl Iterator<Item = Source> {
    let node = &scene.nodes[node];
    // The last caller is the scene's class, or the prefab whose hook this is.
    let callers = node.built.callers.iter().rev().skip(1).rev().copied();
    [node.built.source].into_iter().chain(node.attached.as_ref().map(|site| site.source)).chain(callers)
}

fn rows_of(scene: &Scene, file: FileId) -> Vec<(u32, usize)> {
    let own = |node| sites(scene, node).filter(|site| site.file == file).map(move |site| (site.statement, node));
    let mut rows: Vec<(u32, usize)> = (0..scene.nodes.len()).flat_map(own).collect();
    rows.sort_unstable();
    rows.dedup();
    rows
}

/// The node whose call is innermost at the offset, or else the row's topmost. `None` if that call serves several.
fn node_at(
    document: &Document,
    scene: &Scene,
    (file, row, offset): (FileId, u32, u32),
    here: &[(u32, usize)],
) -> Option<usize> {
    let nodes = || here.iter().map(|(_, node)| *node);
    let start = document.statements()[row as usize].span.start;
    let in_row = |source: &Source| source.file == file && source.statement == row;
    let built = |node: usize| Some(scene.nodes[node].built.source).filter(in_row).map(|source| source.span);
    let is_around = |node: &usize| built(*node).is_some_and(|span| span.shifted(start).contains(offset));
    let node = nodes().filter(is_around).min_by_key(|node| built(*node).map(|span| span.len())).or(nodes().next())?;
    let site = sites(scene, node).find(in_row)?;
    let is_rival =
        |other: usize| sites(scene, other).find(in_row) == Some(site) && !scene.lineage(other).any(|it| it == node);
    (!nodes().any(is_rival) && !edit::is_repeated(document, site)).then_some(node)
}

fn tree_offers(document: &Document, scene: &Scene, node: usize) -> Vec<Offer> {
    let (nodes, name) = (&scene.nodes, label(scene, node));
    let Some(class) = nodes[0].class_name().filter(|_| nodes[node].class.is_some()) else { return Vec::new() };
    let offer = |title: String, operation| Offer {
        title,
        refactoring: Refactoring::Tree { class: class.into(), node: Origin::of(&nodes[node]), operation },
    };
    let added = child_classes(scene, node).into_iter();
    let mut offers: Vec<Offer> =
        added.map(|it| offer(format!("Add a {it} child to {name}"), Operation::AddChild(it))).collect();
    let Some(parent) = nodes[node].parent else { return offers };
    let above = nodes[parent].parent.into_iter().chain([0]).filter(|above| *above != parent);
    let mut targets: Vec<usize> = Vec::new();
    let is_single = |other: &usize| {
        is_written_here(scene, *other)
            && nodes[*other].attached.as_ref().is_some_and(|site| !edit::is_repeated(document, site.source))
    };
    let near = |of: usize| neighbours(scene, of).filter(is_single);
    for target in above.chain(near(node).take(MAX_PARENTS - 3)).chain(near(parent)) {
        let is_new = targets.iter().all(|other| label(scene, *other) != label(scene, target));
        targets.extend(Some(target).filter(|_| is_new && targets.len() < MAX_PARENTS));
    }
    for target in targets {
        let operation = Operation::Reparent(Origin::of(&nodes[target]));
        offers.push(offer(format!("Move {name} under {}", label(scene, target)), operation));
    }
    if nodes[node].children.iter().any(|child| is_written_here(scene, *child)) {
        offers.push(offer(format!("Extract {name} into a prefab class"), Operation::Extract));
    }
    let subtree = if nodes[node].children.is_empty() { "" } else { " and its subtree" };
    offers.push(offer(format!("Delete {name}{subtree}"), Operation::Delete));
    offers
}

/// Whether the scene's own file attaches the node, rather than a prefab's.
fn is_written_here(scene: &Scene, node: usize) -> bool {
    let (root, node) = (&scene.nodes[0], &scene.nodes[node]);
    node.class.is_some()
        && node.attached.as_ref().is_some_and(|site| {
            site.source.file == root.built.source.file && site.receiver.is_none_or(|it| scene.node_of(it) == Some(0))
        })
}

/// The nearest siblings, the earlier one first.
fn neighbours(scene: &Scene, node: usize) -> impl Iterator<Item = usize> {
    let siblings = scene.nodes[node].parent.map_or(&[][..], |parent| &scene.nodes[parent].children);
    let at = siblings.partition_point(|sibling| *sibling < node);
    let either_side = move |distance: usize| [at.checked_sub(distance), Some(at + distance)];
    (1..=NEIGHBOURHOOD).flat_map(either_side).filter_map(|at| siblings.get(at?).copied())
}

/// What such a node usually holds, then the engine's classes among its children.
pub(super) fn child_classes(scene: &Scene, node: usize) -> Vec<Name> {
    const USUAL: [(&str, &[&str]); 10] = [
        ("PhysicsBody2D", &["CollisionShape2D", "Sprite2D", "Node2D"]),
        ("CharacterBody2D", &["CollisionShape2D", "Sprite2D", "Node2D"]),
        ("Area2D", &["CollisionShape2D", "Sprite2D", "Node2D"]),
        ("PhysicsBody3D", &["CollisionShape3D", "MeshInstance3D", "Node3D"]),
        ("CharacterBody3D", &["CollisionShape3D", "MeshInstance3D", "Node3D"]),
        ("Area3D", &["CollisionShape3D", "MeshInstance3D", "Node3D"]),
        ("Control", &["Label", "Button", "Panel"]),
        ("Node2D", &["Node2D", "Sprite2D", "Timer"]),
        ("Node3D", &["Node3D", "MeshInstance3D", "Timer"]),
        ("Node", &["Node", "Node2D", "Node3D", "Timer"]),
    ];
    let node = &scene.nodes[node];
    let usual = USUAL.iter().find(|(base, _)| node.class.as_ref().is_some_and(|class| class.extends(base)));
    let mut classes: Vec<Name> = usual.iter().flat_map(|(_, classes)| *classes).map(|name| Name::from(*name)).collect();
    for class in node.children.iter().rev().take(NEIGHBOURHOOD).filter_map(|child| scene.nodes[*child].class.as_ref()) {
        if class.is_engine() && classes.len() < MAX_CLASSES && !classes.contains(&class.name) {
            classes.push(class.name.clone());
        }
    }
    classes
}

/// On one line, whatever the name holds.
fn label(scene: &Scene, node: usize) -> String {
    let name = scene.nodes[node].name.as_deref().or(scene.nodes[node].class_name()).unwrap_or("?");
    let shown: String =
        name.chars().take(MAX_LABEL_CHARACTERS).map(|it| if it.is_control() { ' ' } else { it }).collect();
    format!("`{shown}{}`", if name.chars().count() > MAX_LABEL_CHARACTERS { "…" } else { "" })
}
