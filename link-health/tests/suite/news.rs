//! Alerts and maintenance requests: once each, never lost, and cleared in the end.

use link_health::monitor::{Band, Cause, Config, Kind, Monitor, Output, Quantity, Severity};
use link_health::{Event, Module};

use crate::support::{DAY, HOUR, START, Watched, healthy, reading};

#[test]
fn a_link_that_hovers_at_the_edge_gets_one_request() {
    let mut link = Watched::new();
    link.hourly(24 * 20, |hour| {
        reading(|r| r.rx_power_dbm = Some(if hour % 20.0 == 19.0 { -10.1 } else { -9.5 }))
    });
    assert_eq!((link.requests(), link.warnings().len()), (1, 1));
    assert!(link.monitor.needs_maintenance());
}

#[test]
fn a_request_is_cleared_after_a_quiet_day_and_can_then_come_again() {
    let mut link = Watched::settled();
    link.once(|r| r.temperature_c = Some(72.0));
    link.hourly(24, |_| healthy(|_| ()));
    assert!(link.monitor.band() == Band::Normal && link.monitor.needs_maintenance());
    link.hourly(6, |_| healthy(|_| ()));
    assert_eq!(link.news.last(), Some(&Output::MaintenanceCleared));
    link.once(|r| r.temperature_c = Some(72.0));
    assert_eq!(link.requests(), 2);
}

#[test]
fn silence_mends_nothing_and_timers_come_to_an_end() {
    let mut link = Watched::settled();
    link.once(|r| r.rx_power_dbm = Some(-13.0));
    link.now += 400 * DAY;
    link.send(Event::Timeout);
    assert_eq!(link.monitor.band(), Band::Repair);

    link.once(|_| ());
    let mut timeouts = 0;
    while let Some(time) = link.monitor.poll_timeout() {
        link.now = time;
        link.send(Event::Timeout);
        timeouts += 1;
        assert!(timeouts < 100);
    }
    let kinds = Vec::from_iter(link.monitor.findings().map(|finding| finding.kind));
    assert!(kinds == [Kind::Stale] && link.news.contains(&Output::MaintenanceCleared));
}

#[test]
fn news_waits_for_a_caller_that_never_polls() {
    let mut monitor = Monitor::<1>::new(Config::default()).unwrap();
    for hour in 0..24 * 30 {
        let power = match hour {
            100 => -40.0,
            _ => -3.0,
        };
        let reading = healthy(|r| r.rx_power_dbm = Some(power));
        monitor.handle_event(START + hour * HOUR, Event::Reading(0, &reading)).unwrap();
    }
    let news: Vec<_> = std::iter::from_fn(|| monitor.poll_output()).collect();
    let [
        Output::Alert(alert),
        Output::Alert(_),
        Output::MaintenanceRequested,
        Output::MaintenanceCleared,
    ] = news[..]
    else {
        panic!("{news:?}");
    };
    assert_eq!((alert.time, alert.severity), (START + 100 * HOUR, Severity::Critical));
}

#[test]
fn the_worst_lane_speaks_for_the_link() {
    let mut link = Watched::<8>::with(Config::default());
    for hour in 0..24 * 8 {
        for lane in 0..8 {
            let loss = if lane == 5 { hour as f32 / 48.0 } else { 0.0 };
            // The port's BER goes with lane 0.
            let ber = (lane == 0).then(|| 1e-8 * 10f32.powf(hour as f32 / 48.0));
            link.send(Event::Reading(
                lane,
                &healthy(|r| (r.rx_power_dbm, r.pre_fec_ber) = (Some(-3.0 - loss), ber)),
            ));
        }
        link.now += HOUR;
    }
    let diagnosis = link.monitor.diagnosis().unwrap();
    assert_eq!((diagnosis.cause, diagnosis.evidence.lane, link.requests()), (Cause::Fibre, 5, 1));
}

