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
            Value::Float(number) => out.write_str(&Value::float_repr(*number)),
            Value::Str(text) => Value::write_quoted(out, text, is_plainly_printable),
            Value::Path(path) => write!(out, "Path({})", Value::Str(path.to_string_lossy().into())),
            Value::Range(range) => write!(out, "range({}, {}, {})", range.start, range.stop, range.step),
            Value::Vector(vector) => {
                write!(out, "Vec{}({})", vector.dimension, joined(vector.iter().map(|c| Value::float_repr(*c))))
            }
            Value::Quat(quat) => write!(out, "Quat({})", joined(quat.iter().map(|c| Value::float_repr(*c)))),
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

fn joined(items: impl Iterator<Item = impl Display>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn is_plainly_printable(letter: char) -> bool {
    !letter.is_control() && !matches!(letter, '\u{2028}' | '\u{2029}')
}

impl Value {
    /// A string literal, in double quotes unless they need more escapes than single ones.
    pub fn write_quoted(out: &mut impl Write, text: &str, is_printable: fn(char) -> bool) -> fmt::Result {
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')) {
            return ["\"", text, "\""].into_iter().try_for_each(|part| out.write_str(part));
        }
        let quote = if text.matches('"').count() > text.matches('\'').count() { '\'' } else { '"' };
        out.write_char(quote)?;
        for letter in text.chars() {
            match (letter, letter as u32) {
                ('\n', _) => out.write_str("\\n")?,
                ('\r', _) => out.write_str("\\r")?,
                ('\t', _) => out.write_str("\\t")?,
                _ if letter == '\\' || letter == quote => write!(out, "\\{letter}")?,
                _ if matches!(letter, ' '..='~') || is_printable(letter) => out.write_char(letter)?,
                (_, code @ ..0x100) => write!(out, "\\x{code:02x}")?,
                (_, code @ ..0x1_0000) => write!(out, "\\u{code:04x}")?,
                (_, code) => write!(out, "\\U{code:08x}")?,
            }
        }
        out.write_char(quote)
    }

    /// The shortest digits that read back as the same `f32` or `f64`, in Python's notation.
    pub fn float_repr<F: Copy + PartialEq + fmt::LowerExp + std::str::FromStr>(number: F) -> String {
        let mut scientific = format!("{number:e}");
        let Some(end) = scientific.find('e') else { return scientific.to_lowercase() };
        // Halfway between two such spellings, Rust takes the upper and Python the even one.
        if end > 6 && scientific.as_bytes()[end - 1] % 2 == 1 {
            let places = end - scientific.find('.').map_or(end, |point| point + 1);
            let even = format!("{number:.places$e}");
            if even.parse().is_ok_and(|read: F| read == number) {
                scientific = even;
            }
        }
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
        let exponent: i32 = exponent.parse().unwrap_or(0);
        if !(-4..16).contains(&exponent) {
            return format!("{mantissa}e{exponent:+03}");
        }
        let mut plain = String::with_capacity(24);
        plain.extend(mantissa.starts_with('-').then_some('-'));
        let mut digits = mantissa.chars().filter(char::is_ascii_digit);
        if exponent < 0 {
            plain += &"0.000"[..(1 - exponent) as usize];
        } else {
            plain.extend((0..=exponent).map(|_| digits.next().unwrap_or('0')));
            plain.extend(['.', digits.next().unwrap_or('0')]);
        }
        plain.extend(digits);
        plain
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
