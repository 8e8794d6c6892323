//! Running a step by its plan, where it has one. See [`Quick`].

use super::Doing;
use super::outcomes::Signal;
use crate::arena::{FrameId, ThreadId};
use crate::entities::Found;
use crate::limits::STEP_WORK;
use crate::link::{Plan, Quick};
use crate::state::Run;
use hap_ir::{CodeId, NameId, StepId};

impl Run<'_> {
    /// Runs one step, and lets its outcome travel up.
    #[inline(always)]
    pub fn run_step(&mut self, id: ThreadId) {
        self.state.agenda.last = id;
        if self.state.fuel >= STEP_WORK {
            self.state.fuel -= STEP_WORK;
            if self.run_quickly(id).is_some() {
                return;
            }
            self.state.fuel += STEP_WORK;
        }
        self.run_any_step(id);
    }

    /// Nothing, and nothing done, if the step needs the general way.
    #[inline(always)]
    fn run_quickly(&mut self, id: ThreadId) -> Option<()> {
        let thread = &mut self.state.threads[id];
        let plan = &self.linked.plans[thread.step];
        match (plan.quick, thread.doing) {
            (Quick::Act { act, uses }, Doing::Ready) => {
                (thread.act, thread.uses, thread.doing) = (act, uses, Doing::Running);
                self.claim(id);
            }
            (Quick::Count { field, by }, Doing::Ready) => {
                self.count_in_field(self.agent, field, by)?;
                self.succeed(id, plan);
            }
            (Quick::Call(name), Doing::Ready) => self.pursue(id, name)?,
            (Quick::Test { test, then, otherwise }, _) if !self.state.tracer.on => {
                self.follow_test(id, plan, test, [otherwise, Some(then)])?
            }
            _ => return None,
        }
        Some(())
    }

    #[inline(always)]
    fn succeed(&mut self, id: ThreadId, plan: &Plan) {
        if !self.move_on(id, plan) {
            self.carry_up(id, Signal::Step(true));
        }
    }

    #[inline(never)]
    fn pursue(&mut self, id: ThreadId, name: NameId) -> Option<()> {
        let Found::Goal(choices) = self.find_member(self.me().class, name, None) else { return None };
        self.allow_growth().ok()?;
        self.state.threads[id].doing = Doing::Running;
        let node = self.begin_goal(id, name, choices, FrameId::NONE);
        let signal = self.start_goal(id, node);
        self.carry_up(id, signal);
        Some(())
    }

    /// `steps` are where false and true lead.
    #[inline(never)]
    fn follow_test(
        &mut self,
        id: ThreadId,
        plan: &Plan,
        test: CodeId,
        steps: [Option<StepId>; 2],
    ) -> Option<()> {
        match steps[usize::from(self.test_simply(test, self.state.threads[id].frame)?)] {
            Some(step) => {
                let thread = &mut self.state.threads[id];
                (thread.step, thread.doing) = (step, Doing::Ready);
            }
            None => self.succeed(id, plan),
        }
        Some(())
    }
}
