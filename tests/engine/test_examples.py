"""Findings on the engine's examples: none is false, and a planted mistake is caught."""

import ast
import importlib
import json
import keyword
import random
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pytest

import engine
import games
import sandbox
from product import Finding
from recorder import EngineCall

CONFIRMED = Path(__file__).with_name("confirmed.json")
RAISING_CALLS = ("bad-enum", "duplicate-kwarg", "shape-arguments", "unknown-kwarg", "wrong-type")
# Under the cap on one rule's findings in one file.
MISTAKES_PER_FILE = 10


def replay(folder: Path, finding: Finding) -> str:
    """Make the reported call with only the reported keyword, and return what the engine did wrong with it."""
    module = games.import_example(folder, finding.file)
    line = (folder / finding.file).read_text(encoding="utf-8").split("\n")[finding.row - 1]
    position = (finding.row, len(line[: finding.column - 1].encode()))
    reported = [
        (call, argument, visible)
        for call, visible in games.calls_in(module)
        for argument in call.keywords
        if (argument.lineno, argument.col_offset) <= position < (argument.end_lineno, argument.end_col_offset)
        and isinstance(games.callee(call, visible), type)
    ]
    assert reported, "not on a keyword in a call to a class"
    call, argument, visible = reported[-1]
    cls = games.callee(call, visible)
    if finding.code in ("duplicate-kwarg", "unknown-kwarg"):
        assert not engine.accepts(cls, argument.arg), "the engine accepts the keyword"
        return f"{cls.__name__} refuses {argument.arg}"

    value = eval(ast.unparse(argument.value), visible)
    if finding.code == "range-clamped":
        node = engine.construct(cls, **{argument.arg: value})
        assert engine.was_clamped(node, argument.arg, value), "the engine keeps the value"
        return f"{value} became {getattr(node, argument.arg)}"

    assert finding.code in RAISING_CALLS, "this rule cannot be replayed"
    engine.construct(cls)
    try:
        engine.construct(cls, **{argument.arg: value})
    except (TypeError, ValueError) as error:
        return sandbox.describe(error)
    raise AssertionError("the engine accepts the value")


def run_probe(folder: Path, file: str, probe: list[str]) -> str:
    tree = ast.parse("\n".join(probe))
    assert any(isinstance(node, ast.Assert) for node in ast.walk(tree)), "the probe asserts nothing"
    exec(compile(tree, "<probe>", "exec"), dict(vars(games.import_example(folder, file))))
    return "its probe holds"


def test_every_finding_is_confirmed(scenelens, examples, report):
    entries = json.loads(CONFIRMED.read_text(encoding="utf-8"))
    probes = {(entry["file"], entry["code"], entry["row"]): entry["probe"] for entry in entries}
    findings = scenelens.check(examples)

    def confirm(finding: Finding) -> sandbox.Outcome:
        if probe := probes.get((finding.file, finding.code, finding.row)):
            return sandbox.isolated(run_probe, examples, finding.file, probe)
        return sandbox.isolated(replay, examples, finding)

    outcomes = list(zip(findings, sandbox.in_parallel(confirm, findings), strict=True))
    confirmed = [f"{finding}  [{outcome.value}]" for finding, outcome in outcomes if not outcome.error]
    unconfirmed = [f"{finding}  [{outcome.error}]" for finding, outcome in outcomes if outcome.error]
    stale = probes.keys() - {(finding.file, finding.code, finding.row) for finding in findings}
    report.figure(f"examples, errors and warnings: {len(findings)}, of which the engine confirms {len(confirmed)}")
    report.listing("examples-confirmed", confirmed)
    report.require_none("examples-unconfirmed", unconfirmed + [f"no longer reported: {key}" for key in sorted(stale)])


