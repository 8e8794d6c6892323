//! The flags that `hap run` and `hap why` share.

use crate::failure::Outcome;
use crate::inspector::Inspector;
use crate::settings::Settings;
use crate::stored;
use crate::view::{Detail, Narration, View};
use hap_lang::{NoHost, Program, Story};
use std::io::{self, BufWriter};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Playing {
    /// The story's main file, or a compiled program
    pub file: PathBuf,

    /// Take the player's commands from this file, one a line
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,

    /// Tell goals, choices, acts and feelings on standard error
    #[arg(long, value_name = "DETAIL", num_args = 0..=1, require_equals = true, default_missing_value = "story")]
    pub trace: Option<Detail>,

    /// Write the inspector to this file: a page with the story, its causes and each agent's mind
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,

    /// Go on from this save, even if the story has been edited since
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    pub load: Option<PathBuf>,

    /// Take up each edit to the story as it runs, and replay it once it has ended
    #[arg(long)]
    pub watch: bool,

    #[command(flatten)]
    pub settings: Settings,
}

impl Playing {
    pub fn check_destination(&self) -> Outcome {
        self.html.as_deref().map_or(Ok(()), Inspector::check_destination)
    }

    pub fn is_traced(&self) -> bool {
        self.trace.is_some() || self.html.is_some()
    }

    pub fn story(&self, program: &Program, traced: bool) -> Outcome<Story> {
        let options = self.settings.options(traced);
        match &self.load {
            Some(path) => stored::read_save(path, program, options),
            None => Ok(Story::new(program, options, &mut NoHost)),
        }
    }

    /// Those that do not use standard output.
    pub fn views(&self) -> Vec<Box<dyn View>> {
        let mut views: Vec<Box<dyn View>> = Vec::new();
        // It is first, so that the page is written even if another view can no longer write.
        if let Some(path) = &self.html {
            views.push(Box::new(Inspector::new(path)));
        }
        if let Some(detail) = self.trace {
            views.push(Box::new(Narration::new(BufWriter::new(io::stderr()), detail)));
        }
        views
    }
}
