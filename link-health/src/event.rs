use core::time::Duration;

use crate::{Module, Reading};

/// An input to a [`Monitor`](crate::monitor::Monitor) or an [`Index`](crate::index::Index). The
/// same event can go to both.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Event<'a> {
    /// New values for a lane, which counts from 0. Give the module's temperature with every lane,
    /// since it corrects the bias. Counts for the whole port can go with lane 0.
    Reading(u8, &'a Reading),
    /// The module that is plugged in. If it is another than before, everything starts afresh, but for
    /// a loss of light that is being warned of. That may be the fibre's, so it must be seen to end.
    Module(&'a Module),
    /// The module was swapped, although no serial number shows it.
    Replaced,
    /// The port's running counts of codewords, by how many symbols were corrected in each. There is one
    /// for each number from 0 up to what the code can correct: 16 for KP4, and 8 for KR4. A fall is taken
    /// for a reset to zero. Only the monitor uses it.
    FecHistogram(&'a [u64]),
    /// The link was repaired or rerouted, or its state is accepted as the new normal. Everything is
    /// learned again but the baseline of the laser's bias.
    Serviced,
    /// The time that `poll_timeout` gave has come.
    Timeout,
}

/// Counts of input that could not be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Stats {
    /// Values that were NaN, infinite or a mark for "no sample", and ratios that were negative.
    pub bad_values: u64,
    /// Calls whose `now` was earlier than one before. Time stood still for them.
    pub time_steps_back: u64,
}

impl Stats {
    pub(crate) const ZERO: Self = Self { bad_values: 0, time_steps_back: 0 };
}

/// Moves `clock` to `now`, unless that is backwards.
pub(crate) fn advance(clock: &mut Duration, now: Duration, steps_back: &mut u64) {
    *steps_back += u64::from(now < *clock);
    *clock = now.max(*clock);
}
