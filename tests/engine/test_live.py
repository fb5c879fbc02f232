"""The live link against the real engine and its editor, headless."""

import itertools
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from itertools import batched
from pathlib import Path

import numpy as np
import pytest
from simvx.core import CircleShape2D, Label, Node2D, SceneTree, Sprite2D, Texture, Timer, Vec2
from simvx.core.scene_io import emit_scene, load_scene
from simvx.editor.state import State

import hand_written
import sandbox
from editor import Editor
from linking import LEVEL, in_own_process, opened, scenelens_live, shape, sync
from product import OUTPUT, REPOSITORY

SEQUENCES = int(os.environ.get("LIVE_SEQUENCES", "500"))


def emitter_form(chance: random.Random) -> str:
    nodes = [Node2D(name="Level")]
    for number in range(chance.randint(2, 10)):
        # Some have no names, and so are namesakes.
        node = chance.choice((Node2D, Sprite2D))(**({"name": f"N{number}"} if chance.random() < 0.7 else {}))
        node.position = Vec2(chance.randint(0, 2), chance.random())
        nodes.append(chance.choice(nodes).add_child(node))
    return emit_scene(nodes[0])


def edit(root, chance: random.Random, number: int) -> str:
    nodes = [node for node in root.walk() if isinstance(node, Node2D)]
    node, other = chance.choice(nodes), chance.choice(nodes)
    kind = chance.choice(("value",) * 5 + ("add", "add", "remove", "rename", "move", "reorder"))
    if kind == "add":
        new = chance.choice((Node2D, Sprite2D, Timer, Label))(name=f"New{number}")
        if isinstance(new, Node2D):
            new.position = Vec2(chance.random(), 3)
        node.add_child(new)
    elif kind == "value" or node is root:
        kind = chance.choice(("position", "rotation", "scale", "z_index", "visible"))
        vector = Vec2(chance.uniform(-9, 9), chance.choice((2, chance.random())))
        values = {"rotation": chance.uniform(-3, 3), "z_index": chance.randint(-3, 3), "visible": chance.random() < 0.5}
        # A circle collider refuses any other scale.
        values["scale"] = Vec2(chance.uniform(0.5, 2))
        setattr(node, kind, values.get(kind, vector))
    elif kind == "remove":
        node.parent.remove_child(node)
    elif kind == "rename":
        node.name = chance.choice((f"Named{number}", f'It\'s "{number}"'))
    elif kind == "reorder":
        node.parent.children.move_to(node, chance.randrange(len(node.parent.children)))
    elif other not in list(node.walk()):
        node.reparent(other)
    return f"{kind} {node.name}"


def changed_lines(before: str, after: str) -> list[str]:
    return list((Counter(before.splitlines()) - Counter(after.splitlines())).elements())


def run_sequence(binary: Path, folder: Path, seed: int) -> tuple[str, str]:
    """How it ended, and what was done. Half have a second round of edits, on top of the first round's sync."""
    chance, file = random.Random(seed), folder / f"level_{seed}.py"
    file.write_text(hand_written.scene(chance) if seed % 2 else emitter_form(chance), encoding="utf-8")
    root = opened(file)
    link, done = scenelens_live.attach(root, file), []
    for turn in range(chance.randint(1, 2)):
        before, held = file.read_text(encoding="utf-8"), [(node, shape(node)[0]) for node in root.walk()]
        for number in range(chance.randint(1, 5)):
            done.append(edit(root, chance, turn * 10 + number))
            link.publish()
        snapshot = link.path.read_bytes()
        result = sync(binary, file)
        after = file.read_text(encoding="utf-8")
        # With the snapshot still there, as it is after an action in the text editor.
        link.path.write_bytes(snapshot)
        again = sync(binary, file)
        if chance.random() < 0.5:
            link.path.write_bytes(snapshot)
        link.publish()
        story = f"{file.name}: {done}: {result.stderr}"
        if result.returncode not in (0, 1):
            return "failed", story
        if file.read_text(encoding="utf-8") != after or again.returncode != result.returncode:
            return "second sync differs", story + again.stderr
        try:
            loaded = opened(file)
        except Exception as error:
            return "broken", f"{story} {error!r}"
        if all(each.split()[0] not in ("remove", "move", "add", "reorder", "rename") for each in done):
            touched = {node.name for node, was in held if shape(node)[0] != was}
            named = [set(re.findall(r"name=['\"](\w+)['\"]", line)) for line in changed_lines(before, after)]
            if any(names and not names & touched for names in named):
                return "untouched statement changed", story
        if result.returncode == 1:
            return "reported" if "not written" in result.stderr else "failed", story
        if shape(loaded) != shape(root):
            return "lost", story
    return "exact", ""


