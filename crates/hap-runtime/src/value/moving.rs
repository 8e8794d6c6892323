//! Copying, moving and dropping values in the places where they stay.
//!
//! Rust's own assignment calls a destructor, and copies all 16 bytes of a value that may just have been written in parts,
//! which stalls the processor. These write only the parts, and make no call for a value that owns nothing.

use super::{List, Map, Record, Recycled, Text, Value};
use std::mem::ManuallyDrop;

impl Value {
    #[inline(always)]
    pub(crate) fn set_number(&mut self, number: f64) {
        if self.is_shared() { self.release_for(number) } else { self.overwrite(Self::Number(number)) }
    }

    /// It takes the number, so that the caller need not keep that in memory across the call.
    #[cold]
    #[inline(never)]
    fn release_for(&mut self, number: f64) {
        self.release();
        self.overwrite(Self::Number(number));
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, mut value: Value) {
        match value {
            Self::Nil => self.set(Self::Nil),
            Self::Bool(truth) => self.set(Self::Bool(truth)),
            _ => self.move_from(&mut value),
        }
        // What is left owns nothing.
        std::mem::forget(value);
    }

    #[inline(always)]
    pub(crate) fn copy_from(&mut self, source: &Value) {
        match source {
            Self::Number(number) => self.set_number(*number),
            _ => self.clone_other(source),
        }
    }

    /// May leave `nil` in the source.
    #[inline(always)]
    pub(crate) fn move_from(&mut self, source: &mut Value) {
        match source {
            Self::Number(number) => self.set_number(*number),
            _ => self.move_other(source),
        }
    }

    /// Copies a value, or moves it if its source has no more use for it.
    #[inline(always)]
    pub(crate) fn store(&mut self, source: &mut Value, is_last_use: bool) {
        if is_last_use { self.move_from(source) } else { self.copy_from(source) }
    }

    #[inline(never)]
    fn move_other(&mut self, source: &mut Value) {
        if self.is_shared() {
            self.release();
        }
        macro_rules! by_kind {
            ($($copied:ident)*; $($moved:ident)*) => {
                match source {
                    Self::Nil => self.overwrite(Self::Nil),
                    $(Self::$copied(inner) => self.overwrite(Self::$copied(*inner)),)*
                    $(Self::$moved(_) => if let Self::$moved(inner) = std::mem::take(source) {
                        self.overwrite(Self::$moved(inner))
                    },)*
                    _ => self.overwrite(std::mem::take(source)),
                }
            };
        }
        by_kind!(Bool Entity Function Goal; Text List Map Record)
    }

    /// Drops it, with no call unless it owns something.
    #[inline(always)]
    pub(crate) fn discard(mut self) {
        if self.is_shared() {
            self.release();
        }
        std::mem::forget(self);
    }

    #[inline(never)]
    fn clone_other(&mut self, source: &Value) {
        if self.is_shared() {
            self.release();
        }
        match source {
            Self::Nil => self.overwrite(Self::Nil),
            Self::Bool(truth) => self.overwrite(Self::Bool(*truth)),
            Self::Entity(entity) => self.overwrite(Self::Entity(*entity)),
            Self::Function(function) => self.overwrite(Self::Function(*function)),
            Self::Text(text) => self.overwrite(Self::Text(text.clone())),
            Self::List(list) => self.overwrite(Self::List(list.clone())),
            Self::Map(map) => self.overwrite(Self::Map(map.clone())),
            Self::Record(record) => self.overwrite(Self::Record(record.clone())),
            Self::Goal(goal) => self.overwrite(Self::Goal(*goal)),
            _ => self.overwrite(source.clone()),
        }
    }

    /// Gives the value, and may leave `nil`.
    #[inline(always)]
    pub(crate) fn take(&mut self) -> Value {
        match *self {
            Self::Number(number) => Self::Number(number),
            Self::Bool(truth) => Self::Bool(truth),
            _ => std::mem::take(self),
        }
    }

    /// Overwrites it, without a call to the destructor unless it owns something.
    #[inline(always)]
    pub(crate) fn set(&mut self, value: Value) {
        // Otherwise it would be kept in memory across the call, to be dropped in a panic.
        let value = ManuallyDrop::new(value);
        if self.is_shared() {
            self.release();
        }
        self.overwrite(ManuallyDrop::into_inner(value));
    }

    /// The same, where it is known to own nothing.
    #[inline(always)]
    pub(crate) fn overwrite(&mut self, value: Value) {
        debug_assert!(!self.is_shared());
        std::mem::forget(std::mem::replace(self, value));
    }

    #[inline(never)]
    fn release(&mut self) {
        macro_rules! by_kind {
            ($($kind:ident)*) => {
                match self {
                    $(Self::$kind(_) => if let Self::$kind(inner) = std::mem::take(self) { $kind::recycle(inner) },)*
                    _ => *self = Self::Nil,
                }
            };
        }
        by_kind!(Record List Map Text)
    }

    #[inline(always)]
    pub(crate) fn is_shared(&self) -> bool {
        use Value::*;
        matches!(self, Text(_) | List(_) | Map(_) | Record(_) | Closure(_) | Production(_))
    }

    /// Whether its [`Measure`] can be anything but the default.
    #[inline(always)]
    pub(crate) fn has_measure(&self) -> bool {
        self.is_shared() || matches!(self, Self::Goal(_))
    }

    /// A clone that is quickest for a number or an entity.
    #[inline(always)]
    pub(crate) fn copy(&self) -> Value {
        match self {
            Self::Number(number) => Self::Number(*number),
            Self::Entity(entity) => Self::Entity(*entity),
            _ => self.clone(),
        }
    }
}
