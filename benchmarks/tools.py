"""The programs that are compared. The peers are those installed beside the running Python."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

CONCISE = ("--output-format", "concise")
# A child's peak memory starts at its parent's size, so a small parent is put in between.
LAUNCHER = """\
import os, sys, time
start = time.perf_counter()
usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2]
print("", time.perf_counter() - start, usage.ru_maxrss, file=sys.stderr)
"""
PEAK_UNITS_PER_MEGABYTE = 1 << (20 if sys.platform == "darwin" else 10)


class BenchmarkError(Exception):
    """A tool gave a wrong answer or none, so that its time would mean nothing."""


@dataclass(frozen=True)
class Tool:
    name: str
    program: Path
    check_arguments: tuple[str, ...]

    def version(self) -> str:
        return subprocess.check_output([self.program, "--version"], text=True).strip()


def scenelens(binary: Path) -> Tool:
    return Tool("scenelens", binary, ("check", *CONCISE))


RUFF = Tool("ruff", Path(sys.prefix, "bin", "ruff"), ("check", "--no-cache", *CONCISE))
TY = Tool("ty", Path(sys.prefix, "bin", "ty"), ("check", *CONCISE))


def variables() -> dict[str, str]:
    """The process environment for every tool, with the engine's Python environment active."""
    active = "VIRTUAL_ENV" if sys.prefix != sys.base_prefix else "CONDA_PREFIX"
    inherited = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "CONDA_PREFIX")}
    return inherited | {active: sys.prefix}


@dataclass(frozen=True)
class Run:
    """What each part of the benchmark is given."""

    # Ours first.
    tools: list[Tool]
    # The scene sizes, in nodes.
    sizes: list[int]
    scratch: Path
    quick: bool

    @property
    def ours(self) -> Tool:
        return self.tools[0]

    @property
    def starts(self) -> int:
        """How many times a process is timed."""
        return 1 if self.quick else 7

    @property
    def edits(self) -> int:
        """How many times an edit or a request is timed."""
        return 6 if self.quick else 30

    def without(self, peer: Tool) -> list[Tool]:
        return [tool for tool in self.tools if tool is not peer]


def names(tools: list[Tool]) -> list[str]:
    return [tool.name for tool in tools]


def time_command(tool: Tool, arguments: Sequence[str], folder: Path, runs: int, wanted: str = "") -> list[float]:
    """The milliseconds of each run, whose output must hold `wanted`. Findings are no failure."""
    environment, times = variables(), []
    for _ in range(runs):
        start = time.perf_counter()
        result = subprocess.run([tool.program, *arguments], cwd=folder, env=environment, capture_output=True)
        times.append((time.perf_counter() - start) * 1000)
        if result.returncode not in (0, 1) or wanted.encode() not in result.stdout + result.stderr:
            outcome = f"status {result.returncode} and {(result.stderr or result.stdout).decode()[:2000]}"
            raise BenchmarkError(f"{tool.name} {' '.join(arguments)}: expected {wanted!r}, got {outcome}")
    return times


def time_and_peak(command: Sequence[str], folder: Path | None = None) -> tuple[bytes, float, float]:
    """The output, the milliseconds and the peak megabytes of one run."""
    launcher = [sys.executable, "-I", "-S", "-c", LAUNCHER, *command]
    result = subprocess.run(launcher, cwd=folder, env=variables(), capture_output=True, check=True)
    seconds, peak = map(float, result.stderr.split()[-2:])
    return result.stdout, seconds * 1000, peak / PEAK_UNITS_PER_MEGABYTE
