"""The longest that the live link holds up a frame after each kind of change."""

import gc
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from .syncing import find_live_package
from .tables import print_table
from .tools import Run

if TYPE_CHECKING:
    from simvx.core import Node2D

FRAMES = 60


def siblings(count: int) -> Node2D:
    from simvx.core import Node2D, Sprite2D

    parent = Node2D()  # type: ignore[no-untyped-call]
    for number in range(count):
        parent.add_child(Sprite2D(name=f"Tile{number}", position=(number, 1)))
    return parent


def milliseconds(work: Callable[[], object]) -> float:
    """Of this thread's processor time, so that a busy machine does not count."""
    start = time.thread_time()
    work()
    return (time.thread_time() - start) * 1000


def measure(scene: Path, nodes: int) -> Iterator[tuple[str, float]]:
    find_live_package()
    from simvx.core import SceneTree

    import scenelens_live

    root, branch, links = siblings(nodes), siblings(1000), []
    SceneTree().set_root(root)
    yield "attach, once", milliseconds(lambda: links.append(scenelens_live.attach(root, scene)))
    link, selected = links[0], root.children[nodes // 2]
    changes: dict[str, Callable[[], object]] = {
        "no change": lambda: None,
        "a value": lambda: setattr(selected, "rotation", 1.0),
        "a removal": lambda: root.remove_child(root.children[5]),
        "a new order": lambda: root.children.move_to(selected, 0),
        "a new parent": lambda: selected.reparent(root.children[7]),
        "a sync": link.path.unlink,
        "1,000 new nodes": lambda: root.add_child(branch),
    }
    for label, change in changes.items():
        change()
        gc.collect()
        longest = 0.0
        for _ in range(FRAMES):
            longest = max(longest, milliseconds(lambda: link.step([selected, root])))
            time.sleep(0.004)
        yield label, longest
    link.close()


def report(run: Run) -> None:
    (scene := run.scratch / "linked" / "level.py").parent.mkdir()
    scene.touch()
    scene.with_name("simvx.toml").touch()
    rows = [(f"{nodes:,} siblings, {label}", [it]) for nodes in run.sizes for label, it in measure(scene, nodes)]
    print_table("Longest step of the live link, in processor time", [run.ours.name], rows)
