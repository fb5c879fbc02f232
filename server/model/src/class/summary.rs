//! What a constructor or method does, read from its text.
//!
//! The evaluator runs the user's methods. It has no text for the engine's, so it goes by these summaries.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use syntax::ast::{ArgumentKind, Call, Comparison, Expr, ExprKind, Name, ParameterKind, StatementKind};
use syntax::{Document, Statement, Traits};

use super::{Class, Function, FunctionKind, Hook};
use crate::Session;
use crate::value::Value;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Constructor {
    /// Its call to the next `__init__`. With none, the engine makes that call itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward: Option<Forward>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assignments: Vec<Assignment>,
    /// Keywords that it takes out of `**kwargs`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub consumes: Vec<Name>,
    /// The parameter whose items it adds as children.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adopts: Option<Name>,
    /// The signals that it gives each instance. The catalogue lists them as members.
    #[serde(skip)]
    pub signals: Vec<Name>,
    /// It hands its keywords on, and does nothing with them. Worked out when the catalogue is loaded.
    #[serde(skip)]
    pub only_forwards: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Forward {
    /// Each with its keyword, if it has one.
    pub arguments: Vec<(Option<Name>, Operand)>,
    pub extra_keywords: bool,
    /// It is `Base.__init__(self, ...)`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub names_base: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operand {
    Parameter(Name),
    Text(Name),
    /// As the catalogue encodes values.
    Constant(serde_json::Value),
    Computed,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Assignment(pub Name, pub Operand, pub When);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum When {
    Always,
    NotNone,
    /// Unless the caller gives that keyword.
    Absent,
    Sometimes,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Effects {
    /// Public attributes of `self` that it assigns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sets: Vec<Name>,
    /// Methods of `self` that it calls.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Name>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub adds_children: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub removes_children: bool,
}

/// What the engine's own constructors and start-up hooks do to a new instance.
#[derive(Debug)]
pub(crate) struct Touched {
    pub properties: FxHashSet<Name>,
    pub builds_children: bool,
}

#[derive(Debug, Default)]
pub struct Keywords {
    pub names: Vec<Name>,
    /// It takes other keywords too, or may.
    pub open: bool,
}

impl Constructor {
    /// Whether it always sets the property from a parameter of another name.
    pub fn overwrites(&self, property: &str) -> bool {
        self.assignments.iter().any(|Assignment(name, value, when)| {
            name == property && *when == When::Always && matches!(value, Operand::Parameter(source) if source != name)
        })
    }
}

impl Function {
    pub(crate) fn constructor_in(&self, session: &Session) -> &Constructor {
        self.constructor
            .get_or_init(|| Reader::of(self, session).map(|reader| reader.constructor()).unwrap_or_default())
    }

    pub(crate) fn effects_in(&self, session: &Session) -> &Effects {
        self.effects.get_or_init(|| Reader::of(self, session).map(|reader| reader.effects()).unwrap_or_default())
    }
}

impl Class {
    /// The keywords that a call to the class accepts.
    pub fn keywords(self: &Arc<Self>, session: &Session) -> Keywords {
        let mut keywords = Keywords { names: Vec::new(), open: self.is_opaque };
        let mut taken: Vec<Name> = Vec::new();
        for (class, function) in self.constructors() {
            // An edit inside the user's `__init__` leaves its `Function` in place, so that summary is never kept.
            let read = Reader::of(function, session).map(|reader| reader.constructor());
            let constructor = read.as_ref().unwrap_or_else(|| function.constructor_in(session));
            let named = function.parameters.iter().skip(1).filter(|parameter| parameter.is_keyword());
            let mut own: Vec<&Name> = named.map(|parameter| &parameter.name).chain(&constructor.consumes).collect();
            let is_last = class.is_engine() && class.name == "Node";
            if is_last {
                own.extend(
                    self.properties().iter().map(|(name, _)| name).chain(self.views().iter().filter_map(Value::as_str)),
                );
            }
            for name in own {
                if !taken.contains(name) && !keywords.names.contains(name) {
                    keywords.names.push(name.clone());
                }
            }
            let takes_extra = function.parameter(ParameterKind::ExtraKeywords).is_some();
            match &constructor.forward {
                _ if is_last => break,
                None if self.is_node() => keywords.open |= takes_extra,
                Some(forward) if forward.extra_keywords => {
                    taken.extend(forward.arguments.iter().filter_map(|(name, _)| name.clone()))
                }
                _ => {
                    keywords.open |= takes_extra;
                    break;
                }
            }
        }
        keywords
    }

    /// Whether the engine gives an instance children of its own.
    pub fn builds_children(self: &Arc<Self>) -> bool {
        self.touched().builds_children
    }

    /// Whether one of the engine's constructors always replaces what is given for this property by keyword.
    pub fn overwrites(self: &Arc<Self>, property: &str) -> bool {
        let mut summaries =
            self.constructors().filter(|(class, _)| class.is_engine()).filter_map(|(_, init)| init.constructor.get());
        self.property(property).is_some() && summaries.any(|summary| summary.overwrites(property))
    }

    /// Whether one of the engine's constructors or start-up hooks may set the property.
    pub fn touches(self: &Arc<Self>, property: &str) -> bool {
        self.touched().properties.contains(property) || super::habits::touches(self, property)
    }

    pub(crate) fn touched(self: &Arc<Self>) -> &Touched {
        self.touched.get_or_init(|| {
            let mut effects = Effects::default();
            let mut seen = FxHashSet::default();
            self.gather_effects(&Name::new_static("__init__"), &mut effects, &mut seen);
            // Containers lay themselves out in these hooks, which in a subclass may build rows, but only from data.
            for hook in [Hook::EnterTree, Hook::Ready].map(|hook| Name::new_static(hook.method())) {
                self.mro()
                    .find(|class| class.is_engine() && class.own_member(&hook).is_some())
                    .into_iter()
                    .for_each(|owner| owner.gather_effects(&hook, &mut effects, &mut seen));
            }
            let summaries = self
                .constructors()
                .filter_map(|(class, function)| function.constructor.get().filter(|_| class.is_engine()));
            let assigned = summaries.flat_map(|summary| {
                let forwarded =
                    summary.forward.iter().flat_map(|forward| &forward.arguments).filter_map(|(name, _)| name.as_ref());
                summary.assignments.iter().map(|assignment| &assignment.0).chain(forwarded)
            });
            Touched {
                properties: assigned.cloned().chain(effects.sets).collect(),
                builds_children: effects.adds_children,
            }
        })
    }

    /// All that the engine's method or setter of this name may do, with the methods that it calls.
    pub(crate) fn effects_of(self: &Arc<Self>, method: &Name) -> Arc<Effects> {
        if let Some(effects) = self.effects.read().get(method) {
            return effects.clone();
        }
        let mut effects = Effects::default();
        self.gather_effects(method, &mut effects, &mut FxHashSet::default());
        effects.sets.retain(|name| self.property(name).is_some());
        self.effects.write().entry(method.clone()).or_insert(Arc::new(effects)).clone()
    }

    fn gather_effects(self: &Arc<Self>, method: &Name, total: &mut Effects, seen: &mut FxHashSet<Name>) {
        if !seen.insert(method.clone()) {
            return;
        }
        for member in self.mro().filter(|class| class.is_engine()).filter_map(|class| class.own_member(method)) {
            let effects = match &member.value {
                Value::Function(function) => match &function.kind {
                    FunctionKind::Accessor(setter) => setter.as_ref().and_then(|setter| setter.effects.get()),
                    _ => function.effects.get(),
                },
                _ => None,
            };
            let Some(effects) = effects else { continue };
            total.adds_children |= effects.adds_children;
            total.removes_children |= effects.removes_children;
            for name in &effects.sets {
                if !total.sets.contains(name) {
                    total.sets.push(name.clone());
                }
            }
            effects.sets.iter().chain(&effects.calls).for_each(|name| self.gather_effects(name, total, seen));
        }
    }

    fn constructors(self: &Arc<Self>) -> impl Iterator<Item = (&Arc<Class>, &Arc<Function>)> {
        self.initialisers().iter().filter_map(|(position, function)| self.mro().nth(*position).zip(function.as_ref()))
    }
}

/// A constructor's own default for a keyword.
fn preset(keyword: &Name, value: &Expr) -> Assignment {
    match Value::of_literal(value) {
        Some(value) => Assignment(keyword.clone(), Operand::Constant(crate::engine::encode(&value)), When::Absent),
        None => Assignment(keyword.clone(), Operand::Computed, When::Sometimes),
    }
}

struct Reader<'a> {
    function: &'a Function,
    document: Arc<Document>,
    header: u32,
}

impl<'a> Reader<'a> {
    fn of(function: &'a Function, session: &Session) -> Option<Reader<'a>> {
        let source = function.body.as_ref().filter(|body| body.lambda.is_none())?.source;
        Some(Reader { function, document: session.files().document(source.file).ok()?, header: source.statement })
    }

    /// The statements that run when the function does: not those of functions defined in it.
    fn statements(&self) -> Vec<&Statement> {
        let table = self.document.statements();
        let (mut row, mut own) = (self.header + 1, Vec::new());
        while row < table[self.header as usize].block_end {
            let statement = &table[row as usize];
            own.push(statement);
            row = if statement.traits.contains(Traits::DEFINES_FUNCTION) { statement.block_end } else { row + 1 };
        }
        own
    }

    fn effects(&self) -> Effects {
        let mut effects = Effects::default();
        let is_constructor = self.function.name == "__init__";
        for statement in self.statements() {
            statement.kind.targets(&mut |target| {
                let name =
                    self.attribute_of_self(target).or_else(|| self.attribute_of_self(&target.as_attribute()?.value));
                effects.sets.extend(name.filter(|name| !name.starts_with('_')).cloned());
            });
            if is_constructor && self.adopted(statement).is_some() {
                continue;
            }
            let mut deferred = Vec::new();
            statement.kind.walk(&mut |expr| {
                if matches!(expr.kind, ExprKind::Lambda(_)) {
                    deferred.push(expr.span);
                }
                let is_deferred = deferred.iter().any(|lambda| lambda.contains(expr.span.start));
                let Some(callee) = expr.as_call().map(|call| &call.function).filter(|_| !is_deferred) else { return };
                let is_own = self.attribute_of_self(callee).is_some();
                match callee.as_attribute().map(|attribute| attribute.name.name.as_str()) {
                    Some("add_child" | "reparent") if is_own || !is_constructor => effects.adds_children = true,
                    Some("remove_child" | "clear_children" | "destroy") => effects.removes_children = true,
                    _ => effects.calls.extend(self.attribute_of_self(callee).cloned()),
                }
            });
        }
        for names in [&mut effects.sets, &mut effects.calls] {
            names.sort();
            names.dedup();
        }
        effects
    }

    fn constructor(&self) -> Constructor {
        let mut constructor = Constructor::default();
        let statements = self.statements();
        let mut rebound = Vec::new();
        statements.iter().for_each(|statement| statement.kind.bound_names(&mut |name| rebound.push(name)));
        let operand = |expr: &Expr| match &expr.kind {
            ExprKind::Name(name) if self.is_parameter(name) && !rebound.contains(&name.as_str()) => {
                Operand::Parameter(name.clone())
            }
            ExprKind::Str(text) => Operand::Text(text.clone()),
            _ => Operand::Computed,
        };
        let mut presets = Vec::new();
        let mut merges_presets = false;
        for statement in &statements {
            constructor.adopts = constructor.adopts.take().or_else(|| self.adopted(statement));
            if let StatementKind::Assign { targets, value, .. } = &*statement.kind {
                for name in targets
                    .iter()
                    .filter_map(|target| self.attribute_of_self(target))
                    .filter(|name| !name.starts_with('_'))
                {
                    if value
                        .as_call()
                        .and_then(|call| call.function.last_name())
                        .is_some_and(|callee| callee == "Signal")
                    {
                        constructor.signals.push(name.clone());
                    } else {
                        constructor.assignments.push(Assignment(
                            name.clone(),
                            operand(value),
                            self.when(statement, value),
                        ));
                    }
                }
            }
            statement.kind.walk(&mut |expr| match &expr.kind {
                ExprKind::Dict(items) => presets
                    .extend(items.iter().filter_map(|item| Some(preset(item.key.as_ref()?.as_str()?, &item.value)))),
                ExprKind::Call(call) => {
                    let Some(callee) = call.function.as_attribute() else { return };
                    let key = call
                        .arguments
                        .first()
                        .and_then(|first| first.value.as_str())
                        .filter(|_| self.is_extra_keywords(&callee.value));
                    match (callee.name.name.as_str(), key) {
                        ("pop", Some(key)) => constructor.consumes.push(key.clone()),
                        ("setdefault", Some(key)) => constructor
                            .assignments
                            .extend(call.arguments.get(1).map(|second| preset(key, &second.value))),
                        ("__init__", _) => {
                            let unpacked =
                                |argument: &&syntax::ast::Argument| argument.kind == ArgumentKind::DoubleStar;
                            merges_presets |= call
                                .arguments
                                .iter()
                                .filter(unpacked)
                                .any(|argument| !self.is_extra_keywords(&argument.value));
                            constructor.forward = Some(self.forward(call, callee.value.as_call().is_none(), &operand));
                        }
                        _ => {}
                    }
                }
                _ => {}
            });
        }
        constructor.assignments.extend(presets.into_iter().filter(|_| merges_presets));
        constructor
    }

    fn forward(&self, call: &Call, passes_self: bool, operand: &impl Fn(&Expr) -> Operand) -> Forward {
        let mut forward = Forward { names_base: passes_self, ..Forward::default() };
        for argument in call.arguments.iter().skip(usize::from(passes_self)) {
            match &argument.kind {
                ArgumentKind::Positional => forward.arguments.push((None, operand(&argument.value))),
                ArgumentKind::Keyword(keyword) => {
                    forward.arguments.push((Some(keyword.clone()), operand(&argument.value)))
                }
                ArgumentKind::DoubleStar => {
                    argument.value.walk(&mut |expr| forward.extra_keywords |= self.is_extra_keywords(expr))
                }
                ArgumentKind::Star => {}
            }
        }
        forward
    }

    fn when(&self, statement: &Statement, value: &Expr) -> When {
        let Some(parent) = statement.parent.filter(|parent| *parent != self.header) else { return When::Always };
        let parent = &self.document.statements()[parent as usize];
        match &*parent.kind {
            StatementKind::If(Expr { kind: ExprKind::Compare(left, rest), .. })
                if parent.parent == Some(self.header)
                    && matches!(&rest[..], [(Comparison::IsNot, Expr { kind: ExprKind::None, .. })])
                    && value.as_name().is_some_and(|name| left.as_name() == Some(name)) =>
            {
                When::NotNone
            }
            _ => When::Sometimes,
        }
    }

    /// The `children` of `for child in children: self.add_child(child)`.
    fn adopted(&self, statement: &Statement) -> Option<Name> {
        let StatementKind::Expression(expr) = &*statement.kind else { return None };
        let call = expr
            .as_call()
            .filter(|call| self.attribute_of_self(&call.function).is_some_and(|name| name == "add_child"))?;
        let StatementKind::For { target, iterable } = &*self.document.statements()[statement.parent? as usize].kind
        else {
            return None;
        };
        iterable
            .as_name()
            .filter(|name| {
                self.is_parameter(name)
                    && call.arguments.first().and_then(|first| first.value.as_name()) == target.as_name()
            })
            .cloned()
    }

    fn attribute_of_self<'e>(&self, expr: &'e Expr) -> Option<&'e Name> {
        let attribute = expr.as_attribute()?;
        (attribute.value.as_name()? == &self.function.parameters.first()?.name).then_some(&attribute.name.name)
    }

    fn is_parameter(&self, name: &str) -> bool {
        self.function.parameters.iter().any(|parameter| parameter.name == name)
    }

    fn is_extra_keywords(&self, expr: &Expr) -> bool {
        self.function.parameter(ParameterKind::ExtraKeywords).is_some_and(|extra| expr.as_name() == Some(&extra.name))
    }
}
