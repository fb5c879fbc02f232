//! Where a new statement can go, and what the code there calls a node.

use syntax::ast::{Name, StatementKind};
use syntax::{Edit, Span};

use super::expected::{Change, Expected};
use super::ownership::is_repeated;
use super::patch::encloses;
use super::reading::{Reading, handle_of};
use super::{Editor, NodeId, Result, State, blocks, refusal};
use crate::names::Locals;
use crate::{indentation, insert, line_at, replace};

/// Each spot that is tried costs an evaluation.
const MAX_BINDINGS_TRIED: usize = 3;

/// A place between two statements.
#[derive(Clone, PartialEq)]
pub(super) struct Spot {
    pub function: u32,
    /// The header of its block.
    pub block: u32,
    /// The first row after it.
    pub next: u32,
    /// Empty, unless a lone `pass` makes way.
    pub span: Span,
    pub indent: String,
}

impl Spot {
    pub fn write(&self, state: &State, statements: &[String]) -> Edit {
        self.write_lines(state, statements.iter().map(|statement| state.laid_out(statement, &self.indent)).collect())
    }

    /// `lines` are indented, and end with a line end.
    pub fn write_lines(&self, state: &State, lines: String) -> Edit {
        let (document, newline) = (state.document(), state.document().line_ending());
        if line_at(document, self.span.start).start == self.span.start {
            return replace(self.span, lines);
        }
        insert(self.span.start, format!("{newline}{}", lines.strip_suffix(newline).unwrap_or(&lines)))
    }
}

