//! What the forest keeps about the current turn: whose it is, and which threads are ready to run.

use super::thread::Thread;
use super::{Forest, ThreadId, ThreadState};
use crate::value::EntityId;
use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::collections::VecDeque;

/// It is empty between turns, so all agents share one.
#[derive(Clone, Default)]
pub(super) struct Turn {
    /// The agents that take this turn together, in turn order.
    members: Vec<EntityId>,
    /// The agents that a joint goal has just drawn in, and that have yet to get their seats.
    pub joining: Vec<EntityId>,
    /// The position of each among `members`, if they are more than one.
    seats: FxHashMap<EntityId, u32>,
    /// The moment at which the turn began.
    pub start: u64,
    /// Threads that can run, the next first.
    ready: VecDeque<ThreadId>,
    /// The thread that ran the last step. It nearly always runs again, so it is kept out of `ready`.
    pub last: ThreadId,
    /// It has restarted since, and so has lost its right to go on in a tie.
    pub has_last_restarted: bool,
    /// Many threads are being queued, and `ready` is sorted only when they all are.
    is_batching: bool,
    /// The acts to perform, in the order claimed. One that loses its claim stays, but no longer has this index.
    pub claims: Vec<ThreadId>,
    /// The thinking is over, and the claimed acts are being performed.
    pub is_performing: bool,
    /// The body of the last claimed act has paused, and the act takes this many ticks.
    paused_act: Option<u64>,
    /// The turn has run out of work, in a story that survives errors.
    is_abandoned: bool,
    /// A thread has moved behind its siblings since the scheduler last asked.
    pub has_reordered: bool,
}

impl Forest {
    #[inline]
    pub fn members(&self) -> &[EntityId] {
        &self.turn.members
    }

    #[inline(always)]
    pub fn is_in_turn(&self, agent: EntityId) -> bool {
        self.seat_of(agent).is_some()
    }

    /// Its position among the agents of the turn, if it is one of them.
    #[inline(always)]
    pub(super) fn seat_of(&self, agent: EntityId) -> Option<u32> {
        match self.turn.members[..] {
            [only] => (agent == only).then_some(0),
            [] => None,
            _ => self.seat_in_team(agent),
        }
    }

    #[inline(never)]
    fn seat_in_team(&self, agent: EntityId) -> Option<u32> {
        self.turn.seats.get(&agent).copied()
    }

    #[inline]
    pub fn begin_turn(&mut self) {
        self.turn.start = self.moment;
        self.set_last(ThreadId::NONE);
    }

    /// Begins a turn of one agent.
    #[inline(always)]
    pub(super) fn seat_alone(&mut self, agent: EntityId) {
        self.begin_turn();
        self.turn.members.push(agent);
    }

    #[inline(always)]
    pub(super) fn set_last(&mut self, id: ThreadId) {
        (self.turn.last, self.turn.has_last_restarted) = (id, false);
    }

    /// Adds an agent to the turn, after those that are in it.
    #[inline]
    pub fn join_turn(&mut self, agent: EntityId) {
        self.turn.members.push(agent);
        if self.turn.members.len() > 1 {
            self.seat_last();
        }
    }

    #[inline(never)]
    fn seat_last(&mut self) {
        let Turn { members, seats, .. } = &mut self.turn;
        if members.len() == 2 {
            *seats = FxHashMap::from_iter([(members[0], 0)]);
        }
        seats.extend(members.last().map(|last| (*last, members.len() as u32 - 1)));
    }

    #[inline(always)]
    pub fn has_joiners(&self) -> bool {
        !self.turn.joining.is_empty()
    }

    pub fn take_joiners(&mut self) -> Vec<EntityId> {
        std::mem::take(&mut self.turn.joining)
    }

    /// Puts the turn's agents in order, which must leave any two that were in it before as they were.
    pub fn reseat(&mut self, order: impl Fn(EntityId, EntityId) -> Ordering) {
        let mut members = std::mem::take(&mut self.turn.members);
        members.sort_by(|a, b| order(*a, *b));
        members.into_iter().for_each(|agent| self.join_turn(agent));
    }

