//! A whole scene as the emitter writes it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use model::{Class, Scene, SceneNode, Session, Source, Stage, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::Name;

use crate::hoist::{local_base, resources, shared};
use crate::kwargs::{Kwargs, iter_runtime_kwargs, state};
use crate::modules::module_of;
use crate::names::{helper_import_module, is_identifier, structural_type_name, var_name_base};
use crate::value::{Locals, UsedTypes, emit_value};
use crate::wrap;

const BODY_INDENT: &str = "        ";

#[derive(Debug, Clone, Copy, Default)]
pub struct Options<'a> {
    /// By default the root's name, if that is an identifier, or else the name of its class.
    pub class_name: Option<&'a str>,
    /// Lines to write in place of the imports that the file needs.
    pub extra_imports: &'a [String],
}

/// One thing that keeps a scene from being written whole.
#[derive(Debug, Clone, PartialEq)]
pub struct Refusal {
    /// An index of `Scene::nodes`.
    pub node: Option<usize>,
    pub property: Option<Name>,
    pub source: Source,
    /// A clause.
    pub reason: String,
    /// The engine refuses it too. Otherwise, what the engine would write cannot be told.
    pub is_unemittable: bool,
}

/// The file that the engine would write for a scene at [`Stage::Constructed`].
///
/// With `report`, values that have no source form are left out and added to it. Anything unknown is always an error.
pub fn emit_scene(
    session: &Session,
    scene: &Scene,
    options: Options,
    report: Option<&mut Vec<Refusal>>,
) -> Result<String, Vec<Refusal>> {
    let mut emitter = Emitter {
        session,
        scene,
        used: UsedTypes::new(),
        locals: Locals::default(),
        counters: FxHashMap::with_capacity_and_hasher(scene.nodes.len(), Default::default()),
        classes: FxHashSet::default(),
        imports: BTreeMap::new(),
        needs_imports: options.extra_imports.is_empty(),
        refusals: Vec::new(),
        text: String::with_capacity(256 * scene.nodes.len()),
    };
    emitter.check_whole();
    emitter.class(options.class_name);
    let mut class = std::mem::take(&mut emitter.text);
    emitter.imports(options.extra_imports);
    let Emitter { text, mut refusals, .. } = emitter;
    match report {
        _ if refusals.is_empty() => {}
        Some(report) if refusals.iter().all(|refusal| refusal.is_unemittable) => report.append(&mut refusals),
        _ => return Err(refusals),
    }
    class.insert_str(0, &(text + "\n\n"));
    Ok(class)
}

/// The statement `var_name = Type(...)`, laid out to start `indent` columns in. Like the engine's, it leaves out values
/// with no source form. `None` if any of the node is unknown.
pub fn emit_node_construction(
    scene: &Scene,
    node: usize,
    var_name: &str,
    used: &mut UsedTypes,
    indent: usize,
) -> Option<String> {
    let (class, kwargs) = (scene.nodes[node].class.as_ref()?, iter_runtime_kwargs(scene, node, used));
    if kwargs.is_open || !kwargs.unknown.is_empty() {
        return None;
    }
    used.insert(class.name.clone());
    wrap::statement(construction(var_name, class, &kwargs), &" ".repeat(indent))
}

fn construction(var_name: &str, class: &Class, kwargs: &Kwargs) -> String {
    let mut text = String::with_capacity(128);
    text.extend([var_name, " = ", structural_type_name(class), "("]);
    for (index, (keyword, value)) in kwargs.pairs.iter().enumerate() {
        text.extend([if index == 0 { "" } else { ", " }, keyword, "=", value]);
    }
    text + ")"
}

struct Emitter<'a> {
    session: &'a Session<'a>,
    scene: &'a Scene,
    used: UsedTypes,
    locals: Locals,
    /// How many locals have each base.
    counters: FxHashMap<String, u32>,
    classes: FxHashSet<*const Class>,
    /// The module of each node class, by name.
    imports: BTreeMap<Name, String>,
    needs_imports: bool,
    refusals: Vec<Refusal>,
    text: String,
}

