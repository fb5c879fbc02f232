//! `import` statements, and the attributes of modules.

use std::sync::Arc;

use syntax::Statement;
use syntax::ast::{Alias, Identifier, ImportFrom, Name, StatementKind};

use super::state::Mode;
use super::{Machine, builtins};
use crate::fault::FaultKind;
use crate::value::{ModuleName, Unknown, Value};

impl Machine<'_> {
    pub(super) fn import(&mut self, alias: &Alias) {
        let whole = self.import_module(0, Some(&alias.name));
        match (&alias.alias, alias.name.name.split_once('.')) {
            (Some(name), _) => self.bind(&name.name, whole),
            (None, Some((top, _))) => {
                let top = Identifier { name: top.into(), span: alias.name.span };
                let module = self.import_module(0, Some(&top));
                self.bind(&top.name, module);
            }
            (None, None) => self.bind(&alias.name.name, whole),
        }
    }

    pub(super) fn import_from(&mut self, import: &ImportFrom) {
        let module = self.import_module(import.level, import.module.as_ref());
        for alias in &import.names {
            if alias.name.name == "*" {
                self.import_all(&module);
                continue;
            }
            let value = match &module {
                Value::Module(module) => self.module_member(module, &alias.name),
                Value::External(dotted) => builtins::external(&format!("{dotted}.{}", alias.name.name)),
                unknown => unknown.derived(),
            };
            self.run.uses_engine |= matches!(&value, Value::Class(class) if class.is_node() || class.is_engine());
            self.bind(&alias.alias.as_ref().unwrap_or(&alias.name).name, value);
        }
    }

    fn import_module(&mut self, level: u32, dotted: Option<&Identifier>) -> Value {
        let name = dotted.map_or("", |dotted| &dotted.name);
        if level == 0 && name.split('.').next() == Some("simvx") && !self.session.is_reading_engine() {
            self.run.uses_engine = true;
            if let Some(module) = self.engine.module_name(name) {
                return Value::Module(ModuleName::Engine(module));
            }
            // Other parts of the engine, such as `simvx.graphics`, are packages of their own.
            if let Some(dotted) = dotted.filter(|_| name.starts_with("simvx.core.")) {
                self.fault(self.at(dotted.span), FaultKind::MissingEngineModule { module: name.into() });
                return Value::Unknown(Unknown::Broken);
            }
        }
        // Imports that never run are often there to break a cycle.
        if self.context.mode == Mode::Dead {
            return Value::RUNTIME;
        }
        match self.session.resolve_import(self.file(), level, name) {
            Some(module) => Value::Module(module),
            None if level == 0 => Value::External(name.into()),
            None => Value::RUNTIME,
        }
    }

    pub(super) fn module_attribute(&mut self, module: &ModuleName, name: &Identifier) -> Value {
        let value = self.module_member(module, name);
        self.constant(&name.name, &value)
    }

    fn module_member(&mut self, module: &ModuleName, name: &Identifier) -> Value {
        match module {
            ModuleName::Engine(dotted) => self.engine.export(dotted, &name.name).unwrap_or_else(|| {
                if self.engine.is_closed(dotted) && !name.name.starts_with("__") {
                    self.fault(
                        self.at(name.span),
                        FaultKind::MissingEngineName { module: dotted.as_str().into(), name: name.name.clone() },
                    );
                }
                Value::Unknown(Unknown::Broken)
            }),
            // A package's submodule is tried first, so that its files can import each other without running it.
            _ => self
                .session
                .submodule(module, &name.name)
                .filter(|_| !self.rebinds_submodule(module, &name.name))
                .map(Value::Module)
                .unwrap_or_else(|| {
                    let ModuleName::File(file) = module else { return Value::RUNTIME };
                    let global = match self.namespace_of(*file) {
                        Some(namespace) => namespace.globals.get(&name.name).cloned(),
                        None => self.reexport(*file, &name.name),
                    };
                    global.unwrap_or(Value::RUNTIME)
                }),
        }
    }

    /// What a module that is still loading imports under this name from one that is not.
    fn reexport(&mut self, file: files::FileId, name: &str) -> Option<Value> {
        let document = self.run.dependencies.document(self.session, file)?;
        let (import, alias) =
            document.children(None).find_map(|row| match &*document.statements()[row as usize].kind {
                StatementKind::ImportFrom(import) => {
                    Some(import).zip(import.names.iter().find(|alias| alias.bound_name() == name))
                }
                _ => None,
            })?;
        match self.session.resolve_import(
            file,
            import.level,
            import.module.as_ref().map_or("", |module| &module.name),
        )? {
            ModuleName::File(source) => self.namespace_of(source)?.globals.get(&alias.name.name).cloned(),
            _ => None,
        }
    }

    /// Whether the block only imports modules that are surely there.
    pub(super) fn only_imports_own_modules(&self, rows: &[Statement], header: u32) -> bool {
        let find = |level: u32, dotted: &str| self.session.resolve_import(self.file(), level, dotted);
        rows[header as usize + 1..rows[header as usize].block_end as usize].iter().all(|statement| {
            match &*statement.kind {
                StatementKind::Import(aliases) => aliases.iter().all(|alias| find(0, &alias.name.name).is_some()),
                StatementKind::ImportFrom(import) => match &import.module {
                    Some(module) => find(import.level, &module.name).is_some(),
                    None => import.names.iter().all(|alias| find(import.level, &alias.name.name).is_some()),
                },
                _ => false,
            }
        })
    }

    /// Whether the package has something like `from .player import player`.
    fn rebinds_submodule(&mut self, package: &ModuleName, name: &str) -> bool {
        let ModuleName::File(file) = package else { return false };
        let Some(document) = self.run.dependencies.document(self.session, *file).filter(|_| *file != self.file())
        else {
            return false;
        };
        document.children(None).any(|row| {
            let mut binds = false;
            let kind = &*document.statements()[row as usize].kind;
            kind.bound_names(&mut |bound| binds |= bound == name);
            binds && !matches!(kind, StatementKind::ImportFrom(import) if import.module.is_none())
        })
    }

    fn namespace_of(&mut self, file: files::FileId) -> Option<Arc<crate::module::Namespace>> {
        match &self.run.units[0] {
            own if own.file == file && own.namespace.is_some() => own.namespace.clone(),
            _ => Some(self.run.dependencies.module(self.session, file)?.namespace.clone()),
        }
    }

    fn import_all(&mut self, module: &Value) {
        let exports: Option<Vec<(Name, Value)>> = match module {
            Value::Module(ModuleName::Engine(dotted)) => Some(self.engine.star_exports(dotted)),
            Value::Module(ModuleName::File(file)) => self.namespace_of(*file).map(|namespace| {
                self.has_unknown_names |= namespace.has_unknown_names;
                namespace
                    .star_names()
                    .into_iter()
                    .map(|name| (name.clone(), namespace.globals.get(&name).cloned().unwrap_or(Value::RUNTIME)))
                    .collect()
            }),
            _ => None,
        };
        self.has_unknown_names |= exports.is_none();
        if let Value::External(dotted) = module
            && dotted.strip_prefix(crate::uses::assets::FREEBODY) == Some(".core.files")
        {
            self.bind(&"load_file".into(), builtins::external(&format!("{dotted}.load_file")));
        }
        for (name, value) in exports.unwrap_or_default() {
            self.run.uses_engine |= matches!(&value, Value::Class(class) if class.is_node());
            self.bind(&name, value);
        }
    }
}
