"""Backends, overlaps and moves, against the running engine."""

import itertools
import json
import math
import os
import random
import re
import subprocess
import sys
import sysconfig
from collections import Counter
from pathlib import Path

import pytest
import simvx.core
from simvx.core import SceneTree

from editor import Editor

TOLERANCE = 0.01
PAIRS = 1000
# A file shows no more than 100 findings of a kind.
PAIRS_PER_FILE = 50
DROPS = 60
PYMUNK = "pymunk==7.4.0"
NAMES = [None, "auto", "builtin", "pymunk", "jolt", "nonesuch"]

RESOLVE = """
import json, os, sys
from simvx.core.physics import backends
answers = []
for folder, override, dimension in json.load(sys.stdin):
    os.chdir(folder)
    resolve = backends.resolve_world_factory if dimension == 3 else backends.resolve_world_factory_2d
    try:
        answers.append("pymunk" if "pymunk" in resolve(override).__name__ else "builtin")
    except backends.PhysicsBackendUnavailable:
        answers.append("none")
print(json.dumps(answers))
"""


def header(*sources: str) -> str:
    words = set(re.findall(r"\w+", " ".join(sources)))
    return f"from simvx.core import {', '.join(sorted(words & set(simvx.core.__all__)))}\n"


def scene(name: str, dimension: int, root: str, *bodies: str) -> str:
    lines = [
        f"class {name}(Node{dimension}D):",
        "    def __init__(self):",
        "        super().__init__()",
        f"        world = self.add_child(PhysicsRoot{'2D' if dimension == 2 else ''}({root}))",
        *(f"        world.add_child(PhysicsBody{dimension}D({body}))" for body in bodies),
    ]
    return "\n".join(lines) + "\n"


def travel(source: str, name: str, ticks: int) -> float:
    """The furthest that the body called Mover gets from where it starts."""
    namespace: dict = {}
    exec(header(source) + source, namespace)
    tree, root = SceneTree(), namespace[name]()
    tree.physics_interpolation = False
    tree.set_root(root)
    mover = root.find("Mover")
    start, furthest = tuple(mover.world_position), 0.0
    for _ in range(ticks):
        tree.physics_tick(1 / 60)
        furthest = max(furthest, math.dist(start, tuple(mover.world_position)))
    return furthest


def numbers(chance: random.Random, count: int, low: float, high: float) -> str:
    return ", ".join(str(round(chance.uniform(low, high), 3)) for _ in range(count))


def random_shape(chance: random.Random, dimension: int, segments: bool) -> str:
    radius, height, half = (
        numbers(chance, 1, 0.2, 0.9),
        numbers(chance, 1, 0.4, 3),
        numbers(chance, dimension, 0.2, 1.2),
    )
    ends = f"({numbers(chance, 2, -1, 0)}), ({numbers(chance, 2, 0.1, 1)})"
    if dimension == 3:
        shapes = [f"SphereShape3D({radius})", f"BoxShape3D(({half}))", f"CylinderShape3D({radius}, {height})"]
    else:
        shapes = [f"CircleShape2D({radius})", f"RectangleShape2D(({half}))"]
        shapes += [f"SegmentShape2D({ends}, {chance.choice(['0', radius])})"] * segments
    scale = ", ".join([chance.choice(["1", "1", "0.7", "1.5", "-1"])] * dimension)
    return f"shape={chance.choice([*shapes, f'CapsuleShape{dimension}D({radius}, {height})'])}, scale=({scale})"


def random_pose(chance: random.Random, dimension: int, is_rotated: bool) -> str:
    parts = [chance.gauss() for _ in range(4)]
    quat = f"Quat({', '.join(str(round(part / math.hypot(*parts), 6)) for part in parts)})"
    rotation = f", rotation={quat if dimension == 3 else numbers(chance, 1, -3, 3)}" * is_rotated
    return f"position=({numbers(chance, dimension, -1.2, 1.2)}){rotation}"


