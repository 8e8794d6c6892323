//! Dropping the delivered events that no `wait for` can take any more.
//!
//! A `wait for` looks back to its thread's event cursor, so an event must be kept while some cursor is before it. But a
//! cursor can stand still for ever, as under a goal that stays suspended. So when many events pile up, the program is
//! searched from where each thread stands for the kinds of event that it could wait for before its cursor moves. The
//! search errs on the side of keeping.
//!
//! A directed step looks back on its member's events from the script's cursor. So the kinds of event that such a step
//! could wait for are also kept from the earliest cursor of any thread in the story that may yet direct.

use super::thread::Thread;
use super::{ActState, Forest, NodeId, NodeKind, Sleep, ThreadId, ThreadState, Tree};
use crate::error::Fault;
use crate::link::Tables;
use crate::value::EntityId;
use crate::world::{Choices, Found, Members};
use hap_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// So many events are kept without a search.
const FEW_EVENTS: usize = 64;
/// Past this depth of blocks and goals, a thread is taken to wait for everything.
const MAX_DEPTH: usize = 100;

/// Trims the running agent's history, as its turn starts.
#[inline]
pub(super) fn trim_history(tree: &mut Tree) {
    let agent = tree.machine.agent();
    if tree.forest.extras(agent).is_some_and(|extras| extras.mailbox.is_due_for_trimming()) {
        trim(tree, agent);
    }
}

#[inline(never)]
fn trim(tree: &mut Tree, agent: EntityId) {
    let (limit, threads) =
        (tree.machine.meter.limits().look_back, threads_that_matter_to(tree.forest, agent));
    let (lookers, class) = (lookers(tree, &threads), tree.machine.me().class);
    let has_directed_steps = !tree.tables.scenes.directed.is_empty();

    let mailbox = &mut tree.forest.extras_mut(agent).mailbox;
    if !has_directed_steps {
        mailbox.history.drain(..mailbox.index_of(lookers.first().map_or(u64::MAX, |(moment, _)| *moment)));
    }
    if mailbox.history.len() > FEW_EVENTS.min(limit) {
        let mut wanted = Search::new(tree.tables, &mut tree.machine.world.members, class).run(
            tree.forest,
            &lookers,
            |own| own == agent,
        );
        if has_directed_steps {
            add_directed_wants(tree, class, &mut wanted);
        }
        let history = &mut tree.forest.extras_mut(agent).mailbox.history;
        history.retain(|(moment, letter)| wanted.includes(letter.event.kind, *moment));
    }

    let history = &mut tree.forest.extras_mut(agent).mailbox.history;
    if history.len() > limit {
        // A story that survives errors goes on with the newer events.
        history.drain(..history.len() - limit / 2);
        let message =
            format!("the events that a `wait for` could still take have passed the limit of {limit}");
        let fault = Fault::limit(
            message,
            "look_back",
            "they are kept while this step lasts, since a `wait for` may follow it",
        );
        let thread = lookers.first().map(|(_, thread)| *thread);
        tree.go_to(thread.map(|thread| tree.forest.site_of(thread)).unwrap_or_default());
        tree.report(if let Some(thread) = thread { fault.at(tree.step_span(thread)) } else { fault });
    }
    let mailbox = &mut tree.forest.extras_mut(agent).mailbox;
    mailbox.trim_above = (2 * mailbox.history.len() + threads.len() + 4).min(limit);
}

/// An agent's own threads, and those that it has directed, whose cursors its own will take over.
fn threads_that_matter_to(forest: &Forest, agent: EntityId) -> Vec<ThreadId> {
    let own = forest.threads_of(agent);
    if !forest.is_in_team(agent) {
        return own;
    }
    let mut seen = FxHashSet::default();
    let mut all = forest.threads_below(own.into_iter(), NodeId::NONE);
    all.retain(|thread| seen.insert(*thread));
    all
}

