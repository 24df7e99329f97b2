//! This node's position in a peer's stream of data frames.

use core::ops::Range;

use crate::node::reorder::{Chain, Pool};
use crate::time::{Nanos, after};
use crate::trace::trace;
use crate::wire::{Data, Version};
use crate::{BootId, NodeId, Storage};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(in crate::node) enum StreamState {
    /// No writer is heard.
    Ended,
    /// The writer is heard, but the memory lacks what its stream starts from.
    Unjoined,
    /// Frames are applied in order, and lost ones are asked for.
    Following,
    /// The next frame has left the writer's log, or NACKs for it get no answer.
    Stalled,
}

#[derive(Debug, Clone, Copy)]
pub(in crate::node) struct Stream {
    pub state: StreamState,
    pub boot: BootId,
    /// From the writer's last beacon, like `oldest`.
    pub epoch: u32,
    pub oldest: u64,
    /// The next frame to apply. It never goes back, so no event comes twice.
    pub next: u64,
    /// The end of the last transaction that was applied. It is `next`, unless one is half done.
    pub committed: u64,
    /// The frames before this are known to exist.
    pub known: u64,
    /// One past the newest frame that has arrived while the stream could not be followed.
    pub arrived: u64,
    /// The frames from `next` on that have all arrived, and how many of them end a transaction or
    /// come before one that does.
    pub ready: Chain,
    pub complete: u32,
    /// The frames after a missing one.
    pub early: Chain,
    /// What was last acknowledged, and how often the writer wants that done.
    pub acked: u64,
    pub ack_every: u16,
    /// The frame that has been missing, and since when.
    missing: Option<(u64, Nanos)>,
    /// The end of the frames that are being caught up with, and since when.
    backlog: Option<(u64, Nanos)>,
}

impl Stream {
    pub const fn new(boot: BootId, state: StreamState) -> Self {
        Self {
            state,
            boot,
            epoch: 0,
            oldest: 0,
            next: 0,
            committed: 0,
            known: 0,
            arrived: 0,
            ready: Chain::EMPTY,
            complete: 0,
            early: Chain::EMPTY,
            acked: 0,
            ack_every: 1,
            missing: None,
            backlog: None,
        }
    }

    pub fn is_live(&self) -> bool {
        self.state != StreamState::Ended
    }

    /// All that the writer is known to have sent.
    pub fn advertised(&self) -> Version {
        Version { boot: self.boot, epoch: self.epoch, next: self.known }
    }

    /// The first frame that has not arrived.
    #[inline]
    pub fn received(&self) -> u64 {
        self.next.saturating_add(self.ready.len.into())
    }

    /// Frames that wait for the rest of their transaction are acknowledged, or it could never be
    /// longer than the window. Frames that wait for the application are not. A stream that cannot be
    /// followed reports what arrives, so that the writer does not outrun this node's wire.
    #[inline]
    pub fn acknowledgeable(&self) -> u64 {
        match self.state {
            StreamState::Following if self.complete > 0 => self.next,
            StreamState::Following => self.received(),
            _ => self.arrived,
        }
    }

    /// `writer` is only for the trace.
    pub fn enter(&mut self, state: StreamState, writer: NodeId) {
        if self.state == state {
            return;
        }
        trace!("the stream of node {}: {:?} to {:?}", writer.0, self.state, state);
        self.state = state;
        if state == StreamState::Following {
            // What was reported meanwhile was no acknowledgement.
            self.acked = self.acked.min(self.next);
        }
    }

    /// Whether there are missing frames that the writer can replay.
    pub fn has_gap(&self) -> bool {
        matches!(self.state, StreamState::Following | StreamState::Stalled)
            && (self.oldest..self.known).contains(&self.received())
    }

    /// The missing frames that there is room for, and that are within one of the writer's windows,
    /// which paces the replays.
    pub fn gaps<'a, S: Storage>(
        &'a self,
        pool: &'a Pool<S>,
        reach: u64,
    ) -> impl Iterator<Item = Range<u64>> {
        let mut start = self.received();
        let window = 2 * u64::from(self.ack_every.max(1));
        let end = self.known.min(self.acknowledgeable().saturating_add(window.min(reach)));
        let held = pool.frames(&self.early).map(|held| held.number);
        let held = held.take_while(move |&number| number < end);
        held.chain([end]).filter_map(move |number| {
            let gap = start..number;
            start = number.saturating_add(1);
            (!gap.is_empty()).then_some(gap)
        })
    }

    /// Whether the same frame has been missing for `limit`, while there was room for it.
    pub fn is_overdue(&mut self, now: Nanos, limit: Nanos, has_room: bool) -> bool {
        let wanted = (has_room && self.received() < self.known).then(|| self.received());
        self.missing.take_if(|missing| Some(missing.0) != wanted);
        wanted.is_some_and(|frame| after(self.missing.get_or_insert((frame, now)).1, limit) <= now)
    }

    /// Whether frames that were known to exist `limit` ago are still missing.
    pub fn is_late(&mut self, now: Nanos, limit: Nanos) -> bool {
        let received = self.received();
        self.backlog.take_if(|backlog| backlog.0 <= received);
        after(self.backlog.get_or_insert((self.known, now)).1, limit) <= now
    }

    /// Keeps a frame for later if there is room. Returns false if it is already here.
    pub fn hold<S: Storage>(&mut self, data: Data<'_>, pool: &mut Pool<S>, reach: u64) -> bool {
        if self.state == StreamState::Following || data.number == self.received() {
            if data.number - self.received() >= reach {
                return true;
            }
        } else if self.early.len > 0 && (pool.is_full() || self.early.len > pool.capacity() / 4) {
            // The stream will go on from where a donor is, so the latest frames are the useful ones.
            pool.free_front(&mut self.early);
        }
        pool.is_full() || pool.insert(&mut self.early, data)
    }

    /// Gives up the frames beyond its share of the pool.
    pub fn trim<S: Storage>(&mut self, pool: &mut Pool<S>, reach: u64) {
        if self.state == StreamState::Following {
            let end = self.received().saturating_add(reach);
            pool.free_from(&mut self.early, end);
        }
    }

    /// Moves the early frames that have become next to `ready`.
    pub fn promote<S: Storage>(&mut self, pool: &mut Pool<S>) {
        pool.free_before(&mut self.early, self.next.saturating_add(self.ready.len.into()));
        while let Some(held) = pool.front(&self.early).filter(|held| held.number == self.received())
        {
            if !held.continues {
                self.complete = self.ready.len + 1;
            }
            pool.move_front(&mut self.early, &mut self.ready);
        }
    }

    /// Goes on from a later frame, which starts a transaction.
    pub fn skip_to<S: Storage>(&mut self, next: u64, pool: &mut Pool<S>) {
        let before = self.ready.len;
        pool.free_before(&mut self.ready, next);
        self.complete = self.complete.saturating_sub(before - self.ready.len);
        self.next = next;
        self.committed = next;
        self.known = self.known.max(next);
        self.promote(pool);
    }

    pub fn release_frames<S: Storage>(&mut self, pool: &mut Pool<S>) {
        pool.free_all(&mut self.ready);
        pool.free_all(&mut self.early);
        self.complete = 0;
    }
}
