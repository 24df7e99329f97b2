//! Data between two of our endpoints arrives once, whole and in order.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scaleup_sim::Faults;
use ttpoe::wire::{MacAddress, PacketId};
use ttpoe::{Capacity, CloseReason, Config, Encapsulation, Inbound};

use crate::support::*;

fn exchange(
    configs: [Config; 2],
    capacity: Capacity,
    faults: Faults,
    counts: [usize; 2],
    seed: u64,
) {
    let [first, second] = configs;
    let mut hosts = [Host::with(1, seed, first, capacity), Host::with(2, seed, second, capacity)];
    let (forth, back) = (payloads(1, counts[0]), payloads(2, counts[1]));
    hosts[0].queue(to(2), &forth);
    hosts[1].queue(to(1), &back);
    let mut network = network(2, faults, seed);
    network.run_until(&mut hosts, secs(60), |hosts| hosts[1].outbox[&to(1)].is_empty());
    hosts[0].to_close.insert(to(2));
    let ended = network
        .run_until(&mut hosts, secs(60), |hosts| hosts.iter().all(|host| !host.closed.is_empty()));

    assert!(ended, "seed {seed}");
    for host in &hosts {
        assert!(host.closed[0].all_acknowledged(), "seed {seed}: {}", host.closed[0]);
    }
    assert!(hosts[1].received(to(1)) == forth, "seed {seed}");
    assert!(hosts[0].received(to(2)) == back, "seed {seed}");
}

fn small() -> Capacity {
    Capacity { links: 2, replay_bytes: 64 << 10, receive_bytes: 64 << 10 }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(800) })]

    #[test]
    fn any_faults_and_buffer_sizes(
        seed: u64,
        (loss, reorder, duplicate) in (0.0..0.2, 0.0..0.3, 0.0..0.3),
        hold in 0..3000_u64,
        (replay, receive) in (1..100_usize, 1..100_usize),
        features: [(bool, bool); 2],
        counts in [1..300_usize, 0..300_usize],
    ) {
        let faults = Faults { loss, reorder, duplicate, max_hold: micros(hold), ..every_fault() };
        let capacity = Capacity { links: 1, replay_bytes: replay << 10, receive_bytes: receive << 10 };
        let configs = features.map(|features| {
            config(|config| (config.selective_replay, config.congestion_response) = features)
        });
        exchange(configs, capacity, faults, counts, seed);
    }
}

#[test]
fn ids_wrap() {
    for seed in 0..50 {
        let mut config =
            config(|config| config.start_id = Some(PacketId(u32::MAX - 1 - seed as u32)));
        exchange([config, config], small(), every_fault(), [100, 100], seed);
        config.extensions = false;
        exchange([config, config], small(), loss(0.1), [100, 100], seed);
    }
}

#[test]
fn one_end_without_extensions() {
    for seed in 0..100 {
        let mut configs = [Config::default(), Config::default()];
        configs[seed as usize % 2].extensions = false;
        exchange(configs, small(), loss(0.1), [100, seed as usize % 3 * 50], seed);
    }
}

#[test]
fn over_ipv4() {
    let ipv4 = |own, other| {
        let (mac, next_hop) = (MacAddress([own; 6]), MacAddress([other; 6]));
        let network = [10, 0, 0, 0].into();
        config(|config| {
            config.encapsulation = Encapsulation::Ipv4 { mac, next_hop, network, prefix_len: 24 }
        })
    };
    exchange([ipv4(2, 4), ipv4(4, 2)], small(), every_fault(), [200, 200], 1);
}

#[test]
fn one_payload_takes_six_frames() {
    let mut hosts = [Host::new(1), Host::new(2)];
    hosts[0].queue_and_close(to(2), &[b"hello".to_vec()]);
    clean_network(2).run_for(&mut hosts, secs(60));

    assert_eq!(hosts[1].received(to(1)), [b"hello"]);
    for (host, by_peer) in hosts.iter().zip([false, true]) {
        assert_eq!(host.endpoint.stats().frames_sent, 3);
        assert_eq!(host.opened.len(), 1);
        let [closed] = host.closed[..] else { panic!("{:?}", host.closed) };
        assert_eq!((closed.reason, closed.by_peer), (CloseReason::Finished, by_peer));
        assert_eq!(closed.inbound, Inbound::Complete);
        assert_eq!(host.endpoint.poll_timeout(), None);
    }
}

#[test]
fn go_back_n_replays_a_round_trip_for_a_loss() {
    let mut hosts = [1, 2].map(|node| Host::with_config(node, go_back_n()));
    hosts[0].queue_and_close(to(2), &vec![vec![7; 1008]; 500]);
    let mut network = clean_network(2);
    network.run_until(&mut hosts, secs(1), |hosts| hosts[0].endpoint.stats().frames_sent == 100);
    network.wire(0, 1).config.faults.loss = 1.0;
    network.run_until(&mut hosts, secs(1), |hosts| hosts[0].endpoint.stats().frames_sent == 101);
    network.wire(0, 1).config.faults.loss = 0.0;
    network.run_for(&mut hosts, secs(1));

    assert_eq!(hosts[1].received(to(1)).len(), 500);
    // A round trip of 20 µs holds 23 frames of 874 ns, and the gap shows when the next has arrived.
    let stats = hosts[0].endpoint.stats();
    assert!((23..=26).contains(&stats.replays), "{stats:?}");
    assert_eq!(stats.timeouts, 0);
}
