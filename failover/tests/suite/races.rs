//! Races that a switchover with two ends must survive.

use failover::Path;
use failover::switchover::Command::{Clear, Forced, ManualToStandby, ManualToWorking};
use failover::switchover::{Cause, Condition, Event, Output, Signal};
use failover::wire::Body;

use crate::support::*;

fn treat_notices(bench: &mut Bench, fate: Fate) {
    bench.meddle(move |_, _, body| if let Body::Notice(_) = body { fate } else { Fate::Pass });
}

/// RFC 7271, appendix A.
#[test]
fn a_forced_switch_is_cleared_while_the_standby_is_cut_one_way() {
    for from in [A, B] {
        let mut bench = Bench::usual();
        bench.command(A, Forced).unwrap();
        bench.run_with_traffic(MS, 10 * US);
        bench.cut(from, Standby, true);
        bench.command(A, Clear).unwrap();
        bench.run_with_traffic(MS, 10 * US);
        bench.assert_on(Working);
        bench.assert_lossless();
    }
}

/// RFC 7271, appendix B.
#[test]
fn both_paths_fail_and_the_standby_recovers_first() {
    for order in [[Working, Standby], [Standby, Working]] {
        let mut bench = Bench::usual();
        for path in order {
            bench.unplug(path, true);
            bench.run_with_traffic(20 * MS, MS);
        }
        bench.unplug(Standby, false);
        bench.run(MS);
        bench.assert_on(Standby);
        bench.assert_lossless();
    }
}

/// RFC 7324, section 5.
#[test]
fn both_ends_recover_together_and_each_then_hears_the_others_stale_fault() {
    let mut bench = Bench::usual();
    treat_notices(&mut bench, Fate::Hold);
    bench.blink(Working);
    bench.held.retain({
        let mut is_first = [true; 2];
        move |(from, ..)| std::mem::take(&mut is_first[*from])
    });
    treat_notices(&mut bench, Fate::Lose);
    bench.run(MS);
    bench.release_held();
    assert_eq!(bench.ends[A].link.condition(Working), Condition::SignalLost);
    treat_notices(&mut bench, Fate::Pass);
    bench.run_with_traffic(101 * MS, MS);
    bench.assert_on(Working);
    bench.assert_lossless();
}

/// RFC 8234, section 4.
#[test]
fn an_end_restarts_while_traffic_is_on_the_standby() {
    let mut bench = Bench::new(config(|config| config.revertive = false));
    bench.blink(Working);
    bench.run(MS);
    bench.restart(B);
    bench.run(20 * MS);
    bench.assert_on(Standby);
    assert_eq!(bench.ends[A].switches(), [(Standby, Cause::SignalLost)]);
    bench.assert_lossless();
}

/// RFC 8234, section 4.
#[test]
fn a_request_from_before_the_link_failed_is_not_acted_on_after_it() {
    let mut bench = Bench::usual();
    bench.command(A, Forced).unwrap();
    bench.run(MS);
    Path::BOTH.into_iter().for_each(|path| bench.unplug(path, true));
    bench.command(A, Clear).unwrap();
    bench.run_with_traffic(50 * MS, MS);
    Path::BOTH.into_iter().for_each(|path| bench.unplug(path, false));
    bench.run(110 * MS);
    bench.assert_on(Working);
    bench.assert_lossless();
}

/// RFC 7271, section 10.2.1.
#[test]
fn of_two_manual_switches_that_cross_the_one_towards_working_wins() {
    for is_on_standby in [false, true] {
        let mut bench = Bench::new(config(|config| config.revertive = false));
        if is_on_standby {
            bench.blink(Working);
            bench.run(MS);
        }
        bench.command(A, ManualToStandby).unwrap();
        bench.command(B, ManualToWorking).unwrap();
        bench.run_with_traffic(MS, 10 * US);
        bench.assert_on(Working);
        assert!(bench.ends[A].has_heard(Output::Cancelled(ManualToStandby)));
        bench.assert_lossless();
    }
}

/// RFC 7271, section 10.2.1.
#[test]
fn when_both_paths_degrade_traffic_stays_put() {
    for (one, other) in [(A, A), (A, B), (B, A)] {
        let mut bench = Bench::usual();
        bench.give(one, Event::Signal(Working, Signal::Degraded));
        bench.run(MS);
        bench.give(other, Event::Signal(Standby, Signal::Degraded));
        bench.run_with_traffic(200 * MS, MS);
        bench.assert_switches(&[]);
    }
}

/// RFC 7271, appendix D.
#[test]
fn with_different_waits_to_restore_the_longer_holds() {
    let configs = [30, 80].map(|wait| config(|config| config.wait_to_restore = wait * MS));
    let mut bench = Bench::cold(configs, [20 * US, 50 * US], 1).started();
    bench.blink(Working);
    bench.run_with_traffic(79 * MS, MS);
    bench.assert_on(Standby);
    bench.run(2 * MS);
    bench.assert_switches(&[(Standby, Cause::SignalLost), (Working, Cause::Restored)]);
}

