//! Turning a window that may be a fraction into whole payloads, and spreading them in time.

use super::fixed_point::ONE;
use crate::time::{NEVER, Nanos, later};

/// The window grows to its new size in this many steps. All at once it would make a short queue,
/// which other links would take for congestion.
const RAMP_STEPS: u32 = 8;

#[derive(Debug, Clone, Copy)]
pub(super) struct Pacer {
    /// How many payloads may be in the network now.
    pub usable: u32,
    /// How many after the last step.
    goal: u32,
    pub next_step_at: Nanos,
    interval: u32,
    step: u16,
    /// The part of a payload that rounding has held back. It is given in a later round.
    remainder: u16,
}

impl Pacer {
    pub const fn new(usable: u32) -> Self {
        Self { usable, goal: 0, next_step_at: NEVER, interval: 0, step: 0, remainder: 0 }
    }

    /// Plans a round with this window, whose growth is spread over `ramp`.
    pub fn start_round(&mut self, window: u32, ramp: u32, now: Nanos) {
        let total = window + u32::from(self.remainder);
        self.remainder = (total % ONE) as u16;
        self.goal = total / ONE;
        let growth = self.goal.saturating_sub(self.usable);
        self.step = growth.div_ceil(RAMP_STEPS) as u16;
        self.interval = ramp / growth.clamp(1, RAMP_STEPS);
        self.next_step_at = now;
        self.advance(now);
    }

    /// Plans a round of one payload, which waits for `gap` and up to an eighth more. Without that
    /// dither, links that kept in step would collide each time.
    pub fn wait(&mut self, gap: u32, now: Nanos) {
        let random = (now as u32).wrapping_mul(0x9E37_79B1);
        let dither = (u64::from(gap / 8) * u64::from(random)) >> 32;
        let next_step_at = later(now, 1 + u64::from(gap) + dither);
        *self = Self { goal: 1, step: 1, next_step_at, ..Self::new(0) };
    }

    /// Ends this round's growth, and keeps it within `window`.
    pub fn limit_to(&mut self, window: u32) {
        self.usable = self.usable.min(window.div_ceil(ONE));
        self.goal = self.usable.max(1);
    }

    #[inline]
    pub fn advance(&mut self, now: Nanos) {
        while now >= self.next_step_at {
            self.usable = (self.usable + u32::from(self.step)).min(self.goal);
            self.next_step_at = match self.usable < self.goal {
                true => later(self.next_step_at, self.interval.into()),
                false => NEVER,
            };
        }
    }
}
