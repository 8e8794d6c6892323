//! Where an agent's threads stand. With the trace, that gives its forest.

use super::Call;
use super::writer::link;
use crate::arena::ThreadId;
use crate::forest::Doing;
use crate::host::NoHost;
use crate::state::Run;
use crate::story::Story;
use crate::value::Entity;
use hap_ir::{ClassId, Span};

/// A leaf of a forest.
#[derive(Clone, Debug, PartialEq)]
pub struct Thread {
    /// The record that its step happens within.
    pub within: Option<u64>,
    pub step: Span,
    pub activity: Activity,
    /// The act that it is performing, or wants to.
    pub act: Option<Call>,
    pub suspended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// It goes on when it next can.
    Ready,
    /// With the tick in which the act ends, unless the host decides that.
    Acting(Option<u64>),
    /// Another act holds a resource that its own needs.
    Blocked,
    /// With the tick in which it wakes, if that is known.
    Waiting(Option<u64>),
    Asking,
}

impl Story {
    pub fn class_of(&self, entity: Entity) -> ClassId {
        entity.class
    }

    /// In forest order, without those that only wait for their branches.
    pub fn threads(&mut self, agent: Entity) -> Vec<Thread> {
        let threads = self.request(&mut NoHost, |run| {
            let ids = if run.state.is_alive(agent) { run.state.threads_of(agent.id) } else { Vec::new() };
            Ok(ids.into_iter().filter_map(|id| run.leaf(id)).collect())
        });
        threads.unwrap_or_default()
    }
}

impl Run<'_> {
    fn leaf(&self, id: ThreadId) -> Option<Thread> {
        let thread = &self.state.threads[id];
        let activity = match thread.doing {
            Doing::Forked => return None,
            Doing::Performing => Activity::Acting(Some(thread.until)),
            doing if doing.is_performed() => Activity::Acting(None),
            Doing::Blocked => Activity::Blocked,
            Doing::Sleeping => Activity::Waiting(Some(thread.until)),
            Doing::Waiting | Doing::Watching => Activity::Waiting(None),
            Doing::Asking => Activity::Asking,
            _ => Activity::Ready,
        };
        Some(Thread {
            within: link(self.context_of_thread(id)),
            step: self.step_span(id),
            activity,
            act: matches!(activity, Activity::Acting(_) | Activity::Blocked).then(|| self.act_call(id)),
            suspended: self.state.standing(thread.top).1,
        })
    }
}
