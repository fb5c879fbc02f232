//! Reordering and reparenting.

use std::ops::Range;

use model::{Phase, Source};
use rustc_hash::FxHashSet;
use syntax::ast::{Name, StatementKind};
use syntax::{Edit, Span, Traits};

use super::effects::{Effects, is_data_attribute, locals_of, rows_of};
use super::expected::{Change, Expected};
use super::lookups::Lookups;
use super::patch::Patch;
use super::reading::Reading;
use super::spots::Spot;
use super::{Editor, NodeId, Result, blocks, refusal};
use crate::replace;

impl Editor<'_> {
    /// Gives a node this index among its siblings.
    pub fn reorder(&mut self, node: NodeId, position: usize) -> Result<()> {
        let (index, state) = (self.present(node)?, self.state.clone());
        let reading = Reading::of(&state);
        let (_, attached) = reading.own_calls(index)?;
        let parent = state.scene.nodes[index].parent.unwrap_or_default();
        let mut expected = Expected::new(&state.scene, Change::Moved { node: index, parent, anywhere: false });
        let siblings = &mut expected.children[parent];
        if position >= siblings.len() {
            return Err(refusal!("{} has only {} children.", state.label(parent), siblings.len()));
        }
        siblings[position..].rotate_right(1);
        if *siblings == state.scene.nodes[parent].children {
            return Ok(());
        }
        if let Some(patch) = reading.relisting(index, siblings) {
            return self.attempt(&expected, [Ok(patch)]);
        }
        let spots = reading.spots_among(siblings, position);
        let lookups = Lookups::of(&self.session(), &state, &expected)?;
        let start = lookups.edits.clone().into();
        let mover = Mover { reading: &reading, node: index, attached, start };
        let whole = spots.iter().map(|spot| mover.whole(spot, None));
        self.first_good(&expected, &lookups, whole.chain(spots.iter().map(|spot| mover.attachment(spot, None))))
    }

    /// Makes a node a child of another: the last one, where the order of the code allows. It keeps its local values.
    pub fn reparent(&mut self, node: NodeId, parent: NodeId) -> Result<()> {
        let (index, target, state) = (self.present(node)?, self.present(parent)?, self.state.clone());
        let reading = Reading::of(&state);
        reading.own_calls(index)?;
        if reading.subtree(index).contains(&target) {
            return Err(refusal!("{} cannot go inside itself.", state.label(index)));
        }
        if state.scene.nodes[index].parent == Some(target) {
            return Ok(());
        }
        let is_listed = reading.list_of(index).is_some();
        self.atomically(|editor| {
            editor.give_handle(parent)?;
            if is_listed {
                editor.give_handle(node)?;
            }
            editor.move_under(index, target)
        })
    }

    fn move_under(&mut self, node: usize, parent: usize) -> Result<()> {
        let state = self.state.clone();
        let reading = Reading::of(&state);
        let expect = |anywhere| Expected::new(&state.scene, Change::Moved { node, parent, anywhere });
        let (last, anywhere) = (expect(false), expect(true));
        let lookups = Lookups::of(&self.session(), &state, &last)?;
        let mover = Mover {
            reading: &reading,
            node,
            attached: reading.own_calls(node)?.1,
            start: lookups.edits.clone().into(),
        };
        let mut spots = reading.spots_for_child(parent, Some(node));
        // A node that leaves a list may be attached as soon as the list's statement has run.
        let after_list = reading.list_of(node).and_then(|(list, ..)| reading.after(list.row));
        spots.extend(after_list.and_then(|spot| Some((spot.clone(), reading.handle_at(parent, &spot)?))));
        let here = reading.before(mover.attached.statement).and_then(|spot| reading.handle_at(parent, &spot));
        let in_place = || here.iter().filter_map(|handle| Some(mover.redirected(Some(handle)).ok()?.0)).map(Ok);
        let moved = || {
            let whole = spots.iter().map(|(spot, handle)| mover.whole(spot, Some(handle)));
            whole.chain(spots.iter().map(|(spot, handle)| mover.attachment(spot, Some(handle))))
        };
        // Statements that are already in the right order need not move, but the emitter's form is kept if it can be.
        let is_inline = reading.places[node].built.is_some_and(|built| built.statement == mover.attached.statement);
        let first = self.first_good(&last, &lookups, in_place().filter(|_| is_inline).chain(moved()).chain(in_place()));
        // Among namesakes, the order decides which one a path finds.
        let name = &state.scene.nodes[node].name;
        if state.scene.nodes[parent].children.iter().any(|child| state.scene.nodes[*child].name == *name) {
            return first;
        }
        first.or_else(|_| self.first_good(&anywhere, &lookups, moved().chain(in_place())))
    }
}

