"""The scene that the seed snapshots are of."""

from simvx.core import Area2D, CircleShape2D, CollisionShape2D, Label, Node2D, Timer, Vec2


class Cave(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        tower = self.add_child(Node2D(name="Tower", position=Vec2(1.0, 2.0)))
        tower.add_child(Label(name="Sign", text="Keep out"))
        self.add_child(Timer(name="Bell", duration=2.0))
        trap = self.add_child(Area2D(name="Trap"))
        trap.add_child(CollisionShape2D(name="Reach", shape=CircleShape2D(radius=3.0)))
