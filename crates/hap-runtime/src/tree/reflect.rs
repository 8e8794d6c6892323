//! The forest as running code sees it: the [`Environment`] of the virtual machine, and the operations of `reflect`.

use super::records::GoalRecord;
use super::scenes::{casting, resuming};
use super::{Forest, Site, Tree, matching, memory};
use crate::error::{Fault, Outcome};
use crate::link::{GoalField, Tables};
use crate::trace::TraceId;
use crate::value::{Entity, Goal, HeapVisitor, Record, Shared, Value};
use crate::vm::{Environment, GoalRequest, GoalSummary, Loan, Reflect, has_no_fields};
use crate::watches::Key;
use crate::world::FrameId;
use hap_ir::{AnnotationId, Expr, NameId, RootId, TriggerId};

impl Environment for Forest {
    fn emit(&mut self, loan: Loan, event: &Value, audience: Option<&Value>) -> Outcome<()> {
        tree(loan, self, |tree| tree.emit(event, audience))
    }

    fn spawn(&mut self, loan: Loan, agent: Entity, root: RootId, locals: &[Value]) -> Outcome<()> {
        tree(loan, self, |tree| tree.spawn(agent, root, locals))
    }

    fn create(&mut self, loan: Loan, of: &Value, fields: &[(NameId, Value)]) -> Outcome<Entity> {
        tree(loan, self, |tree| tree.create(of, fields))
    }

    fn run_generators(
        &mut self,
        loan: Loan,
        this: Entity,
        generators: &[TriggerId],
        event: &Shared<Record>,
    ) -> Outcome<()> {
        tree(loan, self, |tree| tree.call_generators(this, generators, event))
    }

    fn reflect(&mut self, loan: Loan, query: Reflect) -> Outcome<Value> {
        tree(loan, self, |tree| match query {
            Reflect::Times(this, label) => memory::times(tree, this, label),
            Reflect::Since(this, label) => memory::since(tree, this, label),
            Reflect::CanCast(team, uses) => casting::can_cast(tree, team, uses),
            Reflect::ThisGoal => {
                let goal = tree.forest.own_goals_from(tree.machine.agent(), tree.forest.site.node).next();
                Ok(tree.goal_value(goal.unwrap_or_default()))
            }
            Reflect::GoalsOf(agent) => goals_of(tree, agent),
            Reflect::Applicable(goal) => applicable(tree, goal),
            Reflect::TeamOf(goal) => casting::team_of(tree, goal),
            Reflect::IsResuming(goal) => resuming::is_resuming(tree, goal),
            Reflect::IsLive(goal) => Ok(tree.node_of(goal)?.is_some().into()),
            Reflect::Field(of, name) => field(tree, of, name),
            Reflect::Annotation(of, id) => annotation(tree, of, id),
            Reflect::SettledAnnotation(goal, name) => settled_annotation(tree, goal, name),
            Reflect::Request(goal, asked) => request(tree, goal, asked),
        })
    }

    fn has_tried(&mut self, bindings: Value) -> bool {
        matching::skips(self, bindings)
    }

    fn offer(&mut self, text: &Value) -> bool {
        matching::offer(self, text)
    }

    fn goal(&self, goal: &Goal) -> Option<GoalSummary<'_>> {
        let GoalRecord { name, args, step, started, node, .. } = self.records.find(goal)?;
        Some(GoalSummary {
            name: *name,
            arguments: args,
            step: *step,
            started: *started,
            is_live: node.is_some(),
        })
    }

    fn annotation<'v>(&'v self, tables: &'v Tables, of: &'v Value, id: AnnotationId) -> Option<&'v Value> {
        let Value::Goal(goal) = of else { return written_as(tables, self, of, id).map(|(_, value)| value) };
        let (record, annotation) = (self.records.find(goal)?, &tables.program.annotations[id]);
        let declared = record.step.map_or(&[][..], |step| tables.declared_on(step));
        let value = |id| record.annotations.get(declared.iter().position(|(own, _)| *own == id)?);
        value(id).or_else(|| value(annotation.otherwise?)).or_else(|| match annotation.default {
            None => Some(const { &Value::Nil }),
            Some(Expr::Constant(constant)) => tables.constants.get(constant),
            Some(Expr::Code(_)) => None,
        })
    }

    fn enclosing_record(&self) -> TraceId {
        self.site.thread.to_option().map_or(0, |thread| self.record_around(thread, self.site.node))
    }

    fn visit_heap(&self, visitor: &mut HeapVisitor) {
        self.visit_reachable(visitor);
    }

    fn request_collection(&mut self) {
        self.records.request_collection();
    }
}

#[inline(always)]
fn tree<T>(
    Loan { tables, machine, host }: Loan,
    forest: &mut Forest,
    work: impl FnOnce(&mut Tree) -> T,
) -> T {
    work(&mut Tree::new(Loan { tables, machine, host }, forest))
}

#[inline(never)]
fn goals_of(tree: &mut Tree, agent: Entity) -> Outcome<Value> {
    if !tree.machine.world.is_alive(agent) {
        return Ok(Value::list([]));
    }
    if tree.machine.watches.is_evaluating() {
        (tree.forest.are_goals_watched, tree.forest.extras_mut(agent.id).is_watched) = (true, true);
        tree.machine.watches.note_read(Key::forest(agent.id));
    }
    let nodes = tree.forest.own_goals(agent.id);
    tree.machine.meter.spend(4 * nodes.len() as u64)?;
    Ok(Value::list(nodes.into_iter().map(|node| tree.goal_value(node))))
}

