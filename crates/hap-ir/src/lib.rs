//! A compiled Hap program: flat, resolved and immutable.
//!
//! The compiler makes a [`Program`] and the runtime plays it; neither knows the other. A program has
//! three levels: its cast (layers, classes and triggers), its behaviour (a tree of steps, which can
//! wait) and its code (register instructions, which run at once and to their end).

mod behaviour;
mod cast;
mod code;
mod ids;
mod natives;
mod parts;
mod program;
mod validate;

pub use behaviour::*;
pub use cast::*;
pub use code::*;
pub use ids::*;
pub use natives::*;
pub use program::*;
pub use validate::Invalid;
