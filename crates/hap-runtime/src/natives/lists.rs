//! The built-in functions of lists and maps.

use super::{Context, Function};
use crate::error::Outcome;
use crate::eval::compare;
use crate::value::{Map, Value};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::cmp::Ordering;
use std::slice::from_ref;

/// A call from a built-in function takes several times as long as one from a script.
const CALLBACK_WORK: usize = 5;

pub(super) const FUNCTIONS: &[(&str, Function)] = &[
    ("len", |cx, args| match &args[0] {
        Value::List(list) => Ok(list.len().into()),
        Value::Map(map) => Ok(map.len().into()),
        Value::Text(text) => cx.spend(text.len() / 64).map(|()| text.chars().count().into()),
        other => Err(other.is_not("what `len` counts", "a list, a map or a text")),
    }),
    ("filter", |cx, args| {
        let mut kept = Vec::new();
        for item in list(args)? {
            if passes(cx, &args[1], item)? {
                kept.push(item.clone());
            }
        }
        new_list(cx, kept)
    }),
    ("map", |cx, args| {
        let results = keys_of(cx, args)?;
        new_list(cx, results)
    }),
    ("any", |cx, args| Ok(first_where(cx, args, true)?.is_some().into())),
    ("all", |cx, args| Ok(first_where(cx, args, false)?.is_none().into())),
    ("find", |cx, args| Ok(first_where(cx, args, true)?.cloned().unwrap_or_default())),
    ("sort_by", sort_by),
    ("min_by", |cx, args| extreme_by(cx, args, false)),
    ("max_by", |cx, args| extreme_by(cx, args, true)),
    ("index_of", |cx, args| Ok(cx.run.position_of(list(args)?, &args[1])?.map_or(Value::Nil, Value::from))),
    ("slice", slice),
    ("reverse", |cx, args| new_list(cx, list(args)?.iter().rev().cloned().collect())),
    ("flatten", |cx, args| {
        let parts = list(args)?.iter().map(|part| part.as_list("each item that `flatten` joins"));
        cx.spend(list(args)?.len())?;
        new_list(cx, parts.collect::<Outcome<Vec<_>>>()?.concat())
    }),
    ("unique", |cx, args| {
        cx.spend(args[0].measure().size as usize)?;
        let distinct: IndexSet<&Value, FxBuildHasher> = list(args)?.iter().collect();
        new_list(cx, distinct.into_iter().cloned().collect())
    }),
    ("keys", |cx, args| new_list(cx, map(args)?.keys().cloned().collect())),
    ("values", |cx, args| new_list(cx, map(args)?.values().cloned().collect())),
];

fn list(args: &[Value]) -> Outcome<&[Value]> {
    args[0].as_list("the first argument")
}

fn map(args: &[Value]) -> Outcome<&Map> {
    match &args[0] {
        Value::Map(map) => Ok(map),
        other => Err(other.is_not("the argument", "a map")),
    }
}

pub(super) fn new_list(cx: &mut Context, items: Vec<Value>) -> Outcome<Value> {
    let count = items.len();
    cx.run.built(Value::list(items), count)
}

#[inline]
fn call_on(cx: &mut Context, function: &Value, item: &Value) -> Outcome<Value> {
    cx.spend(CALLBACK_WORK)?;
    cx.call(function, from_ref(item))
}

/// With no test, the item itself is the answer.
fn passes(cx: &mut Context, test: &Value, item: &Value) -> Outcome<bool> {
    if test.is_nil() {
        return cx.spend(1).and_then(|()| item.as_bool("each item"));
    }
    call_on(cx, test, item)?.as_bool("the result of the test")
}

fn first_where<'v>(cx: &mut Context, args: &'v [Value], wanted: bool) -> Outcome<Option<&'v Value>> {
    for item in list(args)? {
        if passes(cx, &args[1], item)? == wanted {
            return Ok(Some(item));
        }
    }
    Ok(None)
}

fn keys_of(cx: &mut Context, args: &[Value]) -> Outcome<Vec<Value>> {
    list(args)?.iter().map(|item| call_on(cx, &args[1], item)).collect()
}

fn sort_by(cx: &mut Context, args: &[Value]) -> Outcome<Value> {
    let (items, keys) = (list(args)?, keys_of(cx, args)?);
    let size: usize = keys.iter().map(|key| 1 + key.measure().size as usize).sum();
    cx.spend(size.saturating_mul(items.len().max(1).ilog2() as usize))?;
    let mut order: Vec<usize> = (0..items.len()).collect();
    // Sorting needs a total order, so keys that have none are only found out afterwards, as neighbours.
    order.sort_by(|a, b| total_order(&keys[*a], &keys[*b]));
    for pair in order.windows(2) {
        cx.run.is_less(&keys[pair[0]], &keys[pair[1]])?;
    }
    new_list(cx, order.into_iter().map(|index| items[index].clone()).collect())
}

fn total_order(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::List(a), Value::List(b)) => {
            let mut orders = a.iter().zip(b.iter()).map(|(a, b)| total_order(a, b));
            orders.find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
        }
        _ => compare(left, right).unwrap_or_else(|| left.kind().cmp(right.kind())),
    }
}

fn extreme_by(cx: &mut Context, args: &[Value], greatest: bool) -> Outcome<Value> {
    let keys = keys_of(cx, args)?;
    let mut best = 0;
    for (index, key) in keys.iter().enumerate().skip(1) {
        if if greatest { cx.run.is_less(&keys[best], key)? } else { cx.run.is_less(key, &keys[best])? } {
            best = index;
        }
    }
    Ok(list(args)?.get(best).cloned().unwrap_or_default())
}

fn slice(cx: &mut Context, args: &[Value]) -> Outcome<Value> {
    let start = args[1].as_number("the start of a slice")? as usize;
    let end = if args[2].is_nil() { usize::MAX } else { args[2].as_number("the end of a slice")? as usize };
    match &args[0] {
        Value::List(list) => new_list(cx, list.iter().take(end).skip(start).cloned().collect()),
        Value::Text(text) => {
            cx.spend_making(text.len() / 8)?;
            Ok(Value::text(text.chars().take(end).skip(start).collect::<String>()))
        }
        other => Err(other.is_not("what is sliced", "a list or a text")),
    }
}
