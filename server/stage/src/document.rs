//! What a compiled document holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use config::SyntaxFault;
use syntax::Span;

use crate::tree::{Node, SwapSet, Tree};
use crate::word::Word;

#[derive(Debug, Default)]
pub struct Stage {
    pub text: Arc<str>,
    pub tree: Tree,
    pub animations: BTreeMap<Box<str>, Animation>,
    pub channels: Vec<Channel>,
    pub textures: BTreeMap<Box<str>, Texture>,
    /// By position.
    pub mentions: Vec<Mention>,
    /// Parts that were left out for having the wrong shape, each with a sentence.
    pub misshapen: Vec<(Span, String)>,
}

/// Why a text gives no [`Stage`].
#[derive(Debug)]
pub enum Fault {
    /// It is sound JSON of another kind.
    Foreign,
    /// `is_ours`: the text itself shows that it was meant as a stage document.
    Broken { fault: SyntaxFault, is_ours: bool },
}

#[derive(Debug)]
pub struct Animation {
    pub declared: Span,
    pub duration: Option<f64>,
    /// Indices into [`Stage::channels`].
    pub channels: std::ops::Range<usize>,
    /// How many clips of the timeline play it.
    pub placements: usize,
}

#[derive(Debug)]
pub struct Channel {
    pub target: Word,
    pub property: Word,
    pub node: Option<usize>,
    /// Some clip of the timeline plays its animation.
    pub is_played: bool,
}

#[derive(Debug)]
pub struct Texture {
    pub declared: Span,
    pub source: Option<Word>,
}

/// A name, where it is declared or used.
#[derive(Debug)]
pub struct Mention {
    pub word: Word,
    pub role: Role,
    /// The span of the word that declares what it names. Mentions of one thing share it.
    pub declared: Option<Span>,
}

/// A number is that of a node, or for the parts of a channel, of the channel.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    NodeName(usize),
    Target(usize),
    /// The value of a `paint_after` keyframe.
    Host(usize),
    /// A `scope` or an entry of `paint_order`: a path below this prefix, which need not exist.
    Relative(Arc<str>),
    AnimationName,
    Clip,
    TextureName,
    Sprite,
    /// The texture of the key of a swap set that is declared at this span.
    Swap(Span),
    /// A texture's `src`.
    Source,
    SetName(usize),
    KeyName(usize),
    Property(usize),
    /// The value of a keyframe that swaps.
    Key(usize),
}

impl Mention {
    pub fn is_declaration(&self) -> bool {
        self.declared == Some(self.word.span)
    }
}

impl Stage {
    pub fn mention_at(&self, offset: u32) -> Option<&Mention> {
        let mention = self.mentions.get(self.mentions.partition_point(|mention| mention.word.span.end < offset))?;
        mention.word.touches(offset).then_some(mention)
    }

    /// The declaration that [`Mention::declared`] points to.
    pub fn declared_at(&self, span: Span) -> Option<&Mention> {
        self.mention_at(span.start + 1)
    }

    pub fn animated(&self, channel: usize) -> Option<&Node> {
        Some(&self.tree.nodes[self.channels[channel].node?])
    }

    /// The set whose keys a channel's keyframes name.
    pub fn swapped(&self, channel: usize) -> Option<&SwapSet> {
        let property = &self.channels[channel].property.text;
        self.animated(channel)?.set(property).filter(|_| crate::properties::built_in(property).is_none())
    }
}
