//! The virtual machine's optimisations.
//!
//! Each handles only a common case, and has the same result as the general path. For anything else, errors included,
//! it returns `None` or halts with nothing done, and the general path takes over. In reference mode it always does.

/// `$to.copy_from($source)` with no call for the commonest kinds, and for a source that may lie inside the target. A value
/// that is put together in one place and then moved to another stalls the processor.
macro_rules! copy_into {
    ($to:expr, $source:expr) => {
        copy_into!($to, $source, Entity: Clone::clone, Goal: Clone::clone, Record: Clone::clone, List: Clone::clone, Text: Clone::clone)
    };
    ($to:expr, $source:expr, $($kind:ident: $copy:path),*) => {
        match $source {
            &Value::Number(number) => $to.set_number(number),
            $(Value::$kind(inner) => { let inner = $copy(inner); $to.set(Value::$kind(inner)) })*
            other => { let other = other.clone(); $to.set(other) }
        }
    };
}

mod assign;
mod calls;
mod comparisons;
mod evaluators;
mod fast_loop;
mod formulas;
mod list_edits;
mod numbers;
mod parts;

pub(crate) use assign::count_in_field;
pub(super) use calls::call_forwarder;
pub(crate) use comparisons::{test_comparisons, watch_comparisons, watch_field};
pub(crate) use evaluators::Evaluators;
pub(super) use fast_loop::{Halt, run_fast_ops};
pub(super) use formulas::{Answer, call_by_formula, call_on_each, number_by_formula, truth_by_formula};
pub(crate) use formulas::{Formulas, frame_by_formulas, match_pattern};
