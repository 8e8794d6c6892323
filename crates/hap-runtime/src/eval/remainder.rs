//! `%`, which takes the divisor's sign.

/// Every float near this one is whole, so adding it rounds.
const ROUNDER: f64 = (3_u64 << 51) as f64;
const LARGE_DIVIDEND: f64 = (1_u64 << 50) as f64;

/// A whole number above 0. Dividing by it is several times quicker than `fmod`, and as exact.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(crate) struct WholeDivisor {
    whole: u32,
    inverse: f64,
}

impl WholeDivisor {
    #[inline(always)]
    pub fn new(divisor: f64) -> Option<Self> {
        let whole = divisor as u32;
        (whole > 0 && f64::from(whole) == divisor).then(|| Self { whole, inverse: 1.0 / divisor })
    }

    /// It answers for nearly all small dividends from 0 up.
    #[inline(always)]
    pub fn remainder_of(self, dividend: f64) -> Option<f64> {
        // Floats from 0 up have the order of their bits, and all others have greater bits.
        let is_below = |number: f64, end: f64| number.to_bits() < end.to_bits();
        let divisor = f64::from(self.whole);
        // The quotient is only a guess, which the last test proves.
        let quotient = dividend * self.inverse + (0.5 * self.inverse - 0.5) + ROUNDER - ROUNDER;
        let rest = dividend - quotient * divisor;
        (is_below(dividend, LARGE_DIVIDEND) && is_below(rest, divisor)).then_some(rest)
    }
}

#[inline(always)]
pub(super) fn quick_remainder(dividend: f64, divisor: f64) -> Option<f64> {
    WholeDivisor::new(divisor)?.remainder_of(dividend)
}

pub(super) fn remainder(dividend: f64, divisor: f64) -> f64 {
    let rest = dividend % divisor;
    if rest != 0.0 && (rest < 0.0) != (divisor < 0.0) { rest + divisor } else { rest }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_remainder_is_exact() {
        let small = [0_u64, 1, 2, 3, 7, 10, 999, 1_000_003, u32::MAX.into()];
        let numbers = [&small[..], &[(1 << 32) + 1, (1 << 49) + 3, (1 << 52) - 1, (1 << 52) + 2]].concat();
        for (a, b) in numbers.iter().flat_map(|a| numbers[1..].iter().map(move |b| (*a, *b))) {
            let (exact, quick) = ((a % b) as f64, quick_remainder(a as f64, b as f64));
            assert_eq!(remainder(a as f64, b as f64), exact, "{a} % {b}");
            assert!(quick == Some(exact) || quick.is_none() && a.max(b) >= 1 << 32, "{a} % {b}");
            for other in [a as f64 / 7.0, -(a as f64), -0.5] {
                let exact = remainder(other, b as f64);
                assert!(quick_remainder(other, b as f64).is_none_or(|rest| rest == exact), "{other} % {b}");
            }
        }
    }

    #[test]
    fn a_remainder_has_the_sign_of_its_divisor() {
        assert_eq!([(-1.0, 5.0), (1.0, -5.0), (5.5, 2.0)].map(|(a, b)| remainder(a, b)), [4.0, -4.0, 1.5]);
    }
}
