//! Why an agent feels what it does.

use super::words::{self, call};
use super::{Answer, Subject, suggestion};
use crate::failure::{Failure, Outcome};
use hap_lang::trace::{Record, What};
use std::collections::HashSet;

/// How many of the latest times that a feeling arose are followed back.
const MOST_FOLLOWED: usize = 3;

impl Subject<'_> {
    pub(super) fn explain_feeling(&mut self, wanted: &str) -> Outcome<Answer> {
        let (name, tick) = (self.name.clone(), self.story.now());
        let (feelings, features) = match self.entity {
            Some(entity) => (self.story.feelings(entity)?, self.story.features(entity)?),
            None => Default::default(),
        };
        let program = self.story.program().clone();
        let declared = program.terms().map(|(_, name)| name);
        let present = feelings.iter().chain(&features).map(|feeling| feeling.name.as_str());
        let known: Vec<_> =
            self.history.all().iter().filter_map(name_of).chain(present).chain(declared).collect();
        let Some(wanted) =
            known.iter().copied().find(|known| known.to_lowercase() == wanted.trim().to_lowercase())
        else {
            let help = suggestion(wanted, "feelings", &known);
            return Err(Failure::Usage(format!("this story has no feeling `{wanted}` by tick {tick}{help}")));
        };

        let mut answer = Answer::default();
        let is_feature = program.terms().any(|term| term == ("feature", wanted))
            || features.iter().any(|feature| feature.name == wanted);
        let rows = if is_feature { &features } else { &feelings };
        let now = words::feelings(&rows.iter().filter(|row| row.name == wanted).cloned().collect::<Vec<_>>());
        let arousals: Vec<_> =
            self.history.of(&name).filter(|record| name_of(record) == Some(wanted)).collect();
        answer.say(
            0,
            match (now.as_str(), is_feature) {
                ("", true) => format!("At tick {tick}, {name} did not show as {wanted}."),
                (now, true) => format!("At tick {tick}, {name} showed as {now}."),
                ("", false) if arousals.is_empty() => {
                    format!("Up to tick {tick}, nothing had made {name} feel {wanted}.")
                }
                ("", false) => format!("At tick {tick}, {name} no longer felt {wanted}."),
                (now, false) => format!("At tick {tick}, {name} felt {now}."),
            },
        );
        if is_feature {
            answer.say(
                0,
                format!(
                    "`{wanted}` is a feature, which is worked out from feelings: ask about one of those."
                ),
            );
        }
        if arousals.is_empty() {
            answer.section(&format!("{name} felt:"), self.mood()?);
        }

        let mut told = HashSet::new();
        for record in arousals.iter().rev().take(MOST_FOLLOWED) {
            answer.gap();
            answer.cite(
                0,
                format!("At tick {}, {name} came to feel {}", record.tick, arousal(record)),
                record.place.as_ref(),
            );
            answer.nest(1, self.history.chain(record, &mut told));
            if let What::Feeling { about_goal, .. } = &record.what
                && let Some(start @ Record { what: What::GoalStarted { goal, .. }, .. }) =
                    self.history.get(*about_goal)
                && !self.history.is_plumbing(start)
                && told.insert(start.id)
            {
                let text = format!(
                    "It mattered because {name} had the goal {} from tick {}",
                    call(goal),
                    start.tick
                );
                answer.cite(1, text, start.place.as_ref());
            }
        }
        if let Some(last) = arousals.iter().rev().nth(MOST_FOLLOWED) {
            answer.gap();
            answer.say(
                0,
                format!("Before that it arose {}.", words::times(arousals.len() - MOST_FOLLOWED, last.tick)),
            );
        }
        Ok(answer)
    }
}

fn name_of(record: &Record) -> Option<&str> {
    match &record.what {
        What::Feeling { name, .. } => Some(name),
        _ => None,
    }
}

/// `fear 4 toward Bob, about stay_safe()`.
pub(super) fn arousal(record: &Record) -> String {
    let What::Feeling { name, level, toward, about, .. } = &record.what else { return String::new() };
    let about = about.as_ref().map(|about| format!(", about {}", crate::view::wording::brief(about)));
    let feeling = words::feeling(name, *level, toward.as_deref());
    format!("{feeling}{}", about.unwrap_or_default())
}
