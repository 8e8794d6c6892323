//! A store as a plain value, for saved stories.
//!
//! It is a map of lists of rows, and has `climbs` only if there are any. The hierarchy is left out and worked out
//! afresh, so an edited script's rules apply at once. A row whose emotion or feature the script has lost is dropped.

use crate::em::bucket::{self, Structure};
use crate::em::climbs::Climb;
use crate::em::features::Pretence;
use crate::em::store::Store;
use hap_ir::FunctionId;
use hap_runtime::{Fault, HeapVisitor, NativeState, Outcome, Value};

impl NativeState for Store {
    fn duplicate(&self) -> Box<dyn NativeState> {
        Box::new(self.clone())
    }

    fn peek_term(&self, term: FunctionId) -> Option<f64> {
        self.peek(term)
    }

    fn visit_heap(&self, visitor: &mut HeapVisitor) {
        for structure in self.nodes.iter().flat_map(|node| node.bucket.structures()) {
            visitor.add_bytes(32);
            visitor.add_values([&structure.toward, &structure.cause, &structure.decay]);
        }
        for pretence in &self.pretences {
            visitor.add_values([&pretence.toward, &pretence.cause, &pretence.during]);
        }
        for ([goal, _], Climb { record, levels }) in self.climbs.iter() {
            visitor
                .add_values([goal, record].into_iter().chain(levels.iter().map(|([_, toward], _)| toward)));
        }
        self.notes.iter().for_each(|([topic, subject], value)| visitor.add_values([topic, subject, value]));
    }

    fn save(&self) -> Value {
        if !self.has_felt() && self.pretences.is_empty() && self.notes.is_empty() && self.climbs.is_empty() {
            return Value::Nil;
        }
        let structures = self.types.iter().zip(&self.nodes).flat_map(|(emotion, node)| {
            node.bucket.structures().iter().cloned().map(|structure| {
                let Structure { intensity, toward, cause, decay, floor, age, steady } = structure;
                let (emotion, intensity) = (Value::Function(*emotion), Value::Number(intensity));
                let (floor, age) = (floor.map_or(Value::Nil, Value::Number), Value::Number(age.into()));
                Value::list([emotion, intensity, toward, cause, decay, floor, age, steady.into()])
            })
        });
        let pretences = self.pretences.iter().cloned().map(|pretence| {
            let Pretence { feature, is_mask, level, toward, cause, until, during } = pretence;
            let (feature, until) = (Value::Function(feature), until.map_or(Value::Nil, Value::Number));
            Value::list([feature, is_mask.into(), Value::Number(level), toward, cause, until, during])
        });
        let notes = self.notes.iter().map(|([topic, subject], value)| row([topic, subject, value]));
        let climbs = self.climbs.iter().map(|([goal, side], Climb { record, levels })| {
            let levels = levels
                .iter()
                .map(|([emotion, toward], level)| row([emotion, toward, &Value::Number(*level)]));
            row([goal, side, record, &Value::list(levels)])
        });
        let tables = [
            ("structures", Value::list(structures)),
            ("pretences", Value::list(pretences)),
            ("notes", Value::list(notes)),
        ];
        let climbs = (!self.climbs.is_empty()).then(|| ("climbs", Value::list(climbs)));
        Value::map(tables.into_iter().chain(climbs).map(|(name, rows)| (Value::text(name), rows)))
    }
}

fn row<const N: usize>(cells: [&Value; N]) -> Value {
    Value::list(cells.map(Value::clone))
}

