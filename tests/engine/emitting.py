"""Random scenes, values, names and shape expressions, and what the engine's emitter makes of them."""

import ast
import enum
import inspect
import itertools
import json
import math
import random
import struct
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import simvx.core
from simvx.core import Node, Quat, Vec2, Vec3
from simvx.core.scene_io import emitter
from simvx.core.scene_io.loader import import_file

import engine

HEADER = "from pathlib import Path\n\nfrom simvx.core import *\n"
NAMESPACE = vars(simvx.core) | {"Path": Path}
LETTERS = "aAbzZ09 _-./'\"\\\n\té日本ßΣİ٣😀\xa0\u200b\u0301\x00"
WORDS = ("Player", "player", "Big Room", "a_1", "a", "self", "class", "match", "_", "2nd", "kwargs", "Ünï", "敵")
FILES = ("a.png", "art/Hero Idle.png", "art//./b.c.png", "return.png", ".png", "9.png", "", "art/", "a.", "Player.png")
SHAPES = {
    "SphereShape3D": {"radius": 0},
    "BoxShape3D": {"half_extents": 3},
    "CapsuleShape3D": {"radius": 0, "height": 0},
    "CylinderShape3D": {"radius": 0, "height": 0},
    "CircleShape2D": {"radius": 0},
    "RectangleShape2D": {"half_extents": 2},
    "CapsuleShape2D": {"radius": 0, "height": 0},
    "SegmentShape2D": {"a": 2, "b": 2, "radius": 0},
}


def evaluate(source: str):
    return eval(source, NAMESPACE)


def buildable_classes() -> dict[str, type]:
    found = {}
    for name, cls in engine.node_classes().items():
        with suppress(TypeError):
            cls()
            found[name] = cls
    return found


