"""Times scenelens beside ruff and ty, and prints Markdown tables."""

import argparse
import math
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from . import assisting, cold, editing, emit, formatting, navigation, physics, scenes, syncing
from .tools import RUFF, TY, BenchmarkError, Tool, scenelens

REPOSITORY = Path(__file__).resolve().parents[1]
SIZES = [100, 1000, 10000]
PARTS = [form.folder for form in scenes.FORMS]
PARTS += ["cold", "format", "assist", "navigation", "emit", "physics", "sync"]
PEERS = {tool.name: tool for tool in (RUFF, TY)}

# One figure for each tool, ours first: a median with its 95th percentile, or a single number.
type Row = tuple[str, list[list[float] | float]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--binary", type=Path, help="the scenelens to time (default: make a release build)")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
    parser.add_argument("--nodes", nargs="+", type=int, choices=SIZES, default=SIZES, help="the scene sizes to edit")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="the peers to time, if any")
    parser.add_argument("--quick", action="store_true", help="fewer runs, and 100 scenes in the cold check")
    parser.add_argument("--write-scenes", type=Path, metavar="FOLDER", help="write the generated scenes and stop")
    return parser.parse_args()


def release_build() -> Path:
    subprocess.run(["cargo", "build", "--release", "--package", "scenelens"], cwd=REPOSITORY, check=True)
    return REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "scenelens"


