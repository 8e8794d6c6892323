//! Linking: the tables that are worked out from a program once, before any story plays it.

mod classes;
mod constants;
mod reflection;
mod scenes;
pub(crate) mod shortcuts;
mod slots;

pub(crate) use classes::{Hearing, LinkedClass};
pub(crate) use reflection::{GoalField, Reflected, Reflection, annotation_bits, event_named, is_of_interest};
pub(crate) use slots::Slots;

use crate::value::{Entity, Label, Value};
use hap_ir::*;
use rustc_hash::FxHashMap;
use scenes::SceneTables;
use shortcuts::Shortcuts;
use std::sync::Arc;

/// They never change, so any number of stories, on any threads, can share them.
pub(crate) struct Tables {
    pub program: Program,
    pub constants: Table<ConstantId, Value>,
    pub kind_names: constants::KindNames,
    pub annotation_names: Table<AnnotationId, Value>,
    pub labels: Table<LineId, Arc<Label>>,
    pub classes: Table<ClassId, LinkedClass>,
    /// Where each name stands in its layer's members.
    pub members: Table<LayerId, FxHashMap<NameId, usize>>,
    /// Whether a block has a `defer` or a demon, and so needs a node to hold them.
    pub has_scope: Table<BlockId, bool>,
    /// The step that follows each in its sequence.
    pub next_step: Table<StepId, Option<StepId>>,
    /// The [`annotation_bits`] of each step.
    pub annotated: Table<StepId, u32>,
    /// For each event, the classes that might hear it.
    pub audiences: Table<RecordId, Vec<ClassId>>,
    pub reflection: Reflection,
    /// For the function of a term, its index in [`Program::terms`].
    pub terms: Table<FunctionId, Option<u32>>,
    pub scenes: SceneTables,
    pub shortcuts: Shortcuts,
}

impl Tables {
    pub fn new(program: Program) -> Self {
        let reflection = Reflection::of(&program);
        let classes = classes::link(&program, &reflection);
        let mut audiences: Table<RecordId, Vec<ClassId>> =
            program.records.values().map(|_| Vec::new()).collect();
        for (id, class) in classes.iter() {
            class.hearing.keys().for_each(|event| audiences[*event].push(id));
        }
        let positions =
            |layer: &Layer| layer.members.iter().enumerate().map(|(at, (name, _))| (*name, at)).collect();
        let needs_scope =
            |step: &StepId| matches!(program.steps[*step].kind, StepKind::Defer(_) | StepKind::Demon(_));
        let has_scope = program.blocks.values().map(|block| block.steps.iter().any(needs_scope)).collect();
        let mut next_step: Table<StepId, Option<StepId>> = program.steps.values().map(|_| None).collect();
        for block in program.blocks.values().filter(|block| block.kind == BlockKind::Sequence) {
            block.steps.windows(2).for_each(|pair| next_step[pair[0]] = Some(pair[1]));
        }
        let annotated =
            |step: &Step| step.annotations.as_ref().map_or(0, |own| annotation_bits(&own.declared));
        let labels = constants::labels(&program);
        let constants = constants::values(&program, &classes, &labels);
        let mut terms: Table<FunctionId, Option<u32>> = program.functions.values().map(|_| None).collect();
        program.terms.iter().zip(0..).for_each(|(term, index)| terms[term.function] = Some(index));
        let texts = constants::Texts::new(&constants);
        let scenes = SceneTables::new(&program);
        Self {
            members: program.layers.values().map(positions).collect(),
            annotated: program.steps.values().map(annotated).collect(),
            shortcuts: Shortcuts::new(&program, &constants, &has_scope, &next_step, &scenes),
            scenes,
            kind_names: constants::KindNames::new(&texts),
            annotation_names: program
                .annotations
                .values()
                .map(|it| texts.get(program.name(it.name)))
                .collect(),
            next_step,
            constants,
            labels,
            has_scope,
            terms,
            program,
            classes,
            audiences,
            reflection,
        }
    }

    /// Its declared name, or `Trait#n`.
    pub fn entity_name(&self, entity: Entity) -> String {
        let Some(class) = self.program.classes.get(entity.class) else { return "nobody".into() };
        let name = self.program.name(class.name);
        if entity.number == 0 { name.into() } else { format!("{name}#{}", entity.number) }
    }

    #[inline]
    pub fn has_trait(&self, value: &Value, class: ClassId) -> bool {
        let has_it = |of| of == class || self.classes[of].traits.contains(&class);
        matches!(value, Value::Entity(entity) if has_it(entity.class))
    }

    /// The declared annotations that are written on a step.
    #[inline]
    pub fn declared_on(&self, step: StepId) -> &[(AnnotationId, Expr)] {
        self.program.steps[step].annotations.as_ref().map_or(&[], |annotations| &annotations.declared)
    }

    /// A constant has no span of its own.
    pub fn span_of(&self, expr: Expr, otherwise: Span) -> Span {
        match expr {
            Expr::Constant(_) => otherwise,
            Expr::Code(code) => self.program.codes[code].span,
        }
    }
}
