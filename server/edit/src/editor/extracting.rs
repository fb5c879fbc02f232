//! Extracting a subtree into a prefab class.

use std::ops::Range;
use std::path::PathBuf;

use model::{Source, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{Argument, ArgumentKind, ExprKind, Name, StatementKind};
use syntax::{Edit, Span};

use super::effects::{Effects, is_data_attribute, is_own_method, locals_of, rows_of, visit_reads};
use super::expected::{Change, Expected};
use super::ownership::is_repeated;
use super::patch::{Patch, encloses};
use super::prefab::{Needs, Prefab};
use super::reading::Reading;
use super::{Editor, NodeId, Result, blocks, refusal};
use crate::{CallSite, insert, names, replace};

impl Editor<'_> {
    /// Makes the node an instance of a new class that builds its descendants, in a file beside the scene's. The node's
    /// own arguments stay in the scene, and the variables that the descendants read become parameters.
    pub fn extract(&mut self, node: NodeId, class: &str) -> Result<()> {
        let index = self.present(node)?;
        let path = self.state.prefab_path(class)?;
        let expected = Expected::new(&self.state.scene, Change::Extracted { node: index, class: class.into() });
        let attempt = |editor: &mut Self| {
            let state = editor.state.clone();
            let reading = Reading::of(&state);
            let patch = Extraction::of(&reading, index).and_then(|extraction| extraction.patch(class, path.clone()));
            editor.attempt(&expected, [patch])
        };
        attempt(self).or_else(|_| {
            self.atomically(|editor| {
                editor.give_handle(node)?;
                attempt(editor)
            })
        })
    }
}

struct Extraction<'a> {
    reading: &'a Reading<'a>,
    node: usize,
    call: CallSite<'a>,
    function: u32,
    /// The statements that go to the prefab.
    units: Vec<Range<u32>>,
    moved: FxHashSet<u32>,
    /// The `children=[…]` of the node's own call: the argument, and its items' spans.
    list: Option<(usize, Vec<Span>)>,
}

