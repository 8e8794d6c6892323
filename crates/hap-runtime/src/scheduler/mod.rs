//! The scheduler: ticks and turns, and the order in which things happen within them.
//!
//! A tick gives a turn to each agent that is awake. A turn belongs to one or more agents, and has four stages:
//!
//! 1. What is due ends.
//! 2. The agents [settle](settle): they deliver events, fire monitors, decide conflicts and start demons.
//! 3. The best ready thread takes one step, or if there is none a joint goal resumes. Either way it is back to 2.
//! 4. The acts that were claimed are performed.

mod conflicts;
mod settle;
mod teams;

use crate::error::Fault;
use crate::tree::{NextTurn, Site, Tree, faults, menus, take_plain_turns};
use crate::value::EntityId;
use crate::vm::Ending;
use crate::watches::WatchId;
use settle::DirtyWatches;

/// How far a call of [`Story::tick`](crate::Story::tick) got.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// The tick is over, and more is pending.
    Ticked,
    /// The tick is over, and nothing more will happen unless the host does something.
    Quiet,
    /// The tick has paused at `input(prompt)`. Give [`Story::answer`](crate::Story::answer), and tick again.
    Asking(String),
    /// The tick has paused because the call's allowance of work is used up. Tick again.
    Unfinished,
    Ended(Ending),
}

/// The scheduler's own state. It is empty between turns.
#[derive(Clone, Default)]
pub(crate) struct Schedule {
    /// A turn has begun and not ended.
    is_in_turn: bool,
    /// Something may have happened that settling must look at.
    is_unsettled: bool,
    dirty: DirtyWatches,
}

pub(crate) struct Scheduler<'a> {
    tree: Tree<'a>,
    schedule: &'a mut Schedule,
}

impl Schedule {
    /// The state of a story that has been loaded in the middle of a turn, or else between turns.
    pub fn resumed(is_in_turn: bool) -> Self {
        Self { is_in_turn, is_unsettled: is_in_turn, ..Self::default() }
    }
}

impl<'a> Scheduler<'a> {
    pub fn new(tree: Tree<'a>, schedule: &'a mut Schedule) -> Self {
        Self { tree, schedule }
    }

    /// Plays the next tick, or the rest of one that has paused. After `allowance` work it pauses.
    pub fn tick(&mut self, mut allowance: u64) -> Progress {
        if let Some(stopped) = self.stopped() {
            return stopped;
        }
        if !self.tree.machine.world.roster.is_mid_tick() {
            self.begin_tick();
        }
        if self.tree.machine.is_paused() {
            let fuel = self.fuel();
            self.go_on_with_paused_code(allowance);
            allowance = allowance.saturating_sub(fuel.saturating_sub(self.fuel()));
            if self.tree.machine.is_paused() || self.tree.machine.has_ended() || allowance == 0 {
                return self.stopped().unwrap_or(Progress::Unfinished);
            }
        }
        // A turn that has just been loaded tests every watch, which must not use up the allowance.
        if self.schedule.is_in_turn {
            self.settle_if_needed();
        }
        self.collect_woken();
        loop {
            let mut fuel = self.fuel();
            if !self.schedule.is_in_turn {
                let Tree { tables, machine, forest, host } = &mut self.tree;
                let next = take_plain_turns(tables, machine, forest, *host, &mut allowance);
                match next {
                    NextTurn::None => break,
                    NextTurn::Later => return Progress::Unfinished,
                    NextTurn::Whole(agent) if forest.faults.is_set_aside(agent) => {
                        faults::skip_turn(&mut self.tree, agent);
                        continue;
                    }
                    NextTurn::Whole(agent) if forest.is_in_team(agent) => self.begin_team_turn(agent),
                    NextTurn::Whole(agent) => self.begin_turn(&[agent]),
                    NextTurn::Prepared => {
                        (self.schedule.is_in_turn, self.schedule.is_unsettled) = (true, true);
                        self.tree.end_due_at_start(false);
                    }
                    NextTurn::Performed => {
                        self.schedule.is_in_turn = true;
                        if !self.close_turn() || self.tree.machine.has_ended() || allowance == 0 {
                            return self.stopped().unwrap_or(Progress::Unfinished);
                        }
                        continue;
                    }
                    NextTurn::Rest { agent, thread, has_succeeded } => {
                        self.seat(&[agent]);
                        self.tree.take_over(thread, has_succeeded);
                    }
                }
                fuel = self.fuel();
            }
            self.tree.machine.set_pause_below(fuel.saturating_sub(allowance));
            if !self.think(fuel.saturating_sub(allowance)) || !self.end_turn() {
                return self.stopped().unwrap_or(Progress::Unfinished);
            }
            allowance = allowance.saturating_sub(fuel.saturating_sub(self.fuel()).max(1));
            if self.tree.machine.has_ended() || allowance == 0 {
                return self.stopped().unwrap_or(Progress::Unfinished);
            }
        }
        self.end_tick();
        self.stopped().unwrap_or_else(|| if self.is_quiet() { Progress::Quiet } else { Progress::Ticked })
    }

