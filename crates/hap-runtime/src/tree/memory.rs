//! What an agent remembers having chosen, for `once`, `cooldown`, `times` and `since`.
//!
//! Only what the script asks about is kept.

use super::matching::Refusal;
use super::{Forest, Tree};
use crate::error::{Fault, Outcome};
use crate::value::{Entity, EntityId, HeapVisitor, Value};
use crate::vm::is_gone;
use crate::watches::Key;
use hap_ir::{Expr, NameId, ProductionId, Repeats, Span, StepId, TriggerId};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Remembered {
    Production(ProductionId),
    /// A menu's option, by its index.
    Option(StepId, u32),
    Trigger(TriggerId),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Recollection {
    pub times: u64,
    /// The tick in which it was last chosen.
    pub last: u64,
    /// The first tick after its `cooldown`.
    pub rests_until: u64,
    /// It matters even after that.
    pub is_lasting: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Memory {
    /// With `each_match`, by what the `some` clauses bound. The entry for `nil` counts all matches together.
    entries: IndexMap<(Remembered, Value), Recollection, FxBuildHasher>,
    /// Past this many entries, those that no longer matter are swept out.
    sweep_above: usize,
}

const ENTRY_BYTES: usize = 80;

impl Recollection {
    fn matters(&self, now: u64) -> bool {
        self.is_lasting || now < self.rests_until
    }
}

impl Memory {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The entries that still matter.
    pub fn entries(&self, now: u64) -> impl Iterator<Item = (&(Remembered, Value), &Recollection)> {
        self.entries.iter().filter(move |(_, recollection)| recollection.matters(now))
    }

    pub(super) fn entry(&mut self, key: (Remembered, Value), now: u64) -> &mut Recollection {
        if self.entries.len() > self.sweep_above {
            self.entries.retain(|_, recollection| recollection.matters(now));
            self.sweep_above = 2 * self.entries.len() + 16;
        }
        // Whether a stale entry has been swept out yet must not show.
        if self.entries.get(&key).is_some_and(|recollection| !recollection.matters(now)) {
            self.entries[&key] = Recollection::default();
        }
        self.entries.entry(key).or_default()
    }

    pub(super) fn visit_heap(&self, visitor: &mut HeapVisitor) {
        visitor.add_bytes(ENTRY_BYTES * self.entries.len());
        visitor.add_values(self.entries.keys().map(|(_, bindings)| bindings));
    }
}

fn recall(forest: &Forest, agent: EntityId, what: Remembered, bindings: &Value) -> Option<Recollection> {
    forest.extras(agent)?.memory.entries.get(&(what, bindings.clone())).copied()
}

/// Why an agent may not choose something again just now.
pub(super) fn refusal(
    forest: &Forest,
    (agent, now): (EntityId, u64),
    (what, repeats): (Remembered, Repeats),
    bindings: &Value,
) -> Option<Refusal> {
    if repeats == Repeats::default() {
        return None;
    }
    let recollection =
        recall(forest, agent, what, bindings).filter(|recollection| recollection.matters(now))?;
    if repeats.once {
        return Some(Refusal::Once);
    }
    (now < recollection.rests_until).then_some(Refusal::Cooldown(recollection.rests_until))
}

/// The tick until which a trigger of an agent's rests, if it does.
#[inline]
pub(super) fn rests_until(tree: &Tree, agent: EntityId, trigger: TriggerId) -> Option<u64> {
    tree.program().triggers[trigger].cooldown?;
    let until = recall(tree.forest, agent, Remembered::Trigger(trigger), &Value::Nil)?.rests_until;
    (tree.machine.world.tick() < until).then_some(until)
}

/// Notes that an agent has chosen something. `cooldown` is evaluated in the current frame.
pub(super) fn note(
    tree: &mut Tree,
    agent: EntityId,
    key: (Remembered, Value),
    (is_lasting, cooldown): (bool, Option<Expr>),
    span: Span,
) -> Outcome<()> {
    let evaluate = |ticks| tree.vm().purely(|vm| vm.evaluate_count(ticks, "`cooldown`", &span));
    let (ticks, now) = (cooldown.map_or(Ok(0), evaluate)?, tree.machine.world.tick());
    tree.vm().spend_allocating(2).map_err(|fault| fault.at(span))?;
    let entry = tree.forest.extras_mut(agent).memory.entry(key, now);
    *entry = Recollection {
        times: entry.times + 1,
        last: now,
        rests_until: now.saturating_add(ticks),
        is_lasting,
    };
    tree.machine.watches.notify(Key::memory(agent));
    Ok(())
}

/// The same for the running agent's choice of a production.
pub(super) fn note_production(tree: &mut Tree, id: ProductionId, bindings: &Value) -> Outcome<()> {
    let (production, agent) = (&tree.program().productions[id], tree.machine.agent());
    let (what, is_counted) = (Remembered::Production(id), tree.tables.scenes.is_counted(production));
    let Repeats { once, cooldown } = production.repeats;
    if bindings.is_nil() {
        return note(tree, agent, (what, Value::Nil), (once || is_counted, cooldown), production.span);
    }
    if once || cooldown.is_some() {
        note(tree, agent, (what, bindings.clone()), (once, cooldown), production.span)?;
    }
    if is_counted { note(tree, agent, (what, Value::Nil), (true, None), production.span) } else { Ok(()) }
}

/// The same for a trigger that fires, if it has a `cooldown`.
#[inline]
pub(super) fn note_trigger(tree: &mut Tree, agent: EntityId, id: TriggerId) -> Outcome<()> {
    let trigger = &tree.program().triggers[id];
    let Some(cooldown) = trigger.cooldown else { return Ok(()) };
    note(tree, agent, (Remembered::Trigger(id), Value::Nil), (false, Some(cooldown)), trigger.span)
}

pub(super) fn times(tree: &mut Tree, this: Entity, label: NameId) -> Outcome<Value> {
    let times: u64 = labelled(tree, this, label)?.iter().map(|recollection| recollection.times).sum();
    Ok(Value::Number(times as f64))
}

pub(super) fn since(tree: &mut Tree, this: Entity, label: NameId) -> Outcome<Value> {
    let Some(last) = labelled(tree, this, label)?.iter().map(|recollection| recollection.last).max() else {
        return Ok(Value::Nil);
    };
    tree.machine.watches.note_read(Key::TIME);
    Ok(Value::Number(tree.machine.world.tick().saturating_sub(last) as f64))
}

fn labelled(tree: &mut Tree, this: Entity, label: NameId) -> Outcome<Vec<Recollection>> {
    if this == Entity::NOBODY {
        return Err(Fault::new(
            "`times` and `since` count an agent's own choices, and there is no `self` here",
        )
        .help("ask an agent, through one of its functions"));
    }
    if !tree.machine.world.is_alive(this) {
        return Err(is_gone(tree.tables, this));
    }
    tree.machine.watches.note_read(Key::memory(this.id));
    let productions = tree.tables.scenes.labelled.get(&label).into_iter().flatten();
    Ok(productions
        .filter_map(|id| recall(tree.forest, this.id, Remembered::Production(*id), &Value::Nil))
        .collect())
}
