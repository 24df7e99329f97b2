//! When traffic moves, and when it stays.

use std::time::Duration;

use failover::switchover::{Cause, Condition, Config, Event, Mode, Output, Signal, Switchover};
use failover::wire::Body;
use failover::{BootId, SendError};

use crate::support::*;

#[test]
fn a_lost_signal_moves_both_ends_at_once_and_replays_what_was_in_flight() {
    let mut bench = Bench::usual();
    bench.send_both_ways(10);
    bench.run(10 * US);
    bench.unplug(Working, true);
    bench.assert_on(Standby);
    bench.run(51 * US);
    assert_eq!(
        bench.ends.each_ref().map(|end| (end.read.len(), end.link.stats().replays)),
        [(10, 10); 2]
    );
    bench.assert_switches(&[(Standby, Cause::SignalLost)]);
    bench.assert_lossless();
}

#[test]
fn keepalives_find_a_silent_cut_within_12_ms() {
    let mut bench = Bench::usual();
    [A, B].into_iter().for_each(|from| bench.cut_silently(from, Working, true));
    bench.run(8 * MS);
    bench.assert_on(Working);
    bench.run(4 * MS);
    bench.assert_switches(&[(Standby, Cause::Silence)]);
    bench.assert_lossless();
}

#[test]
fn the_notice_takes_the_new_path_in_20_bytes_and_stops_once_confirmed() {
    let mut bench = Bench::usual();
    bench.meddle(|_, _, body| if let Body::Notice(_) = body { Fate::Hold } else { Fate::Pass });
    bench.cut(B, Working, true);
    bench.run(MS / 2);
    assert!(bench.held.len() > 2);
    assert!(
        bench
            .held
            .iter()
            .all(|(from, path, frame)| (*from, *path, frame.len()) == (A, Standby, 20))
    );
    bench.held.clear();
    bench.meddle(|_, _, _| Fate::Pass);
    bench.run(20 * MS);
    bench.meddle(|_, _, body| if let Body::Notice(_) = body { Fate::Hold } else { Fate::Pass });
    bench.run(50 * MS);
    assert_eq!(bench.held, []);
    bench.assert_on(Standby);
}

#[test]
fn a_degraded_path_is_left_after_two_periods() {
    let mut bench = Bench::usual();
    bench.give(A, Event::Signal(Working, Signal::Degraded));
    bench.run_with_traffic(20 * MS - US, MS);
    bench.assert_on(Working);
    bench.run(100 * US);
    bench.assert_switches(&[(Standby, Cause::Degraded)]);
    bench.assert_lossless();
}

#[test]
fn a_degraded_path_is_kept_if_the_other_is_no_better() {
    for signal in [Signal::Degraded, Signal::Lost] {
        let mut bench = Bench::usual();
        bench.give(B, Event::Signal(Standby, signal));
        bench.give(A, Event::Signal(Working, Signal::Degraded));
        bench.run_with_traffic(100 * MS, MS);
        bench.assert_switches(&[]);
        bench.give(B, Event::Signal(Standby, Signal::Healthy));
        bench.run(MS);
        bench.assert_switches(&[(Standby, Cause::Degraded)]);
    }
}

/// The switches after `count` uncorrectable codewords, evenly spaced.
fn switches_after_errors(count: u32, interval: Duration) -> usize {
    let mut bench = Bench::usual();
    for _ in 0..count {
        bench.give(B, Event::Damaged(Working));
        bench.run_with_traffic(interval, MS);
    }
    bench.assert_lossless();
    bench.ends[A].switches().len()
}

#[test]
fn only_several_errors_in_each_of_two_periods_count_as_degraded() {
    assert_eq!(switches_after_errors(1, MS), 0);
    assert_eq!(switches_after_errors(40, 6 * MS), 0);
    assert_eq!(switches_after_errors(100, MS / 10), 0);
    assert_eq!(switches_after_errors(20, MS), 1);
}

