"""`scenelens format` against CPython, ruff, and the engine's emitter and editor."""

import ast
import io
import os
import random
import re
import shutil
import subprocess
import sys
import tokenize
from difflib import unified_diff
from itertools import batched
from pathlib import Path

import pytest
from simvx.core import Node, Vec2, Vec3
from simvx.core.descriptors import declared_default
from simvx.core.scene_io import emit_scene

import engine
import games
import hand_written
import recorder
import sandbox
import test_save as saving
from product import OUTPUT, REPOSITORY

SCENES = int(os.environ.get("FORMAT_SCENES", "200"))
NARROW = 'line-length = 70\ntarget-version = "py314"\nformat = {quote-style = "single", indent-style = "tab"}\n'


def texts(folder: Path) -> dict[str, str]:
    return {file: (folder / file).read_bytes().decode() for file in games.python_files(folder)}


def ruff(folder: Path, settings: str) -> None:
    """Format a folder, and leave the settings in it."""
    (folder / "ruff.toml").write_text(settings)
    run_ruff(folder, "format")


def run_ruff(folder: Path, *arguments: str) -> None:
    command = [Path(sys.prefix, "bin", "ruff"), *arguments, "--no-cache", "--config", "ruff.toml", "."]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def changed_by(scenelens, folder: Path, *options: str) -> list[str]:
    return scenelens.run("format", "--check", *options, folder=folder).splitlines()


def comments(text: str) -> list[str]:
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    return [token.string.rstrip() for token in tokens if token.type == tokenize.COMMENT]


@pytest.fixture
def copy(tmp_path) -> Path:
    return games.copy_examples(tmp_path)


@pytest.mark.parametrize("settings", [None, NARROW], ids=["default", "narrow"])
def test_layout_keeps_each_ast_and_comment_and_is_stable(scenelens, copy, settings, report):
    if settings:
        (copy / "ruff.toml").write_text(settings)
    before = texts(copy)
    scenelens.run("format", folder=copy)
    after = {file: text for file, text in texts(copy).items() if text != before[file]}
    report.share(f"format, examples changed {'at 70 columns' if settings else 'by default'}", len(after), len(before))
    faults = [f"{file}: AST" for file in after if ast.dump(ast.parse(after[file])) != ast.dump(ast.parse(before[file]))]
    faults += [f"{file}: comments" for file in after if comments(after[file]) != comments(before[file])]
    report.require_none("format-examples", faults + changed_by(scenelens, copy))
    assert not settings or len(after) > 300


@pytest.mark.parametrize(
    ("settings", "is_known"),
    [("line-length = 88", False), ("line-length = 120", False), (NARROW, True)],
    ids=["88", "120", "narrow"],
)
def test_what_ruff_accepts_is_left(scenelens, copy, settings, is_known, report):
    ruff(copy, settings)
    if not is_known:
        (copy / "ruff.toml").unlink()
    report.require_none("format-ruff", changed_by(scenelens, copy))


def test_each_line_that_we_write_is_one_that_ruff_would(scenelens, copy, tmp_path, report):
    before = texts(copy)
    theirs = shutil.copytree(copy, tmp_path / "theirs")
    ruff(theirs, "line-length = 70")
    shutil.copy(theirs / "ruff.toml", copy)
    scenelens.run("format", folder=copy)
    wanted = texts(theirs)
    written = {file: set(text.splitlines()) - set(before[file].splitlines()) for file, text in texts(copy).items()}
    wrong = [f"{file}: {line}" for file, lines in written.items() for line in lines - set(wanted[file].splitlines())]
    total = sum(map(len, written.values()))
    report.share("format, new lines that ruff writes too", total - len(wrong), total)
    report.require_none("format-lines", wrong)


