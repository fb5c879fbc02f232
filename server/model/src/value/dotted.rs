//! The name of something in a library.

use std::sync::Arc;

use syntax::ast::Name;

/// Such as `math.sin`. It is one pointer, since a second variant of a `Name`'s size would make every value a third larger.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Dotted(Arc<Name>);

impl Dotted {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<T: Into<Name>> From<T> for Dotted {
    fn from(name: T) -> Dotted {
        Dotted(Arc::new(name.into()))
    }
}

impl std::ops::Deref for Dotted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl PartialEq<str> for Dotted {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl std::fmt::Display for Dotted {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self)
    }
}
