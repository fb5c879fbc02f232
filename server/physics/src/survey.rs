//! The worlds and bodies of one scene, kept up to date as it is typed.

use std::collections::BTreeMap;
use std::sync::Arc;

use config::backends::{self, BUILTIN, Registry, Resolution};
use files::FileId;
use model::{Scene, Session, Transform, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::{Body, Reader, Role, entered, is_pickable, vector_of};
use crate::collider::{Form, Vec3};
use crate::layers;
use crate::overlaps::{Overlap, Overlaps};
use crate::problem::Problem;

const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

#[derive(Debug, Clone, PartialEq)]
pub struct World {
    /// `None` for the tree's default world.
    pub root: Option<usize>,
    pub dimension: u8,
    pub gravity: Option<[f32; 3]>,
    /// The root's `backend`, or why the backend cannot be told.
    backend: Result<Option<String>, &'static str>,
    /// No other backend is asked for, so bodies meet as the builtin one has them.
    pub(crate) may_be_builtin: bool,
}

#[derive(Default)]
pub struct Survey {
    pub worlds: Vec<World>,
    /// In the order of their nodes.
    pub bodies: Vec<Body>,
    pub(crate) overlaps: Overlaps,
    /// The scene's `shape`, and how many of its refreshed nodes have been seen.
    seen: Option<(u64, usize)>,
    setting: Option<String>,
    /// Empty if the scene has no physics.
    roles: Vec<Role>,
    /// What each ancestor of a body passes on.
    carriers: FxHashMap<usize, Option<Transform>>,
    /// The bodies that each joint holds.
    joints: BTreeMap<usize, Vec<usize>>,
    own_problems: BTreeMap<usize, Vec<Problem>>,
    /// Those that follow from many bodies together.
    shared_problems: Vec<(usize, Problem)>,
}

#[derive(Default)]
struct Surveys(Vec<Survey>);

/// Gives a survey for each of the scenes that diagnostics use. While the file is open, only edited nodes are read again.
pub fn with_surveys<T>(session: &Session, file: FileId, scenes: &[Arc<Scene>], work: impl FnOnce(&[Survey]) -> T) -> T {
    let memo = session.memo::<Surveys>(file);
    let mut memo = memo.lock();
    // A cancelled update must not leave half a survey behind.
    let mut surveys = std::mem::take(&mut memo.0);
    surveys.resize_with(scenes.len(), Survey::default);
    surveys.iter_mut().zip(scenes).for_each(|(survey, scene)| survey.update(session, file, scene));
    memo.0 = surveys;
    work(&memo.0)
}

impl World {
    fn read(scene: &Scene, root: Option<usize>, dimension: u8, setting: Option<&str>) -> World {
        let node = root.map(|root| &scene.nodes[root]);
        let argument = |name| node?.arguments.iter().find(|(parameter, _)| *parameter == name).map(|(_, value)| value);
        let is_open = node.is_some_and(|node| node.has_other_values && node.parent.is_some());
        let backend = match (argument("factory"), argument("backend")) {
            (Some(factory), _) if !matches!(factory, Value::None) => Err("the root has a factory of its own"),
            (_, None) if !is_open => Ok(None),
            (_, Some(Value::None)) => Ok(None),
            (_, name) => name.and_then(Value::as_str).map(|name| Some(name.to_string())).ok_or("its name is unknown"),
        };
        let gravity = argument("gravity").map_or((!is_open).then_some(GRAVITY), vector_of);
        let asked = backend.as_ref().ok().and_then(|name| backends::requested(name.as_deref(), setting));
        let may_be_builtin = dimension == 2 || asked.is_none_or(|(name, _)| name == BUILTIN);
        World { root, dimension, gravity: gravity.map(Into::into), backend, may_be_builtin }
    }

    pub fn backend(&self, session: &Session, file: FileId) -> Resolution {
        let setting = backends::setting(session, file);
        match &self.backend {
            Ok(name) => Registry::of(session, file).resolve(name.as_deref(), setting.as_deref(), self.dimension),
            Err(reason) => Resolution::Unknown(reason),
        }
    }
}

impl Survey {
    pub fn new(session: &Session, file: FileId, scene: &Scene) -> Survey {
        let mut survey = Survey { seen: Some((scene.shape, scene.refreshed.len())), ..Survey::default() };
        let mut reader = Reader::new(scene);
        if (0..scene.nodes.len()).all(|node| matches!(reader.role(node), Role::Other | Role::Unknown)) {
            return survey;
        }
        survey.roles = (0..scene.nodes.len()).map(|node| reader.role(node)).collect();
        survey.setting = backends::setting(session, file);
        survey.bodies.reserve_exact(survey.roles.iter().filter(|role| role.body_dimension().is_some()).count());
        let mut worlds = FxHashMap::default();
        for node in 0..scene.nodes.len() {
            let (Role::Root(dimension) | Role::Rigid(dimension) | Role::Character(dimension) | Role::Area(dimension)) =
                survey.roles[node]
            else {
                survey.read_other(scene, node);
                continue;
            };
            // An ancestor of unknown class may be a root.
            let is_root = |node: &usize| [Role::Root(dimension), Role::Unknown].contains(&survey.roles[*node]);
            let root = scene.lineage(node).find(is_root);
            let world = *worlds.entry((root, dimension)).or_insert_with(|| {
                survey.worlds.push(World::read(scene, root, dimension, survey.setting.as_deref()));
                survey.worlds.len() as u32 - 1
            });
            if survey.roles[node].body_dimension().is_some() {
                let body = survey.read_body(&mut reader, node, world);
                survey.bodies.push(body);
                for carrier in scene.lineage(node).skip(1) {
                    if survey.carriers.contains_key(&carrier) {
                        break;
                    }
                    survey.carriers.insert(carrier, scene.transform_at_rest(carrier));
                }
            }
        }
        survey.overlaps = Overlaps::find(&survey.bodies, &survey.worlds);
        survey.compare_bodies(scene);
        survey
    }

    /// Whether the project names a backend.
    pub fn has_setting(&self) -> bool {
        self.setting.is_some()
    }

    /// Each with its node.
    pub fn problems(&self) -> impl Iterator<Item = (usize, &Problem)> {
        let own = self.own_problems.iter().flat_map(|(node, all)| all.iter().map(move |problem| (*node, problem)));
        own.chain(self.shared_problems.iter().map(|(node, problem)| (*node, problem)))
    }

    /// At most one for each dynamic body. A joint keeps its two bodies from being pushed apart.
    pub fn overlaps(&self) -> impl Iterator<Item = Overlap> {
        let joined: FxHashSet<&[usize]> = self.joints.values().map(Vec::as_slice).collect();
        let is_joined = move |a, b| joined.contains(&[a, b][..]) || joined.contains(&[b, a][..]);
        self.overlaps.all(&self.bodies).filter(move |overlap| !is_joined(overlap.node, overlap.other))
    }

    pub fn body(&self, node: usize) -> Option<&Body> {
        self.index(node).map(|index| &self.bodies[index])
    }

    pub(crate) fn index(&self, node: usize) -> Option<usize> {
        self.bodies.binary_search_by_key(&node, |body| body.node).ok()
    }

    fn update(&mut self, session: &Session, file: FileId, scene: &Scene) {
        let seen = self.seen.filter(|(shape, _)| *shape == scene.shape);
        let refreshed = seen.and_then(|(_, count)| scene.refreshed.get(count..));
        let is_same_project = self.roles.is_empty() || self.setting == backends::setting(session, file);
        if refreshed.filter(|_| is_same_project).and_then(|nodes| self.refresh(scene, nodes)).is_none() {
            *self = Survey::default();
            *self = Survey::new(session, file, scene);
        }
        self.seen = Some((scene.shape, scene.refreshed.len()));
    }

    /// `None` if it has to start again.
    fn refresh(&mut self, scene: &Scene, nodes: &[usize]) -> Option<()> {
        let (mut reader, mut stale, mut is_regrouped) = (Reader::new(scene), Vec::new(), false);
        for &node in nodes {
            let role = reader.role(node);
            if self.roles.is_empty() {
                matches!(role, Role::Other | Role::Unknown).then_some(())?;
                continue;
            }
            if role != self.roles[node] {
                // While a body's class is being typed, it keeps its place.
                let dimension = self.worlds[self.body(node)?.world as usize].dimension;
                let fits = role == Role::Unknown || role.body_dimension() == Some(dimension);
                (fits && !self.carriers.contains_key(&node)).then_some(())?;
                self.roles[node] = role;
                scene.nodes[node].children.iter().for_each(|child| self.read_other(scene, *child));
                is_regrouped = true;
            }
            if let Some(world) = self.worlds.iter().find(|world| world.root == Some(node)) {
                (*world == World::read(scene, world.root, world.dimension, self.setting.as_deref())).then_some(())?;
            }
            stale.extend(self.index(node).or_else(|| self.index(scene.nodes[node].parent?)));
            if role.body_dimension().is_none() {
                self.read_other(scene, node);
            }
            if self.carriers.get(&node).is_some_and(|old| !is_same(old, &scene.transform_at_rest(node))) {
                let last =
                    std::iter::successors(Some(node), |node| scene.nodes[*node].children.last().copied()).last()?;
                for (carrier, transform) in self.carriers.iter_mut().filter(|(it, _)| (node..=last).contains(*it)) {
                    *transform = scene.transform_at_rest(*carrier);
                }
                let after = |end: usize| self.bodies.partition_point(|body| body.node <= end);
                stale.extend(after(node)..after(last));
            }
        }
        stale.sort_unstable();
        stale.dedup();
        stale.retain(|index| {
            let body = self.read_body(&mut reader, self.bodies[*index].node, self.bodies[*index].world);
            let old = std::mem::replace(&mut self.bodies[*index], body.clone());
            is_regrouped |= old.filter != body.filter || outline(&old) != outline(&body);
            old != body
        });
        self.overlaps.update(&self.bodies, &self.worlds, &stale);
        if is_regrouped {
            self.compare_bodies(scene);
        }
        Some(())
    }

    fn read_body(&mut self, reader: &mut Reader, node: usize, world: u32) -> Body {
        let mut problems = Vec::new();
        let body = reader.body(&self.roles, node, world, &mut problems);
        self.note(node, problems);
        body
    }

    fn read_other(&mut self, scene: &Scene, index: usize) {
        let node = &scene.nodes[index];
        let problem = match (self.roles[index], node.parent.map(|parent| self.roles[parent])) {
            (Role::Shape(dimension), Some(parent)) => {
                let is_idle = || parent != Role::Unknown && !is_pickable(node) && !node.has_other_values;
                (parent.body_dimension() != Some(dimension) && is_idle())
                    .then(|| Problem::NoBody { is_under_other_dimension: parent.body_dimension().is_some() })
            }
            (Role::Joint, _) => {
                let moment = |node: usize| (entered(scene, node), node);
                let bodies = node.arguments.iter().filter_map(|(_, value)| match value {
                    Value::Object(object) => scene.node_of(*object),
                    _ => None,
                });
                self.joints.insert(index, bodies.clone().collect());
                // A node that is attached in `on_enter_tree` enters at once, at a moment that is not kept.
                let is_timed = |node: usize| {
                    let mut sites = scene.lineage(node).filter_map(|node| scene.nodes[node].attached.as_ref());
                    sites.all(|site| site.phase != model::Phase::EnterTree)
                };
                let late = bodies.filter(|body| moment(*body) > moment(index) && is_timed(*body) && is_timed(index));
                late.max().map(|body| Problem::EarlyJoint { body })
            }
            _ => return,
        };
        self.note(index, problem.into_iter().collect());
    }

    fn note(&mut self, node: usize, problems: Vec<Problem>) {
        if problems.is_empty() {
            self.own_problems.remove(&node);
        } else {
            self.own_problems.insert(node, problems);
        }
    }

    fn compare_bodies(&mut self, scene: &Scene) {
        self.shared_problems = layers::problems(&self.bodies, &self.worlds, !self.roles.contains(&Role::Unknown));
        if self.worlds.iter().all(|world| world.root.is_none()) {
            return;
        }
        let mut is_used = vec![false; self.worlds.len()];
        let bodies = self.bodies.iter().filter(|body| self.roles[body.node] != Role::Unknown);
        bodies.clone().for_each(|body| is_used[body.world as usize] = true);
        let is_idle = |root| self.worlds.iter().zip(&is_used).any(|(world, used)| world.root == Some(root) && !used);
        for body in bodies {
            let World { root: own, dimension, .. } = self.worlds[body.world as usize];
            let nearest = scene.lineage(body.node).find(|node| matches!(self.roles[*node], Role::Root(_)));
            // A 2D root captures 3D bodies and never steps them. A 3D one is only passed over.
            if let Some(root) = nearest.filter(|root| Some(*root) != own)
                && (dimension == 3 && own.is_none_or(|own| own < root) || own.is_none() && is_idle(root))
            {
                self.shared_problems.push((body.node, Problem::WrongRoot { root, dimension }));
            }
        }
    }
}

/// What the problems of other bodies can depend on, besides its filter.
fn outline(body: &Body) -> Option<(bool, bool)> {
    body.collider.map(|collider| (matches!(collider.form, Form::Ball(_)), collider.depends_on_rotation()))
}

fn is_same(old: &Option<Transform>, new: &Option<Transform>) -> bool {
    let (Some(old), Some(new)) = (old, new) else { return old.is_none() == new.is_none() };
    let pairs = [(&old.position, &new.position), (&old.rotation, &new.rotation), (&old.scale, &new.scale)];
    pairs.into_iter().all(|(old, new)| old.same(new) || old.is_opaque() && new.is_opaque())
}
