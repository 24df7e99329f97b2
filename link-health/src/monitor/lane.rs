//! One lane's past, and the checks that run on each reading and at the end of each hour.

use core::time::Duration;

use super::Config;
use super::bounds::{AllBounds, Bounds};
use super::errors::{Errors, LogThresholds};
use super::finding::Kind;
use super::laser::{Laser, percent};
use super::scale::Scale;
use super::series::{HOURS_A_DAY, Hours, SETTLING_HOURS, Series, Tick, nearest};
use super::stored::stored;
use super::verdicts::Verdicts;
use super::window::Window;
use crate::Reading;
use crate::reading::{Carrier, DARK_DBM, Glow, OFF_MA, Sieve};

pub(super) type Temperature = Series<128>;
pub(super) type Voltage = Series<2048>;
pub(super) type Power = Series<512>;

/// After this many hours without readings, every window is empty.
pub(super) const HOURS_REMEMBERED: u16 = 9 * HOURS_A_DAY as u16;
/// Fewer in a day say more of noise than of a trend.
const ENOUGH_SNAPSHOTS: usize = 8;

/// What the checks compare with.
pub(super) struct Rules<'a> {
    pub config: &'a Config,
    pub bounds: &'a AllBounds,
    pub logs: &'a LogThresholds,
    /// Whether the module is so new that only its limits are judged.
    pub is_starting: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Lane {
    pub temperature: Temperature,
    pub voltage: Voltage,
    /// The supply's change from each reading to the next.
    ripple: Hours<2048>,
    pub tx_power: Power,
    pub far_tx_power: Power,
    pub rx_power: Power,
    /// Each recent hour's receive power under that of a day before, in hundredths of a dB.
    rx_falls: Window<4>,
    pub laser: Laser,
    pub errors: Errors,
    pub carrier: Carrier,
    pub verdicts: Verdicts,
}

