//! What an evaluation runs: a module's top level, a whole file in search of faults, or one scene.

use std::sync::Arc;

use files::FileId;
use rustc_hash::FxHashMap;
use syntax::ast::StatementKind;
use syntax::{Document, Traits};

use super::arguments::{Argument, Arguments};
use super::calls::Callee;
use super::journal::{Slot, Space};
use super::state::{Context, Instance, Owner, Provenance, Scope};
use super::{Evaluation, MAX_FUEL, Machine, Observation, TOP_FRAME};
use crate::Session;
use crate::class::{Class, Function, FunctionKind, Role};
use crate::module::{Module, Namespace};
use crate::scene::Stage;
use crate::uses::seen::Seen;
use crate::value::{ObjectId, Value};

/// In search of faults, what an entry point may run beyond its own length. Deep unrolling seldom finds one.
const CHECK_FUEL: u32 = 2_000;
const CHECK_FUEL_PER_ROW: u32 = 24;
const SURVEY_FUEL: u32 = 100;
const SURVEY_FUEL_PER_ROW: u32 = 4;

impl Evaluation {
    pub fn top_level(session: &Session, file: FileId, document: Arc<Document>) -> Namespace {
        let mut machine = Machine::new(session, file, document.clone(), None, !session.is_reading_engine());
        let rows = document.statements();
        for statement in rows.iter().filter(|statement| statement.traits.contains(Traits::DECLARES_GLOBAL)) {
            if let StatementKind::Global(names) = &*statement.kind {
                machine.rebound_globals.extend(names.iter().map(|name| name.name.clone()));
                names.iter().for_each(|name| machine.bind(&name.name, Value::RUNTIME));
            }
        }
        machine.context.fuel_limit = (CHECK_FUEL + CHECK_FUEL_PER_ROW * rows.len() as u32).min(MAX_FUEL);
        machine.sequence(rows, 0, rows.len() as u32);
        let mut globals = FxHashMap::default();
        for cell in machine.run.journal.cells_of(TOP_FRAME, Space::Variable) {
            let value = machine.value_of(cell);
            if !value.is_unbound() {
                globals.insert(machine.run.journal.cell(cell).name.clone(), machine.exported(&value));
            }
        }
        let has_unknown_names = machine.has_unknown_names;
        let run = machine.finish();
        let mut rows_run: Vec<u32> =
            run.journal.steps.iter().filter(|step| step.unit == 0).map(|step| step.row).collect();
        rows_run.sort_unstable();
        rows_run.dedup();
        let uses = run.uses.into_values().flatten().filter_map(Seen::without_objects);
        let uses = uses.map(|seen| Observation::Use(Box::new(seen)));
        let observations = run.observations.into_values().flatten().chain(uses).collect();
        Namespace {
            globals,
            has_unknown_names,
            uses_engine: run.uses_engine,
            observations,
            assets: run.assets.steps.into_values().flatten().collect(),
            rows_run,
            dependencies: run.dependencies,
        }
    }

    /// Builds each class for an unknown caller, then checks each function that this did not reach, then the main block.
    pub fn check(session: &Session, module: &Module) -> Evaluation {
        let mut machine =
            Machine::new(session, module.file, module.document.clone(), Some(module.namespace.clone()), true);
        let rows = module.document.statements();
        let mut examples: FxHashMap<*const Class, ObjectId> = FxHashMap::default();
        for observation in &module.namespace.observations {
            if let Observation::Class(class) = observation
                && let Some(source) = class
                    .source
                    .filter(|_| matches!(class.role, Role::Node | Role::Plain) && class.enumeration.is_none())
            {
                machine.begin_entry(
                    CHECK_FUEL + CHECK_FUEL_PER_ROW * (rows[source.statement as usize].block_end - source.statement),
                    !class.is_node(),
                );
                examples.insert(
                    Arc::as_ptr(class),
                    machine.scene(class, Provenance::Supposed, Arguments::unknown(source), Stage::Ready),
                );
            }
        }
        let survey_fuel = |row: u32| SURVEY_FUEL + SURVEY_FUEL_PER_ROW * (rows[row as usize].block_end - row);
        for observation in &module.namespace.observations {
            match observation {
                Observation::Function(function, class) => {
                    let row = function.body.as_ref().map_or(0, |body| body.source.statement);
                    if !machine.visited.contains(&row) {
                        machine.begin_entry(survey_fuel(row), true);
                        machine.survey(
                            function,
                            class.as_ref(),
                            class.as_ref().and_then(|class| examples.get(&Arc::as_ptr(class)).copied()),
                        );
                    }
                }
                Observation::MainBlock(row) => {
                    machine.begin_entry(survey_fuel(*row), true);
                    machine.in_frame(machine.nested_frame(Scope::Inline), |machine| machine.block(rows, *row));
                }
                _ => {}
            }
        }
        machine.finish()
    }

