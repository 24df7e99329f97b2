//! From outages to availability, with its confidence interval.

use serde::Serialize;

/// In seconds.
pub const YEAR: f64 = 365.25 * 86_400.0;
/// The normal distribution's 97.5th percentile.
const Z: f64 = 1.959_964;

#[derive(Debug, Default)]
pub struct Downtime {
    outages: u64,
    sum: f64,
    sum_of_squares: f64,
}

#[derive(Debug, Serialize)]
pub struct Availability {
    pub both_paths: Option<f64>,
    pub availability: f64,
    /// Of 95%.
    pub interval: [f64; 2],
    pub minutes_down_per_year: f64,
    pub outages: u64,
}

impl Downtime {
    pub fn add(&mut self, seconds: f64) {
        if seconds > 0.0 {
            self.outages += 1;
            self.sum += seconds;
            self.sum_of_squares += seconds * seconds;
        }
    }

    /// A few long outages make most of the downtime, and a run may meet none. So this is Fay and
    /// Feuer's interval for a weighted sum of Poisson counts, which allows for one more of the
    /// `longest`.
    pub fn availability(&self, links: u32, longest: f64, both_paths: Option<f64>) -> Availability {
        let share_up = |seconds: f64| (1.0 - seconds / f64::from(links) / YEAR).max(0.0);
        let most = gamma_quantile(self.sum + longest, self.sum_of_squares + longest * longest, Z);
        let least = gamma_quantile(self.sum, self.sum_of_squares, -Z);
        Availability {
            both_paths,
            availability: share_up(self.sum),
            interval: [most, least].map(share_up),
            minutes_down_per_year: self.sum / f64::from(links) / 60.0,
            outages: self.outages,
        }
    }
}

/// By Wilson and Hilferty's approximation.
fn gamma_quantile(mean: f64, variance: f64, z: f64) -> f64 {
    if mean == 0.0 {
        return 0.0;
    }
    let spread = variance / (9.0 * mean * mean);
    mean * (1.0 - spread + z * spread.sqrt()).powi(3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_outages_give_the_exact_poisson_interval() {
        for (count, least, most) in [(0, 0.0, 3.689), (10, 4.795, 18.390), (100, 81.364, 121.627)] {
            let mut downtime = Downtime::default();
            (0..count).for_each(|_| downtime.add(1000.0));
            let [low, high] = downtime.availability(1, 1000.0, None).interval;
            for (share_up, outages) in [(low, most), (high, least)] {
                assert!(((1.0 - share_up) * YEAR / 1000.0 - outages).abs() < 0.03, "{count}");
            }
        }
    }
}
