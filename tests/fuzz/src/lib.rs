//! What the fuzz targets share. An error is a fine outcome for any input; a panic or a hang is a find.

use hap_lang::{Limit, Limits, NoHost, Options, Program, Progress, Story};

/// The mark and the version, then the length and the checksum.
const CLAIM_BYTES: usize = 12;
const HEAD_BYTES: usize = 24;

/// Low limits, so that a runaway story does not count as a hang.
pub fn options() -> Options {
    let limits =
        Limits::new().with(Limit::Work, 50_000).with(Limit::ValueSize, 10_000).with(Limit::Entities, 20);
    Options::new().limits(limits)
}

/// A stored file with its length and checksum put right, so that a mutation reaches what lies behind them.
pub fn resealed(bytes: &[u8]) -> Vec<u8> {
    let Some(contents) = bytes.get(HEAD_BYTES..) else { return bytes.to_vec() };
    let (length, checksum) = ((contents.len() as u64).to_le_bytes(), crc32fast::hash(contents).to_le_bytes());
    [&bytes[..CLAIM_BYTES], &length, &checksum, contents].concat()
}

/// Plays a few ticks, and half-way takes the story through a save, which must load.
pub fn play(mut story: Story) {
    for call in 0..12 {
        match story.tick(&mut NoHost) {
            Ok(Progress::Asking(_)) => _ = story.answer("look", &mut NoHost),
            Ok(Progress::Ended(_)) => return,
            Ok(_) => {}
            Err(error) => return drop(error.to_string()),
        }
        story.take_records();
        if call == 3 {
            story.reload(&story.program().clone(), &mut NoHost).expect("a story loads its own save");
        }
    }
}

/// Compiles a story's only file, and plays it if it can. What the compiler makes must pass validation.
#[cfg(feature = "compiler")]
pub fn compile_and_play(path: &str, text: &str) {
    match hap_lang::Compiler::new().explain(true).compile(path, &[(path, text)]) {
        Ok(compiled) => {
            let program =
                Program::from_bytes(&compiled.program.to_bytes()).expect("a compiled program is valid");
            play(Story::new(&program, options().trace(true), &mut NoHost));
        }
        Err(error) => error.diagnostics().iter().for_each(|it| drop(it.draw(hap_lang::Style::Plain))),
    }
}

/// The story whose saves are mutated.
pub fn inn() -> Program {
    Program::from_bytes(include_bytes!("../../releases/0.1/inn.hapc")).expect("a release's program loads")
}
