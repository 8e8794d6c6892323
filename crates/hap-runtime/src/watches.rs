//! Watches: who has read what, so that cost follows change.
//!
//! While a watched expression is evaluated, each thing that it reads is recorded. A write then marks the watches that
//! read that thing as *dirty*, and wakes their agents. This part does not know what a watch is for.
//!
//! Most watches read only their own agent's fields, so an agent's first few keep those reads as a set of bits. Every
//! other read goes into a table under a [`Key`]. That table is never searched to unsubscribe: each evaluation starts a
//! new *epoch* of its watch, and entries from older epochs are dropped when they are next met.

use crate::arena::{Arena, ArenaId, arena_id};
use crate::trace::Change;
use crate::value::{EntityId, GoalId};
use hap_ir::{ClassId, GlobalId, Id, NameId, RecordId, Slot};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

arena_id!(WatchId);

#[derive(Clone, Default)]
pub(crate) struct Watches {
    watches: Arena<WatchId, Watch>,
    /// By entity.
    entities: Vec<EntityWatches>,
    /// By global: whether a watch has ever read it.
    watched_globals: Vec<bool>,
    /// The watches that read each key, with their epochs at the time.
    readers: FxHashMap<Key, Vec<(WatchId, u32)>>,
    /// The ticks that some watch has asked to be evaluated again in.
    alarms: BTreeSet<u64>,
    /// Past this many, the alarms that no watch wants any more are swept out.
    sweep_above: usize,
    evaluation: Evaluation,
    /// Agents that have been given something to look at since the scheduler last asked.
    woken: Vec<EntityId>,
    /// The dirty watches that belong to no agent, but to a host that observes something.
    dirty_observers: Vec<WatchId>,
    /// In a traced story, the assignment whose readers are being marked just now.
    assignment: Option<Change>,
    /// In a traced story, the assignment that made each watch dirty.
    causes: FxHashMap<WatchId, Change>,
}

#[derive(Clone)]
struct Watch {
    agent: EntityId,
    next_dirty: WatchId,
    /// The fields of its own agent that it read, as bits.
    own_fields: u64,
    epoch: u32,
    /// It is in a queue, waiting to be evaluated.
    is_dirty: bool,
    /// It was removed while dirty, and is released when it comes out of its queue.
    is_removed: bool,
}

#[derive(Clone, Default)]
struct EntityWatches {
    /// The entity's own watches that keep their reads as bits, and the union of those bits.
    own: [WatchId; 3],
    read_by_own: u64,
    /// The fields that may have readers in the table. Slots past the last bit share the earlier bits.
    read_by_key: u64,
    first_dirty: WatchId,
}

/// The watch that is being evaluated, if any.
#[derive(Clone, Copy, Default)]
pub(crate) struct Evaluation {
    watch: WatchId,
    /// Its agent, if that has room for another watch that keeps bits.
    own: EntityId,
    own_fields: u64,
}

/// Something that can be read and can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(u64);

impl Key {
    pub const TIME: Self = Self(0);
    /// Who is cast in which joint goals, and at what priorities.
    pub const CASTING: Self = Self(1);
    /// Something that time will change. This is never notified, since the change itself is.
    pub const CHANGING: Self = Self(2);

    fn new(kind: u64, owner: usize, part: u32) -> Self {
        Self(kind << 60 | (u64::from(part) & 0x0fff_ffff) << 32 | owner as u64)
    }

    fn field(entity: EntityId, slot: usize) -> Self {
        Self::new(1, entity.index(), slot as u32)
    }

    pub fn global(global: GlobalId) -> Self {
        Self::new(2, global.index(), 0)
    }

    pub fn local(frame: impl ArenaId, slot: Slot) -> Self {
        Self::new(3, frame.index(), slot.into())
    }

    pub fn existence(entity: EntityId) -> Self {
        Self::new(4, entity.index(), 0)
    }

    pub fn every(class: ClassId) -> Self {
        Self::new(5, class.index(), 0)
    }

    pub fn native(entity: EntityId, library: u8) -> Self {
        Self::new(6, entity.index(), library.into())
    }

    pub fn goal(goal: GoalId) -> Self {
        Self::new(7, goal.index(), 0)
    }

    pub fn forest(agent: EntityId) -> Self {
        Self::new(8, agent.index(), 0)
    }

    pub fn event(agent: EntityId, event: RecordId) -> Self {
        Self::new(9, agent.index(), event.0)
    }

    /// What an agent remembers having chosen.
    pub fn memory(agent: EntityId) -> Self {
        Self::new(10, agent.index(), 0)
    }

    fn alarm(tick: u64) -> Self {
        Self(11 << 60 | tick.min((1 << 60) - 1))
    }

