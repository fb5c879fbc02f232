"""Times format requests on one scene. An answer counts only if it mends the line that was made untidy."""

import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from .client import Client, notification
from .editing import MISSPELT_KEYWORD, OpenScene
from .tools import BenchmarkError, Tool

TITLE_FIRST = "First format request"
TITLE_EDITED = "Format request after an edit"
# Without it ruff would wrap most lines, which is another job.
SETTINGS = "line-length = 120\n"


@dataclass(frozen=True)
class Measurement:
    first_milliseconds: list[float]
    edited_milliseconds: list[float]


def measure(tool: Tool, scene: Path, spawns: int, edits: int) -> Measurement:
    (scene.parent / "ruff.toml").write_text(SETTINGS, encoding="utf-8")
    text = scene.read_text(encoding="utf-8")
    lines = text.splitlines(keepends=True)
    candidates = [row for row, line in enumerate(lines) if MISSPELT_KEYWORD.context in line]
    rows = sorted(candidates, key=lambda row: abs(row - len(lines) // 2))[: edits + 1]
    document = {"uri": scene.as_uri(), "languageId": "python", "version": 1, "text": text}
    request = {"textDocument": {"uri": scene.as_uri()}, "options": {"tabSize": 4, "insertSpaces": True}}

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
            opened.wait_for(set(), notification("textDocument/didOpen", {"textDocument": document}))
            first.append(time_one(opened, rows[0]))
            if len(first) == spawns:
                return Measurement(first, [time_one(opened, row) for row in rows[1:]])
