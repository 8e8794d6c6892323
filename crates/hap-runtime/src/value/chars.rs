//! The bytes of a text. Most texts are short, and need no allocation beside their own.

use arrayvec::ArrayString;
use std::ops::{Deref, DerefMut};

const SHORT: usize = 60;
/// The room that a text is given when it outgrows that.
const MEDIUM: usize = 2 * SHORT;

#[derive(Clone)]
pub(crate) enum Chars {
    Short(ArrayString<SHORT>),
    Long(String),
}

impl Chars {
    #[inline(always)]
    pub fn push_str(&mut self, more: &str) {
        match self {
            Self::Short(short) if more.len() <= short.remaining_capacity() => short.push_str(more),
            Self::Long(long) if long.len() + more.len() <= long.capacity() => long.push_str(more),
            _ => self.grow(more),
        }
    }

    #[inline(never)]
    fn grow(&mut self, more: &str) {
        let len = self.len() + more.len();
        let mut long = String::with_capacity(if len <= MEDIUM { MEDIUM } else { len.max(2 * self.len()) });
        long.push_str(self);
        long.push_str(more);
        *self = Self::Long(long);
    }

    /// Empties it. It keeps an allocation of medium size.
    #[inline(always)]
    pub fn clear(&mut self) {
        match self {
            Self::Short(short) => short.clear(),
            Self::Long(long) if long.capacity() == MEDIUM => long.clear(),
            Self::Long(_) => *self = Self::default(),
        }
    }

    pub fn truncate(&mut self, len: usize) {
        match self {
            Self::Short(short) => short.truncate(len),
            Self::Long(long) => long.truncate(len),
        }
    }
}

impl Default for Chars {
    #[inline(always)]
    fn default() -> Self {
        Self::Short(ArrayString::new())
    }
}

impl Deref for Chars {
    type Target = str;

    #[inline(always)]
    fn deref(&self) -> &str {
        match self {
            Self::Short(short) => short,
            Self::Long(long) => long,
        }
    }
}

impl DerefMut for Chars {
    fn deref_mut(&mut self) -> &mut str {
        match self {
            Self::Short(short) => short,
            Self::Long(long) => long,
        }
    }
}
