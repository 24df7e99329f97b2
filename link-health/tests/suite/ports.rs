//! Faults from the start, ports that are not in use, outages, silence and steps.

use std::time::Duration;

use link_health::monitor::{Band, Cause, Config, Kind, Monitor, Severity, Status};
use link_health::{Event, Limits, Module, Reading};

use crate::support::{DAY, HOUR, START, Watched, healthy, reading};

fn light(dbm: f32) -> Reading {
    reading(|r| r.rx_power_dbm = Some(dbm))
}

/// After one round of receive powers.
fn port<const LANES: usize>(powers: [f32; LANES]) -> Watched<LANES> {
    let mut port = Watched::with(Config::default());
    (0..).zip(powers).for_each(|(lane, dbm)| port.send(Event::Reading(lane, &light(dbm))));
    port
}

fn evidence<const LANES: usize>(port: &Watched<LANES>) -> Option<(Kind, u8)> {
    port.monitor.diagnosis().map(|it| (it.evidence.kind, it.evidence.lane))
}

#[test]
fn one_round_shows_a_lane_that_is_weak_or_dark_beside_its_siblings() {
    assert_eq!(evidence(&port([-7.5, 1.0, 1.0, 1.0])), Some((Kind::RxImbalance, 0)));
    assert_eq!(evidence(&port([-40.0, 1.0, 1.0, 1.0])), Some((Kind::LossOfSignal, 0)));
    assert_eq!(
        evidence(&port([1.0, 1.0, 1.0, 1.0, 1.0, 1.0, -7.5, 1.0])),
        Some((Kind::RxImbalance, 6))
    );
    let scores = [0, 1].map(|lane| port([-7.5, 1.0, 1.0, 1.0]).monitor.lane_score(lane).unwrap());
    assert!(scores[0] < 70.0 && scores[1] == 100.0);

    // One strong lane, two links of different lengths, and lanes that the module lacks.
    assert_eq!(evidence(&port([2.0, -5.0, -5.0, -5.0])), None);
    assert_eq!(evidence(&port([1.0, 1.0, 1.0, 1.0, -6.0, -6.0, -6.0, -6.0])), None);
    let narrow = port([1.0, -40.0, -40.0, -40.0, -40.0, -40.0, -40.0, -40.0]);
    assert_eq!(
        (evidence(&narrow), narrow.monitor.status(), narrow.monitor.lane_score(1)),
        (None, Status::Up, None)
    );
}

#[test]
fn lanes_that_fall_together_are_not_out_of_balance() {
    let mut port = port([1.0; 4]);
    for dbm in [1.0, 1.0, -8.0, -8.0, 1.0] {
        port.now += HOUR;
        (0..4).for_each(|lane| port.send(Event::Reading(lane, &light(dbm))));
    }
    assert_eq!(port.gravest(Kind::RxImbalance), None);
}

#[test]
fn path_loss_is_held_to_the_modules_reach() {
    let band = |loss_db: f32, change: fn(&mut Module)| {
        let mut module = Module::new(b"A");
        change(&mut module);
        let mut link = Watched::new();
        link.send(Event::Module(&module));
        link.hourly(1, |_| {
            reading(|r| [r.far_tx_power_dbm, r.rx_power_dbm] = [Some(3.0), Some(3.0 - loss_db)])
        });
        link.monitor.band()
    };
    assert_eq!([6.3, 9.6].map(|db| band(db, |_| {})), [Band::Normal, Band::Warning]);
    assert_eq!(
        [3.0, 6.3].map(|db| band(db, |it| it.path_loss_db = Some(3.0))),
        [Band::Normal, Band::Warning]
    );
    assert_eq!(
        band(18.0, |it| it.rx_power_dbm = Limits::new(-26.0, -24.0, 0.0, 3.0)),
        Band::Normal
    );
}

#[test]
fn overload_a_weak_laser_and_a_closed_eye_need_no_limits_from_the_module() {
    let cases: [(fn(&mut Reading), _); 3] = [
        (|r| r.rx_power_dbm = Some(6.5), Kind::RxPowerHigh),
        (|r| r.tx_power_dbm = Some(-15.0), Kind::TxPowerLow),
        (|r| r.tdecq_db = Some(9.5), Kind::Tdecq),
    ];
    for (change, kind) in cases {
        let mut link = Watched::new();
        link.once(change);
        assert_eq!(link.gravest(kind), Some(Severity::Critical));
    }
}

