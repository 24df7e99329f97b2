//! Links share the wire and the buffers without starving each other.

use ttpoe::{
    BootId, Borrowed, Capacity, Config, Endpoint, LinkId, LinkSlot, PacketSlot, SendError, Vc,
};

use crate::support::*;

const CHANNELS: [Vc; 3] = [Vc::LowPriority, Vc::HighPriority, Vc::Data];

fn on(vc: Vc, node: u16) -> LinkId {
    LinkId::new(node.into(), vc)
}

#[test]
fn one_link_leaves_the_reserve() {
    for (divisor, expected) in [(16, 960), (4, 768), (2, 512)] {
        let mut endpoint =
            Host::with_config(1, config(|config| config.reserve_divisor = divisor)).endpoint;
        let taken = (0..2000).filter(|_| endpoint.send(to(2), b"x").is_ok()).count();
        assert_eq!(taken, expected);
        assert_eq!(endpoint.send(to(2), b"x"), Err(SendError::BufferFull));
        assert_eq!(endpoint.send(to(3), b"x"), Ok(()));
    }
}

#[test]
fn a_dead_peer_on_every_channel_starves_nobody() {
    let mut hosts = [Host::new(1), Host::new(2), Host::new(3)];
    let mut network = clean_network(3);
    network.wire(0, 1).config.faults.loss = 1.0;
    CHANNELS.iter().for_each(|&vc| hosts[0].queue(on(vc, 2), &payloads(1, 2000)));
    network.run_for(&mut hosts, millis(1));
    hosts[0].queue(to(3), &payloads(2, 2000));
    network.run_for(&mut hosts, millis(10));
    assert!(hosts[2].received(to(1)) == payloads(2, 2000));
}

#[test]
fn busy_links_get_equal_turns() {
    let mut hosts = [Host::new(1), Host::new(2), Host::new(3), Host::new(4)];
    (2..=4).for_each(|node| hosts[0].queue(to(node), &vec![vec![0; 1008]; 10_000]));
    clean_network(4).run_for(&mut hosts, millis(10));
    // 10 ms carry 11,447 frames of 874 ns.
    for host in &hosts[1..] {
        let received = host.received(to(1)).len();
        assert!((3400..4200).contains(&received), "{received}");
    }
}

#[test]
fn requests_pass_queued_bulk_data() {
    let mut hosts = [Host::new(1), Host::new(2)];
    let mut network = clean_network(2);
    hosts[0].queue(to(2), &vec![vec![0; 1008]; 5000]);
    network.run_for(&mut hosts, micros(100));
    for vc in [Vc::LowPriority, Vc::HighPriority] {
        hosts[0].queue(on(vc, 2), &payloads(1, 1));
    }
    // An OPEN, its answer and the payload, each 10 µs on the way. The queued bulk data takes 840
    // µs.
    network.run_for(&mut hosts, micros(35));
    assert_eq!(
        CHANNELS[..2].iter().map(|&vc| hosts[1].received(on(vc, 1)).len()).sum::<usize>(),
        2
    );
}

#[test]
fn requests_are_read_before_bulk_data_that_fills_the_receiver() {
    let mut hosts = [Host::new(1), Host::new(2)];
    let mut network = clean_network(2);
    hosts[1].stalled.extend(CHANNELS.map(|vc| on(vc, 1)));
    for (vc, count) in [(Vc::Data, 3000), (Vc::LowPriority, 1), (Vc::HighPriority, 1)] {
        hosts[0].queue(on(vc, 2), &payloads(1, count));
        network.run_for(&mut hosts, millis(10));
    }
    let order = [(); 3].map(|()| hosts[1].endpoint.recv().unwrap().link.vc);
    assert_eq!(order, [Vc::HighPriority, Vc::LowPriority, Vc::Data]);
}

#[test]
fn a_stalled_reader_holds_back_its_own_link_for_as_long_as_it_likes() {
    let mut hosts = [Host::new(1), Host::new(2), Host::new(3)];
    let mut network = clean_network(3);
    hosts[0].stalled.insert(to(2));
    hosts[1].queue_and_close(to(1), &payloads(2, 3000));
    network.run_for(&mut hosts, secs(100));
    hosts[2].queue(to(1), &payloads(3, 3000));
    network.run_for(&mut hosts, millis(10));
    assert!(hosts[0].received(to(3)) == payloads(3, 3000));
    assert!(hosts[0].endpoint.stats().dropped.buffer_full > 0);

    hosts[0].stalled.clear();
    network.run_for(&mut hosts, millis(5));
    assert!(hosts[0].received(to(2)) == payloads(2, 3000), "the sender is called back at once");
}

