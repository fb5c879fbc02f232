//! The methods of lists, dicts, strings and paths.

use std::path::Path;

use syntax::ast::Expr;

use super::Machine;
use super::arguments::Arguments;
use super::journal::Slot;
use crate::source::Written;
use crate::value::operators::{equals, position, sequence_index};
use crate::value::{DictEntry, Unknown, Value, format};

/// A container that grows past this, one item at a time, becomes unknown: each change copies it.
const MAX_GROWN_ITEMS: usize = 1024;

impl Machine<'_> {
    /// `place` is the expression that the receiver came from.
    pub(super) fn call_native(
        &mut self,
        receiver: &Value,
        method: &str,
        arguments: Arguments,
        place: Option<&Expr>,
    ) -> Value {
        if let Value::Signal(signal) = receiver {
            return self.call_signal(signal.as_deref(), method, arguments);
        }
        let contents = self.contents(receiver);
        self.spend(contents.length().unwrap_or(0));
        let plain = arguments.plain();
        let mut result = None;
        match (&contents, method, plain.as_deref()) {
            (Value::Str(text), _, Some(operands)) => result = self.string_method(text, method, operands),
            (Value::Path(path), _, Some(operands)) => result = path_method(path, method, operands),
            (Value::Str(_) | Value::Path(_), ..) => {}
            (Value::List(_) | Value::Set(_) | Value::Dict(_), "copy", _) => {
                result = Some(self.container(contents.clone()))
            }
            (Value::Dict(dict), "keys" | "values" | "items", _) if !dict.open => {
                let part = |entry: &DictEntry| match method {
                    "keys" => entry.key.clone(),
                    "values" => entry.value.clone(),
                    _ => Value::tuple(vec![entry.key.clone(), entry.value.clone()]),
                };
                result = Some(Value::tuple(dict.entries.iter().map(part).collect()));
            }
            (Value::Dict(dict), "get", Some([key, default @ ..])) => {
                result = position(dict, key).map(|found| {
                    found.map_or(default.first().cloned().unwrap_or(Value::None), |at| dict.entries[at].value.clone())
                });
            }
            (Value::Tuple(items) | Value::List(items), "index", Some([wanted])) => {
                let first =
                    items.iter().map(|item| equals(item, wanted)).enumerate().find(|(_, equal)| *equal != Some(false));
                result = first.filter(|(_, equal)| equal.is_some()).map(|(index, _)| Value::Int(index as i64));
            }
            (_, "keys" | "values" | "items" | "get" | "index" | "count" | "copy", _) => {}
            _ => return self.mutate(receiver, &contents, method, &arguments, place),
        }
        result.unwrap_or_else(|| {
            self.expose(&contents);
            arguments.list.iter().for_each(|argument| self.expose(&argument.value));
            contents.derived()
        })
    }

    fn mutate(
        &mut self,
        receiver: &Value,
        contents: &Value,
        method: &str,
        arguments: &Arguments,
        place: Option<&Expr>,
    ) -> Value {
        let written = arguments.list.last().and_then(|last| last.written);
        let mut result = Value::None;
        let changed = match (contents, method, arguments.plain().as_deref()) {
            (Value::List(items), "append", Some([item])) => {
                Some(Value::list([items, std::slice::from_ref(item)].concat()))
            }
            (Value::List(items), "extend", Some([more])) => {
                self.items(more).map(|more| Value::list([items, &more[..]].concat()))
            }
            (Value::Dict(dict), "pop" | "setdefault", Some([key, default @ ..])) => {
                let (mut entries, default) = (dict.entries.clone(), default.first().cloned().unwrap_or(Value::None));
                let found = position(dict, key);
                // An open dict may hold the key, with any value.
                result = found.map_or(Value::Unknown(Unknown::Caller), |found| {
                    found.map_or(default, |at| entries[at].value.clone())
                });
                match (method, found.flatten()) {
                    ("pop", Some(at)) => _ = entries.remove(at),
                    ("setdefault", None) => {
                        entries.push(DictEntry { key: key.clone(), value: result.clone(), written })
                    }
                    _ => {}
                }
                (!key.is_opaque()).then(|| Value::dict(entries, dict.open))
            }
            (Value::Dict(dict), "update", _) => {
                let mut entries = dict.entries.clone();
                let open = self.pour_arguments(arguments, &mut entries);
                Some(self.merged_dict(entries, open || dict.open))
            }
            _ => None,
        };
        match (changed.filter(|changed| changed.length().unwrap_or(0) <= MAX_GROWN_ITEMS), receiver) {
            (Some(changed), Value::Container(container)) => {
                self.run.journal.write_slot(*container, Slot::Contents, changed);
                result
            }
            _ => {
                arguments.list.iter().for_each(|argument| self.expose(&argument.value));
                self.expose(receiver);
                place.into_iter().for_each(|place| self.forget_contents(place, receiver));
                Value::RUNTIME
            }
        }
    }

    /// `list += more`
    pub(super) fn extend(&mut self, place: &Expr, list: &Value, more: &Value) {
        let arguments =
            Arguments::none(self.at(place.span)).with(vec![super::arguments::Argument::unwritten(more.clone())]);
        self.call_native(list, "extend", arguments, Some(place));
    }

    /// The container has changed in a way that is not tracked.
    pub(super) fn forget_contents(&mut self, place: &Expr, container: &Value) {
        match container {
            Value::Container(id) => {
                let contents = self.contents(container);
                self.expose(&contents);
                if !contents.is_opaque() {
                    self.run.journal.write_slot(*id, Slot::Contents, Value::Unknown(Unknown::Escaped));
                }
            }
            Value::List(_) | Value::Dict(_) | Value::Set(_) | Value::Vector(_) => {
                self.write_back(place, Value::Unknown(Unknown::Escaped))
            }
            _ => {}
        }
    }

    pub(super) fn assign_item(&mut self, [place, index]: &[Expr; 2], value: Value, written: Option<Written>) {
        let (container, key) = (self.eval(place), self.eval(index));
        let contents = self.contents(&container);
        self.spend(contents.length().unwrap_or(0));
        let changed = match &contents {
            Value::List(items) if items.len() <= MAX_GROWN_ITEMS => sequence_index(&key, items.len()).map(|index| {
                let mut items = items.to_vec();
                items[index] = value.clone();
                Value::list(items)
            }),
            Value::Dict(dict) if dict.entries.len() < MAX_GROWN_ITEMS && key.unknown().is_none() => {
                let mut entries = dict.entries.clone();
                let entry = DictEntry { key: key.clone(), value: value.clone(), written };
                match position(dict, &key).flatten() {
                    Some(at) => entries[at] = entry,
                    None => entries.push(entry),
                }
                Some(Value::dict(entries, dict.open))
            }
            _ => None,
        };
        if let (Some(changed), Value::Container(container)) = (changed, &container) {
            return self.run.journal.write_slot(*container, Slot::Contents, changed);
        }
        self.expose(&value);
        self.forget_contents(place, &container);
    }

    /// Adds what `dict(...)` or `update(...)` is given, and says whether there may be more.
    pub(super) fn pour_arguments(&mut self, arguments: &Arguments, entries: &mut Vec<DictEntry>) -> bool {
        let mut open = arguments.open_positional || arguments.open_keywords;
        if open {
            self.blot(entries);
        }
        for argument in &arguments.list {
            match argument.keyword {
                Some(_) => entries.push(argument.clone().into_entry()),
                None => open |= self.pour(&argument.value, entries),
            }
        }
        open
    }

    /// Adds the entries of a dict, and says whether it may have more. Those could replace any earlier value.
    pub(super) fn pour(&mut self, source: &Value, entries: &mut Vec<DictEntry>) -> bool {
        let contents = self.contents(source);
        let dict = if let Value::Dict(dict) = &contents { Some(dict) } else { None };
        let open = dict.is_none_or(|dict| dict.open);
        if open {
            self.expose(source);
            self.blot(entries);
        }
        entries.extend(dict.iter().flat_map(|dict| dict.entries.iter().cloned()));
        open
    }

    fn blot(&mut self, entries: &mut [DictEntry]) {
        for entry in entries {
            let former = std::mem::replace(&mut entry.value, Value::Unknown(Unknown::Caller));
            self.expose(&former);
        }
    }

    /// A dict of these entries, in which a repeated key keeps its first place and its last value.
    pub(super) fn merged_dict(&mut self, entries: Vec<DictEntry>, open: bool) -> Value {
        self.spend(entries.len());
        let is_plain = |entry: &DictEntry| {
            entry.key.unknown().is_none() && (entry.key.is_data() || matches!(entry.key, Value::Class(_)))
        };
        if !entries.iter().all(is_plain) {
            entries.iter().for_each(|entry| self.expose(&Value::tuple(vec![entry.key.clone(), entry.value.clone()])));
            return Value::RUNTIME;
        }
        let mut places = rustc_hash::FxHashMap::default();
        let mut merged: Vec<DictEntry> = Vec::with_capacity(entries.len());
        for entry in entries {
            let key = match (entry.key.as_str(), entry.key.as_number()) {
                (Some(text), _) => (true, text.clone()),
                (_, Some(number)) => (false, smol_str::format_smolstr!("{number}")),
                _ => (false, smol_str::format_smolstr!("{}", entry.key)),
            };
            match *places.entry(key).or_insert(merged.len()) {
                place if place < merged.len() => merged[place] = DictEntry { key: merged[place].key.clone(), ..entry },
                _ => merged.push(entry),
            }
        }
        Value::dict(merged, open)
    }

    fn string_method(&mut self, text: &str, method: &str, operands: &[Value]) -> Option<Value> {
        let texts: Option<Vec<&str>> =
            operands.iter().map(|operand| operand.as_str().map(|text| text.as_str())).collect();
        let mut list =
            |parts: &mut dyn Iterator<Item = &str>| self.container(Value::list(parts.map(Value::text).collect()));
        Some(match (method, texts.as_deref()) {
            ("upper", Some([])) => Value::text(text.to_uppercase()),
            ("lower", Some([])) => Value::text(text.to_lowercase()),
            ("title" | "capitalize", Some([])) if text.is_ascii() => Value::text(capitalised(text, method == "title")),
            ("strip", Some([])) => Value::text(text.trim()),
            ("strip", Some([letters])) => Value::text(text.trim_matches(|letter| letters.contains(letter))),
            ("removeprefix", Some([prefix])) => Value::text(text.strip_prefix(prefix).unwrap_or(text)),
            ("removesuffix", Some([suffix])) => Value::text(text.strip_suffix(suffix).unwrap_or(text)),
            ("startswith", Some([prefix])) => Value::Bool(text.starts_with(prefix)),
            ("endswith", Some([suffix])) => Value::Bool(text.ends_with(suffix)),
            ("replace", Some([from, to])) if text.len() * to.len() < 1 << 20 => Value::text(text.replace(from, to)),
            ("split", Some([])) => list(&mut text.split_whitespace()),
            ("split", Some([separator])) if !separator.is_empty() => list(&mut text.split(separator)),
            ("splitlines", Some([]))
                if text.chars().all(|letter| letter == '\n' || letter.is_ascii() && !letter.is_control()) =>
            {
                list(&mut text.lines())
            }
            ("format", _) => {
                let pieces: Vec<&str> = text.split("{}").collect();
                let mut filled = pieces
                    .first()
                    .filter(|_| pieces.len() == operands.len() + 1 && !pieces.concat().contains(['{', '}']))?
                    .to_string();
                for (operand, piece) in operands.iter().zip(&pieces[1..]) {
                    filled = filled + &format::to_text(operand)? + piece;
                }
                Value::text(filled)
            }
            ("join", _) => {
                let parts = self.items(operands.first()?)?;
                let parts: Vec<&str> =
                    parts.iter().map(|part| part.as_str().map(|part| part.as_str())).collect::<Option<_>>()?;
                let length: usize = parts.iter().map(|part| part.len() + text.len()).sum();
                Value::text((length < 1 << 20).then(|| parts.join(text))?)
            }
            _ => return None,
        })
    }
}

fn capitalised(text: &str, every_word: bool) -> String {
    let mut is_first = true;
    let case = |letter: char| {
        let cased = if is_first { letter.to_ascii_uppercase() } else { letter.to_ascii_lowercase() };
        is_first = every_word && !letter.is_ascii_alphabetic();
        cased
    };
    text.chars().map(case).collect()
}

fn path_method(path: &Path, method: &str, operands: &[Value]) -> Option<Value> {
    let texts: Vec<&str> =
        operands.iter().map(|operand| operand.as_str().map(|text| text.as_str())).collect::<Option<_>>()?;
    Some(Value::Path(match (method, &texts[..]) {
        ("resolve" | "absolute", []) if path.is_absolute() && !path.iter().any(|part| part == "..") => path.into(),
        ("joinpath", parts) => parts.iter().fold(path.to_path_buf(), |path, part| path.join(part)).into(),
        ("with_name", [name]) => path.with_file_name(name).into(),
        ("with_suffix", [suffix]) if !suffix.contains(['/', '\\']) => {
            path.with_extension(suffix.strip_prefix('.')?).into()
        }
        ("as_posix", []) => return path.to_str().map(Value::text),
        _ => return None,
    }))
}
