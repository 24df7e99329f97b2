/// Power at or under this is no light. Modules report darkness as -40 dBm or 0 mW.
pub(crate) const DARK_DBM: f32 = -35.0;
/// Bias under this is a laser that is switched off.
pub(crate) const OFF_MA: f32 = 0.1;

/// What is known of one lane at one moment. Set the fields that you have: each value stands until
/// it is given again, so they may come at different rates.
///
/// NaN, infinity and negative ratios are counted and left out, but a power of minus infinity (0 mW)
/// is no light. Leave out a module's "no sample" marks, such as a BER of 0.5 or an OSNR of 0.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Reading {
    /// The module's temperature.
    pub temperature_c: Option<f32>,
    /// The module's supply.
    pub voltage_v: Option<f32>,
    /// The laser's bias current.
    pub tx_bias_ma: Option<f32>,
    /// What this end sends.
    pub tx_power_dbm: Option<f32>,
    /// What the other end sends. It tells a bad fibre from a bad laser.
    pub far_tx_power_dbm: Option<f32>,
    /// What this end receives.
    pub rx_power_dbm: Option<f32>,
    /// The BER before FEC, over a recent interval. Zero counts only with [`locked`](Self::locked).
    pub pre_fec_ber: Option<f32>,
    /// The BER after FEC, over a recent interval.
    pub post_fec_ber: Option<f32>,
    /// The running count of uncorrectable codewords. A fall is taken for a reset to zero.
    pub uncorrectable: Option<u64>,
    /// Whether the receiver is locked to the data.
    pub locked: Option<bool>,
    /// The module's loss-of-signal flag. A receive power of -35 dBm or less means the same.
    pub loss_of_signal: Option<bool>,
    /// The module's transmitter-fault flag. A laser that goes dark means the same.
    pub tx_fault: Option<bool>,
    /// Whether the lane is unused, switched off on purpose or still coming up. Until this is
    /// `Some(false)` again, its readings are passed over.
    pub disabled: Option<bool>,
    /// Optical signal-to-noise ratio. This and the fields below feed only the index.
    pub osnr_db: Option<f32>,
    /// Differential group delay, which measures polarisation-mode dispersion (PMD).
    pub dgd_ps: Option<f32>,
    /// Chromatic dispersion, of either sign.
    pub cd_ps_nm: Option<f32>,
    /// Transmitter and dispersion eye closure.
    pub tdec_db: Option<f32>,
    /// The PHY's eye opening, in any linear unit. It stands in for OSNR, and for TDEC.
    pub eye_opening: Option<f32>,
    /// The PHY's responses to low, middle and high-band probes. They stand in for dispersion, PMD
    /// and TDEC.
    pub probes_db: Option<[f32; 3]>,
}

/// Makes values safe to compute with. One that is merely absurd is clamped rather than dropped, so
/// that a worse value never looks better.
pub(crate) struct Sieve<'a> {
    pub bad_values: &'a mut u64,
}

impl Sieve<'_> {
    pub fn within(&mut self, value: Option<f32>, least: f32, most: f32) -> Option<f32> {
        let value = value?;
        if least <= value && value <= most {
            return Some(value);
        }
        *self.bad_values += u64::from(!value.is_finite());
        value.is_finite().then(|| value.clamp(least, most))
    }

    pub fn temperature(&mut self, value: Option<f32>) -> Option<f32> {
        self.within(value, -100.0, 200.0)
    }

    pub fn power(&mut self, value: Option<f32>) -> Option<f32> {
        match value {
            Some(f32::NEG_INFINITY) => Some(-60.0),
            _ => self.within(value, -60.0, 40.0),
        }
    }

    pub fn ratio(&mut self, value: Option<f32>) -> Option<f32> {
        self.within(value.map(|ratio| if ratio < 0.0 { f32::NAN } else { ratio }), 0.0, 1.0)
    }
}

/// What a monitor of the laser has shown. One that a module lacks reads zero from the start.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Glow {
    Unknown,
    NeverOn,
    On,
    WentOff,
}

impl Glow {
    fn update(&mut self, is_on: Option<bool>) {
        *self = match (is_on, *self) {
            (None, glow) => glow,
            (Some(true), _) => Self::On,
            (Some(false), Self::Unknown | Self::NeverOn) => Self::NeverOn,
            (Some(false), Self::On | Self::WentOff) => Self::WentOff,
        };
    }
}

/// The values that say whether a lane is lit, once sieved.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Light {
    pub tx_bias_ma: Option<f32>,
    pub tx_power_dbm: Option<f32>,
    pub rx_power_dbm: Option<f32>,
}

/// The latest word on whether data is leaving and arriving.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Carrier {
    pub disabled: bool,
    pub flagged_lost: bool,
    pub dark: bool,
    pub locked: Option<bool>,
    pub flagged_tx_fault: bool,
    pub bias: Glow,
    pub tx_power: Glow,
}

impl Carrier {
    pub const UNKNOWN: Self = Self {
        disabled: false,
        flagged_lost: false,
        dark: false,
        locked: None,
        flagged_tx_fault: false,
        bias: Glow::Unknown,
        tx_power: Glow::Unknown,
    };

    /// Returns `None` if the lane is disabled.
    #[inline]
    pub fn update(&mut self, reading: &Reading, sieve: &mut Sieve<'_>) -> Option<Light> {
        if reading.disabled.unwrap_or(self.disabled) {
            *self = Self { disabled: true, ..Self::UNKNOWN };
            return None;
        }
        let light = Light {
            tx_bias_ma: sieve.within(reading.tx_bias_ma, 0.0, 2000.0),
            tx_power_dbm: sieve.power(reading.tx_power_dbm),
            rx_power_dbm: sieve.power(reading.rx_power_dbm),
        };
        self.disabled = false;
        self.flagged_lost = reading.loss_of_signal.unwrap_or(self.flagged_lost);
        self.dark = light.rx_power_dbm.map_or(self.dark, |power| power <= DARK_DBM);
        self.locked = reading.locked.or(self.locked);
        self.flagged_tx_fault = reading.tx_fault.unwrap_or(self.flagged_tx_fault);
        self.bias.update(light.tx_bias_ma.map(|bias| bias >= OFF_MA));
        self.tx_power.update(light.tx_power_dbm.map(|power| power > DARK_DBM));
        Some(light)
    }

    pub fn has_tx_fault(self) -> bool {
        self.flagged_tx_fault
            || match self.tx_power {
                Glow::On => false,
                Glow::WentOff => true,
                Glow::NeverOn => self.bias != Glow::On,
                Glow::Unknown => self.bias == Glow::WentOff,
            }
    }

    pub fn is_lost(self) -> bool {
        self.flagged_lost || self.dark
    }

    pub fn is_down(self) -> bool {
        self.is_lost() || self.locked == Some(false)
    }

    /// A receiver that is out of lock often counts no errors at all.
    pub fn vouches_for(self, ber: f32) -> bool {
        !self.is_down() && (ber > 0.0 || self.locked == Some(true))
    }
}
