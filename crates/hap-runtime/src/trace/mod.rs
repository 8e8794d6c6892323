//! The trace: the only way in which the runtime tells what happened.
//!
//! Values are already text here, as they stood at that moment. Each record names its `cause`, so the
//! records form a forest that leads from any line of the story back to a root goal, a demon or an event.

mod sent;
mod threads;
mod tracer;

pub use threads::{Activity, Thread};
pub(crate) use tracer::{Enclosing, Tracer};

use crate::value::{Entity, Shared, Text};
use hap_ir::{ProductionId, Span, StepId, TriggerId};
use serde::Serialize;
use std::fmt;

/// The id of a record. Ids count from 1, so 0 stands for none.
pub(crate) type TraceId = u64;

pub(crate) fn link(id: TraceId) -> Option<TraceId> {
    (id != 0).then_some(id)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Counts from 1. It is 0 in a story that is not traced.
    pub id: u64,
    pub tick: u64,
    /// The declared name, or `Trait#n`. Absent outside any turn, and in a story that is not traced.
    pub agent: Option<String>,
    /// The record of the nearest thing that this happened within or because of: a step's is its production's
    /// `Chose` (or its demon's `DemonStarted`, or `Spawned`), whose is the `GoalStarted`; a trigger's is the `Emitted` or
    /// other record of its event; an end's is its start.
    pub cause: Option<u64>,
    pub span: Option<Span>,
    pub event: TraceEvent,
    /// What woke the watch behind an `AnnotationChanged`, a `MonitorFired` or a `DemonStarted`.
    pub after: Option<Change>,
}

/// An assignment to a variable or a field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    pub span: Span,
    /// The record that it happened within.
    pub within: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TraceEvent {
    /// A line of the story. This alone is recorded when the story is not traced.
    Print {
        text: Shared<Text>,
        /// The agent that was running.
        speaker: Option<Entity>,
    },
    Input {
        prompt: String,
        line: String,
    },

    GoalStarted {
        goal: Call,
        priority: f64,
    },
    /// One choice. `chosen` is absent if none applied; `considered` has every production in written order.
    Chose {
        goal: Call,
        chosen: Option<ProductionId>,
        considered: Vec<Considered>,
    },
    ProductionFailed {
        goal: Call,
        production: ProductionId,
    },
    /// For an end or a removal that a monitor brought about, `by` is its `MonitorFired`.
    GoalEnded {
        goal: Call,
        end: End,
        by: Option<u64>,
    },
    /// A joint production has been chosen. Each part's `GoalStarted` has this as its cause.
    TeamCast {
        goal: Call,
        members: Vec<String>,
    },
    /// `by` is the rival and its `GoalStarted`; absent for `suspend_goal`.
    GoalSuspended {
        goal: Call,
        by: Option<(Call, u64)>,
        /// For a joint goal or a part.
        interruption: Option<Interruption>,
    },
    GoalResumed {
        goal: Call,
    },
    /// A production's `on resume` has started. Its steps have this as their cause, and this has the `Chose`.
    ResumeStarted {
        goal: Call,
    },
    AnnotationChanged {
        goal: Call,
        name: String,
        old: String,
        new: String,
    },

    /// The span is the monitor's expression, and `step` is what it cuts short or ends.
    MonitorFired {
        monitor: Monitor,
        step: StepId,
        clause: Option<Clause>,
    },
    /// A wait has begun that did not end at once.
    Waiting {
        step: StepId,
        clause: Option<Clause>,
    },
    /// The test of an `if` step.
    Tested {
        holds: bool,
        clause: Option<Clause>,
    },
    /// A menu has started, or its open options have changed.
    MenuOffered {
        step: StepId,
        options: Vec<ConsideredOption>,
    },
    /// The record's span is the option's head. The steps of its block have this as their cause.
    OptionChosen {
        step: StepId,
        text: String,
    },
    /// The option that the host chose had closed by the time of its agent's turn.
    AnswerDropped {
        step: StepId,
        text: String,
    },
    /// A menu has ended with no answer. The steps of its `else` have this as their cause.
    MenuClosed {
        step: StepId,
        out_of_patience: bool,
    },
    /// A `fail` step.
    Failed,
    Restarted {
        step: StepId,
        next_tick: bool,
    },

    /// An act cannot claim its resources yet.
    ActBlocked {
        act: Call,
        priority: f64,
        holder: Call,
        holder_priority: f64,
    },
    ActPerformed {
        act: Call,
        priority: f64,
        duration: Option<u64>,
    },
    /// `Removed` means aborted.
    ActEnded {
        act: Call,
        end: End,
        by: Option<u64>,
    },
    /// It gives up its resources to another act, or else to a suspension. If performed, its abort follows.
    ActDisplaced {
        act: Call,
        performed: bool,
        by: Option<Call>,
    },

    Emitted {
        event: Call,
        audience: Option<Vec<String>>,
    },
    /// A `wait for` took an event.
    Took {
        event: Call,
        emitted: Option<u64>,
    },
    DemonStarted {
        trigger: TriggerId,
        held: Vec<Clause>,
        event: Option<Call>,
    },
    /// Recorded only once the generator does something that is itself recorded.
    GeneratorRan {
        trigger: TriggerId,
        event: Option<Call>,
    },
    /// An `on` demon heard its event, but its `when` did not hold.
    DemonPassed {
        trigger: TriggerId,
        event: Call,
        clause: Option<Clause>,
    },
    /// A demon heard its event, but its `cooldown` lasts until this tick.
    DemonResting {
        trigger: TriggerId,
        event: Call,
        until: u64,
    },
    Spawned {
        step: StepId,
    },
    Created {
        entity: String,
    },
    Destroyed {
        entity: String,
    },
    /// `about` is the feeling's cause as text, and `about_goal` its `GoalStarted` if it is a goal.
    Feeling {
        name: String,
        level: f64,
        toward: Option<String>,
        /// The declared name of `toward`, or `Trait#n`, if it is an entity.
        toward_entity: Option<String>,
        about: Option<String>,
        about_goal: Option<u64>,
        /// From a mind that combines feelings: all of this name toward this object, just before and just after.
        totals: Option<(f64, f64)>,
    },
    /// `reflect.foretell`: a narrator has been given something to tell.
    Foretold,
    /// `reflect.give_reason`: a library's own account of a decision, or of how the production with this label fared.
    Reason {
        text: String,
        label: Option<String>,
    },
    /// `reflect.retell`: a sentence that is about to be printed, and the `Emitted` or `Foretold` of each thing that it tells.
    Retold {
        text: String,
        events: Vec<u64>,
    },
}

