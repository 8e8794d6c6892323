//! The natives behind `reflect`.

use super::{Context, Library, Native};
use crate::error::Outcome;
use crate::link::event_named;
use crate::trace::TraceEvent;
use crate::value::Value;
use crate::vm::{GoalRequest, Reflect};
use hap_ir::Signature;

pub(super) const REFLECT: Library =
    Library { name: "reflect", natives: NATIVES, start_turn: None, restore: None };

#[rustfmt::skip]
const NATIVES: &[Native] = &[
    Native { signature: Signature::pure("_this_goal", &[], ""), function: |cx, _| cx.vm.reflect(Reflect::ThisGoal) },
    Native { signature: Signature::pure("_goals", &[], ""), function: |cx, _| cx.vm.reflect(Reflect::GoalsOf(cx.this)) },
    Native { signature: Signature::pure("_applicable", &["goal"], ""), function: |cx, args| cx.vm.reflect(Reflect::Applicable(&args[0])) },
    Native { signature: Signature::pure("_team_of", &["goal"], ""), function: |cx, args| cx.vm.reflect(Reflect::TeamOf(&args[0])) },
    Native { signature: Signature::pure("_is_resuming", &["goal"], ""), function: |cx, args| cx.vm.reflect(Reflect::IsResuming(&args[0])) },
    Native { signature: Signature::pure("_settled_annotation", &["goal", "name"], ""), function: settled_annotation },
    Native { signature: Signature::pure("_has_generators", &["kind"], ""), function: has_generators },
    Native { signature: Signature::impure("_succeed_goal", &["goal"], ""), function: |cx, args| ask(cx, args, GoalRequest::Succeed) },
    Native { signature: Signature::impure("_fail_goal", &["goal"], ""), function: |cx, args| ask(cx, args, GoalRequest::Fail) },
    Native { signature: Signature::impure("_suspend_goal", &["goal"], ""), function: |cx, args| ask(cx, args, GoalRequest::Suspend) },
    Native { signature: Signature::impure("_resume_goal", &["goal"], ""), function: |cx, args| ask(cx, args, GoalRequest::Resume) },
    Native { signature: Signature::impure("_run_generators", &["event"], ""), function: |cx, args| cx.run_generators(&args[0]).map(|()| Value::Nil) },
    Native { signature: Signature::impure("_report", &["name", "level", "toward", "cause"], ""), function: report },
    Native { signature: Signature::impure("_give_reason", &["text", "production"], ""), function: give_reason },
    Native { signature: Signature::impure("_retell", &["text", "events"], ""), function: retell },
    Native { signature: Signature::impure("_foretell", &["item"], ""), function: foretell },
];

fn ask(cx: &mut Context, args: &[Value], request: GoalRequest) -> Outcome<Value> {
    cx.spend(10)?;
    cx.vm.reflect(Reflect::Request(&args[0], request))
}

fn settled_annotation(cx: &mut Context, args: &[Value]) -> Outcome<Value> {
    cx.vm.reflect(Reflect::SettledAnnotation(&args[0], args[1].as_text("the name of an annotation")?))
}

fn has_generators(cx: &mut Context, args: &[Value]) -> Outcome<Value> {
    let kind = event_named(cx.program(), &args[0]).ok_or_else(|| {
        args[0]
            .is_not("the argument of `has_generators`", "the name of an event")
            .help("leave out its fields")
    })?;
    Ok(cx.this().is_some_and(|this| cx.vm.tables.classes[this.class].has_generators(kind)).into())
}

fn report(cx: &mut Context, args: &[Value]) -> Outcome<Value> {
    cx.report(&args[0], args[1].as_number("the level of a feeling")?, &args[2], &args[3], None);
    Ok(Value::Nil)
}

fn give_reason(cx: &mut Context, args: &[Value]) -> Outcome<Value> {
    let (text, program) = (args[0].as_text("a reason")?, cx.program());
    let label = match &args[1] {
        Value::Nil => None,
        Value::Production(production) => program.productions[production.id].label.map(|it| program.name(it)),
        label => Some(label.as_text("a production or its label")?),
    };
    cx.vm.trace(|_| TraceEvent::Reason { text: text.to_owned(), label: label.map(str::to_owned) });
    Ok(Value::Nil)
}

fn foretell(cx: &mut Context, args: &[Value]) -> Outcome<Value> {
    if let Value::Record(item) = &args[0] {
        let record = cx.vm.trace(|_| TraceEvent::Foretold);
        cx.vm.machine.tracer.sent.note(item, record);
    }
    Ok(args[0].clone())
}

fn retell(cx: &mut Context, args: &[Value]) -> Outcome<Value> {
    let (text, events) = (args[0].as_text("a sentence")?, args[1].as_list("the events that are told")?);
    cx.spend(events.len())?;
    cx.vm.trace(|vm| {
        let events = events.iter().filter_map(|event| vm.machine.tracer.sent.record_of(event)).collect();
        TraceEvent::Retold { text: text.to_owned(), events }
    });
    Ok(Value::Nil)
}
