//! The forest of active behaviours, as data.
//!
//! A *thread* stands at one step of the program. Above it is a chain of *nodes*, one for each thing around
//! that step which has state: an annotated step, a goal, a block with a `defer` or a demon, or a block with
//! branches. Plain blocks, `if`s and loops have none, as the program itself says what follows them. Branches and
//! demons' bodies are threads that hang from a node. Nothing here recurses, so a forest can be any depth.

mod acts;
mod agenda;
mod choice;
mod conflicts;
mod events;
mod goals;
mod monitors;
mod outcomes;
mod plain_choice;
mod quick_steps;
mod records;
mod rivals;
mod settle;
mod steps;
mod triggers;

pub(crate) use agenda::Agenda;
pub(crate) use choice::{Failures, Trying};
pub(crate) use events::{Letter, Mailbox};
pub(crate) use plain_choice::PlainChoice;
pub(crate) use records::{GoalRecord, GoalRecords, Request};
pub(crate) use rivals::Rivals;
pub(crate) use steps::is_effect_only;

use crate::arena::{EntityId, FrameId, GoalId, NodeId, ThreadId, WatchId};
use crate::entities::Choices;
use crate::error::{Fault, Outcome};
use crate::state::{At, Run, State};
use hap_ir::{ActId, NameId, ProductionId, Program, RootId, StepId};

