//! Making the catalogue: the evaluator reads the engine's source as it would a game's, and its classes are written out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use files::{InstalledEngine, Options, Store};
use serde::Serialize;
use syntax::Traits;
use syntax::ast::Name;

use super::records::{
    ClassRecord, EnumRecord, MemberKind, ModuleRecord, PropertyRecord, class_path, encode, encode_parameter,
};
use crate::class::summary::Effects;
use crate::class::{Class, Function, FunctionKind};
use crate::module::Module;
use crate::uses::Usage;
use crate::value::Value;
use crate::{Cache, Session};

/// Longer constants are tables and texts: not what a scene's values are made of.
const MAX_CONSTANT_BYTES: usize = 100;

/// The catalogue of an installed engine. The same source always gives the same text.
pub fn catalogue_text(engine: &InstalledEngine) -> Result<String, String> {
    let cannot_read =
        |error: std::io::Error| format!("cannot read the engine in {}: {error}", engine.sources.display());
    let (cache, files) = (Cache::default(), Store::new(Options::default()).snapshot());
    let mut session = Session::new(&cache, &files);
    let sources = files.path(files.file_id(&engine.sources)).to_path_buf();
    let mut paths = Vec::new();
    python_files(&sources.join("simvx").join("core"), &mut paths).map_err(cannot_read)?;
    // The package's own file comes first, so that import cycles are entered where Python enters them.
    paths.sort_by_key(|path| (path.components().count(), !path.ends_with("__init__.py"), path.clone()));
    session.engine_sources = Some(sources);

    let mut modules = BTreeMap::from([(Name::from("simvx"), ModuleRecord { open: true, ..ModuleRecord::default() })]);
    let mut classes = BTreeMap::new();
    for file in paths.iter().map(|path| files.file_id(path)) {
        let unreadable = || ModuleRecord { open: true, ..ModuleRecord::default() };
        let record =
            session.module(file).map_or_else(unreadable, |module| module_record(&session, &module, &mut classes));
        modules.extend(session.engine_module_of(file).map(|name| (name, record)));
    }
    let of_nodes: BTreeSet<Name> = classes
        .values()
        .filter(|class| class.is_node())
        .flat_map(|class| class.mro().map(|class| path_of(class)))
        .collect();
    let mut records: BTreeMap<&Name, ClassRecord> =
        classes.iter().map(|(path, class)| (path, class_record(class, of_nodes.contains(path), &session))).collect();
    // The emitter writes only the dataclasses that the package itself exports.
    let exported: BTreeSet<&Name> =
        modules.get(super::CORE).into_iter().flat_map(|core| core.classes.values()).collect();
    for (_, record) in records.iter_mut().filter(|(path, record)| record.dataclass && !exported.contains(**path)) {
        (record.dataclass, record.constructor, record.parameters) = (false, None, Vec::new());
    }
    prune(&mut records);

    let mut text = line("version", &engine.version, &());
    modules.iter().for_each(|(name, record)| text += &line("module", name, record));
    records.iter().for_each(|(path, record)| text += &line("class", path, record));
    let foreign = Usage::foreign_emits(paths.iter().map(|path| files.file_id(path)), &session);
    for (path, class) in classes.iter().filter(|(path, class)| Usage::is_kept(class, of_nodes.contains(*path))) {
        let usage = Usage::read(class, &session).with_foreign_emits(class, &foreign);
        if usage != Usage::default() {
            text += &line("usage", path, &usage);
        }
    }
    Ok(text)
}

fn line(kind: &str, name: &str, record: &impl Serialize) -> String {
    serde_json::to_string(&(kind, name, record)).expect("records have only string keys") + "\n"
}

fn python_files(folder: &Path, found: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            python_files(&entry.path(), found)?;
        } else if entry.path().extension().is_some_and(|extension| extension == "py") {
            found.push(entry.path());
        }
    }
    Ok(())
}

fn path_of(class: &Class) -> Name {
    class_path(class.module.as_deref(), &class.name)
}

fn constant(value: &Value) -> Option<serde_json::Value> {
    let is_fixed = value.is_data() && value.unknown().is_none() && !matches!(value, Value::List(_) | Value::Dict(_));
    let is_fixed = is_fixed && !matches!(value, Value::Record(class, _) if class.role != crate::Role::Theme);
    Some(encode(value))
        .filter(|json| is_fixed && *json != serde_json::json!({}) && json.to_string().len() <= MAX_CONSTANT_BYTES)
}

fn module_record(session: &Session, module: &Module, classes: &mut BTreeMap<Name, Arc<Class>>) -> ModuleRecord {
    let mut record = ModuleRecord { all: module.namespace.listed_names(), ..ModuleRecord::default() };
    record.open = module.namespace.has_unknown_names || module.document.first_error().is_some();
    for (name, value) in module.globals() {
        match (value, constant(value).filter(|_| !name.starts_with('_'))) {
            (Value::Class(class), _) => {
                record.classes.insert(name.clone(), path_of(class));
                classes.extend(class.mro().map(|class| (path_of(class), class.clone())));
            }
            (_, Some(json)) => _ = record.constants.insert(name.clone(), json),
            _ => record.others.push(name.clone()),
        }
    }
    // A module that exports lazily lists those names, or imports them for type checkers.
    if module.global("__getattr__").is_some() {
        record.open |= record.all.is_none();
        let mut lazy = record.all.clone().unwrap_or_default();
        for statement in
            module.document.statements().iter().filter(|statement| statement.traits.contains(Traits::IMPORTS))
        {
            statement.kind.bound_names(&mut |name| lazy.push(name.into()));
        }
        record.others.extend(lazy.into_iter().filter(|name| module.global(name).is_none()));
    }
    // A submodule has a line of its own, unless something else has taken its name.
    let package = crate::ModuleName::File(module.file);
    record.others.retain(|name| {
        !matches!(module.global(name), None | Some(Value::Module(_))) || session.submodule(&package, name).is_none()
    });
    record.others.sort();
    record.others.dedup();
    record
}

