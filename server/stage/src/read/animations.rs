//! Animations, and the timeline that plays them.

use config::{Item, Value};

use super::{Reader, key, word};
use crate::document::{Animation, Channel, Mention, Role};
use crate::properties::PAINT_AFTER;
use crate::word::Word;

impl Reader {
    pub(super) fn animations(&mut self, root: &Item) {
        for entry in self.table(root, "animations") {
            let first = self.stage.channels.len();
            for channel in self.list(&entry.item, "channels") {
                self.channel(channel);
            }
            let animation = Animation {
                declared: self.declare(key(entry), Role::AnimationName),
                duration: entry.item.get("duration").and_then(Item::number),
                channels: first..self.stage.channels.len(),
                placements: 0,
            };
            self.stage.animations.insert(entry.key.as_str().into(), animation);
        }
    }

    fn channel(&mut self, item: &Item) -> Option<()> {
        let target = self.required(item, "A channel", "target")?;
        // While the property is yet to be written, the target is still worth completing.
        let property = self.required(item, "A channel", "property");
        let values = self.list(item, "keyframes").iter().filter_map(|keyframe| keyframe.get("value"));

        let stage = &mut self.stage;
        let (number, node) = (stage.channels.len(), stage.tree.target(&target.text));
        let written = property.clone().unwrap_or_default();
        stage.channels.push(Channel { target: target.clone(), property: written, node, is_played: false });
        let path = |word: Word, role| {
            let declared = stage.tree.target(&word.text).map(|node| stage.tree.nodes[node].name.span);
            Mention { word, role, declared }
        };
        let mut mentions = vec![path(target, Role::Target(number))];
        if let Some(property) = property {
            let set = stage.swapped(number);
            if &*property.text == PAINT_AFTER {
                mentions.extend(values.filter_map(word).map(|word| path(word, Role::Host(number))));
            } else if let Some(set) = set {
                mentions.extend(values.filter_map(swap_key).map(|word| {
                    let declared = set.keys.get(&word.text).map(|key| key.declared);
                    Mention { word, role: Role::Key(number), declared }
                }));
            }
            mentions.push(Mention {
                word: property,
                role: Role::Property(number),
                declared: set.map(|it| it.declared),
            });
        }
        stage.mentions.extend(mentions);
        Some(())
    }

    pub(super) fn timeline(&mut self, timeline: &Item) {
        for track in self.list(timeline, "tracks") {
            for clip in self.list(track, "clips") {
                let Some(id) = self.required(clip, "A clip", "animation_id") else { continue };
                let declared = self.stage.animations.get_mut(&id.text).map(|animation| {
                    animation.placements += 1;
                    animation.declared
                });
                self.mention(id, Role::Clip, declared);
            }
        }
        for animation in self.stage.animations.values().filter(|animation| animation.placements > 0) {
            self.stage.channels[animation.channels.clone()].iter_mut().for_each(|channel| channel.is_played = true);
        }
    }
}

/// The runtime turns a keyframe's value into a string, so `1.0` names the key `1`.
fn swap_key(value: &Item) -> Option<Word> {
    let text = match value.value {
        // Adding zero drops the sign of a negative zero, as JavaScript does.
        Value::Integer(number) | Value::Float(number) => (number + 0.0).to_string(),
        Value::Flag(flag) => flag.to_string(),
        _ => return word(value),
    };
    Some(Word { text: text.into(), span: value.span, is_quoted: false })
}
