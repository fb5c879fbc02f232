use edit::names::rows_with_word;
use files::FileId;
use model::{Scene, Source};
use physics::Filter;
use physics::{Motion, Problem};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Traits;

use super::report::{Subject, report};
use crate::arguments::{expression_at, is_number_literal};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
code: "masks-never-meet",
summary: "A body or area can meet no other body",
severity: Severity::Warning,
explanation: "
Two bodies collide only if each one's `collision_mask` holds a bit of the other's `collision_layer`. An area sees only the
bodies whose layer its mask holds. Both default to 1.

The rule reports a dynamic body, character or area that meets none of the other bodies in its world. A layer or mask of 0
is taken as meant. Unless the body looks for one whose mask leaves it out, the rule is silent when any other code in the
project may supply a partner: code that mentions `collision_layer`, or, for the default layer, a body's class.
",
fix: Some("Adds the missing layer to a mask that is a number or left out. Unsafe."),
example: Example {
bad: &[(
"scene.py",
r#"
from simvx.core import BoxShape3D, Node3D, PhysicsBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(mode="static", shape=BoxShape3D()))
        self.add_child(PhysicsBody3D(position=(0, 3, 0), shape=SphereShape3D(), collision_layer=2))
"#,
)],
good: &[(
"scene.py",
r#"
from simvx.core import BoxShape3D, Node3D, PhysicsBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(mode="static", shape=BoxShape3D(), collision_mask=3))
        self.add_child(PhysicsBody3D(position=(0, 3, 0), shape=SphereShape3D(), collision_layer=2))
"#,
)],
},
check,
};

fn check(context: &Context, findings: &mut Findings) {
    let mut closed = FxHashMap::default();
    report(context, findings, |subject, problem| {
        let Problem::MeetsNothing { filter, nearest, other } = problem else { return None };
        let is_refused = filter.mask & other.layer != 0;
        let takes_default = filter.mask & 1 != 0;
        let key = (subject.scene.shape, takes_default, filter.motion == Motion::Area);
        let is_proved =
            is_refused || *closed.entry(key).or_insert_with(|| is_closed(context, subject.scene, takes_default));
        let source =
            subject.value(if is_refused { "collision_layer" } else { "collision_mask" }).filter(|_| is_proved)?;
        Some((source, move || describe(subject, filter, subject.other(*nearest), other)))
    });
}

fn describe(subject: Subject, filter: &Filter, nearest: Subject, other: &Filter) -> Finding {
    let lacks = [(subject, filter, nearest, other), (nearest, other, subject, filter)];
    let sides = if filter.motion == Motion::Area { 1 } else { 2 };
    let lacks = lacks.into_iter().take(sides).filter(|(_, seeker, _, sought)| seeker.mask & sought.layer == 0);
    let reasons: Vec<String> = (lacks.clone())
        .map(|(a, seeker, b, sought)| {
            format!("the mask of {}, {}, leaves out the layer of {}, {}", a.name(), seeker.mask, b.name(), sought.layer)
        })
        .collect();
    let edits = lacks.map(|(holder, seeker, _, sought)| {
        let is_named = |source: Source| !expression_at(holder.context, source).is_some_and(is_number_literal);
        let is_plain = !holder.written("collision_mask").is_some_and(is_named);
        holder.set("collision_mask", &(seeker.mask | sought.layer).to_string()).filter(|_| is_plain)
    });
    let verb = if filter.motion == Motion::Area { "detects" } else { "collides with" };
    Finding::new(format!("{} {verb} no body of this scene: {}.", subject.name(), reasons.join(", and "))).with_fixes(
        edits.collect::<Option<Vec<_>>>().map(|edits| Fix::new("Add the layer to the mask", Safety::Unsafe, edits)),
    )
}

/// Whether the scene accounts for every statement of the project that could give it a body on another layer.
fn is_closed(context: &Context, scene: &Scene, takes_default: bool) -> bool {
    let row = |source: Source| (source.file, source.statement);
    let filters = scene.nodes.iter().flat_map(|node| &node.values).filter(|it| it.name.starts_with("collision_"));
    let given: FxHashSet<(FileId, u32)> = filters.flat_map(|it| [it.written.at, it.written.origin]).map(row).collect();
    let classes =
        scene.nodes.iter().flat_map(|node| &node.class).flat_map(|class| class.mro()).filter_map(|it| it.source);
    let built: FxHashSet<(FileId, u32)> =
        scene.nodes.iter().map(|node| node.built.source).chain(classes).map(row).collect();
    let is_accounted_for = |word: &str, known: &FxHashSet<(FileId, u32)>| {
        context.session.files_mentioning(context.file, word).into_iter().all(|file| {
            let Ok(document) = context.session.files().document(file) else { return false };
            let is_import = |row: u32| document.statements()[row as usize].traits.contains(Traits::IMPORTS);
            rows_with_word(&document, &document.text(), word).all(|row| known.contains(&(file, row)) || is_import(row))
        })
    };
    let bodies = ["PhysicsBody2D", "PhysicsBody3D", "CharacterBody2D", "CharacterBody3D"];
    ["collision_layer", "collision_mask"].iter().all(|word| is_accounted_for(word, &given))
        && (!takes_default || bodies.iter().all(|word| is_accounted_for(word, &built)))
}
