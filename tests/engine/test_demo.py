"""The demo game: it shows what its README says, and once fixed it can be won and lost in the engine."""

import importlib
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
import simvx.graphics
from simvx.core import Key
from simvx.core.testing import InputSimulator, SceneRunner

import sandbox
from product import REPOSITORY

DEMO = REPOSITORY / "fixtures" / "demo"


@pytest.fixture
def demo(tmp_path):
    return shutil.copytree(DEMO, tmp_path / "demo")


@pytest.fixture
def fixed(scenelens, demo):
    scenelens.run("check", "--fix", "--unsafe-fixes", demo)
    return demo


def play(project: Path, player):
    """What `player` makes of the game, which the engine's launcher starts with no window."""
    outcomes = []

    class App:
        def __init__(self, **_settings):
            pass

        def run(self, root):
            runner = SceneRunner().load(root).advance_frames(1, draw=True)
            outcomes.append(player(runner, root, InputSimulator(runner.tree)))

    os.chdir(project)
    simvx.graphics.App = App
    importlib.import_module("simvx.core.run").run()
    return outcomes[0]


def catch_every_moth(runner, root, keys):
    keeper = root.node_at("Keeper")
    start = float(keeper.position.x)
    keys.press_key(Key.RIGHT)
    runner.advance_frames(30)
    keys.release_key(Key.RIGHT)
    walked = float(keeper.position.x) - start
    for moth in list(runner.tree.group("moths")):
        keeper.position = moth.world_position
        keys.press_key(Key.SPACE)
        runner.advance_frames(2)
        keys.release_key(Key.SPACE)
        runner.advance_frames(2)
    return round(walked), root.hud.status.text


def wait_for_dawn(runner, root, _keys):
    runner.advance_frames(1000, dt=0.1)
    return root.hud.status.text, root.node_at("Lantern/Glow").visible


def test_its_mistakes_are_found_and_crash_it(scenelens, demo):
    codes = [finding.code for finding in scenelens.check(demo)]
    assert codes == ["dropped-kwargs", "range-clamped", "unknown-kwarg", "unknown-kwarg", "dead-hook"]
    assert "unknown kwarg" in sandbox.isolated(play, demo, wait_for_dawn).error


def test_once_fixed_it_can_be_won(fixed):
    assert sandbox.isolated(play, fixed, catch_every_moth).unwrap() == (90, "6 of 6 caught")


def test_once_fixed_it_can_be_lost(fixed):
    assert sandbox.isolated(play, fixed, wait_for_dawn).unwrap() == ("Dawn!", False)


def test_each_command_in_its_readme_shows_something(scenelens, demo):
    commands = re.findall(r"`scenelens ([^`]+)`", (DEMO / "README.md").read_text(encoding="utf-8"))
    assert {command.split()[0] for command in commands} >= {"assets", "check", "emit", "format", "physics", "tree"}
    for command in commands:
        before = set(demo.iterdir())
        assert scenelens.run(*shlex.split(command), folder=demo) or set(demo.iterdir()) - before, command
