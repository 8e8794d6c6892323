//! What is worked out once for each class: its slots, what it listens for, and what conflicts in it.

use super::reflection::{REFLECTED, Reflection, annotation_bit, is_of_interest};
use super::slots::Slots;
use crate::arena::ArenaId;
use crate::value::EntityId;
use hap_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) struct LinkedClass {
    pub slots: Slots,
    pub name_slot: Option<usize>,
    pub turn_order_slot: Option<usize>,
    /// The id of a declared agent or thing. They take the first ids, in order.
    pub declared: EntityId,
    /// The traits that it has, itself included if it is one.
    pub traits: Vec<ClassId>,
    pub hearing: FxHashMap<RecordId, Hearing>,
    /// For each reflected event, the annotation bits of the goals that it wants to hear of; all for every goal.
    pub interest: [u32; REFLECTED.len()],
    /// All those bits together.
    pub any_interest: u32,
    /// For each goal, those that it conflicts with.
    pub rivals: FxHashMap<NameId, Vec<NameId>>,
    pub supplied_specificity: Option<FunctionId>,
    pub supplied_priority: Option<FunctionId>,
}

impl LinkedClass {
    /// Whether nothing in it listens for a goal with these annotation bits, or can conflict with one.
    #[inline(always)]
    pub fn ignores_goal(&self, annotated: u32) -> bool {
        !is_of_interest(self.any_interest, || annotated) && self.rivals.is_empty()
    }

    #[inline]
    pub fn has_generators(&self, event: RecordId) -> bool {
        self.hearing.get(&event).is_some_and(|hearing| !hearing.generators.is_empty())
    }
}

/// Who in a class might want one kind of event.
#[derive(Default)]
pub(crate) struct Hearing {
    pub generators: Vec<TriggerId>,
    pub demons: Vec<TriggerId>,
    pub in_blocks: bool,
    /// Some `wait for` names it, so it must be kept for looking back.
    pub awaited: bool,
}

/// The events that the steps of each layer listen for, and whether by a `wait for` rather than a demon.
type Listening = FxHashMap<LayerId, FxHashSet<(RecordId, bool)>>;

pub(super) fn link(program: &Program, reflection: &Reflection) -> Table<ClassId, LinkedClass> {
    let listening = listening_by_layer(program);
    let traits = program.classes.iter().filter(|(_, class)| class.kind == ClassKind::Trait);
    let trait_of: FxHashMap<LayerId, ClassId> =
        traits.filter_map(|(id, class)| Some((*class.layers.last()?, id))).collect();
    let mut classes: Table<ClassId, LinkedClass> = (program.classes.values())
        .map(|class| {
            let slot_of =
                |spelling| class.fields.iter().position(|field| program.name(field.name) == spelling);
            let hearing = hearing(program, class, &listening);
            let interest =
                reflection.events.map(|event| interest(program, event.and_then(|event| hearing.get(&event))));
            LinkedClass {
                slots: Slots::new(class.fields.iter().map(|field| field.name)),
                name_slot: slot_of("name"),
                turn_order_slot: slot_of("turn_order"),
                declared: EntityId::NONE,
                traits: class.layers.iter().filter_map(|layer| trait_of.get(layer).copied()).collect(),
                interest,
                any_interest: interest.iter().fold(0, |all, bits| all | bits),
                hearing,
                rivals: rivals(class),
                supplied_specificity: replacement(program, class, reflection.supplied_specificity),
                supplied_priority: replacement(program, class, reflection.supplied_priority),
            }
        })
        .collect();
    for (index, class) in program.cast.iter().enumerate() {
        classes[*class].declared = EntityId::new(index, 0);
    }
    classes
}

fn listening_by_layer(program: &Program) -> Listening {
    let mut by_layer = Listening::default();
    for step in program.steps.values() {
        let listening = match step.kind {
            StepKind::WaitFor { event, .. } => Some((event, true)),
            StepKind::Demon(trigger) => program.triggers[trigger].on.map(|event| (event, false)),
            _ => None,
        };
        if let Some(listening) = listening {
            by_layer.entry(layer_of(program, step.block)).or_default().insert(listening);
        }
    }
    by_layer
}

/// The layer in whose text a block stands.
pub(super) fn layer_of(program: &Program, block: BlockId) -> LayerId {
    match outermost_owner(program, block) {
        Owner::Step(_) => unreachable!("every step is in a block"),
        Owner::Production(production) | Owner::Resume(production) => program.productions[production].layer,
        Owner::Root(root) => program.roots[root].layer,
        Owner::Demon(trigger) => program.triggers[trigger].layer,
    }
}

/// The production, root or demon in whose body a block stands.
pub(super) fn outermost_owner(program: &Program, mut block: BlockId) -> Owner {
    while let Owner::Step(step) = program.blocks[block].owner {
        block = program.steps[step].block;
    }
    program.blocks[block].owner
}

fn hearing(program: &Program, class: &Class, listening: &Listening) -> FxHashMap<RecordId, Hearing> {
    let mut all = FxHashMap::<RecordId, Hearing>::default();
    if class.kind == ClassKind::Thing {
        return all;
    }
    for &id in &class.triggers {
        let trigger = &program.triggers[id];
        let Some(event) = trigger.on else { continue };
        let hearing = all.entry(event).or_default();
        match trigger.body {
            TriggerBody::Generator(_) => hearing.generators.push(id),
            TriggerBody::Demon(_) => hearing.demons.push(id),
        }
    }
    for &(event, awaited) in class.layers.iter().filter_map(|layer| listening.get(layer)).flatten() {
        let hearing = all.entry(event).or_default();
        hearing.awaited |= awaited;
        hearing.in_blocks |= !awaited;
    }
    all
}

fn interest(program: &Program, hearing: Option<&Hearing>) -> u32 {
    let Some(hearing) = hearing else { return 0 };
    if hearing.awaited || hearing.in_blocks {
        return u32::MAX;
    }
    let wanted = |trigger: &TriggerId| match &program.triggers[*trigger].annotated[..] {
        [] => u32::MAX,
        some => some.iter().fold(0, |bits, annotation| bits | annotation_bit(*annotation)),
    };
    hearing.generators.iter().chain(&hearing.demons).map(wanted).fold(0, |all, bits| all | bits)
}

fn rivals(class: &Class) -> FxHashMap<NameId, Vec<NameId>> {
    let mut rivals = FxHashMap::<NameId, Vec<NameId>>::default();
    for names in &class.conflicts {
        for (at, name) in names.iter().enumerate() {
            rivals.entry(*name).or_default().extend(names[..at].iter().chain(&names[at + 1..]));
        }
    }
    for names in rivals.values_mut() {
        names.sort();
        names.dedup();
    }
    rivals
}

/// The nearest function that stands in for one of `reflect`'s own.
fn replacement(program: &Program, class: &Class, name: Option<NameId>) -> Option<FunctionId> {
    let name = name?;
    let own = class.layers.iter().rev().take_while(|layer| **layer != LayerId::STORY);
    own.flat_map(|layer| &program.layers[*layer].members).find_map(|member| match member {
        (found, Member::Function(function)) if *found == name => Some(*function),
        _ => None,
    })
}