pub fn restore(saved: &Value) -> Outcome<Box<dyn NativeState>> {
    let mut store = Store::default();
    for [emotion, intensity, toward, cause, decay, floor, age, steady] in rows(saved, "structures")? {
        let Value::Function(emotion) = emotion else { continue };
        let (intensity, age) =
            (intensity.as_number("a saved intensity")?, age.as_number("a saved age")? as u32);
        let (floor, steady) = (number_or_nil(&floor)?, steady.as_bool("a saved steadiness")?);
        let place = store.find_or_add(emotion);
        store.decays_in_script |= !decay.is_nil();
        let bucket = &mut store.nodes[place].bucket;
        if bucket.structures().len() >= bucket::CAPACITY {
            return Err(damaged());
        }
        bucket.push(Structure { intensity, toward, cause, decay, floor, age, steady });
    }
    for [feature, is_mask, level, toward, cause, until, during] in rows(saved, "pretences")? {
        let Value::Function(feature) = feature else { continue };
        let (is_mask, level) = (is_mask.as_bool("a saved pretence")?, level.as_number("a saved level")?);
        let until = number_or_nil(&until)?;
        store.pretences.push(Pretence { feature, is_mask, level, toward, cause, until, during });
    }
    for [topic, subject, value] in rows(saved, "notes")? {
        *store.notes.get_or_add([&topic, &subject]) = value;
    }
    let climbs = table(saved, "climbs").map_or(Ok(Vec::new()), cells)?;
    for [goal, side, record, levels] in climbs {
        let mut climb = Climb { record, ..Climb::default() };
        for [emotion, toward, level] in cells(&levels)? {
            let Value::Function(_) = emotion else { continue };
            *climb.levels.get_or_add([&emotion, &toward]) = level.as_number("a saved level")?;
        }
        *store.climbs.get_or_add([&goal, &side]) = climb;
    }
    Ok(Box::new(store))
}

fn table<'s>(saved: &'s Value, name: &str) -> Option<&'s Value> {
    if let Value::Map(tables) = saved { tables.get(&Value::text(name)) } else { None }
}

fn rows<const WIDTH: usize>(saved: &Value, name: &str) -> Outcome<Vec<[Value; WIDTH]>> {
    cells(table(saved, name).ok_or_else(damaged)?)
}

fn cells<const WIDTH: usize>(rows: &Value) -> Outcome<Vec<[Value; WIDTH]>> {
    let Value::List(rows) = rows else { return Err(damaged()) };
    rows.iter().map(|row| row.as_list("a saved row")?.to_vec().try_into().map_err(|_| damaged())).collect()
}

fn number_or_nil(value: &Value) -> Outcome<Option<f64>> {
    if value.is_nil() { Ok(None) } else { value.as_number("a saved number").map(Some) }
}

fn damaged() -> Fault {
    Fault::new("the saved feelings are damaged")
}

#[cfg(test)]
mod tests {
    use super::*;
    use hap_ir::FunctionId;

    fn store_of(emotion: Value) -> Value {
        let [toward, cause, decay] = ["toward", "cause", "decay"].map(Value::text);
        let [intensity, floor, age, level, until] = [6_usize, 4, 2, 3, 9].map(Value::from);
        let structure = [emotion, intensity, toward.clone(), cause.clone(), decay, floor, age, true.into()];
        let pretence = [Value::Function(FunctionId(8)), true.into(), level, toward, cause, until, Value::Nil];
        let note = ["attitudes", "subject", "value"].map(Value::text);
        Value::map([
            (Value::text("structures"), Value::list([Value::list(structure)])),
            (Value::text("pretences"), Value::list([Value::list(pretence)])),
            (Value::text("notes"), Value::list([Value::list(note)])),
        ])
    }

    #[test]
    fn a_restored_store_saves_the_same() {
        let saved = store_of(Value::Function(FunctionId(3)));
        assert_eq!(restore(&saved).unwrap().save(), saved);
    }

    #[test]
    fn a_feeling_whose_type_is_lost_is_dropped() {
        let saved = restore(&store_of(Value::Nil)).unwrap().save();
        assert!(rows::<8>(&saved, "structures").unwrap().is_empty());
        assert_eq!(rows::<3>(&saved, "notes").unwrap().len(), 1);
    }

    #[test]
    fn a_damaged_save_is_an_error() {
        let short_row = Value::map([(Value::text("structures"), Value::list([Value::list([Value::Nil])]))]);
        assert_eq!(restore(&short_row).err(), Some(damaged()));
        assert_eq!(restore(&Value::Nil).err(), Some(damaged()));
    }
}
