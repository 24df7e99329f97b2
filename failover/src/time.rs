use core::time::Duration;

/// Nanoseconds, which saturate.
pub(crate) type Nanos = u64;

pub(crate) const fn nanos(duration: Duration) -> Nanos {
    duration.as_secs().saturating_mul(1_000_000_000).saturating_add(duration.subsec_nanos() as u64)
}

pub(crate) fn after(time: Nanos, wait: Duration) -> Nanos {
    time.saturating_add(nanos(wait))
}

pub(crate) fn earliest(times: impl IntoIterator<Item = Option<Nanos>>) -> Option<Nanos> {
    times.into_iter().flatten().min()
}

/// A deadline that saturated never comes.
pub(crate) fn deadline(time: Option<Nanos>) -> Option<Duration> {
    time.filter(|&time| time < Nanos::MAX).map(Duration::from_nanos)
}
