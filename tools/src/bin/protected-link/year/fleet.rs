//! Draws each link's faults, and follows its traffic from path to path. Times are in seconds.

use std::fmt;

use fastrand::Rng;
use serde::Serialize;

use super::downtime::{Availability, Downtime, YEAR};
use super::outages::{Gaps, Outages};
use crate::args::Year;

/// Those of one path.
#[derive(Debug, Serialize)]
pub struct Rates {
    failures_per_month: f64,
    flaps_per_day: f64,
    flap_s: f64,
    repair_s: f64,
    second_visits: f64,
}

impl Rates {
    pub fn of(args: &Year) -> Self {
        Self {
            failures_per_month: args.failures_per_month,
            flaps_per_day: args.flaps_per_day,
            flap_s: args.flap_lasts.as_secs_f64(),
            repair_s: args.repair.as_secs_f64(),
            second_visits: args.second_visits,
        }
    }

    pub fn faults_per_year(&self) -> f64 {
        12.0 * self.failures_per_month + self.flaps_per_day * YEAR / 86_400.0
    }

    fn longest_fault(&self) -> f64 {
        let visits = if self.second_visits > 0.0 { 2.0 } else { 1.0 };
        let if_any = |rate: f64, time: f64| if rate > 0.0 { time } else { 0.0 };
        if_any(self.failures_per_month, visits * self.repair_s)
            .max(if_any(self.flaps_per_day, self.flap_s))
    }
}

impl fmt::Display for Rates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [failures, visits, days] =
            [100.0 * self.failures_per_month, 100.0 * self.second_visits, self.repair_s / 86_400.0]
                .map(|value| value as f32);
        writeln!(
            f,
            "{failures}% of paths fail a month. A repair takes {days} days, and {visits}% take twice that."
        )?;
        write!(f, "Flaps a day on each path: {}, of {} s.", self.flaps_per_day, self.flap_s)
    }
}

/// `both_paths` is the share of a link's faults that hit both, or `None` for links with one path.
pub fn live(
    links: u32,
    rates: &Rates,
    both_paths: Option<f64>,
    outages: &Outages,
    seed: u64,
) -> Availability {
    // However many faults the paths share, each has as many as a single one would.
    let per_year = rates.faults_per_year() * both_paths.map_or(1.0, |share| 2.0 / (1.0 + share));
    let failure_share = 12.0 * rates.failures_per_month / rates.faults_per_year();
    let recovery = both_paths.map_or(&outages.unprotected, |_| &outages.protected);
    let (rng, mut downtime) = (&mut Rng::with_seed(seed), Downtime::default());
    let draw = |gaps: &Gaps, rng: &mut Rng| gaps[rng.usize(..gaps.len())] / 1e3;

    for _ in 0..links {
        let mut usable_at = [0.0, both_paths.map_or(f64::INFINITY, |_| 0.0)];
        let (mut now, mut active, mut down_until) = (0.0, 0, 0.0_f64);
        loop {
            now -= (1.0 - rng.f64()).ln() * YEAR / per_year;
            if !(..YEAR).contains(&now) {
                break;
            }
            let lasts = match rng.f64() < failure_share {
                true if rng.f64() < rates.second_visits => {
                    2.0 * rates.repair_s + draw(&recovery.after_repair, rng)
                }
                true => rates.repair_s + draw(&recovery.after_repair, rng),
                false => rates.flap_s + draw(&recovery.after_flap, rng),
            };
            let struck = match both_paths {
                Some(share) if rng.f64() < share => 0..=1,
                Some(_) if rng.bool() => 1..=1,
                _ => 0..=0,
            };
            struck
                .clone()
                .for_each(|path| usable_at[path] = f64::max(usable_at[path], now + lasts));
            if struck.contains(&active) {
                let after_switch = usable_at[1 - active].max(now + draw(&outages.switch, rng));
                let resumes_at = usable_at[active].min(after_switch);
                active = if resumes_at < usable_at[active] { 1 - active } else { active };
                downtime.add(resumes_at.min(YEAR) - down_until.max(now));
                down_until = down_until.max(resumes_at);
            }
        }
    }
    downtime.availability(links, rates.longest_fault().min(YEAR), both_paths)
}
