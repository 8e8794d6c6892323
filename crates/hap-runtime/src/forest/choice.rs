//! Choosing a production, and counting those that have failed.

use super::Doing;
use super::outcomes::Signal;
use crate::arena::{FrameId, NodeId, ThreadId};
use crate::error::{Fault, Outcome};
use crate::link::{Reflected, annotation_bits};
use crate::state::{At, Run};
use crate::trace::{Considered, Verdict};
use crate::value::Value;
use crate::watches::Role;
use hap_ir::{Callee, Monitors, Production, ProductionId, Shape, StepKind};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// The failures that a goal's bits cannot hold.
#[derive(Clone, Default)]
pub(crate) struct Failures {
    /// By production and, with `each_match`, by what its `some` clauses bound.
    pub counts: IndexMap<(ProductionId, Value), u64, FxBuildHasher>,
    /// What they bound for the running production.
    pub matched: Value,
}

/// The `each_match` production whose `when` is being matched.
#[derive(Default)]
pub(crate) struct Trying {
    asked: Option<(NodeId, ProductionId, u64)>,
    matched: Value,
}

/// A production that applies.
pub(super) struct Candidate {
    pub index: u32,
    pub frame: FrameId,
    pub matched: Value,
}

/// Why a production does not apply.
#[derive(Clone, Copy)]
enum Refusal {
    Tries,
    When,
    Context,
}

impl<'a> Run<'a> {
    /// Chooses for the goal at a thread's top.
    pub(super) fn choose(&mut self, thread: ThreadId) -> Signal {
        let node = self.state.threads[thread].top;
        let choices = self.state.nodes[node].goal().choices;
        if self.is_heard(Reflected::GoalChoosing, node, choices.annotated)
            && !std::mem::replace(&mut self.state.nodes[node].goal_mut().announced, true)
        {
            self.raise(Reflected::GoalChoosing, node, [], self.state.tracer.start_of(node));
            self.state.make_ready(thread, Doing::Choosing);
            return Signal::Stop;
        }
        self.state.nodes[node].goal_mut().announced = false;
        if !self.state.tracer.on
            && let Some(signal) = self.choose_plainly(thread, node)
        {
            return signal;
        }
        self.choose_in_full(thread, node)
    }

    #[inline(never)]
    fn choose_in_full(&mut self, thread: ThreadId, node: NodeId) -> Signal {
        let choices = self.state.nodes[node].goal().choices;
        let mut considered = Vec::new();
        let (mut best, mut best_rank, mut ties) = (None::<Candidate>, (0.0, 0), Vec::new());
        for index in 0..choices.len {
            let (production, layer) = self.state.members.choices(choices)[index as usize];
            if !self.state.tracer.on && self.is_plainly_out(node, index, production) {
                continue;
            }
            let at = At { frame: FrameId::NONE, node, thread };
            let verdict = match self.attempt(at, |run| run.weigh(node, index, production)) {
                None => continue,
                Some(Err(refusal)) if self.state.tracer.on => self.verdict(refusal),
                Some(Err(_)) => continue,
                Some(Ok((candidate, specificity))) => {
                    if best.is_none() || (specificity, layer) > best_rank {
                        best_rank = (specificity, layer);
                        if let Some(loser) = best.replace(candidate) {
                            self.state.release_frame(loser.frame);
                            ties.drain(..).for_each(|loser: Candidate| self.state.release_frame(loser.frame));
                        }
                    } else if (specificity, layer) == best_rank {
                        ties.push(candidate);
                    } else {
                        self.state.release_frame(candidate.frame);
                    }
                    if !self.state.tracer.on {
                        continue;
                    }
                    let held = self.state.tracer.held_in(self.program.productions[production].span);
                    Verdict::Applied { specificity, outranked: false, held }
                }
            };
            if self.state.tracer.on {
                considered.push(Considered { production, verdict });
            }
        }
        if !ties.is_empty() {
            ties.splice(..0, best);
            best = Some(self.draw_among(thread, node, ties));
        }
        if self.has_ended() {
            return Signal::Stop;
        }
        if self.state.tracer.on {
            let chosen = best.as_ref().map(|best| self.state.members.choices(choices)[best.index as usize].0);
            for (production, layer) in self.state.members.choices(choices) {
                let verdict = considered.iter_mut().find(|each| each.production == *production);
                if let Some(Verdict::Applied { specificity, outranked, .. }) =
                    verdict.map(|each| &mut each.verdict)
                {
                    *outranked = (*specificity, *layer) < best_rank;
                }
            }
            self.trace_choice(node, chosen, considered);
        }
        match best {
            Some(best) => self.start_production(thread, node, best),
            None => self.end_goal(node, false),
        }
    }