/// Those of the threads that could look back, each with how far, the farthest first.
fn lookers(tree: &Tree, threads: &[ThreadId]) -> Vec<(u64, ThreadId)> {
    let mut lookers: Vec<_> =
        threads.iter().filter_map(|id| Some((earliest_moment(tree, *id)?, *id))).collect();
    lookers.sort_by_key(|(moment, _)| *moment);
    lookers
}

fn add_directed_wants(tree: &mut Tree, class: ClassId, wanted: &mut Wanted) {
    let mut search = Search::new(tree.tables, &mut tree.machine.world.members, class);
    tree.tables.scenes.directed.iter().for_each(|name| _ = search.enter_call(*name, None, 0));
    let directed = search.wanted;
    if directed.by_kind.is_empty() && directed.all_kinds.is_none() {
        return;
    }
    let from = directing_cursor(tree);
    for kind in directed.by_kind.into_keys() {
        wanted.by_kind.entry(kind).and_modify(|own| *own = from.min(*own)).or_insert(from);
    }
    wanted.all_kinds = wanted.all_kinds.into_iter().chain(directed.all_kinds.map(|_| from)).min();
}

/// The earliest cursor with which any thread may yet start a directed step. Cursors only move forward, so one search
/// serves a whole tick.
fn directing_cursor(tree: &mut Tree) -> u64 {
    let (now, world) = (tree.machine.world.tick(), &tree.machine.world);
    if let Some((_, cursor)) = tree.forest.directing_cursor.filter(|(tick, _)| *tick == now) {
        return cursor;
    }
    let mut by_class = FxHashMap::<ClassId, (FxHashSet<EntityId>, Vec<ThreadId>)>::default();
    for agent in world.entities() {
        let (agents, threads) = by_class.entry(agent.class).or_default();
        agents.insert(agent.id);
        threads.extend(threads_that_matter_to(tree.forest, agent.id));
    }
    // A thread that starts in this turn begins with the cursor at the turn's start.
    let mut earliest = tree.forest.turn.start;
    for (class, (agents, threads)) in by_class {
        let lookers = lookers(tree, &threads);
        let search = Search::new(tree.tables, &mut tree.machine.world.members, class);
        let wanted = search.run(tree.forest, &lookers, |agent| agents.contains(&agent));
        earliest = earliest.min(wanted.directs.unwrap_or(u64::MAX));
    }
    tree.forest.directing_cursor = Some((now, earliest));
    earliest
}

/// The earliest moment that a thread could look back to. `None` if its cursor will first move up to the present.
fn earliest_moment(tree: &Tree, id: ThreadId) -> Option<u64> {
    let (forest, thread) = (&*tree.forest, &tree.forest.threads[id]);
    // A `defer` can spawn a root, which starts with this thread's cursor.
    let has_defer = |node| matches!(&forest.nodes[node].kind, NodeKind::Scope(defers) if !defers.is_empty());
    if can_go_on_unmoved(thread) || forest.nodes_of(id, NodeId::NONE).any(has_defer) {
        return Some(thread.cursor);
    }
    first_untested(tree.tables, forest, thread)
}

fn can_go_on_unmoved(thread: &Thread) -> bool {
    matches!(
        thread.state,
        ThreadState::Ready(_)
            | ThreadState::Asking
            | ThreadState::Sleeping(Sleep::BeforeStart | Sleep::BeforeRestart, _)
            | ThreadState::Acting(_, ActState::Performing(..) | ActState::Hosted(_))
    ) || matches!(thread.state, ThreadState::AtMenu { watch, .. } if !watch.is_some())
}

/// For a thread at a `wait for`, the first event of its kind that it has yet to test.
fn first_untested(tables: &Tables, forest: &Forest, thread: &Thread) -> Option<u64> {
    let (ThreadState::WaitingFor { untested, .. }, StepKind::WaitFor { event, .. }) =
        (thread.state, &tables.program.steps[thread.step].kind)
    else {
        return None;
    };
    let mailbox = &forest.extras(thread.agent)?.mailbox;
    let mut later = mailbox.history.range(mailbox.index_of(untested)..);
    later.find(|(_, letter)| letter.event.kind == *event).map(|(moment, _)| *moment)
}

