//! Faults that were seen against Tesla's running module, repeated against its double.

use scaleup_sim::{Faults, Node};
use ttpoe::{Capacity, CloseReason, Config, MAX_FRAME_LEN, SendError};

use crate::doubles::{Double, Module};
use crate::mixed_pair::{MixedPair, VC};
use crate::support::*;

/// A link on which the module has sent one payload.
fn pair() -> MixedPair<Module> {
    let mut pair = MixedPair::new(Module::new(2, 1), Faults::default(), 0);
    pair.they_send(&payloads(2, 1));
    pair.run_for(secs(1));
    pair
}

#[test]
fn what_the_module_writes_after_a_long_silence_arrives() {
    let mut pair = pair();
    pair.run_for(secs(200));
    assert!(!pair.double().is_closed(VC), "the real module would never reopen");
    pair.they_send(&payloads(3, 2));
    pair.run_for(millis(20));
    assert!(pair.host().received(to(2)) == [payloads(2, 1), payloads(3, 2)].concat());
    assert!(pair.host().closed.is_empty() && pair.their_inbox().is_empty());
}

#[test]
fn a_silent_module_that_has_died_or_restarted_is_found() {
    for (restarts, reason) in [(false, CloseReason::TimedOut), (true, CloseReason::Reset)] {
        let mut pair = pair();
        match restarts {
            true => pair.double().restart(),
            false => cut(&mut pair.network),
        }
        pair.run_for(secs(40));
        assert_eq!(reasons(pair.host()), [(reason, restarts)]);
    }
}

#[test]
fn a_link_to_the_module_is_not_evicted() {
    let capacity = Capacity { links: 1, ..Capacity::default() };
    let mut host = Host::with(1, 1, Config::default(), capacity);
    let mut module = Module::new(2, 1);
    module.open(secs(0), VC);
    host.handle_frame(secs(0), &module.poll_transmit(secs(0)).unwrap());
    assert_eq!(host.endpoint.send(to(3), b"x"), Err(SendError::TableFull));
    assert_eq!(host.endpoint.stats().links_evicted, 0);
}

#[test]
fn the_round_trip_estimate_recovers_from_a_late_open_ack() {
    // With an odd seed the module's 4,000 bytes are read only every 20 ms.
    let mut pair = MixedPair::new(Module::new(2, 1), Faults::default(), 1);
    pair.network.wire(1, 0).config.delay = millis(80);
    pair.host().queue(to(2), &vec![vec![7; 1008]; 60]);
    pair.run_for(millis(10));
    pair.network.wire(1, 0).config.delay = millis(2);
    pair.run_until(|host, _| host.endpoint.link_stats(to(2)).unwrap().acknowledged.packets == 60);
    let stats = pair.host().endpoint.link_stats(to(2)).unwrap();
    assert!(stats.round_trip < Some(millis(6)), "{stats:?}");
    // Twenty pauses at the first estimate's RTO of 246 ms would take 4.9 s.
    assert!(pair.network.now() < secs(2), "{:?}", pair.network.now());
}

#[test]
fn a_payload_is_not_sent_again_to_a_module_that_a_late_open_has_wound_back() {
    let (mut host, mut module) = (Host::new(1), Module::new(2, 1));
    let mut buf = [0; MAX_FRAME_LEN];
    let mut transmit = |host: &mut Host, now| {
        host.poll_transmit(now, &mut buf).map(|(len, _)| buf[..len].to_vec())
    };
    let mut carry = |frame: &[u8], now| {
        module.handle_frame(now, frame);
        (module.poll_transmit(now), module.read())
    };
    host.endpoint.send(to(2), b"once").unwrap();
    let open = transmit(&mut host, secs(0)).unwrap();
    host.handle_frame(millis(1), &carry(&open, secs(0)).0.unwrap());
    let (_lost_ack, delivered) = carry(&transmit(&mut host, millis(1)).unwrap(), millis(1));
    assert_eq!(delivered, [b"once"]);
    host.handle_frame(millis(2), &carry(&open, millis(2)).0.unwrap());

    host.handle_timeout(millis(10));
    while let Some(frame) = transmit(&mut host, millis(10)) {
        assert!(carry(&frame, millis(10)).1.is_empty());
    }
    host.run_application(millis(10));
    assert!(!host.closed[0].is_clean() && host.closed[0].in_doubt.packets == 1);
}

#[test]
fn frames_for_a_plain_peer_are_never_batched() {
    let mut buf = [0; 8 * MAX_FRAME_LEN];
    let [extended, _] = Pair::new([fixed_window(); 2], 8).ends;
    for (mut endpoint, frames) in
        [(Script::opened(0).endpoint, 1), (Script::opened(101).endpoint, 1), (extended, 4)]
    {
        (0..4).for_each(|_| endpoint.send(to(2), &[0; 100]).unwrap());
        let transmit = endpoint.poll_transmit_batch(millis(1), &mut buf, 8).unwrap().unwrap();
        assert_eq!((transmit.len, transmit.may_batch), (frames * 118, frames > 1));
    }
}
