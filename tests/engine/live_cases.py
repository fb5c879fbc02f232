"""Model-written changes to a linked scene, each of which `sync` must write exactly or refuse with the given words."""

from dataclasses import dataclass

FILES = {
    "simvx.toml": "",
    "props.py": """\
from simvx.core import Key, Material, MeshInstance3D, Node2D, Property, Timer


class Barrel(Node2D):
    weight = Property(1.0)

    def on_ready(self):
        self.add_to_group("props")
        self.add_child(Timer(name="Fuse"))


class Sign(Node2D):
    def __init__(self, words="", **kwargs):
        super().__init__(**kwargs)
        self._words = words


class Door(Node2D):
    def __init__(self, key, **kwargs):
        super().__init__(**kwargs)


class Rock(MeshInstance3D):
    def __init__(self, **kwargs):
        super().__init__(material=Material(roughness=0.9), **kwargs)


class Eye(Node2D):
    def on_ready(self):
        self.look_at(self.parent.world_position)


class Room(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Node2D(name="Floor"))


class Hopper(Node2D):
    input_context = {"hop": [Key.SPACE]}


def pin(node):
    node.world_position = (40, 40)
""",
    "foes/__init__.py": "",
    "foes/bat.py": "from simvx.core import Node2D\n\n\nclass Bat(Node2D):\n    pass\n",
    "foes/twin.py": "from simvx.core import Node2D\n\n\nclass Bat(Node2D):\n    pass\n",
}
HEADER = """\
import os

from simvx.core import Camera3D, Material, MeshInstance3D, Node, Node2D, Node3D, Vec2, Vec3
{imports}

class Level({base}):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
"""
TOWER = "tower = self.add_child(Node2D(name='Tower', position=Vec2(1.0, 2.0)))"
FLAG = "flag = tower.add_child(Node2D(name='Flag'))"
YARD = "yard = self.add_child(Node2D(name='Yard', position=Vec2(7.0, 3.0)))"
WALL = "self.add_child(MeshInstance3D(name='Wall', material=Material(colour=(1, 0, 0), roughness=0.2)))"
DRAG = "root['Tower'].position = Vec2(5, 2)"
REMOVE = "root.remove_child(root['Tower'])"
MOVE = "root['Tower']['Flag'].reparent(root['Yard'])"


@dataclass
class Case:
    """`rows` end `__init__`. `change` runs on `root`, with the engine's names, after the replacement `typed` is made.

    A change of several parts has a sync after each.
    """

    rows: tuple[str, ...]
    change: str | tuple[str, ...]
    refusal: str | None = None
    typed: tuple[str, str] | None = None
    imports: str = ""
    base: str = "Node2D"
    # What the file has afterwards.
    shows: str = ""

    def text(self) -> str:
        rows = "".join(f"        {row}\n" for row in self.rows)
        return HEADER.format(imports=self.imports, base=self.base) + rows.replace("        def ", "\n    def ")


def below_tower(*rows: str) -> tuple[str, str]:
    return TOWER, "\n        ".join((TOWER, *rows))


