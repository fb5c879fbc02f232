"""Seeded random projects, given to scenelens and launched in the engine: what we report, the engine must do."""

import builtins
import importlib
import os
import random
import runpy
import sys
import textwrap
from collections import defaultdict
from pathlib import Path, PurePosixPath
from unittest import mock

import simvx.graphics

import sandbox

PROJECTS = int(os.environ.get("LOADER_PROJECTS", "80"))
LEAST_RECALL = 0.8
IMPORT_CODES = {"neighbour-import", "deferred-import", "relative-import"}
CLASS_CODES = {"no-primary-class", "ambiguous-primary", "ambiguous-main"}

INIT = "def __init__(self, **kwargs):\n    super().__init__(**kwargs)\n"
MAIN_BLOCK = 'if __name__ == "__main__":\n    Main().on_ready()\n'
CAUGHT = "  # caught"

Files = dict[str, str]


def indent(text: str) -> str:
    return textwrap.indent(text, "    ")


def launcher(main: str, targets: list[str], rng: random.Random, imports: str = "") -> Files:
    """A main file whose root node loads each target, by one of several spellings."""
    root = "Path(__file__)" + ".parent" * len(PurePosixPath(main).parts)
    calls = rng.choice(
        [
            "".join(f'load_scene("{target}")\n' for target in targets),
            "".join(f'load_scene(ROOT / "{target}")\n' for target in targets),
            f"for target in {targets}:\n    load_scene(ROOT / target)\n",
        ]
    )
    text = (
        f"from pathlib import Path\nfrom simvx.core import Node, load_scene\n{imports}ROOT = {root}\n"
        f"class Main(Node):\n    def on_ready(self):\n{indent(indent(calls or 'pass'))}\n"
    )
    if rng.random() < 0.3:
        return {main: text + MAIN_BLOCK} | ({"simvx.toml": f'main = "{main}"\n'} if rng.random() < 0.6 else {})
    return {main: text, "simvx.toml": f'main = "{main}"\n'}


class App:
    """Stands in for the window."""

    def __init__(self, **_settings):
        pass

    def run(self, root):
        root.on_ready()


def launch(project: Path) -> None:
    os.chdir(project)
    simvx.graphics.App = App
    if Path("simvx.toml").exists():
        importlib.import_module("simvx.core.run").run()
    else:
        [main] = project.rglob("main.py")
        sys.path.insert(0, str(main.parent))
        runpy.run_path(str(main), run_name="__main__")


def write_projects(folder: Path, generate) -> list[Path]:
    projects = [folder / f"seed_{seed}" for seed in range(PROJECTS)]
    for seed, project in enumerate(projects):
        for name, text in ({".git": ""} | generate(random.Random(seed))).items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text, encoding="utf-8")
    return projects


def findings_by_project(scenelens, folder: Path, codes: set[str]) -> dict[Path, list]:
    found = defaultdict(list)
    for finding in scenelens.check(folder):
        if finding.code in codes:
            found[folder / finding.file.split("/")[0]].append(finding)
    return found


def launch_errors(projects: list[Path]) -> dict[Path, str | None]:
    return dict(
        zip(projects, sandbox.in_parallel(lambda it: sandbox.isolated(launch, it).error, projects), strict=True)
    )


def compare_launches(report, name: str, errors: dict[Path, str | None], found: dict[Path, list]) -> None:
    failing = [project for project, error in errors.items() if error]
    missed = [f"{project}: {errors[project]}" for project in failing if not found[project]]
    recall = report.share(f"loader, {name} reported", len(failing) - len(missed), len(failing))
    report.require(recall >= LEAST_RECALL, f"loader-{name.replace(' ', '-')}-missed", missed)
    assert len(failing) < len(errors), "no project runs, so no false alarm could show"


# Classes

BASES = ["Node", "Node2D", "sx.Node3D", "Control", "Node2D", "VBoxContainer", "PhysicsBody2D", "Alias", "Imported"]
BODIES = [
    *(INIT, INIT, INIT, "hp = Property(1)\n", "hp = sx.Property(1)\n", "hp: int = Property(1)\n", "pass\n"),
    *("def on_ready(self):\n    pass\n", f"if True:\n{indent(INIT)}", "def __init__(self, power):\n    pass\n"),
]
CLASS_IMPORTS = (
    "import simvx.core as sx\nfrom base import Imported\n"
    "from simvx.core import Control, Node, Node2D, Node2D as Alias, PhysicsBody2D, Property, VBoxContainer\n"
)


def classes(rng: random.Random) -> str:
    text = CLASS_IMPORTS
    for name in rng.sample(["Main", "Cave", "DeepCave", "Bat", "_Rock"], rng.choice([0, 1, 1, 1, 1, 2, 2, 3])):
        statement = f"class {name}({rng.choice(BASES)}):\n{indent(rng.choice(BODIES))}"
        text += rng.choice([statement] * 8 + [f"{statement}Other = {name}\n", f"def make():\n{indent(statement)}"])
    return text


