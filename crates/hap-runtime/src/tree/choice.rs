//! Choosing a production, and counting those that have failed.

use super::matching::{self, Refusal, Subject};
use super::outcomes::Signal;
use super::scenes::{casting, resuming};
use super::{
    Cast, Level, NodeId, OwnPriority, Resumable, Role, Site, Task, ThreadId, ThreadState, Tree, memory,
    shortcuts,
};
use crate::error::{Fault, Outcome};
use crate::link::{Reflected, annotation_bits};
use crate::trace::{Considered, Verdict};
use crate::value::Value;
use crate::world::FrameId;
use hap_ir::{Callee, FunctionId, Production, ProductionId, Repeats, Shape, StepKind};

/// A production that applies.
pub(super) struct Candidate {
    pub production: ProductionId,
    pub frame: FrameId,
    pub bindings: Value,
    /// The team of a joint production.
    pub cast: Option<Box<Cast>>,
}

impl<'a> Tree<'a> {
    /// Chooses for the goal at a thread's top.
    pub(super) fn choose(&mut self, thread: ThreadId) -> Signal {
        let node = self.forest.threads[thread].top;
        if let Some(signal) = shortcuts::choose_unheard(self, thread, node) {
            return signal;
        }
        let is_heard =
            self.is_heard(Reflected::GoalChoosing, node, self.forest.nodes[node].goal().choices.annotated);
        let goal = self.forest.nodes[node].goal_mut();
        // Those who listen must have had their say before the choice is made.
        goal.has_announced_choice = is_heard && !goal.has_announced_choice;
        if goal.has_announced_choice {
            self.raise(Reflected::GoalChoosing, node, [], self.forest.links.of_goal(node).0);
            self.forest.make_ready(thread, ThreadState::Ready(Task::Choose));
            return Signal::Stop;
        }
        let chosen =
            shortcuts::choose(self, thread, node).unwrap_or_else(|| self.best_candidate(thread, node));
        match chosen {
            _ if self.machine.has_ended() => Signal::Stop,
            Some(chosen) => self.start_production(thread, node, chosen),
            None => self.end_goal(node, false),
        }
    }

    /// Tests every production. The most specific wins, then the one in the nearest layer, and then a draw.
    #[inline(never)]
    fn best_candidate(&mut self, thread: ThreadId, node: NodeId) -> Option<Candidate> {
        let (choices, is_traced) = (self.forest.nodes[node].goal().choices, self.machine.tracer.is_on());
        let mut considered = Vec::new();
        // Most choices have no tie, and then allocate nothing.
        let (mut best, mut best_rank, mut ties) = (None::<Candidate>, (0.0, 0), Vec::<Candidate>::new());
        for index in 0..choices.len {
            let (production, layer) = self.machine.world.members.productions(choices)[index as usize];
            if shortcuts::rules_out(self, node, index, production) {
                continue;
            }
            let site = Site { frame: FrameId::NONE, node, thread };
            let Some(tested) = self.attempt(site, |tree| tree.rate(node, index, production)) else {
                continue;
            };
            if is_traced {
                considered.push((self.considered(production, &tested), layer));
            }
            let Ok((candidate, specificity)) = tested else { continue };
            let frames = &mut self.machine.world.frames;
            if best.is_none() || (specificity, layer) > best_rank {
                best_rank = (specificity, layer);
                best.replace(candidate)
                    .into_iter()
                    .chain(ties.drain(..))
                    .for_each(|loser| frames.release(loser.frame));
            } else if (specificity, layer) == best_rank {
                ties.push(candidate);
            } else {
                frames.release(candidate.frame);
            }
        }
        if !ties.is_empty() {
            ties.splice(..0, best);
            best = Some(self.draw_among(thread, node, ties));
        }
        if is_traced {
            for (considered, layer) in &mut considered {
                if let Verdict::Applied { specificity, outranked, .. } = &mut considered.verdict {
                    *outranked = (*specificity, *layer) < best_rank;
                }
            }
            let considered = considered.into_iter().map(|(considered, _)| considered).collect();
            self.trace_choice(node, best.as_ref().map(|best| best.production), considered);
        }
        best
    }

