"""Times format requests on one scene. An answer counts only if it mends the line that was made untidy."""

import statistics
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from . import scenes
from .client import Client
from .editing import MISSPELT_KEYWORD, OpenScene, body_rows, opening
from .tables import Row, print_table
from .tools import TY, BenchmarkError, Run, Tool, names

# Without it ruff would wrap most lines, which is another job.
SETTINGS = "line-length = 120\n"
OPTIONS = {"tabSize": 4, "insertSpaces": True}


@dataclass(frozen=True)
class Measurement:
    first_milliseconds: list[float]
    edited_milliseconds: list[float]


def write_scene(parent: Path, nodes: int) -> Path:
    scene = scenes.write_scene(parent, scenes.EMITTED, nodes)
    (scene.parent / "ruff.toml").write_text(SETTINGS, encoding="utf-8")
    return scene


def measure(tool: Tool, scene: Path, spawns: int, edits: int) -> Measurement:
    text = scene.read_text(encoding="utf-8")
    lines = text.splitlines(keepends=True)
    rows = body_rows(lines)[: edits + 1]
    request = {"textDocument": {"uri": scene.as_uri()}, "options": OPTIONS}

    def time_one(opened: OpenScene, row: int) -> float:
        column = lines[row].index(MISSPELT_KEYWORD.context)
        frames = opened.change(row, column, "", " ") + opened.client.request("textDocument/formatting", request)
        start = time.perf_counter()
        response = opened.client.exchange(frames)
        milliseconds = (time.perf_counter() - start) * 1000
        found = response.get("result") or []
        if len(found) != 1 or found[0]["range"]["start"]["line"] != row:
            raise BenchmarkError(f"{tool.name}: expected one edit on row {row}, got {response}"[:2000])
        start_at, end_at = found[0]["range"]["start"], found[0]["range"]["end"]
        untidy = lines[row][:column] + " " + lines[row][column:]
        rest = untidy[end_at["character"] :] if end_at["line"] == row else ""
        if untidy[: start_at["character"]] + found[0]["newText"] + rest != lines[row]:
            raise BenchmarkError(f"{tool.name}: {found} does not mend row {row}"[:2000])
        # Untimed, and waited for, so that the next request pays for one edit only.
        opened.wait_for(set(), opened.change(row, column, " ", ""))
        return milliseconds

    first: list[float] = []
    while True:
        with closing(Client(tool, scene.parent)) as client:
            opened = OpenScene(client, scene)
            opened.wait_for(set(), opening(scene, text))
            first.append(time_one(opened, rows[0]))
            if len(first) == spawns:
                return Measurement(first, [time_one(opened, row) for row in rows[1:]])


def report(run: Run) -> None:
    tools = run.without(TY)
    rows: list[Row] = []
    for nodes in run.sizes:
        scene = write_scene(run.scratch / "format", nodes)
        results = [measure(tool, scene, run.starts, run.edits) for tool in tools]
        first = [statistics.median(each.first_milliseconds) for each in results]
        rows.append((f"First format request, {nodes:,} nodes", first))
        rows.append((f"Format request after an edit, {nodes:,} nodes", [each.edited_milliseconds for each in results]))
    print_table("Formatting", names(tools), rows)
