"""What the tests of the live link share."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from simvx.core import Node2D, SceneTree
from simvx.core.scene_io import emit_value, load_scene
from simvx.core.scene_io.emitter import engine_computed

import sandbox
from product import REPOSITORY

sys.path.append(str(REPOSITORY / "editor-extensions" / "simvx"))

import scenelens_live as scenelens_live

LEVEL = """\
from simvx.core import Node2D, Vec2


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        tower = Node2D(name="Tower", position=Vec2(1.0, 2.0))  # by the gate
        self.add_child(tower)
"""


def opened(file: Path) -> Node2D:
    root = load_scene(str(file))
    SceneTree().set_root(root)
    return root


def shape(root) -> list[tuple]:
    """Each node's place, class and the values that the engine has not worked out."""

    def spelt(node, name):
        value = getattr(node, node.get_properties()[name].attr, None) if name == "visible" else getattr(node, name)
        return emit_value(float(value) if type(value) is int else value) or type(value).__name__

    def visit(node, path):
        names = (name for name in node.get_properties() if not engine_computed(node, name))
        yield path, type(node).__name__, {name: spelt(node, name) for name in names}
        for child in node.children:
            yield from visit(child, f"{path}/{child.name}")

    return list(visit(root, ""))


def sync(binary: Path, file: Path) -> subprocess.CompletedProcess:
    return subprocess.run([binary, "sync", file], capture_output=True, encoding="utf-8", timeout=60)


def in_own_process(function, *arguments):
    """With a scratch home folder. It is for these tests' own scenes, which must run beside scenelens processes."""
    with (
        tempfile.TemporaryDirectory() as home,
        ProcessPoolExecutor(1, sandbox.CONTEXT, initializer=set_home, initargs=(home,)) as pool,
    ):
        return pool.submit(function, *arguments).result()


def set_home(home: str) -> None:
    os.environ.update(dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), home))
