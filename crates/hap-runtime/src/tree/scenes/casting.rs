//! Forming a team when a joint production is chosen, and disbanding it.

use super::teams::{Cast, Joint};
use crate::error::{Fault, Outcome};
use crate::link::{Reflected, annotation_bits};
use crate::trace::{End, Monitor, TraceEvent, TraceId};
use crate::tree::matching::{Refusal, Subject};
use crate::tree::{
    GoalRole, Level, NodeId, Origin, OwnPriority, Suspension, ThreadId, ThreadState, Tree, recap,
};
use crate::value::{Entity, EntityId, Value};
use crate::watches::Key;
use rustc_hash::FxHashSet;

/// Whether the production that is being matched can have this team. If so, the match keeps it.
pub(in crate::tree) fn can_cast(tree: &mut Tree, team: &Value, uses: &Value) -> Outcome<Value> {
    let Subject::Production { goal, .. } = tree.forest.matching.subject else { return Ok(true.into()) };
    let team =
        team.as_list("`team`").map_err(|fault| fault.help("list its agents, as in `team: [self, other]`"))?;
    let team: Vec<Entity> =
        team.iter().map(|one| one.as_entity("a member of a `team`")).collect::<Outcome<_>>()?;
    let uses = if uses.is_nil() { u64::MAX } else { uses.as_resources()? };
    tree.machine.meter.spend(team.len() as u64)?;
    tree.machine.watches.note_read(Key::CASTING);
    let (mut members, mut seen) = (Vec::new(), FxHashSet::default());
    for member in team {
        if let Some(refusal) = refusal_of(tree, goal, member, uses)? {
            tree.forest.matching.refusal = Some(refusal);
            return Ok(false.into());
        }
        members.extend(seen.insert(member.id).then_some(member.id));
    }
    tree.forest.matching.cast = Some(Box::new(Cast { members, uses }));
    Ok(true.into())
}

fn refusal_of(tree: &mut Tree, goal: NodeId, member: Entity, uses: u64) -> Outcome<Option<Refusal>> {
    if !tree.machine.world.is_alive(member) || tree.forest.faults.is_set_aside(member.id) {
        return Ok(Some(Refusal::MemberGone(member)));
    }
    if !tree.machine.world.roster.takes_turns(member.id) {
        let name = tree.tables.entity_name(member);
        return Err(Fault::new(format!("{name} is a thing, and cannot be in a `team`"))
            .help("declare it with `agent`, or leave it out: a scene can use a thing without casting it"));
    }
    tree.machine.watches.note_read(Key::existence(member.id));
    // The goal's own priority counts too.
    if tree.machine.watches.is_evaluating() {
        let goal = tree.goal_value(goal);
        tree.node_of(&goal)?;
    }
    let forest = &*tree.forest;
    let mut others = forest.contenders(goal, member.id, uses);
    let busy = others.find(|other| forest.nodes[*other].priority >= forest.nodes[goal].priority);
    Ok(busy.map(|other| Refusal::MemberBusy(member, other)))
}

/// Makes a goal joint, gives the members their parts, and has them drawn into the turn.
pub(in crate::tree) fn form_team(tree: &mut Tree, goal: NodeId, cast: Cast) {
    let (leader, members) = (tree.forest.agent_of(goal), cast.members.clone());
    if tree.machine.tracer.follow_into_turn(&members) {
        recap::team_of(tree, leader);
    }
    let absent = draw_in(tree, &members);
    let serial = tree.forest.records.next_serial();
    make_joint(tree, goal, cast, serial);
    let record = trace_team(tree, goal);
    for member in members.into_iter().filter(|member| *member != leader) {
        tree.as_agent(member, |tree| start_part(tree, goal, record));
    }
    notify_team(tree, goal);
    if let Some(member) = absent {
        let waits = Some(Suspension { member, has_acted: true, ..Suspension::default() });
        let changes: Vec<_> = tree.forest.with_parts(goal).map(|goal| (goal, waits)).collect();
        tree.apply_verdicts(&changes);
    }
}

