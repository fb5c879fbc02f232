//! Classes, the user's and the engine's alike.

pub(crate) mod conversion;
mod enumeration;
mod function;
pub(crate) mod habits;
pub(crate) mod property;
pub(crate) mod summary;

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use hashbrown::HashTable;
use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};
use syntax::ast::Name;

pub use enumeration::Enumeration;
pub(crate) use function::Closure;
pub use function::{Body, Function, FunctionKind, Hook, Parameter};
pub use property::{Coercion, Property, PropertyKind, Rejection};
pub use summary::Keywords;
use summary::{Effects, Touched};

use crate::source::Source;
use crate::value::Value;

/// Past this many ancestors a class is treated as unreadable.
const MAX_ANCESTORS: usize = 64;

#[derive(Debug)]
pub struct Class {
    pub name: Name,
    /// The engine's module that defines it, if the engine does.
    pub module: Option<Name>,
    /// The name in its `class` statement. The catalogue's classes have none.
    pub source: Option<Source>,
    pub bases: Vec<Arc<Class>>,
    /// Its own members, in the order of definition.
    pub members: Vec<Member>,
    pub role: Role,
    /// A base, decorator or metaclass could not be read, so what seems to be missing may be there.
    pub is_opaque: bool,
    /// One of the engine's frozen dataclasses, whose `__init__` takes its fields.
    pub is_dataclass: bool,
    /// It refuses to be instantiated while it has abstract methods.
    pub(crate) is_abstract_base: bool,
    pub enumeration: Option<Arc<Enumeration>>,
    pub(crate) merges_properties: bool,
    pub(crate) depth: u8,
    ancestors: Vec<Arc<Class>>,
    /// Of `members`. One hash of a name serves a whole MRO.
    index: HashTable<u32>,
    own_properties: Option<Properties>,
    initialisers: OnceLock<Vec<Initialiser>>,
    hooks: OnceLock<[Vec<Name>; 2]>,
    touched: OnceLock<Touched>,
    effects: RwLock<FxHashMap<Name, Arc<Effects>>>,
}

#[derive(Debug, Clone)]
pub struct Member {
    pub name: Name,
    pub value: Value,
    /// The statement that last bound it.
    pub source: Option<Source>,
}

/// What a class is to the engine.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    Node,
    Property(PropertyKind),
    Signal,
    Vector(u8),
    Quat,
    /// A theme attribute: managed by the engine, but not a keyword.
    Theme,
}

/// An `__init__`, if it could be read, after the position of its class in the MRO.
pub(crate) type Initialiser = (usize, Option<Arc<Function>>);

#[derive(Debug, Default)]
struct Properties {
    ordered: Vec<(Name, Arc<Property>)>,
    index: FxHashMap<Name, u32>,
}

#[derive(Clone, Default)]
pub(crate) struct Definition {
    pub name: Name,
    pub module: Option<Name>,
    pub source: Option<Source>,
    pub bases: Vec<Arc<Class>>,
    pub members: Vec<Member>,
    pub is_opaque: bool,
    pub is_dataclass: bool,
    pub is_abstract_base: bool,
    /// It has the properties of all its bases, although it declares none.
    pub merges_properties: bool,
    pub enumeration: Option<Arc<Enumeration>>,
}

impl Definition {
    pub fn named(name: Name) -> Definition {
        Definition { name, ..Definition::default() }
    }
}

