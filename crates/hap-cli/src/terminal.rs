//! What may be shown on a terminal, and how.

use hap_lang::Style;
use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};

/// Writes to standard error. If that is closed, there is nobody to tell.
pub fn tell(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// The text, with a visible stand-in for each control character but line breaks and tabs.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() && c != '\n' && c != '\t';
    if text.contains(steers) { text.replace(steers, "\u{fffd}").into() } else { text.into() }
}

pub fn error_style() -> Style {
    style(&io::stderr())
}

pub fn output_style() -> Style {
    style(&io::stdout())
}

fn style(stream: &impl IsTerminal) -> Style {
    let declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    if stream.is_terminal() && !declined && !dumb { Style::Colour } else { Style::Plain }
}

/// `1 error`, `2 errors`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