def run_sequences(binary: Path, folder: Path, seeds: tuple[int, ...]) -> list[tuple[str, str]]:
    os.chdir(folder)
    return [run_sequence(binary, folder, seed) for seed in seeds]


def test_after_a_sync_the_engine_loads_the_live_tree_or_the_difference_was_reported(scenelens, tmp_path, report):
    (tmp_path / "simvx.toml").write_text("")
    (tmp_path / "parts.py").write_text(hand_written.PARTS)
    batches = list(batched(range(SEQUENCES), 125, strict=False))
    outcomes = sandbox.in_parallel(
        lambda seeds: in_own_process(run_sequences, scenelens.binary, tmp_path, seeds), batches
    )
    ends = [each for batch in outcomes for each in batch]
    shutil.copytree(tmp_path, OUTPUT / "live", dirs_exist_ok=True)
    report.listing("live-reported", [story for end, story in ends if end == "reported"])
    emitted = report.share("live, exact in emitter form", sum(end == "exact" for end, _ in ends[::2]), len(ends[::2]))
    written = report.share("live, exact by hand", sum(end == "exact" for end, _ in ends[1::2]), len(ends[1::2]))
    report.require_none("live-wrong", [f"{end}: {story}" for end, story in ends if end not in ("exact", "reported")])
    # Refusing everything would lose nothing too.
    assert emitted >= 0.95
    assert written >= 0.8


# For each kind of loss in the engine's save: statements of `__init__`, methods, what must stay in the text, and the
# words of the refusal if there is one. The node called `It` is turned and moved along y.
READY = "def on_ready(self):"
KINDS = {
    "ready-child-duplicated": ((), (READY, "    self.add_child(Node2D(name='It'))"), "def on_ready", None),
    "procedural-child-duplicated": (
        ("for name in ('It', 'Other'):", "    self.add_child(Node2D(name=name))"),
        (),
        "for name",
        "loop",
    ),
    "instance-child-duplicated": (("it = Rig(name='It')", "self.add_child(it)"), (), "Rig(", None),
    "constant-inlined": (("self.add_child(Node2D(name='It', position=Vec2(SIZE, 2)))",), (), "Vec2(SIZE, 7", None),
    "absolute-path-baked": (
        ("self.add_child(Sprite2D(name='It', texture=Texture(Path(__file__).parent / 'sky.png')))",),
        (),
        "Path(__file__).parent / 'sky.png'",
        None,
    ),
    "alias-rewritten": (("self.add_child(Foe(name='It'))",), (), "Foe(name='It'", None),
    "rename-collision": (
        (
            "it = Node2D(name='It')",
            "self.add_child(it)",
            "m = Node2D(name='Math')",
            "self.add_child(m)",
            "self.a = math.pi",
        ),
        (),
        "m = Node2D(name='Math')",
        None,
    ),
    "ready-value-baked": (("self.add_child(Drifter(name='It', speed=3.0))",), (), "speed=3.0", None),
    "edit-lost": (("self.it = Node2D(name='It')", "self.add_child(self.it)"), (), "self.it = Node2D(", None),
    "later-assignment-wins": (
        ("it = Node2D(name='It')", "self.add_child(it)", "it.rotation = 0.25"),
        (),
        "it.rotation = 1.5",
        None,
    ),
    "engine-computed-value": (
        ("self.add_child(VBoxContainer(children=[Button(name='It')]))",),
        (),
        "Button(name='It'",
        "`VBoxContainer` around it places it",
    ),
}


