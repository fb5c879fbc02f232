"""One running scene and its snapshot."""

import itertools
import json
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from simvx.core import Node

from . import storage
from .rebuilt import Rebuilt
from .record import Record

VERSION = 1
# Seconds: the most that a step spends on reading values, the time between sweeps of the tree, and how long a value
# must last for someone to have written it into the source.
STEP_BUDGET = 0.001
SWEEP_INTERVAL = 0.05
PATIENCE = 0.25
# Nodes that were added and removed again. A game makes any number.
MAX_PASSING_NODES = 256

_open_paths: set[Path] = set()


def attach(root: Node, scene_path: str | os.PathLike[str]) -> Link:
    """Record the tree under `root` as what the scene's file builds. Call it once `on_ready` has run."""
    return Link(root, Path(scene_path))


class Link:
    """Its methods belong on the thread that runs the scene."""

    def __init__(self, root: Node, scene: Path) -> None:
        scene = scene.resolve()
        if scene.is_dir():
            holders = (scene / "__init__.py", scene / f"{scene.name}.py")
            scene = source_of(root) or next((path for path in holders if path.is_file()), holders[0])
        self.root, self.scene = root, scene
        self._source: dict[str, object] | None = storage.describe_source(scene)
        self._modified = scene.stat().st_mtime_ns
        self._project = storage.project_root(scene)
        self.path = storage.free_path(self._project, scene, _open_paths)
        self._numbers = itertools.count(1)
        self._records: dict[int, Record] = {}
        self._present: list[Record] = []
        self._sweep: Iterator[Record] | None = None
        self._swept_at = self._written_at = 0.0
        self._is_closed = self._is_stale = False
        self._read_structure(is_baseline=True)
        self._write()
        _open_paths.add(self.path)

    @property
    def is_changed(self) -> bool:
        return any(record.is_changed for record in self._present)

    @property
    def is_outdated(self) -> bool:
        """Whether the scene's file has been written since the link began."""
        return not self.scene.exists() or self.scene.stat().st_mtime_ns != self._modified

    def publish(self) -> None:
        """Read the whole tree, and write the snapshot if anything has changed."""
        self._begin()
        self._read_structure()
        for record in self._present:
            self._is_stale |= record.refresh(0.0)
        if self._is_stale:
            self._write()

    def step(self, first: Iterable[Node] = ()) -> None:
        """Do about a millisecond of `publish`, starting with some nodes. For calling on every frame."""
        start = time.monotonic()
        if self._sweep is None and start - self._swept_at < SWEEP_INTERVAL:
            return
        self._begin()
        if self._sweep is None:
            self._sweep, self._swept_at = iter(self._present), start
        urgent = (self._records.get(id(each)) for node in first for each in (node, node.parent))
        self._read_for_a_while(filter(None, urgent))
        if self._read_for_a_while(self._sweep):
            self._sweep = None
        if self._is_stale and start - self._written_at >= SWEEP_INTERVAL:
            self._write()

    def rebind(self, root: Node) -> bool:
        """Follow a copy of the tree in its place, if it has the same nodes."""
        nodes = [node for node, _ in _walk(root)]
        shape = [(type(node).__name__, node.name, len(node.children)) for node in nodes]
        records, stack = [], [self._present[0]]
        by_number = {record.number: record for record in self._present}
        while stack:
            records.append(stack.pop())
            stack.extend(by_number[number] for number in reversed(records[-1].children))
        if shape != [(type(it.node).__name__, it.place[1], len(it.children)) for it in records]:
            return False
        for record, node in zip(records, nodes, strict=True):
            record.node = node
        self.root, self._records = root, {id(record.node): record for record in self._records.values()}
        return True

    def is_all_in(self, root: Node) -> bool:
        """Whether a tree that the file has built since has all of the changes."""
        for record in self._present:
            # A drag may have ended since the node was last read.
            self._is_stale |= bool(record.changed_at) and record.refresh(0.0)
        return Rebuilt(root, self._present[0], self._records.values()).has_everything()

    def note_save(self, root: Node) -> None:
        """Take a new baseline, but for the changes that `root`, which the saved file has built, lacks."""
        self.publish()
        saved = Rebuilt(root, self._present[0], self._records.values())
        has_structure = saved.has_structure()
        for record in saved.twins:
            if has_structure or not record.is_added:
                record.settle_values(saved.other_values(record))
        if has_structure:
            self._forget_removed()
            for record in self._present:
                record.settle_place()
        self._source = None
        self._write()

    def close(self, *, keep: bool = False) -> None:
        """End the link and delete its snapshot. With `keep`, one that holds changes stays, as after a crash."""
        if self._is_closed:
            return
        if keep:
            self._begin()
        if not (keep and self.is_changed):
            self.path.unlink(missing_ok=True)
        elif self._is_stale:
            self._write()
        self._is_closed = True
        _open_paths.discard(self.path)

    def _begin(self) -> None:
        if self._is_closed:
            raise ValueError("the link is closed")
        # A snapshot that has gone was synced or discarded. Changes that it did not yet hold must not go with it.
        if self._is_stale or self.path.exists():
            return
        self._forget_removed()
        for record in self._present:
            record.settle()
        self._source, self._is_stale = None, True

    def _forget_removed(self) -> None:
        self._records = {id(record.node): record for record in self._present}

    def _read_for_a_while(self, records: Iterator[Record]) -> bool:
        """Whether it got through them all."""
        deadline = time.monotonic() + STEP_BUDGET
        for record in records:
            if not record.is_removed:
                if record.node.name != record.place[1] or not self._read_new_children(record):
                    self._read_structure()
                self._is_stale |= record.refresh(PATIENCE)
            if time.monotonic() > deadline:
                return False
        return True

    def _read_new_children(self, record: Record) -> bool:
        """Take in what was spawned under a node, without a walk of the tree. False if more than that changed."""
        children, count = list(record.node.children), len(record.child_nodes)
        if children[:count] != record.child_nodes:
            return False
        pairs = [pair for child in children[count:] for pair in _walk(child, record.node)]
        if any(id(node) in self._records for node, _ in pairs):
            return False
        if pairs:
            # A new list, so that the sweep under way has an end.
            self._present = self._present + self._read_places(pairs, is_baseline=False)
            record.append([self._records[id(child)] for child in children[count:]])
            self._is_stale = True
        return True

    def _read_places(self, pairs: list[tuple[Node, Node | None]], *, is_baseline: bool) -> list[Record]:
        records, new = self._records, []
        for node, _ in pairs:
            if id(node) not in records:
                records[id(node)] = Record(next(self._numbers), node, is_added=not is_baseline)
                new.append(records[id(node)])
        present = [records[id(node)] for node, _ in pairs]
        for record, (node, parent) in zip(present, pairs, strict=True):
            place = (None if parent is None else records[id(parent)].number, node.name)
            record.child_nodes = list(node.children)
            if record.move(place, [records[id(child)].number for child in record.child_nodes]):
                self._is_stale = True
        for record in new:
            record.settle()
            record.is_added, record.places = not is_baseline, []
        return present

    def _read_structure(self, *, is_baseline: bool = False) -> None:
        records, present = self._records, self._read_places(list(_walk(self.root)), is_baseline=is_baseline)
        if present != self._present:
            for record in set(self._present) - set(present):
                record.is_removed, record.text = True, None
            passing = [key for key, record in records.items() if record.is_added and record.is_removed]
            for key in passing[:-MAX_PASSING_NODES]:
                del records[key]
            self._present = present

    def _write(self) -> None:
        header = {
            "version": VERSION,
            "scene": self.scene.relative_to(self._project).as_posix(),
            "source": self._source,
            "process": os.getpid(),
        }
        nodes = ",\n".join([record.as_json() for record in self._records.values()])
        storage.write(self.path, f'{json.dumps(header)[:-1]}, "nodes": [\n{nodes}\n]}}\n')
        self._is_stale, self._written_at = False, time.monotonic()


def source_of(root: Node) -> Path | None:
    """The file that defines the root's class. A loaded scene's module is not always in `sys.modules`."""
    files = (Path(member.__code__.co_filename) for member in vars(type(root)).values() if hasattr(member, "__code__"))
    return (
        None
        if type(root).__module__.startswith("simvx.")
        else next((it.resolve() for it in files if it.is_file()), None)
    )


def _walk(root: Node, above: Node | None = None) -> Iterator[tuple[Node, Node | None]]:
    stack: list[tuple[Node, Node | None]] = [(root, above)]
    while stack:
        node, parent = stack.pop()
        yield node, parent
        stack.extend([(child, node) for child in node.children][::-1])
