"""Seeded changes to the project files, given to scenelens and to the engine: each must refuse what the other does."""

import copy
import dataclasses
import json
import random
import sys
from pathlib import Path

from simvx.core import Controller, Key, Mouse, OrbitCamera3D, Pen, Pointer, SceneTree, Tablet, Touch, project
from simvx.core.config import AppConfig
from simvx.core.input.controls import key_code, key_to_name

import sandbox

MAIN = 'if __name__ == "__main__":\n    pass\n'
VALID = {
    "name": "Tundra",
    "main": "main.py",
    "display": {"width": 640, "vsync": False, "stretch_mode": "canvas_items"},
    "physics": {"fps": 30},
    "audio": {"master_volume": 0.5},
    "editor": {"plugins": ["paint"]},
    "export": {"web": {"title": "A"}, "android": {"min_sdk": 21}},
    "engine": {"version": ""},
    "project": {"main": "main.py"},
    "input": {
        "jump": ["space"],
        "fire": [{"key": "f", "held": ["ctrl"], "exact": False}, {"control": "mouse:left", "scale": 2}],
        "steer": [{"control": "controller:left_x", "deadzone": 0.1}, {"low": "a", "high": {"name": "jump"}}],
        "move": ["touch:pan", {"up": "w", "down": "s", "left": "a", "right": "d"}],
        "hop": [{"name": "jump"}],
    },
}
CONTROLS = [control for device in (Key, Mouse, Touch, Pen, Tablet, Controller, Pointer) for control in device]
SPELLINGS = [
    *map(str, CONTROLS),
    *(key.name for key in Key),
    *(key_to_name(key) for key in Key if key_code(key) is not None),
]
ODD_SPELLINGS = [
    *("", "+", "ctrl+", "ctrl+shift+s", "a+b", "Space", "CTRL", "Page_Up", "PageUp", "spacebar", "mouse", "mouse:"),
    *("mouse:button(3)", "mouse:button(-1)", "mouse:button()", "pointer:button(0)", "keyboard:button(9)"),
    *("keyboard:axis(0)", "pen:axis(2).negative", "keyboard:pageup", "keyboard:1", "ctrl+mouse:left", "Mouse:left"),
    *("mouse:wheel.delta", "mouse:wheel.positive", "mouse:wheel.positive.delta", "mouse:left.delta", "touch:pan.up"),
]
SCALARS = [0, 1, -1, 2, 20, 21, 10**30, 0.0, 0.5, 1.0, 1.5, -0.5, float("inf"), float("nan"), True, False]
WORDS = ["", "main.py", "main", "gone.py", ".", "keep", "viewport", "sdl3", "wheel", "release", "jump", "move", "hop"]
COLLECTIONS = [[], [1], ["a"], ["ctrl", "mouse:left"], ["touch:pinch"], {}, {"a": 1}]
COLLECTIONS += [{"name": name} for name in (*VALID["input"], "ui_accept", "")]
COLLECTIONS += [binding for bindings in VALID["input"].values() for binding in bindings]
FIELDS = [
    "key",
    "control",
    "held",
    "exact",
    "deadzone",
    "scale",
    "per_second",
    "name",
    "low",
    "high",
    "up",
    "down",
    "left",
    "right",
    "ctrl",
]
KEYS = [*VALID, *FIELDS, "autoloads", "singletons", "default_scene", "project_name", "web", "exe", "version", "x", ""]
SLIPS = [*"\n\r\t \"'[]{},.=#:\\_-+0e\x7f\u00a0é", "\\e", "\\x41", "\\u00e9", ", }", "07:30", "True", "NaN", "//"]


def toml(value) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value)


def document(data: dict) -> str:
    def lines(table):
        return "".join(f"{key or toml(key)} = {toml(value)}\n" for key, value in table.items())

    tables = {key: value for key, value in data.items() if isinstance(value, dict) and key}
    plain = {key: value for key, value in data.items() if key not in tables}
    return lines(plain) + "".join(f"[{key}]\n{lines(table)}" for key, table in tables.items())


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for item in value.values() if isinstance(value, dict) else value:
            yield from containers(item)


def changed(rng: random.Random) -> str:
    data = copy.deepcopy(VALID)
    for _ in range(rng.choice([1, 1, 1, 2])):
        target = rng.choice(list(containers(data)))
        value = copy.deepcopy(rng.choice(rng.choice([SCALARS, WORDS, COLLECTIONS, SPELLINGS, ODD_SPELLINGS])))
        places = list(target) if isinstance(target, dict) else range(len(target))
        match rng.randrange(5):
            case 0 if places:
                del target[rng.choice(places)]
            case 1 | 2 if places:
                target[rng.choice(places)] = value
            case _ if isinstance(target, dict):
                target[rng.choice(KEYS)] = value
            case _:
                target.append(value)
    return document(data)


def mistyped(rng: random.Random, text: str) -> str:
    at = rng.randrange(len(text))
    return text[:at] + rng.choice(["", rng.choice(SLIPS)]) + text[at + rng.randrange(2) :]


