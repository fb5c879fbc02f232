//! What the evaluator computes: a known Python value, or the reason why it is unknown.

mod dotted;
pub(crate) mod format;
pub(crate) mod operators;
mod record;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use files::FileId;
use syntax::ast::{Expr, ExprKind, Name, UnaryOperator};

use crate::class::{Class, Enumeration, Function, Property};
use crate::source::Written;
pub use dotted::Dotted;

/// The most values that one container may hold, counting those nested in it.
pub(crate) const MAX_ITEMS: usize = 100_000;
pub(crate) const MAX_VALUE_DEPTH: u8 = 32;
pub(crate) const MAX_STRING_BYTES: usize = 65_536;

#[derive(Debug, Clone)]
pub enum Value {
    Unknown(Unknown),
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Name),
    Path(Arc<Path>),
    Range(Range),
    Vector(Vector),
    /// `w, x, y, z`
    Quat(Arc<[f64; 4]>),
    Enum(Arc<Enumeration>, u32),
    Tuple(Arc<Items>),
    List(Arc<Items>),
    Set(Arc<Items>),
    Dict(Arc<Dict>),
    /// An engine object that is not a node, such as a shape, with the arguments that built it.
    /// Two are the same object exactly when they share that `Dict`.
    Record(Arc<Class>, Arc<Dict>),
    /// A list, set or dict that the running code may still change.
    Container(ObjectId),
    Object(ObjectId),
    /// That object, or `None`.
    Optional(ObjectId),
    Class(Arc<Class>),
    Function(Arc<Function>),
    Method(Arc<Method>),
    /// A method that the evaluator implements, with its receiver.
    Native(Arc<(Value, Name)>),
    /// `super()`: the receiver, and the class after which lookup starts.
    Super(ObjectId, Arc<Class>),
    Module(ModuleName),
    /// The dotted name of something in a library, such as `math.sin`. An engine function is `simvx.` and its name.
    External(Dotted),
    Property(Arc<Property>),
    /// A signal, with the object that owns it once it is bound to one.
    Signal(Option<Arc<(ObjectId, Name)>>),
}

const _: () = assert!(size_of::<Value>() == size_of::<Name>());

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unknown {
    #[error("it has not been given a value")]
    Unbound,
    #[error("it depends on the caller")]
    Caller,
    #[error("it is only known while the game runs")]
    Runtime,
    #[error("it depends on a condition or loop that cannot be decided")]
    Branch,
    #[error("code that cannot be followed may have changed it")]
    Escaped,
    #[error("the engine computes it")]
    Computed,
    #[error("it is past a limit on size or unrolling")]
    Limit,
    #[error("its statement does not parse, or raises")]
    Broken,
}

/// An object or call frame of one evaluation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(crate) u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Range {
    pub start: i32,
    pub stop: i32,
    pub step: i32,
}

/// A `Vec2` or `Vec3`, which hold 32-bit floats.
#[derive(Debug, Clone, Copy)]
pub struct Vector {
    pub dimension: u8,
    pub components: [f32; 3],
}

#[derive(Debug)]
pub struct Items {
    items: Vec<Value>,
    size: Size,
}

#[derive(Debug, Default)]
pub struct Dict {
    pub entries: Vec<DictEntry>,
    /// It may hold other keys too.
    pub open: bool,
    size: Size,
}

#[derive(Debug, Clone)]
pub struct DictEntry {
    pub key: Value,
    pub value: Value,
    pub written: Option<Written>,
}

#[derive(Debug)]
pub struct Method {
    /// Absent when a plain method is read from its class.
    pub receiver: Option<Value>,
    pub function: Arc<Function>,
    pub owner: Arc<Class>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ModuleName {
    File(FileId),
    /// A package with no `__init__.py`.
    Folder(Arc<PathBuf>),
    Engine(Dotted),
}

/// Kept with each container, so that no value is too large or deep to compare, print or drop.
#[derive(Debug, Clone, Copy, Default)]
struct Size {
    values: u32,
    depth: u8,
}

impl Size {
    fn of<'a>(values: impl Iterator<Item = &'a Value>) -> Option<Size> {
        let mut total = Size { values: 1, depth: 1 };
        for size in values.map(Value::size) {
            total.values = total.values.saturating_add(size.values);
            total.depth = total.depth.max(size.depth + 1);
        }
        (total.values as usize <= MAX_ITEMS && total.depth <= MAX_VALUE_DEPTH).then_some(total)
    }
}

