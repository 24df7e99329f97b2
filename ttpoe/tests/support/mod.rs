//! What the scenario tests share.

#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

mod host;
mod pair;
mod script;
mod star;

use std::time::Duration;

pub use host::Host;
pub use pair::{Frames, Pair, numbers};
use scaleup_sim::{Faults, Network, WireConfig};
pub use script::{Script, Seen};
pub use star::{Shape, Star, jain};
use ttpoe::{CloseReason, Config, LinkId, NodeId, Vc};

pub const fn micros(count: u64) -> Duration {
    Duration::from_micros(count)
}

pub const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub const fn secs(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// The bulk link to `node`. Node N is the network's node N - 1.
pub fn to(node: u16) -> LinkId {
    LinkId::new(NodeId::from(node), Vc::Data)
}

pub fn config(change: impl FnOnce(&mut Config)) -> Config {
    let mut config = Config::default();
    change(&mut config);
    config
}

/// For tests that follow each frame, so that all that is sent leaves at once.
pub fn fixed_window() -> Config {
    config(|config| config.congestion_response = false)
}

/// Tesla's transport: a fixed window and go-back-N.
pub fn go_back_n() -> Config {
    let mut config = fixed_window();
    config.selective_replay = false;
    config
}

/// `count` payloads that all differ, from 4 to 1008 bytes long.
pub fn payloads(stream: u8, count: usize) -> Vec<Vec<u8>> {
    let payload = |index: usize| {
        let mut bytes = vec![stream; 4 + index * 251 % 1005];
        bytes[..3].copy_from_slice(&index.to_le_bytes()[..3]);
        bytes
    };
    (0..count).map(payload).collect()
}

/// 10 Gb/s with a round trip of 20 µs.
pub fn network(nodes: usize, faults: Faults, seed: u64) -> Network {
    let config = WireConfig { bits_per_second: Some(10_000_000_000), delay: micros(10), faults };
    Network::new(nodes, config, seed)
}

pub fn clean_network(nodes: usize) -> Network {
    network(nodes, Faults::default(), 0)
}

/// Cuts the wires between the first two nodes.
pub fn cut(network: &mut Network) {
    network.wire(0, 1).config.faults.loss = 1.0;
    network.wire(1, 0).config.faults.loss = 1.0;
}

/// Why each of a host's links has ended, and whether by the peer.
pub fn reasons(host: &Host) -> Vec<(CloseReason, bool)> {
    host.closed.iter().map(|closed| (closed.reason, closed.by_peer)).collect()
}

pub fn loss(loss: f64) -> Faults {
    Faults { loss, ..Faults::default() }
}

pub fn every_fault() -> Faults {
    Faults {
        loss: 0.05,
        burst: 0.005,
        burst_len: 5,
        reorder: 0.05,
        duplicate: 0.05,
        max_hold: micros(300),
    }
}
