//! Numbers as text.

use std::fmt::Write;

const SIGNIFICANT_DIGITS: usize = 14;

/// Every whole number up to this one has an exact representation.
const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;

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
        // Rust prints the shortest digits that read back as the same number, so rounding first is enough.
        write!(out, "{}", to_significant_digits(number))
    };
}

/// With exactly this many decimals. Halves go away from zero, as the number would print.
pub fn fixed(number: f64, decimals: usize) -> String {
    format!("{:.decimals$}", round_to(number, decimals as i32) + 0.0)
}

impl super::Value {
    pub(crate) fn rounded(number: f64, decimals: i32) -> Self {
        Self::Number(round_to(number, decimals))
    }
}

fn round_to(number: f64, decimals: i32) -> f64 {
    if decimals == 0 {
        return number.round();
    }
    let scale = libm::pow(10.0, f64::from(decimals));
    let scaled = number * scale;
    if scaled.abs() < 1e14 { to_significant_digits(scaled).round() / scale } else { number }
}

fn to_significant_digits(number: f64) -> f64 {
    let rounded = format!("{number:.*e}", SIGNIFICANT_DIGITS - 1).parse().unwrap_or(number);
    if rounded.is_finite() { rounded } else { number }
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
    fn fixed_rounds_halves_as_they_are_written() {
        assert_eq!(fixed(1.005, 2), "1.01");
        assert_eq!(fixed(-0.001, 2), "0.00");
        assert_eq!(fixed(2.5, 0), "3");
    }
}
