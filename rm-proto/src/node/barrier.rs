//! Barriers, which wait until this node and its peers have each other's writes.
//!
//! The node puts a token in its beacons. A peer answers with a receipt, which says how much of this
//! node's stream the peer holds. The peer sent that beacon after the barrier began, so the beacon
//! also says which of the peer's own frames came before the barrier.

use super::link::Phase;
use super::peers::Adjacency;
use super::set::NodeSet;
use super::{BarrierFailure, Node, Output};
use crate::time::{Nanos, after};
use crate::trace::trace;
use crate::wire::{Beacon, Receipt, Version};
use crate::{NodeId, Storage};

/// A barrier is reported as failed after this many times `silent_after`.
const TIMEOUT_FACTOR: u64 = 5;

#[derive(Debug, Clone, Copy)]
enum Stage {
    None,
    /// The node is catching up, which may change its own version.
    Wanted,
    /// Peers must come to hold `goal`, if the node has written.
    Open {
        goal: Option<Version>,
        confirmed: NodeSet,
    },
}

#[derive(Debug)]
pub(super) struct Barrier {
    stage: Stage,
    last_token: u16,
    /// When to report that it has not passed. It is set at the first tick.
    deadline: Option<Nanos>,
    failure: Report,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Report {
    NotDue,
    Due,
    Made,
}

impl Barrier {
    pub const EMPTY: Self =
        Self { stage: Stage::None, last_token: 0, deadline: None, failure: Report::NotDue };

    pub fn request(&mut self) {
        *self = Self { stage: Stage::Wanted, last_token: self.last_token, ..Self::EMPTY };
    }

    #[inline]
    pub fn is_wanted(&self) -> bool {
        matches!(self.stage, Stage::Wanted)
    }

    /// The token for this node's beacons, or 0 if no barrier is open.
    pub fn token(&self) -> u16 {
        if let Stage::Open { .. } = self.stage { self.last_token } else { 0 }
    }

    pub fn forget(&mut self, peer: NodeId) {
        if let Stage::Open { confirmed, .. } = &mut self.stage {
            confirmed.remove(peer);
        }
    }

    pub fn tick(&mut self, now: Nanos, timeout: Nanos) {
        if !matches!(self.stage, Stage::None) && self.failure == Report::NotDue {
            let deadline =
                *self.deadline.get_or_insert(after(now, timeout.saturating_mul(TIMEOUT_FACTOR)));
            if deadline <= now {
                self.failure = Report::Due;
            }
        }
    }
}

impl<S: Storage> Node<S> {
    fn own_version(&self) -> Option<Version> {
        self.peers[self.config.id].replica.whole.head.filter(|_| self.is_writing)
    }

    pub(super) fn open_barrier(&mut self) {
        if self.is_synced() {
            self.barrier.stage =
                Stage::Open { goal: self.own_version(), confirmed: NodeSet::default() };
            self.barrier.last_token = self.barrier.last_token.wrapping_add(1).max(1);
            trace!("barrier {} opens", self.barrier.last_token);
            self.beacons.is_due = true;
        }
    }

    /// Queues a receipt. Only the first receipt that confirms a barrier triggers an extra beacon.
    /// Otherwise two nodes with open barriers would keep all nodes sending beacons.
    pub(super) fn answer_barrier(&mut self, peer: NodeId) {
        self.beacons.queue_receipt(peer);
        let held = self.receipt_for(peer).next();
        if self.peers[peer].receipt_goal.take_if(|goal| *goal <= held).is_some() {
            self.beacons.expedite_receipt(self.now, peer, &self.config);
        }
    }

    /// The answer to a peer's barrier.
    pub(super) fn receipt_for(&self, peer: NodeId) -> Receipt {
        let slot = &self.peers[peer];
        let head = slot.replica.head_of(slot.presence.boot);
        let next = head.filter(|head| head.epoch >= slot.stream.epoch).map_or(0, |head| head.next);
        Receipt::new(peer, slot.advertised.map_or(0, |advertised| advertised.barrier), next)
    }

    pub(super) fn on_receipts(&mut self, from: NodeId, beacon: &Beacon<'_>) {
        let Stage::Open { goal, confirmed } = &mut self.barrier.stage else { return };
        let is_confirmed = beacon.receipts.iter().any(|receipt| {
            receipt.node() == self.config.id
                && receipt.token() == self.barrier.last_token
                && goal.is_none_or(|goal| receipt.next() >= goal.next)
        });
        if is_confirmed && !confirmed.set(from, true) {
            self.peers[from].awaited = beacon.stream.map_or(0, |stream| stream.queued);
        }
    }

    #[inline]
    pub(super) fn poll_barrier(&mut self) -> Option<Output> {
        if let Stage::None = self.barrier.stage { None } else { self.evaluate_barrier() }
    }

    fn evaluate_barrier(&mut self) -> Option<Output> {
        let epoch = |version: Option<Version>| version.map(|version| version.epoch);
        if let Stage::Open { goal: goal @ Some(_), .. } = self.barrier.stage
            && epoch(goal) != epoch(self.own_version())
        {
            self.barrier.stage = Stage::Wanted;
        }
        match self.barrier_obstacle() {
            None => {
                trace!("barrier {} passes", self.barrier.last_token);
                self.barrier.stage = Stage::None;
                Some(Output::BarrierPassed)
            }
            Some(failure) if self.barrier.failure == Report::Due => {
                trace!("the barrier is overdue: {:?}", failure);
                self.barrier.failure = Report::Made;
                Some(Output::BarrierFailed(failure))
            }
            Some(_) => None,
        }
    }

    fn barrier_obstacle(&self) -> Option<BarrierFailure> {
        if self.link.phase < Phase::Listening {
            return Some(BarrierFailure::Disconnected);
        }
        if self.conflict_until.is_some() {
            return Some(BarrierFailure::Conflict);
        }
        let index = &self.peers.index;
        let adjacency = |peer: NodeId| self.peers[peer].presence.adjacency;
        if index.two_way.is_empty()
            && index.heard.iter().any(|peer| adjacency(peer) == Adjacency::OneWay)
        {
            return Some(BarrierFailure::Unheard);
        }
        let (Stage::Open { confirmed, .. }, true) = (self.barrier.stage, self.is_synced()) else {
            return Some(BarrierFailure::CatchingUp);
        };
        let is_awaited = |&peer: &NodeId| {
            let slot = &self.peers[peer];
            let held = slot.replica.head_of(slot.presence.boot).map_or(0, |head| head.next);
            match slot.presence.adjacency {
                Adjacency::Init { .. } => true,
                Adjacency::TwoWay => !confirmed.contains(peer) || held < slot.awaited,
                Adjacency::Down | Adjacency::OneWay | Adjacency::Ignored => false,
            }
        };
        let awaited = index.heard.iter().find(is_awaited).map(BarrierFailure::Unanswered);
        awaited.or_else(|| (!self.has_examined_all()).then_some(BarrierFailure::CatchingUp))
    }
}
