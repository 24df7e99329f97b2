//! Idle closes and evictions, which the application need not notice.

use std::collections::VecDeque;
use std::time::Duration;

use ttpoe::wire::Ecn;
use ttpoe::{
    BootId, Capacity, CloseReason, Config, Endpoint, Event, LinkId, MAX_FRAME_LEN, Output,
    SendError, State,
};

use crate::support::*;

fn with_links(node: u16, links: usize) -> Host {
    Host::with(node, 1, Config::default(), Capacity { links, ..Capacity::default() })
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

    hosts[0].queue(to(2), &payloads(2, 2));
    network.run_for(&mut hosts, micros(50));
    assert_eq!(hosts[1].received(to(1)).len(), 5, "there is no TIME_WAIT");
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
    assert_eq!(reasons(&hosts[1]), [(CloseReason::Idle, false), (CloseReason::Finished, true)]);
    assert_eq!(reasons(&hosts[0]), [(CloseReason::Finished, false)]);
    assert_eq!(hosts[0].closed[0].acknowledged.packets, 2);
}

#[test]
fn a_send_at_any_moment_of_an_idle_close_is_taken_and_delivered() {
    for (closer, sender) in [(0, 0), (0, 1)] {
        for moment in 0..30 {
            let mut hosts = [1, 2].map(|node| {
                let idle = (node - 1 == closer).then_some(millis(1));
                Host::with_config(node, config(|config| config.idle_timeout = idle))
            });
            let (mut network, link) = (clean_network(2), to(2 - sender as u16));
            hosts[sender].queue(link, &payloads(1, 1));
            network.run_until(&mut hosts, secs(1), |hosts| {
                let stats = hosts[0].endpoint.link_stats(to(2));
                stats.is_some_and(|stats| stats.state == State::CloseSent)
            });
            network.run_for(&mut hosts, micros(moment));
            assert_eq!(hosts[sender].endpoint.send(link, b"late"), Ok(()));
            network.run_for(&mut hosts, secs(1));

            assert_eq!(hosts[1 - sender].received(to(1 + sender as u16))[1..], [b"late"]);
            let closed = || hosts.iter().flat_map(|host| &host.closed);
            assert!(closed().all(|closed| closed.is_housekeeping()), "at {moment} µs");
            assert_eq!(closed().map(|closed| closed.acknowledged.packets).sum::<u64>(), 2);
            assert_eq!(closed().map(|closed| closed.received.packets).sum::<u64>(), 2);
        }
    }
}

#[test]
fn a_request_can_be_answered_after_its_link_has_closed_as_idle() {
    let mut pair = Pair::new(Default::default(), 8);
    let requests = pair.send(2);
    pair.carry(&requests, 0..2);
    let keepalive = pair.wait(secs(30));
    let mut close = pair.carry(&keepalive, 0..keepalive.len());
    close.extend(pair.wait(secs(0)));
    pair.carry(&close, 0..close.len());
    assert_eq!(pair.ends[1].link_stats(to(1)).unwrap().state, State::Closed);

    // The second request is unread, so the close cannot be reported yet.
    pair.ends[1].recv().unwrap();
    assert_eq!(pair.ends[1].send(to(1), b"answer"), Ok(()));
    while pair.ends[0].poll_output().is_some() {}
    let open = pair.transmit(1);
    let open_ack = pair.answer(&open);
    let answer = pair.deliver(&open_ack, Ecn::NotCapable);
    pair.answer(&answer);
    assert_eq!(pair.ends[0].recv().unwrap().payload, b"answer");
    assert_eq!(pair.read(), [1]);
}

#[test]
fn a_repeated_open_evicts_one_link_and_is_answered_when_that_has_gone() {
    let mut hosts: Vec<_> = (1..=6).map(|node| with_links(node, 4)).collect();
    let mut network = clean_network(6);
    for node in 1..=4 {
        hosts[node].queue(to(1), &payloads(1, 1));
        network.run_for(&mut hosts, millis(1));
        network.wire(node, 0).config.faults.loss = 1.0;
    }
    hosts[5].queue(to(1), &payloads(1, 1));
    network.run_until(&mut hosts, secs(9), |hosts| !hosts[0].received(to(6)).is_empty());
    let stats = hosts[0].endpoint.stats();
    assert!(stats.dropped.table_full > 5 && stats.links_evicted == 1, "{stats:?}");
    // The victim is dead, so its close takes `close_timeout`.
    assert!((millis(3004)..millis(3005)).contains(&network.now()), "{:?}", network.now());
}