    /// Runs the code that has paused, if any, to its end or for this much work.
    #[cold]
    pub fn go_on_with_paused_code(&mut self, allowance: u64) {
        self.tree.machine.set_pause_below(self.fuel().saturating_sub(allowance));
        if self.tree.forest.paused_act().is_some() {
            self.end_turn();
        } else if self.tree.machine.is_paused() {
            self.tree.resume_step();
        }
    }

    fn stopped(&self) -> Option<Progress> {
        let asking = || self.tree.forest.prompt().map(|prompt| Progress::Asking(prompt.into()));
        self.tree.machine.ending().cloned().map(Progress::Ended).or_else(asking)
    }

    #[inline]
    fn fuel(&self) -> u64 {
        self.tree.machine.meter.budget().fuel
    }

    fn begin_tick(&mut self) {
        let Tree { machine, forest, .. } = &mut self.tree;
        machine.world.set_tick(machine.world.tick() + 1);
        machine.world.sweep_destroyed();
        machine.world.roster.begin_tick();
        forest.set_turn_abandoned(false);
        forest.expire_timers(machine);
        machine.watches.begin_tick(machine.world.tick());
        if !machine.is_optimised() {
            machine.world.roster.wake_all();
        }
    }

    fn end_tick(&mut self) {
        self.tree.machine.set_agent(EntityId::NONE);
        self.tree.machine.world.roster.end_tick();
        faults::review(&mut self.tree);
        self.tree.machine.meter.end_tick();
        self.check_invariants();
        menus::refresh_all(&mut self.tree);
        self.tree.forest.set_turn_abandoned(false);
    }

    /// Sees to it that each agent which has been woken settles again: soon if this is its turn, else in its next.
    #[inline(always)]
    fn collect_woken(&mut self) {
        let Tree { machine, forest, .. } = &mut self.tree;
        while let Some(agent) = machine.watches.pop_woken() {
            if forest.is_in_turn(agent) {
                self.schedule.is_unsettled = true;
            } else {
                machine.world.roster.set_awake(agent, true);
                self.schedule.is_unsettled |= !machine.world.doomed().is_empty();
            }
        }
    }

    /// Starts a turn that these agents take together, as though they had one forest with their roots in this order.
    #[inline(always)]
    fn begin_turn(&mut self, agents: &[EntityId]) {
        self.tree.machine.meter.begin_turn();
        self.tree.machine.tracer.begin_turn(agents);
        self.seat(agents);
        for &agent in agents {
            let Tree { machine, forest, .. } = &self.tree;
            self.schedule.is_unsettled |= machine.watches.has_dirty(agent);
            if forest.has_extras(agent) || machine.world.libraries_due(agent) != 0 {
                self.schedule.is_unsettled |=
                    forest.has_rarer_work(agent) || forest.have_rivals_changed(agent);
                self.tree.prepare_turn(agent);
            }
        }
        self.tree.end_due_at_start(!self.schedule.is_unsettled);
    }

    #[inline(always)]
    fn seat(&mut self, agents: &[EntityId]) {
        let Tree { machine, forest, .. } = &mut self.tree;
        forest.begin_turn();
        agents.iter().for_each(|agent| forest.join_turn(*agent));
        (self.schedule.is_in_turn, self.schedule.is_unsettled) = (true, !machine.is_optimised());
    }

