use std::collections::{HashMap, HashSet};
use std::net::SocketAddr;

use ttpoe::wire::{Body, Frame, MacAddress, Opcode, Packet};
use ttpoe::{Endpoint, LinkId, NodeId};

use crate::net::Path;

/// Past this many, peers that have no link are forgotten.
const MAX_PEERS: usize = 4096;

/// Whose frames a driver takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Audience {
    /// Any node's.
    #[default]
    Anyone,
    /// Any node's, until one sends data. Then it becomes `Only` that one.
    FirstSender,
    /// One node's.
    Only(NodeId),
}

/// Which node is at which UDP address, and which are listened to.
#[derive(Debug, Default)]
pub(super) struct Peers {
    pub audience: Audience,
    paths: HashMap<NodeId, Path>,
    /// Bare datagrams name no nodes, so each new address is given the next ID.
    nodes: HashMap<SocketAddr, NodeId>,
    last_given: u32,
}

impl Peers {
    pub fn add(&mut self, node: NodeId, path: Path) {
        self.paths.insert(node, path);
        self.nodes.insert(path.remote, node);
    }

    pub fn path(&self, node: NodeId) -> Option<Path> {
        self.paths.get(&node).copied()
    }

    /// The node that datagrams on `path` are from.
    pub fn datagram_sender(&mut self, path: Path, endpoint: &Endpoint) -> Option<NodeId> {
        if let Some(&node) = self.nodes.get(&path.remote) {
            return Some(node);
        }
        self.prune(endpoint);
        loop {
            self.last_given = self.last_given % NodeId::MAX.get() + 1;
            let node = NodeId::new(self.last_given)?;
            if node != endpoint.node() && !self.paths.contains_key(&node) {
                self.add(node, path);
                return Some(node);
            }
        }
    }

    /// Whether to take a datagram from `node`.
    #[inline]
    pub fn admit_datagram(&mut self, node: NodeId, datagram: &[u8], endpoint: &Endpoint) -> bool {
        if self.audience == Audience::FirstSender
            && let Ok(packet) = Packet::parse(datagram)
        {
            self.choose_if_sending(node, &packet, endpoint);
        }
        !self.excludes(node)
    }

    /// Whether to take an Ethernet frame. If so, its sender is answered on `path` from now on.
    pub fn admit_frame(&mut self, frame: &[u8], path: Option<Path>, endpoint: &Endpoint) -> bool {
        let (node, packet) = match Frame::parse(frame) {
            Ok(Frame { body: Body::Advert { .. }, source, .. }) => (source.node(), None),
            Ok(Frame {
                body: Body::Raw { source: node, via_gateway, packet, .. },
                source,
                destination,
            }) if destination == MacAddress::of(endpoint.node()) => {
                (if via_gateway { node } else { source.node() }, Some(packet))
            }
            // The endpoint counts what is wrong with it.
            _ => return true,
        };
        if let Some(packet) = packet {
            self.choose_if_sending(node, &packet, endpoint);
            // Another sender that was left with the same node ID.
            let namesake = self.audience == Audience::Only(node)
                && packet.header.opcode == Opcode::Open
                && path.map(|path| path.remote) != self.path(node).map(|path| path.remote);
            if self.excludes(node) || namesake {
                return false;
            }
        }
        if let Some(path) = path {
            self.prune(endpoint);
            self.paths.insert(node, path);
        }
        true
    }

    /// This comes before the endpoint sees the payload, so that no other node's is ever
    /// acknowledged.
    fn choose_if_sending(&mut self, node: NodeId, packet: &Packet<'_>, endpoint: &Endpoint) {
        if self.audience == Audience::FirstSender
            && packet.header.opcode == Opcode::Payload
            && endpoint.link_stats(LinkId::new(node, packet.header.vc)).is_some()
        {
            self.audience = Audience::Only(node);
        }
    }

    #[inline]
    fn excludes(&self, node: NodeId) -> bool {
        matches!(self.audience, Audience::Only(only) if only != node)
    }

    fn prune(&mut self, endpoint: &Endpoint) {
        if self.paths.len() >= MAX_PEERS {
            let linked: HashSet<_> = endpoint.links().map(|link| link.peer).collect();
            let kept =
                |node: &NodeId| linked.contains(node) || self.audience == Audience::Only(*node);
            self.paths.retain(|node, _| kept(node));
            self.nodes.retain(|_, node| kept(node));
        }
    }
}
