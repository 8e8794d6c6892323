//! An answer, as lines that point into the source.

use crate::terminal::printable;
use hap_lang::Place;
use std::fmt;

/// Lines that each stand under the last that is less deep.
#[derive(Default)]
pub struct Answer {
    pub lines: Vec<Line>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Line {
    pub depth: usize,
    pub text: String,
    pub place: Option<Place>,
}

impl Answer {
    pub(super) fn say(&mut self, depth: usize, text: impl Into<String>) {
        self.cite(depth, text, None);
    }

    /// A place in a built-in library is left out, since the author has no such file.
    pub(super) fn cite<'a>(
        &mut self,
        depth: usize,
        text: impl Into<String>,
        place: impl Into<Option<&'a Place>>,
    ) {
        let place = place.into().filter(|place| !place.is_built_in()).cloned();
        self.lines.push(Line { depth, text: text.into(), place });
    }

    /// Adds another's lines, this much deeper.
    pub fn nest(&mut self, depth: usize, other: Answer) {
        self.lines.extend(other.lines.into_iter().map(|line| Line { depth: line.depth + depth, ..line }));
    }

    /// Adds a paragraph, unless there is nothing to put in it.
    pub(super) fn section(&mut self, heading: &str, body: Answer) {
        if !body.lines.is_empty() {
            self.gap();
            self.say(0, heading);
            self.nest(1, body);
        }
    }

    pub(super) fn gap(&mut self) {
        if !self.lines.is_empty() {
            self.say(0, "");
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|Line { depth, text, place }| {
            let place = place.as_ref().map(|place| format!("  [{}:{}]", place.file(), place.line()));
            let line = format!("{}{text}{}", "  ".repeat(*depth), place.unwrap_or_default());
            writeln!(out, "{}", printable(line.trim_end()))
        })
    }
}
