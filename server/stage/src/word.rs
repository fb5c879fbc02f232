//! Names, with where they are written.

use syntax::Span;

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// With escapes decoded.
    pub text: Box<str>,
    /// With its quotes.
    pub span: Span,
    pub is_quoted: bool,
}

impl Word {
    pub(crate) fn quoted(text: &str, span: Span) -> Word {
        Word { text: text.into(), span, is_quoted: true }
    }

    /// Without its quotes.
    pub fn inside(&self) -> Span {
        if self.is_quoted { Span::new(self.span.start + 1, self.span.end - 1) } else { self.span }
    }

    pub fn touches(&self, offset: u32) -> bool {
        self.span.start <= offset && offset <= self.span.end
    }
}

/// A text as it stands between double quotes, in JSON or YAML.
pub fn escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}
