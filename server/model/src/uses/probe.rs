//! What an expression evaluates to at some row, read from the finished journal.

use std::sync::Arc;

use syntax::Document;
use syntax::ast::{ArgumentKind, Call, Expr, ExprKind, Name, StatementKind};

use super::Place;
use super::path::{Finder, ancestor};
use crate::class::{Class, FunctionKind};
use crate::eval::journal::{Space, Step};
use crate::eval::state::{Frame, Owner};
use crate::value::{ModuleName, ObjectId, Value};
use crate::{Analysis, Session};

#[derive(Debug, Clone)]
pub enum Meaning {
    Instance { class: Arc<Class>, place: Option<Place> },
    Value(Value),
    Unknown,
}

pub struct Probe<'a> {
    session: &'a Session<'a>,
    analysis: &'a Analysis,
    /// The file's own steps, as row and index, sorted.
    steps: Vec<(u32, u32)>,
}

/// A row that runs more often than this is probed at its first executions only.
const MAX_EXECUTIONS: usize = 256;

impl Analysis {
    pub fn probe<'a>(&'a self, session: &'a Session<'a>) -> Probe<'a> {
        let steps = self.evaluation.journal.steps.iter().zip(0..).skip(1).filter(|(step, _)| step.unit == 0);
        let mut steps: Vec<(u32, u32)> = steps.map(|(step, index)| (step.row, index)).collect();
        steps.sort();
        Probe { session, analysis: self, steps }
    }
}

impl Meaning {
    fn same(&self, other: &Meaning) -> bool {
        match (self, other) {
            (Meaning::Instance { class, place }, Meaning::Instance { class: other, place: elsewhere }) => {
                class.is(other) && place == elsewhere
            }
            (Meaning::Value(value), Meaning::Value(other)) => value.same(other),
            (Meaning::Unknown, Meaning::Unknown) => true,
            _ => false,
        }
    }
}

impl Probe<'_> {
    /// Each distinct thing that the expression stands for as the row starts to run.
    pub fn expression(&self, row: u32, expr: &Expr) -> Vec<Meaning> {
        let rows = self.analysis.document().statements();
        let Some(statement) = rows.get(row as usize) else { return Vec::new() };
        let mut hidden = Vec::new();
        statement.kind.walk(&mut |inner| match &inner.kind {
            ExprKind::Lambda(lambda) => hidden.extend(lambda.parameters.iter().map(|parameter| &parameter.name.name)),
            ExprKind::Comprehension(comprehension) => {
                comprehension.clauses.iter().for_each(|it| it.target.walk(&mut |name| hidden.extend(name.as_name())))
            }
            _ => {}
        });
        // A later clause runs in the step of the first.
        let first = match &*statement.kind {
            StatementKind::Case(_) => statement.parent,
            StatementKind::Elif(_) | StatementKind::Except { .. } => (0..row).rfind(|earlier| {
                let earlier = &rows[*earlier as usize];
                earlier.parent == statement.parent && matches!(*earlier.kind, StatementKind::If(_) | StatementKind::Try)
            }),
            _ => None,
        };
        let first = first.unwrap_or(row);
        let executions = self.steps[self.steps.partition_point(|(row, _)| *row < first)..].iter();
        let mut steps: Vec<Option<&Step>> = executions
            .take_while(|(row, _)| *row == first)
            .take(MAX_EXECUTIONS)
            .map(|(_, step)| Some(&self.analysis.evaluation.journal.steps[*step as usize]))
            .collect();
        if steps.is_empty() && self.analysis.module().namespace.rows_run.binary_search(&first).is_ok() {
            steps.push(None);
        }
        let mut meanings: Vec<Meaning> = Vec::new();
        for step in steps {
            let meaning = self.meaning(Reading { probe: self, step, hidden: &hidden }.eval(expr));
            if !meanings.iter().any(|known| known.same(&meaning)) {
                meanings.push(meaning);
            }
        }
        meanings
    }

    /// The same for an expression that is not in the file, such as the start of a half-typed row.
    pub fn text(&self, row: u32, expression: &str) -> Vec<Meaning> {
        let document = Document::new(&format!("({expression}\n)"));
        match document.statements().first().map(|statement| &*statement.kind) {
            Some(StatementKind::Expression(expr)) => self.expression(row, expr),
            _ => Vec::new(),
        }
    }

    fn meaning(&self, held: Option<Held>) -> Meaning {
        let instance = |class: Option<&Arc<Class>>, place: Option<Place>| {
            let class = class.filter(|class| !class.name.is_empty());
            class.map_or(Meaning::Unknown, |class| Meaning::Instance { class: class.clone(), place })
        };
        match held {
            Some(Held::Node(place)) => {
                instance(self.analysis.scenes()[place.scene].nodes[place.node].class.as_ref(), Some(place))
            }
            Some(Held::Value(Value::Object(object) | Value::Optional(object))) => {
                instance(self.analysis.evaluation.instance(object).map(|it| &it.class), self.analysis.place_of(object))
            }
            Some(Held::New(class) | Held::Value(Value::Record(class, _))) => instance(Some(&class), None),
            None | Some(Held::Value(Value::Unknown(_) | Value::Container(_))) => Meaning::Unknown,
            Some(Held::Value(value)) => Meaning::Value(value),
        }
    }
}

