"""Times a whole `scenelens emit` process against the engine's `emit_scene` call alone, on a scene it has loaded."""

import subprocess
import time
from pathlib import Path

from . import scenes
from .tables import print_table
from .tools import BenchmarkError, Run, Tool, variables

NODES = 1000


def measure(tool: Tool, scratch: Path, runs: int) -> tuple[list[float], list[float]]:
    """The milliseconds of each run: ours, then the engine's."""
    # Imported here, so that the other parts do not wait for the engine.
    from simvx.core.scene_io.emitter import emit_scene
    from simvx.core.scene_io.loader import load_scene

    scene = scenes.write_scene(scratch, scenes.EMITTED, NODES)
    root, environment = load_scene(scene), variables()
    ours, theirs = [], []
    for _ in range(runs):
        start = time.perf_counter()
        result = subprocess.run([tool.program, "emit", scene], env=environment, capture_output=True)
        middle = time.perf_counter()
        expected = emit_scene(root)
        theirs.append((time.perf_counter() - middle) * 1000)
        ours.append((middle - start) * 1000)
        if result.stdout != expected.encode():
            raise BenchmarkError(f"{tool.name} emit did not give the engine's bytes: {result.stderr.decode()}")
    return ours, theirs


def report(run: Run) -> None:
    times = measure(run.ours, run.scratch, 3 * run.starts)
    print_table("Emit", [run.ours.name, "emit_scene"], [(f"{NODES:,} nodes", times)])
