"""Times a large stage document of `an`, written on one line as its compiler does."""

import json
from contextlib import closing

from .client import Client, Message
from .editing import OpenScene, opening
from .tables import Row, print_table
from .tools import BenchmarkError, Run, time_command

PARTS = 9


def document(nodes: int) -> str:
    """Entities of several parts, with an animation and a clip for each part."""
    names = [f"part{index}" for index in range(PARTS)]
    parts = [{"name": name, "transform": {"x": 1.0}, "visual": {"kind": "rect"}} for name in names]
    entities = [{"name": f"prop{index}", "children": parts} for index in range(nodes // (PARTS + 1))]
    targets = [f"{entity['name']}/{name}" for entity in entities for name in names]
    keyframes = [{"time": 0.0, "value": 0.0}, {"time": 1.0, "value": 1.0}]
    animations = {
        f"fade{index}": {"channels": [{"target": target, "property": "alpha", "keyframes": keyframes}]}
        for index, target in enumerate(targets)
    }
    timeline = {"duration": 1.0, "tracks": [{"clips": [{"animation_id": name} for name in animations]}]}
    return json.dumps({"animations": animations, "scene": {"name": "root", "children": entities}, "timeline": timeline})


def measure(run: Run, nodes: int) -> list[Row]:
    text, path = document(nodes), run.scratch / f"stage{nodes}" / "scene.json"
    path.parent.mkdir()
    path.write_text(text, encoding="utf-8")
    checks = time_command(run.ours, ["check"], path.parent, run.starts, "1 file: no findings")

    column = text.index("/part", len(text) // 3) + 1
    edits, definitions = [], []
    with closing(Client(run.ours, path.parent)) as client:
        opened = OpenScene(client, path)
        opened.wait_for(set(), opening(path, text))
        cursor: Message = {"textDocument": {"uri": opened.uri}, "position": {"line": 0, "character": column}}
        for _ in range(run.edits // 2):
            edits.append(opened.wait_for({0}, opened.change(0, column, "p", "d")))
            edits.append(opened.wait_for(set(), opened.change(0, column, "d", "p")))
            milliseconds, response = client.time_request("textDocument/definition", cursor)
            if not response.get("result"):
                raise BenchmarkError(f"{run.ours.name} found no definition of a target")
            definitions.append(milliseconds)
    size = f"{nodes:,} nodes, {len(text) / 1000:,.0f} KB"
    titles = {"Cold check": checks, "Misspelt target": edits, "Definition": definitions}
    return [(f"{title}, {size}", [times]) for title, times in titles.items()]


def report(run: Run) -> None:
    print_table("Stage documents", [run.ours.name], [row for nodes in run.sizes for row in measure(run, nodes)])
