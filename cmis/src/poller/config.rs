use core::time::Duration;

/// A [`Poller`](super::Poller)'s timers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Config {
    /// How often monitors and flags are read, and an empty cage is tried. Default: 1 s.
    pub monitor_interval: Duration,
    /// How often the vendor, part and serial number are read, to notice a swap. It is done at the
    /// start of a round of monitors. Default: 10 s.
    pub identity_interval: Duration,
    /// The least time from one answer to the interrupt pin to the next, which a lasting alarm asserts again
    /// and again. Default: 100 ms.
    pub interrupt_interval: Duration,
    /// The wait after a NACK, and the least between looks at something that is awaited. Default: 10
    /// ms.
    pub retry_interval: Duration,
    /// A module that NACKs for this long is gone. A reset takes up to 2 s. Default: 2.5 s.
    pub absent_after: Duration,
    /// How long a VDM freeze may take. Default: 1 s.
    pub freeze_timeout: Duration,
    /// How long a module may take to accept an application, which it does not advertise. Default:
    /// 10 s.
    pub configure_timeout: Duration,
    /// Added to the limit of each step of bring-up, as modules advertise too little. Default: 1 s.
    pub step_margin: Duration,
}

impl Config {
    /// The defaults, as a constant.
    pub const DEFAULT: Self = Self {
        monitor_interval: Duration::from_secs(1),
        identity_interval: Duration::from_secs(10),
        interrupt_interval: Duration::from_millis(100),
        retry_interval: Duration::from_millis(10),
        absent_after: Duration::from_millis(2500),
        freeze_timeout: Duration::from_secs(1),
        configure_timeout: Duration::from_secs(10),
        step_margin: Duration::from_secs(1),
    };

    pub(super) fn check(&self) -> Result<(), ConfigError> {
        let intervals = [
            ("monitor_interval", self.monitor_interval),
            ("identity_interval", self.identity_interval),
            ("interrupt_interval", self.interrupt_interval),
            ("retry_interval", self.retry_interval),
            ("absent_after", self.absent_after),
        ];
        let zero = intervals.into_iter().find(|(_, interval)| interval.is_zero());
        zero.map_or(Ok(()), |(field, _)| Err(ConfigError { field, rule: "must not be zero" }))
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// A setting is out of range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[error("{field} {rule}")]
#[non_exhaustive]
pub struct ConfigError {
    /// The name of the field.
    pub field: &'static str,
    /// The rule that it breaks, in words.
    pub rule: &'static str,
}