impl Value {
    pub(crate) const RUNTIME: Value = Value::Unknown(Unknown::Runtime);
    pub(crate) const UNBOUND: Value = Value::Unknown(Unknown::Unbound);

    pub fn unknown(&self) -> Option<Unknown> {
        match self {
            Value::Unknown(reason) => Some(*reason),
            Value::Optional(_) => Some(Unknown::Branch),
            Value::External(_) => Some(Unknown::Runtime),
            Value::Tuple(items) | Value::List(items) | Value::Set(items) => items.iter().find_map(Value::unknown),
            Value::Dict(dict) | Value::Record(_, dict) if dict.open => Some(Unknown::Runtime),
            Value::Dict(dict) | Value::Record(_, dict) => dict.entries.iter().find_map(|entry| entry.value.unknown()),
            _ => None,
        }
    }

    /// Not even the type is known.
    pub fn is_opaque(&self) -> bool {
        matches!(self, Value::Unknown(_) | Value::External(_) | Value::Optional(_) | Value::Container(_))
    }

    pub(crate) fn is_unbound(&self) -> bool {
        matches!(self, Value::Unknown(Unknown::Unbound))
    }

    /// The unknown result of an operation on this value, with its reason if it has one.
    pub(crate) fn derived(&self) -> Value {
        Value::Unknown(self.unknown().filter(|reason| *reason != Unknown::Unbound).unwrap_or(Unknown::Runtime))
    }

    /// Data, as opposed to a reference to an object, a function, a class or a module.
    pub fn is_data(&self) -> bool {
        use Value::*;
        matches!(self, None | Bool(_) | Int(_) | Float(_) | Str(_) | Path(_) | Range(_) | Vector(_) | Quat(_))
            || matches!(self, Enum(..) | Tuple(_) | List(_) | Set(_) | Dict(_) | Record(..))
    }

    pub(crate) fn text(text: impl AsRef<str>) -> Value {
        let text = text.as_ref();
        if text.len() > MAX_STRING_BYTES { Value::Unknown(Unknown::Limit) } else { Value::Str(text.into()) }
    }

    pub fn tuple(items: Vec<Value>) -> Value {
        Items::wrap(items, Value::Tuple)
    }

    pub fn list(items: Vec<Value>) -> Value {
        Items::wrap(items, Value::List)
    }

    pub(crate) fn set(items: Vec<Value>) -> Value {
        Items::wrap(items, Value::Set)
    }

    pub fn dict(mut entries: Vec<DictEntry>, open: bool) -> Value {
        // Every node keeps one, and an allocator does not give back the end of a small block.
        if entries.capacity() > entries.len() {
            let mut exact = Vec::with_capacity(entries.len());
            exact.append(&mut entries);
            entries = exact;
        }
        match Size::of(entries.iter().flat_map(|entry| [&entry.key, &entry.value])) {
            Some(size) => Value::Dict(Arc::new(Dict { entries, open, size })),
            None => Value::Unknown(Unknown::Limit),
        }
    }

    /// A member of an `IntEnum` or `StrEnum` acts as its value.
    pub fn plain(&self) -> &Value {
        match self {
            Value::Enum(enumeration, index) if enumeration.acts_as_value => &enumeration.members[*index as usize].1,
            other => other,
        }
    }

