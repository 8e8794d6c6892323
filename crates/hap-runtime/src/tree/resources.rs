//! Which of an agent's acts hold its resources, and which wait for them.

use super::scenes::holder_against;
use super::{ActCall, ActState, Forest, ThreadId, ThreadState};
use crate::value::EntityId;

impl Forest {
    /// The threads that hold any of an agent's resources, the latest to claim first.
    pub fn holders(&self, agent: EntityId) -> impl Iterator<Item = ThreadId> {
        std::iter::successors(self.agent(agent).first_holder.to_option(), |id| {
            self.threads[*id].queues.next_holder.to_option()
        })
    }

    /// The act of a thread that is acting.
    #[inline]
    pub(super) fn act_of(&self, id: ThreadId) -> (ActCall, ActState) {
        let ThreadState::Acting(call, state) = self.threads[id].state else {
            unreachable!("the thread has no act")
        };
        (call, state)
    }

    pub(super) fn holders_of(&self, agent: EntityId, uses: u64) -> impl Iterator<Item = ThreadId> {
        self.holders(agent).filter(move |holder| self.act_of(*holder).0.uses & uses != 0)
    }

    /// Whether no act holds any of these.
    #[inline(always)]
    pub(super) fn are_free(&self, agent: EntityId, uses: u64) -> bool {
        !self.agent(agent).first_holder.is_some() || self.holders_of(agent, uses).next().is_none()
    }

    /// A holder that keeps a thread from claiming these resources.
    pub(super) fn blocker_of(&self, id: ThreadId, uses: u64) -> Option<ThreadId> {
        let priority = self.priority_of(id);
        self.holders_of(self.threads[id].agent, uses).find(|holder| self.priority_of(*holder) >= priority)
    }

    #[inline(always)]
    pub(super) fn hold(&mut self, id: ThreadId, uses: u64) {
        if uses != 0 {
            let next = std::mem::replace(&mut self.agent_mut(self.threads[id].agent).first_holder, id);
            self.threads[id].queues.next_holder = next;
        }
    }

    /// Resources that are handed straight to a more urgent act wake none of the acts that wait for them.
    #[inline(always)]
    pub(super) fn release(&mut self, id: ThreadId, uses: u64, is_handed_over: bool) {
        if uses == 0 {
            return;
        }
        let (agent, next) = (self.threads[id].agent, self.threads[id].queues.next_holder);
        let mut link = self.agent(agent).first_holder;
        if link == id {
            self.agent_mut(agent).first_holder = next;
        } else {
            while self.threads[link].queues.next_holder != id {
                link = self.threads[link].queues.next_holder;
            }
            self.threads[link].queues.next_holder = next;
        }
        if !is_handed_over {
            self.wake_blocked(agent);
        }
    }

    pub(super) fn block(&mut self, id: ThreadId, call: ActCall) {
        let blocked = &mut self.extras_mut(self.threads[id].agent).blocked;
        let index = blocked.len() as u32;
        blocked.push(id);
        self.threads[id].state = ThreadState::Acting(call, ActState::Blocked(index));
    }

    pub(super) fn unblock(&mut self, agent: EntityId, index: u32) {
        let blocked = &mut self.extras_mut(agent).blocked;
        blocked.swap_remove(index as usize);
        if let Some(&moved) = blocked.get(index as usize) {
            self.threads[moved].state = ThreadState::Acting(self.act_of(moved).0, ActState::Blocked(index));
        }
    }

    /// Makes ready the waiting acts that could now claim. Each is tested again when its turn to run comes.
    #[inline(always)]
    pub(super) fn wake_blocked(&mut self, agent: EntityId) {
        if let Some(count @ 1..) = self.extras(agent).map(|extras| extras.blocked.len()) {
            self.wake_some_blocked(agent, count);
        }
    }

    #[inline(never)]
    fn wake_some_blocked(&mut self, agent: EntityId, count: usize) {
        let mut woken = Vec::new();
        for index in (0..count).rev() {
            let id = self.extras_mut(agent).blocked[index];
            let call = self.act_of(id).0;
            if self.blocker_of(id, call.uses).is_none()
                && !self.is_frozen(id)
                && holder_against(self, id, call.uses).is_none()
            {
                self.unblock(agent, index as u32);
                woken.push((id, call));
            }
        }
        let was_batching = self.start_batch();
        woken
            .into_iter()
            .rev()
            .for_each(|(id, call)| self.make_ready(id, ThreadState::Acting(call, ActState::Claiming)));
        self.end_batch(was_batching);
    }
}
