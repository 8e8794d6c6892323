//! What the agent whose turn it is has yet to do, and the orders in which it does it.

use super::{Doing, Thread};
use crate::arena::{EntityId, NodeId, ThreadId, WatchId};
use crate::state::State;
use crate::watches::Key;
use std::cmp::Ordering;
use std::collections::VecDeque;

/// It is empty between turns, so all agents share one.
#[derive(Clone, Default)]
pub(crate) struct Agenda {
    pub agent: EntityId,
    /// Something may have happened that settling must look at.
    pub unsettled: bool,
    /// The thinking is over, and the claimed acts are being performed.
    pub performing: bool,
    /// The turn has run out of work, in a story that survives errors.
    pub abandoned: bool,
    /// The agent's place in its events when the turn began.
    pub start_place: u64,

    /// Threads that can run, the next first. `last` is kept out of it, as it nearly always runs again.
    pub ready: VecDeque<ThreadId>,
    /// Many threads are being queued, and `ready` is sorted only when they all are.
    batching: bool,
    /// The thread that ran this turn's last step.
    pub last: ThreadId,
    /// In the order claimed. One that has lost its claim stays, but no longer has this index.
    pub claims: Vec<ThreadId>,

    /// Dirty watches, by the part of settling that deals with them.
    pub annotations: Vec<WatchId>,
    pub generators: Vec<WatchId>,
    /// The first in forest order is at the end, if `monitors_sorted`.
    pub monitors: Vec<WatchId>,
    pub monitors_sorted: bool,
    pub priorities: Vec<WatchId>,
    pub demons: Vec<WatchId>,
    /// Watched annotations that went wrong. A monitor may be about to end their goals.
    pub doubtful: Vec<WatchId>,
}

impl State {
    /// Gives a thread its next step.
    #[inline(always)]
    pub fn make_ready(&mut self, id: ThreadId, doing: Doing) {
        self.threads[id].doing = doing;
        if id != self.agenda.last {
            self.enqueue(id);
        }
    }

    /// Queues a thread, if it can run and belongs to the agent whose turn it is.
    #[inline(never)]
    pub fn enqueue(&mut self, id: ThreadId) {
        let Thread { doing, top, is_queued, agent, .. } = self.threads[id];
        if !doing.can_run() || is_queued || self.standing(top).1 || agent != self.agenda.agent {
            return;
        }
        self.threads[id].is_queued = true;
        match self.agenda.ready.back() {
            Some(back) if !self.agenda.batching && self.run_order(id, *back).is_lt() => {
                let at = self.agenda.ready.partition_point(|other| self.run_order(*other, id).is_lt());
                self.agenda.ready.insert(at, id);
            }
            _ => self.agenda.ready.push_back(id),
        }
    }

    /// This must come before any change to the thread's priority or its place in the forest.
    #[inline]
    pub fn dequeue(&mut self, id: ThreadId) {
        if std::mem::take(&mut self.threads[id].is_queued) {
            let at = match self.agenda.batching {
                true => self.agenda.ready.iter().rposition(|other| *other == id).unwrap_or(usize::MAX),
                false => self.agenda.ready.partition_point(|other| self.run_order(*other, id).is_lt()),
            };
            let removed = self.agenda.ready.remove(at);
            debug_assert_eq!(removed, Some(id));
        }
    }

    /// Gives what [`end_batch`](Self::end_batch) needs.
    pub fn start_batch(&mut self) -> bool {
        std::mem::replace(&mut self.agenda.batching, true)
    }

    pub fn end_batch(&mut self, was_batching: bool) {
        self.agenda.batching = was_batching;
        if !was_batching {
            self.sort_ready();
        }
    }

    fn sort_ready(&mut self) {
        let mut ready = std::mem::take(&mut self.agenda.ready);
        self.sort_threads(ready.make_contiguous(), |thread| self.priority_of(thread));
        self.agenda.ready = ready;
    }

    #[inline(always)]
    pub fn next_to_run(&mut self) -> Option<ThreadId> {
        // With no other thread ready and no way to be suspended, there is no need to look at any node.
        if self.agenda.ready.is_empty() && self.entities[self.agenda.agent].rare.is_none() {
            let last = self.agenda.last;
            return self.threads.get(last).filter(|thread| thread.doing.can_run()).map(|_| last);
        }
        self.best_ready()
    }

    fn best_ready(&mut self) -> Option<ThreadId> {
        let last = self.agenda.last;
        if let Some(thread) = self.threads.get(last).filter(|thread| thread.doing.can_run()) {
            let (priority, frozen) = self.standing(thread.top);
            if !frozen && self.agenda.ready.front().is_none_or(|rival| self.priority_of(*rival) <= priority) {
                return Some(last);
            }
            self.enqueue(last);
        }
        let next = self.agenda.ready.pop_front()?;
        self.threads[next].is_queued = false;
        self.prefetch_ready();
        Some(next)
    }