impl Class {
    pub(crate) fn new(definition: Definition) -> Arc<Class> {
        let Definition {
            name,
            module,
            source,
            mut bases,
            members,
            is_opaque,
            is_dataclass,
            is_abstract_base,
            merges_properties,
            enumeration,
        } = definition;
        let order = linearise(&bases).filter(|order| order.len() <= MAX_ANCESTORS);
        let is_opaque = is_opaque || order.is_none() || bases.iter().any(|base| base.is_opaque);
        if order.is_none() {
            bases.clear();
        }
        let ancestors = order.unwrap_or_default();
        let mut index = HashTable::with_capacity(members.len());
        let name_at = |at: &u32| members[*at as usize].name.as_str();
        for at in 0..members.len() as u32 {
            let is_it = |other: &u32| name_at(other) == name_at(&at);
            index.entry(hash(name_at(&at)), is_it, |other| hash(name_at(other))).insert(at);
        }
        let has = |name: &str| members.iter().any(|member| member.name == name);
        let inherited_role = ancestors.iter().map(|ancestor| ancestor.role).find(|role| *role != Role::Plain);
        let role = match (module.as_ref().and_then(|_| engine_role(&name)), inherited_role) {
            (Some(role), _) => role,
            (_, Some(Role::Property(_))) if has("__set__") || has("__init__") => Role::Property(PropertyKind::Custom),
            (_, Some(Role::Vector(_) | Role::Quat) | None) => Role::Plain,
            (_, Some(role)) => role,
        };
        let own_depth = members.iter().map(|member| member.value.depth() + 1);
        Arc::new(Class {
            depth: own_depth.chain(bases.iter().map(|base| base.depth)).max().unwrap_or(1),
            is_abstract_base: is_abstract_base || bases.iter().any(|base| base.is_abstract_base),
            own_properties: Properties::collect(&ancestors, &members, merges_properties),
            merges_properties,
            name,
            module,
            source,
            bases,
            members,
            role,
            is_opaque,
            is_dataclass,
            enumeration,
            ancestors,
            index,
            initialisers: OnceLock::new(),
            hooks: OnceLock::new(),
            touched: OnceLock::new(),
            effects: RwLock::default(),
        })
    }

    pub fn is_node(&self) -> bool {
        self.role == Role::Node
    }

    pub fn is_engine(&self) -> bool {
        self.module.is_some()
    }

    /// Whether both come from the same `class` statement.
    pub fn is(&self, other: &Class) -> bool {
        self.name == other.name && self.module == other.module && self.source == other.source
    }

    /// The method resolution order, starting with the class itself.
    pub fn mro(self: &Arc<Self>) -> impl DoubleEndedIterator<Item = &Arc<Class>> + Clone {
        std::iter::once(self).chain(&self.ancestors)
    }

    pub fn ancestors(&self) -> &[Arc<Class>] {
        &self.ancestors
    }

    /// Whether it is, or derives from, the engine's class of this name.
    pub fn extends(self: &Arc<Self>, engine_class: &str) -> bool {
        self.mro().any(|class| class.is_engine() && class.name == engine_class)
    }

    pub fn own_member(&self, name: &str) -> Option<&Member> {
        self.hashed_member(hash(name), name)
    }

    fn hashed_member(&self, hash: u64, name: &str) -> Option<&Member> {
        self.index.find(hash, |at| self.members[*at as usize].name == name).map(|at| &self.members[*at as usize])
    }

    /// A member, and the class in the MRO that has it.
    pub fn member(self: &Arc<Self>, name: &str) -> Option<(&Arc<Class>, &Member)> {
        let hash = hash(name);
        self.mro().find_map(|class| Some((class, class.hashed_member(hash, name)?)))
    }

    /// The member that `super()` finds from a method of `after`.
    pub fn member_after(self: &Arc<Self>, after: &Class, name: &str) -> Option<(&Arc<Class>, &Member)> {
        self.mro().skip_while(|class| !class.is(after)).skip(1).find_map(|class| Some((class, class.own_member(name)?)))
    }

    /// What the engine's `get_properties()` gives, in its order.
    pub fn properties(&self) -> &[(Name, Arc<Property>)] {
        self.property_table().map_or(&[], |table| &table.ordered)
    }

    pub fn property(&self, name: &str) -> Option<&Arc<Property>> {
        let table = self.property_table()?;
        table.index.get(name).map(|at| &table.ordered[*at as usize].1)
    }

    /// The property's place in [`Class::properties`].
    pub fn property_index(&self, name: &str) -> Option<usize> {
        self.property_table()?.index.get(name).map(|at| *at as usize)
    }

    /// Keywords that set several properties at once, such as a control's `size`.
    pub(crate) fn views(self: &Arc<Self>) -> &[Value] {
        match self.member("_constructor_views").map(|(_, member)| &member.value) {
            Some(Value::Set(names)) => names,
            _ => &[],
        }
    }

    pub(crate) fn initialisers(self: &Arc<Self>) -> &[Initialiser] {
        self.initialisers.get_or_init(|| {
            let own = |(position, class): (usize, &Arc<Class>)| match &class.own_member("__init__")?.value {
                Value::Function(function) => Some((position, Some(function.clone()))),
                _ => Some((position, None)),
            };
            self.mro().enumerate().filter_map(own).collect()
        })
    }

