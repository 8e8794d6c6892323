//! The forests of all agents as plain data, and the basic ways to grow, cut and walk them.

use super::faults::Faults;
use super::hosting::Hosting;
use super::mailbox::Mailbox;
use super::matching::Matching;
use super::memory::Memory;
use super::menus::Menus;
use super::node::Node;
use super::records::GoalRecords;
use super::rivals::Rivals;
use super::scenes::Scenes;
use super::shortcuts::PlainChoices;
use super::thread::{Family, Queues, Thread};
use super::timers::Timers;
use super::tracing::TraceLinks;
use super::turn::Turn;
use super::watchers::Watcher;
use super::{NodeId, NodeKind, Origin, OwnPriority, Pause, Site, ThreadId, ThreadState};
use crate::arena::{Arena, ArenaId};
use crate::error::RunError;
use crate::value::{EntityId, Shared, Text, Value};
use crate::vm::{GoalRequest, Machine};
use crate::watches::WatchId;
use crate::world::FrameId;
use hap_ir::{StepId, TriggerId};

#[derive(Clone, Default)]
pub(crate) struct Forest {
    pub(super) threads: Arena<ThreadId, Thread>,
    pub(super) nodes: Arena<NodeId, Node>,
    /// By entity.
    pub(super) agents: Vec<Agent>,
    /// By watch.
    pub(super) watchers: Vec<Watcher>,
    pub(super) records: GoalRecords,
    pub(super) timers: Timers,
    pub(super) turn: Turn,
    /// The present moment, which counts the events that have been delivered and kept for a `wait for`.
    pub(super) moment: u64,
    /// Whether an event of this tick is for an agent that has had its turn, even one that does not listen.
    pub(super) has_late_event: bool,
    /// Whether a watch has ever read anyone's `goals()`.
    pub(super) are_goals_watched: bool,
    /// Whether any goal has ever been asked to end or to stand still.
    pub(super) has_had_requests: bool,
    pub(super) hosting: Hosting,
    pub(super) scenes: Scenes,
    pub(super) menus: Menus,
    /// The tick of the last search for threads that may yet direct, and the earliest of their event cursors.
    pub(super) directing_cursor: Option<(u64, u64)>,
    /// The thread that waits for the player's line or for a menu's answer, and its prompt.
    pub(super) asking: Option<(ThreadId, Shared<Text>)>,
    pub(super) survives_errors: bool,
    pub(super) errors: Vec<RunError>,
    pub faults: Faults,
    pub(super) links: TraceLinks,
    pub(super) plain_choices: PlainChoices,

    // The rest means nothing between steps.
    pub(super) site: Site,
    /// A production's value, on its way up to its step.
    pub(super) returned: Value,
    pub(super) matching: Matching,
}

/// One agent's share of the forest.
#[derive(Clone, Default)]
pub(super) struct Agent {
    pub first_root: ThreadId,
    pub first_due: ThreadId,
    pub first_holder: ThreadId,
    /// The watches of its own `when` demons and generators.
    pub first_trigger: WatchId,
    pub extras: Option<Box<Extras>>,
}

/// What most members of a crowd never need, kept apart so that they stay small.
#[derive(Clone, Default)]
pub(super) struct Extras {
    pub mailbox: Mailbox,
    /// Threads whose acts wait for resources.
    pub blocked: Vec<ThreadId>,
    pub rivals: Rivals,
    /// The joint goals that it leads or is a member of, in the order in which they were chosen.
    pub joints: Vec<NodeId>,
    pub memory: Memory,
    pub requests: Vec<(Value, GoalRequest)>,
    /// Its own `on` triggers that say `once`, and have started.
    pub spent: Vec<TriggerId>,
    /// Some of its threads are ready but in no queue: its last turn was cut short, or it has just been loaded.
    pub has_unqueued_threads: bool,
    /// Whether a watch has ever read its `goals()`.
    pub is_watched: bool,
    /// How many plain turns it has taken since its last event.
    pub restful_turns: u8,
}

impl Extras {
    /// Whether its agent has events, requests or leftover threads.
    #[inline]
    pub fn has_rarer_work(&self) -> bool {
        self.has_unqueued_threads || !self.requests.is_empty() || self.mailbox.has_unread()
    }

    /// Whether its agent has no such work, no act that waits, and nothing that is or could be suspended.
    #[inline]
    pub fn has_nothing_pending(&self) -> bool {
        !self.has_rarer_work()
            && self.blocked.is_empty()
            && self.joints.is_empty()
            && !self.rivals.have_changed
            && self.rivals.is_empty()
    }

    /// Whether its agent could do without it.
    pub fn is_empty(&self) -> bool {
        self.has_nothing_pending()
            && !self.is_watched
            && self.mailbox.history.is_empty()
            && self.mailbox.listeners.is_empty()
            && self.spent.is_empty()
            && self.memory.is_empty()
    }
}

impl Forest {
    pub fn new(survives_errors: bool, sets_aside: bool) -> Self {
        Self { survives_errors, faults: Faults::new(sets_aside), ..Self::default() }
    }