pub(in crate::tree) fn trace_team(tree: &mut Tree, goal: NodeId) -> TraceId {
    let span = tree.program().steps[tree.forest.nodes[goal].step].span;
    tree.trace_because(tree.forest.record_below(goal), span, |tree| {
        let name = |id: &EntityId| tree.tables.entity_name(tree.machine.world.entity(*id));
        let members = tree.forest.joint(goal).cast.members.iter().map(name).collect();
        TraceEvent::TeamCast { goal: tree.describe_goal(goal), members }
    })
}

/// Queues each member, with the team that it has so far, to join the turn. Returns one that must stay out.
fn draw_in(tree: &mut Tree, members: &[EntityId]) -> Option<EntityId> {
    let (forest, mut absent) = (&mut *tree.forest, None);
    for &member in members {
        if forest.is_in_turn(member) {
            continue;
        }
        let team = forest.team_of(member, |other| !forest.is_in_turn(other));
        tree.machine.meter.charge(team.len() as u64);
        match team.iter().find(|other| tree.machine.world.roster.has_acted(**other)) {
            Some(actor) => absent = absent.or(Some(*actor)),
            None => forest.turn.joining.extend(team),
        }
    }
    absent
}

pub(in crate::tree) fn make_joint(tree: &mut Tree, goal: NodeId, cast: Cast, serial: u64) {
    let (forest, leader) = (&mut *tree.forest, tree.machine.agent());
    forest.scenes.joints.insert(goal, Joint { cast, serial, parts: Vec::new() });
    (forest.nodes[goal].goal_mut().role, forest.nodes[goal].is_in_scene) = (GoalRole::Joint, true);
    enrol(tree, goal, leader, goal);
}

/// Enters an agent in a joint goal. `own` is that goal, or the agent's part in it.
fn enrol(tree: &mut Tree, goal: NodeId, agent: EntityId, own: NodeId) {
    let forest = &mut *tree.forest;
    let serial = forest.joint(goal).serial;
    let at = forest.joints_of(agent).partition_point(|other| forest.joint(*other).serial < serial);
    forest.extras_mut(agent).joints.insert(at, goal);
    forest.add_rival(agent, own);
}

/// Gives the running agent its part in a joint goal, on a root thread that has nothing on it yet.
pub(in crate::tree) fn add_part(tree: &mut Tree, goal: NodeId, thread: ThreadId) -> NodeId {
    let (joint, member) = (tree.forest.nodes[goal].clone(), tree.machine.agent());
    let own = &mut tree.forest.threads[thread];
    (own.origin, own.state) = (Origin::Part(goal), ThreadState::WaitingForever);
    (own.step, own.frame) = (joint.step, joint.frame);
    let arguments = tree.machine.world.frames.add_copy(joint.goal().arguments, 0);
    let part = tree.push_goal(thread, joint.goal().name, joint.goal().choices, arguments);
    let node = &mut tree.forest.nodes[part];
    node.set_own_priority(OwnPriority::Absolute(joint.priority), joint.priority);
    node.is_in_scene = true;
    let own = node.goal_mut();
    (own.role, own.production, own.has_chosen) = (GoalRole::Part, joint.goal().production, true);
    tree.forest.scenes.joints.get_mut(&goal).expect("a joint goal").parts.push(part);
    enrol(tree, goal, member, part);
    part
}

fn start_part(tree: &mut Tree, goal: NodeId, cause: TraceId) {
    let (step, frame) = (tree.forest.nodes[goal].step, tree.forest.nodes[goal].frame);
    let thread =
        tree.forest.add_thread(tree.machine.agent(), NodeId::NONE, Origin::Part(goal), step, frame, 0);
    tree.forest.links.set_thread(thread, cause, 0);
    let part = add_part(tree, goal, thread);
    if tree.machine.tracer.is_on() {
        tree.trace_goal_start(thread, part);
    }
    // The leader has just evaluated the same annotations, and has reported any error in them.
    tree.start_annotations(part, true);
    tree.watch_annotations(part);
    tree.announce_start(part);
    announce(tree, part, Reflected::ProductionChosen, tree.forest.links.of_goal(part).0);
}