    fn considered(
        &mut self,
        production: ProductionId,
        tested: &Result<(Candidate, f64), Refusal>,
    ) -> Considered {
        let verdict = match *tested {
            Ok((_, specificity)) => {
                let held =
                    self.machine.tracer.take_held_clauses(self.tables.program.productions[production].span);
                Verdict::Applied { specificity, outranked: false, held }
            }
            Err(refusal) => matching::verdict(self, refusal),
        };
        Considered { production, verdict }
    }

    /// Tests a production, and if it applies works out its specificity.
    #[inline]
    fn rate(
        &mut self,
        node: NodeId,
        index: u32,
        id: ProductionId,
    ) -> Outcome<Result<(Candidate, f64), Refusal>> {
        let candidate = match self.test_production(node, index, id)? {
            Ok(candidate) => candidate,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let production = &self.program().productions[id];
        let specificity = match production.specificity {
            Some(specificity) => self.vm().evaluate_number(specificity, "`specificity`", &production.span),
            None if production.declared.is_empty() => Ok(0.0),
            None => {
                let supplier = self.tables.classes[self.machine.me().class].supplied_specificity;
                self.ask_supplier(supplier, node, id).map(|specificity| specificity.unwrap_or(0.0))
            }
        };
        let specificity = specificity.inspect_err(|_| self.machine.world.frames.release(candidate.frame))?;
        Ok(Ok((candidate, specificity)))
    }

    /// Asks one of `reflect`'s hooks about a production whose frame is the current one.
    pub(super) fn ask_supplier(
        &mut self,
        supplier: Option<FunctionId>,
        node: NodeId,
        production: ProductionId,
    ) -> Outcome<Option<f64>> {
        let Some(supplier) = supplier else { return Ok(None) };
        let (arguments, me) =
            ([self.goal_value(node), self.production_value(production)?], self.machine.me());
        let answer = self.vm().call_value(&Value::Function(supplier), me, &arguments)?;
        let number = (!answer.is_nil()).then(|| answer.as_number("what a trait supplies")).transpose();
        number.map_err(|fault| fault.at(self.program().functions[supplier].span))
    }

    /// If it applies, its frame is left as the current one.
    #[inline]
    pub(super) fn test_production(
        &mut self,
        node: NodeId,
        index: u32,
        id: ProductionId,
    ) -> Outcome<Result<Candidate, Refusal>> {
        let production = &self.program().productions[id];
        self.machine.meter.spend(1).map_err(|fault| fault.at(production.span))?;
        let goal = self.forest.nodes[node].goal();
        if goal.has_failed(index) {
            return Ok(Err(Refusal::Tries));
        }
        let frame = self.machine.world.frames.add_copy(goal.arguments, production.locals.len());
        let shape = self.shape_of(node);
        let bound = self.vm().bind_arguments(
            frame,
            production.goal,
            &production.parameters,
            shape,
            production.defaults,
        );
        bound.map_err(|fault| fault.at(self.program().steps[self.forest.nodes[node].step].span))?;
        self.machine.set_frame(frame);
        let matched = self.purely(|tree| tree.match_production(node, id, frame));
        if !matches!(matched, Ok(Ok(_))) {
            self.machine.world.frames.release(frame);
        }
        matched
    }

    #[inline]
    fn match_production(
        &mut self,
        goal: NodeId,
        id: ProductionId,
        frame: FrameId,
    ) -> Outcome<Result<Candidate, Refusal>> {
        let production = &self.program().productions[id];
        let tries = production
            .tries
            .map_or(Ok(1), |tries| self.vm().evaluate_count(tries, "`tries`", &production.span))?;
        if self.forest.nodes[goal].goal().failure_count(id, &Value::Nil) >= tries {
            return Ok(Err(Refusal::Tries));
        }
        let mut candidate = Candidate { production: id, frame, bindings: Value::Nil, cast: None };
        if production.when.is_some() || production.repeats != Repeats::default() {
            let (subject, limits) =
                (Subject::Production { goal, id, tries }, (production.repeats, production.each_match));
            match matching::run(self, subject, limits, production.when)? {
                (_, Some(refusal)) => return Ok(Err(refusal)),
                (matched, None) => (candidate.bindings, candidate.cast) = (matched.bindings, matched.cast),
            }
        }
        if production.when.is_some() {
            self.machine.tracer.keep_held_clauses();
        }
        match production.monitors.context {
            Some(context) if !self.vm().holds(context)? => Ok(Err(Refusal::Context)),
            _ => Ok(Ok(candidate)),
        }
    }

    /// How a goal's arguments were written.
    #[inline(always)]
    pub(super) fn shape_of(&self, node: NodeId) -> &'a Shape {
        const NO_ARGUMENTS: &Shape = &Shape { count: 0, named: Vec::new() };
        match &self.program().steps[self.forest.nodes[node].step].kind {
            StepKind::Call(call) => &self.program().shapes[call.shape],
            _ => NO_ARGUMENTS,
        }
    }

