//! `hap explore`.

use crate::explore::{Explorer, Report, Rules};
use crate::failure::{Failure, Outcome};
use crate::settings::{SourceSettings, whole_number};
use crate::terminal;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Explore {
    /// The story's main file
    file: PathBuf,

    /// Play this many runs, from the seeds 0 and up
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = runs)]
    runs: u64,

    /// Play a run for each seed from A up to, but not including, B
    #[arg(long, value_name = "A..B", value_parser = seeds, conflicts_with = "runs")]
    seeds: Option<Range<u64>>,

    #[command(flatten)]
    rules: Rules,

    /// Write each ending and finding into this folder, as a story test
    #[arg(long, value_name = "FOLDER")]
    write_tests: Option<PathBuf>,

    /// How to write the report
    #[arg(long, default_value = "text")]
    format: Format,

    /// Play on this many threads, which changes no result [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    #[command(flatten)]
    source: SourceSettings,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    /// For reading
    Text,
    /// One JSON object
    Json,
}

impl Explore {
    pub fn run(self) -> Outcome {
        let program = self.source.compiler().compile_file(&self.file)?.program;
        let explorer = Explorer { file: self.file, program, rules: self.rules, source: self.source };
        let seeds = self.seeds.unwrap_or(0..self.runs);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, NonZeroUsize::get))
            .stack_size(crate::STACK_BYTES)
            .build()
            .map_err(|error| {
                Failure::Usage(format!("the threads cannot start: {error}; try `--threads 1`"))
            })?;

        let bar = ProgressBar::new(seeds.end - seeds.start);
        if let Ok(style) = ProgressStyle::with_template("{bar:40} {pos}/{len} runs  {msg}") {
            bar.set_style(style);
        }
        let report = pool.install(|| explorer.explore(seeds, &bar));
        bar.finish_and_clear();
        let report: Report = report?;

        if let Some(folder) = &self.write_tests {
            let written = explorer.write_tests(&report, folder)?;
            let folder = folder.to_string_lossy();
            terminal::tell(&format!(
                "{} in {}\n",
                terminal::count(written, "new story test"),
                terminal::printable(&folder)
            ));
        }
        let text = match self.format {
            Format::Text => terminal::printable(&report.to_string()).into_owned(),
            Format::Json => format!("{:#}\n", report.json()),
        };
        let shown = io::stdout().write_all(text.as_bytes());
        if report.has_faults() { Err(Failure::Reported(1)) } else { Ok(shown?) }
    }
}

fn runs(text: &str) -> Result<u64, String> {
    Some(whole_number(text)?).filter(|runs| *runs > 0).ok_or_else(|| "it must be at least 1".to_owned())
}

fn seeds(text: &str) -> Result<Range<u64>, String> {
    let (first, end) = text.split_once("..").ok_or("write it as A..B, such as 1000..2000")?;
    let seeds = whole_number(first)?..whole_number(end)?;
    if seeds.is_empty() {
        Err("B must be more than A, since it is not itself played".to_owned())
    } else {
        Ok(seeds)
    }
}