impl<'a> Extraction<'a> {
    fn of(reading: &'a Reading<'a>, node: usize) -> Result<Extraction<'a>> {
        let (state, document) = (reading.state, reading.state.document());
        let (built, _) = reading.own_calls(node)?;
        let Some(call) = reading.call(built).filter(|_| built == state.scene.nodes[node].built.source) else {
            return Err(refusal!("{} is built by a function, not by a call of its class.", state.label(node)));
        };
        let (function, parts) = (reading.function_of(call.row), node + 1..reading.subtree(node).end);
        let mut units =
            reading.units_about(&parts, document.statements()[call.row as usize].parent.unwrap_or(function), true);
        // A statement that ties a part to the rest of the scene stays there.
        let is_outward = |row: u32| {
            reading
                .use_at(row)
                .is_some_and(|it| it.mentions.iter().any(|it| it.node != node && !parts.contains(&it.node)))
        };
        let reads_scene = |row: u32| {
            let mut found = false;
            visit_reads(state, row, &mut |expr, name| {
                let is_node = reading.use_at(row).is_some_and(|it| it.mentions.iter().any(|it| it.span == expr.span));
                found |= name.starts_with("self.") && !is_node && name != "self.add_child";
            });
            found
        };
        let builds = |row: u32| reading.use_at(row).is_some_and(|it| it.mentions.iter().any(|it| !it.is_handle));
        // The prefab builds its parts before they are in a tree, which a method that the scene calls on one may need.
        let is_running = state.scene.nodes[node].built.phase != model::Phase::Construction;
        let needs_tree = |row: u32| {
            let StatementKind::Expression(expr) = state.kind(row) else { return false };
            is_running
                && expr.as_call().and_then(|call| call.function.last_name()).is_none_or(|name| name != "add_to_group")
        };
        units.retain(|unit| {
            !unit.contains(&call.row)
                && (unit.clone().any(builds)
                    || !unit.clone().any(|row| is_outward(row) || reads_scene(row) || needs_tree(row)))
        });
        add_private_variables(reading, call.row, &mut units);
        let moved: FxHashSet<u32> = units.iter().flat_map(Range::clone).collect();
        let list = state.scene.nodes[node]
            .children
            .iter()
            .find_map(|child| reading.list_of(*child))
            .filter(|(site, ..)| (site.row, site.span) == (call.row, call.span));
        let list = list.map(|(_, argument, items, _)| {
            (argument, blocks::item_spans(document, call.row, call.call.arguments[argument].value.span, items))
        });
        for part in parts.clone() {
            let is_taken = |source: &Source| {
                moved.contains(&source.statement) || source.statement == call.row && encloses(call.span, source.span)
            };
            let place = &reading.places[part];
            let in_factory = |source: &Source| {
                reading.places[parts.clone()]
                    .iter()
                    .any(|it| it.factories.contains(&reading.function_of(source.statement)))
            };
            if let Some(left) =
                [place.built, place.attached].into_iter().flatten().find(|it| !is_taken(it) && !in_factory(it))
            {
                return Err(refusal!(
                    "{} is built on line {}, apart from the rest.",
                    state.label(part),
                    state.line(left.statement)
                ));
            }
        }
        if units.is_empty() && list.is_none() {
            return Err(refusal!("The scene gives {} no children to extract.", state.label(node)));
        }
        Ok(Extraction { reading, node, call, function, units, moved, list })
    }

    fn patch(&self, class: &str, path: PathBuf) -> Result<Patch> {
        let (state, document, call) = (self.reading.state, self.call.document, self.call);
        let (mut patch, mut needs) = (Patch::default(), Needs::default());
        let callee = document.absolute(call.row, call.call.function.span);
        let rows = self
            .units
            .iter()
            .fold(call.row..call.row + 1, |all, unit| all.start.min(unit.start)..all.end.max(unit.end));
        let own = Effects::of(state, self.moved.iter().copied(), None).writes;
        let base = state.class_of(self.node)?;
        let mut attributes = own.iter().filter_map(|name| name.strip_prefix("self."));
        if let Some(taken) = attributes.find(|name| {
            base.member(name).is_some()
                || state.scene.nodes[0].class.as_ref().is_some_and(|root| root.member(name).is_some())
        }) {
            return Err(refusal!("`self.{taken}` would mean something else in a `{}`.", base.name));
        }
        let locals = locals_of(state, self.function);
        // The variables that the prefab sets for itself, as far as its code has run.
        let mut set = FxHashSet::default();
        for row in rows {
            let writes = Effects::of(state, [row], None).writes;
            if !self.moved.contains(&row) && row != call.row {
                set.retain(|name| !writes.contains(name));
                continue;
            }
            let is_taken = |span: Span| {
                row != call.row
                    || encloses(callee, span)
                    || self.list.iter().flat_map(|(_, items)| items).any(|item| encloses(*item, span))
            };
            let mut reads = Vec::new();
            visit_reads(state, row, &mut |expr, name| reads.push((expr.span, name)));
            for (span, name) in reads.into_iter().filter(|(span, _)| is_taken(document.absolute(row, *span))) {
                if own.contains(&name) && !set.contains(&name) {
                    return Err(refusal!(
                        "Line {} uses `{name}`, which both the scene and the prefab would set.",
                        state.line(row)
                    ));
                }
                patch.edits.extend(self.translated(row, span, &name, (&own, &locals), &mut needs)?);
            }
            set.extend(writes.into_iter().filter(|_| row != call.row));
        }
        let body = self.body(&mut patch)?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let is_positional = |(index, it): (usize, &Argument)| {
            matches!(it.kind, ArgumentKind::Positional | ArgumentKind::Star)
                && self.list.as_ref().is_none_or(|(list, _)| *list != index)
        };
        needs.is_positional = self.call.call.arguments.iter().enumerate().any(is_positional);
        let text = state.prefab_text(class, &document.slice(callee), &body, &needs);
        patch.prefab = Some(Prefab { path, text });
        patch.imports.insert((format!("{}{stem}", state.neighbour_prefix()).into(), class.into()));
        patch.edits.extend(blocks::erase(document, &self.units, true, None));
        patch.edits.push(replace(callee, class));
        patch.edits.extend(self.rebindings(&own)?);
        // The name of a node that has none is that of its class, which is about to change.
        let mut keywords = Vec::new();
        if state.scene.nodes[self.node].value("name").is_none() {
            keywords.push(format!(
                "name={}",
                state.spell_value(&Value::Str(state.class_of(self.node)?.name.clone()), &mut patch)?
            ));
        }
        keywords.extend(needs.parameters.iter().map(|(name, parameter)| format!("{parameter}={name}")));
        match &self.list {
            Some((argument, _)) if keywords.is_empty() => patch.edits.extend(call.remove(&[*argument])),
            Some((argument, _)) => patch
                .edits
                .push(replace(document.absolute(call.row, call.call.arguments[*argument].span), keywords.join(", "))),
            None if keywords.is_empty() => {}
            None => patch.edits.push(call.insert(call.call.arguments.len(), &keywords.join(", "))),
        }
        Ok(patch)
    }

    /// How the prefab says what the scene's code says with `name`.
    fn translated(
        &self,
        row: u32,
        span: Span,
        name: &Name,
        (own, locals): (&FxHashSet<Name>, &FxHashSet<Name>),
        needs: &mut Needs,
    ) -> Result<Option<Edit>> {
        let (state, absolute) = (self.reading.state, self.call.document.absolute(row, span));
        let mentions = self.reading.use_at(row).into_iter().flat_map(|found| &found.mentions);
        let stays = || refusal!("Line {} uses `{name}`, which stays in the scene.", state.line(row));
        match mentions.filter(|mention| mention.is_handle).find(|mention| mention.span == span) {
            Some(mention) if mention.node == self.node => {
                // What the scene sets on the node is not yet there when the prefab's constructor runs.
                let mut is_read = false;
                state.kind(row).walk(&mut |expr| {
                    is_read |=
                        expr.as_attribute().is_some_and(|it| it.value.span == span && it.name.name != "add_child");
                });
                return if is_read { Err(stays()) } else { Ok(Some(replace(absolute, "self"))) };
            }
            Some(_) if !own.contains(name) => return Err(stays()),
            _ => {}
        }
        if own.contains(name) {
            return Ok(None);
        }
        // A lambda reads its variables when it is called.
        let (mut is_deferred, mut is_called) = (false, false);
        state.kind(row).walk(&mut |expr| {
            is_deferred |= matches!(expr.kind, ExprKind::Lambda(_)) && encloses(expr.span, span);
            is_called |= expr.as_call().is_some_and(|call| call.function.span == span);
        });
        let last = if is_deferred { rows_of(state, self.function).end } else { row.max(self.call.row) };
        let between = || {
            Effects::of(
                state,
                (row.min(self.call.row)..last).filter(|row| !self.moved.contains(row) && *row != self.call.row),
                None,
            )
        };
        if name == "self" || name.starts_with("self.") {
            let is_untouched = || {
                let between = between();
                !between.calls_method && !between.reads.contains(name) && !between.writes.contains(name)
            };
            let can_pass = match is_own_method(state, name) {
                true => is_deferred || !is_called,
                false => is_data_attribute(state, name) && !is_deferred && is_untouched(),
            };
            if !can_pass {
                return Err(stays());
            }
        } else if locals.contains(name) {
            if between().writes.contains(name) {
                return Err(refusal!(
                    "Line {} uses `{name}`, which is set after {} is built.",
                    state.line(row),
                    state.label(self.node)
                ));
            }
        } else if state.import_of(name).is_some() {
            needs.imported.insert(name.clone());
            return Ok(None);
        } else {
            match state.module.global(name) {
                None => return Ok(None),
                Some(Value::Class(_) | Value::Function(_)) => {
                    return Err(refusal!(
                        "`{name}` is defined in the scene's file, which a prefab cannot import. Move it out first."
                    ));
                }
                Some(_) => {}
            }
        }
        let class = state.class_of(self.node)?;
        let takes = |parameter: &str| {
            let mut initialisers = class.mro().filter_map(|class| class.own_member("__init__"));
            class.member(parameter).is_some()
                || initialisers.any(|it| matches!(&it.value, Value::Function(it) if it.parameters.iter().any(|it| it.name == parameter)))
        };
        let mut parameter =
            name.strip_prefix("self.").map_or(name.as_str(), |it| it.trim_start_matches('_')).to_lowercase();
        while !needs.parameters.contains_key(name)
            && (takes(&parameter)
                || !names::is_identifier(&parameter)
                || needs.parameters.values().any(|other| *other == parameter)
                || parameter != name.as_str()
                    && (locals.contains(&*parameter) || state.module.global(&parameter).is_some()))
        {
            parameter.insert_str(0, "part_");
        }
        let parameter = needs.parameters.entry(name.clone()).or_insert(parameter);
        Ok((parameter != name.as_str()).then(|| replace(absolute, &*parameter)))
    }

    /// The lines of the prefab's `__init__` after its call of `super`.
    fn body(&self, patch: &mut Patch) -> Result<String> {
        let (state, document) = (self.reading.state, self.call.document);
        let (indent, newline) = (state.style.indent.unit().repeat(2), document.line_ending());
        let mut pieces = Vec::new();
        for unit in &self.units {
            let lines = blocks::lines(document, unit, true).zip(blocks::indent_of(document, unit.start));
            let (lines, from) =
                lines.ok_or_else(|| refusal!("Line {} holds several statements.", state.line(unit.start)))?;
            let text = blocks::reindent(&patch.take(document, lines), &from, &indent)?;
            pieces.push((unit.start, if text.ends_with(newline) { text } else { text + newline }));
        }
        if let Some((argument, items)) = &self.list {
            let whole = document.absolute(self.call.row, self.call.call.arguments[*argument].span);
            if document.comments(self.call.row).iter().any(|comment| whole.contains(comment.start)) {
                return Err(refusal!(
                    "The list of children on line {} holds a comment, which would be lost.",
                    state.line(self.call.row)
                ));
            }
            let added = |item: &Span| {
                (self.call.row, state.laid_out(&format!("self.add_child({})", patch.take(document, *item)), &indent))
            };
            pieces.extend(items.iter().map(added));
        }
        pieces.sort_by_key(|(row, _)| *row);
        Ok(pieces.into_iter().map(|(_, text)| text).collect())
    }

    /// Looks up again the parts that the scene goes on using.
    fn rebindings(&self, own: &FxHashSet<Name>) -> Result<Option<Edit>> {
        let (reading, state) = (self.reading, self.reading.state);
        let parts = self.node + 1..reading.subtree(self.node).end;
        let is_used = |binding: &&super::reading::Binding| {
            let uses = reading.uses.iter().filter(|it| {
                binding.rows.contains(&it.row) && !self.moved.contains(&it.row) && it.row != self.call.row
            });
            self.moved.contains(&binding.rows.start)
                && (binding.attribute().is_some()
                    || uses.flat_map(|it| &it.mentions).any(|it| it.is_handle && it.node == binding.node))
        };
        let kept: Vec<_> =
            reading.bindings.iter().filter(|binding| parts.contains(&binding.node)).filter(is_used).collect();
        // Any other variable of the moved code must be set again before the scene reads it.
        let mut lost: FxHashSet<&Name> = own.iter().filter(|name| kept.iter().all(|it| it.handle != **name)).collect();
        let first = self.units.first().map_or(self.call.row, |unit| unit.start);
        for row in
            (first..rows_of(state, self.function).end).filter(|row| !self.moved.contains(row) && *row != self.call.row)
        {
            let effects = Effects::of(state, [row], None);
            if let Some(name) = effects.reads.iter().filter(|name| lost.contains(name)).min() {
                return Err(refusal!("Line {} uses `{name}`, which would move to the prefab.", state.line(row)));
            }
            lost.retain(|name| !effects.writes.contains(*name));
        }
        let Some(first) = kept.first() else { return Ok(None) };
        let spot = reading.after(self.call.row);
        let Some((handle, spot)) = spot.and_then(|spot| Some((reading.handle_at(self.node, &spot)?, spot))) else {
            return Err(refusal!("The scene still uses {}, and has no name for its prefab.", state.label(first.node)));
        };
        let mut statements = Vec::new();
        for binding in &kept {
            let is_unique = kept.iter().filter(|other| other.handle == binding.handle).count() == 1;
            if let Some(attribute) =
                binding.attribute().filter(|_| is_unique && state.scene.nodes[binding.node].certain)
            {
                statements.push(format!("{} = {handle}.{attribute}", binding.handle));
                continue;
            }
            let lineage: Vec<usize> = state.scene.lineage(binding.node).take_while(|it| *it != self.node).collect();
            let names =
                lineage.iter().rev().map(|it| state.scene.nodes[*it].name.as_deref()).collect::<Option<Vec<_>>>();
            let path = names.map(|names| names.join("/")).filter(|path| {
                is_unique
                    && !is_repeated(
                        self.call.document,
                        Source { statement: binding.rows.start, span: Span::default(), file: state.file },
                    )
                    && state.scene.lookup(self.node, path).end.found() == Some(binding.node)
            });
            let path = path.ok_or_else(|| {
                refusal!("The scene still uses `{}`, whose node has no path of its own.", binding.handle)
            })?;
            let path = state.spell_value(&Value::Str(path.into()), &mut Patch::default())?;
            statements.push(format!("{} = {handle}.node_at({path})", binding.handle));
        }
        let edit = spot.write(state, &statements);
        Ok(Some(insert(edit.span.start, edit.text)))
    }
}

