use core::time::Duration;

/// Nanoseconds, which saturate.
pub(crate) type Nanos = u64;

#[inline]
pub(crate) fn nanos(duration: Duration) -> Nanos {
    duration.as_secs().saturating_mul(1_000_000_000).saturating_add(duration.subsec_nanos().into())
}

#[inline]
pub(crate) fn after(time: Nanos, wait: Nanos) -> Nanos {
    time.saturating_add(wait)
}

/// The earliest of the times. One that saturated never comes.
#[inline]
pub(crate) fn deadline<const N: usize>(times: [Option<Nanos>; N]) -> Option<Duration> {
    let earliest = times
        .into_iter()
        .fold(Nanos::MAX, |earliest, time| earliest.min(time.unwrap_or(Nanos::MAX)));
    (earliest < Nanos::MAX).then(|| Duration::from_nanos(earliest))
}
