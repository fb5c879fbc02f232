//! The name of something in a library.

use std::sync::Arc;

/// Such as `math.sin`. It is not a `Name`, since a second variant of that size would make every value a third larger.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dotted(Arc<str>);

impl Dotted {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<T: Into<Arc<str>>> From<T> for Dotted {
    fn from(name: T) -> Dotted {
        Dotted(name.into())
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
        *self.0 == *other
    }
}

impl std::fmt::Display for Dotted {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self)
    }
}
