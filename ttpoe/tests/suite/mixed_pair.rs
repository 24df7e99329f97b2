//! Our endpoint and a double, on a simulated wire of 100 Mb/s with a round trip of 4 ms.

use std::time::Duration;

use scaleup_sim::{Faults, Network, Node, WireConfig};
use ttpoe::{Capacity, Config, Inbound};

use crate::doubles::Double;
use crate::support::*;

pub const VC: u8 = 2;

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
pub struct MixedPair<D> {
    pub network: Network,
    parties: [Party<D>; 2],
    seed: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    We,
    They,
    Both,
}

impl<D: Double> MixedPair<D> {
    pub fn new(double: D, faults: Faults, seed: u64) -> Self {
        Self::with_config(Config::default(), double, faults, seed)
    }

    pub fn with_config(config: Config, double: D, faults: Faults, seed: u64) -> Self {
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

    pub fn host(&mut self) -> &mut Host {
        let Party::Ours(host) = &mut self.parties[0] else { unreachable!() };
        host
    }

    pub fn double(&mut self) -> &mut D {
        let Party::Theirs { double, .. } = &mut self.parties[1] else { unreachable!() };
        double
    }

    pub fn their_inbox(&mut self) -> &[Vec<u8>] {
        let Party::Theirs { double, inbox, .. } = &mut self.parties[1] else { unreachable!() };
        inbox.extend(double.read());
        inbox
    }

    pub fn they_send(&mut self, payloads: &[Vec<u8>]) {
        let now = self.network.now();
        payloads.iter().for_each(|payload| self.double().send(now, VC, payload));
    }

    pub fn they_close(&mut self) {
        let now = self.network.now();
        self.double().close(now, VC);
    }

    #[track_caller]
    pub fn run_until(&mut self, done: impl Fn(&Host, &D) -> bool) {
        let reached =
            self.network.run_until(&mut self.parties, secs(300), |parties| match parties {
                [Party::Ours(host), Party::Theirs { double, .. }] => done(host, double),
                _ => unreachable!(),
            });
        let seed = self.seed;
        assert!(reached, "seed {seed}: {:?}", self.host().closed);
    }

    pub fn run_for(&mut self, duration: Duration) {
        self.network.run_for(&mut self.parties, duration);
    }

    /// Sends both ways at once, then closes, and checks what each end got.
    pub fn exchange(&mut self, opener: Side, closer: Side) {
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
