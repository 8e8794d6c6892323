//! Balances `{ }`.
//!
//! Counting alone would blame the outermost brace for one missing anywhere, and misread all that
//! follows. So when the count is off, and only then, the indentation says where.

use crate::error::Errors;
use crate::layout::{continues_line, leaves_line_open};
use crate::lexeme::insert_all;
use crate::lexer::Lexed;
use crate::{Lexeme, Span, SyntaxError, Token};

pub fn balance(text: &str, lexed: &mut Lexed, errors: &mut Errors) {
    let lexemes = &mut lexed.lexemes;
    let count = |token| lexemes.iter().filter(|lexeme| lexeme.token == token).count() as isize;
    let unclosed = if lexed.is_cut_short { 0 } else { count(Token::OpenBrace) - count(Token::CloseBrace) };
    let mut balancer =
        Balancer { text, errors, unclosed, indent: 0, open: Vec::new(), additions: Vec::new() };

    let mut brackets = 0usize;
    for index in 0..lexemes.len() {
        let lexeme = lexemes[index];
        if lexeme.starts_line && brackets == 0 {
            balancer.start_line(&lexemes[..index], lexeme);
        }
        match lexeme.token {
            Token::OpenParen | Token::OpenSquare | Token::TextHead => brackets += 1,
            Token::CloseParen | Token::CloseSquare | Token::TextTail => brackets = brackets.saturating_sub(1),
            Token::OpenBrace => balancer.open.push((lexeme.span, balancer.indent)),
            Token::CloseBrace => balancer.close(&mut lexemes[index]),
            _ => {}
        }
    }
    while !balancer.open.is_empty() {
        balancer.supply_closer(lexemes, !lexed.is_cut_short);
    }
    insert_all(lexemes, balancer.additions);
}

struct Balancer<'a> {
    text: &'a str,
    errors: &'a mut Errors,
    /// How many more `{` than `}` are still to be accounted for.
    unclosed: isize,
    /// The indentation of the line on which the current statement starts.
    indent: u8,
    /// Each open brace, with the indentation of its statement.
    open: Vec<(Span, u8)>,
    additions: Vec<(usize, Lexeme)>,
}

impl Balancer<'_> {
    fn start_line(&mut self, before: &[Lexeme], first: Lexeme) {
        let is_outside = |&(_, indent): &(Span, u8)| {
            first.indent < indent || (first.indent == indent && first.token != Token::CloseBrace)
        };
        while self.unclosed > 0 && self.open.last().is_some_and(is_outside) {
            self.supply_closer(before, true);
        }
        if let Some(last) = before.last() {
            if leaves_line_open(last.token) || continues_line(first.token) {
                return;
            }
            let follows_brace = matches!(last.token, Token::OpenBrace | Token::CloseBrace);
            if self.unclosed < 0 && first.indent > self.indent && !follows_brace {
                self.supply_opener(before.len(), *last);
            }
        }
        self.indent = first.indent;
    }

    fn close(&mut self, brace: &mut Lexeme) {
        if self.open.pop_if(|(_, indent)| self.unclosed >= 0 || self.indent <= *indent).is_none() {
            let error = SyntaxError::new(brace.span, "this `}` closes nothing");
            self.errors.push(error.with_help("remove it, or add the `{` that it belongs to"));
            *brace = Lexeme { token: Token::End, is_suspect: true, ..*brace };
            self.unclosed += 1;
        }
    }

    fn supply_opener(&mut self, index: usize, last: Lexeme) {
        if last.token != Token::Invalid {
            let error = SyntaxError::new(last.span, "a `{` is missing at the end of this line");
            self.errors.push(error.with_help("the indented lines below end with `}`, so open them with `{`"));
        }
        self.additions.push((index, last.supply_after(Token::OpenBrace)));
        self.open.push((last.span, self.indent));
        self.unclosed += 1;
    }

    fn supply_closer(&mut self, before: &[Lexeme], is_reported: bool) {
        let (Some((opener, _)), Some(last)) = (self.open.pop(), before.last()) else { return };
        self.additions.push((before.len(), last.supply_after(Token::CloseBrace)));
        self.unclosed -= 1;
        if is_reported && last.token != Token::Invalid && !self.errors.is_full() {
            let line = self.text[..last.span.end as usize].lines().count();
            let error = SyntaxError::new(opener, "this `{` is never closed");
            self.errors
                .push(error.with_help(format!("add `}}` where it should end, probably after line {line}")));
        }
    }
}