stored!(Carrier {
    disabled: bool,
    flagged_lost: bool,
    dark: bool,
    locked: Option<bool>,
    flagged_tx_fault: bool,
    bias: Glow,
    tx_power: Glow,
});
stored!(Lane {
    temperature: Temperature,
    voltage: Voltage,
    ripple: Hours<2048>,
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
        ripple: Hours::EMPTY,
        tx_power: Series::EMPTY,
        far_tx_power: Series::EMPTY,
        rx_power: Series::EMPTY,
        rx_falls: Window::EMPTY,
        laser: Laser::NEW,
        errors: Errors::NONE,
        carrier: Carrier::UNKNOWN,
        verdicts: Verdicts::CLEAR,
    };

    /// Forgets all but the laser, the counter, and hard faults, which only a reading can clear.
    pub fn service(&mut self) {
        *self = Self {
            laser: self.laser.keep_baseline(),
            errors: self.errors.keep_counter(),
            carrier: self.carrier,
            ..Self::NEW
        };
        self.judge_carrier();
    }

    pub fn drop_young_series(&mut self) {
        self.temperature.drop_if_young();
        self.laser.drop_if_young();
    }

    /// Returns whether the reading had anything to judge by.
    pub fn add(
        &mut self,
        now: Duration,
        reading: &Reading,
        mut sieve: Sieve<'_>,
        rules: &Rules<'_>,
    ) -> bool {
        use Kind::*;
        let Rules { config, bounds, logs, is_starting } = *rules;
        let Some(light) = self.carrier.update(reading, &mut sieve) else {
            self.verdicts = Verdicts::CLEAR;
            return false;
        };
        let temperature = sieve.temperature(reading.temperature_c);
        let voltage = sieve.within(reading.voltage_v, 0.0, 15.0);
        let far_tx_power = sieve.power(reading.far_tx_power_dbm);
        let (pre_fec, post_fec) =
            (sieve.ratio(reading.pre_fec_ber), sieve.ratio(reading.post_fec_ber));
        self.judge_carrier();

        if let Some(bias) = light.tx_bias_ma.filter(|&bias| bias >= OFF_MA) {
            self.judge_limits(bias, &bounds.tx_bias, TxBiasLow, TxBiasHigh);
            self.laser.add(now, bias, self.temperature.latest, &mut self.verdicts, rules);
        }
        if let Some(temperature) = temperature {
            self.judge_limits(temperature, &bounds.temperature, TemperatureLow, TemperatureHigh);
            // A module whose laser is off runs cool.
            self.temperature.add_if(!is_starting && !self.carrier.has_tx_fault(), temperature);
        }
        if let Some(voltage) = voltage {
            self.judge_limits(voltage, &bounds.voltage, VoltageLow, VoltageHigh);
            if let Some(earlier) = self.voltage.latest.filter(|_| !is_starting) {
                self.ripple.add((voltage - earlier).abs());
            }
            self.voltage.add_if(!is_starting, voltage);
        }
        // The hard faults say all there is to say of darkness at this end.
        if let Some(power) = light.tx_power_dbm.filter(|&power| power > DARK_DBM) {
            self.judge_limits(power, &bounds.tx_power, TxPowerLow, TxPowerHigh);
            self.tx_power.add_if(!is_starting, power);
        }
        if let Some(power) = light.rx_power_dbm.filter(|_| !self.carrier.is_lost()) {
            self.judge_limits(power, &bounds.rx_power, RxPowerLow, RxPowerHigh);
            self.rx_power.add_if(!is_starting, power);
        }
        if let Some(power) = far_tx_power {
            self.far_tx_power.add_if(!is_starting && power > DARK_DBM, power);
        }
        self.judge_changes(config);

        if let Some(ber) = pre_fec.filter(|_| !self.carrier.is_down()) {
            let signal = (self.carrier, self.rx_power.latest.is_some());
            self.errors.add_pre_fec(ber, signal, &mut self.verdicts, rules);
        }
        if let Some(ber) = post_fec.filter(|_| !self.carrier.is_down()) {
            Errors::judge_post_fec(ber, &mut self.verdicts, config, logs);
        }
        if let Some(counter) = reading.uncorrectable {
            self.errors.add_counter(counter, &mut self.verdicts, config);
        }

        let powers = [light.rx_power_dbm, light.tx_power_dbm, far_tx_power];
        let others = [temperature, voltage, light.tx_bias_ma, pre_fec, post_fec];
        powers.iter().chain(&others).any(Option::is_some)
            || reading.uncorrectable.is_some()
            || reading.locked.or(reading.loss_of_signal).or(reading.tx_fault).is_some()
    }

    fn judge_carrier(&mut self) {
        self.verdicts.flag(Kind::LossOfSignal, self.carrier.is_lost());
        self.verdicts.flag(Kind::LossOfLock, self.carrier.is_down() && !self.carrier.is_lost());
        self.verdicts.flag(Kind::TxFault, self.carrier.has_tx_fault());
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
        // A baseline must not learn from what is already being held against it.
        let adverse = self.verdicts.adverse;
        let tick = |kind| Tick { learn: !adverse.contains(kind), ends_day: hour == 0 };

        let heat = self.temperature.end_hour(tick(Kind::TemperatureRise));
        if self.laser.end_hour(tick(Kind::BiasAgeing), &self.temperature, heat) {
            let fit = self.laser.week_fit(&self.temperature, hour, config);
            let climb = fit.map_or(0.0, |fit| percent(fit.rise()));
            let scale = Scale::of_change(config.bias_climb_percent);
            self.verdicts.measure(Kind::BiasClimb, climb, &scale);
        }
        self.voltage.end_hour(tick(Kind::VoltageDrift));
        if self.ripple.end_hour().is_some() {
            let evidence = (self.ripple.count() as f32 / ENOUGH_SNAPSHOTS as f32).min(1.0);
            let ripple = evidence * self.ripple.average().unwrap_or(0.0);
            let scale = Scale::of_change(config.voltage_noise_v);
            self.verdicts.measure(Kind::VoltageNoise, ripple, &scale);
        }
        self.tx_power.end_hour(tick(Kind::TxPowerLoss));
        self.far_tx_power.end_hour(tick(Kind::FarTxPowerLoss));
        let light = self.rx_power.end_hour(tick(Kind::RxPowerLoss));
        let fall = light.and_then(|light| Some(light.day_before? - light.value));
        self.rx_falls.push(fall.map(|fall| nearest(100.0 * fall)));
        if light.is_some() {
            let scale = Scale::of_change(config.rx_drift_db);
            self.verdicts.measure(Kind::RxPowerDrift, self.rx_drift().unwrap_or(0.0), &scale);
        }
        self.errors.ber.end_hour(tick(Kind::BerRise));

        if hour == 0 {
            for power in [&mut self.tx_power, &mut self.far_tx_power, &mut self.rx_power] {
                power.follow_improvement(1.0);
            }
            self.errors.ber.follow_improvement(-1.0);
        }
    }

    /// The fall of the line through the last day. A daily swing or a small step tilts that line
    /// too, so the same hours of the day before must bear it out, or failing those the day's ends.
    fn rx_drift(&self) -> Option<f32> {
        let power = Some(&self.rx_power).filter(|power| power.hours.count() >= ENOUGH_SNAPSHOTS)?;
        let borne_out = match self.rx_falls.count() {
            3.. => self.rx_falls.mean()? / 100.0,
            _ => power.hours.oldest()? - power.hours.get(0)?,
        };
        Some(borne_out.min(-power.hours.fit()?.rise()))
    }
}
