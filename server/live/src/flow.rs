//! The project's code that runs while a scene is built, and where its variables get their values.
//!
//! It goes by names and ignores order, so it finds too much rather than too little.

use std::sync::Arc;

use files::FileId;
use model::{Class, ModuleName, Scene, Session, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Document;
use syntax::ast::{ArgumentKind, Call, Expr, ExprKind, StatementKind};

const BUILDERS: [&str; 3] = ["__init__", "on_enter_tree", "on_ready"];
const COLLECTORS: [&str; 5] = ["append", "extend", "insert", "add", "update"];
/// Past it, an expression may stand for any node.
const MAX_DEPTH: usize = 64;

/// A row of a file.
pub(crate) type Row = (FileId, u32);

pub(crate) struct Code {
    pub documents: FxHashMap<FileId, Arc<Document>>,
    /// Each row, with the outermost `def` around it.
    pub rows: FxHashMap<Row, u32>,
    /// By the row and start of a call.
    callees: FxHashMap<(Row, u32), Vec<Row>>,
}

#[derive(Clone, Copy)]
pub(crate) struct At<'a> {
    pub row: Row,
    pub expr: &'a Expr,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Variable<'a> {
    Local(Row, &'a str),
    /// Of any object.
    Attribute(&'a str),
    /// What a function returns.
    Result(Row),
}

/// `None` stands for any node.
pub(crate) type Nodes = Option<Vec<usize>>;

pub(crate) struct Flow<'a> {
    code: &'a Code,
    scene: &'a Scene,
    sources: FxHashMap<Variable<'a>, Vec<At<'a>>>,
    /// By the row and start of the call.
    built: FxHashMap<(Row, u32), Vec<usize>>,
    resolved: FxHashMap<Variable<'a>, Nodes>,
    by_name: FxHashMap<&'a str, Vec<usize>>,
    /// By the row of a class that they are instances of.
    by_class: FxHashMap<Row, Vec<usize>>,
}

impl Code {
    pub fn of(session: &Session, scene: &Scene) -> Code {
        let mut classes: Vec<&Arc<Class>> =
            scene.nodes.iter().filter_map(|node| node.class.as_ref()).filter(|class| !class.is_engine()).collect();
        classes.sort_by_key(|class| class.source);
        classes.dedup_by_key(|class| class.source);
        let mut methods = FxHashMap::<&str, Vec<Row>>::default();
        for member in
            classes.iter().flat_map(|class| class.mro()).filter(|it| !it.is_engine()).flat_map(|it| &it.members)
        {
            methods.entry(&member.name).or_default().extend(definition(&member.value));
        }
        let named = |name: &str| methods.get(name).cloned().unwrap_or_default();
        let mut pending: Vec<Row> = BUILDERS.into_iter().flat_map(named).collect();
        let mut code = Code { documents: Default::default(), rows: Default::default(), callees: Default::default() };
        let mut seen = FxHashSet::default();
        while let Some((file, function)) = pending.pop() {
            let Some(module) = session.module(file).filter(|_| seen.insert((file, function))) else { continue };
            let Ok(document) = session.files().document(file) else { continue };
            let callees = |callee: &Expr| {
                let global = |expr: &Expr| module.global(expr.as_name()?);
                let Some(attribute) = callee.as_attribute() else {
                    return global(callee).and_then(definition).into_iter().collect();
                };
                match global(&attribute.value) {
                    Some(Value::Module(ModuleName::File(file))) => {
                        let found = session.module(*file).and_then(|it| definition(it.global(&attribute.name.name)?));
                        found.into_iter().collect()
                    }
                    _ => named(&attribute.name.name),
                }
            };
            for row in function + 1..document.statements()[function as usize].block_end {
                code.rows.insert((file, row), function);
                document.statements()[row as usize].kind.walk(&mut |expr| {
                    let Some(call) = expr.as_call() else { return };
                    let is_deferred = call.function.last_name().is_some_and(|name| name == "call_deferred");
                    pending.extend(
                        call.arguments.first().filter(|_| is_deferred).iter().flat_map(|it| callees(&it.value)),
                    );
                    let found: Vec<Row> = callees(&call.function);
                    if !found.is_empty() {
                        pending.extend(&found);
                        code.callees.entry(((file, row), expr.span.start)).or_default().extend(found);
                    }
                });
            }
            code.documents.insert(file, document);
        }
        code
    }

    pub fn kind(&self, (file, row): Row) -> &StatementKind {
        &self.documents[&file].statements()[row as usize].kind
    }

    /// The expressions of a row, less those that it assigns.
    pub fn inputs(&self, row: Row) -> Vec<At<'_>> {
        let mut found = Vec::new();
        match self.kind(row) {
            StatementKind::Assign { value: expr, .. } | StatementKind::For { iterable: expr, .. } => {
                found.push(At { row, expr })
            }
            kind => kind.children(&mut |expr| found.push(At { row, expr })),
        }
        found
    }

    /// The expressions that decide whether a row runs, and how often.
    pub fn conditions(&self, (file, row): Row) -> Vec<At<'_>> {
        let (rows, mut found) = (self.documents[&file].statements(), Vec::new());
        let around = self.documents[&file].enclosing(row);
        for header in around.take_while(|header| self.rows.contains_key(&(file, *header))) {
            // An `else` depends on the clauses before it.
            for clause in (0..=header).rev().filter(|it| rows[*it as usize].parent == rows[header as usize].parent) {
                found.extend(self.inputs((file, clause)));
                if !matches!(self.kind((file, clause)), StatementKind::Elif(_) | StatementKind::Else) {
                    break;
                }
            }
        }
        found
    }

    /// Those that an expression reads or assigns at its top.
    pub fn variables<'a>(&self, At { row, expr }: At<'a>) -> Vec<Variable<'a>> {
        match &expr.kind {
            ExprKind::Name(name) => Vec::from_iter(self.rows.get(&row).map(|it| Variable::Local((row.0, *it), name))),
            ExprKind::Attribute(attribute) => vec![Variable::Attribute(&attribute.name.name)],
            ExprKind::Subscript(pair) => self.variables(At { row, expr: &pair[0] }),
            ExprKind::Call(_) => {
                self.callees.get(&(row, expr.span.start)).into_iter().flatten().copied().map(Variable::Result).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn definition(value: &Value) -> Option<Row> {
    let source = match value {
        Value::Function(function) => function.body.as_ref()?.source,
        Value::Class(class) => return definition(&class.member("__init__").filter(|it| !it.0.is_engine())?.1.value),
        _ => return None,
    };
    Some((source.file, source.statement))
}

impl<'a> Flow<'a> {
    pub fn of(code: &'a Code, scene: &'a Scene) -> Flow<'a> {
        let (sources, built, resolved, by_name, by_class) = Default::default();
        let mut flow = Flow { code, scene, sources, built, resolved, by_name, by_class };
        for (index, node) in scene.nodes.iter().enumerate() {
            let source = node.built.source;
            flow.built.entry(((source.file, source.statement), source.span.start)).or_default().push(index);
            node.name.iter().for_each(|name| flow.by_name.entry(name).or_default().push(index));
            let classes = node.class.iter().flat_map(|class| class.mro()).filter(|class| !class.is_engine());
            for source in classes.filter_map(|class| class.source) {
                flow.by_class.entry((source.file, source.statement)).or_default().push(index);
            }
        }
        for (&row, &function) in &code.rows {
            let (kind, mut targets) = (code.kind(row), Vec::new());
            kind.targets(&mut |expr| targets.extend(code.variables(At { row, expr })));
            targets.extend(matches!(kind, StatementKind::Return(_)).then_some(Variable::Result((row.0, function))));
            targets.into_iter().for_each(|target| flow.sources.entry(target).or_default().extend(code.inputs(row)));
            kind.walk(&mut |expr| match &expr.kind {
                ExprKind::Call(call) => flow.note_call(At { row, expr }, call),
                ExprKind::Comprehension(it) => it.clauses.iter().for_each(|clause| {
                    clause.target.walk(&mut |expr| flow.note(At { row, expr }, &clause.iterable));
                }),
                _ => {}
            });
        }
        flow
    }

    pub fn sources(&self, variable: Variable<'a>) -> &[At<'a>] {
        self.sources.get(&variable).map_or(&[], Vec::as_slice)
    }

    /// The nodes that an expression may stand for, or hold.
    pub fn nodes(&mut self, at: At<'a>) -> Nodes {
        self.resolve(at, 0)
    }

    fn note(&mut self, target: At<'a>, expr: &'a Expr) {
        for variable in self.code.variables(target) {
            self.sources.entry(variable).or_default().push(At { expr, ..target });
        }
    }

    fn note_call(&mut self, at: At<'a>, call: &'a Call) {
        if let Some(method) = call.function.as_attribute().filter(|it| COLLECTORS.contains(&it.name.name.as_str())) {
            call.arguments.iter().for_each(|it| self.note(At { expr: &method.value, ..at }, &it.value));
        }
        let code = self.code;
        for &callee in code.callees.get(&(at.row, at.expr.span.start)).into_iter().flatten() {
            let known = code.documents.contains_key(&callee.0).then(|| code.kind(callee));
            let Some(StatementKind::Function(header)) = known else { continue };
            let mut parameters = header.parameters.iter().map(|it| &it.name.name).filter(|name| *name != "self");
            for argument in &call.arguments {
                let name =
                    if let ArgumentKind::Keyword(name) = &argument.kind { Some(name) } else { parameters.next() };
                if let Some(name) = name {
                    self.sources
                        .entry(Variable::Local(callee, name))
                        .or_default()
                        .push(At { expr: &argument.value, ..at });
                }
            }
        }
    }

    fn resolve(&mut self, at: At<'a>, depth: usize) -> Nodes {
        let (nodes, depth) = (&self.scene.nodes, Some(depth + 1).filter(|it| *it < MAX_DEPTH)?);
        let part = |expr: &'a Expr| At { expr, ..at };
        match &at.expr.kind {
            ExprKind::Name(name) if name == "self" => Some(self.instances(at.row)),
            ExprKind::Attribute(it) if it.name.name == "parent" => {
                Some(self.resolve(part(&it.value), depth)?.into_iter().filter_map(|it| nodes[it].parent).collect())
            }
            ExprKind::Attribute(it) if it.name.name == "children" => Some(
                self.resolve(part(&it.value), depth)?.into_iter().flat_map(|it| nodes[it].children.clone()).collect(),
            ),
            ExprKind::Attribute(it) if it.name.name == "tree" => None,
            ExprKind::Attribute(it) if it.name.name == "root" && it.value.as_attribute().is_some() => Some(vec![0]),
            ExprKind::Name(_) | ExprKind::Attribute(_) => self.held(at, depth),
            ExprKind::Subscript(pair) => self.named(&pair[1]).or_else(|| self.resolve(part(&pair[0]), depth)),
            ExprKind::Call(call) => match call.function.as_attribute() {
                Some(it) if it.name.name == "add_child" => self.resolve(part(&call.arguments.first()?.value), depth),
                _ if call.function.last_name().is_some_and(|name| name.starts_with(char::is_uppercase)) => {
                    Some(self.built.get(&(at.row, at.expr.span.start)).cloned().unwrap_or_default())
                }
                _ if !self.code.variables(at).is_empty() => self.held(at, depth),
                Some(method) => call
                    .arguments
                    .first()
                    .and_then(|it| self.named(&it.value))
                    .or_else(|| self.resolve(part(&method.value), depth).filter(Vec::is_empty)),
                None => self.union(call.arguments.iter().map(|it| part(&it.value)).collect(), depth),
            },
            _ => {
                let mut parts = Vec::new();
                at.expr.children(&mut |expr| parts.push(part(expr)));
                self.union(parts, depth)
            }
        }
    }

    fn union(&mut self, parts: Vec<At<'a>>, depth: usize) -> Nodes {
        let mut nodes = parts.into_iter().map(|at| self.resolve(at, depth)).collect::<Option<Vec<_>>>()?.concat();
        nodes.sort_unstable();
        nodes.dedup();
        Some(nodes)
    }

    fn held(&mut self, at: At<'a>, depth: usize) -> Nodes {
        let mut nodes = Vec::new();
        for variable in self.code.variables(at) {
            if !self.resolved.contains_key(&variable) {
                // This ends a cycle.
                self.resolved.insert(variable, Some(Vec::new()));
                let found = self.union(self.sources(variable).to_vec(), depth);
                self.resolved.insert(variable, found);
            }
            nodes.extend(self.resolved[&variable].as_ref()?);
        }
        Some(nodes)
    }

    /// The nodes that a literal path may end at, if there are any.
    fn named(&self, path: &Expr) -> Nodes {
        self.by_name.get(path.as_str()?.rsplit('/').next()?).cloned()
    }

    /// The nodes of the class that a row is in.
    fn instances(&self, (file, row): Row) -> Vec<usize> {
        let rows = self.code.documents[&file].statements();
        let class = self.code.rows.get(&(file, row)).and_then(|function| rows[*function as usize].parent);
        class.and_then(|class| self.by_class.get(&(file, class))).cloned().unwrap_or_default()
    }
}
