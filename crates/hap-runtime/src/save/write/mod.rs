//! From a running story to a save.

mod forest;
mod symbols;
mod values;

use super::catalogue::{Declared, digest_of_global};
use super::format::{self, Save, Standing, TriggerState};
use super::starting::{Starting, are_identical};
use super::wakings;
use crate::arena::{GoalId, WatchId};
use crate::entities::{NEWCOMER, Rare, THING};
use crate::forest::{Letter, Request};
use crate::link::Linked;
use crate::random::Stream;
use crate::state::State;
use crate::story::Ending;
use crate::value::{Entity, Value};
use crate::watches::Role;
use hap_ir::{Id, Program, TriggerId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use symbols::Symbols;

struct Writer<'s> {
    linked: &'s Linked,
    program: &'s Program,
    state: &'s State,
    starting: &'s Starting<'s>,
    symbols: Symbols<'s>,
    shared: Vec<format::Shared>,
    /// By address, the values that have been written and may be met again. Each is kept, so that no other can
    /// take its address.
    written: FxHashMap<usize, (format::Value, Value)>,
    goals: IndexSet<GoalId, FxBuildHasher>,
}

pub(super) fn save(linked: &Linked, state: &State) -> Save {
    let program = &linked.program;
    let starting = &Starting::new(linked, &state.options);
    let mut writer = Writer {
        linked,
        program,
        state,
        starting,
        symbols: Symbols::new(program),
        shared: Vec::new(),
        written: FxHashMap::default(),
        goals: IndexSet::default(),
    };
    let entities = state.all_entities();
    let mut save = Save {
        seed: state.options.seed,
        tick: state.tick,
        goals_started: state.goals.started,
        acts_hosted: state.tickets,
        records_traced: state.tracer.last_id,
        event_is_late: state.event_is_late,
        ending: state.ending.as_ref().map(ending),
        end_label: state.end_label.clone(),
        doomed: state.doomed.iter().map(|entity| writer.value(&Value::Entity(*entity))).collect(),
        pause: state.turn.map(|_| format::Pause {
            agent: entities.iter().position(|entity| entity.id == state.agenda.agent).map(|at| at as u32),
            start_place: state.agenda.start_place,
            work_done: state.limits().work.saturating_sub(state.fuel),
            events_emitted: state.events_this_turn as u64,
        }),
        streams: streams(&state.streams),
        entities: entities.iter().map(|entity| writer.entity(*entity)).collect(),
        wakings: (state.tracer.on && state.ending.is_none())
            .then(|| wakings::save(program, state, &entities)),
        ..Save::default()
    };
    writer.globals(&mut save);
    save.goals = writer.goal_records();
    Save { symbols: writer.symbols.finish(&state.roster), shared: writer.shared, ..save }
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

fn streams(streams: &IndexMap<String, Stream>) -> Vec<(String, u64)> {
    streams.iter().map(|(name, stream)| (name.clone(), stream.0)).collect()
}

impl<'s> Writer<'s> {
    fn globals(&mut self, save: &mut Save) {
        for (id, global) in self.program.globals.iter() {
            let (value, starting) = (&self.state.globals[id.index()], self.starting.global(id));
            if !global.constant {
                save.variables.push((self.symbols.name(global.name), self.variable(value, starting)));
            } else if !are_identical(value, starting) {
                let digest = digest_of_global(self.program, id);
                save.consts.push((self.symbols.name(global.name), digest, self.value(value)));
            }
        }
    }

    fn variable(&mut self, value: &Value, starting: &Value) -> format::Value {
        if are_identical(value, starting) { format::Value::Starting } else { self.value(value) }
    }

    fn fields(&mut self, entity: Entity) -> Vec<format::Value> {
        let (state, starting) = (self.state, self.starting);
        let order_slot = self.linked.classes[entity.class].turn_order_slot;
        // The turn order is settled for good, so its field must not follow an edit.
        let field = |(slot, value)| match Some(slot) == order_slot {
            true => self.value(value),
            false => self.variable(value, starting.field(entity, slot)),
        };
        state.entities[entity.id].fields.iter().enumerate().map(field).collect()
    }

    fn entity(&mut self, entity: Entity) -> format::Entity {
        let (state, data) = (self.state, &self.state.entities[entity.id]);
        let standing = match data.rank {
            THING => Standing::Thing,
            NEWCOMER => Standing::Newcomer,
            rank if state.turn.is_some_and(|next| (rank as usize) < next) => Standing::Moved,
            _ => Standing::ToMove,
        };
        let libraries = self.linked.libraries.iter().enumerate();
        let due = libraries.filter(|(index, _)| data.libraries_due & 1 << index != 0);
        let triggers =
            self.triggers(data.triggers).filter(|(_, state)| !state.armed || state.last_started != 0);
        format::Entity {
            class: self.symbols.class_of_live(entity.class),
            number: entity.number,
            turn_order: state.roster.turn_order(entity.id),
            standing,
            fields: self.fields(entity),
            stream: data.stream.map(|stream| stream.0),
            libraries_due: due.map(|(_, library)| library.name.into()).collect(),
            triggers: triggers
                .map(|(id, state)| (self.symbols.declaration(Declared::Trigger(id)), state))
                .collect(),
            extras: data.rare.as_ref().map(|rare| Box::new(self.extras(rare))),
            threads: if state.ending.is_some() { Vec::new() } else { self.forest(entity.id) },
        }
    }

    /// The triggers in a list of watches.
    fn triggers(&self, first: WatchId) -> impl Iterator<Item = (TriggerId, TriggerState)> + use<'s> {
        let state = self.state;
        state.watches_from(first).filter_map(move |id| {
            let watch = &state.watches[id];
            let Role::Trigger(trigger, _) = watch.role else { return None };
            Some((trigger, TriggerState { armed: watch.armed, last_started: watch.tick }))
        })
    }

    fn extras(&mut self, rare: &Rare) -> format::Extras {
        let natives = self.linked.libraries.iter().zip(&rare.natives);
        let request = |request: &Request| match request {
            Request::Succeed => format::Request::Succeed,
            Request::Fail => format::Request::Fail,
            Request::Suspend => format::Request::Suspend,
            Request::Resume => format::Request::Resume,
        };
        format::Extras {
            streams: streams(&rare.streams),
            natives: natives
                .filter_map(|(library, state)| {
                    Some((library.name.into(), self.value(&state.as_ref()?.save())))
                })
                .collect(),
            spent: rare.spent.iter().map(|id| self.symbols.declaration(Declared::Trigger(*id))).collect(),
            unread: rare.mailbox.unread.iter().map(|letter| self.letter(letter)).collect(),
            history: rare.mailbox.history.iter().map(|letter| self.letter(letter)).collect(),
            forgotten: rare.mailbox.forgotten,
            requests: rare.requests.iter().map(|(goal, asked)| (self.value(goal), request(asked))).collect(),
            interrupted: rare.interrupted,
        }
    }

    fn letter(&mut self, letter: &Letter) -> (format::Value, format::Cause) {
        (self.value(&Value::Record(letter.event.clone())), letter.cause)
    }
}
