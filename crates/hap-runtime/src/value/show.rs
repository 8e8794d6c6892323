//! Values as text.

use super::{Entity, Value, show_number};
use crate::error::Outcome;
use crate::link::Linked;
use crate::state::{Run, State};
use hap_ir::FunctionKind;
use std::fmt::Write;

/// How much of one value a trace or a message quotes, in bytes.
const QUOTED_LENGTH: usize = 200;

struct Writer<'w> {
    state: &'w State,
    linked: &'w Linked,
    out: &'w mut String,
    /// Writing stops soon after `out` is this long.
    room: usize,
    quote_texts: bool,
    /// Inside an entity's name or a goal's arguments, which could otherwise lead round in a circle.
    brief: bool,
    /// The entities whose names were read.
    named: Vec<Entity>,
}

impl State {
    /// As `print` would show it, or if `quoted`, as a trace does.
    pub fn show(&self, linked: &Linked, value: &Value, quoted: bool) -> String {
        let mut out = String::new();
        let room = if quoted { QUOTED_LENGTH } else { self.limits().value_size.saturating_mul(16) };
        Writer {
            state: self,
            linked,
            out: &mut out,
            room,
            quote_texts: quoted,
            brief: false,
            named: Vec::new(),
        }
        .write(value);
        if out.len() > room {
            out.truncate(out.floor_char_boundary(room));
            out.push('…');
        }
        out
    }
}

impl Run<'_> {
    /// Adds a value to a text for a script, so the work is counted and the names that it reads are watched.
    pub fn write_value(&mut self, out: &mut String, value: &Value) -> Outcome<()> {
        let (start, room) = (out.len(), self.state.limits().value_size.saturating_mul(16).saturating_add(16));
        let (state, linked) = (&*self.state, self.linked);
        let mut writer =
            Writer { state, linked, out, room, quote_texts: false, brief: false, named: Vec::new() };
        writer.write(value);
        for entity in writer.named {
            let Some(slot) = linked.classes[entity.class].name_slot else { continue };
            self.note_field_read(entity.id, slot);
            if matches!(self.state.entities[entity.id].fields[slot], Value::Unset)
                && !self.starting.contains(&(entity.id, slot))
            {
                self.start_field(entity, slot)?;
                out.truncate(start);
                return self.write_value(out, value);
            }
        }
        self.spend_making(1 + (out.len() - start) as u64 / 8)?;
        self.allow_size(super::Measure::of_text(out.len()).size as usize)
    }

    pub fn shown(&self, value: &Value) -> String {
        self.state.show(self.linked, value, false)
    }

    pub fn quoted(&self, value: &Value) -> String {
        self.state.show(self.linked, value, true)
    }
}

impl Writer<'_> {
    fn write(&mut self, value: &Value) {
        let program = &self.linked.program;
        match value {
            Value::Nil | Value::Unset => self.out.push_str("nil"),
            Value::Bool(truth) => self.out.push_str(if *truth { "true" } else { "false" }),
            Value::Number(number) => self.out.push_str(&show_number(*number)),
            Value::Text(text) if self.quote_texts => {
                let _ = write!(self.out, "\"{}\"", &text[..text.floor_char_boundary(self.room)]);
            }
            Value::Text(text) => self.out.push_str(text),
            Value::List(items) => self.series('[', items.iter(), ']', Self::write),
            Value::Map(map) if map.is_empty() => self.out.push_str("[:]"),
            Value::Map(map) => self.series('[', map.iter(), ']', |writer, (key, value)| {
                writer.write(key);
                writer.out.push_str(": ");
                writer.write(value);
            }),
            Value::Record(record) => {
                self.out.push_str(program.name(program.records[record.kind].name));
                self.series('(', record.fields.iter(), ')', Self::write);
            }
            Value::Entity(entity) => self.entity(*entity),
            Value::Trait(class) => self.out.push_str(program.name(program.classes[*class].name)),
            Value::Function(function) => self.function(&program.functions[*function]),
            Value::Closure(closure) => self.function(&program.functions[closure.function]),
            Value::Native(native) => self.out.push_str(&program.natives[*native].name),
            Value::Behaviour(name) => self.out.push_str(program.name(*name)),
            Value::Resource(index) => self.out.push_str(program.name(program.resources[usize::from(*index)])),
            Value::Goal(goal) => {
                let Some(record) = self.state.goal(goal) else { return self.out.push_str("goal") };
                self.out.push_str(program.name(record.name));
                if let (false, Value::List(args)) = (self.brief, &record.args) {
                    self.briefly(|writer| writer.series('(', args.iter(), ')', Self::write));
                }
            }
            Value::Production(production) => {
                let production = &program.productions[production.id];
                self.out.push_str(program.name(production.label.unwrap_or(production.goal)));
            }
        }
    }

    fn function(&mut self, function: &hap_ir::Function) {
        let program = &self.linked.program;
        self.out.push_str(if function.kind == FunctionKind::Plain {
            program.name(function.name)
        } else {
            "function"
        });
    }

    fn entity(&mut self, entity: Entity) {
        let slot = self.state.is_alive(entity).then(|| self.linked.classes[entity.class].name_slot).flatten();
        let name = slot.map(|slot| &self.state.entities[entity.id].fields[slot]);
        self.named.extend(name.map(|_| entity));
        match name {
            Some(Value::Text(text)) => self.out.push_str(text),
            Some(name) if !name.is_nil() && !self.brief => self.briefly(|writer| writer.write(name)),
            _ => self.out.push_str(&self.linked.entity_name(entity)),
        }
    }

    fn briefly(&mut self, write: impl FnOnce(&mut Self)) {
        self.brief = true;
        write(self);
        self.brief = false;
    }

    fn series<T>(
        &mut self,
        open: char,
        items: impl Iterator<Item = T>,
        close: char,
        write: impl Fn(&mut Self, T),
    ) {
        self.out.push(open);
        for (index, item) in items.enumerate() {
            if self.out.len() > self.room {
                return;
            }
            if index > 0 {
                self.out.push_str(", ");
            }
            write(self, item);
        }
        self.out.push(close);
    }
}
