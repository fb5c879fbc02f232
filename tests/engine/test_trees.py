"""`scenelens tree` against the trees that the examples really build."""

import enum
import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import simvx.core

import engine
import recorder
import sandbox
from product import REPOSITORY
from recorder import RealNode

VALUE_NAMES = {"__builtins__": {"float": float}} | {
    name: value
    for name, value in vars(simvx.core).items()
    if name in ("Quat", "Vec2", "Vec3") or isinstance(value, enum.EnumType)
}


@dataclass
class Comparison:
    """How often each claim was made, and each time that it was wrong."""

    totals: Counter[str] = field(default_factory=Counter)
    wrong: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def count(self, claim: str, holds: bool, otherwise: str) -> None:
        self.totals[claim] += 1
        if not holds:
            self.wrong[claim].append(otherwise)

    def share(self, report, claim: str, label: str) -> tuple[float, list[str]]:
        share = report.share(f"trees, {label}", self.totals[claim] - len(self.wrong[claim]), self.totals[claim])
        lines = [f"{count:3}x {line}" for line, count in Counter(self.wrong[claim]).most_common()]
        report.listing(f"trees-{claim}", lines)
        return share, lines


@functools.cache
def read_value(spelling: str | None):
    """The plain value of one of our Python spellings; opaque when it is unknown or names the game's own types."""
    try:
        return engine.plain(eval(spelling, dict(VALUE_NAMES)))
    except Exception:
        return engine.OPAQUE


def comparable_values(ours: dict, real: RealNode) -> dict[str, tuple[object, object]]:
    """Each property whose value both sides can state, with ours and the engine's."""
    both = {}
    for name, spelling in {each["name"]: each["value"] for each in ours["values"]}.items():
        given, stored = read_value(spelling), real.values.get(name, engine.OPAQUE)
        if engine.OPAQUE not in repr((given, stored)):
            # We show a colour or position as it is written, and the engine pads it.
            padded = isinstance(given, list) and isinstance(stored, list) and 2 <= len(given) == len(stored) - 1 <= 3
            both[name] = given, stored[:-1] if padded else stored
    return both


def wrong_values(ours: dict, real: RealNode) -> set[str]:
    return {name for name, both in comparable_values(ours, real).items() if not engine.same(*both, 1e-6)}


def agrees(ours: dict, real: RealNode) -> bool:
    return ours["name"] in (None, real.name) and ours["type"] in (None, real.type)


def pair(our_children: list[dict], real_children: list[RealNode]) -> dict[int, RealNode]:
    """Give each of our nodes, by index, a real one of its own. The nodes that we know best choose first."""
    pairs = {}
    free = list(real_children)

    def vagueness(index: int) -> tuple[bool, ...]:
        ours = our_children[index]
        return not ours["certain"], ours["type"] is None, ours["name"] is None

    def distance(ours: dict, real: RealNode) -> tuple[int, ...]:
        """Tells namesakes apart; a tie goes to the earlier."""
        missing = Counter(child["type"] for child in ours["children"]) - Counter(each.type for each in real.children)
        same_row = real.added_at and f"{ours['filename']}:{ours['location']['row']}".endswith(f"/{real.added_at}")
        return not same_row, real.added_at is None, len(wrong_values(ours, real)), missing.total()

    for fits in (agrees, lambda ours, real: ours["type"] == real.type):
        for index in sorted(set(range(len(our_children))) - pairs.keys(), key=lambda each: (vagueness(each), each)):
            ours = our_children[index]
            candidates = [at for at, real in enumerate(free) if fits(ours, real)]
            if candidates:
                pairs[index] = free.pop(min(candidates, key=lambda at: distance(ours, free[at])))
    return pairs


def compare_claims(
    comparison: Comparison, scene: str, ours: dict, real: RealNode, path: str = ""
) -> Iterator[tuple[RealNode, dict]]:
    """Count what we say of a matched node and its children. Yields each real node with our match for it."""
    yield real, ours
    where = f"{scene} {path or '/'}"
    wrong = wrong_values(ours, real)
    for name, (given, stored) in comparable_values(ours, real).items():
        comparison.count("values", name not in wrong, f"{where} {name}: ours {given!r}, engine {stored!r}")

    pairs = pair(ours["children"], real.children)
    if ours["complete"]:
        matched = set(map(id, pairs.values()))
        others = {
            f"{each.type} from {each.added_at or 'the engine'}" for each in real.children if id(each) not in matched
        }
        comparison.count("complete", not others, f"{where} also has {', '.join(sorted(others)[:3])}")
    for index, child in enumerate(ours["children"]):
        match = pairs.get(index)
        if child["certain"]:
            instead = f"is named {match.name!r}" if match else "does not exist"
            place = f"{Path(child['filename']).name}:{child['location']['row']}"
            exists = match is not None and agrees(child, match)
            comparison.count("certain", exists, f"{where}: {child['type']} {child['name']!r} ({place}) {instead}")
        if match:
            yield from compare_claims(comparison, scene, child, match, f"{path}/{match.name}")


