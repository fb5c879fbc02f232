//! The `[input]` table: what each binding is, which actions it names, and what the engine refuses.

use rustc_hash::FxHashMap;
use syntax::{Edit, Span};

use crate::controls::{self, Control, Misspelling};
use crate::data::{Entry, Item, Value};
use crate::schema::{Setting, Shape, setting};

/// The keys of a binding that is written as a table.
pub const FIELDS: Shape = Shape::Closed(&[
    setting("key", Shape::Text, "", "A key, or keys joined by `+`."),
    setting("control", Shape::Text, "", "A control, as `device:name`."),
    setting("held", Shape::TextList, "[]", "The keys and buttons that must be down as well."),
    setting("exact", Shape::Flag, "", "Whether another modifier that is down stops the binding."),
    setting("deadzone", Shape::Fraction, "", "Movement below this counts for nothing."),
    setting("scale", Shape::Number, "1.0", "A factor for the value, other than 0."),
    setting("per_second", Shape::Number, "", "Turns a held control into a rate."),
    setting("name", Shape::NonEmptyText, "", "Another action of `[input]`, whose bindings are taken."),
    setting("low", Shape::Text, "", "The negative side of an axis. It goes with `high`."),
    setting("high", Shape::Text, "", "The positive side of an axis. It goes with `low`."),
    setting("up", Shape::Text, "", DIRECTION),
    setting("down", Shape::Text, "", DIRECTION),
    setting("left", Shape::Text, "", DIRECTION),
    setting("right", Shape::Text, "", DIRECTION),
]);
const DIRECTION: &str = "One direction of a stick. `up`, `down`, `left` and `right` go together.";
pub const SIDES: [&str; 2] = ["low", "high"];
pub const DIRECTIONS: [&str; 4] = ["up", "down", "left", "right"];

#[derive(Debug, Default)]
pub struct Bindings {
    pub faults: Vec<Fault>,
    /// Each `{name = "…"}`, by position.
    pub references: Vec<Reference>,
}

#[derive(Debug)]
pub struct Fault {
    pub span: Span,
    pub message: String,
    /// What could be written in `span` instead. The reader of a fault picks the likely ones.
    pub candidates: Vec<String>,
    /// The one thing that was meant, with its title.
    pub repair: Option<(String, Vec<Edit>)>,
}

#[derive(Debug)]
pub struct Reference {
    pub name: String,
    /// With its quotes.
    pub span: Span,
    /// Without them, unless it has escapes.
    inside: Option<Span>,
    /// The index of the action that holds it.
    owner: usize,
    /// It is one side or direction of a binding, rather than a whole one.
    is_part: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Control,
    /// Only a device's own axis can be a part of another binding.
    Axis {
        is_whole: bool,
    },
    Stick,
    Reference,
}

/// What an action's bindings come to.
#[derive(Clone, Copy, Default)]
struct Sum {
    controls: u32,
    has_axis: bool,
    has_stick: bool,
    /// It has been reported, or rests on an action that has.
    is_faulty: bool,
}

impl Sum {
    fn add(&mut self, other: Sum) {
        self.controls = self.controls.saturating_add(other.controls);
        self.has_axis |= other.has_axis;
        self.has_stick |= other.has_stick;
        self.is_faulty |= other.is_faulty;
    }
}

impl Fault {
    fn new(span: Span, message: impl Into<String>) -> Fault {
        Fault { span, message: message.into(), candidates: Vec::new(), repair: None }
    }
}

struct Reader<'a> {
    actions: &'a [Entry],
    indices: FxHashMap<&'a str, usize>,
    owner: usize,
    found: Bindings,
}

pub(crate) fn read(input: &Item) -> Bindings {
    let actions = input.entries();
    let indices = actions.iter().enumerate().map(|(index, action)| (action.key.as_str(), index)).collect();
    let mut reader = Reader { actions, indices, owner: 0, found: Bindings::default() };
    let sums = (0..actions.len()).map(|owner| reader.action(owner)).collect();
    reader.resolve(sums);
    reader.found
}