    pub fn take_errors(&mut self) -> Vec<RunError> {
        std::mem::take(&mut self.errors)
    }

    #[inline]
    pub fn thread(&self, id: ThreadId) -> &Thread {
        &self.threads[id]
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }

    /// The number of live nodes and threads.
    #[inline]
    pub fn size(&self) -> usize {
        self.nodes.live_count() + self.threads.live_count()
    }

    /// The prompt, if a thread waits for the player's line.
    #[inline]
    pub fn prompt(&self) -> Option<&str> {
        self.prompt_text().map(|prompt| prompt.as_str())
    }

    /// The same, with its lines.
    #[inline]
    pub fn prompt_text(&self) -> Option<&Shared<Text>> {
        self.asking.as_ref().map(|(_, prompt)| prompt)
    }

    pub(super) fn reset_agent(&mut self, id: EntityId) {
        self.agents.resize_with(self.agents.len().max(id.index() + 1), Agent::default);
        self.agents[id.index()] = Agent::default();
    }

    #[inline(always)]
    pub(super) fn agent(&self, id: EntityId) -> &Agent {
        &self.agents[id.index()]
    }

    #[inline(always)]
    pub(super) fn agent_mut(&mut self, id: EntityId) -> &mut Agent {
        &mut self.agents[id.index()]
    }

    #[inline(always)]
    pub(super) fn extras(&self, id: EntityId) -> Option<&Extras> {
        self.agent(id).extras.as_deref()
    }

    #[inline(always)]
    pub(super) fn extras_mut(&mut self, id: EntityId) -> &mut Extras {
        #[cold]
        fn new() -> Box<Extras> {
            Box::default()
        }
        self.agent_mut(id).extras.get_or_insert_with(new)
    }

    pub(super) fn add_request(&mut self, agent: EntityId, goal: Value, request: GoalRequest) {
        self.has_had_requests = true;
        self.extras_mut(agent).requests.push((goal, request));
    }

    pub(super) fn all_extras(&self) -> impl Iterator<Item = &Extras> {
        self.agents.iter().filter_map(|agent| agent.extras.as_deref())
    }

    /// Whether an agent's next turn is needed for more than its watches and libraries.
    #[inline]
    pub fn has_work(&self, agent: EntityId) -> bool {
        self.agent(agent).first_due.is_some() || self.has_rarer_work(agent)
    }

    /// Whether it has threads that are due, or goals that have been asked to end or to stand still.
    #[inline(always)]
    pub fn has_ends_due(&self, agent: EntityId) -> bool {
        self.agent(agent).first_due.is_some()
            || self.extras(agent).is_some_and(|extras| !extras.requests.is_empty())
    }

    /// Whether an agent has ever had an event, a conflict or an act that had to wait. Most of a crowd have not.
    #[inline]
    pub fn has_extras(&self, agent: EntityId) -> bool {
        self.agent(agent).extras.is_some()
    }

    #[inline]
    pub fn has_rarer_work(&self, agent: EntityId) -> bool {
        self.extras(agent).is_some_and(Extras::has_rarer_work)
    }

    /// The priority of what stands directly below a node, and whether it can take steps.
    #[inline]
    pub fn standing(&self, node: NodeId) -> (f64, Pause) {
        self.nodes.get(node).map_or((0.0, Pause::None), |node| (node.priority, node.pause))
    }

    /// The priority of a thread's next step.
    #[inline]
    pub fn priority_of(&self, thread: ThreadId) -> f64 {
        self.standing(self.threads[thread].top).0
    }

    /// Whether a thread is below a suspended goal, or waits for an `on resume` to end.
    #[inline]
    pub fn is_frozen(&self, thread: ThreadId) -> bool {
        self.standing(self.threads[thread].top).1 != Pause::None
    }

    #[inline]
    pub fn agent_of(&self, node: NodeId) -> EntityId {
        self.threads[self.nodes[node].thread].agent
    }

    /// Where a thread's step runs.
    #[inline]
    pub fn site_of(&self, id: ThreadId) -> Site {
        let thread = &self.threads[id];
        Site { frame: thread.frame, node: thread.top, thread: id }
    }

    /// Where the annotations of a node's step are evaluated.
    #[inline]
    pub fn site_of_step(&self, id: NodeId) -> Site {
        let node = &self.nodes[id];
        Site { frame: node.frame, node: node.parent, thread: node.thread }
    }

    /// Where the annotations of a goal's running production are evaluated.
    #[inline]
    pub fn site_of_production(&self, id: NodeId) -> Site {
        let node = &self.nodes[id];
        Site { frame: node.goal().locals, node: id, thread: node.thread }
    }

    #[inline(always)]
    pub(super) fn push_node(&mut self, id: ThreadId, kind: NodeKind) -> NodeId {
        let (top, node) = self.push_step_node(id);
        node.kind = kind;
        top
    }

