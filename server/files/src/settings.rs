//! `scenelens.toml` and `[tool.scenelens]`.

mod ruff;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use syntax::layout::Preferences;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::config::{ConfigFile, Problem, near_miss};

const KEYS: [&str; 10] = [
    "canonical",
    "exclude",
    "format-on-save",
    "indent-width",
    "line-length",
    "python",
    "quote-style",
    "rules",
    "scenes",
    "skip-magic-trailing-comma",
];
const LEVELS: [(&str, Level); 5] = [
    ("off", Level::Off),
    ("hint", Level::Hint),
    ("info", Level::Info),
    ("warning", Level::Warning),
    ("error", Level::Error),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Off,
    Hint,
    Info,
    Warning,
    Error,
}

/// The valid part of a settings file. A faulty entry is left out and becomes one of [`Settings::problems`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// The file that these came from; `None` for the defaults.
    pub path: Option<PathBuf>,
    pub rules: BTreeMap<String, Level>,
    /// Absolute.
    pub python: Option<PathBuf>,
    pub format_on_save: Option<bool>,
    /// Whether formatting goes on to the emitter's spelling.
    pub canonical: Option<bool>,
    pub(crate) exclude: Patterns,
    scenes: Patterns,
    layout: Preferences,
    rule_lines: BTreeMap<String, Option<u32>>,
    faults: Vec<Problem>,
}

/// Patterns in `.gitignore` syntax, relative to the settings file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patterns {
    patterns: Vec<String>,
    pub matcher: Option<Gitignore>,
}

impl Patterns {
    fn cover(&self, path: &Path) -> bool {
        let matcher = self.matcher.as_ref().filter(|matcher| path.starts_with(matcher.path()));
        matcher.is_some_and(|matcher| matcher.matched_path_or_any_parents(path, false).is_ignore())
    }
}

impl PartialEq for Patterns {
    fn eq(&self, other: &Self) -> bool {
        self.patterns == other.patterns
    }
}

impl Settings {
    /// Every fault in the file, in line order. Rules are defined in a later crate, so the caller names them.
    pub fn problems(&self, rule_codes: &[&str]) -> Vec<Problem> {
        let Some(path) = &self.path else { return Vec::new() };
        let mut problems = self.faults.clone();
        for (code, &line) in self.rule_lines.iter().filter(|(code, _)| !rule_codes.contains(&code.as_str())) {
            problems.push(Problem { path: path.clone(), line, message: unknown_rule(code, rule_codes) });
        }
        problems.sort();
        problems
    }

    /// Whether the `scenes` setting covers a file, given by its absolute path.
    pub fn is_scene(&self, path: &Path) -> bool {
        self.scenes.cover(path)
    }

    /// How to lay out a file: by these settings, else by ruff's. Ruff's are read from the disk on every call.
    pub fn layout(&self, path: &Path) -> Result<Preferences, Problem> {
        Ok(Preferences { excluded: self.exclude.cover(path), ..self.layout }.or(ruff::preferences(path)?))
    }

    /// The settings that `folder` itself holds, if any.
    pub(crate) fn in_folder(folder: &Path) -> Option<Settings> {
        let own = folder.join("scenelens.toml");
        if own.symlink_metadata().is_ok() {
            let file = ConfigFile::read(&own);
            return Some(Settings::from_table(&file, file.parse().as_ref()));
        }

        let shared = folder.join("pyproject.toml");
        let file = ConfigFile::read(&shared);
        // Other tools' files are not ours to complain about.
        if !file.mentions("scenelens") {
            return None;
        }
        match file.parse() {
            Ok(document) => {
                let section = document.get("tool")?.get_ref().get("scenelens")?;
                let not_table = || file.problem(section.span().start, "`tool.scenelens` must be a table".into());
                Some(Settings::from_table(&file, section.get_ref().as_table().ok_or(&not_table())))
            }
            Err(problem) => Some(Settings::from_table(&file, Err(&problem))),
        }
    }

    pub(crate) fn reject_python(&mut self, cause: String) {
        if let Some(path) = self.path.clone() {
            self.faults.push(Problem { path, line: None, message: format!("`python`: {cause}") });
        }
    }

