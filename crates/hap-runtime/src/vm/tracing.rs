//! Trace records of what running code does.

use super::{Printer, Vm};
use crate::trace::{Change, Enclosing, Reading, TraceEvent, TraceId, link};
use crate::value::{Shared, Text, Value};
use crate::watches::Watches;
use hap_ir::Span;

/// How far up the call stack a call in the story's own files is looked for.
const MAX_CALLS_SEARCHED: usize = 32;

impl Vm<'_> {
    pub fn printer(&self) -> Printer<'_> {
        Printer::new(self.tables, self.machine, self.environment)
    }

    /// Records something that the running code does, if the story is traced.
    #[inline]
    pub fn trace(&mut self, event: impl FnOnce(&mut Self) -> TraceEvent) -> TraceId {
        if !self.machine.tracer.is_on() {
            return 0;
        }
        let (cause, event) = (self.enclosing_record(), event(self));
        let span = self.location_in_story();
        self.machine.record(self.tables, cause, span, event)
    }

    /// A line of the story is recorded even if nothing else is.
    pub(super) fn print(&mut self, text: Shared<Text>) {
        let speaker = self.machine.agent().is_some().then(|| self.machine.me());
        let event = TraceEvent::Print { text, speaker };
        if self.machine.tracer.is_on() {
            self.trace(|_| event);
        } else {
            self.machine.tracer.add(self.machine.world.tick(), None, 0, None, event);
        }
    }

    /// Notes the value of a part of the running clause, with the feelings that it was worked out from.
    #[cold]
    pub(super) fn note_part(&mut self, span: Span, value: &Value) {
        let readings = self.machine.tracer.take_readings();
        let object = |toward: &Value| match toward {
            Value::Nil => None,
            Value::Entity(entity) => Some(self.tables.entity_name(*entity)),
            other => Some(self.printer().plain(other)),
        };
        let readings = readings.into_iter().map(|(agent, name, toward, level)| Reading {
            agent: self.tables.entity_name(agent),
            name: self.printer().plain(&name),
            toward: object(&toward),
            level,
        });
        let (readings, value): (Vec<_>, _) = (readings.collect(), self.printer().quoted(value));
        self.machine.tracer.note_value(span, &value, &readings);
    }

    /// Wakes the readers of something that the running code has assigned to. In a traced story they remember the
    /// assignment, so that the trace can lead from one agent's reaction to what another did.
    #[inline]
    pub(super) fn notify_of_assignment(&mut self, notify: impl FnOnce(&mut Watches)) {
        if !self.machine.tracer.is_on() {
            return notify(&mut self.machine.watches);
        }
        std::hint::cold_path();
        let assignment = self
            .location_in_story()
            .map(|span| Change { span, within: link(self.existing_enclosing_record()) });
        self.machine.watches.because_of(assignment, notify);
    }

    /// Where the running code is: the nearest call in the story's own files, if a library is doing its work.
    fn location_in_story(&self) -> Option<Span> {
        let (program, machine) = (self.program(), &*self.machine);
        let innermost = machine.op.filter(|_| machine.nested_runs > 0)?;
        let ops =
            std::iter::once(innermost).chain(machine.call_stack.iter().rev().map(|caller| caller.pc - 1));
        let mut spans = ops.map(|op| program.op_spans[op as usize]).take(MAX_CALLS_SEARCHED);
        spans.find(|span| !program.files[span.file].built_in).or(Some(program.op_spans[innermost as usize]))
    }

    /// The record that the running code happens within. For a generator that has none yet, it is that of its event.
    pub fn existing_enclosing_record(&self) -> TraceId {
        match self.machine.tracer.enclosing() {
            Enclosing::Thread => self.environment.enclosing_record(),
            Enclosing::Record(record) | Enclosing::Generator { cause: record, .. } => *record,
        }
    }

    /// The same, but such a generator is given its record now.
    fn enclosing_record(&mut self) -> TraceId {
        let Enclosing::Generator { trigger, event, cause } = self.machine.tracer.enclosing().clone() else {
            return self.existing_enclosing_record();
        };
        let event =
            TraceEvent::GeneratorRan { trigger, event: event.map(|event| self.printer().event(&event)) };
        let record =
            self.machine.record(self.tables, cause, Some(self.program().triggers[trigger].span), event);
        self.machine.tracer.enter(|| Enclosing::Record(record));
        record
    }
}
