//! The story as text.

use super::{Moment, View};
use crate::failure::Outcome;
use crate::terminal::printable;
use hap_lang::Story;
use hap_lang::trace::What;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

/// Longer lines than this are hard to read, however wide the terminal.
const WIDEST: usize = 100;

pub struct Prose {
    out: BufWriter<Stdout>,
    wraps: bool,
    shows_lines: bool,
}

impl Prose {
    pub fn new(out: BufWriter<Stdout>) -> Self {
        Self { wraps: out.get_ref().is_terminal(), out, shows_lines: true }
    }

    /// Shows only what passes at the prompt.
    pub fn without_lines(self) -> Self {
        Self { shows_lines: false, ..self }
    }

    fn paragraph(&mut self, text: &str) -> io::Result<()> {
        let text = printable(text);
        if self.wraps {
            writeln!(self.out, "{}", wrap(&text, textwrap::termwidth().min(WIDEST)))
        } else {
            writeln!(self.out, "{text}")
        }
    }
}

impl View for Prose {
    fn show(&mut self, moment: Moment, _: &mut Story) -> Outcome {
        match moment {
            Moment::Records(records) if self.shows_lines => {
                for record in records {
                    if let What::Print { text, .. } = &record.what {
                        self.paragraph(text)?;
                    }
                }
            }
            Moment::Typed { prompt, line, seen: false } => self.paragraph(&format!("{prompt}{line}"))?,
            Moment::Notice(text) => self.paragraph(text)?,
            _ => return Ok(()),
        }
        Ok(self.out.flush()?)
    }
}

/// Breaks each line that is too long between words, and keeps its indentation.
fn wrap(text: &str, width: usize) -> String {
    let wrap_line = |line: &str| {
        let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
        textwrap::fill(line, textwrap::Options::new(width).subsequent_indent(indent))
    };
    text.split('\n').map(wrap_line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn wrapping_keeps_blank_lines_and_indentation() {
        assert_eq!(
            super::wrap("one two three\n\n  four five six", 11),
            "one two\nthree\n\n  four five\n  six"
        );
    }
}
