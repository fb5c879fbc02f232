"""`sync` gives the live scene or says why not, where that takes more than properties and the tree."""

import os
import sys
from pathlib import Path

import pytest
import simvx.core
from simvx.core import Material, Node2D, SceneTree, Signal
from simvx.editor.state import State

from linking import LEVEL, in_own_process, opened, scenelens_live, shape, sync
from live_cases import CASES, FILES


def whole(root) -> list:
    """The tree with each plain attribute, read without the link's help."""

    def plain(value):
        if isinstance(value, Material):
            return {name: plain(getattr(value, name)) for name in Material.__slots__ if not name.startswith("_")}
        return value if isinstance(value, str | float | int | tuple | None) else type(value).__name__

    def attributes(node):
        public = {name: it for name, it in vars(node).items() if name[0] != "_" and not isinstance(it, Signal)}
        return type(node).__qualname__, sorted(node._groups), {name: plain(it) for name, it in public.items()}

    return [shape(root), [attributes(node) for node in root.walk()]]


def run_case(binary: Path, file: Path, name: str) -> tuple[int, str, str, bool]:
    """The last sync's status and messages, the text before it, and whether the file then gives the live scene."""
    case, state = CASES[name], State()
    file.write_text(case.text())
    state.new_scene()
    state.open_scene(file)
    follower = scenelens_live.EditorLink(state)
    follower.step()
    root, link = state.edited_scene.root, follower._followers[file].link
    if case.typed:
        assert case.typed[0] in case.text()
        file.write_text(case.text().replace(*case.typed))
    names = {name: getattr(simvx.core, name) for name in simvx.core.__all__} | {"root": root}
    for change in [case.change] if isinstance(case.change, str) else case.change:
        exec(change, names)
        link.publish()
        before, result = file.read_text(), sync(binary, file)
        link.publish()
    after, again = file.read_text(), sync(binary, file)
    assert (again.returncode, file.read_text()) == (result.returncode, after), again.stderr
    return result.returncode, result.stderr, before, whole(opened(file)) == whole(root)


def run_cases(binary: Path, folder: Path) -> dict[str, tuple | Exception]:
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    results = {}
    for name in CASES:
        try:
            results[name] = run_case(binary, file_of(folder, name), name)
        except Exception as error:
            results[name] = error
    return results


def file_of(folder: Path, name: str) -> Path:
    return folder / f"{name.replace('/', '_').replace('-', '_')}.py"


