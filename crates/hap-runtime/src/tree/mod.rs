//! The behaviour tree: each agent's forest of active behaviours, and what each kind of step does to it.
//!
//! A *thread* stands at one step of the program. Above it is a chain of *nodes*, one for each thing around that step
//! which has state: an annotated step, a goal, a block with a `defer` or a demon, or a block with branches. Plain
//! blocks, `if`s and loops have none, as the program itself says what follows them. Branches and demons' bodies are
//! threads that hang from a node. Nothing here recurses, so a forest can be any depth.
//!
//! [`Forest`] is the data, and [`Tree`] is the handle that changes it by running steps. Neither decides what runs
//! next. A thread that can go on leaves an entry in a queue (ready, due or claimed), and the scheduler takes it out.

mod acts;
mod agents;
mod choice;
mod events;
pub(crate) mod faults;
mod forest;
mod goals;
pub(crate) mod hosting;
mod look_back;
mod mailbox;
mod matching;
mod memory;
pub(crate) mod menus;
mod monitors;
mod node;
mod order;
mod outcomes;
mod priorities;
pub(crate) mod recap;
mod records;
mod reflect;
mod resources;
mod rivals;
mod saving;
mod scenes;
mod shortcuts;
mod steps;
mod thread;
mod timers;
mod tracing;
mod triggers;
mod turn;
mod watchers;

pub(crate) use forest::Forest;
pub(crate) use goals::Refreshed;
pub(crate) use mailbox::Letter;
pub(crate) use memory::{Recollection, Remembered};
pub(crate) use node::{Failures, GoalRole, NodeId, NodeKind, OwnPriority, Pause};
pub(crate) use priorities::Suspension;
pub(crate) use records::GoalRecord;
pub(crate) use saving::{Builder, Counters};
pub(crate) use scenes::{Cast, Resumable, take_resources};
pub(crate) use shortcuts::{NextTurn, take_plain_turns};
pub(crate) use steps::is_effect_only;
pub(crate) use thread::{ActCall, ActEnd, ActState, Origin, Sleep, Task, ThreadId, ThreadState};
pub(crate) use watchers::{Level, Role};

use crate::error::{Fault, Outcome, RunError, shorten};
use crate::host::Host;
use crate::link::Tables;
use crate::meter::TurnBudget;
use crate::value::EntityId;
use crate::vm::{Ending, Loan, Machine, Vm};
use crate::world::FrameId;
use hap_ir::Program;

/// A handle for changing the forests. It holds no state of its own.
pub(crate) struct Tree<'a> {
    pub tables: &'a Tables,
    pub machine: &'a mut Machine,
    pub forest: &'a mut Forest,
    pub host: &'a mut dyn Host,
}

/// Where in a forest code runs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Site {
    frame: FrameId,
    /// `this_goal()` is the nearest goal from here up.
    node: NodeId,
    thread: ThreadId,
}

impl Site {
    /// For code that belongs to no goal or thread.
    pub fn in_frame(frame: FrameId) -> Self {
        Self { frame, ..Self::default() }
    }
}

impl<'a> Tree<'a> {
    #[inline(always)]
    pub fn new(Loan { tables, machine, host }: Loan<'a>, forest: &'a mut Forest) -> Self {
        Self { tables, machine, forest, host }
    }

    /// The same for a call from outside the story. It starts at no step, with the agent whose turn is paused, if any.
    pub fn open(loan: Loan<'a>, forest: &'a mut Forest) -> Self {
        let mut tree = Self::new(loan, forest);
        tree.machine.set_agent(tree.forest.members().first().copied().unwrap_or_default());
        tree.go_to(Site::default());
        tree
    }

