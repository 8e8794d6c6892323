//! Any lines as a player's commands, which must never be an error in the story.

#![no_main]

use hap_lang::{Compiler, NoHost, Options, Progress, Story};
use std::sync::LazyLock;

const STORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/office/main.hap");

static AT_FIRST_PROMPT: LazyLock<Story> = LazyLock::new(|| {
    let program = Compiler::new().compile_file(STORY).expect("the example compiles").program;
    let mut story = Story::new(&program, Options::new(), &mut NoHost);
    play_to_prompt(&mut story);
    story
});

/// False if the story ends first.
fn play_to_prompt(story: &mut Story) -> bool {
    loop {
        match story.tick(&mut NoHost).unwrap_or_else(|error| panic!("{error}")) {
            Progress::Asking(_) => return true,
            Progress::Ended(_) | Progress::Quiet => return false,
            Progress::Ticked | Progress::Unfinished => {}
        }
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut story = AT_FIRST_PROMPT.clone();
    for line in text.lines().take(4) {
        story.answer(line, &mut NoHost).expect("the story is asking");
        if !play_to_prompt(&mut story) {
            return;
        }
    }
});
