//! The optical model does what its docs say.

use std::time::Duration;

use scaleup_sim::optics::{Decay, Fault, Optics, Sample, Shape};

const DAY: Duration = Duration::from_hours(24);

fn deviation(values: impl Iterator<Item = f64>) -> f64 {
    let squares: Vec<_> = values.map(|value| value * value).collect();
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

#[test]
fn monitors_have_the_stated_noise() {
    let mut link = Optics::healthy(1);
    let truth = link.truth(DAY);
    let readings: Vec<_> = (0..10_000).map(|_| link.read(DAY)).collect();
    let power = deviation(readings.iter().map(|read| read.rx_power_dbm - truth.rx_power_dbm));
    let bias = deviation(readings.iter().map(|read| read.tx_bias_ma / truth.tx_bias_ma - 1.0));
    assert!((power - 0.2).abs() < 0.005 && (bias - 0.01).abs() < 0.0003, "{power} {bias}");
}

#[test]
fn healthy_links_swing_daily_and_stay_under_the_limit() {
    for seed in 0..200 {
        let link = Optics::healthy(seed);
        let hours: Vec<Sample> =
            (0..24 * 30).map(|hour| link.truth(Duration::from_hours(hour))).collect();
        assert!(hours.iter().all(|hour| hour.ber.max(hour.far_ber) < 1e-4), "seed {seed}");
        let first_day = || hours[..24].iter().map(|hour| hour.temperature_c);
        let swing = first_day().fold(0.0, f64::max) - first_day().fold(100.0, f64::min);
        assert!((7.0..13.0).contains(&swing), "seed {seed}: {swing}");
    }
}

#[test]
fn every_decay_fails_near_its_end() {
    for (seed, fault) in (0..).zip(Fault::ALL) {
        for shape in [Shape::Linear, Shape::Accelerating, Shape::Stepped(4)] {
            let decay = Decay { fault, shape, start: 5 * DAY, duration: 20 * DAY };
            let days = Optics::healthy(seed).with(decay).fails_at().unwrap().div_duration_f64(DAY);
            // In good weather a last step can fall just short.
            let latest = if shape == Shape::Stepped(4) { 30.0 } else { 27.0 };
            assert!((22.0..=latest).contains(&days), "{decay:?}: {days}");
        }
    }
}
