use core::time::Duration;

/// Nanoseconds, which saturate.
pub(crate) type Nanos = u64;

pub(crate) fn nanos(duration: Duration) -> Nanos {
    duration.as_secs().saturating_mul(1_000_000_000).saturating_add(duration.subsec_nanos().into())
}

pub(crate) fn after(time: Nanos, wait: Duration) -> Nanos {
    time.saturating_add(nanos(wait))
}

/// The earliest of the times. One that saturated never comes.
pub(crate) fn deadline(times: impl IntoIterator<Item = Option<Nanos>>) -> Option<Duration> {
    times.into_iter().flatten().min().filter(|&time| time < Nanos::MAX).map(Duration::from_nanos)
}
