//! Setting a thread to what it was doing: waiting, acting, or standing above its branches.

use super::Reader;
use super::forest::Forest;
use super::plan::{Begun, Branches, Plan};
use super::stages::Site;
use super::values::clear_unset;
use crate::arena::ArenaId;
use crate::host::ActTicket;
use crate::tree::{self, ActCall, ActEnd, ActState, NodeKind, Sleep, Task, ThreadId, ThreadState};
use crate::value::{EntityId, Value};
use crate::world::FrameId;
use hap_ir::ActId;
use hap_save::format::{self, Activity, Alarm, Phase};
use hap_save::{Loaded, get, require};

impl Reader<'_> {
    pub(super) fn resume(
        &mut self,
        forest: &mut Forest,
        site: Site,
        begun: Begun,
        activity: &Activity,
        plan: &Plan,
    ) -> Loaded {
        let id = site.thread;
        let state = match (activity, begun, &plan.fork) {
            (Activity::Acting(saved), Begun::Act(act), _) => return self.resume_act(forest, id, act, saved),
            (Activity::Forked(needed), _, Some(branches)) => {
                return self.fork(forest, site, branches, *needed);
            }
            (Activity::Asking(prompt), ..) => return self.ask(id, &Value::text(prompt)),
            (Activity::Prompting(prompt), ..) => {
                let prompt = self.value(*prompt)?;
                return self.ask(id, &prompt);
            }
            (Activity::AtMenu(menu), ..) => return self.resume_menu(forest, site, menu),
            (Activity::Directing, ..) => {
                let node = self.builder().push_node(id, NodeKind::Directing);
                forest.forks.insert(site.numbers.0, node);
                ThreadState::Forked
            }
            (Activity::WaitingUntil | Activity::WaitingFor(_), ..) => {
                let untested = if let Activity::WaitingFor(next) = activity { self.cursor(*next) } else { 0 };
                self.tree.watch_wait(id, untested);
                return Ok(());
            }
            (Activity::Restarting(alarm), ..) => ThreadState::Sleeping(Sleep::BeforeRestart, tick_of(*alarm)),
            (Activity::Sleeping(alarm), ..) => ThreadState::Sleeping(Sleep::Wait, tick_of(*alarm)),
            (Activity::WaitingForever, ..) => ThreadState::WaitingForever,
            (Activity::GoingRound, ..) => ThreadState::Ready(Task::TestLoop),
            (Activity::Choosing, ..) => ThreadState::Ready(Task::Choose),
            _ => ThreadState::Ready(Task::Start),
        };
        self.builder().set_state(id, state);
        Ok(())
    }

    fn ask(&mut self, id: ThreadId, prompt: &Value) -> Loaded {
        let is_asking = matches!(prompt, Value::Text(text) if self.builder().set_asking(id, text.clone()));
        require(is_asking, "a thread cannot be asking")
    }

    fn fork(&mut self, forest: &mut Forest, site: Site, branches: &Branches, needed: u32) -> Loaded {
        let (program, block) = (self.program, branches.block);
        self.open_scope(forest, site, block, None)?;
        let running = branches.running(program);
        let needed = program.blocks[block].kind.needed().map_or(running, |_| needed.max(1).min(running));
        let node = self.builder().push_node(site.thread, NodeKind::Fork { needed, running });
        self.builder().set_state(site.thread, ThreadState::Forked);
        forest.forks.insert(site.numbers.0, node);
        forest.added_branches.extend(branches.added.iter().map(|step| (node, *step)));
        Ok(())
    }

    /// For each slot of an act as it is now, the saved one.
    fn slots_of(&mut self, id: ActId, saved: &format::Act) -> Loaded<Vec<Option<usize>>> {
        let (program, old) = (self.program, &get(&self.save.symbols.acts, saved.kind)?.locals);
        let new = &program.acts[id].locals;
        self.budget.spend(new.len().saturating_mul(old.len() + new.len()))?;
        let slot = |(slot, name): (usize, &hap_ir::NameId)| {
            let earlier = new[..slot].iter().filter(|other| *other == name).count();
            (0..old.len()).filter(|at| old[*at] == program.name(*name)).nth(earlier)
        };
        Ok(new.iter().enumerate().map(slot).collect())
    }

    /// Whether an act has its arguments and, once its body has run, all that its handlers can see.
    pub(super) fn has_locals_for(&mut self, id: ActId, saved: &format::Act) -> Loaded<bool> {
        let (parameters, slots) = (&self.program.acts[id].parameters, self.slots_of(id, saved)?);
        let can_do_without = |slot: usize| match parameters.get(slot) {
            Some(parameter) => parameter.has_default,
            None => !matches!(saved.phase, Phase::Performing(_) | Phase::Giving { is_from_host: false, .. }),
        };
        let is_whole = |old: usize| !saved.locals.get(old).is_some_and(|value| self.holds_missing(*value));
        Ok(slots.iter().enumerate().all(|(slot, old)| old.map_or_else(|| can_do_without(slot), is_whole)))
    }

    pub(super) fn act_frame(&mut self, id: ActId, saved: &format::Act) -> Loaded<FrameId> {
        let slots = self.slots_of(id, saved)?;
        let mut locals = self.rearranged(&saved.locals, &slots)?;
        let frame = self.tree.machine.world.frames.add_with(0, &mut locals);
        if let Some(defaults) = self.program.acts[id].defaults.filter(|_| slots.contains(&None)) {
            self.tree.go_to(tree::Site::in_frame(frame));
            _ = self.tree.purely(|tree| tree.vm().run(defaults));
        }
        self.tree.machine.world.frames.locals_mut(frame).iter_mut().for_each(clear_unset);
        Ok(frame)
    }

    /// A bit for each of these resources that the script still has.
    pub(super) fn resources(&self, names: &[format::NameRef]) -> Loaded<u64> {
        names
            .iter()
            .try_fold(0, |bits, name| Ok(bits | self.symbols.resource(*name)?.map_or(0, |bit| 1 << bit)))
    }

    fn resume_act(&mut self, forest: &Forest, id: ThreadId, act: ActId, saved: &format::Act) -> Loaded {
        let (uses, frame) = (self.resources(&saved.uses)?, self.act_frame(act, saved)?);
        let is_its_turn = self.in_turn.contains(&forest.agent.id);
        let state = match saved.phase {
            Phase::Claimed(order) if is_its_turn => {
                self.claims.push((order, id));
                ActState::Claimed(0)
            }
            Phase::Claiming | Phase::Claimed(_) => ActState::Claiming,
            Phase::Blocked => ActState::Blocked(0),
            Phase::Hosted(ticket) if self.program.acts[act].is_extern => ActState::Hosted(ActTicket(ticket)),
            Phase::Hosted(ticket) => {
                let act = &self.program.acts[act];
                let message =
                    format!("`{}` starts again: it is no longer `extern`", self.program.name(act.name));
                self.report.restarted(forest.agent, message, act.span);
                self.cleanup.hosted.push(ActTicket(ticket));
                ActState::Claiming
            }
            Phase::Giving { alarm, value, is_from_host } => {
                let value = self.value(value)?;
                self.builder().set_act_value(id, value);
                let end = if is_from_host { ActEnd::HostSucceeded } else { ActEnd::Succeeds };
                ActState::Performing(end, tick_of(alarm))
            }
            Phase::Performing(alarm) => ActState::Performing(ActEnd::Succeeds, tick_of(alarm)),
            Phase::Failing(alarm) => ActState::Performing(ActEnd::BodyFailed, tick_of(alarm)),
            Phase::HostSucceeded(alarm) => ActState::Performing(ActEnd::HostSucceeded, tick_of(alarm)),
            Phase::HostFailed(alarm) => ActState::Performing(ActEnd::HostFailed, tick_of(alarm)),
        };
        let is_issued = !matches!(saved.phase, Phase::Hosted(ticket) if ticket > self.save.acts_hosted);
        let state = ThreadState::Acting(ActCall { act, frame, uses }, state);
        require(self.builder().set_state(id, state) && is_issued, "an act has the wrong ticket")?;
        if state.holds_resources() {
            self.holders.push((saved.seniority, id));
        }
        Ok(())
    }

    pub(super) fn hand_out_resources(&mut self) -> Loaded {
        let mut holders = std::mem::take(&mut self.holders);
        holders.sort_by_key(|(seniority, id)| (self.tree.forest.thread(*id).agent().index(), *seniority));
        let (mut agent, mut held) = (EntityId::NONE, 0);
        for (_, id) in holders.into_iter().rev() {
            let (own, uses) = (self.tree.forest.thread(id).agent(), self.builder().hold(id));
            held = if own == agent { held } else { 0 };
            require(held & uses == 0, "two acts hold one resource")?;
            (agent, held) = (own, held | uses);
        }
        Ok(())
    }
}

/// A tick that has passed means that the thread is due at once.
fn tick_of(alarm: Alarm) -> u64 {
    if let Alarm::At(tick) = alarm { tick } else { 0 }
}