fn announce(tree: &mut Tree, part: NodeId, event: Reflected, cause: TraceId) {
    let production = tree.forest.nodes[part].goal().production;
    let bits = production.map_or(0, |id| annotation_bits(&tree.program().productions[id].declared));
    if tree.is_heard(event, part, bits) {
        tree.raise_with_production(event, part, cause);
    }
}

/// A joint goal is new, or its priority or its suspension has changed. Its parts get its priority, and each participant
/// looks again at its conflicts and at the acts that wait for resources.
pub(in crate::tree) fn notify_team(tree: &mut Tree, goal: NodeId) {
    let priority = tree.forest.nodes[goal].priority;
    for part in tree.forest.joint(goal).parts.clone() {
        let node = &mut tree.forest.nodes[part];
        node.set_own_priority(OwnPriority::Absolute(priority), 0.0);
        tree.notify_goal_readers(part);
    }
    tree.machine.watches.notify(Key::CASTING);
    for agent in tree.forest.participants(goal).collect::<Vec<_>>() {
        tree.rivals_changed(agent);
        tree.forest.wake_blocked(agent);
    }
}

/// Tells the members that a joint goal's production has failed.
pub(in crate::tree) fn announce_failure(tree: &mut Tree, goal: NodeId, cause: TraceId) {
    for part in tree.forest.joint(goal).parts.clone() {
        tree.as_agent(tree.forest.agent_of(part), |tree| {
            announce(tree, part, Reflected::ProductionFailed, cause)
        });
    }
}

/// Ends a joint goal's parts, and makes it a plain goal again.
pub(super) fn disband(tree: &mut Tree, goal: NodeId, end: End) {
    let (agents, parts): (Vec<_>, _) =
        (tree.forest.participants(goal).collect(), tree.forest.joint(goal).parts.clone());
    for &part in &parts {
        tree.as_agent(tree.forest.agent_of(part), |tree| tree.announce_end(part, end));
    }
    tree.forest.scenes.joints.remove(&goal);
    let is_in_scene =
        tree.forest.nodes.get(tree.forest.nodes[goal].parent).is_some_and(|above| above.is_in_scene);
    let node = &mut tree.forest.nodes[goal];
    (node.goal_mut().role, node.is_in_scene) = (GoalRole::Plain, is_in_scene);
    agents.iter().for_each(|agent| tree.forest.extras_mut(*agent).joints.retain(|other| *other != goal));
    for part in parts {
        let thread = tree.forest.nodes[part].thread;
        tree.as_agent(tree.forest.agent_of(part), |tree| tree.release_goal(part));
        tree.forest.pop_node(tree.machine, thread);
        tree.forest.end_thread(tree.machine, thread);
    }
    tree.machine.watches.notify(Key::CASTING);
    for agent in agents {
        tree.rivals_changed(agent);
        tree.forest.wake_blocked(agent);
    }
}

/// Fails the joint productions of an agent that is about to be destroyed or set aside, the inner ones first.
pub(in crate::tree) fn fail_scenes_of(tree: &mut Tree, agent: EntityId) {
    if tree.forest.turn.is_performing || tree.forest.members().is_empty() {
        tree.forest.turn.last = ThreadId::NONE;
    }
    while let Some(&goal) = tree.forest.joints_of(agent).last() {
        tree.as_agent(tree.forest.agent_of(goal), |tree| {
            tree.fire(goal, Monitor::MemberDestroyed, Level::Production, false)
        });
    }
}

/// The members of a joint goal or of a part's, or `nil`.
pub(in crate::tree) fn team_of(tree: &mut Tree, goal: &Value) -> Outcome<Value> {
    tree.machine.watches.note_read(Key::CASTING);
    let goal = tree.node_of(goal)?.map(|node| tree.forest.joint_for(node));
    let Some(joint) = goal.and_then(|goal| tree.forest.scenes.joints.get(&goal)) else {
        return Ok(Value::Nil);
    };
    tree.machine.meter.spend(joint.cast.members.len() as u64)?;
    Ok(Value::list(joint.cast.members.iter().map(|member| Value::Entity(tree.machine.world.entity(*member)))))
}
