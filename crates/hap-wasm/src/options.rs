//! Reads a story's options.

use crate::Outcome;
use crate::arguments::{self, flag, no_option, properties, whole_number};
use crate::dialogue::language;
use crate::errors::Thrown;
use crate::externs::Externs;
use hap_lang::{Limit, Limits, Options, Program};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "StoryOptions")]
    pub type StoryOptions;
}

pub fn for_playing(options: Option<StoryOptions>, program: &Program) -> Outcome<(Options, Externs)> {
    let given = arguments::options(options.as_deref())?;
    // The other options change a game's defaults, in whatever order they stand.
    let is_game =
        given.iter().find(|(name, _)| name == "game").map_or(Ok(false), |(name, it)| flag(it, name))?;
    let (mut playing, defaults) =
        if is_game { (Options::game(), Limits::game()) } else { (Options::new(), Limits::new()) };
    let mut externs = Externs::default();
    externs.is_game = is_game;
    for (name, value) in &given {
        playing = match name.as_str() {
            "game" => playing,
            "seed" => playing.seed(whole_number(value, name)?),
            "trace" => playing.trace(flag(value, name)?),
            "record" => playing.record(flag(value, name)?),
            "surviveErrors" => playing.survive_errors(flag(value, name)?),
            "setAside" => playing.set_aside(flag(value, name)?),
            "workPerCall" => playing.work_per_call(whole_number(value, name)?),
            "limits" => playing.limits(limits(value, defaults)?),
            "language" => playing.language(language(value, program)?),
            _ if externs.read(name, value)? => playing,
            _ => return Err(no_option(name, "a story")),
        };
    }
    Ok((playing, externs))
}

pub fn limits(given: &JsValue, defaults: Limits) -> Outcome<Limits> {
    properties(given, "limits")?.iter().try_fold(defaults, |limits, (name, value)| {
        let limit = name.parse::<Limit>().map_err(|unknown| Thrown::misuse(unknown.to_string()))?;
        Ok(limits.with(limit, whole_number(value, name)?))
    })
}
