//! The default configuration against doubles of a specification peer and of the reference module.

use scaleup_sim::Faults;
use ttpoe::wire::PacketId;
use ttpoe::{CloseReason, Dialect, Inbound};

use crate::doubles::{Double, Module, Spec};
use crate::mixed_pair::{MixedPair, Side, VC};
use crate::support::*;

fn roles() -> impl Iterator<Item = (Side, Side)> {
    let sides = [Side::We, Side::They, Side::Both];
    sides.into_iter().flat_map(move |opener| sides.map(|closer| (opener, closer)))
}

fn module(seed: u64) -> Module {
    let mut module = Module::new(2, 1);
    module.announces = seed & 2 == 0;
    module.junk = seed & 4 == 0;
    module
}

fn spec(seed: u64) -> Spec {
    let mut spec = Spec::new(2, 1);
    spec.cumulative_acks = seed & 2 == 0;
    spec.silent_after_nack = seed & 4 == 0;
    if seed & 8 == 0 {
        spec.receive_slots = 5;
    }
    spec
}

#[test]
fn two_way_traffic_with_the_module() {
    for (opener, closer) in roles() {
        for seed in 0..64 {
            let faults = loss([0.0, 0.02, 0.1, 0.1][seed as usize / 16]);
            MixedPair::new(module(seed), faults, seed).exchange(opener, closer);
        }
    }
}

#[test]
fn two_way_traffic_with_a_specification_peer() {
    for (opener, closer) in roles() {
        for seed in 0..64 {
            let faults = loss([0.0, 0.02, 0.1, 0.1][seed as usize / 16]);
            let mut pair = MixedPair::new(spec(seed), faults, seed);
            pair.exchange(opener, closer);
            assert!(!pair.double().failed, "seed {seed}");
            assert_eq!(pair.double().violations, [""; 0], "seed {seed}");
        }
    }
}

#[test]
fn reordering_and_duplication_once_the_link_is_open() {
    fn run(double: impl Double, seed: u64) {
        let mut pair = MixedPair::new(double, Faults::default(), seed);
        pair.host().endpoint.open(to(2)).unwrap();
        pair.run_until(|host, _| !host.opened.is_empty());
        let faults = Faults { max_hold: millis(10), ..every_fault() };
        pair.network.wire(0, 1).config.faults = faults;
        pair.network.wire(1, 0).config.faults = Faults { burst: 0.0, ..faults };
        pair.exchange(Side::We, Side::We);
    }
    for seed in 0..48 {
        run(module(seed), seed);
        run(spec(seed), seed);
    }
}

#[test]
fn ids_wrap_in_both_directions() {
    let config = config(|config| config.start_id = Some(PacketId(u32::MAX - 20)));
    for seed in 0..32 {
        let opener = if seed & 8 == 0 { Side::We } else { Side::They };
        let (mut module, mut spec) = (module(seed), spec(seed));
        module.announces = true;
        (module.start_id, spec.start_id) = (u32::MAX - 30, u32::MAX - 30);
        MixedPair::with_config(config, module, loss(0.05), seed).exchange(opener, Side::We);
        MixedPair::with_config(config, spec, loss(0.05), seed).exchange(opener, Side::We);
    }
}

#[test]
fn a_specification_peer_may_close_before_its_data_is_acknowledged() {
    for seed in 0..64 {
        let mut spec = spec(seed);
        spec.closes_early = true;
        let mut pair = MixedPair::new(spec, loss(0.15), seed);
        pair.they_send(&payloads(2, 20));
        pair.they_close();
        pair.run_until(|host, double| !host.closed.is_empty() && double.is_closed(VC));
        assert!(pair.host().received(to(2)) == payloads(2, 20), "seed {seed}");
        assert_eq!(pair.host().closed[0].inbound, Inbound::Complete, "seed {seed}");
    }
}