// `hap-lang` exports `Call`, `End` and `Monitor` as they are, so these three are public API.

/// A goal, an act or an event with its arguments. It displays as it would be written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Call {
    /// Its name.
    pub name: String,
    /// Its arguments as they print, except that texts are quoted.
    pub arguments: Vec<String>,
}

impl fmt::Display for Call {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}({})", self.name, self.arguments.join(", "))
    }
}

/// How a goal or an act ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    /// It succeeded.
    Succeeded,
    /// It failed.
    Failed,
    /// It was taken out of the forest, and did neither.
    Removed,
}

/// What can end a step from outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Monitor {
    /// Its `success_test` holds.
    SuccessTest,
    /// Its `context` does not hold.
    Context,
    /// The condition of a `wait until` holds.
    Until,
    /// Its `timeout` has passed.
    Timeout,
    /// `succeed_goal` or `fail_goal` was called.
    Request,
    /// It has `fails_if_displaced`, and an act at or below it was.
    Displaced,
    /// A member of its team, or its leader, was destroyed.
    MemberDestroyed,
}

/// Who in a team was called away. `hap-lang` exports this as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Interruption {
    /// The agent's declared name, or `Trait#n`.
    pub member: String,
    /// The act that holds its resources, if that is the reason.
    pub act: Option<Call>,
    /// The id of the record that this act happens within.
    pub within: Option<u64>,
    /// The reason is only that it has already performed an act in this tick.
    pub has_acted: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ConsideredOption {
    /// Its head.
    pub span: Span,
    /// One for each match that is open.
    pub texts: Vec<String>,
    /// Why there is none.
    pub closed: Option<Verdict>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Considered {
    pub production: ProductionId,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// It applied; whether it was chosen depends on the others.
    Applied {
        specificity: f64,
        /// Another was more specific, or in a nearer layer, so it had no part in the draw.
        outranked: bool,
        /// The clauses of its `when`.
        held: Vec<Clause>,
    },
    NoTriesLeft,
    WhenFailed(Option<Clause>),
    ContextFailed(Option<Clause>),
    /// It says `once`.
    AlreadyChosen,
    /// Until this tick.
    CoolingDown(u64),
    /// One of its team no longer exists.
    MemberGone(String),
    /// One of its team is needed by this joint goal, which has this `GoalStarted`.
    MemberBusy(String, Call, u64),
}

/// The furthest clause that a condition reached, with the values of its parts. There is one only if the program
/// was compiled to explain.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub span: Span,
    pub values: Vec<(Span, String, Vec<Reading>)>,
}

/// A feeling that a part of a clause was worked out from. Its agent and its object are as in a `Feeling` record.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub agent: String,
    pub name: String,
    pub toward: Option<String>,
    pub level: f64,
}
