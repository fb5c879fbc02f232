"""The save rules against the real editor, headless."""

import json
import os
import random
import shutil
from collections import defaultdict
from itertools import batched
from pathlib import Path

import pytest
from simvx.core import Button, Control, SceneTree, Vec2
from simvx.core.scene_io import emit_value, load_scene
from simvx.editor.state import State

import engine
import hand_written
import sandbox
from product import OUTPUT

SCENES = int(os.environ.get("SAVE_SCENES", "300"))
# What the editor must be seen to do for each warning to be true.
HARMS = {
    "absolute-path-baked": "path baked",
    "alias-rewritten": "alias refused",
    "constant-inlined": "constant lost",
    "edit-lost": "edit lost",
    "instance-child-duplicated": "node added",
    "later-assignment-wins": "edit lost",
    "no-source-form": "value refused",
    "own-value-copied": "broken",
    "procedural-child-duplicated": "node added",
    "ready-child-duplicated": "node added",
    "ready-value-baked": "start changed",
    "rename-collision": "broken",
}
HARMLESS = {"text changed"}


def nodes(root) -> list[tuple]:
    """Each node's place, class and values."""

    def values(node):
        held = {name: getattr(node, name) for name in node.get_properties()}
        return {
            name: emit_value(it) if engine.plain(it) == engine.OPAQUE else engine.plain(it) for name, it in held.items()
        }

    def visit(node, path):
        yield path, type(node).__name__, values(node)
        for child in node.children:
            yield from visit(child, f"{path}/{child.name}")

    return list(visit(root, ""))


def build(file: Path, text: str, *, ready: bool = True) -> list[tuple]:
    file.write_text(text, encoding="utf-8")
    root = load_scene(str(file))
    if ready:
        SceneTree().set_root(root)
    return nodes(root)


def save(file: Path, text: str, edit=lambda root: None) -> tuple[str, list[str]]:
    file.write_text(text, encoding="utf-8")
    state = State()
    state.new_scene()
    state.open_scene(file)
    edit(state.edited_scene.root)
    plan = state.plan_save()
    state.commit_save(plan)
    return file.read_text(encoding="utf-8"), list(plan.report)


def is_authored(name: str) -> bool:
    return name.startswith("N") or name in hand_written.CLASHING_NAMES


def edit_everything(root) -> None:
    for node in root.walk():
        if node is root or is_authored(node.name):
            node.rotation = 1.5


def harms(file: Path) -> set[str]:
    """What a save does to a scene. When it raises, or the saved file does not load, most harms cannot be judged."""
    text = file.read_text(encoding="utf-8")
    before = build(file, text)
    try:
        saved, report = save(file, text)
    except ValueError:
        return {"broken"}
    constructor = text[text.index("class Level") :]
    observed = {
        "text changed": saved != text,
        "path baked": str(file.parent) in saved,
        "value refused": any("no expression can carry" in entry for entry in report),
        "alias refused": any(f"{alias}(" in constructor and f"{alias}(" not in saved for alias in ("Foe", "Stroke"))
        or any("still builds the type it was written with" in entry for entry in report),
    }
    try:
        after = build(file, saved)
    except Exception:
        observed["broken"] = True
    else:
        first, second = (build(file, each.replace("SIZE = 4.0", "SIZE = 7.0")) for each in (text, saved))
        edited = build(file, save(file, text, edit_everything)[0])
        wanted = {path for path, *_ in before if not path or is_authored(path.rpartition("/")[2])}
        observed |= {
            "scene changed": after != before,
            "node added": len(after) > len(before),
            "start changed": build(file, saved, ready=False) != build(file, text, ready=False),
            "constant lost": any(node not in second for node in first) and first != before,
            "edit lost": any(path in wanted and values["rotation"] != 1.5 for path, _, values in edited),
        }
    file.write_text(text, encoding="utf-8")
    return {harm for harm, happened in observed.items() if happened}


def observe(files: tuple[Path, ...]) -> list[tuple[set[str], list[tuple]]]:
    os.chdir(files[0].parent)
    return [(harms(file), build(file, file.read_text(encoding="utf-8"))) for file in files]


def observe_all(files: list[Path]) -> dict[str, tuple[set[str], list[tuple]]]:
    batches = list(batched(files, 50, strict=False))
    outcomes = sandbox.in_parallel(lambda batch: sandbox.isolated(observe, batch).unwrap(), batches)
    return dict(zip((file.name for file in files), (each for batch in outcomes for each in batch), strict=True))


