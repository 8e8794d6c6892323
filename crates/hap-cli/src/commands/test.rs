//! `hap test`.

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::settings::Mode;
use crate::story_test::{self, StoryTest, plain_blanks};
use crate::terminal::{self, printable};
use clap::builder::styling::{AnsiColor, Style};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Test {
    /// Story tests, or folders to search for them
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Rewrite each test that differs with what its story does now
    #[arg(long)]
    bless: bool,

    #[arg(long, hide = true, value_delimiter = ',')]
    mode: Vec<Mode>,
}

enum Verdict {
    Passed,
    Blessed { diff: String },
    Differs { diff: String },
}

impl Test {
    pub fn run(self) -> Outcome {
        let mut out = io::stdout();
        let (mut passed, mut blessed, mut differing, mut broken) = (0, 0, 0, 0);
        for path in self.find()? {
            let (tally, word, colour, details) = match self.judge(&path) {
                Ok(Verdict::Passed) => (&mut passed, "ok", AnsiColor::Green, String::new()),
                Ok(Verdict::Blessed { diff }) => (&mut blessed, "blessed", AnsiColor::Yellow, diff),
                Ok(Verdict::Differs { diff }) => (&mut differing, "FAILED", AnsiColor::Red, diff),
                Err(failure) => {
                    (&mut broken, "FAILED", AnsiColor::Red, failure.draw(terminal::output_style()))
                }
            };
            *tally += 1;
            let name = path.strip_prefix(".").unwrap_or(&path).to_string_lossy();
            write!(out, "{} {}\n{details}", paint(&format!("{word:7}"), colour), printable(&name))?;
        }
        let blessings = if self.bless { format!(", {blessed} blessed") } else { String::new() };
        writeln!(out, "{passed} passed, {} failed{blessings}", differing + broken)?;
        if differing > 0 {
            writeln!(out, "If the new story is right, run again with `--bless`.")?;
        }
        if differing + broken == 0 { Ok(()) } else { Err(Failure::Reported(1)) }
    }

    fn find(&self) -> Outcome<Vec<PathBuf>> {
        let tests = files::find(&self.paths, story_test::EXTENSION)?;
        if tests.is_empty() {
            let places: Vec<_> = self.paths.iter().map(|path| format!("`{}`", path.display())).collect();
            let places = places.join(" or ");
            return Err(Failure::Usage(format!(
                "there is no `.{}` file under {places}; `hap new NAME` writes one to start from",
                story_test::EXTENSION
            )));
        }
        Ok(tests)
    }

    fn judge(&self, path: &Path) -> Outcome<Verdict> {
        let test = StoryTest::read(path)?;
        let actual = test.replay(&self.mode)?;
        if test.expects(&actual) {
            return Ok(Verdict::Passed);
        }
        let (old, new) = (test.with_transcript(test.expected()), test.with_transcript(&actual));
        let diff = diff(&plain_blanks(&old), &plain_blanks(&new));
        if !self.bless {
            return Ok(Verdict::Differs { diff });
        }
        files::replace(path, new.as_bytes())?;
        Ok(Verdict::Blessed { diff })
    }
}

fn diff(old: &str, new: &str) -> String {
    let diff = similar::TextDiff::from_lines(old, new).unified_diff().to_string();
    let line = |line: &str| match line.chars().next() {
        Some('-') => paint(line, AnsiColor::Red) + "\n",
        Some('+') => paint(line, AnsiColor::Green) + "\n",
        _ => format!("{line}\n"),
    };
    printable(&diff).lines().map(line).collect()
}

fn paint(text: &str, colour: AnsiColor) -> String {
    let style =
        if terminal::output_style() == hap_lang::Style::Colour { colour.on_default() } else { Style::new() };
    format!("{style}{text}{style:#}")
}
