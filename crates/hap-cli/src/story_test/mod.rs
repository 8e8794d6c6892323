//! Story tests: a head that says what to play, then the transcript that it should give.
//!
//! ```text
//! hap test 1
//! script: main.hap
//! seed: 3
//! ---
//! The cat looks at you.
//! > pet the cat
//! It purrs.
//! --- ended at tick 2: friends
//! ```

mod head;
mod transcript;

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::play::{Player, Session, Typescript, tidy};
use crate::settings::Mode;
use head::{Head, Show};
use std::path::Path;
use transcript::{COMMAND, RULE, Transcript};

pub const EXTENSION: &str = "haptest";

pub struct StoryTest {
    head: Head,
    /// As written, so that blessing keeps its comments.
    head_text: String,
    expected: String,
}

impl StoryTest {
    pub fn read(path: &Path) -> Outcome<Self> {
        Self::parse(&files::read_text(path)?, path)
    }

    /// The test that a file at `path` with this text would be.
    pub fn parse(text: &str, path: &Path) -> Outcome<Self> {
        let mut lines = text.trim_end().lines().map(str::trim_end);
        let head_lines: Vec<_> = lines.by_ref().take_while(|line| *line != RULE).collect();
        let head = Head::parse(&head_lines, path.parent().unwrap_or(path))
            .map_err(|(line, problem)| Failure::Usage(format!("{}:{line}: {problem}", path.display())))?;

        let expected_line = |line: &str| match line.strip_prefix(COMMAND).map(tidy) {
            Some(command) if command.is_empty() => String::new(),
            Some(command) => format!("{COMMAND} {command}\n"),
            None => format!("{line}\n"),
        };
        Ok(Self { head, head_text: head_lines.join("\n"), expected: lines.map(expected_line).collect() })
    }

    pub fn expected(&self) -> &str {
        &self.expected
    }

    pub fn expects(&self, transcript: &str) -> bool {
        plain_blanks(&self.expected) == plain_blanks(transcript)
    }

    /// The test's whole text, with this transcript.
    pub fn with_transcript(&self, transcript: &str) -> String {
        format!("{}\n{RULE}\n{transcript}", self.head_text)
    }

    /// Plays the story with the commands of the expected transcript, and gives the actual one.
    pub fn replay(&self, modes: &[Mode]) -> Outcome<String> {
        let commands: Vec<_> = self.expected.lines().filter_map(|line| line.strip_prefix(COMMAND)).collect();
        let mut settings = self.head.settings.clone();
        settings.mode = modes.to_vec();
        let player = Box::new(Typescript::new(commands.iter().copied()));
        let story =
            settings.start(&self.head.script, self.head.show == Show::Trace || player.may_ask_why())?;

        let mut transcript = Transcript::default();
        let view = transcript.view(self.head.show);
        Session::new(story, &settings, player, vec![view])?.play()?;
        Ok(transcript.finish(&commands))
    }
}

/// Without the differences that no diff could show: a no-break space is a space, and one of no width is nothing.
pub fn plain_blanks(text: &str) -> String {
    let plain = |c: char| match c {
        '\u{200b}' | '\u{2060}' | '\u{feff}' => None,
        c if c.is_whitespace() && !c.is_ascii() => Some(' '),
        c => Some(c),
    };
    text.chars().filter_map(plain).collect()
}