def run_kind(binary: Path, file: Path) -> tuple[int, str, bool]:
    state = State()
    state.new_scene()
    state.open_scene(file)
    root = state.edited_scene.root
    link, node = scenelens_live.attach(root, file), root.find("It")
    state.set_node_property(node, "rotation", 1.5)
    state.set_node_property(node, "position", Vec2(node.position.x, 7))
    link.publish()
    result = sync(binary, file)
    return result.returncode, result.stderr, shape(opened(file)) == shape(root)


def run_kinds(binary: Path, folder: Path) -> dict[str, tuple[int, str, bool]]:
    os.chdir(folder)
    return {kind: run_kind(binary, folder / f"{kind.replace('-', '_')}.py") for kind in KINDS}


def test_each_loss_of_the_engines_save_is_kept_or_refused_by_name(scenelens, tmp_path):
    (tmp_path / "parts.py").write_text(hand_written.PARTS)
    files = {kind: tmp_path / f"{kind.replace('-', '_')}.py" for kind in KINDS}
    for kind, (body, methods, *_) in KINDS.items():
        lines = [f"        {line}" for line in ("super().__init__(**kwargs)", *body)] + [f"    {it}" for it in methods]
        files[kind].write_text(hand_written.HEADER + "\n".join(lines) + "\n")
    for kind, (status, messages, is_exact) in in_own_process(run_kinds, scenelens.binary, tmp_path).items():
        *_, kept, refusal = KINDS[kind]
        assert kept in files[kind].read_text(), kind
        if refusal:
            assert (status, refusal in messages, "It`" in messages) == (1, True, True), f"{kind}: {messages}"
        else:
            assert (status, is_exact) == (0, True), f"{kind}: {messages}"


class Session:
    """The visual editor's state with a link, and a text editor on the same file."""

    def __init__(self, text_editor: Editor, file: Path):
        self.text_editor, self.file = text_editor, file
        self.state = State()
        self.state.new_scene()
        self.state.open_scene(file)
        self.link = scenelens_live.EditorLink(self.state)
        self.link.step()
        text_editor.open(file)

    def findings(self) -> list[dict]:
        items = self.text_editor.ask("diagnostic", self.file, 0, 0)["result"]["items"]
        return [item for item in items if item["severity"] <= 2]

    def until(self, *codes: str) -> float:
        """Run frames until the text editor shows exactly these, and give the seconds that it took."""
        start = time.perf_counter()
        while [item["code"] for item in self.findings()] != list(codes):
            assert time.perf_counter() - start < 10, self.findings()
            self.link.step()
            time.sleep(1 / 120)
        return time.perf_counter() - start

    def rest(self) -> None:
        for _ in range(40):
            self.link.step()
            time.sleep(0.01)

    def action(self, title: str) -> dict:
        start = self.findings()[0]["range"]["start"]
        place = (self.file, start["line"], start["character"])
        offered = self.text_editor.ask("codeAction", *place, context={"diagnostics": []})["result"]
        return next(action for action in offered if action["title"].startswith(title))

    def drag(self, x: float) -> None:
        self.state.set_node_property(self.state.edited_scene.root["Tower"], "position", Vec2(x, 2))


