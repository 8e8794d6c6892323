//! `hap run --html`: one page that holds a whole run, and the means to look into it.

mod data;
mod highlight;
mod page;
mod tracks;

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::view::{Moment, View};
use crate::why::History;
use hap_lang::{Error, Story};
use std::path::{Path, PathBuf};
use tracks::Tracks;

/// Follows a run, and writes its page when it stops.
pub struct Inspector {
    path: PathBuf,
    history: History,
    tracks: Tracks,
}

impl Inspector {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), history: History::default(), tracks: Tracks::default() }
    }

    /// Refuses, before the story is played, a path that would fail afterwards or would cost the user a file.
    pub fn check_destination(path: &Path) -> Outcome {
        let is_page = path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm"));
        let problem = match path.metadata() {
            Ok(old) if old.is_file() && (is_page || old.len() == 0) => return Ok(()),
            Ok(old) if old.is_dir() => "it is a folder",
            Ok(_) => "it is there already, and is not an .html file",
            Err(_) if path.parent().is_some_and(|folder| folder.join(".").is_dir()) => return Ok(()),
            Err(_) => "there is no such folder",
        };
        Err(Failure::Usage(format!("`{}` cannot be written: {problem}", path.display())))
    }

    fn write(&mut self, story: &mut Story, ending: String, error: Option<&Error>) -> Outcome {
        self.tracks.sample(story, &self.history);
        let run = data::Run::new(story, &self.history, &self.tracks, ending, error);
        files::replace(&self.path, page::html(&run)?.as_bytes())
    }
}

impl View for Inspector {
    fn show(&mut self, moment: Moment, story: &mut Story) -> Outcome {
        match moment {
            Moment::Records(records) => self.history.add(records),
            Moment::TickEnded => self.tracks.sample(story, &self.history),
            Moment::Undone => self.history.forget_last_line(),
            Moment::Restored => *self = Self::new(&self.path),
            Moment::Ended(ending) => self.write(story, ending.to_string(), None)?,
            Moment::Error(error) => {
                self.write(story, format!("stopped by an error at tick {}", story.now()), Some(error))?;
            }
            Moment::CutOff => self.write(story, format!("cut off at tick {}", story.now()), None)?,
            _ => {}
        }
        Ok(())
    }
}
