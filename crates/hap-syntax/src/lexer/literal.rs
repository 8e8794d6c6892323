//! What a text literal says: its escapes read, and a block's indentation dropped.

use hap_grammar::ast::SmolStr;

const BLANKS: [char; 3] = [' ', '\t', '\r'];

/// The character that a backslash and `letter` stand for.
pub fn escaped(letter: char) -> Option<char> {
    match letter {
        'n' => Some('\n'),
        't' => Some('\t'),
        '"' | '\\' | '{' | '}' => Some(letter),
        _ => None,
    }
}

pub fn read_line(written: &str) -> SmolStr {
    if written.contains('\\') { unescape(written).collect() } else { SmolStr::new(written) }
}

/// Reads the stretches between the holes of one `"""` block.
///
/// The lines of the opening and closing quotes are dropped if they hold nothing else. So are the
/// blanks at the end of each line, and the indentation that all lines with something on them share.
pub fn read_block(stretches: &[&str]) -> Vec<SmolStr> {
    let mut stretches: Vec<Vec<&str>> = stretches.iter().map(|stretch| lines_of(stretch)).collect();
    if let Some(lines) = stretches.last_mut()
        && lines.len() > 1
    {
        lines.pop_if(|line| line.trim_matches(BLANKS).is_empty());
    }
    let indent = common_indent(&stretches);
    let read = |(index, lines): (usize, &Vec<&str>)| {
        let opens_alone = index == 0 && lines[0].is_empty();
        let mut wording: String = unescape(lines[0]).collect();
        for (number, line) in lines.iter().enumerate().skip(1) {
            if !(opens_alone && number == 1) {
                wording.push('\n');
            }
            wording.extend(unescape(line.get(indent..).unwrap_or_default()));
        }
        SmolStr::from(wording)
    };
    stretches.iter().enumerate().map(read).collect()
}

/// The first may be the rest of a line, after a hole; the last may stop at one, and keeps its blanks.
fn lines_of(stretch: &str) -> Vec<&str> {
    let lines =
        stretch.split_inclusive('\n').chain((stretch.is_empty() || stretch.ends_with('\n')).then_some(""));
    lines.map(|line| line.strip_suffix('\n').map_or(line, |line| line.trim_end_matches(BLANKS))).collect()
}

fn common_indent(stretches: &[Vec<&str>]) -> usize {
    let indents = stretches.iter().enumerate().flat_map(|(index, lines)| {
        let ends_at_hole = index + 1 < stretches.len();
        let numbered = lines.iter().enumerate().skip(1);
        numbered
            .filter(move |(number, line)| !line.is_empty() || (ends_at_hole && number + 1 == lines.len()))
            .map(|(_, line)| line.len() - line.trim_start_matches(BLANKS).len())
    });
    indents.min().unwrap_or(0)
}

fn unescape(written: &str) -> impl Iterator<Item = char> {
    let mut chars = written.chars();
    std::iter::from_fn(move || match chars.next()? {
        '\\' => chars.next().map(|letter| escaped(letter).unwrap_or(letter)),
        plain => Some(plain),
    })
}
