//! Choosing among *plain* productions, as most are: those with one try, whose conditions bind nothing, and whose
//! specificity is a constant or a formula. The goal's arguments stand in for each one's frame, so only the winner gets a
//! frame of its own.

use crate::link::shortcuts::{Comparison, FieldTest, FormulaId, ProductionPlan};
use crate::link::{Tables, is_of_interest};
use crate::tree::choice::Candidate;
use crate::tree::outcomes::Signal;
use crate::tree::{Level, NodeId, OwnPriority, Role, Site, ThreadId, Tree};
use crate::value::Value;
use crate::vm::{Formulas, Machine, test_comparisons};
use crate::world::{Choices, FrameId};
use arrayvec::ArrayVec;
use hap_ir::{Base, ClassId, CodeId, Expr, Op, ProductionId, Repeats, StepId};

/// What is known of each set of [`Choices`], by its start.
#[derive(Clone, Default)]
pub(in crate::tree) struct PlainChoices(Vec<Known>);

#[derive(Clone, Default)]
enum Known {
    #[default]
    Nothing,
    NotPlain,
    Plain(Box<[PlainChoice]>),
}

#[derive(Clone)]
struct PlainChoice {
    production: ProductionId,
    /// Its `when` and then its context, as far as it has them.
    tests: ArrayVec<(CodeId, QuickTest), 2>,
    /// The fields that its context reads while it holds, as bits, or 0 if it may read anything else.
    context_fields: u64,
    /// Its specificity, unless `score` works that out, and its layer.
    rank: (f64, u32),
    score: Option<(CodeId, FormulaId)>,
}

#[derive(Clone)]
enum QuickTest {
    No,
    Fields(Box<[FieldTest]>),
    Formula(FormulaId),
}

/// The production that has been chosen.
#[derive(Clone, Copy)]
struct Winner {
    production: ProductionId,
    frame: FrameId,
    context_fields: u64,
}

impl PlainChoices {
    /// A goal's productions must all be plain, be few, and have as many parameters.
    #[cold]
    fn learn(&mut self, tables: &Tables, class: ClassId, start: usize, productions: &[(ProductionId, u32)]) {
        let all: Option<Box<[_]>> =
            productions.iter().map(|(id, layer)| PlainChoice::of(tables, class, *id, *layer)).collect();
        let all = all.filter(|all| {
            let parameters = |one: &PlainChoice| tables.shortcuts.productions[one.production].parameters;
            all.len() <= u32::BITS as usize && all.iter().all(|one| parameters(one) == parameters(&all[0]))
        });
        self.0.resize(self.0.len().max(start + 1), Known::Nothing);
        self.0[start] = all.map_or(Known::NotPlain, Known::Plain);
    }
}

impl PlainChoice {
    fn of(tables: &Tables, class: ClassId, id: ProductionId, layer: u32) -> Option<Self> {
        let (program, production) = (&tables.program, &tables.program.productions[id]);
        let parameters = production.parameters.len();
        let (specificity, score) = match production.specificity {
            Some(Expr::Constant(constant)) => (tables.constants[constant].as_number("").ok()?, None),
            Some(Expr::Code(code)) if let Some(formula) = tables.shortcuts.whole[code] => {
                (0.0, Some((code, formula)))
            }
            None if production.declared.is_empty() => (0.0, None),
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
        let binds = tests
            .into_iter()
            .chain([score.map(|(code, _)| code)])
            .flatten()
            .any(|code| program.ops_of(Expr::Code(code)).iter().any(needs_frame));
        let quick = |test: CodeId| QuickTest::of(tables, class, test);
        let context_fields = match production.monitors.context.map(quick) {
            Some(QuickTest::Fields(tests)) => {
                tests.iter().try_fold(0, |bits, test| Some(bits | 1_u64.checked_shl(test.slot as u32)?))
            }
            _ => None,
        };
        let is_unlimited = production.tries.is_none() && production.repeats == Repeats::default();
        (is_unlimited && !production.is_joint && !binds).then(|| Self {
            production: id,
            tests: tests.into_iter().flatten().map(|test| (test, quick(test))).collect(),
            context_fields: context_fields.unwrap_or(0),
            rank: (specificity, layer),
            score,
        })
    }
}

impl QuickTest {
    fn of(tables: &Tables, class: ClassId, test: CodeId) -> Self {
        let of_fields =
            |all: &[Comparison]| all.iter().map(|one| one.of_field(&tables.classes[class])).collect();
        match tables.shortcuts.comparisons[test].as_deref().and_then(of_fields) {
            Some(tests) => Self::Fields(tests),
            None => tables.shortcuts.whole[test].map_or(Self::No, Self::Formula),
        }
    }