#[test]
fn darkness_from_the_start_is_a_fault_only_if_the_far_end_sends() {
    assert_eq!(Watched::new().monitor.status(), Status::Unjudged);
    let mut link = port([-40.0]);
    assert_eq!(
        (link.monitor.status(), link.news.len(), link.monitor.stale_at()),
        (Status::NeverLit, 0, None)
    );
    link.once(|r| r.rx_power_dbm = Some(-40.0));
    assert_eq!((link.monitor.status(), link.cause()), (Status::Down, Some(Cause::Fibre)));
}

#[test]
fn a_copper_cable_is_judged_by_its_errors_alone() {
    let mut module = Module::new(b"A");
    module.is_copper = true;
    let mut link = Watched::new();
    link.send(Event::Module(&module));
    for (ber, status) in [(1e-9, Status::Copper), (1e-3, Status::Up)] {
        link.hourly(1, |_| {
            reading(|r| {
                [r.rx_power_dbm, r.tx_power_dbm, r.pre_fec_ber] = [-40.0, -40.0, ber].map(Some)
            })
        });
        assert_eq!(link.monitor.status(), status);
    }
    assert_eq!(evidence(&link), Some((Kind::PreFecBer, 0)));
}

#[test]
fn an_outage_is_past_once_it_ends_and_a_third_is_flapping_for_two_weeks() {
    let mut link = Watched::settled();
    let start = link.now;
    for expected in [Band::Watch, Band::Watch, Band::Warning] {
        link.once(|r| r.locked = Some(false));
        link.once(|r| r.locked = Some(true));
        assert_eq!((link.monitor.band(), link.monitor.status()), (expected, Status::Up));
    }
    let outage = link.monitor.last_outage().unwrap();
    assert_eq!(
        (outage.kind, outage.start, outage.end),
        (Kind::LossOfLock, start + 4 * HOUR, Some(start + 5 * HOUR))
    );

    let mut history = [0; Monitor::<1>::HISTORY_LEN];
    link.monitor.save(&mut history).unwrap();
    link.monitor = Monitor::new(Config::default()).unwrap();
    link.monitor.restore(&history).unwrap();
    link.hourly(13 * 24, |_| healthy(|_| ()));
    assert_eq!((evidence(&link), link.monitor.outages()), (Some((Kind::Flapping, 0)), 3));
    link.hourly(48, |_| healthy(|_| ()));
    assert_eq!((link.monitor.score(), link.monitor.outages()), (100.0, 0));
}

#[test]
fn bounces_within_a_minute_are_one_outage() {
    let mut link = Watched::settled();
    link.every(Duration::from_secs(1), 20, |second| {
        healthy(|r| r.locked = Some(second % 2.0 == 1.0))
    });
    assert_eq!(link.monitor.outages(), 1);
}

#[test]
fn silence_raises_an_alert_by_the_timer_at_any_pace_and_asks_for_no_maintenance() {
    for (pace, allowed) in
        [(Duration::from_secs(10), Duration::from_mins(15)), (HOUR, 3 * HOUR), (DAY, 3 * DAY)]
    {
        let mut link = Watched::new();
        link.every(pace, 10, |_| healthy(|_| ()));
        while link.monitor.status() != Status::Stale {
            link.now = link.monitor.poll_timeout().unwrap();
            link.send(Event::Timeout);
        }
        let [alert] = link.warnings()[..] else { panic!("{:?}", link.news) };
        assert_eq!(
            (alert.finding.kind, alert.time, link.requests()),
            (Kind::Stale, START + 9 * pace + allowed, 0)
        );
        link.once(|_| ());
        assert_eq!((link.monitor.status(), link.monitor.score()), (Status::Up, 100.0));
    }
}

#[test]
fn a_ber_with_no_sample_is_a_warning_once_it_lasts() {
    let mut link = Watched::settled();
    for band in [Band::Normal, Band::Normal, Band::Warning] {
        link.once(|r| r.pre_fec_ber = Some(0.5));
        assert_eq!(link.monitor.band(), band);
    }
    assert_eq!(evidence(&link), Some((Kind::BerMissing, 0)));
}

