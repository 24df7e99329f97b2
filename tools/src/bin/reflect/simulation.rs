//! Nodes and 8-port hubs on simulated wires.

use std::collections::VecDeque;
use std::time::Duration;

use rm_proto::hub::{self, Hub};
use rm_proto::node::{self, Config, EventKind, Node};
use rm_proto::{BootId, NodeId, Port};
use scaleup_sim::{Device, Mesh, WireConfig};

use crate::args::Topology;

/// What is left of a 5565 card's 2.125 Gbaud after line coding.
const BITS_PER_SECOND: u64 = 1_700_000_000;
/// Ten metres of fibre.
const DELAY: Duration = Duration::from_nanos(50);

pub enum Station {
    /// With the time at which it last had an event.
    Node(Box<Node>, Duration),
    Hub(Hub),
    /// A dead node's place in a ring, with the frames that are passing through.
    Bypass(VecDeque<Vec<u8>>),
    Off,
}

impl Device for Station {
    fn receive(&mut self, now: Duration, port: usize, frame: &[u8]) {
        let port = Port(port as u16);
        match self {
            Self::Node(node, event_at) => {
                node.handle_event(now, node::Event::Frame(port, frame)).expect("the port exists");
                if node.recv_event(EventKind::One).is_some() {
                    *event_at = now;
                }
            }
            Self::Hub(hub) => {
                hub.handle_event(now, hub::Event::Frame(port, frame)).expect("the port exists")
            }
            Self::Bypass(frames) => frames.push_back(frame.into()),
            Self::Off => {}
        }
    }

    fn transmit(&mut self, now: Duration, port: usize, buf: &mut [u8]) -> Option<usize> {
        let sent = match self {
            Self::Node(node, _) => node.poll_transmit(now, Port(port as u16), buf),
            Self::Hub(hub) => hub.poll_transmit(now, Port(port as u16), buf),
            Self::Bypass(frames) => {
                let frame = frames.pop_front()?;
                buf[..frame.len()].copy_from_slice(&frame);
                return Some(frame.len());
            }
            Self::Off => return None,
        };
        sent.expect("the buffer holds any frame").map(|sent| sent.len)
    }

    fn timeout(&self) -> Option<Duration> {
        match self {
            Self::Node(node, _) => node.poll_timeout(),
            Self::Hub(hub) => hub.poll_timeout(),
            Self::Bypass(_) | Self::Off => None,
        }
    }

    fn time_out(&mut self, now: Duration) {
        let handled = match self {
            Self::Node(node, _) => node.handle_event(now, node::Event::Timeout),
            Self::Hub(hub) => hub.handle_event(now, hub::Event::Timeout),
            Self::Bypass(_) | Self::Off => Ok(()),
        };
        handled.expect("a timeout is no misuse");
    }
}

/// The nodes are the mesh's first devices. All start switched off.
pub struct Network {
    pub mesh: Mesh<Station>,
    pub config: Config<'static>,
    /// Those on the nodes' port 0.
    pub first_hubs: Vec<usize>,
    boots: u64,
}

impl Network {
    pub fn new(topology: Topology, mut config: Config<'static>, seed: u64) -> Self {
        let (mut mesh, count) = (Mesh::new(seed), config.nodes);
        let wire = WireConfig {
            bits_per_second: Some(BITS_PER_SECOND),
            delay: DELAY,
            ..Default::default()
        };
        (0..count).for_each(|_| _ = mesh.add(Station::Off));
        let mut hub = hub::Config::default();
        (hub.idle_interval, hub.forget_after) = (config.beacon_interval, config.silent_after);
        let mut star = |port| {
            let new_hub = || Station::Hub(Hub::new(hub).expect("the timers are a node's"));
            mesh.join_by_hubs(
                (0..count).map(|node| (node, port)).collect(),
                hub.ports,
                wire,
                new_hub,
            )
        };
        let first_hubs;
        (config.topology, first_hubs) = match topology {
            Topology::Star => (node::Topology::Star, star(0)),
            Topology::Dual => (node::Topology::Dual, [star(1), star(0)][1].clone()),
            Topology::Ring => {
                (0..count).for_each(|node| mesh.connect((node, 0), ((node + 1) % count, 0), wire));
                (node::Topology::Ring, Vec::new())
            }
        };
        let mut network = Self { mesh, config, first_hubs, boots: 0 };
        (0..count).for_each(|node| network.switch_off(node));
        network
    }

    pub fn switch_on(&mut self, node: usize) {
        (self.config.id, self.boots) = (NodeId(node as u8), self.boots + 1);
        let fresh =
            Node::new(BootId(self.boots), self.config).expect("the demo's settings are in range");
        *self.mesh.device_mut(node) = Station::Node(Box::new(fresh), Duration::ZERO);
    }

    pub fn switch_off(&mut self, device: usize) {
        let is_ring = self.config.topology == node::Topology::Ring;
        *self.mesh.device_mut(device) =
            if is_ring { Station::Bypass(VecDeque::new()) } else { Station::Off };
    }

    pub fn node_mut(&mut self, node: usize) -> Option<&mut Node> {
        if let Station::Node(node, _) = self.mesh.device_mut(node) { Some(node) } else { None }
    }

    /// Those that are on, each with the time at which it last had an event.
    pub fn nodes(&self) -> impl Iterator<Item = (&Node, Duration)> {
        self.mesh.devices().iter().filter_map(|station| match station {
            Station::Node(node, event_at) => Some((&**node, *event_at)),
            _ => None,
        })
    }

    pub fn set_loss(&mut self, loss: f64) {
        self.mesh.wires().for_each(|(.., wire)| wire.faults.loss = loss);
    }
}
