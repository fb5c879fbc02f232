//! What a node has besides its properties. It can be written only as a keyword of one of the engine's constructors.

use edit::CallSite;
use emit::diff::key;
use model::{Parameter, Value};
use syntax::ast::{ArgumentKind, Name};

use crate::change::{Change, Kind, State};
use crate::compare::{Comparison, NOT_IN_SOURCE, holds_absolute_path, literal_value};

/// A keyword to set: the attribute's own, or a field in the call that it is given.
pub(crate) type Step = (Option<Name>, Value);
type Obstacle = (State, String);

impl Comparison {
    pub(crate) fn compare_attributes(&self, index: usize, changes: &mut Vec<Change>) {
        let live = &self.snapshot.nodes[index];
        // It is written, or refused, once the node is.
        if live.added && self.matching.written[index].is_none() {
            return;
        }
        for (name, now) in &live.current.attributes {
            let obstacle = match self.steps(index, name) {
                Ok(steps) if steps.is_empty() => continue,
                Err(_) if live.attributes.get(name) == Some(now) && !self.may_have_written(index, name) => continue,
                other => other.err(),
            };
            let value = now.value(&self.engine).ok().filter(|it| !matches!(it, Value::Record(..)));
            let mut change = self.change(index, Kind::Attribute(name.clone(), value), obstacle);
            if let Some((call, at)) = self.call(index).and_then(|call| Some((call, call.keyword(name)?))) {
                change.span = self.document.absolute(call.row, call.call.arguments[at].value.span);
            }
            changes.push(change);
        }
    }

    /// What would make the text describe it.
    pub(crate) fn steps(&self, index: usize, name: &Name) -> Result<Vec<Step>, Obstacle> {
        let live = &self.snapshot.nodes[index];
        let no_form = |cause: String| (State::NoSourceForm, format!("It has no source form: {cause}."));
        let now = live.current.attributes[name].value(&self.engine).map_err(no_form)?;
        let node = self.matching.written[index].ok_or((State::Conflicting, NOT_IN_SOURCE.to_owned()))?;
        let history: Vec<Value> = live.history(name).filter_map(|data| data.value(&self.engine).ok()).collect();
        let call = self.call(index);
        let stated = call.and_then(|call| Some(&call.call.arguments[call.keyword(name)?].value));
        if stated.and_then(literal_value).is_some_and(|text| is_close(&text, &now)) {
            return Ok(Vec::new());
        }
        let class = self.scene.nodes[node].class.as_ref().filter(|class| class.is_engine());
        let parameter = class.and_then(|class| class.parameters()?.iter().find(|it| it.name == *name));
        let Some((parameter, call)) = parameter.zip(call) else {
            let reason = "It is not a property, and no argument is known to set it. Write it by hand, or discard it.";
            return Err((State::NoSourceForm, reason.into()));
        };
        let inner = stated.and_then(|expr| CallSite::at(call.document, call.row, expr.span));
        let steps = match (&now, inner) {
            (Value::Record(class, _), Some(inner)) if inner.call.function.last_name() == Some(&class.name) => {
                let mut steps = Vec::new();
                for parameter in class.parameters().unwrap_or_default() {
                    let (field, default) = (&parameter.name, parameter.default.clone().unwrap_or(Value::None));
                    let of = |whole: &Value| match whole {
                        Value::Record(_, fields) => fields.get(field).map_or(&default, |it| &it.value).clone(),
                        _ => default.clone(),
                    };
                    let (now, history) = (of(&now), history.iter().map(of).collect::<Vec<_>>());
                    if !history.is_empty() && history.iter().all(|held| is_close(held, &now)) {
                        continue;
                    }
                    // The two arguments make one value between them.
                    let is_split = field == "emissive_colour" && inner.keyword("emissive_strength").is_some();
                    let text = argument(inner, field, Some(&default)).filter(|_| !is_split);
                    steps.extend(needs_writing(text, &now, &history)?.then(|| (Some(field.clone()), now)));
                }
                steps
            }
            _ => {
                let held = inner.and_then(|inner| history.iter().find(|held| builds(inner, held)));
                let text = held.cloned().or_else(|| argument(call, name, parameter.default.as_ref()));
                Vec::from_iter(needs_writing(text, &now, &history)?.then_some((None, now)))
            }
        };
        let is_absolute = |value: &Value| match value {
            Value::Record(_, fields) => fields.entries.iter().any(|it| holds_absolute_path(&it.value, true)),
            _ => holds_absolute_path(value, inner.is_some()),
        };
        if steps.iter().any(|(_, value)| is_absolute(value)) {
            return Err(no_form("an absolute path would tie the scene to this machine".into()));
        }
        Ok(steps)
    }

    /// Whether an action may have put a value into the text which has since been undone in the live scene.
    fn may_have_written(&self, index: usize, name: &str) -> bool {
        let is_stated = self.call(index).is_some_and(|call| call.keyword(name).is_some());
        is_stated && !self.is_pristine && self.snapshot.nodes[index].earlier.contains_key(name)
    }

    /// The call in this file that builds a node.
    fn call(&self, index: usize) -> Option<CallSite<'_>> {
        let source = self.scene.nodes[self.matching.written[index]?].built.source;
        (source.file == self.file).then(|| CallSite::at(&self.document, source.statement, source.span))?
    }
}

/// The literal that a call gives for a parameter, by saying so or by leaving it off.
fn argument(site: CallSite, name: &str, default: Option<&Value>) -> Option<Value> {
    match site.keyword(name) {
        Some(at) => literal_value(&site.call.arguments[at].value),
        None if site.call.arguments.iter().all(|it| matches!(it.kind, ArgumentKind::Keyword(_))) => default.cloned(),
        None => None,
    }
}

/// Whether a call of a value class has nothing but literals that this value has too.
fn builds(site: CallSite, value: &Value) -> bool {
    let Value::Record(class, fields) = value else { return false };
    let agrees = |parameter: &Parameter| {
        let default = parameter.default.as_ref();
        let field = fields.get(&parameter.name).map(|it| &it.value).or(default);
        argument(site, &parameter.name, default).zip(field).is_some_and(|(text, field)| is_close(&text, field))
    };
    site.call.function.last_name() == Some(&class.name) && class.parameters().is_some_and(|all| all.iter().all(agrees))
}

/// An argument that the live node once held is taken to be what decides it.
fn needs_writing(text: Option<Value>, now: &Value, history: &[Value]) -> Result<bool, Obstacle> {
    let obstacle = |state, reason: &str| Err((state, reason.to_owned()));
    match text {
        Some(text) if is_close(&text, now) => Ok(false),
        Some(text) if history.iter().any(|held| is_close(&text, held)) => Ok(true),
        Some(_) if history.first().is_some_and(|first| is_close(first, now)) => Ok(false),
        Some(_) => obstacle(State::Conflicting, "The node's call has been changed too, or other code sets it."),
        None => obstacle(State::KeptExpression, "The source does not give it as a keyword with a literal."),
    }
}

/// The engine keeps colours as four 32-bit floats.
pub(crate) fn is_close(text: &Value, live: &Value) -> bool {
    match (text, live) {
        (Value::Tuple(text) | Value::List(text), Value::Tuple(live) | Value::List(live)) => {
            let is_padded = (text.len(), live.len()) == (3, 4) && live[3].as_number() == Some(1.0);
            (is_padded || text.len() == live.len()) && text.iter().zip(live.iter()).all(|(a, b)| is_close(a, b))
        }
        (Value::Float(text), Value::Float(live)) => *text as f32 == *live as f32,
        _ => key(text) == key(live),
    }
}
