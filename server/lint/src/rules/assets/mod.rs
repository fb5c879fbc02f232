//! The rules on assets.

use files::{FileId, ReadError, Settings};
use model::Session;

use crate::diagnostic::Diagnostic;
use crate::rule::Rule;

pub(super) static RULES: &[&Rule] = &[];

pub(crate) fn check(_: &Session, _: FileId, _: &Settings, _: usize) -> Result<Vec<Diagnostic>, ReadError> {
    Ok(Vec::new())
}
