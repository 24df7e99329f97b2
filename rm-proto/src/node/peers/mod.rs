//! What the node knows of each ID, its own included.
//!
//! Flags are kept as sets of IDs, so that a question about all 256 costs no more than one about
//! one.

mod legacy;
mod presence;
mod stream;

use core::ops::{Index, IndexMut};

pub(super) use presence::Caller;
use presence::Presence;
pub(super) use stream::Arrival;
use stream::Stream;

use super::donor::Job;
use super::set::NodeSet;
use super::{Config, Output};
use crate::time::Nanos;
use crate::wire::Position;
use crate::{NodeId, Storage};

/// Room for what is known of one node, for [`Node::with_storage`](super::Node::with_storage).
#[derive(Debug, Clone, Copy)]
pub struct PeerSlot {
    pub(super) presence: Presence,
    pub(super) stream: Stream,
    /// The stream's share of the digest.
    digest: u64,
    /// The best that a holder has offered of a stream whose writer is gone.
    pub(super) offer: Option<(NodeId, Position)>,
    /// When to stop waiting for a better.
    overdue_at: Nanos,
    pub(super) job: Job,
    /// The frames that a barrier waits for.
    pub(super) awaited: u64,
}

impl PeerSlot {
    /// For filling a static array.
    pub const EMPTY: Self = Self {
        presence: Presence::NONE,
        stream: Stream::at(Position::START),
        digest: 0,
        offer: None,
        overdue_at: 0,
        job: Job::NONE,
        awaited: 0,
    };
}

impl Default for PeerSlot {
    fn default() -> Self {
        Self::EMPTY
    }
}

#[derive(Debug, Default)]
pub(super) struct Sets {
    pub owners: NodeSet,
    /// Heard lately. This node is not among them.
    pub live: NodeSet,
    /// Live, but with other regions.
    pub ignored: NodeSet,
    /// With less memory, so that a live writer is a better source of its own writes.
    pub smaller: NodeSet,
    /// Live and writing, so that what is missed can be asked of them. This node may be one.
    pub writers: NodeSet,
    /// Not writers, and there is some of their writing here.
    pub legacies: NodeSet,
    /// Fell silent, or lost their donor, too lately to give up on.
    pub unsettled: NodeSet,
    pub offered: NodeSet,
    /// Frames of theirs were skipped, so shared memory must be copied.
    pub shared_debts: NodeSet,
    /// The same for their regions.
    pub owned_debts: NodeSet,
    /// What was copied shows frames of theirs that have yet to arrive.
    pub behind: NodeSet,
    /// Shared words of theirs were copied, and it is not yet known from which frames.
    pub hazy: NodeSet,
    /// Debts that the copy now under way will pay.
    pub covered: NodeSet,
    /// Their shared memory may hold writes that this node lacks, whoever made them.
    pub differing: NodeSet,
    pub gaps: NodeSet,
    /// Their gaps have not moved for too long.
    pub stalled: NodeSet,
    pub to_ask: NodeSet,
}

#[derive(Debug, Default)]
pub(super) struct News {
    silent: NodeSet,
    joined: NodeSet,
    duplicate: NodeSet,
    mismatch: NodeSet,
    told_mismatch: NodeSet,
    pub refused: NodeSet,
    missed: NodeSet,
    pub lost: NodeSet,
}

impl News {
    pub fn mismatch(&mut self, node: NodeId) {
        if !self.told_mismatch.set(node, true) {
            self.mismatch.insert(node);
        }
    }

    #[inline]
    pub fn poll(&mut self) -> Option<Output> {
        let presence = self.silent | self.joined | self.duplicate | self.mismatch;
        if (presence | self.refused | self.missed | self.lost).is_empty() {
            return None;
        }
        (self.silent.pop().map(Output::Silent))
            .or_else(|| self.joined.pop().map(Output::Joined))
            .or_else(|| self.duplicate.pop().map(Output::DuplicateId))
            .or_else(|| self.mismatch.pop().map(Output::Mismatch))
            .or_else(|| self.refused.pop().map(Output::Refused))
            .or_else(|| self.missed.pop().map(Output::Missed))
            .or_else(|| self.lost.pop().map(Output::Lost))
    }
}

pub(super) struct Peers<S: Storage> {
    slots: S::Slice<PeerSlot>,
    pub sets: Sets,
    pub news: News,
    /// Senders whose waiting events follow writes that are lost.
    pub discredited: NodeSet,
    digest: u64,
    /// Those whose positions have moved since it was last asked for.
    undigested: NodeSet,
    /// Holders that have not answered. For a while after each failure, others get the first chance.
    pub shunned: NodeSet,
    pub shunned_until: Option<Nanos>,
    /// Whether the node has been in sync, or found itself alone.
    pub has_joined: bool,
    /// As in a beacon.
    pub strays: u8,
}

impl<S: Storage> Peers<S> {
    pub fn new(slots: S::Slice<PeerSlot>, config: &Config<'_>) -> Self {
        let mut sets = Sets::default();
        config.regions.iter().for_each(|region| sets.owners.insert(region.owner));
        Self {
            slots,
            sets,
            news: News::default(),
            discredited: NodeSet::default(),
            digest: 0,
            undigested: NodeSet::default(),
            shunned: NodeSet::default(),
            shunned_until: None,
            has_joined: false,
            strays: 0,
        }
    }

    pub fn has_room_for(&self, node: NodeId) -> bool {
        usize::from(node.0) < self.slots.len()
    }

    /// Those whose writes may show in part.
    #[inline]
    pub fn torn(&self) -> NodeSet {
        self.sets.shared_debts | self.sets.owned_debts | self.sets.behind
    }

    #[inline]
    pub fn is_whole(&self) -> bool {
        (self.torn() | self.sets.offered | self.sets.hazy).is_empty()
    }

    pub fn note_strays(&mut self) {
        self.strays = self.strays.wrapping_add(1);
    }

    fn note_loss(&mut self, node: NodeId) {
        self.news.lost.insert(node);
        self.discredited.insert(node);
    }
}

impl<S: Storage> Index<NodeId> for Peers<S> {
    type Output = PeerSlot;

    #[inline]
    fn index(&self, node: NodeId) -> &PeerSlot {
        &self.slots[usize::from(node.0)]
    }
}

impl<S: Storage> IndexMut<NodeId> for Peers<S> {
    #[inline]
    fn index_mut(&mut self, node: NodeId) -> &mut PeerSlot {
        &mut self.slots[usize::from(node.0)]
    }
}
