//! Where a node or value was written.

use files::FileId;
use syntax::Span;

/// A place in a file that stays valid while other statements are edited.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    pub file: FileId,
    /// A row of the file's statement table.
    pub statement: u32,
    /// Relative to that statement.
    pub span: Span,
}

/// The two places of an argument or assigned value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Written {
    /// The expression itself.
    pub at: Source,
    /// The caller's argument, when the expression only hands on a parameter. Otherwise the expression again.
    pub origin: Source,
}

impl From<Source> for Written {
    fn from(at: Source) -> Written {
        Written { at, origin: at }
    }
}
