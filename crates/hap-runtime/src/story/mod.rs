//! A running story, as its host sees it.

mod acts;
mod faults;
mod inspect;
mod linked;
mod menus;
mod observers;
mod senses;

pub use acts::HostedAct;
pub use inspect::Stall;
pub use linked::Linked;
pub use menus::{Menu, MenuOption};
pub use observers::{ObserverId, Subject};

use crate::error::{Fault, Outcome, RunError};
use crate::host::{Host, NoHost};
use crate::save::{self, Change, LoadFailure, SaveFile};
use crate::scheduler::{Progress, Scheduler};
use crate::state::{Options, State};
use crate::trace::Record;
use crate::tree::Tree;
use crate::value::{Entity, Shared, Text, Value};
use crate::vm::{Ending, Printer};
use hap_ir::{ClassId, GlobalId, NameId, Program};
use observers::Observers;
use std::sync::Arc;

#[derive(Clone)]
pub struct Story {
    linked: Arc<Linked>,
    state: Box<State>,
    observers: Observers,
}

impl SaveFile {
    /// Goes on from it in a script, however little of the story is left there. The seed is the save's.
    pub fn load(
        &self,
        linked: Arc<Linked>,
        options: Options,
        host: &mut dyn Host,
    ) -> Result<(Story, Vec<Change>), LoadFailure> {
        let (state, changes) = self.restore(&linked.executable, options, host)?;
        let mut story = Story::with_state(linked, state);
        story.abort_acts_if_ended(host);
        Ok((story, changes))
    }
}

impl Story {
    /// Works out the starting values. An error among them is the story's [`ending`](Self::ending).
    pub fn new(linked: Arc<Linked>, options: Options, host: &mut dyn Host) -> Self {
        let mut story = Self::with_state(linked.clone(), Box::new(State::new(&linked.executable, options)));
        story.tree(host).begin_story();
        story
    }

    /// A story that is only for [`evaluate`](Self::evaluate). A starting value is worked out if that reads it.
    pub fn unstarted(linked: Arc<Linked>) -> Self {
        let state = Box::new(State::new(&linked.executable, Options::default()));
        let mut story = Self::with_state(linked.clone(), state);
        for &class in &linked.program().cast {
            story.tree(&mut NoHost).add_entity(class, 0);
        }
        story
    }

    fn with_state(linked: Arc<Linked>, state: Box<State>) -> Self {
        Self { linked, state, observers: Observers::default() }
    }

    /// Plays the next tick, or the rest of one that has paused.
    pub fn tick(&mut self, host: &mut dyn Host) -> Progress {
        let allowance = self.state.options.work_per_call.map_or(u64::MAX, |work| work.max(1));
        self.tick_within(allowance, host)
    }

    /// The same, with this allowance of work in place of `work_per_call`.
    pub fn tick_within(&mut self, allowance: u64, host: &mut dyn Host) -> Progress {
        if !self.program().externs.is_empty() && !self.is_mid_tick() {
            self.tree(host).vm().prepare_senses_for_tick();
        }
        let progress = self.scheduler(host).tick(allowance);
        self.abort_acts_if_ended(host);
        progress
    }

    /// Gives the line that the story is asking for. Returns false if it is not asking.
    pub fn answer(&mut self, line: &str, host: &mut dyn Host) -> bool {
        let was_asking = self.tree(host).answer(line);
        self.abort_acts_if_ended(host);
        was_asking
    }

    /// All of its state, but for the records and errors that have not been taken. `overrides` are the consts that
    /// were set when its program was compiled.
    pub fn save(&self, overrides: &[(String, String)]) -> Vec<u8> {
        save::write(&self.linked.executable, self.linked.fingerprint(), &self.state, overrides)
    }

    pub fn program(&self) -> &Program {
        self.linked.program()
    }

    pub fn linked(&self) -> &Arc<Linked> {
        &self.linked
    }

    pub fn options(&self) -> &Options {
        &self.state.options
    }

