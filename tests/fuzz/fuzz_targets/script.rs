//! Any text as a script.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| hap_fuzz::compile_and_play("main.hap", text));
