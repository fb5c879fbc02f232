"""Times the commands on many assets and on a large pack, each at its full size and at a tenth of it."""

import statistics
import struct
from pathlib import Path

from .tables import Row, print_table
from .tools import BenchmarkError, Run, time_and_peak

ASSETS = 50_000
ENTRIES = 100_000
PER_SCENE = 100
# The pack's data is a hole in a sparse file, far too large to read in the time that a listing takes.
ENTRY_BYTES = 100_000
HEADER = """\
from simvx.core import Node2D, Sprite2D


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
"""


def write_project(folder: Path, assets: int) -> Path:
    """Each scene names a folder of pictures, and one picture that is missing."""
    for scene in range(assets // PER_SCENE):
        paths = [f"art/set{scene}/tile{index}.png" for index in range(PER_SCENE)]
        (folder / paths[0]).parent.mkdir(parents=True)
        for path in paths:
            (folder / path).touch()
        paths.append(f"art/set{scene}/gone.png")
        lines = [f'        self.add_child(Sprite2D(texture="{path}"))\n' for path in paths]
        (folder / f"level{scene}.py").write_text(HEADER + "".join(lines), encoding="utf-8")
    (folder / "simvx.toml").touch()
    return folder


def write_pack(file: Path, entries: int) -> Path:
    names = [f"art/set{index % 1000}/tile{index}.png".encode() for index in range(entries)]
    start = 10 + sum(14 + len(name) for name in names)
    with file.open("wb") as pack:
        pack.write(b"FBAP" + struct.pack("<HI", 1, entries))
        for index, name in enumerate(names):
            pack.write(struct.pack(f"<H{len(name)}sQI", len(name), name, start + index * ENTRY_BYTES, ENTRY_BYTES))
        pack.truncate(start + entries * ENTRY_BYTES)
    return file


def measure(command: list[str], word: bytes, count: int) -> tuple[float, float]:
    """The milliseconds and the peak megabytes of a command, whose output must hold the word so many times."""
    output, milliseconds, megabytes = time_and_peak(command)
    if (found := output.count(word)) != count:
        raise BenchmarkError(f"{' '.join(command)} printed {word!r} {found} times, not {count}")
    return milliseconds, megabytes


def report(run: Run) -> None:
    assets, entries = (ASSETS // 10, ENTRIES // 10) if run.quick else (ASSETS, ENTRIES)
    projects = {size: write_project(run.scratch / f"assets{size}", size) for size in (assets // 10, assets)}
    packs = {size: write_pack(run.scratch / f"{size}.pak", size) for size in (entries // 10, entries)}
    jobs = [
        (f"`check`, {assets:,} assets", run.ours.check_arguments, projects, b"missing-file", 1 / PER_SCENE),
        (f"`assets`, {assets:,} assets", ("assets",), projects, b"/tile", 1),
        (f"`assets PACK`, {entries:,} entries", ("assets",), packs, b"/tile", 1),
    ]
    rows: list[Row] = []
    for title, arguments, inputs, word, share in jobs:
        commands = {size: [str(run.ours.program), *arguments, str(path)] for size, path in inputs.items()}
        results = [
            [measure(command, word, round(size * share)) for _ in range(run.starts)]
            for size, command in commands.items()
        ]
        for column, label in enumerate([title, f"{title}, peak MB"]):
            rows.append((label, [statistics.median(each[column] for each in result) for result in results]))
    print_table("Assets", ["A tenth", "All"], rows, base="a tenth")
