//! Any bytes as a save, with a checksum that fits.

#![no_main]

use hap_fuzz::{inn, options, play, resealed};
use hap_lang::{NoHost, Program, Story};
use std::sync::LazyLock;

static PROGRAM: LazyLock<Program> = LazyLock::new(inn);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = options().trace(true).survive_errors(true);
    if let Ok((story, _)) = Story::load(&PROGRAM, &resealed(bytes), options, &mut NoHost) {
        play(story);
    }
});
