"""Where snapshots go, and how they are written."""

import hashlib
import json
import os
from pathlib import Path

PROJECT_FILES = ("simvx.toml", "fbproject.toml", "an.toml")
ROOT_HINTS = ("main.py", "pyproject.toml", ".git")
MAX_HINT_DISTANCE = 3
# For one scene: those of running links, and those that crashes have left.
MAX_SNAPSHOTS = 16


def project_root(scene: Path) -> Path:
    """The folder that scenelens takes for the scene's project."""
    marked = (folder for folder in scene.parents if any((folder / name).is_file() for name in PROJECT_FILES))
    near = (folder for folder in scene.parents[: MAX_HINT_DISTANCE + 1] if folder not in (Path.home(), folder.parent))
    hinted = (folder for folder in near if any((folder / name).exists() for name in ROOT_HINTS))
    return next(marked, None) or next(hinted, scene.parent)


def describe_source(scene: Path) -> dict[str, object]:
    text = scene.read_bytes().removeprefix(b"\xef\xbb\xbf")
    return {"length": len(text), "sha256": hashlib.sha256(text).hexdigest()}


def free_path(root: Path, scene: Path, taken: set[Path]) -> Path:
    """A place for a new snapshot. It never replaces one that holds changes, or whose link is running."""
    folder = root / ".simvx" / "live"
    stem = folder / scene.relative_to(root)
    if not stem.parent.resolve().is_relative_to(root):
        raise OSError(f"{stem.parent} leads outside the project")
    stem.parent.mkdir(parents=True, exist_ok=True)
    if not os.path.lexists(folder / ".gitignore"):
        (folder / ".gitignore").write_text("*\n", encoding="utf-8")
    for slot in range(MAX_SNAPSHOTS):
        path = stem.with_name(f"{stem.name}.{slot}.json" if slot else f"{stem.name}.json")
        if path not in taken and (not path.exists() or _is_spent(path)):
            return path
    raise OSError(f"{scene} has {MAX_SNAPSHOTS} snapshots: run `scenelens sync` on it, with or without --discard")


def write(path: Path, text: str) -> None:
    temporary = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary.unlink(missing_ok=True)
    with temporary.open("x", encoding="utf-8") as file:
        file.write(text)
    temporary.replace(path)


def _is_spent(path: Path) -> bool:
    try:
        snapshot = json.loads(path.read_bytes())
        # On Windows, signal 0 is not a mere question.
        if os.name == "posix" and not any("current" in node for node in snapshot["nodes"]):
            os.kill(snapshot["process"], 0)
    except ProcessLookupError:
        return True
    except OSError, ValueError, LookupError, TypeError, OverflowError:
        pass
    return False
