//! What the fuzz targets share. An error is a fine outcome for any input; a panic or a hang is a find.

use hap_lang::{Compiler, Limit, Limits, NoHost, Options, Program, Progress, Story, Style};

/// The mark and the version, then the length and the checksum.
const CLAIM_BYTES: usize = 12;
const HEAD_BYTES: usize = 24;

const TICKS: usize = 12;
const SAVED_AFTER: usize = 3;

/// A file of the first release's stories.
macro_rules! kept {
    ($include:ident, $name:literal) => {
        $include!(concat!("../../releases/0.1/stories/", $name))
    };
}

/// Those that a story's main file can `use`.
const PARTS: [(&str, &str); 3] = [
    ("parts/expressions.hap", kept!(include_str, "parts/expressions.hap")),
    ("parts/pantry.hap", kept!(include_str, "parts/pantry.hap")),
    ("parts/porter.hap", kept!(include_str, "parts/porter.hap")),
];

/// Each script is taken for an edit of the stories that made these.
const SAVES: [&[u8]; 2] = [kept!(include_bytes, "language.hapsave"), kept!(include_bytes, "tavern.hapsave")];

/// The stories whose saves are mutated.
pub fn saved_programs() -> [Program; 3] {
    let compiled: [&[u8]; 3] = [
        kept!(include_bytes, "language.hapc"),
        kept!(include_bytes, "tavern.hapc"),
        kept!(include_bytes, "minds.hapc"),
    ];
    compiled.map(|bytes| Program::from_bytes(bytes).expect("a release's program loads"))
}

/// Low limits, so that a runaway story does not count as a hang.
pub fn options() -> Options {
    let limits =
        Limits::new().with(Limit::Work, 50_000).with(Limit::ValueSize, 10_000).with(Limit::Entities, 20);
    Options::new().limits(limits).trace(true).survive_errors(true)
}

/// A stored file with its length and checksum put right, so that a mutation reaches what lies behind them.
pub fn resealed(bytes: &[u8]) -> Vec<u8> {
    let Some(contents) = bytes.get(HEAD_BYTES..) else { return bytes.to_vec() };
    let (length, checksum) = ((contents.len() as u64).to_le_bytes(), crc32fast::hash(contents).to_le_bytes());
    [&bytes[..CLAIM_BYTES], &length, &checksum, contents].concat()
}

/// Plays a few ticks, and on the way takes the story through a save. False if that save was refused.
pub fn play(mut story: Story) -> bool {
    let mut has_loaded = true;
    for tick in 0..TICKS {
        match story.tick(&mut NoHost) {
            Ok(Progress::Asking(_)) => _ = story.answer("look", &mut NoHost),
            Ok(Progress::Ended(_) | Progress::Quiet) | Err(_) => break,
            Ok(_) => {}
        }
        story.take_records();
        story.take_errors();
        if tick == SAVED_AFTER {
            has_loaded = story.reload(&story.program().clone(), &mut NoHost).is_ok();
        }
    }
    has_loaded
}

/// Plays on from a save, unless it is refused.
pub fn load_and_play(program: &Program, save: &[u8]) {
    if let Ok((story, _)) = Story::load(program, save, options(), &mut NoHost) {
        play(story);
    }
}

/// Compiles a story's main file, and plays it if it can. What the compiler makes must pass validation.
pub fn compile_and_play(path: &str, text: &str) {
    let files = [(path, text), PARTS[0], PARTS[1], PARTS[2]];
    let program = match Compiler::new().explain(true).compile(path, &files) {
        Ok(compiled) => {
            Program::from_bytes(&compiled.program.to_bytes()).expect("a compiled program is valid")
        }
        Err(error) => return error.diagnostics().iter().for_each(|it| drop(it.draw(Style::Plain))),
    };
    assert!(play(Story::new(&program, options(), &mut NoHost)), "a story was refused its own save");
    SAVES.iter().for_each(|save| load_and_play(&program, save));
}
