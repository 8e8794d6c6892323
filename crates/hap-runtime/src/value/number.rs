//! Numbers as text.

use std::fmt::Write;

const SIGNIFICANT_DIGITS: usize = 14;

/// Every whole number up to this one has an exact representation.
const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;

/// All that have an exact representation.
const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
    1e19, 1e20, 1e21, 1e22,
];

/// Whole numbers up to 2^53 exactly, and others to 14 significant digits. There is never an exponent.
pub fn show_number(number: f64) -> String {
    let mut shown = String::new();
    write_number(&mut shown, number);
    shown
}

/// The same, at the end of a string.
#[inline]
pub(crate) fn write_number(out: &mut impl Write, number: f64) {
    let whole = number as i64;
    _ = if whole as f64 == number && number.abs() <= LARGEST_EXACT {
        out.write_str(itoa::Buffer::new().format(whole))
    } else {
        write_rounded(out, number)
    };
}

#[inline(never)]
fn write_rounded(out: &mut impl Write, number: f64) -> std::fmt::Result {
    match Decimal::nearest(number) {
        Some(decimal) => decimal.trimmed().write(out),
        // Rust prints the shortest digits that read back as the same number, so rounding first is enough.
        None => write!(out, "{}", round_as_text(number)),
    }
}

/// With exactly this many decimals, at most 20. Halves go away from zero, as the number would print.
pub fn fixed(number: f64, decimals: usize) -> String {
    let Some(units) = in_units(number, decimals) else {
        return format!("{:.decimals$}", round_to(number, decimals));
    };
    let mut shown = String::new();
    _ = Decimal { units: units as i64, decimals }.write(&mut shown);
    shown
}

/// To at most 20 decimals.
pub(crate) fn round_to(number: f64, decimals: usize) -> f64 {
    match in_units(number, decimals) {
        Some(units) => units / POWERS_OF_TEN[decimals],
        None if decimals == 0 => number.round(),
        None => number,
    }
}

/// The nearest whole number of tenths, hundredths or the like, unless that has more than 14 digits.
fn in_units(number: f64, decimals: usize) -> Option<f64> {
    let scaled = Some(number * POWERS_OF_TEN[decimals]).filter(|scaled| scaled.abs() < 1e14)?;
    let is_exact = decimals == 0 || scaled == 0.0;
    let printed = || Decimal::nearest(scaled).map_or_else(|| round_as_text(scaled), Decimal::number);
    Some(if is_exact { scaled } else { printed() }.round())
}

/// To 14 significant digits. It suits any number, and takes ten times as long as [`Decimal::nearest`].
#[cold]
fn round_as_text(number: f64) -> f64 {
    let rounded = format!("{number:.*e}", SIGNIFICANT_DIGITS - 1).parse().unwrap_or(number);
    if rounded.is_finite() { rounded } else { number }
}

/// A whole number, with the point moved to the left.
#[derive(Clone, Copy)]
struct Decimal {
    units: i64,
    decimals: usize,
}

impl Decimal {
    /// A number's 14 significant digits, if one multiplication is sure to find them.
    fn nearest(number: f64) -> Option<Self> {
        let decimals = POWERS_OF_TEN.partition_point(|power| number.abs() * power < 1e13);
        let scaled = Some(number.abs() * POWERS_OF_TEN.get(decimals)?).filter(|scaled| *scaled < 1e14)?;
        let (whole, rest) = (scaled as i64, scaled - scaled as i64 as f64);
        // The product's own rounding may have brought it to a half, but never past one.
        let units = (rest != 0.5).then_some(whole + i64::from(rest > 0.5))?;
        Some(Self { units: if number < 0.0 { -units } else { units }, decimals })
    }

    fn number(self) -> f64 {
        self.units as f64 / POWERS_OF_TEN[self.decimals]
    }

    /// With no zero at the end of its decimals.
    fn trimmed(mut self) -> Self {
        for zeros in [8, 4, 2, 1] {
            let power = 10_i64.pow(zeros as u32);
            if self.decimals >= zeros && self.units % power == 0 {
                self = Self { units: self.units / power, decimals: self.decimals - zeros };
            }
        }
        self
    }

    fn write(self, out: &mut impl Write) -> std::fmt::Result {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(self.units.unsigned_abs());
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(self.decimals));
        if self.units < 0 {
            out.write_str("-")?;
        }
        out.write_str(if whole.is_empty() { "0" } else { whole })?;
        if self.decimals > 0 {
            out.write_str(".")?;
            (fraction.len()..self.decimals).try_for_each(|_| out.write_str("0"))?;
            out.write_str(fraction)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_print_without_noise_or_exponents() {
        assert_eq!(show_number(0.1 + 0.2), "0.3");
        assert_eq!(show_number(-0.0), "0");
        assert_eq!(show_number(2.0 / 3.0), "0.66666666666667");
        assert_eq!(show_number(1e21), "1000000000000000000000");
        assert_eq!(show_number(123_456_789_012_345_678.0), "123456789012350000");
        assert_eq!(show_number(1.5e-9), "0.0000000015");
    }

    #[test]
    fn whole_numbers_print_exactly() {
        assert_eq!(show_number(123_456_789_012_345.0), "123456789012345");
        assert_eq!(show_number(-9_007_199_254_740_992.0), "-9007199254740992");
        assert_eq!(fixed(999_999_999_999_999.0, 1), "999999999999999.0");
    }

    #[test]
    fn rounding_by_arithmetic_agrees_with_rounding_as_text() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            // Those that end in a 5 or in 9s, and their neighbours, are the ones that could tip.
            let digits = random.i64(-999_999_999_999_999..=999_999_999_999_999);
            let digits = [digits, digits / 10 * 10 + 5, digits % 2000, 999_999_999_999_999 - digits % 9];
            let written: f64 =
                format!("{}e-{}", digits[random.usize(..4)], random.u8(1..26)).parse().unwrap();
            for number in [written, written.next_up(), written.next_down()] {
                assert_eq!(show_number(number), (round_as_text(number) + 0.0).to_string());
                let decimals = random.usize(..=20);
                let scale = libm::pow(10.0, decimals as f64);
                let expected = match number * scale {
                    _ if decimals == 0 => number.round(),
                    scaled if scaled.abs() < 1e14 => round_as_text(scaled).round() / scale,
                    _ => number,
                };
                assert_eq!(round_to(number, decimals).to_bits(), expected.to_bits(), "{number}, {decimals}");
                assert_eq!(fixed(number, decimals), format!("{:.decimals$}", expected + 0.0));
            }
        }
    }

    #[test]
    fn fixed_rounds_halves_as_they_are_written() {
        assert_eq!(fixed(1.005, 2), "1.01");
        assert_eq!(fixed(-0.001, 2), "0.00");
        assert_eq!(fixed(2.5, 0), "3");
    }
}
