//! Values as text: Python's `repr`, `str` and `format`.

use std::fmt::{self, Display, Formatter, Write};

use super::Value;

/// The value as Python source, with `?` for what is unknown.
impl Display for Value {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Value::None => out.write_str("None"),
            Value::Bool(flag) => out.write_str(if *flag { "True" } else { "False" }),
            Value::Int(number) => write!(out, "{number}"),
            Value::Float(number) => out.write_str(&float(*number)),
            Value::Str(text) => quote(out, text),
            Value::Path(path) => write!(out, "Path({})", Value::Str(path.to_string_lossy().into())),
            Value::Range(range) => write!(out, "range({}, {}, {})", range.start, range.stop, range.step),
            Value::Vector(vector) => {
                write!(out, "Vec{}({})", vector.dimension, joined(vector.iter().map(|c| float(*c))))
            }
            Value::Quat(quat) => write!(out, "Quat({})", joined(quat.iter().map(|component| float(*component)))),
            Value::Enum(enumeration, index) => {
                write!(out, "{}.{}", enumeration.name, enumeration.members[*index as usize].0)
            }
            Value::Tuple(items) if items.len() == 1 => write!(out, "({},)", items[0]),
            Value::Tuple(items) => write!(out, "({})", joined(items.iter())),
            Value::List(items) => write!(out, "[{}]", joined(items.iter())),
            Value::Set(items) if items.is_empty() => out.write_str("set()"),
            Value::Set(items) => write!(out, "{{{}}}", joined(items.iter())),
            Value::Dict(dict) => {
                write!(
                    out,
                    "{{{}}}",
                    joined(dict.entries.iter().map(|entry| format!("{}: {}", entry.key, entry.value)))
                )
            }
            Value::Record(class, arguments) => {
                let keyword =
                    |entry: &super::DictEntry| format!("{}={}", entry.key.as_str().map_or("?", |key| key), entry.value);
                write!(out, "{}({})", class.name, joined(arguments.entries.iter().map(keyword)))
            }
            Value::Class(class) => out.write_str(&class.name),
            Value::Function(function) => out.write_str(&function.name),
            Value::Method(method) => out.write_str(&method.function.name),
            Value::External(name) => out.write_str(name),
            Value::Object(_) => out.write_str("<object>"),
            _ => out.write_str("?"),
        }
    }
}

impl Value {
    /// The value's type in words, such as "a string".
    pub fn type_in_words(&self) -> String {
        let words = match self {
            Value::None => "None",
            Value::Bool(_) => "a bool",
            Value::Int(_) => "an int",
            Value::Float(_) => "a float",
            Value::Str(_) => "a string",
            Value::Path(_) => "a Path",
            Value::Vector(vector) => return format!("a Vec{}", vector.dimension),
            Value::Quat(_) => "a Quat",
            Value::Enum(enumeration, _) => return format!("a member of {}", enumeration.name),
            Value::Tuple(items) => return format!("a tuple of {}", items.len()),
            Value::List(items) => return format!("a list of {}", items.len()),
            Value::Set(_) => "a set",
            Value::Dict(_) => "a dict",
            Value::Record(class, _) => return format!("an instance of {}", class.name),
            Value::Class(_) => "a class",
            Value::Function(_) | Value::Method(_) | Value::Native(_) => "a function",
            Value::Signal(_) => "a signal",
            _ => "an object",
        };
        words.to_owned()
    }
}

fn joined(items: impl Iterator<Item = impl Display>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn quote(out: &mut Formatter<'_>, text: &str) -> fmt::Result {
    let quote = if text.matches('"').count() > text.matches('\'').count() { '\'' } else { '"' };
    out.write_char(quote)?;
    for letter in text.chars() {
        match letter {
            '\n' => out.write_str("\\n")?,
            '\r' => out.write_str("\\r")?,
            '\t' => out.write_str("\\t")?,
            '\u{2028}' | '\u{2029}' => write!(out, "\\u{:04x}", letter as u32)?,
            _ if letter == '\\' || letter == quote => write!(out, "\\{letter}")?,
            _ if letter.is_control() => write!(out, "\\x{:02x}", letter as u32)?,
            _ => out.write_char(letter)?,
        }
    }
    out.write_char(quote)
}

/// The shortest digits that read back as the same number, in Python's notation.
fn float(number: impl fmt::LowerExp + Display) -> String {
    let scientific = format!("{number:e}");
    let Some((digits, exponent)) = scientific.split_once('e') else { return scientific.to_lowercase() };
    match exponent.parse::<i32>().unwrap_or(0) {
        -4..16 => {
            let plain = number.to_string();
            if plain.contains('.') { plain } else { plain + ".0" }
        }
        exponent => format!("{digits}e{exponent:+03}"),
    }
}

/// Python's `str(value)`.
pub(crate) fn to_text(value: &Value) -> Option<String> {
    match value.plain() {
        Value::Str(text) => Some(text.to_string()),
        Value::Path(path) => path.to_str().map(str::to_owned),
        scalar @ (Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_)) => Some(scalar.to_string()),
        _ => None,
    }
}

