"""Seeded random statements, given to scenelens and to the engine: what we report, the engine must do."""

import enum
import inspect
import itertools
import math
import random
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
import simvx.core

import engine
import games
import sandbox

# Under the cap on one rule's findings in one file.
TRIALS_PER_FILE = 10
# Misses are allowed, but a checker that says next to nothing must not pass.
LEAST_RECALL = 0.5
IMPORTS = "from simvx.core import *\n"

NUMBERS = ["0", "1", "-1", "7", "0.0", "-0.0", "0.5", "1e-09", "-2.5", "100000", "1e12", "-1e12", "2**40"]
ODD_NUMBERS = ["True", "False", "None", 'float("inf")', 'float("nan")']
STRINGS = ['""', '"5"', '"red"', '"center"', '"centre"', '"#ff8800"', 'b"raw"']
SEQUENCES = [
    *("()", "(1,)", "(1, 2)", "(0, 0)", "(1.0, -2.0)", "(1, 2, 3)", "(1, 0, 1)", "(0.1, 0.2, 0.3, 1.0)"),
    *("(0.1, 0.2, 0.3, 0.5)", "(1, 2, 3, 4, 5)", '("a", "b")', '(1, "b", 3)', '("1", "2", "3")', "(None, None, None)"),
    *("[]", "[1, 2]", "[1, 2, 3]", "{}", '{"a": 1}', "Vec2(1, 2)", "Vec2(0, 1)", "Vec3(1, 2, 3)", "Vec3(1, -1, 1)"),
    "Quat()",
]
LITERALS = NUMBERS + ODD_NUMBERS + STRINGS + SEQUENCES
SHAPES = [
    *("BoxShape3D", "CapsuleShape3D", "CylinderShape3D", "SphereShape3D"),
    *("CapsuleShape2D", "CircleShape2D", "RectangleShape2D", "SegmentShape2D"),
]
SUBCLASS_BASES = ["Node", "Node2D", "Node3D", "Timer", "Label", "Sprite2D"]
SUBCLASS_SIGNATURES = [
    *("", "**kwargs", "*args, **kwargs", "power", "power=1", "power, **kwargs", "power=1, **kwargs"),
    *("*, power, **kwargs", "power=1, /, **kwargs", "power=1, visible=True, **kwargs", 'name="Own", **kwargs'),
]
SUBCLASS_KEYWORDS = {"name": '"Given"', "visible": "False", "power": "2", "armour": "3", "powr": "2"}


@dataclass(frozen=True)
class Trial:
    """Statements that bind `built`, after any definitions that they need."""

    body: str
    definitions: str = ""
    # The property that is set, and the source of its value.
    setting: tuple[str, str] | None = None

    def source(self, number: int) -> str:
        body = textwrap.indent(f"{self.body}\nreturn built", "    ")
        return f"{self.definitions}def trial_{number}():\n{body}\n"


def buildable_classes() -> list[type]:
    """The node classes that need no arguments, so that a trial can fail only by its own."""
    classes = engine.node_classes().values()
    return [cls for cls in classes if not inspect.isabstract(cls) and not engine.required_arguments(cls)]


def near_values(declared) -> list[str]:
    """Literals at and around the edges of what a property allows."""
    allowed = list(declared.enum or ())
    if isinstance(coerce := getattr(declared, "coerce", None), enum.EnumType):
        allowed += [each for member in coerce for each in (member.value, member.name)]
    for end in declared.range or ():
        allowed += [end, end - 1, end + 1, end * 1.001]
    return [repr(engine.plain(value)) for value in allowed if value not in (math.inf, -math.inf)]


def value_trials(chance: random.Random) -> Iterator[Trial]:
    # By declaration, or the properties that every control inherits would crowd out the rest.
    owners = {}
    for cls in buildable_classes():
        for declared in cls.get_properties().values():
            owners.setdefault(declared, []).append(cls.__name__)
    declarations = list(owners)
    while True:
        declared = chance.choice(declarations)
        owner = chance.choice(owners[declared])
        value = chance.choice(chance.choice([near_values(declared) or LITERALS, LITERALS]))
        forms = (f"built = {owner}({declared.name}={value})", f"built = {owner}()\nbuilt.{declared.name} = {value}")
        yield Trial(chance.choice(forms), setting=(declared.name, value))


def shape_trials(chance: random.Random) -> Iterator[Trial]:
    while True:
        shape = chance.choice(SHAPES)
        parameters = list(inspect.signature(getattr(simvx.core, shape)).parameters.values())
        by_position = chance.randint(0, len(parameters))
        arguments = []
        for index, parameter in enumerate(parameters):
            fitting = SEQUENCES if isinstance(parameter.default, tuple) else NUMBERS
            value = chance.choice(chance.choice([fitting, fitting, LITERALS, [repr(parameter.default)]]))
            if index < by_position:
                arguments.append(value)
            elif chance.random() < 0.7:
                arguments.append(f"{parameter.name}={value}")
        if chance.random() < 0.1:
            arguments.append(f"{chance.choice(['size', 'extents', 'length'])}=1.0")
        yield Trial(f"built = {shape}({', '.join(arguments)})")


