//! The operators, and the limits on the values that they build.

use super::remainder::remainder;
use crate::error::{Fault, Outcome};
use crate::state::Run;
use crate::value::{List, Value, show_number};
use hap_ir::{Arithmetic, ClassId, Reg};
use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::sync::Arc;

/// Numbers, texts and bools have an order among their own kind, and lists have that of their items.
pub(crate) fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Number(a), Value::Number(b)) => a.partial_cmp(b),
        (Value::Text(a), Value::Text(b)) => Some(a.cmp(b)),
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
        (Value::List(a), Value::List(b)) => {
            let mut orders = a.iter().zip(b.iter()).map(|(a, b)| compare(a, b));
            orders.find(|order| *order != Some(Ordering::Equal)).unwrap_or(Some(a.len().cmp(&b.len())))
        }
        _ => None,
    }
}

impl Run<'_> {
    #[inline(never)]
    pub(super) fn calculate_in(
        &mut self,
        registers: &mut [Value],
        operator: Arithmetic,
        to: Reg,
        left: Reg,
        right: &Value,
    ) -> Outcome<()> {
        if to == left {
            return self.calculate(operator, &mut registers[usize::from(to)], right);
        }
        let mut result = registers[usize::from(left)].clone();
        self.calculate(operator, &mut result, right)?;
        registers[usize::from(to)] = result;
        Ok(())
    }

    /// Changes `left` in place, or not at all if there is an error.
    pub(super) fn calculate(&mut self, operator: Arithmetic, left: &mut Value, right: &Value) -> Outcome<()> {
        if let (Value::Number(a), Value::Number(b)) = (&mut *left, right) {
            *a = calculate_numbers(operator, *a, *b)?;
            return Ok(());
        }
        let sizes = left.measure().size as usize + right.measure().size as usize;
        match (operator, &mut *left, right) {
            (Arithmetic::Add, Value::Text(text), Value::Text(more)) => {
                self.allow_size(sizes)?;
                self.spend_making((more.len() + copied(text, text.len())) as u64 / 8)?;
                Arc::make_mut(text).push_str(more);
            }
            (Arithmetic::Add, Value::List(list), Value::List(more)) => {
                self.allow_size(sizes)?;
                self.spend_making(2 * (more.len() + copied(list, list.len())) as u64)?;
                Arc::make_mut(list).extend(more);
            }
            (Arithmetic::Add, Value::Map(map), Value::Map(more)) => {
                self.allow_size(sizes)?;
                self.spend_making(6 * (more.len() + copied(map, map.len())) as u64)?;
                let map = Arc::make_mut(map);
                more.iter().for_each(|(key, value)| map.insert(key.clone(), value.clone()));
            }
            (Arithmetic::Subtract, Value::List(list), Value::List(unwanted)) => {
                self.spend_making(sizes as u64)?;
                remove_first_matches(list, unwanted);
            }
            (Arithmetic::Subtract, Value::Map(map), Value::List(keys)) => {
                let moves = (keys.len() * map.len() / 8) as u64;
                self.spend_making(
                    6 * copied(map, map.len()) as u64 + u64::from(right.measure().size) + moves,
                )?;
                keys.iter().for_each(|key| Arc::make_mut(map).remove(key));
            }
            _ => return Err(cannot_calculate(operator, left, right)),
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn are_equal(&mut self, left: &Value, right: &Value) -> Outcome<bool> {
        if let Value::List(_) | Value::Map(_) | Value::Record(_) | Value::Text(_) | Value::Closure(_) = left {
            self.spend(left.measure().size.min(right.measure().size).into())?;
        }
        Ok(left == right)
    }

    #[inline(never)]
    pub fn is_less(&mut self, left: &Value, right: &Value) -> Outcome<bool> {
        self.spend(left.measure().size.min(right.measure().size).into())?;
        compare(left, right).map(Ordering::is_lt).ok_or_else(|| self.cannot_order(left, right))
    }

    #[cold]
    pub fn cannot_order(&self, left: &Value, right: &Value) -> Fault {
        Fault::new(format!("cannot tell which is greater, {} or {}", self.quoted(left), self.quoted(right)))
            .help("numbers can be compared with numbers, and texts with texts")
    }

    #[inline(never)]
    pub(super) fn has_trait(&self, value: &Value, class: ClassId) -> bool {
        let has_it = |of| of == class || self.linked.classes[of].traits.contains(&class);
        matches!(value, Value::Entity(entity) if has_it(entity.class))
    }

    #[inline(never)]
    pub(super) fn contains(&mut self, whole: &Value, part: &Value) -> Outcome<bool> {
        match whole {
            Value::List(list) => Ok(self.position_of(list, part)?.is_some()),
            Value::Map(map) => self.spend(part.measure().size.into()).map(|()| map.contains_key(part)),
            Value::Text(text) => {
                self.spend(whole.measure().size.into())?;
                Ok(text.contains(part.as_text("what is looked for in a text")?))
            }
            _ => Err(whole.is_not("what follows `in`", "a list, a map or a text")),
        }
    }

    #[inline]
    pub fn position_of(&mut self, list: &[Value], item: &Value) -> Outcome<Option<usize>> {
        let position = list.iter().position(|other| other == item);
        self.spend(position.unwrap_or(list.len()) as u64 * (1 + u64::from(item.measure().size) / 8))?;
        Ok(position)
    }

    #[inline]
    pub(super) fn index(&mut self, of: &Value, index: &Value) -> Outcome<Value> {
        match of {
            Value::List(list) => Ok(list[position(index, list.len(), "list")?].copy()),
            Value::Map(map) => {
                self.spend(index.measure().size.into())?;
                Ok(map.get(index).cloned().unwrap_or_default())
            }
            Value::Text(text) => {
                self.spend(of.measure().size.into())?;
                let at = position(index, text.chars().count(), "text")?;
                Ok(Value::text(text.chars().skip(at).take(1).collect::<String>()))
            }
            _ => Err(of.is_not("what is indexed", "a list, a map or a text")),
        }
    }

    #[inline]
    pub(super) fn item_at(&self, of: &Value, index: usize) -> Outcome<Option<Value>> {
        match of {
            Value::List(list) => Ok(list.get(index).map(Value::copy)),
            Value::Map(map) => Ok(map.get_index(index).map(|(key, _)| key.clone())),
            _ => Err(of.is_not("what `for` or `some` goes through", "a list or a map")),
        }
    }

    pub(super) fn range(&mut self, start: &Value, end: &Value) -> Outcome<Value> {
        let start = start.as_number("the start of a range")?;
        let count = (end.as_number("the end of a range")? - start).ceil() as usize;
        self.allow_size(count)?;
        self.spend_making(2 * count as u64)?;
        Ok(Value::list((0..count).map(|offset| Value::Number(start + offset as f64))))
    }

    /// Admits a new value, for which `items` were copied.
    #[inline]
    pub fn built(&mut self, value: Value, items: usize) -> Outcome<Value> {
        self.spend_making(2 * items as u64)?;
        self.check_measure(&value).map(|()| value)
    }

    #[inline]
    pub fn check_measure(&self, value: &Value) -> Outcome<()> {
        self.allow_size(value.measure().size as usize)?;
        self.allow_depth(value, 0)
    }

    #[inline]
    pub fn allow_size(&self, size: usize) -> Outcome<()> {
        let limit = self.state.limits().value_size;
        if size <= limit {
            return Ok(());
        }
        let message = format!("this value would pass the limit of {limit} items in size");
        Err(Fault::limit(message, "value_size", "look for a text or a list that grows without end"))
    }

    /// Whether a value may stand inside `around` others.
    #[inline]
    pub(super) fn allow_depth(&self, value: &Value, around: usize) -> Outcome<()> {
        let limit = self.state.limits().value_depth;
        if value.measure().depth as usize + around <= limit || true_depth(value) + around <= limit {
            return Ok(());
        }
        let message = format!("this value would pass the limit of {limit} levels of nesting");
        Err(Fault::limit(message, "value_depth", "keep a flat list in place of one value inside another"))
    }
}

fn true_depth(value: &Value) -> usize {
    let deepest =
        |items: &mut dyn Iterator<Item = &Value>| items.map(|item| true_depth(item) + 1).max().unwrap_or(0);
    match value {
        Value::List(list) => deepest(&mut list.iter()),
        Value::Map(map) => deepest(&mut map.keys().chain(map.values())),
        Value::Record(record) => deepest(&mut record.fields.iter()),
        other => other.measure().depth as usize,
    }
}

/// How many items changing this would first copy.
pub(super) fn copied<T>(shared: &Arc<T>, len: usize) -> usize {
    if Arc::strong_count(shared) > 1 { len } else { 0 }
}

#[inline]
pub(super) fn position(index: &Value, len: usize, kind: &str) -> Outcome<usize> {
    let number = index.as_number("an index")?;
    let position = number as usize;
    if position < len && position as f64 == number {
        Ok(position)
    } else {
        Err(out_of_range(number, len, kind))
    }
}

#[cold]
fn out_of_range(index: f64, len: usize, kind: &str) -> Fault {
    let fault =
        Fault::new(format!("index {} is out of range for a {kind} of length {len}", show_number(index)));
    match len {
        0 => fault.help("test `len` first"),
        _ => fault.help(format!("an index is a whole number, here from 0 to {}", len - 1)),
    }
}

#[inline]
pub(super) fn calculate_numbers(operator: Arithmetic, left: f64, right: f64) -> Outcome<f64> {
    let result = match operator {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => left * right,
        Arithmetic::Divide => left / right,
        Arithmetic::Remainder => remainder(left, right),
    };
    match result.is_finite() {
        true => Ok(result),
        false if right == 0.0 => Err(Fault::new("cannot divide by zero").help("test the divisor first")),
        false => Err(Fault::new("this number is too large").help("numbers reach about 1e308")),
    }
}

fn remove_first_matches(list: &mut Arc<List>, unwanted: &[Value]) {
    if let [only] = unwanted {
        if let Some(at) = list.iter().position(|item| item == only) {
            Arc::make_mut(list).remove(at);
        }
        return;
    }
    let mut counts = FxHashMap::<&Value, usize>::default();
    unwanted.iter().for_each(|item| *counts.entry(item).or_default() += 1);
    let kept = list.iter().filter(|item| match counts.get_mut(*item) {
        Some(count) if *count > 0 => {
            *count -= 1;
            false
        }
        _ => true,
    });
    let kept = List::new(kept.cloned().collect());
    *list = Arc::new(kept);
}

#[cold]
fn cannot_calculate(operator: Arithmetic, left: &Value, right: &Value) -> Fault {
    let (a, b) = (left.a_kind(), right.a_kind());
    let fault = Fault::new(match operator {
        Arithmetic::Add => format!("cannot add {a} and {b}"),
        Arithmetic::Subtract => format!("cannot subtract {b} from {a}"),
        Arithmetic::Multiply => format!("cannot multiply {a} by {b}"),
        Arithmetic::Divide | Arithmetic::Remainder => format!("cannot divide {a} by {b}"),
    });
    match (operator, left, right) {
        (_, Value::Nil, _) | (_, _, Value::Nil) => {
            fault.help("`nil` may be a missing key, or a variable not yet set")
        }
        (Arithmetic::Add, Value::Text(_), _) | (Arithmetic::Add, Value::Number(_), Value::Text(_)) => {
            fault.help("put a value into a text with braces, as in \"score: {n}\"")
        }
        (Arithmetic::Add | Arithmetic::Subtract, Value::List(_), _)
        | (Arithmetic::Subtract, Value::Map(_), _) => fault.help("put a single item in a list, as in `[x]`"),
        _ => fault,
    }
}
