//! What is due in later ticks.

use crate::arena::{ThreadId, WatchId};
use crate::forest::Doing;
use crate::state::State;
use crate::value::Value;
use crate::watches::Role;
use std::collections::BTreeMap;

/// A timer is not looked for when it is cancelled: it rings, finds that nobody wants it, and is dropped.
#[derive(Clone, Default)]
pub(crate) struct Timers {
    by_tick: BTreeMap<u64, Vec<Timer>>,
    set: usize,
    /// The acts, waits, timeouts, restarts and unstarted roots that keep the story from being quiet.
    pub pending: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Timer {
    Thread(ThreadId),
    Timeout(WatchId),
}

impl State {
    /// Puts a thread to sleep until the start of its agent's turn in a later tick.
    #[inline(always)]
    pub fn sleep_until(&mut self, id: ThreadId, doing: Doing, tick: u64) {
        let thread = &mut self.threads[id];
        thread.doing = doing;
        thread.until = tick;
        self.timers.pending += 1;
        if self.agenda.performing && tick == self.tick + 1 {
            self.make_due(id);
        } else {
            self.set_timer(tick, Timer::Thread(id));
        }
    }

    pub fn set_timer(&mut self, tick: u64, timer: Timer) {
        self.timers.by_tick.entry(tick).or_default().push(timer);
        self.timers.set += 1;
    }

    /// Hands a thread to its agent, to be dealt with when that agent next settles.
    #[inline(always)]
    pub fn make_due(&mut self, id: ThreadId) {
        let thread = &mut self.threads[id];
        let agent = thread.agent;
        thread.is_due = true;
        thread.next_due = std::mem::replace(&mut self.entities[agent].due, id);
        self.wake(agent);
    }

    pub fn ring_timers(&mut self) {
        let ringing = self.timers.by_tick.remove(&self.tick).unwrap_or_default();
        self.timers.set -= ringing.len();
        for timer in ringing {
            match timer {
                _ if !self.is_wanted(timer, self.tick) => {}
                Timer::Thread(thread) => {
                    self.make_due(thread);
                    // Here the reads of many agents overlap; in their turns each would wait for memory alone.
                    let fields = &self.entities[self.threads[thread].agent].fields;
                    std::hint::black_box(fields.last().map(Value::is_nil));
                }
                Timer::Timeout(watch) => self.mark_dirty(watch),
            }
        }
        if self.timers.set > 2 * self.timers.pending + 1024 {
            self.drop_cancelled_timers();
        }
    }

    fn is_wanted(&self, timer: Timer, tick: u64) -> bool {
        match timer {
            Timer::Thread(id) => {
                let thread = &self.threads[id];
                thread.doing.is_timed() && thread.until == tick && !thread.is_due
            }
            Timer::Timeout(id) => {
                let watch = &self.watches[id];
                matches!(watch.role, Role::Timeout | Role::ProductionTimeout) && watch.tick == tick
            }
        }
    }

    fn drop_cancelled_timers(&mut self) {
        let mut by_tick = std::mem::take(&mut self.timers.by_tick);
        by_tick.retain(|tick, timers| {
            timers.retain(|timer| self.is_wanted(*timer, *tick));
            timers.sort();
            timers.dedup();
            !timers.is_empty()
        });
        self.timers.set = by_tick.values().map(Vec::len).sum();
        self.timers.by_tick = by_tick;
    }
}
