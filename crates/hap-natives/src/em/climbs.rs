//! Where an agent's climbs are kept. `stdlib/em/climbs.hap` says when one starts and ends. In a field they would cost a
//! crowd several more misses of the processor's cache at each change of a likelihood.

use crate::em::pairs::PairMap;
use crate::em::store::Store;
use crate::em::storing;
use hap_runtime::{Context, Outcome, Value};

#[derive(Clone, Debug, Default)]
pub struct Climb {
    /// The library's own record of it, or nil once it is over.
    pub record: Value,
    /// The intensity that it has reached for each type and direction, which outlasts the structure.
    pub levels: PairMap<f64>,
}

pub fn get(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let climb = context.state::<Store>().and_then(|store| store.climbs.get([&arguments[0], &arguments[1]]));
    Ok(climb.map_or(Value::Nil, |climb| climb.record.clone()))
}

pub fn set(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let climb = context.state_unseen::<Store>()?.climbs.get_or_add([&arguments[0], &arguments[1]]);
    climb.record = arguments[2].clone();
    if climb.record.is_nil() {
        climb.levels.clear();
    }
    Ok(Value::Nil)
}

pub fn forget(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    if let Some(store) = context.state::<Store>() {
        store.climbs.swap_remove([&arguments[0], &arguments[1]]);
    }
    Ok(Value::Nil)
}

/// Stores a climb's first feeling of a type and direction, and raises that for each later one. Gives the level that it
/// had reached before, if this passes that.
pub fn feel(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let (emotion, structure) = storing::read(context, arguments)?;
    let climb = context.state_unseen::<Store>()?.climbs.get_or_add([&arguments[3], &arguments[4]]);
    let reached = climb.levels.get_or_add([&arguments[0], &structure.toward]);
    let (before, level) = (*reached, structure.intensity);
    *reached = before.max(level);
    if before == 0.0 {
        storing::add(context, emotion, structure)?;
    } else {
        storing::deepen(context, emotion, structure)?;
    }
    Ok(if level > before { Value::Number(before) } else { Value::Nil })
}
