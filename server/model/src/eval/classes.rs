//! `def`, `lambda` and `class`: the one reader of the user's classes and the engine's.

use std::sync::Arc;

use syntax::ast::{self, ArgumentKind, ClassHeader, Expr, ExprKind, FunctionHeader, Lambda, Name, StatementKind};
use syntax::{Span, Statement, Traits};

use super::arguments::{Argument, Arguments};
use super::journal::Space;
use super::state::{Mode, Scope};
use super::{Machine, Observation, TOP_FRAME};
use crate::class::{
    Body, Class, Closure, Coercion, Definition, Enumeration, Function, FunctionKind, Hook, Member, Parameter,
};
use crate::value::{MAX_VALUE_DEPTH, ObjectId, Unknown, Value};

/// Bound in a class body that reaches into its own namespace, and so may have any member.
pub(super) const DYNAMIC_MEMBERS: &str = "<dynamic>";

/// Library decorators that leave a function or class as it is.
const TRANSPARENT: [&str; 6] = [
    "typing.override",
    "typing.final",
    "typing.overload",
    "typing.no_type_check",
    "functools.total_ordering",
    "enum.unique",
];

impl Machine<'_> {
    pub(super) fn define_function(&mut self, rows: &[Statement], row: u32, header: &FunctionHeader) {
        let (mut traits, mut own_traits, mut nested_until) = (Traits::empty(), Traits::empty(), 0);
        for (statement, at) in rows[row as usize + 1..rows[row as usize].block_end as usize].iter().zip(row + 1..) {
            traits |= statement.traits;
            if at >= nested_until {
                own_traits |= statement.traits;
                nested_until =
                    if statement.traits.contains(Traits::DEFINES_FUNCTION) { statement.block_end } else { 0 };
            }
        }
        let body = Body {
            is_async: header.is_async,
            is_generator: own_traits.contains(Traits::YIELDS),
            // A half-typed statement may be that very call.
            calls_super_init: traits.contains(Traits::CALLS_SUPER_INIT)
                || traits.contains(Traits::BROKEN) && mentions_super(rows, row),
            ..self.body(header.name.span)
        };
        let mut function = Function::new(header.name.name.clone(), self.parameters(&header.parameters), Some(body));
        let mut getter = None;
        for (at, decorator) in decorators(rows, row) {
            self.row = at;
            match decorator
                .as_attribute()
                .filter(|attribute| matches!(attribute.name.name.as_str(), "setter" | "deleter"))
            {
                Some(attribute) => getter = Some((self.eval(&attribute.value), attribute.name.name == "setter")),
                None => self.decorate(&mut function, decorator),
            }
        }
        self.row = row;
        let function = Arc::new(function);
        let value = match getter {
            Some((Value::Function(getter), true)) => Value::Function(Arc::new(Function {
                kind: FunctionKind::Accessor(Some(function.clone())),
                ..Function::clone(&getter)
            })),
            Some((other, _)) => other,
            None => Value::Function(function.clone()),
        };
        self.bind(&header.name.name, value);
        match self.frame_of(self.frame).scope {
            Scope::Class => self.methods.push(function),
            _ => self.schedule_survey(function, None),
        }
    }

    /// A nested function is checked at once, while the variables around it are at hand. Others wait for the module.
    fn schedule_survey(&mut self, function: Arc<Function>, class: Option<&Arc<Class>>) {
        if self.capturing_frame().is_some() {
            self.speculate(Mode::Detached, |machine| machine.survey(&function, class, None));
        } else if self.is_checking() {
            self.observe(Observation::Function(function, class.cloned()));
        }
    }

    fn decorate(&mut self, function: &mut Function, decorator: &Expr) {
        let name = match &decorator.kind {
            ExprKind::Call(call) => {
                let (arguments, callee) = (self.arguments(call, decorator.span), self.eval(&call.function));
                if matches!(&callee, Value::External(name) if name == "simvx.on_input") {
                    self.note_input_handler(&arguments);
                }
                callee
            }
            _ => self.eval(decorator),
        };
        let name = if let Value::External(name) = &name { name.as_str() } else { "" };
        match name {
            "staticmethod" => function.kind = FunctionKind::Static,
            "classmethod" => function.kind = FunctionKind::Class,
            "property" => function.kind = FunctionKind::Accessor(None),
            "functools.cached_property" => (function.kind, function.is_wrapped) = (FunctionKind::Accessor(None), true),
            "abc.abstractmethod" => function.is_abstract = true,
            _ => match name.strip_prefix("simvx.").and_then(Hook::named) {
                Some(hook) => function.hook = Some(hook),
                None => function.is_wrapped |= !TRANSPARENT.contains(&name),
            },
        }
    }

    pub(super) fn define_lambda(&mut self, lambda: &Arc<Lambda>, span: Span) -> Value {
        let body = Body { lambda: Some(lambda.clone()), ..self.body(span) };
        let function =
            Arc::new(Function::new(Name::new_static("<lambda>"), self.parameters(&lambda.parameters), Some(body)));
        self.speculate(Mode::Detached, |machine| machine.survey(&function, None, None));
        Value::Function(function)
    }

    fn body(&self, span: Span) -> Body {
        let closure = self.capturing_frame().map(|frame| Closure { evaluation: self.run.id, frame });
        Body {
            source: self.at(span),
            is_async: false,
            is_generator: false,
            calls_super_init: false,
            lambda: None,
            closure,
        }
    }

    fn parameters(&mut self, parameters: &[ast::Parameter]) -> Arc<[Parameter]> {
        let is_shared = self.run.units[0].namespace.is_none();
        let read = |parameter: &ast::Parameter| {
            let default = parameter.default.as_ref().map(|default| {
                let value = self.eval(default);
                within_depth(if is_shared { self.exported(&value) } else { value })
            });
            Parameter { name: parameter.name.name.clone(), kind: parameter.kind, default }
        };
        parameters.iter().map(read).collect()
    }

    pub(super) fn define_class(&mut self, rows: &[Statement], row: u32, header: &ClassHeader) {
        let mut definition = Definition {
            module: self.session.engine_module_of(self.file()),
            source: Some(self.at(header.name.span)),
            ..Definition::named(header.name.name.clone())
        };
        let enum_base = self.read_bases(header, &mut definition);

        let outer_methods = std::mem::take(&mut self.methods);
        let frame = self.in_frame(self.nested_frame(Scope::Class), |machine| {
            machine.block(rows, row);
            machine.frame
        });
        let methods = std::mem::replace(&mut self.methods, outer_methods);
        definition.members = self.members(frame);
        definition.is_opaque |= definition
            .members
            .iter()
            .any(|member| ["__new__", "__init_subclass__", DYNAMIC_MEMBERS].contains(&member.name.as_str()))
            && definition.module.is_none();
        definition.enumeration = enum_base.map(|base| enumeration(&mut definition, &base));
        if definition.bases.iter().any(|base| base.extends("Control")) {
            definition.members.iter_mut().filter(|member| member.name == "anchor").for_each(accept_any_anchor);
        }
        for (at, decorator) in decorators(rows, row) {
            self.row = at;
            self.decorate_class(&mut definition, decorator);
            super::factories::complete_dataclass(&mut definition, decorator, rows, row);
        }
        self.row = row;
        let class = Class::new(definition);
        self.run.uses_engine |= class.is_node();
        if self.is_checking() {
            self.observe(Observation::Class(class.clone()));
            self.note_class(&class);
        }
        self.bind(&header.name.name, Value::Class(class.clone()));
        methods.into_iter().for_each(|method| self.schedule_survey(method, Some(&class)));
    }

    /// A decorator is harmless if it gives back the class and assigns nothing on it, as one that registers it does.
    fn decorate_class(&mut self, definition: &mut Definition, decorator: &Expr) {
        let callee = self.eval(decorator);
        if matches!(&callee, Value::External(name) if TRANSPARENT.contains(&name.as_str())) {
            return;
        }
        let class = Value::Class(Class::new(definition.clone()));
        let since = self.run.journal.now.entries;
        let result =
            self.call(&callee, Arguments::none(self.at(decorator.span)).with(vec![Argument::unwritten(class.clone())]));
        definition.is_opaque |= !result.same(&class);
        let journal = &self.run.journal;
        let written = (since..journal.now.entries).map(|entry| journal.cell(journal.entry(entry).cell));
        for cell in written.filter(|cell| (cell.owner, cell.space) == (TOP_FRAME, Space::Attribute)) {
            // The engine's way to give a class the properties of all its bases.
            let merges = cell.name == "__properties__";
            definition.merges_properties |= merges;
            definition.is_opaque |= !merges;
        }
    }

    /// Gives the name of the standard enum class that it derives from, if any.
    fn read_bases(&mut self, header: &ClassHeader, definition: &mut Definition) -> Option<Name> {
        let (mut enum_base, mut mixin) = (None, false);
        for argument in &header.arguments {
            let base = match &argument.value.kind {
                ExprKind::Subscript(operands) => self.eval(&operands[0]),
                _ => self.eval(&argument.value),
            };
            match (base, &argument.kind) {
                (Value::Class(base), ArgumentKind::Positional) if base.enumeration.is_none() => {
                    definition.bases.push(base)
                }
                (Value::External(name), _) => match name.as_str() {
                    "object" | "typing.Generic" | "typing.Protocol" => {}
                    "abc.ABC" | "abc.ABCMeta" => definition.is_abstract_base = true,
                    "enum.Enum" | "enum.IntEnum" | "enum.StrEnum" | "enum.Flag" | "enum.IntFlag" => {
                        enum_base = Some(name.as_str().into())
                    }
                    "str" | "int" => mixin = true,
                    _ => definition.is_opaque = true,
                },
                _ => definition.is_opaque = true,
            }
        }
        // `class Mode(str, Enum)` compares as a string and prints as a member, which is not worth modelling.
        definition.is_opaque |= mixin;
        enum_base.filter(|_| !mixin)
    }

    fn members(&mut self, frame: ObjectId) -> Vec<Member> {
        let mut cells: Vec<_> = self
            .run
            .journal
            .cells_of(frame, Space::Variable)
            .into_iter()
            .filter_map(|cell| self.run.journal.read(cell))
            .collect();
        cells.retain(|entry| !self.run.journal.entry(*entry).value.is_unbound());
        let member = |entry: u32| {
            let journal = &self.run.journal;
            let (name, value) =
                (journal.cell(journal.entry(entry).cell).name.clone(), journal.entry(entry).value.clone());
            let row = journal.step_of(entry).row;
            let source = crate::Source {
                statement: row,
                ..self.at(Span::new(0, self.document().statements()[row as usize].span.len()))
            };
            Member { name, value: within_depth(self.exported(&value)), source: Some(source) }
        };
        cells.into_iter().map(member).collect()
    }
}

