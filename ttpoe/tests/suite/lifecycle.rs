//! Links between two of our endpoints that fail or meet a restart.

use scaleup_sim::{Faults, Network, Node, WireConfig};
use ttpoe::{Capacity, CloseReason, Config, Inbound, SendError};

use crate::support::*;

#[test]
fn a_missing_peer_is_given_up_on_time() {
    let mut hosts = [Host::new(1), Host::new(2)];
    let mut network = clean_network(2);
    cut(&mut network);
    hosts[0].queue(to(2), &payloads(1, 3));
    network.run_until(&mut hosts, secs(60), |hosts| !hosts[0].closed.is_empty());
    assert_eq!(network.now(), secs(10));
    assert_eq!(
        hosts[0].closed[0].to_string(),
        "link to node 2 on VC 2 got no answer; 0 bytes acknowledged, 0 in doubt, 765 unsent"
    );
}

#[test]
fn giving_up_accounts_for_every_payload() {
    let mut hosts = [Host::new(1), Host::new(2)];
    let mut network = clean_network(2);
    hosts[0].queue(to(2), &payloads(1, 500));
    network.run_for(&mut hosts, micros(100));
    cut(&mut network);
    network.run_for(&mut hosts, secs(11));

    let closed = hosts[0].closed[0];
    let (acknowledged, in_doubt) = (closed.acknowledged.packets, closed.in_doubt.packets);
    let delivered = hosts[1].received(to(1)).len() as u64;
    assert_eq!(closed.reason, CloseReason::TimedOut);
    assert!(acknowledged > 0 && (acknowledged..acknowledged + in_doubt).contains(&delivered));
    assert_eq!(acknowledged + in_doubt + closed.unsent.packets, 500);
    assert!(
        hosts[0].endpoint.stats().replays == hosts[0].endpoint.stats().timeouts,
        "a dead peer gets probes, not windows"
    );
}

#[test]
fn no_data_follows_a_failure_until_it_has_been_seen() {
    let mut endpoint = Host::new(1).endpoint;
    endpoint.send(to(2), b"one").unwrap();
    endpoint.abort(to(2));
    assert_eq!(endpoint.send(to(2), b"two"), Err(SendError::Closing));
    while endpoint.poll_output().is_some() {}
    assert_eq!(endpoint.send(to(2), b"two"), Ok(()));
}

#[test]
fn an_abort_reaches_the_peer_with_what_is_missing() {
    let mut hosts = [Host::new(1), Host::new(2)];
    let mut network = clean_network(2);
    hosts[0].queue(to(2), &payloads(1, 500));
    network.run_for(&mut hosts, micros(100));
    hosts[0].endpoint.abort(to(2));
    network.run_for(&mut hosts, micros(100));
    assert_eq!(reasons(&hosts[1]), [(CloseReason::Aborted, true)]);
    assert_eq!(hosts[1].closed[0].inbound, Inbound::CutShort);
}

#[test]
fn a_restarted_sender_is_back_within_three_round_trips() {
    let mut hosts = [Host::new(1), Host::new(2)];
    let mut network = clean_network(2);
    hosts[0].queue(to(2), &payloads(1, 3));
    network.run_for(&mut hosts, secs(1));
    hosts[0] = Host::with(1, 2, Config::default(), Capacity::default());
    hosts[0].queue(to(2), &payloads(2, 2));
    network.run_for(&mut hosts, micros(60));
    assert_eq!(reasons(&hosts[1]), [(CloseReason::Reset, true)]);
    assert!(hosts[1].received(to(1)) == [payloads(1, 3), payloads(2, 2)].concat());
}

#[test]
fn a_replay_of_a_whole_old_connection_changes_nothing() {
    // The same IDs on every link, so that only the tags tell them apart.
    let config = config(|config| config.start_id = Some(ttpoe::wire::PacketId(1)));
    let host = |node, boot| Host::with(node, boot, config, Capacity::default());
    let mut hosts = [host(1, 1), host(2, 1)];
    hosts[0].queue_and_close(to(2), &payloads(1, 3));
    let (mut recorded, mut buf) = (Vec::new(), [0; 2048]);
    for from in [0, 1].repeat(4) {
        hosts[from].run_application(secs(0));
        while let Some((len, to)) = hosts[from].poll_transmit(secs(0), &mut buf) {
            hosts[to].handle_frame(secs(0), &buf[..len]);
            recorded.push((from, to, buf[..len].to_vec()));
        }
    }
    assert_eq!(hosts[1].closed.len(), 1);

    for (restart, live) in [(false, false), (false, true), (true, false), (true, true)] {
        if restart {
            hosts = [host(1, 2 + u64::from(live)), host(2, 2 + u64::from(live))];
        }
        hosts[1].inbox.clear();
        let mut network = clean_network(2);
        let expected = payloads(2, if live { 200 } else { 0 });
        hosts[0].queue(to(2), &expected);
        for (from, to, frame) in &recorded {
            network.run_for(&mut hosts, micros(15));
            let now = network.now();
            network.wire(*from, *to).send(now, frame);
        }
        network.run_for(&mut hosts, secs(1));
        assert!(hosts[1].received(to(1)) == expected, "restart {restart}, live {live}");
    }
}

#[test]
fn the_rto_follows_the_round_trip() {
    for round_trip in [micros(4), micros(500), millis(300)] {
        let config = config(|config| config.min_replay_timeout = micros(1));
        let mut hosts = [Host::with_config(1, config), Host::new(2)];
        let wire =
            WireConfig { bits_per_second: None, delay: round_trip / 2, faults: Faults::default() };
        let mut network = Network::new(2, wire, 0);
        for _ in 0..30 {
            hosts[0].queue(to(2), &payloads(1, 1));
            network.run_for(&mut hosts, round_trip * 3);
        }
        let stats = hosts[0].endpoint.link_stats(to(2)).unwrap();
        assert_eq!(stats.round_trip, Some(round_trip));
        assert!((round_trip..round_trip * 2).contains(&stats.replay_timeout), "{stats:?}");
        assert!(stats.replays <= 2, "{stats:?}");
    }
}