    pub fn as_str(&self) -> Option<&Name> {
        if let Value::Str(text) = self.plain() { Some(text) } else { None }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self.plain() {
            Value::Int(number) => Some(*number),
            Value::Bool(flag) => Some(i64::from(*flag)),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Value::Float(number) = self.plain() { Some(*number) } else { self.as_int().map(|number| number as f64) }
    }

    /// The items of a tuple or list.
    pub fn as_sequence(&self) -> Option<&[Value]> {
        if let Value::Tuple(items) | Value::List(items) = self { Some(items) } else { None }
    }

    /// The object that a use of this value reaches, if the use does not raise.
    pub(crate) fn as_object(&self) -> Option<ObjectId> {
        if let Value::Object(object) | Value::Optional(object) = self { Some(*object) } else { None }
    }

    /// Whether the object can be reached from this value without reading a cell.
    pub(crate) fn refers_to(&self, object: ObjectId) -> bool {
        match self {
            Value::Object(own) | Value::Optional(own) | Value::Super(own, _) => *own == object,
            Value::Tuple(items) | Value::List(items) | Value::Set(items) => {
                items.iter().any(|item| item.refers_to(object))
            }
            Value::Dict(dict) => dict.entries.iter().any(|entry| entry.value.refers_to(object)),
            Value::Method(method) => method.receiver.iter().any(|receiver| receiver.refers_to(object)),
            Value::Function(function) => function
                .parameters
                .iter()
                .flat_map(|parameter| &parameter.default)
                .any(|default| default.refers_to(object)),
            Value::Native(native) => native.0.refers_to(object),
            Value::Signal(Some(signal)) => signal.0 == object,
            _ => false,
        }
    }

    /// What a `for` loop would yield.
    pub(crate) fn iterate(&self) -> Option<Vec<Value>> {
        Some(match self.plain() {
            Value::Tuple(items) | Value::List(items) => items.to_vec(),
            Value::Dict(dict) if !dict.open => dict.entries.iter().map(|entry| entry.key.clone()).collect(),
            Value::Str(text) => text.chars().map(|letter| Value::text(letter.encode_utf8(&mut [0; 4]))).collect(),
            Value::Vector(vector) => vector.iter().map(|component| Value::Float(f64::from(*component))).collect(),
            Value::Range(range) if range.count() <= MAX_ITEMS => {
                (0..range.count()).map(|index| range.at(index)).collect()
            }
            Value::Class(class) => class.enumeration.as_ref()?.distinct_members()?,
            _ => return None,
        })
    }

    /// The value of a literal: a constant, a signed number, or a tuple or list of literals.
    pub fn of_literal(expr: &Expr) -> Option<Value> {
        let all = |items: &[Expr]| items.iter().map(Value::of_literal).collect::<Option<Vec<_>>>();
        Some(match &expr.kind {
            ExprKind::None => Value::None,
            ExprKind::Bool(flag) => Value::Bool(*flag),
            ExprKind::Int(number) => Value::Int(*number),
            ExprKind::Float(number) => Value::Float(*number),
            ExprKind::Str(text) => Value::Str(text.clone()),
            ExprKind::Tuple(items) => Value::tuple(all(items)?),
            ExprKind::List(items) => Value::list(all(items)?),
            ExprKind::Unary(sign @ (UnaryOperator::Plus | UnaryOperator::Minus), operand) => {
                let is_minus = *sign == UnaryOperator::Minus;
                match operand.kind {
                    ExprKind::Int(number) => Value::Int(if is_minus { number.checked_neg()? } else { number }),
                    ExprKind::Float(number) => Value::Float(if is_minus { -number } else { number }),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// Python's `==`, if it can be told.
    pub fn equals(&self, other: &Value) -> Option<bool> {
        operators::equals(self, other)
    }

    pub(crate) fn length(&self) -> Option<usize> {
        match self.plain() {
            Value::Tuple(items) | Value::List(items) => Some(items.len()),
            Value::Dict(dict) if !dict.open => Some(dict.entries.len()),
            Value::Str(text) => Some(text.chars().count()),
            Value::Vector(vector) => Some(vector.len()),
            Value::Range(range) => Some(range.count()),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn depth(&self) -> u8 {
        self.size().depth
    }

    #[inline]
    fn size(&self) -> Size {
        if self.is_scalar() { Size { values: 1, depth: 0 } } else { self.size_of_compound() }
    }

    /// Data that holds no other value.
    #[inline]
    pub(crate) fn is_scalar(&self) -> bool {
        matches!(
            self,
            Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Str(_) | Value::Vector(_)
        )
    }

    fn size_of_compound(&self) -> Size {
        match self {
            Value::Tuple(items) | Value::List(items) | Value::Set(items) => items.size,
            Value::Dict(dict) | Value::Record(_, dict) => dict.size,
            Value::Native(native) => native.0.size(),
            Value::Class(class) => Size { values: 1, depth: class.depth },
            Value::Function(function) => Size { values: 1, depth: function.depth() },
            Value::Method(method) => Size { values: 1, depth: method.function.depth().max(method.owner.depth) },
            Value::Property(property) => Size { values: 1, depth: property.default.depth() + 1 },
            _ => Size { values: 1, depth: 0 },
        }
    }

    /// Whether the evaluator could tell the two apart. Unlike Python's `==`, `1` is not `1.0`.
    pub fn same(&self, other: &Value) -> bool {
        use Value::*;
        match (self, other) {
            (Unknown(a), Unknown(b)) => a == b,
            (None, None) => true,
            (Bool(a), Bool(b)) => a == b,
            (Int(a), Int(b)) => a == b,
            (Float(a), Float(b)) => a.to_bits() == b.to_bits(),
            (Str(a), Str(b)) => a == b,
            (External(a), External(b)) => a == b,
            (Path(a), Path(b)) => a == b,
            (Range(a), Range(b)) => a == b,
            (Vector(a), Vector(b)) => a.iter().map(|c| c.to_bits()).eq(b.iter().map(|c| c.to_bits())),
            (Quat(a), Quat(b)) => a.map(f64::to_bits) == b.map(f64::to_bits),
            (Enum(a, i), Enum(b, j)) => Arc::ptr_eq(a, b) && i == j,
            (Tuple(a), Tuple(b)) | (List(a), List(b)) | (Set(a), Set(b)) => {
                Arc::ptr_eq(a, b) || a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.same(b))
            }
            (Dict(a), Dict(b)) => a.same(b),
            (Record(_, a), Record(_, b)) => Arc::ptr_eq(a, b),
            (Container(a), Container(b)) | (Object(a), Object(b)) | (Optional(a), Optional(b)) => a == b,
            (Class(a), Class(b)) => Arc::ptr_eq(a, b),
            (Function(a), Function(b)) => Arc::ptr_eq(a, b),
            (Method(a), Method(b)) => {
                Arc::ptr_eq(&a.function, &b.function)
                    && a.receiver.as_ref().unwrap_or(&None).same(b.receiver.as_ref().unwrap_or(&None))
            }
            (Native(a), Native(b)) => a.1 == b.1 && a.0.same(&b.0),
            (Super(a, x), Super(b, y)) => a == b && Arc::ptr_eq(x, y),
            (Module(a), Module(b)) => a == b,
            (Property(a), Property(b)) => Arc::ptr_eq(a, b),
            (Signal(a), Signal(b)) => a == b,
            _ => false,
        }
    }
}

impl Items {
    fn wrap(items: Vec<Value>, variant: fn(Arc<Items>) -> Value) -> Value {
        match Size::of(items.iter()) {
            Some(size) => variant(Arc::new(Items { items, size })),
            None => Value::Unknown(Unknown::Limit),
        }
    }
}

impl std::ops::Deref for Items {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.items
    }
}

impl Dict {
    pub fn get(&self, key: &str) -> Option<&DictEntry> {
        self.entries.iter().find(|entry| matches!(&entry.key, Value::Str(name) if name == key))
    }

    fn same(&self, other: &Dict) -> bool {
        let same_entry =
            |(a, b): (&DictEntry, &DictEntry)| a.key.same(&b.key) && a.value.same(&b.value) && a.written == b.written;
        std::ptr::eq(self, other)
            || self.open == other.open
                && self.entries.len() == other.entries.len()
                && self.entries.iter().zip(&other.entries).all(same_entry)
    }
}

impl Range {
    pub(crate) fn count(&self) -> usize {
        let (distance, step) = (i64::from(self.stop) - i64::from(self.start), i64::from(self.step));
        ((distance + step - step.signum()) / step).max(0) as usize
    }

    pub(crate) fn at(&self, index: usize) -> Value {
        Value::Int(i64::from(self.start) + i64::from(self.step) * index as i64)
    }
}

impl Vector {
    /// Pads with zeros, and drops what does not fit.
    pub(crate) fn new(dimension: u8, numbers: impl IntoIterator<Item = f64>) -> Vector {
        let mut components = [0.0; 3];
        for (component, number) in components[..dimension as usize].iter_mut().zip(numbers) {
            *component = number as f32;
        }
        Vector { dimension, components }
    }

    /// What `Vec2(...)` or `Vec3(...)` makes of these positional arguments.
    pub fn from_arguments(dimension: u8, arguments: &[Value]) -> Option<Vector> {
        let numbers = match arguments {
            [Value::Vector(vector)] => return Some(Vector::new(dimension, vector.iter().map(|c| f64::from(*c)))),
            [Value::Tuple(items) | Value::List(items)] if items.len() + dimension as usize > 3 => {
                &items[..items.len().min(dimension as usize)]
            }
            _ if arguments.len() > dimension as usize => return None,
            _ => arguments,
        };
        let mut components = [0.0; 3];
        for (component, number) in components.iter_mut().zip(numbers) {
            *component = number.as_number()?;
        }
        Some(Vector::new(dimension, if numbers.len() == 1 { [components[0]; 3] } else { components }))
    }
}

impl std::ops::Deref for Vector {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.components[..self.dimension as usize]
    }
}
