//! A value as JSON.

use std::path::Path;
use std::sync::Arc;

use model::{DictEntry, Engine, Value, Vector};
use serde::{Deserialize, Serialize};
use syntax::ast::Name;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a value in one of the documented forms")]
pub enum Data {
    Tagged(Tagged),
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Name),
    List(Vec<Data>),
    None,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tagged {
    Float(Special),
    Vec(Vec<Data>),
    Quat(Vec<Data>),
    Tuple(Vec<Data>),
    Path(Name),
    Dict(Vec<(Name, Data)>),
    Record(Name, Vec<(Name, Data)>),
    /// The identity tells one such value from the next.
    Unemittable {
        reason: String,
        identity: Option<String>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Special {
    #[serde(rename = "inf")]
    Infinity,
    #[serde(rename = "-inf")]
    NegativeInfinity,
    #[serde(rename = "nan")]
    NotANumber,
}

impl Data {
    /// The error is a clause that says why it has no source form.
    pub fn value(&self, engine: &Engine) -> Result<Value, String> {
        let all = |items: &[Data]| items.iter().map(|item| item.value(engine)).collect::<Result<Vec<_>, _>>();
        let entries = |pairs: &[(Name, Data)]| {
            let entry = |(key, item): &(Name, Data)| {
                Ok(DictEntry { key: Value::Str(key.clone()), value: item.value(engine)?, written: None })
            };
            pairs.iter().map(entry).collect::<Result<Vec<_>, String>>()
        };
        Ok(match self {
            Data::None => Value::None,
            Data::Bool(flag) => Value::Bool(*flag),
            Data::Int(number) => Value::Int(*number),
            Data::Float(number) => Value::Float(*number),
            Data::Str(text) => Value::Str(text.clone()),
            Data::List(items) => Value::list(all(items)?),
            Data::Tagged(tagged) => match tagged {
                Tagged::Float(Special::Infinity) => Value::Float(f64::INFINITY),
                Tagged::Float(Special::NegativeInfinity) => Value::Float(f64::NEG_INFINITY),
                Tagged::Float(Special::NotANumber) => Value::Float(f64::NAN),
                Tagged::Vec(items) => {
                    let numbers = all(items)?;
                    let vector =
                        matches!(items.len(), 2 | 3).then(|| Vector::from_arguments(items.len() as u8, &numbers));
                    Value::Vector(vector.flatten().ok_or("a vector is two or three numbers")?)
                }
                Tagged::Quat(items) => {
                    let numbers: Option<Vec<f64>> = all(items)?.iter().map(Value::as_number).collect();
                    let numbers = numbers.and_then(|numbers| <[f64; 4]>::try_from(numbers).ok());
                    Value::Quat(Arc::new(numbers.ok_or("a quaternion is four numbers")?))
                }
                Tagged::Tuple(items) => Value::tuple(all(items)?),
                Tagged::Path(path) => Value::Path(Path::new(path.as_str()).into()),
                Tagged::Dict(pairs) => Value::dict(entries(pairs)?, false),
                Tagged::Record(name, fields) => match engine.home_of(name).and_then(|home| engine.export(home, name)) {
                    Some(Value::Class(class)) if !class.is_node() => {
                        let parameters = class.parameters().unwrap_or_default();
                        // A placeholder texture is made by a factory, which has parameters of its own.
                        let is_known = |field: &Name| {
                            parameters.iter().any(|parameter| parameter.name == *field)
                                || name == "Texture" && (field == "size" || field == "check")
                        };
                        if let Some((field, _)) = fields.iter().find(|(field, _)| !is_known(field)) {
                            return Err(format!("`{name}` has no field called {field:?}"));
                        }
                        Value::record(&class, entries(fields)?, false)
                    }
                    _ => return Err(format!("the engine has no value class called {name:?}")),
                },
                Tagged::Unemittable { reason, .. } => return Err(reason.replace(char::is_control, " ")),
            },
        })
    }

    /// `None` if the value is not plain, known data.
    pub fn of(value: &Value) -> Option<Data> {
        let all = |items: &[Value]| items.iter().map(Data::of).collect::<Option<Vec<_>>>();
        let pairs = |dict: &model::Dict| {
            let pair = |entry: &DictEntry| Some((entry.key.as_str()?.clone(), Data::of(&entry.value)?));
            dict.entries.iter().map(pair).collect::<Option<Vec<_>>>().filter(|_| !dict.open)
        };
        let float = |number: f64| match number {
            _ if number.is_finite() => Data::Float(number),
            _ if number.is_nan() => Data::Tagged(Tagged::Float(Special::NotANumber)),
            _ if number > 0.0 => Data::Tagged(Tagged::Float(Special::Infinity)),
            _ => Data::Tagged(Tagged::Float(Special::NegativeInfinity)),
        };
        Some(match value {
            Value::None => Data::None,
            Value::Bool(flag) => Data::Bool(*flag),
            Value::Int(number) => Data::Int(*number),
            Value::Float(number) => float(*number),
            Value::Str(text) => Data::Str(text.clone()),
            Value::Enum(enumeration, index) => Data::of(&enumeration.members[*index as usize].1)?,
            Value::List(items) => Data::List(all(items)?),
            _ => Data::Tagged(match value {
                Value::Vector(vector) => Tagged::Vec(vector.iter().map(|it| float(f64::from(*it))).collect()),
                Value::Quat(quat) => Tagged::Quat(quat.map(float).into()),
                Value::Tuple(items) => Tagged::Tuple(all(items)?),
                Value::Path(path) => Tagged::Path(path.to_str()?.into()),
                Value::Dict(dict) => Tagged::Dict(pairs(dict)?),
                Value::Record(class, given) => Tagged::Record(class.name.clone(), pairs(given)?),
                _ => return None,
            }),
        })
    }
}
