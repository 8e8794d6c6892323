//! The state that the virtual machine works on.

use super::calls::CallFrame;
use super::pauses::PausedRun;
use super::steps::Stepping;
use super::{Evaluators, Natives, Stack};
use crate::error::{Fault, Outcome, RunError};
use crate::limits::{Limits, RECORD_WORK};
use crate::link::Tables;
use crate::meter::Meter;
use crate::trace::{TraceEvent, TraceId, Tracer};
use crate::value::{Entity, EntityId, HeapVisitor, RecentKeys};
use crate::watches::Watches;
use crate::world::{FrameId, World};
use hap_ir::{Exit, Span};
use std::sync::Arc;

/// All of a story but its forests and its schedule.
#[derive(Clone)]
pub(crate) struct Machine {
    pub world: World,
    pub watches: Watches,
    pub tracer: Tracer,
    pub meter: Meter,
    mode: Mode,
    pub(super) natives: Arc<Natives>,
    pub(super) evaluators: Evaluators,
    pub(super) keys: RecentKeys,
    ending: Option<Ending>,
    /// The label given to `end_story` by code that is still running.
    end_label: Option<String>,
    /// Code that has used up the host's allowance of work. Nothing else runs in the story until it has ended.
    pub paused: Option<Box<PausedRun>>,

    // The rest describes the code that is running, and means nothing between steps.
    /// The entity for which code runs, and from whose random streams it draws.
    agent: EntityId,
    /// The same as a value, which code needs far more often than the agent changes.
    me: Entity,
    frame: FrameId,
    /// Whether the code may change nothing.
    is_pure: bool,
    /// How the last code left, if by a jump out of it.
    exit: Option<Exit>,
    /// The op that is being run, as far as a trace or an error needs to know.
    pub(super) op: Option<u32>,
    pub(super) call_stack: Vec<CallFrame>,
    pub(super) pause_below: u64,
    pub(super) stepping: Stepping,
    /// How many runs of the interpreter are on the Rust stack.
    pub(super) nested_runs: u32,
    pub(super) spare_stack: Option<Box<Stack>>,
    pub(super) must_weigh_registers: bool,
    /// The variables whose starting values are being worked out, to catch one that depends on itself.
    pub(super) initializing: Vec<(EntityId, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Optimised,
    /// No optimisation is used. This is what the language means, and the other mode is tested against it.
    Reference,
}

/// Why a story has stopped for good.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// By `end_story`.
    Label(String),
    Error(Box<RunError>),
}

impl Machine {
    pub fn new(
        tables: &Tables,
        natives: Arc<Natives>,
        evaluators: Evaluators,
        seed: u64,
        limits: Limits,
        mode: Mode,
    ) -> Self {
        Self {
            world: World::new(tables, seed),
            watches: Watches::new(tables.program.globals.len()),
            tracer: Tracer::default(),
            meter: Meter::new(limits),
            mode,
            natives,
            evaluators,
            keys: RecentKeys::default(),
            stepping: Stepping::default(),
            ending: None,
            end_label: None,
            paused: None,
            pause_below: 0,
            agent: EntityId::NONE,
            me: Entity::NOBODY,
            frame: FrameId::NONE,
            is_pure: false,
            exit: None,
            op: None,
            call_stack: Vec::new(),
            nested_runs: 0,
            spare_stack: None,
            must_weigh_registers: false,
            initializing: Vec::new(),
        }
    }

    /// Every optimisation asks this first.
    #[inline(always)]
    pub fn is_optimised(&self) -> bool {
        self.mode == Mode::Optimised
    }

    #[inline(always)]
    pub fn agent(&self) -> EntityId {
        self.agent
    }

    /// The running agent, or `NOBODY`.
    #[inline(always)]
    pub fn me(&self) -> Entity {
        debug_assert_eq!(self.me, self.world.entity(self.agent));
        self.me
    }

    // Each of these setters returns the old value, for the caller to put back.

    #[inline(always)]
    pub fn set_agent(&mut self, agent: EntityId) -> EntityId {
        if agent != self.agent {
            self.me = self.world.entity(agent);
        }
        std::mem::replace(&mut self.agent, agent)
    }

    #[inline(always)]
    pub fn set_frame(&mut self, frame: FrameId) -> FrameId {
        std::mem::replace(&mut self.frame, frame)
    }

    #[inline(always)]
    pub fn set_pure(&mut self, is_pure: bool) -> bool {
        std::mem::replace(&mut self.is_pure, is_pure)
    }

    #[inline(always)]
    pub fn set_exit(&mut self, exit: Option<Exit>) -> Option<Exit> {
        std::mem::replace(&mut self.exit, exit)
    }

    #[inline(always)]
    pub fn exit(&self) -> Option<Exit> {
        self.exit
    }

    #[inline(always)]
    pub fn frame(&self) -> FrameId {
        self.frame
    }

    #[inline(always)]
    pub(super) fn is_pure(&self) -> bool {
        self.is_pure
    }

    /// Refuses to do `what` inside a condition.
    #[inline]
    pub fn allow_effect(&self, what: &str) -> Outcome<()> {
        if self.is_pure { Err(impure(what)) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// The first ending stands.
    pub fn end(&mut self, ending: Ending) {
        self.ending.get_or_insert(ending);
    }

    pub fn end_label(&self) -> Option<&str> {
        self.end_label.as_deref()
    }

    /// Asks for the story to end when the running code does.
    pub fn request_ending(&mut self, label: String) {
        self.end_label.get_or_insert(label);
        self.stepping.stop_after_this_step();
    }

    #[inline(always)]
    pub fn end_if_requested(&mut self) {
        if self.end_label.is_some() && self.ending.is_none() && !self.is_paused() {
            self.ending = self.end_label.take().map(Ending::Label);
        }
    }

    /// Adds a record to the trace, in the name of the running agent.
    #[cold]
    pub fn record(
        &mut self,
        tables: &Tables,
        cause: TraceId,
        span: Option<Span>,
        what: TraceEvent,
    ) -> TraceId {
        if self.has_ended() {
            return 0;
        }
        if self.tracer.traces_all() {
            self.meter.charge(RECORD_WORK);
        }
        let agent = self.agent.is_some().then(|| tables.entity_name(self.me()));
        self.tracer.add(self.world.tick(), agent, cause, span, what)
    }

    /// Visits everything but the globals.
    pub fn visit_heap(&self, visitor: &mut HeapVisitor) {
        self.world.visit_heap(visitor);
        self.tracer.visit_heap(visitor);
        visitor.add_values(self.paused.iter().flat_map(|run| &run.registers));
    }

    /// The names of the native libraries, in the order of their numbers.
    pub fn libraries(&self) -> &[&'static super::Library] {
        self.natives.libraries()
    }
}

#[cold]
pub(super) fn impure(what: &str) -> Fault {
    Fault::new(format!("a condition, a watched annotation or a host's call cannot {what}"))
        .help("it may change nothing: do this in a step, which a host can start by emitting an event")
}
