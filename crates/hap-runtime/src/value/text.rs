//! Texts. They are stored as UTF-8 and indexed by character, both in constant time.

use super::chars::Chars;
use super::lines::Stretches;
use super::{Recycled, Shared};
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::sync::OnceLock;
use triomphe::UniqueArc;

#[derive(Clone, Default)]
pub struct Text {
    string: Chars,
    char_count: usize,
    /// Made when a long text that is not all ASCII is first indexed.
    offsets: OnceLock<Box<Offsets>>,
    stretches: Stretches,
}

/// A text that is being put together.
pub(crate) struct Draft(UniqueArc<Text>);

/// The byte at which every [`STRIDE`]th character starts.
#[derive(Clone)]
struct Offsets(Vec<usize>);

const STRIDE: usize = 32;

impl Text {
    pub fn new(string: String) -> Self {
        Self::remembering(string, Stretches::default())
    }

    /// The stretches must lie in the string, between its characters.
    #[inline]
    pub(crate) fn remembering(string: String, stretches: Stretches) -> Self {
        Self {
            char_count: count_chars(&string),
            string: Chars::Long(string),
            offsets: OnceLock::new(),
            stretches,
        }
    }

    /// Makes it as good as a new one.
    #[inline(always)]
    pub(super) fn reset(&mut self) {
        self.string.clear();
        (self.char_count, self.offsets, self.stretches) = Default::default();
    }

    #[inline]
    pub(crate) fn stretches(&self) -> &Stretches {
        &self.stretches
    }

    /// The work of copying it.
    #[inline]
    pub(crate) fn copying_work(&self) -> u64 {
        (self.len() / 8 + 4 * self.stretches.as_slice().len()) as u64
    }

    /// A copy of a part of its own string, with the lines that lie wholly in that.
    pub(crate) fn part(&self, part: &str) -> Shared<Self> {
        let mut draft = Draft::new();
        draft.push_part(self, part);
        draft.finish()
    }

    #[inline(always)]
    pub fn as_str(&self) -> &str {
        &self.string
    }

    pub fn char_count(&self) -> usize {
        self.char_count
    }

    /// The characters in a range, as far as there are any.
    pub fn slice(&self, range: Range<usize>) -> &str {
        &self.string[self.offset_of(range.start.min(range.end))..self.offset_of(range.end)]
    }

    pub(crate) fn joined(&self, more: &Text) -> Shared<Self> {
        let mut draft = Draft::new();
        draft.push_text(self);
        draft.push_text(more);
        draft.finish()
    }

    pub(crate) fn push(&mut self, more: &Text) {
        if let Some(offsets) = self.offsets.get_mut() {
            let to_next = self.char_count.next_multiple_of(STRIDE) - self.char_count;
            offsets
                .0
                .extend(starts(more).skip(to_next).step_by(STRIDE).map(|start| self.string.len() + start));
        }
        self.stretches.extend(self.string.len(), &more.stretches, 0..more.len());
        self.string.push_str(more);
        self.char_count += more.char_count;
    }

    #[inline(always)]
    fn offset_of(&self, index: usize) -> usize {
        if index >= self.char_count {
            return self.string.len();
        }
        if self.char_count == self.string.len() {
            return index;
        }
        self.search_for(index)
    }

    #[inline(never)]
    fn search_for(&self, index: usize) -> usize {
        let all = || Box::new(Offsets(starts(self).step_by(STRIDE).collect()));
        let near = if index < STRIDE { 0 } else { self.offsets.get_or_init(all).0[index / STRIDE] };
        near + starts(&self.string[near..]).nth(index % STRIDE).unwrap_or(0)
    }
}

impl Draft {
    #[inline(always)]
    pub fn new() -> Self {
        Self(Text::spare())
    }

    #[inline(always)]
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn as_mut_str(&mut self) -> &mut str {
        &mut self.0.string
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The weight of what it remembers of lines.
    #[inline(always)]
    pub fn weight(&self) -> usize {
        self.0.stretches.weight()
    }

    #[inline(always)]
    pub fn push_str(&mut self, plain: &str) {
        self.0.string.push_str(plain);
    }

    #[inline(always)]
    pub fn push_text(&mut self, text: &Text) {
        self.push_part(text, text);
    }

    /// Adds a part of a text's own string, with the lines that lie wholly in that.
    #[inline(always)]
    pub fn push_part(&mut self, text: &Text, part: &str) {
        if text.has_lines() {
            let (start, at) = (part.as_ptr().addr() - text.as_ptr().addr(), self.len());
            self.0.stretches.extend(at, &text.stretches, start..start + part.len());
        }
        self.push_str(part);
    }

    /// Takes back all from this byte on.
    pub fn truncate(&mut self, len: usize) {
        self.0.string.truncate(len);
        let all = std::mem::take(&mut self.0.stretches);
        self.0.stretches.extend(0, &all, 0..len);
    }

    #[inline(always)]
    pub fn finish(mut self) -> Shared<Text> {
        self.0.char_count = count_chars(&self.0);
        self.0.shareable()
    }
}

impl std::fmt::Write for Draft {
    #[inline]
    fn write_str(&mut self, plain: &str) -> std::fmt::Result {
        self.push_str(plain);
        Ok(())
    }
}

#[inline]
fn count_chars(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().count() }
}

fn starts(text: &str) -> impl Iterator<Item = usize> {
    text.char_indices().map(|(start, _)| start)
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.string
    }
}

impl std::fmt::Debug for Text {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Debug::fmt(self.as_str(), out)
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(self)
    }
}

impl PartialEq for Text {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_is_found_while_the_text_grows() {
        let mut text = Text::default();
        for round in 0..60 {
            text.push(&Text::new(["é", "ab", "猫🐈x"][round % 3].repeat(round % 7)));
            let found: Vec<&str> = (0..text.char_count()).map(|index| text.slice(index..index + 1)).collect();
            assert_eq!(found, text.split_inclusive(|_| true).collect::<Vec<_>>());
        }
        assert_eq!(text.slice(0..usize::MAX), text.as_str());
    }
}
