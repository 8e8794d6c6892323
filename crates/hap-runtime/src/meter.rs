//! Counting a story's work and checking its values against the limits.

use crate::error::{Fault, Outcome};
use crate::limits::Limits;
use crate::value::{Measure, Value};

/// A unit of work allocates up to about 40 bytes, so a story is weighed well before it holds twice its limit.
const LIMIT_BYTES_PER_WORK: u64 = 64;

#[derive(Clone, Default)]
pub(crate) struct Meter {
    limits: Limits,
    turn: TurnBudget,
    /// The work of the turns that have ended in this tick.
    tick_work: u64,
    /// The work spent on allocating since the story was last weighed.
    allocated: u64,
    /// The running code is to pause once the turn has no more work left than this.
    pause_at: u64,
}

/// What the current turn has used.
#[derive(Clone, Copy, Default)]
pub(crate) struct TurnBudget {
    /// The work that is left.
    pub fuel: u64,
    pub events_emitted: usize,
}

impl Meter {
    pub fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    #[inline]
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    #[inline]
    pub fn budget(&self) -> TurnBudget {
        self.turn
    }

    pub fn set_budget(&mut self, budget: TurnBudget) {
        self.turn = budget;
    }

    #[inline]
    pub fn refuel(&mut self) {
        self.turn = TurnBudget { fuel: self.limits.work, events_emitted: 0 };
    }

    /// Once the tick is over its limit, a turn has no work at all.
    #[inline]
    pub fn begin_turn(&mut self) {
        self.refuel();
        if self.tick_work > self.limits.tick_work {
            self.turn.fuel = 0;
        }
    }

    #[inline]
    pub fn add_turn_to_tick(&mut self) {
        self.tick_work += self.limits.work.saturating_sub(self.turn.fuel);
    }

    pub fn end_tick(&mut self) {
        self.tick_work = 0;
        self.refuel();
    }

    #[inline(always)]
    pub fn spend(&mut self, work: u64) -> Outcome<()> {
        if self.try_spend(work) { Ok(()) } else { Err(self.out_of_work()) }
    }

    /// Spends nothing if there is not enough left.
    #[inline(always)]
    pub fn try_spend(&mut self, work: u64) -> bool {
        self.turn.fuel.checked_sub(work).map(|left| self.turn.fuel = left).is_some()
    }

    /// Spends 1 on a call or a round of a loop, unless there is none left or it is time to pause.
    #[inline(always)]
    pub fn try_go_on(&mut self) -> bool {
        let may_go_on = self.turn.fuel > self.pause_at;
        if may_go_on {
            self.turn.fuel -= 1;
        }
        may_go_on
    }

    /// With 0, code never pauses. Returns the old value.
    #[inline(always)]
    pub fn set_pause_at(&mut self, fuel: u64) -> u64 {
        std::mem::replace(&mut self.pause_at, fuel)
    }

    #[inline(always)]
    pub fn is_time_to_pause(&self) -> bool {
        self.pause_at > 0 && self.turn.fuel <= self.pause_at
    }

    /// Spends work on allocating, unless there is not enough left or the story would have to be weighed.
    #[inline(always)]
    pub fn try_allocate(&mut self, work: u64) -> bool {
        let is_spent =
            self.allocated + work <= self.limits.memory as u64 / LIMIT_BYTES_PER_WORK && self.try_spend(work);
        if is_spent {
            self.allocated += work;
        }
        is_spent
    }

    /// How much work may be done at once, with no chance to weigh the story in between.
    #[inline]
    pub fn room_to_allocate(&self) -> u64 {
        self.turn.fuel.min(self.limits.memory as u64 / LIMIT_BYTES_PER_WORK)
    }

    /// Spends work where no error can be raised. The next [`spend`](Self::spend) raises it.
    #[inline]
    pub fn charge(&mut self, work: u64) {
        self.turn.fuel = self.turn.fuel.saturating_sub(work);
    }

    pub fn refund(&mut self, work: u64) {
        self.turn.fuel += work;
    }

    /// Counts work that allocated, and says whether it is time to weigh the story.
    #[inline]
    pub fn count_allocation(&mut self, work: u64) -> bool {
        self.allocated += work;
        let is_due = self.allocated > self.limits.memory as u64 / LIMIT_BYTES_PER_WORK;
        if is_due {
            self.allocated = 0;
        }
        is_due
    }

    #[cold]
    fn out_of_work(&mut self) -> Fault {
        self.turn.fuel = 0;
        let Limits { work, tick_work, .. } = self.limits;
        if self.tick_work > tick_work {
            let message =
                format!("the turns of this tick have together passed the limit of {tick_work} on work");
            return Fault::limit(
                message,
                "tick_work",
                "look for a crowd in which each looks at all the rest",
            );
        }
        let message = format!("this turn does not end: it has passed the limit of {work} on work");
        Fault::limit(message, "work", "thinking takes no time, so a loop needs a way out, an act or a `wait`")
    }

    #[inline]
    pub fn count_event(&mut self) -> Outcome<()> {
        self.turn.events_emitted += 1;
        let limit = self.limits.events;
        if self.turn.events_emitted <= limit {
            return Ok(());
        }
        std::hint::cold_path();
        let message = format!("this turn has passed the limit of {limit} events");
        Err(Fault::limit(
            message,
            "events",
            "look for a demon or a generator that emits the event that starts it",
        ))
    }

    /// Whether a value of this measure is certainly within the limits.
    #[inline(always)]
    pub fn allows(&self, measure: Measure) -> bool {
        measure.size as usize <= self.limits.value_size
            && usize::from(measure.depth) <= self.limits.value_depth
    }

    /// Checks a value's size and depth.
    #[inline]
    pub fn allow_value(&self, value: &Value) -> Outcome<()> {
        if self.allows(value.measure()) {
            return Ok(());
        }
        self.allow_size(value.measure().size as usize)?;
        self.allow_depth(value, 0)
    }

    #[inline(always)]
    pub fn allow_size(&self, size: usize) -> Outcome<()> {
        if size <= self.limits.value_size { Ok(()) } else { self.too_large() }
    }

    #[cold]
    fn too_large(&self) -> Outcome<()> {
        let limit = self.limits.value_size;
        let message = format!("this value would pass the limit of {limit} items in size");
        Err(Fault::limit(message, "value_size", "look for a text or a list that grows without end"))
    }

    /// Whether a value may stand inside `around` others.
    #[inline]
    pub fn allow_depth(&self, value: &Value, around: usize) -> Outcome<()> {
        let limit = self.limits.value_depth;
        if usize::from(value.measure().depth) + around <= limit || value.true_depth() + around <= limit {
            return Ok(());
        }
        let message = format!("this value would pass the limit of {limit} levels of nesting");
        Err(Fault::limit(message, "value_depth", "keep a flat list in place of one value inside another"))
    }
}
