//! Limits for each link, the receive window, and empty payloads.

use ttpoe::wire::{Ecn, Packet, ReceiveWindow, Report};
use ttpoe::{Capacity, Config, SendError};

use crate::support::*;

fn limited(payloads: u32) -> Config {
    config(|config| {
        config.link_replay_limit = Some(payloads);
        config.link_receive_limit = Some(payloads);
    })
}

fn with_empty_payloads() -> Config {
    config(|config| config.empty_payloads = true)
}

#[test]
fn a_window_is_never_overstated_and_loses_under_an_eighth() {
    for room in 1..=u32::from(u16::MAX) {
        let stated = ReceiveWindow::at_most(room).payloads();
        assert!(stated <= room && 8 * (room - stated) < room, "{room} became {stated}");
    }
}

#[test]
fn an_ack_states_the_room_and_the_sender_keeps_within_it() {
    let mut pair = Pair::new([fixed_window(), limited(10)], 1024);
    let frames = pair.send(4);
    let acks = pair.deliver(&frames, Ecn::NotCapable);
    // 6 is 1.5 times 2^2: exponent 2, mantissa 4, and then the bit for more runs.
    let report = Packet::parse(&acks[0]).unwrap().payload;
    assert_eq!(report, [0, 0, 0, 0b0010_1000]);
    assert_eq!(Report::parse(report).window.unwrap().payloads(), 6);
    pair.answer(&acks);
    let frames = pair.send(20);
    assert_eq!(numbers(&frames), [4, 5, 6, 7, 8, 9]);
    // With no room left, one payload asks for more.
    assert_eq!(numbers(&pair.carry(&frames, 0..6)), [10]);
}

#[test]
fn a_reader_that_keeps_pausing_costs_few_retransmissions() {
    let mut hosts = [Host::with_config(1, limited(500)), Host::with_config(2, limited(500))];
    let mut network = clean_network(2);
    hosts[0].queue(to(2), &payloads(1, 20_000));
    for _ in 0..100 {
        hosts[1].stalled.insert(to(1));
        network.run_for(&mut hosts, micros(600));
        hosts[1].stalled.clear();
        network.run_for(&mut hosts, micros(20));
    }
    assert!(hosts[1].received(to(1)) == payloads(1, 20_000));
    let replays = hosts[0].endpoint.stats().replays;
    assert!((1..200).contains(&replays), "{replays}");
}

#[test]
fn small_limits_lose_nothing_through_every_fault() {
    for (limit, seed) in [1, 2, 3, 17].into_iter().flat_map(|limit| (0..8).map(move |n| (limit, n)))
    {
        let mut hosts = [1, 2].map(|node| Host::with_config(node, limited(limit)));
        let mut network = network(2, every_fault(), seed);
        hosts[0].queue(to(2), &payloads(1, 300));
        hosts[1].queue(to(1), &payloads(2, 300));
        for _ in 0..300 {
            hosts[1].stalled.insert(to(1));
            network.run_for(&mut hosts, millis(2));
            hosts[1].stalled.clear();
            network.run_for(&mut hosts, millis(5));
        }
        assert!(hosts[1].received(to(1)) == payloads(1, 300), "limit {limit}, seed {seed}");
        assert!(hosts[0].received(to(2)) == payloads(2, 300), "limit {limit}, seed {seed}");
    }
}

#[test]
fn unread_links_leave_a_limited_link_its_full_rate() {
    let capacity = Capacity { links: 16, replay_bytes: 2 << 20, receive_bytes: 2 << 20 };
    let mut hosts: Vec<_> =
        (1..=14).map(|node| Host::with(node, 1, limited(128), capacity)).collect();
    let mut network = clean_network(14);
    for node in 3..=14 {
        hosts[0].stalled.insert(to(node));
        hosts[usize::from(node) - 1].queue(to(1), &payloads(1, 1000));
    }
    network.run_for(&mut hosts, millis(5));
    assert_eq!(hosts[0].endpoint.link_stats(to(14)).unwrap().unread, 128);
    hosts[1].queue(to(1), &vec![vec![0; 1008]; 20_000]);
    network.run_for(&mut hosts, millis(10));
    // 10 ms carry 11,447 frames of 874 ns.
    assert!(hosts[0].received(to(2)).len() > 10_500);
}

#[test]
fn empty_payloads_keep_their_place_through_every_fault() {
    let mut sent = payloads(1, 500);
    sent.iter_mut().step_by(7).for_each(Vec::clear);
    for seed in 0..8 {
        let mut hosts = [1, 2].map(|node| Host::with_config(node, with_empty_payloads()));
        let mut network = network(2, every_fault(), seed);
        hosts[0].endpoint.open(to(2)).unwrap();
        network.run_for(&mut hosts, secs(1));
        hosts[0].queue_and_close(to(2), &sent);
        network.run_for(&mut hosts, secs(2));
        assert!(hosts[1].received(to(1)) == sent, "seed {seed}");
        assert!(hosts[0].closed[0].is_clean());
    }
}

#[test]
fn an_empty_payload_needs_the_offers_of_both_ends() {
    let (with, without) = (with_empty_payloads(), Config::default());
    for (configs, is_agreed) in
        [([with, with], true), ([with, without], false), ([without, with], false)]
    {
        let mut pair = Pair::new(configs, 8);
        assert_eq!(pair.stats().empty_payloads, is_agreed);
        let expected = if is_agreed { Ok(()) } else { Err(SendError::Empty) };
        assert_eq!(pair.ends[0].send(to(2), &[]), expected);
        assert_eq!(pair.ends[1].send(to(1), &[]), expected);
    }
}
