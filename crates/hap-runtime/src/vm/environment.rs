//! All that running code can ask of the behaviour tree.

use super::Machine;
use crate::error::Outcome;
use crate::host::Host;
use crate::link::Tables;
use crate::trace::TraceId;
use crate::value::{Entity, Goal, HeapVisitor, Record, Shared, Value};
use hap_ir::{AnnotationId, NameId, RootId, StepId, TriggerId};

pub(crate) trait Environment {
    /// Queues an event for every agent, or for an agent or a list of them.
    fn emit(&mut self, loan: Loan, event: &Value, audience: Option<&Value>) -> Outcome<()>;

    /// Starts a root in an agent's forest, with copies of some locals.
    fn spawn(&mut self, loan: Loan, agent: Entity, root: RootId, locals: &[Value]) -> Outcome<()>;

    /// Makes an entity of a trait, with its starting values and its forest.
    fn create(&mut self, loan: Loan, of: &Value, fields: &[(NameId, Value)]) -> Outcome<Entity>;

    /// Runs those of an entity's generators that match an event, as a call.
    fn run_generators(
        &mut self,
        loan: Loan,
        this: Entity,
        generators: &[TriggerId],
        event: &Shared<Record>,
    ) -> Outcome<()>;

    fn reflect(&mut self, loan: Loan, query: Reflect) -> Outcome<Value>;

    /// Whether the production or option that is being matched is ruled out with these bindings.
    fn has_tried(&mut self, bindings: Value) -> bool;

    /// Takes the text of an open option. Returns true if it is the one that has been chosen.
    fn offer(&mut self, text: &Value) -> bool;

    /// `None` only for a goal of another story.
    fn goal(&self, goal: &Goal) -> Option<GoalSummary<'_>>;

    /// An annotation of a goal or a production, unless its default has to be worked out. No watch is told.
    fn annotation<'v>(&'v self, tables: &'v Tables, of: &'v Value, id: AnnotationId) -> Option<&'v Value>;

    /// The trace record that the running step happens within.
    fn enclosing_record(&self) -> TraceId;

    /// Adds the values that the tree holds, and the fields of every goal that the visitor has met.
    fn visit_heap(&self, visitor: &mut HeapVisitor);

    /// Much has been allocated, so it is worth freeing what is unreachable at the next chance.
    fn request_collection(&mut self);
}

/// What the virtual machine lends its environment for the length of a call, so that the environment can run code too.
pub(crate) struct Loan<'a> {
    pub tables: &'a Tables,
    pub machine: &'a mut Machine,
    pub host: &'a mut dyn Host,
}

/// What a script can ask about behaviour, mostly through the `reflect` library.
pub(crate) enum Reflect<'v> {
    /// How often an agent has chosen the productions with a label.
    Times(Entity, NameId),
    /// How many ticks ago it last did.
    Since(Entity, NameId),
    /// Whether the joint production that is being matched can have this team, and these resources of it.
    CanCast(&'v Value, &'v Value),
    ThisGoal,
    GoalsOf(Entity),
    Applicable(&'v Value),
    TeamOf(&'v Value),
    IsResuming(&'v Value),
    IsLive(&'v Value),
    /// A field of a goal or a production.
    Field(&'v Value, NameId),
    Annotation(&'v Value, AnnotationId),
    /// The annotation with this spelling, as it was when the goal's agent last finished settling.
    SettledAnnotation(&'v Value, &'v str),
    Request(&'v Value, GoalRequest),
}

/// What a script can ask of a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GoalRequest {
    Succeed,
    Fail,
    Suspend,
    Resume,
}

/// What can be told of a goal without telling any watch.
pub(crate) struct GoalSummary<'g> {
    pub name: NameId,
    pub arguments: &'g Value,
    pub step: Option<StepId>,
    /// Its `GoalStarted` in the trace.
    pub started: TraceId,
    pub is_live: bool,
}
