"""The fixtures, and our fixes to them, in the running engine."""

import ast
import importlib
import json
import os
import runpy
import shutil
from pathlib import Path

import simvx.graphics
from simvx.core.audio_backend import NullAudioBackend
from simvx.core.scene_io import load_scene
from simvx.core.testing import SceneRunner

import sandbox
from product import REPOSITORY
from test_assets import load_textures

FIXTURES = REPOSITORY / "fixtures"
CASES = sorted(path.parent for path in FIXTURES.glob("mistakes/cases/*/case.json"))
# Long enough for a falling body to reach what is under it.
FRAMES = 60


class HeadlessApp:
    """Stands in for the window, so that the engine's own launcher can be used."""

    def __init__(self, **_settings):
        pass

    def run(self, root):
        runner = SceneRunner()
        runner.tree.install_audio_backend(NullAudioBackend())
        runner.load(root).advance_frames(FRAMES, draw=True)
        load_textures(root)


def play(project: Path) -> None:
    """Launch a project as `simvx run` does, then each scene that its top-level files pass to `load_scene`."""
    os.chdir(project)
    simvx.graphics.App = HeadlessApp
    importlib.import_module("simvx.core.run").run()
    for file in sorted(project.glob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Call(func=ast.Name(id="load_scene"), args=[scene]):
                    HeadlessApp().run(load_scene(eval(ast.unparse(scene), runpy.run_path(str(file)))))


def sources(project: Path) -> dict[Path, bytes]:
    return {file.relative_to(project): file.read_bytes() for file in project.rglob("*.py")}


def test_each_good_project_runs(report, tmp_path):
    failures = []
    for case in CASES:
        if error := sandbox.isolated(play, shutil.copytree(case / "good", tmp_path / case.name)).error:
            failures.append(f"{case.name}: {error}")
    report.share("fixtures, good projects that run", len(CASES) - len(failures), len(CASES))
    report.require_none("fixtures-good", failures)


def test_each_fixed_project_runs(scenelens, report, tmp_path):
    fixed, failures = 0, []
    for case in CASES:
        project = shutil.copytree(case / "bad", tmp_path / case.name)
        scenelens.run("check", "--fix", "--unsafe-fixes", project)
        if sources(project) != sources(case / "bad"):
            fixed += 1
            problems = [*scenelens.check(project), sandbox.isolated(play, project).error]
            if any(problems):
                failures.append(f"{case.name}: {'; '.join(str(problem) for problem in problems if problem)}")
    report.share("fixtures, bad projects that get a fix", fixed, len(CASES))
    report.share("fixtures, fixed projects that run and check clean", fixed - len(failures), fixed)
    report.require_none("fixtures-fixed", failures)


def test_a_project_that_should_raise_does(tmp_path):
    """Without this, `play` could pass everything."""
    survivors = []
    for case in CASES:
        raises = json.loads((case / "case.json").read_text(encoding="utf-8"))["harm"] == "raises"
        if raises and not sandbox.isolated(play, shutil.copytree(case / "bad", tmp_path / case.name)).error:
            survivors.append(case.name)
    # Its mistake is in a method that nothing calls at launch.
    assert survivors == ["construct-bad-enum"]
