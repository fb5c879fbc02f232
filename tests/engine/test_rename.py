"""Seeded random scenes with lookups across prefab files: definition and rename, judged by the engine."""

import random
from dataclasses import dataclass, field
from pathlib import Path

from editor import Editor
from sandbox import isolated

PROJECTS = 16
RENAMES = 4
# Few names, so that namesakes and clashes are common.
NAMES = ["Arm", "Door", "Gun", "Lamp", "Part1", "Timer", "Tür 1"]
NEW_NAMES = [*NAMES[:3], "Fresh", "Other", "新しい", 'say "hi"', "it's", "a\\b", "{x}"]
HEADER = ["from simvx.core import Node, Timer", "", "from log import reached"]
LOG = """\
REACHED = []


def reached(node, file, row):
    REACHED.append((file, row, node))
"""


@dataclass
class Sketch:
    name: str
    children: list[Sketch] = field(default_factory=list)

    def paths(self) -> list[list[str]]:
        return [[child.name, *rest] for child in self.children for rest in [[], *child.paths()]]


def write_prefab(folder: Path, index: int, earlier: list[Sketch], chance: random.Random) -> Sketch:
    """A class that may hold or extend earlier ones. Each line that builds or looks up a node records that it did."""
    file, base = f"part{index}.py", chance.randrange(index) if index and chance.random() < 0.25 else None
    root = Sketch(f"Part{index}", [] if base is None else list(earlier[base].children))
    lines = [*HEADER, *(f"from part{other} import Part{other}" for other in range(index))]
    constants = len(lines)
    lines += ["", f"class Part{index}({'Node' if base is None else f'Part{base}'}):"]
    lines += ["    def __init__(self, **kwargs):", "        super().__init__(**kwargs)"]

    def spell(text: str) -> str:
        if lines[constants] or chance.random() < 0.85:
            return chance.choice(['"{}"', "'{}'"]).format(text)
        lines[constants] = f'TEXT{index} = "{text}"'
        return f"TEXT{index}"

    parents = [("self", root)]
    for number in range(chance.randint(2, 5)):
        variable, parent = chance.choice(parents)
        prefab = chance.choice([None, None, *range(index)])
        kind = chance.choice(["Node", "Timer"]) if prefab is None else f"Part{prefab}"
        name = chance.choice([kind, *chance.sample(NAMES, 3)])
        if any(sibling.name == name for sibling in parent.children):
            continue
        child = Sketch(name, [] if prefab is None else list(earlier[prefab].children))
        parent.children.append(child)
        call = f"{kind}({'' if name == kind else f'name={spell(name)}'})"
        lines.append(f"        n{number} = {call}")
        lines.append(f"        n{number}.origin = ({file!r}, {len(lines) - 1})")
        lines.append(f"        {variable}.add_child(n{number})")
        parents.append((f"n{number}", child))

    for hook, argument in (("on_ready", ""), ("on_update", "dt")):
        lines += [f"    def {hook}(self, {argument}):", f"        super().{hook}({argument})"]
        for path in chance.choices(root.paths(), k=3):
            text = chance.choice(["/", "/", "//"]).join(chance.choice([path, path, [path[0], "..", *path]]))
            lookup = chance.choice(
                [
                    *[("self.node_at({})", text)] * 3,
                    ("self[{}]", text),
                    ("self.expect({})", path[-1]),
                    ("self.parent and self.parent.parent and self.node_at({}, None)", f"../{chance.choice(NAMES)}"),
                ]
            )
            lines.append(f"        node = {lookup[0].format(spell(lookup[1]))}")
            lines.append(f"        reached(node, {file!r}, {len(lines) - 1})")
    (folder / file).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return root


def run_scenes(folder: Path, count: int) -> tuple[list, list]:
    """Every class as a scene: each node's address, origin and name, and what each lookup reaches."""
    import importlib
    import sys

    from simvx.core import Node, SceneTree

    sys.dont_write_bytecode = True
    sys.path.insert(0, str(folder))
    log, nodes, addresses = importlib.import_module("log"), [], {}

    def walk(node: Node, address: tuple) -> None:
        addresses[id(node)] = address
        nodes.append((address, getattr(node, "origin", None), node.name))
        node.on_update(0.0)
        for position, child in enumerate(node.children):
            walk(child, (*address, position))

    roots = [getattr(importlib.import_module(f"part{index}"), f"Part{index}")() for index in range(count)]
    for index, root in enumerate(roots):
        SceneTree().set_root(root)
        walk(root, (index,))
    return nodes, [(file, row, addresses.get(id(node))) for file, row, node in log.REACHED]


def last_word(folder: Path, file: str, row: int) -> int | None:
    """The column of the last letter in a line's string, if it has one."""
    line = (folder / file).read_bytes().splitlines()[row]
    end = max(line.rfind(b'"'), line.rfind(b"'"))
    return end - 1 if end > 0 else None


def test_definition_and_rename_agree_with_the_engine(scenelens, tmp_path, report):
    wrong, asked, answered, renamed, refused = [], 0, 0, 0, 0
    for seed in range(PROJECTS):
        chance, folder, sketches = random.Random(seed), tmp_path / str(seed), []
        folder.mkdir()
        (folder / "simvx.toml").write_text("")
        (folder / "log.py").write_text(LOG)
        count = chance.randint(2, 4)
        for index in range(count):
            sketches.append(write_prefab(folder, index, sketches, chance))
        nodes, lookups = isolated(run_scenes, folder, count).unwrap()
        origins = {address: origin for address, origin, _ in nodes}
        targets: dict[tuple[str, int], set] = {}
        for file, row, address in lookups:
            if address and last_word(folder, file, row):
                targets.setdefault((file, row), set()).add(origins[address])

        with Editor(scenelens, folder) as editor:
            editor.open(folder / "part0.py")
            for (file, row), expected in targets.items():
                found = editor.ask("definition", folder / file, row, last_word(folder, file, row))["result"] or []
                places = {(Path.from_uri(each["uri"]).name, each["range"]["start"]["line"]) for each in found}
                asked, answered = asked + 1, answered + bool(places)
                if not places <= expected:
                    wrong.append(
                        f"seed {seed}, {file}:{row + 1}: definition {places}, but the engine reaches {expected}"
                    )

            for (file, row), new in zip(
                chance.choices(list(targets), k=RENAMES), chance.sample(NEW_NAMES, RENAMES), strict=True
            ):
                answer = editor.ask("rename", folder / file, row, last_word(folder, file, row), newName=new)
                if not answer.get("result") or not answer["result"]["changes"]:
                    refused += 1
                    continue
                editor.apply(answer["result"])
                renamed += 1
                outcome = isolated(run_scenes, folder, count)
                expected_nodes = [
                    (at, origin, new if origin in targets[file, row] else name) for at, origin, name in nodes
                ]
                if outcome.value != (expected_nodes, lookups):
                    wrong.append(
                        f"seed {seed}, {file}:{row + 1} to {new!r}: {outcome.error or 'another tree or lookup'}"
                    )
                    break
                nodes = expected_nodes

    report.require_none("rename", wrong)
    assert report.share("Lookups with a definition", answered, asked) > 0.95
    assert report.share("Random renames that were made, not refused", renamed, renamed + refused) > 0.5
