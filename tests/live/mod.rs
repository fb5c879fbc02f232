//! Snapshots written by hand, through `sync`, `check` and the server. `tests/engine/test_live.py` uses real ones.

mod inspector;
mod refusals;
mod sync;

use serde_json::{Value, json};

const SNAPSHOT: &str = ".simvx/live/level.py.json";
const LEVEL: &str = r#"from simvx.core import Node2D, Timer, Vec2


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Node2D(name="Tower", position=Vec2(1.0, 2.0)))  # by the gate
        self.add_child(Timer(name="Bell", duration=8 / 2))
"#;

/// Of `LEVEL`, with these values changed in the tower.
fn snapshot(tower: Value) -> Value {
    json!({"version": 1, "scene": "level.py", "nodes": [
        {"id": 1, "class": "Level", "name": "Level", "children": [2, 3]},
        {"id": 2, "class": "Node2D", "name": "Tower", "parent": 1, "values": {"position": {"vec": [1.0, 2.0]}},
         "current": {"values": tower}},
        {"id": 3, "class": "Timer", "name": "Bell", "parent": 1, "values": {"duration": 4.0}},
    ]})
}

fn dragged() -> Value {
    snapshot(json!({"position": {"vec": [5.0, 2.0]}}))
}
