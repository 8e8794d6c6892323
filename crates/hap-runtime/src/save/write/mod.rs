//! From a running story to a save.

mod forest;
mod scenes;
mod symbols;
mod values;
mod variables;

use super::dirty_watches;
use super::starting::Starting;
use crate::link::Tables;
use crate::state::{Executable, State};
use crate::tree::{Forest, Letter, Role};
use crate::value::{Entity, EntityId, GoalId, Value};
use crate::vm::{Ending, GoalRequest, Machine};
use crate::watches::WatchId;
use crate::world::{Streams, World};
use hap_ir::{Program, TriggerId};
use hap_save::catalogue::Declared;
use hap_save::format::{self, Extension, Save, TriggerState, Turn};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use symbols::Symbols;

struct Writer<'s> {
    tables: &'s Tables,
    program: &'s Program,
    machine: &'s Machine,
    world: &'s World,
    forest: &'s Forest,
    starting: Starting<'s>,
    extension: Extension,
    symbols: Symbols<'s>,
    shared: Vec<format::Shared>,
    /// By address, the values that have been written and may be met again. Each is kept, so that no other can
    /// take its address.
    written: FxHashMap<usize, (format::Value, Value)>,
    goals: IndexSet<GoalId, FxBuildHasher>,
    /// The live entities, in the save's order.
    entities: &'s [Entity],
    /// Their indices there. It is filled when it is first needed.
    indices: FxHashMap<EntityId, u32>,
    is_traced: bool,
}

pub(super) fn save(executable: &Executable, state: &State, extension: Extension) -> (Save, Extension) {
    let (tables, State { machine, forest, .. }) = (&executable.tables, state);
    let (program, world) = (&tables.program, &machine.world);
    let (entities, counters) = (world.entities().collect::<Vec<_>>(), forest.counters());
    let mut writer = Writer {
        tables,
        program,
        machine,
        world,
        forest,
        starting: Starting::new(executable, &state.options),
        extension,
        symbols: Symbols::new(program),
        shared: Vec::new(),
        written: FxHashMap::default(),
        goals: IndexSet::default(),
        entities: &entities,
        indices: FxHashMap::default(),
        is_traced: state.options.trace,
    };
    writer.extension.scenes.moment = forest.moment();
    let mut save = Save {
        seed: state.options.seed,
        tick: world.tick(),
        goals_started: counters.goals_started,
        acts_hosted: counters.acts_hosted,
        records_traced: writer.if_traced(machine.tracer.last_id()),
        event_is_late: counters.has_late_event,
        ending: machine.ending().map(ending),
        end_label: machine.end_label().map(String::from),
        to_destroy: world.doomed().iter().map(|entity| writer.value(&Value::Entity(*entity))).collect(),
        pause: world.roster.is_mid_tick().then(|| writer.pause()),
        streams: streams(world.streams(EntityId::NONE)),
        entities: entities.iter().zip(0..).map(|(entity, index)| writer.entity(*entity, index)).collect(),
        dirty_watches: (writer.is_traced && !machine.has_ended())
            .then(|| dirty_watches::save(program, state, &entities)),
        ..Save::default()
    };
    writer.globals(&mut save);
    writer.extension.senses = writer.senses(&entities);
    writer.extension.paused = super::paused::save(program, state, |value| writer.value(value));
    save.goals = writer.goal_records();
    writer.digest_starting_values(&save, &entities);
    let symbols = writer.symbols.finish(world, &mut writer.extension);
    (Save { symbols, shared: writer.shared, ..save }, writer.extension)
}

fn ending(ending: &Ending) -> format::Ending {
    match ending {
        Ending::Label(label) => format::Ending::Label(label.clone()),
        Ending::Error(error) => format::Ending::Error {
            message: error.message.clone(),
            help: error.help.clone(),
            agent: error.agent.clone(),
        },
    }
}

fn streams(streams: Option<&Streams>) -> Vec<(String, u64)> {
    streams.into_iter().flatten().map(|(name, stream)| (name.clone(), stream.0)).collect()
}

