//! Drift, ageing, causes and the time left, on noise-free readings whose answers are known.

use std::f32::consts::TAU;
use std::time::Duration;

use libm::sinf;
use link_health::monitor::Severity::{Critical, Warning};
use link_health::monitor::{Band, Cause, Kind, Quantity};
use link_health::{Event, Reading};
use scaleup_sim::optics::gaussian;

use crate::support::{DAY, HOUR, START, Watched, healthy, reading};

const SECOND: Duration = Duration::from_secs(1);

/// Changes a reading, given the days gone by.
type Decay = fn(&mut Reading, f32);

/// A settled link, then `days` in which `change` is given the days gone by.
fn decayed(days: u32, change: impl Fn(&mut Reading, f32)) -> Watched {
    let mut link = Watched::settled();
    link.hourly(24 * days + 1, |hour| healthy(|r| change(r, hour / 24.0)));
    link
}

#[test]
fn receive_power_may_drift_1_db_in_24_hours() {
    let drift = |db_a_day: f32| {
        let link = decayed(2, |r, day| r.rx_power_dbm = Some(-3.0 - db_a_day * day));
        link.gravest(Kind::RxPowerDrift) == Some(Warning)
    };
    assert_eq!([0.9, 1.1, -2.0].map(drift), [false, true, false]);

    let mut first_day = Watched::new();
    first_day.hourly(25, |hour| reading(|r| r.rx_power_dbm = Some(-3.0 - 1.2 * hour / 24.0)));
    assert_eq!(first_day.gravest(Kind::RxPowerDrift), Some(Warning));
}

#[test]
fn a_daily_swing_or_a_small_step_is_no_drift() {
    for phase in 0..24 {
        let mut link = Watched::new();
        let swing = |hour: f32| 0.6 * sinf(TAU * (hour + phase as f32) / 24.0);
        link.hourly(200, |hour| reading(|r| r.rx_power_dbm = Some(-3.0 + swing(hour))));
        // Nothing tells a swing from a fall until a whole day has been seen.
        assert!(link.warnings().iter().all(|alert| alert.time < START + DAY), "{phase}");
    }
    assert_eq!(decayed(3, |r, _| r.rx_power_dbm = Some(-3.9)).warnings(), []);
}

#[test]
fn bias_is_ageing_at_15_percent_and_due_for_replacement_at_25() {
    let gravest = |ratio: f32| {
        let link = decayed(1, |r, _| r.tx_bias_ma = Some(40.0 * ratio));
        link.gravest(Kind::BiasAgeing).filter(|&severity| severity >= Warning)
    };
    assert_eq!(
        [1.149, 1.151, 1.249, 1.251].map(gravest),
        [None, Some(Warning), Some(Warning), Some(Critical)]
    );

    let mut glitch = Watched::settled();
    glitch.once(|r| r.tx_bias_ma = Some(80.0));
    glitch.once(|_| ());
    assert_eq!(glitch.gravest(Kind::BiasAgeing), None);
}

#[test]
fn bias_may_climb_5_percent_in_7_days() {
    let climbs = |share: f32| {
        let link = decayed(10, |r, day| r.tx_bias_ma = Some(40.0 * (1.0 + share * day / 7.0)));
        link.gravest(Kind::BiasClimb) == Some(Warning)
    };
    assert_eq!([0.047, 0.055].map(climbs), [false, true]);
}

#[test]
fn bias_that_follows_temperature_is_not_ageing() {
    for per_c in [0.0, 0.008, 0.02] {
        let mut link = Watched::new();
        link.hourly(24 * 12, |hour| {
            let warming = 5.0 * sinf(TAU * hour / 24.0) + (hour - 120.0).max(0.0) / 8.0;
            healthy(|r| {
                (r.temperature_c, r.tx_bias_ma) =
                    (Some(35.0 + warming), Some(40.0 * (per_c * warming).exp()));
            })
        });
        assert_eq!([Kind::BiasAgeing, Kind::BiasClimb].map(|kind| link.gravest(kind)), [None; 2]);
        assert_eq!(link.cause(), Some(Cause::Cooling));
        let learned = link.monitor.bias_baseline(0).unwrap().percent_per_c;
        assert!((learned - 100.0 * per_c).abs() < 0.02, "{learned}");
    }
}