    /// An agent's answers to a sense, or with `NONE` everyone's.
    pub fn sense(agent: EntityId, sense: NameId) -> Self {
        Self::new(12, agent.index(), sense.0)
    }
}

const FIELD_BITS: usize = u64::BITS as usize;

#[inline(always)]
fn field_bit(slot: usize) -> u64 {
    1 << (slot % FIELD_BITS)
}

impl Watches {
    pub fn new(globals: usize) -> Self {
        Self { watched_globals: vec![false; globals], ..Self::default() }
    }

    pub fn add_entity(&mut self, entity: EntityId) {
        self.entities.resize_with(self.entities.len().max(entity.index() + 1), EntityWatches::default);
        self.entities[entity.index()] = EntityWatches::default();
    }

    /// A watch that has read nothing yet.
    #[inline]
    pub fn add(&mut self, agent: EntityId) -> WatchId {
        let watch = Watch {
            agent,
            next_dirty: WatchId::NONE,
            own_fields: 0,
            epoch: 0,
            is_dirty: false,
            is_removed: false,
        };
        let Some(id) = self.watches.reuse() else { return self.watches.push(watch) };
        // The table may still hold entries of the slot's earlier watches.
        self.watches[id] = Watch { epoch: self.watches[id].epoch, ..watch };
        id
    }

    #[inline]
    pub fn remove(&mut self, id: WatchId) {
        self.forget_reads(id);
        self.take_cause(id);
        self.watches[id].is_removed = true;
        if !self.watches[id].is_dirty {
            self.watches.release(id);
        }
    }

    #[inline]
    pub fn agent_of(&self, id: WatchId) -> EntityId {
        self.watches[id].agent
    }

    /// The present id of the watch in a slot, unless that has been removed.
    pub fn occupant(&self, id: WatchId) -> Option<WatchId> {
        self.watches.occupant(id).filter(|(_, watch)| !watch.is_removed).map(|(id, _)| id)
    }

    // Reading.

    /// From here on the watch depends on just what is read. Returns the evaluation that this interrupts.
    #[inline]
    pub fn begin_evaluation(&mut self, watch: WatchId) -> Evaluation {
        self.forget_reads(watch);
        let agent = self.watches[watch].agent;
        let has_room = self.entities.get(agent.index()).is_some_and(|it| it.own.contains(&WatchId::NONE));
        let own = if has_room { agent } else { EntityId::NONE };
        std::mem::replace(&mut self.evaluation, Evaluation { watch, own, own_fields: 0 })
    }

    #[inline]
    pub fn end_evaluation(&mut self, outer: Evaluation) {
        let Evaluation { watch, own, own_fields } = std::mem::replace(&mut self.evaluation, outer);
        if own_fields != 0 {
            self.watches[watch].own_fields = own_fields;
            let entity = &mut self.entities[own.index()];
            *entity.own.iter_mut().find(|own| !own.is_some()).expect("room for the watch") = watch;
            entity.read_by_own |= own_fields;
        }
    }

    /// Does all that an evaluation would which read just these fields of the watch's own agent. Returns false if the
    /// agent has no room for that, and then the watch must be evaluated.
    #[inline]
    pub fn set_own_reads(&mut self, id: WatchId, fields: u64) -> bool {
        let watch = &mut self.watches[id];
        watch.epoch = watch.epoch.wrapping_add(1);
        if watch.own_fields == fields {
            return true;
        }
        if watch.own_fields != 0 {
            self.forget_reads(id);
        }
        let watch = &mut self.watches[id];
        let entity = &mut self.entities[watch.agent.index()];
        let Some(vacant) = entity.own.iter_mut().find(|own| !own.is_some()) else { return fields == 0 };
        if fields != 0 {
            (*vacant, watch.own_fields) = (id, fields);
            entity.read_by_own |= fields;
        }
        true
    }

    #[inline(always)]
    pub fn is_evaluating(&self) -> bool {
        self.evaluation.watch.is_some()
    }

    #[inline]
    pub fn note_read(&mut self, key: Key) {
        if self.is_evaluating() {
            self.subscribe(self.evaluation.watch, key);
        }
    }

    pub fn note_global_read(&mut self, global: GlobalId) {
        self.watched_globals[global.index()] = true;
        self.note_read(Key::global(global));
    }

    #[inline(always)]
    pub fn note_field_read(&mut self, entity: EntityId, slot: usize) {
        if !self.is_evaluating() {
            return;
        }
        if entity == self.evaluation.own && slot < FIELD_BITS {
            self.evaluation.own_fields |= field_bit(slot);
        } else {
            self.subscribe_to_field(entity, slot);
        }
    }

    #[inline(never)]
    fn subscribe_to_field(&mut self, entity: EntityId, slot: usize) {
        self.entities[entity.index()].read_by_key |= field_bit(slot);
        self.subscribe(self.evaluation.watch, Key::field(entity, slot));
    }

