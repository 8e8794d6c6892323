//! Goal records: the fields behind a goal that a script holds as a value.
//!
//! A goal gets a record only when something asks for it, and the record outlives the goal for as long as the story
//! holds a value that refers to it. A value is only an index, and a copy of the story, as `undo` keeps, has the same
//! values. So ended records are freed by a mark-and-sweep collection, at a cost that is spread over the
//! goals which end between two collections.

use super::{Forest, NodeId, NodeKind};
use crate::arena::{Arena, ArenaId};
use crate::trace::TraceId;
use crate::value::{Goal, GoalId, HeapVisitor, Purpose, Value};
use crate::vm::Machine;
use crate::world::Choices;
use hap_ir::{NameId, StepId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

#[derive(Clone, Default)]
pub(super) struct GoalRecords {
    records: Arena<GoalId, GoalRecord>,
    /// How many goals the story has started.
    pub started: u64,
    ended: Vec<GoalId>,
    /// How many may have ended before the next collection.
    collect_at: usize,
    /// For each watched annotation that has changed during the present settling, its value before that.
    settled: FxHashMap<(GoalId, usize), Value>,
}

#[derive(Clone)]
pub(crate) struct GoalRecord {
    /// `None` once the record is released.
    pub(super) reference: Option<Goal>,
    /// `NONE` once the goal has ended.
    pub node: NodeId,
    /// The step whose declared annotations `annotations` follows.
    pub step: Option<StepId>,
    pub name: NameId,
    pub choices: Choices,
    pub args: Value,
    pub parent: Value,
    pub annotations: SmallVec<[Value; 4]>,
    /// These two are set when it ends.
    pub priority: f64,
    pub production: Value,
    /// Its `GoalStarted` in the trace.
    pub started: TraceId,
    pub(super) is_watched: bool,
}

/// The fewest goals that end between two collections.
const MIN_BATCH: usize = 32;
/// A collection may look at this many bytes of the story for each goal that has ended since the last.
const BYTES_PER_ENDED_GOAL: u64 = 256;

impl GoalRecord {
    /// The record of an ended goal of which nothing is known but its name.
    pub fn new(name: NameId) -> Self {
        Self {
            reference: None,
            node: NodeId::NONE,
            step: None,
            name,
            choices: Choices::default(),
            args: Value::Nil,
            parent: Value::Nil,
            annotations: SmallVec::new(),
            priority: 0.0,
            production: Value::Nil,
            started: 0,
            is_watched: false,
        }
    }

    pub fn serial(&self) -> u64 {
        self.reference.as_ref().map_or(0, |goal| goal.serial)
    }

    pub fn value(&self) -> Value {
        self.reference.map_or(Value::Nil, Value::Goal)
    }

    fn values(&self) -> impl Iterator<Item = &Value> {
        self.annotations.iter().chain([&self.args, &self.parent, &self.production])
    }
}

impl GoalRecords {
    #[inline]
    pub fn next_serial(&mut self) -> u64 {
        self.started += 1;
        self.started
    }

    pub fn add(&mut self, record: GoalRecord, serial: u64) -> GoalId {
        let id = self.records.insert(record);
        self.records[id].reference = Some(Goal { id, serial });
        id
    }

    /// `None` only for a value from another story.
    #[inline]
    pub fn find(&self, goal: &Goal) -> Option<&GoalRecord> {
        let (_, record) = self.records.occupant(goal.id)?;
        record.reference.as_ref().is_some_and(|own| own.serial() == goal.serial()).then_some(record)
    }

    /// Notes that a record's goal has ended, and says whether it is time for a collection.
    pub fn close(&mut self, id: GoalId, priority: f64, production: Value) -> bool {
        let record = &mut self.records[id];
        (record.node, record.priority, record.production) = (NodeId::NONE, priority, production);
        self.ended.push(id);
        self.is_collection_due()
    }

    /// Returns the old value, if the new one differs.
    pub fn set_annotation(&mut self, id: GoalId, index: usize, new: &Value) -> Option<Value> {
        let stored = Some(&mut self.records[id].annotations[index]).filter(|stored| *stored != new)?;
        let old = std::mem::replace(stored, new.clone());
        self.settled.entry((id, index)).or_insert_with(|| old.clone());
        Some(old)
    }

    pub fn settled_annotation(&self, id: GoalId, index: usize) -> Option<&Value> {
        self.settled.get(&(id, index))
    }

    pub fn request_collection(&mut self) {
        self.collect_at = 0;
    }

    #[inline]
    fn is_collection_due(&self) -> bool {
        self.ended.len() >= self.collect_at.max(1)
    }
}

impl Index<GoalId> for GoalRecords {
    type Output = GoalRecord;

    #[inline]
    fn index(&self, id: GoalId) -> &GoalRecord {
        &self.records[id]
    }
}

impl IndexMut<GoalId> for GoalRecords {
    #[inline]
    fn index_mut(&mut self, id: GoalId) -> &mut GoalRecord {
        &mut self.records[id]
    }
}

impl Forest {
    pub fn record(&self, id: GoalId) -> &GoalRecord {
        &self.records[id]
    }

    /// Called when the turn's agents have finished settling. No code is running then, so the story's values are all
    /// where a collection can see them.
    #[inline]
    pub fn finish_settling(&mut self, machine: &Machine) {
        if !self.records.settled.is_empty() {
            self.records.settled.clear();
            // Clearing takes as long as the table is large.
            self.records.settled.shrink_to(8);
        }
        if self.records.is_collection_due() {
            self.collect_records(machine);
        }
    }

    #[inline(never)]
    fn collect_records(&mut self, machine: &Machine) {
        let mut visitor = HeapVisitor::new(Purpose::FindGoals);
        visitor.add_values(machine.world.globals());
        machine.world.visit_heap(&mut visitor);
        let is_reachable = self.visit_reachable(&mut visitor);
        let GoalRecords { records, ended, collect_at, .. } = &mut self.records;
        ended.retain(|id| {
            if !is_reachable[id.index()] {
                records[*id] = GoalRecord::new(records[*id].name);
                records.release(*id);
            }
            is_reachable[id.index()]
        });
        let slots = self.nodes.slots().len() + is_reachable.len();
        *collect_at =
            2 * ended.len() + MIN_BATCH + slots / 16 + (visitor.bytes() / BYTES_PER_ENDED_GOAL) as usize;
    }

    /// Visits the forest's own values, and then each record that is live or that any value so far refers to. Returns
    /// which records those are.
    pub(super) fn visit_reachable(&self, visitor: &mut HeapVisitor) -> Vec<bool> {
        self.menus.visit_heap(visitor);
        self.hosting.visit_heap(visitor);
        for extras in self.all_extras() {
            extras.mailbox.visit_heap(visitor);
            extras.memory.visit_heap(visitor);
            visitor.add_values(extras.requests.iter().map(|(goal, _)| goal));
        }
        for node in self.nodes.slots() {
            if let NodeKind::Goal(goal) = &node.kind
                && let Some(failures) = &goal.failures
            {
                visitor.add_values(
                    failures.counts.keys().map(|(_, bindings)| bindings).chain([&failures.bindings]),
                );
            }
        }
        let records = self.records.records.slots();
        let mut is_reachable: Vec<bool> = records.iter().map(|record| record.node.is_some()).collect();
        records
            .iter()
            .filter(|record| record.node.is_some())
            .for_each(|record| visitor.add_values(record.values()));
        while let Some(id) = visitor.next_goal() {
            if is_reachable
                .get_mut(id.index())
                .is_some_and(|is_reachable| !std::mem::replace(is_reachable, true))
            {
                visitor.add_values(records[id.index()].values());
            }
        }
        is_reachable
    }
}
