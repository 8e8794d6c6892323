//! Why an agent did what it did in one turn, or did nothing.

use super::causes::{assignment, choice};
use super::history::{agent_of, is_own};
use super::words::{self, call};
use super::{Answer, History, Subject};
use crate::failure::Outcome;
use hap_lang::trace::{End, Record, What};
use std::collections::HashSet;

/// The most deeds, and the most other happenings, that are told of one turn.
const MOST_TOLD: usize = 20;

impl Subject<'_> {
    /// Without a tick, it is the last turn in which the agent did something.
    pub(super) fn explain_turn(&mut self, tick: Option<u64>) -> Outcome<Answer> {
        let history = self.history;
        let last_deed = || history.of(&self.name).rfind(|record| history.is_deed(record));
        let tick = tick.or_else(|| Some(last_deed()?.tick)).unwrap_or(self.story.now());
        let turn: Vec<_> = history.of(&self.name).filter(|record| record.tick == tick).collect();
        let deeds: Vec<_> = turn.iter().filter(|record| history.is_deed(record)).collect();

        let (mut answer, mut told) = (Answer::default(), HashSet::new());
        for deed in deeds.iter().take(MOST_TOLD) {
            answer.gap();
            answer.nest(0, history.deed(deed));
            answer.nest(1, history.chain(deed, &mut told));
        }
        if deeds.len() > MOST_TOLD {
            answer.say(0, format!("… and {} more.", deeds.len() - MOST_TOLD));
        }
        if deeds.is_empty() {
            self.explain_idleness(tick, &mut answer)?;
        }
        let (feelings, others): (Vec<_>, Vec<_>) =
            turn.iter().partition(|it| matches!(it.what, What::Feeling { .. }));
        answer.section("Also in this turn:", history.happenings(&others, &told));
        answer.section("Feelings that arose:", history.happenings(&feelings, &HashSet::new()));
        // Only the present can be asked what it feels.
        if self.is_latest_turn(tick) {
            answer.section(&format!("{} then felt:", self.name), self.mood()?);
        }
        Ok(answer)
    }

    fn is_latest_turn(&self, tick: u64) -> bool {
        tick + u64::from(self.story.is_mid_tick()) >= self.story.now()
    }

    fn explain_idleness(&mut self, tick: u64, answer: &mut Answer) -> Outcome {
        let name = &self.name;
        let Some(entity) = self.entity else {
            answer.say(0, format!("At tick {tick}, {name} did nothing, having been destroyed."));
            return Ok(());
        };
        let is_cut_off = tick == self.story.now() && (self.story.is_over() || self.story.is_mid_tick());
        if is_cut_off && self.history.of(name).next_back().is_none_or(|last| last.tick < tick) {
            answer.say(
                0,
                format!("The story stopped during tick {tick}, before {name} had done anything in it."),
            );
        } else {
            answer.say(0, format!("At tick {tick}, {name} began no act."));
        }
        let threads = self.story.threads(entity)?;
        let forest = self.history.forest(&threads);
        if forest.lines.is_empty() {
            answer.say(1, "No goal of the story's was under way: only a demon could start something.");
        }
        answer.section("What was under way:", forest);
        Ok(())
    }

    pub(super) fn mood(&mut self) -> Outcome<Answer> {
        let mut answer = Answer::default();
        let Some(entity) = self.entity else { return Ok(answer) };
        let (feelings, features) = (self.story.feelings(entity)?, self.story.features(entity)?);
        if !feelings.is_empty() {
            answer.say(0, words::feelings(&feelings));
            if !features.is_empty() {
                answer.say(0, format!("which showed as {}", words::feelings(&features)));
            }
        }
        Ok(answer)
    }
}

impl History {
    /// Whether it is something that the reader of the story would say the agent did.
    pub fn is_deed(&self, record: &Record) -> bool {
        let within = self.cause_of(record).map(|cause| &cause.what);
        match record.what {
            What::Input { .. } => true,
            What::ActPerformed { .. } => !self.is_plumbing(record),
            What::Print { .. } => is_own(record) && !matches!(within, Some(What::ActPerformed { .. })),
            What::Emitted { .. } => {
                is_own(record)
                    && !matches!(within, Some(What::ActPerformed { .. } | What::GeneratorRan { .. }))
            }
            _ => false,
        }
    }

