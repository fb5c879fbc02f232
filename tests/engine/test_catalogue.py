"""The class catalogue against the running engine."""

import enum
import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import simvx.core
from simvx.core import Signal
from simvx.core.descriptors import declared_default

import engine
import sandbox
from product import REPOSITORY

NODE_CLASSES = 154
UNKNOWN = {"unknown": True}
OTHER_VERSION = "9.8.7"
ADDED_PROPERTY = "    wobble = Property(0.25, range=(0.0, 2.0))\n"
USES_ADDED_PROPERTY = """\
from simvx.core import Node, Timer


class Main(Node):
    def on_ready(self):
        self.add_child(Timer(wobble=5.0))
"""


def describe_property(name: str, declared) -> dict:
    coerce = getattr(declared, "coerce", None)
    enum_class = None
    if isinstance(coerce, enum.EnumType):
        enum_class = {"name": coerce.__name__, "members": engine.plain(dict(coerce.__members__))}
    return {
        "name": name,
        "default": engine.plain(declared_default(declared)),
        "range": engine.plain(declared.range),
        "clamp": declared.clamp,
        "enum": engine.plain(declared.enum),
        "enum_class": enum_class,
    }


def describe_class(name: str, claimed_keywords: list[str]) -> dict:
    """What `scenelens classes --json` should say of a class."""
    cls = getattr(simvx.core, name)
    node = engine.construct(cls)
    attributes = [attribute for attribute in dir(node) if not attribute.startswith("_")]
    usual = engine.usual_arguments(cls)
    candidates = {*attributes, *usual, *claimed_keywords, "no_such_keyword"}
    values = {attribute: getattr(node, attribute) for attribute in cls._constructor_views} | usual
    return {
        "module": cls.__module__,
        "mro": [base.__name__ for base in cls.__mro__],
        "keywords": [keyword for keyword in candidates if engine.accepts(cls, keyword, values.get(keyword))],
        "signals": [each for each in attributes if isinstance(inspect.getattr_static(node, each), Signal)],
        "builds_children": len(node.children) > 0,
        "properties": [describe_property(*item) for item in cls.get_properties().items()],
    }


@pytest.fixture(scope="module")
def classes(scenelens) -> list[tuple[str, dict, dict]]:
    """Each node class's name, with our description and the engine's."""
    catalogue = scenelens.json("classes")
    assert catalogue["version"] == simvx.core.__version__
    ours = catalogue["classes"]
    assert sorted(ours) == list(engine.node_classes())
    assert len(ours) == NODE_CLASSES
    theirs = sandbox.in_parallel(lambda name: sandbox.isolated(describe_class, name, ours[name]["keywords"]), ours)
    return [(name, ours[name], outcome.unwrap()) for name, outcome in zip(ours, theirs, strict=True)]


@pytest.fixture(scope="module")
def properties(classes) -> list[tuple[str, dict, dict]]:
    pairs = []
    for name, ours, theirs in classes:
        known = {each["name"]: each for each in ours["properties"]}
        pairs += [(name, known[each["name"]], each) for each in theirs["properties"] if each["name"] in known]
    return pairs


def grouped(differences: list[tuple[str, str]]) -> list[str]:
    """One line for each difference, however many classes inherit it."""
    owners = {}
    for name, difference in differences:
        owners.setdefault(difference, []).append(name)
    return [f"{difference}  [{len(names)}: {', '.join(names[:4])}]" for difference, names in owners.items()]


CLASS_FACTS = {
    "module": lambda cls: cls["module"],
    "mro": lambda cls: [name for name in cls["mro"] if name not in ("ABC", "object")],
    "property-order": lambda cls: [each["name"] for each in cls["properties"]],
    "keywords": lambda cls: set(cls["keywords"]),
    "signals": lambda cls: {name for name in cls["signals"] if not name.startswith("_")},
    "builds-children": lambda cls: cls["builds_children"],
}


@pytest.mark.parametrize("fact", CLASS_FACTS)
def test_classes_agree(fact, classes, report):
    differences = []
    for name, *descriptions in classes:
        ours, theirs = map(CLASS_FACTS[fact], descriptions)
        if ours != theirs and isinstance(ours, set):
            differences.append((name, f"extra {sorted(ours - theirs)}, missing {sorted(theirs - ours)}"))
        elif ours != theirs:
            differences.append((name, f"ours {ours}, engine {theirs}"))
    report.share(f"catalogue, classes with the right {fact}", len(classes) - len(differences), len(classes))
    report.require_none(f"catalogue-{fact}", grouped(differences))


