"""Times a whole `check` command, with no cache but the operating system's."""

import shutil
import subprocess
import sysconfig
import time
from pathlib import Path

from .tools import BenchmarkError, Tool, variables


def copy_examples(parent: Path) -> Path:
    """A copy, because tools skip what is inside an environment."""
    installed = Path(sysconfig.get_path("purelib"), "simvx_examples")
    return shutil.copytree(installed, parent / "examples", ignore=shutil.ignore_patterns("__pycache__"))


def measure(tool: Tool, folder: Path, runs: int) -> list[float]:
    """The milliseconds of each run."""
    command = [str(tool.program), *tool.check_arguments, "--output-format", "concise", "."]
    environment = variables()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        times.append((time.perf_counter() - start) * 1000)
        if result.returncode not in (0, 1):
            raise BenchmarkError(f"{tool.name} check exited with status {result.returncode}: {result.stderr}")
    return times
