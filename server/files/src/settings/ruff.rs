//! Layout settings, which have the same names in our files and in ruff's.

use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;
use syntax::layout::{Preferences, Quotes};
use toml::de::{DeTable, DeValue};

use crate::config::{ConfigFile, Problem};

/// In ruff's order of precedence.
const FILES: [&str; 3] = [".ruff.toml", "ruff.toml", "pyproject.toml"];
const MAX_EXTENDS: usize = 16;

/// Reads one layout key. `None` if it is not one.
pub(super) fn read_key(preferences: &mut Preferences, key: &str, value: &DeValue) -> Option<Result<(), String>> {
    let number = |most: u16| {
        let number = value.as_integer().and_then(|it| u16::from_str_radix(it.as_str(), it.radix()).ok());
        number.filter(|number| (1..=most).contains(number)).ok_or(format!("`{key}` must be a number from 1 to {most}"))
    };
    Some(match key {
        "line-length" => number(u16::MAX).map(|width| preferences.width = Some(width)),
        "indent-width" => number(24).map(|width| preferences.indent_width = Some(width as u8)),
        "skip-magic-trailing-comma" => flag(key, value).map(|skip| preferences.magic_trailing_comma = Some(!skip)),
        "quote-style" => [("double", Quotes::Double), ("single", Quotes::Single), ("preserve", Quotes::Preserve)]
            .into_iter()
            .find(|(name, _)| value.as_str() == Some(name))
            .map(|(_, quotes)| preferences.quotes = Some(quotes))
            .ok_or(r#"`quote-style` must be "double", "single" or "preserve""#.to_owned()),
        _ => return None,
    })
}

pub(super) fn flag(key: &str, value: &DeValue) -> Result<bool, String> {
    value.as_bool().ok_or_else(|| format!("`{key}` must be true or false"))
}

/// What the nearest ruff settings say of a file.
pub(super) fn preferences(path: &Path) -> Result<Preferences, Problem> {
    let folders = path.ancestors().skip(1).filter(|folder| folder.is_absolute());
    for candidate in folders.flat_map(|folder| FILES.map(|name| folder.join(name))).filter(|it| it.is_file()) {
        let mut chain = Chain { target: path, root: candidate.parent().unwrap_or(path), has_exclude: [false; 2] };
        if let Some(preferences) = chain.read(&candidate, 0)? {
            return Ok(Preferences { uses_ruff: true, ..preferences });
        }
    }
    Ok(Preferences::default())
}

/// A settings file and those that it extends.
struct Chain<'a> {
    target: &'a Path,
    /// The first file's folder. Patterns start there, whichever file holds them.
    root: &'a Path,
    /// A nearer file's `exclude` replaces a further one's, at the top level and under `format`.
    has_exclude: [bool; 2],
}

impl Chain<'_> {
    /// `None` for a `pyproject.toml` with nothing for ruff.
    fn read(&mut self, path: &Path, depth: usize) -> Result<Option<Preferences>, Problem> {
        let file = ConfigFile::read(path);
        let is_shared = path.ends_with("pyproject.toml");
        if is_shared && depth == 0 && !file.mentions("ruff") {
            return Ok(None);
        }
        let document = file.parse()?;
        let section = || document.get("tool")?.get_ref().get("ruff")?.get_ref().as_table();
        let Some(top) = (if is_shared { section() } else { Some(&document) }) else { return Ok(None) };
        let format = top.get("format").and_then(|format| format.get_ref().as_table());

        let mut preferences = Preferences::default();
        for (level, table) in [Some(top), format].into_iter().flatten().enumerate() {
            for (key, value) in table {
                let (name, value) = (key.get_ref().as_ref(), value.get_ref());
                match name {
                    "preview" => preferences.preview = value.as_bool(),
                    "indent-style" => preferences.tabs = value.as_str().map(|style| style == "tab"),
                    "exclude" if std::mem::replace(&mut self.has_exclude[level], true) => {}
                    "exclude" | "extend-exclude" => preferences.excluded |= self.matches(value),
                    _ => read_key(&mut preferences, name, value)
                        .unwrap_or(Ok(()))
                        .map_err(|fault| file.problem(key.span().start, fault))?,
                }
            }
        }
        let Some((base, offset)) = extended(path, top) else { return Ok(Some(preferences)) };
        if depth == MAX_EXTENDS {
            return Err(file.problem(offset, format!("`extend` is circular, or more than {MAX_EXTENDS} files deep")));
        }
        Ok(Some(preferences.or(self.read(&base, depth + 1)?.unwrap_or_default())))
    }

    fn matches(&self, patterns: &DeValue) -> bool {
        let mut builder = GitignoreBuilder::new(self.root);
        for pattern in patterns.as_array().into_iter().flatten().filter_map(|item| item.get_ref().as_str()) {
            // Ruff reports a pattern that is not valid; here it matches nothing.
            let _ =
                builder.add_line(None, pattern.strip_prefix('.').filter(|it| it.starts_with('/')).unwrap_or(pattern));
        }
        builder.build().is_ok_and(|matcher| matcher.matched_path_or_any_parents(self.target, false).is_ignore())
    }
}

/// The file that `extend` names, and where it does so.
fn extended(path: &Path, table: &DeTable) -> Option<(PathBuf, usize)> {
    let value = table.get("extend")?;
    let named = value.get_ref().as_str()?;
    let base = match named.strip_prefix("~/") {
        Some(rest) => std::env::home_dir()?.join(rest),
        None => path.parent()?.join(named),
    };
    Some((base, value.span().start))
}
