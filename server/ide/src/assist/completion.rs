//! What to offer at the cursor.

use std::sync::Arc;

use files::FileId;
use model::uses::LookupKind;
use model::{Class, Enumeration, Hook, PropertyKind, Session, Value};
use syntax::ast::{Name, StatementKind};
use syntax::cursor::{CallSite, Cursor, Slot, Token};
use syntax::{Document, Edit, Span};

use super::keywords::{Constructor, choices, shown};
use super::scope::{Holder, Instance, Place, Scope};
use super::{Completion, CompletionKind, classes, names};

/// A longer list is narrowed to what has been typed, and then cut.
const MAX_ITEMS: usize = 300;

#[derive(Default)]
pub struct Completions {
    /// Best first.
    pub items: Vec<Completion>,
    /// More typing may bring other items.
    pub is_incomplete: bool,
}

pub fn completions(session: &Session, file: FileId, offset: u32) -> Completions {
    let Ok(document) = session.files().document(file) else { return Completions::default() };
    let Some((cursor, scope)) = Cursor::at(&document, offset).zip(Scope::of(session, file)) else {
        return Completions::default();
    };
    let place = Place { row: cursor.row, block: cursor.block };
    let items = Typing { scope: &scope, cursor: &cursor, place, offset }.offers().unwrap_or_default();
    narrowed(items, &document, offset)
}

pub(crate) fn narrowed(mut items: Vec<Completion>, document: &Document, offset: u32) -> Completions {
    // Classes come narrowed already, since each costs an import.
    let is_incomplete = items.len() > MAX_ITEMS || items.first().is_some_and(|it| it.kind == CompletionKind::Class);
    if items.len() > MAX_ITEMS {
        let typed = document.slice(Span::new(items[0].span.start, offset));
        items.retain(|item| abbreviates(&typed, &item.label));
        items.sort_by_key(|item| !item.label.starts_with(&*typed));
        items.truncate(MAX_ITEMS);
    }
    Completions { items, is_incomplete }
}

/// Whether the label has the typed letters in order, in either case.
pub(super) fn abbreviates(typed: &str, label: &str) -> bool {
    let mut letters = label.chars().flat_map(char::to_lowercase);
    typed.chars().flat_map(char::to_lowercase).all(|wanted| letters.any(|letter| letter == wanted))
}

pub(super) struct Typing<'a> {
    pub scope: &'a Scope<'a>,
    pub cursor: &'a Cursor,
    pub place: Place,
    pub offset: u32,
}

