//! Help in stage documents, and in the scripts that they are compiled from.

use files::FileId;
use model::Session;

use crate::assist::{Completion, Hover};

pub fn completion(_: &Session, _: FileId, _: u32) -> Vec<Completion> {
    Vec::new()
}

pub fn hover(_: &Session, _: FileId, _: u32) -> Option<Hover> {
    None
}
