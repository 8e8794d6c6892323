//! The tables behind the optimisations. A story in reference mode reads none of them.

mod comparisons;
mod fast_ops;
mod folding;
mod formula;
mod frame;
mod fusing;
mod liveness;
mod members;
mod patterns;
mod plans;
mod productions;
mod sequels;

pub(crate) use comparisons::{Comparison, FieldTest, Variable};
pub(crate) use fast_ops::{FastOp, ListEdit, WINDOW, room_for};
pub(crate) use folding::{Folded, MAX_FOLDED_OPS};
pub(crate) use formula::{
    BuiltIn, Formula, FormulaId, FormulaRun, Kind, Kinds, MAX_ARGUMENTS, MAX_PASSED, Operator,
};
pub(crate) use patterns::Pattern;
pub(crate) use plans::{ActPlan, CallPlan, QuickStep, RangePlan, StepPlan};
pub(crate) use productions::ProductionPlan;
pub(crate) use sequels::Sequel;

use super::scenes::SceneTables;
use crate::value::Value;
use fusing::Fuser;
use hap_ir::{
    ActId, BlockId, CodeId, ConstantId, Expr, FunctionId, NativeId, ProductionId, Program, StepId, StepKind,
    Table, TriggerId,
};
use rustc_hash::FxHashSet;

pub(crate) struct Shortcuts {
    /// One for each op of the program, at the same index.
    pub single: Vec<FastOp>,
    /// The same, but some stand for the ops that follow them too.
    pub fused: Vec<FastOp>,
    pub formulas: Table<FormulaId, Folded>,
    /// For each code that is all one formula, that formula.
    pub whole: Table<CodeId, Option<FormulaId>>,
    /// For each function that only gives the value of a term, that term and its native.
    pub forwarders: Table<FunctionId, Option<(FunctionId, NativeId)>>,
    pub productions: Table<ProductionId, ProductionPlan>,
    pub patterns: Table<TriggerId, Option<Pattern>>,
    pub comparisons: Comparisons,
    pub steps: Table<StepId, StepPlan>,
    pub acts: Table<ActId, ActPlan>,
}

/// For each condition that only compares variables with constants, its comparisons.
type Comparisons = Table<CodeId, Option<Box<[Comparison]>>>;

impl Shortcuts {
    pub(super) fn new(
        program: &Program,
        constants: &Table<ConstantId, Value>,
        has_scope: &Table<BlockId, bool>,
        next_step: &Table<StepId, Option<StepId>>,
        scenes: &SceneTables,
    ) -> Self {
        let comparisons = program.codes.values().map(|code| comparisons::of(program, code)).collect();
        let acts = plans::for_acts(program, constants);
        let terms = &fast_ops::term_natives(program);
        let members = &members::SoleMembers::of(program);
        let mut fuser = Fuser { program, constants, terms, members, formulas: Table::default() };
        let steps = plans::for_steps(
            &mut fuser,
            has_scope,
            next_step,
            &acts,
            &comparisons,
            scenes.has_joint_productions,
        );

        let arguments =
            |step: &hap_ir::Step| if let StepKind::Call(call) = &step.kind { call.arguments } else { None };
        let arguments: FxHashSet<CodeId> = program.steps.values().filter_map(arguments).collect();
        let mut single = fast_ops::translate(program, terms);
        let mut fused = single.clone();
        let mut whole = Table::default();
        for (id, code) in program.codes.iter() {
            let (ops, range) =
                (program.ops_of(Expr::Code(id)), code.start as usize..(code.start + code.len) as usize);
            let live_after = liveness::live_after(program, ops, arguments.contains(&id));
            fast_ops::mark_last_uses(program, &mut single[range.clone()], &live_after);
            fused[range.clone()].copy_from_slice(&single[range.clone()]);
            fuser.fuse(code, &mut fused[range], &live_after);
            whole.push(fuser.whole(code));
        }
        sequels::join_steps(program, has_scope, &steps, &mut fused);
        Self {
            forwarders: fast_ops::forwarders(program, &single),
            productions: productions::plans(program, has_scope, scenes),
            patterns: program.triggers.values().map(|trigger| patterns::of(&mut fuser, trigger)).collect(),
            single,
            fused,
            formulas: fuser.formulas,
            whole,
            comparisons,
            steps,
            acts,
        }
    }
}