    pub fn subscribe(&mut self, id: WatchId, key: Key) {
        let reader = (id, self.watches[id].epoch);
        let readers = self.readers.entry(key).or_default();
        if let Some(last) = readers.last_mut().filter(|last| last.0 == id) {
            *last = reader;
            return;
        }
        if readers.len() == readers.capacity() {
            readers.retain(|reader| is_current(&self.watches, *reader));
            readers.reserve_exact(readers.len().max(1));
        }
        readers.push(reader);
    }

    #[inline]
    pub fn forget_reads(&mut self, id: WatchId) {
        let watch = &mut self.watches[id];
        watch.epoch = watch.epoch.wrapping_add(1);
        if std::mem::take(&mut watch.own_fields) != 0 {
            let entity = &mut self.entities[watch.agent.index()];
            entity.read_by_own = 0;
            for own in &mut entity.own {
                if *own == id {
                    *own = WatchId::NONE;
                } else if own.is_some() {
                    entity.read_by_own |= self.watches[*own].own_fields;
                }
            }
        }
    }

    /// Observers do not count.
    pub fn has_readers(&self, key: Key) -> bool {
        let counts =
            |reader: &(WatchId, u32)| is_current(&self.watches, *reader) && self.agent_of(reader.0).is_some();
        self.readers.get(&key).is_some_and(|all| all.iter().any(counts))
    }

    // Alarms.

    /// Makes the watch that is being evaluated, if any, dirty at the start of a later tick.
    pub fn wake_at(&mut self, tick: u64) {
        if !self.is_evaluating() {
            return;
        }
        if self.alarms.len() > self.sweep_above {
            let alarms = std::mem::take(&mut self.alarms).into_iter();
            let (wanted, stale): (BTreeSet<u64>, _) =
                alarms.partition(|tick| self.has_readers(Key::alarm(*tick)));
            stale.into_iter().for_each(|tick| _ = self.readers.remove(&Key::alarm(tick)));
            (self.sweep_above, self.alarms) = (2 * wanted.len() + 64, wanted);
        }
        self.alarms.insert(tick);
        self.note_read(Key::alarm(tick));
    }

    /// Marks the watches that depend on the time, as a tick starts.
    pub fn begin_tick(&mut self, tick: u64) {
        self.notify(Key::TIME);
        while let Some(&alarm) = self.alarms.first().filter(|alarm| **alarm <= tick) {
            self.alarms.pop_first();
            self.notify(Key::alarm(alarm));
            self.readers.remove(&Key::alarm(alarm));
        }
    }

    /// Whether the passing of time alone will make some watch dirty.
    pub fn depend_on_time(&self) -> bool {
        self.has_readers(Key::TIME)
            || self.has_readers(Key::CHANGING)
            || self.alarms.iter().any(|tick| self.has_readers(Key::alarm(*tick)))
    }

    // Writing.

    #[inline(always)]
    pub fn is_global_watched(&self, global: GlobalId) -> bool {
        self.watched_globals[global.index()]
    }

    #[inline(always)]
    pub fn is_field_watched(&self, entity: EntityId, slot: usize) -> bool {
        let entity = &self.entities[entity.index()];
        (entity.read_by_own | entity.read_by_key) & field_bit(slot) != 0
    }

    /// Marks whatever has read this as dirty.
    #[inline(always)]
    pub fn notify(&mut self, key: Key) {
        if !self.readers.is_empty() {
            self.notify_readers(key);
        }
    }

    #[inline(never)]
    fn notify_readers(&mut self, key: Key) {
        let Some(readers) = self.readers.get_mut(&key).filter(|readers| !readers.is_empty()) else { return };
        let mut readers = std::mem::take(readers);
        readers.retain(|reader| {
            let is_current = is_current(&self.watches, *reader);
            if is_current {
                self.mark_dirty(reader.0);
            }
            // In a traced story a later assignment must find it too, to take this one's place as its cause.
            is_current && self.assignment.is_some()
        });
        self.readers.insert(key, readers);
    }

    #[inline(never)]
    pub fn notify_field(&mut self, entity: EntityId, slot: usize) {
        let EntityWatches { own, read_by_own, read_by_key, .. } = self.entities[entity.index()];
        let bit = field_bit(slot);
        if slot < FIELD_BITS && read_by_own & bit != 0 {
            for watch in own {
                if watch.is_some() && self.watches[watch].own_fields & bit != 0 {
                    self.mark_dirty(watch);
                }
            }
        }
        if read_by_key & bit != 0 {
            self.notify(Key::field(entity, slot));
        }
    }

