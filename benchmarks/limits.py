"""Times the refusal of input past each documented limit, with the process held to 1 GB of address space."""

import resource
import subprocess
import time

from .tables import Row, print_table
from .tools import BenchmarkError, Run, variables

CAP_BYTES = 1 << 30
HEAD = "from simvx.core import Node\n\n\n"
READY = "class Main(Node):\n    def on_ready(self):\n        "
PREFABS = "".join(
    f"class P{level}(Node):\n    def on_ready(self):\n" + f"        self.add_child(P{level + 1}())\n" * 2
    for level in range(50)
)
BASES = "class B0(Node): ...\n" + "".join(f"class B{index + 1}(B{index}): ...\n" for index in range(5000))

# The text of a scene, and words that `check` or `tree` must say of it.
CASES = {
    "A 64 MiB file": ("x = 1\n" * (11 << 20), "too large"),
    "100,000 nested brackets": ("x = " + "[" * 100_000 + "]" * 100_000, "nested"),
    "2,000 nested blocks": ("".join(" " * depth + "if x:\n" for depth in range(2000)) + " " * 2000 + "pass", "nested"),
    "A chain of 1,000,000 operators": ("x = 1" + " + 1" * 1_000_000, "operators"),
    "10,000 nested f-strings": ("x = " + 'f"{' * 10_000 + "1" + '}"' * 10_000, "nested"),
    "An endless loop": (READY + "while True:\n            self.add_child(Node())", "too many"),
    "A loop of 10^12 turns": (READY + "for _ in range(10**12):\n            self.add_child(Node())", "incomplete"),
    "Loops of 10^8 turns": (
        READY + "for a in range(10000):\n            for b in range(10000):\n                self.add_child(Node())",
        "too many",
    ),
    "A prefab that holds itself": (READY + "self.add_child(Main())", "too deeply"),
    "2^50 prefabs": (PREFABS + "class P50(Node): ...\n" + READY + "self.add_child(P0())", "too many"),
    "A tree 5,000 deep": (
        READY + "node = self\n        for _ in range(5000):\n            node = node.add_child(Node())",
        "200 nodes deep",
    ),
    "A string of 10^12 characters": (READY + "self.add_child(Node(name='x' * 10**12))", "? (Node)"),
    "5,000 ancestors": (BASES + READY + "self.add_child(B5000())", "? (?)"),
}


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))


def report(run: Run) -> None:
    """The milliseconds of the slower of `check` and `tree`."""
    tool, folder = run.ours, run.scratch / "limits"
    folder.mkdir()
    (folder / "simvx.toml").touch()
    rows: list[Row] = []
    for title, (text, words) in CASES.items():
        (folder / "scene.py").write_text(f"{HEAD}{text}\n")
        said, times = "", []
        for arguments in (["check"], ["tree", "scene.py", "--class", "Main"]):
            start = time.perf_counter()
            result = subprocess.run(
                [tool.program, *arguments], cwd=folder, env=variables(), capture_output=True, text=True, preexec_fn=cap
            )
            times.append((time.perf_counter() - start) * 1000)
            said += result.stdout + result.stderr
            if result.returncode not in (0, 1, 2) or "bug in scenelens" in said:
                raise BenchmarkError(f"{title}: {arguments[0]} ended with {result.returncode}: {result.stderr[-500:]}")
        if words not in said:
            raise BenchmarkError(f"{title}: nothing says {words!r} in {said[:300]} … {said[-300:]}")
        rows.append((title, [max(times)]))
    print_table("Past a limit, within 1 GB", [tool.name], rows)
