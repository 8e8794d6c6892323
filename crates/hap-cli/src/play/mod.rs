//! Plays a story to its end, between a [`Player`] and some [`View`]s.

mod player;
mod prompt;
mod saves;
mod why;

pub use player::{Keyboard, Player, Typescript};
pub use prompt::{is_for_hap, tidy};

use crate::failure::{Failure, Outcome};
use crate::settings::Settings;
use crate::view::{Moment, View};
use crate::why::History;
use hap_lang::{NoHost, Progress, Story};
use std::fmt;

pub const END_OF_INPUT: &str = "end of input";

pub struct Session<'a> {
    story: Story,
    last_tick: Option<u64>,
    player: Box<dyn Player + 'a>,
    views: Vec<Box<dyn View + 'a>>,
    saves: saves::Saves,
    /// A line that was typed before an edit took its prompt away. The next prompt gets it.
    held_line: Option<String>,
    /// The trace so far, where someone may ask why.
    history: Option<History>,
}

/// How a run stopped, if not by an error.
pub struct Ending {
    pub tick: u64,
    pub label: String,
}

impl<'a> Session<'a> {
    pub fn new(
        story: Story,
        settings: &Settings,
        player: Box<dyn Player + 'a>,
        views: Vec<Box<dyn View + 'a>>,
    ) -> Outcome<Self> {
        let last_tick = if settings.ticks.is_some() { settings.ticks } else { story.tick_limit()? };
        let history = story.program().has_player().then(|| History::starting_at(story.now()).bounded());
        Ok(Self {
            story,
            last_tick,
            player,
            views,
            history,
            saves: saves::Saves::new(settings),
            held_line: None,
        })
    }

    pub fn play(&mut self) -> Outcome<Ending> {
        self.show(Moment::Start)?;
        let outcome = self.play_ticks().map(|label| Ending { tick: self.story.now(), label });
        match &outcome {
            Ok(ending) => self.show(Moment::Ended(ending))?,
            Err(Failure::Run(error)) => self.show(Moment::Error(error))?,
            Err(_) => self.show(Moment::CutOff)?,
        }
        outcome
    }

    /// Gives the ending's label.
    fn play_ticks(&mut self) -> Outcome<String> {
        // A story may have been saved as it went quiet.
        if self.story.is_quiet() {
            self.show_records()?;
            return Ok("quiet".to_owned());
        }
        loop {
            self.pause()?;
            let between_ticks = !self.story.is_mid_tick() && !self.story.is_over();
            if between_ticks && self.last_tick.is_some_and(|last| self.story.now() >= last) {
                self.show_records()?;
                return Ok("tick limit".to_owned());
            }
            let progress = self.story.tick(&mut NoHost);
            self.show_records()?;
            let label = match progress? {
                Progress::Unfinished => continue,
                Progress::Asking(prompt) => match self.take_command(&prompt)? {
                    prompt::Next::Play => continue,
                    prompt::Next::Stop => return Ok(END_OF_INPUT.to_owned()),
                },
                Progress::Ticked => None,
                Progress::Quiet => Some("quiet".to_owned()),
                Progress::Ended(label) => Some(label),
            };
            self.show(Moment::TickEnded)?;
            if let Some(label) = label {
                return Ok(label);
            }
        }
    }

    fn show_records(&mut self) -> Outcome {
        let records = self.story.take_records();
        self.history.iter_mut().for_each(|history| history.add(&records));
        if records.is_empty() { Ok(()) } else { self.show(Moment::Records(&records)) }
    }

    fn show(&mut self, moment: Moment) -> Outcome {
        self.views.iter_mut().try_for_each(|view| view.show(moment, &mut self.story))
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "ended at tick {}: {}",
            self.tick,
            crate::terminal::printable(&self.label).replace('\n', " ")
        )
    }
}
