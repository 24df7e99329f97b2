//! One lane's past, and the checks that run on each reading and at the end of each hour.

use core::time::Duration;

use super::Config;
use super::bounds::{AllBounds, Bounds};
use super::errors::{Errors, LogThresholds};
use super::finding::Kind;
use super::laser::{Laser, SETTLING_HOURS, percent};
use super::scale::{Band, Scale};
use super::series::{HOURS_A_DAY, Series, Tick, nearest};
use super::stored::stored;
use super::verdicts::{Kinds, Verdicts};
use super::window::Window;
use crate::Reading;
use crate::reading::{Carrier, DARK_DBM, OFF_MA, Sieve};

pub(super) type Temperature = Series<128>;
pub(super) type Voltage = Series<2048>;
pub(super) type Power = Series<512>;

/// After this many hours without readings, every window is empty.
pub(super) const HOURS_REMEMBERED: u16 = 9 * HOURS_A_DAY as u16;
/// Fewer in a day say more of noise than of a trend.
const ENOUGH_SNAPSHOTS: usize = 8;

/// The checks that measure from a baseline. While one warns, the baselines stop learning.
const FROM_BASELINE: Kinds = Kinds::of(&[
    Kind::TemperatureRise,
    Kind::VoltageDrift,
    Kind::BiasAgeing,
    Kind::TxPowerLoss,
    Kind::FarTxPowerLoss,
    Kind::RxPowerLoss,
    Kind::BerRise,
]);

/// What the checks compare with.
pub(super) struct Rules<'a> {
    pub config: &'a Config,
    pub bounds: &'a AllBounds,
    pub logs: &'a LogThresholds,
}

#[derive(Debug, Clone)]
pub(super) struct Lane {
    pub temperature: Temperature,
    pub voltage: Voltage,
    /// The supply's change from each reading to the next.
    ripple: Voltage,
    pub tx_power: Power,
    pub far_tx_power: Power,
    pub rx_power: Power,
    /// Each recent hour's receive power under that of a day before, in hundredths of a dB.
    rx_falls: Window<4>,
    pub laser: Laser,
    pub errors: Errors,
    carrier: Carrier,
    pub verdicts: Verdicts,
}

stored!(Carrier { flagged_lost: bool, dark: bool, locked: Option<bool> });
stored!(Lane {
    temperature: Temperature,
    voltage: Voltage,
    ripple: Voltage,
    tx_power: Power,
    far_tx_power: Power,
    rx_power: Power,
    rx_falls: Window<4>,
    laser: Laser,
    errors: Errors,
    carrier: Carrier,
    verdicts: Verdicts,
});

impl Lane {
    pub const NEW: Self = Self {
        temperature: Series::EMPTY,
        voltage: Series::EMPTY,
        ripple: Series::EMPTY,
        tx_power: Series::EMPTY,
        far_tx_power: Series::EMPTY,
        rx_power: Series::EMPTY,
        rx_falls: Window::EMPTY,
        laser: Laser::NEW,
        errors: Errors::NONE,
        carrier: Carrier::UNKNOWN,
        verdicts: Verdicts::CLEAR,
    };

    pub fn service(&mut self) {
        *self = Self {
            laser: self.laser.keep_baseline(),
            errors: self.errors.keep_counter(),
            ..Self::NEW
        };
    }

    pub fn add(
        &mut self,
        now: Duration,
        reading: &Reading,
        mut sieve: Sieve<'_>,
        rules: &Rules<'_>,
    ) {
        use Kind::*;
        let Rules { config, bounds, logs } = *rules;
        let rx_power = sieve.power(reading.rx_power_dbm);
        self.carrier.update(reading, rx_power);
        self.verdicts.flag(LossOfSignal, self.carrier.is_lost());
        self.verdicts.flag(LossOfLock, self.carrier.is_down() && !self.carrier.is_lost());
        if let Some(fault) = reading.tx_fault {
            self.verdicts.flag(TxFault, fault);
        }

        if let Some(bias) = sieve.bias(reading.tx_bias_ma) {
            self.judge_limits(bias, &bounds.tx_bias, TxBiasLow, TxBiasHigh);
            if bias >= OFF_MA {
                self.laser.add(now, bias, self.temperature.latest, &mut self.verdicts, config);
            }
        }
        if let Some(temperature) = sieve.temperature(reading.temperature_c) {
            self.judge_limits(temperature, &bounds.temperature, TemperatureLow, TemperatureHigh);
            self.temperature.add(temperature);
        }
        if let Some(voltage) = sieve.within(reading.voltage_v, 0.0, 15.0) {
            self.judge_limits(voltage, &bounds.voltage, VoltageLow, VoltageHigh);
            if let Some(earlier) = self.voltage.latest {
                self.ripple.add((voltage - earlier).abs());
            }
            self.voltage.add(voltage);
        }
        if let Some(power) = sieve.power(reading.tx_power_dbm) {
            self.judge_limits(power, &bounds.tx_power, TxPowerLow, TxPowerHigh);
            add_power(&mut self.tx_power, power);
        }
        if let Some(power) = sieve.power(reading.far_tx_power_dbm) {
            add_power(&mut self.far_tx_power, power);
        }
        // Loss of signal says all there is to say of a dark receiver.
        if let Some(power) = rx_power.filter(|_| !self.carrier.is_lost()) {
            self.judge_limits(power, &bounds.rx_power, RxPowerLow, RxPowerHigh);
            self.rx_power.add(power);
        }
        self.judge_changes(config);

        if let Some(ber) = sieve.ratio(reading.pre_fec_ber) {
            let signal = (self.carrier, self.rx_power.latest.is_some());
            self.errors.add_pre_fec(ber, signal, &mut self.verdicts, config, logs);
        }
        if let Some(ber) = sieve.ratio(reading.post_fec_ber).filter(|_| !self.carrier.is_down()) {
            Errors::judge_post_fec(ber, &mut self.verdicts, config, logs);
        }
        if let Some(counter) = reading.uncorrectable {
            self.errors.add_counter(counter, &mut self.verdicts, config);
        }
    }

