//! The module's limits, the fallbacks, and the three signals of FEC.

use link_health::monitor::Severity::{Critical, Info, Warning};
use link_health::monitor::{Band, Cause, Config, Kind, Monitor};
use link_health::{Error, Event, Limits, Module, Reading};
use scaleup_sim::optics::gaussian;

use crate::support::{DAY, START, Watched, healthy, reading};

fn band_at(limits: Limits, rx_power_dbm: f32) -> Band {
    let (mut link, mut module) = (Watched::new(), Module::new(b"A"));
    module.rx_power_dbm = limits;
    link.send(Event::Module(&module));
    link.hourly(1, |_| reading(|r| r.rx_power_dbm = Some(rx_power_dbm)));
    link.monitor.band()
}

#[test]
fn the_receive_warning_is_2_db_inside_the_modules_alarm() {
    let band = |dbm| band_at(Limits::new(-8.0, -7.5, 4.0, 5.0), dbm);
    let bands = [-3.0, -5.9, -6.0, -7.9, -8.0, 4.0, 5.0].map(band);
    use Band::*;
    assert_eq!(bands, [Normal, Watch, Warning, Warning, Repair, Warning, Repair]);
    assert_eq!(band_at(Limits::new(-8.0, -4.0, 4.0, 5.0), -4.0), Warning);
    assert_eq!(band_at(Limits::new(-28.0, -26.0, 0.0, 3.0), -18.0), Normal);
}

#[test]
fn missing_and_nonsense_limits_give_way_to_minus_10_and_minus_12() {
    for limits in [
        Limits::NONE,
        Limits::new(0.0, 0.0, 0.0, 0.0),
        Limits::new(3.0, 2.0, -7.0, -9.0),
        Limits::new(-7.0, -9.0, 2.0, 3.0),
        Limits::new(-40.0, -40.0, 8.16, 8.16),
        Limits::new(f32::NEG_INFINITY, -9.0, 2.0, f32::NAN),
    ] {
        let bands = [-9.99, -10.0, -11.99, -12.0].map(|dbm| band_at(limits, dbm));
        assert_eq!(bands, [Band::Watch, Band::Warning, Band::Warning, Band::Repair], "{limits:?}");
    }
}

#[test]
fn every_limit_names_its_own_check_and_cause() {
    let mut module = Module::new(b"A");
    module.tx_bias_ma = Limits::new(10.0, 20.0, 80.0, 90.0);
    module.tx_power_dbm = Limits::new(-5.0, -3.0, 4.0, 6.0);
    let cases: [(fn(&mut Reading), _, _); 9] = [
        (|r| r.temperature_c = Some(71.0), Kind::TemperatureHigh, Cause::Cooling),
        (|r| r.temperature_c = Some(-1.0), Kind::TemperatureLow, Cause::Cooling),
        (|r| r.voltage_v = Some(3.1), Kind::VoltageLow, Cause::Supply),
        (|r| r.voltage_v = Some(3.5), Kind::VoltageHigh, Cause::Supply),
        (|r| r.tx_bias_ma = Some(15.0), Kind::TxBiasLow, Cause::Laser),
        (|r| r.tx_bias_ma = Some(85.0), Kind::TxBiasHigh, Cause::Laser),
        (|r| r.tx_power_dbm = Some(-4.0), Kind::TxPowerLow, Cause::Laser),
        (|r| r.tx_power_dbm = Some(5.0), Kind::TxPowerHigh, Cause::Laser),
        (
            |r| [r.rx_power_dbm, r.far_tx_power_dbm] = [Some(-11.0), None],
            Kind::RxPowerLow,
            Cause::Fibre,
        ),
    ];
    for (change, kind, cause) in cases {
        let mut link = Watched::new();
        link.send(Event::Module(&module));
        link.once(change);
        assert_eq!(
            (link.alerts().len(), link.gravest(kind), link.cause()),
            (1, Some(Warning), Some(cause))
        );
    }
}

#[test]
fn pre_fec_ber_is_judged_by_the_fec_in_use() {
    let gravest = |fec_limit, ber| {
        let mut config = Config::default();
        config.fec_limit = fec_limit;
        let mut link = Watched::<1>::with(config);
        link.once(|r| r.pre_fec_ber = Some(ber));
        link.gravest(Kind::PreFecBer)
    };
    let kp4 = [1e-5, 9.9e-5, 1e-4, 2.3e-4, 2.4e-4].map(|ber| gravest(2.4e-4, ber));
    assert_eq!(kp4, [None, Some(Info), Some(Warning), Some(Warning), Some(Critical)]);
    assert_eq!([5e-3, 2e-2].map(|ber| gravest(3.7e-2, ber)), [None, Some(Warning)]);
}

#[test]
fn post_fec_errors_and_lost_codewords_are_signals_of_their_own() {
    let mut link = Watched::settled();
    link.once(|r| r.post_fec_ber = Some(1e-15));
    assert_eq!(link.news, []);
    link.once(|r| r.post_fec_ber = Some(2e-12));
    link.once(|r| r.uncorrectable = Some(1));
    let kinds: Vec<_> = link.warnings().iter().map(|alert| alert.finding.kind).collect();
    assert_eq!(kinds, [Kind::PostFecBer, Kind::Uncorrectable]);
    assert_eq!(
        (link.cause(), link.gravest(Kind::Uncorrectable)),
        (Some(Cause::Signal), Some(Warning))
    );
    link.once(|r| r.uncorrectable = Some(100));
    assert_eq!(link.gravest(Kind::Uncorrectable), Some(Critical));
}

