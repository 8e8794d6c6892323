//! What a native can see and do.

use super::NativeState;
use crate::error::{Fault, Outcome};
use crate::state::Run;
use crate::trace::What;
use crate::value::{Entity, Value};
use crate::watches::Key;
use hap_ir::{FunctionId, NameId, Program, Span};
use std::any::Any;

/// A native's view of the story. "The entity" is the `self` of the code that called it.
pub struct Context<'c, 'a> {
    pub(crate) run: &'c mut Run<'a>,
    pub(crate) this: Entity,
    pub(crate) library: u8,
}

impl<'a> Context<'_, 'a> {
    #[inline]
    pub fn program(&self) -> &'a Program {
        self.run.program
    }

    /// The entity, unless there is none or it has been destroyed.
    #[inline]
    pub fn this(&self) -> Option<Entity> {
        self.run.state.is_alive(self.this).then_some(self.this)
    }

    /// The number of this tick. Reading it does not make a watch depend on time.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.run.state.tick
    }

    /// Says that the result may differ next tick even if nothing is written, which also keeps the story from
    /// ending as `quiet` while a watch depends on it.
    pub fn depends_on_time(&mut self) {
        self.run.note_read(Key::TIME);
    }

    /// Calls a function value.
    pub fn call(&mut self, function: &Value, arguments: &[Value]) -> Outcome<Value> {
        self.run.call_value(function, self.this, arguments)
    }

    /// Calls a function, with the entity as `self`.
    pub fn call_function(&mut self, function: FunctionId, arguments: &[Value]) -> Outcome<Value> {
        self.run.call_function(function, self.this, arguments)
    }

    /// The entity's function of this name, from its nearest layer that has one.
    #[inline]
    pub fn member(&mut self, name: NameId) -> Option<FunctionId> {
        self.run.function_of(self.this()?.class, name)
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
            self.run.linked.classes[entity.class].traits.iter().any(|class| {
                let name = &program.names[program.classes[*class].name];
                name.text == spelling && name.owner.is_some_and(|file| program.files[file].built_in)
            })
        })
    }

    /// Runs the entity's generators for an event at once, as a call. No demon or `wait for` hears it.
    pub fn run_generators(&mut self, event: &Value) -> Outcome<()> {
        let Value::Record(event) = event else { return Err(event.is_not("what is appraised", "an event")) };
        self.this().map_or(Ok(()), |entity| self.run.call_generators(entity, event))
    }

    /// The names of the parts of a [`Term`](hap_ir::Term), if this value is one with that keyword.
    #[inline]
    pub fn term_parts(&self, term: &Value, keyword: &str) -> Option<&'a [NameId]> {
        let Value::Function(function) = term else { return None };
        let term = &self.run.program.terms[(*self.run.linked.terms.get(*function)?)? as usize];
        (term.keyword == keyword).then_some(&term.parts)
    }

    /// This library's state for the entity, if it has any yet. A watch that reads it is told when it changes.
    #[inline]
    pub fn state<T: NativeState>(&mut self) -> Option<&T> {
        let entity = self.this()?;
        self.run.note_read(Key::native(entity.id, self.library));
        let state =
            self.run.state.entities[entity.id].rare.as_ref()?.natives.get(usize::from(self.library))?;
        (state.as_deref()? as &dyn Any).downcast_ref()
    }

    /// The same, to change it. Only an impure native or `start_turn` may.
    pub fn state_mut<T: NativeState + Default>(&mut self) -> Outcome<&mut T> {
        if let Some(entity) = self.this() {
            self.run.state.notify(Key::native(entity.id, self.library));
        }
        self.state_unseen()
    }

    /// The same, for a change that no script can tell, such as filling a cache. Watches are not told.
    #[inline(always)]
    pub fn state_unseen<T: NativeState + Default>(&mut self) -> Outcome<&mut T> {
        #[cold]
        #[inline(never)]
        fn add<T: NativeState + Default>(states: &mut Vec<Option<Box<dyn NativeState>>>, index: usize) {
            states.resize_with(states.len().max(index + 1), || None);
            states[index] = Some(Box::new(T::default()));
        }
        let entity = self.this().ok_or_else(|| fault("there is no `self` here"))?;
        let (states, index) =
            (&mut self.run.state.entities[entity.id].rare().natives, usize::from(self.library));
        if states.get(index).is_none_or(Option::is_none) {
            add::<T>(states, index);
        }
        let state = states[index].as_deref_mut().and_then(|state| (state as &mut dyn Any).downcast_mut());
        state.ok_or_else(|| fault("a library asked for a state that is not its own"))
    }

    /// Asks for the library's `start_turn` to run first in the entity's next turn. This alone does not keep the
    /// story from ending as `quiet`.
    pub fn call_next_turn(&mut self) {
        if let Some(entity) = self.this() {
            self.run.state.entities[entity.id].libraries_due |= 1 << self.library;
            self.run.state.wake(entity.id);
        }
    }

    /// Whether a value is a goal that is still in a forest. A watch that asks is told when it ends.
    pub fn is_live_goal(&mut self, value: &Value) -> bool {
        matches!(value, Value::Goal(_)) && matches!(self.run.node_of(value), Ok(Some(_)))
    }

    /// The step that started a goal, as the place for an error about it.
    pub fn place_of_goal(&self, value: &Value) -> Option<Span> {
        let Value::Goal(goal) = value else { return None };
        Some(self.program().steps[self.run.state.goal(goal)?.step?].span)
    }

    /// Counts towards the turn's work, for a native whose cost grows with its input.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Outcome<()> {
        self.run.spend(work as u64)
    }

    /// The same, for work that makes something which the story may keep: 1 for each 8 bytes.
    pub fn spend_making(&mut self, work: usize) -> Outcome<()> {
        self.run.spend_making(work as u64)
    }

    /// An entity's declared name, or `Trait#n`.
    pub fn name_of(&self, entity: Entity) -> String {
        self.run.linked.entity_name(entity)
    }

    /// A value as `print` would show it.
    pub fn show(&mut self, value: &Value) -> Outcome<String> {
        let mut text = String::new();
        self.run.write_value(&mut text, value)?;
        Ok(text)
    }

    pub fn is_traced(&self) -> bool {
        self.run.state.tracer.on
    }

    /// Puts a feeling of the entity in the trace, as `reflect.report` does.
    pub fn report(&mut self, name: &Value, level: f64, toward: &Value, cause: &Value) {
        let about_goal = match cause {
            Value::Goal(goal) => self.run.state.goal(goal).map(|record| record.started).filter(|id| *id != 0),
            _ => None,
        };
        let running = self.run.agent;
        self.run.agent = self.this().map_or(running, |entity| entity.id);
        self.run.trace_in_code(|run| {
            let shown = |value: &Value| (!value.is_nil()).then(|| run.shown(value));
            What::Feeling {
                name: run.shown(name),
                level,
                toward: shown(toward),
                about: shown(cause),
                about_goal,
            }
        });
        self.run.agent = running;
    }
}

#[cold]
#[inline(never)]
fn fault(message: &str) -> Fault {
    Fault::new(message)
}
