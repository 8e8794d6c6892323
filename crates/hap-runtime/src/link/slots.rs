//! Where each field of a class is kept.

use hap_ir::NameId;

/// A small open hash table. Names are dense numbers, so the first probe nearly always hits, in a fraction of
/// the time that a general map takes.
pub(crate) struct Slots {
    entries: Box<[(u32, u32)]>,
}

const VACANT: u32 = u32::MAX;

impl Slots {
    pub fn new(names: impl ExactSizeIterator<Item = NameId>) -> Self {
        let size = (names.len() * 2 + 1).next_power_of_two();
        let mut entries = vec![(VACANT, 0); size].into_boxed_slice();
        for (slot, name) in names.enumerate() {
            let mut at = name.0 as usize & (size - 1);
            while entries[at].0 != VACANT {
                at = (at + 1) & (size - 1);
            }
            entries[at] = (name.0, slot as u32);
        }
        Self { entries }
    }

    #[inline(always)]
    pub fn get(&self, name: NameId) -> Option<usize> {
        let mut at = name.0 as usize;
        loop {
            match self.entries[at & (self.entries.len() - 1)] {
                (found, slot) if found == name.0 => return Some(slot as usize),
                (VACANT, _) => return None,
                _ => at += 1,
            }
        }
    }
}