    /// Runs `notify`, and remembers the assignment as the cause of each watch that it makes dirty.
    #[inline]
    pub fn because_of(&mut self, assignment: Option<Change>, notify: impl FnOnce(&mut Self)) {
        self.assignment = assignment;
        notify(self);
        self.assignment = None;
    }

    pub fn cause_of(&self, id: WatchId) -> Option<Change> {
        self.causes.get(&id).copied()
    }

    #[inline(never)]
    pub fn set_cause(&mut self, id: WatchId, assignment: Change) {
        self.causes.insert(id, assignment);
    }

    #[inline(always)]
    pub fn take_cause(&mut self, id: WatchId) -> Option<Change> {
        if self.causes.is_empty() {
            return None;
        }
        std::hint::cold_path();
        self.causes.remove(&id)
    }

    // The queues of dirty watches.

    #[inline(always)]
    pub fn mark_dirty(&mut self, id: WatchId) {
        if let Some(assignment) = self.assignment {
            self.set_cause(id, assignment);
        }
        let watch = &mut self.watches[id];
        if std::mem::replace(&mut watch.is_dirty, true) {
            return;
        }
        let Some(entity) = self.entities.get_mut(watch.agent.index()) else {
            return self.dirty_observers.push(id);
        };
        watch.next_dirty = std::mem::replace(&mut entity.first_dirty, id);
        if !watch.next_dirty.is_some() {
            self.woken.push(watch.agent);
        }
    }

    pub fn is_dirty(&self, id: WatchId) -> bool {
        self.watches[id].is_dirty
    }

    #[inline]
    pub fn has_dirty(&self, agent: EntityId) -> bool {
        self.entities[agent.index()].first_dirty.is_some()
    }

    /// An agent's dirty watch, if it has just one.
    #[inline]
    pub fn only_dirty(&self, agent: EntityId) -> Option<WatchId> {
        let first = self.entities[agent.index()].first_dirty;
        (!self.watches.get(first)?.next_dirty.is_some()).then_some(first)
    }

    /// An agent's dirty watches, removed ones included.
    pub fn dirty_of(&self, agent: EntityId) -> impl Iterator<Item = WatchId> {
        let first = self.entities[agent.index()].first_dirty;
        std::iter::successors(first.to_option(), |id| self.watches[*id].next_dirty.to_option())
    }

    /// Takes a watch off its agent's list. It stays dirty until the caller gives it to [`clean`](Self::clean).
    #[inline]
    pub fn pop_dirty(&mut self, agent: EntityId) -> Option<WatchId> {
        let first = &mut self.entities[agent.index()].first_dirty;
        let id = first.to_option()?;
        *first = self.watches[id].next_dirty;
        Some(id)
    }

    /// The same for the observers.
    pub fn pop_dirty_observer(&mut self) -> Option<WatchId> {
        self.dirty_observers.pop()
    }

    /// Lets a popped watch become dirty again. Returns false, and releases it, if it has been removed meanwhile.
    #[inline]
    pub fn clean(&mut self, id: WatchId) -> bool {
        let watch = &mut self.watches[id];
        watch.is_dirty = false;
        let is_removed = watch.is_removed;
        if is_removed {
            self.watches.release(id);
        }
        !is_removed
    }

    /// Makes a watch dirty again just after [`clean`](Self::clean), for a caller that keeps it in a queue of its own.
    /// Returns false if it has become dirty meanwhile, and so is in its agent's list.
    pub fn keep_dirty(&mut self, id: WatchId) -> bool {
        !std::mem::replace(&mut self.watches[id].is_dirty, true)
    }

    /// Takes watches that have just been evaluated off their agent's list.
    pub fn mark_clean(&mut self, agent: EntityId, clean: &[WatchId]) {
        let dirty: Vec<WatchId> = std::iter::from_fn(|| self.pop_dirty(agent)).collect();
        clean.iter().for_each(|id| self.watches[*id].is_dirty = false);
        for id in dirty {
            if std::mem::take(&mut self.watches[id].is_dirty) {
                self.mark_dirty(id);
            }
        }
    }

    // Waking agents.

    /// Tells the scheduler that an agent has something to look at.
    #[inline]
    pub fn wake(&mut self, agent: EntityId) {
        self.woken.push(agent);
    }

    #[inline(always)]
    pub fn has_woken_any(&self) -> bool {
        !self.woken.is_empty()
    }

    #[inline]
    pub fn pop_woken(&mut self) -> Option<EntityId> {
        self.woken.pop()
    }
}

/// Whether an entry of the table is from its watch's last evaluation.
#[inline]
fn is_current(watches: &Arena<WatchId, Watch>, (id, epoch): (WatchId, u32)) -> bool {
    watches.occupant(id).is_some_and(|(_, watch)| watch.epoch == epoch)
}
