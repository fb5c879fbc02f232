"""The programs that are compared. The peers are those installed beside the running Python."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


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
    return Tool("scenelens", binary, ("check",))


RUFF = Tool("ruff", Path(sys.prefix, "bin", "ruff"), ("check", "--no-cache"))
TY = Tool("ty", Path(sys.prefix, "bin", "ty"), ("check",))


def variables() -> dict[str, str]:
    """The process environment for every tool, with the engine's Python environment active."""
    active = "VIRTUAL_ENV" if sys.prefix != sys.base_prefix else "CONDA_PREFIX"
    inherited = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "CONDA_PREFIX")}
    return inherited | {active: sys.prefix}