/// Of a class that no node derives from, only what a call or a constant needs is kept.
fn class_record(class: &Arc<Class>, is_of_nodes: bool, session: &Session) -> ClassRecord {
    let bases = class.bases.iter().map(|base| path_of(base)).collect();
    let mut record = ClassRecord {
        bases,
        opaque: class.is_opaque,
        dataclass: class.is_dataclass,
        abstract_base: class.is_abstract_base,
        merges_properties: class.merges_properties,
        ..ClassRecord::default()
    };
    record.enumeration = class.enumeration.as_ref().map(|enumeration| EnumRecord {
        members: enumeration.members.iter().map(|(name, value)| (name.clone(), encode(value))).collect(),
        acts_as_value: enumeration.acts_as_value,
        lenient: enumeration.lenient,
    });
    let list = |record: &mut ClassRecord, kind: MemberKind, name: &Name| {
        record.members.entry(kind).or_default().push(name.clone())
    };
    for member in &class.members {
        let name = &member.name;
        match (
            &member.value,
            constant(&member.value).filter(|_| !name.starts_with('_') || name == "_constructor_views"),
        ) {
            (Value::Property(property), _) => record.properties.push((name.clone(), PropertyRecord::of(property))),
            (Value::Function(init), _) if name == "__init__" => {
                record.parameters = init.parameters.iter().map(encode_parameter).collect();
                let constructor = init.constructor_in(session).clone();
                if is_of_nodes {
                    constructor.signals.iter().for_each(|signal| list(&mut record, MemberKind::Signal, signal));
                    record.effects.insert(name.clone(), init.effects_in(session).clone());
                }
                record.constructor = Some(if is_of_nodes { constructor } else { Default::default() });
            }
            (_, Some(json)) => _ = record.constants.insert(name.clone(), json),
            (Value::Function(_), _) if crate::eval::is_factory(&class.name, name) => {
                list(&mut record, MemberKind::Static, name)
            }
            _ if !is_of_nodes => {}
            (Value::Signal(_), _) => list(&mut record, MemberKind::Signal, name),
            (Value::Function(function), _) => {
                let (kind, effective) = member_kind(function);
                list(&mut record, kind, name);
                record.effects.extend(effective.map(|function| (name.clone(), function.effects_in(session).clone())));
            }
            _ => list(&mut record, MemberKind::Other, name),
        }
    }
    record
}

/// With the function whose effects a use of it has.
fn member_kind(function: &Function) -> (MemberKind, Option<&Function>) {
    match &function.kind {
        FunctionKind::Plain if function.is_abstract => (MemberKind::Abstract, None),
        FunctionKind::Plain => (MemberKind::Method, Some(function)),
        FunctionKind::Static | FunctionKind::Class => (MemberKind::Static, None),
        FunctionKind::Accessor(Some(setter)) => (MemberKind::Settable, Some(setter)),
        FunctionKind::Accessor(None) if function.is_wrapped => (MemberKind::Other, None),
        FunctionKind::Accessor(None) => (MemberKind::ReadOnly, None),
    }
}

/// Drops from the summaries all that cannot reach a property or the tree.
fn prune(records: &mut BTreeMap<&Name, ClassRecord>) {
    let settable = |record: &ClassRecord| record.members.get(&MemberKind::Settable).cloned().unwrap_or_default();
    let properties = |record: &ClassRecord| record.properties.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>();
    let managed: BTreeSet<Name> =
        records.values().flat_map(|record| [settable(record), properties(record)].concat()).collect();
    for record in records.values_mut() {
        record.effects.values_mut().for_each(|effects| effects.sets.retain(|name| managed.contains(name)));
        if let Some(constructor) = &mut record.constructor {
            constructor.assignments.retain(|assignment| managed.contains(&assignment.0));
        }
    }
    let mut effective = BTreeSet::new();
    loop {
        let has_effect = |effects: &Effects| {
            effects.adds_children
                || effects.removes_children
                || !effects.sets.is_empty()
                || effects.calls.iter().any(|name| effective.contains(name))
        };
        let found: BTreeSet<Name> = records
            .values()
            .flat_map(|record| &record.effects)
            .filter(|(_, effects)| has_effect(effects))
            .map(|(name, _)| name.clone())
            .collect();
        if found.len() == effective.len() {
            break;
        }
        effective = found;
    }
    for record in records.values_mut() {
        record.effects.values_mut().for_each(|effects| effects.calls.retain(|name| effective.contains(name)));
        record.effects.retain(|_, effects| *effects != Effects::default());
    }
}
