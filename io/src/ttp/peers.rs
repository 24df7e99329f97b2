//! Which node is at which address, and which streams it has.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::Duration;

use ttpoe::{LinkId, NodeId};

use crate::driver::Key;
use crate::net::Path;

/// Once there are this many more peers than after the last pruning, those with no stream are
/// forgotten. They are known only so that their frames can be answered.
const SPARE_PEERS: usize = 4096;

#[derive(Debug, Default)]
pub(super) struct Record {
    pub path: Option<Path>,
    /// By virtual channel. A stream that has ended is not here.
    pub streams: [Option<Key>; 3],
    pub heard_at: Option<Duration>,
}

impl Record {
    pub fn has_streams(&self) -> bool {
        self.streams.iter().any(Option::is_some)
    }

    /// Answers on `path` from now on, unless the node has streams from or to another address. Returns
    /// whether it does.
    pub fn follow(&mut self, path: Option<Path>) -> bool {
        let is_same = path.zip(self.path).map_or(path == self.path, |(new, old)| {
            new.remote == old.remote && old.local.is_none_or(|_| new.local == old.local)
        });
        let may_follow = is_same || !self.has_streams();
        if may_follow {
            self.path = path;
        }
        may_follow
    }
}

#[derive(Debug, Default)]
pub(super) struct Peers {
    records: HashMap<NodeId, Record>,
    /// Bare datagrams name no nodes, so each new address is given the next ID.
    nodes: HashMap<SocketAddr, NodeId>,
    last_given: u32,
    kept: usize,
}

impl Peers {
    pub fn get(&self, node: NodeId) -> Option<&Record> {
        self.records.get(&node)
    }

    pub fn record(&mut self, node: NodeId) -> &mut Record {
        self.records.entry(node).or_default()
    }

    pub fn stream(&self, link: LinkId) -> Option<Key> {
        self.get(link.peer)?.streams[link.vc as usize]
    }

    pub fn set_stream(&mut self, link: LinkId, key: Option<Key>) {
        self.record(link.peer).streams[link.vc as usize] = key;
    }

    /// The node that stands for a UDP address.
    pub fn node_at(&mut self, address: SocketAddr) -> NodeId {
        *self.nodes.entry(address).or_insert_with(|| {
            loop {
                self.last_given = self.last_given % NodeId::MAX.get() + 1;
                let node = NodeId::new(self.last_given).expect("it is at most the greatest");
                if !self.records.contains_key(&node) {
                    break node;
                }
            }
        })
    }

    /// Call it only when every answer has been sent.
    pub fn prune(&mut self) {
        if self.records.len() >= self.kept + SPARE_PEERS {
            self.records.retain(|_, record| record.has_streams());
            self.nodes.retain(|_, node| self.records.contains_key(node));
            self.kept = self.records.len();
        }
    }
}
