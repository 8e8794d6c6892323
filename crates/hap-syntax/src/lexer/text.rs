//! Lexes text literals and their holes.

use std::ops::Range;

use logos::Logos;

use super::{Lexer, literal, span};
use crate::{SyntaxError, Token};

const TRIPLE_QUOTE: &str = "\"\"\"";
const BRACE_HELP: &str = "a value in text looks like `{who}`; for a plain brace, write `\\{`";

#[derive(Logos)]
#[logos(skip r#"[^"\\{\n]+"#)]
enum Text {
    #[token("\"")]
    Quote,
    #[token("{")]
    OpenHole,
    #[token("\n")]
    LineBreak,
    #[regex(r"\\[^\r\n]?")]
    Escape,
}

/// A text whose closing quote is still to come.
pub struct OpenText {
    start: usize,
    is_block: bool,
    /// Where its latest hole opens.
    hole: usize,
    /// A block's stretches between holes, beside their indices among the literals. They can only be
    /// read once all its lines are known.
    stretches: Vec<(usize, Range<usize>)>,
    before: Checkpoint,
}

/// What to go back to if a text turns out never to end.
struct Checkpoint {
    lexemes: usize,
    literals: usize,
    comments: usize,
    errors: usize,
    line_start: Option<usize>,
    indent: u8,
}