/// The moments from which events must be kept.
#[derive(Default)]
struct Wanted {
    by_kind: FxHashMap<RecordId, u64>,
    all_kinds: Option<u64>,
    /// The moment from which a directed step may look back on another agent's.
    directs: Option<u64>,
}

impl Wanted {
    fn includes(&self, kind: RecordId, moment: u64) -> bool {
        self.by_kind.get(&kind).into_iter().chain(&self.all_kinds).any(|from| *from <= moment)
    }
}

/// The ways in which a step can be left with the cursor where it was. Failing is always taken to be one.
#[derive(Clone, Copy, Default)]
struct Exits {
    succeeds: bool,
    returns: bool,
}

const ANY_EXIT: Exits = Exits { succeeds: true, returns: true };

/// Threads are searched from the earliest cursor to the latest, so no step needs to be visited twice.
struct Search<'s> {
    tables: &'s Tables,
    members: &'s mut Members,
    class: ClassId,
    /// The cursor of the thread that is being searched.
    from: u64,
    wanted: Wanted,
    entered: FxHashMap<StepId, Exits>,
    followed: FxHashSet<StepId>,
}

impl<'s> Search<'s> {
    fn new(tables: &'s Tables, members: &'s mut Members, class: ClassId) -> Self {
        let (wanted, entered, followed) = Default::default();
        Self { tables, members, class, from: 0, wanted, entered, followed }
    }

    /// Searches what the agents of this class that pass a test may go on to do, from these threads.
    fn run(
        mut self,
        forest: &Forest,
        lookers: &[(u64, ThreadId)],
        is_own: impl Fn(EntityId) -> bool,
    ) -> Wanted {
        let Some(&(earliest, _)) = lookers.first() else { return self.wanted };
        let program = &self.tables.program;
        let layers = &program.classes[self.class].layers;
        self.from = earliest;
        for root in program.roots.values().filter(|root| root.spawned && layers.contains(&root.layer)) {
            self.enter_block(root.body, 0);
        }
        let mut seen = FxHashSet::default();
        for &(from, id) in lookers {
            let thread = &forest.threads[id];
            self.from = from;
            if !can_go_on_unmoved(thread) && !matches!(thread.state, ThreadState::WaitingFor { .. }) {
                continue;
            }
            if is_own(thread.agent) {
                if !matches!(thread.state, ThreadState::Acting(..)) {
                    self.enter(thread.step, 0);
                }
                self.follow(thread.step);
            }
            let above = forest.nodes_from(thread.top).take_while(|node| seen.insert(*node));
            for node in above.filter(|node| is_own(forest.agent_of(*node))).map(|node| &forest.nodes[node]) {
                match &node.kind {
                    NodeKind::Goal(goal) => _ = self.enter_goal(goal.choices, 0),
                    NodeKind::Directing => {}
                    _ => continue,
                }
                self.follow(node.step);
            }
        }
        self.wanted
    }

    /// Visits all that can come after a step within its production, however the step ends.
    fn follow(&mut self, mut id: StepId) {
        let program = &self.tables.program;
        while self.followed.insert(id) {
            let step = &program.steps[id];
            if step
                .annotations
                .as_ref()
                .is_some_and(|own| own.persistent_when_fails || own.persistent_when_succeeds)
            {
                self.enter(id, 0);
            }
            let mut next = self.tables.next_step[id];
            while let Some(step) = next.filter(|step| self.enter(*step, 0).succeeds) {
                next = self.tables.next_step[step];
            }
            let Owner::Step(outer) = program.blocks[step.block].owner else { return };
            if matches!(program.steps[outer].kind, StepKind::Loop { .. }) {
                self.enter_block(step.block, 0);
            }
            id = outer;
        }
    }

