//! Readings, held compactly until they can be put in order.

use std::cmp::Ordering;
use std::time::Duration;

use link_health::Reading;

/// A column that holds a measurement.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Measure {
    Temperature,
    Voltage,
    TxBias,
    TxPower,
    FarTxPower,
    RxPower,
    PreFecBer,
    PostFecBer,
    Osnr,
    Dgd,
    Dispersion,
    Tdec,
}

/// One link's rows.
#[derive(Debug)]
pub struct Link {
    /// As the file has it.
    pub name: String,
    /// In order of time. There is at least one.
    pub rows: Vec<Row>,
}

/// One link's readings at one time.
#[derive(Debug, Clone, Copy)]
pub struct Row {
    /// Since the Unix epoch.
    pub(super) nanos: u64,
    /// By `Measure`, with NaN for none.
    pub(super) values: [f32; 12],
    pub(super) uncorrectable: u64,
    pub(super) has_uncorrectable: bool,
    pub(super) locked: Option<bool>,
    /// Whether the date could also be read with its day and month exchanged.
    pub(super) is_ambiguous: bool,
    /// A number for the module's serial number, or 0 for none.
    pub(super) serial: u32,
}

impl Row {
    pub(super) const EMPTY: Self = Self {
        nanos: 0,
        values: [f32::NAN; 12],
        uncorrectable: 0,
        has_uncorrectable: false,
        locked: None,
        is_ambiguous: false,
        serial: 0,
    };

    /// Since the Unix epoch.
    pub fn time(&self) -> Duration {
        Duration::from_nanos(self.nanos)
    }

    /// What was read.
    #[inline]
    pub fn reading(&self) -> Reading {
        let value = |measure| Some(self.values[measure as usize]).filter(|value| !value.is_nan());
        let mut reading = Reading::default();
        reading.temperature_c = value(Measure::Temperature);
        reading.voltage_v = value(Measure::Voltage);
        reading.tx_bias_ma = value(Measure::TxBias);
        reading.tx_power_dbm = value(Measure::TxPower);
        reading.far_tx_power_dbm = value(Measure::FarTxPower);
        reading.rx_power_dbm = value(Measure::RxPower);
        reading.pre_fec_ber = value(Measure::PreFecBer);
        reading.post_fec_ber = value(Measure::PostFecBer);
        reading.osnr_db = value(Measure::Osnr);
        reading.dgd_ps = value(Measure::Dgd);
        reading.cd_ps_nm = value(Measure::Dispersion);
        reading.tdec_db = value(Measure::Tdec);
        reading.uncorrectable = self.has_uncorrectable.then_some(self.uncorrectable);
        reading.locked = self.locked;
        reading
    }

    /// Whether the two give different values for something at the same time.
    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        let mut pairs = self.values.iter().zip(other.values);
        self.nanos == other.nanos && pairs.any(|(one, other)| (one - other).abs() > 0.0)
    }

    /// By time, and then by content, so that the file's order never matters.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        let content = |row: &Self| (row.uncorrectable, row.locked, row.values.map(f32::to_bits));
        self.nanos.cmp(&other.nanos).then_with(|| content(self).cmp(&content(other)))
    }
}
