//! A token with its place in the text.

use crate::{Span, Token};

/// A token with its place in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub token: Token,
    pub span: Span,
    pub(crate) starts_line: bool,
    /// The indentation of its line.
    pub(crate) indent: u8,
    /// An error has been reported here, so the rest of the statement gets no other.
    pub(crate) is_suspect: bool,
}

impl Lexeme {
    pub fn text(self, source: &str) -> &str {
        &source[self.span.range()]
    }

    /// A lexeme that is not in the text, to stand just after this one.
    pub(crate) fn supply_after(self, token: Token) -> Lexeme {
        let span = Span::new(self.span.end, self.span.end);
        Lexeme { token, span, starts_line: false, indent: self.indent, is_suspect: token != Token::End }
    }

    pub(crate) fn is_word(self) -> bool {
        self.token == Token::Name || self.token.is_declaring() || self.token.is_reserved()
    }
}

/// Puts each addition before the lexeme at its index. Those at one index keep their order.
pub(crate) fn insert_all(lexemes: &mut Vec<Lexeme>, mut additions: Vec<(usize, Lexeme)>) {
    if additions.is_empty() {
        return;
    }
    additions.sort_by_key(|(index, _)| *index);
    let mut merged = Vec::with_capacity(lexemes.len() + additions.len());
    let mut copied = 0;
    for (index, addition) in additions {
        merged.extend_from_slice(&lexemes[copied..index]);
        merged.push(addition);
        copied = index;
    }
    merged.extend_from_slice(&lexemes[copied..]);
    *lexemes = merged;
}