ADD_MESH = "it = root.add_child(MeshInstance3D(name='It', material=Material(colour=(0.1, 0.2, 0.3), metallic=1.0)))"
ATTRIBUTES = {
    "added-material": Case((TOWER,), ADD_MESH, shows="colour=(0.1, 0.2, 0.3, 1.0)"),
    "added-material-retuned": Case((TOWER,), (ADD_MESH, "it.material.metallic = 0.25", "it.material.unlit = True")),
    "added-material-removed-again": Case((TOWER,), (ADD_MESH, "root.remove_child(it)")),
    "added-material-with-an-absolute-path": Case(
        (TOWER,), "root.add_child(MeshInstance3D(material=Material(albedo_map='/art/a.png')))", "absolute path"
    ),
    "added-material-with-pixels": Case(
        (TOWER,),
        "import numpy; root.add_child(MeshInstance3D(material=Material(albedo_map=numpy.ones((2, 2, 4), 'uint8'))))",
        "no source form",
    ),
    "added-mesh": Case((TOWER,), "root.add_child(MeshInstance3D(name='It', mesh=Mesh.box()))", "`mesh` of `It`"),
    "added-group": Case((TOWER,), "root.add_child(Node2D(name='It')).add_to_group('foes')", "`groups` of `It`"),
    "added-connection": Case((TOWER,), "root.add_child(Timer(name='It')).timeout.connect(print)", "`connections`"),
    "added-own-attribute": Case((TOWER,), "root.add_child(Node2D(name='It')).health = 3", "`health` of `It`"),
    "added-velocity": Case((TOWER,), "root.add_child(CharacterBody2D()).velocity = Vec2(3, 0)", "`velocity`"),
    "added-without-its-material": Case(
        (TOWER,), "import props; root.add_child(props.Rock()).material = None", "`material`"
    ),
    "added-slider": Case((TOWER,), "root.add_child(Slider(name='It', min_value=2.0, max_value=8.0, value=3.0))"),
    "added-argument-of-a-project-class": Case(
        (TOWER,), "import props; root.add_child(props.Sign('Keep out', name='It'))", "`words` of `It`"
    ),
    "material-field": Case((WALL,), "root['Wall'].material.roughness = 0.75", shows="(1, 0, 0), roughness=0.75"),
    "material-new-field": Case((WALL,), "root['Wall'].material.metallic = 0.5", shows="metallic=0.5"),
    "material-replaced": Case((WALL,), "root['Wall'].material = Material(unlit=True)"),
    "material-cleared": Case((WALL,), "root['Wall'].material = None"),
    "material-given": Case(("self.add_child(MeshInstance3D(name='Wall'))",), "root['Wall'].material = Material()"),
    "material-expression": Case(
        (WALL.replace("0.2", "1 / 5"),), "root['Wall'].material.roughness = 0.75", "`material` of `Wall`"
    ),
    "material-shared": Case(
        ("paint = Material()", *(f"self.add_child(MeshInstance3D(name='{it}', material=paint))" for it in "AB")),
        "root['A'].material.metallic = 1.0",
        "`material` of `A`",
    ),
    "material-assigned-later": Case(
        ("wall = self.add_child(MeshInstance3D(name='Wall', material=Material()))", "wall.material = Material()"),
        "root['Wall'].material.metallic = 1.0",
        "`material` of `Wall`",
    ),
    "material-field-assigned-later": Case(
        (f"wall = {WALL}", "wall.material.roughness = 0.2"), "root['Wall'].material.roughness = 0.75", "`material`"
    ),
    "material-typed-too": Case((WALL,), "root['Wall'].material.roughness = 0.75", "changed too", ("0.2", "0.3")),
    "water": Case(
        ("self.add_child(WaterSurface3D(name='Sea'))",),
        "root['Sea'].material.wave_amplitude = 3.0",
        "`material` of `Sea`",
        imports="from simvx.core import WaterSurface3D\n",
    ),
    "group": Case((TOWER,), "root['Tower'].add_to_group('walls')", "`groups` of `Tower`"),
}
REMOVALS = {
    "old-comment": Case(("# The tower.", f"{TOWER}  # tall", "tower.add_to_group('walls')", YARD), REMOVE),
    "typed-elsewhere": Case((TOWER, YARD), REMOVE, typed=(YARD, f"{YARD}  # paved"), shows="# paved"),
    "typed-comment": Case((TOWER, YARD), REMOVE, "# mind the roof", (TOWER, f"{TOWER}  # mind the roof")),
    "typed-comment-inside": Case((TOWER, YARD), REMOVE, "# why", ("'Tower', ", "'Tower',  # why\n            ")),
    "typed-call": Case((TOWER, YARD), REMOVE, "add_to_group", below_tower("tower.add_to_group('walls')")),
    "typed-attribute": Case((TOWER, YARD), REMOVE, "would be lost", below_tower("tower.health = 3")),
    "retyped-expression": Case(
        (TOWER, "tower.z_index = len(os.sep) + 1", YARD), REMOVE, "would be lost", ("+ 1", "+ 2")
    ),
    "retyped-as-an-expression": Case((TOWER, YARD), REMOVE, "would be lost", ("1.0, 2.0", "2 / 2, 2.0")),
    "retyped-material": Case((WALL,), "root.remove_child(root['Wall'])", "would be lost", ("0.2", "0.3")),
    "typed-under-a-child": Case((TOWER, FLAG, YARD), REMOVE, "# red", (FLAG, f"{FLAG}  # red")),
    "after-a-sync-of-its-value": Case((TOWER, YARD), (DRAG, "root['Tower'].rotation = 1.0", REMOVE)),
}
DEPENDENTS = {
    "world-position": Case((TOWER, FLAG, "flag.world_position = Vec2(9, 9)"), DRAG, "works out"),
    "world-position-by-path": Case((TOWER, FLAG, "self['Tower']['Flag'].world_position = (9, 9)"), DRAG, "works out"),
    "world-position-by-alias": Case((TOWER, FLAG, "it = flag", "it.world_position = (9, 9)"), DRAG, "works out"),
    "world-position-in-a-loop": Case(
        (TOWER, FLAG, "for it in tower.children:", "    it.world_position = (9, 9)"), DRAG, "works out"
    ),
    "world-position-in-a-helper": Case((TOWER, FLAG, "props.pin(flag)"), DRAG, "props.py", imports="import props\n"),
    "world-position-of-itself": Case((TOWER, "tower.world_position = Vec2(9, 9)"), DRAG, "`position` of `Tower`"),
    "world-position-elsewhere": Case((TOWER, YARD, "yard.world_position = Vec2(9, 9)"), DRAG),
    "world-position-read": Case((TOWER, FLAG, YARD, "yard.position = flag.world_position"), DRAG, "`Tower`"),
    "world-position-and-a-move": Case((TOWER, FLAG, YARD, "flag.world_position = Vec2(9, 9)"), MOVE, "new parent"),
    "move-with-nothing-in-the-way": Case((TOWER, FLAG, YARD), MOVE),
    "look-at": Case((TOWER, "tower.look_at(Vec2(9, 9))"), DRAG, "works out"),
    "look-at-it": Case((TOWER, YARD, "yard.look_at(tower.position)"), DRAG, "works out"),
    "look-at-it-by-a-local": Case((TOWER, YARD, "aim = tower.position * 2", "yard.look_at(aim)"), DRAG, "works out"),
    "look-at-then-turned": Case((TOWER, "tower.look_at(Vec2(9, 9))"), "root['Tower'].rotation = 2.0", "`rotation`"),
    "look-at-and-a-move": Case((TOWER, FLAG, YARD, "flag.look_at(Vec2(9, 9))"), MOVE, "new parent"),
    "look-at-in-a-prefab": Case(
        (TOWER, "tower.add_child(Eye(position=(3, 3)))"), DRAG, "props.py", imports="from props import Eye\n"
    ),
    "look-at-keyword": Case(
        ("self.add_child(Camera3D(name='Eye', position=Vec3(0, 2, 5), look_at=Vec3(0, 0, 0)))",),
        "root['Eye'].position = Vec3(4, 2, 5)",
        "works out",
        base="Node3D",
    ),
    "look-at-leaves-other-values": Case((TOWER, "tower.look_at(Vec2(9, 9))"), "root['Tower'].z_index = 2"),
    "setattr": Case((TOWER, "setattr(tower, os.environ.get('NO', 'position'), Vec2(1, 2))"), DRAG, "`position`"),
    "setattr-by-path": Case(
        (TOWER, "for it in self.find_all(Node2D):", "    setattr(it, os.environ.get('NO', 'position'), Vec2(1, 2))"),
        DRAG,
        "`position`",
    ),
    "search-that-assigns": Case(
        (TOWER, "for it in self.find_all(Node2D):", "    it.position = Vec2(1, 2)"), DRAG, "`position`"
    ),
    "search-that-reaches-an-added-node": Case(
        (TOWER, "def on_ready(self):", "for it in self.find_all(Node2D):", "    it.z_index = 4"),
        "root.add_child(Node2D(name='It'))",
        "`z_index` of `It`",
    ),
    "copied-value": Case((TOWER, YARD, "yard.position = tower.position"), DRAG, "`position` of `Yard`"),
    "reordered-under-an-index": Case(
        (TOWER, YARD, "self.children[0].z_index = 3"),
        "root.children.move_to(root['Yard'], 0)",
        "rearranged",
    ),
    "world-position-in-a-method": Case(
        (
            TOWER,
            FLAG,
            "self.flag = flag",
            "def on_ready(self):",
            "self.late()",
            "def late(self):",
            "self.flag.world_position = (9, 9)",
        ),
        DRAG,
        "works out",
    ),
    "look-at-in-3d": Case(
        ("eye = self.add_child(Camera3D(name='Eye', position=Vec3(0, 2, 5)))", "eye.look_at(Vec3(0, 0, 0))"),
        "root['Eye'].position = Vec3(4, 2, 5)",
        "works out",
        base="Node3D",
    ),
    "branch-on-a-value": Case((TOWER, "if tower.position.x > 3:", f"    {YARD}"), DRAG, "`position`"),
    "count-of-children": Case(
        (TOWER, FLAG, YARD, "yard.z_index = len(tower.children)"),
        "root['Tower'].remove_child(root['Tower']['Flag'])",
        "`Yard`",
    ),
}
CLASSES = {
    "beside-the-scene": Case(
        (TOWER,), "import props; root.add_child(props.Barrel(weight=3.0))", shows="from props import Barrel\n"
    ),
    "with-a-material-of-its-own": Case((TOWER,), "import props; root.add_child(props.Rock())"),
    "in-a-package": Case((TOWER,), "import foes.bat; root.add_child(foes.bat.Bat())", shows="from foes.bat import Bat"),
    "namesake-of-an-import": Case(
        (TOWER,),
        "import foes.twin; root.add_child(foes.twin.Bat())",
        "another meaning",
        imports="from foes.bat import Bat\n",
    ),
    "required-argument": Case((TOWER,), "import props; root.add_child(props.Door('gold'))", "needs the argument `key`"),
    "in-no-file": Case(
        (TOWER,), "root.add_child(type('Ghost', (Node2D,), {'__module__': 'nowhere'})())", "no node class"
    ),
}
ORDERS = {
    "before-an-inherited-child": Case(
        (TOWER,),
        "root.children.move_to(root['Tower'], 0)",
        "rearranged",
        imports="from props import Room\n",
        base="Room, Node2D",
    ),
}