impl Reader<'_> {
    fn action(&mut self, owner: usize) -> Sum {
        self.owner = owner;
        let Entry { key, key_span, item } = &self.actions[owner];
        let before = self.found.faults.len();
        let mut sum = Sum::default();
        if key.is_empty() {
            self.found.faults.push(Fault::new(*key_span, "An action needs a name."));
        }
        if item.list().is_none() {
            let message = format!("An action's bindings must be a list, not {}.", item.kind());
            let is_written_inline = item.span.start > key_span.end;
            let mut fault = Fault::new(if is_written_inline { item.span } else { *key_span }, message);
            if is_written_inline && self.source(item, false).is_ok() {
                let insert = |at, text: &str| Edit { span: Span::new(at, at), text: text.into() };
                let edits = vec![insert(item.span.start, "["), insert(item.span.end, "]")];
                fault.repair = Some(("Put it in a list".into(), edits));
            }
            self.found.faults.push(fault);
        }
        for binding in item.list().unwrap_or_default() {
            match self.source(binding, false) {
                Ok(Source::Control) => sum.controls += 1,
                Ok(Source::Axis { .. }) => sum.has_axis = true,
                Ok(Source::Stick) => sum.has_stick = true,
                Ok(Source::Reference) => {}
                Err(fault) => self.found.faults.push(fault),
            }
        }
        Sum { is_faulty: self.found.faults.len() > before, ..sum }
    }

    fn source(&mut self, item: &Item, is_part: bool) -> Result<Source, Fault> {
        if let Some(text) = item.text() {
            return control(item, controls::read).map(source_of).map_err(|fault| {
                if self.indices.get(text).is_none_or(|index| *index == self.owner) {
                    return fault;
                }
                let reference = format!("{{ name = {} }}", crate::toml::quoted(text));
                let message = format!("A string here is a control. The action `{text}` is written `{reference}`.");
                let title = format!("Change to `{reference}`");
                Fault {
                    repair: Some((title, vec![Edit { span: item.span, text: reference }])),
                    ..Fault::new(item.span, message)
                }
            });
        }
        if !item.is_table() {
            return Err(Fault::new(item.span, format!("A binding is a string or a table, not {}.", item.kind())));
        }
        if let Some(entry) = item.entries().iter().find(|entry| FIELDS.get(&entry.key).is_none()) {
            return Err(unknown_field(item, entry));
        }
        let has_any = |keys: &[&str]| keys.iter().any(|key| item.get(key).is_some());
        if let Some(name) = item.get("name") {
            only(item, &["name"], "`name` stands alone")?;
            check(item, "name")?;
            let (span, text) = (name.span, name.text().unwrap_or_default());
            let (inside, owner) = (name.part(0..text.len()), self.owner);
            self.found.references.push(Reference { name: text.to_owned(), span, inside, owner, is_part });
            Ok(Source::Reference)
        } else if has_any(&DIRECTIONS) {
            self.parts(item, &DIRECTIONS).map(|()| Source::Stick)
        } else if has_any(&SIDES) {
            self.parts(item, &SIDES).map(|()| Source::Axis { is_whole: false })
        } else {
            single(item)
        }
    }

    fn parts(&mut self, table: &Item, keys: &[&str]) -> Result<(), Fault> {
        let names = format!("`{}`", keys.join("`, `"));
        only(table, &[keys, &["deadzone"]].concat(), &format!("only `deadzone` goes with {names}"))?;
        for key in keys {
            let lacks = || Fault::new(table.span, format!("This binding lacks `{key}`. It needs all of {names}."));
            let part = table.get(key).ok_or_else(lacks)?;
            if matches!(self.source(part, true)?, Source::Stick | Source::Axis { is_whole: false }) {
                return Err(Fault::new(part.span, format!("`{key}` must be one control, or the name of one action.")));
            }
        }
        check(table, "deadzone")
    }

    /// Adds to each action those that it names, depth first and without recursion, since a chain may be long.
    fn resolve(&mut self, mut sums: Vec<Sum>) {
        let Bindings { faults, references } = &mut self.found;
        let mut pending = vec![Vec::new(); sums.len()];
        references.iter().rev().for_each(|reference| pending[reference.owner].push(reference));
        let (mut is_started, mut is_done) = (vec![false; sums.len()], vec![false; sums.len()]);
        let mut stack: Vec<usize> = (0..sums.len()).rev().collect();
        while let Some(&action) = stack.last() {
            is_started[action] = true;
            let Some(&reference) = pending[action].last() else {
                let (sum, entry) = (&mut sums[action], &self.actions[action]);
                if !sum.is_faulty && sum.has_stick && (sum.has_axis || sum.controls > 0) {
                    let message = "This action mixes a binding of two axes with one that has no direction.";
                    faults.push(Fault::new(entry.key_span, message));
                    sum.is_faulty = true;
                }
                is_done[action] = true;
                stack.pop();
                continue;
            };
            let Reference { name, span, inside, is_part, .. } = reference;
            let fault = match self.indices.get(name.as_str()) {
                Some(&named) if !is_started[named] => {
                    stack.push(named);
                    continue;
                }
                Some(&named) if !is_done[named] => {
                    Some(Fault::new(*span, format!("`{name}` leads back to this action.")))
                }
                Some(&named) => {
                    let named = sums[named];
                    sums[action].add(if *is_part {
                        Sum { is_faulty: named.is_faulty, ..Sum::default() }
                    } else {
                        named
                    });
                    let is_one_control = named.controls == 1 && !named.has_axis && !named.has_stick;
                    (*is_part && !named.is_faulty && !is_one_control).then(|| {
                        Fault::new(*span, format!("To stand here, `{name}` must be bound to exactly one control."))
                    })
                }
                None => {
                    let others = self.actions.iter().enumerate().filter(|(index, _)| *index != action);
                    let others = others.take(if inside.is_some() { MAX_CANDIDATES } else { 0 });
                    let message = format!("`[input]` has no action called `{name}`, and can name only its own.");
                    let candidates = others.map(|(_, other)| other.key.clone()).collect();
                    Some(Fault { candidates, ..Fault::new(inside.unwrap_or(*span), message) })
                }
            };
            sums[action].is_faulty |= fault.is_some();
            faults.extend(fault);
            pending[action].pop();
        }
    }
}