    /// Draws one of several equally good candidates, by their weights.
    #[cold]
    pub(super) fn draw_among(
        &mut self,
        thread: ThreadId,
        node: NodeId,
        mut ties: Vec<Candidate>,
    ) -> Candidate {
        let mut total = 0.0;
        let mut cumulative = Vec::with_capacity(ties.len());
        for tie in &ties {
            let production = &self.program().productions[tie.production];
            let weigh = |weight| {
                self.attempt(Site { frame: tie.frame, node, thread }, |tree| {
                    match tree.vm().evaluate_number(weight, "`weight`", &production.span)? {
                        ..0.0 => Err(Fault::new("`weight` cannot be below 0")
                            .at(tree.tables.span_of(weight, production.span))),
                        weight => Ok(weight),
                    }
                })
            };
            total += production.weight.map_or(Some(1.0), weigh).unwrap_or(0.0);
            cumulative.push(total);
        }
        let agent = self.machine.agent();
        let drawn = self.machine.world.draw(self.tables, agent, None) * total;
        let winner = ties.swap_remove(cumulative.iter().position(|sum| drawn < *sum).unwrap_or(0));
        ties.into_iter().for_each(|loser| self.machine.world.frames.release(loser.frame));
        winner
    }

    #[inline]
    pub(super) fn start_production(&mut self, thread: ThreadId, node: NodeId, chosen: Candidate) -> Signal {
        let goal = self.forest.nodes[node].goal_mut();
        (goal.production, goal.locals) = (Some(chosen.production), chosen.frame);
        if !chosen.bindings.is_nil() || goal.failures.is_some() {
            goal.failures.get_or_insert_default().bindings = chosen.bindings;
        }
        if !std::mem::replace(&mut goal.has_chosen, true) && goal.is_rival {
            self.start_contending(node);
        }
        self.forest.threads[thread].frame = chosen.frame;
        self.notify_goal_readers(node);
        self.forest.links.coverage.note(chosen.production.0 as usize);

        let production = &self.program().productions[chosen.production];
        if self.is_heard(Reflected::ProductionChosen, node, annotation_bits(&production.declared)) {
            self.raise_with_production(Reflected::ProductionChosen, node, self.forest.links.of_goal(node).1);
        }
        self.watch_production(node, production);
        if self.tables.scenes.has_extras[chosen.production]
            && !self.start_extras(node, chosen.production, chosen.cast)
        {
            return Signal::Production(false);
        }
        if let Some(timeout) = production.monitors.timeout {
            let site = self.forest.site_of_production(node);
            let Some(ticks) =
                self.attempt(site, |tree| tree.vm().evaluate_count(timeout, "`timeout`", &production.span))
            else {
                return Signal::Production(false);
            };
            self.set_timeout(node, Level::Production, self.machine.world.tick().saturating_add(ticks));
        }
        self.enter_block(thread, production.body)
    }

