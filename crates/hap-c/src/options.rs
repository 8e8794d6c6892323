//! Settings for compiling and for playing.

use crate::boundary::{Outcome, attempt, free, give, null, text};
use crate::host::{Callbacks, HapAbortAct, HapBeginAct, HapCall};
use hap_lang::{Limit, Limits, Options, Program, Supplies};
use std::ffi::{c_char, c_void};

/// How a story is to be compiled and played. Wherever options are taken they are copied, and NULL means the
/// defaults: seed 0, no trace, no host, and an error ends the story.
#[derive(Clone, Default)]
pub struct HapOptions {
    playing: Options,
    pub(crate) limits: Limits,
    pub(crate) callbacks: Callbacks,
    pub(crate) supplies: Option<Supplies>,
    pub(crate) explain: bool,
    pub(crate) constants: Vec<(String, String)>,
}

impl HapOptions {
    pub(crate) unsafe fn or_default(options: *const Self) -> Self {
        options.as_ref().cloned().unwrap_or_default()
    }

    /// How to play this program, if the host has what it needs.
    pub(crate) fn playing(&self, program: &Program) -> Outcome<Options> {
        self.supplies.iter().try_for_each(|supplies| program.check_host(supplies))?;
        Ok(self.playing.clone().limits(self.limits))
    }
}

pub(crate) unsafe fn change(
    options: *mut HapOptions,
    how: impl FnOnce(&mut HapOptions) -> Outcome<()>,
) -> bool {
    attempt(|| how(options.as_mut().ok_or_else(|| null("pointer to the options"))?))
}

unsafe fn change_playing(options: *mut HapOptions, how: impl FnOnce(Options) -> Options) -> bool {
    change(options, |options| {
        options.playing = how(options.playing.clone());
        Ok(())
    })
}

/// Makes the default options.
#[unsafe(no_mangle)]
pub extern "C" fn hap_options_new() -> *mut HapOptions {
    give(|| Ok(HapOptions::default()))
}

/// Makes options that suit a game's frames: the story survives errors, has tight limits on work, and sets aside an agent
/// that has gone wrong.
#[unsafe(no_mangle)]
pub extern "C" fn hap_options_game() -> *mut HapOptions {
    give(|| Ok(HapOptions { playing: Options::game(), limits: Limits::game(), ..HapOptions::default() }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_options_free(options: *mut HapOptions) {
    free(options);
}

/// Starts the story's random numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_options_seed(options: *mut HapOptions, seed: u64) -> bool {
    change_playing(options, |playing| playing.seed(seed))
}

/// Records all that happens, and not only the story's lines. It never changes the story.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_options_trace(options: *mut HapOptions, on: bool) -> bool {
    change_playing(options, |playing| playing.trace(on))
}

/// Makes a run-time error fail only its own step. `hap_story_take_errors` reports it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_options_survive_errors(options: *mut HapOptions, on: bool) -> bool {
    change_playing(options, |playing| playing.survive_errors(on))
}

/// In a story that survives errors, stops giving turns to an agent that runs away or fails in every tick.
/// `hap_story_take_notices` reports it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_options_set_aside(options: *mut HapOptions, on: bool) -> bool {
    change_playing(options, |playing| playing.set_aside(on))
}

/// Keeps all that the host tells the story, for `hap_story_recording`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_options_record(options: *mut HapOptions, on: bool) -> bool {
    change_playing(options, |playing| playing.record(on))
}

/// Makes `hap_story_tick` give HAP_UNFINISHED once it has done this much work, where a step is 10.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_options_work_per_call(options: *mut HapOptions, work: u64) -> bool {
    change_playing(options, |playing| playing.work_per_call(work))
}

/// Changes one of the limits that docs/limits.md names, such as "work". `hap_compile` heeds "file_size" and
/// "nesting", and a story the rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_options_limit(
    options: *mut HapOptions,
    name: *const c_char,
    value: u64,
) -> bool {
    change(options, |options| {
        let limit = text(name, "limit's name")?.parse::<Limit>().map_err(|unknown| unknown.to_string())?;
        options.limits = options.limits.with(limit, value);
        Ok(())
    })
}

/// Has the compiler make conditions report their clauses and values to the trace.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_options_explain(options: *mut HapOptions, on: bool) -> bool {
    change(options, |options| {
        options.explain = on;
        Ok(())
    })
}

/// Has the compiler replace the value of a `const`. The value is written as in a script.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_options_set(
    options: *mut HapOptions,
    name: *const c_char,
    value: *const c_char,
) -> bool {
    change(options, |options| {
        options
            .constants
            .push((text(name, "constant's name")?.into(), text(value, "constant's value")?.into()));
        Ok(())
    })
}

/// Supplies the `extern` functions and senses. The callback is given `user`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_options_functions(
    options: *mut HapOptions,
    call: HapCall,
    user: *mut c_void,
) -> bool {
    change(options, |options| {
        options.callbacks = Callbacks { call, call_user: user, ..options.callbacks };
        Ok(())
    })
}

/// Supplies the `extern` acts. The callbacks are given `user`, and either may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_options_acts(
    options: *mut HapOptions,
    begin_act: HapBeginAct,
    abort_act: HapAbortAct,
    user: *mut c_void,
) -> bool {
    change(options, |options| {
        options.callbacks = Callbacks { begin_act, abort_act, act_user: user, ..options.callbacks };
        Ok(())
    })
}
