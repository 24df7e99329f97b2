//! Three nodes on a hub or in a ring, under any calls, faults and forged frames. Timers always move
//! on. Unless a frame was forged, the mirrors agree once the faults stop.

#![no_main]

use std::collections::VecDeque;
use std::time::Duration;

use arbitrary::Arbitrary;
use libfuzzer_sys::fuzz_target;
use rm_proto::hub::{self, Hub};
use rm_proto::node::{Config, Event, EventKind, Node, Region, Topology};
use rm_proto::wire::MAX_FRAME_LEN;
use rm_proto::{BootId, NodeId, Port};

mod rm_seal;

const NODES: usize = 3;
const MS: Duration = Duration::from_millis(1);
const REGIONS: &[Region] = &[
    Region { start: 1200, len: 1504, owner: NodeId(0) },
    Region { start: 3000, len: 64, owner: NodeId(1) },
];

#[derive(Debug, Arbitrary)]
enum Operation {
    Write {
        address: u16,
        len: u16,
        value: u8,
    },
    Event,
    Barrier,
    Restart,
    /// Makes all frames that the node sends or is sent vanish, or ends that.
    Unplug(bool),
    /// Moves what it has to send towards the others.
    Transmit,
    Receive,
    Lose,
    Duplicate,
    Reorder,
    Forge(Vec<(u8, u8)>),
    /// Beacon intervals in which all that is sent arrives.
    Run(u8),
    Wait(u8),
}

struct Network {
    is_ring: bool,
    now: Duration,
    boots: u64,
    hub: Hub,
    nodes: Vec<Node>,
    /// Frames on their way to each node.
    wires: [VecDeque<Vec<u8>>; NODES],
    is_unplugged: [bool; NODES],
}

impl Network {
    fn boot(&mut self, node: usize) -> Node {
        let mut config = Config::new(NodeId(node as u8), 4096);
        config.topology = if self.is_ring { Topology::Ring } else { Topology::Star };
        (config.regions, config.nodes) = (REGIONS, NODES + 1);
        (config.log_frames, config.early_frames, config.relay_frames) = (4, 2, 16);
        (config.keep_for, config.beacon_interval, config.silent_after) =
            (Duration::ZERO, MS, 4 * MS);
        self.boots += 1;
        Node::new(BootId(self.boots), config).unwrap()
    }

    /// Returns whether there was a frame.
    fn transmit(&mut self, node: usize) -> bool {
        let (now, buf) = (self.now, &mut [0; MAX_FRAME_LEN]);
        let Some(sent) = self.nodes[node].poll_transmit(now, Port(0), buf).unwrap() else {
            return false;
        };
        if self.is_unplugged[node] {
        } else if self.is_ring {
            self.wires[(node + 1) % NODES].push_back(buf[..sent.len].into());
        } else {
            self.hub
                .handle_event(now, hub::Event::Frame(Port(node as u16), &buf[..sent.len]))
                .unwrap();
            for (port, wire) in (0..).map(Port).zip(&mut self.wires) {
                while let Some(sent) = self.hub.poll_transmit(now, port, buf).unwrap() {
                    wire.push_back(buf[..sent.len].into());
                }
            }
        }
        true
    }

    fn receive(&mut self, node: usize) -> bool {
        let Some(frame) = self.wires[node].pop_front() else { return false };
        if !self.is_unplugged[node] {
            self.nodes[node].handle_event(self.now, Event::Frame(Port(0), &frame)).unwrap();
        }
        true
    }

    fn wait(&mut self, time: Duration) {
        self.now += time;
        self.hub.handle_event(self.now, hub::Event::Timeout).unwrap();
        for node in &mut self.nodes {
            node.handle_event(self.now, Event::Timeout).unwrap();
            assert!(node.poll_timeout() > Some(self.now));
            assert!(std::iter::from_fn(|| node.poll_output()).take(2000).count() < 2000);
            node.recv_event(EventKind::One);
        }
    }

    /// Returns whether the network fell quiet each time.
    fn run(&mut self, intervals: u8) -> bool {
        (0..intervals).all(|_| {
            self.wait(MS);
            (0..3000).any(|_| {
                !(0..NODES)
                    .fold(false, |is_busy, node| is_busy | self.receive(node) | self.transmit(node))
            })
        })
    }
}

fuzz_target!(|input: (bool, Vec<(u8, Operation)>)| {
    let mut config = hub::Config::default();
    (config.ports, config.nodes, config.queue_frames, config.forget_after) =
        (NODES, NODES + 1, 4, 4 * MS);
    let (hub, (nodes, wires, is_unplugged)) = (Hub::new(config).unwrap(), Default::default());
    let mut net = Network { is_ring: input.0, now: MS, boots: 0, hub, nodes, wires, is_unplugged };
    net.nodes = (0..NODES).map(|node| net.boot(node)).collect();
    net.run(11);

    let mut has_forged = false;
    for (node, operation) in input.1.into_iter().take(200) {
        let node = usize::from(node) % NODES;
        let wire = &mut net.wires[node];
        match operation {
            Operation::Write { address, len, value } => {
                let (address, bytes) =
                    (usize::from(address) % 4200, vec![value; usize::from(len) % 2500]);
                if net.nodes[node].write(address, &bytes).is_ok() && !has_forged {
                    assert!(net.nodes[node].memory()[address..].starts_with(&bytes));
                }
            }
            Operation::Event => _ = net.nodes[node].send_event(EventKind::One, None, 0),
            Operation::Barrier => net.nodes[node].barrier(),
            Operation::Restart => net.nodes[node] = net.boot(node),
            Operation::Unplug(is_out) => net.is_unplugged[node] = is_out,
            Operation::Transmit => _ = net.transmit(node),
            Operation::Receive => _ = net.receive(node),
            Operation::Lose => _ = wire.pop_front(),
            Operation::Duplicate => wire.extend(wire.front().cloned()),
            Operation::Reorder => wire.rotate_left(wire.len().min(1)),
            Operation::Forge(patches) => {
                if let Some(frame) = wire.front_mut() {
                    let len = frame.len() - 4;
                    patches
                        .iter()
                        .for_each(|&(index, value)| frame[usize::from(index) % len] = value);
                    (*frame, has_forged) = (rm_seal::sealed(&frame[..len]), true);
                }
            }
            Operation::Run(intervals) => _ = net.run(intervals % 12),
            Operation::Wait(tenths) => net.wait(MS / 10 * tenths.into()),
        }
    }
    net.is_unplugged = [false; NODES];
    let is_quiet = net.run(40);
    if !has_forged {
        assert!(is_quiet);
        for node in &net.nodes {
            assert!(node.is_synced() && node.memory() == net.nodes[0].memory(), "{:?}", net.nodes);
        }
    }
});
