//! The lessons of bugs in other implementations.

use failover::Path;
use failover::switchover::{Command, Event, Mode, Signal};
use failover::wire::Body;

use crate::support::*;

fn one_plus_one() -> Bench {
    Bench::new(config(|config| config.mode = Mode::OnePlusOne))
}

/// Linux's PRP, before commit 415e6367512b.
#[test]
fn loss_on_one_path_does_not_discard_the_good_copy_from_the_other() {
    let mut bench = one_plus_one();
    // Every other frame is lost on the short path for good, so no replay can hide a discard.
    bench.meddle(|_, path, body| match body {
        Body::Data(data) if path == Working && data.number % 2 == 0 => Fate::Lose,
        Body::Status(status) if !status.gaps.is_empty() => Fate::Lose,
        _ => Fate::Pass,
    });
    bench.ends[A].backlog = 60;
    bench.run(50 * US);
    assert_eq!(bench.ends[B].read.len(), 60);
    bench.assert_lossless();
}

/// Linux's HSR, before commit aae9d6b616b5.
#[test]
fn reordered_frames_are_not_taken_for_duplicates() {
    let mut bench = one_plus_one();
    bench.meddle(|_, _, body| if let Body::Data(_) = body { Fate::Hold } else { Fate::Pass });
    bench.ends[A].backlog = 60;
    bench.run(US);
    bench.held.reverse();
    bench.release_held();
    assert_eq!((bench.ends[B].read.len(), bench.ends[B].link.stats().duplicates), (60, 60));
}

/// FRRouting's BFD refused a peer that had restarted.
#[test]
fn each_end_can_restart_in_each_state() {
    let states: [fn(&mut Bench); 9] = [
        |_| (),
        |bench| bench.send_both_ways(500),
        |bench| bench.unplug(Working, true),
        |bench| bench.cut_silently(A, Standby, true),
        |bench| bench.blink(Working),
        |bench| bench.command(A, Command::Forced).unwrap(),
        |bench| bench.command(A, Command::Lockout).unwrap(),
        |bench| bench.give(A, Event::Signal(Working, Signal::Degraded)),
        |bench| (bench.ends[A].is_reading, bench.ends[B].backlog) = (false, 500),
    ];
    for enter in states {
        for (end, age) in
            [A, B].into_iter().flat_map(|end| [US, 60 * US, 30 * MS].map(|age| (end, age)))
        {
            let mut bench = Bench::usual();
            enter(&mut bench);
            bench.run(age);
            let past = bench.restart(end);
            bench.ends[A].is_reading = true;
            bench.run(40 * MS);
            bench.assert_on(bench.ends[A].link.active());
            assert_eq!(
                (bench.ends[1 - end].restarts().len(), bench.ends[end].restarts().len()),
                (1, 0)
            );
            bench.assert_losses_are_reported(&[past]);
        }
    }
}

/// FRRouting's bug again, in the states before the link is up.
#[test]
fn an_end_can_restart_at_each_step_of_the_handshake() {
    for age in (0..40).map(|step| step * 10 * US) {
        let mut bench = Bench::cold([config(|_| ()); 2], [20 * US, 50 * US], 1);
        bench.send_both_ways(5);
        bench.run(age);
        let past = bench.restart(B);
        bench.run(20 * MS);
        bench.assert_on(Working);
        bench.assert_losses_are_reported(&[past]);
    }
}

/// VPP's BFD kept the peer's identifier after a timeout.
#[test]
fn a_peer_that_was_replaced_during_an_outage_is_accepted_and_the_doubt_is_exact() {
    let mut bench = Bench::usual();
    bench.send_both_ways(7);
    bench.run(2 * MS);
    bench.ends[A].is_reading = false;
    bench.ends[B].backlog = 2;
    bench.run(2 * MS);
    bench.meddle(|_, _, _| Fate::Lose);
    bench.ends[A].backlog = 4;
    bench.run(50 * MS);
    bench.ends[A].backlog = 3;
    bench.restart(B);
    bench.run(50 * MS);
    bench.meddle(|_, _, _| Fate::Pass);
    bench.run(5 * MS);
    let [restart] = &bench.ends[A].restarts()[..] else { panic!() };
    assert_eq!((restart.in_doubt.clone(), restart.unread), (7..11, 2));
    assert!(bench.ends[B].read.iter().map(|read| read.1).eq(11..14));
}

/// SONiC's redundant switches both came up as standby after a joint reboot.
#[test]
fn ends_that_start_together_take_the_working_path_even_if_it_is_the_longer() {
    for delays in [[US, US], [US, 2 * MS], [2 * MS, US]] {
        let mut bench = Bench::cold([config(|_| ()); 2], delays, 1);
        for _ in 0..2 {
            bench.run(30 * MS);
            bench.assert_on(Working);
            bench.assert_switches(&[]);
            bench.command(A, Command::Forced).unwrap();
            bench.run(3 * MS);
            [A, B].into_iter().for_each(|end| drop(bench.restart(end)));
        }
    }
}

/// SONiC had no way out of a state in which the probe came up before the link.
#[test]
fn light_and_signals_may_come_back_in_any_order() {
    let orders = (0..4usize.pow(4)).map(|code| [0, 2, 4, 6].map(|shift| code >> shift & 3));
    for order in orders.filter(|order| (0..4).all(|step| order.contains(&step))) {
        for pause in [US, 15 * MS] {
            let mut bench = Bench::usual();
            Path::BOTH.into_iter().for_each(|path| bench.unplug(path, true));
            bench.send_both_ways(9);
            for step in order {
                bench.run(pause);
                match step {
                    A | B => bench.cut_silently(step, Working, false),
                    _ => bench.give(step - 2, Event::Signal(Working, Signal::Healthy)),
                }
            }
            bench.assert_lossless();
            bench.assert_on(Working);
        }
    }
}

/// SONiC stayed in standby after a restart during maintenance.
#[test]
fn a_restart_during_maintenance_leaves_nothing_stuck() {
    let mut bench = Bench::usual();
    bench.command(A, Command::Forced).unwrap();
    bench.run(MS);
    bench.restart(B);
    bench.run(200 * MS);
    bench.assert_on(Standby);
    bench.command(A, Command::Clear).unwrap();
    bench.run(MS);
    bench.assert_on(Working);

    // A command dies with the end that gave it.
    bench.command(A, Command::Forced).unwrap();
    bench.run(MS);
    bench.restart(A);
    bench.run(200 * MS);
    bench.assert_on(Working);
}

/// SONiC moved traffic back before the ports were ready.
#[test]
fn a_signal_alone_does_not_bring_traffic_back() {
    let mut bench = Bench::usual();
    bench.blink(Working);
    bench.cut_silently(A, Working, true);
    bench.run_with_traffic(300 * MS, MS);
    bench.assert_on(Standby);
    bench.cut_silently(A, Working, false);
    bench.run_with_traffic(99 * MS, MS);
    bench.assert_on(Standby);
    bench.run(4 * MS);
    bench.assert_on(Working);
    bench.assert_lossless();
}
