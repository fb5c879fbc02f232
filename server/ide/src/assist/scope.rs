//! What an expression stands for, told from the module's top level and the assignments near it.
//!
//! A half-typed row cannot be evaluated, and makes the evaluator start afresh. So a scene is built only for an answer
//! that needs the tree.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use files::FileId;
use model::uses::{self, LookupKind};
use model::{Class, Module, ModuleName, Scene, Session, Source, Stage, Value};
use rustc_hash::FxHashMap;
use syntax::Document;
use syntax::ast::{ArgumentKind, Call, Expr, ExprKind, FunctionHeader, Name, StatementKind};

use super::bindings::Bindings;

/// Assignments followed for one expression.
const MAX_HOPS: u8 = 16;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub row: u32,
    pub block: Option<u32>,
}

pub(super) enum Meaning {
    Value(Value),
    Node(Instance),
    /// `super()` in a method of this class.
    Super(Arc<Class>),
}

#[derive(Clone)]
pub(super) struct Instance {
    pub class: Arc<Class>,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    /// The `self` of a method.
    Receiver,
    /// The constructor's call, and the node whose attribute holds the result.
    Built(Source, Option<Rc<Instance>>),
    Found(Nodes),
    Unknown,
}

/// Several when one call runs several times. Never none.
#[derive(Clone)]
pub(super) struct Nodes {
    pub scene: Arc<Scene>,
    pub indices: Vec<usize>,
}

/// What a keyword or an attribute is given to.
#[derive(Clone, Copy)]
pub(super) enum Holder<'e> {
    Callee(&'e Expr),
    Object(&'e Expr),
}

pub(super) struct Scope<'a> {
    pub session: &'a Session<'a>,
    pub file: FileId,
    pub module: Arc<Module>,
    bindings: RefCell<FxHashMap<u32, Rc<Bindings>>>,
}

