//! The structures of one emotion type, with running totals so that no query has to read them all.

use crate::em::blend;
use hap_runtime::Value;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Debug, Default)]
pub struct Structure {
    pub intensity: f64,
    pub toward: Value,
    pub cause: Value,
    /// Its own decay function, or nil.
    pub decay: Value,
    /// For the one structure of a goal or an attitude, the intensity that it does not fall below.
    pub floor: Option<f64>,
    /// Turns since its last step of decay.
    pub age: u32,
    /// Its last step of decay left it as it was, so no story waits for it to change.
    pub steady: bool,
}

impl Structure {
    pub fn is_above_floor(&self) -> bool {
        self.intensity > self.floor.unwrap_or(0.0)
    }

    pub fn will_change(&self) -> bool {
        self.is_above_floor() && !self.steady
    }

    /// What a sustained structure is known by.
    fn key(&self) -> Option<&Value> {
        self.floor.map(|_| key(&self.toward, &self.cause))
    }
}

pub fn key<'v>(toward: &'v Value, cause: &'v Value) -> &'v Value {
    if cause.is_nil() { toward } else { cause }
}

/// What a query asks about. Nil matches anything.
#[derive(Clone, Copy)]
pub struct Pattern<'v> {
    pub toward: &'v Value,
    pub cause: &'v Value,
}

impl Pattern<'_> {
    pub fn matches(self, toward: &Value, cause: &Value) -> bool {
        (self.toward.is_nil() || self.toward == toward) && (self.cause.is_nil() || self.cause == cause)
    }
}

/// What some structures come to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub weight: u64,
    /// How many of them will change with time.
    pub changing: u32,
}

impl Tally {
    fn add(&mut self, structure: &Structure) {
        self.weight += blend::weight(structure.intensity);
        self.changing += u32::from(structure.will_change());
    }

    fn subtract(&mut self, structure: &Structure) {
        self.weight -= blend::weight(structure.intensity);
        self.changing -= u32::from(structure.will_change());
    }
}

/// The most structures in a bucket. Their weights cannot overflow.
pub const CAPACITY: usize = 500_000;

/// Up to this many structures are quicker to read through than to index.
const FEW: usize = 24;

#[derive(Clone, Debug, Default)]
pub struct Bucket {
    /// Oldest first. Most types have one at a time, which lies in the bucket to save a miss of the processor's cache.
    structures: SmallVec<[Structure; 1]>,
    whole: Tally,
    /// Built when a large bucket is first searched, and dropped by decay.
    index: Option<Box<Index>>,
}

#[derive(Clone, Debug, Default)]
struct Index {
    /// By direction and cause, of which one may be nil.
    tallies: FxHashMap<(Value, Value), Tally>,
    sustained: FxHashMap<Value, usize>,
    /// Where the newest structure that is not sustained stands, by direction and cause.
    newest: FxHashMap<(Value, Value), usize>,
}

impl Index {
    fn add(&mut self, position: usize, structure: &Structure) {
        self.count(structure, Tally::add);
        match structure.key() {
            Some(key) => self.sustained.insert(key.clone(), position),
            None => self.newest.insert((structure.toward.clone(), structure.cause.clone()), position),
        };
    }

    fn count(&mut self, structure: &Structure, apply: fn(&mut Tally, &Structure)) {
        let Structure { toward, cause, .. } = structure;
        let mut under = |toward: &Value, cause: &Value| {
            apply(self.tallies.entry((toward.clone(), cause.clone())).or_default(), structure);
        };
        if !toward.is_nil() {
            under(toward, &Value::Nil);
        }
        if !cause.is_nil() {
            under(&Value::Nil, cause);
        }
        if !toward.is_nil() && !cause.is_nil() {
            under(toward, cause);
        }
    }
}

impl Bucket {
    pub fn structures(&self) -> &[Structure] {
        &self.structures
    }

    pub fn will_change(&self) -> bool {
        self.whole.changing > 0
    }

    pub fn whole(&self) -> Tally {
        self.whole
    }

