//! The names that an emitted file binds and imports.

use std::ops::RangeInclusive;

use model::Class;
use unicode_general_category::{GeneralCategory as Category, get_general_category};

pub(crate) const CORE: &str = "simvx.core";

/// Python's keywords in lower case, hard and soft, and `self`.
#[rustfmt::skip]
fn is_reserved(name: &str) -> bool {
    matches!(
        name,
        "_" | "and" | "as" | "assert" | "async" | "await" | "break" | "case" | "class" | "continue" | "def" | "del"
            | "elif" | "else" | "except" | "finally" | "for" | "from" | "global" | "if" | "import" | "in" | "is"
            | "lambda" | "match" | "nonlocal" | "not" | "or" | "pass" | "raise" | "return" | "self" | "try" | "type"
            | "while" | "with" | "yield"
    )
}

/// What Python's `isdigit` accepts beyond decimal digits, such as `²` and `①`.
const OTHER_DIGITS: [RangeInclusive<u32>; 20] = [
    0xb2..=0xb3,
    0xb9..=0xb9,
    0x1369..=0x1371,
    0x19da..=0x19da,
    0x2070..=0x2070,
    0x2074..=0x2079,
    0x2080..=0x2089,
    0x2460..=0x2468,
    0x2474..=0x247c,
    0x2488..=0x2490,
    0x24ea..=0x24ea,
    0x24f5..=0x24fd,
    0x24ff..=0x24ff,
    0x2776..=0x277e,
    0x2780..=0x2788,
    0x278a..=0x2792,
    0x10a40..=0x10a43,
    0x10e60..=0x10e68,
    0x11052..=0x1105a,
    0x1f100..=0x1f10a,
];

/// The local that a scene file binds a node or texture of this name to, before any number that makes it unique.
pub fn var_name_base(name: &str) -> String {
    let mut base = if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        // Rust's Unicode is newer than Python's, and would lower letters that Python does not have.
        name.replace(|letter| get_general_category(letter) == Category::Unassigned, "\0").to_lowercase()
    };
    if base.contains([' ', '-']) {
        base = base.replace([' ', '-'], "_");
    }
    if !base.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        base.retain(|letter| letter == '_' || is_alphanumeric(letter));
    }
    if base.chars().next().is_none_or(is_digit) || is_reserved(&base) {
        base.insert_str(0, "node_");
    }
    base
}

/// Whether a local is a node's [`var_name_base`], with or without a count. The editor's save renames any other.
pub fn is_named_after(local: &str, node: &str) -> bool {
    let is_count = |count: &str| !count.is_empty() && count.bytes().all(|byte| byte.is_ascii_digit());
    // Most locals are the name in lower case, which takes no allocation to see.
    let is_lowered = local.bytes().eq(node.bytes().map(|byte| byte.to_ascii_lowercase()));
    if is_lowered && node.is_ascii() && !is_reserved(local) {
        return true;
    }
    let rest = local.strip_prefix(&var_name_base(node));
    rest.is_some_and(|rest| rest.is_empty() || rest.strip_prefix('_').is_some_and(is_count))
}

/// The module that a name in [`crate::UsedTypes`] comes from.
pub fn helper_import_module(name: &str) -> &'static str {
    if name == "Path" { "pathlib" } else { CORE }
}

/// The name by which an emitted file calls a node's class.
pub fn structural_type_name(class: &Class) -> &str {
    &class.name
}

/// Python's `isidentifier`, which keywords pass.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first))
        && name.chars().all(unicode_ident::is_xid_continue)
}

fn is_alphanumeric(letter: char) -> bool {
    if letter.is_ascii() {
        return letter.is_ascii_alphanumeric();
    }
    get_general_category(letter).abbreviation().starts_with(['L', 'N'])
}

fn is_digit(letter: char) -> bool {
    get_general_category(letter) == Category::DecimalNumber
        || OTHER_DIGITS.iter().any(|range| range.contains(&u32::from(letter)))
}

/// Python's `isprintable`: what its `repr` does not escape.
pub(crate) fn is_printable(letter: char) -> bool {
    letter == ' ' || !get_general_category(letter).abbreviation().starts_with(['C', 'Z'])
}
