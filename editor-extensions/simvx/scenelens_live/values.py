"""A node's values as JSON data."""

import inspect
import math
from enum import Enum
from functools import cache
from pathlib import PurePath
from typing import Any

import numpy as np
from simvx.core import Node, Quat, Texture, Vec2, Vec3
from simvx.core.descriptors import declared_default
from simvx.core.graphics.texture import placeholder_spec
from simvx.core.scene_io.emitter import emit_value, engine_computed

MAX_DEPTH = 16
MAX_INTEGER = 2**63 - 1


def read(node: Node) -> dict[str, Any]:
    """Every property. One that is combined with the parent's when read gives the node's own part."""
    return {
        name: encode(getattr(node, declared.attr, declared.default) if declared.link else getattr(node, name))
        for name, declared in node.get_properties().items()
    }


def derived(node: Node, names: list[str]) -> list[str]:
    return [name for name in names if engine_computed(node, name)]


def defaults(node: Node) -> dict[str, Any]:
    cls: type = type(node)
    return _defaults(cls)


@cache
def _defaults(cls: Any) -> dict[str, Any]:
    def default(name: str, declared: Any) -> Any:
        value = declared_default(declared)
        # A position or scale is declared as a tuple, and held as a vector.
        is_vector = name in ("position", "scale") and isinstance(value, tuple)
        return {"vec": [float(each) for each in value]} if is_vector else encode(value)

    return {name: default(name, declared) for name, declared in cls.get_properties().items()}


def encode(value: Any) -> Any:
    try:
        return _encode(value, 0)
    except _NoSourceForm as refusal:
        # The identity tells one such value from the next.
        return {"unemittable": {"reason": str(refusal), "identity": id(value)}}


class _NoSourceForm(Exception):
    pass


def _encode(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise _NoSourceForm(f"it is nested more than {MAX_DEPTH} deep")
    depth += 1
    match value:
        case None | True | False:
            return value
        case Enum():
            return _encode(value.value, depth)
        case float():
            return float(value) if math.isfinite(value) else {"float": repr(float(value))}
        case int() if abs(value) <= MAX_INTEGER:
            return int(value)
        case int():
            raise _NoSourceForm("it is an integer of more than 64 bits")
        case str() if value.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in value):
            return str(value)
        case str():
            raise _NoSourceForm("it is text that is not valid Unicode")
        case Vec2() | Vec3():
            return {"vec": [_encode(each, depth) for each in value.tolist()]}
        case Quat():
            return {"quat": [_encode(float(each), depth) for each in (value.w, value.x, value.y, value.z)]}
        case tuple():
            return {"tuple": [_encode(each, depth) for each in value]}
        case list():
            return [_encode(each, depth) for each in value]
        case PurePath():
            return {"path": _encode(value.as_posix(), depth)}
        case np.generic() | np.ndarray() if value.ndim < 2 and value.dtype.kind in "biuf":
            return _encode(value.tolist(), depth)
        case dict() if all(isinstance(key, str) for key in value):
            return {"dict": [[_encode(key, depth), _encode(each, depth)] for key, each in value.items()]}
        case Texture() if spec := placeholder_spec(value):
            return {"record": ["Texture", [["size", spec[0]], ["check", spec[1]]]]}
    if isinstance(value, dict) or emit_value(value) is None:
        raise _NoSourceForm(f"the engine cannot write this {type(value).__name__} as source")
    cls: type = type(value)
    fields = [[name, _encode(getattr(value, name), depth)] for name in _parameters(cls) if hasattr(value, name)]
    return {"record": [cls.__name__, fields]}


@cache
def _parameters(cls: Any) -> tuple[str, ...]:
    return tuple(inspect.signature(cls).parameters)