#[test]
fn closing_waits_for_a_specification_peers_data() {
    for seed in 0..64 {
        let mut pair = MixedPair::new(spec(seed), loss(0.05), seed);
        pair.host().queue(to(2), &payloads(1, 1));
        pair.run_until(|_, double| !double.is_closed(VC));
        pair.they_send(&payloads(2, 40));
        pair.run_until(|host, _| !host.received(to(2)).is_empty());
        pair.host().endpoint.close(to(2));
        pair.run_until(|host, _| !host.closed.is_empty());
        assert!(pair.host().received(to(2)) == payloads(2, 40), "seed {seed}");
        assert_eq!(pair.double().violations, [""; 0], "seed {seed}");
    }
}

#[test]
fn a_closing_module_still_gets_our_queued_data() {
    let mut pair = MixedPair::new(module(0), Faults::default(), 0);
    pair.host().queue(to(2), &payloads(1, 40));
    pair.run_until(|host, _| !host.opened.is_empty());
    assert_eq!(pair.host().endpoint.link_stats(to(2)).unwrap().dialect, Dialect::Reference);
    pair.they_close();
    pair.run_until(|host, double| !host.closed.is_empty() && double.is_closed(VC));
    assert!(pair.their_inbox() == payloads(1, 40));
    assert_eq!(pair.host().closed[0].reason, CloseReason::Unstated);
}

#[test]
fn the_modules_restart_is_reported_and_not_resumed() {
    let mut pair = MixedPair::new(module(0), Faults::default(), 0);
    pair.host().queue(to(2), &payloads(1, 60));
    pair.run_until(|host, _| host.endpoint.link_stats(to(2)).unwrap().acknowledged.packets >= 10);
    pair.double().restart();
    pair.run_until(|host, _| !host.closed.is_empty());

    let (closed, delivered) = (pair.host().closed[0], pair.their_inbox().len());
    assert_eq!(closed.reason, CloseReason::Reset);
    assert!(pair.their_inbox() == payloads(1, delivered));
    let acknowledged = closed.acknowledged.packets;
    assert!((acknowledged..=acknowledged + closed.in_doubt.packets).contains(&(delivered as u64)));
}

#[test]
fn a_restarted_modules_data_is_not_taken_for_duplicates() {
    for before in 1..4 {
        let mut pair = MixedPair::new(module(0), Faults::default(), 0);
        pair.they_send(&payloads(1, before));
        pair.run_until(|_, double| double.unacknowledged(VC) == 0);
        pair.double().restart();
        pair.they_send(&payloads(2, 5));
        pair.run_until(|_, double| double.unacknowledged(VC) == 0);
        assert!(pair.host().received(to(2)) == [payloads(1, before), payloads(2, 5)].concat());
        assert_eq!(pair.host().closed[0].reason, CloseReason::Reset);
    }
}

#[test]
fn one_repeated_ack_does_not_double_the_modules_traffic() {
    let mut pair = MixedPair::new(module(0), Faults::default(), 0);
    pair.they_send(&payloads(2, 200));
    pair.run_until(|host, _| host.received(to(2)).len() == 5);
    pair.network.wire(0, 1).config.faults.duplicate = 1.0;
    pair.run_until(|host, _| host.received(to(2)).len() == 6);
    pair.network.wire(0, 1).config.faults.duplicate = 0.0;
    pair.run_until(|_, double| double.unacknowledged(VC) == 0);
    let duplicates = pair.host().endpoint.stats().dropped.duplicate;
    assert!((1..10).contains(&duplicates), "{duplicates}");
}

#[test]
fn a_module_with_an_unusual_start_id_is_made_to_name_it() {
    let mut module = module(0);
    (module.start_id, module.announces) = (7000, false);
    let mut pair = MixedPair::new(module, Faults::default(), 0);
    pair.host().endpoint.open(to(2)).unwrap();
    pair.run_until(|host, _| !host.opened.is_empty());
    pair.exchange(Side::They, Side::We);
}
