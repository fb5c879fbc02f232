// The scenes that several tests start from.

export const LEVEL = `from simvx.core import CircleShape2D, Node2D, PhysicsBody2D, Sprite2D, Timer, Vec2

SECONDS = 3.0


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        player = self.add_child(Sprite2D(name="Player", position=Vec2(1.0, 2.0), texture="art/keeper.png"))
        player.add_child(Node2D(name="Gun"))
        self.add_child(PhysicsBody2D(name="Rock", shape=CircleShape2D(radius=12.0), mode="static"))
        self.add_child(Timer(name="Clock", duration=SECONDS))

    def on_update(self, dt):
        self.node_at("Player/Gun").rotation += dt
`;

export const LEVEL_TREE = ["Level", " Player", "  Gun", " Rock", " Clock"];