#[test]
fn a_swapped_module_starts_afresh() {
    let mut link = Watched::new();
    link.send(Event::Module(&Module::new(b"A")));
    link.hourly(72, |hour| healthy(|r| r.rx_power_dbm = Some(-3.0 - hour / 8.0)));
    link.send(Event::Module(&Module::new(b"A")));
    assert!(link.monitor.needs_maintenance());

    link.news.clear();
    link.send(Event::Module(&Module::new(b"B")));
    link.hourly(240, |_| healthy(|r| (r.tx_bias_ma, r.rx_power_dbm) = (Some(70.0), Some(-3.5))));
    assert_eq!((link.monitor.score(), &link.news[..]), (100.0, &[Output::MaintenanceCleared][..]));
}

#[test]
fn service_forgives_the_path_but_not_the_laser() {
    let mut link = Watched::settled();
    let changed = healthy(|r| (r.tx_bias_ma, r.rx_power_dbm) = (Some(48.0), Some(-7.0)));
    link.hourly(48, |_| changed);
    link.send(Event::Serviced);
    link.hourly(48, |_| changed);
    let kinds: Vec<_> = link.monitor.findings().map(|finding| finding.kind).collect();
    assert_eq!(kinds, [Kind::BiasAgeing]);
}

#[test]
fn one_wild_time_does_not_stop_the_trends_for_good() {
    let mut link = Watched::settled();
    let true_time = link.now;
    link.now += 10_000 * DAY;
    link.once(|_| ());
    link.now = true_time;
    link.once(|r| r.temperature_c = Some(71.0));
    assert_eq!(link.alerts()[0].time, true_time);
    link.hourly(24 * 3, |_| healthy(|r| r.rx_power_dbm = Some(-4.0)));
    assert_eq!(link.monitor.stats().time_steps_back, 25);
    assert_eq!(link.monitor.trend(0, Quantity::RxPower).unwrap().day_average, Some(-4.0));
}

#[test]
fn eight_lanes_of_both_machines_fit_20_kib() {
    let bytes = size_of::<Monitor<8>>() + size_of::<link_health::index::Index<8>>();
    println!("{bytes} bytes, and a history of {}", Monitor::<8>::HISTORY_LEN);
    assert!(bytes <= 20 << 10, "{bytes}");
}

#[test]
fn outages_over_a_day_apart_are_each_announced() {
    let mut link = Watched::settled();
    link.hourly(9 * 26, |hour| healthy(|r| r.loss_of_signal = Some(hour % 26.0 == 0.0)));
    let losses = link.alerts().into_iter().filter(|alert| alert.finding.kind == Kind::LossOfSignal);
    // From the third, the link is flapping, and the request stands.
    assert_eq!((losses.count(), link.requests()), (9, 3));
}

#[test]
fn a_dead_lane_does_not_hide_the_next() {
    let mut link = Watched::<4>::with(Config::default());
    for hour in 0..200 {
        for (lane, dies_at) in [(0, 50), (1, 150), (3, 150)] {
            link.send(Event::Reading(lane, &healthy(|r| r.loss_of_signal = Some(hour >= dies_at))));
        }
        link.now += HOUR;
    }
    assert_eq!(link.alerts().iter().map(|alert| alert.finding.lane).collect::<Vec<_>>(), [0, 1, 3]);
}

#[test]
fn one_lanes_errors_are_not_put_down_to_anothers_light() {
    let mut link = Watched::<2>::with(Config::default());
    for hour in 0..200 {
        link.send(Event::Reading(
            0,
            &healthy(|r| r.pre_fec_ber = Some(if hour < 190 { 1e-8 } else { 2e-4 })),
        ));
        link.send(Event::Reading(
            1,
            &healthy(|r| r.rx_power_dbm = Some(if hour < 50 { -3.0 } else { -3.8 })),
        ));
        link.now += HOUR;
    }
    assert_eq!(link.cause(), Some(Cause::Signal));
}

#[test]
fn service_does_not_clear_a_hard_fault() {
    let mut link = Watched::settled();
    link.once(|r| r.tx_fault = Some(true));
    link.send(Event::Serviced);
    assert!(link.monitor.score() == 0.0 && link.monitor.needs_maintenance());
}
