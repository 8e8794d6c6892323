//! What saving reads of a forest beyond its threads and nodes, and the operations with which loading builds one.

use super::mailbox::Mailbox;
use super::memory::Memory;
use super::node::Goal;
use super::records::GoalRecord;
use super::scenes::{casting, resuming};
use super::{
    ActState, Cast, Forest, Letter, NodeId, NodeKind, Origin, OwnPriority, Pause, Recollection, Remembered,
    Resumable, Role, ThreadId, ThreadState, Tree, hosting,
};
use crate::host::ActTicket;
use crate::trace::TraceId;
use crate::value::{EntityId, GoalId, Shared, Text, Value};
use crate::vm::GoalRequest;
use crate::watches::WatchId;
use crate::world::FrameId;
use hap_ir::{ProductionId, StepId, TriggerId};

#[derive(Clone, Copy)]
pub(crate) struct Counters {
    pub goals_started: u64,
    pub acts_hosted: u64,
    pub has_late_event: bool,
}

/// What an agent has besides its threads, if it has anything.
pub(crate) struct Belongings<'f> {
    pub mailbox: &'f Mailbox,
    pub memory: &'f Memory,
    pub spent: &'f [TriggerId],
    pub requests: &'f [(Value, GoalRequest)],
    pub has_unqueued_threads: bool,
}

impl Forest {
    pub fn counters(&self) -> Counters {
        Counters {
            goals_started: self.records.started,
            acts_hosted: self.hosting.tickets,
            has_late_event: self.has_late_event,
        }
    }

    pub fn belongings(&self, agent: EntityId) -> Option<Belongings<'_>> {
        self.extras(agent).map(|extras| Belongings {
            mailbox: &extras.mailbox,
            memory: &extras.memory,
            spent: &extras.spent,
            requests: &extras.requests,
            has_unqueued_threads: extras.has_unqueued_threads,
        })
    }

    pub fn resumable(&self, goal: NodeId) -> Option<Resumable> {
        self.scenes.resumables.get(&goal).copied()
    }

    pub fn moment(&self) -> u64 {
        self.moment
    }

    pub fn turn_start(&self) -> u64 {
        self.turn.start
    }

    pub fn ran_last(&self, thread: ThreadId) -> bool {
        self.turn.last == thread
            && !self.turn.has_last_restarted
            && self.is_in_turn(self.threads[thread].agent)
    }

    /// The trace records of a goal's start and of its last choice.
    pub fn goal_links(&self, goal: NodeId) -> (TraceId, TraceId) {
        self.links.of_goal(goal)
    }

    /// The trace records of what started a thread and of its last act.
    pub fn thread_links(&self, thread: ThreadId) -> (TraceId, TraceId) {
        self.links.of_thread(thread)
    }
}

/// Builds the running agent's forest as a save describes it, from each root down, and keeps the queues in step.
pub(crate) struct Builder<'b, 'a>(pub &'b mut Tree<'a>);

impl Builder<'_, '_> {
    pub fn set_counters(&mut self, counters: Counters) {
        let forest = &mut *self.0.forest;
        (forest.records.started, forest.hosting.tickets) = (counters.goals_started, counters.acts_hosted);
        forest.has_late_event |= counters.has_late_event;
    }

    /// Makes the present moment at least this one.
    pub fn advance_to(&mut self, moment: u64) {
        self.0.forest.moment = self.0.forest.moment.max(moment);
    }

    /// `history` has each event's moment, in rising order.
    pub fn set_events(&mut self, agent: EntityId, unread: Vec<Letter>, history: Vec<(u64, Letter)>) {
        let mailbox = &mut self.0.forest.extras_mut(agent).mailbox;
        (mailbox.unread, mailbox.history) = (unread.into(), history.into());
    }

    pub fn post(&mut self, agent: EntityId, letter: Letter) {
        self.0.forest.extras_mut(agent).mailbox.unread.push_back(letter);
    }

    pub fn set_spent(&mut self, agent: EntityId, spent: Vec<TriggerId>) {
        self.0.forest.extras_mut(agent).spent = spent;
    }

    pub fn add_request(&mut self, agent: EntityId, goal: Value, request: GoalRequest) {
        self.0.forest.add_request(agent, goal, request);
    }

    pub fn remember(&mut self, agent: EntityId, key: (Remembered, Value), recollection: Recollection) {
        let now = self.0.machine.world.tick();
        *self.0.forest.extras_mut(agent).memory.entry(key, now) = recollection;
    }

    // Threads.