def class_project(rng: random.Random) -> Files:
    files = {"base.py": f"from simvx.core import Node\nclass Imported(Node):\n{indent(INIT)}"}
    stem = rng.choice(["cave", "deep_cave"])
    match rng.randrange(3):
        case 0:
            return files | {"simvx.toml": f'main = "{stem}.py"\n', f"{stem}.py": classes(rng)}
        case 1:
            return files | launcher("main.py", [f"levels/{stem}.py"], rng) | {f"levels/{stem}.py": classes(rng)}
    for name in rng.sample(["__init__", stem], rng.choice([1, 2])):
        files[f"levels/{stem}/{name}.py"] = classes(rng)
    return files | launcher("main.py", [f"levels/{stem}"], rng)


def test_primary_classes(scenelens, report, tmp_path):
    projects = write_projects(tmp_path, class_project)
    found, errors = findings_by_project(scenelens, tmp_path, CLASS_CODES), launch_errors(projects)
    report.require_none("loader-classes-false", [str(it) for p in projects if not errors[p] for it in found[p]])
    compare_launches(report, "failing primary classes", errors, found)

    scenelens.run("check", "--fix", "--unsafe-fixes", tmp_path)
    left = findings_by_project(scenelens, tmp_path, CLASS_CODES)
    fixed = launch_errors([project for project in projects if found[project] and not left[project]])
    assert fixed
    report.require_none("loader-classes-fixed", [f"{project}: {error}" for project, error in fixed.items() if error])


# Imports

# A module imports only those after it, so that there is no cycle.
HELPERS = ["util", "kit", "data"]
FOLDERS = ["", "game", "levels", "levels/cave", "levels/props"]
SCENES = {"levels/one.py": "levels/one.py", "game/two.py": "game/two.py", "levels/cave": "levels/cave/__init__.py"}


def import_of(importer: str, module: str, rng: random.Random) -> str:
    """One of the ways in which an author might spell it, right or wrong."""
    folder, parts = PurePosixPath(importer).parent, PurePosixPath(module).with_suffix("").parts
    relative = PurePosixPath(*parts).relative_to(folder, walk_up=True).parts
    dots = "." * (relative.count("..") + 1)
    relative = [part for part in relative if part != ".."]
    return rng.choice(
        [
            f"import {parts[-1]}",
            f"from {parts[-1]} import VALUE",
            f"import {'.'.join(parts)}",
            f"from {'.'.join(relative)} import VALUE",
            f"from {dots}{'.'.join(relative)} import VALUE as OTHER",
            f"from {dots}{'.'.join(relative[:-1])} import {relative[-1]}",
        ]
    )


def imports_in(importer: str, modules: list[str], rng: random.Random) -> str:
    """Top-level code. What it adds to `builtins.later` is called once the launch is over."""
    near = [module for module in modules if PurePosixPath(module).parent == PurePosixPath(importer).parent]
    text = "import builtins\nfrom typing import TYPE_CHECKING\n"
    for number in range(rng.randint(0, 3) if modules else 0):
        statement = import_of(importer, rng.choice(modules + near * 3), rng)
        name = f"{PurePosixPath(importer).stem.strip('_')}_{number}"
        function = f"def {name}():\n    {statement}\n"
        later = f"builtins.later.append((globals(), '{name}'))\n"
        text += rng.choice(
            [
                *[f"{statement}\n"] * 4,
                *[function + later] * 3,
                f"{function}{name}()\n",
                f"class {name}:\n    def __init__(self):\n        {statement}\n" + rng.choice([later, f"{name}()\n"]),
                f"try:\n    {statement}{CAUGHT}\nexcept ImportError:\n    pass\n",
                f"if TYPE_CHECKING:\n    {statement}\n",
            ]
        )
    return text


def import_project(rng: random.Random) -> Files:
    files = {f"{folder}/__init__.py": "" for folder in FOLDERS[1:] if rng.random() < 0.4}
    modules: list[str] = []
    for name in reversed(HELPERS):
        paths = [str(PurePosixPath(folder, f"{name}.py")) for folder in rng.sample(FOLDERS, rng.randint(1, 3))]
        files |= {path: imports_in(path, modules, rng) + "VALUE = 1\n" for path in paths}
        modules += paths
    targets = rng.sample(sorted(SCENES), rng.randint(1, 3))
    for path in map(SCENES.get, targets):
        files[path] = f"from simvx.core import Node\n{imports_in(path, modules, rng)}class Scene(Node):\n{indent(INIT)}"
    main = rng.choice(["main.py", "main.py", "game/main.py"])
    extra = rng.choice([""] * 19 + ['import sys\nsys.path.append("levels")\n'])
    return files | launcher(main, targets, rng, extra + imports_in(main, modules, rng))


