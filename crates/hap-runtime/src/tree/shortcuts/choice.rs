//! Choosing among [plain productions](super::ranking), of which only the winner gets a frame.

use super::ranking::rank_in_full;
use crate::link::shortcuts::ProductionPlan;
use crate::tree::choice::Candidate;
use crate::tree::outcomes::Signal;
use crate::tree::{Level, NodeId, OwnPriority, Role, Site, ThreadId, Tree};
use crate::value::Value;
use crate::vm::{Formulas, test_comparisons};
use crate::world::{Choices, FrameId};
use hap_ir::{ProductionId, StepId};

/// The production that has been chosen.
#[derive(Clone, Copy)]
struct Winner {
    production: ProductionId,
    frame: FrameId,
    context_fields: u64,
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
    tree.tables.classes[tree.machine.me().class].ignores_goal(choices.annotated)
        && tree.tables.annotated[step] == 0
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
    let parameters = tree.forest.plain_choices.of(tree.tables, tree.machine, choices)?.parameters;
    can_stand_in(tree, site.node, parameters).then_some(())?;
    tree.machine.set_frame(site.frame);
    let mut goal = tree.forest.plain_choices.of(tree.tables, tree.machine, choices)?;
    let best = match Formulas::with(
        tree.tables,
        tree.machine,
        #[inline(always)]
        |formulas| goal.rank_by_formulas(formulas, failed),
    ) {
        Some(best) => best,
        None => {
            let best = rank_in_full(tree, site, choices, failed)?;
            goal = tree.forest.plain_choices.of(tree.tables, tree.machine, choices)?;
            best
        }
    };
    let Some(first) = goal.choices.get(best.trailing_zeros() as usize) else { return Some(None) };
    let (production, context_fields) = (first.production, first.context_fields);
    Some(Some(if best.is_power_of_two() {
        let frame = frame_for(tree, &tree.tables.shortcuts.productions[production], site.frame);
        Winner { production, frame, context_fields }
    } else {
        draw(tree, site, choices, best)
    }))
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
