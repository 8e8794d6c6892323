//! Answers to "why?", in plain words, from the trace of a run.

mod absence;
mod answer;
mod causes;
mod choice;
mod deeds;
mod fate;
mod feeling;
mod forest;
mod happenings;
mod history;
mod names;
mod prompting;
mod telling;
mod turn;
mod words;

pub use answer::{Answer, Line};
pub use deeds::Account;
pub use history::{History, is_input};
pub use names::find_agent;

use crate::failure::Outcome;
use hap_lang::{Entity, Story};

pub struct Question {
    pub agent: Option<String>,
    /// Without one, it is about the run so far.
    pub tick: Option<u64>,
    pub topic: Topic,
}

pub enum Topic {
    Turn,
    Feeling(String),
    /// A goal, act, demon or production that did not happen.
    Absence(String),
}

/// An agent, in a story that has been played as far as the question reaches.
struct Subject<'a> {
    story: &'a mut Story,
    history: &'a History,
    name: String,
    /// Absent if it has been destroyed.
    entity: Option<Entity>,
}

impl Question {
    pub fn answer(&self, story: &mut Story, history: &History) -> Outcome<Answer> {
        let name = find_agent(self.agent.as_deref(), story, history)?;
        let mut subject = Subject { entity: story.entity(&name).ok(), name, story, history };
        let mut answer = match &self.topic {
            Topic::Turn => subject.explain_turn(self.tick),
            Topic::Feeling(feeling) => subject.explain_feeling(feeling),
            Topic::Absence(name) => subject.explain_absence(name, self.tick),
        }?;
        if let Some(tick) = history.known_from() {
            answer.gap();
            answer.say(0, format!("This reaches back only to tick {tick}."));
        }
        Ok(answer)
    }
}
