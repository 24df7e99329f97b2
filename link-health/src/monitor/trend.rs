//! Where each quantity is heading, and when it will reach its limit.

use core::fmt;
use core::time::Duration;

use super::finding::Kind;
use super::lane::{Lane, Rules};
use super::series::{HOURS_A_DAY, Series};

/// A forecast further off than this is no forecast.
const HORIZON_DAYS: f32 = 365.0;
/// A fast decay is measured over at most this many hours.
const RECENT_HOURS: usize = 6;

/// Something that has a [`Trend`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Quantity {
    /// In °C.
    Temperature,
    /// In V.
    Voltage,
    /// In mA, as measured. Slopes are in percent a day.
    TxBias,
    /// In dBm.
    TxPower,
    /// In dBm.
    FarTxPower,
    /// In dBm.
    RxPower,
    /// Averages are geometric, and slopes are in decades a day.
    PreFecBer,
}

/// Its name in words, such as `receive power`.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Temperature => "temperature",
            Self::Voltage => "voltage",
            Self::TxBias => "bias",
            Self::TxPower => "transmit power",
            Self::FarTxPower => "far transmit power",
            Self::RxPower => "receive power",
            Self::PreFecBer => "pre-FEC BER",
        })
    }
}

/// A quantity's past, from hourly snapshots. Slopes need three points, and are for a day.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Trend {
    /// The median of the first day. For power and BER it follows an improvement that lasts two
    /// days.
    pub baseline: Option<f32>,
    /// The average of the last 24 hours.
    pub day_average: Option<f32>,
    /// The average of the last 7 whole days.
    pub week_average: Option<f32>,
    /// The slope fitted to the last 24 hours.
    pub day_slope: Option<f32>,
    /// The slope fitted to the last 7 days.
    pub week_slope: Option<f32>,
}

/// The first limit that a trend will reach, if it goes on.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Forecast {
    /// What reaches its alarm, the bias for replacement, or the FEC's limit.
    pub quantity: Quantity,
    /// On which lane.
    pub lane: u8,
    /// Zero if it is there already.
    pub time_left: Duration,
}

pub(super) fn trend(lane: &Lane, quantity: Quantity, hour: u8) -> Trend {
    fn of<const STEPS: u16>(
        series: &Series<STEPS>,
        hour: u8,
        level: fn(f32) -> f32,
        pace: f32,
    ) -> Trend {
        Trend {
            baseline: series.baseline.map(level),
            day_average: series.day_average().map(level),
            week_average: series.week_average().map(level),
            day_slope: series.day_fit().map(|fit| pace * fit.per_day),
            week_slope: series.week_fit(hour).map(|fit| pace * fit.per_day),
        }
    }
    let plain = core::convert::identity;
    match quantity {
        Quantity::Temperature => of(&lane.temperature, hour, plain, 1.0),
        Quantity::Voltage => of(&lane.voltage, hour, plain, 1.0),
        Quantity::TxBias => of(&lane.laser.bias, hour, libm::expf, 100.0),
        Quantity::TxPower => of(&lane.tx_power, hour, plain, 1.0),
        Quantity::FarTxPower => of(&lane.far_tx_power, hour, plain, 1.0),
        Quantity::RxPower => of(&lane.rx_power, hour, plain, 1.0),
        Quantity::PreFecBer => of(&lane.errors.ber, hour, libm::exp10f, 1.0),
    }
}

/// A series on its way to a limit.
struct Approach {
    /// 1 if the limit is above, and -1 if it is below.
    sign: f32,
    /// The limit, times `sign`.
    limit: f32,
    /// A move within a few hours that is too large for noise or a daily swing.
    fast: f32,
}

impl Approach {
    /// The soonest of what the last week, the last two days and the last hours foretell.
    fn days_left<const STEPS: u16>(&self, series: &Series<STEPS>, hour: u8) -> Option<f32> {
        let Self { sign, limit, fast } = *self;
        let latest = sign * series.latest?;
        if latest >= limit {
            return Some(0.0);
        }
        let day = f32::from(HOURS_A_DAY);
        let slopes = [series.week_fit(hour).map(|fit| fit.per_day), series.recent_slope(hour)];
        let slope = (slopes.into_iter().flatten().map(|slope| sign * slope).reduce(f32::max))
            .or_else(|| Some(sign * series.day_fit()?.per_day));
        let slow = slope.filter(|&slope| slope > 0.0).and_then(|slope| {
            let level = sign * series.day_average()? + slope * series.day_average_age()? / day;
            Some((limit - level.min(f32::midpoint(level, latest))).max(0.0) / slope)
        });
        let moves = (0..RECENT_HOURS).filter_map(|age| {
            let rise = latest - sign * series.hour(age)?;
            (rise >= fast).then(|| (limit - latest) / rise * (age + 1) as f32 / day)
        });
        slow.into_iter().chain(moves.take(1)).reduce(f32::min)
    }
}

/// Only a quantity whose change already costs points is extrapolated, since noise has a slope too.
pub(super) fn forecast(lane: &Lane, index: u8, hour: u8, rules: &Rules<'_>) -> Option<Forecast> {
    use Kind::*;
    let Rules { config, bounds, logs } = *rules;
    let moves = |kinds: &[Kind]| kinds.iter().any(|&kind| lane.verdicts.adverse.contains(kind));
    let up = |limit, fast| Approach { sign: 1.0, limit, fast };
    let down = |limit, fast| Approach { sign: -1.0, limit, fast };
    let (power, voltage) = (config.power_loss_db.average, config.voltage_drift_v.average);
    let bias_left = || {
        // The bias that, at today's temperature, would call for replacement.
        let offset = lane.laser.excess(0.0, lane.temperature.day_average(), config)?;
        let limit = libm::log1pf(config.bias_replace_percent / 100.0) - offset;
        up(limit, config.bias_ageing_percent / 100.0).days_left(&lane.laser.bias, hour)
    };
    let heat = up(bounds.temperature.high.critical, config.temperature_rise_c.average);
    let errors = up(logs.pre_fec.critical, config.ber_jump_decades);
    let candidates = [
        (Quantity::Temperature, &[TemperatureRise][..], heat.days_left(&lane.temperature, hour)),
        (
            Quantity::Voltage,
            &[VoltageDrift],
            down(bounds.voltage.low.critical, voltage).days_left(&lane.voltage, hour),
        ),
        (
            Quantity::Voltage,
            &[VoltageDrift],
            up(bounds.voltage.high.critical, voltage).days_left(&lane.voltage, hour),
        ),
        (Quantity::TxBias, &[BiasAgeing, BiasClimb], bias_left()),
        (
            Quantity::TxPower,
            &[TxPowerLoss],
            down(bounds.tx_power.low.critical, power).days_left(&lane.tx_power, hour),
        ),
        (
            Quantity::RxPower,
            &[RxPowerLoss, RxPowerDrift],
            down(bounds.rx_power.low.critical, power).days_left(&lane.rx_power, hour),
        ),
        (Quantity::PreFecBer, &[BerRise], errors.days_left(&lane.errors.ber, hour)),
    ];
    let forecasts = candidates.into_iter().filter_map(|(quantity, kinds, days)| {
        let days = days.filter(|&days| days == 0.0 || (moves(kinds) && days <= HORIZON_DAYS))?;
        let time_left = Duration::from_secs((days * 86_400.0) as u64);
        Some(Forecast { quantity, lane: index, time_left })
    });
    forecasts.min_by_key(|forecast| forecast.time_left)
}