    /// Whether a production can be ruled out without giving it a frame.
    #[inline(always)]
    fn is_plainly_out(&mut self, node: NodeId, index: u32, id: ProductionId) -> bool {
        let (production, goal) = (&self.program.productions[id], self.state.nodes[node].goal());
        if index < u32::BITS && goal.failed & (1 << index) != 0 {
            return true;
        }
        let (Some(test), None, arguments) =
            (production.when.or(production.monitors.context), production.tries, goal.arguments)
        else {
            return false;
        };
        // The arguments can stand in for the frame only if they are the parameters, in order.
        let fits = self.state.locals(arguments).len() == production.parameters.len()
            && (!arguments.is_some() || self.shape_of(node).named.is_empty());
        fits && self.test_simply(test, arguments) == Some(false)
    }

    fn verdict(&mut self, refusal: Refusal) -> Verdict {
        match refusal {
            Refusal::Tries => Verdict::NoTriesLeft,
            Refusal::When => Verdict::WhenFailed(self.state.tracer.clause()),
            Refusal::Context => Verdict::ContextFailed(self.state.tracer.clause()),
        }
    }

    /// Tests a production, and if it applies gives its specificity too.
    #[inline]
    fn weigh(
        &mut self,
        node: NodeId,
        index: u32,
        id: ProductionId,
    ) -> Outcome<Result<(Candidate, f64), Refusal>> {
        let candidate = match self.try_production(node, index, id)? {
            Ok(candidate) => candidate,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let production = &self.program.productions[id];
        let specificity = match production.specificity {
            Some(specificity) => self.number(specificity, "`specificity`", &production.span),
            None if production.declared.is_empty() => Ok(0.0),
            None => {
                let supplier = self.linked.classes[self.me().class].supplied_specificity;
                self.ask_supplier(supplier, node, id).map(|specificity| specificity.unwrap_or(0.0))
            }
        };
        let frame = candidate.frame;
        specificity
            .map(|specificity| Ok((candidate, specificity)))
            .inspect_err(|_| self.state.release_frame(frame))
    }

    /// Asks one of `reflect`'s hooks about a production whose frame is the current one.
    pub(super) fn ask_supplier(
        &mut self,
        supplier: Option<hap_ir::FunctionId>,
        node: NodeId,
        production: ProductionId,
    ) -> Outcome<Option<f64>> {
        let Some(supplier) = supplier else { return Ok(None) };
        let arguments = [self.goal_value(node), self.production_value(production)?];
        let answer = self.call_value(&Value::Function(supplier), self.me(), &arguments)?;
        let number = (!answer.is_nil()).then(|| answer.as_number("what a trait supplies")).transpose();
        number.map_err(|fault| fault.at(self.program.functions[supplier].span))
    }

    /// If it applies, its frame is left as the current one.
    #[inline]
    fn try_production(
        &mut self,
        node: NodeId,
        index: u32,
        id: ProductionId,
    ) -> Outcome<Result<Candidate, Refusal>> {
        let production = &self.program.productions[id];
        self.spend(1).map_err(|fault| fault.at(production.span))?;
        let goal = self.state.nodes[node].goal();
        if index < u32::BITS && goal.failed & (1 << index) != 0 {
            return Ok(Err(Refusal::Tries));
        }
        let frame = self.state.copy_frame(goal.arguments, production.locals.len());
        let shape = self.shape_of(node);
        self.fit_arguments(frame, production.goal, &production.parameters, shape, production.defaults)
            .map_err(|fault| fault.at(self.program.steps[self.state.nodes[node].step].span))?;
        self.at.frame = frame;
        let refusal = self.purely(|run| run.refusal_of(node, id, production));
        if !matches!(refusal, Ok(None)) {
            self.state.release_frame(frame);
        }
        Ok(refusal?.map_or_else(
            || Ok(Candidate { index, frame, matched: std::mem::take(&mut self.trying.matched) }),
            Err,
        ))
    }

    #[inline]
    fn refusal_of(
        &mut self,
        node: NodeId,
        id: ProductionId,
        production: &Production,
    ) -> Outcome<Option<Refusal>> {
        let tries = production.tries.map_or(Ok(1), |tries| self.count(tries, "`tries`", &production.span))?;
        self.trying.matched.set(Value::Nil);
        if self.failures_of(node, id, &Value::Nil) >= tries {
            return Ok(Some(Refusal::Tries));
        }
        if let Some(when) = production.when {
            let outer = self.trying.asked.replace((node, id, tries));
            let holds = self.holds(when);
            self.trying.asked = outer;
            if !holds? {
                return Ok(Some(Refusal::When));
            }
            self.state.tracer.keep_path();
        }
        match production.monitors.context {
            Some(context) if !self.holds(context)? => Ok(Some(Refusal::Context)),
            _ => Ok(None),
        }
    }

    pub(super) fn shape_of(&self, node: NodeId) -> &'a Shape {
        const NO_ARGUMENTS: &Shape = &Shape { count: 0, named: Vec::new() };
        match &self.program.steps[self.state.nodes[node].step].kind {
            StepKind::Call(call) => &self.program.shapes[call.shape],
            _ => NO_ARGUMENTS,
        }
    }

