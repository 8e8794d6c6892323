//! Reading feelings: combined intensities, and the lists behind the listing queries.
//!
//! A query says that it depends on time only if a structure that it counted is going to change. So a story
//! goes on for as long as a watched feeling fades, and no longer.

use crate::em::blend;
use crate::em::bucket::{Pattern, Structure};
use crate::em::hierarchy::as_emotion;
use crate::em::store::{Store, at_rule};
use hap_ir::FunctionId;
use hap_runtime::{Context, Outcome, Value};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub fn emotion(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let Value::Function(emotion) = arguments[0] else {
        return as_emotion(context, &arguments[0]).map(|_| Value::Nil);
    };
    let level = intensity(context, emotion, Pattern { toward: &arguments[1], cause: &arguments[2] })?;
    context.note_reading(&arguments[0], &arguments[1], level);
    Ok(Value::Number(level))
}

/// For the trace, so it runs no script and tells no watch. A type that combines in script has no such total.
pub fn total_unseen(context: &mut Context, emotion: FunctionId, toward: &Value) -> Option<f64> {
    let store = context.state_unseen::<Store>().ok()?;
    let place = store.find(emotion)?;
    let pattern = Pattern { toward, cause: &Value::Nil };
    // Until the nodes are linked again, a new one is not among its parents' children.
    if store.unlinked {
        return Some(blend::intensity(store.nodes[place].bucket.tally(pattern).weight).into());
    }
    let is_blended = !store.nodes[place].combines_in_script;
    is_blended.then(|| store.blended(place, pattern, &mut false).into())
}

fn intensity(context: &mut Context, emotion: FunctionId, pattern: Pattern) -> Outcome<f64> {
    let Some(store) = Store::of(context)? else { return Ok(0.0) };
    let is_general = pattern.toward.is_nil() && pattern.cause.is_nil();
    let (level, will_change) = match is_general.then(|| store.answer(emotion)).flatten() {
        Some(answer) => (answer.intensity.into(), answer.will_change),
        None => match store.find(emotion) {
            None => (0, false),
            Some(place) if store.nodes[place].combines_in_script => {
                return combine_in_script(context, place, pattern);
            }
            Some(place) => {
                let mut will_change = false;
                (store.blended(place, pattern, &mut will_change), will_change)
            }
        },
    };
    if will_change {
        context.will_change();
    }
    Ok(level.into())
}

impl Store {
    fn blended(&mut self, place: usize, pattern: Pattern, will_change: &mut bool) -> u32 {
        let own = self.nodes[place].bucket.tally(pattern);
        *will_change |= own.changing > 0;
        let mut weight = own.weight;
        for index in 0..self.nodes[place].children.len() {
            let child = self.nodes[place].children[index];
            weight += blend::whole_weight(self.blended(child, pattern, will_change));
        }
        blend::intensity(weight)
    }
}

/// Nothing is kept of this, since a script's `combine:` may read any field.
fn combine_in_script(context: &mut Context, place: usize, pattern: Pattern) -> Outcome<f64> {
    let store = context.state_unseen::<Store>()?;
    let own = store.nodes[place].bucket.tally(pattern);
    let node = &store.nodes[place];
    let children: Vec<_> = node.children.iter().map(|child| store.types[*child]).collect();
    let combine = node.rules.as_ref().and_then(|rules| rules.combine);
    let mut terms = Vec::new();
    if combine.is_some() {
        terms.extend(node.bucket.matching(pattern).map(|structure| structure.intensity));
    }
    if own.changing > 0 {
        context.will_change();
    }
    for child in children {
        terms.extend(Some(intensity(context, child, pattern)?).filter(|term| *term > 0.0));
    }
    context.spend(terms.len())?;
    let Some(combine) = combine else {
        return Ok(blend::intensity(own.weight + terms.into_iter().map(blend::weight).sum::<u64>()).into());
    };
    if terms.is_empty() {
        return Ok(0.0);
    }
    call_combine(context, combine, terms).map_err(|fault| at_rule(context, combine, fault))
}

fn call_combine(context: &mut Context, rule: FunctionId, terms: Vec<f64>) -> Outcome<f64> {
    let combine = context.call_function(rule, &[])?;
    if combine.kind() != "function" {
        return Err(combine
            .is_not("`combine:`", "a function")
            .help("write it as in `combine: |terms| max(terms)`"));
    }
    let combined = context.call(&combine, &[Value::list(terms.into_iter().map(Value::Number))])?;
    Ok(combined.as_number("the result of `combine:`")?.max(0.0))
}

/// Visits the structures of a type and those below it, or all of them.
fn each_structure(
    context: &mut Context,
    within: Option<FunctionId>,
    mut visit: impl FnMut(FunctionId, &Structure),
) -> Outcome<bool> {
    let Some(store) = Store::of(context)? else { return Ok(false) };
    let (mut count, mut will_change) = (0, false);
    for (place, node) in store.nodes.iter().enumerate() {
        if within.is_none_or(|within| store.find(within).is_some_and(|top| store.is_at_or_below(place, top)))
        {
            node.bucket.structures().iter().for_each(|structure| visit(store.types[place], structure));
            count += node.bucket.structures().len();
            will_change |= node.bucket.will_change();
        }
    }
    context.spend(count)?;
    Ok(will_change)
}

pub fn structures(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let within = if arguments[0].is_nil() { None } else { Some(as_emotion(context, &arguments[0])?) };
    let mut rows = Vec::new();
    let will_change = each_structure(context, within, |emotion, structure| {
        let Structure { intensity, toward, cause, .. } = structure;
        rows.push(Value::list([
            Value::Function(emotion),
            Value::Number(*intensity),
            toward.clone(),
            cause.clone(),
        ]));
    })?;
    if will_change {
        context.will_change();
    }
    Ok(Value::list(rows))
}

// The next three only say what is worth asking about. It is the asking that depends on time.

pub fn felt_types(context: &mut Context, _: &[Value]) -> Outcome<Value> {
    let types = Store::of(context)?.map_or(&[][..], |store| &store.types);
    Ok(Value::list(types.iter().copied().map(Value::Function)))
}

pub fn directions(context: &mut Context, _: &[Value]) -> Outcome<Value> {
    distinct(context, |toward, _| toward)
}

pub fn causes(context: &mut Context, _: &[Value]) -> Outcome<Value> {
    distinct(context, |_, cause| cause)
}

/// The directions or the causes of all structures and pretences, each once.
fn distinct(context: &mut Context, pick: for<'v> fn(&'v Value, &'v Value) -> &'v Value) -> Outcome<Value> {
    let mut found = IndexSet::<Value, FxBuildHasher>::default();
    let mut add = |value: &Value| {
        if !value.is_nil() && !found.contains(value) {
            found.insert(value.clone());
        }
    };
    each_structure(context, None, |_, structure| add(pick(&structure.toward, &structure.cause)))?;
    for pretence in context.state::<Store>().iter().flat_map(|store| &store.pretences) {
        add(pick(&pretence.toward, &pretence.cause));
    }
    Ok(Value::list(found))
}
