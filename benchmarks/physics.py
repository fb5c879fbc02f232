"""Scenes of many physics bodies: one in which they rest on a floor, and one in which they share a point."""

from pathlib import Path

from .editing import Fault

BODIES = 5000
MOVE = Fault("Move a body into the floor", ", 1.0", "1.0", "0.6", general=False)
HEADER = """\
from simvx.core import BoxShape3D, Node3D, PhysicsBody3D, Vec3


class Level(Node3D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(PhysicsBody3D(name="Floor", mode="static", shape=BoxShape3D(Vec3(500.0, 0.5, 500.0))))
"""


def write_scene(folder: Path, spacing: float) -> Path:
    lines = [HEADER]
    for index in range(BODIES):
        position = f"Vec3({index % 100 * spacing}, 1.0, {index // 100 * spacing})"
        body = f'PhysicsBody3D(name="Body{index}", position={position}, mass=2.0, shape=BoxShape3D())'
        lines.append(f"        self.add_child({body})\n")
    folder.mkdir()
    scene = folder / "level.py"
    scene.write_text("".join(lines), encoding="utf-8")
    return scene