#[test]
fn an_abort_gives_the_slot_to_a_kept_open_and_leaves_no_timer_of_its_own() {
    let mut hosts: Vec<_> = (1..=3).map(|node| with_links(node, 1)).collect();
    let mut network = clean_network(3);
    hosts[1].queue(to(1), &payloads(1, 1));
    network.run_for(&mut hosts, millis(1));
    // The victim never answers, so the newcomer's OPEN is kept.
    network.wire(1, 0).config.faults.loss = 1.0;
    hosts[2].queue(to(1), &payloads(1, 1));
    network.run_for(&mut hosts, millis(1));

    let (endpoint, now) = (&mut hosts[0].endpoint, network.now());
    for (aborted, left) in [(to(2), vec![to(3)]), (to(3), vec![])] {
        assert!(endpoint.abort(aborted));
        while endpoint.poll_transmit(now, &mut [0; MAX_FRAME_LEN]).unwrap().is_some() {}
        while endpoint.poll_output().is_some() {}
        assert_eq!(Vec::from_iter(endpoint.links()), left);
        assert_eq!(endpoint.poll_timeout().is_some(), !left.is_empty());
    }
}

/// The server of the docs of `recv`.
fn echo(endpoint: &mut Endpoint, held: &mut Option<(LinkId, Vec<u8>)>) {
    let next = |endpoint: &mut Endpoint| endpoint.recv().map(|m| (m.link, m.payload.to_vec()));
    while let Some((link, answer)) = held.take().or_else(|| next(endpoint)) {
        match endpoint.send(link, &answer) {
            Err(SendError::Closing) => panic!("an answer is dropped"),
            Err(_) => return *held = Some((link, answer)),
            Ok(()) => {}
        }
    }
}

/// Each client starts `depth` requests, and another for each answer. Returns how long it takes until
/// all have had `rounds` answers. Frames take 50 µs, and the server gets one at a time.
fn serve(links: usize, clients: u16, depth: u8, rounds: u32, is_endless: bool) -> Duration {
    let small = Capacity { links: 1, replay_bytes: 16 << 10, receive_bytes: 1024 };
    let endpoint = |node: u16| {
        let capacity = if node == 1 { Capacity { links, ..Capacity::default() } } else { small };
        Endpoint::with_capacity(node.into(), BootId(1), Config::default(), capacity).unwrap()
    };
    let mut ends: Vec<_> = (1..=clients + 1).map(endpoint).collect();
    let (mut answers, mut held) = (vec![0; ends.len()], None);
    let (mut now, mut wire, mut buf) = (secs(0), VecDeque::new(), [0; MAX_FRAME_LEN]);
    for client in &mut ends[1..] {
        (0..depth).for_each(|_| client.send(to(1), b"request").unwrap());
    }

    while answers[1..].iter().any(|&count| count < rounds) {
        assert!(now < secs(5), "some client starves: {:?}", answers[1..].iter().min());
        let is_due = |index: &usize| ends[*index].poll_timeout().is_none_or(|time| time <= now);
        let timeouts: Vec<_> = (0..ends.len()).filter(is_due).map(|index| (index, None)).collect();
        for (index, frame) in std::mem::take(&mut wire).into_iter().chain(timeouts) {
            let end = &mut ends[index];
            let frame: Option<Vec<u8>> = frame;
            end.handle_event(now, frame.as_deref().map_or(Event::Timeout, Event::frame)).unwrap();
            if index == 0 {
                echo(end, &mut held);
            } else if end.recv().is_some() {
                answers[index] += 1;
                if is_endless || answers[index] < rounds {
                    end.send(to(1), b"request").unwrap();
                }
            }
            while let Some(output) = end.poll_output() {
                assert!(!matches!(output, Output::Closed(closed) if !closed.is_housekeeping()));
            }
            while let Some(transmit) = end.poll_transmit(now, &mut buf).unwrap() {
                let frame = buf[..transmit.len].to_vec();
                wire.push_back((transmit.peer.get() as usize - 1, Some(frame)));
            }
        }
        now += micros(50);
    }
    now
}

#[test]
fn the_echo_server_answers_more_clients_than_its_table_holds() {
    assert!(serve(1024, 1500, 1, 20, false) < secs(1));
}

#[test]
fn clients_that_never_pause_take_turns_in_a_small_table() {
    for depth in [1, 2, 4] {
        assert!(serve(4, 7, depth, 10, true) < secs(2), "{depth} requests at a time");
    }
}

#[test]
fn bulk_senders_take_turns_in_a_small_table_and_lose_nothing() {
    for seed in 0..10 {
        let mut hosts: Vec<_> = (1..=6).map(|node| with_links(node, 2)).collect();
        hosts[1..].iter_mut().for_each(|host| host.queue_and_close(to(1), &payloads(1, 3000)));
        network(6, loss(0.02), seed).run_for(&mut hosts, secs(20));
        assert!(hosts[0].endpoint.stats().links_evicted > 2);
        for node in 2..=6 {
            assert!(hosts[0].received(to(node)) == payloads(1, 3000), "seed {seed}");
            let closed = &hosts[usize::from(node) - 1].closed;
            assert_eq!(closed.iter().map(|closed| closed.acknowledged.packets).sum::<u64>(), 3000);
        }
    }
}