    pub fn add_thread(
        &mut self,
        owner: NodeId,
        origin: Origin,
        step: StepId,
        frame: FrameId,
        cursor: u64,
    ) -> ThreadId {
        match origin {
            Origin::Demon(watch) => self.0.add_demon_thread(owner, watch, step, frame, cursor),
            Origin::Resume => resuming::add_thread(self.0, owner, step, cursor),
            _ => self.0.forest.add_thread(self.0.machine.agent(), owner, origin, step, frame, cursor),
        }
    }

    /// Takes away a thread that has never been given a state or a node.
    pub fn remove_thread(&mut self, id: ThreadId) {
        self.0.forest.end_thread(self.0.machine, id);
    }

    pub fn set_past(&mut self, id: ThreadId, events_taken: u32, (start, act): (TraceId, TraceId)) {
        self.0.forest.threads[id].events_taken = events_taken;
        self.0.forest.links.set_thread(id, start, act);
    }

    /// Takes away the monitors of a thread's annotated step, which is to start again.
    pub fn restart_step(&mut self, id: ThreadId) {
        let Tree { forest, machine, .. } = &mut *self.0;
        forest.remove_watches(machine, forest.threads[id].top, |role| role != Role::Priority);
    }

    pub fn set_step(&mut self, id: ThreadId, step: StepId) {
        self.0.forest.threads[id].step = step;
    }

    /// Makes a thread look back on no event that has been delivered so far.
    pub fn catch_up(&mut self, id: ThreadId) {
        self.0.advance_cursor(id, self.0.forest.moment);
    }

    /// Sets the state of an idle thread, with its timer if it has one. The caller must also [`hold`](Self::hold) an
    /// act's resources, and give a claim to [`resume_turn`](Self::resume_turn). Returns false if the state's ticket
    /// is taken.
    pub fn set_state(&mut self, id: ThreadId, state: ThreadState) -> bool {
        let Tree { forest, machine, .. } = &mut *self.0;
        forest.threads[id].state = state;
        match state {
            ThreadState::Sleeping(..) | ThreadState::Acting(_, ActState::Performing(..)) => {
                forest.sleep(machine, id, state)
            }
            ThreadState::Acting(call, ActState::Blocked(_)) => forest.block(id, call),
            ThreadState::Acting(call, ActState::Hosted(ticket)) => {
                return hosting::resume(forest, id, call, ticket);
            }
            _ => {}
        }
        true
    }

    /// Returns false if another thread is asking already.
    pub fn set_asking(&mut self, id: ThreadId, prompt: Shared<Text>) -> bool {
        self.0.forest.threads[id].state = ThreadState::Asking;
        self.0.forest.asking.replace((id, prompt)).is_none()
    }

    /// Gives an acting thread its resources, and returns them.
    pub fn hold(&mut self, id: ThreadId) -> u64 {
        let uses = self.0.forest.act_of(id).0.uses;
        self.0.forest.hold(id, uses);
        uses
    }

    pub fn set_act_value(&mut self, id: ThreadId, value: Value) {
        self.0.forest.hosting.set_value(id, value);
    }

    pub fn abort_hosted(&mut self, ticket: ActTicket) {
        self.0.host.abort_act(ticket);
    }

    // Nodes.

    pub fn push_node(&mut self, thread: ThreadId, kind: NodeKind) -> NodeId {
        self.0.forest.push_node(thread, kind)
    }

    pub fn set_started(&mut self, node: NodeId, tick: u64, events_taken: u32) {
        self.0.forest.nodes[node].note_start(tick, events_taken);
    }

    pub fn set_defers(&mut self, scope: NodeId, defers: Vec<StepId>) {
        self.0.forest.nodes[scope].kind = NodeKind::Scope(defers.into());
    }

    pub fn set_priority(&mut self, id: NodeId, own: OwnPriority) {
        let above = self.0.forest.standing(self.0.forest.nodes[id].parent).0;
        self.0.forest.nodes[id].set_own_priority(own, above);
    }

    pub fn add_watch(&mut self, node: NodeId, role: Role) {
        self.0.forest.add_watch(self.0.machine, node, role);
    }

    pub fn set_trigger(&mut self, watch: WatchId, is_armed: bool, last_started: u64) {
        let trigger = self.0.forest.trigger_mut(watch);
        (trigger.is_armed, trigger.last_started) = (is_armed, last_started);
    }

    /// Lets `restore` set the fields of a goal that has just been added, and then enters it in its conflicts.
    pub fn set_goal(
        &mut self,
        id: NodeId,
        (start, choice): (TraceId, TraceId),
        restore: impl FnOnce(&mut Goal),
    ) {
        let has_conflicts = !self.0.conflicts_of(id).is_empty();
        let node = &mut self.0.forest.nodes[id];
        restore(node.goal_mut());
        if node.goal().is_suspended {
            node.pause = Pause::Suspended;
        }
        if has_conflicts || node.goal().is_held || node.goal().is_suspended {
            self.0.forest.add_rival(self.0.machine.agent(), id);
        }
        self.0.forest.links.set_goal(id, start, choice);
    }