enum Held {
    Value(Value),
    Node(Place),
    /// What a call of the class gives.
    New(Arc<Class>),
}

struct Reading<'a> {
    probe: &'a Probe<'a>,
    /// Absent at the top level.
    step: Option<&'a Step>,
    /// Bound by a lambda or a comprehension in the row.
    hidden: &'a [&'a Name],
}

impl Reading<'_> {
    fn eval(&self, expr: &Expr) -> Option<Held> {
        match &expr.kind {
            ExprKind::Str(text) => Some(Held::Value(Value::Str(text.clone()))),
            ExprKind::Name(name) if !self.hidden.contains(&name) => self.variable(name).map(Held::Value),
            ExprKind::Attribute(attribute) => self.attribute(self.eval(&attribute.value)?, &attribute.name.name),
            ExprKind::Subscript(operands) => self.look_up(&self.eval(&operands[0])?, "node_at", &operands[1], false),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Walrus(walrus) => self.eval(&walrus.1),
            _ => None,
        }
    }

    fn frames(&self) -> impl Iterator<Item = (ObjectId, &Frame)> {
        let frame = |id: ObjectId| match self.probe.analysis.evaluation.journal.owner(id) {
            Owner::Frame(frame) => Some((id, frame)),
            _ => None,
        };
        std::iter::successors(self.step.and_then(|step| frame(step.frame)), move |(_, inner)| frame(inner.enclosing?))
    }

    /// A cell's values from before this moment, newest first.
    fn history(&self, owner: ObjectId, space: Space, name: &str, before: u32) -> impl Iterator<Item = &Value> {
        let journal = &self.probe.analysis.evaluation.journal;
        let latest = journal.find(owner, space, name).and_then(|cell| journal.peek(cell));
        let entries = std::iter::successors(latest, |entry| journal.peek_before(*entry));
        entries.filter(move |entry| *entry < before).map(|entry| &journal.entry(entry).value)
    }

    fn now(&self) -> u32 {
        self.step.map_or(0, |step| step.start.entries)
    }

    fn variable(&self, name: &str) -> Option<Value> {
        let local = |(frame, _): (ObjectId, &Frame)| {
            self.history(frame, Space::Variable, name, self.now()).next().filter(|value| !value.is_unbound())
        };
        self.frames().find_map(local).or_else(|| self.probe.analysis.module().global(name)).cloned()
    }

    fn attribute(&self, base: Held, name: &str) -> Option<Held> {
        let Probe { session, analysis, .. } = self.probe;
        if name == "parent"
            && let Some(place) = self.place(&base)
        {
            return Some(Held::Node(Place { node: analysis.scenes()[place.scene].nodes[place.node].parent?, ..place }));
        }
        let (class, object) = match base {
            Held::Value(Value::Module(ModuleName::Engine(module))) => {
                return session.engine(analysis.module().file).export(&module, name).map(Held::Value);
            }
            Held::Value(Value::Module(module)) => {
                let global = match &module {
                    ModuleName::File(file) => session.module(*file).and_then(|module| module.global(name).cloned()),
                    _ => None,
                };
                return global.or_else(|| session.submodule(&module, name).map(Value::Module)).map(Held::Value);
            }
            Held::Value(Value::External(dotted)) => {
                return Some(Held::Value(Value::External(format!("{dotted}.{name}").into())));
            }
            Held::Value(Value::Class(class)) => {
                let member = class.enumeration.as_ref().and_then(|enumeration| enumeration.member(name));
                return member.or_else(|| Some(class.member(name)?.1.value.clone())).map(Held::Value);
            }
            Held::New(class) => (class, None),
            Held::Node(place) => {
                (analysis.scenes()[place.scene].nodes[place.node].class.clone()?, analysis.object_at(place))
            }
            Held::Value(value) => (analysis.evaluation.instance(value.as_object()?)?.class.clone(), value.as_object()),
        };
        // What it holds now, or else what start-up leaves in it.
        let stored = object.and_then(|object| {
            let is_telling = |value: &&Value| !matches!(value, Value::None | Value::Unknown(_));
            let now = self.history(object, Space::Attribute, name, self.now()).next().filter(is_telling);
            now.or_else(|| {
                self.history(analysis.evaluation.original(object), Space::Attribute, name, u32::MAX).find(is_telling)
            })
        });
        match stored.or_else(|| Some(&class.member(name)?.1.value))? {
            Value::Property(_) => None,
            Value::Function(function) if matches!(function.kind, FunctionKind::Accessor(_)) => None,
            value => Some(Held::Value(value.clone())),
        }
    }

    fn call(&self, call: &Call) -> Option<Held> {
        if call.function.as_name().is_some_and(|name| name == "super") {
            let (object, after) = self.frames().find_map(|(_, frame)| frame.method_of.clone())?;
            return Some(Held::Value(Value::Super(object, after)));
        }
        if let Some(method) = call.function.as_attribute()
            && let Some(first) = call.arguments.first()
        {
            let is_direct = call.arguments.iter().any(|argument| {
                matches!(&argument.kind, ArgumentKind::Keyword(name) if name == "direct")
                    && argument.value.kind == ExprKind::Bool(true)
            });
            match method.name.name.as_str() {
                "add_child" => return self.eval(&first.value),
                name @ ("node_at" | "find" | "expect" | "ancestor") => {
                    return self.look_up(&self.eval(&method.value)?, name, &first.value, is_direct);
                }
                _ => {}
            }
        }
        match self.eval(&call.function)? {
            Held::Value(Value::Class(class)) => Some(Held::New(class)),
            _ => None,
        }
    }

    fn place(&self, held: &Held) -> Option<Place> {
        match held {
            Held::Node(place) => Some(*place),
            Held::Value(value) => self.probe.analysis.place_of(value.as_object()?),
            Held::New(_) => None,
        }
    }

    fn look_up(&self, from: &Held, method: &str, wanted: &Expr, is_direct: bool) -> Option<Held> {
        let wanted = match self.eval(wanted)? {
            Held::Value(Value::Class(class)) if class.is_node() => return Some(Held::New(class)),
            Held::Value(value) => value.as_str()?.clone(),
            _ => return None,
        };
        let from = self.place(from)?;
        let scene = &self.probe.analysis.scenes()[from.scene];
        let node = match method {
            "node_at" => scene.lookup(from.node, &wanted).end.found()?,
            "ancestor" => ancestor(&mut Finder::new(scene), from.node, &wanted).found()?,
            _ => *scene.find_all(from.node, &wanted, is_direct).first()?,
        };
        Some(Held::Node(Place { node, ..from }))
    }
}
