//! The catalogue: the engine's modules and classes, as the class reader found them in its source.
//!
//! The text has one line for each module and class, so that a run parses only the few that it needs.

mod describe;
mod read;
mod records;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

use files::InstalledEngine;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use syntax::ast::Name;

use crate::class::Class;
use crate::uses::Usage;
use crate::value::{Dotted, ModuleName, Value};
pub use describe::describe_engine;
pub use read::catalogue_text;
use records::{ClassRecord, ModuleRecord};
pub(crate) use records::{decode, encode};

/// The package that the catalogue covers. Classes are named by their dotted path within it.
const CORE: &str = "simvx.core";

static PINNED: LazyLock<Arc<Engine>> =
    LazyLock::new(|| Arc::new(Engine::parse(include_str!("../../catalogue.jsonl").into())));

pub struct Engine {
    text: Cow<'static, str>,
    version: String,
    modules: FxHashMap<Arc<str>, Line<Box<ModuleRecord>>>,
    classes: FxHashMap<Box<str>, Line<Option<Arc<Class>>>>,
    usages: FxHashMap<Box<str>, Line<Box<Usage>>>,
    homes: OnceLock<FxHashMap<Name, Arc<str>>>,
}

/// Where a record is in the text, and what it holds once it has been needed.
struct Line<T> {
    record: std::ops::Range<usize>,
    parsed: OnceLock<T>,
}

/// The engines in use: the pinned one, and any other version that a project has installed.
#[derive(Default)]
pub(crate) struct Engines(Mutex<FxHashMap<(PathBuf, String), Arc<Engine>>>);

impl Engines {
    pub fn get(&self, installed: Option<&Arc<InstalledEngine>>) -> Arc<Engine> {
        let Some(installed) = installed.filter(|installed| installed.version != PINNED.version) else {
            return PINNED.clone();
        };
        let read = || match catalogue_text(installed) {
            Ok(text) => Arc::new(Engine::parse(text.into())),
            Err(error) => {
                // Another version's classes would give false alarms, so nothing is known of this one's.
                tracing::warn!("{error}");
                Arc::new(Engine::parse("".into()))
            }
        };
        self.0.lock().entry((installed.sources.clone(), installed.version.clone())).or_insert_with(read).clone()
    }
}

impl Engine {
    /// Reads what nearly every scene needs of the built-in catalogue. For a thread that would otherwise be idle.
    pub fn prepare() {
        ["Node2D", "Node3D", "Vec2", "Vec3"].into_iter().for_each(|name| _ = PINNED.core_class(name));
    }

    /// Each line is `["kind","name",record]`.
    fn parse(text: Cow<'static, str>) -> Engine {
        let mut lines: [Vec<(&str, std::ops::Range<usize>)>; 3] = Default::default();
        let (mut version, mut start) = (String::new(), 0);
        for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
            let line = text[start..end].trim_end();
            let mut quotes = line.bytes().enumerate().filter(|(_, byte)| *byte == b'"').map(|(at, _)| at);
            if let [Some(a), Some(b), Some(c), Some(d)] = [(); 4].map(|()| quotes.next()) {
                let (name, record) = (&line[c + 1..d], start + d + 2..start + line.len() - 1);
                match ["module", "class", "usage"].iter().position(|kind| *kind == &line[a + 1..b]) {
                    Some(kind) => lines[kind].push((name, record)),
                    None => version = name.to_owned(),
                }
            }
            start = end + 1;
        }
        fn table<K: for<'a> From<&'a str> + std::hash::Hash + Eq, T>(
            lines: Vec<(&str, std::ops::Range<usize>)>,
        ) -> FxHashMap<K, Line<T>> {
            lines.into_iter().map(|(name, record)| (name.into(), Line { record, parsed: OnceLock::new() })).collect()
        }
        let [modules, classes, usages] = lines;
        let (modules, classes, usages) = (table(modules), table(classes), table(usages));
        Engine { text, version, modules, classes, usages, homes: OnceLock::new() }
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    /// Dotted names, in no order.
    pub fn modules(&self) -> impl Iterator<Item = &str> {
        self.modules.keys().map(|name| &**name).filter(|name| name.starts_with(CORE))
    }

