"""Which of a link's changes are in a tree that the scene's file has built since."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection
from typing import Any

from simvx.core import Node

from . import values
from .record import Record


class Rebuilt:
    """Pairs nodes by name and class, and namesakes by order. A change that is in doubt counts as missing."""

    def __init__(self, root: Node, top: Record, records: Collection[Record]) -> None:
        self._records = {record.number: record for record in records}
        self._first_places = Counter(record.first_place for record in records)
        self.twins: dict[Record, Node] = {}
        pairs = [(top, root)]
        while pairs:
            record, twin = pairs.pop()
            self.twins[record] = twin
            namesakes: defaultdict[tuple[str, str], deque[Node]] = defaultdict(deque)
            for node in twin.children:
                namesakes[node.name, type(node).__name__].append(node)
            for child in (self._records[number] for number in record.children):
                if left := namesakes[child.place[1], type(child.node).__name__]:
                    pairs.append((child, left.popleft()))

    def has_everything(self) -> bool:
        changed = (it for it in self._records.values() if not it.is_removed and (it.changed_at or it.is_added))
        return self.has_structure() and all(it in self.twins and not self._lacks_value(it) for it in changed)

    def has_structure(self) -> bool:
        """Whether it has every addition, removal, renaming, move and reordering."""
        records = self._records.values()
        names = {name for record in records for _, name in (record.place, record.first_place, *record.places)}
        for record in (it for it in records if not it.is_removed):
            if record.is_added or record.is_renamed or record.is_moved or record.has_other_children:
                twin = self.twins.get(record)
                if twin is None or (record.is_renamed and twin.name != record.place[1]):
                    return False
                # A child with a name that the link has never seen was typed.
                known = [child.name for child in twin.children if child.name in names]
                if record.has_other_children and not self._are_alike(record.children, known):
                    return False
        return True

    def other_values(self, record: Record) -> dict[str, Any]:
        """What the record's twin holds in place of the changes that it lacks."""
        return self._differences(record, record.values if record.is_added else record.changed_at)

    def _lacks_value(self, record: Record) -> bool:
        """A value that has changed back is no loss, unless the file has one that it held on the way."""
        return any(
            record.is_added
            or record.values.get(name) != record.first_values.get(name)
            or held in record.earlier.get(name, ())
            for name, held in self.other_values(record).items()
        )

    def _are_alike(self, numbers: list[int], names: list[str]) -> bool:
        children, counts = [self._records[number] for number in numbers], Counter(names)
        # Only their values show which of two namesakes has gone or moved.
        namesakes = (
            child for child in children if counts[child.place[1]] > 1 or self._first_places[child.first_place] > 1
        )
        return names == [child.place[1] for child in children] and all(
            child in self.twins and not self._differences(child, child.values) for child in namesakes
        )

    def _differences(self, record: Record, names: Collection[str]) -> dict[str, Any]:
        held = values.read(self.twins[record]) if names else {}
        return {
            name: held.get(name)
            for name in names
            if name not in record.derived and not values.alike(held.get(name), record.values.get(name))
        }
