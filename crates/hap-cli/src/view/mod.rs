//! The ways of showing a run. None changes the story.

mod json_lines;
mod narration;
mod prose;
mod table;
pub mod wording;

pub use json_lines::JsonLines;
pub use narration::{Detail, Narration};
pub use prose::Prose;
pub use table::Table;

use crate::failure::Outcome;
use crate::play::Ending;
use hap_lang::Story;
use hap_lang::trace::Record;

pub trait View {
    /// Shows one moment. Whatever it writes is flushed by the time it returns.
    fn show(&mut self, moment: Moment, story: &mut Story) -> Outcome;
}

/// What a view is told of, in the order that it happens.
#[derive(Clone, Copy)]
pub enum Moment<'a> {
    Start,
    Records(&'a [Record]),
    TickEnded,
    /// The story has paused at this prompt.
    Asking(&'a str),
    /// The player has given a line, to the story or to `hap`. It is `seen` if it is on the screen already.
    Typed {
        prompt: &'a str,
        line: &'a str,
        seen: bool,
    },
    /// Words from `hap` to the player, which are no part of the story.
    Notice(&'a str),
    /// The player's last line has been taken back.
    Undone,
    /// The story goes on from a save.
    Restored,
    Ended(&'a Ending),
    Error(&'a hap_lang::Error),
    /// The run cannot go on, through no fault of the story's: its reader may have gone.
    CutOff,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Format {
    /// The story
    Text,
    /// The story and its trace, as one JSON record a line
    Jsonl,
    /// Each agent's feelings after each tick, as a table
    Csv,
}
