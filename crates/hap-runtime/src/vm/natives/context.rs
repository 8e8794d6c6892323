//! What a native can see and do.

use crate::error::{Fault, Outcome};
use crate::trace::TraceEvent;
use crate::value::{Entity, Value};
use crate::vm::{Reflect, Vm};
use crate::watches::Key;
use crate::world::NativeState;
use hap_ir::{FunctionId, NameId, Program, Span};
use std::any::Any;

/// A native's view of the story. "The entity" is the `self` of the code that called it.
pub struct Context<'c, 'a> {
    pub(super) vm: &'c mut Vm<'a>,
    pub(super) this: Entity,
    library: u8,
}

impl<'c, 'a> Context<'c, 'a> {
    #[inline(always)]
    pub(in crate::vm) fn new(vm: &'c mut Vm<'a>, this: Entity, library: u8) -> Self {
        Self { vm, this, library }
    }

    #[inline]
    pub fn program(&self) -> &'a Program {
        self.vm.program()
    }

    /// The entity, unless there is none or it has been destroyed.
    #[inline]
    pub fn this(&self) -> Option<Entity> {
        self.vm.machine.world.is_alive(self.this).then_some(self.this)
    }

    /// The number of this tick. Reading it does not make a watch depend on time.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.vm.machine.world.tick()
    }

    /// Says that the result may differ next tick even if nothing is written, which also keeps the story from
    /// ending as `quiet` while a watch depends on it.
    pub fn depends_on_time(&mut self) {
        self.vm.machine.watches.note_read(Key::TIME);
    }

    /// The same for a result that will change only through [`state_mut`](Self::state_mut), so a watch need not ask
    /// again until then.
    pub fn will_change(&mut self) {
        self.vm.machine.watches.note_read(Key::CHANGING);
    }

    /// Calls a function value.
    pub fn call(&mut self, function: &Value, arguments: &[Value]) -> Outcome<Value> {
        self.vm.call_value(function, self.this, arguments)
    }

    /// Calls a function, with the entity as `self`.
    pub fn call_function(&mut self, function: FunctionId, arguments: &[Value]) -> Outcome<Value> {
        self.vm.call_function(function, self.this, arguments)
    }

    /// The term whose value a function gives, if all that it does is ask for that with no arguments.
    pub fn forwarded_term(&self, function: FunctionId) -> Option<FunctionId> {
        self.vm.tables.shortcuts.forwarders[function]
            .filter(|_| self.vm.machine.is_optimised())
            .map(|(term, _)| term)
    }

    /// The entity's function of this name, from its nearest layer that has one.
    #[inline]
    pub fn member(&mut self, name: NameId) -> Option<FunctionId> {
        let class = self.this()?.class;
        self.vm.machine.world.members.function(self.vm.tables, class, name)
    }

    /// The same by its spelling. This reads through the layers, so keep the answer.
    pub fn member_named(&mut self, spelling: &str) -> Option<FunctionId> {
        let program = self.program();
        let layers = program.classes[self.this()?.class].layers.iter().rev();
        let mut members = layers.flat_map(|layer| &program.layers[*layer].members);
        members.find_map(|(name, _)| (program.name(*name) == spelling).then(|| self.member(*name))?)
    }

    /// Whether the entity has the trait that a built-in library calls this.
    pub fn has_trait(&self, spelling: &str) -> bool {
        let program = self.program();
        self.this().is_some_and(|entity| {
            self.vm.tables.classes[entity.class].traits.iter().any(|class| {
                let name = &program.names[program.classes[*class].name];
                name.text == spelling && name.owner.is_some_and(|file| program.files[file].built_in)
            })
        })
    }

    /// Runs the entity's generators for an event at once, as a call. No demon or `wait for` hears it.
    pub fn run_generators(&mut self, event: &Value) -> Outcome<()> {
        let Value::Record(event) = event else { return Err(event.is_not("what is appraised", "an event")) };
        let hearing =
            |entity: Entity| Some((entity, self.vm.tables.classes[entity.class].hearing.get(&event.kind)?));
        let Some((entity, hearing)) = self.this().and_then(hearing) else { return Ok(()) };
        let (environment, loan) = self.vm.lend();
        environment.run_generators(loan, entity, &hearing.generators, event)
    }

    /// The names of the parts of a [`Term`](hap_ir::Term), if this value is one with that keyword.
    #[inline]
    pub fn term_parts(&self, term: &Value, keyword: &str) -> Option<&'a [NameId]> {
        let Value::Function(function) = term else { return None };
        let term = &self.vm.program().terms[(*self.vm.tables.terms.get(*function)?)? as usize];
        (term.keyword == keyword).then_some(&term.parts)
    }

    /// This library's state for the entity, if it has any yet. A watch that reads it is told when it changes.
    ///
    /// Any change that is made through this must be one that no script can tell, such as filling a cache, unless
    /// [`note_change`](Self::note_change) follows it.
    #[inline(always)]
    pub fn state<T: NativeState>(&mut self) -> Option<&mut T> {
        let entity = self.this()?;
        self.vm.machine.watches.note_read(Key::native(entity.id, self.library));
        (self.vm.machine.world.native_states.get_mut(entity.id, self.library)? as &mut dyn Any).downcast_mut()
    }

    /// The same, to change it. Only an impure native or `start_turn` may.
    pub fn state_mut<T: NativeState + Default>(&mut self) -> Outcome<&mut T> {
        self.note_change();
        self.state_unseen()
    }

    /// Tells the watches of a change that has been made to the state in any other way.
    #[inline]
    pub fn note_change(&mut self) {
        if let Some(entity) = self.this() {
            self.vm.machine.watches.notify(Key::native(entity.id, self.library));
        }
    }

    /// The same, for a change that no script can tell, such as filling a cache. Watches are not told.
    #[inline(always)]
    pub fn state_unseen<T: NativeState + Default>(&mut self) -> Outcome<&mut T> {
        #[cold]
        #[inline(never)]
        fn new<T: NativeState + Default>() -> Box<dyn NativeState> {
            Box::new(T::default())
        }
        let entity = self.this().ok_or_else(|| fault("there is no `self` here"))?;
        let state =
            self.vm.machine.world.native_states.entry(entity.id, self.library).get_or_insert_with(new::<T>);
        let state = (&mut **state as &mut dyn Any).downcast_mut();
        state.ok_or_else(|| fault("a library asked for a state that is not its own"))
    }

    /// Asks for the library's `start_turn` to run first in the entity's next turn. This alone does not keep the
    /// story from ending as `quiet`.
    pub fn call_next_turn(&mut self) {
        if let Some(entity) = self.this() {
            let machine = &mut *self.vm.machine;
            let due = machine.world.libraries_due(entity.id);
            machine.world.set_libraries_due(entity.id, due | 1 << self.library);
            if due == 0 {
                machine.watches.wake(entity.id);
            }
        }
    }

    /// Whether a value is a goal that is still in a forest. A watch that asks is told when it ends.
    pub fn is_live_goal(&mut self, value: &Value) -> bool {
        matches!(value, Value::Goal(_))
            && matches!(self.vm.reflect(Reflect::IsLive(value)), Ok(Value::Bool(true)))
    }

    /// The step that started a goal, as the source location of an error about it.
    pub fn place_of_goal(&self, value: &Value) -> Option<Span> {
        let Value::Goal(goal) = value else { return None };
        Some(self.program().steps[self.vm.environment.goal(goal)?.step?].span)
    }

    /// Counts towards the turn's work, for a native whose cost grows with its input.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Outcome<()> {
        self.vm.spend(work as u64)
    }

    /// The same, for work that makes something which the story may keep: 1 for each 8 bytes.
    pub fn spend_making(&mut self, work: usize) -> Outcome<()> {
        self.vm.spend_allocating(work as u64)
    }

    /// An entity's declared name, or `Trait#n`.
    pub fn name_of(&self, entity: Entity) -> String {
        self.vm.tables.entity_name(entity)
    }

    /// A value as `print` would show it.
    pub fn show(&mut self, value: &Value) -> Outcome<String> {
        Ok(self.vm.as_shown(value)?.to_string())
    }

    pub fn is_traced(&self) -> bool {
        self.vm.machine.tracer.is_on()
    }

    /// Tells the trace that the running condition has read a feeling of the entity, so that it can be followed back.
    #[inline]
    pub fn note_reading(&mut self, name: &Value, toward: &Value, level: f64) {
        if self.is_traced() && level != 0.0 {
            self.vm.machine.tracer.note_reading((self.this, name.clone(), toward.clone(), level));
        }
    }

    /// Puts a feeling of the entity in the trace, as `reflect.report` does. `totals` are those of all its feelings of
    /// this name toward this object, just before and just after.
    pub fn report(
        &mut self,
        name: &Value,
        level: f64,
        toward: &Value,
        cause: &Value,
        totals: Option<(f64, f64)>,
    ) {
        let about_goal = match cause {
            Value::Goal(goal) => {
                self.vm.environment.goal(goal).map(|record| record.started).filter(|id| *id != 0)
            }
            _ => None,
        };
        let running = self.vm.machine.agent();
        self.vm.machine.set_agent(self.this().map_or(running, |entity| entity.id));
        self.vm.trace(|vm| {
            let shown = |value: &Value| (!value.is_nil()).then(|| vm.printer().plain(value));
            TraceEvent::Feeling {
                name: vm.printer().plain(name),
                level,
                toward: shown(toward),
                toward_entity: toward.as_entity("").ok().map(|entity| vm.tables.entity_name(entity)),
                about: shown(cause),
                about_goal,
                totals,
            }
        });
        self.vm.machine.set_agent(running);
    }
}

#[cold]
#[inline(never)]
fn fault(message: &str) -> Fault {
    Fault::new(message)
}
