"""What a link remembers of one node."""

import json
import time
from typing import Any

from simvx.core import Node

from . import values

# For each property, and for a node's place.
MAX_EARLIER = 32


class Record:
    """The node's baseline, what has changed since, and what it held on the way."""

    def __init__(self, number: int, node: Node, *, is_added: bool) -> None:
        self.number = number
        # Held, so that no other node gets its `id`, and an undo that brings it back finds its record.
        self.node = node
        self.values = values.read(node)
        self.place: tuple[int | None, str] = (None, node.name)
        self.children: list[int] = []
        self.child_nodes: list[Node] = []
        self.earlier: dict[str, list[Any]] = {}
        self.places: list[tuple[int | None, str]] = []
        self.changed_at: dict[str, float] = {}
        self.derived = self._derived()
        self.is_removed = False
        self.settle()
        self.is_added = is_added

    def settle(self) -> None:
        """Make the present state the baseline."""
        self.settle_values({})
        self.settle_place()

    def settle_values(self, unwritten: dict[str, Any]) -> None:
        """The properties in `unwritten` stay changed, from the values given there."""
        for name in self.changed_at:
            _remember(self.earlier.setdefault(name, []), self.first_values[name])
        self.first_values: dict[str, Any] = self.values | unwritten if unwritten else self.values
        self.changed_at = {name: self.changed_at.get(name, 0.0) for name in unwritten}
        self.text: str | None = None

    def settle_place(self) -> None:
        self.first_place, self.first_children = self.place, self.children
        self.is_added = self.is_renamed = self.is_moved = self.is_reordered = self.has_other_children = False
        self.text = None

    @property
    def is_changed(self) -> bool:
        return bool(self.changed_at) or self.is_renamed or self.is_moved or self.has_other_children

    def refresh(self, patience: float) -> bool:
        """Read the values again. One that lasted under `patience` seconds, as in a drag, is not remembered."""
        old, new, now = self.values, values.read(self.node), time.monotonic()
        if old == new:
            return False
        for name in (name for name in new if new[name] != old[name]):
            if name in self.changed_at and now - self.changed_at[name] >= patience:
                _remember(self.earlier.setdefault(name, []), old[name])
            self.changed_at[name] = now
        self.values, self.text = new, None
        self.derived = self._derived()
        return True

    def move(self, place: tuple[int | None, str], children: list[int]) -> bool:
        if (place, children, False) == (self.place, self.children, self.is_removed):
            return False
        if place != self.place:
            _remember(self.places, self.place)
            self.is_moved |= place[0] != self.place[0]
            self.is_renamed |= place[1] != self.place[1]
        if children != self.children:
            self.has_other_children = True
            for before in (self.children, self.first_children):
                common = set(before) & set(children)
                self.is_reordered |= [it for it in before if it in common] != [it for it in children if it in common]
        self.place, self.children, self.is_removed, self.text = place, children, False, None
        return True

    def append(self, children: list[Record]) -> None:
        """Like `move`, for new nodes after the last child."""
        self.children = self.children + [child.number for child in children]
        self.child_nodes += [child.node for child in children]
        self.has_other_children, self.text = True, None

    def as_json(self) -> str:
        if self.text is None:
            defaults = values.defaults(self.node)
            stated = {
                name: value
                for name, value in self.first_values.items()
                if value != defaults[name] or name in self.changed_at
            }
            current = {
                "name": self.place[1] if self.is_renamed else None,
                "parent": self.place[0] if self.is_moved else None,
                "children": self.children if self.has_other_children else None,
                "values": {name: self.values[name] for name in self.changed_at} or None,
            }
            optional = {
                "parent": self.first_place[0],
                "children": self.first_children,
                "values": stated,
                "current": {key: value for key, value in current.items() if value is not None},
                "derived": self.derived,
                "earlier": self.earlier,
                "places": self.places,
                "added": self.is_added,
                "removed": self.is_removed,
                "reordered": self.is_reordered,
            }
            fields = {"id": self.number, "class": type(self.node).__name__, "name": self.first_place[1]}
            fields |= {key: value for key, value in optional.items() if value}
            self.text = json.dumps(fields, separators=(",", ":"), allow_nan=False)
        return self.text

    def _derived(self) -> list[str]:
        defaults = values.defaults(self.node)
        held = [name for name, value in self.values.items() if value != defaults[name] or name in self.changed_at]
        return values.derived(self.node, held)


def _remember[T](history: list[T], item: T) -> None:
    """The first item stays: it is the likeliest to be in the source."""
    if item not in history:
        history.append(item)
        del history[1:-MAX_EARLIER]
