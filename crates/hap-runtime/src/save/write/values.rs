//! Writing values. What is shared in the story is shared in the save, so a save is no larger than its story.

use super::Writer;
use crate::value::{self, Case, Entity, GoalId, Line, Origin, Stretch, Text, Value};
use crate::vm::Environment;
use crate::world::Source;
use hap_ir::AnnotationId;
use hap_save::catalogue::Declared;
use hap_save::format::{self, GoalRef, NameRef, Shared};

impl Writer<'_> {
    pub(super) fn values(&mut self, values: &[Value]) -> Vec<format::Value> {
        values.iter().map(|value| self.value(value)).collect()
    }

    pub(super) fn value(&mut self, value: &Value) -> format::Value {
        use format::Value as Saved;
        let program = self.program;
        match value {
            Value::Nil => Saved::Nil,
            Value::Unset => Saved::Unset,
            Value::Bool(truth) => Saved::Bool(*truth),
            &Value::Number(number) if f64::from(number as i32).to_bits() == number.to_bits() => {
                Saved::Whole(number as i32)
            }
            Value::Number(number) => Saved::Number(*number),
            Value::Vector(vector) => match *vector.as_f32s() {
                [x, y, z] => Saved::Vector3([x, y, z]),
                ref parts => Saved::Vector2([parts[0], parts[1]]),
            },
            Value::Entity(entity) if !entity.id.is_some() => Saved::Nil,
            Value::Entity(entity) => Saved::Entity(self.symbols.class(entity.class), entity.number),
            Value::Trait(class) => Saved::Trait(self.symbols.class(*class)),
            Value::Function(id) => Saved::Function(self.symbols.declaration(Declared::Function(*id))),
            Value::Behaviour(name) => Saved::Behaviour(self.symbols.name(*name)),
            Value::Resource(index) => {
                Saved::Resource(self.symbols.name(program.resources[usize::from(*index)]))
            }
            Value::Goal(goal) if self.forest.goal(goal).is_none() => Saved::Nil,
            Value::Goal(goal) => Saved::Goal(self.goal_record(goal.id)),
            Value::Native(id) => {
                let native = program.natives[*id].clone();
                self.add_shared(Shared::Native { library: native.library, name: native.name })
            }
            Value::Text(text) => self.once(value, text, |this| this.text(text)),
            Value::List(list) => self.once(value, list, |this| Shared::List(this.values(list))),
            Value::Map(map) => self.once(value, map, |this| {
                Shared::Map(map.iter().map(|(key, value)| (this.value(key), this.value(value))).collect())
            }),
            Value::Record(record) => self.once(value, record, |this| {
                Shared::Record(this.symbols.record(record.kind), this.values(&record.fields))
            }),
            Value::Closure(closure) => self.once(value, closure, |this| Shared::Closure {
                function: this.symbols.declaration(Declared::Function(closure.function)),
                this: this.value(&Value::Entity(closure.this)),
                captures: this.values(&closure.captures),
            }),
            Value::Production(production) => self.once(value, production, |this| {
                let annotations =
                    this.annotations(production.annotations.iter().copied(), &production.values);
                Shared::Production(this.symbols.declaration(Declared::Production(production.id)), annotations)
            }),
        }
    }

    fn text(&mut self, text: &Text) -> Shared {
        if !text.has_lines() {
            return Shared::Text(text.to_string());
        }
        let stretches = text.stretches().as_slice().iter().map(|Stretch { bytes, origin }| format::Stretch {
            start: bytes.start as u32,
            end: bytes.end as u32,
            origin: self.origin(origin),
        });
        Shared::Lines(text.to_string(), stretches.collect())
    }

    fn origin(&mut self, origin: &Origin) -> format::TextOrigin {
        let mut part = |text: &value::Shared<Text>| self.value(&Value::Text(text.clone()));
        match origin {
            Origin::Line(Line { label, holes }) => format::TextOrigin::Line {
                id: label.id.clone(),
                tags: label.tags.clone(),
                holes: label.holes.iter().cloned().zip(holes.iter().map(part)).collect(),
            },
            Origin::Reworded(text, Case::Same) => format::TextOrigin::Reworded(part(text)),
            Origin::Reworded(text, Case::Lower) => format::TextOrigin::Lowered(part(text)),
            Origin::Reworded(text, Case::Upper) => format::TextOrigin::Uppered(part(text)),
        }
    }

    pub(super) fn senses(&mut self, entities: &[Entity]) -> format::Senses {
        let senses = &self.world.senses;
        let all = senses.all(entities.iter().copied().chain([Entity::NOBODY]));
        let answers = all.map(|(source, question, answer)| format::SenseAnswer {
            source: match source {
                Source::Asked(asker) => format::AnswerSource::Asked(self.value(&asker.into())),
                Source::Set(asker) => format::AnswerSource::Set(self.value(&asker.into())),
                Source::SetForEveryone => format::AnswerSource::SetForEveryone,
            },
            sense: self.symbols.name(question.sense),
            arguments: self.values(&question.arguments),
            value: self.value(&answer.value),
            since: answer.since,
        });
        format::Senses { answers: answers.collect(), has_news: senses.has_news }
    }

    fn once<T>(
        &mut self,
        value: &Value,
        held: &value::Shared<T>,
        write: impl FnOnce(&mut Self) -> Shared,
    ) -> format::Value {
        let address = (value::Shared::strong_count(held) > 1).then(|| value::Shared::as_ptr(held).addr());
        if let Some((saved, _)) = address.and_then(|address| self.written.get(&address)) {
            return *saved;
        }
        let shared = write(self);
        let saved = self.add_shared(shared);
        self.written.extend(address.map(|address| (address, (saved, value.clone()))));
        saved
    }

    fn add_shared(&mut self, shared: Shared) -> format::Value {
        self.shared.push(shared);
        format::Value::Shared(self.shared.len() as u32 - 1)
    }

    fn annotations(
        &mut self,
        ids: impl Iterator<Item = AnnotationId>,
        values: &[Value],
    ) -> Vec<(NameRef, format::Value)> {
        let names = ids.map(|id| self.program.annotations[id].name);
        names.zip(values).map(|(name, value)| (self.symbols.name(name), self.value(value))).collect()
    }

    /// Numbers a record, which is written later since records can lead round in a circle.
    pub(super) fn goal_record(&mut self, id: GoalId) -> GoalRef {
        self.goals.insert_full(id).0 as GoalRef
    }

    pub(super) fn goal_records(&mut self) -> Vec<format::GoalRecord> {
        let (program, forest) = (self.program, self.forest);
        let mut records = Vec::new();
        while let Some(id) = self.goals.get_index(records.len()) {
            let record = forest.record(*id);
            let annotations = record.step.and_then(|step| program.steps[step].annotations.as_deref());
            let declared =
                annotations.iter().flat_map(|annotations| &annotations.declared).map(|(id, _)| *id);
            records.push(format::GoalRecord {
                serial: record.serial(),
                name: self.symbols.name(record.name),
                args: self.value(&record.args),
                parent: self.value(&record.parent),
                annotations: self.annotations(declared, &record.annotations),
                priority: record.node.to_option().map_or(record.priority, |node| forest.node(node).priority),
                production: self.value(&record.production),
                started: record.started,
            });
        }
        records
    }
}
