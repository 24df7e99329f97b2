//! A laser's bias, with the effect of temperature taken out. Bias is kept as its natural logarithm,
//! in which both ageing and that effect simply add.

use core::time::Duration;

use super::Config;
use super::finding::Kind;
use super::lane::Temperature;
use super::scale::Scale;
use super::series::{Fit, HOURS_A_DAY, Series, Snapshot, Tick};
use super::stored::stored;
use super::surge::Surge;
use super::verdicts::Verdicts;
use crate::BiasBaseline;
use crate::math::{growth, ln};

/// No laser's bias follows temperature more steeply than this.
pub(super) const GREATEST_PER_C: f32 = 0.03;
/// The configured coefficient weighs as much as this many squared degrees of evidence.
const PRIOR_WEIGHT: f32 = 10.0;
/// What is kept of the evidence each hour. It fades over a month.
const MEMORY: f32 = 1.0 - 1.0 / 720.0;
/// A module warms up at first, so its baselines wait for a median of this many hours.
pub(super) const SETTLING_HOURS: u8 = 3;

#[derive(Debug, Clone)]
pub(super) struct Laser {
    pub bias: Series<4096>,
    baseline_c: Option<f32>,
    /// Sums for the regression of bias on temperature, each as a distance from its daily average.
    warming_squared: f32,
    warming_by_rise: f32,
    surge: Surge,
}

stored!(Laser {
    bias: Series<4096>,
    baseline_c: Option<f32>,
    warming_squared: f32,
    warming_by_rise: f32;
    surge = Surge::NONE
} if |laser| laser.warming_squared >= 0.0);

impl Laser {
    pub const NEW: Self = Self {
        bias: Series::EMPTY,
        baseline_c: None,
        warming_squared: 0.0,
        warming_by_rise: 0.0,
        surge: Surge::NONE,
    };

    /// The same laser, with no recent past.
    pub fn keep_baseline(&self) -> Self {
        Self { bias: self.bias.keep_baseline(), surge: Surge::NONE, ..*self }
    }

    /// `earlier_c` is the temperature before this reading's. Ageing is the lesser of two readings in
    /// a row, corrected by that: so neither a glitch nor sudden heat looks like ageing, and no
    /// reading scores better for being hotter.
    pub fn add(
        &mut self,
        now: Duration,
        bias_ma: f32,
        earlier_c: Option<f32>,
        verdicts: &mut Verdicts,
        config: &Config,
    ) {
        let log_bias = ln(bias_ma);
        let lasting = self.bias.latest.map(|earlier| earlier.min(log_bias));
        self.bias.add(log_bias);
        if let Some(excess) = lasting.and_then(|bias| self.excess(bias, earlier_c, config)) {
            let scale = Scale {
                critical: config.bias_replace_percent,
                ..Scale::of_change(config.bias_ageing_percent)
            };
            verdicts.measure(Kind::BiasAgeing, percent(excess), &scale);
        }
        self.surge.add(now, log_bias, earlier_c, config);
        let scale = Scale::of_change(config.bias_surge_percent_per_s);
        verdicts.measure(Kind::BiasSurge, self.surge.slope.unwrap_or(0.0), &scale);
    }

    /// `heat` is the snapshot that `temperature` has just taken.
    pub fn end_hour(
        &mut self,
        tick: Tick,
        temperature: &Temperature,
        heat: Option<Snapshot>,
    ) -> bool {
        let Some(bias) = self.bias.end_hour(tick) else { return false };
        if (tick.learn && self.bias.age <= HOURS_A_DAY) || self.baseline_c.is_none() {
            self.baseline_c = temperature.baseline;
        }
        if let (Some(heat), Some(usual_c), Some(usual_bias)) =
            (heat, temperature.day_average(), self.bias.day_average())
        {
            let (warming, rise) = (heat.value - usual_c, bias.value - usual_bias);
            self.warming_squared = MEMORY * self.warming_squared + warming * warming;
            self.warming_by_rise = MEMORY * self.warming_by_rise + warming * rise;
        }
        true
    }

    /// The line through a week of corrected bias.
    pub fn week_fit(&self, temperature: &Temperature, hour: u8, config: &Config) -> Option<Fit> {
        let fit = self.bias.week_fit(hour)?;
        let warming = temperature.week_fit(hour).map_or(0.0, |fit| fit.per_day);
        Some(Fit { per_day: fit.per_day - self.per_c(config) * warming, ..fit })
    }

    /// How far a bias is over the baseline, corrected to that temperature.
    pub fn excess(
        &self,
        log_bias: f32,
        temperature_c: Option<f32>,
        config: &Config,
    ) -> Option<f32> {
        let baseline = self.bias.baseline.filter(|_| self.bias.age >= SETTLING_HOURS)?;
        let warming = temperature_c.zip(self.baseline_c).map_or(0.0, |(now, then)| now - then);
        Some(log_bias - baseline - self.per_c(config) * warming)
    }

    pub fn per_c(&self, config: &Config) -> f32 {
        let prior = PRIOR_WEIGHT * config.bias_percent_per_c / 100.0;
        let fitted = (prior + self.warming_by_rise) / (PRIOR_WEIGHT + self.warming_squared);
        fitted.clamp(0.0, GREATEST_PER_C)
    }

    pub fn baseline(&self, config: &Config) -> Option<BiasBaseline> {
        Some(BiasBaseline {
            bias_ma: libm::expf(self.bias.baseline.filter(|_| self.bias.age >= SETTLING_HOURS)?),
            temperature_c: self.baseline_c,
            percent_per_c: 100.0 * self.per_c(config),
        })
    }
}

/// A rise in the logarithm, as a percentage.
pub(super) fn percent(log_rise: f32) -> f32 {
    100.0 * (growth(log_rise) - 1.0)
}
