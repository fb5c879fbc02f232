//! One posed shape, and rapier's queries on it. A 2D one lies in the XY plane.

use rapier2d::parry as flat;
use rapier3d::parry as solid;
pub(crate) use solid::math::{Rot3 as Quat, Vec2, Vec3};

/// Shapes that overlap by no more than this are only touching.
pub const TOLERANCE: f32 = 0.01;
/// Rapier can find no way out between shapes whose centres or axes coincide, so it is asked again this far off.
const NUDGE: Vec3 = Vec3::new(1.3e-4, 2.9e-4, 0.7e-4);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Ball(f32),
    Box(Vec3),
    /// `half` is of the straight part alone, and may be 0.
    Capsule {
        half: f32,
        radius: f32,
    },
    Cylinder {
        half: f32,
        radius: f32,
    },
    Segment {
        a: Vec2,
        b: Vec2,
        radius: f32,
    },
}

/// Every number in it is finite, and it has some extent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Collider {
    pub form: Form,
    pub is_flat: bool,
    pub position: Vec3,
    pub rotation: Quat,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

/// Runs the code with rapier's module, pose, shape and vector conversions for the colliders' dimension.
macro_rules! in_space {
    ($is_flat:expr, |$parry:ident, $posed:ident, $into:ident, $from:ident| $code:expr) => {
        if $is_flat {
            use flat as $parry;
            let ($posed, $into, $from) = (Collider::in_2d, Vec3::truncate, |vector: Vec2| vector.extend(0.0));
            $code
        } else {
            use solid as $parry;
            let ($posed, $into, $from) = (Collider::in_3d, |vector: Vec3| vector, |vector: Vec3| vector);
            $code
        }
    };
}

impl Bounds {
    /// Whether they share more than `margin` on every axis.
    pub fn cuts(&self, other: &Bounds, margin: f32) -> bool {
        (self.high - other.low).min(other.high - self.low).min_element() > margin
    }