impl<'a> Scope<'a> {
    pub fn of(session: &'a Session<'a>, file: FileId) -> Option<Scope<'a>> {
        Some(Scope { session, file, module: session.module(file)?, bindings: RefCell::default() })
    }

    pub fn document(&self) -> &Document {
        &self.module.document
    }

    pub fn kind(&self, row: u32) -> &StatementKind {
        &self.document().statements()[row as usize].kind
    }

    pub fn place(&self, row: u32) -> Place {
        Place { row, block: self.document().statements()[row as usize].parent }
    }

    /// The top-level node class whose header is this row.
    pub fn class_at(&self, row: u32) -> Option<Arc<Class>> {
        let StatementKind::Class(header) = self.kind(row) else { return None };
        let Value::Class(class) = self.module.global(&header.name.name)? else { return None };
        let is_here = class.source.is_some_and(|source| (source.file, source.statement) == (self.file, row));
        (is_here && class.is_node()).then(|| class.clone())
    }

    pub fn class_around(&self, place: Place) -> Option<Arc<Class>> {
        self.class_at(self.blocks(place).find(|row| matches!(self.kind(*row), StatementKind::Class(_)))?)
    }

    /// Innermost first.
    pub fn functions(&self, place: Place) -> impl Iterator<Item = (u32, &FunctionHeader)> {
        self.blocks(place).filter_map(|row| match self.kind(row) {
            StatementKind::Function(header) => Some((row, &**header)),
            _ => None,
        })
    }

    pub fn meaning(&self, place: Place, expr: &Expr) -> Option<Meaning> {
        self.follow(place, expr, 0)
    }

    pub fn value(&self, place: Place, expr: &Expr) -> Option<Value> {
        if let Meaning::Value(value) = self.meaning(place, expr)? { Some(value) } else { None }
    }

    pub fn instance(&self, place: Place, expr: &Expr) -> Option<Instance> {
        if let Meaning::Node(instance) = self.meaning(place, expr)? { Some(instance) } else { None }
    }

    /// Where the assignments do not tell, as for a factory's result or a loop's variable, it asks the evaluator.
    pub fn any_instance(&self, place: Place, expr: &Expr) -> Option<Instance> {
        match self.meaning(place, expr) {
            Some(Meaning::Node(instance)) => return Some(instance),
            Some(_) => return None,
            None => {}
        }
        let analysis = self.is_game().then(|| self.session.analysis(self.file).ok())??;
        let meanings = analysis.probe(self.session).expression(place.row, expr);
        let uses::Meaning::Instance { class, place: found } = meanings.first()? else { return None };
        let is_alike =
            |it: &uses::Meaning| matches!(it, uses::Meaning::Instance { class: other, .. } if other.is(class));
        let origin = match found.filter(|found| meanings.len() == 1 && found.node != 0) {
            Some(found) => Origin::Built(analysis.scenes()[found.scene].nodes[found.node].built.source, None),
            None => Origin::Unknown,
        };
        (class.is_node() && meanings.iter().all(is_alike)).then(|| Instance { class: class.clone(), origin })
    }

    /// Whether the file is in a game's project, or has anything of the engine's.
    pub fn is_game(&self) -> bool {
        let is_engines = |value: &Value| match value {
            Value::Class(class) => class.is_engine() || class.is_node(),
            Value::Module(module) => matches!(module, ModuleName::Engine(_)),
            Value::External(name) => name.starts_with("simvx."),
            _ => false,
        };
        self.session.files().project(self.file).has_manifest || self.module.globals().any(|(_, it)| is_engines(it))
    }

    /// The node that a constructor builds, that `super().__init__` sets up, or that an expression stands for.
    pub fn holder(&self, place: Place, holder: Holder) -> Option<Instance> {
        match holder {
            Holder::Object(object) => self.instance(place, object),
            Holder::Callee(callee) => match self.super_init(place, callee) {
                Some(class) => Some(Instance { class, origin: Origin::Receiver }),
                None => self.built(place, callee, self.value(place, callee)?),
            },
        }
    }

    /// The class that this `super().__init__` is written in.
    pub fn super_init(&self, place: Place, callee: &Expr) -> Option<Arc<Class>> {
        let owner = &callee.as_attribute().filter(|attribute| attribute.name.name == "__init__")?.value;
        if let Meaning::Super(class) = self.meaning(place, owner)? { Some(class) } else { None }
    }

    /// Where an instance is in a tree of this file, trying the enclosing class's first.
    pub fn nodes(&self, place: Place, instance: &Instance) -> Option<Nodes> {
        let scene_of = |class: &Class| self.session.scene_of(self.file, &class.name, Stage::Ready);
        let built_in = |scene: Arc<Scene>, call: &Source, owners: Option<&[usize]>| {
            let is_built = |index: &usize| {
                let model::Site { source, receiver, .. } = &scene.nodes[*index].built;
                let receiver = || receiver.and_then(|object| scene.node_of(object));
                (source.statement, source.span.start, source.file) == (call.statement, call.span.start, call.file)
                    && owners.is_none_or(|owners| receiver().is_some_and(|node| owners.binary_search(&node).is_ok()))
            };
            let indices: Vec<usize> = (1..scene.nodes.len()).filter(is_built).collect();
            (!indices.is_empty()).then_some(Nodes { scene, indices })
        };
        match &instance.origin {
            Origin::Receiver => Some(Nodes { scene: scene_of(&instance.class)?, indices: vec![0] }),
            Origin::Built(call, Some(owner)) => {
                let owners = self.nodes(place, owner)?;
                built_in(owners.scene, call, Some(&owners.indices))
            }
            Origin::Built(call, None) => match self.class_around(place) {
                Some(class) => built_in(scene_of(&class)?, call, None),
                None => self.module.node_classes().iter().find_map(|class| built_in(scene_of(class)?, call, None)),
            },
            Origin::Found(nodes) => Some(nodes.clone()),
            Origin::Unknown => None,
        }
    }

    fn blocks(&self, place: Place) -> impl Iterator<Item = u32> {
        std::iter::successors(place.block, |row| self.place(*row).block)
    }

    fn follow(&self, place: Place, expr: &Expr, hops: u8) -> Option<Meaning> {
        match &expr.kind {
            _ if hops > MAX_HOPS => None,
            ExprKind::Int(number) => Some(Meaning::Value(Value::Int(*number))),
            ExprKind::Float(number) => Some(Meaning::Value(Value::Float(*number))),
            ExprKind::Name(name) => self.name(place, name, hops),
            ExprKind::Attribute(attribute) => match self.follow(place, &attribute.value, hops + 1)? {
                Meaning::Value(owner) => self.member(&owner, &attribute.name.name).map(Meaning::Value),
                Meaning::Node(owner) if attribute.name.name == "parent" => {
                    self.found(place, &owner, LookupKind::Path, "..")
                }
                Meaning::Node(owner) => self.attribute(owner, &attribute.name.name, hops).map(Meaning::Node),
                Meaning::Super(_) => None,
            },
            ExprKind::Subscript(pair) => match (pair[1].as_str()?, self.follow(place, &pair[0], hops + 1)?) {
                (path, Meaning::Node(owner)) => self.found(place, &owner, LookupKind::Path, path),
                _ => None,
            },
            ExprKind::Call(call) => self.call(place, call, hops + 1),
            _ => None,
        }
    }

    fn call(&self, place: Place, call: &Call, hops: u8) -> Option<Meaning> {
        let first = call.arguments.first().filter(|first| first.kind == ArgumentKind::Positional).map(|it| &it.value);
        match (&call.function.kind, call.function.last_name()?.as_str()) {
            (ExprKind::Name(_), "super") => self.class_around(place).map(Meaning::Super),
            (ExprKind::Attribute(_), "add_child") => self.follow(place, first?, hops),
            (ExprKind::Attribute(callee), method) if let Some(method) = LookupKind::of_method(method) => {
                let Meaning::Node(owner) = self.follow(place, &callee.value, hops)? else { return None };
                // With `direct=True`, a name may find another node.
                let first =
                    first.filter(|first| method.is_path() || first.as_str().is_none() || call.arguments.len() == 1);
                match (first?.as_str(), self.follow(place, first?, hops)) {
                    (Some(text), _) => self.found(place, &owner, method, text),
                    (_, Some(Meaning::Value(class))) if method != LookupKind::FindAll => {
                        Instance::any(class).map(Meaning::Node)
                    }
                    _ => None,
                }
            }
            _ => match self.follow(place, &call.function, hops)? {
                Meaning::Value(class) => self.built(place, &call.function, class).map(Meaning::Node),
                _ => None,
            },
        }
    }

    fn built(&self, place: Place, callee: &Expr, class: Value) -> Option<Instance> {
        let call = Source { file: self.file, statement: place.row, span: callee.span };
        Some(Instance { origin: Origin::Built(call, None), ..Instance::any(class)? })
    }

    fn found(&self, place: Place, from: &Instance, method: LookupKind, text: &str) -> Option<Meaning> {
        Instance::of(self.nodes(place, from)?.look_up(method, text)?).map(Meaning::Node)
    }

    fn name(&self, place: Place, name: &Name, hops: u8) -> Option<Meaning> {
        for (function, header) in self.functions(place) {
            let bindings = self.bindings(function);
            let mut earlier = bindings.of(name).filter(|row| *row < place.row);
            let parameter = header.parameters.iter().position(|parameter| parameter.name.name == *name);
            if let Some(row) = earlier.next() {
                let always_runs = self.blocks(place).any(|block| Some(block) == self.place(row).block);
                let is_only = earlier.next().is_none() && parameter.is_none();
                return (always_runs || is_only).then(|| self.bound(row, name, hops))?;
            }
            let outside = self.place(function);
            match (parameter, outside.block.and_then(|block| self.class_at(block))) {
                (Some(0), Some(class)) if has_receiver(&class, header) => {
                    return Some(Meaning::Node(Instance { class, origin: Origin::Receiver }));
                }
                (Some(at), _) => {
                    let class = self.value(outside, header.parameters[at].annotation.as_ref()?)?;
                    return Instance::any(class).map(Meaning::Node);
                }
                _ if bindings.of(name).next().is_some() => return None,
                _ => {}
            }
        }
        self.module.global(name).cloned().map(Meaning::Value)
    }

    fn bound(&self, row: u32, name: &Name, hops: u8) -> Option<Meaning> {
        match self.kind(row) {
            StatementKind::Assign { targets, value, .. } if targets.iter().any(|it| it.last_name() == Some(name)) => {
                self.follow(self.place(row), value, hops + 1)
            }
            StatementKind::ImportFrom(import) => {
                let dotted = import.module.as_ref().map_or("", |module| &module.name);
                let module = self.session.resolve_import(self.file, import.level, dotted);
                let module = Value::Module(module.unwrap_or_else(|| ModuleName::Engine(dotted.into())));
                let alias = import.names.iter().find(|alias| alias.bound_name() == name)?;
                self.member(&module, &alias.name.name).map(Meaning::Value)
            }
            _ => None,
        }
    }

    fn member(&self, owner: &Value, name: &str) -> Option<Value> {
        match owner {
            Value::Module(ModuleName::Engine(module)) => self.session.engine(self.file).export(module, name),
            Value::Module(ModuleName::File(file)) => self.session.module(*file)?.global(name).cloned(),
            Value::Class(class) => Some(class.member(name)?.1.value.clone()),
            Value::External(library) => Some(Value::External(format!("{library}.{name}").into())),
            _ => None,
        }
    }

    /// The one node that the class's own methods put in an attribute. A placeholder of `None` does not count.
    fn attribute(&self, owner: Instance, name: &Name, hops: u8) -> Option<Instance> {
        let found = owner.class.mro().filter_map(|class| class.source).find_map(|source| {
            let other = (source.file != self.file).then(|| Scope::of(self.session, source.file)).flatten();
            let scope = other.as_ref().or((source.file == self.file).then_some(self))?;
            let is_placeholder =
                |row: &u32| matches!(scope.kind(*row), StatementKind::Assign { value, .. } if value.kind == ExprKind::None);
            let bindings = scope.bindings(source.statement);
            let mut rows = bindings.of(name).filter(|row| !is_placeholder(row));
            let row = rows.next()?;
            Some(rows.next().is_none().then(|| scope.bound(row, name, hops)).flatten())
        });
        let Meaning::Node(Instance { class, origin }) = found?? else { return None };
        let origin = match (origin, &owner.origin) {
            (Origin::Built(call, None), _) => Origin::Built(call, Some(Rc::new(owner))),
            (found @ Origin::Found(_), Origin::Receiver) if found.is_within(&owner.class) => found,
            _ => Origin::Unknown,
        };
        Some(Instance { class, origin })
    }

    pub fn bindings(&self, header: u32) -> Rc<Bindings> {
        self.bindings
            .borrow_mut()
            .entry(header)
            .or_insert_with(|| Rc::new(Bindings::under(self.document(), header)))
            .clone()
    }
}

