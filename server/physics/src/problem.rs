//! What can be wrong with one node. The rules turn these into messages and fixes.

/// The numbers are nodes of the scene. A `holder` is the body or collider whose `shape` is meant.
#[derive(Debug, Clone, PartialEq)]
pub enum Problem {
    NoShape,
    LateShape {
        holder: usize,
    },
    ExtraShape {
        collider: usize,
        used: usize,
    },
    IgnoredTransform {
        collider: usize,
        property: String,
    },
    WrongDimension {
        holder: usize,
        shape: String,
    },
    ConcaveDynamic {
        holder: usize,
    },
    UnevenScale {
        shape: String,
        scale: [f32; 3],
        dimension: u8,
    },
    /// NaN, or a segment's end that is not finite.
    RefusedSize {
        holder: usize,
    },
    RefusedScale,
    InfiniteSize {
        holder: usize,
    },
    /// The position or the rotation.
    UnusablePose {
        property: &'static str,
    },
    /// Of a collider.
    NoBody {
        is_under_other_dimension: bool,
    },
    /// Of a joint.
    EarlyJoint {
        body: usize,
    },
    WrongRoot {
        root: usize,
        dimension: u8,
    },
    /// No other body of the scene meets it. `nearest`, which has the `other` filter, comes closest to doing so.
    MeetsNothing {
        filter: crate::Filter,
        nearest: usize,
        other: crate::Filter,
    },
    IgnoredRotation,
}
