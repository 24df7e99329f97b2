//! A link's first seconds and hours, and lanes that are off.

use std::time::Duration;

use link_health::index::{Action, Index};
use link_health::monitor::{Band, Cause, Kind, Severity};
use link_health::{Event, Reading};

use crate::support::{HOUR, START, Watched, healthy, reading};

const MINUTE: Duration = Duration::from_mins(1);

fn action_after(readings: impl Iterator<Item = Reading>) -> Option<Action> {
    let mut index = Index::<1>::new(Default::default()).unwrap();
    let actions = readings.zip(0..).filter_map(|(reading, number)| {
        index
            .handle_event(number * Duration::from_millis(10), Event::Reading(0, &reading))
            .unwrap();
        Some(index.advice()?.action)
    });
    actions.max()
}

#[test]
fn an_odd_first_reading_makes_no_baseline() {
    for interval in [MINUTE, HOUR, 24 * HOUR] {
        let mut link = Watched::new();
        let odd = healthy(|r| {
            (r.pre_fec_ber, r.temperature_c) = (Some(1e-12), Some(20.0));
            (r.rx_power_dbm, r.tx_bias_ma) = (Some(0.0), Some(10.0));
        });
        link.every(interval, 300, |number| if number == 0.0 { odd } else { healthy(|_| ()) });
        assert_eq!(link.news, [], "{interval:?}");
    }
}

#[test]
fn cold_readings_before_the_clock_is_set_make_no_baseline() {
    let mut link = Watched::new();
    link.now = Duration::ZERO;
    link.every(MINUTE, 3, |_| {
        healthy(|r| (r.temperature_c, r.tx_bias_ma) = (Some(20.0), Some(30.0)))
    });
    link.now = START;
    link.hourly(100, |_| healthy(|_| ()));
    assert_eq!(link.news, []);
}

#[test]
fn a_laser_that_decays_in_its_first_hours_is_caught() {
    for (minutes, rise) in [(120, 0.4), (720, 0.3)] {
        let mut link = Watched::new();
        let bias = |minute: f32| Some(40.0 * (1.0 + rise * minute / minutes as f32));
        link.every(MINUTE, minutes, |minute| healthy(|r| r.tx_bias_ma = bias(minute)));
        assert!(
            link.monitor.band() >= Band::Warning && link.cause() == Some(Cause::Laser),
            "{minutes}"
        );
    }
}

#[test]
fn a_dark_laser_is_a_fault_but_a_missing_monitor_is_not() {
    let (on, off) = ((Some(40.0), Some(1.0)), (Some(0.0), Some(-40.0)));
    for (before, after, is_fault) in [
        (on, off, true),
        (off, off, true),
        (on, (on.0, off.1), true),
        ((on.0, None), (off.0, None), true),
        ((off.0, on.1), (off.0, on.1), false),
        ((on.0, off.1), (on.0, off.1), false),
    ] {
        let make = |hour: f32| {
            healthy(|r| (r.tx_bias_ma, r.tx_power_dbm) = if hour < 30.0 { before } else { after })
        };
        let mut link = Watched::new();
        link.hourly(32, make);
        let expected = is_fault.then_some((Severity::Critical, Cause::Laser));
        assert_eq!(link.gravest(Kind::TxFault).zip(link.cause()), expected, "{before:?} {after:?}");
        assert_eq!(
            action_after((0..32).map(|hour| make(hour as f32))) == Some(Action::Switch),
            is_fault
        );
    }
}

#[test]
fn a_disabled_lane_is_not_judged() {
    let make = |hour: f32| match hour % 50.0 < 14.0 {
        true => reading(|r| {
            (r.disabled, r.loss_of_signal, r.temperature_c) = (Some(true), Some(true), Some(20.0));
            (r.tx_power_dbm, r.rx_power_dbm) = (Some(-40.0), Some(-40.0));
        }),
        false => healthy(|r| r.disabled = Some(false)),
    };
    let mut link = Watched::new();
    link.hourly(14, make);
    assert_eq!(link.monitor.last_reading(), None);
    link.hourly(200, make);
    assert_eq!((&link.news[..], link.monitor.last_reading()), (&[][..], Some(link.now - HOUR)));
    assert_eq!(action_after((0..200).map(|hour| make(hour as f32))), Some(Action::FullSpeed));
}

#[test]
fn the_index_waits_for_a_steady_bias_and_allows_for_warming() {
    let starting =
        (0..100u8).map(|step| healthy(|r| r.tx_bias_ma = Some(4.0 * f32::from(step.min(10)))));
    let warming = (0..1000u16).map(|step| f32::from(step) / 40.0).map(|warming| {
        healthy(|r| {
            (r.temperature_c, r.tx_bias_ma) =
                (Some(25.0 + warming), Some(30.0 * (0.015 * warming).exp()))
        })
    });
    assert_eq!([action_after(starting), action_after(warming)], [Some(Action::FullSpeed); 2]);
}
