//! Any lines as a player's commands, which must never be an error in the story.

#![no_main]

use hap_lang::{Compiler, NoHost, Options, Progress, Story};
use std::sync::LazyLock;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
const LINES: usize = 4;

static AT_FIRST_PROMPT: LazyLock<[Story; 5]> =
    LazyLock::new(|| ["office", "robbery", "playground", "fastfood", "lyotard"].map(start));

fn start(example: &str) -> Story {
    let compiled = Compiler::new().compile_file(format!("{EXAMPLES}/{example}/main.hap"));
    let mut story = Story::new(&compiled.expect("the example compiles").program, Options::new(), &mut NoHost);
    assert!(play_to_prompt(&mut story), "{example} never asks");
    story
}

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
    let mut story = AT_FIRST_PROMPT[text.len() % AT_FIRST_PROMPT.len()].clone();
    for line in text.lines().take(LINES) {
        story.answer(line, &mut NoHost).expect("the story is asking");
        if !play_to_prompt(&mut story) {
            return;
        }
    }
});
