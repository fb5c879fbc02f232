"""Questions put to the running engine."""

import enum
import inspect
import math
import numbers
import re

import numpy
import simvx.core
from simvx.core import Node, Quat
from simvx.core.descriptors import declared_default

OPAQUE = "<an object>"
NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


def is_node_class(value) -> bool:
    return isinstance(value, type) and issubclass(value, Node)


def node_classes() -> dict[str, type]:
    exported = {name: getattr(simvx.core, name) for name in sorted(simvx.core.__all__)}
    return {name: value for name, value in exported.items() if is_node_class(value)}


def plain(value):
    """A value as JSON would hold it: a vector is a list, and an enum member its value."""
    match value:
        case enum.Enum():
            return plain(value.value)
        case None | bool():
            return value
        case str():
            return str(value)
        case numbers.Integral():
            return int(value)
        case numbers.Real():
            return float(value)
        case Quat():
            return plain([value.w, value.x, value.y, value.z])
        case numpy.ndarray() | numpy.generic() if value.size <= 16:
            return value.tolist()
        case list() | tuple():
            return [plain(item) for item in value]
        case dict() if all(type(key) is str for key in value):
            return {key: plain(item) for key, item in value.items()}
    return OPAQUE


def same(ours, theirs, tolerance: float = 0.0) -> bool:
    """Whether two plain values are equal. Components may differ by rounding, as the engine's vectors are 32-bit."""
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(same(a, b, 1e-6) for a, b in zip(ours, theirs, strict=True))
    if isinstance(ours, bool) or isinstance(theirs, bool):
        return ours is theirs
    if isinstance(ours, int | float) and isinstance(theirs, int | float):
        return math.isclose(ours, theirs, rel_tol=tolerance, abs_tol=tolerance)
    return ours == theirs


def was_clamped(node: Node, name: str, given) -> bool:
    """Whether a number given to a ranged property was stored as one end of the range instead."""
    declared = node.get_properties().get(name)
    if declared is None or declared.range is None or not isinstance(given, numbers.Real):
        return False
    stored = declared.get_raw(node)
    return bool(stored != given and stored in declared.range)


def usual_arguments(cls: type) -> dict[str, object]:
    """A harmless value for each property and for each named parameter of any `__init__` in the MRO."""
    arguments = {}
    for base in reversed(cls.__mro__[:-1]):
        if "__init__" in vars(base):
            for parameter in list(inspect.signature(base.__init__).parameters.values())[1:]:
                if parameter.kind in NAMED:
                    arguments[parameter.name] = () if parameter.default is parameter.empty else parameter.default
    return arguments | {name: declared_default(declared) for name, declared in cls.get_properties().items()}


def required_arguments(cls: type) -> dict[str, object]:
    parameters = inspect.signature(cls).parameters.values()
    return {each.name: () for each in parameters if each.kind in NAMED and each.default is each.empty}


def construct(cls: type, **keywords) -> Node:
    """Build any node class, even an abstract one or one with required parameters."""
    if inspect.isabstract(cls):
        cls = type(cls.__name__, (cls,), dict.fromkeys(cls.__abstractmethods__, lambda *_: None))
    return cls(**required_arguments(cls) | keywords)


def accepts(cls: type, keyword: str, value=None) -> bool:
    """Whether the constructor takes this keyword, whatever it then makes of the value."""
    try:
        construct(cls, **{keyword: value})
    except Exception as error:
        refusal = rf"(unknown kwarg|unexpected keyword argument|multiple values for.*argument) '{keyword}'"
        return not (isinstance(error, TypeError) and re.search(refusal, str(error)))
    return True


def misspell(word: str, random) -> str:
    """Drop, double or swap a letter."""
    at = random.randrange(len(word))
    slips = (
        word[:at] + word[at + 1 :],
        word[:at] + word[at] + word[at:],
        word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :],
    )
    return random.choice([slip for slip in slips if slip != word and slip.isidentifier()] or [word + "s"])