@pytest.mark.parametrize(
    ("code", "wrong", "right"),
    [
        ("unknown-kwarg", "Timer(duraton=2)", "Timer(duration=2)"),
        ("range-clamped", "Timer(duration=LONG)", "Timer(duration=SHORT)"),
        ("wrong-type", "Timer(duration='2')", "Timer(duration=2)"),
        ("shape-arguments", "SphereShape3D(radius=0)", "SphereShape3D(radius=1)"),
    ],
)
def test_replay_tells_a_true_finding_from_a_false_one(code, wrong, right, tmp_path):
    header = "from simvx.core import SphereShape3D, Timer\nLONG, SHORT = 9999, 9\n"
    (tmp_path / "game.py").write_text(f"{header}def build():\n    {wrong}\n    {right}\n")
    column = len("    ") + wrong.index("(") + 2
    true, false = (Finding("game.py", row, column, code, "error", "") for row in (4, 5))
    assert sandbox.isolated(replay, tmp_path, true).error is None
    assert "the engine" in sandbox.isolated(replay, tmp_path, false).error


def choose_misspellings(calls: list[EngineCall]) -> list[tuple[str | None, str]]:
    """For each call, the keyword to replace (None to add one) and a misspelling that the engine refuses."""
    chance = random.Random(1)
    chosen = []
    for each in calls:
        cls = getattr(importlib.import_module(each.module), each.class_name)
        written = [argument.arg for argument in each.call.keywords if argument.arg]
        while True:
            word = chance.choice(written or list(cls.get_properties()))
            slip = engine.misspell(word, chance)
            if slip not in written and not keyword.iskeyword(slip) and not engine.accepts(cls, slip):
                break
        chosen.append((word if written else None, slip))
    return chosen


def plant(source: bytes, mistakes: list[tuple[ast.Call, str | None, str]]) -> bytes:
    """Write misspelt keywords into calls, moving no line."""
    starts = [0]
    for line in source.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))
    edits = []
    for call, replaced, slip in mistakes:
        if replaced:
            argument = next(argument for argument in call.keywords if argument.arg == replaced)
            edits.append((starts[argument.lineno - 1] + argument.col_offset, len(replaced), slip))
            continue
        closing = starts[call.end_lineno - 1] + call.end_col_offset - 1
        opened = source[starts[call.lineno - 1] + call.col_offset : closing].decode()
        added = f"{slip}=1"
        with suppress(SyntaxError):
            ast.parse(f"({opened}, {added}))")
            added = f", {added}"
        edits.append((closing, 0, added))
    for start, length, text in sorted(edits, reverse=True):
        source = source[:start] + text.encode() + source[start + length :]
    ast.parse(source)
    return source


def test_a_misspelt_keyword_is_caught(scenelens, recording, report, tmp_path):
    examples = games.copy_examples(tmp_path)
    misspellings = sandbox.isolated(choose_misspellings, recording.calls).unwrap()
    by_file = defaultdict(list)
    for each, (replaced, slip) in zip(recording.calls, misspellings, strict=True):
        by_file[each.file].append((each.call, replaced, slip))
    originals = {file: (examples / file).read_bytes() for file in by_file}

    missed = []
    for first in range(0, max(map(len, by_file.values())), MISTAKES_PER_FILE):
        batches = {file: mistakes[first : first + MISTAKES_PER_FILE] for file, mistakes in by_file.items()}
        for file, batch in batches.items():
            (examples / file).write_bytes(plant(originals[file], batch) if batch else originals[file])
        named = defaultdict(set)
        for finding in scenelens.check(examples):
            if finding.code == "unknown-kwarg":
                named[finding.file, finding.row].update(re.findall(r"\w+", finding.message))
        for file, batch in batches.items():
            for call, _, slip in batch:
                if not any(slip in named[file, row] for row in range(call.lineno, call.end_lineno + 1)):
                    missed.append(f"{file}:{call.lineno} {ast.unparse(call.func)}({slip}=…)")

    total = len(recording.calls)
    caught = report.share("examples, misspelt keywords caught", total - len(missed), total)
    report.require(caught >= 0.95, "misspellings-missed", sorted(missed))