    #[inline(always)]
    fn holds(&self, machine: &mut Machine, formulas: &Formulas) -> Option<bool> {
        match self {
            Self::No => None,
            Self::Formula(formula) => formulas.truth(machine, *formula),
            Self::Fields(tests) => {
                let fields = machine.world.fields(machine.agent());
                tests
                    .iter()
                    .map(|test| test.holds(fields))
                    .find(|holds| *holds != Some(true))
                    .unwrap_or(Some(true))
            }
        }
    }
}

/// Returns the winner, if any, of a goal whose productions are all plain.
#[inline]
pub(in crate::tree) fn choose(tree: &mut Tree, thread: ThreadId, node: NodeId) -> Option<Option<Candidate>> {
    Some(winner(tree, thread, node)?.map(candidate_with))
}

fn candidate_with(Winner { production, frame, .. }: Winner) -> Candidate {
    Candidate { production, frame, bindings: Value::Nil, cast: None }
}

#[inline(always)]
fn winner(tree: &mut Tree, thread: ThreadId, node: NodeId) -> Option<Option<Winner>> {
    let goal = tree.forest.nodes[node].goal();
    let (choices, arguments, failed) = (goal.choices, goal.arguments, goal.failed);
    if !applies(tree) || choices.len == 0 || goal.failures.is_some() {
        return None;
    }
    if let (&[(only, _)], 0) = (tree.machine.world.members.productions(choices), failed)
        && let plan = &tree.tables.shortcuts.productions[only]
        && plan.always_applies
        && can_stand_in(tree, node, plan.parameters)
    {
        return Some(Some(Winner {
            production: only,
            frame: frame_for(tree, plan, arguments),
            context_fields: 0,
        }));
    }
    choose_among(tree, Site { frame: arguments, node, thread }, choices, failed)
}

/// Whether nothing listens for a goal of the running agent's, or conflicts with it.
#[inline(always)]
pub(super) fn is_unheard(tree: &Tree, choices: Choices, step: StepId) -> bool {
    let class = &tree.tables.classes[tree.machine.me().class];
    let is_heard = is_of_interest(class.any_interest, || choices.annotated);
    !is_heard && tree.tables.annotated[step] == 0 && class.rivals.is_empty()
}

/// Chooses again for a goal that is unheard, and that no script has got hold of.
#[inline(always)]
pub(in crate::tree) fn choose_unheard(tree: &mut Tree, thread: ThreadId, id: NodeId) -> Option<Signal> {
    let node = &tree.forest.nodes[id];
    let goal = node.goal();
    let is_private =
        !goal.record.is_some() && !goal.is_rival && node.own_priority() == OwnPriority::Inherited;
    (is_private && is_unheard(tree, goal.choices, node.step)).then(|| start_unheard(tree, thread, id))?
}

/// Chooses and starts the production of such a goal.
#[inline(always)]
pub(super) fn start_unheard(tree: &mut Tree, thread: ThreadId, node: NodeId) -> Option<Signal> {
    let winner @ Winner { production: id, frame, context_fields } = match winner(tree, thread, node)? {
        _ if tree.machine.has_ended() => return Some(Signal::Stop),
        Some(chosen) => chosen,
        None => return Some(fail(tree, node)),
    };
    if !tree.tables.shortcuts.productions[id].starts_plainly {
        return Some(start_in_full(tree, thread, node, winner));
    }
    let (production, goal) = (&tree.program().productions[id], tree.forest.nodes[node].goal_mut());
    (goal.production, goal.locals, goal.has_chosen) = (Some(id), frame, true);
    tree.forest.threads[thread].frame = frame;
    tree.forest.links.coverage.note(id.0 as usize);
    if production.monitors.context.is_some() {
        watch_context(tree, node, context_fields);
    }
    Some(tree.enter_block(thread, production.body))
}

#[cold]
fn fail(tree: &mut Tree, node: NodeId) -> Signal {
    tree.end_goal(node, false)
}

#[inline(never)]
fn start_in_full(tree: &mut Tree, thread: ThreadId, node: NodeId, winner: Winner) -> Signal {
    tree.start_production(thread, node, candidate_with(winner))
}

/// A context has just been seen to hold. If it read only these fields, it leaves its agent nothing to settle.
#[inline(never)]
fn watch_context(tree: &mut Tree, node: NodeId, fields: u64) {
    let watch = tree.forest.add_watch(tree.machine, node, Role::Context(Level::Production));
    if fields == 0 || !tree.machine.watches.set_own_reads(watch, fields) {
        tree.machine.watches.mark_dirty(watch);
    }
}

#[inline(never)]
fn choose_among(tree: &mut Tree, site: Site, choices: Choices, failed: u32) -> Option<Option<Winner>> {
    let (start, known) = (choices.start as usize, &mut tree.forest.plain_choices);
    if matches!(known.0.get(start), None | Some(Known::Nothing)) {
        known.learn(
            tree.tables,
            tree.machine.me().class,
            start,
            tree.machine.world.members.productions(choices),
        );
    }
    // They are taken out, since a test may need the whole tree.
    let Known::Plain(all) = std::mem::replace(&mut known.0[start], Known::NotPlain) else { return None };
    let best = best_of(tree, site, &all, failed);
    let first =
        all.get(best.unwrap_or(0).trailing_zeros() as usize).map(|it| (it.production, it.context_fields));
    tree.forest.plain_choices.0[start] = Known::Plain(all);
    let (best, Some((production, context_fields))) = (best?, first) else { return Some(None) };
    Some(Some(if best.is_power_of_two() {
        let frame = frame_for(tree, &tree.tables.shortcuts.productions[production], site.frame);
        Winner { production, frame, context_fields }
    } else {
        draw(tree, site, choices, best)
    }))
}

/// Returns a bit for each production that ranks highest.
#[inline(always)]
fn best_of(tree: &mut Tree, site: Site, all: &[PlainChoice], failed: u32) -> Option<u32> {
    let plans = &tree.tables.shortcuts.productions;
    can_stand_in(tree, site.node, plans[all[0].production].parameters).then_some(())?;
    let formulas = Formulas::new(tree.tables, tree.machine)?;
    tree.machine.set_frame(site.frame);
    let (mut best, mut best_rank) = (0_u32, (f64::NEG_INFINITY, 0));
    for (index, choice) in all.iter().enumerate().filter(|(index, _)| failed & 1 << index == 0) {
        let (fixed, layer) = choice.rank;
        let passes = |(code, quick): &(CodeId, QuickTest)| {
            quick.holds(tree.machine, &formulas).unwrap_or_else(|| passes_in_full(tree, *code, site))
        };
        if choice.tests.iter().all(passes)
            && let Some(specificity) =
                choice.score.map_or(Some(fixed), |score| specificity(tree, &formulas, score, site))
            && (specificity, layer) >= best_rank
        {
            best = if (specificity, layer) == best_rank { best } else { 0 } | 1 << index;
            best_rank = (specificity, layer);
        }
    }
    Some(best)
}

/// Each of those that tie gets a frame of its own, for its `weight`.
#[inline(never)]
fn draw(tree: &mut Tree, site: Site, choices: Choices, ties: u32) -> Winner {
    let candidate = |index: u32| {
        let production = tree.machine.world.members.productions(choices)[index as usize].0;
        let plan = &tree.tables.shortcuts.productions[production];
        let frame = tree.machine.world.frames.add_copy(site.frame, plan.locals);
        candidate_with(Winner { production, frame, context_fields: 0 })
    };
    let ties = (0..choices.len).filter(|index| ties & 1 << index != 0).map(candidate).collect();
    let Candidate { production, frame, .. } = tree.draw_among(site.thread, site.node, ties);
    Winner { production, frame, context_fields: 0 }
}

/// The frame for the production that has won.
#[inline(always)]
fn frame_for(tree: &mut Tree, plan: &ProductionPlan, arguments: FrameId) -> FrameId {
    let frames = &mut tree.machine.world.frames;
    if plan.keeps_arguments && arguments.is_some() {
        frames.lengthen(arguments, plan.locals)
    } else {
        frames.add_copy(arguments, plan.locals)
    }
}

/// Whether one production of any goal can be ruled out without giving it a frame.
#[inline(always)]
pub(in crate::tree) fn rules_out(tree: &mut Tree, node: NodeId, index: u32, id: ProductionId) -> bool {
    let (production, goal) = (&tree.program().productions[id], tree.forest.nodes[node].goal());
    let (has_failed, arguments) = (goal.has_failed(index), goal.arguments);
    let first_test = production.when.or(production.monitors.context).filter(|_| production.tries.is_none());
    applies(tree)
        && (has_failed
            || first_test.is_some_and(|test| {
                can_stand_in(tree, node, production.parameters.len())
                    && test_comparisons(tree.tables, tree.machine, test, arguments) == Some(false)
            }))
}

/// A trace gives the verdict on every production.
#[inline(always)]
fn applies(tree: &Tree) -> bool {
    tree.machine.is_optimised() && !tree.machine.tracer.is_on()
}

/// Whether a goal's arguments are just so many parameters, in order.
#[inline(always)]
fn can_stand_in(tree: &Tree, node: NodeId, parameters: usize) -> bool {
    tree.machine.world.frames.argument_count(tree.forest.nodes[node].goal().arguments) == parameters
        && (parameters == 0 || tree.shape_of(node).named.is_empty())
}

/// `None` if it went wrong.
#[inline(always)]
fn specificity(
    tree: &mut Tree,
    formulas: &Formulas,
    (code, formula): (CodeId, FormulaId),
    site: Site,
) -> Option<f64> {
    formulas.number(tree.machine, formula).or_else(|| specificity_in_full(tree, code, site))
}

#[cold]
fn specificity_in_full(tree: &mut Tree, code: CodeId, site: Site) -> Option<f64> {
    let span = &tree.program().codes[code].span;
    tree.attempt(site, |tree| tree.vm().evaluate_number(Expr::Code(code), "`specificity`", span))
}

#[inline(never)]
fn passes_in_full(tree: &mut Tree, test: CodeId, site: Site) -> bool {
    tree.attempt(site, |tree| tree.vm().purely(|vm| vm.holds(test))) == Some(true)
}