impl Lexer<'_> {
    pub(super) fn is_in_one_line_text(&self) -> bool {
        self.open_texts.last().is_some_and(|text| !text.is_block)
    }

    pub(super) fn open_text(&mut self, start: usize, end: usize) {
        if self.open_texts.len() > self.max_nesting {
            self.errors.too_deep(span(start, end));
            self.lexed.is_cut_short = true;
            return self.push_suspect(Token::Invalid, start, end);
        }
        let before = Checkpoint {
            lexemes: self.lexed.lexemes.len(),
            literals: self.lexed.literals.len(),
            comments: self.lexed.comments.len(),
            errors: self.errors.count(),
            line_start: self.line_start,
            indent: self.indent,
        };
        let text = OpenText { start, is_block: end - start > 1, hole: start, stretches: Vec::new(), before };
        self.stretch(text, start, end);
    }

    pub(super) fn close_hole(&mut self, start: usize) {
        let Some(text) = self.open_texts.pop() else { return };
        if self.source[text.hole + 1..start].trim().is_empty() {
            let error = SyntaxError::new(span(text.hole, start + 1), "there is nothing in these braces");
            self.errors.push(error.with_help(BRACE_HELP));
            self.push_suspect(Token::Invalid, start, start);
        }
        self.stretch(text, start, start + 1);
    }

    pub(super) fn brace_in_hole(&mut self, start: usize) {
        let error = SyntaxError::new(span(start, start + 1), "a value in text cannot hold `{`");
        self.errors.push(error.with_help(BRACE_HELP));
        self.push_suspect(Token::Invalid, start, start + 1);
    }

    /// Lexes from an opening quote or `}` at `start`, whose words begin at `from`, to the next `{` or quote.
    fn stretch(&mut self, mut text: OpenText, start: usize, from: usize) {
        let Some((until, end)) = self.find_end_of_stretch(from, text.is_block) else {
            self.open_texts.push(text);
            return self.abandon_text(false);
        };
        let opens_hole = self.source[until..].starts_with('{');
        let token = match (start == text.start, opens_hole) {
            (true, false) => Token::Text,
            (true, true) => Token::TextHead,
            (false, true) => Token::TextMiddle,
            (false, false) => Token::TextTail,
        };
        self.push(token, start, end);
        self.seek(end);

        let literals = &mut self.lexed.literals;
        if text.is_block {
            text.stretches.push((literals.len(), from..until));
            literals.push((start as u32, Default::default()));
        } else {
            literals.push((start as u32, literal::read_line(&self.source[from..until])));
        }
        if opens_hole {
            self.open_texts.push(OpenText { hole: until, ..text });
        } else if text.is_block {
            let written: Vec<_> =
                text.stretches.iter().map(|(_, range)| &self.source[range.clone()]).collect();
            for ((index, _), wording) in text.stretches.iter().zip(literal::read_block(&written)) {
                literals[*index].1 = wording;
            }
        }
    }

    /// The start and end of the `{` or closing quote.
    fn find_end_of_stretch(&mut self, from: usize, is_block: bool) -> Option<(usize, usize)> {
        let mut pieces = Text::lexer(self.source);
        pieces.bump(from);
        loop {
            let piece = pieces.next()?.ok()?;
            let Range { start, end } = pieces.span();
            match piece {
                Text::OpenHole => return Some((start, end)),
                Text::Quote if !is_block => return Some((start, end)),
                Text::Quote => {
                    // Of a longer run of quotes, the last three close the block.
                    if self.source[start..].starts_with(TRIPLE_QUOTE)
                        && !self.source[start + 3..].starts_with('"')
                    {
                        return Some((start, start + 3));
                    }
                }
                Text::LineBreak if !is_block => return None,
                Text::LineBreak => {}
                Text::Escape if pieces.slice().chars().nth(1).and_then(literal::escaped).is_some() => {}
                Text::Escape => {
                    let message =
                        format!("`{}` means nothing in text", pieces.slice().replace(char::is_control, ""));
                    let help =
                        r#"for a backslash, write `\\`; the other escapes are `\n` `\t` `\"` `\{` `\}`"#;
                    self.errors.push(SyntaxError::new(span(start, end), message).with_help(help));
                }
            }
        }
    }

    /// Takes back all that was read of the outermost open text, and guesses where it was meant to end.
    pub(super) fn abandon_text(&mut self, is_in_hole: bool) {
        let is_in_hole = is_in_hole || self.open_texts.len() > 1;
        let Some(text) = self.open_texts.drain(..).next() else { return };
        self.lexed.lexemes.truncate(text.before.lexemes);
        self.lexed.literals.truncate(text.before.literals);
        self.lexed.comments.truncate(text.before.comments);
        self.errors.truncate(text.before.errors);
        (self.line_start, self.indent) = (text.before.line_start, text.before.indent);

        let OpenText { start, hole, is_block, .. } = text;
        let line = self.rest_of_line(start);
        let (error, end) = if is_in_hole {
            let error = SyntaxError::new(span(hole, hole + 1), "this `{` in text is never closed");
            let end = if is_block {
                self.source[hole..].find(TRIPLE_QUOTE).map_or(self.source.len(), |at| hole + at + 3)
            } else {
                start + line[1..].rfind('"').map_or(without_closers(line).len(), |at| at + 2)
            };
            (error.with_help(BRACE_HELP), end)
        } else if is_block {
            let error = SyntaxError::new(span(start, start + 3), "this text is never closed");
            (error.with_help("end it with `\"\"\"`"), self.source.len())
        } else {
            let (help, end) = match self.quote_on_next_line(start) {
                Some(end) => ("text that runs over several lines starts and ends with `\"\"\"`", end),
                None if line.contains('”') => (
                    "end it with a straight quote, `\"`, not a curly one",
                    start + without_closers(line).len(),
                ),
                None => ("end it with `\"` on the same line", start + without_closers(line).len()),
            };
            (SyntaxError::new(span(start, start + 1), "this text is never closed").with_help(help), end)
        };
        self.errors.push(error);
        self.push_suspect(Token::Invalid, start, end);
        self.lexed.is_cut_short |= end == self.source.len();
    }

    /// The end of a lone quote on the next line that looks like a closing one.
    fn quote_on_next_line(&self, start: usize) -> Option<usize> {
        let next = start + self.source[start..].find('\n')? + 1;
        let (words, after) = self.rest_of_line(next).split_once('"')?;
        let closes = !after.contains('"') && (after.is_empty() || after.starts_with([')', ']', ',']));
        closes.then_some(next + words.len() + 1)
    }
}

/// A line of unclosed text, less the brackets at its end that belong to the code around it.
fn without_closers(mut line: &str) -> &str {
    let mut spare_braces = line.matches('}').count().saturating_sub(line.matches('{').count());
    loop {
        line = line.trim_end_matches([')', ']', '{', ' ', ',', ';']);
        match line.strip_suffix('}') {
            Some(shorter) if spare_braces > 0 => (line, spare_braces) = (shorter, spare_braces - 1),
            _ => return line,
        }
    }
}
