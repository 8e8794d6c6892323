//! The native store behind `use em`.
//!
//! It keeps each agent's emotion structures, combines them and lets them decay. It knows no emotion by name:
//! the types, the generators and the feature map are Hap source in `stdlib/em`. An agent has no store until
//! it is given something to keep or its features are read, and is not woken while nothing in it can fade.

mod answers;
mod blend;
mod bucket;
mod climbs;
mod decay;
mod features;
mod hierarchy;
mod notes;
mod pairs;
mod queries;
mod save;
mod store;
mod storing;

use hap_ir::Signature;
use hap_runtime::{Context, Library, Native, Outcome, Value};

/// The natives of `use em`.
pub const LIBRARY: &Library = &Library {
    name: "em",
    natives: NATIVES,
    start_turn: Some(decay::start_turn),
    restore: Some(save::restore),
};

type Function = fn(&mut Context, &[Value]) -> Outcome<Value>;

const fn pure(name: &'static str, parameters: &'static [&'static str], function: Function) -> Native {
    Native { signature: Signature::pure(name, parameters, ""), function }
}

const fn impure(name: &'static str, parameters: &'static [&'static str], function: Function) -> Native {
    Native { signature: Signature::impure(name, parameters, ""), function }
}

const HOLD: &[&str] = &["type", "intensity", "toward", "cause"];
const PRETEND: &[&str] = &["feature", "level", "toward", "cause", "ticks", "during"];

const NATIVES: &[Native] = &[
    Native { signature: Signature::pure("_blend", &[], "").variadic(), function: blend::blend },
    pure("_check_emotion", &["type"], hierarchy::check_emotion),
    pure("_is_kind_of", &["type", "ancestor"], hierarchy::is_kind_of),
    impure("_feel", &["type", "intensity", "toward", "cause", "decay"], storing::feel),
    impure("_sustain", HOLD, storing::sustain),
    impure("_arouse", HOLD, storing::arouse),
    impure("_let_fade", &["cause"], storing::let_fade),
    impure("_appraise", &["event"], storing::appraise),
    pure("_emotion", &["type", "toward", "cause"], queries::emotion),
    pure("_structures", &["type"], queries::structures),
    pure("_felt_types", &[], queries::felt_types),
    pure("_directions", &[], queries::directions),
    pure("_causes", &[], queries::causes),
    pure("_feature", &["feature", "toward", "cause"], features::feature),
    pure("_features", &[], features::all),
    impure("_feign", PRETEND, features::feign),
    impure("_mask", PRETEND, features::mask),
    impure("_drop_pretence", &["feature"], features::drop_pretence),
    pure("_recall", &["topic", "subject", "otherwise"], notes::recall),
    impure("_note", &["topic", "subject", "value"], notes::note),
    pure("_climb", &["goal", "side"], climbs::get),
    impure("_set_climb", &["goal", "side", "climb"], climbs::set),
    impure("_feel_in_climb", &["type", "intensity", "toward", "goal", "side"], climbs::feel),
    impure("_forget_climb", &["goal", "side"], climbs::forget),
    pure("_emotion_types", &[], hierarchy::all),
    pure("_has_general_form", &["feature"], features::has_general_form),
];
