//! The default configuration against doubles of a specification peer and of the reference module.

use std::time::Duration;

use scaleup_sim::{Faults, Network, Node, WireConfig};
use ttpoe::wire::PacketId;
use ttpoe::{Capacity, CloseReason, Config, Dialect, Inbound};

use crate::doubles::{Double, Module, Spec};
use crate::support::*;

const VC: u8 = 2;

#[expect(clippy::large_enum_variant)]
enum Party<D> {
    Ours(Host),
    Theirs { double: D, inbox: Vec<Vec<u8>>, read_at: Duration, read_interval: Duration },
}

impl<D: Double> Node for Party<D> {
    fn handle_frame(&mut self, now: Duration, frame: &[u8]) {
        match self {
            Self::Ours(host) => host.handle_frame(now, frame),
            Self::Theirs { double, .. } => double.handle_frame(now, frame),
        }
    }

    fn handle_timeout(&mut self, now: Duration) {
        match self {
            Self::Ours(host) => host.handle_timeout(now),
            Self::Theirs { double, .. } => double.handle_timeout(now),
        }
    }

    fn run_application(&mut self, now: Duration) {
        match self {
            Self::Ours(host) => host.run_application(now),
            Self::Theirs { double, inbox, read_at, read_interval } if now >= *read_at => {
                inbox.extend(double.read());
                *read_at = now + *read_interval;
            }
            Self::Theirs { .. } => {}
        }
    }

    fn poll_transmit(&mut self, now: Duration, buf: &mut [u8]) -> Option<(usize, usize)> {
        match self {
            Self::Ours(host) => host.poll_transmit(now, buf),
            Self::Theirs { double, .. } => {
                let frame = double.poll_transmit(now)?;
                buf[..frame.len()].copy_from_slice(&frame);
                Some((frame.len(), 0))
            }
        }
    }

    fn poll_timeout(&self) -> Option<Duration> {
        match self {
            Self::Ours(host) => host.poll_timeout(),
            Self::Theirs { double, .. } => double.poll_timeout(),
        }
    }
}

/// Our endpoint as node 1, and a double as node 2.
struct Pair<D> {
    network: Network,
    parties: [Party<D>; 2],
    seed: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    We,
    They,
    Both,
}

impl<D: Double> Pair<D> {
    fn new(double: D, faults: Faults, seed: u64) -> Self {
        Self::with_config(Config::default(), double, faults, seed)
    }

    fn with_config(config: Config, double: D, faults: Faults, seed: u64) -> Self {
        let host = Host::with(
            1,
            seed,
            config,
            Capacity { links: 4, replay_bytes: 64 << 10, receive_bytes: 16 << 10 },
        );
        let read_interval = millis(seed % 2 * 20);
        let theirs =
            Party::Theirs { double, inbox: Vec::new(), read_at: Duration::ZERO, read_interval };
        let wire = WireConfig { bits_per_second: Some(100_000_000), delay: millis(2), faults };
        Self { network: Network::new(2, wire, seed), parties: [Party::Ours(host), theirs], seed }
    }

    fn host(&mut self) -> &mut Host {
        let Party::Ours(host) = &mut self.parties[0] else { unreachable!() };
        host
    }

    fn double(&mut self) -> &mut D {
        let Party::Theirs { double, .. } = &mut self.parties[1] else { unreachable!() };
        double
    }

    fn their_inbox(&mut self) -> &[Vec<u8>] {
        let Party::Theirs { double, inbox, .. } = &mut self.parties[1] else { unreachable!() };
        inbox.extend(double.read());
        inbox
    }

    fn they_send(&mut self, payloads: &[Vec<u8>]) {
        let now = self.network.now();
        payloads.iter().for_each(|payload| self.double().send(now, VC, payload));
    }

    fn they_close(&mut self) {
        let now = self.network.now();
        self.double().close(now, VC);
    }

    #[track_caller]
    fn run_until(&mut self, done: impl Fn(&Host, &D) -> bool) {
        let reached =
            self.network.run_until(&mut self.parties, secs(300), |parties| match parties {
                [Party::Ours(host), Party::Theirs { double, .. }] => done(host, double),
                _ => unreachable!(),
            });
        let seed = self.seed;
        assert!(reached, "seed {seed}: {:?}", self.host().closed);
    }

    /// Sends both ways at once, then closes, and checks what each end got.
    fn exchange(&mut self, opener: Side, closer: Side) {
        let (ours, theirs) = (payloads(1, 60), payloads(2, 60));
        if opener == Side::They {
            self.they_send(&theirs);
            self.run_until(|host, _| !host.opened.is_empty());
        }
        self.host().queue(to(2), &ours);
        if opener == Side::We {
            self.run_until(|_, double| !double.is_closed(VC));
        }
        if opener != Side::They {
            self.they_send(&theirs);
        }
        self.run_until(|host, double| {
            let stats = host.endpoint.link_stats(to(2));
            stats.is_some_and(|stats| stats.acknowledged.packets == 60)
                && double.unacknowledged(VC) == 0
        });
        if closer != Side::They {
            self.host().endpoint.close(to(2));
        }
        if closer != Side::We {
            self.they_close();
        }
        self.run_until(|host, _| !host.closed.is_empty());

        let seed = self.seed;
        assert!(self.their_inbox() == ours, "seed {seed}");
        assert!(self.host().received(to(2)) == theirs, "seed {seed}");
        let closed = self.host().closed[0];
        assert!(
            closed.all_acknowledged() && closed.inbound != Inbound::CutShort,
            "seed {seed}: {closed}"
        );
    }
}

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
            Pair::new(module(seed), faults, seed).exchange(opener, closer);
        }
    }
}

#[test]
fn two_way_traffic_with_a_specification_peer() {
    for (opener, closer) in roles() {
        for seed in 0..64 {
            let faults = loss([0.0, 0.02, 0.1, 0.1][seed as usize / 16]);
            let mut pair = Pair::new(spec(seed), faults, seed);
            pair.exchange(opener, closer);
            assert!(!pair.double().failed, "seed {seed}");
            assert_eq!(pair.double().violations, [""; 0], "seed {seed}");
        }
    }
}

#[test]
fn reordering_and_duplication_once_the_link_is_open() {
    fn run(double: impl Double, seed: u64) {
        let mut pair = Pair::new(double, Faults::default(), seed);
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
        Pair::with_config(config, module, loss(0.05), seed).exchange(opener, Side::We);
        Pair::with_config(config, spec, loss(0.05), seed).exchange(opener, Side::We);
    }
}

#[test]
fn a_specification_peer_may_close_before_its_data_is_acknowledged() {
    for seed in 0..64 {
        let mut spec = spec(seed);
        spec.closes_early = true;
        let mut pair = Pair::new(spec, loss(0.15), seed);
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
        let mut pair = Pair::new(spec(seed), loss(0.05), seed);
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
    let mut pair = Pair::new(module(0), Faults::default(), 0);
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
    let mut pair = Pair::new(module(0), Faults::default(), 0);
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
        let mut pair = Pair::new(module(0), Faults::default(), 0);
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
    let mut pair = Pair::new(module(0), Faults::default(), 0);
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
    let mut pair = Pair::new(module, Faults::default(), 0);
    pair.host().endpoint.open(to(2)).unwrap();
    pair.run_until(|host, _| !host.opened.is_empty());
    pair.exchange(Side::They, Side::We);
}
