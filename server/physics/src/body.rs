//! Reading one body out of a scene, by the engine's rules.

use std::sync::Arc;

use model::{Class, Dict, Phase, Scene, SceneNode, Site, Transform, Value, Vector};
use rustc_hash::FxHashMap;

use crate::collider::{Bounds, Collider, Form, Quat, Vec3};
use crate::problem::Problem;

/// Past this, sums and squares of 32-bit floats may overflow.
const MAX_LENGTH: f32 = 1e9;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Other,
    /// It may be of any class.
    Unknown,
    Joint,
    Root(u8),
    Shape(u8),
    Rigid(u8),
    Character(u8),
    Area(u8),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Motion {
    Static,
    Kinematic,
    Dynamic,
    Character,
    Area,
}

/// All that decides which bodies meet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Filter {
    /// An index into the survey's worlds.
    pub world: u32,
    pub motion: Motion,
    pub layer: u32,
    pub mask: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Body {
    pub node: usize,
    pub world: u32,
    /// `None` if a part is unknown.
    pub filter: Option<Filter>,
    /// `None` if its pose or shape is unknown, or the engine would not build it.
    pub(crate) collider: Option<Collider>,
    /// It is surely there once, where it was put, and solid from every side.
    pub(crate) is_settled: bool,
}

/// What is the same for every node of a class.
pub(crate) struct Traits {
    pub role: Role,
    /// The project's own `on_enter_tree` decides what is built.
    enters_its_own_way: bool,
    defaults: [Value; PROPERTIES.len()],
}

const PROPERTIES: [&str; 10] = [
    "position",
    "rotation",
    "scale",
    "shape",
    "mode",
    "collision_layer",
    "collision_mask",
    "monitoring",
    "one_way",
    "top_level",
];
static UNKNOWN: Value = Value::Unknown(model::Unknown::Runtime);

impl Role {
    fn of(class: &Arc<Class>) -> Role {
        let role = class.mro().filter(|class| class.is_engine()).find_map(|class| {
            let dimension = if class.name.ends_with("2D") { 2 } else { 3 };
            Some(match class.name.trim_end_matches("2D").trim_end_matches("3D") {
                "PhysicsRoot" => Role::Root(dimension),
                "CollisionShape" => Role::Shape(dimension),
                "PhysicsBody" => Role::Rigid(dimension),
                "CharacterBody" => Role::Character(dimension),
                "Area" => Role::Area(dimension),
                "Joint" => Role::Joint,
                "PhysicsObject" => Role::Unknown,
                _ => return None,
            })
        });
        if class.is_opaque { Role::Unknown } else { role.unwrap_or(Role::Other) }
    }

    pub fn body_dimension(self) -> Option<u8> {
        if let Role::Rigid(count) | Role::Character(count) | Role::Area(count) = self { Some(count) } else { None }
    }
}

impl Filter {
    /// Solid contact needs both masks. An area needs only its own.
    pub fn meets(&self, other: &Filter) -> bool {
        let is_mutual = other.motion != Motion::Area && other.mask & self.layer != 0;
        self.world == other.world && self.mask & other.layer != 0 && (self.motion == Motion::Area || is_mutual)
    }

    /// Whether the solver moves this body out of the other.
    pub(crate) fn is_pushed_by(&self, other: &Filter) -> bool {
        self.motion == Motion::Dynamic && self.meets(other)
    }
}

/// Reads nodes, keeping what many of them share.
pub(crate) struct Reader<'a> {
    pub scene: &'a Scene,
    traits: Vec<Option<Traits>>,
    classes: FxHashMap<*const Class, usize>,
    /// The last parent asked about, with what its children have in common.
    frame: Option<((usize, u8), Frame)>,
}

#[derive(Clone)]
struct Frame {
    /// `None` if it changes nothing.
    transform: Option<Transform>,
    entered: u32,
    last_moved: u32,
    last_scaled: u32,
    is_certain: bool,
}