#[derive(Clone)]
pub(crate) struct Thread {
    pub agent: EntityId,
    pub origin: Origin,
    pub doing: Doing,
    pub step: StepId,
    /// The innermost node above it: `owner`, if it has none of its own.
    pub top: NodeId,
    /// The node that it hangs from; none for a root.
    pub owner: NodeId,
    pub frame: FrameId,
    /// How many threads are above it.
    pub depth: u32,
    /// One of those, spaced as in a skew-binary list, so that any of them is a logarithmic number of moves away.
    pub shortcut: ThreadId,
    /// Its siblings form a ring, in which `order` rises.
    pub previous: ThreadId,
    pub next: ThreadId,
    pub order: u64,
    /// Where in its agent's events a `wait for` begins to look.
    pub place: u64,
    /// Counts the events that it or its branches have taken.
    pub taken: u32,
    /// By what it is doing: the tick that ends it, the next event to test, the host's ticket, or its index among
    /// the claims or the blocked.
    pub until: u64,
    /// The watch of its wait.
    pub watch: WatchId,
    pub act: ActId,
    pub act_frame: FrameId,
    pub uses: u64,
    pub next_holder: ThreadId,
    pub next_due: ThreadId,
    pub is_due: bool,
    pub is_queued: bool,
    /// Whether a demon's thread has ever hung from one of its nodes.
    pub had_demons: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Root,
    Branch,
    /// With the watch of a `when` demon, which may start again when this ends.
    Demon(WatchId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doing {
    /// In the middle of a step, or between two things, or ended.
    Nothing,
    /// Its step is being run.
    Running,

    /// Its next step is to start `step`...
    Ready,
    /// ...to test the loop at `step` again...
    GoingRound,
    /// ...to choose a production for the goal at `top`...
    Choosing,
    /// ...or to claim its act's resources.
    Claiming,

    /// A root that has not yet had its first turn.
    Starting,
    Restarting,
    Sleeping,
    Performing,
    /// Its act's body has failed.
    Failing,
    /// The host has reported on its act.
    HostSucceeded,
    HostFailed,

    Waiting,
    Watching,
    Blocked,
    Claimed,
    Hosted,
    Forked,
    Asking,
}

impl Doing {
    #[inline]
    pub fn can_run(self) -> bool {
        matches!(self, Self::Ready | Self::GoingRound | Self::Choosing | Self::Claiming)
    }

    #[inline]
    pub fn is_timed(self) -> bool {
        use Doing::*;
        matches!(self, Starting | Restarting | Sleeping | Performing | Failing | HostSucceeded | HostFailed)
    }

    #[inline]
    pub fn is_performed(self) -> bool {
        matches!(
            self,
            Self::Performing | Self::Failing | Self::Hosted | Self::HostSucceeded | Self::HostFailed
        )
    }
}

#[derive(Clone)]
pub(crate) struct Node {
    pub kind: Kind,
    pub parent: NodeId,
    pub thread: ThreadId,
    /// For a scope or a fork, the step at which its thread stood on entering the block.
    pub step: StepId,
    /// The frame that `step` runs in.
    pub frame: FrameId,
    /// How many nodes are above it.
    pub depth: u32,
    pub watches: WatchId,
    /// The first of the threads that hang from it.
    pub children: ThreadId,
    pub priority: f64,
    /// The value of its own annotation, and how that counts.
    pub own_priority: f64,
    pub ranking: Ranking,
    /// It is a suspended goal, or below one.
    pub frozen: bool,
    /// The tick in which its step last started, and its thread's `taken` then.
    pub since: u64,
    pub taken: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ranking {
    Inherited,
    Relative,
    Absolute,
}

#[derive(Clone)]
pub(crate) enum Kind {
    /// An annotated step, from when its thread arrives. It becomes a `Goal` while it pursues one.
    Step,
    Goal(Goal),
    /// A block's `defer`s so far. Its demons are the node's watches.
    Scope(Vec<StepId>),
    Fork(Fork),
}

#[derive(Clone)]
pub(crate) struct Goal {
    pub name: NameId,
    pub choices: Choices,
    /// Counts the goals of the story as they start.
    pub serial: u64,
    pub arguments: FrameId,
    /// The running production's index among the choices, and its frame.
    pub chosen: Option<u32>,
    pub locals: FrameId,
    pub record: GoalId,
    /// A bit for each of the first choices that has failed, and had only one try.
    pub failed: u32,
    pub failures: Option<Box<Failures>>,
    pub has_chosen: bool,
    /// `GoalChoosing` has been raised for the coming choice.
    pub announced: bool,
    /// It is among its agent's `rivals`.
    pub is_rival: bool,
    /// By `suspend_goal`.
    pub held: bool,
    pub suspended: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Fork {
    /// How many more branches must succeed.
    pub needed: u32,
    /// How many that count have not ended.
    pub running: u32,
}

impl Node {
    #[inline]
    pub fn is_goal(&self) -> bool {
        matches!(self.kind, Kind::Goal(_))
    }

    #[inline]
    pub fn goal(&self) -> &Goal {
        let Kind::Goal(goal) = &self.kind else { unreachable!("the node is not a goal") };
        goal
    }

    #[inline]
    pub fn goal_mut(&mut self) -> &mut Goal {
        let Kind::Goal(goal) = &mut self.kind else { unreachable!("the node is not a goal") };
        goal
    }

    #[inline]
    pub fn priority_below(&self, above: f64) -> f64 {
        match self.ranking {
            Ranking::Inherited => above,
            Ranking::Relative => (above + self.own_priority).clamp(f64::MIN, f64::MAX),
            Ranking::Absolute => self.own_priority,
        }
    }
}

impl State {
    /// The priority of what stands below a node, and whether it is frozen.
    #[inline]
    pub fn standing(&self, node: NodeId) -> (f64, bool) {
        self.nodes.get(node).map_or((0.0, false), |node| (node.priority, node.frozen))
    }

    /// The priority of a thread's next step.
    #[inline]
    pub fn priority_of(&self, thread: ThreadId) -> f64 {
        self.standing(self.threads[thread].top).0
    }

    /// Where a thread's code runs.
    #[inline]
    pub fn at(&self, id: ThreadId) -> At {
        let thread = &self.threads[id];
        At { frame: thread.frame, node: thread.top, thread: id }
    }

    /// Where the annotations of a node's step are evaluated.
    #[inline]
    pub fn at_step_of(&self, id: NodeId) -> At {
        let node = &self.nodes[id];
        At { frame: node.frame, node: node.parent, thread: node.thread }
    }

    /// Where the annotations of a goal's running production are evaluated.
    #[inline]
    pub fn at_production_of(&self, id: NodeId) -> At {
        let node = &self.nodes[id];
        At { frame: node.goal().locals, node: id, thread: node.thread }
    }

    #[inline]
    pub fn production_of(&self, node: NodeId) -> Option<ProductionId> {
        let goal = self.nodes[node].goal();
        goal.chosen.map(|index| self.members.choices(goal.choices)[index as usize].0)
    }

    /// The goals from a node up.
    pub fn goals_from(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let some = |id: NodeId| id.is_some().then_some(id);
        std::iter::successors(some(node), move |id| some(self.nodes[*id].parent))
            .filter(|id| self.nodes[*id].is_goal())
    }

    #[inline(always)]
    pub fn push_node(&mut self, id: ThreadId, kind: Kind) -> NodeId {
        let Thread { top: parent, step, frame, .. } = self.threads[id];
        let (priority, frozen) = self.standing(parent);
        let node = self.nodes.insert(Node {
            kind,
            parent,
            thread: id,
            step,
            frame,
            depth: self.nodes.get(parent).map_or(0, |parent| parent.depth + 1),
            watches: WatchId::NONE,
            children: ThreadId::NONE,
            priority,
            own_priority: 0.0,
            ranking: Ranking::Inherited,
            frozen,
            since: 0,
            taken: 0,
        });
        self.threads[id].top = node;
        node
    }

    /// Takes away a thread's top node, which has nothing left below it.
    #[inline(always)]
    pub fn pop_node(&mut self, id: ThreadId) {
        let top = self.threads[id].top;
        self.drop_watches(top, |_| true);
        let (node, thread) = (&self.nodes[top], &mut self.threads[id]);
        (thread.top, thread.frame, thread.step) = (node.parent, node.frame, node.step);
        self.nodes.release(top);
    }

    /// A thread that is about to arrive at `step`, behind its siblings.
    pub fn add_thread(
        &mut self,
        agent: EntityId,
        owner: NodeId,
        origin: Origin,
        step: StepId,
        frame: FrameId,
        place: u64,
    ) -> ThreadId {
        let depth = self.nodes.get(owner).map_or(0, |owner| self.threads[owner.thread].depth + 1);
        let id = self.threads.insert(Thread {
            agent,
            origin,
            doing: Doing::Nothing,
            step,
            top: owner,
            owner,
            frame,
            depth,
            shortcut: self.nodes.get(owner).map_or(ThreadId::NONE, |owner| self.shortcut_below(owner.thread)),
            previous: ThreadId::NONE,
            next: ThreadId::NONE,
            order: 0,
            place,
            taken: 0,
            until: 0,
            watch: WatchId::NONE,
            act: ActId(0),
            act_frame: FrameId::NONE,
            uses: 0,
            next_holder: ThreadId::NONE,
            next_due: ThreadId::NONE,
            is_due: false,
            is_queued: false,
            had_demons: false,
        });
        self.join_siblings(id);
        self.tracer.note_thread(id, 0);
        id
    }

    fn shortcut_below(&self, parent: ThreadId) -> ThreadId {
        let near = &self.threads[parent];
        let Some(middle) = self.threads.get(near.shortcut) else { return parent };
        let is_even = |far: &Thread| near.depth - middle.depth == middle.depth - far.depth;
        if self.threads.get(middle.shortcut).is_some_and(is_even) { middle.shortcut } else { parent }
    }

    /// The thread itself, if it is no deeper than that.
    pub fn ancestor_at<'s>(&'s self, mut thread: &'s Thread, depth: u32) -> &'s Thread {
        while thread.depth > depth {
            let far = &self.threads[thread.shortcut];
            thread = if far.depth >= depth { far } else { &self.threads[self.nodes[thread.owner].thread] };
        }
        thread
    }

    /// A root that starts when its agent next settles.
    pub fn add_root(&mut self, program: &Program, agent: EntityId, root: RootId, place: u64) -> ThreadId {
        let root = &program.roots[root];
        let frame = self.new_frame(root.locals.len(), FrameId::NONE);
        let id = self.add_thread(
            agent,
            NodeId::NONE,
            Origin::Root,
            program.blocks[root.body].steps[0],
            frame,
            place,
        );
        self.threads[id].doing = Doing::Starting;
        self.timers.pending += 1;
        self.make_due(id);
        id
    }

    /// Takes away a thread that is doing nothing, and has no nodes left.
    pub fn end_thread(&mut self, id: ThreadId) {
        self.leave_siblings(id);
        let Thread { origin, frame, .. } = self.threads[id];
        if origin != Origin::Branch {
            self.release_frame(frame);
        }
        if let Origin::Demon(watch) = origin
            && watch.is_some()
        {
            self.watches[watch].running = false;
            self.mark_dirty(watch);
        }
        if self.agenda.last == id {
            self.agenda.last = ThreadId::NONE;
        }
        self.threads[id].doing = Doing::Nothing;
        self.threads.release(id);
    }

    fn first_sibling(&mut self, id: ThreadId) -> &mut ThreadId {
        let Thread { owner, agent, .. } = self.threads[id];
        if owner.is_some() { &mut self.nodes[owner].children } else { &mut self.entities[agent].roots }
    }

    fn join_siblings(&mut self, id: ThreadId) {
        let first = *self.first_sibling(id);
        let (previous, next, order) = if first.is_some() {
            let last = self.threads[first].previous;
            self.threads[last].next = id;
            self.threads[first].previous = id;
            (last, first, self.threads[last].order + 1)
        } else {
            *self.first_sibling(id) = id;
            (id, id, 0)
        };
        let thread = &mut self.threads[id];
        (thread.previous, thread.next, thread.order) = (previous, next, order);
    }

    fn leave_siblings(&mut self, id: ThreadId) {
        let Thread { previous, next, .. } = self.threads[id];
        self.threads[previous].next = next;
        self.threads[next].previous = previous;
        let first = self.first_sibling(id);
        if *first == id {
            *first = if next == id { ThreadId::NONE } else { next };
        }
    }

    /// The threads of the ring that starts at `first`.
    pub fn siblings(&self, first: ThreadId) -> impl Iterator<Item = ThreadId> {
        std::iter::successors(first.is_some().then_some(first), move |id| {
            Some(self.threads[*id].next).filter(|next| *next != first)
        })
    }

    /// A thread's own nodes, from the innermost up to and including `last`, if that is one of them.
    pub fn nodes_of(&self, id: ThreadId, last: NodeId) -> impl Iterator<Item = NodeId> {
        let Thread { top, owner, .. } = self.threads[id];
        let own = move |node: NodeId| (node != owner).then_some(node);
        std::iter::successors(own(top), move |node| own(self.nodes[*node].parent).filter(|_| *node != last))
    }

    /// These threads and all that hang from their nodes, in forest order. Nodes above `from` are left out.
    pub fn threads_below(&self, threads: impl Iterator<Item = ThreadId>, from: NodeId) -> Vec<ThreadId> {
        let mut found = Vec::new();
        let mut to_visit: Vec<ThreadId> = threads.collect();
        to_visit.reverse();
        while let Some(thread) = to_visit.pop() {
            found.push(thread);
            let start = to_visit.len();
            to_visit.extend(
                self.nodes_of(thread, from).flat_map(|node| self.siblings(self.nodes[node].children)),
            );
            to_visit[start..].reverse();
        }
        found
    }

    pub fn threads_of(&self, agent: EntityId) -> Vec<ThreadId> {
        self.threads_below(self.siblings(self.entities[agent].roots), NodeId::NONE)
    }

    /// The nodes of these threads, from `from` down, in forest order.
    pub fn nodes_in(&self, threads: &[ThreadId], from: NodeId) -> Vec<NodeId> {
        let mut found = Vec::new();
        for thread in threads {
            let start = found.len();
            found.extend(self.nodes_of(*thread, from));
            found[start..].reverse();
        }
        found
    }
}

impl Run<'_> {
    /// Whether the forests may grow.
    #[inline]
    pub fn allow_growth(&self) -> Outcome<()> {
        let limit = self.state.limits().live_goals;
        if self.state.nodes.live() + self.state.threads.live() < limit {
            return Ok(());
        }
        let message = format!("the story has passed the limit of {limit} live goals, blocks and threads");
        Err(Fault::limit(
            message,
            "live_goals",
            "look for a goal that calls itself without end, or threads that never end",
        ))
    }
}
