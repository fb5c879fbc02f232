"""What a link remembers of one node."""

import json
import time
from typing import Any

from simvx.core import Node

from . import values
from .blueprint import Blueprint

# For each property, and for a node's place.
MAX_EARLIER = 32


class Record:
    """The node's baseline, what has changed since, and what it held on the way."""

    def __init__(self, number: int, node: Node) -> None:
        self.number, self.node, self.class_name = number, node, type(node).__name__
        # Where the project defines an added node's class.
        self.file: str | None = None
        self.defaults = values.defaults(node)
        self.values: dict[str, Any] = {}
        self.first_values = self.values
        # Until an added node is first read, what its class would give it.
        self._given: dict[str, Any] | None = None
        self.parent: Record | None = None
        self.place: tuple[int | None, str] = (None, node.name)
        self.children: list[int] = []
        self.child_nodes: list[Node] = []
        self.earlier: dict[str, list[Any]] = {}
        self.places: list[tuple[int | None, str]] = []
        self.changed_at: dict[str, float] = {}
        # Properties with no source form, which the class of an added node gives it by itself.
        self.innate: set[str] = set()
        self.derived: list[str] = []
        self.is_removed = self._is_original = False
        self.settle()

    def read_baseline(self) -> None:
        self._is_original = True
        self.first_values = self.values = self._read()
        self.derived = self._derived()

    def mark_added(self, blueprint: Blueprint) -> None:
        """Its values are read when they are first needed, so that a large branch is spread over many frames."""
        self.is_added, self.file, self._given = True, blueprint.file, blueprint.values

    def _read_added(self) -> None:
        """The server can tell what a class gives its nodes for plain properties alone."""
        given, self._given = self._given, None
        if given is None:
            return
        self.values = self._read()
        names = sorted(self.values.keys() | given.keys())
        opaque = [name for name in names if name not in self.defaults or values.is_opaque(self.values[name])]
        differing = {
            name: given.get(name) for name in opaque if not values.alike(given.get(name), self.values.get(name))
        }
        self.innate = (self.defaults.keys() & opaque) - differing.keys()
        self.settle_values(differing)
        self.derived = self._derived()

    def rebind(self, node: Node) -> None:
        """A copy has objects of its own, and may lack attributes. Neither is an edit."""
        self._read_added()
        self.node, self.child_nodes = node, list(node.children)
        new = self._read()
        for name in self.values.keys() | new.keys():
            is_same = values.alike(self.values.get(name), new.get(name))
            if is_same or not (name in self.defaults or name in self.changed_at):
                self.values[name] = new.get(name)
                if name not in self.changed_at:
                    self.first_values[name] = new.get(name)

    def settle(self) -> None:
        """Make the present state the baseline."""
        self.settle_values({})
        self.settle_place()

    def settle_values(self, unwritten: dict[str, Any]) -> None:
        """The properties in `unwritten` stay changed, from the values given there."""
        for name in self.changed_at:
            _remember(self.earlier.setdefault(name, []), self.first_values.get(name))
        self.first_values = self.values | unwritten if unwritten else self.values
        self.changed_at = {name: self.changed_at.get(name, 0.0) for name in unwritten}

    def settle_place(self) -> None:
        self.first_place, self.first_children = self.place, self.children
        self.is_added = self.is_renamed = self.is_moved = self.is_reordered = self.has_other_children = False

    @property
    def is_changed(self) -> bool:
        return bool(self.changed_at) or self.is_renamed or self.is_moved or self.has_other_children

    def refresh(self, patience: float) -> bool:
        """Read the values again. One that lasted under `patience` seconds, as in a drag, is not remembered."""
        self._read_added()
        old, new, now = self.values, self._read(), time.monotonic()
        changed = [] if old == new else [name for name in old.keys() | new.keys() if new.get(name) != old.get(name)]
        if not changed:
            return False
        self.innate.difference_update(changed)
        for name in changed:
            if name in self.changed_at and now - self.changed_at[name] >= patience:
                _remember(self.earlier.setdefault(name, []), old.get(name))
            self.changed_at[name] = now
        self.values = new
        self.derived = self._derived()
        return True

    def move(self, parent: Record | None) -> None:
        """Take its name too."""
        place = (parent.number if parent else None, self.node.name)
        if place != self.place:
            _remember(self.places, self.place)
            self.is_moved |= place[0] != self.place[0]
            self.is_renamed |= place[1] != self.place[1]
        self.parent, self.place, self.is_removed = parent, place, False

    def replace_children(self, start: int, count: int, records: list[Record], nodes: list[Node]) -> None:
        """`records` take the place of `count` children, which leaves `nodes`."""
        gone, come = self.children[start : start + count], [record.number for record in records]
        self.children, self.child_nodes = self.children[:start] + come + self.children[start + count :], nodes
        self.has_other_children |= gone != come
        # One that has come back may be in another place.
        has_returned = any(it.first_place[0] == self.number for it in records)
        self.is_reordered = (
            self.is_reordered
            or _is_other_order(gone, come)
            or (has_returned and _is_other_order(self.first_children, self.children))
        )

    def as_json(self) -> str:
        self._read_added()
        properties = [name for name in self.changed_at if name in self.defaults]
        others = [name for name in self.changed_at if name not in self.defaults]
        settled = [name for name in self.earlier if name not in self.defaults]
        stated = [name for name, it in self.defaults.items() if self.first_values.get(name) != it or name in properties]
        current = {
            "name": self.place[1] if self.is_renamed else None,
            "parent": self.place[0] if self.is_moved else None,
            "children": self.children if self.has_other_children else None,
            "values": {name: self.values.get(name) for name in properties} or None,
            "attributes": {name: self.values.get(name) for name in others} or None,
        }
        optional = {
            "file": self.file,
            "parent": self.first_place[0],
            "children": self.first_children,
            "values": {name: self.first_values.get(name) for name in stated},
            "attributes": {name: self.first_values.get(name) for name in others + settled},
            "current": {key: value for key, value in current.items() if value is not None},
            "derived": self.derived,
            "earlier": self.earlier,
            "places": self.places,
            "added": self.is_added,
            "removed": self.is_removed,
            "reordered": self.is_reordered,
        }
        fields = {"id": self.number, "class": self.class_name, "name": self.first_place[1]}
        fields |= {key: value for key, value in optional.items() if value}
        return json.dumps(fields, separators=(",", ":"), allow_nan=False)

    def _read(self) -> dict[str, Any]:
        # Nothing in the source gives an added node its state, so all of it counts.
        return values.read(self.node, is_whole=not self._is_original)

    def _derived(self) -> list[str]:
        held = [name for name, it in self.defaults.items() if self.values.get(name) != it or name in self.changed_at]
        return values.derived(self.node, held) + sorted(self.innate)


def _is_other_order(before: list[int], after: list[int]) -> bool:
    is_common = set(before).intersection(after).__contains__
    return list(filter(is_common, before)) != list(filter(is_common, after))


def _remember[T](history: list[T], item: T) -> None:
    """The first item stays: it is the likeliest to be in the source."""
    if item not in history:
        history.append(item)
        del history[1:-MAX_EARLIER]