#[test]
fn a_glitch_of_one_period_causes_no_switch_whenever_it_comes() {
    for (offset, delay) in
        (0..200).map(|step| step * 53 * US).zip([US, 20 * US, 120 * US].into_iter().cycle())
    {
        let mut bench = Bench::cold([config(|_| ()); 2], [delay, 50 * US], 1).started();
        bench.run(offset);
        bench.give(A, Event::Signal(Working, Signal::Degraded));
        bench.meddle(|_, path, _| if path == Working { Fate::Corrupt } else { Fate::Pass });
        bench.run_with_traffic(10 * MS, 100 * US);
        bench.give(A, Event::Signal(Working, Signal::Healthy));
        bench.meddle(|_, _, _| Fate::Pass);
        bench.run_with_traffic(40 * MS, MS);
        bench.assert_switches(&[]);
        bench.assert_lossless();
    }
}

#[test]
fn a_path_that_passes_keepalives_but_no_data_is_left() {
    let mut bench = Bench::usual();
    bench.meddle(|_, path, body| {
        if path == Working && matches!(body, Body::Data(_)) { Fate::Lose } else { Fate::Pass }
    });
    bench.assert_lossless();
    bench.assert_switches(&[(Standby, Cause::Degraded)]);
}

#[test]
fn a_stalled_reader_is_no_path_failure() {
    let mut bench = Bench::usual();
    bench.ends[B].is_reading = false;
    bench.send_both_ways(500);
    bench.run(1000 * MS);
    assert_eq!((bench.ends[A].sent, bench.ends[A].read.len()), (128, 500));
    assert!(bench.ends.iter().all(|end| end.news.is_empty() && end.link.stats().replays == 0));
    bench.ends[B].is_reading = true;
    bench.assert_lossless();
}

#[test]
fn a_pause_of_the_whole_host_is_not_held_against_the_paths() {
    let mut bench = Bench::usual();
    bench.now += 500 * MS;
    bench.assert_lossless();
    assert!(bench.ends.iter().all(|end| end.news.is_empty()));
}

#[test]
fn one_plus_one_makes_no_pause_and_drops_the_copies() {
    let mut bench = Bench::new(config(|config| config.mode = Mode::OnePlusOne));
    bench.run_with_traffic(MS, 10 * US);
    bench.run(MS);
    assert_eq!(bench.ends[B].link.stats().duplicates, 100);
    bench.cut_silently(A, Working, true);
    let start = bench.now;
    bench.run_with_traffic(20 * MS, 10 * US);
    let lateness = (0..)
        .zip(&bench.ends[B].read[100..])
        .map(|(index, read)| read.2 - (start + index * 10 * US));
    assert_eq!(lateness.max(), Some(50 * US));
    bench.assert_lossless();
}

#[test]
fn hold_off_ignores_a_failure_that_is_mended_in_time() {
    let mut bench = Bench::new(config(|config| config.hold_off = 30 * MS));
    bench.unplug(Working, true);
    bench.run_with_traffic(29 * MS, MS);
    bench.unplug(Working, false);
    bench.run_with_traffic(10 * MS, MS);
    bench.unplug(Working, true);
    bench.run_with_traffic(29 * MS, MS);
    bench.assert_switches(&[]);
    bench.run(MS);
    bench.assert_switches(&[(Standby, Cause::SignalLost)]);
    bench.assert_lossless();
}

#[test]
fn traffic_reverts_once_the_working_path_has_been_healthy_for_the_whole_wait() {
    let mut bench = Bench::usual();
    for _ in 0..2 {
        bench.blink(Working);
        bench.run_with_traffic(99 * MS, MS);
        bench.assert_on(Standby);
    }
    bench.run_with_traffic(2 * MS, 10 * US);
    bench.assert_switches(&[(Standby, Cause::SignalLost), (Working, Cause::Restored)]);
    bench.assert_lossless();
}

#[test]
fn a_link_that_is_not_revertive_stays_until_the_standby_fails() {
    let mut bench = Bench::new(config(|config| config.revertive = false));
    bench.blink(Working);
    bench.run(1000 * MS);
    bench.assert_on(Standby);
    bench.unplug(Standby, true);
    bench.assert_on(Working);
    bench.assert_lossless();
}

