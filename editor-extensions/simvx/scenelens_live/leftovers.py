"""Whether a snapshot that an earlier link left still holds anything."""

from collections import Counter
from typing import Any

from simvx.core import Node

from . import values


def is_written(nodes: list[dict[str, Any]], root: Node) -> bool:
    """Whether a tree that the file has just built has all of a snapshot's changes. One in doubt counts as missing."""
    by_id = {node["id"]: node for node in nodes}
    waiting = {node["id"] for node in nodes if ("current" in node or "added" in node) and "removed" not in node}
    top = next(node for node in nodes if "parent" not in node)
    if top["class"] not in (cls.__name__ for cls in type(root).__mro__[:2]):
        return False
    pairs = [(top, root, False)]
    seen: set[int] = set()
    while pairs:
        node, twin, is_namesake = pairs.pop()
        current = node.get("current", {})
        if node["id"] in seen or current.get("name", twin.name) != twin.name:
            return False
        seen.add(node["id"])
        # Only their values tell namesakes apart.
        wanted = node.get("values", {}) if is_namesake or "added" in node else {}
        wanted = wanted | current.get("values", {}) | current.get("attributes", {})
        held = values.read(twin) if wanted else {}
        if any(
            not values.alike(held.get(name), it) for name, it in wanted.items() if name not in node.get("derived", ())
        ):
            return False
        children = [by_id[each] for each in current.get("children", node.get("children", ()))]
        keys = [(child.get("current", {}).get("name", child["name"]), child["class"]) for child in children]
        twins = [(child.name, type(child).__name__) for child in twin.children]
        before = [(by_id[it]["name"], by_id[it]["class"]) for it in node.get("children", ()) if it in by_id]
        counts = Counter(keys) | Counter(before)
        if keys == twins:
            pairs += zip(children, twin.children, (counts[key] > 1 for key in keys), strict=True)
        elif "children" in current or "added" in node:
            return False
        else:
            unique = dict(zip(twins, twin.children, strict=True))
            counts |= Counter(twins)
            found = zip(children, keys, strict=True)
            pairs += [(child, unique[key], False) for child, key in found if counts[key] == 1 and key in unique]
        waiting.discard(node["id"])
    return not waiting