    #[inline(always)]
    fn failures_of(&self, node: NodeId, production: ProductionId, matched: &Value) -> u64 {
        let Some(failures) = &self.state.nodes[node].goal().failures else { return 0 };
        failures.counts.get(&(production, matched.clone())).copied().unwrap_or(0)
    }

    /// Whether the production that is being matched has used up its tries with these values.
    pub fn has_tried(&mut self, matched: Value) -> bool {
        let Some((node, production, tries)) = self.trying.asked else { return false };
        let tried = self.failures_of(node, production, &matched) >= tries;
        self.trying.matched = matched;
        tried
    }

    #[cold]
    pub(super) fn draw_among(
        &mut self,
        thread: ThreadId,
        node: NodeId,
        mut ties: Vec<Candidate>,
    ) -> Candidate {
        let choices = self.state.nodes[node].goal().choices;
        let mut total = 0.0;
        let mut cumulative = Vec::with_capacity(ties.len());
        for tie in &ties {
            let production =
                &self.program.productions[self.state.members.choices(choices)[tie.index as usize].0];
            total += production.weight.map_or(1.0, |weight| {
                self.attempt(At { frame: tie.frame, node, thread }, |run| {
                    match run.number(weight, "`weight`", &production.span)? {
                        ..0.0 => Err(Fault::new("`weight` cannot be below 0")
                            .at(run.span_of(weight, &production.span))),
                        weight => Ok(weight),
                    }
                })
                .unwrap_or(0.0)
            });
            cumulative.push(total);
        }
        let drawn = self.draw(None) * total;
        let winner = ties.swap_remove(cumulative.iter().position(|sum| drawn < *sum).unwrap_or(0));
        ties.into_iter().for_each(|loser| self.state.release_frame(loser.frame));
        winner
    }

    #[inline]
    pub(super) fn start_production(&mut self, thread: ThreadId, node: NodeId, chosen: Candidate) -> Signal {
        let goal = self.state.nodes[node].goal_mut();
        (goal.chosen, goal.locals) = (Some(chosen.index), chosen.frame);
        if !chosen.matched.is_nil() || goal.failures.is_some() {
            goal.failures.get_or_insert_default().matched = chosen.matched;
        }
        let (choices, record) = (goal.choices, goal.record);
        if !std::mem::replace(&mut goal.has_chosen, true) && goal.is_rival {
            self.start_contending(node);
        }
        self.state.threads[thread].frame = chosen.frame;
        self.state.goal_changed(record);
        let id = self.state.members.choices(choices)[chosen.index as usize].0;
        self.state.tracer.reached.note(id.0 as usize);
        let production = &self.program.productions[id];
        if self.is_heard(Reflected::ProductionChosen, node, annotation_bits(&production.declared)) {
            self.raise_with_production(Reflected::ProductionChosen, node, self.state.tracer.choice_of(node));
        }
        let Monitors { success_test, context, .. } = production.monitors;
        if success_test.is_some()
            || context.is_some()
            || self.linked.classes[self.me().class].supplied_priority.is_some()
        {
            self.watch_production(node, production);
        }
        if let Some(timeout) = production.monitors.timeout {
            let at = self.state.at_production_of(node);
            match self.attempt(at, |run| run.count(timeout, "`timeout`", &production.span)) {
                Some(ticks) => {
                    self.set_timeout(node, Role::ProductionTimeout, self.state.tick.saturating_add(ticks))
                }
                None => return Signal::Production(false),
            }
        }
        self.enter_block(thread, production.body)
    }

