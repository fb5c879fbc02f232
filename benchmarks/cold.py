"""Times a whole `check` command, with no cache but the operating system's."""

import shutil
import statistics
import sysconfig
from pathlib import Path

from . import scenes
from .tables import Row, print_table
from .tools import Run, Tool, names, time_command


def copy_examples(parent: Path) -> Path:
    """A copy, because tools skip what is inside an environment."""
    installed = Path(sysconfig.get_path("purelib"), "simvx_examples")
    return shutil.copytree(installed, parent / "examples", ignore=shutil.ignore_patterns("__pycache__"))


def measure(tool: Tool, folder: Path, runs: int) -> float:
    """The median milliseconds."""
    return statistics.median(time_command(tool, [*tool.check_arguments, "."], folder, runs))


def report(run: Run) -> None:
    folders = [("Example games", copy_examples(run.scratch), run.starts)]
    for count, runs in zip(scenes.workspace_sizes(run.quick), [run.starts, min(run.starts, 3)], strict=True):
        folders.append(("Generated scenes", scenes.write_batch(run.scratch, count), runs))
    rows: list[Row] = []
    for title, folder, runs in folders:
        sizes = [file.stat().st_size for file in folder.rglob("*.py")]
        label = f"{title}, {len(sizes):,} files, {sum(sizes) / 1e6:.1f} MB"
        rows.append((label, [measure(tool, folder, runs) for tool in run.tools]))
    print_table("Cold check", names(run.tools), rows)
