"""Seeded random scenes with lookups: scenelens must miss, and find, what the engine's `node_at` does."""

import importlib
import random
import sys
from pathlib import Path

from simvx.core import Node, SceneTree

import engine
import sandbox

SCENES = 120
LEAST_RECALL = 0.95
NAMES = ["Arm", "Body", "Hud", "Hud Bar", "Score", "Timer", "Node2D", "Größe"]
ODD_SEGMENTS = ["..", "..", "", ".", "root", "%Hud", "Main"]
LOOKUP_CODES = ("bad-path", "lookup-too-early")


def children(chance: random.Random, classes: list[str], count: int) -> tuple[list[str], list[str]]:
    """Statements that add nodes, and the paths that they seem to make."""
    lines, holders = [], [("self", "")]
    for _ in range(count):
        (holder, above), cls = chance.choice(holders), chance.choice(classes)
        name = chance.choice([None, *NAMES])
        variable = f"n{len(holders)}"
        lines.append(f"{variable} = {holder}.add_child({cls}({f'name={name!r}' if name else ''}))")
        holders.append((variable, f"{above}{name or cls}/"))
    return lines, [path.rstrip("/") for _, path in holders[1:]]


def random_path(chance: random.Random, known: list[str], inner: list[str]) -> str:
    segments = chance.choice(known).split("/")
    for _ in range(chance.choice([0, 0, 1, 1, 2])):
        at = chance.randrange(len(segments))
        match chance.randrange(5):
            case 0:
                segments.insert(at + 1, chance.choice(ODD_SEGMENTS))
            case 1:
                segments[at] = engine.misspell(segments[at] or "x", chance)
            case 2:
                segments += chance.choice(inner).split("/")
            case 3:
                segments[at] = chance.choice(NAMES)
            case _:
                segments = segments[at:]
    return chance.choice(["", "", "", "", "", "/", "/Main/"]) + "/".join(segments)


def method(header: str, lines: list[str]) -> str:
    return "".join([f"    def {header}:\n", *(f"        {line}\n" for line in lines), "\n"])


def write_project(folder: Path, chance: random.Random, statement) -> None:
    """A scene with a base class and a prefab in another file. `statement` turns a lookup into a line."""
    init, setup = "__init__(self, **kwargs)", ["super().__init__(**kwargs)"]
    prefab, inner = children(chance, ["Node2D", "Timer"], 3)
    base, inherited = children(chance, ["Node2D", "Part"], 2)
    built, own = children(chance, ["Node2D", "Timer", "Part"], 5)
    readied, late = children(chance, ["Node2D", "Part"], 2)
    constants = []

    def lookups(count: int) -> list[str]:
        lines = []
        for _ in range(count):
            path = repr(random_path(chance, inherited + own + late, inner))
            if chance.random() < 0.2:
                constants.append(f"PATH_{len(constants)} = {path}\n")
                path = f"PATH_{len(constants) - 1}"
            lines.append(statement(chance.choice(["self.node_at({})", "self[{}]"]).format(path)))
        return lines

    body = method(init, setup + built + lookups(2))
    body += method("on_ready(self)", lookups(2) + readied + lookups(4))
    body += method("on_update(self, dt)", lookups(4))
    folder.mkdir()
    (folder / "simvx.toml").write_text("", encoding="utf-8")
    (folder / "parts.py").write_text(
        f"from simvx.core import Node2D, Timer\n\nclass Part(Node2D):\n{method(init, setup + prefab)}"
        f"class Base(Node2D):\n{method(init, setup + base)}",
        encoding="utf-8",
    )
    (folder / "main.py").write_text(
        f"from parts import Base, Part\nfrom simvx.core import Node2D, Timer\n\n{''.join(constants)}\n"
        f"class Main(Base):\n{body}",
        encoding="utf-8",
    )


def run(folder: Path) -> tuple[dict[int, Node | Exception], Node]:
    """What each line's lookup gives or raises, with the scene carrying on either way."""
    outcomes, node_at = {}, Node.node_at

    def recording(node: Node, path: str) -> Node:
        frame = sys._getframe(1)
        while frame.f_globals["__name__"] != "main":
            frame = frame.f_back
        try:
            outcomes[frame.f_lineno] = node_at(node, path)
            return outcomes[frame.f_lineno]
        except (KeyError, ValueError) as error:
            outcomes[frame.f_lineno] = error
            return Node()

    for name in ("main", "parts"):
        sys.modules.pop(name, None)
    sys.path.insert(0, str(folder))
    Node.node_at = recording
    try:
        root = importlib.import_module("main").Main()
        tree = SceneTree()
        tree.set_root(root)
        root.on_update(0.0)
    finally:
        Node.node_at = node_at
        sys.path.pop(0)
    return outcomes, root


