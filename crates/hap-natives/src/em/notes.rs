//! Where the Hap half of the library keeps attitudes, standards and the like. Fields would serve, but every
//! agent would pay for them whether it used them or not.

use crate::em::store::{Store, is_emotional};
use hap_runtime::{Context, Outcome, Value};

pub fn recall(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let noted = context.state::<Store>().and_then(|store| store.notes.get([&arguments[0], &arguments[1]]));
    Ok(noted.unwrap_or(&arguments[2]).clone())
}

pub fn note(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    if is_emotional(context) || context.has_trait("Mind") {
        *context.state_mut::<Store>()?.notes.get_or_add([&arguments[0], &arguments[1]]) =
            arguments[2].clone();
    }
    Ok(Value::Nil)
}
