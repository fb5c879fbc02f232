//! Code after which a scene may differ from the engine's in ways that its unknown values do not show.

use std::sync::Arc;

use files::FileId;
use syntax::Span;
use syntax::ast::Expr;

use super::{Machine, Observation};
use crate::Session;
use crate::analysis::Plan;
use crate::class::Property;
use crate::fault::FaultKind;
use crate::scene::Stage;
use crate::source::Source;
use crate::value::Value;

/// The starts of the names of engine methods that leave every property as it is.
const HARMLESS: [&str; 9] = [
    "add_to_group",
    "remove_from_group",
    "queue_redraw",
    "start_coroutine",
    "is_",
    "has_",
    "get_",
    "on_ready",
    "_notif",
];

impl Session<'_> {
    /// Why the scene that [`Session::scene_of`] gives may not be the engine's to the bit: each place, with a clause.
    pub fn caveats(&self, file: FileId, class: &str, stage: Stage) -> Vec<(Source, &'static str)> {
        let Ok(analysis) = self.evaluate(file, Plan::Scene(class.into(), stage)) else { return Vec::new() };
        let caveat = |observation: &Observation| {
            if let Observation::Caveat(source, clause) = observation { Some((*source, *clause)) } else { None }
        };
        let mut caveats: Vec<_> = analysis.evaluation.observations().filter_map(caveat).collect();
        caveats.sort();
        caveats.dedup();
        caveats
    }
}

impl Machine<'_> {
    pub(super) fn caveat(&mut self, source: Source, clause: &'static str) {
        if !self.run.checks && self.is_live() {
            self.observe(Observation::Caveat(source, clause));
        }
    }

    pub(super) fn note_fault(&mut self, source: Source, kind: &FaultKind) {
        if !kind.exceptions().is_empty() && !matches!(kind, FaultKind::UnusableValue { .. }) {
            self.caveat(source, "the engine raises an exception here");
        }
    }

    /// A node has its position and scale to itself. Any other vector or shape may be held in a second place.
    pub(super) fn note_change_in_place(&mut self, place: &Expr, value: &Value) {
        let is_own =
            place.as_attribute().is_some_and(|attribute| matches!(attribute.name.name.as_str(), "position" | "scale"));
        if !is_own && value.as_object().is_none() {
            self.caveat(self.at(place.span), "this changes a value in place, which a node may hold too");
        }
    }

    /// Changes to a value are tracked only if it is known, and is not a default that stands for many objects.
    pub(super) fn note_read(&mut self, property: &Property, value: &Value, span: Span) {
        let is_untracked = match (&property.default, value) {
            (Value::Record(_, default), Value::Record(_, read)) => Arc::ptr_eq(default, read),
            (Value::Record(..) | Value::List(_) | Value::Dict(_) | Value::Vector(_) | Value::Quat(_), _) => {
                value.is_opaque()
            }
            _ => matches!(property.kind, crate::PropertyKind::Spatial(_)) && value.is_opaque(),
        };
        if is_untracked {
            self.caveat(self.at(span), "this reads a value of the engine's making, and may change it in place");
        }
    }

    /// The items of a vector are NumPy's 32-bit floats, which round, print and convert in their own way.
    pub(super) fn note_items_read(&mut self, contents: &Value, span: Span) {
        if matches!(contents, Value::Vector(_)) {
            self.caveat(self.at(span), "this takes 32-bit floats out of a vector; `.x`, `.y` and `.z` can be followed");
        }
    }

    pub(super) fn note_engine_call(&mut self, method: &str, callee: Source) {
        if !HARMLESS.iter().any(|start| method.starts_with(start)) {
            self.caveat(callee, "this method of the engine's may change properties");
        }
    }
}
