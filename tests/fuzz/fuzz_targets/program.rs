//! Any bytes as a compiled program, with a checksum that fits.

#![no_main]

use hap_fuzz::{options, play, resealed};
use hap_lang::{NoHost, Program, Story};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(program) = Program::from_bytes(&resealed(bytes)) {
        play(Story::new(&program, options(), &mut NoHost));
    }
});
