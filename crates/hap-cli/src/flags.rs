//! The flags that decide which story is told, and reading the story that they name.

use crate::failure::{Failure, Outcome};
use crate::stored;
use hap_lang::{Compiled, Compiler, Diagnostic, Limit, Program};
use hap_tools::settings::{Mode, Settings, assignment, limit, whole_number};
use hap_tools::story_test;
use std::ops::Range;
use std::path::Path;

/// What decides how a story is compiled.
#[derive(clap::Args)]
pub struct SourceFlags {
    /// Give a const another value, written as in a script
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,

    #[arg(long, value_name = "NAME=VALUE", value_parser = limit, help = limit_help())]
    limit: Vec<(Limit, u64)>,
}

/// What decides how a story is compiled and played.
#[derive(clap::Args)]
pub struct StoryFlags {
    /// Start the random numbers from this [default: 0]
    #[arg(long, value_name = "N", value_parser = whole_number)]
    seed: Option<u64>,

    /// Stop after this tick [default: the story's TICK_LIMIT, else 1000, or none with a player]
    #[arg(long, value_name = "N", value_parser = whole_number)]
    ticks: Option<u64>,

    #[command(flatten)]
    source: SourceFlags,

    #[arg(long, hide = true, value_delimiter = ',')]
    mode: Vec<Mode>,
}

impl SourceFlags {
    pub fn settings(&self) -> Settings {
        Settings { set: self.set.clone(), limits: self.limit.clone(), ..Settings::default() }
    }

    /// One that finds every warning.
    pub fn compiler(&self) -> Compiler {
        self.settings().compiler(false).infer_kinds(true)
    }
}

impl StoryFlags {
    /// These settings, with whatever the flags change.
    pub fn settings_over(&self, under: Settings) -> Settings {
        Settings {
            seed: self.seed.unwrap_or(under.seed),
            ticks: self.ticks.or(under.ticks),
            set: [under.set, self.source.set.clone()].concat(),
            limits: [under.limits, self.source.limit.clone()].concat(),
            modes: self.mode.clone(),
        }
    }

    pub fn has_seed(&self) -> bool {
        self.seed.is_some()
    }
}

/// Compiles a story, unless it has been compiled already.
pub fn read_story(file: &Path, settings: &Settings, traced: bool) -> Outcome<Program> {
    Ok(read_story_with(settings.compiler(traced), file, settings, traced)?.0)
}

/// The same, with this compiler. It returns the warnings too.
pub fn read_story_with(
    compiler: Compiler,
    file: &Path,
    settings: &Settings,
    traced: bool,
) -> Outcome<(Program, Vec<Diagnostic>)> {
    refuse_other_than_story(file)?;
    if stored::kind_of(file).is_some() {
        return Ok((stored::read_program(file, settings, traced)?.program, Vec::new()));
    }
    let Compiled { mut program, warnings, .. } = compiler.compile_file(file)?;
    if settings.modes.contains(&Mode::Saved) {
        program = Program::from_bytes(&program.to_bytes()).map_err(hap_tools::Error::from)?;
    }
    Ok((program, warnings))
}

/// Says what was probably meant by a story's folder, its name without `.hap`, or its test.
pub fn refuse_other_than_story(file: &Path) -> Outcome {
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

/// A POSIX shell command that plays a story with these settings.
pub fn run_command(file: &Path, settings: &Settings) -> String {
    let flag = |(name, value): &(_, String)| format!(" --{name} {}", quoted(value));
    format!(
        "hap run {}{}",
        quoted(&file.to_string_lossy()),
        settings.written().iter().map(flag).collect::<String>()
    )
}

pub fn quoted(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}

pub fn seeds(text: &str) -> Result<Range<u64>, String> {
    let (first, end) = text.split_once("..").ok_or("write it as A..B, such as 0..30")?;
    let seeds = whole_number(first)?..whole_number(end)?;
    if seeds.is_empty() {
        Err("B must be more than A, since it is not itself played".to_owned())
    } else {
        Ok(seeds)
    }
}

pub fn limit_help() -> String {
    let names: Vec<_> = Limit::ALL.iter().map(|limit| limit.name()).collect();
    format!("Change a limit: {}", names.join(", "))
}
