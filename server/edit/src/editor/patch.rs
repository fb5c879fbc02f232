//! One way to carry out an operation.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use syntax::ast::Name;
use syntax::{Document, Edit, Span, apply_edits};

use super::{Prefab, Result, State, refusal};
use crate::{imports, names, replace};

#[derive(Clone, Default)]
pub(super) struct Patch {
    /// One that lies inside another is dropped.
    pub edits: Vec<Edit>,
    /// Each a module and a name.
    pub imports: BTreeSet<(Name, Name)>,
    pub prefab: Option<Prefab>,
}

impl From<Vec<Edit>> for Patch {
    fn from(edits: Vec<Edit>) -> Patch {
        Patch { edits, ..Patch::default() }
    }
}

impl Patch {
    /// The text of a span with the edits inside it made, to be written elsewhere. The caller deletes the span.
    pub fn take(&mut self, document: &Document, span: Span) -> String {
        let local =
            |edit: Edit| replace(Span::new(edit.span.start - span.start, edit.span.end - span.start), edit.text);
        let inner: Vec<Edit> = self.edits.extract_if(.., |edit| encloses(span, edit.span)).map(local).collect();
        apply_edits(&document.slice(span), &inner)
    }

    /// Changes the state's text and files, and not what is known of them.
    pub fn apply(mut self, state: &mut State) -> Result<()> {
        self.edits.sort_by_key(|edit| (edit.span.start, !edit.span.is_empty(), std::cmp::Reverse(edit.span.end)));
        self.edits.dedup_by(|later, earlier| !later.span.is_empty() && encloses(earlier.span, later.span));
        if self.edits.windows(2).any(|pair| pair[0].span.end > pair[1].span.start) {
            return Err(refusal!("The statements that would have to change are entangled."));
        }
        let before = state.draft.document().clone();
        let mut erased = FxHashSet::<Name>::default();
        self.edits.iter().for_each(|edit| erased.extend(names::words(&before.slice(edit.span)).map(Name::from)));
        state.draft.apply(self.edits);
        for (module, name) in &self.imports {
            let document = state.draft.document();
            let opens = |row: &u32| names::is_definition(document, *row);
            let first_user = document.children(None).find(opens).unwrap_or(u32::MAX);
            state.draft.apply(vec![imports::import_name(document, module, name, first_user)]);
        }
        // What a package imports is there for other files.
        if !state.files.path(state.file).ends_with("__init__.py") {
            state.draft.apply(imports::drop_unused(state.draft.document(), |_, name| erased.contains(name)));
        }
        if state.document().first_error().is_some() {
            return Err(refusal!("The statement is written in a way that this edit would break."));
        }
        state.files = state.files.with_document(state.file, state.draft.document().clone());
        if let Some(prefab) = self.prefab {
            let file = state.files.file_id(&prefab.path);
            state.files = state.files.with_new_document(file, Arc::new(Document::new(&prefab.text)));
            state.prefabs.push((file, prefab));
        }
        Ok(())
    }
}

pub(super) fn encloses(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