def given_value(declared, chance: random.Random):
    """A literal for a property, often its default. None if there is no simple one."""
    default = declared_default(declared)
    if isinstance(default, Vec2 | Vec3):
        other = [chance.choice((0, 1, 2.5, 0.123456789, -7)) or 1 for _ in default]
        return tuple(chance.choice((default.tolist(), other)))
    if type(default) not in (bool, int, float, str, tuple):
        return None
    if chance.random() < 0.35 or declared.enum or type(default) in (str, tuple):
        return chance.choice(list(declared.enum or [default]))
    if type(default) is bool:
        return not default
    low, high = declared.range or (1, 9)
    return type(default)(round(low + chance.random() * min(high - low, 200), 2))


def random_calls(seed: int) -> list[tuple[type, dict]]:
    """Calls of engine classes that the engine accepts, with their keywords in any order."""
    chance, calls = random.Random(seed), []
    for cls in chance.sample(list(engine.node_classes().values()), 6):
        properties = list(cls.get_properties().items())
        chosen = chance.sample(properties, min(len(properties), chance.randint(0, 8)))
        keywords = {name: engine.plain(given_value(declared, chance)) for name, declared in chosen}
        keywords = {name: tuple(it) if type(it) is list else it for name, it in keywords.items() if it is not None}
        keywords |= {"name": f"N {len(calls) % 3}"} if chance.random() < 0.7 else {}
        try:
            node = cls(**keywords)
        except Exception:
            continue
        calls += [(cls, keywords)] * (not list(node.children))
    return calls


def random_scene(seed: int) -> str:
    calls = random_calls(seed)
    lines = [f"from simvx.core import {name}" for name in {"Node": 0} | {cls.__name__: 0 for cls, _ in calls}]
    lines += ["class Level(Node):", "    def __init__(self, **kwargs):", "        super().__init__(**kwargs)"]
    for index, (cls, keywords) in enumerate(calls):
        arguments = ",".join(f"{name}={value!r}" for name, value in keywords.items())
        lines += [f"        v{index}={cls.__name__}({arguments})", f"        self.add_child(v{index})"]
    return "\n".join(lines) + "\n"


def write_scenes(folder: Path) -> None:
    for seed in range(SCENES):
        (folder / f"level_classes_{seed}.py").write_text(random_scene(seed))
        (folder / f"level_forms_{seed}.py").write_text(hand_written.scene(random.Random(seed)))
    (folder / "parts.py").write_text(hand_written.PARTS)


def write_emitted(folder: Path) -> None:
    for seed in range(SCENES):
        root = Node(name="Level")
        for cls, keywords in random_calls(seed):
            root.add_child(cls(**keywords))
        (folder / f"level_{seed}.py").write_text(emit_scene(root, report=[]), encoding="utf-8")


def test_emitter_output_is_untouched(scenelens, tmp_path, report):
    sandbox.isolated(write_emitted, tmp_path).unwrap()
    assert len(texts(tmp_path)) == SCENES
    report.require_none("format-emitted", scenelens.run("format", "--diff", folder=tmp_path).splitlines())
    report.require_none(
        "format-emitted", scenelens.run("format", "--canonical", "--diff", folder=tmp_path).splitlines()
    )


def observe(files: tuple[tuple[Path, str], ...]) -> list[tuple[bool, bool]]:
    """For each file and its former text: whether the tree is the same, and whether a save changes no byte."""
    os.chdir(files[0][0].parent)
    outcomes = []
    for file, before in files:
        after = file.read_text(encoding="utf-8")
        is_same = saving.build(file, before) == saving.build(file, after)
        outcomes.append((is_same, saving.save(file, after)[0] == after))
        file.write_text(after, encoding="utf-8")
    return outcomes


