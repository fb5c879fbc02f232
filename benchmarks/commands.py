"""Times each remaining command as a whole process. Only a run with the expected output counts."""

import statistics

from . import formatting
from .tables import Row, print_table
from .tools import RUFF, TY, Run, names, time_command

# Against the generated scene, this one has an untidy line, another mass and a misspelt keyword.
OLD, NEW = "self.add_child(body7)\n", "self.add_child( body7)\n        body7.mass = 77.5\n"
MISSPELT = "        self.add_child(Node3D(visibel=True))\n"

# Each with what its output holds, and ruff's command for the same job if it has one.
COMMANDS = [
    ("check changed.py", "visibel", "check --no-cache changed.py"),
    ("check --diff --unsafe-fixes changed.py", "visible", None),
    ("format --diff changed.py", "add_child(body7)", "format --no-cache --diff changed.py"),
    ("format --canonical --diff changed.py", "add_child(body7)", None),
    ("tree level.py", "Shape7", None),
    ("tree --json level.py", "Shape7", None),
    ("diff level.py changed.py", "77.5", None),
    ("physics level.py", "Body3", None),
    ("physics --svg - level.py", "<svg", None),
]


def report(run: Run) -> None:
    tools = run.without(TY)
    for nodes in run.sizes:
        scene = formatting.write_scene(run.scratch / "commands", nodes)
        changed = scene.read_text(encoding="utf-8").replace(OLD, NEW) + MISSPELT
        scene.with_name("changed.py").write_text(changed, encoding="utf-8")
        rows: list[Row] = []
        for command, wanted, ruffs in COMMANDS:
            times = [time_command(run.ours, command.split(), scene.parent, run.starts, wanted)]
            if ruffs and RUFF in tools:
                times.append(time_command(RUFF, ruffs.split(), scene.parent, run.starts))
            title = " ".join(word for word in command.split() if not word.endswith(".py"))
            rows.append((f"`{title}`", [statistics.median(each) for each in times]))
        print_table(f"Commands, {nodes:,} nodes", names(tools), rows)