    /// Makes this the running production of the goal at a thread's top, and returns that goal.
    pub fn set_production(&mut self, thread: ThreadId, production: ProductionId, locals: FrameId) -> NodeId {
        let thread = &mut self.0.forest.threads[thread];
        thread.frame = locals;
        let goal = self.0.forest.nodes[thread.top].goal_mut();
        (goal.production, goal.locals) = (Some(production), locals);
        thread.top
    }

    // Scenes.

    pub fn set_answered(&mut self, menu: NodeId, cause: TraceId) {
        self.0.forest.nodes[menu].kind = NodeKind::Answered(cause);
    }

    /// Its members get their parts afterwards.
    pub fn make_joint(&mut self, goal: NodeId, cast: Cast, serial: u64) {
        casting::make_joint(self.0, goal, cast, serial);
    }

    pub fn add_part(&mut self, goal: NodeId, thread: ThreadId) -> NodeId {
        casting::add_part(self.0, goal, thread)
    }

    pub fn set_resumable(&mut self, goal: NodeId, resumable: Resumable) {
        let pause = resuming::pause_of(self.0.forest, goal);
        let is_owed = resumable.is_owed && pause == Pause::Suspended;
        resuming::remember(self.0, goal, Resumable { pause, is_owed, ..resumable });
    }

    /// Makes the rest of a production stand still for its `on resume`, with no other effect.
    pub fn pause_for_resume(&mut self, goal: NodeId) {
        let forest = &*self.0.forest;
        let threads = forest.threads_below(std::iter::once(forest.nodes[goal].thread), goal);
        for id in forest.nodes_in(&threads, goal) {
            self.0.forest.nodes[id].pause = self.0.standing_due_to(id).1;
            if let Some(resumable) = self.0.forest.resumable(id) {
                self.set_resumable(id, resumable);
            }
        }
    }

    // Goal records.

    pub fn add_record(&mut self, record: GoalRecord, serial: u64) -> Value {
        let id = self.0.forest.records.add(record, serial);
        self.0.forest.records[id].value()
    }

    pub fn record_mut(&mut self, id: GoalId) -> &mut GoalRecord {
        &mut self.0.forest.records[id]
    }

    pub fn attach_record(&mut self, node: NodeId, id: GoalId) {
        let goal = self.0.forest.nodes[node].goal_mut();
        goal.record = id;
        let record = &mut self.0.forest.records[id];
        (record.node, record.name, record.choices) = (node, goal.name, goal.choices);
    }

    /// A record that no live goal has been attached to can be freed once nothing refers to it.
    pub fn end_if_unattached(&mut self, id: GoalId) {
        let records = &mut self.0.forest.records;
        if !records[id].node.is_some() {
            records.close(id, records[id].priority, records[id].production.clone());
        }
    }

    // Finishing.

    /// Sees to it that an agent looks at everything afresh when it next settles.
    pub fn settle_afresh(&mut self, agent: EntityId, has_unqueued_threads: bool) {
        let Tree { forest, machine, .. } = &mut *self.0;
        forest.dirty_all_watches(machine, agent);
        forest.wake_blocked(agent);
        let can_run = |id: ThreadId| forest.threads[id].state.can_run() && !forest.is_frozen(id);
        if has_unqueued_threads || forest.threads_of(agent).into_iter().any(can_run) {
            forest.extras_mut(agent).has_unqueued_threads = true;
        }
        if let Some(extras) = &mut forest.agent_mut(agent).extras {
            extras.rivals.have_changed = !extras.rivals.is_empty();
        }
        machine.watches.wake(agent);
    }

    /// Puts agents back in a turn that began at the moment `start`, and in which `last` ran the last step.
    pub fn resume_turn(&mut self, agents: &[EntityId], start: u64, claims: Vec<ThreadId>, last: ThreadId) {
        let forest = &mut *self.0.forest;
        for (id, index) in claims.iter().zip(0..) {
            forest.threads[*id].state = ThreadState::Acting(forest.act_of(*id).0, ActState::Claimed(index));
        }
        (forest.turn.start, forest.turn.claims, forest.turn.last) = (start, claims, last);
        agents.iter().for_each(|agent| forest.join_turn(*agent));
        for agent in agents {
            forest.extras_mut(*agent).has_unqueued_threads = true;
            forest.queue_leftover_threads(*agent);
        }
    }
}