def binding_trials(chance: random.Random) -> Iterator[Trial]:
    classes = buildable_classes()
    while True:
        cls = chance.choice(classes)
        usual = {name: engine.plain(value) for name, value in engine.usual_arguments(cls).items()}
        spelt = {name: repr(tuple(value) if isinstance(value, list) else value) for name, value in usual.items()}
        spelt = {name: text for name, text in spelt.items() if engine.OPAQUE not in text and "inf" not in text}
        parameters = [name for name in inspect.signature(cls).parameters if name in spelt]
        by_position = [spelt[name] for name in parameters[: chance.randint(0, len(parameters))]]
        if chance.random() < 0.1:
            by_position.append('"extra"')
        keywords = {}
        for _ in range(chance.randint(0, 2)):
            name = chance.choice(chance.choice([parameters or ["name"], list(spelt)]))
            keywords[engine.misspell(name, chance) + "_" if chance.random() < 0.15 else name] = spelt[name]
        arguments = [*by_position, *(f"{name}={value}" for name, value in keywords.items())]
        yield Trial(f"built = {cls.__name__}({', '.join(arguments)})")


def subclass_trials(chance: random.Random) -> Iterator[Trial]:
    for number in itertools.count():
        base, signature = chance.choice(SUBCLASS_BASES), chance.choice(SUBCLASS_SIGNATURES)
        bodies = ["self.ready_for = 1", "super().__init__()", 'super().__init__(name="Fixed")']
        if "**kwargs" in signature:
            bodies += [
                "super().__init__(**kwargs)",
                "super().__init__(visible=True, **kwargs)",
                'self.power = kwargs.pop("power", 0)\n        super().__init__(**kwargs)',
                'kwargs.setdefault("name", "Own")\n        super().__init__(**kwargs)',
                'super().__init__(**{"visible": True, **kwargs})',
            ]
        definitions = (
            f"class Own{number}({base}):\n    armour = Property(1)\n"
            f"    def __init__(self, {signature}):\n        {chance.choice(bodies)}\n"
        )
        keywords = chance.sample(list(SUBCLASS_KEYWORDS.items()), chance.randint(0, 2))
        arguments = ['"First"'] * chance.choice([0, 0, 0, 1, 2]) + [f"{name}={value}" for name, value in keywords]
        yield Trial(f"built = Own{number}({', '.join(arguments)})", definitions)


def write_trials(folder: Path, trials: list[Trial]) -> dict[tuple[str, int], int]:
    """Returns the number of the trial that each (file, row) belongs to."""
    owners = {}
    for batch in itertools.batched(enumerate(trials), TRIALS_PER_FILE, strict=False):
        file = f"trials_{batch[0][0] // TRIALS_PER_FILE}.py"
        lines = IMPORTS.splitlines()
        for number, trial in batch:
            for line in trial.source(number).splitlines():
                lines.append(line)
                owners[file, len(lines)] = number
        (folder / file).write_text("\n".join(lines) + "\n")
    return owners


def run_trials(folder: Path, trials: list[Trial]) -> list[tuple[str, str]]:
    """What the engine does with each trial: raises, raises when used, clamps or accepts; and any error."""
    # From the files, because the engine reads the source of each `__init__`.
    names = {}
    for file in games.python_files(folder):
        names |= vars(games.import_example(folder, file))
    return [run_trial(names[f"trial_{number}"], trial, names) for number, trial in enumerate(trials)]


def run_trial(function, trial: Trial, names: dict) -> tuple[str, str]:
    try:
        built = function()
    except Exception as error:
        return "raises", sandbox.describe(error)
    if trial.setting and engine.was_clamped(built, trial.setting[0], eval(trial.setting[1], names)):
        return "clamps", ""
    try:
        # A wrong rotation is stored as given, and raises only here.
        if isinstance(built, simvx.core.Node3D):
            _ = simvx.core.Node3D().add_child(built).world_rotation
    except Exception as error:
        return "raises when used", sandbox.describe(error)
    return "accepts", ""


@pytest.mark.parametrize(
    ("kind", "generate", "count"),
    [
        ("values", value_trials, 6000),
        ("shapes", shape_trials, 1000),
        ("binding", binding_trials, 2000),
        ("subclass-binding", subclass_trials, 1000),
    ],
)
def test_what_we_report_the_engine_does(kind, generate, count, scenelens, report, tmp_path):
    trials = list(itertools.islice(generate(random.Random(1)), count))
    owners = write_trials(tmp_path, trials)
    findings = scenelens.check(tmp_path)
    outcomes = sandbox.isolated(run_trials, tmp_path, trials).unwrap()

    def summary(number: int) -> str:
        source = " ".join(f"{trials[number].definitions}{trials[number].body}".replace("\n", "; ").split())
        return f"{source}  [engine {' '.join(outcomes[number]).strip()}]"

    false_alarms, caught = [], set()
    for finding in findings:
        assert (finding.file, finding.row) in owners, finding
        number = owners[finding.file, finding.row]
        # A trial only constructs, and the engine loads a file later. `test_assets.py` goes that far.
        if finding.code == "missing-file":
            continue
        if finding.severity == "error" or finding.code == "range-clamped":
            claim = "raises" if finding.severity == "error" else "clamps"
            if outcomes[number][0].startswith(claim):
                caught.add(number)
            else:
                false_alarms.append(f"{summary(number)}  {finding.code}: {finding.message}")

    faulty = {number for number, (outcome, _) in enumerate(outcomes) if outcome in ("raises", "clamps")}
    label = f"differential, {kind}: {len(false_alarms)} false alarms in {count:,} trials; faults caught"
    recall = report.share(label, len(faulty & caught), len(faulty))
    missed = sorted({summary(number) for number in faulty - caught})
    report.listing(f"differential-{kind}-missed", missed)
    report.require_none(f"differential-{kind}-false", sorted(set(false_alarms)))
    report.require(recall >= LEAST_RECALL, f"differential-{kind}-missed", missed)