def failures(folders: list[Path]) -> list[dict[int, str | None]]:
    def named(outcome) -> str | None:
        return type(outcome).__name__ if isinstance(outcome, Exception) else None

    return [{line: named(outcome) for line, outcome in run(folder)[0].items()} for folder in folders]


def test_a_path_is_reported_only_where_the_engine_raises(scenelens, report, tmp_path):
    chance = random.Random(4)
    folders = [tmp_path / f"scene_{number}" for number in range(SCENES)]
    for folder in folders:
        write_project(folder, chance, lambda lookup: f"print({lookup})")
    reported = {(found.file, found.row) for found in scenelens.check(tmp_path) if found.code in LOOKUP_CODES}
    false_alarms, missed, provable, lookups = [], [], 0, 0
    for folder, outcomes in zip(folders, sandbox.isolated(failures, folders).unwrap(), strict=True):
        text = (folder / "main.py").read_text(encoding="utf-8")
        lines = text.splitlines()
        constants = dict(line.split(" = ") for line in lines if line.startswith("PATH_"))
        for row, error in outcomes.items():
            lookups += 1
            line = lines[row - 1].strip()
            line += "".join(f"  {path}" for name, path in constants.items() if f"{name})" in line or f"{name}]" in line)
            summary, is_reported = f"{folder.name}:{row} {line} [{error}]", (f"{folder.name}/main.py", row) in reported
            if is_reported and not error:
                false_alarms.append(summary)
            # Above the root, and from the top of the tree, the answer depends on where the scene is put.
            if error == "NodeNotFound" and ("'/" not in line or "'/Main/" in line):
                provable += 1
                missed += [] if is_reported else [summary]
    label = f"paths: {len(false_alarms)} false alarms in {lookups:,} lookups; misses within the scene caught"
    recall = report.share(label, provable - len(missed), provable)
    report.require_none("paths-false", false_alarms)
    report.require(recall >= LEAST_RECALL, "paths-missed", missed)


def marks(node, children_of, name_of, place: tuple[int, ...] = ()) -> dict[str, tuple[int, ...]]:
    """Where each marker is, as the indices of its ancestors among their siblings that are no markers."""
    found, others = {}, []
    for child in children_of(node):
        if str(name_of(child)).startswith("mark"):
            found[name_of(child)] = place
        else:
            others.append(child)
    for index, child in enumerate(others):
        found |= marks(child, children_of, name_of, (*place, index))
    return found


def engine_marks(folders: list[Path]) -> list[dict[str, tuple[int, ...]]]:
    return [marks(run(folder)[1], lambda node: node.children, lambda node: node.name) for folder in folders]


def test_a_path_reaches_the_node_that_the_engine_finds(scenelens, report, tmp_path):
    chance, numbers = random.Random(5), iter(range(10**6))
    folders = [tmp_path / f"scene_{number}" for number in range(SCENES // 2)]
    for folder in folders:
        write_project(folder, chance, lambda lookup: f"{lookup}.add_child(Node2D(name='mark{next(numbers)}'))")
    # A lookup that raises would end the scene, and an update is no part of the tree.
    for folder, outcomes in zip(folders, sandbox.isolated(failures, folders).unwrap(), strict=True):
        lines = (folder / "main.py").read_text(encoding="utf-8").splitlines()
        kept = "\n".join("        pass" if outcomes.get(row) else line for row, line in enumerate(lines, 1))
        (folder / "main.py").write_text(kept.split("    def on_update")[0], encoding="utf-8")
    disagreements, total = [], 0
    for folder, theirs in zip(folders, sandbox.isolated(engine_marks, folders).unwrap(), strict=True):
        tree = scenelens.json("tree", folder / "main.py", "--class", "Main")
        ours = marks(tree, lambda node: node["children"], lambda node: node["name"])
        total += len(theirs)
        disagreements += [
            f"{folder.name} {mark}: {ours.get(mark)}, engine {theirs.get(mark)}"
            for mark in sorted(ours.keys() | theirs.keys())
            if ours.get(mark) != theirs.get(mark)
        ]
    report.share("paths that reach the engine's node", total - len(disagreements), total)
    report.require_none("paths-reached", disagreements)
