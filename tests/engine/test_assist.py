"""Hover and completion, against the running engine."""

import ast
import random
import re

import pytest
from simvx.core import Node2D, Node3D, SceneTree
from simvx.core.scene_io import load_scene

from editor import Editor

SCENES = 20
NODES = 15


def random_scene(chance: random.Random) -> list[str]:
    def numbers(count: int) -> str:
        return ", ".join(str(round(chance.uniform(-2, 2), 2)) for _ in range(count))

    def unit_quat() -> str:
        parts = [chance.gauss() for _ in range(4)]
        return f"Quat({', '.join(str(part / sum(each * each for each in parts) ** 0.5) for part in parts)})"

    usual = chance.choice(["Node2D", "Node3D"])
    lines = [
        "from simvx.core import Node, Node2D, Node3D, Quat",
        f"class Level({usual}):",
        "    def __init__(self):",
        "        super().__init__()",
    ]
    parents = ["self"]
    for index in range(NODES):
        kind = chance.choice([usual] * 8 + ["Node", "Node2D", "Node3D"])
        options = {
            "Node": [],
            "Node2D": [f"position=({numbers(2)})", f"rotation={numbers(1)}", f"scale=({numbers(2)})"],
            "Node3D": [f"position=({numbers(3)})", f"rotation={unit_quat()}", f"scale=({numbers(3)})"],
        }[kind]
        given = [f'name="N{index}"', *(option for option in options if chance.random() < 0.8)]
        given += ["top_level=True"] * (kind == "Node2D" and chance.random() < 0.1)
        lines.append(f"        n{index} = {chance.choice(parents[-3:])}.add_child({kind}({', '.join(given)}))")
        parents.append(f"n{index}")
    return lines


def test_world_transforms_are_the_engines(scenelens, tmp_path, report):
    chance, compared = random.Random(1), 0
    with Editor(scenelens, tmp_path) as editor:
        for number in range(SCENES):
            lines, path = random_scene(chance), tmp_path / f"scene_{number}.py"
            path.write_text("\n".join(lines) + "\n")
            editor.open(path)
            root = load_scene(path)
            SceneTree().set_root(root)
            for index in range(NODES):
                node = root.expect(f"N{index}")
                text = editor.ask("hover", path, len(lines) - NODES + index, 8)["result"]["contents"]["value"]
                assert text.startswith(f"`{node.path}`")
                shown = [ast.literal_eval(each) for each in re.findall(r"World \w+: `(?:Quat)?(.*?)`", text)]
                if not isinstance(node, Node2D | Node3D):
                    assert not shown
                    continue
                turn = node.world_rotation
                rotation = turn if isinstance(node, Node2D) else (turn.w, turn.x, turn.y, turn.z)
                expected = [tuple(node.world_position), rotation, tuple(node.world_scale)]
                assert shown == [pytest.approx(each, rel=1e-3, abs=1e-3) for each in expected], (path, node.path)
                compared += 1
    report.figure(f"hover, world transforms that are the engine's: {compared:,}")


def test_help_comes_from_the_installed_engine(scenelens, tmp_path):
    from simvx.core import Camera3D

    path = tmp_path / "scene.py"
    path.write_text("from simvx.core import Camera3D\nCamera3D(fov=50)\n")
    with Editor(scenelens, tmp_path) as editor:
        editor.open(path)
        hint = Camera3D.get_properties()["fov"].hint
        assert hint in editor.ask("hover", path, 1, 10)["result"]["contents"]["value"]
        assert hint in str(editor.ask("signatureHelp", path, 1, 13)["result"])
    assert hint.encode() not in scenelens.binary.read_bytes()
