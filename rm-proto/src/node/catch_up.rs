//! Copying memory from a donor, while writes go on.
//!
//! The asker sends hashes of 64 blocks at a time, and is sent those that differ. Shared blocks are
//! merged, so they can come from anyone whose holdings, asked for first, cover the debts. An owned
//! block replaces the old one, so it comes from its owner, in order with the owner's frames, or
//! from a holder once the owner is gone.
//!
//! Blocks are read at different times, so they can show part of a write. Memory is whole again once
//! the frames that they may have shown have been applied. The donor's holdings, asked for last, say
//! which those are. If it cannot say, the writers' next beacons do.

use heapless::Vec;

use super::Node;
use super::link::Phase;
use super::peers::Peers;
use super::set::NodeSet;
use crate::time::{Nanos, after};
use crate::wire::{Block, Holding, HoldingState, Holdings, Query, Scope};
use crate::{NodeId, Storage};

const BATCH: usize = u64::BITS as usize;

/// A copy of shared memory takes the first three in turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// The donor's holdings say which debts its memory pays.
    Opening,
    Shared,
    /// They now say which frames its memory may have shown.
    Closing,
    Owned(NodeId),
}

impl Stage {
    fn scope(self) -> Scope {
        match self {
            Self::Opening | Self::Closing => Scope::Holdings,
            Self::Shared => Scope::Shared,
            Self::Owned(owner) => Scope::Owned(owner),
        }
    }
}

#[derive(Debug, Clone, Copy)]
struct Copying {
    stage: Stage,
    start: u32,
    /// The blocks of this batch that are not yet done.
    wanted: u64,
    /// When to ask again, or `None` if that is due.
    retry_at: Option<Nanos>,
    tries: u32,
    give_up_at: Nanos,
    /// The writers of the shared words that have changed.
    merged: NodeSet,
}

#[derive(Debug)]
pub(super) struct CatchUp {
    copying: Option<Copying>,
    /// Or the last.
    donor: NodeId,
    token: u32,
    merged_at: Nanos,
    /// Whether the donor may be the only one to hold what is being copied.
    is_for_strays: bool,
}

impl CatchUp {
    pub fn new(first_token: u32) -> Self {
        Self {
            copying: None,
            donor: NodeId(u8::MAX),
            token: first_token,
            merged_at: 0,
            is_for_strays: false,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.copying.is_none()
    }

    pub fn is_copying_from(&self, donor: NodeId) -> bool {
        self.copying.is_some() && self.donor == donor
    }

    /// A copy that has changed nothing does not count, or a node that keeps copying from a peer that
    /// lacks something would never be compared with.
    pub fn tears_shared(&self) -> bool {
        self.copying.is_some_and(|copying| !copying.merged.is_empty())
    }

    #[inline]
    pub fn is_due(&self) -> bool {
        self.copying.is_some_and(|copying| copying.retry_at.is_none())
    }

    pub fn timeout(&self) -> Option<Nanos> {
        self.copying?.retry_at
    }

    pub fn time_out(&mut self, now: Nanos) {
        if let Some(copying) = &mut self.copying {
            copying.retry_at.take_if(|time| *time <= now);
        }
    }

    fn answered(&self, donor: NodeId, token: u32) -> Option<Copying> {
        self.copying.filter(|_| (donor, token) == (self.donor, self.token))
    }
}

/// The donors take turns, so that one that never answers blocks no other.
fn choose<S: Storage>(peers: &Peers<S>, last: NodeId) -> Option<(NodeId, Stage)> {
    let sets = &peers.sets;
    let from_holder = sets.offered.iter().find_map(|node| {
        let (holder, theirs) = peers.ripe_offer(node)?;
        let is_shared_paid =
            theirs == peers[node].stream.position && !sets.shared_debts.contains(node);
        Some((holder, if is_shared_paid { Stage::Owned(node) } else { Stage::Opening }))
    });
    from_holder.or_else(|| {
        let shared = sets.shared_debts & sets.writers | sets.differing;
        let donor = (shared | sets.owned_debts & sets.writers).iter_after(last).next()?;
        Some((donor, if shared.contains(donor) { Stage::Opening } else { Stage::Owned(donor) }))
    })
}

impl<S: Storage> Node<S> {
    /// Starts a copy, if one is needed and none is under way.
    pub(super) fn plan_copy(&mut self) {
        if self.catch_up.is_idle()
            && self.link.phase >= Phase::Known
            && let Some((donor, stage)) = choose(&self.peers, self.catch_up.donor)
        {
            self.catch_up.donor = donor;
            self.peers.sets.covered = Default::default();
            match stage {
                Stage::Owned(owner) => self.peers.sets.covered.insert(owner),
                _ => self.catch_up.is_for_strays = self.peers.sets.differing.set(donor, false),
            }
            self.start_batch(stage, 0);
        }
    }