    /// Whether an agent needs its next turn for the sake of a scene, or of a conflict that is yet to be decided.
    #[inline]
    pub fn is_needed(&self, agent: EntityId) -> bool {
        self.extras(agent).is_some_and(|extras| extras.rivals.have_changed || !extras.joints.is_empty())
    }

    /// Takes the last member out of a turn that is over.
    #[inline(always)]
    pub fn pop_member(&mut self) -> Option<EntityId> {
        self.turn.members.pop()
    }

    pub(super) fn leave_turn(&mut self, agent: EntityId) {
        self.turn.joining.retain(|other| *other != agent);
        if self.is_in_turn(agent) {
            let others = std::mem::take(&mut self.turn.members).into_iter().filter(|member| *member != agent);
            others.for_each(|member| self.join_turn(member));
        }
    }

    /// Orders two members of the turn.
    pub fn seat_order(&self, a: EntityId, b: EntityId) -> Ordering {
        self.seat_of(a).cmp(&self.seat_of(b))
    }

    #[inline]
    pub fn is_turn_abandoned(&self) -> bool {
        self.turn.is_abandoned
    }

    pub fn set_turn_abandoned(&mut self, is_abandoned: bool) {
        self.turn.is_abandoned = is_abandoned;
    }

    /// The duration of the act whose body has paused, if one has.
    #[inline]
    pub fn paused_act(&self) -> Option<u64> {
        self.turn.paused_act
    }

    pub fn set_paused_act(&mut self, ticks: Option<u64>) {
        self.turn.paused_act = ticks;
    }

    /// The thread in whose act or step any paused code is.
    pub fn paused_thread(&self, is_in_act: bool) -> Option<ThreadId> {
        if is_in_act { self.turn.claims.last().copied() } else { self.turn.last.to_option() }
    }

    /// Whether forest order has changed since the last call.
    pub fn take_reordered(&mut self) -> bool {
        std::mem::take(&mut self.turn.has_reordered)
    }

    /// Gives a thread its next step.
    #[inline(always)]
    pub(super) fn make_ready(&mut self, id: ThreadId, state: ThreadState) {
        self.threads[id].state = state;
        if id != self.turn.last {
            self.enqueue(id);
        }
    }

    /// Queues a thread that can run: for this turn, or else for its agent's next.
    #[inline(never)]
    pub(super) fn enqueue(&mut self, id: ThreadId) {
        let Thread { state, queues, agent, .. } = &self.threads[id];
        if !state.can_run() || queues.is_in_ready || self.is_frozen(id) {
            return;
        }
        // A scene can be ended from outside its team's turn, or by one of its acts.
        if !self.is_in_turn(*agent) || self.turn.is_performing {
            self.extras_mut(*agent).has_unqueued_threads = true;
            return;
        }
        self.threads[id].queues.is_in_ready = true;
        if self.turn.ready.is_empty() || self.turn.is_batching {
            self.turn.ready.push_back(id);
        } else {
            self.insert_in_ready(id);
        }
    }

    #[inline(never)]
    fn insert_in_ready(&mut self, id: ThreadId) {
        match self.turn.ready.back() {
            _ if self.priority_of(id) > self.priority_of(self.turn.ready[0]) => {
                self.turn.ready.push_front(id)
            }
            Some(back) if self.run_order(id, *back).is_lt() => {
                self.turn.ready.insert(self.position_in_ready(id), id)
            }
            _ => self.turn.ready.push_back(id),
        }
    }

    /// This must come before any change to the thread's priority or its position in the forest.
    #[inline(always)]
    pub(super) fn dequeue(&mut self, id: ThreadId) {
        if std::mem::take(&mut self.threads[id].queues.is_in_ready) {
            self.remove_from_ready(id);
        }
    }