    /// Visits all that can run from the start of a step until the cursor moves.
    fn enter(&mut self, id: StepId, depth: usize) -> Exits {
        if let Some(exits) = self.entered.get(&id) {
            return *exits;
        }
        if depth > MAX_DEPTH {
            return self.want_all();
        }
        // This is the answer for a goal that calls itself.
        self.entered.insert(id, ANY_EXIT);
        let step = &self.tables.program.steps[id];
        let mut exits = self.enter_kind(&step.kind, depth + 1);
        exits.succeeds |= step
            .annotations
            .as_ref()
            .is_some_and(|own| own.ignore_failure || own.monitors.success_test.is_some());
        exits.returns |= exits.succeeds
            && matches!(
                step.kind,
                StepKind::Call(Call { result: Receiver::Return, .. })
                    | StepKind::Input { result: Receiver::Return, .. }
            );
        self.entered.insert(id, exits);
        exits
    }

    fn enter_kind(&mut self, kind: &StepKind, depth: usize) -> Exits {
        let passes = Exits { succeeds: true, returns: false };
        match *kind {
            StepKind::WaitForever | StepKind::WaitTicks(_) | StepKind::WaitUntil { .. } | StepKind::Fail => {
                Exits::default()
            }
            StepKind::WaitFor { event, .. } => {
                self.wanted.by_kind.entry(event).or_insert(self.from);
                passes
            }
            StepKind::Input { .. } | StepKind::Defer(_) | StepKind::Demon(_) => passes,
            StepKind::Mental(code) => {
                let ops = self.tables.program.ops_of(Expr::Code(code));
                Exits { returns: ops.iter().any(|op| matches!(op, Op::Leave { .. })), ..passes }
            }
            StepKind::Choose(ref menu) if menu.live => Exits::default(),
            StepKind::Choose(ref menu) => {
                let blocks = menu.options.iter().map(|option| option.body).chain(menu.otherwise);
                blocks.map(|block| self.enter_block(block, depth)).fold(Exits::default(), either)
            }
            StepKind::Block(block) => self.enter_block(block, depth),
            StepKind::If { then, otherwise, .. } => either(
                self.enter_block(then, depth),
                otherwise.map_or(passes, |block| self.enter_block(block, depth)),
            ),
            StepKind::Loop { body, .. } => either(self.enter_block(body, depth), passes),
            StepKind::Call(Call { callee, .. }) => match callee {
                Callee::Name(name) => self.enter_call(name, None, depth),
                Callee::Super(name, layer) => self.enter_call(name, Some(layer), depth),
                Callee::Value => self.want_all(),
                Callee::Directed(_) => {
                    self.wanted.directs.get_or_insert(self.from);
                    passes
                }
            },
        }
    }

    fn enter_call(&mut self, name: NameId, beyond: Option<LayerId>, depth: usize) -> Exits {
        match self.members.find(self.tables, self.class, name, beyond) {
            Found::Function(_) => Exits { succeeds: true, returns: false },
            Found::Act(_) => Exits::default(),
            Found::Goal(choices) => self.enter_goal(choices, depth),
        }
    }

    fn enter_goal(&mut self, choices: Choices, depth: usize) -> Exits {
        let bodies: Vec<BlockId> = self
            .members
            .productions(choices)
            .iter()
            .map(|(id, _)| self.tables.program.productions[*id].body)
            .collect();
        let exits =
            bodies.into_iter().map(|body| self.enter_block(body, depth)).fold(Exits::default(), either);
        Exits { succeeds: exits.succeeds || exits.returns, returns: false }
    }

    fn enter_block(&mut self, id: BlockId, depth: usize) -> Exits {
        let block = &self.tables.program.blocks[id];
        let mut returns = false;
        for step in &block.steps {
            let exits = self.enter(*step, depth);
            returns |= exits.returns;
            if !exits.succeeds && block.kind == BlockKind::Sequence {
                return Exits { succeeds: false, returns };
            }
        }
        Exits { succeeds: true, returns }
    }

    fn want_all(&mut self) -> Exits {
        self.wanted.all_kinds.get_or_insert(self.from);
        self.wanted.directs.get_or_insert(self.from);
        ANY_EXIT
    }
}

fn either(a: Exits, b: Exits) -> Exits {
    Exits { succeeds: a.succeeds || b.succeeds, returns: a.returns || b.returns }
}
