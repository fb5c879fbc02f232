//! What completion and hover give back, for Python and for project files alike.

use syntax::{Edit, Span};

/// One thing that can be written at the cursor. The client filters and ranks by `label`.
#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// One line of plain text, such as a type and a default.
    pub detail: Option<String>,
    /// Markdown.
    pub help: Option<String>,
    /// What `text` replaces. It lies on one line and holds the cursor.
    pub span: Span,
    pub text: String,
    /// `text` in LSP's snippet syntax, for clients that have it.
    pub snippet: Option<String>,
    /// Edits elsewhere in the file, such as an import.
    pub also: Vec<Edit>,
}

impl Completion {
    /// Replaces `span` with the label itself.
    pub fn new(label: impl Into<String>, kind: CompletionKind, span: Span) -> Completion {
        let label = label.into();
        Completion { text: label.clone(), label, kind, detail: None, help: None, span, snippet: None, also: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    /// A keyword argument, or a key of a project file.
    Key,
    /// One of a fixed set of values.
    Choice,
    Node,
    Signal,
    Action,
    Group,
    Hook,
    /// A class, or a table of a project file.
    Class,
    File,
    Folder,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hover {
    pub span: Span,
    /// Users' text goes in through [`code`](super::code) or [`prose`](super::prose).
    pub markdown: String,
}
