//! The two layers of nodes.

use std::sync::Arc;

use config::Item;
use syntax::Span;

use super::{MAX_PATH_BYTES, Reader, TooLong, distinct_entries, key, word};
use crate::document::Role;
use crate::tree::{CAMERA, Layer, Node, SwapKey, SwapSet, Visual, child_prefix, join};
use crate::word::Word;

const TRANSFORM: [(&str, f64); 10] = [
    ("x", 0.0),
    ("y", 0.0),
    ("rotation", 0.0),
    ("scale_x", 1.0),
    ("scale_y", 1.0),
    ("skew_x", 0.0),
    ("skew_y", 0.0),
    ("pivot_x", 0.0),
    ("pivot_y", 0.0),
    ("alpha", 1.0),
];
/// The swap set of a path with several drawings.
const BOIL: &str = "boil";

impl Reader {
    pub(super) fn layers(&mut self, scene: &Item, overlay: Option<&Item>) -> Result<(), TooLong> {
        let root = |item: &Item, layer, path: &str| {
            bare_node(item, item.get("name").and_then(word).unwrap_or_default(), path.into(), layer)
        };
        let camera = root(scene, Layer::Scene, CAMERA);
        self.declare(camera.name.clone(), Role::NodeName(0));
        self.stage.tree.push(camera);
        self.children(scene, 0, Layer::Scene, &Arc::default())?;
        if let Some(overlay) = overlay.filter(|overlay| overlay.is_table()) {
            self.stage.tree.overlay_root = Some(root(overlay, Layer::Overlay, ""));
            self.children(overlay, 0, Layer::Overlay, &Arc::default())?;
        }

        let tree = &self.stage.tree;
        for mention in &mut self.stage.mentions {
            if let Role::Relative(prefix) = &mention.role {
                mention.declared =
                    tree.target(&join(prefix, &mention.word.text)).map(|node| tree.nodes[node].name.span);
            }
        }
        Ok(())
    }

    /// The parser's limit on nesting bounds this recursion.
    fn children(&mut self, item: &Item, parent: usize, layer: Layer, prefix: &Arc<str>) -> Result<(), TooLong> {
        for child in self.list(item, "children") {
            let Some(name) = self.required(child, "A node", "name") else { continue };
            self.count_path(prefix, &name)?;
            let path: Arc<str> = join(prefix, &name.text).into();
            let scope = self.optional(child, "scope", "a string", |scope| scope.text().is_some()).and_then(word);
            let inner = child_prefix(scope.as_ref().map(|scope| &*scope.text), &path, prefix);
            let scope = scope.filter(|scope| !scope.text.is_empty()).map(|scope| (scope, prefix));
            let painted = self.list(child, "paint_order").iter().filter_map(word).map(|word| (word, &inner));
            for (word, prefix) in scope.into_iter().chain(painted) {
                self.count_path(prefix, &word)?;
                self.mention(word, Role::Relative(prefix.clone()), None);
            }

            let number = self.stage.tree.nodes.len();
            self.declare(name.clone(), Role::NodeName(number));
            let visual = self.optional(child, "visual", "an object", Item::is_table).map(|it| self.visual(it, number));
            let node = bare_node(child, name, path, layer);
            self.stage.tree.push(Node { parent: Some(parent), visual, values: values(child), ..node });
            self.children(child, number, layer, &inner)?;
        }
        Ok(())
    }

    fn count_path(&mut self, prefix: &str, name: &Word) -> Result<(), TooLong> {
        self.path_bytes += prefix.len() + 1 + name.text.len();
        if self.path_bytes > MAX_PATH_BYTES { Err(TooLong(name.span)) } else { Ok(()) }
    }

    fn visual(&mut self, item: &Item, node: usize) -> Visual {
        let kind = item.get("kind").and_then(Item::text).unwrap_or("rect");
        let mut visual = Visual { kind: kind.into(), ..Visual::default() };
        // What the same keys mean to a plug-in's kind is its own affair.
        let has_textures = kind == "svg_sprite";
        if has_textures {
            item.get("asset_id").and_then(|id| self.texture(id, Role::Sprite));
        }
        for set in self.table(item, "asset_sets") {
            let declared = self.declare(key(set), Role::SetName(node));
            let keys = distinct_entries(&set.item).into_iter().map(|entry| {
                let texture = has_textures.then(|| self.texture(&entry.item, Role::Swap(entry.key_span))).flatten();
                (
                    entry.key.as_str().into(),
                    SwapKey { declared: self.declare(key(entry), Role::KeyName(node)), texture },
                )
            });
            visual.sets.insert(set.key.as_str().into(), SwapSet { declared, keys: keys.collect() });
        }

        let Some(path) = item.get("path").filter(|_| kind == "path") else { return visual };
        let is_positive = |key| path.get(key).and_then(Item::number).is_some_and(|number| number > 0.0);
        (visual.has_stroke, visual.has_dashes) = (is_positive("stroke_width"), is_positive("dash"));
        if let Some(entry) = path.entry("drawings")
            && let Some(drawings) = entry.item.list().filter(|drawings| !drawings.is_empty())
        {
            let declared = self.declare(Word::quoted(BOIL, entry.key_span), Role::SetName(node));
            let keys = (0..=drawings.len()).map(|key| (key.to_string().into(), SwapKey { declared, texture: None }));
            visual.sets.insert(BOIL.into(), SwapSet { declared, keys: keys.collect() });
        }
        visual
    }

    fn texture(&mut self, item: &Item, role: Role) -> Option<Box<str>> {
        let id = word(item)?;
        let declared = self.stage.textures.get(&id.text).map(|texture| texture.declared);
        self.mention(id.clone(), role, declared);
        Some(id.text)
    }
}

fn bare_node(item: &Item, name: Word, path: Arc<str>, layer: Layer) -> Node {
    let (children, values) = Default::default();
    Node { name, path, span: item.span, layer, parent: None, children, visual: None, values, displaces: None }
}

fn values(node: &Item) -> Vec<(&'static str, Span)> {
    let moved = TRANSFORM.into_iter().filter_map(|(key, default)| {
        node.at(&["transform", key]).filter(|value| value.number() != Some(default)).map(|value| (key, value))
    });
    let others = [("scope", Some(node)), ("z_index", Some(node)), ("asset_id", node.get("visual"))];
    let others = others.into_iter().filter_map(|(key, owner)| Some((key, owner?.get(key)?)));
    let is_plain = |value: &Item| value.text().is_some() || value.number().is_some();
    others.chain(moved).filter(|(_, value)| is_plain(value)).map(|(key, value)| (key, value.span)).collect()
}
