"""Times each remaining request straight after an edit to a value. Only an answer with the expected content counts."""

import json
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from . import formatting
from .client import Client, Message
from .editing import OpenScene, body_rows, opening
from .tables import Row, print_table
from .tools import BenchmarkError, Run, Tool, names

# Gives the requests something to find. Its first line is untidy, and its last has a finding with a fix.
TAIL = """\
        label = Label(name="Title",  font_size=96, text_colour=(1.0, 0.5, 0.25, 1.0))
        self.add_child(label)
        self.add_child(Sprite2D(texture="tile.png"))
        self.node_at("Body7/Shape7")
        self.add_child(Node3D(name="Marker", visibel=True))
"""
EDITED = " mass="
CURSOR_MOVE = {"diagnostics": [], "triggerKind": 2}
RED = {"red": 1, "green": 0, "blue": 0, "alpha": 1}


@dataclass(frozen=True)
class Request:
    """Asks about the last `word` of the scene."""

    method: str
    word: str
    # By tool: what the JSON of a right answer holds. A tool that is not named has no such request.
    wanted: dict[str, str]
    params: Message = field(default_factory=dict)


def both(peer: str, wanted: str) -> dict[str, str]:
    return {"scenelens": wanted, peer: wanted}


def ours(wanted: str) -> dict[str, str]:
    return {"scenelens": wanted}


REQUESTS = [
    Request("textDocument/signatureHelp", '"Title"', both("ty", "text")),
    Request("textDocument/definition", "label)", {"ty": "level.py"}),
    Request("textDocument/definition", "Shape7", ours("level.py")),
    Request("textDocument/documentHighlight", "Shape7", ours("range")),
    Request("textDocument/prepareRename", "Shape7", ours("start")),
    Request("textDocument/selectionRange", "Shape7", both("ty", "parent")),
    Request("textDocument/inlayHint", "font_size=96,", ours("72")),
    Request("textDocument/documentSymbol", "Shape7", both("ty", "Level")),
    Request("textDocument/documentColor", "Shape7", ours('"blue": 0.25')),
    Request("textDocument/colorPresentation", "(1.0, 0.5, 0.25, 1.0)", ours("label"), {"color": RED}),
    Request("textDocument/codeAction", "visibel", ours("visible"), {"context": CURSOR_MOVE}),
    Request("textDocument/rangeFormatting", "text_colour", both("ruff", "newText"), {"options": formatting.OPTIONS}),
    Request("scenelens/emitDiff", "Shape7", ours("range")),
    Request("scenelens/physics", "Shape7", ours("<svg")),
    Request("scenelens/sceneTree", "Shape7", ours("Marker")),
    Request("scenelens/nodeProperties", "Shape7", ours("gravity_scale"), {"node": 1}),
    Request("scenelens/setProperty", "Shape7", ours("77.5"), {"node": 1, "property": "mass", "value": 77.5}),
]


def parameters(uri: str, text: str, request: Request) -> Message:
    """With the fields of every request, since each ignores those of the others."""
    before = text[: text.rindex(request.word)].split("\n")
    position = {"line": len(before) - 1, "character": len(before[-1])}
    span = {"start": position, "end": position | {"character": len(before[-1]) + len(request.word)}}
    return {"textDocument": {"uri": uri}, "position": position, "positions": [position], "range": span} | request.params


def measure(tool: Tool, scene: Path, edits: int) -> dict[str, list[float]]:
    """By method."""
    text = scene.read_text(encoding="utf-8")
    lines = text.splitlines()
    row = body_rows(lines)[0]
    column = lines[row].index(EDITED) + len(EDITED)
    times: dict[str, list[float]] = {}
    with closing(Client(tool, scene.parent)) as client:
        opened, digits = OpenScene(client, scene), ""
        client.send(opening(scene, text))
        for request in (request for request in REQUESTS if tool.name in request.wanted):
            params, taken = parameters(opened.uri, text, request), []
            for _ in range(edits + 1):
                old, digits = digits, str(opened.version)
                milliseconds, response = client.time_request(
                    request.method, params, opened.change(row, column, old, digits)
                )
                if request.wanted[tool.name] not in json.dumps(response.get("result")):
                    raise BenchmarkError(f"{tool.name}, {request}: got {response}"[:2000])
                taken.append(milliseconds)
            # The first answer loads what all later ones share.
            times[request.method] = taken[1:]
    return times


def report(run: Run) -> None:
    for nodes in run.sizes:
        scene = formatting.write_scene(run.scratch / "requests", nodes)
        (scene.parent / "tile.png").touch()
        text = scene.read_text(encoding="utf-8").replace("Node3D, Phys", "Label, Node3D, Sprite2D, Phys", 1)
        scene.write_text(text + TAIL, encoding="utf-8")
        results = [measure(tool, scene, run.edits // 3) for tool in run.tools]
        rows: list[Row] = [
            (f"`{method.removeprefix('textDocument/')}`", [each.get(method) for each in results])
            for method in results[0]
        ]
        print_table(f"Other requests after an edit, {nodes:,} nodes", names(run.tools), rows)
