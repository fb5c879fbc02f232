"""Loads a scene in the real engine, moves its Player, and leaves the live snapshot behind."""

import sys
from pathlib import Path

from simvx.core import SceneTree, Vec2
from simvx.core.scene_io import load_scene

import scenelens_live

file = Path(sys.argv[1])
root = load_scene(str(file))
SceneTree().set_root(root)
link = scenelens_live.attach(root, file)
root["Player"].position = Vec2(5, 2)
root["Clock"].duration = 9.0
link.publish()