def compare_coverage(comparison: Comparison, scene: str, real: RealNode, matches: dict[int, dict], sure: bool) -> None:
    """`sure`: every node from the root to this one was added outside any loop or condition."""
    for child in real.children:
        if child.unconditional:
            ours = matches.get(id(child))
            found = ours is not None and ours["type"] == child.type
            why = "type unknown" if ours else "absent" if id(real) in matches else "parent absent"
            line = f"{child.added_at} {child.type}: {why} in {scene}"
            comparison.count("found-anywhere", found, line)
            if sure:
                comparison.count("found", found, line)
                named = found and ours["name"] == child.name
                comparison.count("named", named, f"{child.added_at} {child.type} {child.name!r} in {scene}")
        compare_coverage(comparison, scene, child, matches, sure and child.unconditional)


@pytest.fixture(scope="module")
def comparison(scenelens, examples, recording) -> Comparison:
    def our_tree(scene: tuple[str, str]) -> dict | str:
        file, class_name = scene
        try:
            return scenelens.json("tree", examples / file, "--class", class_name)
        except AssertionError as error:
            return str(error).replace(f"{examples}/", "").splitlines()[0]

    comparison = Comparison()
    trees = sandbox.in_parallel(our_tree, recording.trees)
    for ((file, class_name), real), ours in zip(recording.trees.items(), trees, strict=True):
        scene = f"{file} {class_name}"
        refused = isinstance(ours, str)
        comparison.count("read", not refused, ours)
        matches = {} if refused else {id(node): match for node, match in compare_claims(comparison, scene, ours, real)}
        compare_coverage(comparison, scene, real, matches, sure=True)
    return comparison


def test_the_examples_build(recording, report):
    """A broken environment must not shrink the comparison unseen."""
    with_children = sum(bool(root.children) for root in recording.trees.values())
    report.figure(f"trees, example classes built: {len(recording.trees)}, of which {with_children} have children")
    report.require(with_children >= 300, "trees-not-built", recording.unimportable + recording.unbuildable)


def test_each_class_has_a_tree(comparison, report):
    _, lines = comparison.share(report, "read", "classes that get a tree")
    report.require_none("trees-read", lines)


def test_certain_nodes_exist(comparison, report):
    share, lines = comparison.share(report, "certain", "certain nodes that exist")
    comparison.share(report, "complete", "complete nodes with no other children")
    comparison.share(report, "values", "known values equal to the engine's")
    report.require(share >= 0.99, "trees-certain", lines)


def test_unconditional_nodes_are_found(comparison, report):
    share, lines = comparison.share(report, "found", "unconditional nodes found")
    comparison.share(report, "named", "the same, with the right name too")
    comparison.share(report, "found-anywhere", "the same, counting those under a conditional or engine-made node")
    report.require(share >= 0.95, "trees-found", lines)


def test_each_claim_in_the_written_cases_holds(scenelens, tmp_path):
    """The expected trees in fixtures/trees are ours, so the engine must vouch for them."""
    comparison = Comparison()
    pages = sorted((REPOSITORY / "fixtures" / "trees").glob("[a-z]*.md"))
    sections = [section for page in pages for section in page.read_text(encoding="utf-8").split("\n## ")[1:]]
    for number, section in enumerate(sections):
        title, folder = section.splitlines()[0], tmp_path / f"case{number}"
        folder.mkdir()
        for name, text in re.findall(r"^```python ?(.*?)\n(.*?)^```", section, re.DOTALL | re.MULTILINE):
            (folder / (name or "scene.py")).write_text(text, encoding="utf-8")
        outcome = sandbox.isolated(recorder.build, folder, "scene.py", "Main")
        assert not outcome.error, title
        ours = scenelens.json("tree", folder / "scene.py", "--class", "Main")
        list(compare_claims(comparison, title, ours, outcome.value))
    assert comparison.totals["certain"] > 50
    assert not comparison.wrong
