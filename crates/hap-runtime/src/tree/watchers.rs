//! What each watch is for, and which node or agent it belongs to.

use super::{Forest, NodeId, ThreadId};
use crate::arena::ArenaId;
use crate::value::EntityId;
use crate::vm::Machine;
use crate::watches::WatchId;
use hap_ir::TriggerId;

#[derive(Clone, Copy)]
pub(super) struct Watcher {
    pub role: Role,
    /// `NONE` for an agent's own demon or generator.
    pub node: NodeId,
    /// The next watch of that node, or of that agent.
    next: WatchId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Removed,
    SuccessTest(Level),
    Context(Level),
    /// With the tick of its deadline.
    Timeout(Level, u64),
    /// An act below a step with `fails_if_displaced` has been displaced.
    Displaced,
    /// The condition of this thread's `wait until` or `wait for`, or the options of its live menu.
    Wait(ThreadId),
    Priority,
    SuppliedPriority,
    /// The step's declared annotation with this index.
    Annotation(u32),
    Trigger(TriggerState),
}

/// Whether a monitor is written on a step, or on the production that its goal is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Step,
    Production,
}

/// A `when` demon or generator, or any demon in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TriggerState {
    pub id: TriggerId,
    /// Its position among its agent's triggers, or [`IN_A_BLOCK`].
    pub position: u32,
    pub last_started: u64,
    /// It may start. `once` and `rising` clear this.
    pub is_armed: bool,
    /// It is a `when` demon whose body has not ended.
    pub is_running: bool,
}

pub(super) const IN_A_BLOCK: u32 = u32::MAX;

impl Role {
    /// Whether it can end a step.
    #[inline]
    pub fn is_monitor(self) -> bool {
        matches!(
            self,
            Self::SuccessTest(_) | Self::Context(_) | Self::Timeout(..) | Self::Wait(_) | Self::Displaced
        )
    }

    pub(super) fn trigger(id: TriggerId, position: u32) -> Self {
        Self::Trigger(TriggerState { id, position, last_started: 0, is_armed: true, is_running: false })
    }
}

impl Forest {
    #[inline]
    pub fn role(&self, id: WatchId) -> Role {
        self.watchers[id.index()].role
    }

    #[inline]
    pub fn node_watched_by(&self, id: WatchId) -> NodeId {
        self.watchers[id.index()].node
    }

    pub(super) fn trigger_mut(&mut self, id: WatchId) -> &mut TriggerState {
        let Role::Trigger(state) = &mut self.watchers[id.index()].role else {
            unreachable!("the watch is no trigger")
        };
        state
    }

    /// A watch of a node, or with `NONE` of the agent itself. It has read nothing yet.
    #[inline]
    pub(super) fn add_watch(&mut self, machine: &mut Machine, node: NodeId, role: Role) -> WatchId {
        let agent = machine.agent();
        let id = machine.watches.add(agent);
        let next = match role {
            // It belongs to its thread, and so is in no list.
            Role::Wait(_) => WatchId::NONE,
            _ if node.is_some() => std::mem::replace(&mut self.nodes[node].first_watch, id),
            _ => std::mem::replace(&mut self.agent_mut(agent).first_trigger, id),
        };
        match self.watchers.get_mut(id.index()) {
            Some(watcher) => *watcher = Watcher { role, node, next },
            None => {
                // A host's observers take ids too.
                self.watchers.resize(id.index(), Watcher { role: Role::Removed, node, next });
                self.watchers.push(Watcher { role, node, next });
            }
        }
        id
    }

    /// The same, to be evaluated when its agent next settles.
    pub(super) fn add_dirty_watch(&mut self, machine: &mut Machine, node: NodeId, role: Role) -> WatchId {
        let id = self.add_watch(machine, node, role);
        machine.watches.mark_dirty(id);
        id
    }

    /// Removes a watch that is in no list, or no longer.
    pub(super) fn remove_watch(&mut self, machine: &mut Machine, id: WatchId) {
        match std::mem::replace(&mut self.watchers[id.index()].role, Role::Removed) {
            Role::Timeout(..) => self.timers.pending -= 1,
            Role::Trigger(TriggerState { position: IN_A_BLOCK, .. }) => {
                self.extras_mut(machine.watches.agent_of(id)).mailbox.stop_listening(id);
            }
            _ => {}
        }
        machine.watches.remove(id);
    }

    /// Removes those of a node's watches that pass a test.
    #[inline(always)]
    pub(super) fn remove_watches(
        &mut self,
        machine: &mut Machine,
        node: NodeId,
        unwanted: impl Fn(Role) -> bool,
    ) {
        if self.nodes[node].first_watch.is_some() {
            self.remove_some_watches(machine, node, unwanted);
        }
    }

    #[inline(never)]
    fn remove_some_watches(&mut self, machine: &mut Machine, node: NodeId, unwanted: impl Fn(Role) -> bool) {
        let (mut id, mut kept) = (self.nodes[node].first_watch, WatchId::NONE);
        while id.is_some() {
            let Watcher { role, next, .. } = self.watchers[id.index()];
            if unwanted(role) {
                let link = if kept.is_some() {
                    &mut self.watchers[kept.index()].next
                } else {
                    &mut self.nodes[node].first_watch
                };
                *link = next;
                self.remove_watch(machine, id);
            } else {
                kept = id;
            }
            id = next;
        }
    }

    /// A node's watches, the newest first.
    pub fn watches_of_node(&self, node: NodeId) -> impl Iterator<Item = WatchId> {
        self.watches_from(self.nodes[node].first_watch)
    }

    /// The watches of an agent's own `when` triggers, the last written first.
    pub fn triggers_of(&self, agent: EntityId) -> impl Iterator<Item = WatchId> {
        self.watches_from(self.agent(agent).first_trigger)
    }

    fn watches_from(&self, first: WatchId) -> impl Iterator<Item = WatchId> {
        std::iter::successors(first.to_option(), |id| self.watchers[id.index()].next.to_option())
    }

    /// Marks every watch of an agent as dirty.
    #[cold]
    pub fn dirty_all_watches(&self, machine: &mut Machine, agent: EntityId) {
        let threads = self.threads_of(agent);
        let of_nodes =
            self.nodes_in(&threads, NodeId::NONE).into_iter().flat_map(|node| self.watches_of_node(node));
        let of_waits = threads.iter().filter_map(|thread| self.threads[*thread].state.watch());
        of_nodes
            .chain(self.triggers_of(agent))
            .chain(of_waits)
            .for_each(|watch| machine.watches.mark_dirty(watch));
    }
}
