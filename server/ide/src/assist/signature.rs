//! Signature help for the constructors of nodes.

use std::ops::Range;

use files::FileId;
use model::Session;
use syntax::cursor::{Cursor, Slot, Token};

use super::help;
use super::keywords::Constructor;
use super::scope::{Place, Scope};

pub struct Signature {
    pub label: String,
    /// Where each parameter is in `label`, in bytes.
    pub parameters: Vec<Range<usize>>,
    pub active: Option<usize>,
    /// Plain text about the active parameter.
    pub help: Option<String>,
}

pub fn signature(session: &Session, file: FileId, offset: u32) -> Option<Signature> {
    let document = session.files().document(file).ok()?;
    let cursor = Cursor::at(&document, offset)?;
    let (call, scope) = (cursor.call.as_ref()?, Scope::of(session, file)?);
    let constructor = Constructor::called_by(&scope, Place { row: cursor.row, block: cursor.block }, &call.callee)?;
    let Constructor { class, called, parameters, positional } = &constructor;

    let (mut label, mut ranges) = (format!("{}(", called.name), Vec::new());
    for (index, parameter) in parameters.iter().enumerate() {
        label += if index == 0 { "" } else { ", " };
        label += if index == *positional { "*, " } else { "" };
        let start = label.len();
        label += &parameter.summary();
        ranges.push(start..label.len());
    }
    label.push(')');

    let typed = document.slice(cursor.span);
    let is_naming = cursor.token == Token::Word && cursor.slot == Slot::Argument && !typed.is_empty();
    let active = match &call.keyword {
        Some(keyword) => parameters.iter().position(|parameter| parameter.name == *keyword),
        None => (parameters.iter())
            .position(|it| is_naming && it.name.starts_with(&*typed) && !call.other_keywords.contains(&it.name))
            .or(call.position.filter(|position| position < positional)),
    };
    let help = active.and_then(|active| help::of_property(&scope, class, &parameters[active].name));
    Some(Signature { label, parameters: ranges, active, help })
}
