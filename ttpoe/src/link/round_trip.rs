//! The replay timeout, after RFC 6298, and the wait for reordering, after RFC 8985.

use crate::time::{Nanos, Timeouts};

#[derive(Debug, Clone)]
pub(super) struct RoundTrip {
    /// Zero until measured.
    smoothed: Nanos,
    deviation: Nanos,
    /// How late payloads have been seen to come, with a margin.
    reordering: u32,
    /// Timeouts in a row. Every second one doubles the next: a probe is a single frame, and under
    /// heavy loss plain doubling spends nearly all the time waiting.
    backoff: u8,
}

impl RoundTrip {
    pub const UNMEASURED: Self = Self { smoothed: 0, deviation: 0, reordering: 0, backoff: 0 };

    pub fn smoothed(&self) -> Option<Nanos> {
        (self.smoothed != 0).then_some(self.smoothed)
    }

    #[inline]
    pub fn measure(&mut self, sample: Nanos) {
        let sample = sample.max(1);
        if self.smoothed == 0 {
            (self.smoothed, self.deviation) = (sample, sample / 2);
        } else {
            let error = self.smoothed.abs_diff(sample);
            self.deviation = self.deviation - self.deviation / 4 + error / 4;
            self.smoothed = self.smoothed - self.smoothed / 8 + sample / 8;
        }
        self.backoff = 0;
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

    /// A late arrival lengthens the wait at once, and each real loss shortens it a little.
    pub fn learn_reordering(&mut self, lateness: Option<Nanos>, was_mended: bool) {
        self.reordering -= if was_mended { self.reordering / 32 } else { 0 };
        if let Some(lateness) = lateness {
            let wait = lateness.saturating_add(lateness / 2).try_into().unwrap_or(u32::MAX);
            self.reordering = self.reordering.max(wait);
        }
    }

    pub fn reorder_wait(&self, limits: &Timeouts) -> Nanos {
        let learned = (self.smoothed / 4).max(self.reordering.into());
        limits.reorder.unwrap_or(learned.min(self.timeout(limits) / 2))
    }

    #[inline]
    pub fn timeout(&self, limits: &Timeouts) -> Nanos {
        let estimate = match self.smoothed {
            0 => limits.initial_replay,
            // On a steady path the deviation dies away, and the timer would race each ACK.
            smoothed => smoothed.saturating_add(self.deviation.saturating_mul(4).max(smoothed / 2)),
        };
        estimate
            .max(limits.min_replay)
            .saturating_mul(1 << (self.backoff / 2))
            .min(limits.max_replay)
    }
}
