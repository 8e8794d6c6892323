//! What a collection knows about its contents without looking through them.

use super::Value;

/// How big a value is. A shared part counts as often as it appears.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Measure {
    /// Items at all depths.
    pub size: u32,
    /// An upper bound: replacing a deep item does not lower it.
    pub depth: u16,
    /// False only if there is certainly no goal in it.
    pub(crate) has_goals: bool,
}

const TEXT_BYTES_PER_ITEM: usize = 16;

impl Measure {
    pub(crate) fn of_text(bytes: usize) -> Self {
        Self { size: u32::try_from(bytes / TEXT_BYTES_PER_ITEM).unwrap_or(u32::MAX), ..Self::default() }
    }

    #[inline(always)]
    pub(crate) fn include(&mut self, item: Measure) {
        self.size = self.size.saturating_add(1);
        self.include_contents(item);
    }

    #[inline(always)]
    pub(crate) fn include_value(&mut self, item: &Value) {
        if item.has_measure() { self.include(item.measure()) } else { self.include(Self::default()) }
    }

    /// The same for an item that has been counted already.
    #[inline(always)]
    pub(super) fn include_contents(&mut self, item: Measure) {
        self.size = self.size.saturating_add(item.size);
        self.depth = self.depth.max(item.depth.saturating_add(1));
        self.has_goals |= item.has_goals;
    }

    #[inline(always)]
    pub(crate) fn exclude(&mut self, item: Measure) {
        self.size = self.size.saturating_sub(item.size).saturating_sub(1);
    }

    /// Runs `change` on an item that this measure includes, and stays up to date.
    #[inline(always)]
    pub(crate) fn track<R>(&mut self, item: &mut Value, change: impl FnOnce(&mut Value) -> R) -> R {
        self.exclude(item.measure());
        let result = change(item);
        self.include(item.measure());
        result
    }
}

impl Value {
    #[inline(always)]
    pub fn measure(&self) -> Measure {
        match self {
            _ if !self.has_measure() => Measure::default(),
            Self::Record(record) => record.fields.measure(),
            _ => self.measure_other(),
        }
    }

    #[inline(always)]
    fn measure_other(&self) -> Measure {
        match self {
            Self::Text(text) => Measure::of_text(text.len()),
            Self::List(list) => list.measure(),
            Self::Map(map) => map.measure(),
            Self::Closure(closure) => closure.captures.measure(),
            Self::Production(production) => production.values.measure(),
            Self::Goal(_) => Measure { has_goals: true, ..Measure::default() },
            _ => Measure::default(),
        }
    }

    /// The exact depth, found by looking through it.
    pub(crate) fn true_depth(&self) -> usize {
        fn deepest<'v>(items: impl Iterator<Item = &'v Value>) -> usize {
            items.map(|item| item.true_depth() + 1).max().unwrap_or(0)
        }
        match self {
            Self::List(list) => deepest(list.iter()),
            Self::Map(map) => deepest(map.keys().chain(map.values())),
            Self::Record(record) => deepest(record.fields.iter()),
            other => other.measure().depth.into(),
        }
    }
}
