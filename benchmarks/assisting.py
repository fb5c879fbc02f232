"""Times completion and hover straight after an edit. Only an answer that is right for the edited text counts."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from . import scenes
from .client import Client, Message
from .editing import OpenScene, body_rows, opening
from .tables import Row, print_table
from .tools import RUFF, BenchmarkError, Run, Tool, names

# Each line that builds a body has this keyword.
MASS = " mass="


@dataclass(frozen=True)
class Step:
    """Inserts `text` at `column` of a line that builds a body, and asks with the cursor at `cursor`."""

    column: int
    text: str
    cursor: int
    # What a right answer holds: a label for a completion, or some text for a hover.
    ours: str
    # The same for ty, if it has an answer.
    theirs: str | None


@dataclass(frozen=True)
class Scenario:
    title: str
    method: str
    step: Callable[[str], Step]


def half_typed(text: str, label: str) -> Step:
    return Step(0, f"        {text}\n", 8 + len(text), label, label)


def named_parameter(_line: str) -> Step:
    """One that an `__init__` names, so that ty has it too."""
    return half_typed("from simvx.core import Label; title = Label(te", "text")


def node_class(_line: str) -> Step:
    return half_typed("self.add_child(Node3", "Node3D")


def hidden_property(line: str) -> Step:
    return Step(line.index(MASS), " gra=1,", line.index(MASS) + 4, "gravity_scale", None)


def changed_mass(line: str) -> Step:
    before, _, after = line.partition(MASS)
    wanted = f"Value once ready: `1{after.partition(')')[0]}`"
    return Step(len(before + MASS), "1", len(before) + 2, wanted, None)


def changed_node(line: str) -> Step:
    path = "/Level/" + line.split('"')[1]
    return Step(line.index(MASS) + len(MASS), "1", line.index("(name") - 1, path, "class")


SCENARIOS = [
    Scenario("Completion, keyword in a half-typed line", "completion", named_parameter),
    Scenario("Completion, node class in a half-typed line", "completion", node_class),
    Scenario("Completion, property behind `**kwargs`", "completion", hidden_property),
    Scenario("Hover, node", "hover", changed_node),
    Scenario("Hover, property", "hover", changed_mass),
]


def is_right(response: Message, method: str, wanted: str) -> bool:
    result = response.get("result") or []
    if method == "hover":
        return wanted in str(result)
    items = result["items"] if isinstance(result, dict) else result
    return any(item["label"].removesuffix("=") == wanted for item in items)


def measure(tool: Tool, scene: Path, edits: int) -> dict[Scenario, list[float]]:
    """Milliseconds from sending an edit and a request to the answer, for each scenario that the tool can answer."""
    text = scene.read_text(encoding="utf-8")
    lines = text.splitlines(keepends=True)
    rows = body_rows(lines)[: edits + 1]
    times: dict[Scenario, list[float]] = {}
    with closing(Client(tool, scene.parent)) as client:
        opened = OpenScene(client, scene)
        opened.wait_for(set(), opening(scene, text))
        for scenario in SCENARIOS:
            if tool.name != "scenelens" and scenario.step(lines[rows[0]]).theirs is None:
                continue
            taken = [time_step(opened, tool, scenario, row, lines[row]) for row in rows]
            # The first answer loads what all later ones share.
            times[scenario] = taken[1:]
    return times


def time_step(opened: OpenScene, tool: Tool, scenario: Scenario, row: int, line: str) -> float:
    step = scenario.step(line)
    wanted = step.theirs if step.theirs and tool.name != "scenelens" else step.ours
    place = {"textDocument": {"uri": opened.uri}, "position": {"line": row, "character": step.cursor}}
    edit = opened.change(row, step.column, "", step.text)
    milliseconds, response = opened.client.time_request(f"textDocument/{scenario.method}", place, edit)
    if not is_right(response, scenario.method, wanted):
        raise BenchmarkError(f"{tool.name}, {scenario.title}: expected {wanted!r}, got {response}"[:2000])
    opened.wait_for(set(), opened.change(row, step.column, step.text, ""))
    return milliseconds


def report(run: Run) -> None:
    tools = run.without(RUFF)
    for nodes in run.sizes:
        scene = scenes.write_scene(run.scratch, scenes.EMITTED, nodes)
        results = [measure(tool, scene, run.edits // 2) for tool in tools]
        rows: list[Row] = [(scenario.title, [each.get(scenario) for each in results]) for scenario in SCENARIOS]
        print_table(f"Completion and hover after an edit, {nodes:,} nodes", names(tools), rows)