def failing_imports(project: Path) -> dict[tuple[str, int], str]:
    """Launches, carrying on past each import that fails, and returns those imports by file and row."""
    failures, real_import = {}, builtins.__import__

    def import_(name, globals=None, locals=None, fromlist=(), level=0):
        caller = sys._getframe(1)
        file = Path(caller.f_code.co_filename).absolute()
        try:
            return real_import(name, globals, locals, fromlist, level)
        except ImportError:
            if not file.is_relative_to(project):
                raise
            line = file.read_text(encoding="utf-8").splitlines()[caller.f_lineno - 1]
            if not line.endswith(CAUGHT):
                failures[file.relative_to(project.parent).as_posix(), caller.f_lineno] = line
            return mock.Mock()

    builtins.later, builtins.__import__ = [], import_
    launch(project)
    for scope, name in builtins.later:
        scope[name]()
    return failures


def failures_in(projects: list[Path]) -> dict[tuple[str, int], str]:
    outcomes = sandbox.in_parallel(lambda project: sandbox.isolated(failing_imports, project).unwrap(), projects)
    return {place: line for outcome in outcomes for place, line in outcome.items()}


def test_imports(scenelens, report, tmp_path):
    projects = write_projects(tmp_path, import_project)
    failures = failures_in(projects)
    found = {(it.file, it.row): it for it in scenelens.check(tmp_path) if it.code in IMPORT_CODES}
    report.require_none("loader-imports-false", [str(it) for place, it in found.items() if place not in failures])
    missed = [f"{file}:{row} {line}" for (file, row), line in failures.items() if (file, row) not in found]
    recall = report.share("loader, failing imports reported", len(failures) - len(missed), len(failures))
    report.require(recall >= LEAST_RECALL, "loader-imports-missed", missed)

    before = {file: file.read_text(encoding="utf-8").splitlines() for file in tmp_path.rglob("*.py")}
    scenelens.run("check", "--fix", "--unsafe-fixes", tmp_path)
    assert any(file.read_text(encoding="utf-8").splitlines() != lines for file, lines in before.items())
    # A fix may bring in a module with failures of its own, but the line that it writes must work.
    written = [
        f"{file}:{row} {line}"
        for (file, row), line in failures_in(projects).items()
        if line not in before[tmp_path / file]
    ]
    report.require_none("loader-imports-fixed", written)


# Cycles


def cycle_project(rng: random.Random) -> Files:
    layout = rng.choice(["main", "file", "folder"])
    folder, entry = {"main": ("", "main"), "file": ("levels/", "one"), "folder": ("cave/", "__init__")}[layout]
    names = [entry, "a", "b", "c"]

    def module(name: str) -> str:
        rows = [f"VALUE_{name} = 1\n"]
        for other in rng.sample([it for it in names if it != name and it != "main"], rng.randint(1, 2)):
            dot = "." if layout == "folder" else ""
            whole = f"from . import {other}\n" if dot else f"import {other}\n"
            named = f"from {dot}{other.replace('__init__', '')} import VALUE_{other}\n"
            rows.append(
                rng.choice(
                    [
                        *[named] * 5,
                        named if other == "__init__" else whole,
                        f"def later():\n{indent(named)}",
                        f"if TYPE_CHECKING:\n{indent(named)}",
                        f"try:\n{indent(named)}except ImportError:\n    pass\n",
                    ]
                )
            )
        if rng.random() < 0.6:
            rows.reverse()
        return "from typing import TYPE_CHECKING\nfrom simvx.core import Node\n" + "".join(rows)

    files = {f"{folder}{name}.py": module(name) for name in names}
    if layout == "main":
        return files | launcher("main.py", [], rng, files["main.py"])
    files[f"{folder}{entry}.py"] += f"class Scene(Node):\n{indent(INIT)}"
    return files | launcher("main.py", ["cave" if layout == "folder" else "levels/one.py"], rng)


def import_first(file: Path) -> None:
    is_in_package = file.with_name("__init__.py").exists()
    sys.path.insert(0, str(file.parents[is_in_package]))
    importlib.import_module(f"{file.parent.name}.{file.stem}".removesuffix(".__init__") if is_in_package else file.stem)


def test_cycles(scenelens, report, tmp_path):
    projects = write_projects(tmp_path, cycle_project)
    found, errors = findings_by_project(scenelens, tmp_path, {"import-cycle"}), launch_errors(projects)

    def is_false(project: Path, finding) -> bool:
        is_general = "whichever module" in finding.message
        error = sandbox.isolated(import_first, tmp_path / finding.file).error if is_general else errors[project]
        return not (error or "").startswith("ImportError: cannot import name")

    report.require_none("loader-cycles-false", [str(it) for p in projects for it in found[p] if is_false(p, it)])
    compare_launches(report, "failing cycles", errors, found)