impl Reading<'_> {
    /// The statements directly in a block that are about the nodes and no others.
    /// `with_root` lets their blocks hold statements about the root too.
    pub fn units_about(&self, nodes: &Range<usize>, block: u32, with_root: bool) -> Vec<Range<u32>> {
        let (state, document) = (self.state, self.state.document());
        let rows = self.rows_about(nodes.clone(), self.function_of(block + 1));
        let mut units: Vec<Range<u32>> = rows
            .filter_map(|row| blocks::within(document, row, block))
            .map(|row| blocks::unit(document, row))
            .collect();
        units.dedup();
        let belongs = |row: u32| match (self.use_at(row).and_then(|found| found.subject), state.kind(row)) {
            (Some(subject), _) => nodes.contains(&subject) || with_root && subject == 0,
            (None, StatementKind::Expression(_)) => with_root,
            (None, StatementKind::Assign { targets, .. }) => targets.iter().all(|it| it.as_attribute().is_none()),
            (None, kind) => {
                document.statements()[row as usize].block_end > row + 1 && !matches!(kind, StatementKind::Function(_))
            }
        };
        units.retain(|unit| unit.clone().all(belongs));
        units
    }

    /// Spots where a node would come between the neighbours that it has in `order`.
    fn spots_among(&self, order: &[usize], position: usize) -> Vec<Spot> {
        let document = self.state.document();
        let Some(own) = self.places[order[position]].attached else { return Vec::new() };
        let own_block = document.statements()[own.statement as usize].parent.unwrap_or(0);
        let level =
            |row| blocks::within(document, row, own_block).or(blocks::within(document, row, self.function_of(row)));
        let rows = |sibling: Option<&usize>| {
            let attached = self.places[*sibling?].attached?.statement;
            let about = || self.rows_about(self.subtree(*sibling.unwrap_or(&0)), self.function_of(attached));
            Some([
                level(about().next().unwrap_or(attached))?,
                level(attached)?,
                level(about().next_back().unwrap_or(attached))?,
            ])
        };
        let (previous, next) = (rows(position.checked_sub(1).map(|at| &order[at])), rows(order.get(position + 1)));
        let after =
            previous.into_iter().flat_map(|[_, attached, last]| [last, attached]).filter_map(|row| self.after(row));
        let before =
            next.into_iter().flat_map(|[first, attached, _]| [first, attached]).filter_map(|row| self.before(row));
        let mut spots: Vec<Spot> = after.chain(before).collect();
        spots.dedup();
        spots
    }

    /// Puts the items of a `children=[…]` in a new order, if no comment would be left beside the wrong one.
    fn relisting(&self, node: usize, order: &[usize]) -> Option<Patch> {
        let (call, argument, items, _) = self.list_of(node)?;
        let document = call.document;
        let mut spans = blocks::item_spans(document, call.row, call.call.arguments[argument].value.span, items);
        let lines = |span: &Span| Span::new(span.start, crate::line_at(document, span.end).end);
        let has_own_line = |span: &Span| {
            let rest = document.slice(Span::new(span.end, lines(span).end));
            crate::indentation(document, span.start).is_some()
                && rest.starts_with(',')
                && crate::ends_line(document, span.end + 1)
        };
        if spans.iter().all(has_own_line) {
            spans = spans.iter().map(lines).collect();
        }
        let listed = order.iter().filter_map(|child| self.list_of(*child)).filter(|(other, ..)| other.row == call.row);
        let sources: Vec<usize> = listed.map(|(.., at)| at).collect();
        let changed = sources.iter().enumerate().filter(|(to, from)| to != *from);
        let edits = changed.map(|(to, from)| replace(spans[to], document.slice(spans[*from])));
        (sources.len() == spans.len()).then(|| edits.collect::<Vec<Edit>>().into())
    }
}

