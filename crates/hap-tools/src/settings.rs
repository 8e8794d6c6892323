//! What decides which story a script tells, and how those settings are written.

use hap_lang::{Language, Limit, Limits, LoadError, Options, Program, Recording, Replay};
use std::str::FromStr;

/// A long tick hands over its lines this often, so that they are seen and do not pile up.
const WORK_PER_CALL: u64 = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub seed: u64,
    /// The last tick to play. Without one, it is the story's own limit.
    pub ticks: Option<u64>,
    /// New values for consts, by name, written as in a script.
    pub set: Vec<(String, String)>,
    pub limits: Vec<(Limit, u64)>,
    pub modes: Vec<Mode>,
}

/// Ways of playing that must not change a story. Hap's own tests check that they do not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Traced,
    Explained,
    Reference,
    /// As a compiled program, and through a save at every tick, prompt and pause.
    Saved,
}

impl Settings {
    pub fn limits(&self) -> Limits {
        self.limits.iter().fold(Limits::new(), |limits, &(limit, value)| limits.with(limit, value))
    }

    /// A compiler for a story that is to be played, which skips the search for warnings. A `traced` story is compiled
    /// to explain its conditions.
    #[cfg(feature = "authoring")]
    pub fn compiler(&self, traced: bool) -> hap_lang::Compiler {
        let explains = traced || self.modes.contains(&Mode::Explained);
        let compiler = hap_lang::Compiler::new().limits(self.limits()).explain(explains).infer_kinds(false);
        self.set.iter().fold(compiler, |compiler, (name, value)| compiler.set(name, value))
    }

    /// The program, with the consts that a save was started with, unless it has been given other values for them.
    /// Without the compiler it is left as it is, and loading the save reports each const that differs.
    pub fn program_for(&self, save: &[u8], program: &Program) -> Program {
        match hap_lang::SaveInfo::read(save) {
            #[cfg(feature = "authoring")]
            Ok(info) => info.apply_overrides(program, hap_lang::Compiler::new().limits(self.limits())),
            _ => program.clone(),
        }
    }

    pub fn options(&self, traced: bool) -> Options {
        Options::new()
            .seed(self.seed)
            .limits(self.limits())
            .work_per_call(WORK_PER_CALL)
            .trace(traced || self.modes.contains(&Mode::Traced))
            .reference_mode(self.modes.contains(&Mode::Reference))
    }

    /// Starts to play a recording in this program, with the seed that it has. It has the game's limits and languages
    /// too, unless others are given.
    pub fn replay(
        &self,
        recording: &Recording,
        program: &Program,
        traced: bool,
        language: Option<Language>,
    ) -> Result<Replay, LoadError> {
        // The reference mode would ask the host more often than the recorded story did.
        let mut options = recording.options().trace(traced || self.modes.contains(&Mode::Traced));
        if !self.limits.is_empty() {
            options = options.limits(self.limits());
        }
        let Some(language) = language else { return Replay::with(recording, program, options) };
        let mut replay = Replay::with(recording, program, options.language(Some(language.clone())))?;
        replay.fix_language(Some(language));
        Ok(replay)
    }

    /// Each setting's name and value, as the header of a story test would have them.
    pub fn written(&self) -> Vec<(&'static str, String)> {
        let mut written = vec![("seed", self.seed.to_string())];
        written.extend(self.ticks.map(|ticks| ("ticks", ticks.to_string())));
        written.extend(self.set.iter().map(|(name, value)| ("set", format!("{name}={value}"))));
        written.extend(self.limits.iter().map(|(name, value)| ("limit", format!("{name}={value}"))));
        written
    }
}

impl FromStr for Mode {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(match name {
            "traced" => Self::Traced,
            "explained" => Self::Explained,
            "reference" => Self::Reference,
            "saved" => Self::Saved,
            _ => return Err("the modes are traced, explained, reference and saved"),
        })
    }
}

/// Reads a seed, a tick or the like.
pub fn whole_number(text: &str) -> Result<u64, String> {
    text.trim()
        .replace('_', "")
        .parse()
        .map_err(|_| "it must be a whole number, from 0 up, in plain digits".to_owned())
}

/// Reads `NAME=VALUE`.
pub fn assignment(text: &str) -> Result<(String, String), String> {
    let parts = text.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
    parts
        .filter(|(name, value)| !name.is_empty() && !value.is_empty())
        .ok_or_else(|| "write it as NAME=VALUE".into())
}

/// Reads a limit's `NAME=VALUE`.
pub fn limit(text: &str) -> Result<(Limit, u64), String> {
    let (name, value) = assignment(text)?;
    let limit = name.replace('-', "_").parse::<Limit>().map_err(|unknown| unknown.to_string())?;
    match whole_number(&value)? {
        value if value > limit.ceiling() => Err(format!("`{limit}` can be at most {}", limit.ceiling())),
        value => Ok((limit, value)),
    }
}
