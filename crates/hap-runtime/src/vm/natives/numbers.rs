//! The built-in functions of numbers. `libm` gives the same bits on every platform.

use super::{Context, Function};
use crate::error::{Fault, Outcome};
use crate::value::{Value, round_to, show_number};

pub(super) const FUNCTIONS: &[(&str, Function)] = &[
    ("min", |cx, args| extreme(cx, args, false)),
    ("max", |cx, args| extreme(cx, args, true)),
    ("clamp", |_, args| Ok(Value::Number(number(&args[0])?.min(number(&args[2])?).max(number(&args[1])?)))),
    ("abs", |_, args| apply("abs", f64::abs, args)),
    ("floor", |_, args| apply("floor", f64::floor, args)),
    ("ceil", |_, args| apply("ceil", f64::ceil, args)),
    ("round", |_, args| {
        Ok(Value::Number(round_to(number(&args[0])?, if args[1].is_nil() { 0 } else { decimals(&args[1])? })))
    }),
    ("sqrt", |_, args| apply("sqrt", f64::sqrt, args)),
    ("exp", |_, args| apply("exp", libm::exp, args)),
    ("ln", |_, args| apply("ln", libm::log, args)),
    ("log2", |_, args| apply("log2", libm::log2, args)),
    ("sin", |_, args| apply("sin", libm::sin, args)),
    ("cos", |_, args| apply("cos", libm::cos, args)),
    ("pow", |_, args| finite("pow", libm::pow(number(&args[0])?, number(&args[1])?), args)),
    ("atan2", |_, args| finite("atan2", libm::atan2(number(&args[0])?, number(&args[1])?), args)),
    ("sum", |cx, args| {
        let items = args[0].as_list("what `sum` adds up")?;
        cx.spend(items.len())?;
        let total =
            items.iter().try_fold(0.0, |total, item| Ok(total + item.as_number("each item of a sum")?))?;
        finite("sum", total, &[])
    }),
];

fn number(argument: &Value) -> Outcome<f64> {
    argument.as_number("the argument")
}

pub(super) fn decimals(argument: &Value) -> Outcome<usize> {
    match argument.as_number("the number of decimals")? {
        count @ 0.0..=20.0 => Ok(count as usize),
        _ => Err(Fault::new("the number of decimals must be from 0 to 20")),
    }
}

#[inline]
fn apply(name: &str, function: fn(f64) -> f64, args: &[Value]) -> Outcome<Value> {
    finite(name, function(number(&args[0])?), args)
}

#[inline(always)]
fn finite(name: &str, result: f64, args: &[Value]) -> Outcome<Value> {
    if result.is_finite() { Ok(Value::Number(result)) } else { Err(not_finite(name, args)) }
}

#[cold]
fn not_finite(name: &str, args: &[Value]) -> Fault {
    let shown: Vec<String> = args.iter().flat_map(number).map(show_number).collect();
    Fault::new(format!("`{name}({})` is not a finite number", shown.join(", ")))
        .help("test the argument first")
}

fn extreme(cx: &mut Context, args: &[Value], greatest: bool) -> Outcome<Value> {
    let items = match args {
        [Value::Number(a), Value::Number(b)] => {
            return Ok(Value::Number(if (a < b) == greatest { *b } else { *a }));
        }
        [Value::List(list)] => &list[..],
        _ => args,
    };
    cx.spend(items.len())?;
    let mut best = items
        .first()
        .ok_or_else(|| Fault::new("an empty list has no least or greatest item").help("test `len` first"))?;
    for item in &items[1..] {
        if if greatest { cx.vm.is_less(best, item)? } else { cx.vm.is_less(item, best)? } {
            best = item;
        }
    }
    Ok(best.clone())
}