impl<'a> Reader<'a> {
    pub fn new(scene: &'a Scene) -> Reader<'a> {
        Reader { scene, traits: Vec::new(), classes: FxHashMap::default(), frame: None }
    }

    pub fn role(&mut self, node: usize) -> Role {
        self.learn(node).map_or(Role::Unknown, |known| self.traits[known].as_ref().map_or(Role::Other, |it| it.role))
    }

    fn learn(&mut self, node: usize) -> Option<usize> {
        let node = &self.scene.nodes[node];
        let class = node.class.as_ref()?;
        Some(*self.classes.entry(Arc::as_ptr(class)).or_insert_with(|| {
            let role = Role::of(class);
            self.traits.push((role != Role::Other).then(|| Traits {
                role,
                enters_its_own_way: class.member("on_enter_tree").is_some_and(|(owner, _)| !owner.is_engine()),
                defaults: PROPERTIES.map(|name| match class.property(name) {
                    Some(_) => node.default(name).unwrap_or_else(|| UNKNOWN.clone()),
                    None => Value::None,
                }),
            }));
            self.traits.len() - 1
        }))
    }

    /// `roles` has one for each node.
    pub fn body(&mut self, roles: &[Role], index: usize, world: u32, problems: &mut Vec<Problem>) -> Body {
        let (scene, role) = (self.scene, roles[index]);
        let (node, dimension) = (&scene.nodes[index], role.body_dimension().unwrap_or(3));
        let frame = self.frame(roles, node.parent, dimension);
        let entered = frame.entered.max(startup_order(node.attached.as_ref()));
        let mut body = Body { node: index, world, filter: None, collider: None, is_settled: false };
        let known = self.learn(index).filter(|_| role != Role::Unknown);
        let Some(traits) = known.and_then(|known| self.traits[known].as_ref()) else { return body };
        let mut values = traits.defaults.each_ref();
        if node.has_other_values {
            // A root's pose is its caller's, and moves the whole scene alike.
            let first = if node.parent.is_none() { 3 } else { 0 };
            values[first..].fill(&UNKNOWN);
        }
        let implied = node.implied.iter().map(|(name, value)| (name, value));
        for (name, value) in implied.chain(node.values.iter().map(|given| (&given.name, &given.value))) {
            PROPERTIES.iter().position(|known| name == known).into_iter().for_each(|at| values[at] = value);
        }
        let [position, rotation, scale, own_shape, mode, layer, mask, monitoring, one_way, top_level] = values;
        let motion = match role {
            Role::Area(_) => Some(Motion::Area),
            Role::Character(_) => Some(Motion::Character),
            _ => motion_of(mode),
        };
        let bits = |value: &Value| value.as_int().map(|bits| bits as u32);
        body.filter = (|| Some(Filter { world, motion: motion?, layer: bits(layer)?, mask: bits(mask)? }))();
        if matches!(role, Role::Area(_)) && matches!(monitoring, Value::Bool(false)) {
            body.filter = body.filter.map(|filter| Filter { layer: 0, mask: 0, ..filter });
            return body;
        }
        let may_be_idle = matches!(role, Role::Area(_)) && monitoring.is_opaque();
        let is_built_plainly = !(traits.enters_its_own_way || may_be_idle);

        let shape = chosen_shape(scene, roles, index, own_shape, is_built_plainly.then_some(entered), problems);
        let (holder, class, sizes) = match shape {
            Some((holder, Value::Record(class, sizes))) => (holder, class, sizes),
            _ => return body,
        };
        if class.is_engine() && class.name.ends_with(if dimension == 2 { "3D" } else { "2D" }) {
            problems.push(Problem::WrongDimension { holder, shape: class.name.to_string() });
            return body;
        }
        if class.name == "ConcaveMeshShape3D" && motion.is_some_and(|it| !matches!(it, Motion::Static | Motion::Area)) {
            problems.push(Problem::ConcaveDynamic { holder });
        }
        let Some(form) = form_of(&class, &sizes) else { return body };
        let local = Transform { position: position.clone(), rotation: rotation.clone(), scale: scale.clone() };
        let transform = match (&frame.transform, top_level) {
            (None, _) | (_, Value::Bool(true)) => local,
            (Some(parent), _) if dimension == 3 || !top_level.is_opaque() => parent.applied_to(&local),
            _ => return body,
        };
        let misses_scale = frame.last_scaled > entered && motion != Some(Motion::Static);
        match place(form, &transform, dimension) {
            Ok(collider) => body.collider = collider.filter(|_| is_built_plainly),
            Err(Unusable::Scale | Unusable::Uneven(_)) if misses_scale => {}
            Err(Unusable::Size) => problems.push(Problem::RefusedSize { holder }),
            Err(Unusable::Scale) => problems.push(Problem::RefusedScale),
            Err(Unusable::Infinite) => problems.push(Problem::InfiniteSize { holder }),
            Err(Unusable::Pose(property)) => problems.push(Problem::UnusablePose { property }),
            Err(Unusable::Uneven(scale)) => problems.push(Problem::UnevenScale {
                shape: class.name.to_string(),
                scale: scale.to_array(),
                dimension,
            }),
        }
        // Only a static body follows a parent that moves after it is built.
        let is_left_behind = frame.last_moved > entered && !matches!(motion, Some(Motion::Static | Motion::Area));
        let is_one_way = dimension == 2 && !matches!(one_way, Value::None | Value::Bool(false));
        body.is_settled = frame.is_certain && node.certain && !is_left_behind && !is_one_way;
        body
    }

    fn frame(&mut self, roles: &[Role], parent: Option<usize>, dimension: u8) -> Frame {
        let Some(parent) = parent else {
            return Frame { transform: None, entered: 0, last_moved: 0, last_scaled: 0, is_certain: true };
        };
        if let Some((_, frame)) = self.frame.as_ref().filter(|(key, _)| *key == (parent, dimension)) {
            return frame.clone();
        }
        let scene = self.scene;
        let lineage = || scene.lineage(parent).map(|node| &scene.nodes[node]);
        let moves = lineage().flat_map(|node| &node.values).filter(|it| PROPERTIES[..3].contains(&it.name.as_str()));
        let scalings = lineage().filter_map(|node| node.value("scale"));
        let transform = match roles[parent] {
            Role::Unknown => {
                Some(Transform { position: UNKNOWN.clone(), rotation: UNKNOWN.clone(), scale: UNKNOWN.clone() })
            }
            _ => parent_transform(scene, parent, dimension).filter(|transform| !is_identity(transform)),
        };
        let frame = Frame {
            transform,
            entered: entered(scene, parent),
            last_scaled: scalings.map(|it| startup_order(it.assigned.as_deref())).max().unwrap_or(0),
            last_moved: moves.map(|it| startup_order(it.assigned.as_deref())).max().unwrap_or(0),
            is_certain: lineage().all(|node| node.certain),
        };
        self.frame.insert(((parent, dimension), frame)).1.clone()
    }
}

impl Body {
    /// Its lowest and highest corners in the world.
    pub fn bounds(&self) -> Option<[Vec<f32>; 2]> {
        let collider = self.collider?;
        let Bounds { low, high } = collider.bounds();
        Some([low, high].map(|corner| corner.to_array()[..if collider.is_flat { 2 } else { 3 }].to_vec()))
    }
}

/// What a parent passes on to a child with this many dimensions.
pub(crate) fn parent_transform(scene: &Scene, parent: usize, dimension: u8) -> Option<Transform> {
    let space = if dimension == 2 { "Node2D" } else { "Node3D" };
    scene.nodes[parent]
        .class
        .as_ref()
        .filter(|class| class.extends(space))
        .and_then(|_| scene.transform_at_rest(parent))
}

/// 0 for what happens before the scene is ready.
fn startup_order(site: Option<&Site>) -> u32 {
    site.filter(|site| site.phase == Phase::Ready).map_or(0, |site| site.order)
}

/// The order of the attachment that brings a node into the running tree, or 0 if it enters with the root.
pub(crate) fn entered(scene: &Scene, node: usize) -> u32 {
    scene.lineage(node).map(|node| startup_order(scene.nodes[node].attached.as_ref())).max().unwrap_or(0)
}

/// The shape that the engine builds, and the node that holds it. `entered` is `None` if the timing is unknown.
fn chosen_shape(
    scene: &Scene,
    roles: &[Role],
    body: usize,
    own: &Value,
    entered: Option<u32>,
    problems: &mut Vec<Problem>,
) -> Option<(usize, Value)> {
    let (node, wanted) = (&scene.nodes[body], Role::Shape(roles[body].body_dimension()?));
    let is_late = |site: Option<&Site>| entered.is_some_and(|entered| startup_order(site) > entered);
    let given = node.value("shape");
    let mut colliders = node.children.iter().copied().filter(|child| roles[*child] == wanted);
    let first = colliders.clone().next();
    let has_own = matches!(own, Value::Record(..));
    if has_own || colliders.next().is_some_and(|first| scene.nodes[first].certain) {
        let used = if has_own { body } else { first? };
        // A collider that is only there to be picked with the mouse is not wasted.
        let wasted = colliders.filter(|collider| !is_pickable(&scene.nodes[*collider]));
        problems.extend(wasted.map(|collider| Problem::ExtraShape { collider, used }));
    }
    let may_hide_one = || !node.complete || node.children.iter().any(|child| roles[*child] == Role::Unknown);
    if has_own {
        let had_none = given.is_some_and(|given| given.overrides.is_none() && is_late(given.assigned.as_deref()));
        if had_none && first.is_none() && !may_hide_one() && !node.has_other_values {
            problems.push(Problem::LateShape { holder: body });
            return None;
        }
        return Some((body, own.clone()));
    }
    let is_unset = matches!(own, Value::None);
    let Some(first) = first else {
        problems.extend((is_unset && entered.is_some() && !may_hide_one()).then_some(Problem::NoShape));
        return None;
    };
    let collider = &scene.nodes[first];
    // In a body's own class, the author of a late collider does not count on the caller for a shape.
    let is_prefab = node.parent.is_none() && given.is_none();
    if (is_unset || is_prefab) && is_late(collider.attached.as_ref()) && !may_hide_one() {
        problems.push(Problem::LateShape { holder: first });
        return None;
    }
    if !(is_unset || is_prefab) || !collider.certain {
        return None;
    }
    for given in &collider.values {
        let is_idle = match (given.name.as_str(), &given.value) {
            ("position", Value::Vector(offset)) => offset.iter().all(|length| *length == 0.0),
            ("scale", Value::Vector(scale)) => scale.iter().all(|factor| *factor == 1.0),
            ("rotation", value) => rotation_of(value).is_none_or(|rotation| rotation.is_near_identity()),
            _ => true,
        };
        if !(is_idle || given.name == "position" && is_pickable(collider)) {
            problems.push(Problem::IgnoredTransform { collider: first, property: given.name.to_string() });
        }
    }
    match collider.value("shape") {
        Some(shape) => Some((first, shape.value.clone())),
        None => Some((first, collider.effective("shape"))),
    }
}

pub(crate) fn is_pickable(collider: &SceneNode) -> bool {
    collider.value("pickable").is_some_and(|given| !matches!(given.value, Value::Bool(false)))
}

fn motion_of(mode: &Value) -> Option<Motion> {
    let Value::Enum(modes, index) = mode else { return None };
    match modes.members[*index as usize].0.as_str() {
        "STATIC" => Some(Motion::Static),
        "KINEMATIC" => Some(Motion::Kinematic),
        "DYNAMIC" => Some(Motion::Dynamic),
        _ => None,
    }
}

/// At its own scale, and with sizes that may be anything.
fn form_of(class: &Arc<Class>, given: &Dict) -> Option<Form> {
    class.shape_dimension().filter(|_| !given.open)?;
    let parameters = class.parameters()?;
    let field = |name: &str| {
        let parameter = parameters.iter().find(|parameter| parameter.name == name)?;
        Some(match given.get(name).map(|entry| &entry.value).or(parameter.default.as_ref())? {
            Value::Vector(vector) if Some(vector.dimension) == class.shape_dimension() => Value::Vector(*vector),
            value => class.field(parameter, value),
        })
    };
    let length = |name| Some(field(name)?.as_number()? as f32);
    let point = |name| vector_of(&field(name)?);
    // What the shape's own constructor refuses is another rule's to report.
    let size = |name| length(name).filter(|size| size.is_nan() || *size > 0.0);
    Some(match class.name.as_str() {
        "SphereShape3D" | "CircleShape2D" => Form::Ball(size("radius")?),
        "BoxShape3D" => Form::Box(point("half_extents").filter(|half| !half.cmple(Vec3::ZERO).any())?),
        "RectangleShape2D" => Form::Box(point("half_extents").filter(|half| !(half.x <= 0.0 || half.y <= 0.0))?),
        "CylinderShape3D" => Form::Cylinder { half: size("height")? / 2.0, radius: size("radius")? },
        "SegmentShape2D" => {
            let (a, b, radius) = (point("a")?.truncate(), point("b")?.truncate(), length("radius")?);
            (a != b && (radius.is_nan() || radius >= 0.0)).then_some(Form::Segment { a, b, radius })?
        }
        _ => match (size("height")? / 2.0, size("radius")?) {
            (half, radius) if half <= radius => Form::Capsule { half: 0.0, radius },
            (half, radius) => Form::Capsule { half: half - radius, radius },
        },
    })
}

enum Unusable {
    Size,
    Scale,
    Infinite,
    Pose(&'static str),
    Uneven(Vec3),
}

/// `None` if a part of the pose is unknown, or a length is too large or small to compute with.
fn place(form: Form, transform: &Transform, dimension: u8) -> Result<Option<Collider>, Unusable> {
    let (is_flat, position, rotation) =
        (dimension == 2, vector_of(&transform.position), rotation_of(&transform.rotation));
    let has_endless_end = matches!(form, Form::Segment { a, b, .. } if !(a.is_finite() && b.is_finite()));
    if has_endless_end || lengths(form).iter().any(|length| length.is_nan()) {
        return Err(Unusable::Size);
    }
    let signed = vector_of(&transform.scale);
    let scale = signed.map(|signed| if is_flat { signed.with_z(signed.x) } else { signed }.abs());
    if scale.is_some_and(|scale| !scale.is_finite() || scale.min_element() == 0.0) {
        return Err(Unusable::Scale);
    }
    if lengths(form).iter().any(|length| length.is_infinite()) {
        return Err(Unusable::Infinite);
    }
    if position.is_some_and(|position| !position.is_finite()) {
        return Err(Unusable::Pose("position"));
    }
    if rotation.is_some_and(|rotation| !rotation.is_finite()) {
        return Err(Unusable::Pose("rotation"));
    }
    let (Some(signed), Some(scale)) = (signed, scale) else { return Ok(None) };
    let form = match form {
        Form::Box(half) => Form::Box(half * scale),
        _ if scale.x != scale.z => return Err(Unusable::Uneven(signed)),
        Form::Cylinder { half, radius } => Form::Cylinder { half: half * scale.y, radius: radius * scale.x },
        _ if scale.x != scale.y => return Err(Unusable::Uneven(signed)),
        Form::Ball(radius) => Form::Ball(radius * scale.x),
        Form::Capsule { half, radius } => Form::Capsule { half: half * scale.x, radius: radius * scale.x },
        Form::Segment { a, b, radius } => {
            Form::Segment { a: a * signed.truncate(), b: b * signed.truncate(), radius: radius * scale.x }
        }
    };
    let (Some(position), Some(rotation)) = (position, rotation) else { return Ok(None) };
    let sizes = lengths(form);
    let has_vanished = match form {
        Form::Segment { a, b, .. } => a == b,
        Form::Capsule { radius, .. } => radius == 0.0,
        _ => sizes[..usize::from(dimension)].contains(&0.0),
    };
    let fits = sizes.into_iter().chain(position.to_array()).all(|length| length.abs() <= MAX_LENGTH);
    Ok((fits && !has_vanished).then_some(Collider { form, is_flat, position, rotation }))
}

fn lengths(form: Form) -> [f32; 5] {
    match form {
        Form::Ball(radius) => [radius; 5],
        Form::Box(half) => [half.x, half.y, half.z, half.z, half.z],
        Form::Capsule { half, radius } | Form::Cylinder { half, radius } => [half, radius, radius, radius, radius],
        Form::Segment { a, b, radius } => [a.x, a.y, b.x, b.y, radius],
    }
}

pub(crate) fn vector_of(value: &Value) -> Option<Vec3> {
    let vector = match value {
        Value::Vector(vector) => *vector,
        _ => {
            value.as_sequence().and_then(|numbers| Vector::from_arguments(numbers.len().clamp(2, 3) as u8, numbers))?
        }
    };
    let [x, y, z] = vector.components;
    Some(Vec3::new(x, y, if vector.dimension == 2 { 0.0 } else { z }))
}

pub(crate) fn rotation_of(value: &Value) -> Option<Quat> {
    match value {
        Value::Quat(quat) => {
            let [w, x, y, z] = quat.map(|part| part as f32);
            Some(Quat::from_xyzw(x, y, z, w)).filter(|quat| quat.length_squared() != 0.0).map(Quat::normalize)
        }
        _ => Some(Quat::from_rotation_z(value.as_number()? as f32)),
    }
}

fn is_identity(transform: &Transform) -> bool {
    vector_of(&transform.position) == Some(Vec3::ZERO)
        && rotation_of(&transform.rotation) == Some(Quat::IDENTITY)
        && matches!(&transform.scale, Value::Vector(scale) if scale.iter().all(|factor| *factor == 1.0))
}