def figure(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def print_table(title: str, tools: list[Tool], rows: list[Row]) -> None:
    header = ["", *(tool.name for tool in tools), *(f"{peer.name} / ours" for peer in tools[1:])]
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for label, results in rows:
        cells, medians = [label], []
        for result in results:
            if isinstance(result, list):
                medians.append(statistics.median(result))
                cells.append(f"{figure(medians[-1])} ({figure(sorted(result)[math.ceil(len(result) * 0.95) - 1])})")
            else:
                medians.append(result)
                cells.append(figure(result))
        blanks = ["-"] * (len(tools) - len(results))
        ratios = [f"{median / medians[0]:.1f}x" for median in medians[1:]]
        print(f"| {' | '.join(cells + blanks + ratios + blanks)} |", flush=True)


def compare_servers(tools: list[Tool], form: scenes.Form, nodes: int, scratch: Path, quick: bool) -> None:
    scene = scenes.write_scene(scratch, form, nodes)
    faults = editing.faults(form)
    general = [fault for fault in faults if fault.general]
    spawns, edits = (1, 10) if quick else (5, 30)
    results = [editing.measure(tool, scene, general if tool.name in PEERS else faults, spawns, edits) for tool in tools]

    rows: list[Row] = [("Spawn to diagnostics", [statistics.median(each.spawn_milliseconds) for each in results])]
    for fault in faults:
        timed = [each for each in results if fault in each.edit_milliseconds]
        rows.append((fault.title, [each.edit_milliseconds[fault] for each in timed]))
    for title, fault in [("one-character edits", editing.UNDEFINED_NAME), ("new lines", editing.NEW_LINE)]:
        rows.append((f"Resident MB after {title}", [each.megabytes[fault] for each in results]))
    print_table(f"{form.title}, {nodes:,} nodes, {scene.stat().st_size / 1000:,.0f} KB", tools, rows)


def compare_checks(tools: list[Tool], scratch: Path, quick: bool) -> None:
    count, runs = (100, 1) if quick else (scenes.BATCH_SCENES, 5)
    folders = {"Example games": cold.copy_examples(scratch), "Generated scenes": scenes.write_batch(scratch, count)}
    rows: list[Row] = []
    for title, folder in folders.items():
        sizes = [file.stat().st_size for file in folder.rglob("*.py")]
        label = f"{title}, {len(sizes):,} files, {sum(sizes) / 1e6:.1f} MB"
        rows.append((label, [statistics.median(cold.measure(tool, folder, runs)) for tool in tools]))
    print_table("Cold check", tools, rows)


def compare_formatting(tools: list[Tool], sizes: list[int], scratch: Path, quick: bool) -> None:
    formatters = [tool for tool in tools if tool is not TY]
    rows: list[Row] = []
    for nodes in sizes:
        scene = scenes.write_scene(scratch / "format", scenes.EMITTED, nodes)
        results = [formatting.measure(tool, scene, *((1, 10) if quick else (5, 30))) for tool in formatters]
        first: list[list[float] | float] = [statistics.median(each.first_milliseconds) for each in results]
        rows.append((f"{formatting.TITLE_FIRST}, {nodes:,} nodes", first))
        rows.append((f"{formatting.TITLE_EDITED}, {nodes:,} nodes", [each.edited_milliseconds for each in results]))
    print_table("Formatting", formatters, rows)


def compare_assistance(tools: list[Tool], nodes: int, scratch: Path, quick: bool) -> None:
    servers = [tool for tool in tools if tool is not RUFF]
    scene = scenes.write_scene(scratch, scenes.EMITTED, nodes)
    results = [assisting.measure(tool, scene, 5 if quick else 30) for tool in servers]
    rows: list[Row] = [
        (scenario.title, [each[scenario] for each in results if scenario in each]) for scenario in assisting.SCENARIOS
    ]
    print_table(f"Completion and hover after an edit, {nodes:,} nodes", servers, rows)


def compare_physics(tools: list[Tool], scratch: Path, quick: bool) -> None:
    scene, heap = physics.write_scene(scratch / "floor", 4.0), physics.write_scene(scratch / "heap", 0.0)
    # A peer reports no overlap, so it is timed on a fault in the same argument.
    faults = [editing.UNDEFINED_NAME if tool.name in PEERS else physics.MOVE for tool in tools]
    edits = [
        editing.measure(tool, scene, [fault], 1, 10 if quick else 30).edit_milliseconds[fault]
        for tool, fault in zip(tools, faults, strict=True)
    ]
    checks = [cold.measure(tool, heap.parent, 1 if quick else 5) for tool in tools]
    rows: list[Row] = [(physics.MOVE.title, [*edits]), ("Cold check, all at one point", [*checks])]
    print_table(f"Physics, {physics.BODIES:,} bodies", tools, rows)


def compare_syncs(tool: Tool, sizes: list[int], scratch: Path, quick: bool) -> None:
    rows: list[Row] = [
        (f"{nodes:,} nodes", syncing.measure(tool, scratch, nodes, 3 if quick else 10, with_engine=not quick))
        for nodes in sizes
    ]
    print_table("Sync of one change", [tool, Tool("plan_save", Path(), ())], rows)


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
    print(f"{versions}, on {platform.system()} {platform.machine()} with {os.process_cpu_count()} cores.")
    print("Times are median milliseconds. Each edit is timed to its diagnostics, with the 95th percentile in brackets.")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        for form in scenes.FORMS:
            if form.folder in arguments.only:
                for nodes in arguments.nodes:
                    compare_servers(tools, form, nodes, scratch, arguments.quick)
        if "cold" in arguments.only:
            compare_checks(tools, scratch, arguments.quick)
        if "format" in arguments.only:
            compare_formatting(tools, arguments.nodes, scratch, arguments.quick)
        if "assist" in arguments.only:
            for nodes in arguments.nodes:
                compare_assistance(tools, nodes, scratch, arguments.quick)
        if "navigation" in arguments.only:
            rows = navigation.measure(tools[0], scratch, arguments.quick)
            print_table("Navigation in a large workspace", tools[:1], rows)
        if "physics" in arguments.only:
            compare_physics(tools, scratch, arguments.quick)
        if "emit" in arguments.only:
            times = emit.measure(tools[0], scratch, 3 if arguments.quick else 21)
            print_table("Emit", [tools[0], Tool("emit_scene", Path(), ())], [(f"{emit.NODES:,} nodes", list(times))])
        if "sync" in arguments.only:
            compare_syncs(tools[0], arguments.nodes, scratch, arguments.quick)


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
