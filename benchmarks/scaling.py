"""How the time and the peak memory of a cold `check` grow with ten times the work."""

import random
from collections.abc import Callable
from pathlib import Path

from . import cold, scenes
from .tables import Row, print_table
from .tools import Run, Tool, time_and_peak

SPRITES = """\
from simvx.core import Node2D, Sprite2D


class Level(Node2D):
    def on_ready(self):
"""


def write_nodes(parent: Path, count: int) -> Path:
    return scenes.write_scene(parent, scenes.EMITTED, count).parent


def write_findings(parent: Path, count: int) -> Path:
    """One scene, with a misspelt keyword on every body."""
    text = scenes.emitted(2 * count, random.Random(1)).replace(" mass=", " mast=")
    scenes.write_project(parent / f"findings-{count}", {"level.py": text})
    return parent / f"findings-{count}"


def write_assets(parent: Path, count: int) -> Path:
    """One scene, with a picture of its own for every sprite."""
    pictures = [f"tile_{index}.png" for index in range(count)]
    text = SPRITES + "".join(f'        self.add_child(Sprite2D(texture="{picture}"))\n' for picture in pictures)
    scenes.write_project(parent / f"sprites-{count}", dict.fromkeys(pictures, "") | {"level.py": text})
    return parent / f"sprites-{count}"


SUBJECTS: dict[str, Callable[[Path, int], Path]] = {
    "nodes": write_nodes,
    "files": scenes.write_batch,
    "assets": write_assets,
    "findings": write_findings,
}


def peak_megabytes(tool: Tool, folder: Path) -> float:
    return time_and_peak([str(tool.program), *tool.check_arguments], folder)[2]


def report(run: Run) -> None:
    counts = scenes.workspace_sizes(run.quick)
    rows: list[Row] = []
    for subject, write in SUBJECTS.items():
        folders = [write(run.scratch, count) for count in counts]
        rows.append((f"Time, by {subject}", [cold.measure(run.ours, folder, run.starts) for folder in folders]))
        rows.append((f"Peak MB, by {subject}", [peak_megabytes(run.ours, folder) for folder in folders]))
    columns = [f"{count:,}" for count in counts]
    print_table("Ten times the work in a cold check", columns, rows, base=columns[0])
