//! A program's constants, as values.

use super::LinkedClass;
use crate::value::{Entity, Label, Line, Origin, Text, Value};
use hap_ir::{ClassId, Constant, ConstantId, LineId, Program, Table, TemplatePart};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The program's plain texts. Scripts compare what the runtime gives them with these, which is quickest if they are shared.
pub(super) struct Texts<'c>(FxHashMap<&'c str, &'c Value>);

impl<'c> Texts<'c> {
    pub fn new(constants: &'c Table<ConstantId, Value>) -> Self {
        let plain = |value: &'c Value| match value {
            Value::Text(text) if !text.has_lines() => Some((text.as_str(), value)),
            _ => None,
        };
        Self(constants.values().filter_map(plain).collect())
    }

    pub fn get(&self, text: &str) -> Value {
        self.0.get(text).map_or_else(|| Value::text(text), |constant| (*constant).clone())
    }
}

/// The results of `kind_of`, made once.
pub(crate) struct KindNames([Value; Value::KINDS.len()]);

impl KindNames {
    pub(super) fn new(texts: &Texts) -> Self {
        Self(Value::KINDS.map(|kind| texts.get(kind)))
    }

    #[inline]
    pub fn of(&self, value: &Value) -> &Value {
        &self.0[value.kind_index()]
    }
}

pub(super) fn labels(program: &Program) -> Table<LineId, Arc<Label>> {
    let label = |line: &hap_ir::Line| Label {
        id: line.id.clone(),
        tags: line.tags.clone(),
        holes: line.holes.clone(),
    };
    program.lines.values().map(label).map(Arc::new).collect()
}

pub(super) fn values(
    program: &Program,
    classes: &Table<ClassId, LinkedClass>,
    labels: &Table<LineId, Arc<Label>>,
) -> Table<ConstantId, Value> {
    let mut values = Table::<ConstantId, Value>::default();
    // Equal texts share their bytes, so that comparing them is usually comparing two addresses.
    let mut texts = FxHashSet::<Value>::default();
    for constant in program.constants.values() {
        let value = match constant {
            Constant::Nil => Value::Nil,
            Constant::Bool(truth) => Value::Bool(*truth),
            Constant::Number(number) => Value::Number(*number),
            Constant::Text(text) => {
                let text = Value::text(text);
                texts.get(&text).cloned().unwrap_or_else(|| {
                    texts.insert(text.clone());
                    text
                })
            }
            Constant::Line(id) => {
                let parts = program.templates[program.lines[*id].template].parts.iter();
                let words =
                    parts.map(|part| if let TemplatePart::Text(text) = part { text.as_str() } else { "" });
                let line = Line { label: labels[*id].clone(), holes: Box::default() };
                Text::made_by(Origin::Line(line), words.collect()).into()
            }
            Constant::List(items) => Value::list(items.iter().map(|item| values[*item].clone())),
            Constant::Entity(class) => {
                Value::Entity(Entity { id: classes[*class].declared, class: *class, number: 0 })
            }
            Constant::Trait(class) => Value::Trait(*class),
            Constant::Function(function) => Value::Function(*function),
            Constant::Native(native) => Value::Native(*native),
            Constant::Behaviour(name) => Value::Behaviour(*name),
            Constant::Resource(index) => Value::Resource(*index),
        };
        values.push(value);
    }
    values
}