def manifests() -> list[str]:
    rng = random.Random(1)
    texts = [document(VALID), "\ufeff" + document(VALID)]
    for table, settings in project._SCHEMA.items():
        values = [-1, 0, 1, 21, 0.5, 1.5, True, "", "x", [], [1], {}]
        texts += [f"[{table}]\n{key} = {toml(value)}\n" for key in settings for value in values]
    texts += [f"input.a = [{toml(spelling)}]\n" for spelling in SPELLINGS + ODD_SPELLINGS]
    for form in ('{key = "a", held = [@]}', '{low = "a", high = @}', "{key = @}", "{control = @, exact = true}"):
        spellings = ODD_SPELLINGS + [str(control) for control in CONTROLS if control not in Key]
        texts += [f"input.a = [{form.replace('@', toml(spelling))}]\n" for spelling in spellings]
    texts += [changed(rng) for _ in range(2000)]
    return texts + [mistyped(rng, document(VALID)) for _ in range(600)]


def write(root: Path, name: str, texts: list[str]) -> list[Path]:
    """Each text in a project of its own."""
    files = [root / str(number) / name for number in range(len(texts))]
    for number, (file, text) in enumerate(zip(files, texts, strict=True)):
        file.parent.mkdir(parents=True)
        file.write_bytes(text.encode())
        (root / str(number) / "main.py").write_text(MAIN)
    return files


def refusals(attempt, files: list[Path]) -> list[str | None]:
    def refusal(file):
        try:
            attempt(file)
        except Exception as error:
            return sandbox.describe(error)
        return None

    return [refusal(file) for file in files]


def start(file: Path) -> None:
    """What `simvx run` does with a manifest before any of the game's code runs."""
    settings = project.load_project(file)
    if settings.main:
        Path(settings.resolve_path(settings.main)).read_bytes()
    settings.apply_input()


def overlay(file: Path) -> None:
    json.loads(file.read_text(encoding="utf-8"))
    AppConfig().load_with_project(file.parents[1])


def disagreements(root: Path, files: list[Path], attempt, findings) -> tuple[list[str], int]:
    """Also counts the files that the engine refuses."""
    found = {root / finding.file: finding for finding in findings}
    refused = sandbox.isolated(refusals, attempt, files).unwrap()
    wrong = [
        f"{file.read_bytes()!r}: engine: {refusal}; scenelens: {found.get(file)}"
        for file, refusal in zip(files, refused, strict=True)
        if (file in found) != (refusal is not None)
    ]
    return wrong, sum(refusal is not None for refusal in refused)


def test_an_error_exactly_where_the_engine_refuses_a_manifest(scenelens, report, tmp_path):
    files = write(tmp_path, "simvx.toml", manifests())

    def compare(*arguments):
        # Naming the environment keeps a changed `[engine] version` from standing for another engine.
        findings = scenelens.check(tmp_path, "--python", sys.prefix, *arguments)
        return disagreements(tmp_path, files, start, [found for found in findings if found.severity == "error"])

    wrong, refused = compare()
    report.share("simvx.toml, verdicts that agree with the engine", len(files) - len(wrong), len(files))
    assert 0.3 < report.share("simvx.toml, refused by the engine", refused, len(files)) < 0.9
    report.require_none("config-toml", wrong)

    wrong, still_refused = compare("--fix", "--unsafe-fixes")
    assert report.share("simvx.toml, refused files that load once fixed", refused - still_refused, refused) > 0.05
    report.require_none("config-toml-fixed", wrong)


def test_a_syntax_finding_exactly_where_the_engine_cannot_read_its_json(scenelens, report, tmp_path):
    rng = random.Random(2)
    valid = json.dumps({"general": {"font_size": -1.5e3, "recent_files": ["é", None]}, "ide": {"auto_save": True}})
    texts = [valid, "\ufeff" + valid, "", '{"ide": []}', *(mistyped(rng, valid) for _ in range(1000))]
    files = write(tmp_path, ".simvx/config.json", texts)
    findings = [finding for finding in scenelens.check(tmp_path) if finding.code == "json-syntax"]
    wrong, refused = disagreements(tmp_path, files, overlay, findings)
    report.share("config.json, verdicts that agree with the engine", len(files) - len(wrong), len(files))
    assert 0 < refused < len(files)
    report.require_none("config-json", wrong)


def test_every_setting_is_known_in_its_own_section_alone(scenelens, tmp_path):
    settings = dataclasses.asdict(AppConfig())
    everything = {key: value for section in settings.values() for key, value in section.items()}
    for section, own in settings.items():
        write(tmp_path / section, ".simvx/config.json", [json.dumps({section: everything}, indent=1)])
        ignored = [finding.message.split("`")[1] for finding in scenelens.check(tmp_path / section)]
        assert ignored == [key for key in everything if key not in own]


def built_in_actions() -> list[str]:
    tree = SceneTree()
    tree.set_root(OrbitCamera3D())
    return tree.input_map.actions


def test_the_engines_own_actions_are_declared(scenelens, tmp_path):
    names = [*sandbox.isolated(built_in_actions).unwrap(), "ui_other"]
    polls = "".join(f"    Input.pressed({name!r})\n" for name in names)
    (tmp_path / "main.py").write_text(f"from simvx.core import Input\ndef poll():\n{polls}")
    assert [(found.code, found.row) for found in scenelens.check(tmp_path)] == [("unknown-action", len(names) + 2)]
