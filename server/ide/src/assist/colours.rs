//! Swatches beside literal colours, and what a picker writes over them.

use files::FileId;
use model::{Hook, PropertyKind, Role, Session, Value};
use syntax::Span;
use syntax::ast::{Argument, ArgumentKind, Expr, ExprKind, Name};

use super::keywords::rounded;
use super::scope::{Holder, Place, Scope, given_values};

pub struct Swatch {
    pub span: Span,
    /// Red, green, blue and alpha, from 0 to 1.
    pub channels: [f64; 4],
    form: Form,
    /// The absolute span of each number.
    numbers: Vec<Span>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Fractions { has_alpha: bool },
    Bytes,
    Hex,
}

/// In order.
pub fn swatches(session: &Session, file: FileId) -> Vec<Swatch> {
    let Some(scope) = Scope::of(session, file) else { return Vec::new() };
    (0..scope.document().statements().len() as u32).flat_map(|row| in_row(&scope, row)).collect()
}

/// The text that makes the swatch at exactly this span show these channels. A channel that stays keeps its digits.
pub fn recolour(session: &Session, file: FileId, span: Span, channels: [f64; 4]) -> Option<String> {
    let scope = Scope::of(session, file).filter(|_| channels.iter().all(|channel| channel.is_finite()))?;
    let document = scope.document();
    let swatch = in_row(&scope, document.statement_at(span.start)?).into_iter().find(|it| it.span == span)?;
    let channels = channels.map(|channel| channel.clamp(0.0, 1.0));
    let byte = |channel: f64| (channel * 255.0).round() as u8;
    let is_opaque = byte(channels[3]) == u8::MAX;
    let spelt = |channel: f64| match (swatch.form, rounded(channel, 3)) {
        (Form::Bytes, _) => byte(channel).to_string(),
        (_, whole) if !whole.contains('.') => whole + ".0",
        (_, fraction) => fraction,
    };
    let mut text = document.slice(span).into_owned();
    if swatch.form == Form::Hex {
        let count = if is_opaque && text.trim_start_matches('#').len() == 6 { 3 } else { 4 };
        let digits: String = channels[..count].iter().map(|channel| format!("{:02x}", byte(*channel))).collect();
        let digits = if text.contains(char::is_uppercase) { digits.to_uppercase() } else { digits };
        return Some(format!("{}{digits}", if text.starts_with('#') { "#" } else { "" }));
    }
    let has_alpha = swatch.form != Form::Fractions { has_alpha: false };
    if has_alpha && !is_opaque && swatch.numbers.len() == 3 {
        text.insert_str((swatch.numbers[2].end - span.start) as usize, &format!(", {}", spelt(channels[3])));
    }
    for (index, number) in swatch.numbers.iter().enumerate().take(if has_alpha { 4 } else { 3 }).rev() {
        // A picker works in bytes, and may round either way.
        if (channels[index] - swatch.channels[index]).abs() * 255.0 > 0.51 {
            let place = Span::new(number.start - span.start, number.end - span.start);
            text.replace_range(place.range(), &spelt(channels[index]));
        }
    }
    Some(text)
}

fn in_row(scope: &Scope, row: u32) -> Vec<Swatch> {
    let (place, mut swatches) = (scope.place(row), Vec::new());
    given_values(scope.kind(row), &mut |holder, name, value| {
        if let ExprKind::Tuple(items) | ExprKind::List(items) = &value.kind
            && channels(items.iter(), 1.0).is_some()
            && let Some(has_alpha) = takes_colour(scope, place, holder, name)
        {
            swatches.extend(literal(scope, row, value.span, items.iter(), Form::Fractions { has_alpha }));
        }
    });
    scope.kind(row).walk(&mut |expr| swatches.extend(colour_call(scope, place, expr)));
    swatches.sort_by_key(|swatch| swatch.span);
    swatches.dedup_by_key(|swatch| swatch.span);
    swatches
}