impl Writer<'_> {
    fn pause(&mut self) -> format::Pause {
        let (forest, meter) = (self.forest, &self.machine.meter);
        let mut in_turn = forest.members().iter().map(|agent| self.index_of(*agent));
        let (agent, others) = (in_turn.next(), in_turn.collect());
        self.extension.scenes.in_turn = others;
        format::Pause {
            agent,
            start_cursor: agent.map_or(0, |_| forest.turn_start()),
            work_done: meter.limits().work.saturating_sub(meter.budget().fuel),
            events_emitted: meter.budget().events_emitted as u64,
        }
    }

    fn index_of(&mut self, entity: EntityId) -> u32 {
        if self.indices.is_empty() {
            self.indices.extend(self.entities.iter().map(|entity| entity.id).zip(0..));
        }
        self.indices[&entity]
    }

    fn entity(&mut self, entity: Entity, index: u32) -> format::Entity {
        let (world, roster, id) = (self.world, &self.world.roster, entity.id);
        let turn = match () {
            _ if !roster.takes_turns(id) => Turn::Thing,
            _ if roster.is_newcomer(id) => Turn::Newcomer,
            _ if roster.is_mid_tick() && roster.is_before_the_next(id) => Turn::Moved,
            _ => Turn::ToMove,
        };
        self.scene_state(id, index);
        let libraries = self.machine.libraries().iter().enumerate();
        let due = libraries.filter(|(index, _)| world.libraries_due(id) & 1 << index != 0);
        let triggers = triggers(self.forest, self.forest.triggers_of(id))
            .filter(|(_, state)| !state.armed || state.last_started != 0);
        format::Entity {
            class: self.symbols.class_of_live(entity.class),
            number: entity.number,
            turn_order: roster.turn_order(id),
            turn,
            fields: self.fields(entity, index),
            stream: world.stream(id).map(|stream| stream.0),
            libraries_due: due.map(|(_, library)| library.name.into()).collect(),
            triggers: triggers
                .map(|(id, state)| (self.symbols.declaration(Declared::Trigger(id)), state))
                .collect(),
            extras: self.extras(id).map(Box::new),
            threads: if self.machine.has_ended() { Vec::new() } else { self.threads(id, index) },
        }
    }

    fn extras(&mut self, id: EntityId) -> Option<format::Extras> {
        let (world, own) = (self.world, self.forest.belongings(id));
        let natives = self
            .machine
            .libraries()
            .iter()
            .zip(0..)
            .filter_map(|(library, index)| Some((library, world.native_states.get(id, index)?.save())))
            .filter(|(_, state)| !state.is_nil());
        let mut extras = format::Extras {
            streams: streams(world.streams(id)),
            natives: natives.map(|(library, state)| (library.name.into(), self.value(&state))).collect(),
            spent: Vec::new(),
            unread: Vec::new(),
            history: Vec::new(),
            forgotten: 0,
            requests: Vec::new(),
            interrupted: false,
        };
        if let Some(own) = own {
            let request = |request: &GoalRequest| match request {
                GoalRequest::Succeed => format::Request::Succeed,
                GoalRequest::Fail => format::Request::Fail,
                GoalRequest::Suspend => format::Request::Suspend,
                GoalRequest::Resume => format::Request::Resume,
            };
            extras.spent =
                own.spent.iter().map(|id| self.symbols.declaration(Declared::Trigger(*id))).collect();
            extras.unread = own.mailbox.unread.iter().map(|letter| self.event(letter)).collect();
            extras.history = own.mailbox.history.iter().map(|(_, letter)| self.event(letter)).collect();
            extras.requests =
                own.requests.iter().map(|(goal, asked)| (self.value(goal), request(asked))).collect();
            extras.interrupted = own.has_unqueued_threads;
        }
        let format::Extras { streams, natives, spent, unread, history, requests, interrupted, .. } = &extras;
        let lengths =
            [streams.len(), natives.len(), spent.len(), unread.len(), history.len(), requests.len()];
        (lengths != [0; 6] || *interrupted).then_some(extras)
    }

    fn event(&mut self, letter: &Letter) -> (format::Value, format::Cause) {
        (self.value(&Value::Record(letter.event.clone())), self.if_traced(letter.cause))
    }

    /// Tracing only some agents is a debugger's doing, and leaves no mark on a save.
    fn if_traced<T: Default>(&self, links: T) -> T {
        if self.is_traced { links } else { T::default() }
    }
}

/// The triggers among some watches.
fn triggers(
    forest: &Forest,
    watches: impl Iterator<Item = WatchId>,
) -> impl Iterator<Item = (TriggerId, TriggerState)> {
    watches.filter_map(|watch| {
        let Role::Trigger(trigger) = forest.role(watch) else { return None };
        Some((trigger.id, TriggerState { armed: trigger.is_armed, last_started: trigger.last_started }))
    })
}