class Writer:
    """Writes random values as Python source."""

    def __init__(self, seed: int):
        self.chance = random.Random(seed)

    def pick(self, *choices):
        return self.chance.choice(choices)

    def text(self) -> str:
        length = self.pick(1, 3, 8, 8, 40, 110)
        return self.pick(self.pick(*WORDS), "".join(self.chance.choices(self.pick(LETTERS, "abcdefg "), k=length)))

    def number(self) -> float:
        chance = self.chance
        any_bits = struct.unpack("f", chance.randbytes(4))[0]
        usual = (float(chance.randint(-9, 99)), round(chance.uniform(-9, 99), 2), chance.uniform(-9, 99))
        rare = self.pick(0.0, -0.0, 1.0, 5e-10, 1e-7, 1e16, 16777217.0, chance.randrange(1 << 24) / 8, any_bits)
        return self.pick(*usual, rare if math.isfinite(rare) else 0.5)

    def numbers(self, count: int) -> str:
        return ", ".join(repr(self.number()) for _ in range(count))

    def size(self) -> str:
        return repr(self.pick(0.5, 2.0, 1, abs(self.number()) + 0.01))

    def shape(self, name: str) -> str:
        arguments = []
        for parameter, count in SHAPES[name].items():
            sizes = ", ".join(self.size() for _ in range(count))
            value = self.pick(f"({sizes})", f"[{sizes}]", f"Vec{count}({sizes})") if count else self.size()
            arguments += self.pick([], [f"{parameter}={value}"], [f"{parameter}={value}"])
        return f"{name}({', '.join(arguments)})"

    def texture(self) -> str:
        file = self.pick(*FILES)
        source = self.pick(repr(file), f"Path({file!r})", f"Resource('art', {file or 'x'!r})")
        options = {"filter": "'nearest'", "colour_space": "'linear'", "premultiply_alpha": "False", "mipmaps": "1"}
        chosen = self.chance.sample(sorted(options), self.pick(0, 0, 1, 4))
        made = f"Texture({', '.join([source, *(f'{name}={options[name]}' for name in chosen)])})"
        return self.pick(made, made, made, f"Texture.placeholder({self.pick('', '16', '64, check=4', 'check=8')})")

    def material(self) -> str:
        mode = self.pick("'max'", "'multiply'", "CombineMode.MIN", "'average'")
        return f"PhysicsMaterial({self.size()}, restitution={self.pick(0, 0.25)}, friction_combine={mode})"

    def rotation(self) -> str:
        axis = self.pick("(0, 1, 0)", "Vec3(-2, 0, 0)", f"({self.size()}, {self.chance.uniform(-3, 3)}, 0.3)")
        turned = f"Quat.from_axis_angle({axis}, {self.chance.uniform(-9, 9)})"
        return self.pick(f"Quat({self.numbers(4)})", f"Quat.from_euler({self.numbers(self.pick(1, 3))})", turned)

    def any_value(self, depth: int = 0) -> str:
        def items() -> list[str]:
            return [self.any_value(depth + 1) for _ in range(self.pick(0, 1, 2, 4))]

        wide = struct.unpack("d", self.chance.randbytes(8))[0]
        kinds = [
            lambda: repr(self.pick(None, True, self.chance.randint(-999, 999), self.number(), self.text())),
            lambda: repr(wide) if math.isfinite(wide) else "0.1",
            lambda: self.pick("float('inf')", "float('-inf')", "float('nan')", "BodyMode.STATIC", "UpdateMode(1)"),
            lambda: self.pick(f"Vec2({self.numbers(2)})", f"Vec3({self.numbers(3)})", self.rotation()),
            lambda: self.pick(f"Path({self.pick(*FILES)!r})", "Resource('art', 'a/b.png')", "AudioClip('a.wav')"),
            lambda: self.pick(self.shape(self.pick(*SHAPES)), self.texture(), self.material()),
            lambda: self.pick(repr(self.text()), repr(self.text()), "{1, 2}", "{1: 2}", "range(3)", "lambda: 1"),
            lambda: f"[{', '.join(items())}]",
            lambda: f"({''.join(f'{item}, ' for item in items())})",
            lambda: f"{{{', '.join(f'{self.text()!r}: {item}' for item in items())}}}",
        ]
        return self.chance.choice(kinds if depth < 2 else kinds[:7])()

    def value_for(self, node: Node, name: str) -> str:
        declared, current = node.get_properties()[name], getattr(node, name)
        by_name = {
            "texture": lambda: self.pick(self.texture(), "'a.png'", "texture_0", "texture_1"),
            "shape": lambda: self.pick(self.shape(self.pick(*SHAPES)), "shape_0", "shape_1"),
            "material": self.material,
            "stream": lambda: self.pick("'a.wav'", "AudioClip('b.ogg')"),
            "anchor": lambda: repr(self.pick(*simvx.core.Anchor).value),
            "cursor_shape": lambda: f"CursorShape.{self.pick(*simvx.core.CursorShape).name}",
            "inset": lambda: self.pick(self.numbers(1), f"({self.numbers(2)})", f"[{self.numbers(4)}]"),
            "max_size": lambda: f"({self.numbers(2)})",
            "items": lambda: repr([self.text() for _ in range(self.pick(0, 1, 9))]),
            "points": lambda: f"[({self.numbers(2)}), Vec2({self.numbers(2)})]",
            "animations": self.any_value,
            "drag_threshold": lambda: "None",
        }
        if name in by_name and not isinstance(current, Vec2 | Vec3):
            return by_name[name]()
        if declared.enum:
            return repr(engine.plain(self.pick(*declared.enum)))
        if isinstance(current, float) and declared.range and all(map(math.isfinite, declared.range)):
            bound = self.pick(float, int)(self.pick(*declared.range))
            return repr(self.pick(current, bound, self.chance.uniform(*declared.range), self.number()))
        return self.like(current)

    def like(self, current) -> str:
        match current:
            case enum.Enum():
                return repr(self.pick(*type(current)).value)
            case bool():
                return repr(self.pick(True, False))
            case int():
                return repr(self.pick(current, current + 1, self.chance.randint(0, 20)))
            case str():
                return repr(self.text())
            case Vec2() | Vec3():
                return f"{self.pick('', type(current).__name__)}({self.numbers(len(current))})"
            case Quat():
                return self.rotation()
            case tuple():
                return repr(tuple(round(self.chance.random(), self.pick(0, 2, 16)) for _ in current))
        return self.numbers(1)

    def keywords(self, cls: type) -> list[str]:
        """Mostly for the class's own properties, which the many inherited ones would crowd out."""
        sample = cls()
        properties = list(sample.get_properties())
        names = self.chance.sample(properties, self.pick(0, 1, 3))
        names += self.chance.sample(properties[-8:], self.pick(0, 1, 3))
        names += [name for name in ("position", "texture", "shape") if name in properties and self.pick(0, 1)]
        keywords = [f"name={self.text()!r}"] if self.pick(0, 1) else []
        for name in dict.fromkeys(names):
            keyword = f"{name}={self.value_for(sample, name)}"
            with suppress(Exception):
                shared = dict.fromkeys(("texture_0", "texture_1", "shape_0", "shape_1"))
                eval(f"cls({', '.join([*keywords, keyword])})", NAMESPACE | shared | {"cls": cls})
                keywords.append(keyword)
        return keywords

    def scene(self, classes: list[type]) -> str:
        """A scene as someone might write it, with a node of each class."""
        root = self.pick(simvx.core.Node, simvx.core.Node2D, simvx.core.Node3D, simvx.core.Sprite2D)
        lines = [f"texture_{index} = {self.texture()}" for index in (0, 1)]
        lines += [f"shape_{index} = {self.shape(self.pick('SphereShape3D', 'CapsuleShape2D'))}" for index in (0, 1)]
        lines.append(f"super().__init__({', '.join(self.keywords(root))})")
        parents = ["self"]
        for index, cls in enumerate(classes):
            lines.append(f"n{index} = {cls.__name__}({', '.join(self.keywords(cls))})")
            lines.append(f"{self.pick(*parents)}.add_child(n{index})")
            parents.append(f"n{index}")
        body = "".join(f"        {line}\n" for line in lines)
        return f"{HEADER}\n\nclass Scene({root.__name__}):\n    def __init__(self):\n{body}"

    def changes(self, cls: type) -> list[str]:
        """Ways to reach a node's properties other than by their keywords, each of which builds `node`."""
        sample, name = cls(), cls.__name__
        found = []
        for parameter in list(inspect.signature(cls).parameters.values()):
            if parameter.kind in engine.NAMED and parameter.name not in sample.get_properties():
                values = (self.like(parameter.default), f"({self.numbers(3)})", "Node()", "'a'")
                found += [f"node = {name}({parameter.name}={value})" for value in values]
        for member, value in vars(cls).items():
            built = f"node = {name}({', '.join(self.keywords(cls))}); node.{member}"
            with suppress(Exception):
                if member in sample.get_properties():
                    found.append(f"{built} = {self.value_for(sample, member)}")
                elif isinstance(value, property) and value.fset:
                    found.append(f"{built} = {self.like(getattr(sample, member))}")
        properties = list(sample.get_properties())
        for _ in range(2):
            chosen = self.chance.sample(properties, 4)
            assignments = [f"node.{member} = {self.value_for(sample, member)}" for member in chosen]
            found.append("; ".join([f"node = {name}({', '.join(self.keywords(cls))})", *assignments]))
        return found

    def expression(self, name: str) -> str:
        """A call that may or may not build a shape of this class."""
        odd = ("R", "1 / 2", "-1", "+0.5", "True", "None", "'0.5'", "(1, R)", "Vec2(1)", "Vec3(0.5)", "Vec3()", "{}")
        odd += ("(0.5, 0.5)", "[0.5, 0.5, 0.5]", "Vec3(x=1)", "m.Vec2(1, 1)", "*a", "**a", "x=1", "radius=.5", "2")
        call = ast.parse(self.shape(name), mode="eval").body
        arguments = [ast.unparse(self.pick(keyword, keyword.value)) for keyword in call.keywords]
        arguments += self.pick([], [], [self.pick(*odd)])
        callee = self.pick(*[name] * 9, f"core.{name}", "make_shape", "ConvexHullShape3D", self.pick(*SHAPES))
        return f"{self.pick('', '', ' ')}{callee}({', '.join(arguments)}){self.pick(*[''] * 9, '  # a', ';', '.x')}"


