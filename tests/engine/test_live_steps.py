"""A link that reads a little of the tree in each frame, while the tree keeps changing."""

import json
import random

import pytest
from simvx.core import Node2D

from linking import scenelens_live


@pytest.fixture
def scene(tmp_path, monkeypatch):
    """With no time to spend, a step does the least that it can."""
    for name in ("STEP_BUDGET", "SWEEP_INTERVAL"):
        monkeypatch.setattr(scenelens_live.link, name, -1.0)
    (file := tmp_path / "level.py").write_text("")
    return file


def described(node) -> tuple:
    return node.name, node.z_index, [described(child) for child in node.children]


def published(link) -> tuple:
    """It fails unless the snapshot's nodes form one tree."""
    link._writer.wait()
    nodes = {it["id"]: it for it in json.loads(link.path.read_text())["nodes"] if "removed" not in it}

    def visit(number, parent):
        node = nodes.pop(number)
        now = node | node.get("current", {})
        assert now.get("parent") == parent
        values = node.get("values", {}) | now.get("values", {})
        return now["name"], values.get("z_index", 0), [visit(child, number) for child in now.get("children", ())]

    tree = visit(1, None)
    assert not nodes
    return tree


def change(root, detached: list, chance: random.Random) -> None:
    """Nodes that have been removed are changed too, and may come back, as with an undo."""
    nodes = [node for top in (root, *detached) for node in top.walk()]
    node, other = chance.choice(nodes), chance.choice(nodes)
    match chance.choice(("value", "add", "rename", "remove", "move", "move", "reorder")):
        case "value":
            node.z_index = chance.randint(0, 9)
        case "add":
            node.add_child(Node2D(z_index=1)).add_child(Node2D())
        case "rename":
            node.name = f"N{chance.randrange(99)}"
        case "remove" if node.parent:
            node.parent.remove_child(node)
            detached.append(node)
        case "move" if node is not root and other not in list(node.walk()):
            if node.parent:
                node.reparent(other)
            else:
                detached.remove(other.add_child(node))
        case "reorder" if node.parent:
            node.parent.children.move_to(node, chance.randrange(len(node.parent.children)))


def test_each_snapshot_is_a_tree_and_the_last_is_the_live_one(scene):
    for seed in range(150):
        chance, root, detached = random.Random(seed), Node2D(), []
        for _ in range(8):
            chance.choice(list(root.walk())).add_child(Node2D())
        link = scenelens_live.attach(root, scene)
        for _ in range(25):
            change(root, detached, chance)
            if chance.random() < 0.05:
                link.path.unlink(missing_ok=True)
            for _ in range(chance.randrange(5)):
                link.step(chance.sample(list(root.walk()), 1))
                link._writer.wait()
                if link.path.exists():
                    published(link)
        link.publish()
        assert published(link) == described(root), seed
        link.close()


def test_no_step_reads_more_than_a_few_nodes_whatever_the_change(scene, monkeypatch):
    root, branch = Node2D(), Node2D()
    for parent in (root, branch):
        for _ in range(200):
            parent.add_child(Node2D())
    link, read, reads = scenelens_live.attach(root, scene), scenelens_live.values.read, []
    monkeypatch.setattr(scenelens_live.values, "read", lambda node, **how: reads.append(node) or read(node, **how))
    changes = (
        lambda: root.add_child(branch),
        lambda: root.children.move_to(root.children[150], 0),
        lambda: root.children[3].reparent(branch),
        lambda: root.remove_child(branch),
    )
    for each in changes:
        each()
        for _ in range(250):
            reads.clear()
            link.step([root])
            link._writer.wait()
            assert len(reads) <= 3
        assert published(link) == described(root)
    link.close()
