//! What a tool that plays thousands of runs needs to know of each, at far less cost than a trace.

use crate::forest::Doing;
use crate::story::Story;
use crate::value::Entity;
use hap_ir::{NameId, StepId};

/// Which productions and demons have started. They are numbered in one series, the productions first.
#[derive(Clone, Default)]
pub(crate) struct Reached {
    /// Empty unless a survey has begun.
    seen: Vec<bool>,
    new: Vec<usize>,
}

impl Reached {
    #[inline]
    pub fn note(&mut self, number: usize) {
        if let Some(seen @ false) = self.seen.get_mut(number) {
            *seen = true;
            self.new.push(number);
        }
    }
}

/// A thread that cannot go on by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stall {
    pub agent: Entity,
    /// Whether it is kept back by another act or goal, and not by a wait of its own.
    pub outranked: bool,
    /// The innermost step of the story's own text at or above it.
    pub step: StepId,
    /// The goal that this step serves.
    pub goal: Option<NameId>,
    /// Changes when it has moved on and come back: its goal's serial number, and the events that it has taken.
    pub visit: (u64, u32),
}

impl Story {
    /// From now on, notes each production and demon that starts.
    pub fn begin_survey(&mut self) {
        let count = self.program().productions.len() + self.program().triggers.len();
        self.state.tracer.reached.seen.resize(count, false);
    }

    /// Those that have started for the first time since the last call.
    pub fn take_reached(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.state.tracer.reached.new)
    }

    /// The stalled threads, by agent and in forest order. A bare `wait` is meant to last, and is left out.
    pub fn stalls(&self) -> Vec<Stall> {
        let (state, program) = (&self.state, self.program());
        let is_own = |step: StepId| !program.files[program.steps[step].span.file].built_in;
        let mut stalls = Vec::new();
        for agent in self.entities().into_iter().filter(|entity| self.takes_turns(*entity)) {
            for id in state.threads_of(agent.id) {
                let thread = &state.threads[id];
                let outranked = thread.doing == Doing::Blocked || state.standing(thread.top).1;
                let waits = matches!(
                    program.steps[thread.step].kind,
                    hap_ir::StepKind::WaitUntil { .. } | hap_ir::StepKind::WaitFor { .. }
                );
                let waits = waits && matches!(thread.doing, Doing::Waiting | Doing::Watching);
                if thread.doing == Doing::Forked || !(outranked || waits) {
                    continue;
                }
                let goals = || state.goals_from(thread.top).map(|node| &state.nodes[node]);
                let own = match is_own(thread.step) {
                    true => Some((thread.step, goals().next())),
                    false => goals().find(|node| is_own(node.step)).map(|node| (node.step, Some(node))),
                };
                let Some((step, goal)) = own else { continue };
                let visit = (goals().next().map_or(0, |node| node.goal().serial), thread.taken);
                stalls.push(Stall { agent, outranked, step, goal: goal.map(|node| node.goal().name), visit });
            }
        }
        stalls
    }
}
