//! Plays a compiled Hap program.
//!
//! A [`Linked`] program is shared by any number of stories. A [`Story`] is plain data: no Rust stack or
//! closure holds any of it, so it can be cloned, saved and inspected between ticks or at a prompt. The
//! runtime knows nothing of syntax, emotion or rooms, and has no I/O and no clock.

mod arena;
mod entities;
mod error;
mod eval;
mod forest;
mod host;
mod limits;
mod link;
mod memory;
mod natives;
mod prefetch;
mod random;
pub mod save;
mod state;
mod story;
mod survey;
mod tick;
mod timers;
pub mod trace;
pub mod value;
mod watches;

pub use error::{Fault, Outcome, RunError};
pub use host::{ActTicket, Host, NoHost};
pub use limits::Limits;
pub use link::Linked;
pub use memory::Scales;
pub use natives::{Context, Library, Native, NativeState};
pub use prefetch::prefetch;
pub use story::{Ending, Options, Progress, Story};
pub use survey::Stall;
pub use value::{Entity, Value};
