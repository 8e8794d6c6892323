//! Comparing the text of an old script with that of a new one. Layout and comments count for nothing.

use super::format::{Outline, Statement, StatementRef};
use rustc_hash::FxHashMap;

/// Past this many pairs of changed statements, only those that are word for word the same are matched.
const MAX_PAIRS: usize = 1_000_000;
/// An unchanged statement outweighs a few reworded ones.
const SAME: f32 = 4.0;
/// What sharing a role is worth, without a word in common.
const SAME_ROLE: f32 = 0.05;

/// Words and single marks.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let (mut rest, mut is_quoted, mut is_escaped) = (text, false, false);
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while !is_quoted && rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, next)| next).trim_start();
        }
        let first = rest.chars().next()?;
        let word = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        is_quoted ^= first == '"' && !is_escaped;
        is_escaped = first == '\\' && !is_escaped;
        rest = after;
        Some(token)
    })
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// FNV-1a over some texts and their depths. It is part of the save format.
pub fn digest<'t>(texts: impl IntoIterator<Item = (u32, &'t str)>) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut add = |byte: u8| hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    for (depth, text) in texts {
        depth.to_le_bytes().into_iter().for_each(&mut add);
        tokens(text).flat_map(|token| token.bytes().chain([b' '])).for_each(&mut add);
    }
    hash
}

/// The words of a text, in no order.
pub struct Words(Vec<u64>);

impl Words {
    fn new(words: impl Iterator<Item = u64>) -> Self {
        let mut words: Vec<u64> = words.collect();
        words.sort_unstable();
        Self(words)
    }

    fn in_text(text: &str) -> impl Iterator<Item = u64> {
        tokens(text).filter(|token| token.starts_with(is_in_word)).map(|word| digest([(0, word)]))
    }

    /// Each statement counts once more for its role, and once for itself as a whole.
    pub fn of(outline: &Outline) -> Self {
        let in_statements = outline.statements.iter().flat_map(|Statement { role, text, .. }| {
            Self::in_text(text).chain([digest([(1, role.as_str())]), digest([(2, text.as_str())])])
        });
        Self::new(Self::in_text(&outline.head).chain(in_statements))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// From 0 for no word in common, to 1 for all.
    pub fn likeness(&self, other: &Self) -> f32 {
        let (mut a, mut b, mut common) = (0, 0, 0);
        while let (Some(ours), Some(theirs)) = (self.0.get(a), other.0.get(b)) {
            common += usize::from(ours == theirs);
            a += usize::from(ours <= theirs);
            b += usize::from(theirs <= ours);
        }
        (2 * common) as f32 / (self.count() + other.count()).max(1) as f32
    }
}

/// For each old statement, the new one that it has become; and the work that this took.
///
/// A statement that stands once in each, word for word, is followed wherever it has moved. The rest keep their
/// order, as in a diff, and one may be matched with a rewording of it that has the same role.
pub fn align(old: &[Statement], new: &[Statement]) -> (Vec<Option<StatementRef>>, usize) {
    let keys = |all: &[Statement]| -> Vec<u64> {
        all.iter().map(|statement| digest([(0, statement.role.as_str()), (0, &statement.text)])).collect()
    };
    let (old_keys, new_keys) = (keys(old), keys(new));
    let head = old_keys.iter().zip(&new_keys).take_while(|(a, b)| a == b).count();
    let (old_rest, new_rest) = (old_keys[head..].iter().rev(), new_keys[head..].iter().rev());
    let tail = old_rest.zip(new_rest).take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);

    let (before, after) = (
        Side::new(&old[head..old_end], &old_keys[head..]),
        Side::new(&new[head..new_end], &new_keys[head..]),
    );
    let (middle, work) = align_changed(&before, &after);
    let middle = middle.into_iter().map(|at| at.map(|at| head + at));
    let all = (0..head).map(Some).chain(middle).chain((new_end..new.len()).map(Some));
    (all.map(|at| at.map(|at| at as StatementRef)).collect(), work + old.len() + new.len())
}

struct Line {
    key: u64,
    role: u64,
    words: Words,
}

struct Side {
    lines: Vec<Line>,
    /// Where each key stands.
    places: FxHashMap<u64, Vec<usize>>,
}

