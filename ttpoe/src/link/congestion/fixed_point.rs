//! Arithmetic on windows and times in 32 bits, so that a small processor needs no floating point.

use crate::time::short;

/// Windows count payloads, and shares count wholes, in units of which this many make one.
pub(super) const ONE: u32 = 1 << 10;

/// `value` times `numerator` over `denominator`, to within one part in 30,000. It saturates.
///
/// It avoids 64-bit division, which on a small processor is a slow and large library routine.
pub(super) fn scale(value: u32, numerator: u32, denominator: u32) -> u32 {
    let up = numerator.leading_zeros().min(31);
    let down = 16_u32.saturating_sub(denominator.leading_zeros());
    let ratio = (numerator << up) / (denominator >> down).max(1);
    short((u64::from(value) * u64::from(ratio)) >> (up + down))
}

/// The square root of a window, by Newton's method. The library's takes a table of 512 bytes.
pub(super) fn square_root(window: u32) -> u32 {
    let scaled = window * 16;
    let mut root = 1 << scaled.ilog2().div_ceil(2);
    for _ in 0..2 {
        root = (root + scaled / root) / 2;
    }
    root * const { (ONE / 16).isqrt() }
}

#[cfg(test)]
mod tests {
    use super::{ONE, scale, square_root};

    #[test]
    fn results_are_near_those_of_floating_point() {
        let values = || [16, 100, 1023, 1024, 65_537, 1_000_003, 65_534 * ONE].into_iter();
        for (a, b, c) in
            values().flat_map(|a| values().flat_map(move |b| values().map(move |c| (a, b, c))))
        {
            let exact = (f64::from(a) * f64::from(b) / f64::from(c)).min(u32::MAX.into());
            assert!((f64::from(scale(a, b, c)) - exact).abs() <= 1.0 + exact / 30_000.0);
        }
        for window in values() {
            let exact = (f64::from(window) * f64::from(ONE)).sqrt();
            assert!((f64::from(square_root(window)) / exact - 1.0).abs() < 0.03, "{window}");
        }
    }
}
