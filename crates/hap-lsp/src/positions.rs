//! Between the compiler's bytes and the protocol's lines and UTF-16 units.

use ls_types::{Position, Range};

pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let breaks = text.match_indices(['\r', '\n']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        Self { text, starts: [0].into_iter().chain(breaks.map(|(at, _)| at + 1)).collect() }
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        Position::new(line as u32, self.text[self.starts[line]..offset].encode_utf16().count() as u32)
    }

    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    /// A position past the end of its line means that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let mut units = 0;
        let stop = self.text[start..].char_indices().find(|(_, letter)| {
            units += letter.len_utf16();
            units > position.character as usize || matches!(letter, '\r' | '\n')
        });
        stop.map_or(self.text.len(), |(at, _)| start + at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units_after_any_line_end() {
        let lines = Lines::new("a\r\nb\ré😀x\n");
        assert_eq!(lines.position(11), Position::new(2, 3));
        assert_eq!(lines.offset(Position::new(2, 3)), 11);
        assert_eq!(lines.offset(Position::new(2, 2)), 7);
        assert_eq!(lines.offset(Position::new(0, 99)), 1);
        assert_eq!(lines.offset(Position::new(99, 0)), 13);
    }
}