fn has_receiver(class: &Class, header: &FunctionHeader) -> bool {
    use model::FunctionKind::{Class, Static};
    let member = class.own_member(&header.name.name).map(|member| &member.value);
    !matches!(member, Some(Value::Function(function)) if matches!(function.kind, Static | Class))
}

impl Origin {
    fn is_within(&self, root: &Class) -> bool {
        matches!(self, Origin::Found(nodes) if nodes.scene.nodes[0].class.as_ref().is_some_and(|class| class.is(root)))
    }
}

impl Instance {
    /// Some node of this class.
    pub fn any(class: Value) -> Option<Instance> {
        let Value::Class(class) = class else { return None };
        class.is_node().then_some(Instance { class, origin: Origin::Unknown })
    }

    pub fn of(nodes: Nodes) -> Option<Instance> {
        let mut classes = nodes.indices.iter().map(|index| nodes.scene.nodes[*index].class.as_ref());
        let class = classes.next()??.clone();
        let is_shared = classes.all(|other| other.is_some_and(|other| other.is(&class)));
        is_shared.then_some(Instance { class, origin: Origin::Found(nodes) })
    }
}

impl Nodes {
    /// What a lookup method finds from each of them, if it finds something from all.
    pub fn look_up(&self, method: LookupKind, text: &str) -> Option<Nodes> {
        let scene = &self.scene;
        let found = self.indices.iter().map(|&from| match method {
            LookupKind::Path | LookupKind::Property | LookupKind::Default => scene.lookup(from, text).end.found(),
            LookupKind::Find | LookupKind::Expect => scene.find_all(from, text, false).first().copied(),
            LookupKind::Ancestor => {
                scene.lineage(from).skip(1).find(|it| scene.nodes[*it].name.as_deref() == Some(text))
            }
            LookupKind::FindAll => None,
        });
        let mut indices: Vec<usize> = found.collect::<Option<_>>()?;
        indices.sort_unstable();
        indices.dedup();
        Some(Nodes { scene: self.scene.clone(), indices })
    }
}

/// Visits each keyword argument and each assignment to an attribute in a row, with its name and value.
pub(super) fn given_values<'e>(kind: &'e StatementKind, visit: &mut impl FnMut(Holder<'e>, &'e Name, &'e Expr)) {
    if let StatementKind::Assign { targets, value, .. } = kind
        && let [target] = &targets[..]
        && let Some(attribute) = target.as_attribute()
    {
        visit(Holder::Object(&attribute.value), &attribute.name.name, value);
    }
    kind.walk(&mut |expr| {
        let Some(call) = expr.as_call() else { return };
        for argument in &call.arguments {
            if let ArgumentKind::Keyword(name) = &argument.kind {
                visit(Holder::Callee(&call.function), name, &argument.value);
            }
        }
    });
}