/// Python's `format(value, specification)`, for `[[fill]align][+][0][width][.precision][dfsx]`.
pub(crate) fn format(value: &Value, specification: &str) -> Option<String> {
    if specification.is_empty() {
        return to_text(value);
    }
    let mut letters = specification.chars();
    let (mut fill, mut align, rest) = match (letters.next(), letters.next()) {
        (Some(fill), Some(align @ ('<' | '>' | '^'))) => (Some(fill), Some(align), letters.as_str()),
        (Some(align @ ('<' | '>' | '^')), _) => (None, Some(align), &specification[1..]),
        _ => (None, None, specification),
    };
    let (plus, rest) = rest.strip_prefix('+').map_or((false, rest), |rest| (true, rest));
    let (rest, kind) = rest.strip_suffix(['d', 'f', 's', 'x']).map_or((rest, ""), |head| (head, &rest[head.len()..]));
    let (width, precision) = rest.split_once('.').map_or((rest, None), |(width, precision)| (width, Some(precision)));
    let is_text = value.as_str().is_some();
    if width.starts_with('0') {
        fill.get_or_insert('0');
        align.get_or_insert(if is_text { '<' } else { '=' });
    }
    let width = if width.is_empty() { 0 } else { usize::from(width.parse::<u8>().ok()?) };
    let body = match (value.plain(), kind, precision) {
        (Value::Str(text), "" | "s", None) if !plus => text.to_string(),
        (Value::Int(number), "" | "d", None) => number.to_string(),
        (Value::Int(number @ 0..), "x", None) => format!("{number:x}"),
        (Value::Int(_) | Value::Float(_), "f", _) => {
            let digits = usize::from(precision.map_or(Some(6), |digits| digits.parse::<u8>().ok())?);
            format!("{:.digits$}", value.as_number().filter(|number| number.is_finite())?)
        }
        _ => return None,
    };
    let (sign, body) = match body.strip_prefix('-') {
        Some(digits) if !is_text => ("-", digits),
        _ => (if plus { "+" } else { "" }, body.as_str()),
    };
    let missing = width.saturating_sub(sign.len() + body.chars().count());
    let padding = |count: usize| fill.unwrap_or(' ').to_string().repeat(count);
    Some(match align.unwrap_or(if is_text { '<' } else { '>' }) {
        '<' => format!("{sign}{body}{}", padding(missing)),
        '^' => format!("{}{sign}{body}{}", padding(missing / 2), padding(missing - missing / 2)),
        '=' => format!("{sign}{}{body}", padding(missing)),
        _ => format!("{}{sign}{body}", padding(missing)),
    })
}

/// Python's `template % operand`, for `%s`, `%d` and `%f` with a width and precision.
pub(crate) fn percent(template: &str, operand: &Value) -> Option<String> {
    let mut operands =
        if let Value::Tuple(items) = operand { items.iter() } else { std::slice::from_ref(operand).iter() };
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, field)) = rest.split_once('%') {
        let (flags, after) = field.split_at(field.find(|letter: char| !letter.is_ascii_digit() && letter != '.')?);
        text += before;
        text += &match after.chars().next()? {
            '%' if flags.is_empty() => "%".to_owned(),
            's' if flags.is_empty() => to_text(operands.next()?)?,
            kind @ ('d' | 'f') => format(operands.next()?, &format!("{flags}{kind}"))?,
            _ => return None,
        };
        rest = &after[1..];
    }
    operands.next().is_none().then(|| text + rest)
}