@pytest.mark.parametrize("has_pymunk", [False, True])
def test_backends_resolve_as_the_engine_resolves_them(scenelens, report, tmp_path, has_pymunk):
    packages = tmp_path / "environment"
    packages.mkdir()
    if has_pymunk:
        install = ["-m", "pip", "install", "--quiet", "--no-deps", "--target", packages, PYMUNK]
        subprocess.run([sys.executable, *install], check=True)
    for installed in Path(sysconfig.get_path("purelib")).glob("simvx*"):
        (packages / installed.name).symlink_to(installed)
    cases, ours = [], []
    for number, setting in enumerate(NAMES):
        folder = tmp_path / f"game{number}"
        (folder / ".simvx").mkdir(parents=True)
        (folder / "simvx.toml").write_text('name = "Game"\n')
        (folder / ".simvx/config.json").write_text(json.dumps({"general": {"physics_backend": setting or ""}}))
        for override, dimension in itertools.product(NAMES, (2, 3)):
            source = scene("Level", dimension, f"backend={override!r}")
            (folder / "level.py").write_text(header(source) + source)
            output = scenelens.run("physics", "level.py", "--python", packages, folder=folder)
            name = re.findall(r"Backend: (\w+)", output)[0]
            findings = [found for found in scenelens.check(folder, "--python", packages) if "backend" in found.code]
            assert findings or name != "none", (setting, override, dimension)
            assert not any(found.file == "level.py" for found in findings) or name == "none"
            cases.append((str(folder), override, dimension))
            ours.append(name)
    variables = os.environ | {"PYTHONPATH": str(packages), "HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    answer = subprocess.check_output([sys.executable, "-c", RESOLVE], input=json.dumps(cases).encode(), env=variables)
    theirs = json.loads(answer)
    assert ("pymunk" in theirs) == has_pymunk
    wrong = [f"{case}: {a}, not {b}" for case, a, b in zip(cases, ours, theirs, strict=True) if a != b]
    report.share(f"Backends resolved alike, with{'out' * (not has_pymunk)} pymunk", len(ours) - len(wrong), len(ours))
    report.require_none("physics-backends", wrong)


def test_overlaps_are_those_that_the_engine_pushes_apart(scenelens, report, tmp_path):
    chance, pairs = random.Random(6), []
    for number in range(PAIRS):
        dimension, is_rotated = chance.choice((2, 3)), chance.random() < 0.5
        mode = chance.choice(["static", "static", "kinematic", "dynamic"])
        # The builtin backend raises for a dynamic segment.
        other, mover = (
            f"{random_shape(chance, dimension, segments)}, {random_pose(chance, dimension, is_rotated)}"
            for segments in (mode != "dynamic", False)
        )
        root = f'backend="builtin", gravity={(0,) * dimension}'
        source = scene(f"Pair{number}", dimension, root, f'mode="{mode}", {other}', f'name="Mover", {mover}')
        pairs.append((source, is_rotated))
    for first in range(0, PAIRS, PAIRS_PER_FILE):
        text = "".join(source for source, _ in pairs[first : first + PAIRS_PER_FILE])
        (tmp_path / f"pairs_{first}.py").write_text(header(text) + text)
    rows = pairs[0][0].count("\n")
    reported = {
        int(found.file.removeprefix("pairs_").removesuffix(".py")) + (found.row - 2) // rows
        for found in scenelens.check(tmp_path)
        if found.code == "spawn-overlap"
    }
    false, missed, counts = [], [], Counter()
    for number, (source, is_rotated) in enumerate(pairs):
        moved = travel(source, f"Pair{number}", 10)
        false += [source] * (number in reported and moved == 0)
        if moved > TOLERANCE and not is_rotated:
            counts["pushed"] += 1
            missed += [source] * (number not in reported)
    report.share("Reported overlaps that the engine pushes apart", len(reported) - len(false), len(reported))
    found = report.share(
        "Unrotated pairs pushed apart that are reported", counts["pushed"] - len(missed), counts["pushed"]
    )
    report.require_none("physics-false-overlaps", false)
    report.require(found >= 0.95, "physics-missed-overlaps", missed)


@pytest.mark.parametrize(("title", "heights"), [("Drop to floor", (4, 9)), ("Separate", (0.3, 0.55))])
def test_a_body_rests_where_an_action_puts_it(scenelens, report, tmp_path, title, heights):
    chance, path, restless, furthest = random.Random(7), tmp_path / "level.py", [], 0.0
    with Editor(scenelens, tmp_path) as editor:
        for _ in range(DROPS):
            dimension = chance.choice((2, 3))
            slab = "BoxShape3D((20, 0.5, 20))" if dimension == 3 else "RectangleShape2D((20, 0.5))"
            position = [numbers(chance, 1, -5, 5), numbers(chance, 1, *heights), numbers(chance, 1, -5, 5)][:dimension]
            mover = f'name="Mover", position=({", ".join(position)}), {random_shape(chance, dimension, segments=False)}'
            source = scene("Level", dimension, 'backend="builtin"', f'mode="static", shape={slab}', mover)
            path.write_text(header(source) + source)
            editor.open(path)
            lines = path.read_text().splitlines()
            place = len(lines) - 1, lines[-1].index("name=")
            actions = editor.ask("codeAction", path, *place, context={"diagnostics": []})["result"]
            [action] = [action for action in actions if action["title"] == title]
            editor.apply(editor.resolve(action)["edit"])
            moved = travel(path.read_text(), "Level", 60)
            furthest = max(furthest, moved)
            restless += [f"{moved}: {path.read_text()}"] * (moved >= TOLERANCE)
    report.figure(f"Furthest move in a second after {title}, of {DROPS} bodies: {furthest:.4f}")
    report.require_none("physics-restless", restless)
