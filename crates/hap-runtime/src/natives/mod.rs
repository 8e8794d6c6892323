//! Native functions: the built-in ones, and the table through which a library adds its own.

mod context;
mod lists;
mod numbers;
mod reflect;
mod story;
mod texts;

pub use context::Context;
pub(crate) use reflect::REFLECT;

use crate::error::Outcome;
use crate::value::Value;
use hap_ir::Signature;
use std::any::Any;

/// It is given as many arguments as its signature has parameters, or more if variadic; those left out are `nil`.
pub(crate) type Function = fn(&mut Context, &[Value]) -> Outcome<Value>;

#[derive(Clone, Copy)]
pub struct Native {
    pub signature: Signature,
    /// It is given a value for every parameter; those left out are `nil`.
    pub function: Function,
}

/// The natives behind one built-in library, whose source alone can call them.
pub struct Library {
    pub name: &'static str,
    pub natives: &'static [Native],
    /// Runs first in the turn after [`Context::call_next_turn`].
    pub start_turn: Option<fn(&mut Context) -> Outcome<()>>,
    /// Reads back what [`NativeState::save`] wrote. Values that an edited script has lost come back as `nil`.
    pub restore: Option<Restore>,
}

type Restore = fn(&Value) -> Outcome<Box<dyn NativeState>>;

/// What a library keeps for one entity.
pub trait NativeState: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn NativeState>;
    fn save(&self) -> Value;
    /// Adds what it holds, for the limit on memory.
    fn weigh(&self, scales: &mut crate::Scales);
    /// Calls [`prefetch`](crate::prefetch) on what its entity's coming turn will probably read.
    fn prefetch(&self) {}
}

impl Clone for Box<dyn NativeState> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}

impl Library {
    /// The natives of `reflect`, which the runtime always has.
    pub const REFLECT: &'static Library = &REFLECT;
}

/// The function behind one of [`hap_ir::BUILT_INS`].
pub(crate) fn built_in(name: &str) -> Option<Function> {
    [story::FUNCTIONS, numbers::FUNCTIONS, lists::FUNCTIONS, texts::FUNCTIONS]
        .into_iter()
        .flatten()
        .find_map(|(known, function)| (*known == name).then_some(*function))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_built_in_has_a_function() {
        for signature in hap_ir::BUILT_INS {
            assert!(super::built_in(signature.name).is_some(), "{}", signature.name);
        }
    }
}