    /// Sets up the watches of a goal's running production, but for its timeout.
    pub fn watch_production(&mut self, node: NodeId, production: &Production) {
        let is_supplied = self.linked.classes[self.me().class].supplied_priority.is_some()
            && self.program.steps[self.state.nodes[node].step]
                .annotations
                .as_ref()
                .is_none_or(|own| own.priority.is_none());
        let wanted = [
            (production.monitors.success_test.is_some(), Role::ProductionSuccessTest),
            (production.monitors.context.is_some(), Role::ProductionContext),
            (
                is_supplied
                    && (!production.declared.is_empty()
                        || self.state.nodes[node].ranking != super::Ranking::Inherited),
                Role::SuppliedPriority,
            ),
        ];
        for (_, role) in wanted.into_iter().filter(|(is_wanted, _)| *is_wanted) {
            let watch = self.state.add_watch(self.agent, node, role);
            self.state.mark_dirty(watch);
        }
    }

    /// Counts a failure of a goal's running production, also for the goals that called it through `super`.
    pub(super) fn count_failure(&mut self, mut node: NodeId) {
        let Some(id) = self.state.production_of(node) else { return };
        let production = &self.program.productions[id];
        let goal = self.state.nodes[node].goal();
        let matched = goal.failures.as_ref().map(|failures| failures.matched.clone()).unwrap_or_default();
        let (name, mut index) = (goal.name, goal.chosen);
        loop {
            let goal = self.state.nodes[node].goal_mut();
            match index {
                Some(index) if index < u32::BITS && production.tries.is_none() && matched.is_nil() => {
                    goal.failed |= 1 << index
                }
                Some(_) => {
                    *goal.failures.get_or_insert_default().counts.entry((id, matched.clone())).or_default() +=
                        1
                }
                None => {}
            }
            let record = goal.record;
            self.state.goal_changed(record);
            let step = &self.program.steps[self.state.nodes[node].step];
            let is_super =
                matches!(&step.kind, StepKind::Call(call) if matches!(call.callee, Callee::Super(..)));
            let caller = is_super.then(|| self.state.goals_from(node).nth(1)).flatten();
            let Some(caller) = caller.filter(|caller| self.state.nodes[*caller].goal().name == name) else {
                return;
            };
            node = caller;
            let choices = self.state.members.choices(self.state.nodes[node].goal().choices);
            index = choices.iter().position(|(choice, _)| *choice == id).map(|index| index as u32);
        }
    }

    /// `reflect.applicable`.
    pub fn applicable(&mut self, goal: &Value) -> Outcome<Value> {
        let Some(node) = self.node_of(goal)? else { return Ok(Value::list([])) };
        let thread = self.state.nodes[node].thread;
        let choices = self.state.nodes[node].goal().choices;
        let outer = (self.at, std::mem::replace(&mut self.agent, self.state.threads[thread].agent));
        let mut found = Vec::new();
        let outcome = (0..choices.len).try_for_each(|index| {
            let id = self.state.members.choices(choices)[index as usize].0;
            self.at = At { frame: FrameId::NONE, node, thread };
            let Ok(candidate) = self.try_production(node, index, id)? else { return Ok(()) };
            let production = self.production_value(id);
            self.state.release_frame(candidate.frame);
            production.map(|production| found.push(production))
        });
        (self.at, self.agent) = outer;
        outcome.and_then(|()| self.built(Value::list(found), 0))
    }
}