    fn run_order(&self, a: ThreadId, b: ThreadId) -> Ordering {
        let by_priority = self.priority_of(b).partial_cmp(&self.priority_of(a)).unwrap_or(Ordering::Equal);
        by_priority.then_with(|| self.forest_order(a, b))
    }

    #[inline(always)]
    pub fn forest_order(&self, a: ThreadId, b: ThreadId) -> Ordering {
        let (first, second) = (&self.threads[a], &self.threads[b]);
        if first.owner == second.owner { first.order.cmp(&second.order) } else { self.order_of_cousins(a, b) }
    }

    /// Siblings, as very many threads nearly always are, are sorted by keys, without reading each at every comparison.
    pub fn sort_threads(&self, threads: &mut [ThreadId], priority: impl Fn(ThreadId) -> f64) {
        let Some(owner) = threads.get(1).map(|second| self.threads[*second].owner) else { return };
        if threads.len() < 32 || threads.iter().any(|thread| self.threads[*thread].owner != owner) {
            let by_priority = |a, b| priority(b).partial_cmp(&priority(a)).unwrap_or(Ordering::Equal);
            return threads.sort_by(|a, b| by_priority(*a, *b).then_with(|| self.forest_order(*a, *b)));
        }
        let mut keyed: Vec<(f64, u64, ThreadId)> =
            threads.iter().map(|id| (priority(*id), self.threads[*id].order, *id)).collect();
        keyed.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(Ordering::Equal).then(a.1.cmp(&b.1)));
        threads.iter_mut().zip(keyed).for_each(|(thread, (.., id))| *thread = id);
    }

    fn order_of_cousins(&self, a: ThreadId, b: ThreadId) -> Ordering {
        let parent =
            |thread: &Thread| self.nodes.get(thread.owner).map_or(ThreadId::NONE, |owner| owner.thread);
        let (mut a, mut b) = (&self.threads[a], &self.threads[b]);
        let by_depth = a.depth.cmp(&b.depth);
        (a, b) = (self.ancestor_at(a, b.depth), self.ancestor_at(b, a.depth));
        while a.owner != b.owner && parent(a) != parent(b) {
            let above =
                if a.shortcut == b.shortcut { (parent(a), parent(b)) } else { (a.shortcut, b.shortcut) };
            (a, b) = (&self.threads[above.0], &self.threads[above.1]);
        }
        if a.owner == b.owner {
            return a.order.cmp(&b.order).then(by_depth);
        }
        // A block's demons follow all that is inside the block.
        self.nodes[b.owner].depth.cmp(&self.nodes[a.owner].depth)
    }

    /// The forest order of two nodes. The agent itself, which is no node, comes first.
    pub fn node_order(&self, a: NodeId, b: NodeId) -> Ordering {
        match (self.nodes.get(a), self.nodes.get(b)) {
            (Some(a), Some(b)) => self.forest_order(a.thread, b.thread).then(a.depth.cmp(&b.depth)),
            (a, b) => a.is_some().cmp(&b.is_some()),
        }
    }

    /// Moves a thread that is in no queue behind its siblings.
    pub fn move_behind(&mut self, id: ThreadId) {
        if self.agenda.last == id {
            self.agenda.last = ThreadId::NONE;
        }
        if self.threads[id].next == id {
            return;
        }
        self.leave_siblings(id);
        self.join_siblings(id);
        let agent = self.threads[id].agent;
        if self.entities[agent].rare.as_ref().is_some_and(|rare| rare.forest_watched) {
            self.notify(Key::forest(agent));
        }
        if self.threads[id].had_demons {
            self.sort_ready();
            self.agenda.monitors_sorted = false;
        }
    }

    /// Hands all that is left back to the agent, for its next turn.
    #[cold]
    pub fn put_off_agenda(&mut self) {
        while let Some(thread) = self.agenda.ready.pop_front() {
            self.threads[thread].is_queued = false;
        }
        let Agenda { annotations, generators, monitors, priorities, demons, doubtful, .. } = &mut self.agenda;
        let left: Vec<WatchId> = [annotations, generators, monitors, priorities, demons, doubtful]
            .into_iter()
            .flat_map(std::mem::take)
            .collect();
        for watch in left {
            if self.take_dirty(watch) {
                self.mark_dirty(watch);
            }
        }
        self.agenda.last = ThreadId::NONE;
        self.entities[self.agenda.agent].rare().interrupted = true;
    }
}
