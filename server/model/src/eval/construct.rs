//! Calling a class: the chain of `__init__` methods, the user's run and the engine's taken from their summaries.

use std::sync::Arc;

use syntax::ast::{Name, ParameterKind};

use super::Machine;
use super::arguments::{Argument, Arguments};
use super::calls::Callee;
use super::journal::Slot;
use super::state::{Instance, Owner, Provenance};
use crate::class::habits::Construction;
use crate::class::summary::{Assignment, Constructor, Operand, When};
use crate::class::{Class, Function, Property, Rejection, Role};
use crate::engine::decode;
use crate::fault::FaultKind;
use crate::value::{DictEntry, ObjectId, Unknown, Value, Vector};

/// What an object of a scene costs, in statements. It holds a tree to 100,000 nodes, and so bounds its memory.
const OBJECT_FUEL: u32 = 4;

impl Machine<'_> {
    pub(super) fn instantiate(&mut self, class: &Arc<Class>, arguments: Arguments) -> Value {
        let computed = |arguments: &Arguments| {
            arguments
                .list
                .iter()
                .find(|argument| argument.value.unknown().is_some())
                .map_or(Value::RUNTIME, |argument| argument.value.derived())
        };
        match class.role {
            Role::Vector(dimension) => {
                let numbers = self.numbers(&arguments, &["x", "y", "z"]);
                numbers
                    .and_then(|(numbers, count)| Vector::from_arguments(dimension, &numbers[..count]))
                    .map_or_else(|| computed(&arguments), Value::Vector)
            }
            Role::Quat => self.quat(&arguments).unwrap_or_else(|| computed(&arguments)),
            Role::Signal => Value::Signal(None),
            Role::Property(kind) => self.declare_property(class, kind, &arguments),
            Role::Theme => Value::Record(class.clone(), Arc::default()),
            Role::Plain if class.enumeration.is_some() => {
                let member = class.enumeration.as_ref().zip(arguments.list.first());
                member.and_then(|(enumeration, first)| enumeration.by_value(&first.value)).unwrap_or(Value::RUNTIME)
            }
            Role::Plain if class.is_engine() => self.record(class, arguments),
            Role::Plain if class.is_opaque => {
                self.escape_arguments(&arguments);
                Value::RUNTIME
            }
            Role::Plain | Role::Node => {
                if class.is_node() && !class.abstract_methods().is_empty() {
                    self.fault(arguments.callee, FaultKind::AbstractClass { class: class.clone() });
                }
                Value::Object(self.build(class, Provenance::Built, arguments))
            }
        }
    }

    pub(super) fn build(&mut self, class: &Arc<Class>, provenance: Provenance, arguments: Arguments) -> ObjectId {
        let instance = Instance { class: class.clone(), source: arguments.call, provenance };
        let object = self.run.journal.allocate(Owner::Instance(instance));
        if !self.run.checks {
            self.run.journal.now.fuel = self.run.journal.now.fuel.saturating_add(OBJECT_FUEL);
        }
        if class.is_opaque {
            self.mark(object, Slot::Incomplete);
        }
        self.initialise(object, class, 0, arguments);
        object
    }

    /// The arguments in order and their count, when keywords carry on where the positional ones stop.
    fn numbers(&mut self, arguments: &Arguments, names: &[&str]) -> Option<([Value; 4], usize)> {
        let is_in_order = arguments
            .list
            .iter()
            .zip(names)
            .all(|(argument, name)| argument.keyword.as_deref().is_none_or(|keyword| keyword == *name));
        let is_closed = !arguments.open_positional && !arguments.open_keywords;
        let number = |at: usize| arguments.list.get(at).map_or(Value::None, |argument| self.contents(&argument.value));
        (is_in_order && is_closed && arguments.list.len() <= names.len())
            .then(|| (std::array::from_fn(number), arguments.list.len()))
    }

    fn quat(&mut self, arguments: &Arguments) -> Option<Value> {
        let mut components = [1.0, 0.0, 0.0, 0.0];
        let (numbers, count) = self.numbers(arguments, &["w", "x", "y", "z"])?;
        match &numbers[..count] {
            [quat @ Value::Quat(_)] => return Some(quat.clone()),
            numbers => {
                for (index, number) in numbers.iter().enumerate() {
                    *components.get_mut(index)? = number.as_number()?;
                }
            }
        }
        Some(Value::Quat(Arc::new(components)))
    }

    /// Runs `owner.__init__` on an object.
    pub(super) fn initialise_from(&mut self, object: ObjectId, owner: &Class, arguments: Arguments) {
        let class = self.class_of(object);
        match class.mro().position(|ancestor| ancestor.is(owner)) {
            Some(position) => self.initialise(object, &class, position, arguments),
            None => self.escape(&Value::Object(object)),
        }
    }

    /// Runs the first `__init__` at or after this position in the MRO.
    fn initialise(&mut self, object: ObjectId, class: &Arc<Class>, position: usize, arguments: Arguments) {
        let mut values = Vec::new();
        if let Some(open) = self.run_init(object, class, position, arguments, &mut values) {
            self.run.journal.write_slot(object, Slot::Contents, Value::dict(values, open));
            if !class.is_engine() {
                self.run_constructor_hooks(object, class);
            }
        }
    }

    fn run_constructor_hooks(&mut self, object: ObjectId, class: &Arc<Class>) {
        let is_users = |hook: &Name| class.member(hook).is_some_and(|(owner, _)| !owner.is_engine());
        let declared = class.mro().filter(|class| !class.is_engine()).flat_map(|class| &class.members);
        for member in declared {
            if let Value::Property(property) = &member.value
                && property.on_change.as_ref().is_some_and(is_users)
                && self.given_value(object, &member.name).is_some()
            {
                self.run_on_change(object, class, property);
            }
        }
    }

    /// When the engine's part of the chain has run, gives whether `values` may lack some that it set.
    fn run_init(
        &mut self,
        object: ObjectId,
        class: &Arc<Class>,
        position: usize,
        mut arguments: Arguments,
        values: &mut Vec<DictEntry>,
    ) -> Option<bool> {
        let blame = (class.is_node() && !class.is_opaque).then_some(class);
        for (position, function) in class.initialisers().iter().filter(|(at, _)| *at >= position) {
            let owner = class.mro().nth(*position)?;
            let Some(function) = function else {
                self.escape(&Value::Object(object));
                self.escape_arguments(&arguments);
                return Some(true);
            };
            if let Some(body) = &function.body {
                if owner.is_node() && !body.calls_super_init && owner.own_member("__auto_init__").is_none() {
                    arguments = self.initialise_parent_first(object, class, *position, function, arguments);
                }
                let callee =
                    Callee { function, receiver: Some(Value::Object(object)), owner: Some(owner), constructs: blame };
                self.follow(callee, arguments);
                // An `__init__` that was not followed has escaped its object, and has done the rest of the chain.
                let was_skipped = self.has_slot(object, Slot::Changed) && !self.has_slot(object, Slot::Contents);
                return (was_skipped || !values.is_empty()).then_some(true);
            }
            if owner.name == "Node" {
                return Some(self.initialise_node(class, function, arguments, blame, values));
            }
            match function.constructor.get() {
                Some(summary)
                    if !(summary.only_forwards && arguments.list.iter().all(|argument| argument.keyword.is_some())) =>
                {
                    return self.run_summary(object, class, (*position, function, summary), arguments, values);
                }
                _ => {}
            }
        }
        None
    }

    /// The engine wraps an `__init__` that never calls `super().__init__`: it calls the parent's first, with the
    /// keywords that concern it. Gives the arguments that are left for the `__init__` itself.
    fn initialise_parent_first(
        &mut self,
        object: ObjectId,
        class: &Arc<Class>,
        position: usize,
        function: &Function,
        mut arguments: Arguments,
    ) -> Arguments {
        let own = function.parameters.get(1..).unwrap_or_default();
        if function.parameter(ParameterKind::ExtraPositional).is_none() {
            let mut names = own
                .iter()
                .filter(|parameter| parameter.kind == ParameterKind::Ordinary)
                .map(|parameter| parameter.name.clone());
            arguments.list.retain_mut(|argument| {
                argument.keyword = argument.keyword.take().or_else(|| names.next());
                argument.keyword.is_some()
            });
        }
        let parent = class.initialisers().iter().find(|(at, _)| *at > position).and_then(|(_, parent)| parent.as_ref());
        let parent = parent.filter(|parent| parent.body.as_ref().is_none_or(|body| body.calls_super_init));
        let has = |function: &Function, name: &str| function.parameters.iter().any(|parameter| parameter.name == name);
        let takes_any = function.parameter(ParameterKind::ExtraKeywords).is_some();
        let (mut for_parent, mut for_own) = (Vec::new(), Vec::new());
        for argument in std::mem::take(&mut arguments.list) {
            let keyword = argument.keyword.as_deref().unwrap_or_default();
            let is_parents = keyword == "name"
                || class.property(keyword).is_some()
                || parent.is_some_and(|parent| has(parent, keyword));
            let is_own = keyword.is_empty() || has(function, keyword) || takes_any && !is_parents;
            if is_parents || !is_own {
                for_parent.push(argument.clone());
            }
            if is_own {
                for_own.push(argument);
            }
        }
        self.initialise(
            object,
            class,
            position + 1,
            Arguments {
                open_keywords: arguments.open_keywords || arguments.open_positional,
                ..arguments.with(for_parent)
            },
        );
        Arguments { list: for_own, ..arguments }
    }

    fn run_summary(
        &mut self,
        object: ObjectId,
        class: &Arc<Class>,
        (position, function, summary): (usize, &Function, &Constructor),
        mut arguments: Arguments,
        values: &mut Vec<DictEntry>,
    ) -> Option<bool> {
        let parameters = function.parameters.get(1..).unwrap_or_default();
        if summary.forward.as_ref().is_some_and(|forward| forward.names_base) && class.is_node() {
            // The engine's wrapper for an `__init__` with no `super()` call drops positional arguments that are spare.
            let mut places = parameters.iter().filter(|parameter| parameter.is_positional());
            arguments.list.retain(|argument| argument.keyword.is_some() || places.next().is_some());
        }
        let mut bound =
            self.bind_arguments(parameters, &mut arguments, (class.is_node() && !class.is_opaque).then_some(class));
        if let Some(owner) = class.mro().nth(position).filter(|_| !parameters.is_empty() && class.is_node()) {
            self.keep_physics_arguments(object, owner, parameters, &bound.values);
            // The player's own code hands this parameter to its property.
            if parameters[0].name == "stream" {
                self.note_asset_value(class, "stream", &bound.values[0]);
            }
        }
        // Clamping does no harm to a value that is then overwritten.
        bound.extra_keywords.retain(|Argument { keyword, value, .. }| {
            let keyword = keyword.as_deref().unwrap_or_default();
            let is_clamped = |property: &Arc<Property>| matches!(property.accept(value), Err(Rejection::Clamped(_)));
            !(summary.overwrites(keyword) && class.property(keyword).is_some_and(is_clamped))
        });
        let engine = self.engine.clone();
        let operand = |operand: &Operand, keyword: Option<&Name>| {
            let argument = match operand {
                Operand::Parameter(name) => {
                    parameters.iter().position(|parameter| parameter.name == *name).map(|at| bound.values[at].clone())
                }
                Operand::Text(text) => Some(Argument::unwritten(Value::Str(text.clone()))),
                Operand::Constant(json) => Some(Argument::unwritten(decode(json, &engine))),
                Operand::Computed => None,
            };
            Argument {
                keyword: keyword.cloned(),
                ..argument.unwrap_or_else(|| Argument::unwritten(Value::Unknown(Unknown::Computed)))
            }
        };
        let mut forwarded = Vec::new();
        if let Some(forward) = &summary.forward {
            forwarded.extend(forward.arguments.iter().map(|(keyword, value)| operand(value, keyword.as_ref())));
        }
        if summary.forward.as_ref().is_none_or(|forward| forward.extra_keywords) {
            bound
                .extra_keywords
                .retain(|argument| argument.keyword.as_ref().is_none_or(|keyword| !summary.consumes.contains(keyword)));
            forwarded.append(&mut bound.extra_keywords);
        }
        let open = self.run_init(object, class, position + 1, arguments.with(forwarded), values);
        let is_open = open != Some(false);
        let earlier = |values: &[DictEntry], name: &str| {
            let entry = values.iter().find(|entry| entry.key.as_str().is_some_and(|key| key == name));
            let unknown = is_open.then_some((Value::Unknown(Unknown::Caller), None));
            entry.map(|entry| (entry.value.clone(), entry.written)).or(unknown)
        };
        let parameter = |name: &str| {
            let argument = &bound.values[parameters.iter().position(|parameter| parameter.name == name)?];
            Some((argument.value.clone(), argument.written))
        };
        let construction = Construction { class, parameter: &parameter, earlier: &|name| earlier(values, name) };
        let owner = class.mro().nth(position).filter(|_| class.is_node() && engine.is_pinned());
        let results = owner.map_or_else(Vec::new, |owner| construction.results(&owner.name));
        for Assignment(name, value, when) in &summary.assignments {
            let argument = operand(value, Some(name));
            let is_skipped = match when {
                When::Always => results.iter().any(|(computed, _)| name == computed),
                When::NotNone => matches!(argument.value, Value::None),
                When::Absent => earlier(values, name).is_some(),
                When::Sometimes => true,
            };
            if !is_skipped && class.is_node() {
                self.construct_value(class, argument, values);
            }
        }
        for (name, (value, written)) in results {
            self.construct_value(class, Argument { keyword: Some(Name::new_static(name)), value, written }, values);
        }
        let adopted = summary.adopts.as_ref().map(|name| operand(&Operand::Parameter(name.clone()), None));
        if let Some(adopted) = adopted.filter(|adopted| !matches!(adopted.value, Value::None)) {
            self.adopt(object, &adopted, arguments.call);
        }
        open
    }

    fn initialise_node(
        &mut self,
        class: &Arc<Class>,
        function: &Function,
        mut arguments: Arguments,
        blame: Option<&Arc<Class>>,
        values: &mut Vec<DictEntry>,
    ) -> bool {
        let mut bound = self.bind_arguments(function.parameters.get(1..).unwrap_or_default(), &mut arguments, blame);
        values.reserve_exact(bound.extra_keywords.len() + 1);
        if !bound.values.is_empty() {
            let mut name = bound.values.swap_remove(0);
            name.value = self.validate_name(class, &name, true);
            if name.value.as_str().is_none_or(|name| !name.is_empty()) {
                values.push(Argument { keyword: Some(Name::new_static("name")), ..name }.into_entry());
            }
        }
        for argument in bound.extra_keywords {
            let (keyword, written) = (argument.keyword.clone().unwrap_or_default(), argument.written);
            let is_accepted = self.construct_value(class, argument, values);
            // An attribute that could not be read may be a Property.
            let may_be_accepted =
                || class.member(&keyword).is_some_and(|(owner, member)| !owner.is_engine() && member.value.is_opaque());
            if let Some((class, written)) = blame.zip(written).filter(|_| !is_accepted && !may_be_accepted()) {
                self.fault(written.at, FaultKind::UnknownKeyword { class: class.clone(), keyword });
            }
        }
        arguments.open_keywords || class.is_opaque
    }

    /// Adds a keyword's value to those that a constructor sets, if the keyword is a property or a view.
    fn construct_value(&mut self, class: &Arc<Class>, argument: Argument, values: &mut Vec<DictEntry>) -> bool {
        let Some(keyword) = &argument.keyword else { return false };
        let mut set = |argument: Argument| {
            let entry = argument.into_entry();
            match values.iter_mut().find(|earlier| earlier.key.same(&entry.key)) {
                Some(earlier) => *earlier = entry,
                None => values.push(entry),
            }
        };
        if let Some(property) = class.property(keyword) {
            // A subclass may have replaced the Property with a Python `property`, which then takes the value.
            let is_shadowed = !class.is_engine()
                && !class.member(keyword).is_some_and(|(_, member)| matches!(member.value, Value::Property(_)));
            let value =
                if is_shadowed { Value::RUNTIME } else { self.validate(class, keyword, property, &argument, true) };
            set(Argument { value, ..argument });
            return true;
        }
        let is_view = class.views().iter().any(|view| view.as_str() == Some(keyword));
        if is_view {
            self.split_view(class, keyword, &argument).into_iter().flatten().for_each(set);
        }
        is_view
    }
}