#[test]
fn a_serial_number_that_could_not_be_read_is_no_swap() {
    for serial in [&b"Unknown"[..], b"", b" N/A ", &[0; 16], &[0xff; 16]] {
        let mut link = Watched::new();
        link.send(Event::Module(&Module::new(b"A")));
        link.hourly(24, |_| healthy(|_| ()));
        link.send(Event::Module(&Module::new(serial)));
        link.send(Event::Module(&Module::new(b"A")));
        assert!(link.monitor.bias_baseline(0).is_some(), "{serial:?}");
    }
}

#[test]
fn a_flat_step_has_no_time_left_on_any_day_after_it() {
    for pace in [HOUR, 12 * HOUR, DAY] {
        for change in [
            |r: &mut Reading| r.rx_power_dbm = Some(-6.0),
            |r: &mut Reading| r.tx_bias_ma = Some(60.0),
        ] {
            let mut link = Watched::settled();
            for count in 0..(10 * DAY).div_duration_f32(pace) as u32 {
                link.every(pace, 1, |_| healthy(change));
                assert_eq!(link.monitor.forecast(), None, "{pace:?}, reading {count}");
            }
            assert!(link.monitor.diagnosis().unwrap().is_level);
        }
    }
}

#[test]
fn a_step_in_bias_may_be_a_swap_unless_the_serial_number_says_otherwise() {
    for serial in [&b""[..], b"A"] {
        let mut link = Watched::settled();
        link.send(Event::Module(&Module::new(serial)));
        link.hourly(48, |_| healthy(|r| r.tx_bias_ma = Some(60.0)));
        assert_eq!(
            link.monitor.diagnosis().unwrap().reasoning.contains("swapped"),
            serial.is_empty()
        );
        link.send(Event::Replaced);
        link.hourly(48, |_| healthy(|r| r.tx_bias_ma = Some(60.0)));
        assert_eq!(link.monitor.score(), 100.0);
    }
}

#[test]
fn a_histogram_warns_when_new_codewords_come_near_the_codes_limit() {
    for (bins, worst, count, band) in [
        (16, 7, 1000, Band::Normal),
        (16, 10, 3, Band::Watch),
        (16, 12, 3, Band::Warning),
        (16, 15, 1, Band::Normal),
        (8, 6, 3, Band::Warning),
    ] {
        let mut link = Watched::settled();
        let mut counts = vec![0; bins];
        link.send(Event::FecHistogram(&counts));
        counts[0] += 1_000_000;
        counts[worst] += count;
        link.send(Event::FecHistogram(&counts));
        assert_eq!(link.monitor.band(), band, "bin {worst} of {bins}");

        for _ in 0..26 {
            link.once(|_| ());
            counts[0] += 1_000_000;
            link.send(Event::FecHistogram(&counts));
        }
        assert_eq!(link.monitor.score(), 100.0);
    }
}

fn shut() -> Reading {
    reading(|r| r.disabled = Some(true))
}

#[test]
fn a_swap_while_the_port_is_shut_neither_condemns_it_nor_clears_its_fibre() {
    let mut link = Watched::settled();
    link.send(Event::Module(&Module::new(b"A")));
    link.hourly(24, |_| healthy(|r| r.rx_power_dbm = Some(-6.5)));
    link.hourly(1, |_| shut());
    link.send(Event::Replaced);
    link.send(Event::Module(&Module::new(b"B")));
    link.hourly(1, |_| light(-40.0));
    assert_eq!(link.monitor.status(), Status::Disabled);
    link.hourly(2, |_| healthy(|r| (r.disabled, r.rx_power_dbm) = (Some(false), Some(-6.5))));
    assert_eq!((link.monitor.band(), link.cause()), (Band::Warning, Some(Cause::Fibre)));
}

#[test]
fn a_new_module_may_have_fewer_lanes_but_not_none() {
    for (first, status) in [(1.0, Status::Up), (-40.0, Status::Down)] {
        let mut port = port([1.0; 4]);
        port.send(Event::Replaced);
        (0..)
            .zip([first, -40.0, -40.0, -40.0])
            .for_each(|(lane, dbm)| port.send(Event::Reading(lane, &light(dbm))));
        assert_eq!(port.monitor.status(), status);
    }
}

#[test]
fn what_is_counted_as_a_port_comes_up_is_not_held_against_it() {
    let mut link = Watched::settled();
    link.send(Event::FecHistogram(&[0; 16]));
    link.hourly(1, |_| shut());
    link.once(|r| (r.disabled, r.uncorrectable) = (Some(false), Some(500)));
    link.send(Event::FecHistogram(&[100; 16]));
    link.once(|r| r.uncorrectable = Some(500));
    assert_eq!(link.monitor.score(), 100.0);
}

