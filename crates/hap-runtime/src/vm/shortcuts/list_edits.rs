//! `xs = remove_at(xs, i)` and its kin, done to the variable's own list. The built-in function would have to copy it,
//! since the variable holds it until the result is assigned.

use super::assign::unwatched;
use super::parts::{Own, Window};
use crate::link::shortcuts::ListEdit;
use crate::value::{List, Shared, Value};
use crate::vm::Machine;
use crate::vm::operators::as_whole;
use hap_ir::Base;

/// The call's arguments are the `count` registers from `first` on.
#[inline(never)]
pub(super) fn edit_list(
    machine: &mut Machine,
    own: &Own,
    registers: &mut Window,
    edit: ListEdit,
    first: u8,
    count: u8,
    variable: &Base,
) -> Option<()> {
    let (is_pure, frame) = (machine.is_pure(), machine.frame());
    let Machine { world, watches, meter, .. } = machine;
    let (below, arguments) = registers.split_at_mut(first.into());
    let [given, rest @ ..] = arguments.get_mut(..count.into())? else { return None };
    let variable = match *variable {
        Base::Register(register) => below.get_mut(usize::from(register))?,
        other => unwatched(world, watches, own, frame, other).filter(|_| !is_pure)?,
    };
    let Value::List(list) = &*given else { return None };
    let is_held = matches!(variable, Value::List(held) if Shared::ptr_eq(held, list));
    (Shared::strong_count(list) == 1 + usize::from(is_held) && list.is_flat()).then_some(())?;

    let index = index_of(edit, list.len(), rest)?;
    let inserted = rest.last_mut().filter(|_| matches!(edit, ListEdit::InsertAt));
    let mut measure = list.measure();
    inserted.iter().for_each(|item| measure.include_value(item));
    (meter.allows(measure) && meter.try_allocate(2 + list.shift_cost(index) as u64)).then_some(())?;

    variable.move_from(given);
    let Value::List(list) = variable else { unreachable!("the list has just been moved there") };
    match inserted {
        Some(item) => List::edit(list).insert(index, item.take()),
        None => List::edit(list).remove(index),
    }
    Some(())
}

/// Where the item is inserted or removed, given the arguments after the list.
#[inline(always)]
fn index_of(edit: ListEdit, len: usize, arguments: &[Value]) -> Option<usize> {
    let whole = |value: &Value| match *value {
        Value::Number(number) => usize::try_from(as_whole(number)?).ok(),
        _ => None,
    };
    match (edit, arguments) {
        (ListEdit::InsertAt, [index, _]) => whole(index).filter(|index| *index <= len),
        (ListEdit::RemoveAt, [index]) => whole(index).filter(|index| *index < len),
        (ListEdit::Slice, [start] | [start, Value::Nil]) => (whole(start)? == 1 && len > 0).then_some(0),
        (ListEdit::Slice, [start, end]) => {
            len.checked_sub(1).filter(|last| (whole(start), whole(end)) == (Some(0), Some(*last)))
        }
        _ => None,
    }
}
