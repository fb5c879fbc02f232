//! `scenelens server`, driven over stdio as an editor drives it.

mod actions;
pub mod client;
mod diagnostics;
mod protocol;
mod symbols;
mod text;
mod uris;
pub mod watching;
mod workspace;

/// The line of `scene` that holds its call.
const CALL_LINE: u64 = 6;

fn scene(import: &str, call: &str) -> String {
    format!(
        "from simvx.core import Node, Timer\n{import}\n\nclass Main(Node):\n    def __init__(self, **kwargs):\n        \
         super().__init__(**kwargs)\n        self.add_child({call})\n"
    )
}

/// Has one finding, `unknown-kwarg`, and is as long as `healthy`.
pub fn faulty() -> String {
    scene("", "Timer(duraton=2.00)")
}

pub fn healthy() -> String {
    scene("", "Timer(duration=2.0)")
}

/// A neighbour module. `enemy_user` is healthy only beside `enemy("speed")`.
pub fn enemy(property: &str) -> String {
    format!("from simvx.core import Node, Property\n\nclass Enemy(Node):\n    {property} = Property(1.0)\n")
}

pub fn enemy_user() -> String {
    scene("from enemy import Enemy", "Enemy(speed=2.0)")
}
