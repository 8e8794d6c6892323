//! An agent's forest as a whole: planting it, starting its turn, adding roots, and taking it down.

use super::look_back::trim_history;
use super::scenes::casting;
use super::{NodeId, Origin, Role, Site, Sleep, ThreadId, ThreadState, Tree};
use crate::error::{Fault, Outcome};
use crate::limits::STEP_WORK;
use crate::trace::TraceEvent;
use crate::value::{Entity, EntityId, Value};
use crate::vm::{GoalRequest, is_gone};
use crate::watches::WatchId;
use crate::world::FrameId;
use hap_ir::{ClassId, ClassKind, NameId, RootId};

impl Tree<'_> {
    /// Makes the declared entities, and works out all starting values.
    pub fn begin_story(&mut self) {
        self.machine.meter.refuel();
        let program = self.program();
        let cast: Vec<Entity> = program.cast.iter().map(|class| self.add_entity(*class, 0)).collect();
        cast.iter().for_each(|entity| self.plant_forest(*entity));
        self.attempt(Site::default(), |tree| {
            program.globals.iter().try_for_each(|(global, _)| tree.vm().global(global).map(drop))?;
            cast.iter().try_for_each(|entity| tree.vm().initialize_fields(*entity))
        });
        self.carry_out_requests();
    }

    pub fn create(&mut self, of: &Value, given: &[(NameId, Value)]) -> Outcome<Entity> {
        self.machine.allow_effect("create anything")?;
        let &Value::Trait(class) = of else { return Err(of.is_not("what `create` makes", "a trait")) };
        let Some(declared) = self.program().classes.get(class).filter(|class| class.kind == ClassKind::Trait)
        else {
            return Err(Fault::new("`create` makes entities of a trait, and this is not one"));
        };
        let limit = self.machine.meter.limits().entities;
        if self.machine.world.entity_count() >= limit {
            let message = format!("the story has passed the limit of {limit} entities");
            return Err(Fault::limit(
                message,
                "entities",
                "`destroy` those that are done with, or create fewer",
            ));
        }
        self.vm().spend_allocating(
            (declared.fields.len() + declared.triggers.len() + declared.roots.len()) as u64 * 4,
        )?;
        self.allow_growth()?;
        let slots: Vec<usize> =
            given.iter().map(|(name, _)| self.vm().slot_of(class, *name)).collect::<Outcome<_>>()?;
        let number = self.machine.world.count_created(class)?;
        let (entity, tables) = (self.add_entity(class, number), self.tables);
        let given = slots.into_iter().zip(given.iter().map(|(_, value)| value.clone()));
        given.clone().for_each(|(slot, value)| *self.machine.world.assign_field(entity.id, slot) = value);
        self.machine.world.given.remember(entity.id, given);
        self.vm().trace(|_| TraceEvent::Created { entity: tables.entity_name(entity) });
        if let Err(fault) = self.vm().initialize_fields(entity) {
            self.destroy(entity);
            return Err(fault);
        }
        self.plant_forest(entity);
        Ok(entity)
    }

    /// An entity with no starting values and an empty forest.
    pub fn add_entity(&mut self, class: ClassId, number: u32) -> Entity {
        let entity = self.vm().add_entity(class, number);
        self.forest.reset_agent(entity.id);
        entity
    }

    /// Gives an agent its root goals, and watches its `when` triggers.
    pub fn plant_forest(&mut self, entity: Entity) {
        let class = &self.program().classes[entity.class];
        if class.kind != ClassKind::Thing {
            class.roots.iter().for_each(|root| _ = self.add_root(entity.id, *root, 0));
            self.watch_triggers(entity);
        }
    }

    pub fn watch_triggers(&mut self, entity: Entity) {
        let (program, outer) = (self.program(), self.machine.set_agent(entity.id));
        for (trigger, position) in program.classes[entity.class].triggers.iter().zip(0..) {
            if program.triggers[*trigger].on.is_none() {
                self.forest.add_dirty_watch(self.machine, NodeId::NONE, Role::trigger(*trigger, position));
            }
        }
        self.machine.set_agent(outer);
    }

    /// A root that starts when its agent next settles.
    pub fn add_root(&mut self, agent: EntityId, root: RootId, cursor: u64) -> ThreadId {
        let root = &self.program().roots[root];
        let frame = self.machine.world.frames.add(root.locals.len(), FrameId::NONE);
        let step = self.program().blocks[root.body].steps[0];
        let id = self.forest.add_thread(agent, NodeId::NONE, Origin::Root, step, frame, cursor);
        self.forest.sleep(self.machine, id, ThreadState::Sleeping(Sleep::BeforeStart, 0));
        id
    }

    pub(super) fn spawn(&mut self, agent: Entity, root: RootId, locals: &[Value]) -> Outcome<()> {
        self.machine.allow_effect("spawn")?;
        if !self.machine.world.is_alive(agent) {
            return Err(is_gone(self.tables, agent));
        }
        if !self.machine.world.roster.takes_turns(agent.id) {
            let name = self.tables.entity_name(agent);
            return Err(Fault::new(format!("{name} is a thing, and has no forest to spawn in"))
                .help("declare it with `agent`, or emit an event for an agent to act on"));
        }
        self.allow_growth()?;
        self.machine.meter.spend(STEP_WORK)?;
        let cursor = match self.forest.threads.get(self.forest.site.thread) {
            Some(spawner) if spawner.agent == agent.id => spawner.cursor,
            _ if self.forest.is_in_turn(agent.id) => self.forest.turn.start,
            _ => self.forest.moment,
        };
        let thread = self.add_root(agent.id, root, cursor);
        let (frame, step) = (self.forest.threads[thread].frame, self.forest.threads[thread].step);
        self.machine.world.frames.locals_mut(frame)[..locals.len()].clone_from_slice(locals);
        let record = self.vm().trace(|_| TraceEvent::Spawned { step });
        self.forest.links.set_thread(thread, record, 0);
        Ok(())
    }

    /// Does what comes first in the turn of an agent that has a mailbox, feelings or leftover threads.
    #[inline(never)]
    pub fn prepare_turn(&mut self, agent: EntityId) {
        self.machine.set_agent(agent);
        trim_history(self);
        self.forest.queue_leftover_threads(agent);
        self.start_library_turns(agent);
    }

    /// For the running agent.
    #[inline(always)]
    pub(super) fn start_library_turns(&mut self, agent: EntityId) {
        let mut due = self.machine.world.libraries_due(agent);
        self.machine.world.set_libraries_due(agent, 0);
        while due != 0 {
            let library = due.trailing_zeros() as u8;
            if self.attempt(Site::default(), |tree| tree.vm().start_library_turn(library)) == Some(true) {
                self.machine
                    .world
                    .set_libraries_due(agent, self.machine.world.libraries_due(agent) | 1 << library);
            }
            due &= due - 1;
        }
    }

    pub fn destroy(&mut self, entity: Entity) {
        if !self.machine.world.is_alive(entity) {
            return;
        }
        let (agent, site) = (self.machine.set_agent(entity.id), self.go_to(Site::default()));
        if self.forest.is_in_team(entity.id) {
            casting::fail_scenes_of(self, entity.id);
        }
        self.remove_forest(entity.id);
        self.machine.set_agent(if agent == entity.id { EntityId::NONE } else { agent });
        self.go_to(site);

        let triggers: Vec<WatchId> = self.forest.triggers_of(entity.id).collect();
        triggers.into_iter().for_each(|watch| self.forest.remove_watch(self.machine, watch));
        while let Some(watch) = self.machine.watches.pop_dirty(entity.id) {
            self.machine.watches.clean(watch);
        }
        self.forest.leave_turn(entity.id);
        self.forest.faults.forget(entity.id);
        self.machine.tracer.choose(entity.id, false);
        self.forest.reset_agent(entity.id);
        self.vm().remove_entity(entity);
    }

    fn remove_forest(&mut self, agent: EntityId) {
        // A `defer` or an abort may spawn, but a root that has not started has neither.
        while let Some(root) = self.forest.agent(agent).first_root.to_option() {
            // With the list emptied first, no thread has to be looked for in it.
            self.forest.agent_mut(agent).first_due = ThreadId::NONE;
            self.remove_below(root, NodeId::NONE);
            self.forest.end_thread(self.machine, root);
        }
    }

    /// Does what code has asked to be done when it ends. An act's requests of goals wait for the next settling.
    #[inline(always)]
    pub fn carry_out_requests(&mut self) {
        if self.forest.has_had_requests || !self.machine.world.doomed().is_empty() {
            self.carry_out_some_requests();
        }
    }

    #[inline(never)]
    fn carry_out_some_requests(&mut self) {
        self.destroy_doomed();
        while !self.forest.turn.is_performing && !self.machine.has_ended() {
            let has_requests = |agent: &&EntityId| {
                self.forest.extras(**agent).is_some_and(|extras| !extras.requests.is_empty())
            };
            let Some(&agent) = self.forest.members().iter().find(has_requests) else { return };
            for (goal, request) in std::mem::take(&mut self.forest.extras_mut(agent).requests) {
                if let Ok(Some(node)) = self.node_of(&goal) {
                    self.as_agent(agent, |tree| tree.carry_out(node, request));
                }
            }
            self.destroy_doomed();
        }
    }

    #[inline]
    pub(super) fn destroy_doomed(&mut self) {
        while !self.machine.world.doomed().is_empty()
            && !self.machine.has_ended()
            && !self.machine.is_paused()
        {
            self.machine.world.take_doomed().into_iter().for_each(|entity| self.destroy(entity));
        }
    }

    fn carry_out(&mut self, node: NodeId, request: GoalRequest) {
        match request {
            GoalRequest::Suspend | GoalRequest::Resume => {
                self.set_held(node, request == GoalRequest::Suspend)
            }
            GoalRequest::Succeed | GoalRequest::Fail => {
                self.end_on_request(node, request == GoalRequest::Succeed)
            }
        }
    }
}