#[test]
fn rare_bursts_add_up_at_any_pace_and_a_failed_read_adds_none() {
    let mut link = Watched::settled();
    let mut counts = [1000; 16];
    for counts in [counts, [0; 16], counts] {
        link.send(Event::FecHistogram(&counts));
    }
    assert_eq!(link.gravest(Kind::FecTail), Some(Severity::Info));
    for _ in 0..3 {
        counts[15] += 1;
        link.send(Event::FecHistogram(&counts));
    }
    assert_eq!(link.gravest(Kind::FecTail), Some(Severity::Warning));
}

#[test]
fn one_long_gap_soon_stops_delaying_the_alert_of_silence() {
    for pace in [Duration::from_millis(500), Duration::from_secs(10)] {
        let mut link = Watched::settled();
        link.now += DAY;
        link.every(pace, (4 * HOUR).div_duration_f32(pace) as u32, |_| healthy(|_| ()));
        assert_eq!(link.monitor.stale_at(), Some(link.now - pace + Duration::from_mins(15)));
    }
}

#[test]
fn a_temperature_alone_says_nothing_of_a_link() {
    let warm = |_| reading(|r| r.temperature_c = Some(45.0));
    for (mut link, status) in
        [(Watched::new(), Status::Unjudged), (Watched::settled(), Status::Stale)]
    {
        link.hourly(5, warm);
        assert_eq!(link.monitor.status(), status);
    }
}

#[test]
fn only_a_real_osnr_makes_a_link_coherent_even_if_it_comes_late() {
    for (osnr, needs_maintenance) in [(27.0, false), (f32::INFINITY, true), (0.0, true)] {
        let mut link = Watched::new();
        link.hourly(1, |_| reading(|r| r.pre_fec_ber = Some(4e-3)));
        link.hourly(1, |_| reading(|r| [r.pre_fec_ber, r.osnr_db] = [Some(4e-3), Some(osnr)]));
        assert_eq!(link.monitor.needs_maintenance(), needs_maintenance);
        assert_eq!(link.monitor.fec_limit(), if needs_maintenance { 2.4e-4 } else { 2e-2 });
    }
}

#[test]
fn a_bounce_after_a_restart_is_a_part_of_it_but_endless_bouncing_is_flapping() {
    let mut link = Watched::settled();
    let is_up = |tick: f32| tick == 30.0 || tick > 31.0;
    link.every(Duration::from_secs(10), 60, |tick| healthy(|r| r.locked = Some(is_up(tick))));
    assert_eq!(link.monitor.outages(), 1);
    link.every(Duration::from_secs(10), 360, |tick| {
        healthy(|r| r.locked = Some(tick % 2.0 == 1.0))
    });
    assert_eq!(link.cause(), Some(Cause::Signal));
}

#[test]
fn a_lane_that_stops_reporting_is_stale_though_its_siblings_go_on() {
    let mut port = port([1.0; 4]);
    for hour in 0..80 {
        port.now += HOUR;
        let lanes = (0..4).filter(|&lane| lane != 2 || hour < 5);
        lanes.for_each(|lane| port.send(Event::Reading(lane, &light(1.0))));
    }
    assert_eq!(
        (port.monitor.status(), port.monitor.silent_lane(), port.warnings().len()),
        (Status::Stale, Some(2), 1)
    );
    port.send(Event::Reading(2, &light(1.0)));
    assert_eq!((port.monitor.status(), port.monitor.score()), (Status::Up, 100.0));
}

#[test]
fn lanes_that_were_dark_before_a_swap_must_light_after_it() {
    let mut port = port([1.0; 4]);
    for _ in 0..2 {
        (0..)
            .zip([1.0, -40.0, -40.0, -40.0])
            .for_each(|(lane, dbm)| port.send(Event::Reading(lane, &light(dbm))));
        assert_eq!(port.monitor.status(), Status::Down);
        port.send(Event::Replaced);
    }
}

#[test]
fn a_new_module_that_fails_at_once_is_ranked() {
    let mut link = Watched::settled();
    link.send(Event::Replaced);
    link.hourly(1, |_| reading(|r| r.tx_fault = Some(true)));
    assert_eq!(link.monitor.status(), Status::Down);
}