class Respeller(ast.NodeTransformer):
    """Writes an emitted scene another way: tuples, ints, single quotes, positional arguments and other locals."""

    def __init__(self, tree: ast.AST):
        stored = (node for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
        self.locals = {node.id: f"v{index}" for index, node in enumerate(stored) if node.id != "kwargs"}

    def visit_Name(self, node):
        return ast.Name(self.locals.get(node.id, node.id), node.ctx)

    def visit_keyword(self, node):
        self.generic_visit(node)
        if node.arg in ("position", "scale", "half_extents") and isinstance(node.value, ast.Call):
            node.value = ast.Tuple(node.value.args)
        return node

    def visit_Call(self, node):
        self.generic_visit(node)
        name = getattr(node.func, "id", "")
        for position, parameter in enumerate(SHAPES.get(name, ())):
            if len(node.args) == position and node.keywords and node.keywords[0].arg == parameter:
                node.args.append(node.keywords.pop(0).value)
        for argument in node.args if name in (*SHAPES, "Vec2", "Vec3", "Quat") else ():
            if isinstance(argument, ast.Constant) and 0 < argument.value < 1e15 and argument.value % 1 == 0:
                argument.value = int(argument.value)
        return node


def respell(source: str) -> str:
    tree = ast.parse(source)
    return ast.unparse(Respeller(tree).visit(tree)) + "\n"


@dataclass(frozen=True)
class Emission:
    """What the engine writes for a class, when it keeps going past values with no source form."""

    file: Path
    class_name: str
    text: str
    is_whole: bool


def emit(file: Path, root: Node) -> Emission:
    report = []
    return Emission(file, type(root).__name__, emitter.emit_scene(root, report=report), not report)


def emit_source(file: Path, source: str) -> Emission:
    file.write_text(source, encoding="utf-8")
    return emit(file, import_file(file).Scene())


def emit_classes(file: Path) -> list[Emission]:
    """Each node class of the file that the engine can build with no arguments, and emit."""
    module = import_file(file)
    found = []
    for cls in list(vars(module).values()):
        if engine.is_node_class(cls) and cls.__module__ == module.__name__:
            with suppress(Exception):
                found.append(emit(file, cls()))
    return found


def random_trees(folder: Path, seeds: range) -> list[tuple[str, list[Emission]]]:
    """For each seed, the class that it is about, and its scene as written, as emitted, and as emitted and respelt."""
    classes = buildable_classes()
    plain = [classes[name] for name in ("Node", "Node2D", "Sprite2D", "Label", "CollisionShape3D", "PhysicsBody2D")]
    trees = []
    for seed in seeds:
        writer, name = Writer(seed), list(classes)[seed % len(classes)]
        chosen = [classes[name]] * 3 + writer.chance.choices(plain, k=writer.pick(0, 2, 5))
        writer.chance.shuffle(chosen)
        with suppress(ValueError):
            written = emit_source(folder / f"written_{seed}.py", writer.scene(chosen))
            trees.append((name, [written]))
            root = import_file(written.file).Scene()
            root.name = "Scene"
            emitted = emitter.emit_scene(root, report=[])
            # The engine can write names that are not Python, and keywords that its own constructors raise on.
            with suppress(Exception):
                trees[-1][1].append(emit_source(folder / f"emitted_{seed}.py", emitted))
                trees[-1][1].append(emit_source(folder / f"respelt_{seed}.py", respell(emitted)))
    return trees


def changed_nodes(folder: Path) -> list[Emission]:
    """A scene for each parameter, property and setter of each class."""
    writer, found = Writer(1), []
    for name, cls in buildable_classes().items():
        changes = writer.changes(cls)
        scenes = (
            f"class Scene{index}(Node):\n    def __init__(self):\n"
            f"        super().__init__(); {change}; self.add_child(node)\n"
            for index, change in enumerate(changes)
        )
        shared = "texture_0 = texture_1 = Texture('a.png')\nshape_0 = shape_1 = CircleShape2D()\n"
        file = folder / f"{name}.py"
        file.write_text(HEADER + shared + "".join(scenes), encoding="utf-8")
        found += emit_classes(file)
    return found


def vectors(count: int) -> dict[str, list]:
    """Generated inputs with the engine's answers."""
    writer = Writer(1)
    values, names, expressions = [], [], []
    while len(values) < count:
        with suppress(ValueError):
            source = writer.any_value()
            values.append([source, emitter.emit_value(evaluate(source))])
    points = (code for code in iter(lambda: writer.chance.randrange(0x1F200), None) if not 0xD800 <= code < 0xE000)
    for _ in range(count):
        name = writer.pick(
            writer.text()[:12], writer.pick("²a", "½", "a①"), "".join(map(chr, itertools.islice(points, 3)))
        )
        names.append([name, emitter.var_name_base(name)])
    while len(expressions) < count:
        name = writer.pick(*SHAPES)
        expression = writer.expression(name)
        # The engine's functions raise on some points of the wrong length.
        with suppress(TypeError, ValueError):
            source = writer.pick(writer.shape(name), f"{name}()")
            with suppress(Exception):
                source = (
                    expression if isinstance(evaluate(expression), NAMESPACE[name]) and writer.pick(0, 1) else source
                )
            value = evaluate(source)
            answers = (emitter.expression_describes(expression, value), emitter.expression_is_opaque(expression, value))
            expressions.append([expression, source.strip(), *answers, emitter.expression_reads_a_shape(expression)])
    return {"values": values, "names": names, "expressions": expressions}


def recording(folder: Path, count: int = 600) -> dict[str, str]:
    """The text of each file in fixtures/emit that comes from the engine."""
    trees = [each for _, emissions in random_trees(folder, range(0, 304, 7)) for each in emissions[::2]]
    portable = [each for each in trees if "import Scene" not in each.text]
    rows = vectors(count) | {
        "scenes": [[each.file.read_text(encoding="utf-8"), each.text, each.is_whole] for each in portable]
    }
    return {f"{name}.jsonl": "".join(json.dumps(row) + "\n" for row in table) for name, table in rows.items()}
