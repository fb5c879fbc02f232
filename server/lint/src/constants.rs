//! Module and class constants that the game changes after all.

use model::{Fault, Source, Value};

use crate::context::Context;

/// Whether the faulty value names a global or a class constant that some code in the project changes.
pub(crate) fn rests_on_changed_constant(context: &Context, fault: &Fault) -> bool {
    fault.kind.depends_on_a_value() && names_changed_constant(context, fault.source)
}

pub(crate) fn names_changed_constant(context: &Context, source: Source) -> bool {
    let text = context.document.slice(context.span(source));
    let is_changed = |name: &str| context.session.is_changed_from_outside(context.file, name);
    // With its quotes, a string's text is no global's name.
    text.split(|letter: char| !letter.is_alphanumeric() && !"_.\"'".contains(letter)).any(|dotted| {
        let mut names = dotted.split('.');
        let first = names.next().unwrap_or_default();
        match context.analysis.module().global(first) {
            Some(Value::Module(_) | Value::Class(_)) => names.any(is_changed),
            Some(_) => is_changed(first),
            None => names.filter(|name| name.starts_with(char::is_uppercase)).any(is_changed),
        }
    })
}
