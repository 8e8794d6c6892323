//! Watches, which make cost follow change.
//!
//! A watched expression records what it read, and a write marks its readers dirty. Most watches read only their
//! own agent's fields, so an agent's first few watches keep those as a set of bits, which needs no table. Every
//! other read is entered under a [`Key`]. Nothing is ever taken out of that table by searching: each
//! evaluation starts a new epoch, and entries from older ones are dropped when they are next met.

use crate::arena::{EntityId, FrameId, GoalId, NodeId, ThreadId, WatchId};
use crate::state::{Run, State};
use hap_ir::{ClassId, GlobalId, RecordId, Slot, TriggerId};
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub(crate) struct Watch {
    pub role: Role,
    pub agent: EntityId,
    /// The node that it belongs to; none for a member demon or generator.
    pub node: NodeId,
    /// The next of that node's, or that agent's.
    pub next: WatchId,
    pub next_dirty: WatchId,
    /// A timeout's deadline, or the tick in which a trigger last started.
    pub tick: u64,
    own_fields: u64,
    pub epoch: u32,
    /// In a queue, to be evaluated. If it is dropped meanwhile, whoever takes it out releases it.
    pub dirty: bool,
    /// A trigger that may start: `once` and `rising` clear this.
    pub armed: bool,
    /// A `when` demon whose body has not ended.
    pub running: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Dropped,
    SuccessTest,
    Context,
    Timeout,
    ProductionSuccessTest,
    ProductionContext,
    ProductionTimeout,
    Wait(ThreadId),
    Priority,
    SuppliedPriority,
    /// The step's declared annotation with this index.
    Annotation(u32),
    /// With its position among its agent's, or [`IN_A_BLOCK`].
    Trigger(TriggerId, u32),
}

pub(crate) const IN_A_BLOCK: u32 = u32::MAX;

/// Something that can be read and can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(u64);

impl Key {
    pub const TIME: Self = Self(0);

    const fn new(kind: u64, owner: u32, part: u32) -> Self {
        Self(kind << 60 | (part as u64 & 0x0fff_ffff) << 32 | owner as u64)
    }

    pub fn field(entity: EntityId, slot: usize) -> Self {
        Self::new(1, entity.0, slot as u32)
    }

    pub fn global(global: GlobalId) -> Self {
        Self::new(2, global.0, 0)
    }

    pub fn local(frame: FrameId, slot: Slot) -> Self {
        Self::new(3, frame.0, slot.into())
    }

    pub fn existence(entity: EntityId) -> Self {
        Self::new(4, entity.0, 0)
    }

    pub fn every(class: ClassId) -> Self {
        Self::new(5, class.0, 0)
    }

    pub fn native(entity: EntityId, library: u8) -> Self {
        Self::new(6, entity.0, library.into())
    }

    pub fn goal(goal: GoalId) -> Self {
        Self::new(7, goal.0, 0)
    }

    pub fn forest(agent: EntityId) -> Self {
        Self::new(8, agent.0, 0)
    }

    pub fn event(agent: EntityId, event: RecordId) -> Self {
        Self::new(9, agent.0, event.0)
    }
}

pub(crate) type Readers = FxHashMap<Key, Vec<(WatchId, u32)>>;

/// The watch that is being evaluated, and what it has read of its own agent.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tracking {
    pub watch: WatchId,
    /// Its agent, if it is one of that agent's first few.
    own: EntityId,
    own_fields: u64,
}

impl Tracking {
    /// Whether a read of this field is kept as a bit, and not under a key.
    #[inline(always)]
    pub fn keeps_bit_for(&self, entity: EntityId, slot: usize) -> bool {
        entity == self.own && slot < OWN_FIELD_BITS
    }

    #[inline(always)]
    pub fn note_own_fields(&mut self, bits: u64) {
        self.own_fields |= bits;
    }
}

impl State {
    /// A watch of a node, or of the agent itself if there is none. It has read nothing yet.
    pub fn add_watch(&mut self, agent: EntityId, node: NodeId, role: Role) -> WatchId {
        let reused = self.watches.reuse();
        let watch = Watch {
            role,
            agent,
            node,
            next: WatchId::NONE,
            next_dirty: WatchId::NONE,
            tick: 0,
            own_fields: 0,
            epoch: reused.map_or(0, |id| self.watches[id].epoch),
            dirty: false,
            armed: true,
            running: false,
        };
        let id = match reused {
            Some(id) => {
                self.watches[id] = watch;
                id
            }
            None => self.watches.push(watch),
        };
        if !matches!(role, Role::Wait(_)) {
            let first = if node.is_some() {
                &mut self.nodes[node].watches
            } else {
                &mut self.entities[agent].triggers
            };
            self.watches[id].next = std::mem::replace(first, id);
        }
        id
    }

    /// Drops a watch that is in no node's list, or no longer.
    pub fn drop_watch(&mut self, id: WatchId) {
        self.forget_reads(id);
        let watch = &mut self.watches[id];
        match std::mem::replace(&mut watch.role, Role::Dropped) {
            Role::Timeout | Role::ProductionTimeout => self.timers.pending -= 1,
            Role::Trigger(_, IN_A_BLOCK) => self.entities[watch.agent].rare().mailbox.stop_listening(id),
            _ => {}
        }
        if !self.watches[id].dirty {
            self.watches.release(id);
        }
    }

