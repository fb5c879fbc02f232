//! Layout and the canonical form, through the command line and the server.

mod cases;
mod cli;
mod server;

/// A scene whose line 6 adds this child.
fn scene(child: &str) -> String {
    format!(
        "from simvx.core import Node2D, Vec2\n\n\nclass Level(Node2D):\n    def __init__(self):\n        super().__init__()\n        self.add_child({child})\n"
    )
}

const UNTIDY: &str = "Node2D( name='é😀',position=(1,2))";
const TIDY: &str = "Node2D(name=\"é😀\", position=(1, 2))";
const CANONICAL: &str = "Node2D(name=\"é😀\", position=Vec2(1.0, 2.0))";
