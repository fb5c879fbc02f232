//! New positions for a body.

use model::{Scene, Value, Vector};

use crate::body::{Body, Motion, parent_transform, rotation_of, vector_of};
use crate::collider::{Collider, TOLERANCE, Vec3};
use crate::overlaps::{depth, views};
use crate::survey::{Survey, World};

/// What rounding and rapier's iterations may leave of an overlap.
const SLACK: f32 = 2e-4;
/// The most bodies that a way out may lead through.
const MAX_OBSTACLES: usize = 16;

struct Mover<'a> {
    body: &'a Body,
    world: &'a World,
    collider: Collider,
    obstacles: Vec<Collider>,
}

/// The nearest `position` at which a body is inside no other that it can hit. `None` if it is inside none now.
pub fn separated(scene: &Scene, survey: &Survey, node: usize) -> Option<Value> {
    let mover = Mover::of(survey, node)?;
    let Mover { world, collider, .. } = mover;
    let inside: Vec<&Collider> = mover.inside().take(MAX_OBSTACLES).collect();
    let ways_out =
        inside.iter().flat_map(|other| views(world, collider, **other)).filter_map(|(a, b)| a.penetration(&b));
    let up = -world.gravity.map_or(Vec3::NEG_Y, Vec3::from).normalize_or(Vec3::NEG_Y);
    let axes = Vec3::AXES.into_iter().take(world.dimension.into()).flat_map(|axis| [axis, -axis]);
    let directions = inside.first().map(|_| [up].into_iter().chain(axes).chain(ways_out.map(|(_, way)| way)))?;
    let moves = directions.filter_map(|direction| Some((mover.way_out(direction)?, direction)));
    // Of moves that are as short, the earlier direction is the tidier.
    let (length, direction) = moves.reduce(|best, next| if next.0 < best.0 - 5.0 * SLACK { next } else { best })?;
    mover.position(scene, direction * length)
}

/// The `position` at which a body, moved along gravity, first touches another. `None` if it already does, or never would.
pub fn dropped(scene: &Scene, survey: &Survey, node: usize) -> Option<Value> {
    let mover = Mover::of(survey, node).filter(|mover| mover.inside().next().is_none())?;
    let Mover { world, collider, .. } = mover;
    let down = Vec3::from(world.gravity?).try_normalize()?;
    let (start, far) = (collider.reach(), mover.obstacles.iter().map(Collider::reach).reduce(|a, b| a.union(b))?);
    let whole = start.union(far);
    let path = start.union(collider.moved(down * whole.high.distance(whole.low)).reach());
    let below = mover.obstacles.iter().filter(|other| other.reach().cuts(&path, SLACK));
    let falls = below.filter_map(|other| views(world, collider, *other).last().and_then(|(a, b)| a.cast(down, &b)));
    let fall = falls.min_by(f32::total_cmp).filter(|fall| *fall > TOLERANCE)?;
    mover.position(scene, down * fall)
}

impl<'a> Mover<'a> {
    fn of(survey: &'a Survey, node: usize) -> Option<Mover<'a>> {
        let body = survey.body(node).filter(|body| body.is_settled)?;
        let filter = body.filter.filter(|filter| matches!(filter.motion, Motion::Dynamic | Motion::Character))?;
        let others = survey.bodies.iter().filter(|other| other.node != node);
        let met = others.filter(|other| other.filter.is_some_and(|other| filter.meets(&other)));
        let obstacles = met.filter_map(|other| other.collider).collect();
        Some(Mover { body, world: &survey.worlds[body.world as usize], collider: body.collider?, obstacles })
    }

    fn inside(&self) -> impl Iterator<Item = &Collider> {
        let bounds = self.collider.reach();
        let near = self.obstacles.iter().filter(move |other| other.reach().cuts(&bounds, TOLERANCE));
        near.filter(|other| depth(self.world, self.collider, **other).is_some())
    }

    /// How far it must go in a direction to be clear of every obstacle in every view.
    fn way_out(&self, direction: Vec3) -> Option<f32> {
        let is_in = |length: f32, other: &Collider| {
            let mut views = views(self.world, self.collider.moved(direction * length), *other);
            views.any(|(a, b)| a.penetration(&b).is_some_and(|(depth, _)| depth > SLACK))
        };
        let mut length = 0.0;
        for _ in 0..MAX_OBSTACLES {
            let bounds = self.collider.moved(direction * length).reach();
            let mut near = self.obstacles.iter().filter(|other| other.reach().cuts(&bounds, 0.0));
            let Some(other) = near.find(|other| is_in(length, other)) else { return Some(length) };
            let both = bounds.union(other.reach());
            let mut outside = length + 2.0 * both.high.distance(both.low);
            for _ in 0..32 {
                let middle = length.midpoint(outside);
                *(if is_in(middle, other) { &mut length } else { &mut outside }) = middle;
            }
            length = outside;
        }
        None
    }

    /// Its own `position` after a move in the world, with each changed component rounded.
    fn position(&self, scene: &Scene, mut by: Vec3) -> Option<Value> {
        let (node, dimension) = (&scene.nodes[self.body.node], self.world.dimension);
        let is_top_level = matches!(node.effective("top_level"), Value::Bool(true));
        if let Some(parent) = parent_transform(scene, node.parent?, dimension).filter(|_| !is_top_level) {
            let scale = vector_of(&parent.scale)?;
            by = rotation_of(&parent.rotation)?.inverse() * by / if dimension == 2 { scale.with_z(1.0) } else { scale };
        }
        let old = vector_of(&node.effective("position"))?;
        let tidy = |axis: usize| match f64::from(old[axis] + by[axis]) {
            _ if by[axis].abs() < SLACK => old[axis],
            moved => ((moved * 1000.0).round() / 1000.0 + 0.0) as f32,
        };
        Some(Value::Vector(Vector { dimension, components: [0, 1, 2].map(tidy) }))
    }
}
