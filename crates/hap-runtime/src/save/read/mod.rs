//! From a save to a running story. Nothing in the save is trusted.

mod activity;
mod entities;
mod farewells;
mod forest;
mod gone;
mod plan;
mod stages;
mod symbols;
mod values;

use super::catalogue::digest_of_global;
use super::format::{self, NameRef, Save};
use super::starting::Starting;
use super::{Change, ChangeKind, LoadError, wakings};
use crate::arena::ThreadId;
use crate::error::{Fault, Outcome, RunError};
use crate::host::Host;
use crate::limits::Limits;
use crate::link::Linked;
use crate::random::Stream;
use crate::state::{Run, State};
use crate::story::{Ending, Options};
use crate::value::{Entity, Value};
use farewells::Farewells;
use hap_ir::{GlobalId, Id, NameId, Program, Span};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use symbols::Symbols;

type Loaded<T = ()> = Result<T, LoadError>;

/// No story counts this far, and counting on from here cannot overflow.
const MAX_COUNT: u64 = 1 << 62;

/// A script must still have one in this many of a save's agents, things and traits.
const CAST_PER_SURVIVOR: usize = 5;

struct Reader<'a> {
    run: Run<'a>,
    program: &'a Program,
    save: &'a Save,
    starting: &'a Starting<'a>,
    symbols: Symbols,
    budget: Budget,
    /// By their places in the save.
    entities: Vec<Option<Entity>>,
    created: FxHashMap<(hap_ir::ClassId, u32), Entity>,
    shared: Vec<Value>,
    /// For each shared value that has a hole, the place of its mended copy.
    mended: FxHashMap<u32, u32>,
    goals: Vec<Value>,
    /// What the paused turn has claimed, and the thread that ran its last step.
    claims: Vec<(u64, ThreadId)>,
    last: ThreadId,
    farewells: Farewells,
    changes: IndexMap<String, Change>,
}

/// Bounds whatever could take more than time in proportion to the size of the save.
struct Budget(u64);

impl Budget {
    fn spend(&mut self, work: usize) -> Loaded {
        self.0 = self.0.checked_sub(work as u64).ok_or(LoadError::TooLarge("work"))?;
        Ok(())
    }
}

fn get<T>(table: &[T], index: u32) -> Loaded<&T> {
    table.get(index as usize).ok_or(LoadError::Damaged("it refers to a part that it does not have"))
}

fn require(holds: bool, otherwise: &'static str) -> Loaded {
    if holds { Ok(()) } else { Err(LoadError::Damaged(otherwise)) }
}

fn count(count: u64) -> Loaded<u64> {
    require(count <= MAX_COUNT, "a count is too large").map(|()| count)
}

fn finite(number: f64) -> Loaded<f64> {
    require(number.is_finite(), "a number is not finite").map(|()| number)
}

fn streams(saved: &[(String, u64)]) -> IndexMap<String, Stream> {
    saved.iter().map(|(name, state)| (name.clone(), Stream(*state))).collect()
}

/// Two stories often share a name or two, such as the player's.
pub(super) fn is_of_another_story(program: &Program, save: &Save) -> bool {
    let here: FxHashSet<&str> = program.classes.values().map(|class| program.name(class.name)).collect();
    let names = save.symbols.classes.iter().filter_map(|class| save.symbols.names.get(class.name as usize));
    let own = names.filter(|name| !matches!(name.owner, Some((true, _))));
    let kept = own.clone().filter(|name| here.contains(name.text.as_str()));
    kept.count() * CAST_PER_SURVIVOR < own.count()
}

pub(super) fn load(
    linked: &Linked,
    save: &Save,
    mut options: Options,
    host: &mut dyn Host,
) -> Loaded<(Box<State>, Vec<Change>)> {
    options.seed = save.seed;
    let starting = &Starting::new(linked, &options);
    let mut budget = Budget(options.limits.work.max(Limits::default().work).saturating_mul(4));
    let symbols = Symbols::resolve(&linked.program, &save.symbols, &mut budget)?;
    let mut state = Box::new(State::new(linked, options));
    // Building the forest is no part of the story.
    let is_traced = std::mem::take(&mut state.tracer.on);
    for (id, _) in linked.program.globals.iter().filter(|(_, global)| global.constant) {
        state.globals[id.index()] = starting.global(id).clone();
    }
    let mut reader = Reader {
        run: Run::new(linked, &mut state, host),
        program: &linked.program,
        save,
        starting,
        symbols,
        budget,
        entities: Vec::new(),
        created: FxHashMap::default(),
        shared: Vec::new(),
        mended: FxHashMap::default(),
        goals: Vec::new(),
        claims: Vec::new(),
        last: ThreadId::NONE,
        farewells: Farewells::default(),
        changes: IndexMap::new(),
    };
    reader.read(is_traced)?;
    let changes = reader.changes.into_values().collect();
    Ok((state, changes))
}

impl<'a> Reader<'a> {
    fn read(&mut self, is_traced: bool) -> Loaded {
        let (save, state) = (self.save, &mut *self.run.state);
        state.tick = count(save.tick)?;
        state.tickets = count(save.acts_hosted)?;
        state.tracer.last_id = count(save.records_traced)?;
        state.streams = streams(&save.streams);
        self.run.refuel();

        self.add_entities()?;
        self.read_values()?;
        self.read_globals()?;
        self.fill_entities()?;
        for doomed in &save.doomed {
            if let Value::Entity(entity) = self.value(*doomed)? {
                self.run.state.doomed.push(entity);
            }
        }
        self.run.state.end_label.clone_from(&save.end_label);
        let started = self.start_added_values();
        if let Some(ending) = &save.ending {
            self.run.state.ending = Some(self.ending(ending));
            self.run.state.tracer.on = is_traced;
            return Ok(());
        }
        started.map_err(|fault| LoadError::Script(Box::new(self.run.explain(fault))))?;

        self.rank_agents();
        self.plant_forests()?;
        self.run.state.goals.started = count(save.goals_started)?;
        self.end_other_records();
        if let Some(saved) = save.wakings.as_ref().filter(|_| is_traced) {
            wakings::restore(&mut self.run, saved, &self.entities);
        }
        self.run.state.event_is_late |= save.event_is_late;
        self.run.state.tracer.on = is_traced;
        // Nothing can be refused from here on, so the host may be told of things.
        self.say_farewells();
        self.resume_turn();
        Ok(())
    }

