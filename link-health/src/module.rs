use crc::{CRC_64_XZ, Crc, NoTable};

/// A module's identity, and the limits that it advertises.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "each name is a quantity and its unit")]
pub struct Module {
    pub(crate) id: u64,
    pub temperature_c: Limits,
    pub voltage_v: Limits,
    pub tx_bias_ma: Limits,
    pub tx_power_dbm: Limits,
    pub rx_power_dbm: Limits,
}

impl Module {
    /// A module with no limits of its own. `serial` is anything that tells it from others.
    pub const fn new(serial: &[u8]) -> Self {
        Self {
            id: Crc::<u64, NoTable>::new(&CRC_64_XZ).checksum(serial),
            temperature_c: Limits::NONE,
            voltage_v: Limits::NONE,
            tx_bias_ma: Limits::NONE,
            tx_power_dbm: Limits::NONE,
            rx_power_dbm: Limits::NONE,
        }
    }
}

/// The limits of one quantity. Limits that are out of order, all alike or beyond belief are set
/// aside for those of the [`Config`](crate::monitor::Config).
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[allow(missing_docs, reason = "the names are the standards'")]
pub struct Limits {
    pub low_alarm: Option<f32>,
    pub low_warning: Option<f32>,
    pub high_warning: Option<f32>,
    pub high_alarm: Option<f32>,
}

impl Limits {
    /// No limits.
    pub const NONE: Self =
        Self { low_alarm: None, low_warning: None, high_warning: None, high_alarm: None };

    /// All four limits, from the lowest to the highest.
    pub const fn new(low_alarm: f32, low_warning: f32, high_warning: f32, high_alarm: f32) -> Self {
        Self {
            low_alarm: Some(low_alarm),
            low_warning: Some(low_warning),
            high_warning: Some(high_warning),
            high_alarm: Some(high_alarm),
        }
    }
}

/// What a laser drew when it was new to the link.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct BiasBaseline {
    /// The bias.
    pub bias_ma: f32,
    /// The temperature at that bias. Without it there is no correction.
    pub temperature_c: Option<f32>,
    /// How much more it draws for each degree.
    pub percent_per_c: f32,
}