def control(call: str, change: str, refusal: str | None = None) -> Case:
    """`change` calls the control `it`. The engine keeps a value even where it raises `ValueError` for it."""
    change = f"import contextlib\nit = root['It']\nwith contextlib.suppress(ValueError): {change}"
    return Case(
        (f"self.add_child({call})",), change, refusal, imports="from simvx.core import Button, Slider, SpinBox\n"
    )


CONTROLS = {
    "undeclared-action": control("Button('Go', name='It')", "it.action = 'nope'", 'No action called "nope"'),
    "added-with-an-undeclared-action": control(
        "Node2D(name='It')", "it.add_child(Button(action='nope'))", 'No action called "nope"'
    ),
    "declared-action": Case(
        ("self.add_child(Button('Go', name='It'))",),
        "root['It'].action = 'hop'",
        imports="from simvx.core import Button\nfrom props import Hopper\n",
        base="Hopper, Node2D",
    ),
    "action-and-the-default-text": control("Button(name='It')", "it.action = 'ui_accept'"),
    "action-taken-away": control("Button(name='It', action='ui_accept')", "it.action = ''"),
    "slider-above-its-range": control("Slider(name='It')", "it.max_value = 10.0"),
    "slider-below-its-range": control("Slider(5, name='It')", "it.min_value = 60.0"),
    "slider-off-the-middle": control("Slider(name='It')", "it.min_value, it.max_value = 10.0, 300.0"),
    "added-slider": control("Node2D(name='It')", "it.add_child(Slider()).max_value = 10.0"),
    "spin-box-below-its-range": control("SpinBox(name='It')", "it.min_value = 60.0"),
    "spin-box-above-its-range": control("SpinBox(value=50.0, name='It')", "it.max_value = 10.0"),
    "added-spin-box": control("Node2D(name='It')", "it.add_child(SpinBox()).min_value = 60.0"),
}
TOPICS = {
    "attribute": ATTRIBUTES,
    "removal": REMOVALS,
    "dependent": DEPENDENTS,
    "class": CLASSES,
    "order": ORDERS,
    "control": CONTROLS,
}
CASES = {f"{topic}/{name}": case for topic, cases in TOPICS.items() for name, case in cases.items()}
