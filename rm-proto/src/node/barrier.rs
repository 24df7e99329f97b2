//! Waiting until this node and the others have each other's writes.
//!
//! The barrier is a frame in the node's stream. A beacon that shows it as held was sent after it,
//! so that beacon also says which of its sender's frames came before.

use super::Node;
use super::set::NodeSet;
use crate::wire::Beacon;
use crate::{NodeId, Storage};

#[derive(Debug, Clone, Copy)]
pub(super) enum Barrier {
    None,
    Wanted,
    Open { next: u64, confirmed: NodeSet },
}

impl Barrier {
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Open { .. })
    }
}

impl<S: Storage> Node<S> {
    #[inline]
    pub(super) fn open_barrier(&mut self) {
        if matches!(self.barrier, Barrier::Wanted) && self.is_synced() && self.has_room(0, 1) {
            // With nobody to wait for, there is no need to claim the node's regions.
            if self.base.is_some() || !self.peers.sets.live.is_empty() {
                self.begin();
                self.log.grow(0);
                self.note_queued();
            }
            self.barrier = Barrier::Open { next: self.log.queued, confirmed: NodeSet::default() };
        }
    }

    pub(super) fn hear_confirmation(&mut self, from: NodeId, beacon: &Beacon<'_>) {
        let Barrier::Open { next, confirmed } = &mut self.barrier else { return };
        let ours = self.peers[self.config.id].stream.position;
        let is_confirmed = beacon.holdings.iter().any(|holding| {
            let theirs = holding.position();
            holding.node() == self.config.id
                && holding.is_whole()
                && theirs.shares_stream(ours)
                && theirs.next >= *next
        });
        if is_confirmed && !confirmed.set(from, true) {
            self.peers[from].awaited = beacon.queued;
        }
        // Its next boot starts another stream.
        self.peers[from].awaited = self.peers[from].awaited.min(beacon.queued);
    }

    pub(super) fn take_passed_barrier(&mut self) -> bool {
        let Barrier::Open { confirmed, .. } = self.barrier else { return false };
        let sets = &self.peers.sets;
        let has_arrived = |node| self.peers[node].stream.position.next >= self.peers[node].awaited;
        let has_passed = (sets.live - sets.ignored - confirmed).is_empty()
            && sets.unsettled.is_empty()
            && self.is_synced()
            && (sets.live & sets.writers).iter().all(has_arrived);
        if has_passed {
            self.barrier = Barrier::None;
        }
        has_passed
    }
}