    fn from_table(file: &ConfigFile, table: Result<&DeTable, &Problem>) -> Settings {
        let mut settings = Settings { path: Some(file.path.to_owned()), ..Settings::default() };
        let folder = file.path.parent().expect("a file has a folder");
        let table = match table {
            Ok(table) => table,
            Err(problem) => return Settings { faults: vec![problem.clone()], ..settings },
        };
        for (key, value) in table {
            let (name, value) = (key.get_ref().as_ref(), value.get_ref());
            if let Some(outcome) = settings.read_formatting(name, value) {
                settings.faults.extend(outcome.err().map(|fault| file.problem(key.span().start, fault)));
                continue;
            }
            let fault = match (name, value) {
                ("rules", DeValue::Table(rules)) => {
                    settings.read_rules(file, rules);
                    continue;
                }
                ("exclude", DeValue::Array(patterns)) => {
                    settings.exclude = settings.read_patterns(file, folder, name, patterns);
                    continue;
                }
                ("scenes", DeValue::Array(patterns)) => {
                    settings.scenes = settings.read_patterns(file, folder, name, patterns);
                    continue;
                }
                ("python", DeValue::String(environment)) => {
                    settings.python = Some(folder.join(environment.as_ref()));
                    continue;
                }
                ("rules", _) => "`rules` must be a table of rule codes and levels".into(),
                ("exclude" | "scenes", _) => format!("`{name}` must be a list of patterns"),
                ("python", _) => "`python` must be a string: the path of an environment or its interpreter".into(),
                (unknown, _) => match near_miss(unknown, KEYS) {
                    Some(near) => format!("unknown setting `{unknown}`; did you mean `{near}`?"),
                    None => format!("unknown setting `{unknown}`; the settings are {}", KEYS.join(", ")),
                },
            };
            settings.faults.push(file.problem(key.span().start, fault));
        }
        settings
    }

    fn read_rules(&mut self, file: &ConfigFile, rules: &DeTable) {
        for (key, value) in rules {
            let code = key.get_ref().to_string();
            if let Some((_, level)) = LEVELS.iter().find(|(name, _)| value.get_ref().as_str() == Some(name)) {
                self.rule_lines.insert(code.clone(), file.line(key.span().start));
                self.rules.insert(code, *level);
            } else {
                let levels = LEVELS.map(|(name, _)| format!("\"{name}\"")).join(", ");
                let message = format!("the level of `{code}` must be one of {levels}");
                self.faults.push(file.problem(key.span().start, message));
            }
        }
    }

    /// `None` for a key that has nothing to do with formatting.
    fn read_formatting(&mut self, key: &str, value: &DeValue) -> Option<Result<(), String>> {
        match key {
            "format-on-save" => Some(ruff::flag(key, value).map(|on| self.format_on_save = Some(on))),
            "canonical" => Some(ruff::flag(key, value).map(|on| self.canonical = Some(on))),
            _ => ruff::read_key(&mut self.layout, key, value),
        }
    }

    fn read_patterns(
        &mut self,
        file: &ConfigFile,
        folder: &Path,
        key: &str,
        patterns: &[Spanned<DeValue>],
    ) -> Patterns {
        let mut valid = Patterns::default();
        let mut builder = GitignoreBuilder::new(folder);
        for item in patterns {
            let fault = match item.get_ref().as_str().map(|pattern| (pattern, builder.add_line(None, pattern))) {
                Some((pattern, Ok(_))) => {
                    valid.patterns.push(pattern.to_owned());
                    continue;
                }
                Some((_, Err(error))) => format!("`{key}`: {error}"),
                None => format!("each pattern in `{key}` must be a string"),
            };
            self.faults.push(file.problem(item.span().start, fault));
        }
        match builder.build() {
            Ok(matcher) => valid.matcher = Some(matcher),
            Err(error) => self.faults.push(file.problem(0, format!("`{key}`: {error}"))),
        }
        valid
    }
}

/// The message for a code that names no rule.
pub fn unknown_rule(code: &str, rule_codes: &[&str]) -> String {
    match near_miss(code, rule_codes.iter().copied()) {
        Some(near) => format!("unknown rule `{code}`; did you mean `{near}`?"),
        None => format!("unknown rule `{code}`; `scenelens rule` lists the rules"),
    }
}
