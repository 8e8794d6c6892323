//! Any bytes as a save, with a checksum that fits.

#![no_main]

use hap_fuzz::{load_and_play, resealed, saved_programs};
use hap_lang::Program;
use std::sync::LazyLock;

static PROGRAMS: LazyLock<[Program; 3]> = LazyLock::new(saved_programs);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let save = resealed(bytes);
    PROGRAMS.iter().for_each(|program| load_and_play(program, &save));
});