    /// Drops those of a node's watches that pass a test.
    #[inline]
    pub fn drop_watches(&mut self, node: NodeId, unwanted: impl Fn(Role) -> bool) {
        let mut id = self.nodes[node].watches;
        let mut kept = WatchId::NONE;
        while id.is_some() {
            let next = self.watches[id].next;
            if unwanted(self.watches[id].role) {
                *(if kept.is_some() {
                    &mut self.watches[kept].next
                } else {
                    &mut self.nodes[node].watches
                }) = next;
                self.drop_watch(id);
            } else {
                kept = id;
            }
            id = next;
        }
    }

    /// The watches of the list that starts at `first`.
    pub fn watches_from(&self, first: WatchId) -> impl Iterator<Item = WatchId> {
        let some = |id: WatchId| id.is_some().then_some(id);
        std::iter::successors(some(first), move |id| some(self.watches[*id].next))
    }

    pub fn forget_reads(&mut self, id: WatchId) {
        let watch = &mut self.watches[id];
        watch.epoch = watch.epoch.wrapping_add(1);
        if std::mem::take(&mut watch.own_fields) != 0 {
            let agent = &mut self.entities[watch.agent];
            agent.own_watched = 0;
            for own in &mut agent.own_watches {
                if *own == id {
                    *own = WatchId::NONE;
                } else if own.is_some() {
                    agent.own_watched |= self.watches[*own].own_fields;
                }
            }
        }
    }

    #[inline]
    pub fn mark_dirty(&mut self, id: WatchId) {
        let watch = &mut self.watches[id];
        if !watch.dirty {
            let agent = watch.agent;
            watch.dirty = true;
            self.tracer.note_woken(id, watch.epoch);
            watch.next_dirty = std::mem::replace(&mut self.entities[agent].dirty, id);
            self.wake(agent);
        }
    }

    /// Takes a watch out of the queue that it was in. False if it has been dropped since it went in.
    #[inline]
    pub fn take_dirty(&mut self, id: WatchId) -> bool {
        let watch = &mut self.watches[id];
        watch.dirty = false;
        if watch.role == Role::Dropped {
            self.watches.release(id);
            return false;
        }
        true
    }

    pub fn subscribe(&mut self, id: WatchId, key: Key) {
        let watches = &self.watches;
        let reader = (id, watches[id].epoch);
        let readers = self.readers.entry(key).or_default();
        if let Some(last) = readers.last_mut().filter(|last| last.0 == id) {
            *last = reader;
            return;
        }
        if readers.len() == readers.capacity() {
            readers.retain(|(watch, epoch)| watches[*watch].epoch == *epoch);
            readers.reserve_exact(readers.len().max(1));
        }
        readers.push(reader);
    }

    /// Marks whatever has read this dirty.
    pub fn notify(&mut self, key: Key) {
        let Some(readers) = self.readers.get_mut(&key).filter(|readers| !readers.is_empty()) else { return };
        let mut readers = std::mem::take(readers);
        for (watch, epoch) in readers.drain(..) {
            if self.watches[watch].epoch == epoch {
                self.mark_dirty(watch);
            }
        }
        self.readers.insert(key, readers);
    }

    pub fn has_readers(&self, key: Key) -> bool {
        self.readers
            .get(&key)
            .is_some_and(|all| all.iter().any(|(watch, epoch)| self.watches[*watch].epoch == *epoch))
    }

    #[inline(never)]
    pub fn notify_field(&mut self, entity: EntityId, slot: usize) {
        let data = &self.entities[entity];
        let bit = field_bit(slot);
        let is_keyed = data.keyed_watched & bit != 0;
        if slot < OWN_FIELD_BITS && data.own_watched & bit != 0 {
            for watch in data.own_watches {
                if watch.is_some() && self.watches[watch].own_fields & bit != 0 {
                    self.mark_dirty(watch);
                }
            }
        }
        if is_keyed {
            self.notify(Key::field(entity, slot));
        }
    }
}

const OWN_FIELD_BITS: usize = 64;

#[inline(always)]
pub(crate) fn field_bit(slot: usize) -> u64 {
    1 << (slot % OWN_FIELD_BITS)
}

impl Run<'_> {
    /// Evaluates a watch, which from then on depends on just what `evaluate` read.
    #[inline]
    pub fn watching<T>(&mut self, watch: WatchId, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        self.state.tracer.note_evaluation(watch, self.state.watches[watch].epoch);
        self.state.forget_reads(watch);
        let agent = self.state.watches[watch].agent;
        let place = self.state.entities[agent].own_watches.iter().position(|own| !own.is_some());
        let own = if place.is_some() { agent } else { EntityId::NONE };
        let outer = std::mem::replace(&mut self.tracking, Tracking { watch, own, own_fields: 0 });
        let result = self.purely(evaluate);
        let read = std::mem::replace(&mut self.tracking, outer).own_fields;
        if let Some(place) = place.filter(|_| read != 0) {
            self.state.watches[watch].own_fields = read;
            let agent = &mut self.state.entities[agent];
            agent.own_watches[place] = watch;
            agent.own_watched |= read;
        }
        result
    }

    #[inline]
    pub fn note_read(&mut self, key: Key) {
        if self.tracking.watch.is_some() {
            self.state.subscribe(self.tracking.watch, key);
        }
    }

    #[inline(always)]
    pub fn note_field_read(&mut self, entity: EntityId, slot: usize) {
        if !self.tracking.watch.is_some() {
            return;
        }
        if self.tracking.keeps_bit_for(entity, slot) {
            self.tracking.note_own_fields(field_bit(slot));
        } else {
            self.note_keyed_field_read(entity, slot);
        }
    }

    #[inline(never)]
    fn note_keyed_field_read(&mut self, entity: EntityId, slot: usize) {
        self.state.entities[entity].keyed_watched |= field_bit(slot);
        self.state.subscribe(self.tracking.watch, Key::field(entity, slot));
    }
}
