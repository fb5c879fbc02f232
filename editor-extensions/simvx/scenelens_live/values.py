"""A node's values as JSON data."""

import inspect
import math
import zlib
from enum import Enum
from functools import cache
from pathlib import PurePath
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from simvx.core import Material, Node, Quat, Texture, Vec2, Vec3
from simvx.core.descriptors import declared_default
from simvx.core.graphics.texture import placeholder_spec
from simvx.core.scene_io.emitter import emit_value, engine_computed

from . import attributes

MAX_DEPTH = 16
MAX_INTEGER = 2**63 - 1
# Of a value with no source form: the objects that are edited in place, and how much is looked at.
AUTHORED = ("AnimationClip", "Bone", "Curve2D", "Curve3D", "Material", "StyleBox", "Track")
MAX_CONTENT_DEPTH = 6
MAX_CONTENT_ITEMS = 256

# So that a reference to a node stays the same when that node is renamed.
_first_names: WeakKeyDictionary[Node, str] = WeakKeyDictionary()


def read(node: Node, *, is_whole: bool = True) -> dict[str, Any]:
    """Every property and attribute. One that is combined with the parent's when read gives the node's own part."""
    return {
        name: encode(getattr(node, declared.attr, declared.default) if declared.link else getattr(node, name))
        for name, declared in node.get_properties().items()
    } | {name: encode(value) for name, value in attributes.read(node, is_whole=is_whole).items()}


def is_opaque(data: Any) -> bool:
    return isinstance(data, dict) and "unemittable" in data


def alike(left: Any, right: Any) -> bool:
    """Whether the values of two nodes are the same, although each has objects of its own."""
    if is_opaque(left) and is_opaque(right):
        left, right = (it["unemittable"]["identity"].partition(":")[2] for it in (left, right))
    return bool(left == right)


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
        # The identity tells one such value from the next. A getter may make a new container on each call.
        number = 0 if isinstance(value, tuple | list | dict | set) else id(value)
        content = zlib.crc32(ascii(_content(value, 0)).encode())
        return {"unemittable": {"reason": str(refusal), "identity": f"{number}:{content}"}}


def _content(value: Any, depth: int) -> object:
    """Enough of a value to notice an edit to it."""
    name, depth = type(value).__name__, depth + 1
    match value:
        case _ if depth > MAX_CONTENT_DEPTH:
            return name
        case None | bool() | float() | str() | PurePath() | Enum():
            return value
        case int():
            return hex(value)
        case Node():
            return _first_names.setdefault(value, value.name)
        case np.ndarray():
            return value.shape, value.flat[:: value.size // MAX_CONTENT_ITEMS + 1].tobytes()
        case tuple() | list():
            return len(value), [_content(each, depth) for each in value[:MAX_CONTENT_ITEMS]]
        case dict():
            return _content(list(value.items()), depth - 1)
        case _ if name.endswith(AUTHORED) and type(value).__module__.startswith("simvx."):
            fields = (
                it
                for it in getattr(value, "__slots__", None) or getattr(value, "__dict__", ())
                if it[0] != "_" or it == "_points"
            )
            return [_content(getattr(value, it, None), depth) for it in fields if not it.endswith("_index")]
    return name, getattr(value, "__qualname__", None), _content(getattr(value, "factory_spec", None), depth)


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
        case Material() if type(value) is Material and value._subviewport_albedo is None:
            given = ((name, _encode(it, depth)) for name, it in _material_fields(value).items())
            return {"record": ["Material", [[name, it] for name, it in given if it != _plain_material()[name]]]}
        case Texture() if spec := placeholder_spec(value):
            return {"record": ["Texture", [["size", spec[0]], ["check", spec[1]]]]}
    if isinstance(value, dict) or emit_value(value) is None:
        raise _NoSourceForm(f"the engine cannot write this {type(value).__name__} as source")
    cls: type = type(value)
    fields = [[name, _encode(getattr(value, name), depth)] for name in _parameters(cls) if hasattr(value, name)]
    return {"record": [cls.__name__, fields]}


def _material_fields(material: Material) -> dict[str, Any]:
    names = (name for name in _parameters(Material) if name != "emissive_strength")
    fields = {name: getattr(material, name.replace("_map", "_uri")) for name in names}
    # The constructor rounds it to 32 bits, so these digits give the same colour.
    return fields | {"colour": tuple(float(str(np.float32(each))) for each in material.colour)}


@cache
def _plain_material() -> dict[str, Any]:
    return {name: encode(it) for name, it in _material_fields(Material()).items()}


@cache
def _parameters(cls: Any) -> tuple[str, ...]:
    return tuple(inspect.signature(cls).parameters)
