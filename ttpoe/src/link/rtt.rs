//! The retransmission timeout (RTO) of RFC 6298, and the reordering window of RACK (RFC 8985).

use crate::time::{Nanos, Timeouts, later, short};

#[derive(Debug, Clone, Copy)]
pub(super) struct RttEstimator {
    /// SRTT. Zero until measured.
    smoothed: u32,
    /// RTTVAR.
    variation: u32,
    /// How late payloads have been seen to come, with a margin.
    reordering: u32,
    /// Timeouts in a row. Every second one doubles the next: a probe is a single frame, and under
    /// heavy loss plain doubling spends nearly all the time waiting.
    backoff: u8,
}

impl RttEstimator {
    pub const UNMEASURED: Self = Self { smoothed: 0, variation: 0, reordering: 0, backoff: 0 };

    pub fn smoothed(&self) -> Option<Nanos> {
        (self.smoothed != 0).then_some(self.smoothed.into())
    }

    /// RFC 6298, sections 2.2 and 2.3.
    #[inline]
    pub fn measure(&mut self, sample: Nanos) {
        let sample = short(sample).max(1);
        if self.smoothed == 0 {
            self.smoothed = sample;
            self.variation = sample / 2;
        } else {
            let error = self.smoothed.abs_diff(sample);
            self.variation = self.variation - self.variation / 4 + error / 4;
            self.smoothed = self.smoothed - self.smoothed / 8 + sample / 8;
        }
        self.backoff = 0;
    }

    /// Takes a time that is at least one round trip, if that gives a better first RTO.
    pub fn bound_by(&mut self, bound: Nanos, limits: &Timeouts) {
        if self.smoothed == 0 && bound < limits.initial_rto / 4 {
            self.measure(bound);
        }
    }

    /// How many RTOs have expired in a row.
    pub fn backoff(&self) -> u8 {
        self.backoff
    }

    pub fn is_backed_off(&self) -> bool {
        self.backoff > 0
    }

    pub fn back_off(&mut self) {
        self.backoff = (self.backoff + 1).min(2 * 63);
    }

    #[inline]
    pub fn end_backoff(&mut self) {
        self.backoff = 0;
    }

    /// A late arrival lengthens the window at once, and each real loss shortens it a little.
    pub fn learn_reordering(&mut self, lateness: u32, was_repaired: bool) {
        self.reordering -= if was_repaired { self.reordering / 32 } else { 0 };
        self.reordering = self.reordering.max(lateness.saturating_add(lateness / 2));
    }

    /// RFC 8985, section 6.2, step 4. It is next to nothing until reordering has been seen.
    pub fn reordering_window(&self, limits: &Timeouts) -> u32 {
        let learned = match self.reordering {
            0 => self.smoothed / 16,
            seen => seen.max(self.smoothed / 4),
        };
        limits.reorder.unwrap_or(learned.min(short(self.rto(limits)) / 2))
    }

    #[inline]
    pub fn rto(&self, limits: &Timeouts) -> Nanos {
        // On a steady path the variation dies away, and the timer would race each ACK.
        let margin = self.variation.saturating_mul(4).max(self.smoothed / 2);
        let estimate = match self.smoothed {
            0 => limits.initial_rto,
            smoothed => Nanos::from(smoothed) + Nanos::from(margin),
        };
        let mut rto = estimate.max(limits.min_rto);
        for _ in 0..self.backoff / 2 {
            rto = later(rto, rto);
        }
        rto.min(limits.max_rto)
    }
}
