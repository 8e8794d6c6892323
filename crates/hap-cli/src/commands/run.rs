//! `hap run`.

use crate::failure::Outcome;
use crate::play::{Keyboard, Player, Session, Typescript};
use crate::settings::Settings;
use crate::terminal;
use crate::view::{Detail, Format, JsonLines, Narration, Prose, Table, View};
use std::io::{self, BufWriter, IsTerminal};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Run {
    /// The story's main file
    file: PathBuf,

    /// Take the player's commands from this file, one a line
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    /// Tell goals, choices, acts and feelings on standard error
    #[arg(long, value_name = "DETAIL", num_args = 0..=1, require_equals = true, default_missing_value = "story")]
    trace: Option<Detail>,

    /// What to write to standard output
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    settings: Settings,
}

impl Run {
    pub fn run(self) -> Outcome {
        let traced = self.trace.is_some() || self.format == Format::Jsonl;
        let story = self.settings.start(&self.file, traced)?;
        let mut session = Session::new(story, &self.settings, self.player()?, self.views())?;
        let ending = session.play()?;
        terminal::tell(&format!("{ending}\n"));
        Ok(())
    }

    fn player(&self) -> Outcome<Box<dyn Player>> {
        let at_terminal =
            self.format == Format::Text && io::stdin().is_terminal() && io::stdout().is_terminal();
        Ok(match &self.input {
            Some(path) => Box::new(Typescript::from_file(path)?),
            None if at_terminal => Box::new(Keyboard::default()),
            None => Box::new(Typescript::from_standard_input()),
        })
    }

    fn views(&self) -> Vec<Box<dyn View>> {
        let out = BufWriter::new(io::stdout());
        let mut views: Vec<Box<dyn View>> = Vec::new();
        if let Some(detail) = self.trace {
            views.push(Box::new(Narration::new(BufWriter::new(io::stderr()), detail)));
        }
        // The trace holds the story's lines, in their places. On one screen they need not stand twice.
        let one_screen = self.trace.is_some() && io::stdout().is_terminal() && io::stderr().is_terminal();
        views.push(match self.format {
            Format::Text if one_screen => Box::new(Prose::new(out).without_lines()),
            Format::Text => Box::new(Prose::new(out)),
            Format::Jsonl => Box::new(JsonLines::new(out, self.settings.seed)),
            Format::Csv => Box::new(Table::new(out)),
        });
        views
    }
}
