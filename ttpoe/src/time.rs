//! Time inside the crate: saturating nanoseconds since the caller's origin.

use core::time::Duration;

use crate::Config;

pub(crate) type Nanos = u64;

/// A deadline that is not set. Sums saturate to it, and the clock stops short of it.
pub(crate) const NEVER: Nanos = Nanos::MAX;

#[inline]
pub(crate) fn nanos(time: Duration) -> Nanos {
    time.as_secs().saturating_mul(1_000_000_000).saturating_add(time.subsec_nanos().into())
}

/// The time that is `delay` after `time`, or [`NEVER`].
#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
pub(crate) fn later(time: Nanos, delay: Nanos) -> Nanos {
    time.saturating_add(delay)
}

/// A time of up to four seconds, for sums that a 32-bit processor does cheaply.
#[inline]
pub(crate) fn short(time: Nanos) -> u32 {
    time.try_into().unwrap_or(u32::MAX)
}

/// The times of a [`Config`], converted once.
#[derive(Debug, Clone)]
pub(crate) struct Timeouts {
    pub initial_rto: Nanos,
    pub min_rto: Nanos,
    pub max_rto: Nanos,
    pub reorder: Option<u32>,
    pub target_delay: u32,
    pub max_jitter: u32,
    pub delay_exempt_window: u16,
    pub give_up: Nanos,
    pub close: Nanos,
    pub idle: Nanos,
    pub keepalive: Nanos,
    pub quiet: Nanos,
    pub nudge: Nanos,
}

impl Timeouts {
    pub fn new(config: &Config) -> Self {
        let give_up = nanos(config.give_up_timeout);
        let min_rto = nanos(config.min_replay_timeout);
        Self {
            initial_rto: nanos(config.initial_replay_timeout),
            min_rto,
            // Backoff must leave room for several tries, however soon the caller gives up.
            max_rto: nanos(config.max_replay_timeout).min(give_up / 4).max(min_rto),
            // The scoreboard keeps such times in 32 bits.
            reorder: config.reorder_wait.map(|wait| short(nanos(wait)).min(1 << 31)),
            target_delay: short(nanos(config.target_delay)),
            max_jitter: short(nanos(config.max_scheduling_jitter)),
            delay_exempt_window: config.delay_exempt_window,
            give_up,
            close: nanos(config.close_timeout),
            idle: config.idle_timeout.map_or(NEVER, nanos),
            keepalive: config.keepalive_interval.map_or(NEVER, nanos),
            quiet: nanos(config.quiet_time),
            nudge: nanos(config.nudge_interval),
        }
    }
}
