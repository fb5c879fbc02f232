//! The arguments of a call, and binding them to parameters.

use std::sync::Arc;

use syntax::Span;
use syntax::ast::{ArgumentKind, Call, Name, ParameterKind};

use super::Machine;
use crate::class::{Class, Parameter};
use crate::fault::FaultKind;
use crate::source::{Source, Written};
use crate::value::{DictEntry, Unknown, Value};

#[derive(Debug, Clone)]
pub(super) struct Argument {
    pub keyword: Option<Name>,
    pub value: Value,
    /// Absent for what no user wrote, such as a default of the engine's.
    pub written: Option<Written>,
}

#[derive(Debug, Clone)]
pub(super) struct Arguments {
    pub list: Vec<Argument>,
    /// There may be more positional arguments.
    pub open_positional: bool,
    pub open_keywords: bool,
    pub callee: Source,
    pub call: Source,
}

pub(super) struct Bound {
    /// One for each parameter. Those of `*args` and `**kwargs` are placeholders.
    pub values: Vec<Argument>,
    pub extra_positional: Vec<Value>,
    pub extra_keywords: Vec<Argument>,
}

impl Argument {
    pub fn unwritten(value: Value) -> Argument {
        Argument { keyword: None, value, written: None }
    }

    pub fn into_entry(self) -> DictEntry {
        DictEntry { key: Value::Str(self.keyword.unwrap_or_default()), value: self.value, written: self.written }
    }
}

impl Arguments {
    pub fn none(at: Source) -> Arguments {
        Arguments { list: Vec::new(), open_positional: false, open_keywords: false, callee: at, call: at }
    }

    pub fn unknown(at: Source) -> Arguments {
        Arguments { open_positional: true, open_keywords: true, ..Arguments::none(at) }
    }

    /// The same call, with other arguments.
    pub fn with(&self, list: Vec<Argument>) -> Arguments {
        Arguments {
            list,
            open_positional: false,
            open_keywords: self.open_keywords,
            callee: self.callee,
            call: self.call,
        }
    }

    /// The values, when every one is known to be there and none has a keyword.
    pub fn plain(&self) -> Option<Vec<Value>> {
        let is_plain =
            !self.open_positional && !self.open_keywords && self.list.iter().all(|argument| argument.keyword.is_none());
        is_plain.then(|| self.list.iter().map(|argument| argument.value.clone()).collect())
    }

    pub fn keyword(&self, name: &str) -> Option<&Argument> {
        self.list.iter().find(|argument| argument.keyword.as_deref() == Some(name))
    }

    /// The argument at this position, or with this keyword.
    pub fn get(&self, position: usize, name: &str) -> Option<&Argument> {
        self.list.iter().filter(|argument| argument.keyword.is_none()).nth(position).or_else(|| self.keyword(name))
    }
}