#[test]
fn warming_up_is_no_fault() {
    let mut link = Watched::new();
    link.every(SECOND, 5 * 3600, |second| {
        let warming = 25.0 * (1.0 - (-second / 120.0).exp());
        healthy(|r| {
            (r.temperature_c, r.tx_bias_ma) =
                (Some(25.0 + warming), Some(30.0 * (0.015 * warming).exp()))
        })
    });
    assert_eq!(link.news, []);
}

#[test]
fn a_bias_slope_must_be_steep_for_10_seconds() {
    let surge = |percent_per_s: f32, seconds: f32| {
        let mut link = Watched::new();
        let climb = |second: f32| percent_per_s / 100.0 * (second - 100.0).clamp(0.0, seconds);
        link.every(SECOND, 200, |second| {
            reading(|r| r.tx_bias_ma = Some(40.0 * (1.0 + climb(second))))
        });
        link.warnings().first().map(|alert| (alert.finding.kind, (alert.time - START).as_secs()))
    };
    assert_eq!(surge(0.06, 10.0), Some((Kind::BiasSurge, 110)));
    assert_eq!([surge(0.04, 90.0), surge(0.06, 9.0), surge(0.3, 6.0), surge(2.0, 1.0)], [None; 4]);
}

#[test]
fn noise_is_no_surge_and_hides_none() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for interval in [SECOND / 10, SECOND, 10 * SECOND, 60 * SECOND] {
        let mut link = Watched::new();
        let mut noisy =
            |ma: f32| reading(|r| r.tx_bias_ma = Some(ma * (1.0 + 0.01 * gaussian(rng) as f32)));
        link.every(interval, 200_000, |_| noisy(40.0));
        assert_eq!(link.news, [], "{interval:?}");
        link.every(SECOND, 90, |second| noisy(40.0 * (1.0 + 0.002 * second)));
        assert_eq!(link.gravest(Kind::BiasSurge), Some(Warning), "{interval:?}");
    }
}

#[test]
fn each_decay_has_its_cause() {
    let cases: [(Decay, _); 9] = [
        (|r, day| r.rx_power_dbm = Some(-3.0 - 0.4 * day), Cause::Fibre),
        (
            |r, day| (r.rx_power_dbm, r.far_tx_power_dbm) = (Some(-3.0 - 0.4 * day), None),
            Cause::Fibre,
        ),
        (
            |r, day| (r.rx_power_dbm, r.far_tx_power_dbm) = (Some(-3.0 - day), Some(1.0 - day)),
            Cause::Laser,
        ),
        (|r, day| r.tx_bias_ma = Some(40.0 + day), Cause::Laser),
        (|r, day| r.tx_power_dbm = Some(1.0 - 0.4 * day), Cause::Laser),
        (|r, day| r.temperature_c = Some(45.0 + 2.0 * day), Cause::Cooling),
        (|r, day| r.voltage_v = Some(3.3 - 0.02 * day), Cause::Supply),
        (|r, day| r.voltage_v = Some(3.3 + 0.04 * sinf(200.0 * day)), Cause::Supply),
        (|r, day| r.pre_fec_ber = Some(1e-8 * 2f32.powf(day)), Cause::Signal),
    ];
    for (number, (change, cause)) in cases.into_iter().enumerate() {
        let link = decayed(7, change);
        assert_eq!(
            (link.monitor.band(), link.cause()),
            (Band::Warning, Some(cause)),
            "case {number}"
        );
    }

    let mut blind = Watched::new();
    blind.hourly(200, |hour| reading(|r| r.pre_fec_ber = Some(1e-8 * 2f32.powf(hour / 24.0))));
    assert_eq!(blind.cause(), Some(Cause::Unknown), "nothing is known to be green");
}