def follow_the_editor(scenelens, file: Path) -> list[float]:
    with Editor(scenelens, file.parent) as text_editor:
        session, delays = Session(text_editor, file), []
        for x in range(5, 10):
            session.rest()
            session.drag(x)
            delays.append(session.until("unsaved-value"))
            text_editor.apply(session.action("Write the live")["edit"])
            assert session.findings() == []
            assert file.read_text() == LEVEL.replace("1.0", f"{x}.0")
        session.rest()
        session.state.undo_stack.undo()
        session.until("unsaved-value")
        session.state.undo_stack.redo()
        session.until()

        session.drag(20)
        session.until("unsaved-value")
        command = session.action("Discard")["command"]
        text_editor.client.exchange(text_editor.client.request("workspace/executeCommand", command))
        session.rest()
        assert session.findings() == []

        session.drag(30)
        session.until("unsaved-value")
        session.state.commit_save(session.state.plan_save())
        text_editor.open(file)
        session.until()
        session.state.open_scene(file)
        session.rest()
        session.drag(40)
        session.until("unsaved-value")
        session.link.close()
        session.until()
    return delays


def test_a_change_in_the_editor_is_a_warning_until_it_is_written(scenelens, tmp_path, report):
    (file := tmp_path / "level.py").write_text(LEVEL)
    delays = in_own_process(follow_the_editor, scenelens, file)
    median, most = statistics.median(delays) * 1000, max(delays) * 1000
    report.figure(f"live, from a change to its warning: median {median:.0f} ms, at most {most:.0f} ms")


GAME = """
import sys, time
import scenelens_live
from simvx.core import SceneTree, Vec2
from simvx.core.scene_io import load_scene

scenelens_live.follow_game()
tree = SceneTree()
tree.set_root(load_scene("level.py"))
tree.tick(0.01)
tree.root["Tower"].position = Vec2(float(sys.argv[1]), 2)
for _ in range(20):
    time.sleep(0.01)
    tree.tick(0.01)
assert sys.argv[2] == "exit"
"""


def test_a_crash_leaves_a_snapshot_that_later_runs_do_not_replace(scenelens, tmp_path):
    (file := tmp_path / "level.py").write_text(LEVEL)
    variables = os.environ | {"PYTHONPATH": str(REPOSITORY / "editor-extensions" / "simvx")}
    for x, end in (("5", "crash"), ("6", "exit")):
        result = subprocess.run([sys.executable, "-c", GAME, x, end], cwd=tmp_path, env=variables, capture_output=True)
        assert result.returncode == (end == "crash"), result.stderr
    assert sorted(path.name for path in (tmp_path / ".simvx/live").iterdir()) == [".gitignore", "level.py.json"]
    assert sync(scenelens.binary, file).returncode == 0
    assert file.read_text() == LEVEL.replace("1.0", "5.0")
    assert not (tmp_path / ".simvx/live/level.py.json").exists()


def follow_the_whole_editor(file: Path) -> dict:
    from simvx.editor.root import Root

    scenelens_live.follow_editor()
    tree = SceneTree(screen_size=(1600, 900))
    tree.set_root(Root())
    state = tree.root.state
    state.open_scene(file)

    def run() -> None:
        for _ in range(15):
            tree.tick(0.01)
            time.sleep(0.01)

    run()
    state.set_node_property(state.edited_scene.root["Tower"], "rotation", 0.5)
    run()
    state.play_scene()
    run()
    state.stop_scene()
    run()
    return {path.name: json.loads(path.read_text()) for path in file.parent.glob(".simvx/live/*.json")}


def test_the_editors_frames_drive_the_link_through_play_mode(tmp_path):
    (file := tmp_path / "level.py").write_text(LEVEL)
    snapshots = in_own_process(follow_the_whole_editor, file)
    assert [it["nodes"][1]["current"] for it in snapshots.values()] == [{"values": {"rotation": 0.5}}]


