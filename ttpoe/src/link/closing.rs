//! Ending a link, in agreement with the peer or without it.

use super::control::Owed;
use super::holes::Holes;
use super::{Link, PLAUSIBLE_LEAD};
use crate::context::Context;
use crate::pool::Packets;
use crate::time::Nanos;
use crate::wire::{CloseNotice, Header, PacketId};
use crate::{CloseReason, Closed, Dialect, Inbound, State};

#[derive(Debug, Clone, Hash)]
pub(super) struct Closing {
    /// Why this end wants to close. Its CLOSE waits until all its data is acknowledged.
    pub local: Option<CloseNotice>,
    pub remote: Option<PeersClose>,
    /// While our CLOSE is deferred, it waits for the peer's data up to this ID.
    peers_last: PacketId,
    /// Set when the link ends, and taken when the application is told.
    pub outcome: Option<Outcome>,
}

impl Closing {
    pub const NOT_BEGUN: Self =
        Self { local: None, remote: None, peers_last: PacketId(0), outcome: None };

    /// For CLOSE_ACK. The end of the application's stream must not pass for an idle close.
    pub fn reply_notice(&self) -> Option<CloseNotice> {
        self.local.filter(|&notice| notice == CloseNotice::Finished).or(self.remote?.notice)
    }
}

#[derive(Debug, Clone, Copy, Hash)]
pub(super) struct PeersClose {
    pub id: PacketId,
    pub notice: Option<CloseNotice>,
    /// Whether `id` follows the peer's last payload. The reference module's means nothing.
    marks_end: bool,
}

#[derive(Debug, Clone, Copy, Hash)]
pub(super) struct Outcome {
    reason: CloseReason,
    by_peer: bool,
    inbound: Inbound,
}

impl Link {
    #[inline]
    pub(super) fn is_closing(&self) -> bool {
        self.closing.local.is_some() || self.closing.remote.is_some()
    }

    #[inline]
    pub fn takes_data(&self) -> bool {
        self.is_live() && !self.is_closing()
    }

    /// Whether only the peer's remaining data keeps the link from closing.
    #[inline]
    pub(super) fn awaits_data_to_close(&self) -> bool {
        self.close_is_deferred || (self.state == State::CloseReceived && self.sender.is_drained())
    }

    /// Closes once everything queued is acknowledged.
    pub fn close(&mut self, notice: CloseNotice, cx: &mut Context<impl Packets>) {
        // The application's word replaces housekeeping's, as long as the peer has heard neither.
        if self.is_live() && self.state != State::CloseSent {
            self.closing.local = Some(notice);
            self.settle(cx);
        }
    }

    /// Lower is better to evict. `None` if the link is already on its way out.
    pub fn eviction_rank(&self) -> Option<(bool, Nanos)> {
        let busy = !self.sender.is_drained() || self.has_unread() || self.state == State::OpenSent;
        self.takes_data().then_some((busy, self.timers.last_active))
    }

    pub(super) fn advance_close(&mut self, cx: &mut Context<impl Packets>) {
        if !self.is_live() || !self.sender.is_drained() {
            return;
        }
        let expected = self.receiver.expected();
        if let Some(close) = self.closing.remote {
            if close.marks_end && close.id.since(expected) > 0 {
                return self.start_waiting(cx);
            }
            let complete = close.marks_end && close.id == expected;
            self.end(CloseReason::from_notice(close.notice), true, complete, cx);
            self.owed |= Owed::CLOSE_ACK;
        } else if self.close_is_deferred {
            if expected.since(self.closing.peers_last) > 0 {
                self.close_is_deferred = false;
                self.owed |= Owed::CLOSE;
            }
        } else if self.is_extended() && !self.handshake.confirmed {
            // A CLOSE that overtook our OPEN_ACK would be granted, and the peer would then open.
            self.ask();
        } else if matches!(self.state, State::Open | State::OpenReceived) {
            let carried_data = self.sender.sent.packets + self.receiver.received.packets > 0;
            if carried_data || matches!(self.dialect, Dialect::Extended | Dialect::Reference) {
                self.state = State::CloseSent;
                self.owed |= Owed::CLOSE;
            } else {
                // The specification forbids CLOSE on a link that carried no data.
                self.end(CloseReason::from_notice(self.closing.local), false, false, cx);
            }
        }
    }

    pub(super) fn on_close(
        &mut self,
        close: &Header,
        notice: Option<CloseNotice>,
        cx: &mut Context<impl Packets>,
    ) {
        let notice = notice.filter(|_| self.is_extended());
        let plausible = (0..PLAUSIBLE_LEAD).contains(&close.tx_id.since(self.receiver.expected()));
        let marks_end = match self.dialect {
            Dialect::Specification if !plausible => return cx.answer_stranger(self.route(), close),
            Dialect::Extended | Dialect::Specification => true,
            Dialect::Unknown => plausible,
            Dialect::Reference => false,
        };
        if marks_end {
            self.receiver.sight(close.tx_id);
            // A specification peer that has nothing of ours puts our "start ID" here, and might
            // take that to be the first payload's.
            if self.is_extended() || close.rx_id != self.sender.first {
                self.retire_before(close.rx_id.next(), cx);
                self.review_unaided(cx);
            }
        }
        if notice == Some(CloseNotice::Aborted) {
            return self.end(CloseReason::Aborted, true, false, cx);
        }
        self.announce(cx);
        self.state = State::CloseReceived;
        self.closing.remote = Some(PeersClose { id: close.tx_id, notice, marks_end });
        self.close_is_deferred = false;
        self.owed.remove(Owed::CLOSE);
        if !self.sender.is_drained() {
            self.owed |= Owed::CLOSE_NACK;
        }
        if marks_end && close.tx_id != self.receiver.expected() {
            self.owed |= Owed::NACK;
        }
    }