    /// The same for a [`NodeKind::Step`]. A node is large, so it is filled in where it lies.
    #[inline(always)]
    pub(super) fn push_step_node(&mut self, id: ThreadId) -> (NodeId, &mut Node) {
        let top = self.nodes.reuse().unwrap_or_else(|| self.nodes.push_default());
        let thread = &mut self.threads[id];
        let parent = std::mem::replace(&mut thread.top, top);
        let inherited = |above: &Node| (above.depth + 1, above.priority, above.pause, above.is_in_scene);
        let inherited = self.nodes.get(parent).map(inherited).unwrap_or_default();
        let node = &mut self.nodes[top];
        (node.depth, node.priority, node.pause, node.is_in_scene) = inherited;
        (node.parent, node.thread, node.step, node.frame) = (parent, id, thread.step, thread.frame);
        node.change_own_priority(OwnPriority::Inherited);
        node.note_start(0, 0);
        debug_assert!(matches!(node.kind, NodeKind::Step) && !node.first_watch.is_some());
        node.first_child = ThreadId::NONE;
        (top, node)
    }

    /// Takes away a thread's top node, which has nothing left below it.
    #[inline(always)]
    pub(super) fn pop_node(&mut self, machine: &mut Machine, id: ThreadId) {
        let thread = &mut self.threads[id];
        let (top, node) = (thread.top, &mut self.nodes[thread.top]);
        (thread.top, thread.frame, thread.step) = (node.parent, node.frame, node.step);
        node.kind = NodeKind::Step;
        self.remove_watches(machine, top, |_| true);
        self.nodes.release(top);
    }

    /// An idle thread that is about to arrive at `step`, behind its siblings.
    #[inline]
    pub(super) fn add_thread(
        &mut self,
        agent: EntityId,
        owner: NodeId,
        origin: Origin,
        step: StepId,
        frame: FrameId,
        cursor: u64,
    ) -> ThreadId {
        let family =
            self.nodes.get(owner).map_or_else(Family::default, |owner| self.family_below(owner.thread));
        let (state, queues) = (ThreadState::Idle, Queues::default());
        let id = self.threads.insert(Thread {
            agent,
            origin,
            state,
            step,
            frame,
            top: owner,
            owner,
            cursor,
            events_taken: 0,
            family,
            queues,
        });
        self.join_siblings(id);
        self.links.forget_thread(id);
        id
    }

    /// Takes away a thread that is idle, and has no nodes left.
    pub(super) fn end_thread(&mut self, machine: &mut Machine, id: ThreadId) {
        self.leave_siblings(id);
        let Thread { origin, frame, .. } = self.threads[id];
        if matches!(origin, Origin::Root | Origin::Demon(_)) {
            machine.world.frames.release(frame);
        }
        if let Origin::Demon(watch) = origin
            && watch.is_some()
        {
            self.trigger_mut(watch).is_running = false;
            machine.watches.mark_dirty(watch);
        }
        self.forget_if_last(id);
        self.threads[id].state = ThreadState::Idle;
        self.threads.release(id);
    }

    /// A node and all above it.
    pub fn nodes_from(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(node.to_option(), |id| self.nodes[*id].parent.to_option())
    }

    /// The goals from a node up, whoever's they are.
    pub fn goals_from(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.nodes_from(node).filter(|id| self.nodes[*id].is_goal())
    }

    /// A thread's own nodes, from the innermost up to and including `last`, if that is one of them.
    pub fn nodes_of(&self, id: ThreadId, last: NodeId) -> impl Iterator<Item = NodeId> {
        let Thread { top, owner, .. } = self.threads[id];
        let own = move |node: NodeId| (node != owner).then_some(node);
        std::iter::successors(own(top), move |node| own(self.nodes[*node].parent).filter(|_| *node != last))
    }

    /// These threads and all that hang from their nodes, in forest order. Nodes above `from` are left out.
    pub(super) fn threads_below(
        &self,
        threads: impl Iterator<Item = ThreadId>,
        from: NodeId,
    ) -> Vec<ThreadId> {
        let mut found = Vec::new();
        let mut to_visit: Vec<ThreadId> = threads.collect();
        to_visit.reverse();
        while let Some(thread) = to_visit.pop() {
            found.push(thread);
            let start = to_visit.len();
            to_visit.extend(
                self.nodes_of(thread, from).flat_map(|node| self.siblings(self.nodes[node].first_child)),
            );
            to_visit[start..].reverse();
        }
        found
    }

    /// An agent's roots and all the threads below them, whoever's they are, in forest order.
    pub fn threads_from_roots(&self, agent: EntityId) -> Vec<ThreadId> {
        self.threads_below(self.siblings(self.agent(agent).first_root), NodeId::NONE)
    }

    /// The threads that take an agent's own steps, in forest order. Those that a scene directs follow its part.
    pub fn threads_of(&self, agent: EntityId) -> Vec<ThreadId> {
        if self.is_in_team(agent) { self.threads_of_member(agent) } else { self.threads_from_roots(agent) }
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
