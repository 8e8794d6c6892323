//! Goals and productions as values, for `reflect`.
//!
//! A goal gets a record only when something asks for it. The record outlives the goal for as long as any value
//! refers to it, which the count of the shared reference tells.

use crate::arena::{Arena, GoalId, NodeId};
use crate::entities::Choices;
use crate::error::{Fault, Outcome};
use crate::link::GoalField;
use crate::state::{Run, State};
use crate::trace::{Monitor, What};
use crate::value::{Entity, Goal, List, Production, Value};
use crate::watches::Key;
use hap_ir::{AnnotationId, Expr, NameId, ProductionId, StepId};
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct GoalRecords {
    pub records: Arena<GoalId, GoalRecord>,
    /// How many goals the story has started.
    pub started: u64,
    pub ended: Vec<GoalId>,
    sweep_at: usize,
}

#[derive(Clone)]
pub(crate) struct GoalRecord {
    /// Absent once the record is released.
    pub reference: Option<Arc<Goal>>,
    /// None once the goal has ended.
    pub node: NodeId,
    /// The step whose declared annotations `annotations` follows.
    pub step: Option<StepId>,
    pub name: NameId,
    pub choices: Choices,
    pub args: Value,
    pub parent: Value,
    pub annotations: Vec<Value>,
    /// These two are set when it ends.
    pub priority: f64,
    pub production: Value,
    /// Its `GoalStarted` in the trace.
    pub started: u64,
    pub watched: bool,
}

/// What a script can ask of a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Succeed,
    Fail,
    Suspend,
    Resume,
}

impl State {
    /// Absent only for a value from another story.
    #[inline]
    pub fn goal(&self, goal: &Goal) -> Option<&GoalRecord> {
        self.goals
            .records
            .get(goal.id)
            .filter(|record| record.reference.as_ref().is_some_and(|own| own.serial == goal.serial))
    }

    /// Tells whatever has read a goal's fields, if it has a record.
    #[inline]
    pub fn goal_changed(&mut self, record: GoalId) {
        if self.goals.records.get(record).is_some_and(|record| record.watched) {
            self.notify(Key::goal(record));
        }
    }
}

impl GoalRecords {
    /// Children end before their parents, so one pass in order frees a whole line.
    fn sweep(&mut self) {
        self.ended.retain(|id| {
            let record = &mut self.records[*id];
            if record.reference.as_ref().is_some_and(|reference| Arc::strong_count(reference) > 1) {
                return true;
            }
            (record.reference, record.args, record.parent, record.production) = Default::default();
            record.annotations.clear();
            self.records.release(*id);
            false
        });
        self.sweep_at = 2 * self.ended.len() + 32;
    }
}

