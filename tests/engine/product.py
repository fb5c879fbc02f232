"""Runs the scenelens binary as a user would."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
OUTPUT = REPOSITORY / "target" / "engine-suite"
ENVIRONMENT_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX")


@dataclass(frozen=True)
class Finding:
    file: str
    row: int
    column: int
    code: str
    severity: str
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.row}:{self.column} {self.code}: {self.message}"


@dataclass(frozen=True)
class Scenelens:
    binary: Path

    def run(self, *arguments, folder: Path | None = None, variables: dict[str, str] | None = None) -> str:
        """Its output. It sees no Python environment unless `variables` names one, and must not crash."""
        inherited = {name: value for name, value in os.environ.items() if name not in ENVIRONMENT_VARIABLES}
        result = subprocess.run(
            [self.binary, *arguments],
            cwd=folder,
            env=inherited | (variables or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        command = " ".join(map(str, arguments))
        assert result.returncode in (0, 1), f"scenelens {command}: status {result.returncode}: {result.stderr}"
        assert "panicked" not in result.stderr, f"scenelens {command}: {result.stderr}"
        return result.stdout

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options))

    def check(self, folder: Path, *arguments, variables: dict[str, str] | None = None) -> list[Finding]:
        """The errors and warnings in a folder, with paths relative to it."""
        output = self.run("check", ".", "--output-format", "json", *arguments, folder=folder, variables=variables)
        return [
            Finding(
                Path(found["filename"]).relative_to(folder.resolve()).as_posix(),
                found["location"]["row"],
                found["location"]["column"],
                found["code"],
                found["severity"],
                found["message"],
            )
            for found in json.loads(output)
            if found["severity"] in ("error", "warning")
        ]
