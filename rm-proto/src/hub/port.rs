use core::fmt;

use super::Config;
use crate::time::Nanos;

/// Whether a port takes part. One that does not is bypassed: nothing is passed to it or from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Status {
    /// It does.
    Active,
    /// Its frames are damaged. It returns when they are sound.
    OutOfSync,
    /// Its signal is lost.
    NoSignal,
    /// The operator has turned it off.
    Disabled,
}

/// In words, such as `out of sync`.
impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["active", "out of sync", "no signal", "disabled"][*self as usize])
    }
}

/// One port's counts of frames since construction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct PortStats {
    /// Came in, and were passed on.
    pub received: u64,
    /// Were passed on through this port.
    pub sent: u64,
    /// Came in with a bad CRC or length, or were reported as damaged.
    pub damaged: u64,
    /// Came in while it was bypassed.
    pub ignored: u64,
    /// Came in after a copy had come in elsewhere.
    pub looped: u64,
    /// Came in from an ID past `Config::nodes`, or from a fifth boot of one ID.
    pub untracked: u64,
    /// Were not sent, because it had fallen too far behind.
    pub overflowed: u64,
}

/// Room for one port, for [`Hub::with_storage`](super::Hub::with_storage).
#[derive(Debug, Clone, Copy, Default)]
pub struct PortSlot {
    pub(super) is_disabled: bool,
    pub(super) is_dark: bool,
    is_out_of_sync: bool,
    /// Frames in a row that speak against `is_out_of_sync`.
    run: u8,
    pub(super) told_status: Option<Status>,
    /// Its place in the queue.
    pub(super) place: u64,
    pub(super) has_sent: bool,
    pub(super) owes_idle: bool,
    pub(super) loop_forgotten_at: Nanos,
    pub(super) has_untold_loop: bool,
    pub(super) stats: PortStats,
}

impl PortSlot {
    /// For filling a static array.
    pub const EMPTY: Self = Self {
        is_disabled: false,
        is_dark: false,
        is_out_of_sync: false,
        run: 0,
        told_status: None,
        place: 0,
        has_sent: false,
        owes_idle: false,
        loop_forgotten_at: 0,
        has_untold_loop: false,
        stats: PortStats {
            received: 0,
            sent: 0,
            damaged: 0,
            ignored: 0,
            looped: 0,
            untracked: 0,
            overflowed: 0,
        },
    };

    #[inline]
    pub(super) fn status(&self) -> Status {
        match (self.is_disabled, self.is_dark, self.is_out_of_sync) {
            (true, ..) => Status::Disabled,
            (_, true, _) => Status::NoSignal,
            (_, _, true) => Status::OutOfSync,
            _ => Status::Active,
        }
    }

    #[inline]
    pub(super) fn count(&mut self, is_sound: bool, config: &Config) {
        self.stats.damaged += u64::from(!is_sound);
        self.run = if is_sound == self.is_out_of_sync { self.run + 1 } else { 0 };
        if self.run == if is_sound { config.sound_to_return } else { config.damaged_to_bypass } {
            (self.is_out_of_sync, self.run) = (!is_sound, 0);
        }
    }
}
