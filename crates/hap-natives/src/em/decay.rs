//! The fading of structures, at the start of their agent's turn.

use crate::em::bucket::Structure;
use crate::em::store::{Node, Store, at_rule, bit};
use hap_ir::{FunctionId, LayerId};
use hap_runtime::{Context, Fault, Outcome, Value};

/// How many of an agent's turns make one step of decay.
#[derive(Clone, Copy, Debug)]
pub enum Pace {
    Fixed(u32),
    /// The agent replaces `ticks_per_decay` with this.
    Asked(FunctionId),
}

/// Says whether anything is left to fade.
pub fn start_turn(context: &mut Context) -> Outcome<bool> {
    let by_default = |store: &mut Store| match store.pace? {
        Pace::Fixed(pace) if !store.decays_in_script && store.rate.is_none() => {
            Some(store.fade(pace, |structure, _| structure.intensity - 1.0))
        }
        _ => None,
    };
    let Faded { shows, goes_on } = match Store::with(context, by_default)? {
        Some(faded) => faded,
        None if context.state::<Store>().is_some() => fade_by_scripts(context)?,
        None => return Ok(false),
    };
    if shows {
        context.note_change();
    }
    Ok(goes_on)
}

/// What came of a turn's decay.
struct Faded {
    /// A watch could tell the difference.
    shows: bool,
    goes_on: bool,
}

#[inline(never)]
fn fade_by_scripts(context: &mut Context) -> Outcome<Faded> {
    let pace = ask_pace(context)?;
    let mut scripted = ask_scripts(context, pace)?.into_iter();
    let mut rates = ask_rates(context, pace)?.into_iter();
    Ok(context.state_unseen::<Store>()?.fade(pace, |structure, type_is_scripted| {
        let is_scripted = type_is_scripted || !structure.decay.is_nil();
        let next = if is_scripted { scripted.next() } else { Some(structure.intensity - 1.0) };
        let next = next.unwrap_or(structure.intensity);
        let rate = rates.next().filter(|rate| *rate != 1.0);
        rate.map_or(next, |rate| structure.intensity - rate * (structure.intensity - next))
    }))
}

impl Store {
    /// `next` gives the next intensity of each due structure, and is told whether its type has a decay function.
    #[inline(always)]
    fn fade(&mut self, pace: u32, mut next: impl FnMut(&Structure, bool) -> f64) -> Faded {
        let (mut changed, mut fading) = (0, 0);
        for place in self.fading_places() {
            let Node { bucket, decay, .. } = &mut self.nodes[place];
            if !bucket.structures().iter().any(Structure::is_above_floor) {
                continue;
            }
            bucket.change_all(|structure| {
                if is_due(structure, pace) {
                    if step(structure, next(structure, decay.is_some())) {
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
        self.note_revision(changed);
        self.fading = fading;
        self.refresh_answers();
        Faded { shows: changed != 0, goes_on: fading != 0 }
    }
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

fn ask_pace(context: &mut Context) -> Outcome<u32> {
    let known = context.state_unseen::<Store>()?.pace;
    match known.map_or_else(|| look_up_functions(context), Ok)? {
        Pace::Fixed(ticks) => Ok(ticks),
        Pace::Asked(function) => ticks_per_decay(context, function),
    }
}

#[cold]
fn look_up_functions(context: &mut Context) -> Outcome<Pace> {
    let pace = match context.member_named("ticks_per_decay") {
        Some(own) if !is_default(context, own) => Pace::Asked(own),
        Some(default) => Pace::Fixed(ticks_per_decay(context, default)?),
        None => Pace::Fixed(1),
    };
    let has_own_rate = context.member_named("fading_rate").is_some_and(|rate| !is_default(context, rate));
    let rate = if has_own_rate { context.member_named("_fading_rate_of") } else { None };
    let store = context.state_unseen::<Store>()?;
    (store.pace, store.rate) = (Some(pace), rate);
    Ok(pace)
}

fn is_default(context: &Context, function: FunctionId) -> bool {
    context.program().functions[function].layer == LayerId::LIBRARIES
}

fn ticks_per_decay(context: &mut Context, pace: FunctionId) -> Outcome<u32> {
    let ticks = context.call_function(pace, &[])?.as_number("the result of `ticks_per_decay`");
    let ticks = ticks.map_err(|fault| at_rule(context, pace, fault))?;
    Ok((ticks.ceil() as u32).max(1))
}

/// What scales the step of each due structure, in the store's order, or nothing for most agents.
fn ask_rates(context: &mut Context, pace: u32) -> Outcome<Vec<f64>> {
    let store = context.state_unseen::<Store>()?;
    let Some(rate) = store.rate else { return Ok(Vec::new()) };
    let mut questions = Vec::new();
    for place in store.fading_places() {
        let due = store.nodes[place].bucket.structures().iter().filter(|structure| is_due(structure, pace));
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
    let store = context.state_unseen::<Store>()?;
    for place in store.fading_places() {
        let Node { bucket, decay, .. } = &store.nodes[place];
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
