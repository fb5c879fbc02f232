//! Python's built-ins, and the parts of its library that scenes compute with.

use std::path::{Path, PathBuf};

use syntax::ast::{BinaryOperator, Identifier, Name};

use super::arguments::Arguments;
use super::classes::DYNAMIC_MEMBERS;
use super::journal::Space;
use super::state::Scope;
use super::{Machine, Observation, TOP_FRAME};
use crate::uses::assets::normalised;
use crate::value::operators::{any, binary, order};
use crate::value::{MAX_ITEMS, Range, Value, format};

/// Built-ins that only look at their arguments.
const OBSERVERS: [&str; 14] = [
    "print",
    "len",
    "isinstance",
    "issubclass",
    "id",
    "repr",
    "str",
    "hash",
    "hasattr",
    "type",
    "bool",
    "callable",
    "format",
    "super",
];

/// The built-ins in lower case. Exceptions are known by their endings.
const BUILTINS: &str = " abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile \
    complex copyright credits delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals \
    hasattr hash help hex id input int isinstance issubclass iter len license list locals map max memoryview min next object \
    oct open ord pow print property quit range repr reversed round set setattr slice sorted staticmethod str sum super tuple \
    type vars zip Ellipsis NotImplemented StopIteration StopAsyncIteration KeyboardInterrupt SystemExit GeneratorExit ";

pub(super) fn is_builtin(name: &str) -> bool {
    static NAMES: std::sync::LazyLock<rustc_hash::FxHashSet<&str>> =
        std::sync::LazyLock::new(|| BUILTINS.split_whitespace().collect());
    NAMES.contains(name)
        || ["Error", "Exception", "Warning", "ExceptionGroup"].iter().any(|ending| name.ends_with(ending))
}

/// The value of a dotted name in a library.
pub(super) fn external(dotted: &str) -> Value {
    match dotted {
        "math.pi" | "numpy.pi" => Value::Float(std::f64::consts::PI),
        "math.tau" => Value::Float(std::f64::consts::TAU),
        "math.e" => Value::Float(std::f64::consts::E),
        "math.inf" => Value::Float(f64::INFINITY),
        "math.nan" => Value::Float(f64::NAN),
        "typing.TYPE_CHECKING" => Value::Bool(false),
        _ if dotted.len() > 200 => Value::RUNTIME,
        _ => Value::External(dotted.into()),
    }
}

pub(super) fn data_attribute(value: &Value, name: &str) -> Option<Value> {
    let text = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_str().map(Value::text);
    match (value, name) {
        (Value::Vector(vector), "x" | "y" | "z") => {
            vector.get("xyz".find(name)?).map(|component| Value::Float(f64::from(*component)))
        }
        (Value::Quat(quat), "w" | "x" | "y" | "z") => Some(Value::Float(quat["wxyz".find(name)?])),
        (Value::Enum(enumeration, index), "name") => Some(Value::Str(enumeration.members[*index as usize].0.clone())),
        (Value::Enum(enumeration, index), "value") => Some(enumeration.members[*index as usize].1.clone()),
        (Value::Path(path), "parent") => Some(Value::Path(path.parent().unwrap_or(path).into())),
        (Value::Path(path), "parents") => {
            Some(Value::tuple(path.ancestors().skip(1).map(|parent| Value::Path(parent.into())).collect()))
        }
        (Value::Path(path), "name") => text(path.file_name()),
        (Value::Path(path), "stem") => text(path.file_stem()),
        (Value::Path(_), "suffix" | "parts") => Some(Value::RUNTIME),
        _ => None,
    }
}

