//! `rm-proto`: one node writes through a hub that loses frames, and another joins late and catches
//! up.

use core::time::Duration;

use cortex_m_semihosting::hprintln;
use rm_proto::hub::{self, Hub, PortSlot};
use rm_proto::node::{Config, Event, Node, PeerSlot, Region};
use rm_proto::wire::MAX_FRAME_LEN;
use rm_proto::{BootId, NodeId, Port};
use static_cell::ConstStaticCell;

const WRITES: usize = 500;
const NODE: Config = {
    let mut config = Config::new(NodeId(0), 4096);
    config.regions = &[Region { start: 0, len: 2048, owner: NodeId(0) }];
    (config.nodes, config.log_frames, config.early_frames) = (2, 4, 2);
    config
};
const HUB: hub::Config = {
    let mut config = hub::Config::DEFAULT;
    (config.ports, config.nodes, config.queue_frames) = (2, 2, 8);
    config
};

struct Room {
    memory: [u8; NODE.size],
    storage: [u8; NODE.storage_len()],
}

static ROOMS: ConstStaticCell<[Room; 2]> =
    ConstStaticCell::new([const { Room { memory: [0; _], storage: [0; _] } }; 2]);
static HUB_STORAGE: ConstStaticCell<[u8; HUB.storage_len()]> = ConstStaticCell::new([0; _]);

pub fn mirror() {
    let (mut ports, mut peers) = ([PortSlot::EMPTY; 2], [[PeerSlot::EMPTY; 2]; 2]);
    let mut hub = Hub::with_storage(HUB, HUB_STORAGE.take(), &mut ports).unwrap();
    let ([one, other], [its_peers, other_peers]) = (ROOMS.take(), &mut peers);
    let mut nodes = [(0, one, its_peers), (1, other, other_peers)].map(|(id, room, peers)| {
        let mut config = NODE;
        config.id = NodeId(id);
        Node::with_storage(BootId(id.into()), config, &mut room.memory, &mut room.storage, peers)
            .unwrap()
    });
    let (mut now, mut buf, mut written, mut frames) = (Duration::ZERO, [0; MAX_FRAME_LEN], 0, 0);
    while written < WRITES || !nodes[1].is_synced() || nodes[0].memory() != nodes[1].memory() {
        if written < WRITES && nodes[0].write(8 * written, &(!written as u64).to_be_bytes()).is_ok()
        {
            written += 1;
        }
        hub.handle_event(now, hub::Event::Timeout).unwrap();
        let running = if written < WRITES / 2 { 1 } else { 2 };
        for (port, node) in (0..running).map(Port).zip(&mut nodes) {
            node.handle_event(now, Event::Timeout).unwrap();
            while let Some(transmit) = node.poll_transmit(now, Port(0), &mut buf).unwrap() {
                hub.handle_event(now, hub::Event::Frame(port, &buf[..transmit.len])).unwrap();
            }
            while let Some(transmit) = hub.poll_transmit(now, port, &mut buf).unwrap() {
                frames += 1;
                if frames % 10 != 0 {
                    node.handle_event(now, Event::Frame(Port(0), &buf[..transmit.len])).unwrap();
                }
            }
        }
        now += Duration::from_millis(1);
    }
    hprintln!(
        "rm-proto: {} writes mirrored, {} blocks copied; a node takes {} bytes beside its memory",
        written,
        nodes[1].stats().blocks_copied,
        size_of_val(&nodes[0]) + NODE.storage_len() + size_of::<[PeerSlot; 2]>()
    );
}