#[test]
fn a_counter_counts_only_when_it_rises() {
    let mut link = Watched::new();
    for count in [5000, 5000, 0, 0] {
        link.once(|r| r.uncorrectable = Some(count));
    }
    assert_eq!(link.gravest(Kind::Uncorrectable), Some(Info));

    let mut link = Watched::new();
    link.once(|r| r.uncorrectable = Some(5000));
    link.once(|r| r.uncorrectable = Some(3));
    assert_eq!(link.warnings()[0].finding.value, 3.0);
}

#[test]
fn a_tenfold_jump_suggests_connector_damage() {
    let jump = |from: f32, to: f32| {
        let mut link = Watched::new();
        let ber = |hour| Some(if hour < 30.0 { from } else { to });
        link.hourly(31, |hour| reading(|r| r.pre_fec_ber = ber(hour)));
        (link.gravest(Kind::BerJump), link.cause())
    };
    assert_eq!(jump(1e-7, 1e-6), (Some(Warning), Some(Cause::Fibre)));
    assert_eq!(jump(1e-7, 5e-7), (None, None));
    assert_eq!(jump(1e-12, 1e-10), (None, None), "a few errors against fewer");
    assert_eq!(jump(1e-5, 1e-8), (None, None));
}

#[test]
fn zero_errors_without_lock_is_not_health() {
    let after_zeros = |locked| {
        let mut link = Watched::new();
        link.hourly(24, |_| reading(|r| r.pre_fec_ber = Some(1e-6)));
        link.hourly(72, |_| reading(|r| (r.pre_fec_ber, r.locked) = (Some(0.0), locked)));
        link.monitor.band()
    };
    assert_eq!(
        [None, Some(false), Some(true)].map(after_zeros),
        [Band::Warning, Band::Repair, Band::Normal]
    );

    let (mut unproven, mut lit) = (Watched::new(), Watched::new());
    unproven.hourly(3, |_| reading(|r| r.pre_fec_ber = Some(0.0)));
    lit.hourly(3, |_| healthy(|r| r.pre_fec_ber = Some(0.0)));
    assert_eq!((unproven.monitor.band(), lit.monitor.band()), (Band::Watch, Band::Normal));
}

#[test]
fn darkness_is_one_critical_alert_and_leaves_the_trends_alone() {
    for dark in [-40.0, f32::NEG_INFINITY] {
        let mut link = Watched::settled();
        link.once(|r| (r.rx_power_dbm, r.pre_fec_ber) = (Some(dark), Some(0.0)));
        assert_eq!((link.monitor.score(), link.cause()), (0.0, Some(Cause::Fibre)));
        link.hourly(26, |_| healthy(|_| ()));
        assert_eq!((link.warnings().len(), link.gravest(Kind::LossOfSignal)), (1, Some(Critical)));
        assert_eq!(link.monitor.score(), 100.0);
    }
}

#[test]
fn bad_values_are_counted_and_clear_nothing() {
    let mut link = Watched::new();
    link.once(|r| r.rx_power_dbm = Some(-11.0));
    let score = link.monitor.score();
    link.now += 3 * DAY;
    link.once(|r| {
        (r.rx_power_dbm, r.voltage_v) = (Some(f32::NAN), Some(f32::INFINITY));
        (r.pre_fec_ber, r.temperature_c) = (Some(-1.0), Some(f32::NEG_INFINITY));
    });
    assert_eq!((link.monitor.score(), link.monitor.stats().bad_values), (score, 4));
}

#[test]
fn misuse_is_an_error() {
    let mut monitor = Monitor::<2>::new(Config::default()).unwrap();
    let outcome = monitor.handle_event(START, Event::Reading(2, &Reading::default()));
    assert_eq!(outcome, Err(Error::NoSuchLane(2)));
    let mut config = Config::default();
    config.fec_limit = f32::NAN;
    assert_eq!(monitor.set_config(config).unwrap_err().field, "fec_limit");
    assert_eq!(monitor.config(), &Config::default());
}

#[test]
fn a_jump_warns_for_as_long_as_it_lasts_even_if_it_took_two_readings() {
    for first in [1e-8, 5e-8] {
        let mut link = Watched::settled();
        link.once(|r| r.pre_fec_ber = Some(first));
        for _ in 0..100 {
            link.once(|r| r.pre_fec_ber = Some(1.5e-7));
            assert_eq!(link.monitor.band(), Band::Warning);
        }
        link.hourly(30, |_| healthy(|_| ()));
        assert_eq!((link.monitor.score(), link.requests()), (100.0, 1));
    }
}

#[test]
fn a_noisy_or_barely_measurable_ber_is_no_fault() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let (mut noisy, mut slight) = (Watched::new(), Watched::new());
    noisy.hourly(24 * 1000, |_| {
        healthy(|r| r.pre_fec_ber = Some(1e-8 * 10f32.powf(0.3 * gaussian(rng) as f32)))
    });
    slight.hourly(24 * 30, |_| healthy(|r| r.pre_fec_ber = rng.choice([0.0, 1e-10, 2e-9])));
    assert_eq!((noisy.requests(), slight.requests()), (0, 0));
}

#[test]
fn a_new_fec_limit_applies_from_the_next_reading() {
    let mut link = Watched::new();
    link.once(|r| r.pre_fec_ber = Some(1.5e-4));
    assert_eq!(link.monitor.band(), Band::Warning);
    let mut config = Config::default();
    config.fec_limit = 1e-4;
    link.monitor.set_config(config).unwrap();
    assert_eq!(link.gravest(Kind::PreFecBer), Some(Warning));
    link.once(|r| r.pre_fec_ber = Some(1.5e-4));
    assert_eq!(link.gravest(Kind::PreFecBer), Some(Critical));
}
