"""Times scenelens beside ruff and ty, and prints Markdown tables."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import (
    assets,
    assisting,
    cold,
    commands,
    editing,
    emit,
    formatting,
    limits,
    linking,
    navigation,
    physics,
    requests,
    scaling,
    scenes,
    stage,
    syncing,
    watching,
    workspace,
)
from .tools import RUFF, TY, BenchmarkError, Run, scenelens

REPOSITORY = Path(__file__).resolve().parents[1]
SIZES = [100, 1000, 10000]
PEERS = {tool.name: tool for tool in (RUFF, TY)}
# Each prints its tables.
PARTS: dict[str, Callable[[Run], None]] = {
    **{form.folder: partial(editing.report, form) for form in scenes.FORMS},
    "format": formatting.report,
    "assist": assisting.report,
    "requests": requests.report,
    "workspace": workspace.report,
    "navigation": navigation.report,
    "physics": physics.report,
    "assets": assets.report,
    "cold": cold.report,
    "commands": commands.report,
    "emit": emit.report,
    "sync": syncing.report,
    "linking": linking.report,
    "stage": stage.report,
    "watching": watching.report,
    "scaling": scaling.report,
    "limits": limits.report,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--binary", type=Path, help="the scenelens to time (default: make a release build)")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    parser.add_argument("--nodes", nargs="+", type=int, choices=SIZES, default=SIZES, help="the scene sizes to edit")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="the peers to time, if any")
    parser.add_argument("--quick", action="store_true", help="fewer runs, and small workspaces")
    parser.add_argument("--write-scenes", type=Path, metavar="FOLDER", help="write the generated scenes and stop")
    return parser.parse_args()


def release_build() -> Path:
    subprocess.run(["cargo", "build", "--release", "--package", "scenelens"], cwd=REPOSITORY, check=True)
    return REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "scenelens"


def main() -> None:
    arguments = parse_arguments()
    if arguments.write_scenes:
        for form in scenes.FORMS:
            for nodes in arguments.nodes:
                print(scenes.write_scene(arguments.write_scenes, form, nodes))
        print(scenes.write_batch(arguments.write_scenes, scenes.BATCH_SCENES))
        return

    binary = arguments.binary or release_build()
    tools = [scenelens(binary.resolve()), *(PEERS[name] for name in arguments.peers)]
    versions = ", ".join(tool.version() for tool in tools)
    print(f"With {versions}, on {platform.system()} {platform.machine()} with {os.process_cpu_count()} cores.")
    print("Times are median milliseconds, with the 95th percentile in brackets.")
    with tempfile.TemporaryDirectory() as folder:
        run = Run(tools, arguments.nodes, Path(folder).resolve(), arguments.quick)
        for part in arguments.only:
            PARTS[part](run)


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
