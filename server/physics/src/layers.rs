//! Bodies grouped by layer and mask, and the problems that show only among them.

use std::collections::BTreeMap;

use crate::body::{Body, Filter, Motion};
use crate::collider::Form;
use crate::problem::Problem;
use crate::survey::World;

/// Each group is compared with each other one, so past this many no comparison is made.
const MAX_GROUPS: usize = 512;

/// The bodies that have each filter, in order.
pub(crate) fn groups(bodies: &[Body]) -> BTreeMap<Filter, Vec<&Body>> {
    let mut groups = BTreeMap::<Filter, Vec<&Body>>::new();
    for run in bodies.chunk_by(|a, b| a.filter == b.filter) {
        run[0].filter.into_iter().for_each(|filter| groups.entry(filter).or_default().extend(run));
    }
    groups
}

/// `is_whole` says that no other node may be a body.
pub(crate) fn problems(bodies: &[Body], worlds: &[World], is_whole: bool) -> Vec<(usize, Problem)> {
    let (groups, mut problems) = (groups(bodies), Vec::new());
    if groups.len() > MAX_GROUPS {
        return problems;
    }
    let is_whole = is_whole && bodies.iter().all(|body| body.filter.is_some());
    let is_angular = |body: &&&Body| body.collider.is_some_and(|collider| !matches!(collider.form, Form::Ball(_)));
    let angular: Vec<(&Filter, usize)> =
        groups.iter().map(|(filter, group)| (filter, group.iter().filter(is_angular).take(2).count())).collect();
    for (filter, group) in &groups {
        let moves = |filter: &Filter| matches!(filter.motion, Motion::Dynamic | Motion::Character);
        let is_seeker = (moves(filter) && filter.layer != 0 || filter.motion == Motion::Area) && filter.mask != 0;
        let others = groups.iter().filter(|(other, _)| other.world == filter.world && *other != filter);
        let is_met = others.clone().any(|(other, _)| filter.meets(other)) || group.len() > 1 && filter.meets(filter);
        if is_whole && is_seeker && !is_met {
            // A mask or layer of 0 is a way to switch contact off.
            let candidates = others.filter(|(other, _)| {
                other.motion != Motion::Area && other.layer != 0 && (other.mask != 0 || filter.motion == Motion::Area)
            });
            let wants_motion = filter.motion == Motion::Area;
            let nearest =
                candidates.min_by_key(|(other, _)| (filter.mask & other.layer == 0, moves(other) != wants_motion));
            if let Some((other, nearest)) = nearest {
                let problem = Problem::MeetsNothing { filter: *filter, nearest: nearest[0].node, other: *other };
                problems.extend(group.iter().map(|body| (body.node, problem.clone())));
            }
        }
        let is_hit = |other: &Filter| {
            let is_active = moves(filter) || moves(other);
            is_active && (filter.meets(other) || other.meets(filter))
        };
        let meets_angular =
            angular.iter().any(|(other, count)| *count > usize::from(*other == filter) && is_hit(other));
        let meets_any = groups.iter().any(|(other, all)| all.len() > usize::from(other == filter) && is_hit(other));
        for body in group.iter().filter(|_| meets_any && worlds[filter.world as usize].may_be_builtin) {
            let turned = body.collider.filter(|collider| collider.depends_on_rotation());
            if turned.is_some_and(|collider| meets_angular || !matches!(collider.form, Form::Box(_))) {
                problems.push((body.node, Problem::IgnoredRotation));
            }
        }
    }
    problems
}
