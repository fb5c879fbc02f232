"""Records what the examples really are: the trees that they build, and their calls to engine node classes."""

import ast
import functools
import hashlib
import itertools
import pickle
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FrameType

import simvx.core
from simvx.core import Node, SceneTree

import engine
import games
import sandbox
from product import OUTPUT


@dataclass
class RealNode:
    name: str
    type: str
    values: dict[str, object]
    children: list[RealNode]
    # The example's `file:row` that added it; None when the engine did.
    added_at: str | None
    # Whether every frame of example code then on the stack stood outside any loop or condition.
    unconditional: bool


@dataclass(frozen=True)
class EngineCall:
    file: str
    module: str
    class_name: str
    call: ast.Call


@dataclass
class Recording:
    trees: dict[tuple[str, str], RealNode] = field(default_factory=dict)
    calls: list[EngineCall] = field(default_factory=list)
    unimportable: list[str] = field(default_factory=list)
    unbuildable: list[str] = field(default_factory=list)


def load_or_record() -> Recording:
    """The recording is slow, so it is kept until the engine or the code that made it changes."""
    sources = b"".join(
        Path(file).read_bytes() for file in (__file__, engine.__file__, games.__file__, sandbox.__file__)
    )
    digest = hashlib.sha256(simvx.core.__version__.encode() + sources).hexdigest()[:16]
    cache = OUTPUT / f"recording-{digest}.pickle"
    if not cache.exists():
        with tempfile.TemporaryDirectory() as folder:
            recording = record(games.copy_examples(Path(folder)))
        OUTPUT.mkdir(parents=True, exist_ok=True)
        unfinished = cache.with_suffix(".new")
        unfinished.write_bytes(pickle.dumps(recording))
        unfinished.replace(cache)
    return pickle.loads(cache.read_bytes())


def record(examples: Path) -> Recording:
    recording = Recording()
    files = games.python_files(examples)
    scenes = []
    surveys = sandbox.in_parallel(lambda file: sandbox.isolated(survey, examples, file), files)
    for file, outcome in zip(files, surveys, strict=True):
        if outcome.error:
            recording.unimportable.append(f"{file}: {outcome.error}")
        else:
            classes, calls = outcome.value
            scenes += [(file, name) for name in classes]
            recording.calls += calls
    builds = sandbox.in_parallel(lambda scene: sandbox.isolated(build, examples, *scene), scenes)
    for (file, name), outcome in zip(scenes, builds, strict=True):
        if outcome.error:
            recording.unbuildable.append(f"{file} {name}: {outcome.error}")
        else:
            recording.trees[file, name] = outcome.value
    return recording


def survey(examples: Path, file: str) -> tuple[list[str], list[EngineCall]]:
    """A file's top-level node classes, and its calls to the engine's."""
    module = games.import_example(examples, file)
    defined = [each.name for each in parsed(module.__file__).body if isinstance(each, ast.ClassDef)]
    calls = []
    for call, visible in games.calls_in(module):
        called = games.callee(call, visible)
        if engine.is_node_class(called) and called.__module__.startswith("simvx."):
            calls.append(EngineCall(file, called.__module__, called.__name__, call))
    return [name for name in defined if engine.is_node_class(getattr(module, name))], calls


def build(examples: Path, file: str, class_name: str) -> RealNode:
    additions = {}
    attach = Node._attach_child
    prefix = f"{examples}/"

    def in_example(frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith(prefix)

    def watched_attach(parent: Node, child: Node) -> None:
        frames = list(stack(sys._getframe(1)))
        adder = next(frame for frame in frames if in_example(frame) or frame.f_code.co_name != "add_child")
        place = f"{adder.f_code.co_filename.removeprefix(prefix)}:{adder.f_lineno}" if in_example(adder) else None
        guarded = any(is_guarded(frame.f_code, frame.f_lasti) for frame in frames if in_example(frame))
        additions[id(child)] = (place, place is not None and not guarded)
        attach(parent, child)

    def snapshot(node: Node) -> RealNode:
        values = {}
        for name, declared in node.get_properties().items():
            with suppress(Exception):
                values[name] = engine.plain(declared.get_raw(node))
        children = [snapshot(child) for child in node.children]
        return RealNode(node.name, type(node).__name__, values, children, *additions.get(id(node), (None, False)))

    Node._attach_child = watched_attach
    scene_class = getattr(games.import_example(examples, file), class_name)
    tree = SceneTree()
    root = scene_class()
    tree.set_root(root)
    return snapshot(root)


def stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


@functools.cache
def parsed(path: str) -> ast.Module:
    return ast.parse(Path(path).read_bytes())


@functools.cache
def is_guarded(code: CodeType, instruction: int) -> bool:
    """Whether an instruction stands in a loop, comprehension or condition of its own function."""
    row, end_row, column, end_column = next(itertools.islice(code.co_positions(), instruction // 2, None))

    def holds(node: ast.AST) -> bool:
        if not hasattr(node, "lineno"):
            return any(map(holds, ast.iter_child_nodes(node)))
        start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
        return start <= (row, column) and (end_row, end_column) <= end

    guarded = False
    node = parsed(code.co_filename)
    while inner := next(filter(holds, ast.iter_child_nodes(node)), None):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                guarded = False
            case (
                ast.If(test=always)
                | ast.IfExp(test=always)
                | ast.For(iter=always)
                | ast.Match(subject=always)
                | ast.BoolOp(values=[always, *_])
            ):
                guarded |= inner is not always
            case ast.While() | ast.Try() | ast.TryStar():
                guarded = True
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                guarded = True
        node = inner
    return guarded
