//! Putting one number in place of another, at the end of any path. That changes no measure, so one pass is enough.

use super::assign::{unwatched, unwatched_field};
use super::parts::{Own, Window, position_of};
use crate::meter::Meter;
use crate::value::{Entity, Shared, Value};
use crate::vm::Machine;
use crate::vm::operators::{as_whole, calculate_if_finite};
use hap_ir::{Access, Arithmetic, Assignment, Base, Program};

struct Walk<'w> {
    /// What is left of it.
    path: &'w [Access],
    operator: Option<Arithmetic>,
    number: f64,
    program: &'w Program,
}

/// Where a walk through one value has ended.
enum Reached {
    Number,
    /// Its fields lie in the world, and not in the value.
    Entity(Entity),
}

#[inline(never)]
pub(super) fn assign_number(
    machine: &mut Machine,
    own: &Own,
    registers: &mut Window,
    assignment: &Assignment,
    number: f64,
) -> Option<()> {
    let (is_pure, frame) = (machine.is_pure(), machine.frame());
    let Machine { world, watches, meter, .. } = machine;
    let mut walk =
        Walk { path: &assignment.path, operator: assignment.operator, number, program: &own.tables.program };
    let mut reached = match assignment.base {
        Base::Register(at) | Base::Temporary(at)
            if let Value::Entity(entity) = *registers.get(usize::from(at))? =>
        {
            Reached::Entity(entity)
        }
        Base::Register(at) => {
            let (below, [variable, above @ ..]) = registers.split_at_mut_checked(at.into())? else {
                return None;
            };
            walk.through(variable, meter, |key| {
                below.get(key).or_else(|| above.get((key - below.len()).checked_sub(1)?))
            })?
        }
        _ if is_pure => return None,
        base => {
            walk.through(unwatched(world, watches, own, frame, base)?, meter, |key| registers.get(key))?
        }
    };
    while let Reached::Entity(entity) = reached {
        let Access::Field(name) = *walk.path.split_off_first()? else { return None };
        let field = unwatched_field(own.tables, world, watches, entity, name).filter(|_| !is_pure)?;
        reached = walk.through(field, meter, |key| registers.get(key))?;
    }
    Some(())
}

impl Walk<'_> {
    /// Changes the number if it gets that far. `register` finds the keys.
    #[inline(always)]
    fn through<'r>(
        &mut self,
        mut value: &mut Value,
        meter: &mut Meter,
        register: impl Fn(usize) -> Option<&'r Value>,
    ) -> Option<Reached> {
        let mut work = 0;
        while let [access, rest @ ..] = self.path {
            value = match (value, *access) {
                (Value::List(list), Access::Index(index)) => {
                    let Value::Number(index) = *register(index.into())? else { return None };
                    Shared::get_mut(list)?.item_and_measure(as_whole(index)?.try_into().ok()?)?.0
                }
                (Value::Record(record), Access::Field(name)) => {
                    let at = position_of(self.program, record.kind, name)?;
                    Shared::get_mut(record)?.fields.item_and_measure(at)?.0
                }
                (Value::Map(map), Access::Index(key)) => {
                    // A large key must be paid for before it is looked up.
                    let (map, key) =
                        (Shared::get_mut(map)?, register(key.into()).filter(|key| key.measure().size == 0)?);
                    work += 2;
                    map.value_and_measure(map.find_if_flat(key)?.ok()?)?.0
                }
                (Value::Entity(entity), _) => return Some(Reached::Entity(*entity)),
                _ => return None,
            };
            self.path = rest;
        }
        let Value::Number(old) = value else { return None };
        let new = self
            .operator
            .map_or(Some(self.number), |operator| calculate_if_finite(operator, *old, self.number))?;
        (work == 0 || meter.try_spend(work)).then(|| *old = new).map(|()| Reached::Number)
    }
}
