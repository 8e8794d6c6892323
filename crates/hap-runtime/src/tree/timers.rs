//! Timers: what is due in later ticks.
//!
//! A timer that is cancelled is not searched for. When it expires, it is found to be unwanted and is dropped.

use super::{Forest, Role, ThreadId, ThreadState};
use crate::arena::ArenaId;
use crate::value::EntityId;
use crate::vm::Machine;
use crate::watches::WatchId;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub(super) struct Timers {
    /// A timer wheel: those that were set fewer than [`NEAR`] ticks ahead, by the remainder of their tick.
    near: Vec<Vec<Timer>>,
    far: BTreeMap<u64, Vec<Timer>>,
    /// How many there are, cancelled ones included.
    len: usize,
    /// The acts, waits, timeouts, restarts and unstarted roots that keep the story from being quiet.
    pub pending: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Timer {
    Thread(ThreadId),
    Timeout(WatchId),
}

const NEAR: u64 = 64;

/// Cancelled timers are swept out when they outnumber the others by this many.
const SLACK: usize = 1024;

impl Timers {
    #[inline(always)]
    pub fn set(&mut self, now: u64, tick: u64, timer: Timer) {
        self.len += 1;
        match self.near.get_mut((tick % NEAR) as usize) {
            Some(timers) if tick - now < NEAR => timers.push(timer),
            _ => self.set_far(tick, timer),
        }
    }

    #[inline(never)]
    fn set_far(&mut self, tick: u64, timer: Timer) {
        self.far.entry(tick).or_default().push(timer);
    }

    fn take(&mut self, tick: u64) -> impl Iterator<Item = Timer> + use<> {
        self.near.resize_with(NEAR as usize, Vec::new);
        let far = self.far.remove(&tick).unwrap_or_default();
        let near = std::mem::take(&mut self.near[(tick % NEAR) as usize]);
        self.len -= far.len() + near.len();
        far.into_iter().chain(near)
    }
}

impl Forest {
    /// Whether anything is under way that a later tick, or the host, will end.
    pub fn has_pending(&self) -> bool {
        self.timers.pending > 0 || self.has_late_event
    }

    /// Puts a thread in a state that has a [`wake_tick`](ThreadState::wake_tick), and sets its timer.
    #[inline(always)]
    pub(super) fn sleep(&mut self, machine: &mut Machine, id: ThreadId, state: ThreadState) {
        self.threads[id].state = state;
        self.set_timer(machine, id, state.wake_tick().unwrap_or(0));
    }

    /// Sets the timer of a thread that is in such a state already.
    #[inline(always)]
    pub(super) fn set_timer(&mut self, machine: &mut Machine, id: ThreadId, tick: u64) {
        let now = machine.world.tick();
        self.timers.pending += 1;
        if tick <= now {
            self.make_due(machine, id);
        } else if self.turn.is_performing && tick == now + 1 {
            // The turn is ending, so the agent's next is the one in that tick.
            self.link_due(id);
        } else {
            self.timers.set(now, tick, Timer::Thread(id));
        }
    }

    /// Hands a thread to its agent, to be dealt with when that agent next settles.
    #[inline(always)]
    fn make_due(&mut self, machine: &mut Machine, id: ThreadId) {
        if !self.link_due(id).is_some() {
            machine.watches.wake(self.threads[id].agent);
        }
    }

    /// Returns the thread that was first in the list.
    #[inline(always)]
    fn link_due(&mut self, id: ThreadId) -> ThreadId {
        let next = std::mem::replace(&mut self.agent_mut(self.threads[id].agent).first_due, id);
        let queues = &mut self.threads[id].queues;
        (queues.is_due, queues.next_due) = (true, next);
        next
    }

    /// Cancels the timer of a thread that has one.
    pub(super) fn cancel_timer(&mut self, id: ThreadId) {
        self.timers.pending -= 1;
        if !std::mem::take(&mut self.threads[id].queues.is_due) {
            return;
        }
        let (agent, next) = (self.threads[id].agent, self.threads[id].queues.next_due);
        let before = self.due_threads(agent).find(|other| self.threads[*other].queues.next_due == id);
        if let Some(before) = before {
            self.threads[before].queues.next_due = next;
        } else if self.agent(agent).first_due == id {
            self.agent_mut(agent).first_due = next;
        }
    }

    pub(super) fn due_threads(&self, agent: EntityId) -> impl Iterator<Item = ThreadId> {
        std::iter::successors(self.agent(agent).first_due.to_option(), |id| {
            self.threads[*id].queues.next_due.to_option()
        })
    }

    /// Starts a tick: each timer that has expired makes its thread due, or its timeout dirty.
    pub fn expire_timers(&mut self, machine: &mut Machine) {
        let tick = machine.world.tick();
        self.has_late_event = false;
        self.timers.take(tick).for_each(|timer| match self.wanted(machine, timer, tick) {
            Some(Timer::Thread(thread)) => {
                self.link_due(thread);
                machine.world.roster.set_awake(self.threads[thread].agent, true);
            }
            Some(Timer::Timeout(watch)) => machine.watches.mark_dirty(watch),
            None => {}
        });
        if self.timers.len > 2 * self.timers.pending + SLACK {
            self.sweep_timers(machine);
        }
    }

    /// The timer with an id that is not stale, unless it has been cancelled.
    #[inline(always)]
    fn wanted(&self, machine: &Machine, timer: Timer, tick: u64) -> Option<Timer> {
        match timer {
            Timer::Thread(id) => {
                let (id, thread) = self.threads.occupant(id)?;
                (thread.state.wake_tick() == Some(tick) && !thread.queues.is_due).then_some(Timer::Thread(id))
            }
            Timer::Timeout(id) => {
                let id = machine.watches.occupant(id)?;
                matches!(self.role(id), Role::Timeout(_, deadline) if deadline == tick)
                    .then_some(Timer::Timeout(id))
            }
        }
    }

    fn sweep_timers(&mut self, machine: &Machine) {
        let Timers { mut near, mut far, pending, .. } = std::mem::take(&mut self.timers);
        let sweep = |tick: u64, timers: &mut Vec<Timer>| {
            timers.retain(|timer| self.wanted(machine, *timer, tick).is_some());
            timers.sort_by_key(|timer| match timer {
                Timer::Thread(id) => (0, id.index()),
                Timer::Timeout(id) => (1, id.index()),
            });
            timers.dedup();
            timers.len()
        };
        let now = machine.world.tick();
        let in_near: usize =
            (now..now + NEAR).map(|tick| sweep(tick, &mut near[(tick % NEAR) as usize])).sum();
        far.retain(|tick, timers| sweep(*tick, timers) > 0);
        let len = in_near + far.values().map(Vec::len).sum::<usize>();
        self.timers = Timers { near, far, len, pending };
    }
}
