//! Answers to "why?", in plain words, from the trace of a run.

mod absence;
mod causes;
mod feeling;
mod forest;
mod history;
mod turn;
mod words;

pub use history::{History, is_input};

use crate::failure::{Failure, Outcome};
use crate::terminal::printable;
use hap_lang::{Entity, Place, Story};
use std::fmt;

/// More names than this are not listed in a message.
const MOST_NAMES: usize = 12;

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

/// Lines that each stand under the last that is less deep.
#[derive(Default)]
pub struct Answer {
    pub lines: Vec<Line>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Line {
    pub depth: usize,
    pub text: String,
    pub place: Option<Place>,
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
        match &self.topic {
            Topic::Turn => subject.explain_turn(self.tick),
            Topic::Feeling(feeling) => subject.explain_feeling(feeling),
            Topic::Absence(name) => subject.explain_absence(name, self.tick),
        }
    }
}

/// The declared name of the agent that is meant. Case does not matter, and the name that it prints as will do.
pub fn find_agent(wanted: Option<&str>, story: &Story, history: &History) -> Outcome<String> {
    let mut spellings = Vec::new();
    for agent in story.agents() {
        spellings.push((story.name_of(agent)?, story.show(&agent.into())?));
    }
    for name in history.agents() {
        if spellings.iter().all(|(declared, _)| declared != name) {
            spellings.push((name.to_owned(), name.to_owned()));
        }
    }
    let problem = match (wanted.map(str::trim), &spellings[..]) {
        (_, []) => return Err(Failure::Usage("this story has no agents".to_owned())),
        (None, [(only, _)]) => return Ok(only.clone()),
        (None, _) => "name an agent with `--agent`".to_owned(),
        (Some(wanted), all) => {
            let is_wanted = |name: &str| name.to_lowercase() == wanted.to_lowercase();
            let found = (all.iter().find(|(declared, _)| declared == wanted))
                .or_else(|| all.iter().find(|(declared, _)| is_wanted(declared)))
                .or_else(|| all.iter().find(|(_, shown)| is_wanted(shown)));
            if let Some((declared, _)) = found {
                return Ok(declared.clone());
            }
            format!("there is no agent `{wanted}` in this story at tick {}", story.now())
        }
    };
    let names = spellings.iter().map(|(declared, _)| declared.as_str());
    Err(Failure::Usage(format!("{problem}; the agents are {}", listed(names))))
}

/// `a, b and c`, without repeats.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = std::collections::HashSet::new();
    let names: Vec<_> = names.into_iter().filter(|name| seen.insert(*name)).collect();
    match &names[..] {
        [] => "none".to_owned(),
        [only] => (*only).to_owned(),
        all if all.len() > MOST_NAMES => {
            format!("{} and {} more", all[..MOST_NAMES].join(", "), all.len() - MOST_NAMES)
        }
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// What to add to a message about a name that is not among these.
fn suggestion(wanted: &str, kinds: &str, names: &[&str]) -> String {
    match similar::get_close_matches(wanted, names, 1, 0.7).first() {
        Some(close) => format!("; did you mean `{close}`?"),
        None if names.is_empty() => String::new(),
        None => format!("; the {kinds} are {}", listed(names.iter().copied())),
    }
}

impl Answer {
    fn say(&mut self, depth: usize, text: impl Into<String>) {
        self.cite(depth, text, None);
    }

    /// A place in a built-in library is left out, since the author has no such file.
    fn cite<'a>(&mut self, depth: usize, text: impl Into<String>, place: impl Into<Option<&'a Place>>) {
        let place = place.into().filter(|place| !place.is_built_in()).cloned();
        self.lines.push(Line { depth, text: text.into(), place });
    }

    /// Adds another's lines, this much deeper.
    fn nest(&mut self, depth: usize, other: Answer) {
        self.lines.extend(other.lines.into_iter().map(|line| Line { depth: line.depth + depth, ..line }));
    }

    /// Adds a paragraph, unless there is nothing to put in it.
    fn section(&mut self, heading: &str, body: Answer) {
        if !body.lines.is_empty() {
            self.gap();
            self.say(0, heading);
            self.nest(1, body);
        }
    }

    fn gap(&mut self) {
        if !self.lines.is_empty() {
            self.say(0, "");
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|Line { depth, text, place }| {
            let place = place.as_ref().map(|place| format!("  [{}:{}]", place.file(), place.line()));
            let line = format!("{}{text}{}", "  ".repeat(*depth), place.unwrap_or_default());
            writeln!(out, "{}", printable(line.trim_end()))
        })
    }
}