/// The ways to move one node's statements.
struct Mover<'a> {
    reading: &'a Reading<'a>,
    node: usize,
    attached: Source,
    /// The paths that must change wherever it goes.
    start: Patch,
}

impl Mover<'_> {
    /// Has the attaching call name another parent, if one is given. Also gives the span that named the old one.
    fn redirected(&self, parent: Option<&Name>) -> Result<(Patch, Option<Span>)> {
        let (reading, state, mut patch) = (self.reading, self.reading.state, self.start.clone());
        let Some(parent) = parent else { return Ok((patch, None)) };
        let row = self.attached.statement;
        let named = reading.call(self.attached).filter(|_| reading.list_of(self.node).is_none()).and_then(|site| {
            let is_parent = |expr: &&syntax::ast::Expr| {
                let mut mentions = reading.use_at(row).into_iter().flat_map(|found| &found.mentions);
                mentions.any(|it| it.span == expr.span && Some(it.node) == state.scene.nodes[self.node].parent)
            };
            match site.call.function.as_attribute() {
                Some(callee) if callee.name.name == "add_child" => Some(&callee.value),
                _ => site.call.arguments.iter().map(|argument| &argument.value).find(is_parent),
            }
        });
        let Some(named) = named else {
            return Err(refusal!("Line {} does not name the parent of {}.", state.line(row), state.label(self.node)));
        };
        let span = state.document().absolute(row, named.span);
        patch.edits.retain(|edit| !super::patch::encloses(span, edit.span));
        patch.edits.push(replace(span, parent.as_str()));
        Ok((patch, Some(span)))
    }

    /// Moves every statement about the subtree.
    fn whole(&self, spot: &Spot, parent: Option<&Name>) -> Result<Patch> {
        let (reading, row) = (self.reading, self.attached.statement);
        if reading.list_of(self.node).is_some() {
            return self.attachment(spot, parent);
        }
        let block = reading.state.document().statements()[row as usize].parent.unwrap_or(0);
        self.relocated(&reading.units_about(&reading.subtree(self.node), block, false), spot, parent)
    }

    /// Moves only the call that attaches the node.
    fn attachment(&self, spot: &Spot, parent: Option<&Name>) -> Result<Patch> {
        let (reading, state, row) = (self.reading, self.reading.state, self.attached.statement);
        let Some(edits) = reading.unlisting(self.node) else {
            return self.relocated(std::slice::from_ref(&(row..row + 1)), spot, parent);
        };
        let Some((handle, parent)) = reading.handle_at(self.node, spot).zip(parent) else {
            return Err(refusal!("{} is not yet built where it would be attached.", state.label(self.node)));
        };
        let mut patch = self.start.clone();
        patch.edits.extend(edits);
        patch.edits.push(spot.write(state, &[format!("{parent}.add_child({handle})")]));
        Ok(patch)
    }

    fn relocated(&self, units: &[Range<u32>], spot: &Spot, parent: Option<&Name>) -> Result<Patch> {
        let (reading, state, document) = (self.reading, self.reading.state, self.reading.state.document());
        let (mut patch, ignored) = self.redirected(parent)?;
        let row = self.attached.statement;
        let (function, block) = (reading.function_of(row), document.statements()[row as usize].parent.unwrap_or(0));
        let stuck = |why: &str| refusal!("The statements of {} cannot move: {why}.", state.label(self.node));
        if !units.iter().any(|unit| unit.contains(&row)) {
            return Err(stuck("they are about other nodes too"));
        }
        if block != function && block != spot.block {
            return Err(stuck("they would leave their block"));
        }
        let rows = document.statements();
        let end = if spot.function == function { row + 1 } else { rows[spot.function as usize].block_end };
        let initialises =
            |row: u32| rows[row as usize].traits.intersects(Traits::CALLS_SUPER_INIT | Traits::CALLS_BASE_INIT);
        if (spot.next..end).any(initialises) {
            return Err(stuck("they would run before the base class's `__init__`"));
        }
        let obstacle = match spot.function == function {
            true => self.obstacle_within(units, spot, ignored),
            false => self.obstacle_between(units, function, spot, ignored),
        };
        if let Some(obstacle) = obstacle {
            return Err(stuck(&obstacle));
        }
        let is_in_place = units.windows(2).all(|pair| pair[0].end == pair[1].start)
            && spot.block == block
            && (units[0].start..=units[units.len() - 1].end).contains(&spot.next);
        if is_in_place {
            return Ok(patch);
        }
        let mut text = String::new();
        for unit in units {
            let lines = blocks::lines(document, unit, true).zip(blocks::indent_of(document, unit.start));
            let (lines, indent) = lines.ok_or_else(|| stuck("they share a line with others"))?;
            text += &blocks::reindent(&patch.take(document, lines), &indent, &spot.indent)?;
            if !text.ends_with(['\n', '\r']) {
                text += document.line_ending();
            }
        }
        patch.edits.extend(blocks::erase(document, units, true, Some(spot.block).filter(|to| *to == block)));
        patch.edits.push(spot.write_lines(state, text));
        Ok(patch)
    }

    /// Why the statements cannot pass those between them and a spot in the same function.
    fn obstacle_within(&self, units: &[Range<u32>], spot: &Spot, ignored: Option<Span>) -> Option<String> {
        let (reading, state) = (self.reading, self.reading.state);
        let subtree = reading.subtree(self.node);
        let moved: FxHashSet<u32> = units.iter().flat_map(Range::clone).collect();
        // Until the scene runs, it makes no difference when a node is attached.
        let is_inert = moved.len() == 1
            && state.scene.nodes[self.node].attached.as_ref().is_some_and(|site| site.phase == Phase::Construction);
        let (first, end) = (units[0].start.min(spot.next), units[units.len() - 1].end.max(spot.next));
        let outwards: [Vec<u32>; 2] = [(first..spot.next).rev().collect(), (spot.next..end).collect()];
        for rows in outwards {
            let (mut passed, mut user) = (Effects::default(), None);
            for row in rows {
                if !moved.contains(&row) {
                    passed.add(state, row, None);
                    let mut mentions = reading.use_at(row).into_iter().flat_map(|found| &found.mentions);
                    user = user.or((!is_inert && mentions.any(|it| subtree.contains(&it.node))).then_some(row));
                } else if let Some(user) = user {
                    return Some(format!("line {} uses it in between", state.line(user)));
                } else if Effects::of(state, [row], ignored).conflicts(&passed, state) {
                    return Some(format!("line {} depends on the statements in between", state.line(row)));
                }
            }
        }
        None
    }

    /// Why the statements cannot go to another function.
    fn obstacle_between(&self, units: &[Range<u32>], from: u32, spot: &Spot, ignored: Option<Span>) -> Option<String> {
        let (reading, state) = (self.reading, self.reading.state);
        let rows: FxHashSet<u32> = units.iter().flat_map(Range::clone).collect();
        let moved = Effects::of(state, rows.iter().copied(), ignored);
        let left = Effects::of(state, rows_of(state, from).filter(|row| !rows.contains(row)), None);
        let there = Effects::of(state, rows_of(state, spot.function), None);
        let (locals, locals_there) = (locals_of(state, from), locals_of(state, spot.function));
        let keeps_self = reading.has_root(from) && reading.has_root(spot.function);
        let is_lost = |name: &&Name| match name.as_str() {
            _ if *name == "self" || name.starts_with("self.") && !keeps_self => !keeps_self,
            _ if moved.writes.contains(*name) => {
                left.reads.contains(*name) || there.reads.contains(*name) || locals_there.contains(*name)
            }
            _ => locals.contains(*name) || locals_there.contains(*name) || is_data_attribute(state, name),
        };
        let subtree = reading.subtree(self.node);
        let is_user = |found: &&super::reading::Use| {
            !rows.contains(&found.row)
                && found.mentions.iter().any(|it| it.is_handle && subtree.contains(&it.node))
                && !reading.places[subtree.clone()].iter().any(|place| place.factories.contains(&found.function))
                && reading.builds_in(found.function)
        };
        match (moved.reads.iter().chain(&moved.writes).filter(is_lost).min(), reading.uses.iter().find(is_user)) {
            (Some(name), _) => Some(format!("`{name}` would not mean the same in the other function")),
            (None, Some(user)) => Some(format!("line {} uses it", state.line(user.row))),
            (None, None) => (moved.jumps || moved.calls_method).then(|| "they depend on when they run".to_owned()),
        }
    }
}
