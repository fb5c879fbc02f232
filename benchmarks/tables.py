"""Markdown tables, ready for `docs/performance.md`."""

import math
import statistics
from collections.abc import Sequence

# Several runs, shown as their median and 95th percentile; or one number; or nothing, where a tool has no such answer.
type Result = list[float] | float | None
# One result for each tool, ours first. Missing ones at the end are blank.
type Row = tuple[str, Sequence[Result]]


def figure(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def middle(result: Result) -> float | None:
    return statistics.median(result) if isinstance(result, list) else result


def cell(result: Result) -> str:
    if isinstance(result, list):
        return f"{figure(statistics.median(result))} ({figure(sorted(result)[math.ceil(len(result) * 0.95) - 1])})"
    return "-" if result is None else figure(result)


def print_table(title: str, columns: Sequence[str], rows: Sequence[Row], base: str = "ours") -> None:
    """Each column after the first also gets its ratio to the first, which the heading calls `base`."""
    header = ["", *columns, *(f"{column} / {base}" for column in columns[1:])]
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for label, given in rows:
        results = [*given, *[None] * (len(columns) - len(given))]
        first, *others = map(middle, results)
        ratios = [f"{other / first:.1f}x" if first and other else "-" for other in others]
        print(f"| {' | '.join([label, *map(cell, results), *ratios])} |", flush=True)
