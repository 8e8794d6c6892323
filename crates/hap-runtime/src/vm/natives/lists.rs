//! The built-in functions of lists and maps.

use super::{Context, Function};
use crate::error::Outcome;
use crate::value::{List, Map, Recycled, Shared, Value};
use crate::vm::operators::{FEW_ITEMS_RATIO, compare, position};
use crate::vm::shortcuts::{self, Answer};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use std::cmp::Ordering;
use std::ops::ControlFlow;
use std::slice::from_ref;

/// What a call from a built-in function counts beyond one from a script.
const CALLBACK_WORK: u64 = 5;

pub(super) const FUNCTIONS: &[(&str, Function)] = &[
    ("len", |_, args| {
        let len = args[0].len().ok_or_else(|| args[0].is_not("what `len` counts", "a list, a map or a text"));
        len.map(Value::from)
    }),
    ("filter", |cx, args| {
        let mut kept = SmallVec::<[&Value; 64]>::new();
        test_each(cx, args, |item, passes| {
            if passes {
                kept.push(item);
            }
            ControlFlow::Continue(())
        })?;
        admit_list(cx, kept.iter().map(|item| item.copy()).collect())
    }),
    ("map", |cx, args| {
        let results = keys_of(cx, args)?;
        admit_list(cx, results)
    }),
    ("any", |cx, args| Ok(first_where(cx, args, true)?.is_some().into())),
    ("all", |cx, args| Ok(first_where(cx, args, false)?.is_none().into())),
    ("find", |cx, args| Ok(first_where(cx, args, true)?.cloned().unwrap_or_default())),
    ("first", |_, args| Ok(lazy_list(args)?.get(0).cloned().unwrap_or_default())),
    ("last", |_, args| {
        let list = lazy_list(args)?;
        Ok(list.get(list.len().saturating_sub(1)).cloned().unwrap_or_default())
    }),
    ("insert_at", |cx, args| {
        let mut list = lazy_list(args)?.clone();
        let is_at_end = args[1] == list.len().into();
        let index = if is_at_end { list.len() } else { position(&args[1], list.len(), "list")? };
        cx.vm.insert_item(&mut list, index, args[2].clone())?;
        cx.vm.admit(Value::List(list), 0)
    }),
    ("remove_at", |cx, args| {
        let mut list = lazy_list(args)?.clone();
        let index = position(&args[1], list.len(), "list")?;
        cx.vm.remove_item(&mut list, index).map(|()| Value::List(list))
    }),
    ("sort", |cx, args| sorted(cx, list(args)?, list(args)?)),
    ("sort_by", |cx, args| {
        let keys = keys_of(cx, args)?;
        sorted(cx, list(args)?, &keys)
    }),
    ("min_by", |cx, args| extreme_by(cx, args, false)),
    ("max_by", |cx, args| extreme_by(cx, args, true)),
    ("index_of", |cx, args| {
        Ok(cx.vm.position_of(lazy_list(args)?, &args[1])?.map_or(Value::Nil, Value::from))
    }),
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

fn lazy_list(args: &[Value]) -> Outcome<&Shared<List>> {
    args[0].as_lazy_list("the first argument")
}

fn map(args: &[Value]) -> Outcome<&Map> {
    match &args[0] {
        Value::Map(map) => Ok(map),
        other => Err(other.is_not("the argument", "a map")),
    }
}

pub(super) fn new_list(cx: &mut Context, items: Vec<Value>) -> Outcome<Value> {
    admit_list(cx, List::new(items))
}

fn admit_list(cx: &mut Context, list: List) -> Outcome<Value> {
    let (count, mut spare) = (list.len(), List::spare());
    *spare = list;
    cx.vm.admit(Value::List(spare.shareable()), count)
}

/// Calls the second argument on each item of the first, and hands the item and the answer to `take`.
#[inline(always)]
fn call_on_each<'v, A: Answer>(
    cx: &mut Context,
    args: &'v [Value],
    mut take: impl FnMut(&'v Value, A) -> ControlFlow<()>,
) -> Outcome<()> {
    let (list, function) = (lazy_list(args)?, &args[1]);
    if list.is_flat()
        && let Some(outcome) =
            shortcuts::call_on_each(cx.vm, (function, cx.this), list, CALLBACK_WORK, &mut take)
    {
        return outcome;
    }
    for item in list.lazy_iter() {
        cx.vm.spend(CALLBACK_WORK)?;
        if take(item, A::from_value(cx.call(function, from_ref(item))?)?).is_break() {
            break;
        }
    }
    Ok(())
}

/// The same for a test. With none, the item itself is the answer.
#[inline(always)]
fn test_each<'v>(
    cx: &mut Context,
    args: &'v [Value],
    mut take: impl FnMut(&'v Value, bool) -> ControlFlow<()>,
) -> Outcome<()> {
    if !args[1].is_nil() {
        return call_on_each(cx, args, take);
    }
    for item in lazy_list(args)?.lazy_iter() {
        cx.spend(1)?;
        if take(item, item.as_bool("each item")?).is_break() {
            break;
        }
    }
    Ok(())
}

fn first_where<'v>(cx: &mut Context, args: &'v [Value], wanted: bool) -> Outcome<Option<&'v Value>> {
    let mut found = None;
    test_each(cx, args, |item, passes| {
        found = (passes == wanted).then_some(item);
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(found)
}

fn keys_of(cx: &mut Context, args: &[Value]) -> Outcome<List> {
    let mut keys = List::with_capacity(lazy_list(args)?.len());
    call_on_each(cx, args, |_, key| {
        keys.push(key);
        ControlFlow::Continue(())
    })?;
    Ok(keys)
}

fn sorted(cx: &mut Context, items: &[Value], keys: &[Value]) -> Outcome<Value> {
    let size: usize = keys.iter().map(|key| 1 + key.measure().size as usize).sum();
    cx.spend(size.saturating_mul(items.len().max(1).ilog2() as usize))?;
    let mut order: Vec<usize> = (0..items.len()).collect();
    // Sorting needs a total order, so keys that have none are only found out afterwards, as neighbours.
    order.sort_by(|a, b| total_order(&keys[*a], &keys[*b]));
    for pair in order.windows(2) {
        cx.vm.is_less(&keys[pair[0]], &keys[pair[1]])?;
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
    let (keys, mut best): (&[Value], _) = (&keys_of(cx, args)?, 0);
    for (index, key) in keys.iter().enumerate().skip(1) {
        if if greatest { cx.vm.is_less(&keys[best], key)? } else { cx.vm.is_less(key, &keys[best])? } {
            best = index;
        }
    }
    Ok(list(args)?.get(best).cloned().unwrap_or_default())
}

fn slice(cx: &mut Context, args: &[Value]) -> Outcome<Value> {
    let start = args[1].as_number("the start of a slice")? as usize;
    let end = if args[2].is_nil() { usize::MAX } else { args[2].as_number("the end of a slice")? as usize };
    match &args[0] {
        Value::List(list) => slice_list(cx, list, start.min(end).min(list.len())..end.min(list.len())),
        Value::Text(text) => {
            let part = text.part(text.slice(start..end));
            cx.spend_making(part.copying_work() as usize).map(|()| part.into())
        }
        other => Err(other.is_not("what is sliced", "a list or a text")),
    }
}

/// Most of a list is had by removing the rest, so that draining it from either end does not copy it each time.
fn slice_list(cx: &mut Context, list: &Shared<List>, kept: std::ops::Range<usize>) -> Outcome<Value> {
    if list.len() - kept.len() > kept.len() / FEW_ITEMS_RATIO {
        let item = |index| list.get(index).map_or(Value::Nil, Value::copy);
        return admit_list(
            cx,
            if list.is_flat() {
                list[kept].iter().map(Value::copy).collect()
            } else {
                kept.map(item).collect()
            },
        );
    }
    let mut rest = list.clone();
    for index in (kept.end..list.len()).rev().chain(std::iter::repeat_n(0, kept.start)) {
        cx.vm.remove_item(&mut rest, index)?;
    }
    Ok(Value::List(rest))
}
