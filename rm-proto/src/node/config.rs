use core::time::Duration;

use super::map::map_len;
use super::{early, log};
use crate::error::require;
use crate::queue::queue_len;
use crate::time::{Nanos, nanos};
use crate::wire::{MAX_FRAME_LEN, WORD};
use crate::{ConfigError, NodeId};

/// How a node is cabled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Topology {
    /// To a hub, or straight to one other node.
    Star,
    /// To two hubs, on ports 0 and 1. Each frame goes to both, and the second copy is dropped.
    Dual,
    /// From the node before and to the node after. It passes on others' frames.
    Ring,
}

/// Bytes that only one node may write. They need no version stamps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Region {
    /// The first address, a multiple of 8.
    pub start: usize,
    /// How many bytes, a multiple of 8.
    pub len: usize,
    /// The writer.
    pub owner: NodeId,
}

/// A [`Node`](super::Node)'s settings. The timers should be the same at every node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Config<'a> {
    /// This node's.
    pub id: NodeId,
    /// The bytes of memory: a multiple of 8, from 4 KiB to 256 MiB.
    pub size: usize,
    /// Up to 1,024, in order of address, and the same at every node. All other memory is shared:
    /// any node may write it, and it takes as much again for stamps. Default: none.
    pub regions: &'a [Region],
    /// Default: [`Topology::Star`].
    pub topology: Topology,
    /// Every node's ID is under this. Up to 256, the default.
    pub nodes: usize,
    /// How many of its own frames it keeps, to send and to replay. Like the next two, it is a power
    /// of two up to 65,536. Default: 512.
    pub log_frames: usize,
    /// How many frames it holds that came after a lost one. Default: 128.
    pub early_frames: usize,
    /// How many frames wait to be passed on in a ring, or for the slower of two hubs. Default: 256.
    pub relay_frames: usize,
    /// A frame is kept at least this long for replay, even if that holds up writes. Default: 2 ms.
    pub keep_for: Duration,
    /// How long to wait for a replay, and before saying that a frame was the last. It should be
    /// over the longest round trip. Default: 500 µs.
    pub repair_interval: Duration,
    /// How often it shows that it is alive. At least `repair_interval`. Default: 10 ms.
    pub beacon_interval: Duration,
    /// A node or a port that is not heard for this long is silent. A node listens for twice as long
    /// before it counts as in sync. At least four beacon intervals. Default: 100 ms.
    pub silent_after: Duration,
}

impl Config<'_> {
    /// The defaults, for a node with this ID and this many bytes of memory.
    pub const fn new(id: NodeId, size: usize) -> Self {
        Self {
            id,
            size,
            regions: &[],
            topology: Topology::Star,
            nodes: 256,
            log_frames: 512,
            early_frames: 128,
            relay_frames: 256,
            keep_for: Duration::from_millis(2),
            repair_interval: Duration::from_micros(500),
            beacon_interval: Duration::from_millis(10),
            silent_after: Duration::from_millis(100),
        }
    }

    /// The bytes that `with_storage` needs beside the memory.
    pub const fn storage_len(&self) -> usize {
        (self.shared_len())
            .saturating_add(MAX_FRAME_LEN)
            .saturating_add(map_len(self.regions.len()))
            .saturating_add(log::log_len(self.log_frames))
            .saturating_add(early::early_len(self.early_frames))
            .saturating_add(queue_len(self.relay_count()))
    }

    pub(super) const fn shared_len(&self) -> usize {
        let (mut len, mut rest) = (self.size, self.regions);
        while let [region, later @ ..] = rest {
            (len, rest) = (len.saturating_sub(region.len), later);
        }
        len
    }

    pub(super) const fn relay_count(&self) -> usize {
        if let Topology::Star = self.topology { 0 } else { self.relay_frames }
    }

    pub(super) fn check(&self) -> Result<(), ConfigError> {
        const FRAMES: &str = "must be a power of two, up to 65,536";
        let is_frame_count = |count: usize| count.is_power_of_two() && count <= 1 << 16;
        let end = |region: &Region| region.start.saturating_add(region.len);
        let all = |holds: &dyn Fn(&Region) -> bool| self.regions.iter().all(holds);
        require(&[
            ("size", "must be from 4 KiB to 256 MiB", (4 << 10..=256 << 20).contains(&self.size)),
            ("size", "must be a multiple of 8", self.size.is_multiple_of(WORD)),
            ("nodes", "must be at most 256", self.nodes <= 256),
            ("id", "must be under nodes", usize::from(self.id.0) < self.nodes),
            ("regions", "must be at most 1,024", self.regions.len() <= 1024),
            ("regions", "must not be empty", all(&|region| region.len > 0)),
            (
                "regions",
                "must start and end at multiples of 8",
                all(&|region| (region.start | region.len).is_multiple_of(WORD)),
            ),
            ("regions", "must be inside the memory", all(&|region| end(region) <= self.size)),
            (
                "regions",
                "must be in order, and not overlap",
                self.regions.is_sorted_by(|one, next| end(one) <= next.start),
            ),
            (
                "regions",
                "must have owners under nodes",
                all(&|region| usize::from(region.owner.0) < self.nodes),
            ),
            ("log_frames", FRAMES, is_frame_count(self.log_frames)),
            ("early_frames", FRAMES, is_frame_count(self.early_frames)),
            ("relay_frames", FRAMES, is_frame_count(self.relay_frames)),
            ("repair_interval", "must not be zero", !self.repair_interval.is_zero()),
            (
                "beacon_interval",
                "must be at least repair_interval",
                self.beacon_interval >= self.repair_interval,
            ),
            (
                "silent_after",
                "must be at least four beacon intervals",
                self.silent_after / 4 >= self.beacon_interval,
            ),
        ])
    }
}

/// What a running node needs of its `Config`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Settings {
    pub id: NodeId,
    pub size: usize,
    pub topology: Topology,
    pub log_frames: usize,
    pub relay_frames: usize,
    pub keep_for: Nanos,
    pub repair_interval: Nanos,
    pub beacon_interval: Nanos,
    pub silent_after: Nanos,
}

impl From<&Config<'_>> for Settings {
    fn from(config: &Config<'_>) -> Self {
        let Config { id, size, topology, log_frames, relay_frames, .. } = *config;
        let [keep_for, repair_interval, beacon_interval, silent_after] =
            [config.keep_for, config.repair_interval, config.beacon_interval, config.silent_after]
                .map(nanos);
        Self {
            id,
            size,
            topology,
            log_frames,
            relay_frames,
            keep_for,
            repair_interval,
            beacon_interval,
            silent_after,
        }
    }
}
