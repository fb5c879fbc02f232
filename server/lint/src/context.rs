//! What a rule may read about the file that it checks.

use std::cell::OnceCell;
use std::sync::Arc;

use files::FileId;
use model::{Analysis, Class, Fault, ModuleName, Session, Source, Value};
use syntax::ast::{Expr, ExprKind, StatementKind};
use syntax::{Document, Edit, Span};

use crate::constants::rests_on_changed_constant;
use crate::methods::{self, Method};
use crate::rules::save::Saved;
use edit::imports::import_name;

/// Rules run on every keystroke, so none may walk every expression or take the whole text.
pub(crate) struct Context<'a> {
    pub session: &'a Session<'a>,
    pub file: FileId,
    pub document: &'a Document,
    pub analysis: &'a Analysis,
    /// By position, without those that a subclass may make untrue.
    pub faults: Vec<&'a Fault>,
    /// The file's own node classes, nested ones too.
    pub node_classes: Vec<&'a Arc<Class>>,
    pub methods: Vec<Method<'a>>,
    /// What the editor's save would do, once a rule has asked.
    pub save: OnceCell<Option<Saved>>,
    pub physics: OnceCell<crate::rules::physics::Found>,
    pub live: OnceCell<crate::rules::live::Linked>,
    pub assets: OnceCell<crate::rules::assets::Sites>,
}

impl<'a> Context<'a> {
    pub fn new(session: &'a Session<'a>, file: FileId, analysis: &'a Analysis) -> Context<'a> {
        let mut faults = analysis.faults();
        faults.retain(|fault| !fault.rests_on.as_ref().is_some_and(|class| session.is_subclassed(class)));
        let mut node_classes = analysis.classes();
        node_classes.retain(|class| class.is_node());
        let document = analysis.document();
        let mut context = Context {
            session,
            file,
            document,
            analysis,
            faults,
            node_classes,
            methods: Vec::new(),
            save: OnceCell::new(),
            physics: OnceCell::new(),
            live: OnceCell::new(),
            assets: OnceCell::new(),
        };
        let faults = std::mem::take(&mut context.faults).into_iter();
        context.faults = faults.filter(|fault| !rests_on_changed_constant(&context, fault)).collect();
        context.methods = methods::collect(&context);
        context
    }

    /// The absolute span of a place in this file.
    pub fn span(&self, source: Source) -> Span {
        self.document.absolute(source.statement, source.span)
    }

    pub fn kind(&self, row: u32) -> &'a StatementKind {
        &self.document.statements()[row as usize].kind
    }

    /// What a name or dotted name means at the top level of the file.
    pub fn resolve(&self, expr: &Expr) -> Option<Value> {
        match &expr.kind {
            ExprKind::Name(name) => self.analysis.module().global(name).cloned(),
            ExprKind::Attribute(attribute) => match self.resolve(&attribute.value)? {
                Value::Module(ModuleName::Engine(module)) => {
                    self.session.engine(self.file).export(&module, &attribute.name.name)
                }
                Value::Module(ModuleName::File(file)) => {
                    self.session.module(file)?.global(&attribute.name.name).cloned()
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether an expression names the class, at the top level or else by its spelling.
    pub fn names_class(&self, expr: &Expr, class: &Class) -> bool {
        match self.resolve(expr) {
            Some(Value::Class(named)) => named.is(class),
            _ => expr.last_name() == Some(&class.name),
        }
    }

    /// The edits, if any, that let a row use an engine name. `None` if the file gives the name another meaning.
    pub fn engine_import(&self, name: &str, row: u32) -> Option<Vec<Edit>> {
        let engine = self.session.engine(self.file);
        let home = engine.home_of(name)?;
        match self.analysis.module().global(name) {
            Some(bound) => engine.export(home, name)?.same(bound).then(Vec::new),
            None => Some(vec![import_name(self.document, home, name, row)]),
        }
    }
}
