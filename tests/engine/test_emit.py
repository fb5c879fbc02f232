"""`scenelens emit` gives the engine's bytes or a named refusal, never other bytes."""

import difflib
import os
import re
import subprocess
from collections import Counter

import emitting
import sandbox
from emitting import Emission
from product import REPOSITORY

TREES = int(os.environ.get("SCENELENS_TREES", "1064"))
FIXTURES = REPOSITORY / "fixtures" / "emit"
NAMED_REFUSAL = re.compile(r"error: .+:\d+:\d+: .+")


def compare(scenelens, expected: Emission) -> tuple[str, str]:
    """`exact`, `refused` or `wrong`, with the details."""
    command = [scenelens.binary, "emit", expected.file, "--class", expected.class_name, "--keep-going"]
    result = subprocess.run(command, capture_output=True, timeout=300)
    ours, errors = result.stdout.decode(), result.stderr.decode()
    if ours == expected.text and result.returncode == (0 if expected.is_whole else 1):
        return "exact", ""
    if not ours and result.returncode == 1 and all(map(NAMED_REFUSAL.fullmatch, errors.splitlines() or [""])):
        return "refused", errors.splitlines()[0]
    changes = difflib.unified_diff(expected.text.split("\n"), ours.split("\n"), n=0, lineterm="")
    return "wrong", "\n".join([f"{expected.file} {expected.class_name}: {errors}", *list(changes)[2:14]])


def test_random_trees(scenelens, report, tmp_path):
    batches = [range(start, min(start + 152, TREES)) for start in range(0, TREES, 152)]
    made = sandbox.in_parallel(lambda seeds: sandbox.isolated(emitting.random_trees, tmp_path, seeds), batches)
    trees = [tree for outcome in made for tree in outcome.unwrap()]
    files = [(name, emission) for name, emissions in trees for emission in emissions]
    results = sandbox.in_parallel(lambda file: compare(scenelens, file[1]), files)
    verdicts = Counter(verdict for verdict, _ in results)
    inexact = {name for (name, _), (verdict, _) in zip(files, results, strict=True) if verdict != "exact"}
    classes = {name for name, _ in trees}

    report.figure(f"emit, {len(trees):,} random trees in {len(files):,} spellings: {dict(verdicts)}")
    report.figure(f"emit, classes that are always exact: {len(classes - inexact)} of {len(classes)}")
    report.require_none("emit-wrong", [details for verdict, details in results if verdict == "wrong"])
    refusals = [details for verdict, details in results if verdict == "refused"]
    report.require(len(classes - inexact) >= 135, "emit-refused", [" ".join(sorted(inexact)), *refusals])
    assert len(trees) >= 0.94 * TREES
    assert len(files) >= 2.5 * len(trees)


def require_no_other_bytes(scenelens, report, label: str, emissions: list[Emission]) -> float:
    """The share that is exact."""
    results = sandbox.in_parallel(lambda emission: compare(scenelens, emission), emissions)
    exact = report.share(f"emit, {label} that are exact", results.count(("exact", "")), len(results))
    name = f"emit-{label.split()[0]}"
    report.listing(f"{name}-refused", [details for verdict, details in results if verdict == "refused"])
    report.require_none(f"{name}-wrong", [details for verdict, details in results if verdict == "wrong"])
    return exact


def test_parameters_and_assignments(scenelens, report, tmp_path):
    emissions = sandbox.isolated(emitting.changed_nodes, tmp_path).unwrap()
    assert require_no_other_bytes(scenelens, report, "changed nodes", emissions) >= 0.8


def test_examples(scenelens, examples, recording, report):
    files = sorted({file for file, _ in recording.trees})
    made = sandbox.in_parallel(lambda file: sandbox.isolated(emitting.emit_classes, examples / file, seconds=60), files)
    emissions = [emission for outcome in made for emission in outcome.value or []]
    assert require_no_other_bytes(scenelens, report, "example classes", emissions) >= 0.7


def test_the_recorded_answers_are_the_engines(tmp_path):
    """`cargo test` holds scenelens to these files. Set SCENELENS_RECORD to write them again."""
    for name, text in sandbox.isolated(emitting.recording, tmp_path).unwrap().items():
        if os.environ.get("SCENELENS_RECORD"):
            (FIXTURES / name).write_text(text, encoding="utf-8")
        assert (FIXTURES / name).read_text(encoding="utf-8") == text, name
