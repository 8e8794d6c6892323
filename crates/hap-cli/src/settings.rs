//! The flags that decide which story is told. Commands and story tests share them.

use crate::failure::{Failure, Outcome};
use crate::{stored, story_test};
use hap_lang::{Compiled, Compiler, Diagnostic, Limit, Limits, NoHost, Options, Program, Story};
use std::path::Path;

/// A long tick hands over its lines this often, so that they are seen and do not pile up.
const WORK_PER_CALL: u64 = 1_000_000;

/// What decides how a story is compiled.
#[derive(clap::Args, Clone, Default)]
pub struct SourceSettings {
    /// Give a const another value, written as in a script
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,

    #[arg(long, value_name = "NAME=VALUE", value_parser = limit, help = limit_help())]
    pub limit: Vec<(Limit, u64)>,
}

/// What decides how a story is compiled and played.
#[derive(clap::Args, Clone, Default)]
pub struct Settings {
    /// Start the random numbers from this
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = whole_number)]
    pub seed: u64,

    /// Stop after this tick [default: the story's TICK_LIMIT, else 1000, or none with a player]
    #[arg(long, value_name = "N", value_parser = whole_number)]
    pub ticks: Option<u64>,

    #[command(flatten)]
    pub source: SourceSettings,

    #[arg(long, hide = true, value_delimiter = ',')]
    pub mode: Vec<Mode>,
}

/// Ways of playing that must not change a story. Hap's own tests hold them to that.
#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Mode {
    Traced,
    Explained,
    EvaluateEverything,
    /// As a compiled program, and through a save at every tick, prompt and pause.
    Saved,
}

impl SourceSettings {
    pub fn limits(&self) -> Limits {
        self.limit.iter().fold(Limits::new(), |limits, &(limit, value)| limits.with(limit, value))
    }

    pub fn compiler(&self) -> Compiler {
        self.set
            .iter()
            .fold(Compiler::new().limits(self.limits()), |compiler, (name, value)| compiler.set(name, value))
    }
}

impl Settings {
    /// Compiles a story and starts it.
    pub fn start(&self, file: &Path, traced: bool) -> Outcome<Story> {
        Ok(Story::new(&self.program(file, traced)?, self.options(traced), &mut NoHost))
    }

    /// Compiles a story, unless it has been compiled already.
    pub fn program(&self, file: &Path, traced: bool) -> Outcome<Program> {
        Ok(self.program_and_warnings(file, traced)?.0)
    }

    pub fn program_and_warnings(&self, file: &Path, traced: bool) -> Outcome<(Program, Vec<Diagnostic>)> {
        refuse_other_than_story(file)?;
        if stored::kind_of(file).is_some() {
            let program = stored::read_program(file)?;
            let refusal = "`--set` cannot change a compiled program: give it to `hap build`";
            return if self.source.set.is_empty() {
                Ok((program, Vec::new()))
            } else {
                Err(Failure::Usage(refusal.into()))
            };
        }
        let Compiled { mut program, warnings, .. } = self.compiler(traced).compile_file(file)?;
        if self.mode.contains(&Mode::Saved) {
            program = Program::from_bytes(&program.to_bytes())
                .map_err(|error| Failure::Usage(error.to_string()))?;
        }
        Ok((program, warnings))
    }

    pub fn compiler(&self, traced: bool) -> Compiler {
        self.source.compiler().explain(traced || self.mode.contains(&Mode::Explained))
    }

    pub fn options(&self, traced: bool) -> Options {
        Options::new()
            .seed(self.seed)
            .limits(self.source.limits())
            .work_per_call(WORK_PER_CALL)
            .trace(traced || self.mode.contains(&Mode::Traced))
            .evaluate_everything(self.mode.contains(&Mode::EvaluateEverything))
    }
}

/// Says what was probably meant by a story's folder, its name without `.hap`, or its test.
fn refuse_other_than_story(file: &Path) -> Outcome {
    let meant = if file.is_dir() { file.join("main.hap") } else { file.with_extension("hap") };
    let problem = if file.extension().is_some_and(|extension| extension == story_test::EXTENSION) {
        "is a story test; replay it with `hap test`".to_owned()
    } else if (file.is_dir() || !file.exists()) && meant.is_file() {
        format!("is not a file; did you mean `{}`?", meant.display())
    } else {
        return Ok(());
    };
    Err(Failure::Usage(format!("`{}` {problem}", file.display())))
}

pub fn whole_number(text: &str) -> Result<u64, String> {
    text.trim()
        .replace('_', "")
        .parse()
        .map_err(|_| "it must be a whole number, from 0 up, in plain digits".to_owned())
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    let parts = text.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
    parts
        .filter(|(name, value)| !name.is_empty() && !value.is_empty())
        .ok_or_else(|| "write it as NAME=VALUE".into())
}

pub fn limit(text: &str) -> Result<(Limit, u64), String> {
    let (name, value) = assignment(text)?;
    let limit =
        Limit::named(&name.replace('-', "_")).ok_or_else(|| format!("the limits are {}", limit_names()))?;
    match whole_number(&value)? {
        value if value > limit.ceiling() => Err(format!("`{limit}` can be at most {}", limit.ceiling())),
        value => Ok((limit, value)),
    }
}

fn limit_names() -> String {
    Limit::ALL.iter().map(|limit| limit.name()).collect::<Vec<_>>().join(", ")
}

fn limit_help() -> String {
    format!("Change a limit: {}", limit_names())
}
