"""Scenes of many physics bodies: one in which they rest on a floor, and one in which they share a point."""

from pathlib import Path

from . import cold, editing
from .editing import Fault
from .tables import print_table
from .tools import Run, names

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


def report(run: Run) -> None:
    scene, heap = write_scene(run.scratch / "floor", 4.0), write_scene(run.scratch / "heap", 0.0)
    # A peer reports no overlap, so it is timed on a fault in the same argument.
    faults = {tool: MOVE if tool is run.ours else editing.UNDEFINED_NAME for tool in run.tools}
    edits = [editing.measure(tool, scene, [it], 1, run.edits).edit_milliseconds[it] for tool, it in faults.items()]
    checks = [cold.measure(tool, heap.parent, run.starts) for tool in run.tools]
    title = f"Physics, {BODIES:,} bodies"
    print_table(title, names(run.tools), [(MOVE.title, edits), ("Cold check, all at one point", checks)])
