//! The operators.

use super::Vm;
use crate::error::{Fault, Outcome};
use crate::value::{Draft, List, Map, Shared, Value, Vector, show_number};
use hap_ir::{Arithmetic, Reg};
use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::num::NonZero;

/// Numbers, texts and bools have an order among their own kind, and lists have that of their items.
pub(super) fn compare(left: &Value, right: &Value) -> Option<Ordering> {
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

/// Adding or removing items one at a time beats copying a list if it is this many times as long as they are.
pub(super) const FEW_ITEMS_RATIO: usize = 64;

impl Vm<'_> {
    #[inline(never)]
    pub(super) fn calculate_in(
        &mut self,
        registers: &mut [Value],
        operator: Arithmetic,
        operands: [Reg; 3],
    ) -> Outcome<()> {
        let [to, left, right] = operands.map(usize::from);
        if let Some(vector) = calculate_vectors(operator, &registers[left], &registers[right]) {
            registers[to].set(Value::Vector(vector));
            return Ok(());
        }
        if let (true, Ok([left, right])) = (to == left, registers.get_disjoint_mut([left, right])) {
            return self.calculate(operator, left, right);
        }
        let mut result = registers[left].clone();
        self.calculate(operator, &mut result, &registers[right]).map(|()| registers[to].put(result))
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
                self.machine.meter.allow_size(sizes)?;
                let copying = if Shared::strong_count(text) > 1 { text.copying_work() } else { 0 };
                self.spend_allocating(more.copying_work() + copying)?;
                match Shared::get_mut(text) {
                    Some(text) => text.push(more),
                    None => *text = text.joined(more),
                }
            }
            (Arithmetic::Add, Value::List(list), Value::List(more)) => {
                self.machine.meter.allow_size(sizes)?;
                self.concatenate(list, more)?;
            }
            (Arithmetic::Add, Value::Map(map), Value::Map(more)) => {
                self.machine.meter.allow_size(sizes)?;
                self.spend_allocating(6 * (more.len() + Map::edit_cost(map)) as u64)?;
                let map = Map::edit(map);
                more.iter().for_each(|(key, value)| map.insert(key.clone(), value.clone()));
            }
            (Arithmetic::Subtract, Value::List(list), Value::List(unwanted)) => {
                if let [only] = &unwanted[..] {
                    self.position_of(list, only)?.map_or(Ok(()), |index| self.remove_item(list, index))?;
                } else {
                    self.spend_allocating(sizes as u64)?;
                    remove_first_matches(list, unwanted);
                }
            }
            (Arithmetic::Subtract, Value::Map(map), Value::List(keys)) => {
                self.spend_allocating(6 * (Map::edit_cost(map) as u64 + u64::from(right.measure().size)))?;
                let map = Map::edit(map);
                keys.iter().for_each(|key| map.remove(key));
            }
            _ => {
                let result = calculate_vectors(operator, left, right);
                *left = Value::Vector(result.ok_or_else(|| cannot_calculate(operator, left, right))?);
            }
        }
        Ok(())
    }

    /// Adds to whichever of the two lists is far longer, so that a loop which prepends does not copy it each time.
    fn concatenate(&mut self, list: &mut Shared<List>, more: &Shared<List>) -> Outcome<()> {
        if list.len() >= more.len() / FEW_ITEMS_RATIO {
            self.spend_allocating(2 * (more.len() + List::edit_cost(list)) as u64)?;
            List::edit(list).extend(more);
            return Ok(());
        }
        let mut longer = more.clone();
        for item in list.iter().rev() {
            self.insert_item(&mut longer, 0, item.clone())?;
        }
        *list = longer;
        Ok(())
    }

    pub(super) fn insert_item(&mut self, list: &mut Shared<List>, index: usize, item: Value) -> Outcome<()> {
        self.spend_allocating((2 + 2 * List::edit_cost(list) + list.shift_cost(index)) as u64)?;
        List::edit(list).insert(index, item);
        Ok(())
    }

    pub(super) fn remove_item(&mut self, list: &mut Shared<List>, index: usize) -> Outcome<()> {
        self.spend_allocating((1 + 2 * List::edit_cost(list) + list.shift_cost(index)) as u64)?;
        List::edit(list).remove(index);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn are_equal(&mut self, left: &Value, right: &Value) -> Outcome<bool> {
        if left.is_compared_by_content() {
            self.spend(left.measure().size.min(right.measure().size).into())?;
        }
        Ok(left == right)
    }

    #[inline(always)]
    pub(super) fn is_less(&mut self, left: &Value, right: &Value) -> Outcome<bool> {
        match (left, right) {
            (Value::Number(left), Value::Number(right)) => Ok(left < right),
            _ => self.is_other_less(left, right),
        }
    }

    #[inline(never)]
    fn is_other_less(&mut self, left: &Value, right: &Value) -> Outcome<bool> {
        self.spend(left.measure().size.min(right.measure().size).into())?;
        compare(left, right).map(Ordering::is_lt).ok_or_else(|| self.cannot_order(left, right))
    }

    #[cold]
    pub(super) fn cannot_order(&self, left: &Value, right: &Value) -> Fault {
        Fault::new(format!(
            "cannot tell which is greater, {} or {}",
            self.printer().quoted(left),
            self.printer().quoted(right)
        ))
        .help("numbers can be compared with numbers, and texts with texts")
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
    pub(super) fn position_of(&mut self, list: &List, item: &Value) -> Outcome<Option<usize>> {
        let position = list.lazy_iter().position(|other| other == item);
        self.spend(position.unwrap_or(list.len()) as u64 * (1 + u64::from(item.measure().size) / 8))?;
        Ok(position)
    }

    #[inline]
    pub(super) fn index(&mut self, of: &Value, index: &Value) -> Outcome<Value> {
        match of {
            Value::List(list) => {
                Ok(list.get(position(index, list.len(), "list")?).map_or(Value::Nil, Value::copy))
            }
            Value::Map(map) => {
                self.spend(index.measure().size.into())?;
                Ok(map.get(index).cloned().unwrap_or_default())
            }
            Value::Text(text) => {
                let at = position(index, text.char_count(), "text")?;
                let mut character = Draft::new();
                character.push_str(text.slice(at..at + 1));
                Ok(character.finish().into())
            }
            _ => Err(of.is_not("what is indexed", "a list, a map or a text")),
        }
    }

    #[inline]
    pub(super) fn item_at(&self, of: &Value, index: usize) -> Outcome<Option<Value>> {
        match of {
            Value::List(list) => Ok(list.get(index).map(Value::copy)),
            Value::Map(map) => Ok(map.key_at(index).cloned()),
            _ => Err(of.is_not("what `for` or `some` goes through", "a list or a map")),
        }
    }

    pub(super) fn range(&mut self, start: &Value, end: &Value) -> Outcome<Value> {
        let start = start.as_number("the start of a range")?;
        let count = (end.as_number("the end of a range")? - start).ceil() as usize;
        self.machine.meter.allow_size(count)?;
        self.spend_allocating(2 * count as u64)?;
        Ok(Value::list((0..count).map(|offset| Value::Number(start + offset as f64))))
    }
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
    match calculate_if_finite(operator, left, right) {
        Some(result) => Ok(result),
        None if right == 0.0 => Err(division_by_zero()),
        None => Err(Fault::new("this number is too large").help("numbers reach about 1e308")),
    }
}

#[inline(always)]
pub(super) fn calculate_if_finite(operator: Arithmetic, left: f64, right: f64) -> Option<f64> {
    let result = match operator {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => left * right,
        Arithmetic::Divide => left / right,
        Arithmetic::Remainder => remainder(left, right),
    };
    is_finite(result).then_some(result)
}

/// `None` for any error.
#[inline]
pub(super) fn calculate_vectors(operator: Arithmetic, left: &Value, right: &Value) -> Option<Vector> {
    match (operator, left, right) {
        (Arithmetic::Add, Value::Vector(a), Value::Vector(b)) => a.zip(*b, |a, b| a + b),
        (Arithmetic::Subtract, Value::Vector(a), Value::Vector(b)) => a.zip(*b, |a, b| a - b),
        (Arithmetic::Multiply, Value::Vector(vector), Value::Number(factor))
        | (Arithmetic::Multiply, Value::Number(factor), Value::Vector(vector)) => vector.scaled(*factor),
        (Arithmetic::Divide, Value::Vector(vector), Value::Number(divisor)) => {
            vector.map(|part| part / divisor)
        }
        _ => None,
    }
}

pub(super) fn negate(value: &Value) -> Outcome<Value> {
    match value {
        Value::Vector(vector) => vector.map(|part| -part).map(Value::Vector).ok_or_else(vector_too_large),
        _ => Ok(Value::Number(-value.as_number("what `-` negates")?)),
    }
}

#[cold]
pub(super) fn vector_too_large() -> Fault {
    Fault::new("this vector is too large").help("its parts reach about 3e38")
}

#[cold]
pub(super) fn unlike_vectors() -> Fault {
    Fault::new("a vector of two numbers cannot be used with one of three")
        .help("make them alike, as with `vec(v.x, v.y, 0)` or `vec(v.x, v.z)`")
}

#[cold]
fn division_by_zero() -> Fault {
    Fault::new("cannot divide by zero").help("test the divisor first")
}

/// The quickest test of it: the product is NaN for all but a finite number.
#[inline(always)]
pub(super) fn is_finite(number: f64) -> bool {
    !(number * 0.0).is_nan()
}

/// From here up, numbers are 1 apart. So adding this to a smaller one rounds that, and leaves it in the lowest bits.
const TWO_TO_THE_52: f64 = (1_u64 << 52) as f64;

/// A whole number from 0 up to 2^52, more quickly than by a cast and a comparison.
#[inline(always)]
pub(super) fn as_whole(number: f64) -> Option<u64> {
    let shifted = number + TWO_TO_THE_52;
    let whole = shifted.to_bits() ^ TWO_TO_THE_52.to_bits();
    (whole < 1 << 52 && (shifted - TWO_TO_THE_52).to_bits() == number.to_bits()).then_some(whole)
}

/// `f64::floor` is a call into the maths library on the processors that Rust builds for by default.
#[inline(always)]
pub(super) fn floor(number: f64) -> f64 {
    if number.abs() < TWO_TO_THE_52 {
        let nearest = (number.abs() + TWO_TO_THE_52 - TWO_TO_THE_52).copysign(number);
        nearest - f64::from(u8::from(nearest > number))
    } else {
        number
    }
}

/// It has the sign of the divisor.
#[inline(always)]
pub(super) fn remainder(dividend: f64, divisor: f64) -> f64 {
    match as_whole(divisor).and_then(NonZero::new) {
        Some(divisor) => remainder_by_whole(dividend, divisor),
        None => any_remainder(dividend, divisor),
    }
}

/// Most remainders are of whole numbers, for which the processor has an instruction and `fmod` is a slow loop.
#[inline(always)]
pub(super) fn remainder_by_whole(dividend: f64, divisor: NonZero<u64>) -> f64 {
    match as_whole(dividend) {
        Some(dividend) => (dividend % divisor) as i64 as f64,
        None => any_remainder(dividend, divisor.get() as f64),
    }
}

#[cold]
#[inline(never)]
fn any_remainder(dividend: f64, divisor: f64) -> f64 {
    let rest = if divisor.is_finite() { dividend % divisor } else { f64::NAN };
    if rest != 0.0 && (rest < 0.0) != (divisor < 0.0) { rest + divisor } else { rest }
}

fn remove_first_matches(list: &mut Shared<List>, unwanted: &[Value]) {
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
    *list = Shared::new(kept);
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
        (Arithmetic::Add | Arithmetic::Subtract, Value::Vector(a), Value::Vector(b)) => {
            if a.dimensions() == b.dimensions() { vector_too_large() } else { unlike_vectors() }
        }
        (Arithmetic::Divide, Value::Vector(_), Value::Number(0.0)) => division_by_zero(),
        (Arithmetic::Multiply | Arithmetic::Divide, Value::Vector(_), Value::Number(_))
        | (Arithmetic::Multiply, Value::Number(_), Value::Vector(_)) => vector_too_large(),
        (Arithmetic::Multiply, Value::Vector(_), Value::Vector(_)) => {
            fault.help("for their dot product, call `dot(a, b)`")
        }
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

#[cfg(test)]
mod tests {
    #[test]
    fn the_quick_roundings_agree_with_the_usual_ones() {
        let sizes =
            [0.0, 1e-300, 0.3, 0.5, 1.0, 1.5, 2.5, 7.0, 2_f64.powi(52) - 0.5, 2_f64.powi(52), 1e18, 1e300];
        for number in sizes.into_iter().flat_map(|size| [size, -size]) {
            assert_eq!(super::floor(number).to_bits(), number.floor().to_bits(), "{number}");
            let is_whole = number.is_sign_positive() && number.fract() == 0.0 && number < 2_f64.powi(52);
            assert_eq!(super::as_whole(number), is_whole.then_some(number as u64), "{number}");
        }
        assert_eq!([f64::NAN, f64::INFINITY].map(super::as_whole), [None, None]);
    }

    #[test]
    fn a_remainder_is_exact_and_has_the_sign_of_its_divisor() {
        let two_to_the_63 = 2_f64.powi(63);
        let cases = [(-1.0, 5.0), (1.0, -5.0), (5.5, 2.0), (17.0, 5.0), (two_to_the_63, 10.0), (7.0, 1e12)];
        assert_eq!(cases.map(|(a, b)| super::remainder(a, b)), [4.0, -4.0, 1.5, 2.0, 8.0, 7.0]);
    }
}
