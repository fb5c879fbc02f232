//! What a project's Python means as scenes, worked out without running it.
//!
//! Everything here is synchronous, reads files only through a [`files::Snapshot`], and gives the same answer whatever
//! the [`Cache`] has seen before.

mod analysis;
mod basis;
mod class;
mod engine;
mod eval;
mod fault;
mod loader;
mod module;
mod resolve;
mod scene;
mod session;
mod source;
pub mod uses;
mod value;

pub use analysis::Analysis;
pub use basis::Basis;
pub use class::{
    Body, Class, Coercion, Enumeration, Function, FunctionKind, Hook, Keywords, Member, Parameter, Property,
    PropertyKind, Rejection, Role,
};
pub use engine::{Engine, catalogue_text, describe_engine};
pub use fault::{Early, Fault, FaultKind};
pub use loader::*;
pub use module::Module;
pub use scene::{NodeValue, Phase, Scene, SceneNode, Site, Stage, Transform};
pub use session::{Cache, Session};
pub use source::{Source, Written};
pub use value::{Dict, DictEntry, Dotted, Items, Method, ModuleName, ObjectId, Range, Unknown, Value, Vector};
