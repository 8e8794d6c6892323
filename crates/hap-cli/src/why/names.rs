//! Finding what a question names, and saying what it might have meant.

use super::History;
use crate::failure::{Failure, Outcome};
use hap_lang::Story;
use std::collections::HashSet;

/// More names than this are not listed in a message.
const MOST_NAMES: usize = 12;

/// The declared name of the agent that is meant. Case does not matter, and the name that it prints as will do.
pub fn find_agent(wanted: Option<&str>, story: &Story, history: &History) -> Outcome<String> {
    // The usual case needs no list of names, which in a crowd is long.
    let exact = wanted.and_then(|name| story.entity(name).ok()).filter(|it| story.agents().contains(it));
    if let Some(agent) = exact {
        return Ok(story.name_of(agent)?);
    }
    let mut spellings = Vec::new();
    for agent in story.agents() {
        spellings.push((story.name_of(agent)?, story.show(&agent.into())?));
    }
    let mut known: HashSet<String> = spellings.iter().map(|(declared, _)| declared.clone()).collect();
    for name in history.agents() {
        if !known.contains(name) {
            known.insert(name.to_owned());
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
pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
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
pub(super) fn suggestion(wanted: &str, kinds: &str, names: &[&str]) -> String {
    match correction(wanted, names) {
        Some(correction) => correction,
        None if names.is_empty() => String::new(),
        None => format!("; the {kinds} are {}", listed(names.iter().copied())),
    }
}

pub(super) fn correction(wanted: &str, names: &[&str]) -> Option<String> {
    similar::get_close_matches(wanted, names, 1, 0.7)
        .first()
        .map(|close| format!("; did you mean `{close}`?"))
}