/// A control's subclass may redeclare `anchor`, but the engine keeps its own conversion of the value.
fn accept_any_anchor(member: &mut Member) {
    if let Value::Property(property) = &mut member.value {
        Arc::make_mut(property).coercion = Coercion::Other;
    }
}

fn within_depth(value: Value) -> Value {
    if value.depth() < MAX_VALUE_DEPTH { value } else { Value::Unknown(Unknown::Limit) }
}

fn mentions_super(rows: &[Statement], header: u32) -> bool {
    let body = &rows[header as usize + 1..rows[header as usize].block_end as usize];
    let mut broken = body.iter().filter(|statement| statement.traits.contains(Traits::BROKEN));
    broken.any(|statement| matches!(&*statement.kind, StatementKind::Broken(broken) if broken.words.iter().any(|word| word == "super")))
}

/// The decorators above a `def` or `class`, innermost first, with their rows.
fn decorators(rows: &[Statement], row: u32) -> impl Iterator<Item = (u32, &Expr)> {
    (0..row).rev().map_while(move |at| match &*rows[at as usize].kind {
        StatementKind::Decorator(decorator) if rows[at as usize].parent == rows[row as usize].parent => {
            Some((at, decorator))
        }
        _ => None,
    })
}

/// Takes the members of an enum out of its class's definition.
fn enumeration(definition: &mut Definition, base: &str) -> Arc<Enumeration> {
    let is_flag = base.ends_with("Flag");
    let lenient = is_flag || definition.members.iter().any(|member| member.name == "_missing_");
    let is_member = |member: &mut Member| !member.name.starts_with('_') && !matches!(member.value, Value::Function(_));
    let mut members: Vec<(Name, Value)> = Vec::new();
    for Member { name, value, .. } in definition.members.extract_if(.., is_member) {
        let value = match value {
            Value::External(auto) if auto.as_str() == "enum.auto()" => {
                match members.last().map(|(_, last)| last.as_int()) {
                    _ if base == "enum.StrEnum" => Value::text(name.to_lowercase()),
                    None => Value::Int(1),
                    Some(Some(last @ 0..0x4000_0000)) => {
                        Value::Int(if is_flag { (last as u64 + 1).next_power_of_two() as i64 } else { last + 1 })
                    }
                    Some(_) => Value::RUNTIME,
                }
            }
            value => value,
        };
        members.push((name, value));
    }
    let acts_as_value = matches!(base, "enum.IntEnum" | "enum.StrEnum" | "enum.IntFlag");
    Arc::new(Enumeration {
        name: definition.name.clone(),
        module: definition.module.clone(),
        members,
        acts_as_value,
        lenient,
    })
}
