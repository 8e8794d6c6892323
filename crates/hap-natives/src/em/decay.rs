//! The fading of structures, at the start of their agent's turn.

use crate::em::bucket::Structure;
use crate::em::store::{Node, Store, at_rule, bit};
use hap_ir::{FunctionId, LayerId, Member};
use hap_runtime::{Context, Fault, Outcome, Value};

pub fn start_turn(context: &mut Context) -> Outcome<()> {
    let Some(store) = Store::of(context)? else { return Ok(()) };
    let pace = match store.pace {
        Some(pace) => ticks_per_decay(context, pace)?,
        None => first_ticks_per_decay(context)?,
    };
    let mut scripted = ask_scripts(context, pace)?.into_iter();
    let mut rates = ask_rates(context, pace)?.into_iter();

    let (mut changed, mut fading) = (0, 0);
    let store = context.state_unseen::<Store>()?;
    for (place, node) in store.nodes.iter_mut().enumerate() {
        if store.fading & bit(place) == 0 || !node.bucket.structures().iter().any(Structure::is_above_floor) {
            continue;
        }
        let type_is_scripted = node.decay.is_some();
        node.bucket.change_all(|structure| {
            if is_due(structure, pace) {
                let is_scripted = type_is_scripted || !structure.decay.is_nil();
                let next = if is_scripted { scripted.next() } else { Some(structure.intensity - 1.0) };
                let mut next = next.unwrap_or(structure.intensity);
                if let Some(rate) = rates.next().filter(|rate| *rate != 1.0) {
                    next = structure.intensity - rate * (structure.intensity - next);
                }
                if step(structure, next) {
                    changed |= bit(place);
                }
            } else if structure.is_above_floor() {
                structure.age += 1;
            }
            if structure.is_above_floor() {
                fading |= bit(place);
            }
        });
    }
    let store = if changed == 0 { store } else { Store::revise(context, changed)? };
    store.fading = fading;
    store.refresh_answers();
    if fading != 0 {
        context.call_next_turn();
    }
    Ok(())
}

pub fn check_function(decay: &Value) -> Outcome<()> {
    if decay.kind() == "function" {
        return Ok(());
    }
    Err(decay.is_not("`decay:`", "a function").help("write it as in `decay: |level| level - 0.5`"))
}

fn is_due(structure: &Structure, pace: u32) -> bool {
    structure.is_above_floor() && structure.age >= pace - 1
}

/// Says whether a watch could tell the difference.
fn step(structure: &mut Structure, next: f64) -> bool {
    let next = next.max(structure.floor.unwrap_or(0.0));
    let was_steady = structure.steady;
    structure.steady = next == structure.intensity;
    structure.intensity = next;
    structure.age = 0;
    !(was_steady && structure.steady)
}

/// Looks up the agent's functions, and then asks for its pace.
#[cold]
fn first_ticks_per_decay(context: &mut Context) -> Outcome<u32> {
    let (pace, rate) = (context.member_named("ticks_per_decay"), rate_function(context));
    let store = context.state_unseen::<Store>()?;
    (store.pace, store.rate) = (pace, rate);
    pace.map_or(Ok(1), |pace| ticks_per_decay(context, pace))
}

fn ticks_per_decay(context: &mut Context, pace: FunctionId) -> Outcome<u32> {
    let ticks = context.call_function(pace, &[])?.as_number("the result of `ticks_per_decay`");
    let ticks = ticks.map_err(|fault| at_rule(context, pace, fault))?;
    Ok((ticks.ceil() as u32).max(1))
}

/// The library's function that asks `fading_rate`, unless every answer would be the default.
fn rate_function(context: &mut Context) -> Option<FunctionId> {
    let own = context.member_named("fading_rate")?;
    let mut defaults = context.program().layers[LayerId::LIBRARIES].members.iter();
    let is_default = defaults.any(|(_, member)| matches!(member, Member::Function(it) if *it == own));
    if is_default { None } else { context.member_named("_fading_rate_of") }
}

/// What scales the step of each due structure, in the store's order, or nothing for most agents.
fn ask_rates(context: &mut Context, pace: u32) -> Outcome<Vec<f64>> {
    let store = context.state_unseen::<Store>()?;
    let Some(rate) = store.rate else { return Ok(Vec::new()) };
    let mut questions = Vec::new();
    for (place, node) in store.nodes.iter().enumerate().filter(|(place, _)| store.fading & bit(*place) != 0) {
        let due = node.bucket.structures().iter().filter(|structure| is_due(structure, pace));
        questions
            .extend(due.map(|structure| [Value::Function(store.types[place]), structure.toward.clone()]));
    }
    let revision = store.revision;
    let ask = |question| context.call_function(rate, question)?.as_number("the result of `fading_rate`");
    let rates = questions.iter().map(|question| &question[..]).map(ask).collect();
    if context.state_unseen::<Store>()?.revision != revision {
        return Err(Fault::new("`fading_rate` may not change the agent's feelings"));
    }
    rates
}

/// The next intensity of each due structure that has a decay function, in the store's order. They are all
/// asked before any changes, so a function that reads feelings sees those of the last turn.
fn ask_scripts(context: &mut Context, pace: u32) -> Outcome<Vec<f64>> {
    let mut questions = Vec::new();
    for Node { bucket, decay, .. } in context.state_unseen::<Store>()?.fading_nodes() {
        for structure in bucket.structures() {
            if (decay.is_some() || !structure.decay.is_nil()) && is_due(structure, pace) {
                questions.push((structure.decay.clone(), *decay, structure.intensity));
            }
        }
    }
    if questions.is_empty() {
        return Ok(Vec::new());
    }
    let mut answers = Vec::with_capacity(questions.len());
    for (own, of_type, intensity) in questions {
        answers.push(match of_type.filter(|_| own.is_nil()) {
            Some(rule) => {
                let decay = context.call_function(rule, &[])?;
                call_decay(context, &decay, intensity).map_err(|fault| at_rule(context, rule, fault))?
            }
            None => call_decay(context, &own, intensity)?,
        });
    }
    Ok(answers)
}

fn call_decay(context: &mut Context, decay: &Value, intensity: f64) -> Outcome<f64> {
    check_function(decay)?;
    let revision = context.state_unseen::<Store>()?.revision;
    let next = context.call(decay, &[Value::Number(intensity)])?.as_number("the result of `decay:`")?;
    if context.state_unseen::<Store>()?.revision != revision {
        let fault = Fault::new("a `decay:` function may not change the agent's feelings");
        return Err(fault.help("let it only work out the next intensity, and call `feel` from a generator"));
    }
    Ok(next)
}