    pub(super) fn on_close_ack(
        &mut self,
        ack: &Header,
        notice: Option<CloseNotice>,
        cx: &mut Context<impl Packets>,
    ) {
        let id = self.sender.next_id();
        // The reference module answers twice: with our CLOSE's RxID, then with our last payload's
        // ID.
        let reference_echoes = [self.receiver.expected().previous(), id.previous()];
        let may_be_reference = matches!(self.dialect, Dialect::Reference | Dialect::Unknown);
        let echoes = ack.rx_id == id || (may_be_reference && reference_echoes.contains(&ack.rx_id));
        if self.state == State::CloseSent && echoes {
            // A peer with no link also sends CLOSE_ACK, but only a live one adds a notice.
            let notice = notice.filter(|_| self.is_extended());
            let by_peer = notice == Some(CloseNotice::Finished) && notice != self.closing.local;
            let reason =
                CloseReason::from_notice(if by_peer { notice } else { self.closing.local });
            self.end(reason, by_peer, notice.is_some(), cx);
        } else {
            cx.stats.dropped.stale += 1;
        }
    }

    pub(super) fn on_close_nack(&mut self, nack: &Header, cx: &mut Context<impl Packets>) {
        let answers_close = self.state == State::CloseSent && nack.rx_id == self.sender.next_id();
        let lead = nack.tx_id.since(self.receiver.expected());
        // The reference module's is always followed by a CLOSE_ACK, and names no ID.
        if !answers_close || lead < 0 || self.dialect == Dialect::Reference {
            cx.stats.dropped.stale += 1;
            return;
        }
        self.closing.peers_last = nack.tx_id;
        if !core::mem::replace(&mut self.close_is_deferred, true) {
            self.timers.waiting_since = cx.now;
            if self.dialect == Dialect::Specification && self.receiver.misses_data() {
                self.owed |= Owed::NACK;
            }
        }
        self.owed.remove(Owed::CLOSE);
        self.receiver.sight(nack.tx_id.next());
    }

    /// Ends the link now, and tells the peer once.
    pub fn abort(&mut self, reason: CloseReason, cx: &mut Context<impl Packets>) {
        if !self.is_live() {
            return;
        }
        self.end(reason, false, false, cx);
        self.closing.local = Some(CloseNotice::Aborted);
        self.owed |= match self.dialect {
            _ if !self.handshake.bound => Owed::empty(),
            // Only a CLOSE frees the reference module's table.
            Dialect::Extended | Dialect::Reference => Owed::CLOSE,
            // To these a CLOSE would mean that all is well.
            Dialect::Specification | Dialect::Unknown => Owed::NO_LINK,
        };
    }

    /// Ends a link that the peer no longer has.
    pub(super) fn abandon(&mut self, reason: CloseReason, cx: &mut Context<impl Packets>) {
        // If only a CLOSE_ACK was wanting, the link has done its job.
        let reason = match self.awaits_only_close_ack() {
            true => CloseReason::from_notice(self.closing.local),
            false => reason,
        };
        self.end(reason, reason == CloseReason::Reset, false, cx);
        self.owed = Owed::empty();
    }

    pub(super) fn awaits_only_close_ack(&self) -> bool {
        self.state == State::CloseSent && !self.close_is_deferred
    }

    fn end(
        &mut self,
        reason: CloseReason,
        by_peer: bool,
        complete: bool,
        cx: &mut Context<impl Packets>,
    ) {
        let inbound = match (complete, self.receiver.misses_data() || self.receiver.headless) {
            (true, _) => Inbound::Complete,
            (false, true) => Inbound::CutShort,
            (false, false) => Inbound::Unknown,
        };
        self.state = State::Closed;
        self.closing.outcome = Some(Outcome { reason, by_peer, inbound });
        self.owed &= Owed::OPEN_ACK | Owed::ACK;
        self.timers.stop_waiting();
        self.timers.last_active = cx.now;
        cx.replay.clear(&mut self.sender.queue);
        self.holes = Holes::NONE;
        self.receiver.held.clear(&mut cx.receive);
        cx.release_writer();
        cx.stats.links_closed += 1;
    }

    pub(super) fn take_closed(&mut self) -> Option<Closed> {
        let all_read = !self.has_unread();
        let Outcome { reason, by_peer, inbound } = self.closing.outcome.take_if(|_| all_read)?;
        let sender = &self.sender;
        Some(Closed {
            link: self.id(),
            reason,
            by_peer,
            acknowledged: sender.acknowledged,
            in_doubt: sender.sent.minus(sender.acknowledged),
            unsent: sender.queued.minus(sender.sent),
            received: self.receiver.received,
            inbound,
        })
    }
}
