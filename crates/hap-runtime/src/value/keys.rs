//! Sharing the texts that scripts put together for keys.
//!
//! The agents of a crowd tend to work out the same keys, such as `"{x},{y}"`. If each map kept its own copies, every lookup
//! would have to fetch one from outside the processor's cache.

use super::{Shared, Text};
use rustc_hash::FxHashSet;

const MAX_KEYS: usize = 1024;
const MAX_KEY_BYTES: usize = 60;

/// It belongs to a story and not to a thread, since the `memory` limit can tell what is shared.
#[derive(Clone, Default)]
pub(crate) struct RecentKeys(FxHashSet<Shared<Text>>);

impl RecentKeys {
    /// An equal text that has lately been made a key, to use in place of this one.
    #[inline(never)]
    pub fn twin_of(&mut self, text: &Shared<Text>) -> Option<Shared<Text>> {
        // Equal texts may remember different lines.
        if text.has_lines() || text.len() > MAX_KEY_BYTES {
            return None;
        }
        let twin = self.0.get(text).cloned();
        if twin.is_none() {
            if self.0.len() == MAX_KEYS {
                self.0.clear();
            }
            self.0.insert(text.clone());
        }
        twin
    }
}
