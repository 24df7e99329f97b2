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

/// The times of a [`Config`], converted once.
#[derive(Debug, Clone)]
pub(crate) struct Timeouts {
    pub initial_replay: Nanos,
    pub min_replay: Nanos,
    pub max_replay: Nanos,
    pub reorder: Option<Nanos>,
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
        let min_replay = nanos(config.min_replay_timeout);
        Self {
            initial_replay: nanos(config.initial_replay_timeout),
            min_replay,
            // Backoff must leave room for several tries, however soon the caller gives up.
            max_replay: nanos(config.max_replay_timeout).min(give_up / 4).max(min_replay),
            reorder: config.reorder_wait.map(nanos),
            give_up,
            close: nanos(config.close_timeout),
            idle: config.idle_timeout.map_or(NEVER, nanos),
            keepalive: config.keepalive_interval.map_or(NEVER, nanos),
            quiet: nanos(config.quiet_time),
            nudge: nanos(config.nudge_interval),
        }
    }
}