impl Typing<'_> {
    /// The call that the token is a whole argument of.
    pub fn call(&self) -> Option<&CallSite> {
        self.cursor.call.as_ref().filter(|_| self.cursor.slot == Slot::Argument)
    }

    /// An item for the inside of a string.
    pub fn text_item(&self, text: &str, kind: CompletionKind, span: Span) -> Option<Completion> {
        let Token::Text(quote) = self.cursor.token else { return None };
        let escaped = text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"));
        let is_writable = !text.is_empty() && !text.contains(char::is_control);
        is_writable.then(|| Completion { text: escaped, ..Completion::new(text, kind, span) })
    }

    fn offers(&self) -> Option<Vec<Completion>> {
        match &self.cursor.token {
            Token::Other => None,
            Token::Definition { has_parameters } => self.hooks("", *has_parameters),
            Token::Keyword => self.keywords(""),
            Token::Attribute(owner) => Some(names::signals(self, &self.scope.any_instance(self.place, owner)?.class)),
            Token::Text(quote) => (self.values().or_else(|| names::in_string(self))).or_else(|| {
                crate::assets::in_string(self.scope.session, self.scope.file, self.cursor, *quote, self.offset)
            }),
            Token::Word => (self.values().or_else(|| self.keywords("=")))
                .or_else(|| self.hooks("def ", false).filter(|_| self.cursor.slot == Slot::Statement))
                .or_else(|| self.classes()),
        }
    }

    fn keywords(&self, equals: &str) -> Option<Vec<Completion>> {
        let call = self.call().filter(|call| call.keyword.is_none() || self.cursor.token == Token::Keyword)?;
        let constructor = Constructor::called_by(self.scope, self.place, &call.callee)?;
        let open = constructor.parameters.iter().skip(call.other_positionals.min(constructor.positional));
        let items = open.filter(|it| it.is_keyword && !call.other_keywords.contains(&it.name)).map(|it| Completion {
            text: format!("{}{equals}", it.name),
            detail: Some(it.summary()),
            ..Completion::new(it.name.as_str(), CompletionKind::Key, self.cursor.span)
        });
        Some(items.collect())
    }

    /// The node and the attribute or keyword that the token is the value of.
    fn receiving(&self) -> Option<(Instance, Name)> {
        if let Slot::ValueOf(target) = &self.cursor.slot {
            let attribute = target.as_attribute()?;
            return Some((self.scope.any_instance(self.place, &attribute.value)?, attribute.name.name.clone()));
        }
        let call = self.call()?;
        let keyword = call.keyword.clone()?;
        Some((self.scope.holder(self.place, Holder::Callee(&call.callee))?, keyword))
    }

    fn values(&self) -> Option<Vec<Completion>> {
        let (node, name) = self.receiving()?;
        let (property, span) = (node.class.property(&name)?, self.cursor.span);
        if property.kind == PropertyKind::NodePath {
            return names::path(self, &node);
        }
        let choices = choices(property);
        let spelling = match choices.first()? {
            Value::Enum(enumeration, _) => self.enumeration(enumeration, &node.class),
            _ => None,
        };
        let item = |choice: &Value| {
            let (member, held) = match choice {
                Value::Enum(enumeration, index) => {
                    let (member, held) = &enumeration.members[*index as usize];
                    (Some(member), held)
                }
                _ => (None, choice),
            };
            let item = match (&self.cursor.token, member.zip(spelling.as_ref())) {
                (Token::Text(_), _) => self.text_item(held.as_str()?, CompletionKind::Choice, span)?,
                (_, Some((member, (class, import)))) => Completion {
                    also: import.iter().cloned().collect(),
                    ..Completion::new(format!("{class}.{member}"), CompletionKind::Choice, span)
                },
                _ => {
                    Completion::new(emit::emit_value(held, &mut Default::default()).ok()?, CompletionKind::Choice, span)
                }
            };
            Some(Completion { detail: (shown(choice) == shown(&property.default)).then(|| "default".into()), ..item })
        };
        Some(choices.iter().filter_map(item).collect())
    }

    /// Its name in this file, with the import that it needs.
    fn enumeration(&self, enumeration: &Arc<Enumeration>, user: &Arc<Class>) -> Option<(Name, Option<Edit>)> {
        let (scope, name) = (self.scope, &enumeration.name);
        let is_it = |value: &Value| matches!(value, Value::Class(class) if class.enumeration.as_ref().is_some_and(|it| Arc::ptr_eq(it, enumeration)));
        if let Some(bound) = scope.module.globals().filter(|(_, value)| is_it(value)).map(|(bound, _)| bound).min() {
            return Some((bound.clone(), None));
        }
        let engine = scope.session.engine(scope.file);
        let module = match &enumeration.module {
            Some(defining) => {
                let exports = |module: &&str| engine.export(module, name).is_some_and(|it| is_it(&it));
                engine.home_of(name).into_iter().chain([defining.as_str()]).find(exports)?.to_owned()
            }
            None => user.mro().filter_map(|class| class.source).find_map(|source| {
                let Value::Class(class) =
                    scope.session.module(source.file)?.global(name).filter(|it| is_it(it))?.clone()
                else {
                    return None;
                };
                classes::neighbour_module(scope, class.source?.file)
            })?,
        };
        Some((name.clone(), Some(classes::import(scope, &module, name, self.place.row)?)))
    }

    fn hooks(&self, keyword: &str, has_parameters: bool) -> Option<Vec<Completion>> {
        let (scope, header) = (self.scope, self.place.block?);
        let class = scope.class_at(header)?;
        let is_here = |row: u32| scope.document().statement_at(self.offset) == Some(row);
        let defined: Vec<&Name> = (scope.document().children(Some(header)))
            .filter_map(|row| match scope.kind(row) {
                StatementKind::Function(function) if !is_here(row) => Some(&function.name.name),
                _ => None,
            })
            .collect();
        let is_wanted = |(hook, method, _): &(Hook, &str, _)| {
            !defined.iter().any(|name| name == method) && (*hook != Hook::GuiInput || class.extends("Control"))
        };
        let item = |(_, method, argument): (Hook, &str, Option<&str>)| {
            let parameters = argument.map_or("(self)".into(), |argument| format!("(self, {argument})"));
            let text = format!("{keyword}{method}{parameters}:");
            let name = Completion {
                detail: Some(parameters),
                ..Completion::new(method, CompletionKind::Hook, self.cursor.span)
            };
            if has_parameters { name } else { Completion { snippet: Some(format!("{text}\n\t$0")), text, ..name } }
        };
        Some(Hook::ALL.into_iter().filter(is_wanted).map(item).collect())
    }

    fn classes(&self) -> Option<Vec<Completion>> {
        let (scope, cursor) = (self.scope, self.cursor);
        let is_capital = scope.document().slice(cursor.span).starts_with(char::is_uppercase);
        let in_node_method = || scope.functions(self.place).next().and(scope.class_around(self.place)).is_some();
        let takes_class = |call: &CallSite| {
            let callee = call.callee.as_attribute().filter(|_| call.position == Some(0));
            callee.is_some_and(|callee| {
                let method = &callee.name.name;
                let is_lookup = LookupKind::of_method(method).is_some_and(|kind| !kind.is_path());
                (is_lookup || method == "add_child") && scope.any_instance(self.place, &callee.value).is_some()
            })
        };
        let is_wanted = match &cursor.slot {
            Slot::Argument => self.call().is_some_and(takes_class),
            Slot::Callee => cursor.call.as_ref().is_some_and(takes_class) || is_capital && in_node_method(),
            Slot::ValueOf(_) | Slot::Statement => is_capital && in_node_method(),
            Slot::Base => scope.is_game(),
            Slot::Index(_) | Slot::Other => false,
        };
        is_wanted.then(|| classes::node_classes(self))
    }
}