    /// Remembers a choice, and sets up its `on resume` and its team. Returns false after an error.
    #[inline(never)]
    fn start_extras(&mut self, node: NodeId, id: ProductionId, cast: Option<Box<Cast>>) -> bool {
        let production = &self.program().productions[id];
        if self.tables.scenes.is_remembered(production) {
            let failures = self.forest.nodes[node].goal().failures.as_ref();
            let bindings = failures.map(|failures| failures.bindings.clone()).unwrap_or_default();
            let site = self.forest.site_of_production(node);
            if self.attempt(site, |tree| memory::note_production(tree, id, &bindings)).is_none() {
                return false;
            }
        }
        if production.on_resume.is_some() {
            resuming::remember(
                self,
                node,
                Resumable { since: self.machine.world.tick(), ..Resumable::default() },
            );
        }
        if let Some(cast) = cast {
            casting::form_team(self, node, *cast);
        }
        true
    }

    /// Sets up the watches of a goal's running production, except for its timeout.
    #[inline]
    pub fn watch_production(&mut self, node: NodeId, production: &Production) {
        if production.monitors.success_test.is_some() {
            self.forest.add_dirty_watch(self.machine, node, Role::SuccessTest(Level::Production));
        }
        if production.monitors.context.is_some() {
            self.forest.add_dirty_watch(self.machine, node, Role::Context(Level::Production));
        }
        if self.tables.classes[self.machine.me().class].supplied_priority.is_some() {
            let goal = &self.forest.nodes[node];
            let is_written = self.program().steps[goal.step]
                .annotations
                .as_ref()
                .is_some_and(|own| own.priority.is_some());
            if !is_written
                && (!production.declared.is_empty() || goal.own_priority() != OwnPriority::Inherited)
            {
                self.forest.add_dirty_watch(self.machine, node, Role::SuppliedPriority);
            }
        }
    }

    /// Counts a failure of a goal's running production, also for the goals that called it through `super`.
    pub(super) fn count_failure(&mut self, mut node: NodeId) {
        let goal = self.forest.nodes[node].goal();
        let (Some(id), name) = (goal.production, goal.name) else { return };
        let bindings = goal.failures.as_ref().map(|failures| failures.bindings.clone()).unwrap_or_default();
        loop {
            self.add_failure(node, id, &bindings);
            self.notify_goal_readers(node);
            let step = &self.program().steps[self.forest.nodes[node].step];
            let is_super =
                matches!(&step.kind, StepKind::Call(call) if matches!(call.callee, Callee::Super(..)));
            let caller = is_super.then(|| self.forest.goals_from(node).nth(1)).flatten();
            let Some(caller) = caller.filter(|caller| self.forest.nodes[*caller].goal().name == name) else {
                return;
            };
            node = caller;
        }
    }

    /// It does nothing if the production is not one of the goal's.
    fn add_failure(&mut self, node: NodeId, id: ProductionId, bindings: &Value) {
        let goal = self.forest.nodes[node].goal_mut();
        let has_one_try = self.tables.program.productions[id].tries.is_none() && bindings.is_nil();
        match self
            .machine
            .world
            .members
            .productions(goal.choices)
            .iter()
            .position(|(choice, _)| *choice == id)
        {
            Some(index) if has_one_try && index < u32::BITS as usize => goal.failed |= 1 << index,
            Some(_) => {
                *goal.failures.get_or_insert_default().counts.entry((id, bindings.clone())).or_default() += 1
            }
            None => {}
        }
    }
}
