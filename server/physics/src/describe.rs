//! Worlds and bodies in words.

use std::collections::BTreeMap;
use std::fmt;

use config::backends::{Lack, Level, Resolution};
use files::FileId;
use model::{Scene, Session};

use crate::body::{Body, Filter, Motion};
use crate::layers;
use crate::survey::{Survey, World};

/// A node's name, or else its class.
pub fn label(scene: &Scene, node: usize) -> &str {
    let node = &scene.nodes[node];
    node.name.as_deref().or(node.class_name()).unwrap_or("?")
}

/// With at most three decimals.
pub fn number(value: f32) -> String {
    ((f64::from(value) * 1000.0).round() / 1000.0 + 0.0).to_string()
}

impl fmt::Display for Motion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Motion::Static => "static",
            Motion::Kinematic => "kinematic",
            Motion::Dynamic => "dynamic",
            Motion::Character => "character",
            Motion::Area => "area",
        })
    }
}

impl World {
    pub fn title(&self, scene: &Scene) -> String {
        match self.root {
            Some(root) => format!("{}D world of {}", self.dimension, label(scene, root)),
            None => format!("Default {}D world", self.dimension),
        }
    }

    /// Its backend and why, as plain text with no full stop.
    pub fn explain_backend(&self, session: &Session, file: FileId) -> String {
        let source = |level| match level {
            Level::Node => "named by the root",
            Level::Setting => "named by physics_backend in .simvx/config.json",
            Level::Discovered => "found installed",
            Level::Default => "the default",
        };
        let no_world = format!("has no {}D world", self.dimension);
        match self.backend(session, file) {
            Resolution::Chosen { name, level, passed_over } => {
                let passed_over = passed_over.map(|other| format!(", as {other} {no_world}"));
                format!("{name}, {}{}", source(level), passed_over.unwrap_or_default())
            }
            Resolution::Refused { name, level, lack } => {
                let lack = match lack {
                    Lack::Unknown => "does not exist",
                    Lack::NotInstalled(_) => "is not installed",
                    Lack::Dimension => &no_world,
                };
                format!("none, so the engine raises: {name}, {}, {lack}", source(level))
            }
            Resolution::Unknown(reason) => format!("unknown: {reason}"),
        }
    }
}

impl Survey {
    /// The bodies that have each layer, mask and kind of motion, world by world.
    pub fn groups(&self) -> BTreeMap<Filter, Vec<&Body>> {
        layers::groups(&self.bodies)
    }
}
