//! Native functions: the built-in ones, and the table through which a library adds its own.

mod context;
mod lists;
mod numbers;
mod reflect;
mod story;
mod texts;
mod vectors;

pub use context::Context;

use crate::error::Outcome;
use crate::value::Value;
use crate::world::NativeState;
use hap_ir::{BUILT_INS, NativeId, NativeName, Program, Signature, Table};

/// It is given as many arguments as its signature has parameters, or more if variadic; those left out are `nil`.
pub(super) type Function = fn(&mut Context, &[Value]) -> Outcome<Value>;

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
    /// Runs first in the turn after [`Context::call_next_turn`], and in each further turn for as long as it gives true.
    pub start_turn: Option<fn(&mut Context) -> Outcome<bool>>,
    /// Reads back what [`NativeState::save`] wrote. Values that an edited script has lost come back as `nil`.
    pub restore: Option<Restore>,
}

type Restore = fn(&Value) -> Outcome<Box<dyn NativeState>>;

/// The natives that a program calls, each joined to its function.
pub(crate) struct Natives {
    libraries: Vec<&'static Library>,
    natives: Table<NativeId, LinkedNative>,
}

pub(super) struct LinkedNative {
    pub function: Function,
    pub signature: Signature,
    pub library: u8,
}

/// An entity has a bit for each.
const MAX_LIBRARIES: usize = 16;

impl Natives {
    /// Fails if the program needs a native that none of the libraries has.
    pub fn link(program: &Program, libraries: &[&'static Library]) -> Result<Self, String> {
        let libraries = [&[Library::REFLECT], libraries].concat();
        if libraries.len() > MAX_LIBRARIES {
            return Err(format!("a story can have at most {MAX_LIBRARIES} native libraries"));
        }
        let link = |name: &NativeName| {
            find(name, &libraries).ok_or_else(|| {
                format!("the program needs `{}`, which this version of Hap does not have", name.name)
            })
        };
        Ok(Self { natives: program.natives.values().map(link).collect::<Result<_, _>>()?, libraries })
    }

    #[inline(always)]
    pub(super) fn get(&self, id: NativeId) -> &LinkedNative {
        &self.natives[id]
    }

    pub(super) fn libraries(&self) -> &[&'static Library] {
        &self.libraries
    }
}

fn find(name: &NativeName, libraries: &[&'static Library]) -> Option<LinkedNative> {
    if name.library.is_empty() {
        let signature = *BUILT_INS.iter().find(|signature| signature.name == name.name)?;
        return Some(LinkedNative { function: built_in(&name.name)?, signature, library: 0 });
    }
    let index = libraries.iter().position(|library| library.name == name.library)?;
    let native = libraries[index].natives.iter().find(|native| native.signature.name == name.name)?;
    Some(LinkedNative { function: native.function, signature: native.signature, library: index as u8 })
}

impl Library {
    /// The natives of `reflect`, which the runtime always has.
    pub const REFLECT: &'static Library = &reflect::REFLECT;
}

/// The function behind one of [`hap_ir::BUILT_INS`].
fn built_in(name: &str) -> Option<Function> {
    [story::FUNCTIONS, numbers::FUNCTIONS, vectors::FUNCTIONS, lists::FUNCTIONS, texts::FUNCTIONS]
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
