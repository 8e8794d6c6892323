//! Building a thread's nodes, by following the script down to each stage's step.

use super::forest::Forest;
use super::plan::{Begun, Plan, Position, Resumption};
use super::report::brief;
use super::{Reader, count, finite};
use crate::tree::{
    self, Failures, Level, NodeId, NodeKind, OwnPriority, Role, Task, ThreadId, ThreadState, Tree,
};
use crate::value::Value;
use crate::world::{Choices, FrameId};
use hap_ir::*;
use hap_save::catalogue::Declared;
use hap_save::format::{self, Activity, Priority, Stage, StepState};
use hap_save::matching::Counterpart;
use hap_save::{Loaded, get};

/// One stage of a thread that is being built.
#[derive(Clone, Copy)]
pub(super) struct Site<'s> {
    pub thread: ThreadId,
    /// The numbers of the thread and the stage in the save.
    pub numbers: (u32, u32),
    pub saved: &'s Stage,
    pub body: &'s Counterpart,
}

impl Reader<'_> {
    pub(super) fn build_stages(
        &mut self,
        forest: &mut Forest,
        number: u32,
        thread: ThreadId,
        saved: &format::Thread,
        plan: Plan,
    ) -> Loaded {
        let mut last = None;
        for ((position, stage), index) in plan.stages.iter().zip(&saved.stages).zip(0..) {
            let site = Site { thread, numbers: (number, index), saved: stage, body: &position.body };
            if let Some(goal) =
                index.checked_sub(1).and_then(|above| saved.stages[above as usize].goal.as_ref())
            {
                self.enter_production(forest, site, goal)?;
            }
            let is_last = index as usize + 1 == plan.stages.len();
            let is_unstarted = match plan.resumption {
                Resumption::GoesOn => matches!(saved.activity, Activity::Ready | Activity::Restarting(_)),
                Resumption::StartsStep => true,
                Resumption::Lost(_) => false,
            };
            self.descend(forest, site, position, !(is_last && is_unstarted))?;
            for (message, span) in &position.notes {
                self.report.changed(Some(forest.agent), message.clone(), Some(*span));
            }
            last = Some((site, position));
        }
        let Some((site, position)) = last else { return Ok(()) };
        let step = self.program.steps[self.tree.forest.thread(thread).step()].span;
        let (task, message) = match &plan.resumption {
            Resumption::GoesOn => return self.resume(forest, site, position.begun, &saved.activity, &plan),
            Resumption::StartsStep => {
                self.announce_removal(forest.agent, site.saved)?;
                (
                    Task::Start,
                    format!("the step `{}` has changed, and starts again", brief(self.program.source(step))),
                )
            }
            Resumption::Lost(reason) => {
                let goal = site.saved.goal.as_ref().map(|goal| self.spelling(goal.name)).unwrap_or_default();
                (Task::Choose, format!("`{goal}` chooses again: {reason}"))
            }
        };
        self.report.restarted(forest.agent, message, step);
        self.builder().catch_up(thread);
        self.builder().set_state(thread, ThreadState::Ready(task));
        self.drop_stages(forest, number, saved, None, plan.stages.len())
    }

    /// Goes down a stage's path. Its last step gets its monitors and its goal only if it has started.
    fn descend(&mut self, forest: &mut Forest, site: Site, position: &Position, is_started: bool) -> Loaded {
        let program = self.program;
        self.budget.spend(position.path.len().saturating_mul(site.saved.steps.len()))?;
        for (depth, &id) in position.path.iter().enumerate() {
            let (step, is_last) = (&program.steps[id], depth + 1 == position.path.len());
            // The scope of a block with branches belongs to the thread above, as does all around a directed step.
            let is_directed = self.tree.forest.is_directing(self.tree.forest.thread(site.thread).top());
            if program.blocks[step.block].kind == BlockKind::Sequence && !is_directed {
                self.open_scope(forest, site, step.block, Some(id))?;
            }
            self.builder().set_step(site.thread, id);
            let saved = site.saved.steps.iter().find(|state| site.body.step(state.statement) == Some(id));
            if let Some(annotations) = step.annotations.as_ref().filter(|_| !is_directed) {
                let node = self.builder().push_node(site.thread, NodeKind::Step);
                if !is_last && matches!(step.kind, StepKind::Choose(_)) {
                    let position =
                        saved.map(|saved| (forest.entity, site.numbers.0, site.numbers.1, saved.statement));
                    let cause = position.and_then(|position| self.scenes.answered.get(&position)).copied();
                    self.builder().set_answered(node, cause.unwrap_or(0));
                }
                let taken = self.tree.forest.thread(site.thread).events_taken();
                let (since, taken) = saved.map_or((0, taken), |saved| (saved.since, saved.events_taken));
                self.builder().set_started(node, since, taken);
                if let Some(priority) = annotations.priority {
                    self.restore_priority(node, saved.filter(|_| matches!(priority.value, Expr::Code(_))))?;
                    self.tree.watch_priority(node, priority);
                }
                if is_started || !is_last {
                    self.start_monitors(
                        node,
                        step,
                        annotations.monitors,
                        saved.and_then(|saved| saved.deadline),
                    );
                }
            }
            if let (true, Begun::Goal(name, choices), Some(goal)) =
                (is_last, position.begun, &site.saved.goal)
            {
                let node = self.begin_goal(site.thread, name, choices, goal)?;
                let has_own =
                    step.annotations.as_ref().is_some_and(|annotations| annotations.priority.is_some());
                if !has_own && self.tree.tables.classes[forest.agent.class].supplied_priority.is_some() {
                    self.restore_priority(node, saved)?;
                }
                self.restore_record(node, goal)?;
            }
        }
        Ok(())
    }

    /// Gives a block the node for its `defer`s and demons, as they are once the thread has come to `reached`.
    /// A demon that the script has gained is live at once, but a `defer` that was never passed does not run.
    pub(super) fn open_scope(
        &mut self,
        forest: &mut Forest,
        site: Site,
        block: BlockId,
        reached: Option<StepId>,
    ) -> Loaded {
        if !self.tree.tables.has_scope[block] {
            return Ok(());
        }
        let (Site { saved, body, numbers, .. }, steps) = (site, &self.program.blocks[block].steps);
        self.budget.spend(steps.len().saturating_mul(1 + saved.defers.len() + saved.demons.len()))?;
        let scope = self.builder().push_node(site.thread, NodeKind::Scope(Default::default()));
        let mut defers = Vec::new();
        for &id in steps.iter().take_while(|step| Some(**step) != reached) {
            match self.program.steps[id].kind {
                StepKind::Defer(_) if saved.defers.iter().any(|old| body.step(*old) == Some(id)) => {
                    defers.push(id)
                }
                StepKind::Demon(trigger) => {
                    self.budget.spend(64)?;
                    let watch = self.tree.add_block_demon(scope, trigger);
                    forest.demons.insert((numbers.0, numbers.1, trigger), watch);
                    if let Some((_, state)) = saved.demons.iter().find(|(old, _)| body.step(*old) == Some(id))
                    {
                        self.restore_trigger(watch, trigger, *state);
                    } else {
                        let span = self.program.steps[id].span;
                        let message = format!("`{}` is new", brief(self.program.source(span)));
                        self.report.started(Some(forest.agent), message, span);
                    }
                }
                _ => {}
            }
        }
        self.builder().set_defers(scope, defers);
        Ok(())
    }

    fn restore_priority(&mut self, id: NodeId, saved: Option<&StepState>) -> Loaded {
        let own = match saved.map(|saved| saved.priority) {
            None | Some(Priority::Inherited) => return Ok(()),
            Some(Priority::Relative(own)) => OwnPriority::Relative(finite(own)?),
            Some(Priority::Absolute(own)) => OwnPriority::Absolute(finite(own)?),
        };
        self.builder().set_priority(id, own);
        Ok(())
    }

    fn start_monitors(&mut self, node: NodeId, step: &Step, monitors: Monitors, deadline: Option<u64>) {
        for (role, test) in [
            (Role::SuccessTest(Level::Step), monitors.success_test),
            (Role::Context(Level::Step), monitors.context),
        ] {
            if test.is_some() {
                self.builder().add_watch(node, role);
            }
        }
        let at = self.tree.forest.site_of_step(node);
        if let Some(deadline) = self.deadline(monitors.timeout, deadline, at, &step.span) {
            self.tree.set_timeout(node, Level::Step, deadline);
        }
    }

    /// A timeout that the script has gained counts from now.
    pub(super) fn deadline(
        &mut self,
        timeout: Option<Expr>,
        saved: Option<u64>,
        at: tree::Site,
        span: &Span,
    ) -> Option<u64> {
        let timeout = timeout?;
        saved.or_else(|| {
            self.tree.go_to(at);
            let ticks = self.tree.purely(|tree| tree.vm().evaluate_count(timeout, "`timeout`", span)).ok()?;
            Some(self.tree.machine.world.tick().saturating_add(ticks))
        })
    }

    fn begin_goal(
        &mut self,
        thread: ThreadId,
        name: NameId,
        choices: Choices,
        saved: &format::Goal,
    ) -> Loaded<NodeId> {
        let mut arguments = self.values(&saved.arguments)?;
        let arguments = self.tree.machine.world.frames.add_with(0, &mut arguments);
        let node = self.tree.add_goal(thread, name, choices, arguments);
        let (failed, failures) = self.failures(choices, saved)?;
        self.builder().set_goal(node, saved.causes, |goal| {
            (goal.serial, goal.failed, goal.failures) = (saved.serial, failed, failures);
            (goal.has_chosen, goal.has_announced_choice) = (saved.has_chosen, saved.announced);
            (goal.is_held, goal.is_suspended) = (saved.held, saved.suspended);
        });
        Ok(node)
    }

    fn failures(&mut self, choices: Choices, saved: &format::Goal) -> Loaded<(u32, Option<Box<Failures>>)> {
        let (mut bits, mut counts, class) = (0, Vec::new(), self.tree.machine.me().class);
        for &(production, matched, times) in &saved.failures {
            let Some(Declared::Production(id)) = self.symbols.declared(class, production)? else { continue };
            let matched = self.value(matched)?;
            let mut first =
                self.tree.machine.world.members.productions(choices).iter().take(u32::BITS as usize);
            match first.position(|(choice, _)| *choice == id) {
                Some(index) if self.program.productions[id].tries.is_none() && matched.is_nil() => {
                    bits |= 1 << index
                }
                _ => counts.push(((id, matched), count(times)?)),
            }
        }
        self.afford_keys(counts.iter().map(|((_, matched), _)| matched))?;
        let matched = self.value(saved.matched)?;
        let has_any = !counts.is_empty() || !matched.is_nil();
        Ok((
            bits,
            has_any.then(|| Box::new(Failures { counts: counts.into_iter().collect(), bindings: matched })),
        ))
    }

    /// Joins a goal to its record, whose annotations then follow the step as it is now.
    pub(super) fn restore_record(&mut self, node: NodeId, saved: &format::Goal) -> Loaded {
        let mut known = Vec::new();
        if let Some(index) = saved.record
            && let Value::Goal(goal) = get(&self.goals, index)?.clone()
            && !self.tree.forest.record(goal.id).node.is_some()
        {
            self.builder().attach_record(node, goal.id);
            known = self.annotations(&self.save.goals[index as usize].annotations)?;
        }
        let declared = self.tree.declared_on(node);
        if declared.is_empty() && !self.tree.forest.node(node).goal().record.is_some() {
            return Ok(());
        }
        self.budget.spend(declared.len().saturating_mul(known.len()))?;
        known.retain(|(id, _)| declared.iter().any(|(own, expr)| own == id && matches!(expr, Expr::Code(_))));
        let (record, (at, author)) = (self.tree.record_of(node), self.tree.forest.site_of_annotations(node));
        self.annotate(record, Some(self.tree.forest.node(node).step), &known, |this, (id, expr)| {
            this.tree.go_to(at);
            let evaluate = |tree: &mut Tree| tree.vm().evaluate(expr).or_else(|_| tree.default_of(id));
            this.tree.as_agent(author, |tree| tree.purely(evaluate)).unwrap_or_default()
        })?;
        self.tree.watch_annotations(node);
        Ok(())
    }

    /// Makes a stage's body the running production of the goal at its thread's top.
    fn enter_production(&mut self, forest: &mut Forest, site: Site, goal: &format::Goal) -> Loaded {
        let Declared::Production(id) = site.body.declared else { return Ok(()) };
        let (production, locals) =
            (&self.program.productions[id], self.frame(site.body, site.saved, FrameId::NONE)?);
        let node = self.builder().set_production(site.thread, id, locals);
        self.tree.watch_production(node, production);
        self.enter_scene(node, goal, production)?;
        forest.resumables.extend(production.on_resume.map(|_| (site.numbers, node)));
        let at = self.tree.forest.site_of_production(node);
        if let Some(deadline) =
            self.deadline(production.monitors.timeout, goal.deadline, at, &production.span)
        {
            self.tree.set_timeout(node, Level::Production, deadline);
        }
        Ok(())
    }
}
