//! A running story, as its host sees it.

use crate::error::{Fault, Outcome, RunError};
use crate::host::{ActTicket, Host, NoHost};
use crate::limits::Limits;
use crate::link::Linked;
use crate::state::{Run, State};
use crate::trace::Record;
use crate::value::{Entity, Value};
use hap_ir::{ClassId, GlobalId, NameId, Program};
use std::sync::Arc;

#[derive(Clone)]
pub struct Story {
    pub(crate) linked: Arc<Linked>,
    pub(crate) state: Box<State>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub seed: u64,
    pub limits: Limits,
    /// Record everything that happens, and not only the story's lines.
    pub trace: bool,
    /// A run-time error fails only its step, and is kept for [`Story::take_errors`].
    pub survive_errors: bool,
    /// After this much work, [`Story::tick`] returns between two steps with [`Progress::Unfinished`].
    pub work_per_call: Option<u64>,
    /// Evaluate every watched expression before every step, and visit every agent in every tick. This is what
    /// the language means, and the usual mode is tested against it.
    pub evaluate_everything: bool,
}

/// How far a call of [`Story::tick`] got.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// The tick is over, and more is pending.
    Ticked,
    /// The tick is over, and nothing more will happen unless the host does something.
    Quiet,
    /// The tick has paused at `input(prompt)`. Give [`Story::answer`], and tick again.
    Asking(String),
    /// The tick has paused for want of work. Tick again.
    Unfinished,
    Ended(Ending),
}

/// Why a story has stopped for good.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// By `end_story`.
    Label(String),
    Error(Box<RunError>),
}

impl Story {
    /// Works out the starting values. An error among them is the story's [`ending`](Self::ending).
    pub fn new(linked: Arc<Linked>, options: Options, host: &mut dyn Host) -> Self {
        let mut story = Self { state: Box::new(State::new(&linked, options)), linked };
        story.run(host).begin();
        story
    }

    /// Plays the next tick, or the rest of one that has paused.
    pub fn tick(&mut self, host: &mut dyn Host) -> Progress {
        self.run(host).tick()
    }

    /// Gives the line that the story is asking for. Returns false if it is not asking.
    pub fn answer(&mut self, line: &str, host: &mut dyn Host) -> bool {
        self.run(host).answer(line)
    }

    pub fn program(&self) -> &Program {
        &self.linked.program
    }

    pub fn linked(&self) -> &Arc<Linked> {
        &self.linked
    }

    /// The last tick that began.
    pub fn now(&self) -> u64 {
        self.state.tick
    }

    /// Whether a tick has begun and paused.
    pub fn is_mid_tick(&self) -> bool {
        self.state.turn.is_some()
    }

    /// The prompt, if the story is waiting for a line.
    pub fn asking(&self) -> Option<&str> {
        self.state.asking.as_ref().map(|(_, prompt)| prompt.as_str())
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.state.ending.as_ref()
    }

    /// The records since the last call. They pile up until they are taken.
    pub fn take_records(&mut self) -> Vec<Record> {
        std::mem::take(&mut self.state.tracer.records)
    }

    /// The errors that the story has survived since the last call.
    pub fn take_errors(&mut self) -> Vec<RunError> {
        std::mem::take(&mut self.state.errors)
    }

    /// The live entities, as declared and then as created.
    pub fn entities(&self) -> Vec<Entity> {
        self.state.all_entities()
    }

    pub fn exists(&self, entity: Entity) -> bool {
        self.state.is_alive(entity)
    }

    /// False for a thing.
    pub fn takes_turns(&self, entity: Entity) -> bool {
        self.exists(entity) && self.state.entities[entity.id].takes_turns()
    }

    /// Its declared name, or `Trait#n`.
    pub fn name_of(&self, entity: Entity) -> String {
        self.linked.entity_name(entity)
    }

    /// The live entity with this declared name, or `Trait#n`.
    pub fn entity_named(&self, name: &str) -> Option<Entity> {
        self.state.entity_named(&self.linked, name)
    }