impl Side {
    fn new(statements: &[Statement], keys: &[u64]) -> Self {
        let mut side = Self { lines: Vec::new(), places: FxHashMap::default() };
        for (Statement { role, text, .. }, &key) in statements.iter().zip(keys) {
            side.places.entry(key).or_default().push(side.lines.len());
            side.lines.push(Line {
                key,
                role: digest([(0, role.as_str())]),
                words: Words::new(Words::in_text(text)),
            });
        }
        side
    }

    /// For each line, its place in the other side, if it stands once in both.
    fn twins(&self, other: &Side) -> Vec<Option<usize>> {
        let twin = |line: &Line| match (&self.places[&line.key][..], other.places.get(&line.key)?.as_slice())
        {
            ([_], [place]) => Some(*place),
            _ => None,
        };
        self.lines.iter().map(twin).collect()
    }

    fn word_count(&self) -> usize {
        self.lines.iter().map(|line| line.words.count() + 1).sum()
    }
}

fn align_changed(old: &Side, new: &Side) -> (Vec<Option<usize>>, usize) {
    let (rows, columns) = (old.lines.len(), new.lines.len());
    let (old_twins, new_twins) = (old.twins(new), new.twins(old));
    let work = old.word_count().saturating_mul(columns).saturating_add(new.word_count().saturating_mul(rows));
    if rows.saturating_mul(columns) > MAX_PAIRS || work > 64 * MAX_PAIRS {
        return (old_twins, old.word_count() + new.word_count());
    }
    let worth = |row: usize, column: usize| match (&old.lines[row], &new.lines[column]) {
        (before, after) if before.key == after.key => Some(SAME),
        _ if old_twins[row].is_some() || new_twins[column].is_some() => None,
        (before, after) => {
            (before.role == after.role).then(|| SAME_ROLE + before.words.likeness(&after.words))
        }
    };
    // The most that the statements from each row and column on can be worth.
    let mut best = vec![vec![0.0_f32; columns + 1]; rows + 1];
    for row in (0..rows).rev() {
        for column in (0..columns).rev() {
            let paired = worth(row, column).map_or(0.0, |worth| worth + best[row + 1][column + 1]);
            best[row][column] = paired.max(best[row + 1][column]).max(best[row][column + 1]);
        }
    }
    let (mut aligned, mut row, mut column) = (old_twins.clone(), 0, 0);
    while row < rows && column < columns {
        if worth(row, column).is_some_and(|worth| worth + best[row + 1][column + 1] >= best[row][column]) {
            aligned[row] = Some(column);
            (row, column) = (row + 1, column + 1);
        } else if best[row + 1][column] >= best[row][column + 1] {
            row += 1;
        } else {
            column += 1;
        }
    }
    (aligned, work)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each statement's role is its first word.
    fn aligned(old: &str, new: &str) -> Vec<Option<u32>> {
        let statement =
            |text: &str| Statement { depth: 0, role: tokens(text).take(1).collect(), text: text.into() };
        let [old, new] = [old, new].map(|all| all.split(';').map(statement).collect::<Vec<_>>());
        align(&old, &new).0
    }

    #[test]
    fn layout_and_comments_change_no_digest() {
        let of = |text| digest([(0, text)]);
        assert_eq!(of("say(a,b)"), of("say( a, // first\r\n  b )"));
        assert_ne!(of(r#"say("\" // a")"#), of(r#"say("\" // b")"#));
    }

    #[test]
    fn statements_are_followed_through_additions_removals_and_moves() {
        assert_eq!(aligned("a(); b(); c()", "x(); a(); c()"), [Some(1), None, Some(2)]);
        assert_eq!(aligned("say(1); say(2)", "say(2); say(1)"), [Some(1), Some(0)]);
        assert_eq!(
            aligned("w(); a(); w(); b()", "x(); w(); a(); y(); w(); z()"),
            [Some(1), Some(2), Some(4), None]
        );
    }

    #[test]
    fn a_rewording_is_matched_with_its_likest_statement() {
        assert_eq!(aligned("say(good day)", "say(hello); say(good day sir); nod()"), [Some(1)]);
        assert_eq!(aligned("walk(home)", "run(home)"), [None]);
    }
}