    pub fn tally(&mut self, pattern: Pattern) -> Tally {
        if pattern.toward.is_nil() && pattern.cause.is_nil() {
            return self.whole;
        }
        if let Some(index) = self.index() {
            let tally = index.tallies.get(&(pattern.toward.clone(), pattern.cause.clone()));
            return tally.copied().unwrap_or_default();
        }
        let mut tally = Tally::default();
        self.matching(pattern).for_each(|structure| tally.add(structure));
        tally
    }

    pub fn matching(&self, pattern: Pattern) -> impl Iterator<Item = &Structure> {
        self.structures.iter().filter(move |structure| pattern.matches(&structure.toward, &structure.cause))
    }

    /// Where the sustained structure with this key stands.
    pub fn sustained(&mut self, key: &Value) -> Option<usize> {
        if let Some(index) = self.index() {
            return index.sustained.get(key).copied();
        }
        self.structures.iter().position(|structure| structure.key() == Some(key))
    }

    /// Where the newest structure with just this direction and cause stands, of those that are not sustained.
    pub fn newest(&mut self, toward: &Value, cause: &Value) -> Option<usize> {
        if let Some(index) = self.index() {
            return index.newest.get(&(toward.clone(), cause.clone())).copied();
        }
        self.structures
            .iter()
            .rposition(|it| it.floor.is_none() && it.toward == *toward && it.cause == *cause)
    }

    pub fn push(&mut self, structure: Structure) {
        self.whole.add(&structure);
        if let Some(index) = &mut self.index {
            index.add(self.structures.len(), &structure);
        }
        self.structures.push(structure);
    }

    /// Changes one structure, in anything but its key.
    pub fn change(&mut self, position: usize, change: impl FnOnce(&mut Structure)) {
        let structure = &mut self.structures[position];
        self.whole.subtract(structure);
        if let Some(index) = &mut self.index {
            index.count(structure, Tally::subtract);
        }
        change(structure);
        self.whole.add(structure);
        if let Some(index) = &mut self.index {
            index.count(structure, Tally::add);
        }
    }

    /// Changes every structure, and drops those that have faded away.
    #[inline(always)]
    pub fn change_all(&mut self, mut change: impl FnMut(&mut Structure)) {
        self.index = None;
        self.whole = Tally::default();
        let remains = |structure: &Structure| structure.intensity > blend::NUDGE;
        let mut all_remain = true;
        for structure in &mut self.structures {
            change(structure);
            if remains(structure) { self.whole.add(structure) } else { all_remain = false }
        }
        if !all_remain {
            self.structures.retain(|structure| remains(structure));
        }
    }

    #[inline(always)]
    fn index(&mut self) -> Option<&Index> {
        (self.structures.len() > FEW).then(|| self.large_index())
    }

    #[inline(never)]
    fn large_index(&mut self) -> &Index {
        self.index.get_or_insert_with(|| {
            let mut index = Box::<Index>::default();
            for (position, structure) in self.structures.iter().enumerate() {
                index.add(position, structure);
            }
            index
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number_or_nil(number: usize) -> Value {
        if number == 0 { Value::Nil } else { number.into() }
    }

    #[test]
    fn running_totals_equal_fresh_sums_at_any_size() {
        let mut bucket = Bucket::default();
        for step in 0..8 * FEW {
            let (toward, cause) = (number_or_nil(step % 4), number_or_nil(step % 3));
            let intensity = 0.7 + (step % 11) as f64;
            bucket.push(Structure { intensity, toward, cause, ..Structure::default() });
            let position = step * 7 % bucket.structures().len();
            bucket.change(position, |structure| structure.toward = number_or_nil(step % 5));
            if step % 20 == 0 {
                bucket.change_all(|structure| structure.intensity -= 1.0);
            }
            for (toward, cause) in (0..15).map(|pair| (number_or_nil(pair % 5), number_or_nil(pair % 3))) {
                let pattern = Pattern { toward: &toward, cause: &cause };
                let mut fresh = Tally::default();
                bucket.matching(pattern).for_each(|structure| fresh.add(structure));
                assert_eq!(bucket.tally(pattern), fresh, "step {step}");
            }
        }
        assert!(bucket.index.is_some());
    }
}
