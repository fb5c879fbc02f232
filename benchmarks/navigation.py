"""Times references, rename and workspace symbols among many scenes. An answer counts only if it has every place."""

import random
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import scenes
from .client import Client, Message
from .editing import opening
from .tables import Row, print_table
from .tools import BenchmarkError, Run

# One scene in this many uses the rare prefab. Every scene uses the common one.
RARITY = 100

PREFAB = """\
from simvx.core import Node3D, Property


class {kind}(Node3D):
    {property} = Property(1.0)

    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Node3D(name="{child}"))
"""

USE = """\
        self.add_child({kind}({property}=2.0))
        self.node_at("{kind}/{child}")
"""

COMMON = {"kind": "Turret", "property": "reach", "child": "Barrel"}
RARE = {"kind": "Gate", "property": "swing", "child": "Hinge"}


@dataclass(frozen=True)
class Question:
    title: str
    method: str
    file: str
    word: str
    places: int


def write_workspace(parent: Path, count: int) -> Path:
    chance = random.Random(1)
    files = {"turret.py": PREFAB.format(**COMMON), "gate.py": PREFAB.format(**RARE)}
    for index in range(count):
        used = [COMMON, RARE] if index % RARITY == 0 else [COMMON]
        imports = "".join(f"from {each['kind'].lower()} import {each['kind']}\n" for each in used)
        uses = "".join(USE.format(**each) for each in used)
        files[f"level_{index}.py"] = imports + scenes.emitted(scenes.BATCH_NODES, chance) + uses
    scenes.write_project(parent / f"navigation-{count}", files)
    return parent / f"navigation-{count}"


def questions(count: int) -> list[Question]:
    few = len(range(0, count, RARITY))
    subjects = [
        ("a node of one scene, with a namesake in each", "level_0.py", "Body7", 1),
        (f"a node used by {few:,} scenes", "gate.py", "Hinge", few + 1),
        (f"a node used by {count:,} scenes", "turret.py", "Barrel", count + 1),
        (f"a property used by {count:,} scenes", "turret.py", "reach", count + 1),
    ]
    asked = [
        Question(f"{method.title()}: {title}", f"textDocument/{method}", file, word, places)
        for method in ("references", "rename")
        for title, file, word, places in subjects
    ]
    return [*asked, Question("Workspace symbols", "workspace/symbol", "gate.py", "Hinge", 1)]


def parameters(folder: Path, question: Question) -> Message:
    before = (folder / question.file).read_text(encoding="utf-8").partition(question.word)[0].split("\n")
    return {
        "textDocument": {"uri": (folder / question.file).as_uri()},
        "position": {"line": len(before) - 1, "character": len(before[-1])},
        "context": {"includeDeclaration": True},
        "newName": "renamed",
        "query": question.word,
    }


def count_places(result: Any) -> int:
    return sum(map(len, result["changes"].values())) if isinstance(result, dict) else len(result or [])


def report(run: Run) -> None:
    """Each question starts a new server, so its slowest run has read no file yet."""
    count = scenes.workspace_sizes(run.quick)[0]
    folder = write_workspace(run.scratch, count)
    rows: list[Row] = []
    for question in questions(count):
        path, times = folder / question.file, []
        with closing(Client(run.ours, folder)) as client:
            client.send(opening(path, path.read_text("utf-8")))
            for _ in range(run.starts):
                milliseconds, response = client.time_request(question.method, parameters(folder, question))
                times.append(milliseconds)
                if count_places(response.get("result")) != question.places:
                    raise BenchmarkError(f"{question.title}: expected {question.places} places, got {response}"[:2000])
        rows.append((question.title, [times]))
    print_table(f"Navigation among {count:,} scenes", [run.ours.name], rows)