    /// Calls the class with no arguments, as the engine does.
    pub fn scene(session: &Session, module: &Module, class: &str, stage: Stage) -> Evaluation {
        let mut machine =
            Machine::new(session, module.file, module.document.clone(), Some(module.namespace.clone()), false);
        let class = module.node_classes().into_iter().rfind(|candidate| candidate.name == class);
        if let Some((class, source)) = class.and_then(|class| Some((class, class.source?))) {
            machine.begin_entry(MAX_FUEL, false);
            machine.scene(class, Provenance::Built, Arguments::none(source), stage);
        }
        machine.finish()
    }
}

impl Machine<'_> {
    fn begin_entry(&mut self, fuel: u32, survey: bool) {
        let fuel_limit = self.run.journal.now.fuel.saturating_add(fuel).min(MAX_FUEL);
        self.context = Context { fuel_limit, survey, ..Context::default() };
    }

    fn scene(&mut self, class: &Arc<Class>, provenance: Provenance, arguments: Arguments, stage: Stage) -> ObjectId {
        self.context.root = Some(ObjectId(self.run.journal.now.owners));
        let root = self.build(class, provenance, arguments);
        if self.run.checks {
            self.note_paths(root, &[], true);
        }
        self.run.roots.extend(class.is_node().then_some(root));
        if class.is_node() && stage == Stage::Ready {
            if provenance == Provenance::Supposed {
                // Its maker may change it before adding it to the tree.
                self.run.journal.write_slot(root, Slot::Changed, Value::None);
            }
            self.start_scene(root);
        }
        root
    }

    /// Checks a function with nothing known of its arguments but their annotations.
    pub(super) fn survey(&mut self, function: &Arc<Function>, class: Option<&Arc<Class>>, example: Option<ObjectId>) {
        let Some(body) = function.body.as_ref().filter(|_| self.context.depth < super::MAX_CALL_DEPTH) else { return };
        let existing = |machine: &mut Self, class: &Arc<Class>, like: Option<ObjectId>| {
            let instance =
                Instance { class: class.clone(), source: body.source, provenance: Provenance::Existing { like } };
            machine.run.journal.allocate(Owner::Instance(instance))
        };
        let receiver = match (class, &function.kind) {
            (None, _) | (_, FunctionKind::Static) => None,
            (Some(class), FunctionKind::Class) => {
                Some(if class.is_node() { Value::Class(class.clone()) } else { Value::RUNTIME })
            }
            (Some(class), _) => {
                let object = existing(self, class, example);
                self.context.root = Some(object);
                Some(Value::Object(object))
            }
        };
        let mut arguments = Arguments::unknown(body.source);
        if let (StatementKind::Function(header), None) =
            (&*self.document().statements()[body.source.statement as usize].kind, &body.lambda)
        {
            for parameter in header
                .parameters
                .iter()
                .skip(usize::from(receiver.is_some()))
                .filter(|parameter| parameter.default.is_none())
            {
                let is_keyword =
                    function.parameters.iter().any(|own| own.name == parameter.name.name && own.is_keyword());
                let annotated = parameter
                    .annotation
                    .as_ref()
                    .and_then(|annotation| annotation.as_name())
                    .and_then(|name| self.variable(name));
                if let Some(Value::Class(class)) = annotated.filter(|_| is_keyword)
                    && class.is_node()
                {
                    let value = Value::Object(existing(self, &class, None));
                    arguments.list.push(Argument { keyword: Some(parameter.name.name.clone()), value, written: None });
                }
            }
        }
        self.enter(Callee { function, receiver, owner: class, constructs: None }, body, 0, arguments);
    }
}