    /// The methods that the engine calls on entering the tree or when ready, in its order, that the user wrote.
    pub(crate) fn startup_hooks(self: &Arc<Self>, hook: Hook) -> &[Name] {
        let of = |hook: Hook| {
            let mut names = vec![Name::new_static(hook.method())];
            for member in self.mro().rev().flat_map(|class| &class.members) {
                let is_stamped = matches!(&member.value, Value::Function(function) if function.hook == Some(hook));
                if is_stamped && !names.contains(&member.name) {
                    names.push(member.name.clone());
                }
            }
            names.retain(|name| self.member(name).is_some_and(|(owner, _)| !owner.is_engine()));
            names
        };
        &self.hooks.get_or_init(|| [of(Hook::Ready), of(Hook::EnterTree)])[usize::from(hook == Hook::EnterTree)]
    }

    /// The abstract methods that keep it from being instantiated.
    pub fn abstract_methods(self: &Arc<Self>) -> Vec<Name> {
        if !self.is_abstract_base || self.is_opaque {
            return Vec::new();
        }
        let is_abstract = |member: &Member| matches!(&member.value, Value::Function(function) if function.is_abstract);
        let declared = self.mro().flat_map(|class| &class.members).filter(|member| is_abstract(member));
        declared
            .filter(|member| self.member(&member.name).is_some_and(|(_, found)| std::ptr::eq(found, *member)))
            .map(|member| member.name.clone())
            .collect()
    }

    /// A class that declares no Property sees only the table of the first ancestor that does.
    fn property_table(&self) -> Option<&Properties> {
        self.own_properties.as_ref().or_else(|| self.ancestors.iter().find_map(|class| class.own_properties.as_ref()))
    }
}

impl Properties {
    fn collect(ancestors: &[Arc<Class>], members: &[Member], merges: bool) -> Option<Properties> {
        let mut own = members
            .iter()
            .filter_map(|member| {
                if let Value::Property(property) = &member.value { Some((&member.name, property)) } else { None }
            })
            .peekable();
        if own.peek().is_none() && !merges {
            return None;
        }
        let tables = ancestors.iter().rev().filter_map(|class| class.own_properties.as_ref());
        let mut table = Properties::default();
        for (name, property) in
            tables.flat_map(|table| &table.ordered).map(|(name, property)| (name, property)).chain(own)
        {
            match table.index.get(name) {
                Some(at) => table.ordered[*at as usize].1 = property.clone(),
                None => {
                    table.index.insert(name.clone(), table.ordered.len() as u32);
                    table.ordered.push((name.clone(), property.clone()));
                }
            }
        }
        Some(table)
    }
}

fn hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
}

/// The engine's classes whose behaviour the evaluator implements.
fn engine_role(name: &str) -> Option<Role> {
    Some(match name {
        "Node" => Role::Node,
        "Signal" => Role::Signal,
        "Vec2" => Role::Vector(2),
        "Vec3" => Role::Vector(3),
        "Quat" => Role::Quat,
        "ThemeColour" | "ThemeSize" | "ThemeStyleBox" => Role::Theme,
        "Property" => Role::Property(PropertyKind::Plain),
        "Colour" => Role::Property(PropertyKind::Colour),
        "Bitmask" => Role::Property(PropertyKind::Bitmask),
        "FilePath" => Role::Property(PropertyKind::FilePath),
        "Multiline" => Role::Property(PropertyKind::Multiline),
        "NodePath" => Role::Property(PropertyKind::NodePath),
        "_SpatialVecProperty" => Role::Property(PropertyKind::Spatial(0)),
        _ => return None,
    })
}

/// C3: the ancestors of a class with these bases, or `None` if Python would refuse them.
fn linearise(bases: &[Arc<Class>]) -> Option<Vec<Arc<Class>>> {
    let mut queues: Vec<Vec<&Arc<Class>>> = bases.iter().map(|base| base.mro().collect()).collect();
    if let [only] = &queues[..] {
        return Some(only.iter().copied().cloned().collect());
    }
    queues.push(bases.iter().collect());
    let mut order = Vec::new();
    loop {
        queues.retain(|queue| !queue.is_empty());
        if queues.is_empty() || order.len() > MAX_ANCESTORS {
            return Some(order);
        }
        let is_in_a_tail = |class: &Class| queues.iter().any(|queue| queue[1..].iter().any(|later| later.is(class)));
        let next = queues.iter().map(|queue| queue[0]).find(|head| !is_in_a_tail(head))?;
        for queue in &mut queues {
            queue.retain(|class| !class.is(next));
        }
        order.push(next.clone());
    }
}
