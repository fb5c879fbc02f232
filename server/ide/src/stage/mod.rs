//! Help in stage documents, and in the scripts that they are compiled from.

mod completion;
mod hover;

use std::sync::Arc;

use files::{FileId, FileKind};
use model::Session;
use stage::script::{self, Compiled, Shot};
use stage::{Role, Stage, Word};
use syntax::Span;

pub use self::completion::completion;
pub use self::hover::hover;

/// The name at the cursor, in a document or a script.
pub(crate) struct Named {
    pub word: Word,
    /// The document that gives it its meaning.
    pub file: FileId,
    pub stage: Arc<Stage>,
    /// Where that document declares it.
    pub declared: Option<Span>,
    pub is_property: bool,
    /// It is the path of a texture's file.
    pub is_source: bool,
}

impl Named {
    pub fn at(session: &Session, file: FileId, offset: u32) -> Option<Named> {
        if session.files().kind(file) == FileKind::StageScript {
            let Slot { word, is_property, target, shot, compiled } = Slot::at(session, file, offset)?;
            let node = target.and_then(|target| shot.node(&compiled, &target.text));
            let Compiled { file, stage, .. } = compiled;
            let declared = node.map(|node| &stage.tree.nodes[node]).and_then(|node| match is_property {
                true => node.set(&word.text).map(|set| set.declared),
                false => Some(node.name.span),
            });
            return Some(Named { word, file, stage, declared, is_property, is_source: false });
        }
        let stage = stage::open(session, file).ok()?.ok()?;
        let mention = stage.mention_at(offset)?;
        let (is_property, is_source) = (matches!(mention.role, Role::Property(_)), mention.role == Role::Source);
        Some(Named { word: mention.word.clone(), declared: mention.declared, is_property, is_source, file, stage })
    }
}

/// The value of a `target` or `property` in a script whose shot has been compiled.
struct Slot {
    word: Word,
    is_property: bool,
    target: Option<Word>,
    shot: Shot,
    compiled: Compiled,
}

impl Slot {
    fn at(session: &Session, file: FileId, offset: u32) -> Option<Slot> {
        let files = session.files();
        let touched = |word: &Option<Word>| word.clone().filter(|word| word.touches(offset));
        script::shots(&files.text(file).ok()?).into_iter().find_map(|shot| {
            let (word, is_property, target) = shot.actions.iter().find_map(|action| {
                let property = touched(&action.property);
                let is_property = property.is_some();
                Some((property.or_else(|| touched(&action.target))?, is_property, action.target.clone()))
            })?;
            let compiled = shot.compiled(session, &script::documents(files, files.path(file).parent()?))?;
            Some(Slot { word, is_property, target, shot, compiled })
        })
    }
}
