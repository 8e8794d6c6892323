//! The one native behind `use mind`.

use hap_ir::Signature;
use hap_runtime::{Context, Fault, Library, Native, Outcome, Value};

/// The natives of `use mind`.
pub const LIBRARY: &Library = &Library {
    name: "mind",
    natives: &[Native {
        signature: Signature::pure("_not_a_number", &["value", "goal", "role"], ""),
        function: not_a_number,
    }],
    start_turn: None,
    restore: None,
};

/// An error about one of a goal's annotations. It stands at the goal's step, which Hap source could not point to.
fn not_a_number(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let fault = arguments[0].is_not(arguments[2].as_text("the role")?, "a number");
    let fault = fault.help("importances run from 0 to 10, and likelihoods and shares from 0 to 1");
    Err(context.place_of_goal(&arguments[1]).into_iter().fold(fault, Fault::at))
}