impl Machine<'_> {
    pub(super) fn call_external(&mut self, name: &str, arguments: Arguments) -> Value {
        if let Some(result) = self.builtin(name, &arguments) {
            return result;
        }
        if name.contains('.') && !name.starts_with("math.") || matches!(name, "map" | "setattr" | "vars") {
            self.escape_arguments(&arguments);
        } else if !OBSERVERS.contains(&name) {
            for argument in &arguments.list {
                let contents = self.contents(&argument.value);
                self.expose(&contents);
            }
        }
        arguments
            .list
            .iter()
            .find(|argument| argument.value.is_opaque())
            .map_or(Value::RUNTIME, |argument| argument.value.derived())
    }

    fn builtin(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        match name {
            "dict" => {
                let mut entries = Vec::new();
                let open = self.pour_arguments(arguments, &mut entries);
                let dict = self.merged_dict(entries, open);
                return Some(self.container(dict));
            }
            "enumerate" => {
                let start = arguments
                    .get(1, "start")
                    .map_or(Some(0), |start| start.value.as_int())
                    .filter(|start| start.abs() < 1 << 32)?;
                let items = self.items(&arguments.get(0, "iterable")?.value)?;
                return Some(Value::tuple(
                    items
                        .into_iter()
                        .zip(start..)
                        .map(|(item, index)| Value::tuple(vec![Value::Int(index), item]))
                        .collect(),
                ));
            }
            "zip" if !arguments.open_positional => {
                let positional = arguments.list.iter().filter(|argument| argument.keyword.is_none());
                let columns: Vec<Vec<Value>> =
                    positional.map(|argument| self.items(&argument.value)).collect::<Option<_>>()?;
                let row = |index: usize| Value::tuple(columns.iter().map(|column| column[index].clone()).collect());
                return Some(Value::tuple((0..columns.iter().map(Vec::len).min()?).map(row).collect()));
            }
            // These can bind any name.
            "globals" | "exec" if self.frame == TOP_FRAME => self.has_unknown_names = true,
            "locals" | "vars" if arguments.list.is_empty() && self.frame_of(self.frame).scope == Scope::Class => {
                self.bind(&Name::new_static(DYNAMIC_MEMBERS), Value::RUNTIME);
            }
            "simvx.load_scene" => self.note_loaded_scene(&arguments.get(0, "path")?.value),
            _ => {}
        }
        let operands = arguments.plain()?;
        self.reflect(name, &operands, arguments)
            .or_else(|| self.collect(name, &operands))
            .or_else(|| compute(name, &operands))
            .or_else(|| super::assets::call_freebody(name, &operands))
    }

    fn note_loaded_scene(&mut self, path: &Value) {
        // Code that is only ready for a missing file still needs the scene to load.
        let is_guarded = self.context.caught & !super::faults::bit("OSError") != 0;
        if let Some(path) = as_path(path).filter(|_| self.run.checks && !is_guarded) {
            self.observe(Observation::SceneLoaded(path));
        }
    }

    /// Built-ins that look into objects and classes.
    fn reflect(&mut self, name: &str, operands: &[Value], arguments: &Arguments) -> Option<Value> {
        let identifier = |name: &Value| Some(Identifier { name: name.as_str()?.clone(), span: arguments.call.span });
        Some(match (name, operands) {
            ("super", []) => {
                self.frame_of(self.frame).method_of.clone().map(|(object, class)| Value::Super(object, class))?
            }
            ("super", [Value::Class(class), object]) => Value::Super(object.as_object()?, class.clone()),
            ("type", [Value::Object(object)]) => self.type_of(*object),
            ("typing.cast", [_, value]) => value.clone(),
            ("enum.auto", []) => Value::External("enum.auto()".into()),
            ("bool", [value]) => Value::Bool(self.truth(value)?),
            ("isinstance", [value, Value::Tuple(kinds)]) => {
                Value::Bool(any(kinds.iter().map(|kind| self.is_of_kind(value, kind)))?)
            }
            ("isinstance", [value, kind]) => Value::Bool(self.is_of_kind(value, kind)?),
            ("getattr", [base, name]) => self.attribute(base, &identifier(name)?, arguments.call.span),
            ("getattr", [base @ (Value::Object(_) | Value::Optional(_)), name, default]) => {
                let caught = std::mem::replace(&mut self.context.caught, u8::MAX);
                let found = identifier(name).map(|name| self.attribute(base, &name, arguments.call.span));
                self.context.caught = caught;
                self.join(found?, default.clone())
            }
            ("hasattr", [Value::Object(object), name]) => {
                Value::Bool(self.instance(*object).class.member(name.as_str()?).map(|_| true)?)
            }
            ("setattr", [Value::Class(_) | Value::Module(_), name, _]) => {
                self.run.journal.write(
                    TOP_FRAME,
                    Space::Attribute,
                    &name.as_str().cloned().unwrap_or_default(),
                    Value::RUNTIME,
                    None,
                );
                Value::None
            }
            ("setattr", [object, name, _]) => {
                self.set_attribute(object.as_object()?, name.as_str()?, arguments.list[2].clone(), arguments.call);
                Value::None
            }
            _ => return None,
        })
    }

    fn is_of_kind(&mut self, value: &Value, kind: &Value) -> Option<bool> {
        let contents = self.contents(value);
        match (&contents, kind) {
            (Value::Object(object), Value::Class(class)) => self.is_instance(*object, class),
            (
                Value::None
                | Value::Bool(_)
                | Value::Int(_)
                | Value::Float(_)
                | Value::Str(_)
                | Value::List(_)
                | Value::Dict(_),
                _,
            ) => match kind {
                Value::Class(_) => Some(false),
                Value::External(name) => match name.as_str() {
                    "str" => Some(matches!(contents, Value::Str(_))),
                    "int" => Some(matches!(contents, Value::Int(_) | Value::Bool(_))),
                    "float" => Some(matches!(contents, Value::Float(_))),
                    "list" => Some(matches!(contents, Value::List(_))),
                    "dict" => Some(matches!(contents, Value::Dict(_))),
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        }
    }

    /// Built-ins that take or make collections.
    fn collect(&mut self, name: &str, operands: &[Value]) -> Option<Value> {
        let mut items = || match operands {
            [] => Some(Vec::new()),
            [iterable] => self.items(iterable),
            several => matches!(name, "min" | "max").then(|| several.to_vec()),
        };
        let made = match name {
            "len" => Value::Int(self.contents(operands.first()?).length()? as i64),
            "tuple" => Value::tuple(items()?),
            "list" => Value::list(items()?),
            "set" | "frozenset" => match operands.first().map(|first| self.contents(first)) {
                Some(set @ Value::Set(_)) => set,
                other => Value::set(other.map_or(Some(Vec::new()), |other| other.iterate())?),
            },
            "reversed" => Value::tuple(items()?.into_iter().rev().collect()),
            "sum" => items()?.iter().try_fold(Value::Int(0), |total, item| {
                binary(BinaryOperator::Add, &total, item).filter(|total| total.as_int().is_some())
            })?,
            "min" | "max" | "sorted" => {
                let mut items = items()?;
                items.iter().all(|item| order(item, &items[0]).is_some()).then_some(())?;
                let sign = |ordering: std::cmp::Ordering| if name == "max" { ordering.reverse() } else { ordering };
                items.sort_by(|a, b| sign(order(a, b).unwrap_or(std::cmp::Ordering::Equal)));
                if name == "sorted" { Value::list(items) } else { return items.into_iter().next() }
            }
            "itertools.product" => {
                let mut rows = vec![Vec::new()];
                for operand in operands {
                    let column =
                        self.items(operand).filter(|column| column.len() * rows.len() * operands.len() < MAX_ITEMS)?;
                    rows = rows
                        .iter()
                        .flat_map(|row: &Vec<Value>| {
                            column.iter().map(|item| [&row[..], std::slice::from_ref(item)].concat())
                        })
                        .collect();
                    self.spend(4 * rows.len());
                }
                Value::tuple(rows.into_iter().map(Value::tuple).collect())
            }
            _ => return None,
        };
        Some(if matches!(made, Value::List(_)) || name == "set" { self.container(made) } else { made })
    }
}

fn as_path(value: &Value) -> Option<PathBuf> {
    if let Value::Path(path) = value { Some(path.to_path_buf()) } else { value.as_str().map(PathBuf::from) }
}

/// Functions of numbers, strings and paths.
fn compute(name: &str, operands: &[Value]) -> Option<Value> {
    let whole = |number: f64| (number.abs() < 9e15).then_some(Value::Int(number as i64));
    let joined = || {
        operands
            .iter()
            .try_fold(PathBuf::new(), |path, part| Some(path.join(as_path(part)?)))
            .filter(|path| path.as_os_str().len() < 4096)
    };
    let text = |path: &Path| path.to_str().map(Value::text);
    match (name, operands) {
        ("range", _) => {
            let bounds: Vec<i32> =
                operands.iter().map(|bound| bound.as_int()?.try_into().ok()).collect::<Option<_>>()?;
            match bounds[..] {
                [stop] => Some(Value::Range(Range { start: 0, stop, step: 1 })),
                [start, stop] => Some(Value::Range(Range { start, stop, step: 1 })),
                [start, stop, step] if step != 0 => Some(Value::Range(Range { start, stop, step })),
                _ => None,
            }
        }
        ("str" | "os.fspath", [value]) => format::to_text(value).map(Value::text),
        ("chr", [code]) => {
            char::from_u32(code.as_int()?.try_into().ok()?).map(|letter| Value::text(letter.to_string()))
        }
        ("ord", [letter]) => letter.as_str()?.parse::<char>().ok().map(|letter| Value::Int(letter as i64)),
        ("int", [Value::Str(digits)]) => digits.parse().ok().map(Value::Int),
        ("int" | "round" | "math.floor" | "math.ceil", [Value::Int(number)]) => Some(Value::Int(*number)),
        ("int", [number]) => whole(number.as_number()?.trunc()),
        ("round", [number]) => whole(number.as_number()?.round_ties_even()),
        ("math.floor", [number]) => whole(number.as_number()?.floor()),
        ("math.ceil", [number]) => whole(number.as_number()?.ceil()),
        ("float", [Value::Str(digits)]) => digits.parse().ok().map(Value::Float),
        ("float", [number]) => number.as_number().map(Value::Float),
        ("abs", [Value::Float(number)]) => Some(Value::Float(number.abs())),
        ("abs", [number]) => number.as_int()?.checked_abs().map(Value::Int),
        ("pow", [base, exponent]) => binary(BinaryOperator::Power, base, exponent),
        ("divmod", [a, b]) => {
            Some(Value::tuple(vec![binary(BinaryOperator::FloorDivide, a, b)?, binary(BinaryOperator::Modulo, a, b)?]))
        }
        ("pathlib.Path", [_, ..]) => Some(Value::Path(joined()?.into())),
        ("os.path.join", [_, ..]) => text(&joined()?),
        ("os.path.dirname", [path]) => text(as_path(path)?.parent()?),
        ("os.path.abspath" | "os.path.normpath", [path]) => {
            text(&normalised(&as_path(path).filter(|path| path.is_absolute())?))
        }
        ("os.path.realpath", [path]) => {
            text(&as_path(path).filter(|path| path.is_absolute() && *path == normalised(path))?)
        }
        _ => {
            let function = name.strip_prefix("math.")?;
            let numbers: Vec<f64> = operands.iter().map(Value::as_number).collect::<Option<_>>()?;
            math(function, &numbers).filter(|result| result.is_finite()).map(Value::Float)
        }
    }
}

fn math(function: &str, numbers: &[f64]) -> Option<f64> {
    Some(match (function, numbers) {
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("atan2", [y, x]) => y.atan2(*x),
        ("sqrt", [x]) => x.sqrt(),
        ("exp", [x]) => x.exp(),
        ("log", [x]) => x.ln(),
        ("log2", [x]) => x.log2(),
        ("log10", [x]) => x.log10(),
        ("pow", [x, y]) => x.powf(*y),
        ("hypot", [x, y]) => x.hypot(*y),
        ("fabs", [x]) => x.abs(),
        ("radians", [x]) => x.to_radians(),
        ("degrees", [x]) => x.to_degrees(),
        _ => return None,
    })
}
