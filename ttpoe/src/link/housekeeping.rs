//! Idle closes and evictions, which end a connection and not the application's stream.
//!
//! The link takes payloads all through such a close. If it has any at the end, or the application
//! has called `close`, it resumes in the same slot over a new connection, and reports nothing.

use super::Link;
use super::close::{Close, Intent};
use super::scoreboard::Scoreboard;
use crate::context::Context;
use crate::pool::Packets;
use crate::trace::trace;
use crate::wire::CloseNotice;
use crate::{CloseReason, Inbound, Tally};

/// What some of a link's connections have carried.
#[derive(Debug, Clone, Copy)]
pub(super) struct Totals {
    pub acknowledged: Tally,
    pub received: Tally,
    pub retransmissions: u64,
}

impl Totals {
    pub const ZERO: Self =
        Self { acknowledged: Tally::ZERO, received: Tally::ZERO, retransmissions: 0 };
}

impl Link {
    /// What all of the link's connections have carried.
    pub(super) fn totals(&self) -> Totals {
        Totals {
            acknowledged: self.earlier.acknowledged.plus(self.sender.acknowledged),
            received: self.earlier.received.plus(self.receiver.received),
            retransmissions: self.earlier.retransmissions + self.sender.retransmissions(),
        }
    }

    /// Lower is better to evict: links with nothing to do, and then the least recently used.
    /// `None` if the link is already closing, or must not be closed.
    pub fn eviction_rank(&self) -> Option<u64> {
        let is_busy = !self.sender.is_drained() || self.has_unread() || self.handshake.is_opening();
        (matches!(self.close, Close::NotBegun) && !self.is_stranded_by_close())
            .then_some(u64::from(is_busy) << 63 | self.timers.last_active >> 1)
    }

    pub fn evict(&mut self, cx: &mut Context<impl Packets>) {
        cx.stats.links_evicted += 1;
        self.begin_close(CloseNotice::Evicted, cx);
    }

    /// Whether an evicted link can still be expected to give up its slot. Its own data may keep it
    /// for any time, so that counts against it once it `is_overdue`.
    pub fn is_leaving(&self, is_overdue: bool) -> bool {
        let has_data = self.has_unread() || !self.sender.is_drained();
        !(matches!(self.close, Close::NotBegun) || (is_overdue && has_data))
    }

    /// Takes back an eviction of which the peer has not heard.
    pub fn cancel_eviction(&mut self) {
        if matches!(self.close, Close::Draining(CloseNotice::Evicted)) {
            self.set_close(Close::NotBegun);
        }
    }

    /// Whether the sender of a CLOSE with this notice accepts no payload after that CLOSE's RxID.
    /// Otherwise a peer that always has a request under way could never be evicted.
    pub(super) fn is_handover(&self, notice: CloseNotice) -> bool {
        notice.is_housekeeping() && self.extensions().is_some_and(|agreed| agreed.handover)
    }

    /// Makes the payloads in flight unsent again, since the peer will never accept them.
    pub(super) fn withdraw_in_flight(&mut self) {
        self.scoreboard = Scoreboard::EMPTY;
        self.sender.withdraw();
    }

    /// Opens a new connection, if the last was closed in good order as idle or by eviction, and the
    /// application has not been told. Returns whether it did.
    pub fn resume_if_suspended(&mut self, cx: &mut Context<impl Packets>) -> bool {
        let Close::Ended(outcome) = self.close else { return false };
        let is_evicted = outcome.reason == CloseReason::Evicted;
        if !(is_evicted || outcome.reason == CloseReason::Idle)
            || outcome.inbound == Inbound::CutShort
        {
            return false;
        }
        trace!("{}: resumes", self.id());
        // To come back at once would evict another link at once, and so on without end.
        let backoff = if is_evicted && outcome.by_peer { cx.timeouts.initial_rto } else { 0 };
        let quiet_until = self.quiet_until(cx).max(cx.after(backoff));
        self.earlier = self.totals();
        self.begin_connection(self.route, self.vc, cx);
        // To the application it is one link, which has not closed.
        cx.stats.links_closed -= 1;
        self.open(quiet_until, cx);
        if self.intent == Intent::Finish {
            self.set_close(Close::Draining(CloseNotice::Finished));
        } else if is_evicted && !outcome.by_peer {
            // The slot is still needed.
            self.set_close(Close::Draining(CloseNotice::Evicted));
        }
        true
    }
}
