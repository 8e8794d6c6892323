//! Values as text.

use super::{Environment, Machine, Vm};
use crate::error::Outcome;
use crate::link::Tables;
use crate::trace::Call;
use crate::value::{Draft, Entity, Line, Measure, Origin, Record, Shared, Text, Value, write_number};
use hap_ir::{FunctionKind, LineId, NameId, TemplateId, TemplatePart};
use std::fmt::Write;

/// How much of one value a trace or a message quotes, in bytes.
const QUOTED_LENGTH: usize = 200;

/// In bytes.
const SHORT_TEXT: usize = 256;

/// Turns values into text for traces, messages and hosts. It changes nothing, and counts no work.
#[derive(Clone, Copy)]
pub(crate) struct Printer<'p> {
    tables: &'p Tables,
    machine: &'p Machine,
    environment: &'p dyn Environment,
}

struct Writer<'w> {
    printer: Printer<'w>,
    out: &'w mut Draft,
    /// Writing stops soon after `out` is this long.
    room: usize,
    quote_texts: bool,
    /// Inside an entity's name or a goal's arguments, which could otherwise lead round in a circle.
    brief: bool,
    /// The entities whose names were read.
    named: Vec<Entity>,
}

impl<'p> Printer<'p> {
    pub fn new(tables: &'p Tables, machine: &'p Machine, environment: &'p dyn Environment) -> Self {
        Self { tables, machine, environment }
    }

    /// As `print` would show it.
    pub fn plain(self, value: &Value) -> String {
        self.cut_to(self.max_bytes(), value, false)
    }

    /// With its texts in quotes, and cut short.
    pub fn quoted(self, value: &Value) -> String {
        self.cut_to(QUOTED_LENGTH, value, true)
    }

    pub fn call(self, name: NameId, arguments: &[Value]) -> Call {
        let arguments = arguments.iter().map(|argument| self.quoted(argument)).collect();
        Call { name: self.tables.program.name(name).into(), arguments }
    }

    pub fn event(self, event: &Record) -> Call {
        self.call(self.tables.program.records[event.kind].name, &event.fields)
    }

    fn max_bytes(self) -> usize {
        self.machine.meter.limits().value_size.saturating_mul(16)
    }

    fn cut_to(self, room: usize, value: &Value, quote_texts: bool) -> String {
        let mut draft = Draft::new();
        self.write(&mut draft, room, value, quote_texts);
        let mut out = String::from(draft.as_str());
        if out.len() > room {
            out.truncate(out.floor_char_boundary(room));
            out.push('…');
        }
        out
    }

    /// Returns the entities whose names it read.
    fn write(self, out: &mut Draft, room: usize, value: &Value, quote_texts: bool) -> Vec<Entity> {
        let mut writer = Writer { printer: self, out, room, quote_texts, brief: false, named: Vec::new() };
        writer.write(value);
        writer.named
    }
}

impl Vm<'_> {
    /// A value as `print` would show it, with its lines.
    pub fn as_shown(&mut self, value: &Value) -> Outcome<Shared<Text>> {
        if let Value::Text(text) = value {
            self.spend_allocating(1 + (text.len() + text.stretches().weight()) as u64 / 8)?;
            return Ok(text.clone());
        }
        let mut draft = Draft::new();
        self.write_value(&mut draft, value)?;
        Ok(draft.finish())
    }

    /// A text literal, with these values in its holes.
    #[inline(never)]
    pub(super) fn fill_template(&mut self, template: TemplateId, holes: &[Value]) -> Outcome<Shared<Text>> {
        let parts = &self.program().templates[template].parts;
        let mut draft = Draft::new();
        let mut work = 0;
        for part in parts {
            match part {
                TemplatePart::Text(fixed) => draft.push_str(fixed),
                TemplatePart::Hole(hole) => {
                    work += self.write_on_credit(&mut draft, &holes[usize::from(*hole)])?
                }
            }
        }
        self.finish_text(draft, work)
    }

    /// The same for a line, which keeps what each hole shows.
    pub(super) fn make_line(&mut self, line: LineId, values: &[Value]) -> Outcome<Text> {
        let label = self.tables.labels[line].clone();
        let mut holes = Vec::with_capacity(label.holes.len());
        for value in &values[..label.holes.len()] {
            let text = self.as_shown(value)?;
            holes.push(if text.stretches().fit_in_a_hole() {
                text
            } else {
                Shared::new(Text::new(text.to_string()))
            });
        }
        let mut words = String::new();
        for part in &self.program().templates[self.program().lines[line].template].parts {
            words.push_str(match part {
                TemplatePart::Text(fixed) => fixed,
                TemplatePart::Hole(hole) => &holes[usize::from(*hole)],
            });
            self.machine.meter.allow_size(Measure::of_text(words.len()).size as usize)?;
        }
        Ok(Text::made_by(Origin::Line(Line { label, holes: holes.into() }), words))
    }

    /// Adds a value to a text, and returns the work that is owed for that. Only a number or a short text is left unpaid.
    #[inline(always)]
    pub fn write_on_credit(&mut self, out: &mut Draft, value: &Value) -> Outcome<u64> {
        let start = out.len();
        match value {
            Value::Text(text) if text.len() <= SHORT_TEXT && !text.has_lines() => out.push_str(text),
            Value::Number(number) => write_number(out, *number),
            _ => return self.write_value(out, value).map(|()| 0),
        }
        Ok(1 + (out.len() - start) as u64 / 8)
    }

    /// Pays what is owed for a text, and checks its size.
    #[inline(always)]
    pub fn pay_for_text(&mut self, draft: &Draft, work: u64) -> Outcome<()> {
        self.spend_allocating(work)?;
        self.machine.meter.allow_size(Measure::of_text(draft.len()).size as usize)
    }

    /// The same for a text that is complete.
    #[inline(always)]
    pub fn finish_text(&mut self, draft: Draft, work: u64) -> Outcome<Shared<Text>> {
        self.pay_for_text(&draft, work).map(|()| draft.finish())
    }

    /// Adds a value to a text for a script, so the work is counted and the names that it reads are watched.
    #[inline(never)]
    fn write_value(&mut self, out: &mut Draft, value: &Value) -> Outcome<()> {
        let (start, weight) = (out.len(), out.weight());
        match value {
            Value::Text(text) => out.push_text(text),
            Value::Number(number) => write_number(out, *number),
            _ => self.write_with_names(out, value)?,
        }
        self.spend_allocating(1 + (out.len() - start + out.weight() - weight) as u64 / 8)?;
        self.machine.meter.allow_size(Measure::of_text(out.len()).size as usize)
    }

    #[inline(never)]
    fn write_with_names(&mut self, out: &mut Draft, value: &Value) -> Outcome<()> {
        let (start, printer) = (out.len(), self.printer());
        for entity in printer.write(out, printer.max_bytes().saturating_add(16), value, false) {
            let Some(slot) = self.tables.classes[entity.class].name_slot else { continue };
            self.machine.watches.note_field_read(entity.id, slot);
            if matches!(self.machine.world.fields(entity.id)[slot], Value::Unset)
                && !self.machine.initializing.contains(&(entity.id, slot))
            {
                self.initialize_field(entity, slot)?;
                out.truncate(start);
                return self.write_with_names(out, value);
            }
        }
        Ok(())
    }
}