def test_canonical_keeps_the_tree_and_the_editor_keeps_it_or_we_say_why(scenelens, tmp_path, report):
    sandbox.isolated(write_scenes, tmp_path).unwrap()
    before = texts(tmp_path)
    scenelens.run("format", "--canonical", folder=tmp_path)
    shutil.copytree(tmp_path, OUTPUT / "canonical", dirs_exist_ok=True)
    faults = changed_by(scenelens, tmp_path, "--canonical")
    findings = saving.codes(scenelens, tmp_path)

    files = [(tmp_path / file, text) for file, text in before.items() if file.startswith("level_")]
    batches = sandbox.in_parallel(lambda it: sandbox.isolated(observe, it).unwrap(), batched(files, 50, strict=False))
    outcomes = dict(zip((file.name for file, _ in files), (each for batch in batches for each in batch), strict=True))
    faults += [f"{name}: builds another tree" for name, (is_same, _) in outcomes.items() if not is_same]
    rewritten = [name for name, (_, is_kept) in outcomes.items() if not is_kept]
    faults += [f"{name}: a save changes it, and no finding says so" for name in rewritten if not findings[name]]
    report.share("format, canonical scenes that a save leaves alone", len(files) - len(rewritten), len(files))
    report.require_none("format-canonical", faults)


@pytest.mark.parametrize("width", ["", "line-length = 120"], ids=["default", "120"])
def test_a_save_with_ruff_and_then_us_is_stable(scenelens, tmp_path, width, report):
    def save() -> dict[str, str]:
        run_ruff(tmp_path, "check", "--fix-only")
        run_ruff(tmp_path, "format")
        scenelens.run("format", "--canonical", folder=tmp_path)
        return texts(tmp_path)

    sandbox.isolated(write_scenes, tmp_path).unwrap()
    (tmp_path / "ruff.toml").write_text(f'{width}\nlint.select = ["F", "I"]\n')
    first, second = save(), save()
    lines = [line for file in first for line in unified_diff(first[file].splitlines(), second[file].splitlines(), file)]
    report.require_none("format-saves", lines)


def build_both(file: Path, before: str, after: str) -> list[list[tuple]]:
    trees = []
    for text in (before, after):
        names = {}
        file.write_text(text, encoding="utf-8")
        exec(compile(text, file, "exec"), names)
        trees.append(saving.nodes(names["Level"]()))
    return trees


def test_each_canonical_case_keeps_its_tree(tmp_path):
    cases = (REPOSITORY / "fixtures" / "format" / "canonical.md").read_text(encoding="utf-8")
    diffs = re.findall(r"```diff\n(.*?)```", cases, re.DOTALL)
    assert diffs
    for diff in diffs:
        sides = ("".join(f"{line[1:]}\n" for line in diff.splitlines() if line[:1] != other) for other in "+-")
        before, after = sandbox.isolated(build_both, tmp_path / "scene.py", *sides).unwrap()
        assert before == after, diff


def outline(node: recorder.RealNode, folder: Path) -> tuple:
    values = {name: it.replace(str(folder), "") if type(it) is str else it for name, it in node.values.items()}
    return node.name, node.type, values, [outline(child, folder) for child in node.children]


def test_canonical_keeps_the_trees_of_the_examples(scenelens, copy, examples, recording, report):
    scenelens.run("format", folder=copy)
    laid_out = texts(copy)
    scenelens.run("format", "--canonical", folder=copy)
    respelt = {file: text for file, text in texts(copy).items() if text != laid_out[file]}
    faults = changed_by(scenelens, copy, "--canonical")
    faults += [f"{file}: comments" for file, text in respelt.items() if comments(text) != comments(laid_out[file])]

    def differs(scene: tuple[str, str]) -> bool:
        def built(folder: Path) -> str | tuple:
            outcome = sandbox.isolated(recorder.build, folder, *scene)
            return outcome.error or outline(outcome.value, folder)

        ours = built(copy)
        # The recording holds the paths of another copy, and a few examples differ from run to run.
        return ours != outline(recording.trees[scene], copy) and ours != built(examples) == built(examples)

    scenes = [scene for scene in recording.trees if scene[0] in respelt]
    verdicts = sandbox.in_parallel(differs, scenes)
    faults += [f"{scene}: builds another tree" for scene, wrong in zip(scenes, verdicts, strict=True) if wrong]
    report.share("format, respelt example classes with the same tree", verdicts.count(False), len(scenes))
    report.require_none("format-canonical-examples", faults)
