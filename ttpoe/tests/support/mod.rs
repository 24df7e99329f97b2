//! What the scenario tests share.

#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

mod host;
mod pair;
mod script;

use std::time::Duration;

pub use host::Host;
pub use pair::{Frames, Pair, numbers};
use scaleup_sim::{Faults, Network, WireConfig};
pub use script::{Script, Seen};
use ttpoe::{Config, LinkId, NodeId, Vc};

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

pub fn go_back_n() -> Config {
    config(|config| config.selective_replay = false)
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
