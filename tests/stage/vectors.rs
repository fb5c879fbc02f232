//! The tree against the answers of `an.stage.tree`.

use model::uses::Hierarchy;
use serde_json::{Value, json};
use stage::{Layer, Node, Stage};

use super::fixture;
use crate::lsp::client::list;
use crate::support::TempProject;

fn cases() -> Vec<Value> {
    let vectors: Value = serde_json::from_slice(&std::fs::read(fixture("vectors.json")).unwrap()).unwrap();
    let cases = list(&vectors["cases"]);
    assert_eq!(cases.len(), 120);
    cases
}

/// The JSON Pointer of the node that is written at a span.
fn pointer(item: &config::Item, node: &Node) -> String {
    let holds = |inner: &config::Item| inner.span.contains(node.span.start);
    if item.span == node.span {
        return String::new();
    }
    let (step, inner) = match item.list() {
        Some(items) => items.iter().enumerate().find(|(_, it)| holds(it)).map(|(at, it)| (at.to_string(), it)),
        None => item.entries().iter().find(|entry| holds(&entry.item)).map(|entry| (entry.key.clone(), &entry.item)),
    }
    .unwrap();
    format!("/{step}{}", pointer(inner, node))
}

#[test]
fn every_vector_matches() {
    for case in cases() {
        let (id, text) = (&case["id"], case["doc"].to_string());
        let (root, stage) = (config::json::parse(&text).unwrap(), Stage::parse(text.into()).unwrap());
        let (tree, at) = (&stage.tree, |node: &Node| pointer(&root, node));
        let walked = |nodes: &[Node]| Value::from_iter(nodes.iter().map(|node| json!([node.path, at(node)])));
        assert_eq!(walked(tree.walk_document()), case["walk_document"], "{id}");

        for layer in [Layer::Scene, Layer::Overlay] {
            let expected = &case["layers"][layer.key()];
            if expected.is_null() {
                assert!(tree.walk_children(layer).is_empty(), "{id}");
                continue;
            }
            assert_eq!(json!(tree.paths(layer)), expected["paths"], "{id}");
            let entities = tree.children_of(0).iter().copied().filter(|node| tree.nodes[*node].layer == layer);
            let each = entities.clone().flat_map(|entity| list(&walked(tree.walk(entity))));
            assert_eq!(Value::from_iter(each), walked(tree.walk_children(layer)), "{id}");
            let lineage = entities.flat_map(|entity| tree.lineage(entity)).map(|(node, containers)| {
                json!([node.path, at(node), Value::from_iter(containers.iter().map(|it| &*it.path))])
            });
            assert_eq!(Value::from_iter(lineage), expected["lineage"], "{id}");

            for lookup in list(&expected["lookups"]) {
                let path = lookup["path"].as_str().unwrap();
                let node = tree.node_at(layer, path).map(|node| at(&tree.nodes[node]));
                let links = tree.chain(layer, path);
                let chain =
                    links.map(|links| Value::from_iter(links.iter().map(|(node, path)| json!([path, at(node)]))));
                assert_eq!(json!({"path": path, "node_at": node, "chain": chain}), lookup, "{id}");
            }
        }
    }
}

#[test]
fn the_tree_command_gives_each_vector_its_paths() {
    fn below(node: &Value) -> Vec<Value> {
        list(&node["children"]).iter().flat_map(|child| [vec![child["path"].clone()], below(child)].concat()).collect()
    }
    let project = TempProject::new(&[]);
    for case in cases() {
        project.write("scene.json", case["doc"].to_string());
        let expected: Vec<_> = list(&case["walk_document"]).iter().map(|pair| pair[0].clone()).collect();
        assert_eq!(below(&project.run(&["tree", "--json", "scene.json"]).json()), expected, "{}", case["id"]);
    }
}
