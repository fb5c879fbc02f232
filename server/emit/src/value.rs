//! A value as the emitter spells it.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use model::{Class, Dict, Parameter, Unknown, Value};
use rustc_hash::FxHashMap;
use syntax::ast::Name;

use crate::names::is_printable;

/// The names that spelt values refer to. [`crate::helper_import_module`] says where each comes from.
pub type UsedTypes = BTreeSet<Name>;

/// The locals of shared resources, by the identity of each.
pub(crate) type Locals = FxHashMap<*const Dict, String>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum NoSource {
    /// The engine may be able to write it.
    #[error("{0}")]
    Unknown(Unknown),
    /// The engine refuses it.
    #[error("it has no source form")]
    Unemittable,
}

/// The value as Python source, on one line. A container is refused whole, and then adds nothing to `used`.
pub fn emit_value(value: &Value, used: &mut UsedTypes) -> Result<String, NoSource> {
    spell(value, used, &Locals::default())
}

pub(crate) fn spell(value: &Value, used: &mut UsedTypes, locals: &Locals) -> Result<String, NoSource> {
    let mut speller = Speller { text: String::with_capacity(64), used, names: Vec::new(), locals };
    speller.value(value)?;
    let Speller { text, names, .. } = speller;
    used.extend(names);
    Ok(text)
}

/// Each of the constructor's parameters, with what the object keeps of it.
pub(crate) fn fields<'a>(class: &'a Arc<Class>, given: &Dict) -> impl Iterator<Item = (&'a Parameter, Value)> {
    class.parameters().unwrap_or_default().iter().map(move |parameter| {
        let argument = given.get(&parameter.name).map(|entry| &entry.value).or(parameter.default.as_ref());
        let argument = argument.filter(|_| !given.open);
        (parameter, argument.map_or(Value::Unknown(Unknown::Runtime), |argument| class.field(parameter, argument)))
    })
}

/// Python's `==`, with a vector equal to any sequence of the same numbers, and an object to one with the same fields.
pub(crate) fn equal(left: &Value, right: &Value) -> Option<bool> {
    let all = |pairs: &mut dyn Iterator<Item = Option<bool>>| {
        let verdicts: Vec<_> = pairs.collect();
        if verdicts.contains(&Some(false)) { Some(false) } else { (!verdicts.contains(&None)).then_some(true) }
    };
    match (left, right) {
        _ if left.is_opaque() || right.is_opaque() => None,
        (Value::Vector(a), Value::Vector(b)) => Some(a[..] == b[..]),
        (Value::Vector(vector), other) | (other, Value::Vector(vector)) => {
            let Some(items) = other.as_sequence().filter(|items| items.len() == vector.len()) else {
                return Some(false);
            };
            all(&mut vector.iter().zip(items).map(|(a, b)| equal(&Value::Float(f64::from(*a)), b)))
        }
        (Value::Quat(a), Value::Quat(b)) => Some(a == b),
        (Value::Path(a), Value::Path(b)) => Some(normalised(a) == normalised(b)),
        (Value::Tuple(a), Value::Tuple(b)) | (Value::List(a), Value::List(b)) if a.len() == b.len() => {
            all(&mut a.iter().zip(b.iter()).map(|(a, b)| equal(a, b)))
        }
        (Value::Dict(a), Value::Dict(b)) if !a.open && !b.open => {
            let matching = |entry: &model::DictEntry| match b.get(entry.key.as_str()?) {
                Some(other) => equal(&entry.value, &other.value),
                None => Some(false),
            };
            if a.entries.len() == b.entries.len() { all(&mut a.entries.iter().map(matching)) } else { Some(false) }
        }
        (Value::Record(class, a), Value::Record(other, b)) if class.is(other) => {
            let mut pairs = fields(class, a).zip(fields(class, b)).map(|((_, a), (_, b))| equal(&a, &b));
            if has_fields(class) { all(&mut pairs) } else { Arc::ptr_eq(a, b).then_some(true) }
        }
        (Value::Record(..), Value::Record(..)) => Some(false),
        _ => left
            .equals(right)
            .or_else(|| (std::mem::discriminant(left) != std::mem::discriminant(right)).then_some(false)),
    }
}