    /// Gives up on a donor that no longer answers, and on hearing more of writers that are gone.
    pub(super) fn check_donor(&mut self) {
        if after(self.catch_up.merged_at, self.config.silent_after) <= self.now {
            self.peers.sets.hazy = self.peers.sets.hazy & self.peers.sets.writers;
        }
        self.peers.shunned_until.take_if(|time| *time <= self.now);
        let is_live = self.peers.sets.live.contains(self.catch_up.donor);
        if self.catch_up.copying.is_some_and(|copying| !is_live || copying.give_up_at <= self.now) {
            self.peers.withdraw_offers(self.now, self.catch_up.donor, &self.config);
            self.peers.shunned.insert(self.catch_up.donor);
            self.peers.shunned_until = Some(after(self.now, self.config.silent_after / 2));
            if let Some(copying) =
                self.catch_up.copying.filter(|_| self.catch_up.is_for_strays && !is_live)
            {
                copying.merged.iter().for_each(|writer| self.peers.news.lost.insert(writer));
            }
            self.abandon_copy();
        }
    }

    fn abandon_copy(&mut self) {
        let donor = self.catch_up.donor;
        if self.catch_up.tears_shared() {
            self.peers.note_strays();
        }
        let abandoned = self.catch_up.copying.take();
        if self.catch_up.is_for_strays
            && abandoned.is_some_and(|copying| !matches!(copying.stage, Stage::Owned(_)))
        {
            self.peers.note_differing(donor);
        }
    }

    fn start_batch(&mut self, stage: Stage, start: u32) {
        let count = self.mirror.batch(stage.scope(), start).count();
        match stage {
            Stage::Shared if count == 0 => return self.start_batch(Stage::Closing, 0),
            Stage::Owned(_) if count == 0 => return self.finish_copy(stage),
            _ => {}
        }
        self.catch_up.token = self.catch_up.token.wrapping_add(1);
        self.catch_up.copying = Some(Copying {
            stage,
            start,
            wanted: ((1_u128 << count) - 1) as u64,
            retry_at: None,
            tries: 0,
            give_up_at: after(self.now, self.config.silent_after),
            merged: self.catch_up.copying.map(|copying| copying.merged).unwrap_or_default(),
        });
    }

    fn finish_copy(&mut self, stage: Stage) {
        let sets = &mut self.peers.sets;
        let debts =
            if stage == Stage::Closing { &mut sets.shared_debts } else { &mut sets.owned_debts };
        *debts = *debts - sets.covered;
        self.peers.shunned = NodeSet::default();
        self.peers.close_offers();
        self.catch_up.copying = None;
        self.plan_copy();
    }

