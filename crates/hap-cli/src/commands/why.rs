//! `hap why`.

use crate::failure::{Failure, Outcome};
use crate::play::{Session, Typescript};
use crate::settings::{Settings, whole_number};
use crate::why::{Question, Topic};
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Why {
    /// The story's main file
    file: PathBuf,

    /// Whom to explain
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,

    /// Which turn to explain [default: the agent's last act; with --feeling or --not, the whole run]
    #[arg(long, value_name = "N", value_parser = whole_number)]
    tick: Option<u64>,

    /// Follow this feeling back to the goals and events behind it
    #[arg(long, value_name = "NAME", conflicts_with = "not")]
    feeling: Option<String>,

    /// Say why this goal, act, demon or labelled production did not happen
    #[arg(long, value_name = "NAME")]
    not: Option<String>,

    /// Take the player's commands from this file, one a line
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    #[command(flatten)]
    settings: Settings,
}

impl Why {
    pub fn run(self) -> Outcome {
        if self.tick == Some(0) {
            return Err(Failure::Usage("there is no tick 0: ticks count from 1".to_owned()));
        }
        let player = match &self.input {
            Some(path) => Typescript::from_file(path)?,
            // Nothing of the story is shown, so nobody could type to it.
            None if io::stdin().is_terminal() => Typescript::new([""; 0]),
            None => Typescript::from_standard_input(),
        };
        let story = self.settings.start(&self.file, true)?;
        let mut session = Session::new(story, &self.settings, Box::new(player), Vec::new())?.remembering();
        if let Some(tick) = self.tick {
            session.stop_after(tick);
        }

        let outcome = session.play();
        match (&outcome, self.tick) {
            (Ok(ending), Some(tick)) if ending.tick < tick => {
                let help = match ending.label.as_str() {
                    "end of input" => "; give the player's commands with `--input`",
                    "tick limit" => "; play on with `--ticks`",
                    _ => "",
                };
                return Err(Failure::Usage(format!("there is no tick {tick}: the story {ending}{help}")));
            }
            // What led up to an error can be explained, but nothing after it.
            (Err(Failure::Run(error)), tick) if error.tick().is_some_and(|at| at >= tick.unwrap_or(1)) => {}
            (Err(_), _) => return outcome.map(drop),
            (Ok(_), _) => {}
        }

        let topic = self.feeling.map(Topic::Feeling).or(self.not.map(Topic::Absence)).unwrap_or(Topic::Turn);
        let answer = session.explain(&Question { agent: self.agent, tick: self.tick, topic })?;
        write!(io::stdout(), "{answer}")?;
        outcome.map(drop)
    }
}