#[test]
fn errors_are_put_down_to_a_change_too_small_to_warn_by_itself() {
    let link = decayed(2, |r, _| (r.rx_power_dbm, r.pre_fec_ber) = (Some(-3.9), Some(2e-4)));
    let diagnosis = link.monitor.diagnosis().unwrap();
    assert_eq!((diagnosis.cause, diagnosis.evidence.kind), (Cause::Fibre, Kind::RxPowerLoss));
    assert_eq!(
        diagnosis.evidence.to_string(),
        "receive power is 0.9 dB under its baseline (warning at 1.5 dB)"
    );
}

#[test]
fn time_left_follows_a_straight_line() {
    let cases: [(Decay, _, f32); 5] = [
        (|r, day| r.rx_power_dbm = Some(-3.0 - 0.5 * day), Quantity::RxPower, 18.0),
        (|r, day| r.temperature_c = Some(45.0 + 2.0 * day), Quantity::Temperature, 15.0),
        (|r, day| r.voltage_v = Some(3.3 - 0.015 * day), Quantity::Voltage, 22.0),
        (|r, day| r.tx_bias_ma = Some(40.0 * 1.25f32.powf(day / 20.0)), Quantity::TxBias, 20.0),
        (
            |r, day| r.pre_fec_ber = Some(1e-8 * 24_000f32.powf(day / 14.0)),
            Quantity::PreFecBer,
            14.0,
        ),
    ];
    for (change, quantity, days_to_limit) in cases {
        let forecast = decayed(10, change).monitor.forecast().unwrap();
        let days_left = forecast.time_left.div_duration_f32(DAY);
        assert_eq!(forecast.quantity, quantity);
        assert!((days_left / (days_to_limit - 10.0) - 1.0).abs() < 0.03, "{quantity}: {days_left}");
    }
    assert_eq!(Watched::settled().monitor.forecast(), None);
}

#[test]
fn a_decay_of_hours_is_given_hours() {
    let mut link = Watched::settled();
    link.hourly(6, |hour| healthy(|r| r.rx_power_dbm = Some(-3.0 - hour)));
    let hours = link.monitor.forecast().unwrap().time_left.div_duration_f32(HOUR);
    assert!((hours - 4.0).abs() < 0.1, "{hours}");
}

#[test]
fn averages_and_slopes_hold_under_gaps_and_uneven_sampling() {
    let (mut link, mut rng) = (Watched::new(), fastrand::Rng::with_seed(1));
    while link.now < START + 10 * DAY {
        let day = (link.now - START).div_duration_f32(DAY);
        link.send(Event::Reading(0, &reading(|r| r.rx_power_dbm = Some(-3.0 - 0.5 * day))));
        link.now += rng.choice([SECOND, 60 * SECOND, 900 * SECOND, 2 * HOUR]).unwrap();
    }
    link.send(Event::Timeout);
    let trend = link.monitor.trend(0, Quantity::RxPower).unwrap();
    let found =
        [trend.baseline, trend.day_average, trend.week_average, trend.day_slope, trend.week_slope];
    for (found, truth) in found.into_iter().zip([-3.25, -7.75, -6.25, -0.5, -0.5]) {
        assert!((found.unwrap() - truth).abs() < 0.07, "{trend:?}");
    }
}

#[test]
fn a_decay_is_seen_with_a_reading_a_day_and_across_a_month_of_silence() {
    let mut daily = Watched::new();
    daily.every(DAY, 10, |day| healthy(|r| r.tx_bias_ma = Some(40.0 + 0.5 * day)));
    assert_eq!(
        (daily.gravest(Kind::BiasClimb), daily.cause()),
        (Some(Warning), Some(Cause::Laser))
    );

    let mut link = Watched::settled();
    link.now += 30 * DAY;
    link.hourly(2, |_| healthy(|r| r.rx_power_dbm = Some(-5.0)));
    let kinds: Vec<_> = link.warnings().iter().map(|alert| alert.finding.kind).collect();
    assert_eq!(kinds, [Kind::RxPowerLoss], "2 dB in a month is no drift");
}