    pub(super) fn next_query<'a>(
        &mut self,
        hashes: &'a mut Vec<[u8; 8], BATCH>,
    ) -> Option<Query<'a>> {
        let CatchUp { donor, token, copying, .. } = &mut self.catch_up;
        let copying = copying.as_mut()?;
        copying.tries = copying.tries.saturating_add(1);
        let wait = self.config.repair_interval.saturating_mul(copying.tries.into());
        copying.retry_at = Some(after(self.now, wait.min(self.config.beacon_interval)));
        let Copying { stage, start, wanted, .. } = *copying;
        let blocks = self.mirror.batch(stage.scope(), start).filter(|(bit, _)| wanted & bit != 0);
        hashes.extend(blocks.map(|(_, block)| self.mirror.hash(&block, *token)));
        Some(Query { to: *donor, token: *token, scope: stage.scope(), start, wanted, hashes })
    }

    pub(super) fn hear_holdings(&mut self, donor: NodeId, answer: Holdings<'_>) {
        let Some(Copying { stage: stage @ (Stage::Opening | Stage::Closing), start, .. }) =
            self.catch_up.answered(donor, answer.token)
        else {
            return;
        };
        for &holding in answer.holdings {
            if self.peers.has_room_for(holding.node()) {
                self.peers.hear_offer(donor, holding);
                self.weigh(donor, holding, stage);
            }
        }
        match answer.holdings.last().map(|last| u32::from(last.node().0) + 1) {
            Some(next) if answer.holdings.len() >= Holding::MAX && next > start => {
                self.start_batch(stage, next)
            }
            _ if stage == Stage::Opening => self.start_batch(Stage::Shared, 0),
            _ => self.finish_copy(stage),
        }
    }

    fn weigh(&mut self, donor: NodeId, holding: Holding, stage: Stage) {
        let (peers, node, theirs) = (&mut self.peers, holding.node(), holding.position());
        if stage == Stage::Opening
            && peers.ripe_offer(node).is_some_and(|(_, best)| best == theirs)
            && holding.is_whole()
        {
            peers.accept(node, theirs);
        }
        if !theirs.shares_stream(peers[node].stream.position) {
            return;
        }
        if stage == Stage::Opening {
            let may_vouch = node == donor
                || !peers.sets.smaller.contains(donor)
                || !peers.sets.writers.contains(node);
            let covers =
                may_vouch && holding.is_whole() && theirs.next >= peers[node].stream.jumped_to;
            peers.sets.covered.set(node, covers);
        } else if holding.state() == HoldingState::Exact && peers.sets.hazy.set(node, false) {
            // Otherwise, anything more that it holds has been offered.
            if peers.sets.writers.contains(node) {
                peers.expect(node, theirs.next);
            }
        }
    }

    /// Takes a writer's beacon, which covers all that was copied if it was sent afterwards.
    pub(super) fn clear_haze(&mut self, writer: NodeId, queued: u64) {
        let is_later = after(self.catch_up.merged_at, self.config.repair_interval) < self.now;
        if is_later && self.peers.sets.hazy.set(writer, false) {
            self.peers.expect(writer, queued);
        }
    }

    pub(super) fn hear_block(&mut self, donor: NodeId, block: Block<'_>) {
        let Some(mut copying) = self.catch_up.answered(donor, block.token) else { return };
        match copying.stage {
            Stage::Opening | Stage::Closing => return,
            Stage::Owned(owner) if !self.may_replace(owner, donor, block.holding) => {
                self.peers.withdraw_offers(self.now, donor, &self.config);
                return self.abandon_copy();
            }
            _ => {}
        }
        let Copying { stage, start, wanted, .. } = copying;
        let found = self.mirror.batch(stage.scope(), start).nth(block.index.into());
        copying.wanted &= !block.same;
        if let Some((bit, span)) = found.filter(|(bit, _)| copying.wanted & bit != 0) {
            let (mut writers, sets) = (self.mirror.merge(&span, block.bytes), &mut self.peers.sets);
            copying.merged = copying.merged | writers;
            if self.base.is_some() {
                writers.remove(self.config.id);
            }
            if !writers.is_empty() {
                (sets.hazy, self.catch_up.merged_at) = (sets.hazy | writers, self.now);
            }
            self.stats.blocks_copied += 1;
            copying.wanted &= !bit;
        }
        if copying.wanted != wanted {
            copying.give_up_at = after(self.now, self.config.silent_after);
            copying.retry_at =
                (!block.is_last).then(|| after(self.now, self.config.repair_interval));
            copying.tries = 0;
        }
        self.catch_up.copying = Some(copying);
        if copying.wanted == 0 {
            let end = self
                .mirror
                .batch(stage.scope(), start)
                .last()
                .map_or(0, |(_, last)| last.bytes.end);
            self.start_batch(stage, end as u32);
        }
    }

    /// Whether a donor's owned block is right once the stream is followed on from here.
    fn may_replace(&mut self, owner: NodeId, donor: NodeId, holding: Holding) -> bool {
        let (ours, theirs) = (self.peers[owner].stream.position, holding.position());
        if !self.peers.sets.covered.contains(owner)
            || !holding.is_whole()
            || !theirs.shares_stream(ours)
        {
            return false;
        }
        if !self.peers.sets.writers.contains(owner) {
            return theirs == ours;
        }
        self.peers.expect(owner, theirs.next);
        donor == owner
    }
}
