"""Refactorings through the real server: the engine must build the expected tree, with every lookup on its node."""

import random
import re
import sys
from collections import Counter
from pathlib import Path

import pytest
from simvx.core import SceneTree
from simvx.core.scene_io import load_scene

import editor
import sandbox

SCENES = 24
STEPS = 6
ABILITIES = {
    "textDocument": {"diagnostic": {}, "codeAction": {"resolveSupport": {"properties": ["edit"]}}},
    "workspace": {"workspaceEdit": {"resourceOperations": ["create"]}},
}
HEAD = """from simvx.core import Control, VBoxContainer

DEPTH = 3


class Main(Control):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
"""


def write_scene(rng: random.Random) -> str:
    """Nodes with unique names in mixed forms, and a method that looks some of them up."""
    paths: list[str] = []
    lines: list[str] = []

    def named(above: str) -> tuple[str, str]:
        paths.append(f"{above}N{len(paths)}")
        return paths[-1], f'name="N{len(paths) - 1}", z_index={rng.choice(["1", "2", "DEPTH"])}'

    def children(parent: str, above: str, depth: int) -> None:
        for _ in range(rng.randint(3, 4) if depth == 0 else rng.randint(0, 3 - depth)):
            path, arguments = named(above)
            handle = rng.choice(["", "self."]) + path.rpartition("/")[2].lower()
            match rng.randrange(5):
                case 0 | 1:
                    lines.append(f"{handle} = Control({arguments})")
                    children(handle, f"{path}/", depth + 1)
                    lines.append(f"{parent}.add_child({handle})")
                case 2:
                    lines.append(f"{handle} = {parent}.add_child(Control({arguments}))")
                    children(handle, f"{path}/", depth + 1)
                case 3:
                    items = ", ".join(f"Control({named(f'{path}/')[1]})" for _ in range(2))
                    lines.append(f"{parent}.add_child(VBoxContainer({arguments}, children=[{items}]))")
                case _:
                    lines.append(f"{parent}.add_child(Control({arguments}))")

    children("self", "", 0)
    first, second, third = rng.sample(paths, 3)
    up = "../" * (second.count("/") + 1)
    lookups = f'self.node_at("{first}"), self["/Main/{third}"], self.node_at("{second}").node_at("{up}{first}")'
    body = "".join(f"        {line}\n" for line in lines)
    hook = rng.choice(["", "\n    def on_ready(self):\n"])
    return f"{HEAD}{hook}{body}\n    def lookups(self):\n        return [{lookups}]\n"


def build(path: Path) -> tuple[dict[str, list[str]], dict[str, int], list[str]]:
    """Each node's children and depth, by name, and what the lookups find."""
    root = load_scene(path)
    SceneTree().set_root(root)
    nodes = [root]
    for node in nodes:
        nodes.extend(node.children)
    children = {node.name: [child.name for child in node.children] for node in nodes}
    depths = {node.name: node.z_index for node in nodes if re.fullmatch(r"N\d+", node.name)}
    return children, depths, [node.name for node in root.lookups()]


def expected_children(title: str, before: dict[str, list[str]], after: dict[str, list[str]]) -> dict[str, list[str]]:
    node, *target = re.findall(r"`(.*?)`", title)
    tree = {name: list(children) for name, children in before.items()}
    if title.startswith("Add"):
        (new,) = after.keys() - before.keys()
        assert new.startswith(title.split()[2])
        return tree | {node: [*tree[node], new], new: []}
    if title.startswith(("Delete", "Move")):
        next(children for children in tree.values() if node in children).remove(node)
    if title.startswith("Move"):
        tree[target[0]].insert(after[target[0]].index(node), node)
    doomed = [node] if title.startswith("Delete") else []
    for name in doomed:
        doomed.extend(tree.pop(name))
    return tree


def apply(client: editor.Editor, edit: dict) -> None:
    changes = dict(edit.get("changes", {}))
    for change in edit.get("documentChanges", []):
        if change.get("kind") == "create":
            Path.from_uri(change["uri"]).touch(exist_ok=False)
        else:
            changes[change["textDocument"]["uri"]] = change["edits"]
    client.apply({"changes": changes})


def actions(client: editor.Editor, path: Path, offset: int, kind: str) -> list[dict]:
    above = path.read_text()[:offset].split("\n")
    context = {"diagnostics": [], "only": [kind]}
    return client.ask("codeAction", path, len(above) - 1, len(above[-1]), context=context)["result"]


@pytest.fixture(autouse=True)
def capable_editor(monkeypatch):
    for area, abilities in ABILITIES.items():
        monkeypatch.setitem(sys.modules[editor.Client.__module__].CAPABILITIES, area, abilities)


def test_each_refactoring_gives_the_expected_tree(scenelens, tmp_path, report):
    done, refused = Counter(), Counter()
    for seed in range(SCENES):
        rng, path = random.Random(seed), tmp_path / str(seed) / "main.py"
        path.parent.mkdir()
        path.write_text(write_scene(rng))
        children, depths, found = sandbox.isolated(build, path).unwrap()
        with editor.Editor(scenelens, path.parent) as client:
            client.open(path)
            for _ in range(STEPS):
                text = path.read_text()
                offered = actions(client, path, rng.choice(list(re.finditer(r'name="N', text))).start(), "refactor")
                verb = rng.choice(sorted({action["title"].split()[0] for action in offered}))
                action = rng.choice([action for action in offered if action["title"].startswith(verb)])
                action = client.resolve(action)
                if "edit" not in action:
                    assert verb != "Delete" or re.search("looks up|still uses", action["disabled"]["reason"])
                    refused[verb] += 1
                    continue
                apply(client, action["edit"])
                story = f"seed {seed}: {action['title']}\n{text}\n{path.read_text()}"
                outcome = sandbox.isolated(build, path)
                assert outcome.error is None, f"{outcome.error}\n{story}"
                expected = expected_children(action["title"], children, outcome.value[0])
                children, depths = expected, {name: depth for name, depth in depths.items() if name in expected}
                assert outcome.value == (children, depths, found), story
                done[verb] += 1
    for verb in ("Add", "Delete", "Extract", "Move"):
        assert report.share(f"refactorings, {verb.lower()}: not refused", done[verb], done[verb] + refused[verb]) > 0.2


def fire(path: Path) -> None:
    root = load_scene(path)
    SceneTree().set_root(root)
    root.box.toggled.emit(True)
    root.score()


def test_a_created_handler_takes_what_the_signal_sends(scenelens, tmp_path):
    path = tmp_path / "main.py"
    path.write_text(
        "from simvx.core import CheckBox, Node, Signal\n\n\nclass Main(Node):\n    scored = Signal()\n\n"
        "    def __init__(self):\n        super().__init__()\n        self.box = self.add_child(CheckBox())\n"
        "        self.box.toggled.connect(self._on_toggled)\n        self.scored.connect(self._on_scored)\n\n"
        "    def score(self):\n        self.scored.emit(1)\n        self.scored.emit(1, 2)\n"
    )
    assert "AttributeError" in sandbox.isolated(fire, path).error
    with editor.Editor(scenelens, tmp_path) as client:
        client.open(path)
        for handler in ("_on_toggled", "_on_scored"):
            offered = actions(client, path, path.read_text().index(handler), "quickfix")
            apply(client, next(action for action in offered if action["title"].startswith("Create"))["edit"])
    assert "*args" not in path.read_text()
    sandbox.isolated(fire, path).unwrap()
