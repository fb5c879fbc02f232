"""Generated scenes: half of the nodes are bodies, and half their colliders."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BATCH_SCENES = 1000
BATCH_NODES = 100
PREFABS_PER_ROOM = 8
LOOPED_PER_ROOM = 2

PREFABS = """\
from simvx.core import BoxShape3D, CollisionShape3D, PhysicsBody3D, Property, SphereShape3D, Vec3

TILE = 2.0


class Crate(PhysicsBody3D):
    strength = Property(10, range=(1, 100))

    def __init__(self, size=1.0, **kwargs):
        super().__init__(**kwargs)
        half = size / 2
        self.add_child(CollisionShape3D(name="Box", shape=BoxShape3D(half_extents=Vec3(half, half, half))))


class Boulder(PhysicsBody3D):
    def __init__(self, radius=0.5, **kwargs):
        super().__init__(**kwargs)
        self.collider = self.add_child(CollisionShape3D(name="Ball", shape=SphereShape3D(radius=radius)))
"""


@dataclass(frozen=True)
class Form:
    """One way to write a scene."""

    title: str
    folder: str
    # The engine class that most of its lines call, if they call one.
    body_class: str | None
    source: Callable[[int, random.Random], str]
    neighbours: dict[str, str]


def emitted(nodes: int, chance: random.Random) -> str:
    """One `__init__`, as the engine's editor writes it."""
    lines = [
        "from simvx.core import BoxShape3D, CollisionShape3D, Node3D, PhysicsBody3D, Vec3",
        "",
        "",
        "class Level(Node3D):",
        "    def __init__(self, **kwargs):",
        "        super().__init__(**kwargs)",
        "",
    ]
    for index in range(nodes // 2):
        position = f"Vec3({index % 100 * 4.0}, {chance.randint(4, 40) / 4}, {index // 100 * 4.0})"
        extents = f"Vec3({chance.randint(3, 6) / 4}, 0.5, {chance.randint(3, 6) / 4})"
        mass = chance.randint(20, 400) / 10
        lines += [
            f'        body{index} = PhysicsBody3D(name="Body{index}", position={position}, mass={mass})',
            f'        shape{index} = CollisionShape3D(name="Shape{index}", shape=BoxShape3D(half_extents={extents}))',
            f"        body{index}.add_child(shape{index})",
            f"        self.add_child(body{index})",
        ]
    return "\n".join(lines) + "\n"


def hand_written(nodes: int, chance: random.Random) -> str:
    """`on_ready`, a method for each room, prefabs from a neighbour, constants and loops."""
    rooms = range(nodes // (2 * (PREFABS_PER_ROOM + LOOPED_PER_ROOM)))
    lines = [
        "from simvx.core import Node3D, Vec3",
        "",
        "from prefabs import TILE, Boulder, Crate",
        "",
        "FLOOR = 0.5",
        "",
        "",
        "class Level(Node3D):",
        "    def on_ready(self):",
        *(f"        self.build_room_{room}({room} * TILE * 4)" for room in rooms),
    ]
    for room in rooms:
        lines += ["", f"    def build_room_{room}(self, depth):"]
        for index in range(PREFABS_PER_ROOM):
            arguments = f"position=Vec3({index} * TILE, FLOOR, depth), mass={chance.randint(20, 400) / 10}"
            lines.append(f'        self.add_child(Crate(name="Crate{room}_{index}", {arguments}))')
        lines += [
            f"        for step in range({LOOPED_PER_ROOM}):",
            f'            boulder = self.add_child(Boulder(0.75, name=f"Boulder{room}_{{step}}"))',
            "            boulder.position = Vec3(step * TILE, FLOOR + 1.0, depth + TILE)",
        ]
    return "\n".join(lines) + "\n"


EMITTED = Form("Emitter form", "emitted", "PhysicsBody3D", emitted, {})
HAND_WRITTEN = Form("Hand-written form", "hand-written", None, hand_written, {"prefabs.py": PREFABS})
FORMS = (EMITTED, HAND_WRITTEN)


def write_project(folder: Path, files: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (files | {"simvx.toml": 'name = "Benchmark"\n'}).items():
        (folder / name).write_text(text, encoding="utf-8")


def write_scene(parent: Path, form: Form, nodes: int) -> Path:
    """Write a project of one scene, and return that scene's file."""
    folder = parent / f"{form.folder}-{nodes}"
    write_project(folder, form.neighbours | {"level.py": form.source(nodes, random.Random(1))})
    return folder / "level.py"


def workspace_sizes(quick: bool) -> tuple[int, int]:
    """In scenes."""
    return (20, 200) if quick else (BATCH_SCENES, 10 * BATCH_SCENES)


def write_batch(parent: Path, count: int) -> Path:
    """Write a project of many different scenes, unless it is there, and return its folder."""
    folder = parent / f"batch-{count}"
    if not folder.exists():
        chance = random.Random(1)
        write_project(folder, {f"level_{index}.py": emitted(BATCH_NODES, chance) for index in range(count)})
    return folder
