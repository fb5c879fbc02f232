"""Times from a change on disk to the finding that it causes, with a client that watches nothing."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .assets import HEADER
from .client import Client, notification
from .tables import Result, Row, print_table
from .tools import BenchmarkError, Run, Tool

ASSETS_IN_A_FOLDER = 500


def write_game(folder: Path, assets: int) -> list[Path]:
    """One scene that uses an asset of each folder. The last asset is among those."""
    paths = [folder / f"art/set{index // ASSETS_IN_A_FOLDER}/tile{index}.png" for index in range(assets)]
    used = paths[ASSETS_IN_A_FOLDER - 1 :: ASSETS_IN_A_FOLDER]
    for path in used:
        path.parent.mkdir(parents=True)
    for path in paths:
        path.touch()
    sprites = (f'Sprite2D(name="{path.stem}", texture="{path.relative_to(folder).as_posix()}")' for path in used)
    (folder / "level.py").write_text(HEADER + "".join(f"        self.add_child({it})\n" for it in sprites))
    (folder / "simvx.toml").write_text('main = "level.py"\n')
    return paths


def until(client: Client, uri: str, findings: int, change: Callable[[], object]) -> float:
    """The milliseconds from the end of a change until so many findings are pushed."""
    change()
    start = time.perf_counter()
    while True:
        message = client.receive()
        if message.get("method") == "textDocument/publishDiagnostics" and message["params"]["uri"] == uri:
            serious = [it for it in message["params"]["diagnostics"] if it["severity"] <= 2]
            if len(serious) == findings:
                return (time.perf_counter() - start) * 1000


def processor_ticks(client: Client) -> int:
    fields = Path(f"/proc/{client.process.pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def rename_all(paths: list[Path], old: str, new: str) -> None:
    for path in paths:
        path.with_suffix(old).rename(path.with_suffix(new))


def measure(tool: Tool, folder: Path, assets: int, runs: int) -> dict[str, Result]:
    paths = write_game(folder, assets)
    scene, asset, burst = folder / "level.py", paths[-1], paths[-assets // 10 :]
    document = {"uri": scene.as_uri(), "languageId": "python", "version": 1, "text": scene.read_text()}
    client = Client(tool, folder, capabilities={})
    wait = partial(until, client, scene.as_uri())
    elsewhere = folder / "art" / asset.name
    changes: dict[str, tuple[int, Callable[[], object]]] = {
        "Delete an asset": (1, asset.unlink),
        "Restore it": (0, asset.touch),
        "Move it": (1, lambda: asset.rename(elsewhere)),
        "Move it back": (0, lambda: elsewhere.rename(asset)),
        "Rename a tenth of the assets": (len(burst) // ASSETS_IN_A_FOLDER, lambda: rename_all(burst, ".png", ".jpg")),
        "Rename them back": (0, lambda: rename_all(burst, ".jpg", ".png")),
    }
    times: dict[str, list[float]] = {title: [] for title in changes}
    try:
        wait(0, lambda: client.send(notification("textDocument/didOpen", {"textDocument": document})))
        for _ in range(runs):
            for title, (findings, change) in changes.items():
                time.sleep(0.1)
                times[title].append(wait(findings, change))
        time.sleep(2)
        before = processor_ticks(client)
        time.sleep(2)
        idle = (processor_ticks(client) - before) * 1000 / os.sysconf("SC_CLK_TCK")
        if client.process.poll() is not None:
            raise BenchmarkError(f"{tool.name} ended")
        figures: dict[str, Result] = {**times, "Resident MB": client.resident_megabytes()}
    finally:
        client.close()
    return figures | {"Processor time in 2 idle seconds": idle}


def report(run: Run) -> None:
    sizes = [5_000] if run.quick else [5_000, 50_000]
    results = [measure(run.ours, run.scratch / f"watched{size}", size, run.starts) for size in sizes]
    rows: list[Row] = [(title, [each[title] for each in results]) for title in results[0]]
    print_table("From a change on disk to its finding", [f"{size:,} assets" for size in sizes], rows, base="5,000")
