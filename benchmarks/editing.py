"""Times a language server on one scene. An answer counts only once the fault on the edited line has come or gone."""

import statistics
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from . import scenes
from .client import PATIENCE_SECONDS, Client, notification
from .scenes import Form
from .tables import Row, print_table
from .tools import BenchmarkError, Run, Tool, names


@dataclass(frozen=True)
class Fault:
    """Replaces `old`, where it last stands in `context`, with `new`."""

    title: str
    context: str
    old: str
    new: str
    # Whether ruff and ty report it too.
    general: bool = True
    # A syntax error, which each tool may report on other rows too.
    spreads: bool = False


REST_SECONDS = 1.5
UNDEFINED_NAME = Fault("`Vec3` to `Vec9`", "position=Vec3", "3", "9")
MISSPELT_KEYWORD = Fault("Misspelt keyword", " mass", "s", "t", general=False)
NEW_LINE = Fault("New line", "", "", "        self.add_child(Node3D(position=Vec9(0.0, 9.0, 0.0)))\n")
PASTED = '        self.add_child(Node3D(name="Pasted{0}", position=Vec3({0}.0, 9.0, 0.0)))\n'
PASTE = Fault("Paste of 20 lines", "", "", NEW_LINE.new + "".join(map(PASTED.format, range(19))))
KEYSTROKE = Fault("Keystroke in an unfinished line", "", "", "        self.add_child(")
TYPED = "Node3D(position=Vec3(1.0, 9.0, 2.0"
DELETED_BRACKET = Fault("Deleted bracket", ")\n", ")", "", spreads=True)


def faults(form: Form) -> list[Fault]:
    misspelt_class = [Fault("Misspelt class", form.body_class, form.body_class[-1], "x")] if form.body_class else []
    return [UNDEFINED_NAME, *misspelt_class, MISSPELT_KEYWORD, KEYSTROKE, NEW_LINE, PASTE, DELETED_BRACKET]


@dataclass(frozen=True)
class Measurement:
    spawn_milliseconds: list[float]
    edit_milliseconds: dict[Fault, list[float]]
    # Straight after the first kind of edit, and at rest after them all.
    megabytes: tuple[float, float]


def opening(file: Path, text: str) -> bytes:
    document = {"uri": file.as_uri(), "languageId": "python", "version": 1, "text": text}
    return notification("textDocument/didOpen", {"textDocument": document})


class OpenScene:
    def __init__(self, client: Client, scene: Path) -> None:
        self.client = client
        self.uri = scene.as_uri()
        self.version = 1

    def wait_for(self, faulty_rows: set[int], frames: bytes, *, spreads: bool = False) -> float:
        """Send frames, and return the milliseconds until errors and warnings stand on just these rows.

        A fault that spreads must be reported on its row or one of the next two, and may be on any other too.
        """
        pull = ("textDocument/diagnostic", {"textDocument": {"uri": self.uri}})
        frames += self.client.request(*pull)
        start = time.perf_counter()
        while True:
            response = self.client.exchange(frames)
            seconds = self.client.received_at - start
            if "result" in response:
                items = [item for item in response["result"]["items"] if item["severity"] <= 2]
                found = {item["range"]["start"]["line"] for item in items}
                if found == faulty_rows or (spreads and any(found & {row, row + 1, row + 2} for row in faulty_rows)):
                    return seconds * 1000
            if seconds > PATIENCE_SECONDS:
                raise BenchmarkError(
                    f"{self.client.name}: expected faults on rows {faulty_rows}, got {response}"[:2000]
                )
            frames = self.client.request(*pull)

    def change(self, row: int, column: int, old: str, new: str) -> bytes:
        self.version += 1
        end = (row + old.count("\n"), 0) if old.endswith("\n") else (row, column + len(old))
        span = {"start": {"line": row, "character": column}, "end": {"line": end[0], "character": end[1]}}
        document = {"uri": self.uri, "version": self.version}
        changes = [{"range": span, "text": new}]
        return notification("textDocument/didChange", {"textDocument": document, "contentChanges": changes})


