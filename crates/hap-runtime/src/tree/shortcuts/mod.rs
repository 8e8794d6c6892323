//! The behaviour tree's optimisations.
//!
//! Each handles only a common case, and has the same result as the general path. For anything else it returns `None`
//! or false with nothing done, and the general path takes over. In reference mode it always does.

mod choice;
mod conflicts;
mod plain_steps;
mod ranking;
mod rounds;
mod sequels;
mod steps;
mod turns;

pub(super) use choice::{choose, choose_unheard, rules_out};
pub(super) use conflicts::{frees_none, suspends_none};
pub(super) use ranking::PlainChoices;
pub(super) use sequels::succeed;
pub(super) use steps::{duration, end_lone_due, perform, resources, run_defer, run_steps};
pub(crate) use turns::{NextTurn, take_plain_turns};
