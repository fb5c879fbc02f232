"""Small random scenes in the mixed forms that people write, for the editor to save.

Every node that `__init__` builds has a name that starts with `N`, or one of `CLASHING_NAMES`. Assignments go to
`rotation`, and expressions to other properties, since losing an edit to a kept expression is no fault.
"""

import random

HEADER = """\
import math
from pathlib import Path

import parts
import simvx.core as sx
from parts import Crate, Drifter, Fixed, Mage, Plain, Rig, Tuned
from parts import Goblin as Foe
from simvx.core import (
    Area2D,
    Button,
    CircleShape2D,
    ConvexPolygonShape2D,
    FileDialog,
    Label,
    Node2D,
    Panel,
    PhysicsBody2D,
    PhysicsMaterial,
    Sprite2D,
    Texture,
    VBoxContainer,
    Vec2,
)
from simvx.core import Line2D as Stroke

SIZE = 4.0
SPOT = Vec2(SIZE, 1)


def make(name):
    return Node2D(name=name)


def make_pair(name):
    node = Node2D(name=name)
    node.add_child(Node2D(name="Inner"))
    return node


class Level(Node2D):
    def __init__(self, **kwargs):
"""

PARTS = """\
from simvx.core import Node2D, Property, Timer


class Plain(Node2D):
    speed = Property(1.0)


class Goblin(Node2D):
    pass


class Mage(Node2D):
    def on_ready(self):
        self.add_child(Timer(name="Cooldown"))


class Rig(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Node2D(name="Arm"))


class Crate(Node2D):
    def __init__(self, **kwargs):
        super().__init__(position=(3, 4), **kwargs)


class Fixed(Node2D):
    def __init__(self, name, rotation=0.0, z_index=0):
        super().__init__(name=name, rotation=rotation, z_index=z_index, visible=False)


class Tuned(Node2D):
    def __init__(self, **kwargs):
        kwargs.setdefault("visible", False)
        super().__init__(**kwargs)


class Drifter(Node2D):
    speed = Property(2.0)

    def on_ready(self):
        self.speed *= 2


def add_sun(parent):
    parent.add_child(Node2D(name="Sun"))
"""

