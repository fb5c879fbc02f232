//! The scene tree as document symbols.

use serde_json::{Value, json};

use super::client::{Client, Project, about, list, range_of};

const ENEMY: &str = "\
from simvx.core import Node, Timer

class Enemy(Node):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Timer(name='Reload'))
";

const MAIN: &str = "\
from simvx.core import Node, Timer
from enemy import Enemy
from unseen import title

def clock():
    return Timer(name='😀 Clock')

class Main(Node):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        world = self.add_child(Node(name='World'))
        world.add_child(Enemy(name='Boss'))
        self.add_child(clock())
        self.add_child(Node(name=' '))
        self.add_child(Node(name=title()))
";

fn symbols(capabilities: Value) -> (Vec<Value>, String) {
    let project = Project::new(&[("enemy.py", ENEMY)]);
    let (mut client, uri) = (Client::with(&project, capabilities), project.uri("main.py"));
    client.open(&uri, MAIN);
    (list(&client.request("textDocument/documentSymbol", about(&uri))), uri)
}

fn assert_within(inner: &Value, outer: &Value) {
    let at = |range: &Value, end: &str| (range[end]["line"].as_u64(), range[end]["character"].as_u64());
    assert!(
        [at(outer, "start"), at(inner, "start"), at(inner, "end"), at(outer, "end")].is_sorted(),
        "{inner} {outer}"
    );
}

fn draw(symbol: &Value, indent: usize) -> String {
    assert_within(&symbol["selectionRange"], &symbol["range"]);
    let mut drawing = format!("{:indent$}{}\n", "", symbol["name"].as_str().unwrap());
    for child in list(&symbol["children"]) {
        assert_within(&child["range"], &symbol["range"]);
        drawing += &draw(&child, indent + 1);
    }
    drawing
}

#[test]
fn nested_symbols_are_the_scene_tree() {
    let (roots, _) = symbols(json!({"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}}));
    assert_eq!(roots.len(), 1);
    assert_eq!(draw(&roots[0], 0), "Main\n World\n  Boss\n   Reload\n 😀 Clock\n \" \"\n (unknown)\n");
    let (boss, clock) = (&roots[0]["children"][0]["children"][0], &roots[0]["children"][1]);
    assert_eq!(roots[0]["selectionRange"], range_of(MAIN, "Main", "utf-16"));
    assert_eq!(clock["selectionRange"], range_of(MAIN, "Timer(name='😀 Clock')", "utf-16"));
    assert_eq!(boss["detail"], "Enemy");
    assert_eq!(boss["selectionRange"], range_of(MAIN, "Enemy(name='Boss')", "utf-16"));
    assert_eq!(boss["children"][0]["selectionRange"], boss["selectionRange"]);
}

#[test]
fn flat_symbols_name_their_container() {
    let (symbols, uri) = symbols(json!({}));
    let pairs: Vec<_> = symbols.iter().take(4).map(|symbol| json!([symbol["name"], symbol["containerName"]])).collect();
    assert_eq!(json!(pairs), json!([["Main", null], ["World", "Main"], ["Boss", "World"], ["Reload", "Boss"]]));
    assert_eq!(symbols[2]["location"], json!({"uri": uri, "range": range_of(MAIN, "Enemy(name='Boss')", "utf-16")}));
}