    /// Settles and runs steps until no thread is ready. Returns false if the story must pause or stop first.
    #[inline]
    fn think(&mut self, pause_below: u64) -> bool {
        loop {
            self.settle_if_needed();
            if self.is_turn_over() {
                self.put_off_the_rest();
                return !self.tree.machine.has_ended();
            }
            if self.fuel() < pause_below {
                return false;
            }
            match self.tree.forest.next_to_run() {
                Some(thread) => self.tree.run_step(thread, pause_below),
                None if self.tree.forest.has_joint_goals() && self.resume_a_scene() => {}
                None => return true,
            }
            if self.tree.forest.prompt().is_some() || self.tree.machine.is_paused() {
                return false;
            }
        }
    }

    #[inline(always)]
    fn settle_if_needed(&mut self) {
        self.collect_woken();
        if self.schedule.is_unsettled {
            self.settle();
        }
    }

    #[inline]
    fn is_turn_over(&self) -> bool {
        self.tree.machine.has_ended()
            || self.tree.forest.is_turn_abandoned()
            || self.tree.forest.members().is_empty()
    }

    /// Returns false if the body of an act has paused first.
    #[inline(always)]
    fn end_turn(&mut self) -> bool {
        self.tree.perform_claims();
        self.close_turn()
    }

    /// The same, once the acts have been performed.
    #[inline(always)]
    fn close_turn(&mut self) -> bool {
        if self.tree.machine.is_paused() {
            return false;
        }
        let Tree { machine, forest, .. } = &mut self.tree;
        // One agent's runaway must not cost the others their turns.
        if !forest.is_turn_abandoned() {
            machine.meter.add_turn_to_tick();
        }
        forest.set_turn_abandoned(false);
        machine.set_agent(EntityId::NONE);
        machine.tracer.end_turn();
        self.schedule.is_in_turn = false;
        // This turn's own agents are awake already, and stay so if they have work left.
        self.collect_woken();
        let Tree { machine, forest, .. } = &mut self.tree;
        while let Some(agent) = forest.pop_member() {
            let has_work = forest.has_work(agent)
                || forest.is_needed(agent)
                || machine.watches.has_dirty(agent)
                || machine.world.libraries_due(agent) != 0;
            if !has_work {
                machine.world.roster.set_awake(agent, false);
            }
        }
        true
    }

    /// Hands all that is left of a turn that was cut short back to its agents, for their next.
    #[cold]
    fn put_off_the_rest(&mut self) {
        self.tree.forest.put_off_ready_threads();
        for watch in self.schedule.dirty.take_all() {
            if self.tree.machine.watches.clean(watch) {
                self.tree.machine.watches.mark_dirty(watch);
            }
        }
    }

    fn check_invariants(&mut self) {
        let program = &self.tree.tables.program;
        for invariant in &program.invariants {
            self.tree.attempt(Site::default(), |tree| {
                if tree.vm().purely(|vm| vm.holds(invariant.condition))? {
                    return Ok(());
                }
                let name = program.name(invariant.name);
                let mut broken = Fault::new(format!("the invariant `{name}` does not hold"));
                broken.0.invariant = Some(name.into());
                Err(broken
                    .help("it must hold after every tick; `--trace` shows what led here")
                    .at(invariant.span))
            });
        }
    }

    /// Between ticks: whether nothing more will happen unless the host does something.
    pub fn is_quiet(&mut self) -> bool {
        if self.tree.forest.has_pending() {
            return false;
        }
        self.collect_woken();
        if !self.tree.machine.is_optimised() {
            self.tree.machine.world.roster.wake_all();
        }
        let awake: Vec<EntityId> = self.tree.machine.world.roster.awake().collect();
        let would_act = awake.into_iter().any(|agent| self.would_act(agent));
        self.tree.machine.set_agent(EntityId::NONE);
        !would_act && !self.tree.machine.watches.depend_on_time()
    }

    fn would_act(&mut self, agent: EntityId) -> bool {
        if self.tree.forest.faults.is_set_aside(agent) {
            return false;
        }
        if !self.tree.machine.is_optimised() {
            self.tree.forest.dirty_all_watches(self.tree.machine, agent);
        }
        let dirty: Vec<WatchId> = self.tree.machine.watches.dirty_of(agent).collect();
        self.tree.forest.has_work(agent)
            || dirty.into_iter().any(|watch| self.tree.would_react(watch))
            || self.tree.forest.is_needed(agent) && conflicts::would_change(&self.tree, agent)
    }
}