impl Reading<'_> {
    pub fn before(&self, row: u32) -> Option<Spot> {
        self.beside(row, false)
    }

    pub fn after(&self, row: u32) -> Option<Spot> {
        self.beside(row, !matches!(self.state.kind(row), StatementKind::Return(_)))
    }

    /// What stands for a node at a spot.
    pub fn handle_at(&self, node: usize, spot: &Spot) -> Option<Name> {
        let document = self.state.document();
        let has_root = self.has_root(spot.function);
        if node == 0 {
            return has_root.then(|| "self".into());
        }
        let is_visible = |binding: &&super::reading::Binding| {
            let block = document.statements()[binding.rows.start as usize].parent.unwrap_or(0);
            let is_around = block == spot.block || blocks::within(document, spot.block, block).is_some();
            match binding.function == spot.function {
                true => is_around && binding.rows.start < spot.next && spot.next <= binding.rows.end,
                false => has_root && binding.attribute().is_some(),
            }
        };
        self.bindings.iter().filter(|binding| binding.node == node).find(is_visible).map(|it| it.handle.clone())
    }

    /// Spots just after the statements that set a node up, each with the node's handle.
    pub fn spots_after(&self, node: usize) -> Vec<(Spot, Name)> {
        let (state, document) = (self.state, self.state.document());
        let mut rows = Vec::new();
        if node == 0 {
            let methods = ["on_ready", "on_enter_tree", "__init__"].into_iter().filter_map(|name| state.method(name));
            rows.extend(methods.filter_map(|method| document.children(Some(method)).last()));
        }
        let bindings = self.bindings.iter().filter(|binding| binding.node == node && node != 0);
        for binding in bindings.take(MAX_BINDINGS_TRIED) {
            let start = binding.rows.start;
            let attach = self.places[node].attached.map(|attached| attached.statement);
            let is_about = |row: &u32| {
                self.use_at(*row).is_some_and(|found| found.subject == Some(node))
                    && document.statements()[*row as usize].parent == document.statements()[start as usize].parent
            };
            rows.push((start + 1..).take_while(|row| is_about(row) && Some(*row) != attach).last().unwrap_or(start));
            rows.extend(self.rows_about(node..node + 1, binding.function).next_back().filter(is_about));
        }
        rows.dedup();
        let with_handle = |spot: Spot| self.handle_at(node, &spot).map(|handle| (spot, handle));
        rows.into_iter().filter_map(|row| with_handle(self.after(row)?)).collect()
    }

    /// Spots where a new child would come last, best first, each with the parent's handle.
    pub fn spots_for_child(&self, parent: usize, except: Option<usize>) -> Vec<(Spot, Name)> {
        let children = self.state.scene.nodes[parent].children.iter().rev().filter(|child| Some(**child) != except);
        let mut attached = children.filter_map(|child| Some((*child, self.places[*child].attached?)));
        let beside_last = attached.next().and_then(|(child, attached)| {
            let function = self.function_of(attached.statement);
            let last = self.rows_about(self.subtree(child), function).next_back().unwrap_or(0).max(attached.statement);
            let spot = self.after(blocks::within(self.state.document(), last, self.home_block(parent, function))?)?;
            // The parent may be a parameter of a helper.
            let receiver = || {
                let callee =
                    self.call(attached)?.call.function.as_attribute().filter(|it| it.name.name == "add_child")?;
                handle_of(&callee.value).filter(|_| !is_repeated(self.state.document(), attached))
            };
            self.handle_at(parent, &spot).or_else(receiver).map(|handle| (spot, handle))
        });
        let mut spots: Vec<_> = beside_last.into_iter().chain(self.spots_after(parent)).collect();
        spots.dedup();
        spots
    }

    /// The block of a function in which a node is sure to exist.
    pub fn home_block(&self, node: usize, function: u32) -> u32 {
        let binding = self.bindings.iter().find(|binding| binding.node == node && binding.function == function);
        binding.and_then(|it| self.state.document().statements()[it.rows.start as usize].parent).unwrap_or(function)
    }

    /// Whether a function takes part in building the scene, rather than in running it.
    pub fn builds_in(&self, function: u32) -> bool {
        let state = self.state;
        let is_there =
            |source: &model::Source| source.file == state.file && self.function_of(source.statement) == function;
        let sites = state.scene.nodes.iter().flat_map(|node| {
            node.values.iter().filter_map(|value| value.assigned.as_deref()).chain(&node.attached).chain([&node.built])
        });
        ["__init__", "on_enter_tree", "on_ready"].iter().any(|name| state.method(name) == Some(function))
            || sites.flat_map(|site| site.callers.iter().chain([&site.source])).any(is_there)
    }

    pub fn free_local(&self, function: u32, name: &str) -> String {
        let (locals, base) = (Locals::of(self.state.document(), function), emit::var_name_base(name));
        let base = if crate::names::is_identifier(&base) { base } else { "node".into() };
        let mut names = std::iter::once(base.clone()).chain((1..).map(|number| format!("{base}_{number}")));
        names.find(|name| locals.is_free(name) && self.state.module.global(name).is_none()).unwrap_or_default()
    }

    fn beside(&self, row: u32, is_after: bool) -> Option<Spot> {
        let document = self.state.document();
        let unit = blocks::unit(document, row);
        let (lines, block) = (blocks::lines(document, &unit, true)?, document.statements()[row as usize].parent?);
        let (offset, next) = if is_after { (lines.end, unit.end) } else { (lines.start, unit.start) };
        let makes_way = matches!(self.state.kind(row), StatementKind::Pass) && document.comments(row).is_empty();
        let span = if makes_way { blocks::lines(document, &unit, false)? } else { Span::new(offset, offset) };
        Some(Spot {
            function: self.function_of(row),
            block,
            next,
            span,
            indent: blocks::indent_of(document, unit.start)?,
        })
    }

    /// Puts a node that is built in the middle of a statement into a new local.
    fn naming(&self, node: usize) -> Result<Vec<Edit>> {
        let (state, document) = (self.state, self.state.document());
        let (built, attached) = self.own_calls(node)?;
        let (row, scene_node) = (built.statement, &state.scene.nodes[node]);
        let name = scene_node.name.as_deref().or(scene_node.class_name()).unwrap_or("node");
        let local = self.free_local(self.function_of(row), name);
        if let StatementKind::Expression(expr) = state.kind(row)
            && self.use_at(row).is_some_and(|it| it.mentions.iter().any(|it| it.node == node && it.span == expr.span))
        {
            return Ok(vec![insert(document.statements()[row as usize].span.start, format!("{local} = "))]);
        }
        let is_simple = document.statements()[row as usize].block_end == row + 1;
        let Some(spot) = self.before(row).filter(|_| is_simple) else {
            return Err(refusal!(
                "{} has no variable, and line {} has no room for one.",
                state.label(node),
                state.line(row)
            ));
        };
        // `parent.add_child(T())` gives the node too.
        let encloses_it =
            attached.statement == row && encloses(attached.span, built.span) && self.list_of(node).is_none();
        let span = document.absolute(row, if encloses_it { attached.span } else { built.span });
        let line = line_at(document, span.start);
        let code = line.end - document.slice(line).trim_start().len() as u32;
        let text =
            blocks::reindent(&document.slice(span), &indentation(document, code).unwrap_or_default(), &spot.indent)?;
        let statement = format!("{}{local} = {text}{}", spot.indent, document.line_ending());
        Ok(vec![spot.write_lines(state, statement), replace(span, local)])
    }
}

impl Editor<'_> {
    /// Makes sure that the code has a name for a node.
    pub(super) fn give_handle(&mut self, node: NodeId) -> Result<()> {
        let (index, state) = (self.present(node)?, self.state.clone());
        let reading = Reading::of(&state);
        if index == 0 {
            return Ok(());
        }
        let home = reading.function_of(reading.own_calls(index)?.0.statement);
        if reading.bindings.iter().any(|binding| binding.node == index && binding.function == home) {
            return Ok(());
        }
        self.attempt(&Expected::new(&state.scene, Change::Nothing), [reading.naming(index).map(Into::into)])
    }
}
