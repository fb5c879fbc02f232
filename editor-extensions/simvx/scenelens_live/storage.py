"""Where snapshots go, and how they are written."""

import hashlib
import itertools
import json
import os
import re
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

type Judge = Callable[[list[dict[str, Any]]], bool]

PROJECT_FILES = ("simvx.toml", "fbproject.toml", "an.toml")
ROOT_HINTS = ("main.py", "pyproject.toml", ".git")
MAX_HINT_DISTANCE = 3
# A snapshot may be 16 MiB. Without the text, the server takes more of a file for typed.
MAX_TEXT_BYTES = 4 << 20


def project_root(scene: Path) -> Path:
    """The folder that scenelens takes for the scene's project."""
    marked = (folder for folder in scene.parents if any((folder / name).is_file() for name in PROJECT_FILES))
    near = (folder for folder in scene.parents[: MAX_HINT_DISTANCE + 1] if folder not in (Path.home(), folder.parent))
    hinted = (folder for folder in near if any((folder / name).exists() for name in ROOT_HINTS))
    return next(marked, None) or next(hinted, scene.parent)


def source_of(cls: type) -> Path | None:
    """The file that defines one of the project's classes. A loaded scene's module is not always in `sys.modules`."""
    if cls.__module__.startswith("simvx."):
        return None
    names = [member.__code__.co_filename for member in vars(cls).values() if hasattr(member, "__code__")]
    names.insert(0, getattr(sys.modules.get(cls.__module__), "__file__", None) or "")
    return next((path.resolve() for path in map(Path, names) if path.is_file()), None)


def describe_source(scene: Path) -> tuple[dict[str, object], str]:
    """Its digest, and its text."""
    data = scene.read_bytes().removeprefix(b"\xef\xbb\xbf")
    text = data.decode(errors="replace") if len(data) <= MAX_TEXT_BYTES else ""
    return {"length": len(data), "sha256": hashlib.sha256(data).hexdigest()}, text


def free_path(root: Path, scene: Path, taken: set[Path], is_written: Judge) -> Path:
    """A place for a new snapshot. It first deletes those of ended links whose nodes pass `is_written`."""
    folder = root / ".simvx" / "live"
    stem = folder / scene.relative_to(root)
    if not stem.parent.resolve().is_relative_to(root):
        raise OSError(f"{stem.parent} leads outside the project")
    stem.parent.mkdir(parents=True, exist_ok=True)
    if not os.path.lexists(folder / ".gitignore"):
        (folder / ".gitignore").write_text("*\n", encoding="utf-8")
    names = re.compile(rf"{re.escape(stem.name)}(\.[0-9]+)?\.json")
    for path in list(stem.parent.iterdir()):
        if names.fullmatch(path.name) and path not in taken and _is_spent(path, is_written):
            path.unlink(missing_ok=True)
    paths = (stem.with_name(f"{stem.name}.{it}.json" if it else f"{stem.name}.json") for it in itertools.count())
    return next(path for path in paths if path not in taken and not os.path.lexists(path))


class Writer:
    """Replaces a snapshot from another thread, so that no frame waits for the disk."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread: threading.Thread | None = None
        self._error: OSError | None = None

    @property
    def is_busy(self) -> bool:
        """It raises what the last write did."""
        if error := self._error:
            self._error = None
            raise error
        return self._thread is not None and self._thread.is_alive()

    def wait(self) -> None:
        while self.is_busy and self._thread:
            self._thread.join()

    def start(self, header: list[bytes], nodes: list[bytes]) -> None:
        self._thread = threading.Thread(target=self._write, args=(header, nodes), name="scenelens-live")
        self._thread.start()

    def _write(self, header: list[bytes], nodes: list[bytes]) -> None:
        temporary = self._path.with_name(f"{self._path.name}.{os.getpid()}.tmp")
        try:
            temporary.parent.mkdir(parents=True, exist_ok=True)
            temporary.unlink(missing_ok=True)
            with temporary.open("xb") as file:
                file.writelines([*header, b', "nodes": [\n', b",\n".join(nodes), b"\n]}\n"])
            temporary.replace(self._path)
        except OSError as error:
            self._error = error


def _is_spent(path: Path, is_written: Judge) -> bool:
    try:
        snapshot = json.loads(path.read_bytes())
        if snapshot["version"] != 1 or _is_another_running(snapshot["process"]):
            return False
        return not any("current" in node for node in snapshot["nodes"]) or is_written(snapshot["nodes"])
    except OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError, StopIteration:
        return False


def _is_another_running(process: int) -> bool:
    # On Windows, signal 0 is not a mere question.
    if process == os.getpid() or os.name != "posix":
        return process != os.getpid()
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True
