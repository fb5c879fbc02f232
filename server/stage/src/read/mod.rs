//! From JSON to a [`Stage`], in one pass. What is named is read before what names it.

mod animations;
mod nodes;

use std::collections::BTreeMap;
use std::sync::Arc;

use config::{Entry, Item, SyntaxFault, Value};
use syntax::Span;

use crate::document::{Fault, Mention, Role, Stage, Texture};
use crate::word::Word;

/// Of all paths together. Each repeats its ancestors' names, so they could otherwise grow with the square of the text.
const MAX_PATH_BYTES: usize = 64 << 20;
/// A key that only the compiler of `an` writes.
const RESOLUTIONS: &str = "asset_resolution";
/// Broken text is a stage document if it has all of one group: keys, each with the bracket that opens its value. The
/// compiler sorts its keys, so a document that is cut short may hold nothing but animations.
const MARKS: [&[(&str, char)]; 3] = [
    &[("scene", '{'), ("timeline", '{')],
    &[(RESOLUTIONS, '[')],
    &[("animations", '{'), ("channels", '['), ("keyframes", '[')],
];

impl Stage {
    pub fn parse(text: Arc<str>) -> Result<Stage, Fault> {
        let root = config::json::parse(&text).map_err(|fault| {
            let is_ours = MARKS.iter().any(|group| group.iter().all(|(key, bracket)| opens(&text, key, *bracket)));
            Fault::Broken { fault, is_ours }
        })?;
        let refusal =
            |span, message| Fault::Broken { fault: SyntaxFault { span, message, repair: None }, is_ours: true };
        let scene = root.get("scene").filter(|scene| scene.get("name").and_then(Item::text).is_some());
        let (Some(scene), Some(timeline)) = (scene, root.get("timeline").filter(|it| it.is_table())) else {
            root.get(RESOLUTIONS).ok_or(Fault::Foreign)?;
            let lack = if scene.is_none() { "`scene`, an object with a `name`" } else { "`timeline`, an object" };
            return Err(refusal(opening(&root), format!("it needs {lack}")));
        };

        let mut reader = Reader { stage: Stage { text, ..Stage::default() }, path_bytes: 0 };
        reader.textures(&root);
        reader.layers(scene, root.get("overlay")).map_err(|TooLong(span)| {
            refusal(span, format!("its nodes' paths add up to more than the limit of {} MiB", MAX_PATH_BYTES >> 20))
        })?;
        reader.animations(&root);
        reader.timeline(timeline);
        let mut stage = reader.stage;
        stage.mentions.sort_by_key(|mention| mention.word.span);
        stage.misshapen.sort();
        Ok(stage)
    }
}

/// Whether a key, in either kind of quotes, is anywhere followed by this bracket.
fn opens(text: &str, key: &str, bracket: char) -> bool {
    const QUOTES: [char; 2] = ['"', '\''];
    let values = text.match_indices(key).filter(|(at, _)| text[..*at].ends_with(QUOTES));
    values
        .filter_map(|(at, _)| text[at + key.len()..].strip_prefix(QUOTES)?.trim_start().strip_prefix(':'))
        .any(|value| value.trim_start().starts_with(bracket))
}

/// The word at which the paths passed their limit.
struct TooLong(Span);

struct Reader {
    stage: Stage,
    path_bytes: usize,
}

impl Reader {
    fn textures(&mut self, root: &Item) {
        let Some(assets) = root.get("assets") else { return };
        for entry in self.table(assets, "textures") {
            let source = entry.item.get("src").and_then(word);
            source.iter().for_each(|source| self.mention(source.clone(), Role::Source, None));
            let declared = self.declare(key(entry), Role::TextureName);
            self.stage.textures.insert(entry.key.as_str().into(), Texture { declared, source });
        }
    }

    fn mention(&mut self, word: Word, role: Role, declared: Option<Span>) {
        self.stage.mentions.push(Mention { word, role, declared });
    }

    fn declare(&mut self, word: Word, role: Role) -> Span {
        let span = word.span;
        self.mention(word, role, Some(span));
        span
    }

    /// A string that `owner`, such as "A node", cannot do without.
    fn required(&mut self, item: &Item, owner: &str, key: &str) -> Option<Word> {
        let found = item.get(key).and_then(word);
        if found.is_none() {
            let message = format!("{owner} must be an object whose `{key}` is a string.");
            self.stage.misshapen.push((opening(item.get(key).unwrap_or(item)), message));
        }
        found
    }

    /// The value of a key that may be absent or null.
    fn optional<'a>(&mut self, item: &'a Item, key: &str, shape: &str, fits: fn(&Item) -> bool) -> Option<&'a Item> {
        let value = item.get(key).filter(|value| !matches!(value.value, Value::Null))?;
        if !fits(value) {
            self.stage.misshapen.push((opening(value), format!("`{key}` must be {shape}.")));
        }
        Some(value).filter(|value| fits(value))
    }

    fn list<'a>(&mut self, item: &'a Item, key: &str) -> &'a [Item] {
        self.optional(item, key, "an array", |value| value.list().is_some()).and_then(Item::list).unwrap_or_default()
    }

    fn table<'a>(&mut self, item: &'a Item, key: &str) -> Vec<&'a Entry> {
        self.optional(item, key, "an object", Item::is_table).map(distinct_entries).unwrap_or_default()
    }
}

/// Of a repeated key, only the last counts.
fn distinct_entries(item: &Item) -> Vec<&Entry> {
    let mut by_key = BTreeMap::new();
    by_key.extend(item.entries().iter().map(|entry| (&entry.key, entry)));
    by_key.into_values().collect()
}

fn word(item: &Item) -> Option<Word> {
    Some(Word::quoted(item.text()?, item.span))
}

fn key(entry: &Entry) -> Word {
    Word::quoted(&entry.key, entry.key_span)
}

/// A plain value, or the first bracket of one that may fill the file.
fn opening(item: &Item) -> Span {
    if item.is_table() || item.list().is_some() { Span::new(item.span.start, item.span.start + 1) } else { item.span }
}