class Desk:
    """The visual editor's state with a link, and a person who types into the file."""

    def __init__(self, binary: Path, file: Path):
        self.binary, self.file, self.state = binary, file, State()
        self.state.new_scene()
        self.state.open_scene(file)
        self.link = scenelens_live.EditorLink(self.state)
        self.run()

    @property
    def root(self):
        return self.state.edited_scene.root

    def run(self) -> None:
        for _ in range(4):
            time.sleep(0.03)
            self.link.step()

    def set(self, name: str, value) -> None:
        self.state.set_node_property(self.root["Tower"], name, value)
        self.run()

    def type(self, old: str, new: str) -> None:
        assert old in self.file.read_text()
        self.file.write_text(self.file.read_text().replace(old, new))

    def save(self) -> None:
        self.state.commit_save(self.state.plan_save())
        self.run()

    def reload(self) -> int:
        """How many snapshots there then are."""
        self.state.open_scene(self.file)
        self.run()
        return len(list(self.file.parent.glob(".simvx/live/*.json")))

    def is_in_step(self) -> bool:
        return subprocess.run([self.binary, "sync", "--diff", self.file], capture_output=True).returncode == 0


def reloads_of_written_changes(desk: Desk) -> None:
    for x in range(5, 8):
        old = desk.root["Tower"].position.x
        desk.set("position", Vec2(x, 2))
        desk.type(f"Vec2({old}", f"Vec2({x}.0")
        assert (desk.reload(), desk.is_in_step()) == (1, True)
    desk.root.add_child(Node2D(name="Gate"))
    desk.run()
    desk.type("(tower)", "(tower)\n        self.add_child(Node2D(name='Gate'))")
    assert desk.reload() == 1
    desk.set("position", Vec2(9, 2))
    desk.set("position", Vec2(7, 2))
    desk.type("Vec2(7.0", "Vec2(3.0")
    assert desk.reload() == 1


def reloads_that_lack_a_change(desk: Desk) -> None:
    changes = (
        lambda: desk.set("rotation", 0.5),
        lambda: desk.root.add_child(Timer()),
        lambda: desk.root.remove_child(desk.root["Tower"]),
        lambda: setattr(desk.root["Tower"], "name", "Keep"),
    )
    for count, change in enumerate(changes, 2):
        change()
        desk.run()
        desk.type("gate", "gate!")
        assert desk.reload() == count


def a_reload_that_lacks_a_swap_of_namesakes(desk: Desk) -> None:
    desk.type("(tower)", "(tower)\n        self.add_child(Node2D(name='Tower'))")
    desk.reload()
    desk.root.children.move_to(desk.root.children[1], 0)
    desk.run()
    desk.type("gate", "gate!")
    assert desk.reload() == 2


def typing_after_a_save(desk: Desk) -> None:
    desk.set("position", Vec2(5, 2))
    desk.root.add_child(Timer(name="Bell"))
    desk.save()
    for old, new in (("5.0", "8.0"), ("8.0", "1.0"), ("Bell", "Gong")):
        desk.type(old, new)
        assert desk.is_in_step(), new
    desk.set("rotation", 0.5)
    assert sync(desk.binary, desk.file).returncode == 0
    assert [(node.name, getattr(node, "rotation", 0)) for node in opened(desk.file).children] == [
        ("Tower", 0.5),
        ("Gong", 0),
    ]


def a_save_that_drops_a_change(desk: Desk) -> None:
    desk.type("(tower)", "(tower)\n        tower.rotation = 0.25")
    desk.reload()
    desk.set("rotation", 1.5)
    desk.set("position", Vec2(5, 2))
    desk.save()
    assert opened(desk.file)["Tower"].rotation == 0.25
    desk.type("5.0", "8.0")
    assert sync(desk.binary, desk.file).returncode == 0
    tower = opened(desk.file)["Tower"]
    assert (tower.rotation, tower.position.x) == (1.5, 8)


def leaving_after_a_save(desk: Desk) -> None:
    """With or without a frame between the two."""
    desk.type("(tower)", "(tower)\n        tower.rotation = 0.25")
    for number, (name, has_frame) in enumerate(itertools.product(("z_index", "rotation"), (True, False)), 1):
        desk.reload()
        desk.set(name, number)
        desk.state.commit_save(desk.state.plan_save())
        if has_frame:
            desk.run()
        desk.link.close()
        assert len(list(desk.file.parent.glob(".simvx/live/*.json"))) == (name == "rotation"), (name, has_frame)
        assert sync(desk.binary, desk.file).returncode == 0
        assert getattr(opened(desk.file)["Tower"], name) == number