    /// The last tick that began.
    pub fn now(&self) -> u64 {
        self.state.machine.world.tick()
    }

    /// Whether a tick has begun and paused.
    pub fn is_mid_tick(&self) -> bool {
        self.state.machine.world.roster.is_mid_tick()
    }

    /// Whether it is between ticks, and nothing more will happen unless the host does something.
    pub fn is_quiet(&mut self) -> bool {
        self.now() > 0
            && !self.is_mid_tick()
            && self.ending().is_none()
            && !self.state.machine.world.senses.has_news
            && {
                self.state.machine.meter.refuel();
                self.scheduler(&mut NoHost).is_quiet()
            }
    }

    /// The prompt, if the story is waiting for a line.
    pub fn asking(&self) -> Option<&str> {
        self.state.forest.prompt()
    }

    /// The same, with its lines.
    pub fn prompt(&self) -> Option<&Shared<Text>> {
        self.state.forest.prompt_text()
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.state.machine.ending()
    }

    /// The records since the last call. They pile up until they are taken.
    pub fn take_records(&mut self) -> Vec<Record> {
        self.state.machine.tracer.take_records()
    }

    /// The errors that the story has survived since the last call.
    pub fn take_errors(&mut self) -> Vec<RunError> {
        self.state.forest.take_errors()
    }

    /// The live entities, as declared and then as created.
    pub fn entities(&self) -> Vec<Entity> {
        self.state.machine.world.entities().collect()
    }

    pub fn exists(&self, entity: Entity) -> bool {
        self.state.machine.world.is_alive(entity)
    }

    /// False for a thing.
    pub fn takes_turns(&self, entity: Entity) -> bool {
        self.exists(entity) && self.state.machine.world.roster.takes_turns(entity.id)
    }

    pub fn class_of(&self, entity: Entity) -> ClassId {
        entity.class
    }

    /// Its declared name, or `Trait#n`.
    pub fn name_of(&self, entity: Entity) -> String {
        self.linked.entity_name(entity)
    }

    /// The live entity with this declared name, or `Trait#n`.
    pub fn entity_named(&self, name: &str) -> Option<Entity> {
        self.entities_ever_named(name).find(|entity| self.exists(*entity))
    }

    /// The same, or else one that has been destroyed.
    pub fn entity_ever_named(&self, name: &str) -> Option<Entity> {
        self.entities_ever_named(name).min_by_key(|entity| !self.exists(*entity))
    }

    fn entities_ever_named(&self, name: &str) -> impl Iterator<Item = Entity> {
        self.linked.entities_named(name).filter_map(|entity| self.state.machine.world.find_entity(entity))
    }

    /// A value as `print` would show it.
    pub fn show(&self, value: &Value) -> String {
        Printer::new(&self.linked.executable.tables, &self.state.machine, &self.state.forest).plain(value)
    }

    pub fn global(&self, global: GlobalId) -> Value {
        self.state.machine.world.global(global).clone()
    }

    pub fn set_global(&mut self, global: GlobalId, value: Value) -> Result<(), Box<RunError>> {
        self.request(&mut NoHost, |tree| {
            tree.machine.meter.allow_value(&value)?;
            let program = &tree.tables.program;
            if program.globals[global].constant {
                return Err(Fault::new(format!(
                    "`{}` is a const",
                    program.name(program.globals[global].name)
                )));
            }
            tree.vm().set_global(global, value)
        })
    }

    /// A field of an entity, a record, a goal or a production.
    pub fn field(&mut self, of: &Value, name: NameId) -> Result<Value, Box<RunError>> {
        self.request(&mut NoHost, |tree| tree.vm().field(of, name))
    }

    /// An entity's field, with no copy. `None` where [`field`](Self::field) has more to do, or an error to give.
    #[inline]
    pub fn peek_field(&self, entity: Entity, name: NameId) -> Option<&Value> {
        let world = &self.state.machine.world;
        let slot = self.linked.executable.tables.classes.get(entity.class)?.slots.get(name)?;
        world.field_if_alive(entity, slot).filter(|value| !matches!(value, Value::Unset))
    }