impl<'a> Run<'a> {
    #[inline]
    pub fn declared_on(&self, node: NodeId) -> &'a [(AnnotationId, Expr)] {
        self.declared_at(self.state.nodes[node].step)
    }

    #[inline]
    pub fn declared_of(&self, record: &GoalRecord) -> &'a [(AnnotationId, Expr)] {
        record.step.map_or(&[], |step| self.declared_at(step))
    }

    #[inline]
    fn declared_at(&self, step: StepId) -> &'a [(AnnotationId, Expr)] {
        self.program.steps[step].annotations.as_ref().map_or(&[], |annotations| &annotations.declared)
    }

    /// A live goal's record. Those above it get theirs too, as it may outlive them.
    pub fn record_of(&mut self, node: NodeId) -> GoalId {
        let known = self.state.nodes[node].goal().record;
        if known.is_some() {
            return known;
        }
        let line: Vec<NodeId> = self
            .state
            .goals_from(node)
            .take_while(|goal| !self.state.nodes[*goal].goal().record.is_some())
            .collect();
        for &id in line.iter().rev() {
            let above = self.state.goals_from(id).nth(1).unwrap_or_default();
            let parent = self.goal_value(above);
            let goal = self.state.nodes[id].goal();
            let serial = goal.serial;
            let record = GoalRecord {
                reference: None,
                node: id,
                step: Some(self.state.nodes[id].step),
                name: goal.name,
                choices: goal.choices,
                args: Value::list(self.state.locals(goal.arguments).iter().cloned()),
                parent,
                annotations: vec![Value::Nil; self.declared_on(id).len()],
                priority: 0.0,
                production: Value::Nil,
                started: self.state.tracer.start_of(id),
                watched: false,
            };
            let record = self.state.goals.records.insert(record);
            self.state.goals.records[record].reference = Some(Arc::new(Goal { id: record, serial }));
            self.state.nodes[id].goal_mut().record = record;
        }
        self.state.nodes[node].goal().record
    }

    /// `nil` for no node.
    pub fn goal_value(&mut self, node: NodeId) -> Value {
        if !node.is_some() {
            return Value::Nil;
        }
        let record = self.record_of(node);
        self.state.goals.records[record].reference.clone().map_or(Value::Nil, Value::Goal)
    }

    pub(super) fn close_record(&mut self, node: NodeId) {
        let id = self.state.nodes[node].goal().record;
        let production = self.running_production(node).unwrap_or_default();
        let record = &mut self.state.goals.records[id];
        (record.node, record.priority, record.production) =
            (NodeId::NONE, self.state.nodes[node].priority, production);
        self.state.goal_changed(id);
        let goals = &mut self.state.goals;
        if goals.ended.len() >= goals.sweep_at {
            goals.sweep();
        }
        goals.ended.push(id);
    }

    /// A production, with its annotations as they are in the current frame.
    pub fn production_value(&mut self, id: ProductionId) -> Outcome<Value> {
        let declared = &self.program.productions[id].declared;
        let values =
            self.purely(|run| declared.iter().map(|(_, expr)| run.evaluate(*expr)).collect::<Outcome<_>>())?;
        let annotations = declared.iter().map(|(annotation, _)| *annotation).collect();
        self.built(Value::Production(Arc::new(Production { id, annotations, values: List::new(values) })), 1)
    }

    fn running_production(&mut self, node: NodeId) -> Outcome<Value> {
        let Some(production) = self.state.production_of(node) else { return Ok(Value::Nil) };
        let at = self.state.at_production_of(node);
        let outer = (
            std::mem::replace(&mut self.at, at),
            std::mem::replace(&mut self.agent, self.state.threads[at.thread].agent),
        );
        let value = self.production_value(production);
        (self.at, self.agent) = outer;
        value
    }

    pub fn this_goal(&mut self) -> Value {
        let node = self.state.goals_from(self.at.node).next();
        self.goal_value(node.unwrap_or_default())
    }

    pub fn live_goals(&mut self, of: Entity) -> Outcome<Value> {
        if !self.state.is_alive(of) {
            return Ok(Value::list([]));
        }
        if self.tracking.watch.is_some() {
            self.state.entities[of.id].rare().forest_watched = true;
            self.note_read(Key::forest(of.id));
        }
        let mut nodes = self.state.nodes_in(&self.state.threads_of(of.id), NodeId::NONE);
        self.spend(2 * nodes.len() as u64)?;
        nodes.retain(|node| self.state.nodes[*node].is_goal());
        Ok(Value::list(nodes.into_iter().map(|node| self.goal_value(node))))
    }

    /// The record of a goal whose changing fields are about to be read.
    #[inline]
    pub fn read_goal(&mut self, goal: &Goal) -> Outcome<GoalId> {
        self.state.goal(goal).ok_or_else(|| Fault::new("this goal belongs to another story"))?;
        if self.tracking.watch.is_some() {
            self.state.goals.records[goal.id].watched = true;
            self.note_read(Key::goal(goal.id));
        }
        Ok(goal.id)
    }

    /// A goal's node, if it is live.
    pub fn node_of(&mut self, goal: &Value) -> Outcome<Option<NodeId>> {
        let Value::Goal(goal) = goal else {
            return Err(goal.is_not("the argument", "a goal, such as `this_goal()`"));
        };
        let record = self.read_goal(goal)?;
        Ok(Some(self.state.goals.records[record].node).filter(|node| node.is_some()))
    }

    pub fn reflected_field(&mut self, of: &Value, name: NameId) -> Outcome<Value> {
        let program = self.program;
        match (of, self.linked.reflection.fields.get(&name)) {
            (Value::Production(production), Some(GoalField::Label)) => Ok(program.productions[production.id]
                .label
                .map_or(Value::Nil, |label| Value::text(program.name(label)))),
            (Value::Production(production), Some(GoalField::Goal)) => {
                Ok(Value::text(program.name(program.productions[production.id].goal)))
            }
            (Value::Goal(goal), Some(field)) if !matches!(field, GoalField::Label | GoalField::Goal) => {
                self.goal_field(goal, *field)
            }
            _ => {
                let mut spelt = program
                    .annotations
                    .iter()
                    .filter(|(_, annotation)| annotation.field == name)
                    .map(|(id, _)| id);
                let carried = spelt
                    .next()
                    .map(|first| spelt.find(|other| self.carried(of, *other).is_some()).unwrap_or(first));
                match carried {
                    Some(annotation) => self.annotation_of(of, annotation),
                    None => Err(self
                        .has_no_fields(of, name)
                        .help("`hap doc reflect` lists the fields of goals and productions")),
                }
            }
        }
    }

    fn goal_field(&mut self, goal: &Goal, field: GoalField) -> Outcome<Value> {
        let id = self.read_goal(goal)?;
        let record = &self.state.goals.records[id];
        let node = self.state.nodes.get(record.node);
        Ok(match field {
            GoalField::Name => Value::text(self.program.name(record.name)),
            GoalField::Args => record.args.clone(),
            GoalField::Parent => record.parent.clone(),
            GoalField::Priority => Value::Number(node.map_or(record.priority, |node| node.priority)),
            GoalField::Live => node.is_some().into(),
            GoalField::Suspended => node.is_some_and(|node| node.goal().suspended).into(),
            GoalField::Production if node.is_some() => self.running_production(record.node)?,
            _ => record.production.clone(),
        })
    }

    #[inline]
    pub fn annotation_of(&mut self, of: &Value, annotation: AnnotationId) -> Outcome<Value> {
        match of {
            Value::Goal(goal) => {
                self.read_goal(goal)?;
            }
            Value::Production(_) => {}
            _ => return self.field(of, self.program.annotations[annotation].field),
        }
        let otherwise = || self.carried(of, self.program.annotations[annotation].otherwise?);
        match self.carried(of, annotation).or_else(otherwise) {
            Some(value) => Ok(value.copy()),
            None => self.default_of(annotation),
        }
    }

    pub fn default_of(&mut self, annotation: AnnotationId) -> Outcome<Value> {
        self.program.annotations[annotation]
            .default
            .map_or(Ok(Value::Nil), |default| self.purely(|run| run.evaluate(default)))
    }

    #[inline]
    fn carried<'v>(&'v self, of: &'v Value, annotation: AnnotationId) -> Option<&'v Value> {
        match of {
            Value::Goal(goal) => {
                let record = self.state.goal(goal)?;
                record
                    .annotations
                    .get(self.declared_of(record).iter().position(|(declared, _)| *declared == annotation)?)
            }
            Value::Production(production) => {
                production.values.get(production.annotations.iter().position(|own| *own == annotation)?)
            }
            _ => None,
        }
    }

    pub fn request(&mut self, goal: &Value, request: Request) -> Outcome<()> {
        if let Some(node) = self.node_of(goal)? {
            let agent = self.state.threads[self.state.nodes[node].thread].agent;
            self.state.entities[agent].rare().requests.push((goal.clone(), request));
            self.state.wake(agent);
        }
        Ok(())
    }

    /// Does what code has asked to be done when it ends. An act's requests of goals wait for the next settling.
    pub fn carry_out_requests(&mut self) {
        self.destroy_doomed();
        while self.agent.is_some()
            && self.agent == self.state.agenda.agent
            && !self.state.agenda.performing
            && !self.has_ended()
        {
            let Some(rare) =
                self.state.entities[self.agent].rare.as_mut().filter(|rare| !rare.requests.is_empty())
            else {
                return;
            };
            for (goal, request) in std::mem::take(&mut rare.requests) {
                if let Ok(Some(node)) = self.node_of(&goal) {
                    self.carry_out(node, request);
                }
            }
            self.destroy_doomed();
        }
    }

    pub(super) fn destroy_doomed(&mut self) {
        while !self.state.doomed.is_empty() && !self.has_ended() {
            std::mem::take(&mut self.state.doomed).into_iter().for_each(|entity| self.destroy_now(entity));
        }
    }

    fn carry_out(&mut self, node: NodeId, request: Request) {
        if let Request::Suspend | Request::Resume = request {
            self.state.nodes[node].goal_mut().held = request == Request::Suspend;
            self.state.add_rival(node);
            return self.state.rivals_changed(self.agent);
        }
        let step = self.state.nodes[node].step;
        let fired = |_: &mut Self| What::MonitorFired { monitor: Monitor::Request, step, clause: None };
        let record =
            self.trace_because(self.state.tracer.start_of(node), self.program.steps[step].span, fired);
        self.cut_short(node, request == Request::Succeed, false, record);
    }
}