@pytest.mark.parametrize("fact", ["range", "clamp", "enum", "enum_class"])
def test_properties_agree(fact, properties, report):
    differences = [
        (name, f"{ours['name']}: ours {ours[fact]}, engine {theirs[fact]}")
        for name, ours, theirs in properties
        if ours[fact] != theirs[fact]
    ]
    report.share(f"catalogue, properties with the right {fact}", len(properties) - len(differences), len(properties))
    report.require_none(f"catalogue-{fact}", grouped(differences))


def test_each_default_is_exact_or_unknown(properties, report):
    known = [(name, ours, theirs) for name, ours, theirs in properties if ours["default"] != UNKNOWN]
    differences = [
        (name, f"{ours['name']}: ours {ours['default']!r}, engine {theirs['default']!r}")
        for name, ours, theirs in known
        if not engine.same(ours["default"], theirs["default"])
    ]
    report.share("catalogue, defaults known", len(known), len(properties))
    report.share("catalogue, known defaults that are exact", len(known) - len(differences), len(known))
    report.require_none("catalogue-defaults", grouped(differences))


def test_the_shipped_catalogue_is_current(scenelens):
    shipped = (REPOSITORY / "server" / "model" / "catalogue.jsonl").read_text(encoding="utf-8")
    is_current = scenelens.run("catalogue", "--python", sys.prefix) == shipped
    assert is_current, "run scripts/catalogue"


@pytest.fixture(scope="module")
def other_engine(tmp_path_factory) -> Path:
    """An environment whose engine has another version, and one more property on `Timer`."""
    environment = tmp_path_factory.mktemp("other engine")
    packages = environment / "lib" / "python3.14" / "site-packages"
    core = Path(simvx.core.__file__).parent
    copy = shutil.copytree(core, packages / "simvx" / "core", ignore=shutil.ignore_patterns("__pycache__"))
    metadata = packages / f"simvx_core-{OTHER_VERSION}.dist-info" / "METADATA"
    metadata.parent.mkdir()
    metadata.write_text(f"Metadata-Version: 2.4\nName: SimVX-Core\nVersion: {OTHER_VERSION}\n")
    (environment / "pyvenv.cfg").write_text("version = 3.14.0\n")

    interpreter = environment / "bin" / "python"
    interpreter.parent.mkdir()
    interpreter.write_text('#!/bin/sh\ntouch "$0.ran"\n')
    interpreter.chmod(0o755)

    source, first_row = inspect.getsourcelines(simvx.core.Timer)
    timer = copy / Path(inspect.getfile(simvx.core.Timer)).relative_to(core)
    lines = timer.read_text(encoding="utf-8").splitlines(keepends=True)
    lines.insert(first_row - 1 + len(source), ADDED_PROPERTY)
    timer.write_text("".join(lines), encoding="utf-8")

    probe = "import simvx.core as core; print(core.__version__, core.Timer(wobble=5.0).wobble)"
    variables = os.environ | {"PYTHONPATH": str(packages)}
    answer = subprocess.check_output([sys.executable, "-Bc", probe], env=variables, text=True)
    assert answer.split() == [OTHER_VERSION, "2.0"]
    return environment


def test_another_version_is_read(scenelens, other_engine):
    expected = scenelens.json("classes")
    expected["version"] = OTHER_VERSION
    found = scenelens.json("classes", "--python", other_engine)
    timer = found["classes"]["Timer"]
    added = timer["properties"].pop()
    assert (added["name"], added["default"], added["range"]) == ("wobble", 0.25, [0.0, 2.0])
    timer["keywords"].remove("wobble")
    nothing_else_changed = found == expected
    assert nothing_else_changed


@pytest.mark.parametrize("way", ["--python FOLDER", "--python INTERPRETER", "VIRTUAL_ENV", "CONDA_PREFIX", ".venv"])
def test_another_version_is_found(way, scenelens, other_engine, tmp_path):
    (tmp_path / "simvx.toml").write_text('main = "main.py"\n')
    (tmp_path / "main.py").write_text(USES_ADDED_PROPERTY)
    assert [finding.code for finding in scenelens.check(tmp_path)] == ["unknown-kwarg"]

    arguments, variables = [], {}
    match way:
        case "--python FOLDER":
            arguments = ["--python", other_engine]
        case "--python INTERPRETER":
            arguments = ["--python", other_engine / "bin" / "python"]
        case ".venv":
            shutil.copytree(other_engine, tmp_path / ".venv")
        case _:
            variables = {way: str(other_engine)}
    assert [finding.code for finding in scenelens.check(tmp_path, *arguments, variables=variables)] == ["range-clamped"]
    assert not [*other_engine.glob("bin/*.ran"), *tmp_path.glob(".venv/bin/*.ran")], "the interpreter was run"
