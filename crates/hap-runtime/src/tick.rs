//! A tick, and the turns in it.

use crate::arena::{EntityId, ThreadId};
use crate::entities::Rare;
use crate::error::Fault;
use crate::natives::Context;
use crate::state::{At, Run};
use crate::story::Progress;
use crate::watches::Key;

impl Run<'_> {
    pub fn tick(&mut self) -> Progress {
        if let Some(stopped) = self.stopped() {
            return stopped;
        }
        if self.state.turn.is_none() {
            self.begin_tick();
        }
        let mut allowance = self.state.options.work_per_call.map_or(u64::MAX, |work| work.max(1));
        let mut is_resumed = self.agent.is_some();
        while self.agent.is_some() || self.begin_turn() {
            // A turn that has just been loaded tests every watch, which must not use up the call.
            if std::mem::take(&mut is_resumed) {
                self.settle();
            }
            let fuel = self.state.fuel;
            if !self.think(fuel.saturating_sub(allowance)) {
                return self.stopped().unwrap_or(Progress::Unfinished);
            }
            self.end_turn();
            allowance = allowance.saturating_sub(fuel.saturating_sub(self.state.fuel).max(1));
            if self.has_ended() || allowance == 0 {
                return self.stopped().unwrap_or(Progress::Unfinished);
            }
        }
        (self.state.turn, self.state.tick_work) = (None, 0);
        self.refuel();
        self.check_invariants();
        self.state.agenda.abandoned = false;
        self.stopped().unwrap_or_else(|| if self.is_quiet() { Progress::Quiet } else { Progress::Ticked })
    }

    fn stopped(&self) -> Option<Progress> {
        let asking = || self.state.asking.as_ref().map(|(_, prompt)| Progress::Asking(prompt.clone()));
        self.state.ending.clone().map(Progress::Ended).or_else(asking)
    }

    fn begin_tick(&mut self) {
        self.state.tick += 1;
        self.state.turn = Some(0);
        self.state.event_is_late = false;
        self.state.agenda.abandoned = false;
        self.state.update_roster();
        self.state.ring_timers();
        self.state.notify(Key::TIME);
    }

    /// Starts the turn of the next agent that has something to do, if there is one.
    #[inline]
    fn begin_turn(&mut self) -> bool {
        let (from, roster) = (self.state.turn.unwrap_or(0), &self.state.roster);
        let rank = if self.state.options.evaluate_everything {
            (from..roster.order.len()).find(|rank| roster.order[*rank].is_some())
        } else {
            roster.next_awake(from)
        };
        let Some(rank) = rank else { return false };
        let agent = roster.order[rank];
        self.state.prefetch_agent(rank);
        self.state.turn = Some(rank + 1);
        self.agent = agent;
        self.refuel();
        if self.state.tick_work > self.state.limits().tick_work {
            self.state.fuel = 0;
        }
        let agenda = &mut self.state.agenda;
        (agenda.agent, agenda.last, agenda.start_place) = (agent, ThreadId::NONE, 0);
        let data = &self.state.entities[agent];
        let is_stirred = |rare: &Rare| rare.rivals.changed || rare.has_business();
        agenda.unsettled = data.dirty.is_some()
            || data.rare.as_deref().is_some_and(is_stirred)
            || self.state.options.evaluate_everything;
        if data.rare.is_some() || data.libraries_due != 0 {
            self.state.prefetch_rarer_agents(rank);
            self.begin_rarer_turn(agent);
        }
        self.start_with_due();
        true
    }

    #[inline(never)]
    fn begin_rarer_turn(&mut self, agent: EntityId) {
        self.state.agenda.start_place = self.state.delivered(agent);
        self.state.trim_history(agent);
        self.resume_interrupted();
        let due = std::mem::take(&mut self.state.entities[agent].libraries_due);
        for (index, library) in self.linked.libraries.iter().enumerate() {
            if let Some(start_turn) = library.start_turn.filter(|_| due & 1 << index != 0) {
                let this = self.me();
                self.attempt(At::default(), |run| {
                    start_turn(&mut Context { run, this, library: index as u8 })
                });
            }
        }
    }

    /// Queues the running agent's ready threads, if its last turn left some.
    pub fn resume_interrupted(&mut self) {
        if std::mem::take(&mut self.state.entities[self.agent].rare().interrupted) {
            let last = self.state.agenda.last;
            let threads = self.state.threads_of(self.agent);
            threads
                .into_iter()
                .filter(|thread| *thread != last)
                .for_each(|thread| self.state.enqueue(thread));
        }
    }

    /// Settles and runs steps until none is ready. False if the story must pause or stop first.
    #[inline]
    fn think(&mut self, pause_below: u64) -> bool {
        loop {
            if self.state.agenda.unsettled {
                self.settle();
            }
            if self.is_turn_over() {
                return !self.has_ended();
            }
            if self.state.fuel < pause_below {
                return false;
            }
            let Some(thread) = self.state.next_to_run() else { return true };
            self.run_step(thread);
            if self.state.asking.is_some() {
                return false;
            }
        }
    }

    #[inline]
    fn end_turn(&mut self) {
        if self.state.agenda.abandoned && self.agent.is_some() {
            self.state.put_off_agenda();
        }
        self.perform_claims();
        // One agent's runaway must not cost the others their turns.
        if !self.state.agenda.abandoned {
            self.state.tick_work += self.state.limits().work.saturating_sub(self.state.fuel);
        }
        let agent = std::mem::take(&mut self.state.agenda.agent);
        (self.agent, self.state.agenda.abandoned) = (EntityId::NONE, false);
        if agent.is_some() {
            self.state.update_awake(agent);
        }
    }

    fn check_invariants(&mut self) {
        for invariant in &self.program.invariants {
            self.attempt(At::default(), |run| match run.purely(|run| run.holds(invariant.condition))? {
                true => Ok(()),
                false => {
                    let mut broken = Fault::new(format!(
                        "the invariant `{}` does not hold",
                        run.program.name(invariant.name)
                    ));
                    broken.0.invariant = Some(run.program.name(invariant.name).into());
                    Err(broken
                        .help("it must hold after every tick; `--trace` shows what led here")
                        .at(invariant.span))
                }
            });
        }
    }

    pub fn is_quiet(&mut self) -> bool {
        if self.state.timers.pending > 0 || self.state.event_is_late {
            return false;
        }
        let roster = &self.state.roster;
        let mut agents: Vec<EntityId> = if self.state.options.evaluate_everything {
            roster.order.iter().copied().filter(|agent| agent.is_some()).collect()
        } else {
            std::iter::successors(roster.next_awake(0), |rank| roster.next_awake(rank + 1))
                .map(|rank| roster.order[rank])
                .collect()
        };
        agents.extend(
            roster.newcomers.iter().filter(|entity| self.state.is_alive(**entity)).map(|entity| entity.id),
        );
        let is_stirring = agents.into_iter().any(|agent| {
            if self.state.options.evaluate_everything {
                self.dirty_everything(agent);
            }
            self.state.entities[agent].has_business() || self.has_news(agent)
        });
        !is_stirring && !self.state.has_readers(Key::TIME)
    }
}
