//! Nodes: the state of the steps, goals and blocks around a thread.

use super::ThreadId;
use crate::arena::arena_id;
use crate::trace::TraceId;
use crate::value::{GoalId, Value};
use crate::watches::WatchId;
use crate::world::{Choices, FrameId};
use hap_ir::{NameId, Priority, ProductionId, StepId};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

arena_id!(NodeId);

/// Other parts of the runtime can read a node, but only the tree is ever given one to change.
#[derive(Clone, Default)]
pub(crate) struct Node {
    pub kind: NodeKind,
    pub parent: NodeId,
    pub thread: ThreadId,
    /// For a scope or a fork, the step at which its thread stood on entering the block.
    pub step: StepId,
    /// The frame that `step` runs in.
    pub frame: FrameId,
    /// How many nodes are above it.
    pub(super) depth: u32,
    pub(super) first_watch: WatchId,
    /// The first of the threads that hang from it.
    pub first_child: ThreadId,
    /// The priority of all that stands directly below it.
    pub priority: f64,
    /// The two halves of an [`OwnPriority`], which take less room apart.
    own_kind: PriorityKind,
    own_value: f64,
    /// Whether what stands directly below it can take steps.
    pub pause: Pause,
    /// It is a joint goal or a part, or below one.
    pub is_in_scene: bool,
    /// The tick in which its step last started, and how many events its thread had taken by then.
    pub started_at: u64,
    pub events_taken: u32,
}

/// Why the steps below a node stand still. Each reason outweighs those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pause {
    #[default]
    None,
    /// The `on resume` of a production above it is running.
    ForResume,
    /// It is a suspended goal, or below one.
    Suspended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GoalRole {
    Plain,
    /// It is running a joint production.
    Joint,
    /// It is a member's part in a joint goal.
    Part,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum OwnPriority {
    Inherited,
    Relative(f64),
    Absolute(f64),
}

#[derive(Clone, Copy, Default)]
enum PriorityKind {
    #[default]
    Inherited,
    Relative,
    Absolute,
}

#[derive(Clone, Default)]
pub(crate) enum NodeKind {
    /// An annotated step, from when its thread arrives. It becomes a `Goal` while it pursues one.
    #[default]
    Step,
    Goal(Goal),
    /// A block's `defer`s so far. Its demons are the node's watches.
    Scope(SmallVec<[StepId; 4]>),
    /// A block with branches: how many more must succeed, and how many of those that count have not ended.
    Fork {
        needed: u32,
        running: u32,
    },
    /// A menu's step once it has ended its wait, with the trace record of how.
    Answered(TraceId),
    /// A directed step. The member's own thread hangs from it, and stands at the same step.
    Directing,
    /// The top of the thread of an `on resume`.
    Resume,
}

#[derive(Clone)]
pub(crate) struct Goal {
    pub name: NameId,
    pub choices: Choices,
    /// Counts the goals of the story as they start.
    pub serial: u64,
    /// Its production may have added locals to the same frame, so read them with [`arguments`](crate::world::Frames::arguments).
    pub arguments: FrameId,
    /// The running production, and its frame.
    pub production: Option<ProductionId>,
    pub locals: FrameId,
    /// `NONE` until a script asks for the goal as a value.
    pub record: GoalId,
    /// A bit for each of the first choices that has failed and had only one try.
    pub failed: u32,
    pub failures: Option<Box<Failures>>,
    pub has_chosen: bool,
    /// `GoalChoosing` has been raised for the coming choice.
    pub has_announced_choice: bool,
    /// It is among its agent's [`Rivals`](super::rivals::Rivals).
    pub is_rival: bool,
    /// `suspend_goal` has been called on it.
    pub is_held: bool,
    pub is_suspended: bool,
    pub role: GoalRole,
    /// Its running production has an `on resume`.
    pub has_on_resume: bool,
}

/// The failures that a goal's bits cannot hold.
#[derive(Clone, Default)]
pub(crate) struct Failures {
    /// By production and, with `each_match`, by what its `some` clauses bound.
    pub counts: IndexMap<(ProductionId, Value), u64, FxBuildHasher>,
    /// What they bound for the running production.
    pub bindings: Value,
}

impl Node {
    #[inline(always)]
    pub fn own_priority(&self) -> OwnPriority {
        match self.own_kind {
            PriorityKind::Inherited => OwnPriority::Inherited,
            PriorityKind::Relative => OwnPriority::Relative(self.own_value),
            PriorityKind::Absolute => OwnPriority::Absolute(self.own_value),
        }
    }

    /// Also sets what that comes to, below a node of priority `above`.
    #[inline(always)]
    pub(super) fn set_own_priority(&mut self, own: OwnPriority, above: f64) {
        self.priority = own.below(above);
        self.change_own_priority(own);
    }

    /// The caller must hand the change down.
    #[inline(always)]
    pub(super) fn change_own_priority(&mut self, own: OwnPriority) {
        (self.own_kind, self.own_value) = match own {
            OwnPriority::Inherited => (PriorityKind::Inherited, self.own_value),
            OwnPriority::Relative(offset) => (PriorityKind::Relative, offset),
            OwnPriority::Absolute(priority) => (PriorityKind::Absolute, priority),
        };
    }

    #[inline(always)]
    pub(super) fn note_start(&mut self, tick: u64, events_taken: u32) {
        (self.started_at, self.events_taken) = (tick, events_taken);
    }

    #[inline]
    pub fn is_frozen(&self) -> bool {
        self.pause != Pause::None
    }

    #[inline]
    pub fn is_goal(&self) -> bool {
        matches!(self.kind, NodeKind::Goal(_))
    }

    #[inline]
    pub fn goal(&self) -> &Goal {
        let NodeKind::Goal(goal) = &self.kind else { unreachable!("the node is not a goal") };
        goal
    }

    #[inline]
    pub(super) fn goal_mut(&mut self) -> &mut Goal {
        let NodeKind::Goal(goal) = &mut self.kind else { unreachable!("the node is not a goal") };
        goal
    }
}

impl NodeKind {
    /// Takes the latest of a scope's `defer`s.
    #[inline]
    pub(super) fn pop_defer(&mut self) -> Option<StepId> {
        if let Self::Scope(defers) = self { defers.pop() } else { None }
    }
}

impl OwnPriority {
    pub fn new(priority: Priority, value: f64) -> Self {
        if priority.relative { Self::Relative(value) } else { Self::Absolute(value) }
    }

    /// What it comes to below a node of this priority.
    #[inline]
    pub fn below(self, above: f64) -> f64 {
        match self {
            Self::Inherited => above,
            Self::Relative(offset) => (above + offset).clamp(f64::MIN, f64::MAX),
            Self::Absolute(priority) => priority,
        }
    }
}

impl Goal {
    #[inline(always)]
    pub(super) fn has_scene_state(&self) -> bool {
        self.role == GoalRole::Joint || self.has_on_resume
    }

    #[inline]
    pub(super) fn has_failed(&self, choice: u32) -> bool {
        choice < u32::BITS && self.failed & (1 << choice) != 0
    }

    #[inline(always)]
    pub(super) fn failure_count(&self, production: ProductionId, bindings: &Value) -> u64 {
        let Some(failures) = &self.failures else { return 0 };
        failures.counts.get(&(production, bindings.clone())).copied().unwrap_or(0)
    }
}

#[cfg(all(target_pointer_width = "64", not(debug_assertions)))]
const _: () = assert!(size_of::<Node>() == 128);
