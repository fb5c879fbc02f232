//! The tree against the answers of `an.stage.tree`, and the reader against damaged text.

use model::uses::Hierarchy;
use serde_json::{Value, json};
use stage::{Layer, Node, Stage, script};

use super::{compiled, fixture};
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

fn damaged(text: &str, pieces: &[&str], random: &mut fastrand::Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..4) {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.usize(..6));
        text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
    }
    text
}

#[test]
fn each_name_in_a_damaged_document_is_found_where_it_is_written() {
    let (mut random, mut read) = (fastrand::Rng::with_seed(5), 0);
    for original in ["swap", "painted"].map(compiled) {
        for _ in 0..200 {
            let text = damaged(&original, &["", "é", "😀", "\\n", "/", "1", "\"", "null"], &mut random);
            let Ok(stage) = Stage::parse(text.as_str().into()) else { continue };
            read += 1;
            for mention in &stage.mentions {
                assert!(text.get(mention.word.inside().range()).is_some(), "{text}");
                assert_eq!(stage.mention_at(mention.word.inside().start).unwrap().word.span, mention.word.span);
                assert!(mention.declared.is_none_or(|span| stage.declared_at(span).unwrap().is_declaration()));
            }
        }
    }
    assert!(read > 20, "only {read} were still JSON");
}

#[test]
fn each_plain_value_in_a_damaged_script_is_its_own_text() {
    let original = std::fs::read_to_string(fixture("projects/painted/scene.md")).unwrap();
    let pieces = ["", "é", "\"", "'", "\\", "{", "}", ": ", ":", " #", "\n", "\r", "- ", "```", "\u{a0}", "\u{c}"];
    let (mut random, mut seen) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..3000 {
        let mut text = damaged(&original, &pieces, &mut random);
        text.truncate(text.floor_char_boundary(random.usize(..text.len() * 2)));
        for action in script::shots(&text).iter().flat_map(|shot| &shot.actions) {
            for word in action.target.iter().chain(&action.property) {
                assert!(word.is_quoted || text[word.inside().range()].trim_start_matches(' ') == &*word.text, "{text}");
                seen += 1;
            }
        }
    }
    assert!(seen > 3000);
}