impl Machine<'_> {
    /// Keywords unpacked from a dict come last, so that a clash with a written one is blamed on whoever filled it.
    pub(super) fn arguments(&mut self, call: &Call, span: Span) -> Arguments {
        let mut arguments = Arguments { call: self.at(span), ..Arguments::none(self.at(call.function.span)) };
        arguments.list.reserve_exact(call.arguments.len());
        let mut unpacked = Vec::new();
        for argument in &call.arguments {
            let (value, written) = self.eval_written(&argument.value);
            match &argument.kind {
                ArgumentKind::Positional if arguments.open_positional => self.expose(&value),
                ArgumentKind::Positional => {
                    arguments.list.push(Argument { keyword: None, value, written: Some(written) })
                }
                ArgumentKind::Keyword(keyword) => {
                    arguments.list.push(Argument { keyword: Some(keyword.clone()), value, written: Some(written) })
                }
                ArgumentKind::Star => match self.items(&value).filter(|_| !arguments.open_positional) {
                    Some(items) => arguments.list.extend(items.into_iter().map(|value| Argument {
                        keyword: None,
                        value,
                        written: Some(written),
                    })),
                    None => {
                        self.expose(&value);
                        arguments.open_positional = true;
                    }
                },
                ArgumentKind::DoubleStar => {
                    let Value::Dict(dict) = self.contents(&value) else {
                        arguments.open_keywords = true;
                        continue;
                    };
                    self.spend(dict.entries.len());
                    arguments.open_keywords |= dict.open;
                    for entry in &dict.entries {
                        let own_file = self.run.units[0].file;
                        let written = entry
                            .written
                            .filter(|inner| {
                                inner.origin.file == own_file
                                    || inner.at.file == own_file
                                    || written.at.file != own_file
                            })
                            .unwrap_or(written);
                        match entry.key.as_str() {
                            Some(keyword) => unpacked.push(Argument {
                                keyword: Some(keyword.clone()),
                                value: entry.value.clone(),
                                written: Some(written),
                            }),
                            None => arguments.open_keywords = true,
                        }
                    }
                }
            }
        }
        arguments.list.append(&mut unpacked);
        arguments
    }

    pub(super) fn escape_arguments(&mut self, arguments: &Arguments) {
        arguments.list.iter().for_each(|argument| self.escape(&argument.value));
    }

    /// Binds as Python does. What does not fit is dropped, and is a fault when the call constructs `blame`.
    pub(super) fn bind_arguments(
        &mut self,
        parameters: &[Parameter],
        arguments: &mut Arguments,
        blame: Option<&Arc<Class>>,
    ) -> Bound {
        let has = |kind: ParameterKind| parameters.iter().any(|parameter| parameter.kind == kind);
        let allowed = parameters.iter().take_while(|parameter| parameter.is_positional()).count();
        let mut given: Vec<Option<Argument>> = vec![None; parameters.len()];
        // The extra keywords gather at the front of the list, which then holds them alone.
        let (mut list, mut extras, mut extra_positional) = (std::mem::take(&mut arguments.list), 0, Vec::new());
        let (mut position, mut is_sound) = (0, true);
        let take = |argument: &mut Argument| std::mem::replace(argument, Argument::unwritten(Value::None));
        for at in 0..list.len() {
            let argument = &list[at];
            let fault = match &argument.keyword {
                None if position < allowed => {
                    given[position] = Some(take(&mut list[at]));
                    position += 1;
                    continue;
                }
                None if has(ParameterKind::ExtraPositional) => {
                    extra_positional.push(take(&mut list[at]).value);
                    continue;
                }
                None => blame
                    .filter(|_| is_sound)
                    .map(|class| FaultKind::TooManyArguments { class: class.clone(), allowed }),
                Some(keyword) => {
                    let index =
                        parameters.iter().position(|parameter| parameter.is_keyword() && parameter.name == *keyword);
                    let earlier = match index {
                        Some(index) => given[index].as_ref(),
                        None => list[..extras].iter().take(256).find(|earlier| earlier.keyword == argument.keyword),
                    };
                    match (earlier, index) {
                        (Some(earlier), _) => {
                            let other = earlier.written.map(|written| written.at);
                            blame.map(|class| FaultKind::DuplicateKeyword {
                                class: class.clone(),
                                keyword: keyword.clone(),
                                other,
                            })
                        }
                        (None, Some(index)) => {
                            given[index] = Some(take(&mut list[at]));
                            continue;
                        }
                        (None, None) if has(ParameterKind::ExtraKeywords) => {
                            list.swap(extras, at);
                            extras += 1;
                            continue;
                        }
                        (None, None) => blame
                            .map(|class| FaultKind::UnknownKeyword { class: class.clone(), keyword: keyword.clone() }),
                    }
                }
            };
            is_sound = false;
            if let Some((fault, written)) = fault.zip(argument.written) {
                self.fault(written.at, fault);
            }
        }
        list.truncate(extras);
        let values = given.into_iter().zip(parameters).map(|(given, parameter)| {
            let may_be_given = parameter.is_positional() && arguments.open_positional
                || parameter.is_keyword() && arguments.open_keywords;
            given.unwrap_or_else(|| {
                let is_missing = !may_be_given
                    && parameter.default.is_none()
                    && (parameter.is_positional() || parameter.is_keyword());
                if let Some(class) = blame.filter(|_| is_missing && is_sound) {
                    is_sound = false;
                    self.fault(
                        arguments.callee,
                        FaultKind::MissingArgument { class: class.clone(), parameter: parameter.name.clone() },
                    );
                }
                Argument::unwritten(
                    parameter.default.clone().filter(|_| !may_be_given).unwrap_or(Value::Unknown(Unknown::Caller)),
                )
            })
        });
        Bound { values: values.collect(), extra_positional, extra_keywords: list }
    }
}