@pytest.fixture(scope="module")
def synced(scenelens, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder, in_own_process(run_cases, scenelens.binary, folder)


@pytest.mark.parametrize("name", CASES)
def test_a_change_is_written_exactly_or_refused(synced, name):
    (folder, results), case = synced, CASES[name]
    if isinstance(results[name], Exception):
        raise results[name]
    (status, messages, before, is_exact), text = results[name], file_of(folder, name).read_text()
    if case.refusal:
        assert (status, case.refusal in messages) == (1, True), messages + text
        # An added node is written even if a part of it is refused.
        assert text == before or "add_child" in case.change, text
    else:
        assert (status, is_exact, case.shows in text) == (0, True, True), messages + text


ROOTS = {
    "keywords": LEVEL,
    "other-name": LEVEL.replace("kwargs", "options"),
    "no-initialiser": LEVEL.replace("Node2D, Vec2", "Node2D, Property, Vec2").replace(
        "def __init__(self, **kwargs):\n        super().__init__(**kwargs)",
        "size = Property(1)\n\n    def on_ready(self):",
    ),
}


def change_the_root(binary: Path, file: Path) -> None:
    root = opened(file)
    link = scenelens_live.attach(root, file)
    for rotation in (0.5, 1.5):
        root.rotation, root.name = rotation, f"Turned{rotation}"
        link.publish()
        result = sync(binary, file)
        assert result.returncode == 0, result.stderr
        link.publish()
        loaded: Node2D = opened(file)
        assert shape(loaded) == shape(root)
        called = type(loaded)(rotation=3.0, name="Mine")
        assert (called.rotation, called.name) == (3.0, "Mine")


@pytest.mark.parametrize("form", ROOTS)
def test_a_caller_may_still_pass_a_value_that_was_written_for_the_root(scenelens, tmp_path, form):
    (file := tmp_path / "level.py").write_text(ROOTS[form])
    in_own_process(change_the_root, scenelens.binary, file)


def crash_often(file: Path, count: int) -> None:
    for number in range(count):
        root = opened(file)
        link = scenelens_live.attach(root, file)
        root["Tower"].add_child(Node2D(name=f"Flag{number}"))
        link.publish()
        link.close(keep=True)


def test_no_number_of_snapshots_blocks_the_link_and_written_ones_go(scenelens, tmp_path):
    (file := tmp_path / "level.py").write_text(LEVEL)

    def left() -> int:
        return len(list(tmp_path.glob(".simvx/live/*.json")))

    in_own_process(crash_often, file, 20)
    assert left() == 20
    assert sync(scenelens.binary, file).returncode == 0
    assert (left(), file.read_text().count('name="Flag')) == (0, 20)

    file.write_text(LEVEL)
    in_own_process(crash_often, file, 1)
    file.write_text(LEVEL + "        tower.add_child(Node2D(name='Flag0'))\n")
    in_own_process(crash_often, file, 1)
    assert left() == 1


def add_every_class(binary: Path, file: Path) -> None:
    from simvx.editor.panels.scene_tree.type_registry import _NODE_CATEGORIES
    from simvx.editor.root import Root

    tree = SceneTree(screen_size=(1600, 900))
    tree.set_root(Root())
    state = tree.root.state
    follower = scenelens_live.EditorLink(state)

    def run() -> None:
        for _ in range(3):
            tree.tick(0.01)
            follower.step()
        if not state.is_playing:
            follower._followers[file].link.publish()

    state.open_scene(file)
    run()
    for name, cls in dict(each for _, classes in _NODE_CATEGORIES for each in classes).items():
        state.add_node(cls(name=f"New{name}"))
    state.duplicate_node(state.edited_scene.root["Tower"])
    run()
    result = sync(binary, file)
    assert result.returncode == 0, result.stderr
    assert shape(opened(file)) == shape(state.edited_scene.root)

    for step in (lambda: state.open_scene(file), state.play_scene, state.stop_scene):
        step()
        run()
    result = sync(binary, file)
    assert (result.returncode, "Wrote 0 changes" in result.stderr) == (0, True), result.stderr


def test_each_class_that_the_editor_offers_is_written_and_then_lies_still(scenelens, tmp_path):
    (file := tmp_path / "level.py").write_text(LEVEL)
    in_own_process(add_every_class, scenelens.binary, file)


MENU = """\
from simvx.core import Button, CheckBox, Control, Label, VBoxContainer


class Menu(Control):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Label("Title", name="Title"))
        self.add_child(Button("Go", name="Go"))
        self.add_child(CheckBox("Mute", name="Mute"))
        rows = self.add_child(VBoxContainer(name="Rows", size=(300, 200)))
        rows.add_child(Label("One", name="One"))
        rows.add_child(Label("Two", name="Two"))
        self.add_child(VBoxContainer(name="Narrow", children=[Label("Three", name="Three")]))
"""
# Each step has a sync after it.
RESIZINGS = {
    "width": ["root['Title'].size_x = 250"],
    "height": ["root['Go'].size_y = 55"],
    "always-measured": ["root['Mute'].size_x = 250", "root['Mute'].size_y = 55"],
    "undone": ["was = root['Title'].size_x; root['Title'].size_x = 250", "root['Title'].size_x = was"],
    "added": ["root.add_child(type(root['Title'])('New')).size_x = 250"],
    "out-of-a-container": ["root['Rows']['Two'].reparent(root)"],
    "out-of-a-container-at-the-default-width": ["root['Narrow']['Three'].reparent(root)"],
}


def resize(binary: Path, file: Path, steps: list[str]) -> None:
    def boxes(root) -> list[tuple]:
        return [(node.name, *node.position, node.size_x, node.size_y) for node in root.children]

    names = {"root": (root := opened(file))}
    link = scenelens_live.attach(root, file)
    for step in steps:
        exec(step, names)
        link.publish()
        result = sync(binary, file)
        assert (result.returncode, boxes(opened(file))) == (0, boxes(root)), result.stderr + file.read_text()
        link.publish()


@pytest.mark.parametrize("name", RESIZINGS)
def test_a_control_keeps_what_the_engine_will_no_longer_work_out(scenelens, tmp_path, name):
    (file := tmp_path / "menu.py").write_text(MENU)
    in_own_process(resize, scenelens.binary, file, RESIZINGS[name])