#[test]
fn a_link_whose_first_payload_is_on_its_way_is_not_the_victim() {
    let (mut hosts, mut network) =
        ([with_links(1, 2), Host::new(2), Host::new(3)], clean_network(3));
    hosts[1].stalled.insert(to(1));
    hosts[0].queue(to(2), &payloads(1, 1500));
    hosts[2].endpoint.open(to(1)).unwrap();
    network.run_for(&mut hosts, millis(10));
    assert_eq!(hosts[0].endpoint.open(to(4)), Err(SendError::TableFull));
    network.run_for(&mut hosts, millis(1));
    assert_eq!((hosts[0].endpoint.stats().links_evicted, reasons(&hosts[2])), (1, vec![]));
}

#[test]
fn a_finish_that_crosses_an_eviction_loses_nothing_in_either_direction() {
    for moment in 0..40 {
        let (mut hosts, mut network) = ([Host::new(1), with_links(2, 1)], clean_network(2));
        hosts[0].queue(to(2), &payloads(1, 1));
        network.run_for(&mut hosts, millis(1));
        assert_eq!(hosts[1].endpoint.open(to(3)), Err(SendError::TableFull));
        hosts[1].endpoint.send(to(1), b"late").unwrap();
        network.run_for(&mut hosts, micros(moment));
        let was_open = hosts[0].endpoint.close(to(2));
        network.run_for(&mut hosts, secs(5));

        assert_eq!(hosts[0].received(to(2)), [b"late"], "at {moment} µs");
        assert!(hosts.iter().flat_map(|host| &host.closed).all(|closed| closed.is_clean()));
        assert_eq!(reasons(&hosts[1]).contains(&(CloseReason::Finished, true)), was_open);
    }
}

#[test]
fn a_kept_open_does_not_outlive_a_link_that_has_resumed() {
    let mut hosts = [Host::new(1), Host::new(2)];
    let mut network = clean_network(2);
    hosts[1].stalled.insert(to(1));
    hosts[0].queue(to(2), &payloads(1, 1));
    network.run_for(&mut hosts, secs(31));
    // The idle close is unreported, so this OPEN is kept. Then the answer resumes the link.
    hosts[0].queue(to(2), &payloads(1, 1));
    network.run_for(&mut hosts, millis(1));
    hosts[1].endpoint.send(to(1), b"answer").unwrap();
    hosts[1].stalled.clear();
    network.run_for(&mut hosts, millis(500));
    hosts[0].endpoint.close(to(2));
    network.run_for(&mut hosts, secs(20));
    assert_eq!(hosts[1].received(to(1)).len(), 2);
    assert_eq!(reasons(&hosts[1]), [(CloseReason::Finished, true)]);
}

#[test]
fn every_victim_of_a_burst_of_opens_and_closes_has_its_answer() {
    let mut hosts: Vec<_> = (1..=121).map(|node| with_links(node, 1)).collect();
    hosts[0] = with_links(1, 60);
    let mut network = clean_network(hosts.len());
    hosts[1..=60].iter_mut().for_each(|host| host.queue(to(1), &payloads(1, 1)));
    network.run_for(&mut hosts, millis(1));
    hosts[1..=60].iter_mut().for_each(|host| assert!(host.endpoint.close(to(1))));
    hosts[61..].iter_mut().for_each(|host| host.queue_and_close(to(1), &payloads(1, 1)));
    network.run_for(&mut hosts, secs(5));
    for host in &hosts[1..] {
        assert_eq!(reasons(host), [(CloseReason::Finished, false)]);
    }
}

#[test]
fn full_tables_that_wait_for_each_other_give_up_one_link_and_serve_the_rest() {
    let mut hosts: Vec<_> = (1..=3).map(|node| with_links(node, 1)).collect();
    for (host, next) in hosts.iter_mut().zip([2, 3, 1]) {
        host.queue(to(next), &payloads(1, 1));
    }
    let mut network = clean_network(3);
    network.run_for(&mut hosts, millis(1));
    for (host, previous) in hosts.iter_mut().zip([3, 1, 2]) {
        host.queue(to(previous), &payloads(1, 1));
    }
    network.run_for(&mut hosts, secs(9));
    let delivered: usize = hosts.iter().flat_map(|host| host.inbox.values()).map(Vec::len).sum();
    let closed = hosts.iter().flat_map(|host| &host.closed);
    let unsent: u64 = closed.map(|closed| closed.unsent.packets).sum();
    assert_eq!((delivered, unsent), (5, 1));
}

#[test]
fn an_eviction_that_cannot_drain_does_not_stall_the_other_direction() {
    let mut hosts = [with_links(1, 1), Host::new(2), Host::new(3)];
    let mut network = clean_network(3);
    hosts[1].stalled.insert(to(1));
    hosts[0].queue(to(2), &payloads(1, 1500));
    network.run_for(&mut hosts, secs(5));
    hosts[2].queue(to(1), &payloads(1, 1));
    for count in 1..=50 {
        hosts[1].queue(to(1), &payloads(2, 1));
        network.run_for(&mut hosts, millis(100));
        assert_eq!(hosts[0].received(to(2)).len(), count);
    }
}
