//! Adding structures, and holding them up.

use crate::em::bucket::{self, Structure};
use crate::em::hierarchy::{as_emotion, link};
use crate::em::queries::total_unseen;
use crate::em::store::{Store, bit, is_emotional};
use hap_ir::FunctionId;
use hap_runtime::{Context, Fault, Outcome, Value};

/// Says whether anything was stored.
pub fn feel(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let (emotion, structure) = read(context, arguments)?;
    let decay = &arguments[4];
    if !decay.is_nil() {
        crate::em::decay::check_function(decay)?;
    }
    let stores = structure.intensity > 0.0 && is_emotional(context);
    if stores {
        add(context, emotion, Structure { decay: decay.clone(), ..structure })?;
    }
    Ok(stores.into())
}

/// Raises the one structure with this key, and makes the intensity its floor.
pub fn sustain(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let (emotion, wanted) = read(context, arguments)?;
    raise(context, emotion, Structure { floor: Some(wanted.intensity), ..wanted })
}

/// Raises the one structure with this key, which then fades.
pub fn arouse(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let (emotion, wanted) = read(context, arguments)?;
    raise(context, emotion, Structure { floor: Some(0.0), ..wanted })
}

/// Raises the newest structure with this direction and cause, or adds one.
pub fn deepen(context: &mut Context, emotion: FunctionId, wanted: Structure) -> Outcome<()> {
    let found = Store::with(context, |store| {
        let place = store.find(emotion)?;
        let bucket = &mut store.nodes[place].bucket;
        let position = bucket.newest(&wanted.toward, &wanted.cause)?;
        Some((place, position, bucket.structures()[position].intensity))
    })?;
    match found {
        None => add(context, emotion, wanted)?,
        Some((place, position, held)) if wanted.intensity > held => {
            let report = Report::begin(context, emotion, &wanted);
            Store::revise_node(context, place, true)?.nodes[place]
                .bucket
                .change(position, |held| *held = wanted);
            Report::finish(report, context);
        }
        Some(_) => {}
    }
    Ok(())
}

pub fn let_fade(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let Some(store) = Store::of(context)? else { return Ok(Value::Nil) };
    let mut released = 0;
    for (place, node) in store.nodes.iter_mut().enumerate() {
        if let Some(position) = node.bucket.sustained(&arguments[0]) {
            node.bucket.change(position, |structure| structure.floor = Some(0.0));
            released |= bit(place);
        }
    }
    if released != 0 {
        Store::revise(context, released)?.fading |= released;
        context.call_next_turn();
    }
    Ok(Value::Nil)
}

pub fn appraise(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    context.run_generators(&arguments[0]).map(|()| Value::Nil)
}

pub fn read(context: &mut Context, arguments: &[Value]) -> Outcome<(FunctionId, Structure)> {
    let emotion = as_emotion(context, &arguments[0])?;
    let intensity = arguments[1].as_number("an emotion's intensity")?.max(0.0);
    let (toward, cause) = (arguments[2].clone(), arguments[3].clone());
    Ok((emotion, Structure { intensity, toward, cause, ..Structure::default() }))
}

pub fn add(context: &mut Context, emotion: FunctionId, structure: Structure) -> Outcome<()> {
    context.spend_making(10)?;
    let place = context.state_unseen::<Store>()?.find_or_add(emotion);
    let report = Report::begin(context, emotion, &structure);
    let store = Store::revise_node(context, place, structure.is_above_floor())?;
    store.decays_in_script |= !structure.decay.is_nil();
    let bucket = &mut store.nodes[place].bucket;
    if bucket.structures().len() >= bucket::CAPACITY {
        let message = format!("an agent can hold at most {} feelings of one type", bucket::CAPACITY);
        return Err(Fault::new(message).help("feel less often, or let the feelings decay"));
    }
    bucket.push(structure);
    if store.unlinked {
        link(context)?;
    }
    Report::finish(report, context);
    Ok(())
}

fn raise(context: &mut Context, emotion: FunctionId, mut wanted: Structure) -> Outcome<Value> {
    let found = Store::of(context)?.and_then(|store| {
        let place = store.find(emotion)?;
        let bucket = &mut store.nodes[place].bucket;
        let position = bucket.sustained(bucket::key(&wanted.toward, &wanted.cause))?;
        Some((place, position, &bucket.structures()[position]))
    });
    let Some((place, position, held)) = found else {
        if wanted.intensity > 0.0 && is_emotional(context) {
            add(context, emotion, wanted)?;
        }
        return Ok(Value::Nil);
    };

    // A threat that has simply gone away is still what the fading fear is of.
    if wanted.intensity == 0.0 && wanted.toward.is_nil() {
        wanted.toward = held.toward.clone();
    }
    let shows = wanted.intensity > held.intensity || wanted.toward != held.toward;
    if wanted.intensity < held.intensity {
        (wanted.intensity, wanted.age, wanted.steady) = (held.intensity, held.age, held.steady);
    }
    if !shows && (wanted.floor, wanted.age, wanted.steady) == (held.floor, held.age, held.steady) {
        return Ok(Value::Nil);
    }
    let report = if shows { Report::begin(context, emotion, &wanted) } else { None };
    Store::revise_node(context, place, wanted.is_above_floor())?.nodes[place]
        .bucket
        .change(position, |held| *held = wanted);
    Report::finish(report, context);
    Ok(Value::Nil)
}

/// What the trace is to be told of a structure that is being stored.
struct Report {
    emotion: FunctionId,
    structure: Structure,
    total_before: Option<f64>,
}

impl Report {
    #[inline]
    fn begin(context: &mut Context, emotion: FunctionId, structure: &Structure) -> Option<Box<Self>> {
        context.is_traced().then(|| {
            let total_before = total_unseen(context, emotion, &structure.toward);
            Box::new(Self { emotion, structure: structure.clone(), total_before })
        })
    }

    #[inline]
    fn finish(report: Option<Box<Self>>, context: &mut Context) {
        let Some(report) = report else { return };
        let Structure { intensity, toward, cause, .. } = &report.structure;
        let totals = report.total_before.zip(total_unseen(context, report.emotion, toward));
        context.report(&Value::Function(report.emotion), *intensity, toward, cause, totals);
    }
}
