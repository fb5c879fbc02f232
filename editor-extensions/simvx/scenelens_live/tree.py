"""The records of a tree's nodes. Following a change costs in proportion to it, and not to the tree."""

import itertools
import operator
from collections.abc import Iterator
from pathlib import Path

from simvx.core import Node

from .blueprint import Blueprint
from .record import Record

# Nodes that were added and removed again. A game makes any number.
MAX_PASSING_NODES = 256


class Tree:
    def __init__(self, root: Node, project: Path, *, may_build: bool) -> None:
        self.records: dict[Node, Record] = {}
        # Those that have changed since the last snapshot, and since the baseline.
        self.unpublished: set[Record] = set()
        self.touched: set[Record] = set()
        self.forgotten: list[Record] = []
        self.is_restructured = False
        self._numbers, self._project, self._may_build = itertools.count(1), project, may_build
        self._passing: dict[Record, None] = {}
        self._blueprints: dict[type, Blueprint] = {}
        self.top = self._new_record(root)
        self._read_family(self.top, is_baseline=True)
        self.top.read_baseline()
        self.top.settle()
        self.touched.clear()

    def read(self, record: Record, patience: float) -> None:
        if record.is_removed:
            return
        if record.node.name != record.place[1]:
            record.move(record.parent)
            self._note(record, is_structure=True)
        if list(record.node.children) != record.child_nodes:
            self._read_family(record)
        if not record.is_removed and record.refresh(patience):
            self._note(record)

    def read_all(self) -> None:
        skipped = []
        for record in list(self.records.values()):
            self.read(record, 0.0)
            skipped += [record] if record.is_removed else []
        # A parent that was read later may have brought one back.
        for record in skipped:
            self.read(record, 0.0)

    def present(self) -> Iterator[Record]:
        """Depth first."""
        stack = [self.top]
        while stack:
            yield (record := stack.pop())
            stack.extend(self.records[child] for child in reversed(record.child_nodes))

    def rebind(self, root: Node) -> bool:
        """Follow a copy of the tree in its place, if it has the same nodes."""
        nodes, records = list(_walk(root)), list(self.present())
        shape = [(type(node).__name__, node.name, len(node.children)) for node in nodes]
        if shape != [(type(it.node).__name__, it.place[1], len(it.children)) for it in records]:
            return False
        for record, node in zip(records, nodes, strict=True):
            record.rebind(node)
        self.records = {record.node: record for record in self.records.values()}
        self.unpublished |= self.touched
        return True

    def settle(self) -> None:
        """Make what was last published the baseline."""
        published = self.touched - self.unpublished
        for record in published:
            record.settle_values({})
        if not self.is_restructured:
            self.settle_structure()
            self.touched -= published
        self.unpublished |= published

    def settle_structure(self) -> None:
        for record in list(self.touched):
            record.settle_place()
            self.unpublished.add(record)
            if record.is_removed:
                self._forget(record)

    def _note(self, record: Record, *, is_structure: bool = False) -> None:
        self.unpublished.add(record)
        self.touched.add(record)
        self.is_restructured |= is_structure

    def _forget(self, record: Record) -> None:
        del self.records[record.node]
        self._passing.pop(record, None)
        self.touched.discard(record)
        self.forgotten.append(record)

    def _new_record(self, node: Node) -> Record:
        self.records[node] = record = Record(next(self._numbers), node)
        self.unpublished.add(record)
        return record

    def _lineage(self, node: Node) -> list[Record] | None:
        """The records of a node and its ancestors, as far as they have any. `None` if it is not in the tree."""
        nodes = [node]
        while nodes[-1] is not self.top.node:
            if (parent := nodes[-1].parent) is None:
                return None
            nodes.append(parent)
        return [record for each in nodes if (record := self.records.get(each)) and not record.is_removed]

    def _read_family(self, start: Record, *, is_baseline: bool = False) -> None:
        """Read a node's children, and those of each node that they came from or went to, so that all form a tree."""
        while (pending := self._lineage(start.node)) is None and start.parent:
            start = start.parent
        pending = pending or []
        new: list[Record] = []
        revived: set[Record] = set()
        while pending:
            parent = pending.pop()
            if parent.is_removed:
                continue
            if not is_baseline and self._lineage(parent.node) is None:
                pending += [parent.parent] if parent.parent else []
                continue
            children = list(parent.node.children)
            if children == parent.child_nodes and parent not in revived:
                continue
            start_at, gone, come = _difference(parent.child_nodes, children)
            staying = set(gone).intersection(come)
            for child in children if parent in revived else itertools.filterfalse(staying.__contains__, come):
                if (record := self.records.get(child)) is None:
                    new.append(record := self._new_record(child))
                    pending.append(record)
                elif record.is_removed:
                    revived.add(record)
                    pending.append(record)
                    self._passing.pop(record, None)
                elif record.parent and record.parent is not parent:
                    pending.append(record.parent)
                record.move(parent)
                self._note(record, is_structure=True)
            revived.discard(parent)
            parent.replace_children(start_at, len(gone), [self.records[child] for child in come], children)
            self._note(parent, is_structure=True)
            for child in itertools.filterfalse(staying.__contains__, gone):
                self._part(parent, child, pending)
        self._welcome(new, is_baseline=is_baseline)

    def _part(self, parent: Record, child: Node, pending: list[Record]) -> None:
        """A child has left its parent, for another one or for good."""
        stack = [(parent, child)]
        while stack:
            parent, child = stack.pop()
            record = self.records.get(child)
            if record is None or record.is_removed or record.parent is not parent:
                continue
            if child.parent is not parent.node and (lineage := self._lineage(child)):
                pending += lineage
                continue
            record.is_removed = True
            self._note(record, is_structure=True)
            stack += [(record, each) for each in record.child_nodes]
            if record.is_added:
                self._passing[record] = None
        while len(self._passing) > MAX_PASSING_NODES:
            self._forget(next(iter(self._passing)))

    def _welcome(self, new: list[Record], *, is_baseline: bool) -> None:
        """Parents come before their children."""
        blueprints: dict[Record | None, Blueprint] = {}
        for record in new:
            record.settle()
            record.places = []
            if is_baseline:
                record.read_baseline()
                continue
            kind, above = type(record.node), blueprints.get(record.parent)
            blueprint = above.children.get((record.place[1], kind.__name__)) if above else None
            if blueprint is None and kind not in self._blueprints:
                self._blueprints[kind] = Blueprint.of_class(kind, self._project, may_build=self._may_build)
            blueprints[record] = blueprint or self._blueprints[kind]
            record.mark_added(blueprints[record])


def _difference(old: list[Node], new: list[Node]) -> tuple[int, list[Node], list[Node]]:
    """Where two lists start to differ, and what each has from there until they agree again."""
    shorter = min(len(old), len(new))
    start = shorter if old[:shorter] == new[:shorter] else _first_difference(iter(old), iter(new), shorter)
    end = min(shorter - start, 0 if start == shorter else _first_difference(reversed(old), reversed(new), shorter))
    return start, old[start : len(old) - end], new[start : len(new) - end]


def _first_difference(old: Iterator[Node], new: Iterator[Node], otherwise: int) -> int:
    return next(itertools.compress(itertools.count(), map(operator.is_not, old, new, strict=False)), otherwise)


def _walk(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        stack.extend(list(node.children)[::-1])
