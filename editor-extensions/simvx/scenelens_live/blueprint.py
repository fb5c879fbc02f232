"""What a class gives a new node by itself. Whatever else an added node has must be written or refused."""

import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simvx.core import Node, SceneTree

from . import attributes, storage, values

log = logging.getLogger(__name__)


@dataclass
class Blueprint:
    values: dict[str, Any]
    # By name and class.
    children: dict[tuple[str, str], Blueprint]
    # Where the project defines the class.
    file: str | None

    @classmethod
    def of_node(cls, node: Node, project: Path) -> Blueprint:
        children = {(it.name, type(it).__name__): cls.of_node(it, project) for it in node.children}
        return cls(values.read(node), children, _file_of(type(node), project))

    @classmethod
    def of_class(cls, kind: type[Node], project: Path, *, may_build: bool) -> Blueprint:
        """Without `may_build` none of the project's code is run, so what that code sets will count as added."""
        if may_build and not attributes.is_engine_class(kind):
            try:
                with trial(kind) as node:
                    return cls.of_node(node, project)
            except Exception:
                log.debug("%s cannot be built alone", kind.__name__, exc_info=True)
        key: type = kind
        found = cls.of_node(attributes.bare(key), project)
        if type(attributes.bare(key)) is not kind:
            defaults = {
                name: it for name, it in attributes.parameters(kind).items() if it is not inspect.Parameter.empty
            }
            found.values = {name: values.encode(it) for name, it in defaults.items()} | found.values
        found.values["__class__"], found.file = kind.__name__, _file_of(kind, project)
        return found


@contextmanager
def trial(build: Callable[[], Node]) -> Iterator[Node]:
    """A node that has been made ready in a tree of its own."""
    active, tree = SceneTree._active_tree, SceneTree()
    try:
        root = build()
        tree.set_root(root)
        yield root
        tree.set_root(Node())
    finally:
        SceneTree._active_tree = active


def _file_of(kind: type, project: Path) -> str | None:
    source = storage.source_of(kind)
    return source.relative_to(project).as_posix() if source and source.is_relative_to(project) else None
