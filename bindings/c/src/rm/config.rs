//! A node's settings, and how it is built.

use rm_proto::node::{self, PeerSlot, Region, Topology};
use rm_proto::{BootId, NodeId};

use super::node::Node;
use super::values;
use crate::abi::prelude::*;

/// The regions are an argument of their own, since there may be too many for a struct.
type Config = node::Config<'static>;

const NO_REGION: Region = Region { start: 0, len: 0, owner: NodeId(0) };

choice! {
    /// How a node is cabled.
    "rm_topology" for Topology {
        /// To a hub, or straight to one other node.
        Star = 0,
        /// To two hubs, on ports 0 and 1. Each frame goes to both, and the second copy is dropped.
        Dual = 1,
        /// From the node before and to the node after, both on port 0. It passes on others' frames.
        Ring = 2,
    }
}

input! {
    /// A region: bytes that only one node may write. Their write timestamps (stamps) take 17% of
    /// their size. All other memory is shared: any node may write it, and its stamps take twice its
    /// size.
    "rm_region" for Region, from NO_REGION, {
        /// The first address, a multiple of 8.
        start: usize,
        /// How many bytes, a multiple of 8.
        len: usize,
        /// The ID of the node that writes there.
        owner: NodeId,
    }
}

settings! {
    /// A node's settings. The timers should be the same at every node.
    "rm_node_config" for Config, from Config::new(NodeId(0), 0), {
        /// This node's ID. Each node on a network needs its own.
        id: NodeId,
        /// The bytes of memory: a multiple of 8, from 4 KiB to 256 MiB.
        memory_size(size): usize,
        /// How it is cabled. Default: a star.
        topology: Topology,
        /// Every node's ID is under this. Up to 256, the default.
        nodes: usize,
        /// How many of its own frames the node keeps, to send and to retransmit. Like the next two,
        /// it is a power of two up to 65,536, and each frame takes about 1,220 bytes. Default:
        /// 4,096.
        log_frames: usize,
        /// The reorder buffer: how many frames the node holds that came after a lost frame, or
        /// whose transaction is not yet complete. Default: 1,024.
        early_frames: usize,
        /// How many frames wait to be passed on in a ring, or for the slower of two hubs. Default: 256.
        relay_frames: usize,
        /// How many frames all writers together may have unacknowledged, from 2 to 65,536. It should
        /// be the same at every node, and at most a quarter of a hub's queue_frames. Default: 512.
        window_frames: usize,
        /// The stalled-reader timeout: how long a writer keeps frames for a reader that makes no
        /// progress, even if that blocks writes. A value under four repair intervals counts as
        /// four. Default: 25 ms.
        keep_for: Duration,
        /// How long to wait for a retransmission. It should be over the longest round trip of an idle
        /// network. Default: 0.5 ms.
        repair_interval: Duration,
        /// The heartbeat interval: how often the node sends a beacon. At least repair_interval.
        /// Default: 10 ms.
        beacon_interval: Duration,
        /// The peer timeout. A node or a port that is not heard for this long is silent. A node
        /// listens for twice as long before it is first in sync. At least four beacon intervals.
        /// Default: 100 ms.
        silent_after: Duration,
    }
}

fn arena_len(config: &Config, regions: usize, storage_len: usize) -> usize {
    let (peers, regions) =
        (Arena::len_of::<PeerSlot>(config.nodes), Arena::len_of::<Region>(regions));
    Arena::len_for::<Node>(&[config.size, storage_len, peers, regions])
}

pub(super) fn default_arena_len() -> usize {
    let config = Config::new(NodeId(0), 64 << 10);
    arena_len(&config, 0, config.storage_len()).next_multiple_of(1024)
}

functions! {
    //! Building a node of reflective memory.

    /// Fills `config` with the defaults, which suit a card. Pass `sizeof *config` as `size`.
    fn scaleup_rm_node_config_default(config[size]: Defaults<Config>, id: In<NodeId>, memory_size: In<usize>) {
        config.set(&Config::new(id, memory_size));
    }

    /// Fills `config` with the defaults for a process under an operating system, which may be
    /// descheduled: repair_interval is 5 ms, and keep_for 50 ms.
    fn scaleup_rm_node_config_hosted(config[size]: Defaults<Config>, id: In<NodeId>, memory_size: In<usize>) {
        config.set(&Config::for_hosted(id, memory_size));
    }

    /// Checks the settings and the regions, and gives the length of the arena that a node needs.
    fn scaleup_rm_node_arena_len(config: Ref<Config>, regions[region_count]: Slice<Region>, len: Out<usize>) {
        len.set(&arena_len(&config, regions.len(), config.storage_len_with(values(regions))?));
    }

    /// Builds a node in `arena`. Its memory lies there too, and starts as zeros. There may be up to
    /// 1,024 regions, in order of address and the same at every node, and they are copied. `boot_id`
    /// must differ at each start and between nodes, so use a random number.
    fn scaleup_rm_node_init(
        arena[len]: Memory,
        config: Ref<Config>,
        regions[region_count]: Slice<Region>,
        boot_id: In<BootId>,
        node: New<Node>,
    ) {
        let storage_len = config.storage_len_with(values(regions))?;
        node.build(arena, arena_len(&config, regions.len(), storage_len), |arena| {
            // The memory follows the node, so that it is as well aligned.
            let (place, memory) = (arena.place()?, arena.bytes(config.size)?);
            let peers = arena.slice(config.nodes, || PeerSlot::EMPTY)?;
            let mut given = values(regions);
            config.regions = arena.slice(regions.len(), || given.next().unwrap_or(NO_REGION))?;
            Ok(Node::init(place, boot_id, config, memory, arena.bytes(storage_len)?, peers)?)
        })?;
    }
}