/// Adds the assignments after the row `built` whose variables only the moved statements read.
fn add_private_variables(reading: &Reading, built: u32, units: &mut Vec<Range<u32>>) {
    let (state, rows) = (reading.state, reading.state.document().statements());
    let end = units.last().map_or(built, |unit| unit.start);
    let mut moved: FxHashSet<u32> = units.iter().flat_map(Range::clone).collect();
    let mut readers = FxHashMap::<Name, Vec<u32>>::default();
    for row in rows_of(state, reading.function_of(built)) {
        visit_reads(state, row, &mut |_, name| readers.entry(name).or_default().push(row));
    }
    for row in (built + 1..end).rev().filter(|row| rows[*row as usize].parent == rows[built as usize].parent) {
        let StatementKind::Assign { targets, .. } = state.kind(row) else { continue };
        let is_private = |name: &Name| readers.get(name).is_some_and(|rows| rows.iter().all(|row| moved.contains(row)));
        let is_plain = reading.use_at(row).is_none_or(|found| found.subject.is_none());
        if is_plain && !moved.contains(&row) && targets.iter().all(|target| target.as_name().is_some_and(is_private)) {
            moved.insert(row);
            units.push(row..row + 1);
        }
    }
    units.sort_by_key(|unit| unit.start);
}
