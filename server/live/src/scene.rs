//! A snapshot's live tree as a scene, for the commands that print and compare scenes.

use std::sync::Arc;

use model::{NodeValue, Scene, SceneNode, Session, Unknown, Value};

use crate::Link;

impl Link {
    /// A node's sources are those of its counterpart in the text, or else of the root. The error is a sentence.
    pub fn scene(&self, session: &Session) -> Result<Arc<Scene>, String> {
        let (comparison, module) = (self.compare(session)?, session.module(self.file));
        let (snapshot, engine) = (&comparison.snapshot, &comparison.engine);
        let mut indices = vec![0; snapshot.nodes.len()];
        snapshot.present.iter().zip(0..).for_each(|(live, index)| indices[*live] = index);
        let class_named = |name: &str| {
            let globals = module.iter().flat_map(|module| module.globals()).map(|(_, value)| value.clone());
            globals.chain(engine.home_of(name).and_then(|home| engine.export(home, name))).find_map(|value| match value
            {
                Value::Class(class) if class.is_node() && class.name == name => Some(class),
                _ => None,
            })
        };
        let node = |&index: &usize| {
            let (live, written) = (&snapshot.nodes[index], comparison.matching.written[index]);
            let mut node: SceneNode = comparison.scene.nodes[written.unwrap_or(0)].clone();
            if written.is_none() {
                node.class = class_named(&live.class);
            }
            let source = node.built.source.into();
            let stated = |name: &str, value| NodeValue {
                name: name.into(),
                value,
                written: source,
                assigned: None,
                overrides: None,
            };
            let names =
                live.values.keys().chain(live.current.values.keys().filter(|it| !live.values.contains_key(*it)));
            let values = names.filter(|name| !live.derived.contains(name)).filter_map(|name| {
                let value = live.value_now(name)?.value(engine).unwrap_or(Value::Unknown(Unknown::Runtime));
                let stored = node.class.as_ref().and_then(|class| class.property(name)?.accept(&value).ok());
                Some(stated(name, stored.filter(|it| it.unknown().is_none()).unwrap_or(value)))
            });
            node.values = [stated("name", Value::Str(live.name_now().clone()))].into_iter().chain(values).collect();
            node.name = Some(live.name_now().clone());
            node.parent = live.parent_now().map(|parent| indices[parent]);
            node.children = live.children_now().iter().map(|child| indices[*child]).collect();
            (node.certain, node.complete, node.has_other_values, node.implied) = (true, true, false, Vec::new());
            node
        };
        let mut scene = Scene::clone(&comparison.scene);
        scene.nodes = snapshot.present.iter().map(node).collect();
        Ok(Arc::new(scene))
    }
}
