//! Proving that an object has no attribute of some name.

use std::sync::Arc;

use files::FileId;
use rustc_hash::FxHashMap;
use syntax::Document;
use syntax::ast::{Name, StatementKind};

use super::Usage;
use crate::Session;
use crate::class::Class;
use crate::source::Source;

/// Each with the text that it was read from.
#[derive(Default)]
struct Usages(FxHashMap<Source, (std::sync::Weak<Document>, Usage)>);

impl Session<'_> {
    pub(super) fn with_usage<T>(&self, file: FileId, class: &Class, read: impl FnOnce(&Usage) -> T) -> Option<T> {
        let Some(source) = class.source else {
            return self.engine(file).usage(class.module.as_deref()?, &class.name).map(read);
        };
        let (document, memo) = (self.files().document(source.file).ok()?, self.memo::<Usages>(file));
        let mut memo = memo.lock();
        if memo.0.get(&source).is_none_or(|(known, _)| known.as_ptr() != Arc::as_ptr(&document)) {
            memo.0.retain(|_, (known, _)| known.strong_count() > 0);
            memo.0.insert(source, (Arc::downgrade(&document), Usage::read(class, self)));
        }
        memo.0.get(&source).map(|(_, usage)| read(usage))
    }

    /// Whether the class's own methods assign this public attribute on `self`.
    pub fn assigns_attribute(&self, file: FileId, class: &Class, name: &str) -> bool {
        self.with_usage(file, class, |usage| usage.attributes.contains(name)) == Some(true)
    }

    /// Whether any code in the file's project may give an instance of the class this attribute.
    pub fn may_assign(&self, file: FileId, class: &Arc<Class>, name: &Name) -> bool {
        self.any_row_mentioning(file, name, |other, document, row| {
            let kind = &*document.statements()[row as usize].kind;
            let mut assigns = matches!(kind, StatementKind::Broken(_));
            kind.targets(&mut |target| {
                assigns |= target.as_attribute().is_some_and(|attribute| {
                    attribute.name.name == *name
                        && (attribute.value.as_name().is_none_or(|base| base != "self")
                            || is_in_class(class, other, document, row))
                });
            });
            // For `hasattr` and `setattr`.
            kind.walk(&mut |expr| {
                assigns |= expr.as_call().is_some_and(|call| {
                    call.function.as_name().is_some_and(|callee| callee.ends_with("attr"))
                        && call.arguments.iter().any(|argument| argument.value.as_str() == Some(name))
                });
            });
            assigns
        }) || class.mro().filter_map(|class| class.source).any(|source| {
            self.files().text(source.file).is_ok_and(|text| text.contains("setattr(self") || text.contains("__dict__"))
        })
    }
}

/// Whether the `self` of a row may be an instance of exactly this class.
pub(super) fn is_in_class(class: &Arc<Class>, file: FileId, document: &Document, row: u32) -> bool {
    let rows = document.statements();
    let mut outer = std::iter::successors(Some(row), |row| rows[*row as usize].parent);
    let header = outer.find(|row| matches!(*rows[*row as usize].kind, StatementKind::Class(_)));
    let mut sources = class.mro().filter_map(|class| class.source);
    header.is_none_or(|header| sources.any(|source| (source.file, source.statement) == (file, header)))
}
