//! An ending tells the truth, whatever has become of the peer.

use ttpoe::{Capacity, CloseReason, Config, Inbound, Output, State};

use crate::support::*;

#[test]
fn a_close_is_clean_only_if_it_was_in_order_and_nothing_was_lost() {
    let ending = |is_cut: bool| {
        let (mut hosts, mut network) = ([Host::new(1), Host::new(2)], clean_network(2));
        hosts[0].queue(to(2), &[vec![1; 10]]);
        network.run_for(&mut hosts, secs(1));
        if is_cut {
            cut(&mut network);
        }
        hosts[0].queue_and_close(to(2), &[vec![2; 7]]);
        network.run_for(&mut hosts, secs(20));
        hosts[0].closed[0]
    };
    assert_eq!([false, true].map(|is_cut| ending(is_cut).is_clean()), [true, false]);
    let text = ending(true).to_string();
    assert!(text.contains("timed out; 10 bytes acknowledged, 7 in doubt, 0 unsent"), "{text}");
}

#[test]
fn keepalives_find_a_vanished_peer() {
    let config = config(|config| config.idle_timeout = None);
    let mut hosts = [Host::with_config(1, config), Host::with_config(2, config)];
    let mut network = network(2, loss(0.1), 1);
    hosts[0].queue(to(2), &payloads(1, 1));
    network.run_for(&mut hosts, secs(600));
    assert!(hosts.iter().all(|host| host.closed.is_empty()));
    cut(&mut network);
    network.run_for(&mut hosts, secs(11));
    for host in &hosts {
        assert_eq!(reasons(host), [(CloseReason::TimedOut, false)]);
    }
}

#[test]
fn a_death_at_any_moment_is_reported_to_the_other_end_within_12_seconds() {
    for moment in [35, 60, 150, 400, 5_000, 999_000, 1_500_000].map(micros) {
        let (mut hosts, mut network) = ([Host::new(1), Host::new(2)], clean_network(2));
        hosts[0].queue(to(2), &payloads(1, 2000));
        network.run_for(&mut hosts, moment);
        cut(&mut network);
        network.run_for(&mut hosts, secs(12));
        for host in &hosts {
            assert_eq!(reasons(host), [(CloseReason::TimedOut, false)], "at {moment:?}");
        }
    }
}

/// Two hosts with no keepalives, of which the first has sent a payload.
fn quiet_pair() -> ([Host; 2], scaleup_sim::Network) {
    let config = config(|config| config.keepalive_interval = None);
    let mut hosts = [1, 2].map(|node| Host::with_config(node, config));
    let mut network = clean_network(2);
    hosts[0].queue(to(2), &payloads(1, 1));
    network.run_for(&mut hosts, secs(1));
    (hosts, network)
}

#[test]
fn a_close_that_is_never_answered_is_not_clean() {
    let (mut hosts, mut network) = quiet_pair();
    cut(&mut network);
    hosts[0].endpoint.close(to(2));
    network.run_for(&mut hosts, secs(40));
    for host in &hosts {
        assert_eq!(reasons(host), [(CloseReason::TimedOut, false)]);
        assert!(host.closed[0].all_acknowledged() && !host.closed[0].is_clean());
    }
}

#[test]
fn an_idle_close_that_a_restarted_peer_answers_is_not_clean() {
    let (mut hosts, mut network) = quiet_pair();
    hosts[0] = Host::with(1, 2, Config::default(), Capacity::default());
    network.run_for(&mut hosts, secs(40));
    assert_eq!(reasons(&hosts[1]), [(CloseReason::Reset, true)]);
}

#[test]
fn a_lost_close_ack_is_made_good_even_if_the_peer_has_opened_again() {
    for reopens in [false, true] {
        let (mut hosts, mut network) = quiet_pair();
        network.wire(1, 0).config.faults.loss = 1.0;
        hosts[0].endpoint.close(to(2));
        network.run_for(&mut hosts, micros(50));
        assert_eq!(hosts[0].endpoint.link_stats(to(2)).unwrap().state, State::CloseSent);
        network.wire(1, 0).config.faults.loss = 0.0;
        hosts[1].queue(to(1), &payloads(2, reopens.into()));
        network.run_for(&mut hosts, secs(1));
        assert!(hosts[0].closed[0].is_clean() && hosts[0].closed[0].inbound == Inbound::Complete);
        assert!(hosts[0].received(to(2)) == payloads(2, reopens.into()));
    }
}

#[test]
fn a_close_late_in_an_outage_has_all_of_its_time() {
    let (mut hosts, mut network) = ([Host::new(1), Host::new(2)], clean_network(2));
    hosts[0].queue(to(2), &payloads(1, 1));
    network.run_for(&mut hosts, millis(1));
    cut(&mut network);
    network.run_for(&mut hosts, millis(4500));
    hosts[0].endpoint.close(to(2));
    network.run_for(&mut hosts, millis(100));
    network.wire(0, 1).config.faults.loss = 0.0;
    network.wire(1, 0).config.faults.loss = 0.0;
    network.run_for(&mut hosts, secs(2));
    assert_eq!(reasons(&hosts[0]), [(CloseReason::Finished, false)]);
}

#[test]
fn a_close_is_timed_from_when_it_leaves() {
    for has_sent_keepalive in [false, true] {
        let mut pair = Pair::new(Default::default(), 8);
        let payload = pair.send(1);
        pair.carry(&payload, [0]);
        if has_sent_keepalive {
            assert_eq!(pair.wait(secs(1)).len(), 1);
        }
        // The endpoint was last told the time long before.
        pair.now += secs(4);
        pair.ends[0].close(to(2));
        let mut close = pair.transmit(0);
        close.extend(pair.wait(micros(1)));
        pair.carry(&close, 0..close.len());
        let mut outputs = std::iter::from_fn(|| pair.ends[0].poll_output());
        assert!(
            outputs.any(|output| matches!(output, Output::Closed(closed) if closed.is_clean()))
        );
    }
}
