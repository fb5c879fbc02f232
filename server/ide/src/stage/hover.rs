use files::{FileId, FileKind};
use model::Session;
use stage::{Layer, Role, Stage, properties};

use super::Named;
use crate::assist::{Hover, code};

/// Further items of a list are only counted.
const MAX_LISTED: usize = 12;

/// What the name at the cursor of a document or a script stands for.
pub fn hover(session: &Session, file: FileId, offset: u32) -> Option<Hover> {
    let Named { word, stage, declared, is_property, .. } = Named::at(session, file, offset)?;
    let name = code(&word.text);
    let is_tint = *word.text == *properties::TINT.name && session.files().kind(file) == FileKind::StageScript;
    if let Some(property) =
        properties::built_in(&word.text).or(is_tint.then_some(&properties::TINT)).filter(|_| is_property)
    {
        return Some(Hover {
            span: word.inside(),
            markdown: format!("{name}: a built-in property\n\n{}", property.help),
        });
    }
    let declaration = stage.declared_at(declared?)?;
    let id = &*declaration.word.text;
    let markdown = match declaration.role {
        Role::NodeName(number) => node(&stage, number),
        Role::AnimationName => animation(&stage, id)?,
        Role::TextureName => match &stage.textures.get(id)?.source {
            Some(written) => format!("The texture {name}, from {}", code(source(&written.text))),
            None => format!("The texture {name}"),
        },
        Role::SetName(node) => {
            let node = &stage.tree.nodes[node];
            let keys = listed(node.set(id)?.keys.keys().map(|key| code(key)));
            format!("The swap set {} of {}\n\nKeys: {keys}", code(id), code(&node.path))
        }
        Role::KeyName(node) => {
            let node = &stage.tree.nodes[node];
            let (set, key) = node
                .sets()
                .find_map(|(name, set)| Some((name, set.keys.get(id).filter(|it| Some(it.declared) == declared)?)))?;
            let texture = key.texture.as_ref().map(|id| format!("\n\nIt shows the texture {}.", code(id)));
            format!("The key {name} of the swap set {}{}", code(set), texture.unwrap_or_default())
        }
        _ => return None,
    };
    Some(Hover { span: word.inside(), markdown })
}

/// A texture's `src`, without the data of an inline one.
pub(super) fn source(source: &str) -> &str {
    if source.starts_with("data:") { source.split([';', ',']).next().unwrap_or(source) } else { source }
}

fn node(stage: &Stage, number: usize) -> String {
    let (tree, node) = (&stage.tree, &stage.tree.nodes[number]);
    let mut paragraphs = vec![match (node.parent, node.layer) {
        (None, _) => format!("{}: the camera, which moves the scene but not the overlay", code(&node.path)),
        (_, Layer::Scene) => format!("{}: {}", code(&node.path), code(node.kind())),
        (_, Layer::Overlay) => format!("{}: {}, in the overlay", code(&node.path), code(node.kind())),
    }];
    if tree.target(&node.path) != Some(number) {
        paragraphs.push("A later node has taken its path.".into());
    }
    let channels = stage.channels.iter().filter(|channel| channel.node == Some(number));
    let mut animated: Vec<&str> = channels.map(|channel| &*channel.property.text).collect();
    animated.sort_unstable();
    animated.dedup();
    let lists = [
        ("Inside", listed(tree.containers(number).iter().map(|node| code(&node.path)))),
        ("Values", listed(node.values.iter().map(|(key, span)| code(&format!("{key}={}", &stage.text[span.range()]))))),
        ("Children", listed(node.children.iter().map(|child| code(&tree.nodes[*child].path)))),
        ("Swap sets", listed(node.sets().map(|(name, _)| code(name)))),
        ("Animated", listed(animated.into_iter().map(code))),
    ];
    paragraphs
        .extend(lists.iter().filter(|(_, list)| !list.is_empty()).map(|(title, list)| format!("{title}: {list}")));
    paragraphs.join("\n\n")
}

fn animation(stage: &Stage, id: &str) -> Option<String> {
    let animation = stage.animations.get(id)?;
    let duration = animation.duration.map(|seconds| format!("{seconds} s, ")).unwrap_or_default();
    let played = match animation.placements {
        0 => "no clip".into(),
        1 => "1 clip".into(),
        count => format!("{count} clips"),
    };
    let channels = stage.channels[animation.channels.clone()].iter();
    let channels = listed(channels.map(|it| format!("{} of {}", code(&it.property.text), code(&it.target.text))));
    let animates = if channels.is_empty() { channels } else { format!("\n\nAnimates {channels}") };
    Some(format!("The animation {}: {duration}played by {played}{animates}", code(id)))
}

fn listed(mut items: impl Iterator<Item = String>) -> String {
    let shown = items.by_ref().take(MAX_LISTED).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