    fn ending(&self, ending: &format::Ending) -> Ending {
        match ending {
            format::Ending::Label(label) => Ending::Label(label.clone()),
            format::Ending::Error { message, help, agent } => Ending::Error(Box::new(RunError {
                message: message.clone(),
                help: help.clone(),
                agent: agent.clone(),
                tick: self.save.tick,
                ..RunError::default()
            })),
        }
    }

    fn read_globals(&mut self) -> Loaded {
        let program = self.program;
        // Two of a story's files may each have a global of one name. They are taken in order.
        let mut by_name = FxHashMap::<(NameId, bool), Vec<GlobalId>>::default();
        for (id, global) in program.globals.iter().rev() {
            by_name.entry((global.name, global.constant)).or_default().push(id);
        }
        for &(name, value) in &self.save.variables {
            match self.symbols.name(name)?.and_then(|name| by_name.get_mut(&(name, false))?.pop()) {
                Some(id) => {
                    self.run.state.globals[id.index()] = self.variable(value, self.starting.global(id))?
                }
                None => self.dropped(None, format!("the variable `{}` is gone", self.spelling(name))),
            }
        }
        let mut unchanged = FxHashMap::<(NameId, u64), Vec<GlobalId>>::default();
        for (id, global) in program.globals.iter().rev().filter(|(_, global)| global.constant) {
            if !self.save.consts.is_empty() {
                unchanged.entry((global.name, digest_of_global(program, id))).or_default().push(id);
            }
        }
        for &(name, digest, value) in &self.save.consts {
            if let Some(id) =
                self.symbols.name(name)?.and_then(|name| unchanged.get_mut(&(name, digest))?.pop())
            {
                self.run.state.globals[id.index()] = self.variable(value, self.starting.global(id))?;
            }
        }
        Ok(())
    }

    /// Works out the starting values of whatever the script has gained.
    fn start_added_values(&mut self) -> Outcome<()> {
        self.run.refuel();
        for (global, _) in self.program.globals.iter() {
            self.run.global(global)?;
        }
        self.run.state.all_entities().into_iter().try_for_each(|entity| {
            let order_slot = self.run.linked.classes[entity.class].turn_order_slot;
            for slot in 0..self.run.state.entities[entity.id].fields.len() {
                if matches!(self.run.state.entities[entity.id].fields[slot], Value::Unset) {
                    self.run.refuel();
                    let value = self.run.start_field(entity, slot)?;
                    if order_slot == Some(slot) {
                        let at_class = |fault: Fault| fault.at(self.program.classes[entity.class].span);
                        let order = value.as_number("`turn_order`").map_err(at_class)?;
                        self.run.state.roster.set_turn_order(entity.id, order);
                    }
                }
            }
            Ok(())
        })
    }

    /// Puts the agent whose turn was paused back at work.
    fn resume_turn(&mut self) {
        let agent = self.paused_agent();
        let Some(pause) = &self.save.pause else { return };
        let state = &mut *self.run.state;
        state.fuel = state.limits().work.saturating_sub(pause.work_done);
        state.events_this_turn = pause.events_emitted.min(state.limits().events as u64 / 2) as usize;
        let Some(agent) = agent else { return };
        self.claims.sort();
        for (index, (_, thread)) in self.claims.iter().enumerate() {
            state.threads[*thread].until = index as u64;
            state.agenda.claims.push(*thread);
        }
        (state.agenda.agent, state.agenda.last, state.agenda.unsettled) = (agent.id, self.last, true);
        state.entities[agent.id].rare().interrupted = true;
        self.run.agent = agent.id;
        self.run.resume_interrupted();
    }

    fn paused_agent(&self) -> Option<Entity> {
        let agent = (*self.entities.get(self.save.pause.as_ref()?.agent? as usize)?)?;
        self.run.state.entities[agent.id].takes_turns().then_some(agent)
    }

    fn spelling(&self, name: NameRef) -> Cow<'a, str> {
        brief(self.save.symbols.names.get(name as usize).map_or("", |name| &name.text))
    }

    fn dropped(&mut self, entity: Option<Entity>, message: String) {
        self.note(ChangeKind::Dropped, entity, message, None);
    }

    fn note(&mut self, kind: ChangeKind, entity: Option<Entity>, message: String, span: Option<Span>) {
        let entity = || entity.map(|entity| self.run.linked.entity_name(entity));
        let first =
            |message: &String| Change { kind, message: message.clone(), entity: entity(), count: 0, span };
        self.changes.entry(message).or_insert_with_key(first).count += 1;
    }
}

/// As much of a text as a report quotes.
fn brief(text: &str) -> Cow<'_, str> {
    const QUOTED_BYTES: usize = 80;
    let start = text[..text.floor_char_boundary(QUOTED_BYTES)].lines().next().unwrap_or("").trim_end();
    if start == text.trim_end() { start.into() } else { format!("{start}…").into() }
}