    #[inline(never)]
    fn remove_from_ready(&mut self, id: ThreadId) {
        if self.turn.ready.back() == Some(&id) {
            self.turn.ready.pop_back();
            return;
        }
        let index = match self.turn.is_batching {
            true => self.turn.ready.iter().rposition(|other| *other == id).unwrap_or(usize::MAX),
            false => self.position_in_ready(id),
        };
        let removed = self.turn.ready.remove(index);
        debug_assert_eq!(removed, Some(id));
    }

    fn position_in_ready(&self, id: ThreadId) -> usize {
        self.turn.ready.partition_point(|other| self.run_order(*other, id).is_lt())
    }

    #[inline]
    pub(super) fn ready_count(&self) -> usize {
        self.turn.ready.len()
    }

    /// Returns what [`end_batch`](Self::end_batch) needs.
    pub(super) fn start_batch(&mut self) -> bool {
        std::mem::replace(&mut self.turn.is_batching, true)
    }

    pub(super) fn end_batch(&mut self, was_batching: bool) {
        self.turn.is_batching = was_batching;
        if !was_batching {
            self.sort_ready();
        }
    }

    pub(super) fn sort_ready(&mut self) {
        let mut ready = std::mem::take(&mut self.turn.ready);
        self.sort_threads(ready.make_contiguous(), |thread| self.priority_of(thread));
        self.turn.ready = ready;
    }

    /// Takes the ready thread with the highest priority. In a tie, the one that ran last goes on.
    #[inline(always)]
    pub fn next_to_run(&mut self) -> Option<ThreadId> {
        let last = self.turn.last;
        let last_can_run = self.threads.get(last).is_some_and(|thread| thread.state.can_run());
        if self.turn.ready.is_empty() {
            let is_frozen = || self.extras(self.threads[last].agent).is_some() && self.is_frozen(last);
            return (last_can_run && !is_frozen()).then_some(last);
        }
        self.best_ready(last_can_run)
    }

    fn best_ready(&mut self, last_can_run: bool) -> Option<ThreadId> {
        let last = self.turn.last;
        if last_can_run {
            if !self.turn.has_last_restarted
                && !self.is_frozen(last)
                && self.priority_of(self.turn.ready[0]) <= self.priority_of(last)
            {
                return Some(last);
            }
            self.enqueue(last);
        }
        self.turn.ready.pop_front().inspect(|next| self.threads[*next].queues.is_in_ready = false)
    }

    #[inline]
    fn run_order(&self, a: ThreadId, b: ThreadId) -> Ordering {
        let by_priority = self.priority_of(b).partial_cmp(&self.priority_of(a)).unwrap_or(Ordering::Equal);
        by_priority.then_with(|| self.forest_order(a, b))
    }

    #[inline]
    pub(super) fn forget_if_last(&mut self, id: ThreadId) {
        if self.turn.last == id {
            self.turn.last = ThreadId::NONE;
        }
    }

    /// Leaves the ready threads for their agents' next turns.
    #[cold]
    pub fn put_off_ready_threads(&mut self) {
        while let Some(thread) = self.turn.ready.pop_front() {
            self.threads[thread].queues.is_in_ready = false;
        }
        self.turn.last = ThreadId::NONE;
        self.turn.joining.clear();
        for index in 0..self.turn.members.len() {
            self.extras_mut(self.turn.members[index]).has_unqueued_threads = true;
        }
    }

    /// Queues the ready threads that an agent's last turn left, if there are any.
    pub fn queue_leftover_threads(&mut self, agent: EntityId) {
        if self
            .agent_mut(agent)
            .extras
            .as_mut()
            .is_some_and(|extras| std::mem::take(&mut extras.has_unqueued_threads))
        {
            let last = self.turn.last;
            self.threads_of(agent)
                .into_iter()
                .filter(|thread| *thread != last)
                .for_each(|thread| self.enqueue(thread));
        }
    }
}
