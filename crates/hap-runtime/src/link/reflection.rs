//! The declarations of `reflect`, which the runtime finds by their spelling.

use crate::value::Value;
use hap_ir::{AnnotationId, Expr, NameId, Program, RecordId};
use rustc_hash::FxHashMap;

/// The events that the runtime raises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reflected {
    GoalStarted,
    GoalSucceeded,
    GoalFailed,
    GoalRemoved,
    GoalSuspended,
    GoalResumed,
    ActDisplaced,
    GoalChoosing,
    ProductionChosen,
    ProductionFailed,
    AnnotationChanged,
}

pub(crate) const REFLECTED: [&str; 11] = [
    "GoalStarted",
    "GoalSucceeded",
    "GoalFailed",
    "GoalRemoved",
    "GoalSuspended",
    "GoalResumed",
    "ActDisplaced",
    "GoalChoosing",
    "ProductionChosen",
    "ProductionFailed",
    "AnnotationChanged",
];

/// The built-in fields of goals and productions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GoalField {
    Name,
    Args,
    Parent,
    Priority,
    Live,
    Suspended,
    Production,
    Label,
    Goal,
}

#[derive(Default)]
pub(crate) struct Reflection {
    pub events: [Option<RecordId>; REFLECTED.len()],
    pub fields: FxHashMap<NameId, GoalField>,
    pub supplied_specificity: Option<NameId>,
    pub supplied_priority: Option<NameId>,
}

impl Reflection {
    pub fn of(program: &Program) -> Self {
        let is_ours = |name: NameId| {
            program.names[name]
                .owner
                .is_some_and(|file| program.files[file].built_in && program.files[file].key == "reflect")
        };
        let mut reflection = Self::default();
        for (id, record) in program.records.iter().filter(|(_, record)| is_ours(record.name)) {
            if let Some(index) = REFLECTED.iter().position(|name| *name == program.name(record.name)) {
                reflection.events[index] = Some(id);
            }
        }
        for (id, name) in program.names.iter() {
            match name.text.as_str() {
                "supplied_specificity" if is_ours(id) => reflection.supplied_specificity = Some(id),
                "supplied_priority" if is_ours(id) => reflection.supplied_priority = Some(id),
                spelling => reflection.fields.extend(GoalField::spelt(spelling).map(|field| (id, field))),
            }
        }
        reflection
    }
}

impl GoalField {
    fn spelt(spelling: &str) -> Option<Self> {
        Some(match spelling {
            "name" => Self::Name,
            "args" => Self::Args,
            "parent" => Self::Parent,
            "priority" => Self::Priority,
            "live" => Self::Live,
            "suspended" => Self::Suspended,
            "production" => Self::Production,
            "label" => Self::Label,
            "goal" => Self::Goal,
            _ => return None,
        })
    }
}

/// The event whose bare name, which is the function that makes it, has this value.
pub(crate) fn event_named(program: &Program, name: &Value) -> Option<RecordId> {
    let Value::Function(function) = *name else { return None };
    program
        .records
        .iter()
        .find(|(_, record)| record.is_event && record.constructor == function)
        .map(|(id, _)| id)
}

/// A summary of a set of annotations: two sets that share one have a bit in common. The top bit is never set.
pub(crate) fn annotation_bits(declared: &[(AnnotationId, Expr)]) -> u32 {
    declared.iter().fold(0, |bits, (annotation, _)| bits | annotation_bit(*annotation))
}

/// Whether a class's interest extends to a goal with these annotation bits, which are asked for only if need be.
#[inline(always)]
pub(crate) fn is_of_interest(interest: u32, bits: impl FnOnce() -> u32) -> bool {
    // Only an interest in every goal has the top bit.
    interest != 0 && interest & (bits() | 1 << 31) != 0
}

pub(super) fn annotation_bit(annotation: AnnotationId) -> u32 {
    1 << (annotation.0 % 31)
}