def spawning(desk: Desk) -> None:
    """New nodes are read without a walk of the tree, unless they hold an old one."""
    desk.root.add_child(Node2D(name="Yard")).add_child(Node2D(name="Well"))
    desk.run()
    desk.root["Tower"].add_child(Timer(name="Bell"))
    desk.run()
    desk.root["Tower"].reparent(desk.root["Yard"].add_child(Node2D(name="Hill")))
    desk.run()
    assert sync(desk.binary, desk.file).returncode == 0
    assert shape(opened(desk.file)) == shape(desk.root)


def at_a_desk(story, binary: Path, file: Path) -> None:
    story(Desk(binary, file))


@pytest.mark.parametrize(
    "story",
    [
        reloads_of_written_changes,
        reloads_that_lack_a_change,
        a_reload_that_lacks_a_swap_of_namesakes,
        typing_after_a_save,
        a_save_that_drops_a_change,
        leaving_after_a_save,
        spawning,
    ],
)
def test_the_link_holds_just_the_changes_that_the_file_lacks(scenelens, tmp_path, story):
    (file := tmp_path / "level.py").write_text(LEVEL)
    in_own_process(at_a_desk, story, scenelens.binary, file)


DEFERRING = """
    def on_ready(self):
        self.call_deferred(self.late)
        self["Tower"].destroy()

    def late(self):
        self.add_child(Node2D(name="Late"))
"""


def run_deferring(file: Path, host: str) -> list[dict]:
    from simvx.editor.root import Root

    tree = SceneTree(screen_size=(1600, 900))
    if host == "game":
        scenelens_live.follow_game()
        tree.set_root(load_scene(file))
    else:
        scenelens_live.follow_editor()
        tree.set_root(Root())
        tree.root.state.open_scene(file)
    for _ in range(15):
        tree.tick(0.01)
        time.sleep(0.01)
    return json.loads((file.parent / ".simvx/live/level.py.json").read_text())["nodes"]


@pytest.mark.parametrize("host", ["game", "editor"])
def test_what_on_ready_defers_is_no_change(tmp_path, host):
    (file := tmp_path / "level.py").write_text(LEVEL + DEFERRING)
    assert [node for node in in_own_process(run_deferring, file, host) if "current" in node] == []


def change_resources(binary: Path, file: Path, which: str) -> tuple[int, str, bool]:
    root = opened(file)
    link = scenelens_live.attach(root, file)
    if which == "written":
        root["Zone"].shape = CircleShape2D(0.1 + 0.2)
        root["Art"].texture = Texture("it's\n.png", filter="nearest")
        root["Art"].colour = (1 / 3, 0.5, 1e-20, 1.0)
    else:
        root["Art"].texture = Texture(np.zeros((2, 2, 4), "uint8") if which == "pixels" else file.parent / "a.png")
    link.publish()
    result = sync(binary, file)
    return result.returncode, result.stderr, shape(opened(file)) == shape(root)


@pytest.mark.parametrize(("which", "refusal"), [("written", None), ("pixels", "no source form"), ("path", "absolute")])
def test_resources_are_written_in_full_or_refused(scenelens, tmp_path, which, refusal):
    body = ("super().__init__(**kwargs)", "self.add_child(Area2D(name='Zone'))", "self.add_child(Sprite2D(name='Art'))")
    (tmp_path / "parts.py").write_text(hand_written.PARTS)
    (file := tmp_path / "level.py").write_text(hand_written.HEADER + "".join(f"        {line}\n" for line in body))
    status, messages, is_exact = in_own_process(change_resources, scenelens.binary, file, which)
    assert (status, is_exact) == ((1, False) if refusal else (0, True)), messages
    assert (refusal or "") in messages