    #[inline]
    fn judge_limits(&mut self, value: f32, bounds: &Bounds, low: Kind, high: Kind) {
        self.verdicts.measure_low(low, value, &bounds.low);
        self.verdicts.measure(high, value, &bounds.high);
    }

    fn judge_changes(&mut self, config: &Config) {
        let mut judge = |kind,
                         rise: (Option<f32>, Option<f32>),
                         harm: fn(f32) -> f32,
                         thresholds| {
            if let (average, Some(latest)) = rise {
                self.verdicts.change(kind, harm(average.unwrap_or(0.0)), harm(latest), thresholds);
            }
        };
        if self.temperature.age >= SETTLING_HOURS {
            let rise = self.temperature.rise();
            judge(Kind::TemperatureRise, rise, |rise| rise, config.temperature_rise_c);
        }
        judge(Kind::VoltageDrift, self.voltage.rise(), f32::abs, config.voltage_drift_v);
        let loss = config.power_loss_db;
        judge(Kind::TxPowerLoss, self.tx_power.rise(), |rise| -rise, loss);
        judge(Kind::FarTxPowerLoss, self.far_tx_power.rise(), |rise| -rise, loss);
        judge(Kind::RxPowerLoss, self.rx_power.rise(), |rise| -rise, loss);
    }

    /// Takes the hour's snapshots. `hour` is that of the day, which begins next.
    pub fn end_hour(&mut self, hour: u8, config: &Config) {
        let mut changes = self.verdicts.adverse.among(FROM_BASELINE);
        let learn = changes.all(|kind| Band::of(self.verdicts.get(kind).points) < Band::Warning);
        let tick = Tick { learn, ends_day: hour == 0 };

        let heat = self.temperature.end_hour(tick);
        if self.laser.end_hour(tick, &self.temperature, heat) {
            let fit = self.laser.week_fit(&self.temperature, hour, config);
            let climb = fit.map_or(0.0, |fit| percent(fit.rise()));
            let scale = Scale::of_change(config.bias_climb_percent);
            self.verdicts.measure(Kind::BiasClimb, climb, &scale);
        }
        self.voltage.end_hour(tick);
        if self.ripple.end_hour(Tick { learn: false, ..tick }).is_some() {
            let evidence = (self.ripple.snapshots() as f32 / ENOUGH_SNAPSHOTS as f32).min(1.0);
            let ripple = evidence * self.ripple.day_average().unwrap_or(0.0);
            let scale = Scale::of_change(config.voltage_noise_v);
            self.verdicts.measure(Kind::VoltageNoise, ripple, &scale);
        }
        self.tx_power.end_hour(tick);
        self.far_tx_power.end_hour(tick);
        let light = self.rx_power.end_hour(tick);
        let fall = light.and_then(|light| Some(light.day_before? - light.value));
        self.rx_falls.push(fall.map(|fall| nearest(100.0 * fall)));
        if light.is_some() {
            let scale = Scale::of_change(config.rx_drift_db);
            self.verdicts.measure(Kind::RxPowerDrift, self.rx_drift().unwrap_or(0.0), &scale);
        }
        self.errors.ber.end_hour(tick);

        if tick.ends_day {
            for power in [&mut self.tx_power, &mut self.far_tx_power, &mut self.rx_power] {
                power.follow_improvement(1.0);
            }
            self.errors.ber.follow_improvement(-1.0);
        }
    }

    /// The fall of the line through the last day. A daily swing or a small step tilts that line
    /// too, so the same hours of the day before must bear it out, or failing those the day's ends.
    fn rx_drift(&self) -> Option<f32> {
        let power = Some(&self.rx_power).filter(|power| power.snapshots() >= ENOUGH_SNAPSHOTS)?;
        let borne_out = match self.rx_falls.count() {
            3.. => self.rx_falls.mean()? / 100.0,
            _ => power.oldest_hour()? - power.hour(0)?,
        };
        Some(borne_out.min(-power.day_fit()?.rise()))
    }
}

/// Darkness is judged, but stays out of the averages.
fn add_power(series: &mut Power, power: f32) {
    match power <= DARK_DBM {
        true => series.latest = Some(power),
        false => series.add(power),
    }
}