    pub fn set_field(&mut self, entity: Entity, name: NameId, value: Value) -> Result<(), Box<RunError>> {
        self.set_fields(name, [(entity, value)])
    }

    /// Writes one field of many entities. It stops at the first error.
    pub fn set_fields(
        &mut self,
        name: NameId,
        values: impl IntoIterator<Item = (Entity, Value)>,
    ) -> Result<(), Box<RunError>> {
        self.request(&mut NoHost, |tree| {
            let mut vm = tree.vm();
            values.into_iter().try_for_each(|(entity, value)| vm.set_field_for_host(entity, name, value))
        })
    }

    /// Calls a function value, such as a record's constructor, which may change nothing.
    pub fn evaluate(&mut self, function: &Value, arguments: &[Value]) -> Result<Value, Box<RunError>> {
        self.request(&mut NoHost, |tree| {
            tree.vm().purely(|vm| vm.call_value(function, Entity::NOBODY, arguments))
        })
    }

    /// Calls an entity's function, such as `reflect.feelings`, which may change nothing.
    pub fn query(
        &mut self,
        entity: Entity,
        name: NameId,
        arguments: &[Value],
    ) -> Result<Value, Box<RunError>> {
        self.request(&mut NoHost, |tree| {
            let function = tree.vm().bind(entity, name)?;
            if tree.machine.world.is_alive(entity) {
                tree.machine.set_agent(entity.id);
            }
            tree.vm().purely(|vm| vm.call_value(&function, entity, arguments))
        })
    }

    /// Queues an event for every agent, or for an agent or a list of them.
    pub fn emit(&mut self, event: &Value, audience: Option<&Value>) -> Result<(), Box<RunError>> {
        self.request(&mut NoHost, |tree| tree.emit(event, audience))
    }

    /// Makes an entity of a trait, as `create` does.
    pub fn create(
        &mut self,
        class: ClassId,
        fields: &[(NameId, Value)],
        host: &mut dyn Host,
    ) -> Result<Entity, Box<RunError>> {
        self.finish_paused_code(host);
        let created = self.request(host, |tree| {
            fields.iter().try_for_each(|(_, value)| tree.machine.meter.allow_value(value))?;
            tree.create(&Value::Trait(class), fields)
        });
        self.abort_acts_if_ended(host);
        created
    }

    pub fn destroy(&mut self, entity: Entity, host: &mut dyn Host) {
        self.finish_paused_code(host);
        let mut tree = self.tree(host);
        tree.machine.meter.refuel();
        tree.destroy(entity);
        tree.carry_out_requests();
        self.abort_acts_if_ended(host);
    }

    #[inline]
    fn tree<'a>(&'a mut self, host: &'a mut dyn Host) -> Tree<'a> {
        self.state.tree(&self.linked.executable.tables, host)
    }

    /// This comes before anything that could remove a thread.
    fn finish_paused_code(&mut self, host: &mut dyn Host) {
        if self.state.machine.is_paused() {
            self.scheduler(host).go_on_with_paused_code(u64::MAX);
        }
    }

    fn scheduler<'a>(&'a mut self, host: &'a mut dyn Host) -> Scheduler<'a> {
        self.state.scheduler(&self.linked.executable.tables, host)
    }

    /// Runs something for the host, outside any turn. Its error is the host's, and does not stop the story.
    #[inline]
    fn request<T>(
        &mut self,
        host: &mut dyn Host,
        work: impl FnOnce(&mut Tree) -> Outcome<T>,
    ) -> Result<T, Box<RunError>> {
        let mut tree = self.tree(host);
        let budget = tree.machine.meter.budget();
        tree.machine.meter.refuel();
        let result = work(&mut tree).map_err(|fault| Box::new(tree.explain(fault)));
        tree.machine.meter.set_budget(budget);
        result
    }
}
