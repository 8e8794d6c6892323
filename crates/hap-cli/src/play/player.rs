//! Where the player's lines come from.

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::terminal::printable;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::Path;

pub trait Player {
    /// The next line, or nothing if the input has ended.
    fn read_line(&mut self, prompt: &str) -> Outcome<Option<String>>;

    /// Whether the prompt and the line are on the screen already.
    fn is_seen_typing(&self) -> bool {
        false
    }

    /// Whether a line to come might be `why`, which needs the trace from the start.
    fn may_ask_why(&self) -> bool {
        true
    }
}

/// Lines that were written beforehand, or that another program writes.
pub struct Typescript {
    lines: VecDeque<String>,
    /// Standard input is read only as lines are wanted, since its writer may be waiting for the story.
    goes_on_in_standard_input: bool,
}

impl Typescript {
    pub fn new(lines: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { lines: lines.into_iter().map(Into::into).collect(), goes_on_in_standard_input: false }
    }

    pub fn from_file(path: &Path) -> Outcome<Self> {
        Ok(Self::new(files::read_text(path)?.lines()))
    }

    pub fn from_standard_input() -> Self {
        Self { lines: VecDeque::new(), goes_on_in_standard_input: true }
    }
}

impl Player for Typescript {
    fn read_line(&mut self, _prompt: &str) -> Outcome<Option<String>> {
        if self.lines.is_empty() && self.goes_on_in_standard_input {
            let line = io::stdin().lines().next().transpose().map_err(|error| unreadable(&error))?;
            self.lines.extend(line.iter().flat_map(|line| line.split('\r')).map(str::to_owned));
        }
        Ok(self.lines.pop_front())
    }

    fn may_ask_why(&self) -> bool {
        self.goes_on_in_standard_input || self.lines.iter().any(|line| super::why::may_ask_why(line))
    }
}

/// A person at a terminal, with line editing and history.
#[derive(Default)]
pub struct Keyboard {
    /// Made at the first prompt, so that a story without one leaves the terminal alone.
    editor: Option<DefaultEditor>,
    /// The rest of several lines that were pasted at once.
    pasted: VecDeque<String>,
}

impl Keyboard {
    fn edit(&mut self, prompt: &str) -> rustyline::Result<String> {
        let editor = match &mut self.editor {
            Some(editor) => editor,
            none => none.insert(DefaultEditor::new()?),
        };
        let (above, prompt) = prompt.split_at(prompt.rfind('\n').map_or(0, |at| at + 1));
        io::stdout().write_all(above.as_bytes())?;
        let text = editor.readline(prompt)?;
        for line in text.lines().map(super::tidy) {
            editor.add_history_entry(line)?;
        }
        Ok(text)
    }
}

impl Player for Keyboard {
    fn read_line(&mut self, prompt: &str) -> Outcome<Option<String>> {
        if self.pasted.is_empty() {
            match self.edit(&printable(prompt)) {
                Ok(text) => self.pasted.extend(text.split('\n').map(str::to_owned)),
                Err(ReadlineError::Eof | ReadlineError::Interrupted) => {}
                Err(error) => return Err(unreadable(&io::Error::other(error))),
            }
        }
        Ok(self.pasted.pop_front())
    }

    fn is_seen_typing(&self) -> bool {
        true
    }
}

fn unreadable(error: &io::Error) -> Failure {
    Failure::unreadable(Path::new("standard input"), error)
}