/// Keeps the cost linear however many actions there are.
const MAX_CANDIDATES: usize = 200;

fn source_of(control: Control) -> Source {
    match control {
        Control::Axis => Source::Axis { is_whole: true },
        Control::Motion => Source::Axis { is_whole: false },
        Control::Stick => Source::Stick,
        Control::Key | Control::Combination | Control::Button | Control::HalfAxis => Source::Control,
    }
}

fn control(item: &Item, read: fn(&str) -> Result<Control, Misspelling>) -> Result<Control, Fault> {
    read(item.text().unwrap_or_default()).map_err(|Misspelling { part, message, candidates }| {
        match item.part(part).filter(|span| !span.is_empty()) {
            Some(span) => Fault { candidates, ..Fault::new(span, message) },
            None => Fault::new(item.span, message),
        }
    })
}

/// A table with `key` or `control`.
fn single(table: &Item) -> Result<Source, Fault> {
    let source = match (table.entry("key"), table.entry("control")) {
        // The engine turns the value into a string first.
        (Some(key), None) if matches!(key.item.value, Value::Integer(0.0..=9.0)) => Source::Control,
        (Some(entry), None) | (None, Some(entry)) => {
            check(table, &entry.key)?;
            let control = control(&entry.item, controls::read)?;
            let wanted = if matches!(control, Control::Key | Control::Combination) { "key" } else { "control" };
            if entry.key != wanted {
                let repair =
                    (format!("Change to `{wanted}`"), vec![Edit { span: entry.key_span, text: wanted.into() }]);
                let message = format!("This is {}, so it goes under `{wanted}`.", control.description());
                return Err(Fault { repair: Some(repair), ..Fault::new(entry.item.span, message) });
            }
            source_of(control)
        }
        _ => return Err(Fault::new(table.span, "A binding has either `key` or `control`.")),
    };
    if source != Source::Control {
        only(table, &["control", "deadzone", "scale", "per_second"], "the control is a whole axis or stick")?;
    }
    ["deadzone", "scale", "per_second", "held", "exact"].into_iter().try_for_each(|key| check(table, key))?;
    for held in table.get("held").and_then(Item::list).unwrap_or_default() {
        let control = control(held, controls::read_held)?;
        if !matches!(control, Control::Key | Control::Button) {
            return Err(Fault::new(
                held.span,
                format!("Only one key or button can be held, not {}.", control.description()),
            ));
        }
    }
    Ok(source)
}

fn check(table: &Item, key: &str) -> Result<(), Fault> {
    let (Some(item), Some(Setting { shape, .. })) = (table.get(key), FIELDS.get(key)) else { return Ok(()) };
    if !shape.accepts(item) || matches!((shape, &item.value), (Shape::Number, Value::Flag(_))) {
        return Err(Fault::new(item.span, format!("`{key}` must be {}.", shape.description())));
    }
    if key == "scale" && item.number() == Some(0.0) {
        return Err(Fault::new(item.span, "`scale` cannot be 0."));
    }
    Ok(())
}

fn only(table: &Item, allowed: &[&str], reason: &str) -> Result<(), Fault> {
    match table.entries().iter().find(|entry| !allowed.contains(&entry.key.as_str())) {
        Some(entry) => Err(Fault::new(entry.key_span, format!("`{}` is refused here: {reason}.", entry.key))),
        None => Ok(()),
    }
}

fn unknown_field(table: &Item, entry: &Entry) -> Fault {
    let key = &entry.key;
    let advice = match key.as_str() {
        "ctrl" | "shift" | "alt" | "meta" => format!(" Write `held = [\"{key}\"]`."),
        "mouse" => " Write `control = \"mouse:…\"`.".into(),
        "joy_button" | "joy_axis" => " Write `control = \"controller:…\"`.".into(),
        _ => String::new(),
    };
    let unused = FIELDS.settings().iter().filter(|field| advice.is_empty() && table.get(field.key).is_none());
    let candidates = unused.map(|field| field.key.to_owned()).collect();
    Fault { candidates, ..Fault::new(entry.key_span, format!("A binding has no `{key}`.{advice}")) }
}