#[test]
fn an_improvement_becomes_the_baseline() {
    let mut link = decayed(4, |r, _| (r.rx_power_dbm, r.pre_fec_ber) = (Some(-1.0), Some(1e-10)));
    assert_eq!(link.news, []);
    link.hourly(24 * 9, |_| healthy(|_| ()));
    assert_eq!((link.monitor.band(), link.cause()), (Band::Warning, Some(Cause::Fibre)));
}

#[test]
fn a_fan_that_fails_is_not_blamed_on_a_laser_that_has_never_been_warm() {
    let mut link = Watched::settled();
    let hot =
        healthy(|r| (r.temperature_c, r.tx_bias_ma) = (Some(63.0), Some(40.0 * 0.27f32.exp())));
    link.every(60 * SECOND, 300, |_| hot);
    assert_eq!((link.cause(), link.gravest(Kind::BiasAgeing)), (Some(Cause::Cooling), None));
    assert!(link.monitor.forecast().is_none_or(|forecast| forecast.quantity != Quantity::TxBias));
}

#[test]
fn a_glitch_a_step_or_darkness_has_no_time_left_but_a_creep_to_a_limit_has() {
    let changes: [fn(&mut Reading); 3] = [
        |r| r.tx_bias_ma = Some(51.0),
        |r| r.rx_power_dbm = Some(-6.0),
        |r| r.rx_power_dbm = Some(-40.0),
    ];
    for change in changes {
        let mut link = Watched::settled();
        link.once(change);
        assert_eq!(link.monitor.forecast(), None);
    }
    let mut link = Watched::new();
    link.hourly(24 * 6 + 1, |hour| reading(|r| r.rx_power_dbm = Some(-11.2 - 0.08 * hour / 24.0)));
    assert!((link.monitor.forecast().unwrap().time_left.div_duration_f32(DAY) - 4.0).abs() < 0.2);
}

#[test]
fn each_quantity_has_its_trend_in_its_own_units() {
    let link = decayed(2, |r, day| {
        (r.temperature_c, r.voltage_v) = (Some(45.0 + 2.0 * day), Some(3.3 - 0.02 * day));
        (r.tx_power_dbm, r.far_tx_power_dbm) = (Some(1.0 - 0.4 * day), Some(1.0 - 0.8 * day));
        r.tx_bias_ma = Some(40.0 * (0.03 * day).exp());
        r.pre_fec_ber = Some(1e-8 * 10f32.powf(0.5 * day));
    });
    for (quantity, baseline, slope) in [
        (Quantity::Temperature, 45.0, 2.0),
        (Quantity::Voltage, 3.3, -0.02),
        (Quantity::TxBias, 40.0, 3.0),
        (Quantity::TxPower, 1.0, -0.4),
        (Quantity::FarTxPower, 1.0, -0.8),
        (Quantity::PreFecBer, 1e-8, 0.5),
    ] {
        let trend = link.monitor.trend(0, quantity).unwrap();
        for (found, truth) in [(trend.baseline, baseline), (trend.day_slope, slope)] {
            assert!((found.unwrap() / truth - 1.0).abs() < 0.02, "{quantity}: {trend:?}");
        }
    }
}

#[test]
fn an_hour_of_more_than_65_535_readings_keeps_its_average() {
    let mut link = Watched::new();
    link.every(SECOND / 50, 180_001, |_| reading(|r| r.temperature_c = Some(85.0)));
    let average = link.monitor.trend(0, Quantity::Temperature).unwrap().day_average;
    assert_eq!(average, Some(85.0));
}

#[test]
fn dim_light_with_no_word_from_the_far_end_is_put_down_to_a_laser_that_fades_here_too() {
    let cause = |tx_db_a_day: f32| {
        let mut link = Watched::new();
        link.hourly(24 * 10, |hour| {
            let day = (hour / 24.0 - 3.0).max(0.0);
            reading(|r| {
                (r.rx_power_dbm, r.tx_power_dbm) =
                    (Some(-3.0 - 0.8 * day), Some(-tx_db_a_day * day))
            })
        });
        link.cause()
    };
    assert_eq!([0.0, 0.2].map(cause), [Some(Cause::Fibre), Some(Cause::Laser)]);
}
