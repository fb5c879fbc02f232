//! Help while typing: completion, signatures, hover, inlay hints and colours.

mod answers;
mod bindings;
mod classes;
mod colours;
mod completion;
mod elsewhere;
mod help;
mod hints;
mod hover;
mod keywords;
mod markdown;
mod names;
mod scope;
mod signature;

pub use answers::{Completion, CompletionKind, Hover};
pub use colours::{Swatch, recolour, swatches};
pub(crate) use completion::narrowed;
pub use completion::{Completions, completions};
pub use hints::{Hint, hints};
pub use hover::hover;
pub(crate) use keywords::choices;
pub use markdown::{code, prose};
pub use signature::{Signature, signature};
