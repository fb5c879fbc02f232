"""Times a whole `scenelens sync` process against the editor's `plan_save` call alone, for one changed value."""

import subprocess
import sys
import time
from pathlib import Path

from . import scenes
from .tables import Row, print_table
from .tools import BenchmarkError, Run, Tool, variables

# The engine takes a minute at this size, and its time grows faster than the scene.
MAX_ENGINE_NODES = 1000


def find_live_package() -> None:
    """It and the engine are imported late, so that the other parts do not wait for them."""
    sys.path.append(str(Path(__file__).resolve().parents[1] / "editor-extensions" / "simvx"))


def measure(tool: Tool, scratch: Path, nodes: int, runs: int, *, with_engine: bool) -> list[list[float] | float]:
    """The milliseconds of each of our runs, then those of the engine's one run."""
    find_live_package()
    from simvx.core import SceneTree
    from simvx.core.scene_io.loader import load_scene
    from simvx.editor.state import State

    import scenelens_live

    scene = scenes.write_scene(scratch, scenes.EMITTED, nodes)
    original, root = scene.read_bytes(), load_scene(scene)
    SceneTree().set_root(root)
    link = scenelens_live.attach(root, scene)
    changed = f"Body{nodes // 4}"
    setattr(root[changed], "mass", 123.25)  # noqa: B010
    link.publish()
    snapshot, ours = link.path.read_bytes(), []
    for _ in range(runs):
        link.path.write_bytes(snapshot)
        start = time.perf_counter()
        result = subprocess.run([tool.program, "sync", scene], env=variables(), capture_output=True)
        ours.append((time.perf_counter() - start) * 1000)
        if result.returncode or b"mass=123.25" not in scene.read_bytes():
            raise BenchmarkError(f"{tool.name} sync did not write the change: {result.stderr.decode()}")
        scene.write_bytes(original)
    link.close()
    if not with_engine or nodes > MAX_ENGINE_NODES:
        return [ours]
    state = State()  # type: ignore[no-untyped-call]
    state.new_scene()
    state.open_scene(scene)
    assert state.edited_scene.root
    state.set_node_property(state.edited_scene.root[changed], "mass", 123.25)
    start = time.perf_counter()
    state.plan_save()
    return [ours, (time.perf_counter() - start) * 1000]


def report(run: Run) -> None:
    rows: list[Row] = [
        (f"{nodes:,} nodes", measure(run.ours, run.scratch, nodes, run.starts, with_engine=not run.quick))
        for nodes in run.sizes
    ]
    print_table("Sync of one change", [run.ours.name, "plan_save"], rows)