#[test]
fn a_new_link_waits_for_the_last_ones_data_to_be_read() {
    let mut hosts = [Host::new(1), Host::with(2, 1, Config::default(), Capacity::default())];
    let mut network = clean_network(2);
    hosts[1].stalled.insert(to(1));
    for stream in [1, 2] {
        hosts[0].queue_and_close(to(2), &payloads(stream, 5));
        network.run_for(&mut hosts, secs(100));
    }
    hosts[1].stalled.clear();
    network.run_for(&mut hosts, millis(1));
    assert!(hosts[1].received(to(1)) == [payloads(1, 5), payloads(2, 5)].concat());
}

#[test]
fn a_small_buffer_keeps_room_beside_a_dead_peer() {
    for slots in [16, 32, 48, 100] {
        let capacity = Capacity { replay_bytes: slots << 10, ..Capacity::default() };
        let mut endpoint = Host::with(1, 1, Config::default(), capacity).endpoint;
        for vc in CHANNELS {
            while endpoint.send(on(vc, 2), b"x").is_ok() {}
        }
        assert_eq!(endpoint.send(to(3), b"x"), Ok(()), "{slots} slots");
    }
}

#[test]
fn a_flood_of_small_payloads_does_not_keep_ours_off_the_wire() {
    let mut hosts = [Host::new(1), Host::new(2)];
    let mut network = clean_network(2);
    hosts[1].queue(to(1), &vec![vec![0; 4]; 100_000]);
    network.run_for(&mut hosts, micros(100));
    hosts[0].queue(on(Vc::HighPriority, 2), &payloads(1, 1));
    network.run_for(&mut hosts, micros(40));
    assert_eq!(hosts[1].received(on(Vc::HighPriority, 1)).len(), 1);
}

#[test]
fn a_whole_table_of_stuck_links_leaves_each_a_slot() {
    let mut endpoint = Endpoint::new(1.into(), BootId(1), Config::default()).unwrap();
    for node in 0..1024 {
        assert_eq!(endpoint.send(to(node), b"x"), Ok(()), "link {node}");
        while endpoint.send(to(node), b"x").is_ok() {}
    }
}

#[test]
fn a_borrowed_buffer_reserves_a_slot_a_link_or_half_of_itself() {
    for (slots, sure) in [(16, 8), (40, 8), (8, 4), (1, 1)] {
        let mut links = [LinkSlot::EMPTY; 8];
        let (mut replay, mut receive) = (vec![PacketSlot::EMPTY; slots], [PacketSlot::EMPTY]);
        let storage = Borrowed { links: &mut links, replay: &mut replay, receive: &mut receive };
        let mut endpoint =
            Endpoint::with_storage(1.into(), BootId(1), Config::default(), storage).unwrap();
        let taken =
            (0..8).map(|node| (0..).take_while(|_| endpoint.send(to(node), b"x").is_ok()).count());
        assert_eq!(taken.filter(|&count| count > 0).count(), sure, "{slots} slots");
    }
}

/// Node 1, whose receive buffer is filled by `unread` links that it does not read, from node 3 on.
fn with_unread_links(unread: u16) -> (Vec<Host>, scaleup_sim::Network) {
    let capacity = Capacity { links: 1, replay_bytes: 1 << 20, receive_bytes: 1024 };
    let mut hosts = vec![Host::with(1, 1, Config::default(), Capacity::default())];
    hosts.extend((2..unread + 3).map(|node| Host::with(node, 1, Config::default(), capacity)));
    let mut network = clean_network(hosts.len());
    for node in 3..unread + 3 {
        hosts[0].stalled.insert(to(node));
        hosts[usize::from(node) - 1].queue(to(1), &vec![vec![0; 8]; 1000]);
        network.run_for(&mut hosts, millis(2));
    }
    (hosts, network)
}

#[test]
fn many_unread_links_do_not_stop_one_that_is_read() {
    let (mut hosts, mut network) = with_unread_links(30);
    hosts[1].queue(to(1), &payloads(1, 100));
    network.run_for(&mut hosts, millis(3));
    assert!(hosts[0].received(to(2)) == payloads(1, 100));
}

#[test]
fn a_paused_sender_resumes_in_a_round_trip_when_another_link_is_read() {
    let (mut hosts, mut network) = with_unread_links(12);
    network.run_for(&mut hosts, secs(5));
    let unread = |hosts: &[Host]| hosts[0].endpoint.link_stats(to(14)).unwrap().unread;
    assert_eq!(unread(&hosts), 1);
    hosts[0].stalled.remove(&to(3));
    network.run_for(&mut hosts, micros(25));
    assert!(unread(&hosts) > 1);
}
