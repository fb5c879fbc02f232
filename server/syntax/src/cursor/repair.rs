//! Finishing a half-typed statement, since a parser's own recovery loses the call that the cursor is in.

use tree_sitter::{Node, Parser, Tree};

/// What is still open at the end of some text.
#[derive(Default)]
pub(super) struct Open {
    closers: Vec<char>,
    pub quote: Option<&'static str>,
    pub in_comment: bool,
}

impl Open {
    pub fn after(text: &str) -> Open {
        let (mut open, bytes, mut at) = (Open::default(), text.as_bytes(), 0);
        while let Some(rest @ [byte, ..]) = bytes.get(at..) {
            at += 1;
            match (byte, open.quote) {
                (b'\n' | b'\r', quote) => (open.in_comment, open.quote) = (false, quote.filter(|it| it.len() == 3)),
                _ if open.in_comment => {}
                (b'\\', Some(_)) => at += 1 + usize::from(rest.starts_with(b"\\\r\n")),
                (_, Some(quote)) if rest.starts_with(quote.as_bytes()) => {
                    (open.quote, at) = (None, at + quote.len() - 1)
                }
                (_, Some(_)) => {}
                (b'"' | b'\'', None) => {
                    open.quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|it| rest.starts_with(it.as_bytes()));
                    at += open.quote.map_or(0, |quote| quote.len() - 1);
                }
                (b'#', None) => open.in_comment = true,
                (b'(', None) => open.closers.push(')'),
                (b'[', None) => open.closers.push(']'),
                (b'{', None) => open.closers.push('}'),
                (b')' | b']' | b'}', None) => _ = open.closers.pop(),
                _ => {}
            }
        }
        open
    }

    pub fn in_brackets(&self) -> bool {
        !self.closers.is_empty()
    }
}

/// A statement with its string and brackets closed, and a block if it needs one. Offsets in it are those of the text.
pub(super) struct Repaired {
    text: String,
    tree: Tree,
}

impl Repaired {
    pub fn new(mut text: String) -> Option<Repaired> {
        let open = Open::after(&text);
        text += open.quote.unwrap_or(if open.in_comment { "\n" } else { "" });
        text.extend(open.closers.iter().rev());
        let first_word = text.split(|letter| !super::is_word(letter)).next().unwrap_or_default().to_owned();
        text +=
            match first_word.as_str() {
                _ if text.starts_with('@') => "\ndef f(): pass",
                "def" if !text.contains('(') => "(): pass",
                "def" | "async" | "class" | "if" | "elif" | "while" | "for" | "with" => {
                    if text.trim_end().ends_with(':') { " pass" } else { ": pass" }
                }
                _ => "",
            };
        if first_word == "elif" {
            text.replace_range(..4, "if  ");
        }
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_python::LANGUAGE.into()).ok()?;
        Some(Repaired { tree: parser.parse(&text, None)?, text })
    }

    pub fn is_valid(&self) -> bool {
        !self.tree.root_node().has_error()
    }

    pub fn text_of(&self, node: Node) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The nodes that hold the byte at `at`, innermost first.
    pub fn around(&self, at: usize) -> Vec<Node<'_>> {
        let root = self.tree.root_node();
        let Some(leaf) = root.descendant_for_byte_range(at, at + 1) else { return Vec::new() };
        let inner = |node: &Node<'_>| *node != leaf;
        let mut nodes = vec![root];
        while let Some(next) = nodes.last().copied().filter(inner).and_then(|node| node.child_with_descendant(leaf)) {
            nodes.push(next);
        }
        nodes.reverse();
        nodes
    }
}
