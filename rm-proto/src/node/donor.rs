//! Answering other nodes' queries. Each asker has one job, and they take turns.

use heapless::Vec;

use super::Node;
use super::map::BLOCK;
use super::sending::Made;
use super::set::NodeSet;
use crate::wire::{Block, Body, Holding, Holdings, Query, Scope};
use crate::{NodeId, Storage};

#[derive(Debug, Clone, Copy)]
pub(super) struct Job {
    token: u32,
    scope: Scope,
    start: u32,
    same: u64,
    unsent: u64,
}

impl Job {
    pub const NONE: Self = Self { token: 0, scope: Scope::Holdings, start: 0, same: 0, unsent: 0 };
}

#[derive(Debug, Default)]
pub(super) struct Askers {
    pub waiting: NodeSet,
    last: NodeId,
}

impl<S: Storage> Node<S> {
    pub(super) fn hear_query(&mut self, asker: NodeId, query: Query<'_>) {
        let Query { token, scope, start, wanted, hashes, .. } = query;
        let is_known =
            if let Scope::Owned(owner) = scope { self.peers.has_room_for(owner) } else { true };
        if !is_known || !start.is_multiple_of(8) && scope != Scope::Holdings {
            self.stats.malformed += 1;
            return;
        }
        let blocks = self.mirror.batch(scope, start).filter(|(bit, _)| wanted & bit != 0);
        let differing = blocks
            .zip(hashes)
            .filter(|((_, block), hash)| self.mirror.hash(block, token) != **hash);
        let unsent = differing.map(|((bit, _), _)| bit).sum::<u64>();
        self.peers[asker].job = Job { token, scope, start, same: wanted & !unsent, unsent };
        self.askers.waiting.insert(asker);
    }

    pub(super) fn answer(&mut self) -> Option<Made> {
        let to = self.askers.waiting.iter_after(self.askers.last).next()?;
        let job = &mut self.peers[to].job;
        let Job { token, scope, start, same, unsent } = *job;
        job.unsent &= unsent.wrapping_sub(1);
        let is_last = job.unsent == 0;
        self.askers.waiting.set(to, !is_last);
        self.askers.last = to;

        let subject = match scope {
            Scope::Holdings => {
                let nodes = (self.peers.sets.writers | self.peers.sets.legacies).iter();
                let nodes = nodes.filter(|node| u32::from(node.0) >= start).take(Holding::MAX);
                let holdings: Vec<_, { Holding::MAX }> =
                    nodes.map(|node| self.peers.holding(node)).collect();
                return Some(self.voice.say(Body::Holdings(Holdings {
                    to,
                    token,
                    holdings: &holdings,
                })));
            }
            Scope::Shared => self.config.id,
            Scope::Owned(owner) => owner,
        };
        let (room, index) = (&mut [0; BLOCK], unsent.trailing_zeros() as u8);
        let found = self.mirror.batch(scope, start).nth(index.into());
        let bytes = found.map_or(&[][..], |(_, block)| self.mirror.block(&block, room));
        let holding = self.peers.holding(subject);
        Some(self.voice.say(Body::Block(Block {
            to,
            token,
            same,
            index: index % 64,
            is_last,
            holding,
            bytes,
        })))
    }
}