/// Whether its instances are equal when their fields are.
pub(crate) fn has_fields(class: &Class) -> bool {
    class.is_dataclass || class.shape_dimension().is_some() || class.name == "Resource"
}

/// Python's `str(Path(path))`.
pub(crate) fn normalised(path: &Path) -> String {
    let text = path.to_string_lossy();
    let slashes = text.len() - text.trim_start_matches('/').len();
    let root = &text[..if slashes > 2 { 1 } else { slashes }];
    let parts: Vec<&str> = text.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if root.is_empty() && parts.is_empty() { ".".to_owned() } else { root.to_owned() + &parts.join("/") }
}

trait Float: Copy + PartialEq + Into<f64> + std::fmt::LowerExp + std::str::FromStr {}
impl Float for f32 {}
impl Float for f64 {}

struct Speller<'a> {
    text: String,
    used: &'a UsedTypes,
    /// Those that it uses besides.
    names: Vec<Name>,
    locals: &'a Locals,
}

impl Speller<'_> {
    fn value(&mut self, value: &Value) -> Result<(), NoSource> {
        match value {
            Value::None | Value::Bool(_) | Value::Int(_) => _ = write!(self.text, "{value}"),
            Value::Float(number) => self.float(*number, |short| short),
            Value::Str(text) => self.string(text),
            Value::Enum(enumeration, index) => self.value(&enumeration.members[*index as usize].1)?,
            Value::Path(path) => {
                self.open_call("Path");
                self.string(&normalised(path));
                self.text.push(')');
            }
            Value::Vector(vector) => {
                let name = if vector.len() == 2 { "Vec2" } else { "Vec3" };
                self.numbers(name, vector, |short| short as f32);
            }
            Value::Quat(quat) => self.numbers("Quat", &quat[..], |short| short),
            Value::Tuple(items) => self.items("(", items, if items.len() == 1 { ",)" } else { ")" })?,
            Value::List(items) => self.items("[", items, "]")?,
            Value::Dict(dict) => self.dict(dict)?,
            Value::Record(class, given) => match self.locals.get(&Arc::as_ptr(given)) {
                Some(local) => self.text += local,
                None => self.record(class, given)?,
            },
            // An instance of a user's class may be a named tuple, which the engine writes.
            Value::Object(_) | Value::Container(_) => return Err(NoSource::Unknown(Unknown::Runtime)),
            _ => {
                return Err(value
                    .unknown()
                    .filter(|_| value.is_opaque())
                    .map_or(NoSource::Unemittable, NoSource::Unknown));
            }
        }
        Ok(())
    }

    fn float<F: Float>(&mut self, number: F, narrow: fn(f64) -> F) {
        // Six digits always read back, so a number that is met by so few needs no search for the shortest.
        let wide: f64 = number.into();
        let thousandths = (wide.abs() * 1000.0 + 0.5) as u32;
        if thousandths < 1_000_000 && narrow((f64::from(thousandths) / 1000.0).copysign(wide)) == number {
            self.text.extend(wide.is_sign_negative().then_some('-'));
            for unit in [100_000, 10_000, 1000, 100, 10, 1] {
                let is_padding =
                    unit > 1000 && thousandths < unit || unit < 100 && thousandths.is_multiple_of(unit * 10);
                if unit == 100 {
                    self.text.push('.');
                }
                if !is_padding {
                    self.text.push(char::from(b'0' + (thousandths / unit % 10) as u8));
                }
            }
            return;
        }
        let repr = Value::float_repr(number);
        match repr.split_once('+') {
            _ if repr.contains('n') => self.text.extend(["float(\"", &repr, "\")"]),
            Some((mantissa, exponent)) => self.text.extend([mantissa, exponent]),
            None => self.text += &repr,
        }
    }

    fn string(&mut self, text: &str) {
        _ = Value::write_quoted(&mut self.text, text, is_printable);
    }

    fn open_call(&mut self, name: &str) {
        if !self.used.contains(name) {
            self.names.push(name.into());
        }
        self.text += name;
        self.text.push('(');
    }

    /// Goes before each item in brackets.
    fn separate(&mut self) {
        if !self.text.ends_with(['(', '[', '{']) {
            self.text += ", ";
        }
    }

    fn numbers<F: Float>(&mut self, name: &str, numbers: &[F], narrow: fn(f64) -> F) {
        self.open_call(name);
        for number in numbers {
            self.separate();
            self.float(*number, narrow);
        }
        self.text.push(')');
    }

    fn items(&mut self, open: &str, items: &[Value], close: &str) -> Result<(), NoSource> {
        self.text += open;
        for item in items {
            self.argument(None, item)?;
        }
        self.text += close;
        Ok(())
    }

    fn argument(&mut self, keyword: Option<&str>, value: &Value) -> Result<(), NoSource> {
        self.separate();
        self.text.extend(keyword.into_iter().flat_map(|keyword| [keyword, "="]));
        self.value(value)
    }

    fn dict(&mut self, dict: &Dict) -> Result<(), NoSource> {
        if dict.open {
            return Err(NoSource::Unknown(Unknown::Runtime));
        }
        self.text.push('{');
        for entry in &dict.entries {
            self.separate();
            match &entry.key {
                Value::Str(key) => self.string(key),
                // The engine makes a key of its own out of a `StrEnum`'s `repr`.
                key if key.is_opaque() || key.as_str().is_some() => return Err(NoSource::Unknown(Unknown::Computed)),
                _ => return Err(NoSource::Unemittable),
            }
            self.text += ": ";
            self.value(&entry.value)?;
        }
        self.text.push('}');
        Ok(())
    }

    fn record(&mut self, class: &Arc<Class>, given: &Dict) -> Result<(), NoSource> {
        let positional = match class.name.as_str() {
            "Texture" if given.get("check").is_some() => return self.placeholder(given),
            "Texture" | "AudioClip" => 1,
            "Resource" => 2,
            _ if class.is_dataclass || class.shape_dimension().is_some() => 0,
            _ => return Err(NoSource::Unemittable),
        };
        self.open_call(&class.name);
        for (position, (parameter, value)) in fields(class, given).enumerate() {
            let is_source = |value: &Value| match value {
                Value::Record(source, _) => source.name == "Resource",
                _ => matches!(value, Value::Str(_) | Value::Path(_)),
            };
            if position < positional {
                if !is_source(&value) {
                    return Err(NoSource::Unknown(value.unknown().unwrap_or(Unknown::Runtime)));
                }
                self.argument(None, &value)?;
                continue;
            }
            let default = parameter.default.as_ref().map(|default| class.field(parameter, default));
            match default.map_or(Some(false), |default| equal(&value, &default)) {
                Some(true) => {}
                Some(false) => self.argument(Some(&parameter.name), &value)?,
                None => return Err(NoSource::Unknown(value.unknown().unwrap_or(Unknown::Computed))),
            }
        }
        self.text.push(')');
        Ok(())
    }

    fn placeholder(&mut self, given: &Dict) -> Result<(), NoSource> {
        let number = |name: &str| given.get(name).and_then(|entry| entry.value.as_int());
        let (size, check) = number("size").zip(number("check")).ok_or(NoSource::Unknown(Unknown::Runtime))?;
        self.names.push("Texture".into());
        _ = match (size, check) {
            (64, 8) => write!(self.text, "Texture.placeholder()"),
            (_, 8) => write!(self.text, "Texture.placeholder({size})"),
            _ => write!(self.text, "Texture.placeholder({size}, check={check})"),
        };
        Ok(())
    }
}
