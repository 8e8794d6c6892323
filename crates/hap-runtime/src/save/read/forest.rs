//! Building an agent's forest: which threads come back, where they hang, and what starts afresh.

use super::plan::{Fate, Plan};
use super::symbols::Counterpart;
use super::values::clear_unset;
use super::{Loaded, Reader, brief, count};
use crate::arena::{FrameId, NodeId, ThreadId, WatchId};
use crate::forest::{Doing, Origin, Request};
use crate::limits::Limits;
use crate::save::catalogue::Declared;
use crate::save::format::{self, Activity, Stage, TriggerState};
use crate::save::{ChangeKind, LoadError};
use crate::value::{Entity, Value};
use crate::watches::Role;
use hap_ir::{RootId, StepId, TriggerId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;

/// What has been built of one agent's forest so far. Threads are known by their numbers in the save.
pub(super) struct Forest {
    pub agent: Entity,
    /// The places of the saved events that the script no longer has.
    lost_events: Vec<u64>,
    /// The nodes that branches can hang from.
    pub forks: FxHashMap<u32, NodeId>,
    /// By thread and stage, the demons of its blocks.
    pub demons: FxHashMap<(u32, u32, TriggerId), WatchId>,
    /// The frames that the branches of a dropped block shared.
    pub dropped_frames: FxHashMap<u32, (Declared, FrameId)>,
    /// The acts that hold resources, by seniority.
    pub holders: Vec<(u32, ThreadId)>,
    pub added_branches: Vec<(NodeId, StepId)>,
}

impl Forest {
    pub fn place(&self, saved: u64) -> Loaded<u64> {
        Ok(count(saved)? - self.lost_events.partition_point(|lost| *lost < saved) as u64)
    }
}

/// Where a thread hangs.
#[derive(Clone, Copy)]
pub(super) struct Hook {
    pub owner: NodeId,
    pub origin: Origin,
    /// The frame that a branch shares, or that is around a demon's.
    pub frame: FrameId,
}

impl Reader<'_> {
    pub(super) fn plant_forests(&mut self) -> Loaded {
        let (program, save) = (self.program, self.save);
        let mut added_roots = FxHashMap::<u32, Vec<RootId>>::default();
        let mut unplanted: FxHashSet<_> = program.cast.iter().copied().collect();
        for (index, saved) in save.entities.iter().enumerate() {
            let agent =
                self.entities[index].filter(|entity| self.run.state.entities[entity.id].takes_turns());
            let Some(agent) = agent else {
                if let Some(thing) = self.entities[index].filter(|_| !saved.threads.is_empty()) {
                    self.dropped(Some(thing), "it is now a thing, so its goals are gone".into());
                }
                saved.threads.iter().for_each(|thread| self.abort_hosted(&thread.activity));
                continue;
            };
            unplanted.remove(&agent.class);
            if let Entry::Vacant(entry) = added_roots.entry(saved.class) {
                let started = save.symbols.classes[saved.class as usize].roots.iter();
                let started =
                    started.map(|root| self.symbols.declared(*root)).collect::<Loaded<FxHashSet<_>>>()?;
                let is_added = |root: &RootId| !started.contains(&Some(Declared::Root(*root)));
                entry.insert(program.classes[agent.class].roots.iter().copied().filter(is_added).collect());
            }
            self.plant(agent, saved, &added_roots[&saved.class])?;
        }
        for &class in program.cast.iter().filter(|class| unplanted.contains(class)) {
            let added = Entity { id: self.run.linked.classes[class].declared, class, number: 0 };
            if self.run.state.is_alive(added) {
                self.run.plant_forest(added);
            }
        }
        Ok(())
    }

    fn plant(&mut self, agent: Entity, saved: &format::Entity, added_roots: &[RootId]) -> Loaded {
        self.run.agent = agent.id;
        self.run.refuel();
        let mut forest = Forest {
            agent,
            lost_events: self.lost_events(saved),
            forks: FxHashMap::default(),
            demons: FxHashMap::default(),
            dropped_frames: FxHashMap::default(),
            holders: Vec::new(),
            added_branches: Vec::new(),
        };
        let members = self.member_triggers(agent, saved)?;
        let plans = self.plan(agent, &saved.threads)?;
        for ((thread, plan), number) in saved.threads.iter().zip(plans).zip(0..) {
            self.add_thread(&mut forest, &members, number, thread, plan)?;
            self.check_growth()?;
        }
        let place = self.run.state.delivered(agent.id);
        for (fork, step) in std::mem::take(&mut forest.added_branches) {
            let frame = self.run.state.nodes[fork].frame;
            let branch = self.run.state.add_thread(agent.id, fork, Origin::Branch, step, frame, place);
            self.run.arrive(branch, step);
        }
        added_roots.iter().for_each(|root| _ = self.run.state.add_root(self.program, agent.id, *root, place));
        self.hand_out_resources(&mut forest)?;
        self.add_requests(agent, saved)?;
        if let Some(pause) = self.save.pause.as_ref().filter(|_| self.paused_agent() == Some(agent)) {
            self.run.state.agenda.start_place = forest.place(pause.start_place)?;
        }
        self.stir(agent);
        self.check_growth()
    }

    fn check_growth(&self) -> Loaded {
        let state = &*self.run.state;
        let limit = state.limits().live_goals.max(Limits::default().live_goals);
        // The limit is not tested at every node, so a story can be a little past it.
        let is_within = (state.nodes.live() + state.threads.live()) / 2 <= limit;
        if is_within { Ok(()) } else { Err(LoadError::TooLarge("live_goals")) }
    }

    fn lost_events(&self, saved: &format::Entity) -> Vec<u64> {
        let Some(extras) = &saved.extras else { return Vec::new() };
        let is_kept = |event| matches!(event, format::Value::Shared(at) if matches!(self.shared[at as usize], Value::Record(_)));
        let history = extras.history.iter().zip(extras.forgotten..);
        history
            .filter(|((event, _), _)| !is_kept(*event) || self.holds_gone(*event))
            .map(|(_, place)| place)
            .collect()
    }

    /// Sets up the agent's own `when` triggers, and gives their watches.
    fn member_triggers(
        &mut self,
        agent: Entity,
        saved: &format::Entity,
    ) -> Loaded<FxHashMap<TriggerId, WatchId>> {
        self.run.watch_member_triggers(agent);
        let state = &*self.run.state;
        let trigger_of = |id| {
            if let Role::Trigger(trigger, _) = state.watches[id].role { Some((trigger, id)) } else { None }
        };
        let watches: FxHashMap<_, _> =
            state.watches_from(state.entities[agent.id].triggers).filter_map(trigger_of).collect();
        for (trigger, saved) in &saved.triggers {
            if let Some(Declared::Trigger(trigger)) = self.symbols.declared(*trigger)?
                && let Some(watch) = watches.get(&trigger)
            {
                self.restore_trigger(*watch, trigger, *saved);
            }
        }
        Ok(watches)
    }

    pub(super) fn restore_trigger(&mut self, watch: WatchId, trigger: TriggerId, saved: TriggerState) {
        let (trigger, watch) = (&self.program.triggers[trigger], &mut self.run.state.watches[watch]);
        (watch.armed, watch.tick) = (saved.armed || !(trigger.once || trigger.rising), saved.last_started);
    }

    /// Nothing if the place where it hung is gone.
    fn hook(
        &self,
        forest: &Forest,
        members: &FxHashMap<TriggerId, WatchId>,
        thread: &format::Thread,
    ) -> Loaded<Option<Hook>> {
        let state = &*self.run.state;
        let under = |owner: NodeId, origin| Hook { owner, origin, frame: state.nodes[owner].frame };
        let at_top = |origin| Hook { owner: NodeId::NONE, origin, frame: FrameId::NONE };
        Ok(match (thread.origin, self.symbols.declared(thread.stages[0].body)?) {
            (format::Origin::Branch(parent), _) => {
                forest.forks.get(&parent).map(|fork| under(*fork, Origin::Branch))
            }
            (format::Origin::BlockDemon { thread, stage }, Some(Declared::Trigger(id))) => {
                forest.demons.get(&(thread, stage, id)).map(|watch| {
                    let rearmed = if self.program.triggers[id].on.is_none() { *watch } else { WatchId::NONE };
                    under(state.watches[*watch].node, Origin::Demon(rearmed))
                })
            }
            (format::Origin::Root, Some(declared)) if self.is_root_of(forest.agent, declared) => {
                Some(match declared {
                    Declared::Trigger(id) => {
                        at_top(Origin::Demon(members.get(&id).copied().unwrap_or_default()))
                    }
                    _ => at_top(Origin::Root),
                })
            }
            _ => None,
        })
    }

    fn add_thread(
        &mut self,
        forest: &mut Forest,
        members: &FxHashMap<TriggerId, WatchId>,
        number: u32,
        saved: &format::Thread,
        plan: Plan,
    ) -> Loaded {
        let hook = self.hook(forest, members, saved)?;
        let first = plan.stages.first().and_then(|first| Some((first, *first.path.first()?)));
        let (Some(hook), Some((first, step))) = (hook, first) else {
            self.drop_stages(forest, number, saved, hook, 0)?;
            return self.replace_thread(forest, saved, hook, &plan.fate);
        };
        let frame = match hook.origin {
            Origin::Branch => hook.frame,
            _ => self.frame(&first.body, &saved.stages[0], hook.frame)?,
        };
        let state = &mut *self.run.state;
        let id = state.add_thread(
            forest.agent.id,
            hook.owner,
            hook.origin,
            step,
            frame,
            forest.place(saved.place)?,
        );
        state.threads[id].taken = saved.events_taken;
        state.tracer.restore_thread(id, saved.causes);
        if let Origin::Demon(watch) = hook.origin {
            if watch.is_some() {
                state.watches[watch].running = true;
            }
            if let Some(scope) = state.nodes.get(hook.owner) {
                state.threads[scope.thread].had_demons = true;
            }
        }
        if saved.ran_last && self.paused_agent() == Some(forest.agent) {
            self.last = id;
        }
        if matches!(saved.activity, Activity::Starting) && saved.stages.len() == 1 {
            self.set_alarm(id, Doing::Starting, format::Alarm::Due);
            return Ok(());
        }
        self.climb(forest, number, id, saved, plan)
    }

    /// A root goal that has lost its place starts again. Other threads are just dropped.
    fn replace_thread(
        &mut self,
        forest: &Forest,
        saved: &format::Thread,
        hook: Option<Hook>,
        fate: &Fate,
    ) -> Loaded {
        let (agent, stage) = (forest.agent, &saved.stages[0]);
        let old = &self.save.symbols.declarations[stage.body as usize].outline;
        let name = match old.statements.first() {
            Some(only) if old.head.is_empty() => format!("the root goal `{}`", brief(&only.text)),
            _ => format!("`{}`", brief(&old.head)),
        };
        let is_whole = |old: usize| !stage.locals.get(old).is_some_and(|value| self.holds_gone(*value));
        let can_start = |body: &Counterpart| {
            let mut locals = body.outline.locals.iter().zip(&body.slots);
            locals.all(|(local, old)| local.set_by.is_some() || old.is_some_and(is_whole))
        };
        match (hook.map(|hook| hook.origin), self.symbols.declaration(stage.body)?, fate) {
            (Some(Origin::Root), Some(body), Fate::Lost(reason)) if can_start(&body) => {
                let Declared::Root(root) = body.declared else { return Ok(()) };
                let step = self.program.blocks[self.program.roots[root].body].steps[0];
                let (frame, place) =
                    (self.frame(&body, stage, FrameId::NONE)?, self.run.state.delivered(agent.id));
                let id = self.run.state.add_thread(agent.id, NodeId::NONE, Origin::Root, step, frame, place);
                self.set_alarm(id, Doing::Starting, format::Alarm::Due);
                if !matches!(saved.activity, Activity::Starting) {
                    let span = self.program.steps[step].span;
                    self.note(
                        ChangeKind::Restarted,
                        Some(agent),
                        format!("{name} starts again: {reason}"),
                        Some(span),
                    );
                }
            }
            (Some(_), _, Fate::Lost(reason)) => {
                self.dropped(Some(agent), format!("{name} is stopped: {reason}"))
            }
            // What a branch was part of has been reported.
            _ if matches!(saved.origin, format::Origin::Branch(_)) => {}
            (_, Some(_), _) => {
                self.dropped(Some(agent), format!("{name} is stopped: it is no longer in its place"))
            }
            (_, None, _) => self.dropped(Some(agent), format!("{name} is gone")),
        }
        Ok(())
    }

    /// A frame for a body as it is now, with the locals that a stage had.
    pub(super) fn frame(&mut self, body: &Counterpart, stage: &Stage, around: FrameId) -> Loaded<FrameId> {
        let mut locals = self.rearranged(&stage.locals, &body.slots)?;
        locals.iter_mut().for_each(clear_unset);
        let frame = self.run.state.new_frame(locals.len(), around);
        if frame.is_some() {
            self.run.state.frames[frame].locals = locals;
        }
        Ok(frame)
    }

    fn add_requests(&mut self, agent: Entity, saved: &format::Entity) -> Loaded {
        for &(goal, request) in saved.extras.iter().flat_map(|extras| &extras.requests) {
            let goal = self.value(goal)?;
            let Ok(Some(node)) = self.run.node_of(&goal) else { continue };
            let state = &mut *self.run.state;
            if state.threads[state.nodes[node].thread].agent == agent.id {
                let request = match request {
                    format::Request::Succeed => Request::Succeed,
                    format::Request::Fail => Request::Fail,
                    format::Request::Suspend => Request::Suspend,
                    format::Request::Resume => Request::Resume,
                };
                state.entities[agent.id].rare().requests.push((goal, request));
            }
        }
        Ok(())
    }

    /// Sees to it that the agent looks at everything afresh when it next settles.
    fn stir(&mut self, agent: Entity) {
        self.run.dirty_everything(agent.id);
        let state = &mut *self.run.state;
        state.wake_blocked(agent.id);
        let can_run =
            |id: ThreadId| state.threads[id].doing.can_run() && !state.standing(state.threads[id].top).1;
        if state.threads_of(agent.id).into_iter().any(can_run) {
            state.entities[agent.id].rare().interrupted = true;
        }
        if let Some(rare) = &mut state.entities[agent.id].rare {
            rare.rivals.changed = !rare.rivals.is_empty();
        }
        state.wake(agent.id);
    }
}
