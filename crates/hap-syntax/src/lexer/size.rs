//! The bounds on what one file holds. A tree costs by the lexeme, so the limit on bytes does not bound its memory.

use crate::{Span, SyntaxError, Token};

const MAX_LEXEMES: usize = 20_000_000;
/// As many as a value can have by default.
const MAX_ITEMS: usize = 4_000_000;

#[derive(Default)]
pub struct Size {
    lexemes: usize,
    open_lists: usize,
    /// The items that are complete, at all depths, in the outermost open list or map.
    items: usize,
}

impl Size {
    pub fn count(&mut self, token: Token, span: Span) -> Option<SyntaxError> {
        self.lexemes += 1;
        match token {
            Token::OpenSquare => self.open_lists += 1,
            Token::CloseSquare if self.open_lists > 1 => self.open_lists -= 1,
            Token::CloseSquare => (self.open_lists, self.items) = (0, 0),
            Token::Comma if self.open_lists > 0 => self.items += 1,
            _ => {}
        }
        let (message, help) = if self.lexemes > MAX_LEXEMES {
            let message = format!("this file has more than {MAX_LEXEMES} words, numbers and signs");
            (message, "split it into files that `use` each other")
        } else if self.items >= MAX_ITEMS && token != Token::Comma {
            (format!("this list or map has more than {MAX_ITEMS} items"), "write it as several")
        } else {
            return None;
        };
        Some(SyntaxError::new(span, message).with_help(help))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(size: &mut Size, tokens: &[Token], times: usize) -> bool {
        (0..times).all(|_| tokens.iter().all(|token| size.count(*token, Span::default()).is_none()))
    }

    #[test]
    fn a_file_may_reach_the_limit_on_lexemes_but_not_pass_it() {
        let mut size = Size { lexemes: MAX_LEXEMES - 5, ..Size::default() };
        assert!(admits(&mut size, &[Token::Name], 5));
        assert!(!admits(&mut size, &[Token::Name], 1));
    }

    #[test]
    fn each_list_may_reach_the_limit_on_items_but_not_pass_it() {
        let nearly_full = || Size { open_lists: 1, items: MAX_ITEMS - 5, ..Size::default() };
        let item = [Token::OpenSquare, Token::Number, Token::CloseSquare, Token::Comma];
        assert!(!admits(&mut nearly_full(), &item, 6));

        let mut size = nearly_full();
        assert!(admits(&mut size, &item, 5));
        assert!(admits(&mut size, &[Token::CloseSquare, Token::OpenSquare], 1));
        assert!(admits(&mut size, &item, 6));
    }
}