    pub fn union(self, other: Bounds) -> Bounds {
        Bounds { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

impl Collider {
    fn in_3d(&self) -> (solid::math::Pose, solid::shape::SharedShape) {
        use solid::shape::SharedShape;
        let shape = match self.form {
            Form::Ball(radius) => SharedShape::ball(radius),
            Form::Box(half) => SharedShape::cuboid(half.x, half.y, half.z),
            Form::Capsule { half, radius } => SharedShape::capsule_y(half, radius),
            Form::Cylinder { half, radius } => SharedShape::cylinder(half, radius),
            Form::Segment { a, b, radius } => SharedShape::capsule(a.extend(0.0), b.extend(0.0), radius),
        };
        (solid::math::Pose::from_parts(self.position, self.rotation), shape)
    }

    fn in_2d(&self) -> (flat::math::Pose, flat::shape::SharedShape) {
        use flat::shape::SharedShape;
        let shape = match self.form {
            Form::Ball(radius) => SharedShape::ball(radius),
            Form::Box(half) => SharedShape::cuboid(half.x, half.y),
            Form::Capsule { half, radius } => SharedShape::capsule_y(half, radius),
            Form::Cylinder { half, radius } => SharedShape::cuboid(radius, half),
            Form::Segment { a, b, radius } => SharedShape::capsule(a, b, radius),
        };
        let angle = 2.0 * self.rotation.z.atan2(self.rotation.w);
        (flat::math::Pose::new(self.position.truncate(), angle), shape)
    }

    pub fn moved(self, by: Vec3) -> Collider {
        Collider { position: self.position + by, ..self }
    }

    /// A 2D collider's are given a thickness, so that bounds compare alike in both dimensions.
    pub fn bounds(&self) -> Bounds {
        let (low, high) = match self.form {
            Form::Box(half) if self.rotation == Quat::IDENTITY => (self.position - half, self.position + half),
            _ => in_space!(self.is_flat, |parry, posed, _into, from| {
                let (pose, shape) = posed(self);
                let bounds: parry::bounding_volume::Aabb = shape.compute_aabb(&pose);
                (from(bounds.mins), from(bounds.maxs))
            }),
        };
        let thickness = if self.is_flat { Vec3::Z } else { Vec3::ZERO };
        Bounds { low: low - thickness, high: high + thickness }
    }

    /// Bounds that also hold each of its stand-ins.
    pub fn reach(&self) -> Bounds {
        match self.form {
            Form::Cylinder { half, radius } => {
                Collider { form: Form::Box(Vec3::new(radius, half + radius, radius)), ..*self }.bounds()
            }
            _ => self.bounds(),
        }
    }

    /// Its furthest point in a direction.
    pub fn furthest(&self, direction: Vec3) -> Vec3 {
        in_space!(self.is_flat, |parry, posed, into, from| {
            let (pose, shape) = posed(self);
            let convex: Option<&dyn parry::shape::SupportMap> = shape.as_support_map();
            convex.map_or(self.position, |convex| from(convex.support_point(&pose, into(direction))))
        })
    }

    /// How deep it is in the other, and its shortest way out.
    pub fn penetration(&self, other: &Collider) -> Option<(f32, Vec3)> {
        // Far from the origin, 32-bit floats are coarse.
        let (this, other) = (self.moved(-other.position), other.moved(-other.position));
        let is_aligned = |it: &Collider| matches!(it.form, Form::Box(_)) && it.rotation == Quat::IDENTITY;
        if is_aligned(&this) && is_aligned(&other) {
            let (own, others) = (this.bounds(), other.bounds());
            let ways = [1, 0, 2].into_iter().take(if self.is_flat { 2 } else { 3 }).flat_map(|axis| {
                let unit = Vec3::AXES[axis];
                [(others.high[axis] - own.low[axis], unit), (own.high[axis] - others.low[axis], -unit)]
            });
            return ways.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|(depth, _)| *depth > 0.0);
        }
        // The general query fails on capsules that share an axis.
        if let (Form::Capsule { half, radius }, Form::Capsule { half: other_half, radius: other_radius }, false) =
            (this.form, other.form, self.is_flat)
        {
            let (up, other_up) = (this.rotation * Vec3::Y, other.rotation * Vec3::Y);
            let own = solid::shape::Segment::new(this.position - up * half, this.position + up * half);
            let others = solid::shape::Segment::new(-other_up * other_half, other_up * other_half);
            let (at, other_at) = solid::query::details::closest_points_segment_segment_with_locations(
                &solid::math::Pose::IDENTITY,
                &own,
                &others,
            );
            let gap = own.point_at(&at) - others.point_at(&other_at);
            let across = up.cross(other_up).normalize_or(up.any_orthonormal_vector());
            let way = if gap.length() > 1e-5 { gap.normalize() } else { across };
            return Some((radius + other_radius - gap.length(), way)).filter(|(depth, _)| *depth > 0.0);
        }
        let ask = |this: &Collider| {
            in_space!(self.is_flat, |parry, posed, _into, from| {
                let ((pose, shape), (other_pose, other_shape)) = (posed(this), posed(&other));
                let contact = parry::query::contact(&pose, &*shape.0, &other_pose, &*other_shape.0, 0.0).ok().flatten();
                contact.filter(|contact| contact.dist < 0.0).map(|contact| (-contact.dist, from(contact.normal2)))
            })
        };
        ask(&this).or_else(|| ask(&this.moved(NUDGE)))
    }

    /// How far it can go in a unit direction before it touches the other.
    pub fn cast(&self, direction: Vec3, other: &Collider) -> Option<f32> {
        let (this, other) = (self.moved(-other.position), other.moved(-other.position));
        in_space!(self.is_flat, |parry, posed, into, _from| {
            let ((pose, shape), (other_pose, other_shape)) = (posed(&this), posed(&other));
            let (velocity, rest, options) = (into(direction), into(Vec3::ZERO), Default::default());
            let hit =
                parry::query::cast_shapes(&pose, velocity, &*shape.0, &other_pose, rest, &*other_shape.0, options);
            hit.ok().flatten().map(|hit| hit.time_of_impact)
        })
    }

    /// The shape that the builtin backend puts in its place against the other.
    pub fn stand_in(self, other: &Collider) -> Collider {
        match (self.form, other.form) {
            (Form::Cylinder { half, radius }, Form::Box(_)) => {
                Collider { form: Form::Box(Vec3::new(radius, half, radius)), ..self }
            }
            (Form::Cylinder { half, radius }, Form::Cylinder { .. } | Form::Capsule { .. }) => {
                Collider { form: Form::Capsule { half, radius }, ..self }
            }
            (Form::Segment { a, b, radius }, Form::Box(_)) => Collider {
                form: Form::Box(Vec3::new(a.distance(b) / 2.0, radius.max(1e-4), 0.0)),
                position: self.position + self.rotation * a.midpoint(b).extend(0.0),
                rotation: self.rotation * Quat::from_rotation_z((b - a).to_angle()),
                ..self
            },
            _ => self,
        }
    }

    /// As the builtin backend has it against the other. In 3D, only a box that meets a sphere keeps its rotation.
    pub fn as_builtin(self, other: &Collider) -> Collider {
        let keeps_rotation = self.is_flat || matches!((self.form, other.form), (Form::Box(_), Form::Ball(_)));
        let stand_in = self.stand_in(other);
        if keeps_rotation { stand_in } else { Collider { rotation: Quat::IDENTITY, ..stand_in } }
    }

    /// Whether a 3D collider would fill another space without its rotation.
    pub fn depends_on_rotation(&self) -> bool {
        if self.is_flat || self.rotation == Quat::IDENTITY || matches!(self.form, Form::Ball(_)) {
            return false;
        }
        let (turned, upright) = (self.bounds(), Collider { rotation: Quat::IDENTITY, ..*self }.bounds());
        !turned.high.abs_diff_eq(upright.high, TOLERANCE)
    }
}