    #[inline(always)]
    fn program(&self) -> &'a Program {
        &self.tables.program
    }

    #[inline(always)]
    pub fn vm(&mut self) -> Vm<'_> {
        Vm::new(Loan { tables: self.tables, machine: self.machine, host: self.host }, self.forest)
    }

    /// Makes code run at a site from now on, and returns the site before.
    #[inline(always)]
    pub fn go_to(&mut self, site: Site) -> Site {
        let frame = self.machine.set_frame(site.frame);
        Site { frame, ..std::mem::replace(&mut self.forest.site, site) }
    }

    /// Runs script code from the forest. An error is dealt with here, and the caller sees only that there is no
    /// result, so no error can leave a forest half changed.
    #[inline(always)]
    pub fn attempt<T>(&mut self, site: Site, code: impl FnOnce(&mut Self) -> Outcome<T>) -> Option<T> {
        if self.machine.has_ended() {
            return None;
        }
        self.go_to(site);
        let result = match code(self) {
            Ok(result) => Some(result),
            Err(fault) => {
                self.report(fault);
                None
            }
        };
        self.machine.end_if_requested();
        result
    }

    /// Runs code that may change nothing.
    #[inline]
    pub fn purely<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        let was_pure = self.machine.set_pure(true);
        let result = code(self);
        self.machine.set_pure(was_pure);
        result
    }

    /// Runs code for another agent than the running one.
    #[inline]
    pub fn as_agent<T>(&mut self, agent: EntityId, code: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.machine.set_agent(agent);
        let result = code(self);
        self.machine.set_agent(outer);
        result
    }

    /// Whether the running agent can do no more in this turn.
    #[inline]
    fn must_stop(&self) -> bool {
        self.machine.has_ended() || self.forest.is_turn_abandoned() || !self.machine.agent().is_some()
    }

    /// Ends the story with an error, or keeps the error for a host that has asked to survive them.
    #[cold]
    fn report(&mut self, fault: Fault) {
        if fault.is_pause() {
            return;
        }
        let error = self.explain(fault);
        if !self.forest.survives_errors || self.machine.world.tick() == 0 {
            self.machine.end(Ending::Error(Box::new(error)));
        } else if !self.forest.is_turn_abandoned() {
            if matches!(error.limit, Some("work" | "tick_work" | "events")) {
                // What is left of the turn is put off, with enough work to let this step fail cleanly.
                self.forest.set_turn_abandoned(true);
                let meter = &mut self.machine.meter;
                meter.set_budget(TurnBudget { fuel: meter.limits().work / 10, ..meter.budget() });
            }
            self.forest.faults.note(self.machine.agent(), &error);
            self.forest.errors.push(error);
        }
    }

    /// Adds when, for whom and under which goals it happened.
    #[cold]
    pub fn explain(&self, fault: Fault) -> RunError {
        let mut error = *fault.0;
        error.tick = self.machine.world.tick();
        error.agent = error
            .agent
            .or_else(|| self.machine.agent().is_some().then(|| self.tables.entity_name(self.machine.me())));
        let mut goals: Vec<NodeId> = self.forest.goals_from(self.forest.site.node).collect();
        shorten(&mut goals);
        let describe = |goal| {
            (self.describe_goal(goal).to_string(), self.program().steps[self.forest.nodes[goal].step].span)
        };
        error.goals = goals.into_iter().map(describe).collect();
        shorten(&mut error.calls);
        error
    }

    #[inline(always)]
    fn has_room_to_grow(&self) -> bool {
        self.forest.size() < self.machine.meter.limits().live_goals
    }

    /// The same, as an error.
    #[inline(always)]
    fn allow_growth(&self) -> Outcome<()> {
        if self.has_room_to_grow() { Ok(()) } else { Err(self.too_large()) }
    }

    #[cold]
    fn too_large(&self) -> Fault {
        let limit = self.machine.meter.limits().live_goals;
        let message = format!("the story has passed the limit of {limit} live goals, blocks and threads");
        Fault::limit(
            message,
            "live_goals",
            "look for a goal that calls itself without end, or threads that never end",
        )
    }
}
