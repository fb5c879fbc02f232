//! Keeps from the parser any row whose tree could be too deep to build or to drop.

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer};

use crate::limits::{MAX_CHAINED_OPERATORS, MAX_LAMBDA_DEFAULT_DEPTH};

/// One pair of brackets, or the row itself.
#[derive(Default)]
struct Level {
    /// In the current comma-separated item, outside its brackets.
    operators: usize,
    /// The longest chain inside the current item's brackets.
    inner: usize,
    /// The longest chain in the items before.
    longest: usize,
    /// While this is not 0 a comma does not end the item, as among a lambda's parameters.
    open_lambdas: usize,
    has_yield: bool,
}

impl Level {
    fn chain(&self) -> usize {
        self.longest.max(self.operators + self.inner)
    }
}

/// Why the row is refused.
pub(super) fn refusal(text: &str) -> Option<String> {
    use TokenKind::*;
    let has_many_lambdas = text.contains("lambda") && text.matches("lambda").count() > MAX_LAMBDA_DEFAULT_DEPTH;
    if text.len() <= MAX_CHAINED_OPERATORS && !has_many_lambdas {
        return Option::None;
    }
    let mut lexer = lexer::lex(text, Mode::Module);
    let (mut level, mut outer) = (Level::default(), Vec::new());
    loop {
        match lexer.next_token() {
            EndOfFile => return Option::None,
            opener @ (Lpar | Lsqb | Lbrace) => {
                // A brace is never a call or a subscript, so it lengthens no chain but its own.
                level.operators += usize::from(opener != Lbrace);
                outer.push(std::mem::take(&mut level));
            }
            Rpar | Rsqb | Rbrace => {
                if let Some(enclosing) = outer.pop() {
                    let chain = level.chain() + 1;
                    level = enclosing;
                    level.inner = level.inner.max(chain);
                }
            }
            Comma if level.open_lambdas == 0 && !level.has_yield => {
                level = Level { longest: level.chain(), ..Level::default() };
            }
            Colon => level.open_lambdas = level.open_lambdas.saturating_sub(1),
            Lambda => (level.open_lambdas, level.operators) = (level.open_lambdas + 1, level.operators + 1),
            Yield => (level.has_yield, level.operators) = (true, level.operators + 1),
            Plus | Minus | Star | Slash | DoubleSlash | Percent | At | DoubleStar | LeftShift | RightShift | Vbar
            | Amper | CircumFlex | Tilde | Dot | Not | If | As | Await | ColonEqual => level.operators += 1,
            _ => {}
        }
        if level.chain() + outer.len() > MAX_CHAINED_OPERATORS {
            return Some(format!("the expression chains more than {MAX_CHAINED_OPERATORS} operators"));
        }
        if level.open_lambdas > MAX_LAMBDA_DEFAULT_DEPTH {
            return Some(format!("lambdas are nested more than {MAX_LAMBDA_DEFAULT_DEPTH} deep in parameter defaults"));
        }
    }
}