impl Emitter<'_> {
    fn check_whole(&mut self) {
        let root = &self.scene.nodes[0];
        let (file, mut causes) = (root.built.source.file, Vec::new());
        let engine = self.session.engine(file);
        if !engine.is_pinned() {
            let reason =
                format!("what SimVX {} writes is not known: only the built-in version's emitter is", engine.version());
            causes.push((root.built.source, reason));
        }
        causes.extend(self.scene.limits.iter().map(|limit| (root.built.source, limit.clone())));
        let caveats = self.session.caveats(file, root.class_name().unwrap_or_default(), Stage::Constructed);
        causes.extend(caveats.into_iter().map(|(source, clause)| (source, clause.to_owned())));
        let refusal = |(source, reason)| Refusal { node: None, property: None, source, reason, is_unemittable: false };
        self.refusals.extend(causes.into_iter().map(refusal));
    }

    fn class(&mut self, class_name: Option<&str>) {
        let scene = self.scene;
        let root = &scene.nodes[0];
        let Some(class) = &root.class else { return self.refuse(0, "its class is unknown") };
        let class_name = class_name.or(root.name.as_deref().filter(|name| is_identifier(name))).unwrap_or(&class.name);
        let base = if class_name == class.name { class.ancestors().first() } else { Some(class) };
        match base {
            Some(base) => self.import(0, base),
            None => _ = self.imports.insert("object".into(), "builtins".into()),
        }
        self.header(class_name, base.map_or("object", |base| &base.name));

        let mut hoisted = Vec::new();
        let written = (0..scene.nodes.len()).flat_map(|node| state(scene, node).0).map(|(_, value)| value);
        for (identity, resource) in shared(scene, written) {
            if let Ok(spelling) = emit_value(resource, &mut self.used) {
                let local = self.local(local_base(resource));
                hoisted.push(format!("{local} = {spelling}"));
                self.locals.insert(identity, local);
            }
        }
        let (held, kwargs) = state(scene, 0);
        let mut call = "super().__init__(**kwargs".to_owned();
        for (keyword, spelling) in self.kwargs(0, &held, kwargs).pairs {
            let mut needs_local = false;
            for (_, value) in held.iter().filter(|(name, _)| **name == keyword) {
                resources(value, &mut |identity, _| needs_local |= self.locals.contains_key(&identity));
            }
            if needs_local {
                hoisted.push(format!("self.{keyword} = {spelling}"));
            } else if keyword != "name" || root.name.as_deref() != Some(class_name) {
                call.extend([", ", &keyword, "=", &spelling]);
            }
        }
        self.statement(0, call + ")");
        if !hoisted.is_empty() || scene.nodes.len() > 1 {
            self.text.push('\n');
        }
        hoisted.into_iter().for_each(|statement| self.statement(0, statement));

        // A node is attached once its own subtree is built.
        let mut open = vec![(0, "self".to_owned())];
        for (index, node) in scene.nodes.iter().enumerate().skip(1) {
            let (held, kwargs) = state(scene, index);
            self.attach_until(&mut open, node.parent.unwrap_or(0));
            let (local, kwargs) = (
                self.local(var_name_base(node.name.as_deref().unwrap_or_default())),
                self.kwargs(index, &held, kwargs),
            );
            if let Some(class) = &node.class {
                self.import(index, class);
                self.statement(index, construction(&local, class, &kwargs));
            }
            open.push((index, local));
        }
        self.attach_until(&mut open, 0);
    }

    fn header(&mut self, name: &str, base: &str) {
        let header = self.formatted(0, wrap::header(format!("class {name}({base}):")));
        self.text.extend([&header, "\n    def __init__(self, **kwargs):\n"]);
    }

    fn attach_until(&mut self, open: &mut Vec<(usize, String)>, parent: usize) {
        while let [.., (_, holder), (node, local)] = &open[..]
            && *node != parent
        {
            self.statement(*node, [holder, ".add_child(", local, ")"].concat());
            open.pop();
        }
    }

    fn local(&mut self, base: String) -> String {
        match self.counters.get_mut(&base) {
            Some(count) => {
                *count += 1;
                format!("{base}_{count}")
            }
            None => {
                self.counters.insert(base.clone(), 0);
                base
            }
        }
    }

    /// Spells a node's values, and refuses all that is missing from them or from the node.
    fn kwargs(&mut self, index: usize, held: &[(&Name, &Value)], kwargs: Kwargs) -> Kwargs {
        let node = &self.scene.nodes[index];
        let kwargs = kwargs.with(self.scene, held, &mut self.used, &self.locals);
        if let Some(reason) = doubt(node, &kwargs) {
            self.refuse(index, reason);
        }
        let unemittable = kwargs.unemittable.iter().map(|name| (name, crate::NoSource::Unemittable.to_string(), true));
        let unknown = kwargs.unknown.iter().map(|(name, reason)| (name, reason.to_string(), false));
        for (name, reason, is_unemittable) in unemittable.chain(unknown) {
            let source = node.value(name).map_or(node.built.source, |value| value.written.origin);
            self.refusals.push(Refusal {
                node: Some(index),
                property: Some(name.clone()),
                source,
                reason,
                is_unemittable,
            });
        }
        kwargs
    }

    fn import(&mut self, node: usize, class: &Arc<Class>) {
        if !self.classes.insert(Arc::as_ptr(class)) || !self.needs_imports {
            return;
        }
        let module = module_of(self.session, self.scene.nodes[0].built.source.file, class).and_then(|module| {
            let earlier = self.imports.insert(class.name.clone(), module.clone());
            if earlier.is_none_or(|earlier| earlier == module) {
                Ok(())
            } else {
                Err("another class has the same name")
            }
        });
        if let Err(cause) = module {
            self.refuse(node, &format!("the import of {} cannot be written: {cause}", class.name));
        }
    }

    fn imports(&mut self, verbatim: &[String]) {
        if !self.needs_imports {
            return self.text.extend(verbatim.iter().flat_map(|line| [line, "\n"]));
        }
        let mut by_module: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        let helpers = self.used.iter().filter(|name| !self.imports.contains_key(*name));
        let helpers = helpers.map(|name| (name, helper_import_module(name)));
        for (name, module) in self.imports.iter().map(|(name, module)| (name, module.as_str())).chain(helpers) {
            by_module.entry(module).or_default().insert(name);
        }
        let line = |(module, names): (&str, BTreeSet<&str>)| {
            format!("from {module} import {}", Vec::from_iter(names).join(", "))
        };
        for line in by_module.into_iter().map(line).collect::<Vec<_>>() {
            let line = self.formatted(0, wrap::statement(line, ""));
            self.text.extend([&line, "\n"]);
        }
    }

    fn statement(&mut self, node: usize, statement: String) {
        let statement = self.formatted(node, wrap::statement(statement, BODY_INDENT));
        self.text.extend([BODY_INDENT, &statement, "\n"]);
    }

    fn formatted(&mut self, node: usize, text: Option<String>) -> String {
        if text.is_none() {
            self.refuse(node, "its name gives a statement that is not Python, and that cannot be laid out");
        }
        text.unwrap_or_default()
    }

    fn refuse(&mut self, node: usize, reason: &str) {
        let source = self.scene.nodes[node].built.source;
        self.refusals.push(Refusal {
            node: Some(node),
            property: None,
            source,
            reason: reason.to_owned(),
            is_unemittable: false,
        });
    }
}

/// The first thing that is unknown about the node itself, as a clause.
fn doubt(node: &SceneNode, kwargs: &Kwargs) -> Option<&'static str> {
    let Some(class) = &node.class else { return Some("its class is unknown") };
    let doubts = [
        (class.is_opaque, "a base or decorator of its class cannot be read"),
        (!node.certain, "it may be absent, or there more than once"),
        (kwargs.is_open, "code that cannot be followed may set its properties"),
        (!node.complete && class.builds_children(), "the engine builds its children"),
        (!node.complete, "it may have other children"),
    ];
    doubts.into_iter().find_map(|(holds, reason)| holds.then_some(reason))
}