def body_rows(lines: list[str]) -> list[int]:
    """The rows that build a body, from the middle outwards."""
    rows = [row for row, line in enumerate(lines) if MISSPELT_KEYWORD.context in line]
    return sorted(rows, key=lambda row: abs(row - len(lines) // 2))


def time_keystrokes(opened: OpenScene, row: int, count: int) -> list[float]:
    """Types on in a new line whose bracket is never closed, and takes the line away again."""
    line = KEYSTROKE.new
    opened.wait_for({row}, opened.change(row, 0, "", line + "\n"), spreads=True)
    times = []
    for letter in TYPED[:count]:
        times.append(opened.wait_for({row}, opened.change(row, len(line), "", letter), spreads=True))
        line += letter
    opened.wait_for(set(), opened.change(row, 0, line + "\n", ""))
    return times


def measure(tool: Tool, scene: Path, chosen: list[Fault], spawns: int, edits: int, rest: float = 0) -> Measurement:
    lines = scene.read_text(encoding="utf-8").splitlines(keepends=True)
    # Each pair of edits has a line of its own near the middle, so that no tool has met the faulty text before.
    candidates = body_rows(lines)
    rows = candidates[: edits // 2]

    def column(row: int, fault: Fault) -> int:
        return lines[row].index(fault.context) + fault.context.rindex(fault.old)

    # The scene opens with a fault, so that an empty first answer cannot win.
    first_row, first = max(candidates), UNDEFINED_NAME
    at = sum(map(len, lines[:first_row])) + column(first_row, first)
    text = "".join(lines)
    first_frames = opening(scene, text[:at] + first.new + text[at + len(first.old) :])

    spawn_times: list[float] = []
    while True:
        start = time.perf_counter()
        with closing(Client(tool, scene.parent)) as client:
            opened = OpenScene(client, scene)
            opened.wait_for({first_row}, first_frames)
            spawn_times.append((time.perf_counter() - start) * 1000)
            if len(spawn_times) < spawns:
                continue

            opened.wait_for(set(), opened.change(first_row, column(first_row, first), first.new, first.old))
            edit_times: dict[Fault, list[float]] = {fault: [] for fault in chosen}
            megabytes = 0.0
            for fault, times in edit_times.items():
                if fault is KEYSTROKE:
                    times += time_keystrokes(opened, rows[0], edits)
                    continue
                for row in rows:
                    frames = opened.change(row, column(row, fault), fault.old, fault.new)
                    times.append(opened.wait_for({row}, frames, spreads=fault.spreads))
                    times.append(opened.wait_for(set(), opened.change(row, column(row, fault), fault.new, fault.old)))
                megabytes = megabytes or client.resident_megabytes()
            time.sleep(rest)
            return Measurement(spawn_times, edit_times, (megabytes, client.resident_megabytes()))


def report(form: Form, run: Run) -> None:
    every, rest = faults(form), 0 if run.quick else REST_SECONDS
    general = [fault for fault in every if fault.general]
    for nodes in run.sizes:
        scene = scenes.write_scene(run.scratch, form, nodes)
        results = [
            measure(tool, scene, every if tool is run.ours else general, run.starts, run.edits, rest)
            for tool in run.tools
        ]
        rows: list[Row] = [("Spawn to diagnostics", [statistics.median(each.spawn_milliseconds) for each in results])]
        rows += [(fault.title, [each.edit_milliseconds.get(fault) for each in results]) for fault in every]
        rows.append(("Resident MB after one-character edits", [each.megabytes[0] for each in results]))
        rows.append(("Resident MB at rest after all edits", [each.megabytes[1] for each in results]))
        print_table(f"{form.title}, {nodes:,} nodes, {scene.stat().st_size / 1000:,.0f} KB", names(run.tools), rows)
