//! The engine's static methods and dataclasses that make values.

use std::sync::Arc;

use syntax::Statement;
use syntax::ast::{ArgumentKind, Expr, ExprKind, Name, ParameterKind, StatementKind};

use super::Machine;
use super::arguments::{Argument, Arguments};
use crate::class::{Definition, Function, Member, Parameter};
use crate::value::{Value, Vector};

pub(crate) fn is_factory(class: &str, method: &str) -> bool {
    matches!((class, method), ("Quat", "from_euler" | "from_axis_angle") | ("Texture", "placeholder"))
}

impl Machine<'_> {
    /// What a static method of the engine's returns, if that is known to the bit.
    pub(super) fn call_factory(&mut self, function: &Function, arguments: &Arguments) -> Option<Value> {
        if function.body.is_some() {
            return None;
        }
        let mut bind = |names: &[&str]| {
            let given: Vec<_> = names.iter().enumerate().map(|(at, name)| arguments.get(at, name)).collect();
            let fits = given.iter().flatten().count() == arguments.list.len();
            let given = given.into_iter().map(|argument| argument.map(|argument| self.contents(&argument.value)));
            (fits && !arguments.open_positional && !arguments.open_keywords).then(|| given.collect::<Vec<_>>())
        };
        let number = |given: &Option<Value>, default: f64| given.as_ref().map_or(Some(default), Value::as_number);
        let quat = match function.name.as_str() {
            "from_euler" => {
                let given = bind(&["pitch", "yaw", "roll"])?;
                from_euler([number(&given[0], 0.0)?, number(&given[1], 0.0)?, number(&given[2], 0.0)?])
            }
            "from_axis_angle" => {
                let [Some(axis), Some(angle)] = &bind(&["axis", "angle"])?[..] else { return None };
                let axis = Vector::from_arguments(3, &axis.iterate().filter(|axis| axis.len() == 3)?)?;
                from_axis_angle(axis, angle.as_number()?)?
            }
            "placeholder" => {
                let given = bind(&["size", "check"])?;
                let entry = |name: &'static str, given: &Option<Value>, default: i64| {
                    let value = given.as_ref().map_or(Some(default), Value::as_int).filter(|number| *number > 0)?;
                    Some(
                        Argument { keyword: Some(Name::new_static(name)), ..Argument::unwritten(Value::Int(value)) }
                            .into_entry(),
                    )
                };
                let entries = vec![entry("size", &given[0], 64)?, entry("check", &given[1], 8)?];
                return Some(Value::record(&self.engine.core_class("Texture")?, entries, false));
            }
            _ => return None,
        };
        quat.iter().all(|component| component.is_finite()).then(|| Value::Quat(Arc::new(quat)))
    }
}

/// The factors are in the order that gives the engine's roundings.
fn from_euler(angles: [f64; 3]) -> [f64; 4] {
    let [(sp, cp), (sy, cy), (sr, cr)] = angles.map(|angle| ((angle / 2.0).sin(), (angle / 2.0).cos()));
    [cp * cr * cy + sp * sr * sy, sp * cr * cy + cp * sr * sy, cp * cr * sy - sp * sr * cy, cp * sr * cy - sp * cr * sy]
}

/// The axis is normalised in 32 bits. The engine has a special case for one of next to no length.
fn from_axis_angle(axis: Vector, angle: f64) -> Option<[f64; 4]> {
    let length = axis.iter().map(|component| component * component).sum::<f32>().sqrt();
    let length = (1e-6..1e18).contains(&length).then_some(length)?;
    let [x, y, z] = axis.components.map(|component| f64::from(component / length) * (angle / 2.0).sin());
    Some([(angle / 2.0).cos(), x, y, z])
}

/// Gives one of the engine's frozen dataclasses the `__init__` that its decorator would, if it only stores its fields.
pub(super) fn complete_dataclass(definition: &mut Definition, decorator: &Expr, rows: &[Statement], header: u32) {
    let is_frozen = decorator.as_call().is_some_and(|call| {
        let is_set = |argument: &syntax::ast::Argument, keywords: &[&str]| {
            matches!(&argument.kind, ArgumentKind::Keyword(keyword) if keywords.contains(&keyword.as_str()))
                && argument.value.kind == ExprKind::Bool(true)
        };
        call.function.last_name().is_some_and(|name| name == "dataclass")
            && call.arguments.iter().any(|argument| is_set(argument, &["frozen"]))
            && call.arguments.iter().all(|argument| is_set(argument, &["frozen", "slots"]))
    });
    let member = |name: &str| definition.members.iter().find(|member| member.name == name);
    // `Class::field` knows what a material makes of its arguments.
    let only_stores = member("__post_init__").is_none() || definition.name == "PhysicsMaterial";
    if definition.module.is_none()
        || !is_frozen
        || !only_stores
        || !definition.bases.is_empty()
        || member("__init__").is_some()
    {
        return;
    }
    let mut parameters = vec![Parameter { name: "self".into(), kind: ParameterKind::Ordinary, default: None }];
    let body = &rows[header as usize..rows[header as usize].block_end as usize];
    for statement in body.iter().filter(|statement| statement.parent == Some(header)) {
        let name = match &*statement.kind {
            StatementKind::Declare(target) => target.as_name(),
            StatementKind::Assign { targets, annotated: true, .. } => targets[0].as_name(),
            _ => None,
        };
        let Some(name) = name else { continue };
        let default = member(name).map(|member| member.value.clone());
        // Such a name is a class variable or a marker, and such a default a `field(...)`.
        if !name.starts_with(char::is_lowercase) || default.as_ref().is_some_and(|default| default.unknown().is_some())
        {
            return;
        }
        parameters.push(Parameter { name: name.clone(), kind: ParameterKind::Ordinary, default });
    }
    let init = Function::new("__init__".into(), parameters.into(), None);
    definition.members.push(Member { name: init.name.clone(), value: Value::Function(Arc::new(init)), source: None });
    definition.is_dataclass = true;
}
