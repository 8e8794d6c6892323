//! Taking a story back or into a new script while it is played: `save`, `restore`, `undo` and `--watch`.

use super::Session;
use super::prompt::Next;
use crate::failure::{Failure, Outcome};
use crate::settings::{Mode, Settings};
use crate::view::Moment;
use crate::watch::Watcher;
use crate::why::History;
use crate::{stored, terminal};
use hap_lang::{Limit, LoadError, NoHost, Program, Stored, Story};
use std::collections::VecDeque;
use std::path::PathBuf;

/// How many lines can be taken back, if that many copies of the story fit in the limit on memory.
const UNDO_DEPTH: usize = 100;

pub struct Saves {
    settings: Settings,
    /// Where `save` writes. Without one, as in a story test, the save is kept in `slot`.
    file: Option<PathBuf>,
    slot: Option<Vec<u8>>,
    /// The story as it was before each of the last lines, with its weight, the latest last.
    earlier: VecDeque<(Story, u64)>,
    watcher: Option<Watcher>,
}

impl Saves {
    pub fn new(settings: &Settings) -> Self {
        let settings = settings.clone();
        Self { settings, file: None, slot: None, earlier: VecDeque::new(), watcher: None }
    }
}

impl Session<'_> {
    pub fn saving_to(mut self, file: PathBuf) -> Self {
        self.saves.file = Some(file);
        self
    }

    pub fn watching(mut self, watcher: Option<Watcher>) -> Self {
        self.saves.watcher = watcher;
        self
    }

    pub fn story(&self) -> &Story {
        &self.story
    }

    /// Lets `undo` come back to this moment.
    pub(super) fn remember(&mut self) {
        let (earlier, weight) = (&mut self.saves.earlier, self.story.weight());
        let room = self.saves.settings.source.limits().get(Limit::Memory).saturating_sub(weight);
        while earlier.len() >= UNDO_DEPTH || earlier.iter().map(|(_, weight)| weight).sum::<u64>() > room {
            earlier.pop_front();
        }
        earlier.push_back((self.story.clone(), weight));
    }

    /// Called between any two calls of `tick`.
    pub(super) fn pause(&mut self) -> Outcome {
        // A save keeps the message of an error that ended the story, but not its place.
        if self.saves.settings.mode.contains(&Mode::Saved) && !self.story.is_over() {
            self.show_records()?;
            let changes = self.story.reload(&self.story.program().clone(), &mut NoHost).map_err(refusal)?;
            if let Some(change) = changes.first() {
                return Err(Failure::Usage(format!("a save did not fit its own script: {change}")));
            }
        }
        let edited = self.saves.watcher.as_ref().and_then(Watcher::take_edit);
        edited.map_or(Ok(()), |program| self.reload(&program).map(drop))
    }

    /// Takes up any edit that was made before the player's line. True if the story is now in the new script.
    pub(super) fn look_for_edit(&mut self) -> Outcome<bool> {
        let edited = self.saves.watcher.as_ref().and_then(Watcher::look_now);
        edited.map_or(Ok(false), |program| self.reload(&program))
    }

    fn reload(&mut self, program: &Program) -> Outcome<bool> {
        self.show_records()?;
        let mut story = self.story.clone();
        let reloaded = story.reload(program, &mut NoHost).map_err(refusal);
        match reloaded.and_then(|changes| self.go_on_with(story).map(|()| changes)) {
            Ok(changes) => {
                terminal::tell(&format!("reloaded at tick {}\n", self.story.now()));
                stored::tell(&changes);
                Ok(true)
            }
            Err(failure) => {
                terminal::tell(&failure.draw(terminal::error_style()));
                terminal::tell("the story goes on unchanged\n");
                Ok(false)
            }
        }
    }

    fn go_on_with(&mut self, story: Story) -> Outcome {
        if self.saves.settings.ticks.is_none() {
            self.last_tick = story.tick_limit()?;
        }
        self.story = story;
        Ok(())
    }

    fn saved_story(&self) -> Outcome<Option<Story>> {
        let (program, options) = (self.story.program(), self.story.options());
        match (&self.saves.file, &self.saves.slot) {
            (Some(file), _) if file.exists() => stored::read_save(file, program, options).map(Some),
            (_, Some(save)) => Ok(Some(Story::load(program, save, options, &mut NoHost).map_err(refusal)?.0)),
            _ => Ok(None),
        }
    }

    /// A command that goes wrong says so, and costs the player nothing.
    fn answer_command(&mut self, outcome: Outcome<String>) -> Outcome<Next> {
        let text = outcome.unwrap_or_else(|failure| format!("{failure}."));
        self.show(Moment::Notice(&text)).map(|()| Next::Play)
    }
}

fn refusal(error: LoadError) -> Failure {
    Failure::Usage(error.to_string())
}

pub fn save(session: &mut Session) -> Outcome<Next> {
    let save = session.story.save();
    let outcome = match &session.saves.file {
        Some(file) => {
            stored::write(file, Stored::Save, &save).map(|()| format!("Saved in {}.", file.display()))
        }
        None => {
            session.saves.slot = Some(save);
            Ok("Saved.".to_owned())
        }
    };
    session.answer_command(outcome)
}

pub fn restore(session: &mut Session) -> Outcome<Next> {
    let outcome = session.saved_story().and_then(|story| match story {
        None => Ok("Nothing has been saved.".to_owned()),
        Some(story) if story.is_over() => Ok("The saved story has ended.".to_owned()),
        Some(story) => {
            session.remember();
            session
                .history
                .iter_mut()
                .for_each(|history| *history = History::starting_at(story.now()).bounded());
            session.show(Moment::Restored)?;
            session.go_on_with(story).map(|()| "Restored.".to_owned())
        }
    });
    session.answer_command(outcome)
}

pub fn undo(session: &mut Session) -> Outcome<Next> {
    let Some((mut story, _)) = session.saves.earlier.pop_back() else {
        return session.answer_command(Ok("There is nothing to undo.".to_owned()));
    };
    // Taking a line back does not take an edit back.
    let is_watched = session.saves.watcher.is_some();
    let changes =
        if is_watched { story.reload(session.story.program(), &mut NoHost) } else { Ok(Vec::new()) };
    let outcome = changes.map_err(refusal).and_then(|changes| {
        stored::tell(&changes);
        session.history.iter_mut().for_each(History::forget_last_line);
        session.show(Moment::Undone)?;
        session.go_on_with(story).map(|()| "Undone.".to_owned())
    });
    session.answer_command(outcome)
}
