//! The file of a new prefab: its name, its imports and its class.
//!
//! A prefab gets a file of its own, since the engine refuses to load a scene file that has two scene classes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use syntax::ast::{Name, StatementKind};
use syntax::{Traits, layout};

use super::{Editor, NodeId, Result, State, refusal};
use crate::{imports, names};

/// A file to create.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Prefab {
    pub path: PathBuf,
    pub text: String,
}

/// What the moved code needs from the scene's file.
#[derive(Default)]
pub(super) struct Needs {
    /// Each variable, with its name as a parameter.
    pub parameters: BTreeMap<Name, String>,
    pub imported: BTreeSet<Name>,
    /// The node is given positional arguments.
    pub is_positional: bool,
}

impl Editor<'_> {
    /// A class name for [`Editor::extract`] that is free, and whose file is.
    pub fn prefab_name(&self, node: NodeId) -> Result<String> {
        let node = &self.state.scene.nodes[self.present(node)?];
        let name = node.name.as_deref().or(node.class_name()).unwrap_or_default();
        let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let base: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        let base = format!("{}Prefab", base.trim_start_matches(|first: char| first.is_ascii_digit()));
        let mut names = std::iter::once(base.clone()).chain((2..100).map(|number| format!("{base}{number}")));
        names
            .find(|name| self.state.prefab_path(name).is_ok())
            .ok_or_else(|| refusal!("No name like `{base}` is free."))
    }
}

impl State {
    pub(super) fn prefab_path(&self, class: &str) -> Result<PathBuf> {
        let path = self.files.path(self.file);
        let folder = path.parent().filter(|_| path.is_absolute()).ok_or_else(|| refusal!("Save the scene first."))?;
        let mut module = String::new();
        let letters: Vec<char> = format!("_{class}_").chars().collect();
        for window in letters.windows(3) {
            let starts_word = window[1].is_uppercase() && (window[0].is_lowercase() || window[2].is_lowercase());
            module.extend((starts_word && window[0] != '_').then_some('_'));
            module.extend(window[1].to_lowercase());
        }
        if !names::is_identifier(class) || !names::is_identifier(&module) {
            return Err(refusal!("`{class}` cannot be the name of a class and its module."));
        }
        if self.module.global(class).is_some() || self.engine.home_of(class).is_some() {
            return Err(refusal!("The name `{class}` is taken."));
        }
        let file = format!("{module}.py");
        match self.files.entry(folder, &file).or(self.files.entry(folder, &module)) {
            Some(_) => Err(refusal!("There is already a module called `{module}` beside the scene.")),
            None => Ok(folder.join(file)),
        }
    }

    /// How the scene would import a module beside it: as it does others, or else as its place asks.
    pub(super) fn neighbour_prefix(&self) -> String {
        let path = self.files.path(self.file);
        let folder = path.parent().unwrap_or(&path);
        let imports = self.document().children(None).filter_map(|row| match self.kind(row) {
            StatementKind::ImportFrom(import) => Some((import.level, import.module.as_ref().map_or("", |it| &it.name))),
            _ => None,
        });
        for (level, dotted) in imports {
            let (package, last) = dotted.rsplit_once('.').unwrap_or(("", dotted));
            if level > 0 {
                return ".".into();
            }
            let is_beside = self.files.entry(folder, &format!("{last}.py")).is_some();
            if is_beside && (package.is_empty() || folder.ends_with(package.replace('.', "/"))) {
                return dotted[..dotted.len() - last.len()].into();
            }
        }
        if path.ends_with("__init__.py") { ".".into() } else { String::new() }
    }

    pub(super) fn prefab_text(&self, class: &str, base: &str, body: &str, needs: &Needs) -> String {
        let newline = self.document().line_ending();
        let unit = self.style.indent.unit();
        let mut by_row = BTreeMap::<u32, Vec<String>>::new();
        for (row, alias) in needs.imported.iter().filter_map(|name| self.import_of(name)) {
            by_row.entry(row).or_default().push(alias);
        }
        let mut text = String::new();
        let mut previous = None;
        for (row, mut aliases) in by_row {
            aliases.sort_by_key(|alias| imports::sort_key(alias));
            aliases.dedup();
            let statement = match self.kind(row) {
                StatementKind::ImportFrom(import) => {
                    let module = import.module.as_ref().map_or("", |module| &module.name);
                    format!("from {}{module} import {}", ".".repeat(import.level as usize), aliases.join(", "))
                }
                _ => format!("import {}", aliases.join(", ")),
            };
            // Groups of imports stay apart.
            let is_apart =
                previous.replace(row).is_some_and(|previous| self.line(row) - self.line(previous) > row - previous);
            text += &format!("{}{}", if is_apart { newline } else { "" }, self.laid_out(&statement, ""));
        }
        let args = needs.is_positional.then_some("*args");
        let star = args.or((!needs.parameters.is_empty()).then_some("*"));
        let parameters: Vec<&str> = ["self"]
            .into_iter()
            .chain(star)
            .chain(needs.parameters.values().map(String::as_str))
            .chain(["**kwargs"])
            .collect();
        let forwarded: Vec<&str> = args.into_iter().chain(["**kwargs"]).collect();
        let head = format!(
            "class {class}({base}):{newline}{unit}def __init__({}):{newline}{unit}{unit}super().__init__({}){newline}",
            parameters.join(", "),
            forwarded.join(", ")
        );
        format!("{text}{newline}{newline}{}{newline}{body}", layout::module(&head, self.style).unwrap_or(head))
    }

    /// The top-level import that gives the file a name, and the part of it that does.
    pub(super) fn import_of(&self, name: &str) -> Option<(u32, String)> {
        let document = self.document();
        let rows =
            document.children(None).filter(|row| document.statements()[*row as usize].traits.contains(Traits::IMPORTS));
        let found = rows.filter_map(|row| {
            let (aliases, module) = match self.kind(row) {
                StatementKind::Import(aliases) => (aliases, None),
                StatementKind::ImportFrom(import) => (&import.names, import.module.as_ref()),
                _ => return None,
            };
            let is_starred =
                aliases[0].name.name == "*" && module.is_some_and(|it| self.engine.export(&it.name, name).is_some());
            let alias = aliases.iter().find(|alias| alias.bound_name() == name);
            let alias = alias.map(|alias| document.slice(imports::alias_span(document, row, alias)).into_owned());
            Some((row, alias.or(is_starred.then(|| name.to_owned()))?))
        });
        found.last()
    }
}
