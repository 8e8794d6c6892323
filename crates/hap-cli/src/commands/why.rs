//! `hap why`.

use super::playing::Playing;
use crate::failure::{Failure, Outcome};
use crate::play::{Session, Typescript};
use crate::settings::whole_number;
use crate::terminal;
use crate::watch::Watcher;
use crate::why::{Question, Topic};
use hap_lang::Program;
use std::io::{self, IsTerminal, Write};

#[derive(clap::Args)]
pub struct Why {
    /// Whom to explain
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,

    /// Which turn to explain [default: the agent's last act; with --feeling or --not, the whole run]
    #[arg(long, value_name = "N", value_parser = whole_number, allow_negative_numbers = true)]
    tick: Option<u64>,

    /// Follow this feeling back to the goals and events behind it
    #[arg(long, value_name = "NAME", conflicts_with = "not")]
    feeling: Option<String>,

    /// Say why this goal, act, demon or labelled production did not happen
    #[arg(long, value_name = "NAME")]
    not: Option<String>,

    #[command(flatten)]
    playing: Playing,
}

impl Why {
    pub fn run(self) -> Outcome {
        if self.tick == Some(0) {
            return Err(Failure::Usage("there is no tick 0: ticks count from 1".to_owned()));
        }
        let Playing { file, settings, watch, .. } = &self.playing;
        self.playing.check_destination()?;
        if !watch {
            return self.answer(&settings.program(file, true)?);
        }
        let watcher = Watcher::start(file, settings, true)?;
        loop {
            match self.answer(&watcher.wait_for_edit()) {
                Err(failure @ Failure::Output(_)) => return Err(failure),
                Err(failure) => terminal::tell(&failure.draw(terminal::error_style())),
                Ok(()) => {}
            }
            terminal::tell("waiting for an edit\n");
        }
    }

    fn answer(&self, program: &Program) -> Outcome {
        let playing = &self.playing;
        let player = match &playing.input {
            Some(path) => Typescript::from_file(path)?,
            // Nothing of the story is shown, so nobody could type to it.
            None if io::stdin().is_terminal() => Typescript::new([""; 0]),
            None => Typescript::from_standard_input(),
        };
        let story = playing.story(program, true)?;
        if let Some(tick) =
            self.tick.filter(|tick| tick.saturating_add(story.is_mid_tick().into()) <= story.now())
        {
            return Err(Failure::Usage(format!(
                "tick {tick} is not after the save, which was made at tick {}",
                story.now()
            )));
        }
        let mut session =
            Session::new(story, &playing.settings, Box::new(player), playing.views())?.remembering();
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

        let topic = self
            .feeling
            .clone()
            .map(Topic::Feeling)
            .or(self.not.clone().map(Topic::Absence))
            .unwrap_or(Topic::Turn);
        let answer = session.explain(&Question { agent: self.agent.clone(), tick: self.tick, topic })?;
        write!(io::stdout(), "{answer}")?;
        outcome.map(drop)
    }
}
