//! Links between two of our endpoints that open and close by themselves, fail, or meet a restart.

use scaleup_sim::{Faults, Network, Node, WireConfig};
use ttpoe::{Capacity, CloseReason, Config, Inbound, SendError};

use crate::support::*;

fn reasons(host: &Host) -> Vec<(CloseReason, bool)> {
    host.closed.iter().map(|closed| (closed.reason, closed.by_peer)).collect()
}

fn with_links(node: u16, links: usize) -> Host {
    Host::with(node, 1, Config::default(), Capacity { links, ..Capacity::default() })
}

fn cut(network: &mut Network) {
    network.wire(0, 1).config.faults.loss = 1.0;
    network.wire(1, 0).config.faults.loss = 1.0;
}

#[test]
fn an_idle_link_closes_and_opens_again_on_demand() {
    let mut hosts =
        [Host::new(1), Host::with_config(2, config(|config| config.idle_timeout = None))];
    let mut network = clean_network(2);
    hosts[0].queue(to(2), &payloads(1, 3));
    network.run_for(&mut hosts, secs(29));
    assert_eq!(reasons(&hosts[0]), []);
    network.run_for(&mut hosts, secs(2));
    assert_eq!(reasons(&hosts[0]), [(CloseReason::Idle, false)]);
    assert_eq!(reasons(&hosts[1]), [(CloseReason::Idle, true)]);

    hosts[0].queue(to(2), &payloads(2, 3));
    network.run_for(&mut hosts, micros(50));
    assert_eq!(hosts[1].received(to(1)).len(), 6, "there is no TIME_WAIT");
}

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
fn a_full_table_evicts_the_link_idle_for_longest() {
    let mut hosts = [with_links(1, 2), Host::new(2), Host::new(3), Host::new(4)];
    let mut network = clean_network(4);
    for node in [2, 1, 3] {
        hosts[node].queue(to(1), &payloads(1, 5));
        network.run_for(&mut hosts, secs(1));
    }
    assert_eq!(hosts[0].received(to(4)).len(), 5);
    assert_eq!(hosts[0].endpoint.stats().dropped.table_full, 1);
    assert_eq!(reasons(&hosts[1]), []);
    assert_eq!(reasons(&hosts[2]), [(CloseReason::Evicted, true)]);
}

#[test]
fn more_peers_than_slots_lose_nothing() {
    for seed in 0..20 {
        let mut hosts: Vec<_> = (1..=7).map(|node| with_links(node, 2)).collect();
        for node in 2..=7 {
            hosts[0].queue(to(node), &payloads(1, 50));
            hosts[usize::from(node) - 1].queue(to(1), &payloads(2, 50));
        }
        network(7, loss(0.02), seed).run_for(&mut hosts, secs(20));
        for node in 2..=7 {
            assert!(hosts[0].received(to(node)) == payloads(2, 50), "seed {seed}");
            assert!(hosts[usize::from(node) - 1].received(to(1)) == payloads(1, 50), "seed {seed}");
        }
    }
}

#[test]
fn retrying_a_full_table_evicts_only_one_link() {
    let mut host = with_links(1, 4);
    (2..6).for_each(|node| host.endpoint.open(to(node)).unwrap());
    for _ in 0..10 {
        assert_eq!(host.endpoint.send(to(9), b"x"), Err(SendError::TableFull));
    }
    assert_eq!(host.endpoint.stats().links_evicted, 1);
}

#[test]
fn a_table_that_stays_full_refuses() {
    let mut hosts = [with_links(1, 1), Host::new(2), Host::new(3)];
    let mut network = clean_network(3);
    hosts[0].stalled.insert(to(2));
    hosts[1].queue(to(1), &payloads(1, 1));
    network.run_for(&mut hosts, secs(1));
    hosts[2].queue(to(1), &payloads(1, 1));
    network.run_for(&mut hosts, secs(11));
    assert_eq!(reasons(&hosts[2]), [(CloseReason::Refused, false)]);
}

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
fn keepalives_find_a_vanished_peer() {
    let config =
        config(|config| (config.keepalive_interval, config.idle_timeout) = (Some(secs(1)), None));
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
fn a_restarted_sender_is_back_within_three_round_trips() {
    let mut hosts = [Host::new(1), Host::new(2)];
    let mut network = clean_network(2);
    hosts[0].queue(to(2), &payloads(1, 3));
    network.run_for(&mut hosts, secs(1));
    hosts[0] = Host::with(1, 2, Config::default(), Capacity::default());
    hosts[0].queue(to(2), &payloads(2, 3));
    network.run_for(&mut hosts, micros(60));
    assert_eq!(reasons(&hosts[1]), [(CloseReason::Reset, true)]);
    assert!(hosts[1].received(to(1)) == [payloads(1, 3), payloads(2, 3)].concat());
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
fn the_replay_timeout_follows_the_round_trip() {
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

#[test]
fn a_victim_that_cannot_drain_does_not_hold_up_a_new_link() {
    let mut hosts = [with_links(1, 2), Host::new(2), Host::new(3), Host::new(4)];
    let mut network = clean_network(4);
    hosts[1].stalled.insert(to(1));
    hosts[0].queue(to(2), &payloads(1, 1500));
    network.run_for(&mut hosts, secs(1));
    // Both links are busy, so the older one is chosen.
    hosts[0].queue(to(3), &payloads(1, 1));
    hosts[0].queue(to(4), &payloads(1, 1));
    network.run_for(&mut hosts, secs(1));
    assert_eq!(hosts[3].received(to(1)).len(), 1);
    assert_eq!(hosts[0].endpoint.stats().links_evicted, 2);
}

#[test]
fn a_finish_that_crosses_an_idle_close_reaches_the_peer() {
    let mut hosts =
        [Host::with_config(1, config(|config| config.idle_timeout = None)), Host::new(2)];
    let mut network = clean_network(2);
    hosts[0].queue(to(2), &payloads(1, 1));
    network.run_until(&mut hosts, secs(60), |hosts| {
        hosts[1]
            .endpoint
            .link_stats(to(1))
            .is_some_and(|stats| stats.state == ttpoe::State::CloseSent)
    });
    hosts[0].queue_and_close(to(2), &payloads(2, 1));
    network.run_for(&mut hosts, secs(1));
    assert_eq!(hosts[1].received(to(1)).len(), 2);
    assert_eq!(reasons(&hosts[1]), [(CloseReason::Finished, true)]);
}
