//! Threads and their states.

use super::NodeId;
use crate::arena::arena_id;
use crate::host::ActTicket;
use crate::value::EntityId;
use crate::watches::WatchId;
use crate::world::FrameId;
use hap_ir::{ActId, StepId};

arena_id!(ThreadId);

#[derive(Clone)]
pub(crate) struct Thread {
    pub(super) agent: EntityId,
    pub(super) origin: Origin,
    pub(super) state: ThreadState,
    pub(super) step: StepId,
    /// The frame that `step` runs in.
    pub(super) frame: FrameId,
    /// The innermost node above it. That is `owner` if it has no node of its own.
    pub(super) top: NodeId,
    /// The node that it hangs from, or `NONE` for a root.
    pub(super) owner: NodeId,
    /// Its event cursor: a `wait for` looks at the events that were delivered from this moment on.
    pub(super) cursor: u64,
    /// Counts the events that it or its branches have taken.
    pub(super) events_taken: u32,
    pub(super) family: Family,
    pub(super) queues: Queues,
}

/// Where a thread stands among the others, which decides forest order.
#[derive(Clone, Copy, Default)]
pub(super) struct Family {
    /// How many threads are above it.
    pub depth: u32,
    /// One of those, spaced as in a skew-binary list, so that any of them is a logarithmic number of hops away.
    pub jump: ThreadId,
    /// Its siblings form a ring, in which `order` rises.
    pub previous: ThreadId,
    pub next: ThreadId,
    pub order: u32,
}

/// The lists that a thread is in.
#[derive(Clone, Copy, Default)]
pub(super) struct Queues {
    pub is_in_ready: bool,
    /// Its timer has expired, and it is in its agent's list of due threads.
    pub is_due: bool,
    /// Whether a demon's thread has ever hung from one of its nodes, so that moving it may reorder others.
    pub has_had_demons: bool,
    pub next_due: ThreadId,
    /// The next of its agent's threads that hold resources.
    pub next_holder: ThreadId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Root,
    Branch,
    /// With the watch of a `when` demon, which may start again when this thread ends; else with `NONE`.
    Demon(WatchId),
    /// It runs one directed step for a member, on behalf of the thread above.
    Directed,
    /// It runs the `on resume` of the goal that it hangs from.
    Resume,
    /// It is a root that only holds its agent's part in this joint goal.
    Part(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ThreadState {
    /// It is between two other states, or has ended.
    Idle,
    /// Its step is being run just now.
    Running,
    Ready(Task),
    /// Until its agent's turn in this tick.
    Sleeping(Sleep, u64),
    Acting(ActCall, ActState),
    WaitingForever,
    WaitingUntil(WatchId),
    /// It has tested all the events before the moment `untested`.
    WaitingFor {
        watch: WatchId,
        untested: u64,
    },
    /// It waits at a menu, which has a watch if it is live.
    AtMenu {
        watch: WatchId,
        serial: u64,
    },
    /// It waits for its branches, or for the member that it has directed.
    Forked,
    /// It waits for the player's line.
    Asking,
}

/// What a ready thread does with its next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Task {
    Start,
    /// Tests the loop at its step again.
    TestLoop,
    /// Chooses a production for the goal at its top.
    Choose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sleep {
    /// It is a root that has not yet had its first turn.
    BeforeStart,
    /// Its persistent step starts again in the next tick.
    BeforeRestart,
    /// It is at a `wait` for some ticks.
    Wait,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ActCall {
    pub act: ActId,
    pub frame: FrameId,
    /// A bit for each resource.
    pub uses: u64,
}

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ActState {
    /// It is ready, and its next step is to claim the resources.
    Claiming,
    /// It waits for resources, at this index among its agent's blocked threads.
    Blocked(u32),
    /// It holds the resources, and is at this index among the turn's claims.
    Claimed(u32),
    /// It ends at its agent's turn in this tick.
    Performing(ActEnd, u64),
    /// The host is carrying it out.
    Hosted(ActTicket),
}

/// How an act that is being performed will end, and who said so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ActEnd {
    Succeeds,
    BodyFailed,
    HostSucceeded,
    HostFailed,
}

impl Thread {
    pub fn agent(&self) -> EntityId {
        self.agent
    }

    pub fn origin(&self) -> Origin {
        self.origin
    }

    pub fn state(&self) -> ThreadState {
        self.state
    }

    pub fn step(&self) -> StepId {
        self.step
    }

    pub fn frame(&self) -> FrameId {
        self.frame
    }

    pub fn top(&self) -> NodeId {
        self.top
    }

    pub fn owner(&self) -> NodeId {
        self.owner
    }

    pub fn cursor(&self) -> u64 {
        self.cursor
    }

    pub fn events_taken(&self) -> u32 {
        self.events_taken
    }

    pub fn is_due(&self) -> bool {
        self.queues.is_due
    }
}

impl Origin {
    /// Whether such a thread is only a stretch of the one above it, and so shares its trace and its event cursor.
    pub fn continues_its_parent(self) -> bool {
        matches!(self, Self::Branch | Self::Directed)
    }
}

impl ThreadState {
    #[inline(always)]
    pub fn can_run(&self) -> bool {
        matches!(self, Self::Ready(_) | Self::Acting(_, ActState::Claiming))
    }

    /// The tick for which its timer is set.
    #[inline]
    pub fn wake_tick(&self) -> Option<u64> {
        match self {
            Self::Sleeping(_, tick) | Self::Acting(_, ActState::Performing(_, tick)) => Some(*tick),
            _ => None,
        }
    }

    pub fn holds_resources(&self) -> bool {
        matches!(self, Self::Acting(_, ActState::Claimed(_) | ActState::Performing(..) | ActState::Hosted(_)))
    }

    pub fn watch(&self) -> Option<WatchId> {
        match self {
            Self::WaitingUntil(watch) | Self::WaitingFor { watch, .. } => Some(*watch),
            Self::AtMenu { watch, .. } => watch.to_option(),
            _ => None,
        }
    }
}

impl ActState {
    pub fn is_performed(self) -> bool {
        matches!(self, Self::Performing(..) | Self::Hosted(_))
    }
}

impl ActEnd {
    pub fn is_success(self) -> bool {
        matches!(self, Self::Succeeds | Self::HostSucceeded)
    }
}