impl Writer<'_> {
    fn write(&mut self, value: &Value) {
        let program = &self.printer.tables.program;
        match value {
            Value::Nil | Value::Unset => self.out.push_str("nil"),
            Value::Bool(truth) => self.out.push_str(if *truth { "true" } else { "false" }),
            Value::Number(number) => write_number(self.out, *number),
            Value::Text(text) if self.quote_texts => {
                let _ = write!(self.out, "\"{}\"", &text[..text.floor_char_boundary(self.room)]);
            }
            Value::Text(text) => self.out.push_text(text),
            Value::Vector(vector) => _ = write!(self.out, "{vector}"),
            Value::List(items) => self.series("[", items.iter(), "]", Self::write),
            Value::Map(map) if map.is_empty() => self.out.push_str("[:]"),
            Value::Map(map) => self.series("[", map.iter(), "]", |writer, (key, value)| {
                writer.write(key);
                writer.out.push_str(": ");
                writer.write(value);
            }),
            Value::Record(record) => {
                self.out.push_str(program.name(program.records[record.kind].name));
                self.series("(", record.fields.iter(), ")", Self::write);
            }
            Value::Entity(entity) => self.entity(*entity),
            Value::Trait(class) => self.out.push_str(program.name(program.classes[*class].name)),
            Value::Function(function) => self.function(&program.functions[*function]),
            Value::Closure(closure) => self.function(&program.functions[closure.function]),
            Value::Native(native) => self.out.push_str(&program.natives[*native].name),
            Value::Behaviour(name) => self.out.push_str(program.name(*name)),
            Value::Resource(index) => self.out.push_str(program.name(program.resources[usize::from(*index)])),
            Value::Goal(goal) => {
                let Some(record) = self.printer.environment.goal(goal) else {
                    return self.out.push_str("goal");
                };
                self.out.push_str(program.name(record.name));
                if let (false, Value::List(args)) = (self.brief, record.arguments) {
                    self.briefly(|writer| writer.series("(", args.iter(), ")", Self::write));
                }
            }
            Value::Production(production) => {
                let production = &program.productions[production.id];
                self.out.push_str(program.name(production.label.unwrap_or(production.goal)));
            }
        }
    }

    fn function(&mut self, function: &hap_ir::Function) {
        let program = &self.printer.tables.program;
        self.out.push_str(if function.kind == FunctionKind::Plain {
            program.name(function.name)
        } else {
            "function"
        });
    }

    fn entity(&mut self, entity: Entity) {
        let slot = self
            .printer
            .machine
            .world
            .is_alive(entity)
            .then(|| self.printer.tables.classes[entity.class].name_slot)
            .flatten();
        let name = slot.map(|slot| &self.printer.machine.world.fields(entity.id)[slot]);
        self.named.extend(name.map(|_| entity));
        match name {
            Some(Value::Text(text)) => self.out.push_text(text),
            Some(name) if !name.is_nil() && !self.brief => self.briefly(|writer| writer.write(name)),
            _ => self.out.push_str(&self.printer.tables.entity_name(entity)),
        }
    }

    fn briefly(&mut self, write: impl FnOnce(&mut Self)) {
        self.brief = true;
        write(self);
        self.brief = false;
    }

    fn series<T>(
        &mut self,
        open: &str,
        items: impl Iterator<Item = T>,
        close: &str,
        write: impl Fn(&mut Self, T),
    ) {
        self.out.push_str(open);
        for (index, item) in items.enumerate() {
            if self.out.len() > self.room {
                return;
            }
            if index > 0 {
                self.out.push_str(", ");
            }
            write(self, item);
        }
        self.out.push_str(close);
    }
}
