//! Asking a session why: from `hap why`, or at the prompt.

use super::Session;
use super::prompt::Next;
use crate::failure::{Failure, Outcome};
use crate::view::Moment;
use crate::why::{Answer, History, Question, Topic, find_agent, is_input};

impl Session<'_> {
    /// Keeps the trace for [`explain`](Self::explain). A story with a player does so anyway.
    pub fn remembering(mut self) -> Self {
        self.history = Some(History::starting_at(self.story.now()));
        self
    }

    pub fn stop_after(&mut self, tick: u64) {
        self.last_tick = Some(self.last_tick.map_or(tick, |last| last.min(tick)));
    }

    pub fn explain(&mut self, question: &Question) -> Outcome<Answer> {
        question.answer(&mut self.story, self.history.get_or_insert_default())
    }

    /// `why AGENT`, `why AGENT feels FEELING` or `why AGENT not GOAL`. Any other "why" is the player's speech.
    pub(super) fn question_in(&self, line: &str) -> Option<Question> {
        let words: Vec<_> = line.trim_end_matches('?').split_whitespace().skip(1).collect();
        let (agent, topic) = match words[..] {
            _ if !may_ask_why(line) => return None,
            [ref agent @ .., "feels", feeling] => (agent, Topic::Feeling(feeling.to_owned())),
            [ref agent @ .., "not", goal] => (agent, Topic::Absence(goal.to_owned())),
            ref agent => (agent, Topic::Turn),
        };
        let agent = find_agent(Some(&agent.join(" ")), &self.story, &History::default()).ok()?;
        // Those who move after the player last did so in the tick before.
        let has_moved = |history: &History| {
            let is_asking = history.of(&agent).any(is_input);
            !is_asking && history.of(&agent).next_back().is_some_and(|last| last.tick == self.story.now())
        };
        let last_turn = self.story.now() - u64::from(!self.history.as_ref().is_some_and(has_moved));
        let tick = matches!(topic, Topic::Turn).then_some(last_turn.max(1));
        Some(Question { agent: Some(agent), tick, topic })
    }

    pub(super) fn tell_answers(&mut self, questions: &[Question]) -> Outcome<Next> {
        let mut answers = Vec::new();
        for question in questions {
            answers.push(match self.explain(question) {
                Ok(answer) => answer.to_string(),
                Err(problem @ (Failure::Usage(_) | Failure::Run(_))) => {
                    format!("That cannot be answered: {problem}\n")
                }
                Err(failure) => return Err(failure),
            });
        }
        if answers.is_empty() {
            answers.push("Nobody has done anything since the last command. Try `why NAME`.".to_owned());
        }
        self.show(Moment::Notice(answers.join("\n").trim_end()))?;
        Ok(Next::Play)
    }
}

/// Whether a line might be the `why` command, for which a story has to be traced from its start.
pub fn may_ask_why(line: &str) -> bool {
    super::tidy(line).split(' ').next().is_some_and(|word| word.eq_ignore_ascii_case("why"))
}

/// Explains each other agent that has done something since the player's last line.
pub(super) fn explain_last_turn(session: &mut Session) -> Outcome<Next> {
    let history = session.history.get_or_insert_default();
    let recent = history.all().iter().rev().take_while(|record| !is_input(record));
    let player = history.all().iter().rfind(|record| is_input(record)).and_then(|line| line.agent.as_ref());
    let mut questions: Vec<Question> = Vec::new();
    for deed in recent.filter(|record| history.is_deed(record) && record.agent.as_ref() != player) {
        if questions.iter().all(|question| question.agent != deed.agent) {
            questions
                .insert(0, Question { agent: deed.agent.clone(), tick: Some(deed.tick), topic: Topic::Turn });
        }
    }
    session.tell_answers(&questions)
}
