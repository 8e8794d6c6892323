//! Reading values and goal records. Whatever the script no longer has becomes `nil`, or leaves its map.

mod lines;

use super::report::brief;
use super::{Reader, finite};
use crate::limits::Limits;
use crate::tree::{Builder, GoalRecord};
use crate::value::{self, Closure, Entity, GoalId, List, Production, Record, Value, Vector};
use hap_ir::{AnnotationId, ClassId, FunctionKind, RecordId, StepId};
use hap_save::LoadError;
use hap_save::catalogue::Declared;
use hap_save::format::{self, ClassRef, DeclarationRef, NameRef, Shared};
use hap_save::{Loaded, get, require};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// A library's state and a goal's arguments wrap values that are themselves within the limits.
const WRAPPING_DEPTH: usize = 8;
const WRAPPING_SIZE: usize = 16;

/// What it costs to give a value a slot that the save did not have for it.
const SLOT_WORK: usize = 8;

impl Reader<'_> {
    pub(super) fn read_values(&mut self) -> Loaded {
        for record in &self.save.goals {
            let value = self.add_goal_record(record)?;
            self.goals.push(value);
        }
        let (limits, defaults) = (*self.tree.machine.meter.limits(), Limits::default());
        for shared in &self.save.shared {
            let value = self.shared_value(shared)?;
            let measure = value.measure();
            if measure.depth as usize > limits.value_depth.max(defaults.value_depth) + WRAPPING_DEPTH {
                return Err(LoadError::TooLarge("value_depth"));
            }
            if measure.size as usize / WRAPPING_SIZE > limits.value_size.max(defaults.value_size) {
                return Err(LoadError::TooLarge("value_size"));
            }
            self.shared.push(value);
        }
        self.repair_shared()?;
        let mut steps = FxHashMap::default();
        for (index, saved) in self.save.goals.iter().enumerate() {
            let Value::Goal(goal) = self.goals[index].clone() else { continue };
            let annotations = self.annotations(&saved.annotations)?;
            let ids: Vec<AnnotationId> = annotations.iter().map(|(id, _)| *id).collect();
            let step = match steps.get(&ids) {
                Some(step) => *step,
                None => *steps.entry(ids.clone()).or_insert(self.step_declaring(&ids)?),
            };
            let [args, parent, production] =
                [saved.args, saved.parent, saved.production].map(|it| self.value(it));
            let mut builder = self.builder();
            let record = builder.record_mut(goal.id);
            (record.args, record.parent, record.production) = (args?, parent?, production?);
            self.annotate(goal.id, step, &annotations, |_, _| Value::Nil)?;
        }
        Ok(())
    }

    /// Its values are filled in later, as they may refer to it.
    fn add_goal_record(&mut self, saved: &format::GoalRecord) -> Loaded<Value> {
        let Some(&name) = self.symbols.names.callable(saved.name)?.first() else { return Ok(Value::Nil) };
        let mut record = GoalRecord::new(name);
        (record.priority, record.started) = (finite(saved.priority)?, saved.started);
        Ok(self.builder().add_record(record, saved.serial))
    }

    /// An ended goal needs its step only to name its annotations, so any step that has them will do.
    fn step_declaring(&mut self, wanted: &[AnnotationId]) -> Loaded<Option<StepId>> {
        if wanted.is_empty() {
            return Ok(None);
        }
        self.budget.spend(self.program.steps.len().saturating_mul(wanted.len()))?;
        let fits = self.program.steps.iter().filter_map(|(id, step)| {
            let declared = &step.annotations.as_ref()?.declared;
            let common = declared.iter().filter(|(annotation, _)| wanted.contains(annotation)).count();
            (common > 0).then_some(((common == declared.len(), common), id))
        });
        Ok(fits.max().map(|(_, step)| step))
    }

    /// Makes a record follow a step's annotations. `missing` gives those that it has no value for.
    pub(super) fn annotate(
        &mut self,
        record: GoalId,
        step: Option<StepId>,
        known: &[(AnnotationId, Value)],
        mut missing: impl FnMut(&mut Self, (AnnotationId, hap_ir::Expr)) -> Value,
    ) -> Loaded {
        self.builder().record_mut(record).step = step;
        let declared = step.map_or(&[][..], |step| self.tree.tables.declared_on(step));
        self.budget.spend(declared.len().saturating_mul(known.len() + SLOT_WORK))?;
        self.builder().record_mut(record).annotations = smallvec::smallvec![Value::Nil; declared.len()];
        for (index, annotation) in declared.iter().enumerate() {
            let value = match known.iter().find(|(id, _)| *id == annotation.0) {
                Some((_, value)) => value.clone(),
                None => missing(self, *annotation),
            };
            self.builder().record_mut(record).annotations[index] = value;
        }
        Ok(())
    }

    /// The records that no live goal has claimed can be freed once nothing refers to them.
    pub(super) fn end_other_records(&mut self) {
        for goal in &self.goals {
            if let Value::Goal(goal) = goal {
                Builder(&mut self.tree).end_if_unattached(goal.id);
            }
        }
    }

    pub(super) fn annotations(
        &mut self,
        saved: &[(NameRef, format::Value)],
    ) -> Loaded<Vec<(AnnotationId, Value)>> {
        let mut known = Vec::new();
        for &(name, value) in saved {
            if let Some(id) = self.symbols.annotation(name)? {
                known.push((id, self.value(value)?));
            }
        }
        Ok(known)
    }

    pub(super) fn unless_missing(&mut self, saved: format::Value) -> Loaded<Option<Value>> {
        Ok(Some(self.value(saved)?).filter(|value| !value.is_nil() || matches!(saved, format::Value::Nil)))
    }

    pub(super) fn values(&mut self, saved: &[format::Value]) -> Loaded<Vec<Value>> {
        saved.iter().map(|value| self.value(*value)).collect()
    }

    /// The saved values at these indices, with `Unset` where there is no index.
    pub(super) fn rearranged(
        &mut self,
        saved: &[format::Value],
        indices: &[Option<usize>],
    ) -> Loaded<Vec<Value>> {
        self.budget.spend(SLOT_WORK * indices.len().saturating_sub(saved.len()))?;
        let at = |index: &Option<usize>| saved.get((*index)?).copied();
        indices.iter().map(|index| at(index).map_or(Ok(Value::Unset), |value| self.value(value))).collect()
    }

    pub(super) fn value(&mut self, saved: format::Value) -> Loaded<Value> {
        use format::Value as Saved;
        Ok(match saved {
            Saved::Nil | Saved::Unset | Saved::Starting => Value::Nil,
            Saved::Bool(truth) => Value::Bool(truth),
            Saved::Whole(number) => Value::Number(number.into()),
            Saved::Number(number) => Value::Number(finite(number)?),
            Saved::Vector2(parts) => vector(&parts.map(f64::from))?,
            Saved::Vector3(parts) => vector(&parts.map(f64::from))?,
            Saved::Shared(index) => get(&self.shared, index)?.clone(),
            Saved::Goal(index) => match get(&self.goals, index)?.clone() {
                Value::Nil => self.lost("goal", self.save.goals[index as usize].name),
                goal => goal,
            },
            Saved::Entity(class, number) => match self.class(class)? {
                Some(class) => Value::Entity(self.entity(class, number)?),
                None => Value::Nil,
            },
            Saved::Trait(class) => {
                require(
                    !get(&self.save.symbols.classes, class)?.is_declared,
                    "an entity is used as a trait",
                )?;
                self.class(class)?.map_or(Value::Nil, Value::Trait)
            }
            Saved::Function(function) => {
                match self.symbols.value_declaration(function)?.map(|found| found.declared) {
                    Some(Declared::Function(id)) => Value::Function(id),
                    _ => self.lost_declaration(function),
                }
            }
            Saved::Behaviour(name) => match self.symbols.names.callable(name)?.first() {
                Some(&name) => Value::Behaviour(name),
                None => self.lost("goal or act", name),
            },
            Saved::Resource(name) => match self.symbols.resource(name)? {
                Some(index) => Value::Resource(index as u8),
                None => self.lost("resource", name),
            },
        })
    }

    fn class(&mut self, class: ClassRef) -> Loaded<Option<ClassId>> {
        let found = *get(&self.symbols.classes, class)?;
        if found.is_none() {
            let class = &self.save.symbols.classes[class as usize];
            self.lost(if class.is_declared { "entity" } else { "trait" }, class.name);
        }
        Ok(found)
    }

    fn entity(&self, class: ClassId, number: u32) -> Loaded<Entity> {
        let declared = self.tree.tables.classes[class].declared;
        require(declared.is_some() == (number == 0), "an entity has the wrong number")?;
        let destroyed_or_declared = || Entity::identified_by(self.tree.tables, class, number);
        Ok(self.created.get(&(class, number)).copied().unwrap_or_else(destroyed_or_declared))
    }

    fn lost(&mut self, what: &str, name: NameRef) -> Value {
        self.report.dropped(
            None,
            format!("the {what} `{}` is gone from the values that held it", self.spelling(name)),
        );
        Value::Nil
    }

    fn lost_declaration(&mut self, declaration: DeclarationRef) -> Value {
        let head = brief(&self.save.symbols.declarations[declaration as usize].outline.head);
        self.report.dropped(None, format!("`{head}` is gone from the values that held it"));
        Value::Nil
    }

    pub(super) fn shared_value(&mut self, saved: &Shared) -> Loaded<Value> {
        Ok(match saved {
            Shared::Text(text) => Value::text(text),
            Shared::Lines(text, stretches) => lines::read(text, stretches, &self.shared)?.into(),
            Shared::List(items) => Value::list(self.values(items)?),
            Shared::Map(entries) => {
                let read = |&(key, value)| Ok(self.unless_missing(key)?.zip(self.unless_missing(value)?));
                let kept = entries.iter().map(read).filter_map(Result::transpose);
                let entries: Vec<(Value, Value)> = kept.collect::<Loaded<_>>()?;
                self.afford_keys(entries.iter().map(|(key, _)| key))?;
                Value::map(entries)
            }
            Shared::Record(kind, fields) => match get(&self.symbols.records, *kind)? {
                Some(found) => self.record(
                    found.id,
                    &found.fields.clone(),
                    &self.save.symbols.records[*kind as usize].fields,
                    fields,
                )?,
                None => self.lost("record", self.save.symbols.records[*kind as usize].name),
            },
            Shared::Native { library, name } => {
                self.budget.spend(self.program.natives.len())?;
                let mut natives = self.program.natives.iter();
                let found = natives.find(|(_, native)| native.library == *library && native.name == *name);
                found.map(|(id, _)| Value::Native(id)).unwrap_or_else(|| {
                    let message = format!(
                        "the script no longer uses `{}`, so it is gone from the values that held it",
                        brief(name)
                    );
                    self.report.dropped(None, message);
                    Value::Nil
                })
            }
            Shared::Closure { function, this, captures } => self.closure(*function, *this, captures)?,
            Shared::Production(production, annotations) => {
                match self.symbols.value_declaration(*production)?.map(|found| found.declared) {
                    Some(Declared::Production(id)) => {
                        let (annotations, values) = self.annotations(annotations)?.into_iter().unzip();
                        Value::Production(value::Shared::new(Production {
                            id,
                            annotations,
                            values: List::new(values),
                        }))
                    }
                    _ => self.lost_declaration(*production),
                }
            }
        })
    }

    /// Pays for hashing these keys, and for comparing those whose hashes are equal.
    pub(super) fn afford_keys<'v>(&mut self, keys: impl Iterator<Item = &'v Value>) -> Loaded {
        let mut alike = FxHashMap::<u64, usize>::default();
        for (key, size) in keys.map(|key| (key, key.measure().size as usize)).filter(|(_, size)| *size > 0) {
            self.budget.spend(size)?;
            let earlier = alike.entry(FxBuildHasher.hash_one(key)).or_default();
            *earlier += 1;
            self.budget.spend(size.saturating_mul(*earlier))?;
        }
        Ok(())
    }

    /// `indices` has the saved index of each field. An added one takes its default, or else `nil`.
    fn record(
        &mut self,
        kind: RecordId,
        indices: &[Option<usize>],
        names: &[NameRef],
        saved: &[format::Value],
    ) -> Loaded<Value> {
        let record = &self.program.records[kind];
        require(names.len() == saved.len(), "a record does not fit its type")?;
        if indices.iter().copied().eq((0..saved.len()).map(Some)) {
            return Ok(Value::Record(value::Shared::new(Record {
                kind,
                fields: List::new(self.values(saved)?),
            })));
        }
        self.budget.spend(names.len().saturating_mul(indices.len()))?;
        for (_, name) in names.iter().enumerate().filter(|(at, _)| !indices.contains(&Some(*at))) {
            let (owner, field) = (self.program.name(record.name), self.spelling(*name));
            self.report.dropped(None, format!("the field `{field}` of `{owner}` is gone"));
        }
        let mut fields = self.rearranged(saved, indices)?;
        let parameters = &self.program.functions[record.constructor].parameters;
        fields
            .iter_mut()
            .zip(parameters)
            .filter(|(_, it)| !it.has_default)
            .for_each(|(field, _)| clear_unset(field));
        let constructor = Value::Function(record.constructor);
        if let Ok(built) =
            self.tree.purely(|tree| tree.vm().call_value(&constructor, Entity::NOBODY, &fields))
        {
            return Ok(built);
        }
        let owner = self.program.name(record.name);
        self.report.dropped(
            None,
            format!("a default of `{owner}` cannot be worked out, so its new fields are `nil`"),
        );
        fields.iter_mut().for_each(clear_unset);
        Ok(Value::Record(value::Shared::new(Record { kind, fields: List::new(fields) })))
    }

    fn closure(
        &mut self,
        function: DeclarationRef,
        this: format::Value,
        saved: &[format::Value],
    ) -> Loaded<Value> {
        let found =
            self.symbols.value_declaration(function)?.filter(|found| found.slots.iter().all(Option::is_some));
        let Some((Declared::Function(id), found)) = found.map(|found| (found.declared, found)) else {
            return Ok(self.lost_declaration(function));
        };
        let code = &self.program.functions[id];
        if found.is_edited && code.kind != FunctionKind::Plain {
            let was = brief(&self.save.symbols.declarations[function as usize].outline.head);
            let message = format!(
                "`{was}` is now `{}` in the values that hold it",
                brief(self.program.source(code.span))
            );
            self.report.changed(None, message, Some(code.span));
        }
        let this = if let Value::Entity(entity) = self.value(this)? { entity } else { Entity::NOBODY };
        let mut captures = self.rearranged(saved, &found.slots)?;
        captures.iter_mut().for_each(clear_unset);
        Ok(Value::Closure(value::Shared::new(Closure { function: id, this, captures: List::new(captures) })))
    }
}

pub(super) fn clear_unset(value: &mut Value) {
    if value.is_nil() {
        *value = Value::Nil;
    }
}

fn vector(parts: &[f64]) -> Loaded<Value> {
    Vector::new(parts).map(Value::Vector).ok_or(LoadError::Damaged("a number is not finite"))
}
