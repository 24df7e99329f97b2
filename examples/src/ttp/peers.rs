use std::collections::{HashMap, HashSet};
use std::net::SocketAddr;

use ttpoe::wire::{Body, Frame};
use ttpoe::{Endpoint, NodeId};

use crate::net::Path;

/// Past this many, peers that have no link are forgotten.
const MAX_PEERS: usize = 4096;

/// Which node is at which UDP address.
#[derive(Debug, Default)]
pub(super) struct Peers {
    paths: HashMap<NodeId, Path>,
    /// Bare datagrams name no nodes, so each new address is given the next ID.
    nodes: HashMap<SocketAddr, NodeId>,
    last_given: u32,
    /// The one node that is listened to, if there is such a limit.
    only: Option<NodeId>,
}

impl Peers {
    pub fn add(&mut self, node: NodeId, path: Path) {
        self.paths.insert(node, path);
        self.nodes.insert(path.remote, node);
    }

    pub fn restrict_to(&mut self, node: NodeId) {
        self.only = Some(node);
    }

    pub fn path(&self, node: NodeId) -> Option<Path> {
        self.paths.get(&node).copied()
    }

    /// The node that datagrams on `path` are from, unless they are to be ignored.
    pub fn datagram_sender(&mut self, path: Path, endpoint: &Endpoint) -> Option<NodeId> {
        if let Some(&node) = self.nodes.get(&path.remote) {
            return self.only.is_none_or(|only| only == node).then_some(node);
        }
        if self.only.is_some() {
            return None;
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

    /// Learns where an Ethernet frame's sender is. Returns false if the frame is to be ignored.
    pub fn admit_frame(&mut self, frame: &[u8], path: Option<Path>, endpoint: &Endpoint) -> bool {
        // The endpoint counts what is wrong with it.
        let Ok(frame) = Frame::parse(frame) else { return true };
        let node = match frame.body {
            Body::Raw { via_gateway: true, source, .. } => source,
            _ => frame.source.node(),
        };
        if frame.body.packet().is_some() && self.only.is_some_and(|only| only != node) {
            return false;
        }
        if let Some(path) = path {
            self.prune(endpoint);
            self.paths.insert(node, path);
        }
        true
    }

    fn prune(&mut self, endpoint: &Endpoint) {
        if self.paths.len() >= MAX_PEERS {
            let kept: HashSet<_> =
                endpoint.links().map(|link| link.peer).chain(self.only).collect();
            self.paths.retain(|node, _| kept.contains(node));
            self.nodes.retain(|_, node| kept.contains(node));
        }
    }
}