def codes(scenelens, folder: Path) -> dict[str, set[str]]:
    found = defaultdict(set)
    for finding in json.loads(scenelens.run("check", ".", "--output-format", "json", folder=folder)):
        if finding["code"] in HARMS or finding["code"] in ("rewritten-on-save", "engine-computed-value"):
            found[Path(finding["filename"]).name].add(finding["code"])
    return found


@pytest.fixture(scope="module")
def project(tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("saves")
    # The fix for a shapeless body adds a shape, and so changes the tree on purpose.
    (folder / "scenelens.toml").write_text('scenes = ["level_*.py"]\nrules.body-without-shape = "off"\n')
    (folder / "parts.py").write_text(hand_written.PARTS)
    for seed in range(SCENES):
        (folder / f"level_{seed}.py").write_text(hand_written.scene(random.Random(seed)))
    shutil.copytree(folder, OUTPUT / "saves", dirs_exist_ok=True)
    return folder


@pytest.fixture(scope="module")
def observed(project):
    return observe_all(sorted(project.glob("level_*.py")))


def test_each_warning_names_a_harm_that_the_editor_does(scenelens, project, observed, report):
    judged, false = [], []
    for name, found in sorted(codes(scenelens, project).items()):
        happened = observed[name][0]
        for code in found & HARMS.keys():
            if HARMS[code] in happened or "broken" not in happened:
                judged.append(code)
                false += [f"{name}: {code}, but only {sorted(happened)}"] * (HARMS[code] not in happened)
    report.share("saves, precision of warnings", len(judged) - len(false), len(judged))
    report.require_none("saves-false", false)
    assert set(judged) == HARMS.keys()


def test_each_harm_has_a_warning(scenelens, project, observed, report):
    found = codes(scenelens, project)
    harmed = {name: happened for name, (happened, _) in observed.items() if happened - HARMLESS}
    missed = [f"{name}: {sorted(happened)}" for name, happened in harmed.items() if not found[name] & HARMS.keys()]
    report.share("saves, recall of harmed scenes", len(harmed) - len(missed), len(harmed))
    report.require_none("saves-missed", missed)


def test_a_harmless_rewrite_gets_a_hint_and_nothing_else_does(scenelens, project, observed, report):
    found = codes(scenelens, project)
    unharmed = {name: happened for name, (happened, _) in observed.items() if not happened - HARMLESS}
    wrong = [name for name, happened in unharmed.items() if bool(happened) != ("rewritten-on-save" in found[name])]
    report.share("saves, unharmed scenes with the right hint", len(unharmed) - len(wrong), len(unharmed))
    report.require_none("saves-hints", wrong)


def test_fixes_keep_the_scene_and_end_the_harm(scenelens, project, observed, report):
    originals = {file: file.read_bytes() for file in sorted(project.glob("level_*.py"))}
    try:
        scenelens.run("check", ".", "--fix", "--unsafe-fixes", folder=project)
        left = codes(scenelens, project)
        fixed = observe_all([file for file, text in originals.items() if file.read_bytes() != text])
    finally:
        for file, text in originals.items():
            file.write_bytes(text)
    clean = [name for name in fixed if not left[name] & HARMS.keys()]
    failures = [f"{name}: {sorted(fixed[name][0])}" for name in clean if fixed[name][0] - HARMLESS]
    failures += [f"{name}: builds another tree" for name in fixed if fixed[name][1] != observed[name][1]]
    report.share("saves, fixed scenes with no warning left", len(clean), len(fixed))
    report.require_none("saves-fixed", failures)


def overwriting_parents() -> dict[str, bool]:
    """For each control that needs no arguments, whether it moves a child that has a position."""
    moves = {}
    for name, cls in engine.node_classes().items():
        if (
            issubclass(cls, Control)
            and not engine.required_arguments(cls)
            and not getattr(cls, "__abstractmethods__", 0)
        ):
            root = Control()
            child = root.add_child(cls()).add_child(Button(position=Vec2(33, 44)))
            SceneTree().set_root(root)
            moves[name] = tuple(child.position) != (33, 44)
    return moves


def test_a_position_is_reported_under_exactly_the_parents_that_overwrite_it(scenelens, tmp_path):
    moves = sandbox.isolated(overwriting_parents).unwrap()
    for name in moves:
        (tmp_path / f"{name}.py").write_text(
            "import simvx.core as sx\n\n\nclass Menu(sx.Control):\n    def on_ready(self):\n"
            f"        self.add_child(sx.{name}()).add_child(sx.Button(position=(33, 44)))\n"
        )
    reported = {Path(found.file).stem for found in scenelens.check(tmp_path) if found.code == "engine-computed-value"}
    assert reported == {name for name, moved in moves.items() if moved} != set()
