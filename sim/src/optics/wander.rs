//! Seeded, smooth variation.

use std::f64::consts::TAU;

use fastrand::Rng;

/// A sum of waves, which stays within its amplitude.
#[derive(Debug, Clone)]
pub(super) struct Wander {
    amplitude: f64,
    /// Periods in days, and phases in turns.
    waves: Vec<(f64, f64)>,
}

impl Wander {
    pub fn daily(rng: &mut Rng, amplitude: f64) -> Self {
        Self { amplitude, waves: vec![(1.0, rng.f64())] }
    }

    pub fn slow(rng: &mut Rng, amplitude: f64) -> Self {
        let periods = [(1.5, 4.0), (4.0, 12.0), (12.0, 60.0)];
        let waves = periods.map(|(least, most)| (between(rng, least, most), rng.f64()));
        Self { amplitude, waves: waves.into() }
    }

    pub fn at(&self, day: f64) -> f64 {
        let wave = |&(period, phase): &(f64, f64)| libm::sin(TAU * (day / period + phase));
        self.amplitude * self.waves.iter().map(wave).sum::<f64>() / self.waves.len() as f64
    }
}

pub(super) fn between(rng: &mut Rng, least: f64, most: f64) -> f64 {
    least + (most - least) * rng.f64()
}

/// A draw from the standard normal distribution.
pub fn gaussian(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * libm::cos(TAU * rng.f64())
}
