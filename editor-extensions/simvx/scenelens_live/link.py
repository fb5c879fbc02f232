"""One running scene and its snapshot."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from simvx.core import Node

from . import leftovers, storage
from .rebuilt import Rebuilt
from .record import Record
from .tree import Tree

VERSION = 1
# Seconds: the most that a step spends on reading values, the time between sweeps of the tree, and how long a value
# must last for someone to have written it into the source.
STEP_BUDGET = 0.001
SWEEP_INTERVAL = 0.05
PATIENCE = 0.25

_open_paths: set[Path] = set()


def attach(root: Node, scene_path: str | os.PathLike[str]) -> Link:
    """Record the tree under `root` as what the scene's file builds. Call it once `on_ready` has run."""
    return Link(root, Path(scene_path), may_build=True)


class Link:
    """Its methods belong on the thread that runs the scene."""

    def __init__(self, root: Node, scene: Path, *, may_build: bool = False, is_copy: bool = False) -> None:
        """`may_build` lets it build a node of a project's class, to see what that gives. `is_copy` says that the tree
        did not come straight from the file."""
        scene = scene.resolve()
        if scene.is_dir():
            holders = (scene / "__init__.py", scene / f"{scene.name}.py")
            scene = storage.source_of(type(root)) or next((path for path in holders if path.is_file()), holders[0])
        self.scene, self._project = scene, storage.project_root(scene)
        source, text = storage.describe_source(scene)
        self._source, self._text = None if is_copy else source, json.dumps(text).encode()
        self._modified = scene.stat().st_mtime_ns
        self._tree = Tree(root, self._project, may_build=may_build)
        self.path = storage.free_path(
            self._project, scene, _open_paths, lambda nodes: not is_copy and leftovers.is_written(nodes, root)
        )
        self._lines: dict[Record, bytes] = {}
        self._writer = storage.Writer(self.path)
        self._sweep: Iterator[Record] | None = None
        self._swept_at = self._written_at = 0.0
        self._is_closed = self._is_header_stale = False
        # Whether a save has dropped changes, which its user takes for safe.
        self.is_owed = False
        self._write()
        _open_paths.add(self.path)

    @property
    def root(self) -> Node:
        return self._tree.top.node

    @property
    def is_changed(self) -> bool:
        return any(record.is_changed for record in self._tree.touched if not record.is_removed)

    @property
    def is_outdated(self) -> bool:
        """Whether the scene's file has been written since the link began."""
        return not self.scene.exists() or self.scene.stat().st_mtime_ns != self._modified

    def publish(self) -> None:
        """Read the whole tree, and write the snapshot if anything has changed."""
        self._writer.wait()
        self._begin()
        self._tree.read_all()
        if self._is_stale:
            self._write()

    def step(self, first: Iterable[Node] = ()) -> None:
        """Do about a millisecond of `publish`, starting with some nodes. For calling on every frame."""
        start, tree = time.monotonic(), self._tree
        if self._is_stale and start - self._written_at >= SWEEP_INTERVAL and not self._writer.is_busy:
            self._begin()
            if self._spell(start + STEP_BUDGET):
                self._start_writing()
            return
        if self._sweep is None and start - self._swept_at < SWEEP_INTERVAL:
            return
        self._begin()
        if self._sweep is None:
            self._sweep, self._swept_at = iter(list(tree.records.values())), start
        urgent = (tree.records.get(each) for node in first for each in (node, node.parent) if each is not None)
        self._read_until(start + STEP_BUDGET / 2, filter(None, urgent))
        if self._read_until(start + STEP_BUDGET, self._sweep):
            self._sweep = None

    def rebind(self, root: Node) -> bool:
        """Follow a copy of the tree in its place, if it has the same nodes."""
        return self._tree.rebind(root)

    def is_all_in(self, root: Node) -> bool:
        """Whether a tree that the file has built since has all of the changes."""
        # A change may have been made since its node was last read.
        for record in self._tree.present():
            if record.refresh(0.0):
                self._tree.unpublished.add(record)
                self._tree.touched.add(record)
        return Rebuilt(root, self._tree.top, self._tree.records.values()).has_everything()

    def note_save(self, root: Node) -> None:
        """Take a new baseline, but for the changes that `root`, which the saved file has built, lacks."""
        self.publish()
        saved = Rebuilt(root, self._tree.top, self._tree.records.values())
        has_structure = saved.has_structure()
        for record in self._tree.touched.intersection(saved.twins):
            if has_structure or not record.is_added:
                record.settle_values(saved.other_values(record))
        self._tree.unpublished |= self._tree.touched
        if has_structure:
            self._tree.settle_structure()
        self._source, self.is_owed = None, self.is_changed
        self._write()

    def close(self, *, keep: bool = False) -> None:
        """End the link and delete its snapshot. With `keep`, or after a save that dropped some, one that holds changes
        stays, as after a crash."""
        if self._is_closed:
            return
        self._writer.wait()
        self._begin()
        if not ((keep or self.is_owed) and self.is_changed):
            self.path.unlink(missing_ok=True)
        elif self._is_stale:
            self._write()
        self._is_closed = True
        _open_paths.discard(self.path)

    @property
    def _is_stale(self) -> bool:
        return self._is_header_stale or bool(self._tree.unpublished)

    def _begin(self) -> None:
        if self._is_closed:
            raise ValueError("the link is closed")
        # A snapshot that has gone was synced or discarded. Changes that it did not yet hold must not go with it.
        if not (self._is_header_stale or self._writer.is_busy or self.path.exists()):
            self._tree.settle()
            self._source, self._is_header_stale = None, True
            self.is_owed &= self.is_changed

    def _read_until(self, deadline: float, records: Iterator[Record]) -> bool:
        """Whether it got through them all."""
        for record in records:
            self._tree.read(record, PATIENCE)
            if time.monotonic() > deadline:
                return False
        return True

    def _spell(self, deadline: float) -> bool:
        """Bring the nodes' lines up to date. Whether it got through them all."""
        tree, self._is_header_stale = self._tree, True
        while tree.unpublished:
            record = tree.unpublished.pop()
            self._lines[record] = record.as_json().encode()
            if time.monotonic() > deadline:
                return False
        return True

    def _write(self) -> None:
        self._writer.wait()
        # The first snapshot sets the order of the lines.
        self._lines = self._lines or dict.fromkeys(self._tree.present(), b"")
        self._spell(float("inf"))
        self._start_writing()
        self._writer.wait()

    def _start_writing(self) -> None:
        while self._tree.forgotten:
            self._lines.pop(self._tree.forgotten.pop(), None)
        header = {
            "version": VERSION,
            "scene": self.scene.relative_to(self._project).as_posix(),
            "source": self._source,
            "process": os.getpid(),
        }
        self._writer.start([json.dumps(header)[:-1].encode(), b', "text": ', self._text], list(self._lines.values()))
        self._is_header_stale = self._tree.is_restructured = False
        self._written_at = time.monotonic()
