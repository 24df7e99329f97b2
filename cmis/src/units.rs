//! The quantities that modules measure.

use core::fmt;

macro_rules! unit {
    ($(#[$doc:meta])* $name:ident, $symbol:literal, $decimals:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub struct $name(pub f32);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{:.*} {}", f.precision().unwrap_or($decimals), self.0, $symbol)
            }
        }
    };
}

unit!(
    /// A temperature.
    Celsius, "°C", 1
);
unit!(
    /// A supply voltage.
    Volts, "V", 3
);
unit!(
    /// A laser's bias current.
    Milliamps, "mA", 2
);

/// Optical power. It is always finite, and zero is a measurement: no light.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Power(f32);

impl Power {
    /// No light.
    pub const DARK: Self = Self(0.0);

    /// What is negative or NaN becomes no light.
    pub const fn from_mw(mw: f32) -> Self {
        Self(if mw > 0.0 { mw.min(f32::MAX) } else { 0.0 })
    }

    /// From decibels over one milliwatt.
    pub fn from_dbm(dbm: f32) -> Self {
        Self::from_mw(libm::exp10f(dbm / 10.0))
    }

    /// In milliwatts.
    pub const fn mw(self) -> f32 {
        self.0
    }

    /// In decibels over one milliwatt, or `None` for no light.
    pub fn dbm(self) -> Option<f32> {
        (self.0 > 0.0).then(|| 10.0 * libm::log10f(self.0))
    }
}

impl fmt::Display for Power {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.dbm() {
            Some(dbm) => write!(f, "{dbm:.*} dBm", f.precision().unwrap_or(2)),
            None => f.write_str("no light"),
        }
    }
}
