use crate::Port;

/// The caller misused the API. A peer's bad frame is only counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// The port is past the last.
    #[error("there is no port {0}")]
    NoSuchPort(Port),
}

/// The buffer cannot hold the longest frame. Nothing was consumed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[error("the buffer must hold {needed} bytes")]
#[non_exhaustive]
pub struct BufferTooSmall {
    /// A length that is always enough.
    pub needed: usize,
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

/// Takes fields, their rules, and whether each holds.
pub(crate) fn require(rules: &[(&'static str, &'static str, bool)]) -> Result<(), ConfigError> {
    let broken = rules.iter().find(|(.., holds)| !holds);
    broken.map_or(Ok(()), |&(field, rule, _)| Err(ConfigError { field, rule }))
}
