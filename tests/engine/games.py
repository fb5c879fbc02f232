"""Copies the engine's example games and imports their files. Importing belongs in the sandbox."""

import ast
import importlib
import importlib.util
import os
import random
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType

import numpy
import simvx_examples

EXAMPLE_FILES = 630
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def copy_examples(folder: Path) -> Path:
    installed = Path(simvx_examples.__file__).parent
    copy = shutil.copytree(installed, folder / installed.name, ignore=shutil.ignore_patterns("__pycache__"))
    assert len(python_files(copy)) == EXAMPLE_FILES
    return copy.resolve()


def python_files(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.py"))


def import_example(examples: Path, file: str) -> ModuleType:
    """Import a file with its game's folder as the working directory and first on the path."""
    random.seed(0)
    numpy.random.seed(0)
    path = examples / file
    folders = [folder for folder in path.parents if folder.is_relative_to(examples)]
    game = next((folder for folder in folders if (folder / "main.py").exists()), path.parent)
    os.chdir(game)
    sys.path[:0] = [str(game)]
    sys.path += [str(path.parent), str(game.parent)]
    try:
        return _import_from(game, path)
    except ImportError as error:
        if "relative import" not in str(error):
            raise
        return _import_from(game.parent, path)


def _import_from(root: Path, path: Path) -> ModuleType:
    parts = (path.parent if path.stem == "__init__" else path.with_suffix("")).relative_to(root).parts
    if len(parts) > 1:
        return importlib.import_module(".".join(parts))
    # By location, because a script may share its name with a module that is already imported.
    name = path.stem if path.stem not in sys.modules else f"{path.stem}_example"
    specification = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def calls_in(module: ModuleType) -> Iterator[tuple[ast.Call, dict]]:
    """Each call in a module, with the globals and function-level imports that it can see."""

    def visit(node: ast.AST, visible: dict):
        if isinstance(node, SCOPES):
            visible = dict(visible)
            for inner in ast.walk(node):
                match inner:
                    case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.ClassDef(name=name):
                        visible.pop(name, None)
                    case ast.Import() | ast.ImportFrom():
                        with suppress(Exception):
                            exec(ast.unparse(inner), visible)
        elif isinstance(node, ast.Call):
            yield node, visible
        for child in ast.iter_child_nodes(node):
            yield from visit(child, visible)

    tree = ast.parse(Path(module.__file__).read_bytes())
    visible = dict(vars(module))
    # An import under `if __name__ == "__main__"` has not run.
    for statement in tree.body:
        if isinstance(statement, ast.If):
            for inner in statement.body:
                if isinstance(inner, ast.Import | ast.ImportFrom):
                    with suppress(Exception):
                        exec(ast.unparse(inner), visible)
    return visit(tree, visible)


def callee(call: ast.Call, visible: dict):
    """What a call by plain or dotted name calls, or None."""

    def resolve(expression: ast.expr):
        match expression:
            case ast.Name(id=name):
                return visible.get(name)
            case ast.Attribute(value=owner, attr=name) if isinstance(module := resolve(owner), ModuleType):
                return getattr(module, name, None)
        return None

    return resolve(call.func)