    /// A value as `print` would show it.
    pub fn show(&self, value: &Value) -> String {
        self.state.show(&self.linked, value, false)
    }

    pub fn global(&self, global: GlobalId) -> Value {
        self.state.globals[global.0 as usize].clone()
    }

    pub fn set_global(&mut self, global: GlobalId, value: Value) -> Result<(), Box<RunError>> {
        self.request(&mut NoHost, |run| {
            run.check_measure(&value)?;
            if run.program.globals[global].constant {
                return Err(Fault::new(format!(
                    "`{}` is a const",
                    run.program.name(run.program.globals[global].name)
                )));
            }
            run.set_global(global, value)
        })
    }

    /// A field of an entity, a record, a goal or a production.
    pub fn field(&mut self, of: &Value, name: NameId) -> Result<Value, Box<RunError>> {
        self.request(&mut NoHost, |run| run.field(of, name))
    }

    pub fn set_field(&mut self, entity: Entity, name: NameId, value: Value) -> Result<(), Box<RunError>> {
        self.request(&mut NoHost, |run| {
            run.check_measure(&value)?;
            run.set_field(entity, name, value)
        })
    }

    /// Calls a function value, such as a record's constructor, which may change nothing.
    pub fn evaluate(&mut self, function: &Value, arguments: &[Value]) -> Result<Value, Box<RunError>> {
        self.request(&mut NoHost, |run| run.purely(|run| run.call_value(function, Entity::NOBODY, arguments)))
    }

    /// Calls an entity's function, such as `reflect.feelings`, which may change nothing.
    pub fn query(
        &mut self,
        entity: Entity,
        name: NameId,
        arguments: &[Value],
    ) -> Result<Value, Box<RunError>> {
        self.request(&mut NoHost, |run| {
            let function = run.bind(entity, name)?;
            run.agent = entity.id;
            run.purely(|run| run.call_value(&function, entity, arguments))
        })
    }

    /// Queues an event for every agent, or for an agent or a list of them.
    pub fn emit(&mut self, event: &Value, audience: Option<&Value>) -> Result<(), Box<RunError>> {
        self.request(&mut NoHost, |run| run.emit(event, audience))
    }

    /// Makes an entity of a trait, as `create` does.
    pub fn create(
        &mut self,
        class: ClassId,
        fields: &[(NameId, Value)],
        host: &mut dyn Host,
    ) -> Result<Entity, Box<RunError>> {
        self.request(host, |run| {
            fields.iter().try_for_each(|(_, value)| run.check_measure(value))?;
            run.create(&Value::Trait(class), fields)
        })
    }

    pub fn destroy(&mut self, entity: Entity, host: &mut dyn Host) {
        let mut run = self.run(host);
        run.refuel();
        run.destroy_now(entity);
        run.carry_out_requests();
    }

    /// Reports how an `extern act` went; it ends at the start of its agent's next turn. Returns false if that act
    /// is no longer being performed.
    pub fn finish_act(&mut self, ticket: ActTicket, succeeded: bool) -> bool {
        self.run(&mut NoHost).finish_extern_act(ticket, succeeded)
    }

    pub(crate) fn run<'a>(&'a mut self, host: &'a mut dyn Host) -> Run<'a> {
        Run::new(&self.linked, &mut self.state, host)
    }

    /// Runs something for the host, outside any turn. Its error is the host's, and does not stop the story.
    pub(crate) fn request<T>(
        &mut self,
        host: &mut dyn Host,
        work: impl FnOnce(&mut Run) -> Outcome<T>,
    ) -> Result<T, Box<RunError>> {
        let mut run = self.run(host);
        let counts = (run.state.fuel, run.state.events_this_turn);
        run.refuel();
        let result = work(&mut run).map_err(|fault| Box::new(run.explain(fault)));
        (run.state.fuel, run.state.events_this_turn) = counts;
        result
    }
}
