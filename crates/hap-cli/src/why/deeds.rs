//! The things that a reader of the story would say an agent did.

use super::feeling::arousal;
use super::history::{agent_of, is_own};
use super::words::{self, call};
use super::{Answer, History};
use hap_lang::trace::{Record, What};

/// The start of a chain of causes.
pub struct Account<'a> {
    pub record: &'a Record,
    pub heading: Answer,
    pub cause: Option<&'a Record>,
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

    /// A deed, or a feeling that arose.
    pub fn account<'a>(&'a self, record: &'a Record) -> Account<'a> {
        let (agent, tick) = (agent_of(record), record.tick);
        let text = match &record.what {
            What::Input { .. } => format!("At tick {tick}, {} for {agent}", words::deed(record)),
            What::Feeling { level: 0.0, name, .. } => {
                format!("At tick {tick}, {agent} ceased to feel {name}")
            }
            What::Feeling { .. } => format!("At tick {tick}, {agent} came to feel {}", arousal(record)),
            What::Print { .. } if !is_own(record) => {
                format!("At tick {tick}, a built-in library printed for {agent}")
            }
            _ => format!("At tick {tick}, {}", words::deed(record)),
        };
        let mut heading = Answer::default();
        heading.cite(0, text, record.place.as_ref());
        if let What::Print { text, .. } = &record.what {
            heading.nest(1, printed(text));
        }
        Account { record, heading, cause: self.next_cause(record) }
    }

    /// A deed, with the lines that it printed and the events that it sent.
    pub(super) fn deed(&self, deed: &Record) -> Answer {
        let mut answer = self.account(deed).heading;
        let rest_of_turn = self.after(deed).take_while(|it| it.tick == deed.tick && it.agent == deed.agent);
        let is_result = |record: &&Record| {
            let cause = self.next_cause(record);
            let cause = cause.filter(|it| !self.is_plumbing(it)).or_else(|| self.next_cause(cause?));
            cause.is_some_and(|cause| cause.id == deed.id)
        };
        for result in rest_of_turn.filter(is_result) {
            match &result.what {
                What::Print { text, .. } => answer.nest(1, printed(text)),
                What::Emitted { event, .. } => answer.say(1, format!("which sent {}", call(event))),
                _ => {}
            }
        }
        answer
    }
}

fn printed(text: &str) -> Answer {
    let mut answer = Answer::default();
    text.lines().for_each(|line| answer.say(0, format!("| {line}")));
    answer
}