/// Whether a fourth number would be its alpha, if it takes a colour at all.
fn takes_colour(scope: &Scope, place: Place, holder: Holder, name: &Name) -> Option<bool> {
    let is_named_so = name == "colour" || name.ends_with("_colour");
    if let Some(node) = scope.holder(place, holder) {
        return match node.class.member(name).map(|(_, member)| &member.value) {
            Some(Value::Property(property)) if property.kind == PropertyKind::Colour => Some(true),
            Some(Value::Property(property)) if property.kind == PropertyKind::OpaqueColour => Some(false),
            Some(Value::Record(class, _)) => class.extends("ThemeColour").then_some(true),
            _ => is_named_so.then_some(true),
        };
    }
    let Holder::Callee(callee) = holder else { return None };
    let is_engines = || matches!(scope.value(place, callee), Some(Value::Class(class)) if class.is_engine());
    let is_drawing = || {
        let (_, hook) = scope.functions(place).next()?;
        let is_hook = matches!(Hook::named(&hook.name.name)?, Hook::Draw | Hook::Draw3d);
        let is_canvas = *callee.as_attribute()?.value.as_name()? == hook.parameters.get(1)?.name.name;
        scope.class_around(place).filter(|_| is_hook && is_canvas)
    };
    // A material's fourth emissive number is a strength.
    (is_named_so && (is_engines() || is_drawing().is_some())).then_some(name != "emissive_colour")
}

/// `Colour((…))`, `Colour.rgba(…)`, `Colour.from_rgb255(…)` and `Colour.hex("…")`.
fn colour_call(scope: &Scope, place: Place, expr: &Expr) -> Option<Swatch> {
    let call = expr.as_call()?;
    let first = &call.arguments.first()?.value;
    let is_colour = |class: &Expr| matches!(scope.value(place, class), Some(Value::Class(it)) if it.role == Role::Property(PropertyKind::Colour));
    let has_keyword =
        |argument: &Argument, name: &str| matches!(&argument.kind, ArgumentKind::Keyword(it) if it == name);
    if let ExprKind::Tuple(items) = &first.kind {
        let is_default =
            call.arguments[0].kind == ArgumentKind::Positional || has_keyword(&call.arguments[0], "default");
        let is_opaque =
            |argument: &Argument| has_keyword(argument, "has_alpha") && argument.value.kind != ExprKind::Bool(true);
        let form = Form::Fractions { has_alpha: !call.arguments.iter().any(is_opaque) };
        return literal(scope, place.row, first.span, items.iter(), form)
            .filter(|_| is_default && is_colour(&call.function));
    }
    let callee = call.function.as_attribute()?;
    let form = match callee.name.name.as_str() {
        "rgba" => Form::Fractions { has_alpha: true },
        "from_rgb255" => Form::Bytes,
        "hex" => Form::Hex,
        _ => return None,
    };
    if call.arguments.iter().any(|argument| argument.kind != ArgumentKind::Positional) || !is_colour(&callee.value) {
        return None;
    }
    if form != Form::Hex {
        return literal(scope, place.row, expr.span, call.arguments.iter().map(|argument| &argument.value), form);
    }
    let text = first.as_str().filter(|text| text.len() + 2 == first.span.len() as usize)?;
    let digits = text.strip_prefix('#').unwrap_or(text);
    if !matches!(digits.len(), 6 | 8) || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    let byte = |at: usize| digits.get(at..at + 2).and_then(|pair| u8::from_str_radix(pair, 16).ok());
    let channels = [0, 2, 4, 6].map(|at| f64::from(byte(at).unwrap_or(u8::MAX)) / 255.0);
    let span = scope.document().absolute(place.row, Span::new(first.span.start + 1, first.span.end - 1));
    Some(Swatch { span, channels, form, numbers: Vec::new() })
}

fn literal<'e>(
    scope: &Scope,
    row: u32,
    span: Span,
    items: impl ExactSizeIterator<Item = &'e Expr> + Clone,
    form: Form,
) -> Option<Swatch> {
    let mut channels = channels(items.clone(), if form == Form::Bytes { 255.0 } else { 1.0 })?;
    if form == (Form::Fractions { has_alpha: false }) {
        channels[3] = 1.0;
    }
    let document = scope.document();
    let (span, numbers): (Span, Vec<Span>) =
        (document.absolute(row, span), items.map(|item| document.absolute(row, item.span)).collect());
    // An alpha could not be added after a number in brackets of its own.
    let between = document.slice(Span::new(numbers[0].end, numbers[2].start));
    (!between.contains('(')).then_some(Swatch { span, channels, form, numbers })
}

fn channels<'e>(items: impl ExactSizeIterator<Item = &'e Expr>, full: f64) -> Option<[f64; 4]> {
    let mut channels = matches!(items.len(), 3 | 4).then_some([1.0; 4])?;
    for (channel, item) in channels.iter_mut().zip(items) {
        *channel = match item.kind {
            ExprKind::Int(number) => number as f64 / full,
            ExprKind::Float(number) => number / full,
            _ => return None,
        };
    }
    channels.iter().all(|channel| *channel <= 1.0).then_some(channels)
}
