//! Values that held something that the script no longer has, such as a removed thing.
//!
//! No script expects the `nil` that is left in its place. So a variable's lists close up over it, and code that was
//! working with it starts again.

use super::{Loaded, Reader};
use crate::save::catalogue::Declared;
use crate::save::format::{Shared, Value};

impl Reader<'_> {
    /// Whether it is gone, or has a `nil` somewhere inside in place of what is gone.
    pub(super) fn holds_gone(&self, saved: Value) -> bool {
        self.is_gone(saved) || self.has_hole(saved)
    }

    /// The same value, but that its lists have lost what is gone.
    pub(super) fn mended(&self, saved: Value) -> Value {
        let Value::Shared(index) = saved else { return saved };
        Value::Shared(self.mended.get(&index).copied().unwrap_or(index))
    }

    /// Adds a mended copy of each shared value that has a hole. The first stays, as a library's state is
    /// made of lists in which each place has a meaning.
    pub(super) fn mend_shared(&mut self) -> Loaded {
        // What these copies lack has been reported once.
        let changes = std::mem::take(&mut self.changes);
        for (saved, index) in self.save.shared.iter().zip(0..) {
            if let Some(copy) = self.mended_copy(saved) {
                let value = self.shared_value(&copy)?;
                self.mended.insert(index, self.shared.len() as u32);
                self.shared.push(value);
            }
        }
        self.changes = changes;
        Ok(())
    }

    /// Nothing if it has no hole. A map has already lost each entry that is itself gone.
    fn mended_copy(&self, saved: &Shared) -> Option<Shared> {
        let any_gone = |values: &[Value]| values.iter().any(|value| self.holds_gone(*value));
        let mend = |value: &Value| self.mended(*value);
        Some(match saved {
            Shared::List(items) if any_gone(items) => {
                Shared::List(items.iter().filter(|item| !self.is_gone(**item)).map(mend).collect())
            }
            Shared::Map(all)
                if all.iter().any(|(key, value)| self.has_hole(*key) || self.has_hole(*value)) =>
            {
                Shared::Map(all.iter().map(|(key, value)| (mend(key), mend(value))).collect())
            }
            Shared::Record(kind, fields) if any_gone(fields) => {
                Shared::Record(*kind, fields.iter().map(mend).collect())
            }
            Shared::Closure { function, this, captures } if any_gone(captures) => {
                let captures = captures.iter().map(mend).collect();
                Shared::Closure { function: *function, this: *this, captures }
            }
            _ => return None,
        })
    }

    fn has_hole(&self, saved: Value) -> bool {
        matches!(saved, Value::Shared(index) if self.mended.contains_key(&index))
    }

    /// An index that leads nowhere is refused when the value is read.
    fn is_gone(&self, saved: Value) -> bool {
        let symbols = &self.symbols;
        match saved {
            Value::Nil | Value::Unset | Value::Starting => false,
            Value::Bool(_) | Value::Whole(_) | Value::Number(_) => false,
            Value::Shared(index) => self.shared.get(index as usize).is_some_and(|value| value.is_nil()),
            Value::Goal(index) => self.goals.get(index as usize).is_some_and(|goal| goal.is_nil()),
            Value::Entity(class, _) | Value::Trait(class) => {
                symbols.classes.get(class as usize) == Some(&None)
            }
            Value::Function(function) => {
                symbols.declared(function).is_ok_and(|it| !matches!(it, Some(Declared::Function(_))))
            }
            Value::Behaviour(name) => symbols.name(name) == Ok(None),
            Value::Resource(name) => {
                symbols.name(name).is_ok_and(|it| it.is_none_or(|it| !self.program.resources.contains(&it)))
            }
        }
    }
}