#[test]
fn every_copy_of_a_notice_is_lost_for_a_long_time() {
    let mut bench = Bench::usual();
    treat_notices(&mut bench, Fate::Lose);
    bench.command(A, Forced).unwrap();
    bench.run(500 * MS);
    assert_eq!(bench.ends.each_ref().map(|end| end.link.active()), [Standby, Working]);
    bench.assert_lossless();
    treat_notices(&mut bench, Fate::Pass);
    bench.run(MS);
    bench.assert_on(Standby);
}

#[test]
fn an_old_notice_arrives_after_a_newer_one_or_after_a_restart() {
    for restarts in [false, true] {
        let mut bench = Bench::usual();
        treat_notices(&mut bench, Fate::Hold);
        bench.command(A, Forced).unwrap();
        bench.run(US);
        treat_notices(&mut bench, Fate::Pass);
        if restarts {
            drop(bench.restart(A))
        } else {
            bench.command(A, Clear).unwrap()
        }
        bench.run(30 * MS);
        assert_eq!(bench.held.len(), 1);
        bench.release_held();
        bench.run(MS);
        assert_eq!(bench.ends[B].switches(), []);
    }
}

#[test]
fn switch_numbers_and_serials_wrap() {
    let mut bench = Bench::usual();
    for (command, path) in [(Forced, Standby), (Clear, Working)].into_iter().cycle().take(70_000) {
        bench.command(A, command).unwrap();
        bench.run(110 * US);
        bench.assert_on(path);
    }
    assert_eq!(bench.ends[B].link.stats().switches, 70_000);
    bench.assert_lossless();
}

#[test]
fn only_one_direction_fails_and_the_far_sender_moves() {
    let faults: [fn(&mut Bench); 3] = [
        |bench| bench.cut(A, Working, true),
        |bench| bench.cut_silently(A, Working, true),
        |bench| bench.wires[A][Working].config.faults.loss = 1.0,
    ];
    for fault in faults {
        let mut bench = Bench::usual();
        bench.ends[A].backlog = 500;
        bench.run(30 * US);
        fault(&mut bench);
        bench.run(12 * MS);
        bench.assert_on(Standby);
        bench.assert_lossless();
    }
}

#[test]
fn frames_on_a_shorter_new_path_overtake_those_on_the_old() {
    let mut bench = Bench::cold([config(|_| ()); 2], [400 * US, US], 1).started();
    bench.run_with_traffic(MS, 10 * US);
    bench.command(A, Forced).unwrap();
    bench.run_with_traffic(MS, 10 * US);
    assert!(bench.ends[B].link.stats().duplicates >= 30);
    bench.assert_lossless();
}

#[test]
fn frames_in_flight_on_the_old_path_are_still_accepted() {
    let mut bench = Bench::usual();
    bench.ends[A].backlog = 5;
    bench.run(US);
    bench.command(B, Forced).unwrap();
    bench.run(20 * US);
    assert_eq!((bench.ends[B].link.active(), bench.ends[B].read.len()), (Standby, 5));
}

#[test]
fn the_old_path_wakes_and_delivers_stale_frames() {
    let mut bench = Bench::usual();
    bench.meddle(|_, path, _| if path == Working { Fate::Hold } else { Fate::Pass });
    bench.run_with_traffic(300 * MS, 100 * US);
    bench.release_held();
    assert_eq!(bench.ends[A].link.condition(Working), Condition::Silent);
    bench.assert_lossless();
    bench.assert_switches(&[(Standby, Cause::Silence)]);
}

#[test]
fn a_standby_that_dies_unseen_is_reported_and_not_moved_to() {
    let mut bench = Bench::usual();
    bench.cut_silently(A, Standby, true);
    bench.run(12 * MS);
    assert!(
        bench.ends.iter().all(|end| end.has_heard(Output::Condition(Standby, Condition::Silent)))
    );
    bench.blink(Working);
    bench.assert_lossless();
    bench.assert_switches(&[]);
}

#[test]
fn the_standby_fails_in_the_middle_of_a_switch() {
    for delay in (0..12).map(|step| step * 10 * US) {
        let mut bench = Bench::usual();
        bench.send_both_ways(200);
        bench.command(A, Forced).unwrap();
        bench.run(delay);
        [A, B].into_iter().for_each(|from| bench.cut_silently(from, Standby, true));
        bench.run(12 * MS);
        bench.assert_on(Working);
        bench.assert_lossless();
    }
}

#[test]
fn a_fault_that_both_paths_share_causes_no_switch() {
    for fate in [Fate::Lose, Fate::Corrupt] {
        let mut bench = Bench::usual();
        bench.meddle(move |_, _, _| fate);
        bench.run_with_traffic(100 * MS, MS);
        bench.meddle(|_, _, _| Fate::Pass);
        bench.assert_lossless();
        bench.assert_switches(&[]);
    }
}

#[test]
fn health_that_hovers_at_its_threshold_causes_one_switch_at_most() {
    for (spell, switches) in [(7 * MS, 0), (25 * MS, 1)] {
        let mut bench = Bench::usual();
        for signal in [Signal::Degraded, Signal::Healthy].into_iter().cycle().take(60) {
            bench.give(A, Event::Signal(Working, signal));
            bench.run_with_traffic(spell, MS);
        }
        assert_eq!(bench.ends[B].switches().len(), switches);
        bench.assert_lossless();
    }
}