fn flap_three_times() -> Bench {
    let mut bench = Bench::new(config(|config| {
        (config.wait_to_restore, config.damping_half_life) = (MS, 500 * MS);
    }));
    for _ in 0..3 {
        bench.blink(Working);
        bench.run(4 * MS);
    }
    assert_eq!(
        (bench.ends[A].switches().len(), bench.ends[A].link.condition(Working)),
        (5, Condition::Flapping)
    );
    bench
}

#[test]
fn a_flapping_path_is_shunned_until_its_penalty_has_decayed() {
    let mut bench = flap_three_times();
    // From nearly 3,000 to 750 is nearly two half-lives.
    bench.run(980 * MS);
    bench.assert_on(Standby);
    bench.run(20 * MS);
    bench.assert_on(Working);
}

#[test]
fn a_flapping_path_is_better_than_none() {
    let mut bench = flap_three_times();
    bench.unplug(Standby, true);
    bench.assert_lossless();
    bench.assert_on(Working);
}

#[test]
fn with_both_paths_down_senders_get_back_pressure_and_nothing_is_dropped() {
    let mut bench = Bench::usual();
    bench.send_both_ways(200);
    bench.run(30 * US);
    bench.unplug(Working, true);
    bench.unplug(Standby, true);
    bench.run(2000 * MS);
    assert!(bench.ends.iter().all(|end| end.has_heard(Output::Down) && !end.link.is_up()));
    assert_eq!(bench.ends[A].link.send(b""), Err(SendError::BufferFull));
    bench.unplug(Working, false);
    bench.assert_lossless();
    assert!(bench.ends.iter().all(|end| end.has_heard(Output::Up)));
}

#[test]
fn a_setting_out_of_range_is_named() {
    let refusal =
        |change: fn(&mut Config)| Switchover::new(BootId(1), config(change)).unwrap_err().field;
    assert_eq!(refusal(|config| config.retry.window = 48), "window");
    assert_eq!(refusal(|config| config.retry.max_frame_len = usize::MAX), "max_frame_len");
    assert_eq!(refusal(|config| config.retry.max_backoff = Duration::ZERO), "max_backoff");
    assert_eq!(refusal(|config| config.silent_after = MS), "silent_after");
    assert_eq!(refusal(|config| config.errors_per_period = 1), "errors_per_period");
    assert_eq!(refusal(|config| config.reuse_penalty = 2500), "reuse_penalty");
}

#[test]
fn time_that_steps_back_is_counted_and_stands_still() {
    let mut bench = Bench::usual();
    let link = &mut bench.ends[A].link;
    let deadline = link.poll_timeout();
    link.handle_event(Duration::ZERO, Event::Timeout).unwrap();
    assert_eq!((link.stats().time_steps_back, link.poll_timeout()), (1, deadline));
    bench.assert_lossless();
}

#[test]
fn a_path_that_carries_no_data_is_left_even_for_a_degraded_one() {
    let mut bench = Bench::usual();
    bench.give(A, Event::Signal(Standby, Signal::Degraded));
    bench.meddle(|_, path, body| match body {
        failover::wire::Body::Data(_) if path == Working => Fate::Lose,
        _ => Fate::Pass,
    });
    bench.send_both_ways(5);
    assert!(bench.run_until(35 * MS, Bench::is_drained));
}

#[test]
fn restarts_of_the_peer_are_not_flaps() {
    let mut bench = Bench::usual();
    for _ in 0..5 {
        bench.restart(B);
        bench.run(50 * MS);
        assert_eq!(bench.ends[A].link.condition(Working), Condition::Healthy);
    }
}

#[test]
fn keepalives_leave_room_for_data_on_a_slow_line() {
    let mut bench = Bench::usual();
    bench.all_wires().for_each(|wire| wire.bits_per_second = Some(500_000));
    bench.run(5 * MS);
    bench.send_both_ways(10);
    bench.assert_lossless();
}