    /// A deed, with the lines that it printed or else the events that it sent.
    fn deed(&self, deed: &Record) -> Answer {
        let mut answer = Answer::default();
        let (agent, tick) = (agent_of(deed), deed.tick);
        let heading = match &deed.what {
            What::ActPerformed { act, .. } => format!("At tick {tick}, {agent} did {}", call(act)),
            What::Input { line, .. } => format!("At tick {tick}, the player typed \"{line}\" for {agent}"),
            What::Emitted { event, .. } => format!("At tick {tick}, {agent} sent {}", call(event)),
            _ => format!("At tick {tick}, {agent} printed"),
        };
        answer.cite(0, heading, deed.place.as_ref());
        let rest_of_turn = self.after(deed).take_while(|it| it.tick == tick && it.agent == deed.agent);
        let is_result = |record: &&Record| {
            let cause = self.next_cause(record);
            let cause = cause.filter(|it| !self.is_plumbing(it)).or_else(|| self.next_cause(cause?));
            cause.is_some_and(|cause| cause.id == deed.id)
        };
        for result in std::iter::once(deed).chain(rest_of_turn.filter(is_result)) {
            match &result.what {
                What::Print { text, .. } => text.lines().for_each(|line| answer.say(1, format!("| {line}"))),
                What::Emitted { event, .. } if result.id != deed.id => {
                    answer.say(1, format!("which sent {}", call(event)))
                }
                _ => {}
            }
        }
        answer
    }

    /// What else became of the author's goals and acts.
    fn happenings(&self, turn: &[&Record], told: &HashSet<u64>) -> Answer {
        let mut each: Vec<_> = turn
            .iter()
            .filter(|record| !told.contains(&record.id))
            .map(|record| self.happening(record))
            .collect();
        each.retain(|happening| !happening.lines.is_empty());
        let mut answer = Answer::default();
        let left_out = each.len().saturating_sub(MOST_TOLD);
        each.into_iter().take(MOST_TOLD).for_each(|happening| answer.nest(0, happening));
        if left_out > 0 {
            answer.say(0, format!("… and {left_out} more, which `hap run --trace` shows"));
        }
        answer
    }

    /// Routine, such as a step that succeeds in the ordinary way, says nothing.
    pub(super) fn happening(&self, record: &Record) -> Answer {
        let mut answer = Answer::default();
        let place = record.place.as_ref();
        match &record.what {
            _ if self.is_plumbing(record) => {}
            What::GoalEnded { end: End::Succeeded, by: None, .. }
            | What::ActEnded { end: End::Succeeded, .. }
            | What::Tested { holds: true, .. }
            | What::AnnotationChanged { .. }
            | What::DemonPassed { .. } => {}
            What::ActEnded { end: End::Removed, .. }
                if self.before(record).next().is_some_and(is_displacement) => {}
            What::Chose { goal, chosen, .. } => {
                let details = choice(record);
                if !details.lines.is_empty() {
                    let verb = if chosen.is_some() { "found a way" } else { "had no way left" };
                    answer.cite(0, format!("{} {verb} to {}", agent_of(record), call(goal)), place);
                    answer.nest(1, details);
                }
            }
            What::DemonStarted { demon, event, held, .. } => {
                let on = event.as_ref().map(|event| format!(" on {}", call(event))).unwrap_or_default();
                answer.cite(0, format!("the demon `{}` started{on}", demon.name), place);
                held.iter().for_each(|clause| answer.say(1, words::held(clause)));
            }
            What::Feeling { .. } => answer.cite(0, super::feeling::arousal(record), place),
            What::ProductionFailed { production, .. } => {
                answer.cite(0, words::happening(record).unwrap_or_default(), &production.place);
            }
            _ => words::happening(record).into_iter().for_each(|text| answer.cite(0, text, place)),
        }
        if !answer.lines.is_empty() {
            answer.nest(0, assignment(record));
        }
        answer
    }
}

fn is_displacement(record: &Record) -> bool {
    matches!(record.what, What::ActDisplaced { .. })
}
