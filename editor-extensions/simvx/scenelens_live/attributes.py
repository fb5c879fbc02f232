"""What a scene can give a node besides its properties: constructor arguments, the engine's attributes, and so on."""

import inspect
from functools import cache
from typing import Any

from simvx.core import Node, Signal

PLACE = frozenset({"self", "name", "parent", "children"})
# What the engine changes by itself as a game runs.
RESTLESS = frozenset(
    {"animation_finished", "current_clip", "current_state", "current_time", "frame", "frame_time", "parameters"}
    | {"blend_duration", "blend_from", "blend_time", "blend_to", "blending", "playing", "progress"}
    | {"clip_plane", "collisions", "feeds_from", "floor_normal", "offset", "velocity"}
    | {"cursor_pos", "dragging", "scroll_x", "scroll_y", "selected"}
)
# Python properties of the engine's that hold a setting, but that no constructor takes.
SETTINGS = ("colour", "disabled", "material", "theme")


def read(node: Node, *, is_whole: bool) -> dict[str, Any]:
    """`is_whole` adds the state that a running scene keeps in its nodes. One that is `None` or empty is left out."""
    cls: type = type(node)
    stored, (plain, computed) = vars(node), _followed(cls)
    found = {name: stored[key] for key, name in plain.items() if key in stored}
    if is_whole:
        found |= {name: stored[name] for name in _public(node) - PLACE - node.get_properties().keys()}
    found |= {name: getattr(node, name, None) for name in computed}
    signals = [name for name, held in stored.items() if type(held) is Signal and _has_listener(held)]
    found |= {"groups": sorted(node._groups) or None, "connections": signals or None, "__class__": cls.__name__}
    return {name: value for name, value in found.items() if value is not None}


def parameters(cls: Any) -> dict[str, Any]:
    """Those of all its constructors, each with its default."""
    found: dict[str, Any] = {}
    for owner in reversed(cls.__mro__[:-1]):
        if "__init__" in vars(owner):
            named = inspect.signature(owner.__init__).parameters.values()
            found |= {it.name: it.default for it in named if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)}
    return found


def is_engine_class(cls: type) -> bool:
    return cls.__module__.startswith("simvx.")


@cache
def bare(cls: Any) -> Node:
    """A new node of the nearest class of the engine's that can be built with no arguments."""
    for base in cls.__mro__:
        if is_engine_class(base) and issubclass(base, Node) and not inspect.isabstract(base):
            try:
                node: Node = base()
            except TypeError:
                continue
            return node
    return Node()


@cache
def _followed(cls: Any) -> tuple[dict[str, str], tuple[str, ...]]:
    """The names by where an instance stores them, and then those that need a getter."""
    names = (_public(bare(cls)) | parameters(cls).keys()) - PLACE - RESTLESS - cls.get_properties().keys()
    plain, computed = {name: name for name in sorted(names)}, []
    # Its getter gives the inherited player, and raises outside a tree.
    plain["_declared_player"] = "input_player"
    # A project's class may keep an argument to itself.
    plain |= {f"_{name}": name for name in names - parameters(type(bare(cls))).keys() - _public(bare(cls))}
    for name in dir(cls):
        member = inspect.getattr_static(cls, name, None)
        # A theme's value counts only where the node overrides it.
        if type(member).__name__.startswith("Theme") and hasattr(member, "_prefix"):
            plain[member._prefix + name] = name
        elif isinstance(member, property) and member.fset and (name in names or name in SETTINGS):
            is_view = name in cls._constructor_views
            computed += [name] if member.fset.__module__.startswith("simvx.") and not is_view else []
    return plain, tuple(computed)


def _public(node: Node) -> set[str]:
    return {name for name, held in vars(node).items() if name[0] != "_" and not isinstance(held, Signal)}


def _has_listener(signal: Signal) -> bool:
    """Other than the engine and its editor."""
    targets = (connection._target() for connection in signal._callbacks)
    return any(it and not (getattr(it, "__module__", None) or "").startswith("simvx.") for it in targets)
