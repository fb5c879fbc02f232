"""Times an edit to a base class that every scene of a workspace uses."""

import random
import time
from contextlib import closing
from pathlib import Path

from . import scenes
from .client import Client
from .editing import OpenScene, opening
from .tables import Result, Row, print_table
from .tools import RUFF, BenchmarkError, Run, Tool, names

BASE = """\
from simvx.core import Node3D


class Room(Node3D):
    def __init__(self, theme="cave"):
        super().__init__()
"""
# The row and column of the parameter's last letter, and the row of each scene that passes it.
PARAMETER, PASSED = (4, 27), 6
TITLES = [
    "Base class edited, to an open scene's diagnostics",
    "Spawn to every scene's diagnostics",
    "Base class edited, to every scene's diagnostics",
    "Resident MB after that",
]


def write_workspace(parent: Path, count: int) -> Path:
    chance = random.Random(1)
    files = {"room.py": BASE}
    for index in range(count):
        text = scenes.emitted(scenes.BATCH_NODES, chance).replace("Level(Node3D)", "Level(Room)")
        text = text.replace("self, **kwargs", "self").replace("(**kwargs)", '(theme="ice")')
        files[f"level_{index}.py"] = "from room import Room\n" + text
    scenes.write_project(parent / f"workspace-{count}", files)
    return parent / f"workspace-{count}"


def open_base(client: Client, folder: Path) -> OpenScene:
    client.send(opening(folder / "room.py", (folder / "room.py").read_text("utf-8")))
    return OpenScene(client, folder / "room.py")


def time_open_scene(tool: Tool, folder: Path, edits: int) -> list[float]:
    with closing(Client(tool, folder)) as client:
        base, scene = open_base(client, folder), OpenScene(client, folder / "level_0.py")
        scene.wait_for(set(), opening(folder / "level_0.py", (folder / "level_0.py").read_text("utf-8")))
        times = []
        for _ in range(edits // 2):
            times.append(scene.wait_for({PASSED}, base.change(*PARAMETER, "e", "x")))
            times.append(scene.wait_for(set(), base.change(*PARAMETER, "x", "e")))
        return times


def time_every_scene(client: Client, edit: bytes, faulty: int) -> float:
    milliseconds, response = client.time_request("workspace/diagnostic", {"previousResultIds": []}, edit)
    reports = response.get("result", {}).get("items", [])
    found = sum(any(item["severity"] <= 2 for item in report["items"]) for report in reports)
    if found != faulty:
        raise BenchmarkError(f"{client.name}: expected {faulty} faulty scenes, got {found} in {response}"[:2000])
    return milliseconds


def time_workspace(tool: Tool, folder: Path, count: int) -> list[Result]:
    start = time.perf_counter()
    with closing(Client(tool, folder)) as client:
        base = open_base(client, folder)
        time_every_scene(client, base.change(*PARAMETER, "e", "x"), count)
        spawn = (client.received_at - start) * 1000
        edits = [("x", "e", 0), ("e", "x", count)]
        times = [time_every_scene(client, base.change(*PARAMETER, old, new), faulty) for old, new, faulty in edits]
        return [spawn, times, client.resident_megabytes()]


def report(run: Run) -> None:
    tools = run.without(RUFF)
    for count in scenes.workspace_sizes(run.quick):
        folder = write_workspace(run.scratch, count)
        rows: list[Row] = [(TITLES[0], [time_open_scene(tool, folder, run.edits) for tool in tools])]
        rows += [(title, [it]) for title, it in zip(TITLES[1:], time_workspace(run.ours, folder, count), strict=True)]
        print_table(f"A workspace of {count:,} scenes", names(tools), rows)
