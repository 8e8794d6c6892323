//! The built-in functions of texts.

use super::lists::new_list;
use super::numbers::decimals;
use super::{Context, Function};
use crate::error::Outcome;
use crate::value::{Case, Draft, Measure, Text, Value, fixed};

pub(super) const FUNCTIONS: &[(&str, Function)] = &[
    ("join", join),
    ("split", split),
    ("lower", |cx, args| with_case(cx, args, Case::Lower)),
    ("upper", |cx, args| with_case(cx, args, Case::Upper)),
    ("trim", |cx, args| changed(cx, args, Case::Same, |text| text.trim().into())),
    ("replace", replace),
    ("starts_with", |cx, args| Ok(args[0].as_text("the argument")?.starts_with(text(cx, &args[1])?).into())),
    ("ends_with", |cx, args| Ok(args[0].as_text("the argument")?.ends_with(text(cx, &args[1])?).into())),
    ("number", |cx, args| {
        let number = text(cx, &args[0])?.trim().parse().ok();
        Ok(number.filter(|number: &f64| number.is_finite()).map_or(Value::Nil, Value::Number))
    }),
    ("fixed", |_, args| Ok(Value::text(fixed(args[0].as_number("the argument")?, decimals(&args[1])?)))),
];

const MAX_OWED: u64 = 256;

/// A text that is about to be read through.
fn text<'v>(cx: &mut Context, argument: &'v Value) -> Outcome<&'v str> {
    let text = argument.as_text("the argument")?;
    cx.spend(text.len() / 8).map(|()| text)
}

fn with_case(cx: &mut Context, args: &[Value], case: Case) -> Outcome<Value> {
    let (original, is_upper) = (args[0].as_shared_text("the argument")?, case == Case::Upper);
    if original.has_lines() || original.char_count() != original.len() {
        return changed(cx, args, case, if is_upper { str::to_uppercase } else { str::to_lowercase });
    }
    let mut result = Draft::new();
    result.push_str(text(cx, &args[0])?);
    if is_upper {
        result.as_mut_str().make_ascii_uppercase()
    } else {
        result.as_mut_str().make_ascii_lowercase()
    }
    cx.vm.admit(result.finish().into(), original.len() / 16)
}

fn changed(cx: &mut Context, args: &[Value], case: Case, change: fn(&str) -> String) -> Outcome<Value> {
    let result = change(text(cx, &args[0])?);
    let (original, items) = (args[0].as_shared_text("the argument")?, result.len() / 16);
    if case == Case::Same && result == original.as_str() {
        return cx.vm.admit(args[0].clone(), items);
    }
    cx.vm.admit(Text::reworded(original, case, result).into(), items)
}

fn replace(cx: &mut Context, args: &[Value]) -> Outcome<Value> {
    let (whole, old, new) = (text(cx, &args[0])?, text(cx, &args[1])?, text(cx, &args[2])?);
    // Setting up the search for every match takes longer than finding that there is none.
    let count = if whole.contains(old) { whole.matches(old).count() } else { 0 };
    let added = count.saturating_mul(new.len());
    cx.vm.machine.meter.allow_size(Measure::of_text(added.saturating_add(whole.len())).size as usize)?;
    let (whole, new) = (args[0].as_shared_text("the argument")?, args[2].as_shared_text("the argument")?);
    let lines = whole.stretches().weight().saturating_add(count.saturating_mul(new.stretches().weight()));
    cx.spend_making((whole.len() + added) / 8 + lines / 8)?;
    if count == 0 {
        return Ok(args[0].clone());
    }
    let mut result = Draft::new();
    for (index, part) in whole.split(old).enumerate() {
        if index > 0 {
            result.push_text(new);
        }
        result.push_part(whole, part);
    }
    Ok(result.finish().into())
}

fn join(cx: &mut Context, args: &[Value]) -> Outcome<Value> {
    let separator = if args[1].is_nil() { None } else { Some(args[1].as_shared_text("the separator")?) };
    let items = args[0].as_list("what `join` joins")?;
    let mut joined = Draft::new();
    let per_item = 1 + separator.map_or(0, |separator| separator.copying_work() as usize);
    let mut owed = 0;
    for (index, item) in items.iter().enumerate() {
        if let Some(separator) = separator.filter(|_| index > 0) {
            joined.push_text(separator);
        }
        owed += per_item as u64 + cx.vm.write_on_credit(&mut joined, item)?;
        // A long list must run out of work before it runs out of memory.
        if owed > MAX_OWED {
            cx.vm.pay_for_text(&joined, std::mem::take(&mut owed))?;
        }
    }
    cx.vm.finish_text(joined, owed).map(Value::Text)
}

fn split(cx: &mut Context, args: &[Value]) -> Outcome<Value> {
    let whole = text(cx, &args[0])?;
    let parts: Box<dyn Iterator<Item = &str>> = match &args[1] {
        Value::Nil => Box::new(whole.split_whitespace()),
        separator => match separator.as_text("the separator")? {
            "" => Box::new(whole.split_inclusive(|_| true)),
            separator => Box::new(whole.split(separator)),
        },
    };
    let parts: Vec<&str> = parts.take(cx.vm.machine.meter.limits().value_size.saturating_add(1)).collect();
    let whole = args[0].as_shared_text("the argument")?;
    cx.spend_making(8 * parts.len() + whole.copying_work() as usize)?;
    new_list(cx, parts.into_iter().map(|part| whole.part(part).into()).collect())
}
