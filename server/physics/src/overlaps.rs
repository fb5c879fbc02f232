//! The bodies that start inside one another.
//!
//! Each pair is charged to its dynamic body, or to the later of two, and a body keeps only its earliest partner. So a
//! heap of bodies costs about one contact query for each.

use std::collections::BTreeMap;

use crate::body::{Body, Motion};
use crate::collider::{Bounds, Collider, Form, TOLERANCE, Vec3};
use crate::survey::World;

/// The sweep stops after this many pairs whose bounds cut and that could collide.
const MAX_PAIRS: usize = 200_000;
/// With more bodies than this to look at again, a sweep is quicker.
const MAX_RESCANS: usize = 32;
const NOWHERE: Bounds = Bounds { low: Vec3::INFINITY, high: Vec3::NEG_INFINITY };

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Overlap {
    /// The node of a dynamic body.
    pub node: usize,
    pub other: usize,
    pub depth: f32,
    /// The true shapes are clear of each other, but not the ones that the builtin backend puts in their place.
    pub is_of_stand_ins: bool,
}

#[derive(Default)]
pub(crate) struct Overlaps {
    /// By body.
    bounds: Vec<Bounds>,
    /// By body: the other body, the depth, and whether only stand-ins overlap.
    partners: BTreeMap<usize, (usize, f32, bool)>,
    is_cut_short: bool,
}

/// The ways in which a world may see a pair: as posed, and then as the builtin backend collides it, if that differs.
pub(crate) fn views(world: &World, a: Collider, b: Collider) -> impl Iterator<Item = (Collider, Collider)> + use<> {
    let posed = if world.may_be_builtin { (a.stand_in(&b), b.stand_in(&a)) } else { (a, b) };
    let builtin = world.may_be_builtin.then(|| (a.as_builtin(&b), b.as_builtin(&a)));
    std::iter::once(posed).chain(builtin.filter(|builtin| *builtin != posed))
}

fn reach(body: &Body) -> Bounds {
    let is_solid = body.filter.is_some_and(|filter| filter.motion != Motion::Area);
    body.collider.filter(|_| is_solid && body.is_settled).map_or(NOWHERE, |collider| collider.reach())
}

impl Overlaps {
    pub fn find(bodies: &[Body], worlds: &[World]) -> Overlaps {
        let mut found = Overlaps { bounds: bodies.iter().map(reach).collect(), ..Overlaps::default() };
        let placed = found.bounds.iter().enumerate().filter(|(_, bounds)| **bounds != NOWHERE);
        // Along the axis on which bodies are the furthest apart for their size, the fewest pairs are compared.
        let (whole, sizes) = (placed.clone())
            .fold((NOWHERE, Vec3::ZERO), |(whole, sizes), (_, it)| (whole.union(*it), sizes + (it.high - it.low)));
        let spread = (whole.high - whole.low) / sizes;
        let axis = (0..3).max_by(|a, b| spread[*a].total_cmp(&spread[*b])).unwrap_or(0);
        let mut order: Vec<(f32, u32)> = placed.map(|(index, bounds)| (bounds.low[axis], index as u32)).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut pairs = 0;
        for (at, (_, first)) in order.iter().enumerate() {
            let (first, bounds) = (*first as usize, found.bounds[*first as usize]);
            let end = bounds.high[axis] - TOLERANCE;
            for (_, second) in order[at + 1..].iter().take_while(|(start, _)| *start < end) {
                if bounds.cuts(&found.bounds[*second as usize], TOLERANCE) {
                    pairs += usize::from(found.consider(bodies, worlds, first, *second as usize));
                }
            }
            if pairs > MAX_PAIRS {
                found.is_cut_short = true;
                break;
            }
        }
        found
    }

    /// `changed` are bodies, in order.
    pub fn update(&mut self, bodies: &[Body], worlds: &[World], changed: &[usize]) {
        if changed.is_empty() {
            return;
        }
        let orphans = self.partners.iter().filter(|(_, (other, ..))| changed.binary_search(other).is_ok());
        let stale: Vec<usize> = changed.iter().copied().chain(orphans.map(|(body, _)| *body)).collect();
        if stale.len() > MAX_RESCANS || self.is_cut_short {
            return *self = Overlaps::find(bodies, worlds);
        }
        for body in &stale {
            self.bounds[*body] = reach(&bodies[*body]);
            self.partners.remove(body);
        }
        for body in stale {
            let bounds = self.bounds[body];
            for other in 0..bodies.len() {
                if bounds.cuts(&self.bounds[other], TOLERANCE) && other != body {
                    self.consider(bodies, worlds, body, other);
                }
            }
        }
    }

    pub fn all(&self, bodies: &[Body]) -> impl Iterator<Item = Overlap> {
        self.partners.iter().map(|(body, &(other, depth, is_of_stand_ins))| Overlap {
            node: bodies[*body].node,
            other: bodies[other].node,
            depth,
            is_of_stand_ins,
        })
    }

    /// Says whether the pair could collide.
    fn consider(&mut self, bodies: &[Body], worlds: &[World], first: usize, second: usize) -> bool {
        let is_pushed = |(body, other): &(usize, usize)| {
            bodies[*body].filter.zip(bodies[*other].filter).is_some_and(|(body, other)| body.is_pushed_by(&other))
        };
        let (earlier, later) = (first.min(second), first.max(second));
        let Some((body, other)) = [(later, earlier), (earlier, later)].into_iter().find(is_pushed) else {
            return false;
        };
        if self.partners.get(&body).is_none_or(|(known, ..)| other < *known)
            && let Some((a, b)) = bodies[body].collider.zip(bodies[other].collider)
            && let Some(depth) = depth(&worlds[bodies[body].world as usize], a, b)
        {
            let has_stand_in = (a.stand_in(&b), b.stand_in(&a)) != (a, b);
            let is_of_stand_ins = has_stand_in && a.penetration(&b).is_none_or(|(depth, _)| depth <= TOLERANCE);
            self.partners.insert(body, (other, depth, is_of_stand_ins));
        }
        true
    }
}

/// The least depth in any view, if that is more than touching.
pub(crate) fn depth(world: &World, a: Collider, b: Collider) -> Option<f32> {
    // Segments have no inside: crossing ones overlap by no more than their radii.
    let limit = match (a.form, b.form) {
        (Form::Segment { radius: first, .. }, Form::Segment { radius: second, .. }) => first + second,
        _ => f32::INFINITY,
    };
    views(world, a, b)
        .try_fold(limit, |least, (a, b)| Some(least.min(a.penetration(&b)?.0)).filter(|it| *it > TOLERANCE))
}
