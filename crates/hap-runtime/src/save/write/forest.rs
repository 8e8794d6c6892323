//! Writing an agent's threads, each as the stages that lead down to its step.

use super::{Writer, triggers};
use crate::tree::{
    ActEnd, ActState, GoalRole, Level, NodeId, NodeKind, Origin, OwnPriority, Role, Sleep, Task, ThreadId,
    ThreadState, hosting,
};
use crate::value::{EntityId, Value};
use hap_ir::{Owner, StepId, StepKind, TriggerId};
use hap_save::catalogue::Declared;
use hap_save::format::{self, Activity, Alarm, DeclarationRef, Phase, Priority, Stage, StepState};
use rustc_hash::FxHashMap;

/// For each node that has threads hanging from it: its thread and its stage.
type Forks = FxHashMap<NodeId, (u32, u32)>;

fn stage_in(body: DeclarationRef, locals: Vec<format::Value>) -> Stage {
    let (steps, defers, demons) = Default::default();
    Stage { body, statement: None, locals, steps, defers, demons, goal: None }
}

impl Writer<'_> {
    pub(super) fn threads(&mut self, agent: EntityId, entity: u32) -> Vec<format::Thread> {
        let mut forks = Forks::default();
        let threads = self.forest.threads_from_roots(agent).into_iter().zip(0..);
        threads.map(|(id, number)| self.thread(id, (entity, number), &mut forks)).collect()
    }

    fn thread(&mut self, id: ThreadId, (entity, number): (u32, u32), forks: &mut Forks) -> format::Thread {
        let (forest, thread) = (self.forest, self.forest.thread(id));
        let mut nodes: Vec<NodeId> = forest.nodes_of(id, NodeId::NONE).collect();
        nodes.reverse();
        let (origin, mut stage) = self.first_stage(id, nodes.first().copied(), forks);
        let mut stages = Vec::new();
        for node in nodes {
            self.add_node(&mut stage, node);
            if let NodeKind::Answered(cause @ 1..) = forest.node(node).kind
                && self.is_traced
            {
                let position =
                    (entity, number, stages.len() as u32, self.symbols.statement(forest.node(node).step));
                self.extension.scenes.answered.push((position, cause));
            }
            let goal = forest.node(node).is_goal().then(|| forest.node(node).goal());
            if let Some((goal, production)) = goal
                .and_then(|goal| Some((goal, goal.production?)))
                .filter(|(goal, _)| goal.role != GoalRole::Part)
            {
                stage.statement = Some(self.symbols.statement(forest.node(node).step));
                let body = self.symbols.declaration(Declared::Production(production));
                let locals = self.values(self.world.frames.locals(goal.locals));
                stages.push(std::mem::replace(&mut stage, stage_in(body, locals)));
            }
            if forest.node(node).first_child.is_some() {
                forks.insert(node, (number, stages.len() as u32));
            }
        }
        // The thread of a production with branches still stands at the call.
        if thread.state() != ThreadState::Forked
            || forest.is_directing(thread.top())
            || matches!(self.program.steps[thread.step()].kind, StepKind::Block(_))
        {
            stage.statement = Some(self.symbols.statement(thread.step()));
        }
        stages.push(stage);
        format::Thread {
            origin,
            stages,
            activity: self.activity(id),
            cursor: thread.cursor(),
            events_taken: thread.events_taken(),
            ran_last: forest.ran_last(id),
            causes: self.if_traced(forest.thread_links(id)),
        }
    }

    /// Where a thread hangs, and the stage that it starts in.
    fn first_stage(&mut self, id: ThreadId, first: Option<NodeId>, forks: &Forks) -> (format::Origin, Stage) {
        let (forest, thread) = (self.forest, self.forest.thread(id));
        let (step, frame) = first.map_or((thread.step(), thread.frame()), |node| {
            (forest.node(node).step, forest.node(node).frame)
        });
        let (origin, has_locals) = match (thread.origin(), forks.get(&thread.owner())) {
            (Origin::Part(goal), _) => (format::Origin::Part(forest.node(goal).goal().serial), false),
            (_, None) => (format::Origin::Root, true),
            (Origin::Branch, Some(&(parent, _))) => (format::Origin::Branch(parent), false),
            (Origin::Directed, Some(&(parent, _))) => {
                (format::Origin::Directed { thread: parent, entity: self.index_of(thread.agent()) }, false)
            }
            (Origin::Resume, Some(&(thread, stage))) => (format::Origin::Resume { thread, stage }, false),
            (_, Some(&(thread, stage))) => (format::Origin::BlockDemon { thread, stage }, true),
        };
        let body = self.symbols.declaration(self.declaration_around(step));
        let locals = if has_locals { self.values(self.world.frames.locals(frame)) } else { Vec::new() };
        (origin, stage_in(body, locals))
    }

    pub(super) fn declaration_around(&self, mut step: StepId) -> Declared {
        loop {
            match self.program.blocks[self.program.steps[step].block].owner {
                Owner::Step(outer) => step = outer,
                Owner::Production(id) | Owner::Resume(id) => return Declared::Production(id),
                Owner::Root(id) => return Declared::Root(id),
                Owner::Demon(id) => return Declared::Trigger(id),
            }
        }
    }

    fn add_node(&mut self, stage: &mut Stage, id: NodeId) {
        let node = self.forest.node(id);
        match &node.kind {
            NodeKind::Fork { .. } | NodeKind::Directing | NodeKind::Resume => {}
            NodeKind::Scope(defers) => {
                stage.defers.extend(defers.iter().map(|step| self.symbols.statement(*step)));
                let demons: Vec<_> = triggers(self.forest, self.forest.watches_of_node(id)).collect();
                for (trigger, state) in demons.into_iter().rev() {
                    let step = self.step_of_demon(id, trigger);
                    stage.demons.extend(step.map(|step| (self.symbols.statement(step), state)));
                }
            }
            NodeKind::Step | NodeKind::Goal(_) | NodeKind::Answered(_) => {
                stage.steps.push(StepState {
                    statement: self.symbols.statement(node.step),
                    since: node.started_at,
                    events_taken: node.events_taken,
                    priority: match node.own_priority() {
                        OwnPriority::Inherited => Priority::Inherited,
                        OwnPriority::Relative(own) => Priority::Relative(own),
                        OwnPriority::Absolute(own) => Priority::Absolute(own),
                    },
                    deadline: self.deadline(id, Level::Step),
                });
                stage.goal = node.is_goal().then(|| self.goal(id));
            }
        }
    }

    /// The statement that declares one of a scope's demons.
    fn step_of_demon(&self, scope: NodeId, trigger: TriggerId) -> Option<StepId> {
        let (program, node) = (self.program, self.forest.node(scope));
        let entered = &program.steps[node.step];
        let production = matches!(entered.kind, StepKind::Call(_))
            .then(|| self.forest.node(node.parent).goal().production);
        let blocks = entered.blocks().chain(production.flatten().map(|id| program.productions[id].body));
        let mut steps = blocks.flat_map(|block| &program.blocks[block].steps).copied();
        steps.find(|step| matches!(program.steps[*step].kind, StepKind::Demon(own) if own == trigger))
    }

    fn deadline(&self, node: NodeId, wanted: Level) -> Option<u64> {
        self.forest.watches_of_node(node).find_map(|watch| match self.forest.role(watch) {
            Role::Timeout(level, deadline) if level == wanted => Some(deadline),
            _ => None,
        })
    }

    fn goal(&mut self, node: NodeId) -> format::Goal {
        let (program, forest) = (self.program, self.forest);
        let goal = forest.node(node).goal();
        self.scene_state_of_goal(node);
        let mut failures = Vec::new();
        for ((production, _), bit) in self.world.members.productions(goal.choices).iter().zip(0..u32::BITS) {
            if goal.failed & 1 << bit != 0 {
                failures.push((
                    self.symbols.declaration(Declared::Production(*production)),
                    format::Value::Nil,
                    1,
                ));
            }
        }
        for ((production, matched), count) in goal.failures.iter().flat_map(|failures| &failures.counts) {
            failures.push((
                self.symbols.declaration(Declared::Production(*production)),
                self.value(matched),
                *count,
            ));
        }
        let named = match &program.steps[forest.node(node).step].kind {
            StepKind::Call(call) => &program.shapes[call.shape].named[..],
            _ => &[],
        };
        format::Goal {
            name: self.symbols.name(goal.name),
            serial: goal.serial,
            arguments: self.values(self.world.frames.arguments(goal.arguments)),
            named: named.iter().map(|name| self.symbols.name(*name)).collect(),
            record: goal.record.is_some().then(|| self.goal_record(goal.record)),
            failures,
            matched: goal
                .failures
                .as_ref()
                .map_or(format::Value::Nil, |failures| self.value(&failures.bindings)),
            deadline: self.deadline(node, Level::Production),
            has_chosen: goal.has_chosen,
            announced: goal.has_announced_choice,
            held: goal.is_held,
            suspended: goal.is_suspended,
            causes: self.if_traced(forest.goal_links(node)),
        }
    }

    fn activity(&mut self, id: ThreadId) -> Activity {
        let (forest, thread) = (self.forest, self.forest.thread(id));
        let alarm = |tick| if thread.is_due() { Alarm::Due } else { Alarm::At(tick) };
        match thread.state() {
            ThreadState::Idle | ThreadState::Running | ThreadState::Ready(Task::Start) => Activity::Ready,
            ThreadState::Ready(Task::TestLoop) => Activity::GoingRound,
            ThreadState::Ready(Task::Choose) => Activity::Choosing,
            ThreadState::Sleeping(Sleep::BeforeStart, _) => Activity::Starting,
            ThreadState::Sleeping(Sleep::BeforeRestart, tick) => Activity::Restarting(alarm(tick)),
            ThreadState::Sleeping(Sleep::Wait, tick) => Activity::Sleeping(alarm(tick)),
            ThreadState::WaitingForever => Activity::WaitingForever,
            ThreadState::WaitingUntil(_) => Activity::WaitingUntil,
            ThreadState::WaitingFor { untested, .. } => Activity::WaitingFor(untested),
            ThreadState::Asking => Activity::Prompting(
                self.value(&forest.prompt_text().cloned().map_or(Value::Nil, Value::Text)),
            ),
            ThreadState::AtMenu { watch, serial } => {
                Activity::AtMenu(self.menu(thread.step(), serial, watch.is_some()))
            }
            ThreadState::Forked => match forest.node(thread.top()).kind {
                NodeKind::Fork { needed, .. } => Activity::Forked(needed),
                _ => Activity::Directing,
            },
            ThreadState::Acting(call, state) => {
                let resources =
                    self.program.resources.iter().enumerate().filter(|(bit, _)| call.uses & 1 << bit != 0);
                Activity::Acting(format::Act {
                    kind: self.symbols.act(call.act),
                    locals: self.values(self.world.frames.locals(call.frame)),
                    uses: resources.map(|(_, name)| self.symbols.name(*name)).collect(),
                    seniority: forest.holders(thread.agent()).position(|holder| holder == id).unwrap_or(0)
                        as u32,
                    phase: match state {
                        ActState::Claiming => Phase::Claiming,
                        ActState::Blocked(_) => Phase::Blocked,
                        ActState::Claimed(index) => Phase::Claimed(index.into()),
                        ActState::Hosted(ticket) => Phase::Hosted(ticket.0),
                        ActState::Performing(end, tick)
                            if let Some(value) = hosting::value_of(forest, id) =>
                        {
                            let is_from_host = end == ActEnd::HostSucceeded;
                            Phase::Giving { alarm: alarm(tick), value: self.value(value), is_from_host }
                        }
                        ActState::Performing(ActEnd::Succeeds, tick) => Phase::Performing(alarm(tick)),
                        ActState::Performing(ActEnd::BodyFailed, tick) => Phase::Failing(alarm(tick)),
                        ActState::Performing(ActEnd::HostSucceeded, tick) => {
                            Phase::HostSucceeded(alarm(tick))
                        }
                        ActState::Performing(ActEnd::HostFailed, tick) => Phase::HostFailed(alarm(tick)),
                    },
                })
            }
        }
    }
}
