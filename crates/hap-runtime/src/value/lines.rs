//! Lines: the stretches of a text that can be translated.
//!
//! To a script a line is only its text. But a text also remembers which stretches of it were made by lines, and what
//! stood in their holes, so that whoever shows it can put each into another language. What it remembers is bounded. Past
//! the bounds a line is kept as plain text, since remembering must never change the course of a story.

use super::{HeapVisitor, Shared, Text};
use std::ops::Range;
use std::sync::Arc;

/// How many lines may stand in one another's holes.
const MAX_DEPTH: u8 = 64;

/// How much one text may remember, in bytes. A shared part counts as often as it appears.
const MAX_WEIGHT: usize = 32 << 20;

/// What a line weighs beside its holes.
const LINE_BYTES: usize = 64;

/// A stretch of a text.
#[derive(Clone, Copy, Debug)]
pub enum Piece<'t> {
    Plain(&'t str),
    /// A line, and its words as the script has them.
    Line(&'t Line, &'t str),
    /// Words that were made from a text with lines, by rules that suit only the language of the script. Another
    /// language shows that text in their place, in this case.
    Reworded(&'t Text, Case, &'t str),
}

/// One making of a line.
#[derive(Debug)]
pub struct Line {
    pub(crate) label: Arc<Label>,
    /// In the order of the label's names, each as it was shown.
    pub(crate) holes: Box<[Shared<Text>]>,
}

/// What every making of a line has in common. It refers to no program, so it outlasts an edit of the script.
#[derive(Debug)]
pub(crate) struct Label {
    pub id: String,
    pub tags: Vec<String>,
    pub holes: Vec<String>,
}

/// What becomes of the letters of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Same,
    Lower,
    Upper,
}

/// What made a stretch of text.
#[derive(Debug)]
pub(crate) enum Origin {
    Line(Line),
    Reworded(Shared<Text>, Case),
}

#[derive(Clone, Debug)]
pub(crate) struct Stretch {
    pub bytes: Range<usize>,
    pub origin: Shared<Origin>,
}

/// All that a text remembers. Most texts remember nothing.
#[derive(Clone, Default)]
pub(crate) struct Stretches(Option<Box<Remembered>>);

#[derive(Clone, Default)]
struct Remembered {
    /// In order, and without overlap.
    stretches: Vec<Stretch>,
    weight: usize,
    depth: u8,
}

impl Line {
    /// Without its `#`, as are its tags.
    pub fn id(&self) -> &str {
        &self.label.id
    }

    pub fn tags(&self) -> &[String] {
        &self.label.tags
    }

    /// The name of each hole, and what stood in it.
    pub fn holes(&self) -> impl Iterator<Item = (&str, &Text)> {
        self.label.holes.iter().zip(&self.holes).map(|(name, text)| (name.as_str(), &**text))
    }

    /// `None` if it was made before the script gave it such a hole.
    pub fn hole(&self, name: &str) -> Option<&Text> {
        self.holes().find_map(|(own, text)| (own == name).then_some(text))
    }
}

impl Origin {
    fn parts(&self) -> &[Shared<Text>] {
        match self {
            Self::Line(line) => &line.holes,
            Self::Reworded(text, _) => std::slice::from_ref(text),
        }
    }
}

impl Stretches {
    #[inline]
    pub fn as_slice(&self) -> &[Stretch] {
        self.0.as_ref().map_or(&[], |remembered| &remembered.stretches)
    }

    #[inline]
    pub fn weight(&self) -> usize {
        self.0.as_ref().map_or(0, |remembered| remembered.weight)
    }

    fn depth(&self) -> u8 {
        self.0.as_ref().map_or(0, |remembered| remembered.depth)
    }

    /// Whether a text with these can stand in a line's hole, and leave the line room to be remembered.
    pub fn fit_in_a_hole(&self) -> bool {
        self.depth() < MAX_DEPTH && self.weight() < MAX_WEIGHT / 4
    }

    /// Adds a stretch after the others, unless that would pass the bounds.
    pub fn push(&mut self, stretch: Stretch) {
        let (mut weight, mut depth) = (self.weight() + LINE_BYTES, self.depth().max(1));
        for part in stretch.origin.parts() {
            weight = weight.saturating_add(1 + part.len() + part.stretches().weight());
            depth = depth.max(part.stretches().depth() + 1);
        }
        if weight <= MAX_WEIGHT && depth <= MAX_DEPTH {
            let remembered = self.0.get_or_insert_default();
            (remembered.weight, remembered.depth) = (weight, depth);
            remembered.stretches.push(stretch);
        }
    }

    /// Adds those of another text's stretches that lie wholly within some of its bytes, which now start `at`.
    #[inline]
    pub fn extend(&mut self, at: usize, other: &Self, within: Range<usize>) {
        if other.0.is_some() {
            self.extend_with(at, other.as_slice(), within);
        }
    }

    fn extend_with(&mut self, at: usize, all: &[Stretch], within: Range<usize>) {
        let from_start = &all[all.partition_point(|stretch| stretch.bytes.start < within.start)..];
        for Stretch { bytes, origin } in
            from_start.iter().take_while(|stretch| stretch.bytes.end <= within.end)
        {
            let bytes = bytes.start - within.start + at..bytes.end - within.start + at;
            self.push(Stretch { bytes, origin: origin.clone() });
        }
    }

    pub(super) fn visit_heap(&self, visitor: &mut HeapVisitor) {
        for Stretch { origin, .. } in self.as_slice() {
            visitor.add_bytes(LINE_BYTES / 2);
            if visitor.add_header(origin) {
                origin.parts().iter().for_each(|part| visitor.add_text(part));
            }
        }
    }
}

impl Text {
    /// A text that is all one line, or all one rewording.
    pub(crate) fn made_by(origin: Origin, string: String) -> Self {
        let mut stretches = Stretches::default();
        stretches.push(Stretch { bytes: 0..string.len(), origin: Shared::new(origin) });
        Self::remembering(string, stretches)
    }

    /// These words, for which another language is to show `original`.
    pub fn reworded(original: &Shared<Self>, case: Case, words: String) -> Self {
        if original.has_lines() {
            Self::made_by(Origin::Reworded(original.clone(), case), words)
        } else {
            Self::new(words)
        }
    }

    #[inline]
    pub fn has_lines(&self) -> bool {
        self.stretches().0.is_some()
    }

    /// The whole text, in order.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let all = self.stretches().as_slice();
        let plain = |bytes: Range<usize>| (!bytes.is_empty()).then(|| Piece::Plain(&self.as_str()[bytes]));
        let mut end = 0;
        let marked = all.iter().flat_map(move |Stretch { bytes, origin }| {
            let words = &self.as_str()[bytes.clone()];
            let piece = match &**origin {
                Origin::Line(line) => Piece::Line(line, words),
                Origin::Reworded(original, case) => Piece::Reworded(original, *case, words),
            };
            plain(std::mem::replace(&mut end, bytes.end)..bytes.start).into_iter().chain([piece])
        });
        marked.chain(plain(all.last().map_or(0, |last| last.bytes.end)..self.len()))
    }

    /// The lines that stand in no other line's hole, in order.
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        let mut levels = Vec::from_iter(self.has_lines().then(|| self.stretches().as_slice().iter()));
        std::iter::from_fn(move || {
            loop {
                match levels.last_mut()?.next().map(|stretch| &*stretch.origin) {
                    Some(Origin::Line(line)) => return Some(line),
                    Some(Origin::Reworded(original, _)) => {
                        levels.push(original.stretches().as_slice().iter())
                    }
                    None => drop(levels.pop()),
                }
            }
        })
    }
}