CLASHING_NAMES = ("Math", "Max", "Parts", "Index")
TAME_CALLS = (
    "Node2D({})",
    "Node2D({}, position=(1, 2))",
    "Node2D({}, position=Vec2(1.5, -2), scale=Vec2(0.1, 0.1))",
    "Node2D({}, position=Vec2(0, 0))",
    "Node2D({}, position=Vec2(0.0, 0.0), visible=True)",
    "Node2D({}, position=Vec2(1 / 4, 0.123456789))",
    "Node2D({}, position=(SIZE, 2))",
    "Node2D({}, position=SPOT)",
    "Node2D({}, position=Vec2(1, 1) * SIZE)",
    "Node2D({}, position=sx.Vec2(SIZE, 1))",
    "Label('hi', {}, font_size=SIZE * 3)",
    "Panel({}, size=(30, 20))",
    "Area2D({}, shape=CircleShape2D(radius=SIZE))",
    "Area2D({}, shape=CircleShape2D(3))",
    "Sprite2D({}, texture=Path(__file__).parent / 'sky.png')",
    "Sprite2D({}, texture=Texture('sky.png'), colour=(1, 0, 0))",
    "Plain({}, speed=2)",
    "Tuned({})",
)
RISKY_CALLS = (
    "Node2D({}, position=Vec2(SIZE, 2))",
    "Node2D({}, scale=Vec2(SIZE))",
    "Node2D({}, position=Vec2(SIZE - 4, 0))",
    "Panel({}, size=(SIZE * 10, 20))",
    "Button('Go', {}, size=Vec2(SIZE * 30, 40))",
    "PhysicsBody2D({}, material=PhysicsMaterial(friction=SIZE / 10))",
    "Sprite2D({}, texture=Texture(Path(__file__).parent / 'sky.png'))",
    "Sprite2D({}, texture=Path(__file__, '..', 'sky.png'))",
    "Area2D({}, shape=ConvexPolygonShape2D([(0, 0), (1, 0), (0, 1)]))",
    "Foe({})",
    "Stroke({})",
    "Mage({})",
    "Rig({})",
    "FileDialog({})",
    "Crate({})",
    "Fixed({})",
    "Drifter({})",
    "make({})",
    "make_pair({})",
    "sx.Node2D({})",
    "Node2D({}, **dict(visible=False))",
)
# Statements, and how the node is reached afterwards.
TAME_FORMS = (
    (("{local} = {call}", "{parent}.add_child({local})"), "{local}"),
    (("{local} = {call}", "{parent}.add_child({local})", "self.{local} = {local}"), "{local}"),
    (("{parent}.add_child({call})",), None),
)
RISKY_FORMS = (
    (("self.{local} = {parent}.add_child({call})",), "self.{local}"),
    (("{local} = {parent}.add_child({call})",), "{local}"),
    (("self.{local} = {call}", "{parent}.add_child(self.{local})"), "self.{local}"),
    (("{local} = {call}", "self.{local} = {parent}.add_child({local})"), "{local}"),
    (("{local}: Node2D = {call}", "{parent}.add_child({local})"), "{local}"),
    (("{local} = {call}", "self.{local} = {local}", "{parent}.add_child(self.{local})"), "self.{local}"),
    (("{local} = {call}", "{parent}.add_child({local})", "self.{local} = {local}"), "self.{local}"),
    (("node = {call}", "{parent}.add_child(node)"), None),
)
# For `__init__`, and for a method.
EXTRAS = (
    (("for index in range(2):", "    {parent}.add_child(Node2D(name=f'Loop{{index}}'))"), ()),
    (("if SIZE > 1:", "    {parent}.add_child(Node2D(name='Branch'))"), ()),
    (("if SIZE < 0:", "    {parent}.add_child(Node2D(name='Never'))"), ()),
    (("parts.add_sun({parent})",), ()),
    (("self.decorate()",), ("def decorate(self):", "    self.add_child(Node2D(name='Trim'))")),
    ((), ("def on_ready(self):", "    view = Node2D(name='View')", "    self.add_child(view)")),
    ((), ("def on_enter_tree(self):", "    parts.add_sun(self)")),
    ((), ("def on_update(self, dt):", "    self.add_child(Node2D(name='Spark'))")),
    (("{parent}.rotation = 0.25",), ()),
    (("{parent}.rotation += 0.25",), ()),
    (("self.target = {parent}",), ("def on_ready(self):", "    self.target.rotation = 0.5")),
    (("self.target = {parent}",), ("def on_ready(self):", "    self.target.rotation += 0.5")),
    (("self.target = {parent}",), ("def on_ready(self):", "    self.target.add_child(Node2D(name='Late'))")),
    (("box = VBoxContainer(name='Box', children=[Button(name='Inner')])", "{parent}.add_child(box)"), ()),
)
NAME_USES = ("self.angle = max(math.pi, 1)", "self.kit = parts.Rig", "self.steps = [index for index in range(2)]")


def scene(chance: random.Random) -> str:
    body = [
        chance.choice(("super().__init__(**kwargs)",) * 9 + ("super().__init__(position=Vec2(SIZE, 1), **kwargs)",))
    ]
    parents, methods = ["self"], ()
    for number in range(chance.randint(1, 5)):
        name = chance.choice(CLASHING_NAMES) if number == 0 and chance.random() < 0.15 else f"N{number}"
        call = chance.choice(RISKY_CALLS if chance.random() < 0.18 else TAME_CALLS).format(f"name={name!r}")
        statements, handle = chance.choice(RISKY_FORMS if chance.random() < 0.2 else TAME_FORMS)
        fields = {"local": chance.choice((f"n{number}", f"n{number}", f"it{number}")), "parent": chance.choice(parents)}
        body += [statement.format(call=call, **fields) for statement in statements]
        if handle and call.startswith(("Node2D", "sx.", "make(", "Plain", "Mage")):
            parents.append(handle.format(**fields))
    if chance.random() < 0.3:
        statements, methods = chance.choice(EXTRAS)
        parent = chance.choice(parents)
        body += [statement.format(parent=parent) for statement in statements]
    body += chance.sample(NAME_USES, chance.randint(0, 2))
    gap = "\n" if methods else ""
    return HEADER + "".join(f"        {line}\n" for line in body) + gap + "".join(f"    {line}\n" for line in methods)