#[inline(never)]
fn applicable(tree: &mut Tree, goal: &Value) -> Outcome<Value> {
    let Some(node) = tree.node_of(goal)? else { return Ok(Value::list([])) };
    let node = tree.forest.joint_for(node);
    let (thread, choices) = (tree.forest.nodes[node].thread, tree.forest.nodes[node].goal().choices);
    let site = Site { frame: FrameId::NONE, node, thread };
    let (outer_agent, outer_site) =
        (tree.machine.set_agent(tree.forest.threads[thread].agent), tree.go_to(site));
    let mut found = Vec::new();
    let outcome = (0..choices.len).try_for_each(|index| {
        let id = tree.machine.world.members.productions(choices)[index as usize].0;
        tree.go_to(site);
        let Ok(candidate) = tree.test_production(node, index, id)? else { return Ok(()) };
        let production = tree.production_value(id);
        tree.machine.world.frames.release(candidate.frame);
        production.map(|production| found.push(production))
    });
    tree.machine.set_agent(outer_agent);
    tree.go_to(outer_site);
    outcome.and_then(|()| tree.vm().admit(Value::list(found), 0))
}

#[inline(never)]
fn request(tree: &mut Tree, goal: &Value, request: GoalRequest) -> Outcome<Value> {
    if let Some(node) = tree.node_of(goal)? {
        let agent = tree.forest.threads[tree.forest.nodes[node].thread].agent;
        tree.forest.add_request(agent, goal.clone(), request);
        tree.machine.watches.wake(agent);
    }
    Ok(Value::Nil)
}

/// A built-in field of a goal or a production, or else the annotation with that spelling.
#[inline(never)]
fn field(tree: &mut Tree, of: &Value, name: NameId) -> Outcome<Value> {
    let program = tree.program();
    match (of, tree.tables.reflection.fields.get(&name)) {
        (Value::Production(production), Some(GoalField::Label)) => Ok(program.productions[production.id]
            .label
            .map_or(Value::Nil, |label| Value::text(program.name(label)))),
        (Value::Production(production), Some(GoalField::Goal)) => {
            Ok(Value::text(program.name(program.productions[production.id].goal)))
        }
        (Value::Goal(goal), Some(field)) if !matches!(field, GoalField::Label | GoalField::Goal) => {
            goal_field(tree, goal, *field)
        }
        _ => match annotation_named(tree, of, |field| field == name) {
            Some(id) => annotation(tree, of, id),
            None => Err(has_no_fields(program, of, name)
                .help("`hap doc reflect` lists the fields of goals and productions")),
        },
    }
}

/// Of the annotations with a spelling, one that this goal or production carries, or else the first.
fn annotation_named(tree: &Tree, of: &Value, is_it: impl Fn(NameId) -> bool) -> Option<AnnotationId> {
    let mut spelt =
        tree.program().annotations.iter().filter(|(_, annotation)| is_it(annotation.field)).map(|(id, _)| id);
    let first = spelt.next()?;
    Some(spelt.find(|other| carried(tree.tables, tree.forest, of, *other).is_some()).unwrap_or(first))
}

fn goal_field(tree: &mut Tree, goal: &Goal, field: GoalField) -> Outcome<Value> {
    let id = tree.read_goal(goal)?;
    let record = &tree.forest.records[id];
    let node = tree.forest.nodes.get(record.node);
    Ok(match field {
        GoalField::Name => Value::text(tree.program().name(record.name)),
        GoalField::Args => record.args.clone(),
        GoalField::Parent => record.parent.clone(),
        GoalField::Priority => Value::Number(node.map_or(record.priority, |node| node.priority)),
        GoalField::Live => node.is_some().into(),
        GoalField::Suspended => node.is_some_and(|node| node.goal().is_suspended).into(),
        GoalField::Production if node.is_some() => tree.running_production(record.node)?,
        _ => record.production.clone(),
    })
}

#[inline]
fn annotation(tree: &mut Tree, of: &Value, id: AnnotationId) -> Outcome<Value> {
    if let Value::Goal(goal) = of {
        tree.read_goal(goal)?;
    }
    match written_as(tree.tables, tree.forest, of, id) {
        Some((_, value)) => Ok(value.copy()),
        None => tree.default_of(id),
    }
}

#[inline(never)]
fn settled_annotation(tree: &mut Tree, of: &Value, name: &str) -> Outcome<Value> {
    let Value::Goal(goal) = of else { return Err(of.is_not("the first argument", "a goal")) };
    let id = annotation_named(tree, of, |field| tree.program().name(field) == name)
        .ok_or_else(|| Fault::new(format!("there is no annotation `{name}`")))?;
    let settled = written_as(tree.tables, tree.forest, of, id)
        .and_then(|(index, _)| tree.forest.records.settled_annotation(goal.id, index))
        .cloned();
    settled.map_or_else(|| annotation(tree, of, id), Ok)
}

/// The index and value of an annotation as it is written, or else of the one that stands in for it.
#[inline]
fn written_as<'v>(
    tables: &Tables,
    forest: &'v Forest,
    of: &'v Value,
    id: AnnotationId,
) -> Option<(usize, &'v Value)> {
    carried(tables, forest, of, id)
        .or_else(|| carried(tables, forest, of, tables.program.annotations[id].otherwise?))
}

#[inline]
fn carried<'v>(
    tables: &Tables,
    forest: &'v Forest,
    of: &'v Value,
    id: AnnotationId,
) -> Option<(usize, &'v Value)> {
    let (index, values): (_, &[Value]) = match of {
        Value::Goal(goal) => {
            let record = forest.records.find(goal)?;
            (
                tables.declared_on(record.step?).iter().position(|(declared, _)| *declared == id)?,
                &record.annotations,
            )
        }
        Value::Production(production) => {
            (production.annotations.iter().position(|own| *own == id)?, &production.values)
        }
        _ => return None,
    };
    Some((index, values.get(index)?))
}
