//! The natives behind `reflect`.

use super::{Context, Library, Native};
use crate::error::Outcome;
use crate::forest::Request;
use crate::value::Value;
use hap_ir::Signature;

pub(crate) const REFLECT: Library =
    Library { name: "reflect", natives: NATIVES, start_turn: None, restore: None };

#[rustfmt::skip]
const NATIVES: &[Native] = &[
    Native { signature: Signature::pure("_this_goal", &[], ""), function: |cx, _| Ok(cx.run.this_goal()) },
    Native { signature: Signature::pure("_goals", &[], ""), function: |cx, _| cx.run.live_goals(cx.this) },
    Native { signature: Signature::pure("_applicable", &["goal"], ""), function: |cx, args| cx.run.applicable(&args[0]) },
    Native { signature: Signature::impure("_succeed_goal", &["goal"], ""), function: |cx, args| ask(cx, args, Request::Succeed) },
    Native { signature: Signature::impure("_fail_goal", &["goal"], ""), function: |cx, args| ask(cx, args, Request::Fail) },
    Native { signature: Signature::impure("_suspend_goal", &["goal"], ""), function: |cx, args| ask(cx, args, Request::Suspend) },
    Native { signature: Signature::impure("_resume_goal", &["goal"], ""), function: |cx, args| ask(cx, args, Request::Resume) },
    Native { signature: Signature::impure("_run_generators", &["event"], ""), function: |cx, args| cx.run_generators(&args[0]).map(|()| Value::Nil) },
    Native { signature: Signature::impure("_report", &["name", "level", "toward", "cause"], ""), function: report },
];

fn ask(cx: &mut Context, args: &[Value], request: Request) -> Outcome<Value> {
    cx.spend(10)?;
    cx.run.request(&args[0], request).map(|()| Value::Nil)
}

fn report(cx: &mut Context, args: &[Value]) -> Outcome<Value> {
    cx.report(&args[0], args[1].as_number("the level of a feeling")?, &args[2], &args[3]);
    Ok(Value::Nil)
}