    /// All that can be imported from a module.
    pub fn names(&self, module: &str) -> Vec<Name> {
        let own = self.module(module).into_iter().flat_map(ModuleRecord::names).cloned();
        let submodules =
            self.modules().filter_map(|name| name.rsplit_once('.')).filter(|(parent, _)| *parent == module);
        let mut names: Vec<Name> = own.chain(submodules.map(|(_, name)| name.into())).collect();
        names.sort();
        names.dedup();
        names
    }

    pub fn export(&self, module: &str, name: &str) -> Option<Value> {
        let record = self.module(module)?;
        if let Some(class) = record.classes.get(name) {
            return Some(self.class(class).map_or(Value::RUNTIME, Value::Class));
        }
        if let Some(constant) = record.constants.get(name) {
            return Some(records::decode(constant, self));
        }
        if record.others.binary_search_by(|other| other.as_str().cmp(name)).is_ok() {
            return Some(Value::External(format!("simvx.{name}").into()));
        }
        self.module_name(&format!("{module}.{name}")).map(|module| Value::Module(ModuleName::Engine(module)))
    }

    /// The shallowest public module whose `__all__` lists the name.
    pub fn home_of(&self, name: &str) -> Option<&str> {
        let listed_in = |module: &str| self.module(module).and_then(|record| record.all.as_deref()).unwrap_or_default();
        if listed_in(CORE).iter().any(|listed| listed == name) {
            return Some(CORE);
        }
        let homes = self.homes.get_or_init(|| {
            let mut public: Vec<&Arc<str>> = self.modules.keys().filter(|module| !module.contains("._")).collect();
            public.sort_by_key(|module| std::cmp::Reverse((module.matches('.').count(), *module)));
            public
                .into_iter()
                .flat_map(|module| listed_in(module).iter().map(|name| (name.clone(), module.clone())))
                .collect()
        });
        homes.get(name).map(|module| &**module)
    }

    pub(crate) fn module_name(&self, dotted: &str) -> Option<Dotted> {
        self.modules.contains_key(dotted).then(|| dotted.into())
    }

    /// Whether a name that the module does not export surely is not there.
    pub(crate) fn is_closed(&self, module: &str) -> bool {
        self.module(module).is_some_and(|record| !record.open)
    }

    pub(crate) fn star_exports(&self, module: &str) -> Vec<(Name, Value)> {
        let Some(record) = self.module(module) else { return Vec::new() };
        let names = record
            .all
            .clone()
            .unwrap_or_else(|| record.names().filter(|name| !name.starts_with('_')).cloned().collect());
        names.into_iter().filter_map(|name| self.export(module, &name).map(|value| (name, value))).collect()
    }

    /// Whether it is the version whose behaviour, beyond what its source is read for, has been observed.
    pub fn is_pinned(&self) -> bool {
        self.version == PINNED.version
    }

    /// A class that `simvx.core` exports.
    pub(crate) fn core_class(&self, name: &str) -> Option<Arc<Class>> {
        self.class(self.module(CORE)?.classes.get(name)?)
    }

    pub(crate) fn node_class(&self) -> Option<Arc<Class>> {
        self.core_class("Node")
    }

    /// Absent where there is nothing to say.
    pub(crate) fn usage(&self, module: &str, class: &str) -> Option<&Usage> {
        let line = self.usages.get(records::class_path(Some(module), class).as_str())?;
        Some(line.parsed.get_or_init(|| serde_json::from_str(&self.text[line.record.clone()]).unwrap_or_default()))
    }

    fn module(&self, dotted: &str) -> Option<&ModuleRecord> {
        let line = self.modules.get(dotted)?;
        Some(line.parsed.get_or_init(|| serde_json::from_str(&self.text[line.record.clone()]).unwrap_or_default()))
    }

    fn class(&self, path: &str) -> Option<Arc<Class>> {
        let line = self.classes.get(path)?;
        let parse = || {
            serde_json::from_str::<ClassRecord>(&self.text[line.record.clone()])
                .ok()
                .map(|record| record.into_class(path, self))
        };
        line.parsed.get_or_init(parse).clone()
    }
}
