//! What settings files and project files share: TOML with positions, and the problems found in it.

use std::fmt;
use std::path::{Path, PathBuf};

use toml::de::DeTable;

use crate::content::{Content, ReadError};

/// A fault in a settings or project file. Projects that share the file hold equal problems, so a set removes repeats.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Problem {
    pub path: PathBuf,
    /// 1-based; `None` when the file could not be read.
    pub line: Option<u32>,
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.path.display(), self.message),
            None => write!(f, "{}: {}", self.path.display(), self.message),
        }
    }
}

/// The candidate that `word` most likely misspells, if any is close.
pub fn near_miss<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let length = word.chars().count();
    let allowed = (length / 3).max(1);
    candidates
        .into_iter()
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

pub(crate) struct ConfigFile<'a> {
    pub path: &'a Path,
    text: Result<std::sync::Arc<str>, ReadError>,
}

impl<'a> ConfigFile<'a> {
    pub fn read(path: &'a Path) -> Self {
        ConfigFile { path, text: Content::read(path).map(|content| content.text) }
    }

    pub fn with_text(path: &'a Path, text: &str) -> Self {
        ConfigFile { path, text: Ok(text.into()) }
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.text.as_ref().is_ok_and(|text| text.contains(word))
    }

    pub fn parse(&self) -> Result<DeTable<'_>, Problem> {
        let text = self.text.as_ref().map_err(|error| Problem {
            path: self.path.to_owned(),
            line: None,
            message: error.to_string(),
        })?;
        DeTable::parse(text).map(|table| table.into_inner()).map_err(|error| {
            self.problem(error.span().map_or(0, |span| span.start), format!("invalid TOML: {}", error.message()))
        })
    }

    pub fn problem(&self, offset: usize, message: String) -> Problem {
        Problem { path: self.path.to_owned(), line: self.line(offset), message }
    }

    pub fn line(&self, offset: usize) -> Option<u32> {
        let before = self.text.as_ref().ok()?.as_bytes().get(..offset)?;
        Some(memchr::memchr_iter(b'\n', before).count() as u32 + 1)
    }
}
