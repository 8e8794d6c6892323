//! Choosing among plain productions, as most are. It gives just what the general way would, but the goal's
//! arguments stand in for each production's frame, so only the winner gets one.

use super::choice::Candidate;
use super::outcomes::Signal;
use crate::arena::{NodeId, ThreadId};
use crate::eval::FieldTest;
use crate::link::Linked;
use crate::state::{At, Run};
use crate::value::Value;
use hap_ir::{Base, ClassId, CodeId, Expr, Op, ProductionId};

/// A production with one try and a fixed specificity, whose conditions bind nothing.
#[derive(Clone, Copy)]
pub(crate) struct PlainChoice {
    tests: [Option<CodeId>; 2],
    /// The first thing that they test, which rules most productions out.
    gate: Option<FieldTest>,
    rank: (f64, u32),
    parameters: usize,
}

impl PlainChoice {
    /// One for each of a goal's productions, if they are all plain, few, and have as many parameters.
    pub fn all(linked: &Linked, class: ClassId, choices: &[(ProductionId, u32)]) -> Option<Vec<Self>> {
        let all: Vec<Self> =
            choices.iter().map(|(id, layer)| Self::of(linked, class, *id, *layer)).collect::<Option<_>>()?;
        let are_alike = all.iter().all(|choice| choice.parameters == all[0].parameters);
        (are_alike && all.len() <= u32::BITS as usize).then_some(all)
    }

    fn of(linked: &Linked, class: ClassId, id: ProductionId, layer: u32) -> Option<Self> {
        let program = &linked.program;
        let production = &program.productions[id];
        let parameters = production.parameters.len();
        let specificity = match production.specificity {
            Some(Expr::Constant(constant)) => linked.constants[constant].as_number("").ok()?,
            None if production.declared.is_empty() => 0.0,
            _ => return None,
        };
        let needs_frame = |op: &Op| match *op {
            Op::GetLocal { up, slot, .. } => up > 0 || usize::from(slot) >= parameters,
            Op::Assign { assignment, .. } => {
                matches!(program.assignments[assignment].base, Base::Local { .. })
            }
            Op::SetLocal { .. } | Op::SkipIfTried { .. } => true,
            _ => false,
        };
        let tests = [production.when, production.monitors.context];
        let binds =
            tests.into_iter().flatten().any(|test| program.ops_of(Expr::Code(test)).iter().any(needs_frame));
        let first =
            tests.into_iter().flatten().next().and_then(|test| linked.comparisons[test].as_ref()?.first());
        (production.tries.is_none() && !binds).then_some(Self {
            tests,
            gate: first.and_then(|first| first.of_field(&linked.classes[class])),
            rank: (specificity, layer),
            parameters,
        })
    }
}

impl Run<'_> {
    /// Nothing, and nothing done, if the goal needs the general way.
    #[inline]
    pub(super) fn choose_plainly(&mut self, thread: ThreadId, node: NodeId) -> Option<Signal> {
        let goal = self.state.nodes[node].goal();
        let (choices, arguments, failed) = (goal.choices, goal.arguments, goal.failed);
        if self.state.members.plain(choices, 0)?.parameters != self.state.locals(arguments).len()
            || arguments.is_some() && !self.shape_of(node).named.is_empty()
            || goal.failures.is_some()
        {
            return None;
        }
        let at = At { frame: arguments, node, thread };
        let (mut best, mut best_rank) = (0_u32, (f64::NEG_INFINITY, 0));
        let fields = &self.state.entities[self.agent].fields;
        let mut open = 0_u32;
        for (index, choice) in self.state.members.all_plain(choices).enumerate() {
            open |= u32::from(!choice.gate.as_ref().is_some_and(|gate| gate.fails(fields))) << index;
        }
        open &= !failed;
        while open != 0 {
            let index = open.trailing_zeros();
            open &= open - 1;
            let PlainChoice { tests: [when, context], rank, .. } =
                *self.state.members.plain(choices, index)?;
            if when.is_none_or(|test| self.passes(test, at))
                && context.is_none_or(|test| self.passes(test, at))
                && rank >= best_rank
            {
                best = if rank == best_rank { best } else { 0 } | 1 << index;
                best_rank = rank;
            }
        }
        let chosen = match best {
            _ if self.has_ended() => return Some(Signal::Stop),
            0 => return Some(self.end_goal(node, false)),
            _ if best.is_power_of_two() => self.candidate(node, best.trailing_zeros()),
            _ => {
                let ties = (0..choices.len).filter(|index| best & (1 << index) != 0);
                let ties = ties.map(|index| self.candidate(node, index)).collect();
                self.draw_among(thread, node, ties)
            }
        };
        Some(if self.has_ended() { Signal::Stop } else { self.start_production(thread, node, chosen) })
    }

    #[inline(always)]
    fn passes(&mut self, test: CodeId, at: At) -> bool {
        self.test_simply(test, at.frame).unwrap_or_else(|| self.passes_in_full(test, at))
    }

    #[inline(never)]
    fn passes_in_full(&mut self, test: CodeId, at: At) -> bool {
        self.attempt(at, |run| run.purely(|run| run.holds_in_full(test))) == Some(true)
    }

    #[inline(always)]
    fn candidate(&mut self, node: NodeId, index: u32) -> Candidate {
        let goal = self.state.nodes[node].goal();
        let production = self.state.members.choices(goal.choices)[index as usize].0;
        let frame = self.state.copy_frame(goal.arguments, self.program.productions[production].locals.len());
        Candidate { index, frame, matched: Value::Nil }
    }
}
