//! Telling a link's frames from those of other connections, and hearing that the peer cannot.

use super::control::Owed;
use super::handshake::{Handshake, REFERENCE_FIRST_ID, Repeat};
use super::{Link, PLAUSIBLE_LEAD};
use crate::context::Context;
use crate::pool::Packets;
use crate::wire::{Header, Opcode, PacketId};
use crate::{CloseReason, Dialect, State};

impl Link {
    /// Whether a frame is part of this connection, as far as can be told without its IDs.
    #[inline]
    pub(super) fn recognises(&mut self, header: &Header, cx: &mut Context<impl Packets>) -> bool {
        if !self.is_extended() {
            return self.handshake.bound;
        }
        let ours = header.tag == self.tag();
        // Anyone can echo a tag in these two.
        if ours && !matches!(header.opcode, Opcode::NackNoLink | Opcode::CloseAck) {
            self.confirm(cx);
        }
        ours
    }

    pub(super) fn on_unrecognised(&mut self, header: &Header, cx: &mut Context<impl Packets>) {
        match header.opcode {
            // It may have overtaken an OPEN_ACK, and NACK_NOLINK would end the peer's link.
            Opcode::Payload if !self.handshake.confirmed => {
                cx.stats.dropped.stale += 1;
                self.ask();
            }
            // The peer's application has yet to read what our last link brought.
            Opcode::NackFull if self.state == State::OpenSent && self.answers_our_open(header) => {
                self.timers.waiting_since = cx.now;
            }
            _ => cx.answer_stranger(self.route(), header),
        }
    }

    /// Settles what a payload's ID says about a peer with no tags. False if it is not to be used.
    pub(super) fn vet_plain_payload(
        &mut self,
        payload: &Header,
        cx: &mut Context<impl Packets>,
    ) -> bool {
        let lead = payload.tx_id.since(self.receiver.expected());
        if self.handshake.guessed {
            match payload.tx_id {
                REFERENCE_FIRST_ID => self.handshake.guessed = false,
                PacketId(0) => self.bind(PacketId(0), Dialect::Specification),
                _ => {
                    // This makes the reference module name its IDs in an OPEN.
                    cx.answer_stranger(self.route(), payload);
                    return false;
                }
            }
        } else if lead >= PLAUSIBLE_LEAD || (lead < 0 && !self.receiver.has_reached(payload.tx_id))
        {
            cx.stats.dropped.stale += 1;
            return false;
        } else if self.handshake.repeat != Repeat::None {
            let carries_on = match self.dialect {
                // With its window of one, it can only begin again at its first ID.
                Dialect::Reference => payload.tx_id != self.receiver.first,
                // The next ID could also come from a restart whose first payloads were lost.
                _ => self.handshake.repeat == Repeat::Prompt && lead >= 0,
            };
            if lead <= 0 {
                self.handshake.repeat = Repeat::None;
            }
            if !carries_on {
                self.abandon(CloseReason::Reset, cx);
                cx.answer_stranger(self.route(), payload);
                return false;
            }
        }
        true
    }

    pub(super) fn on_no_link(&mut self, nack: &Header, cx: &mut Context<impl Packets>) {
        if !self.is_extended() {
            if !self.sender.is_in_flight(nack.rx_id) {
                cx.stats.dropped.stale += 1;
            } else if self.peer_may_be_opening() {
                self.handshake.refused = true;
            } else {
                self.abandon(CloseReason::Reset, cx);
            }
        } else if self.handshake.confirmed {
            self.abandon(CloseReason::Reset, cx);
        } else if self.state == State::OpenSent || !self.sender.is_drained() {
            // We had answered an old OPEN. No data has moved, so the link can start over.
            (self.state, self.dialect) = (State::OpenSent, Dialect::Unknown);
            let handshake = &mut self.handshake;
            (handshake.bound, handshake.asking) = (false, true);
            self.owed = Owed::OPEN;
        } else {
            self.abandon(CloseReason::Unreachable, cx);
        }
    }

    /// A specification peer answers our OPEN while its own is unanswered, and meanwhile disowns our
    /// data. Replaying is safe: without another OPEN, a peer that has restarted accepts none of it.
    fn peer_may_be_opening(&self) -> bool {
        self.dialect == Dialect::Specification
            && self.sender.acknowledged.packets + self.receiver.received.packets == 0
    }

    /// Why a link that has waited too long has failed.
    pub(super) fn silence_reason(&self) -> CloseReason {
        let Handshake { confirmed, refused, .. } = self.handshake;
        if self.state == State::OpenSent || (self.is_extended() && !confirmed) {
            if refused { CloseReason::Refused } else { CloseReason::Unreachable }
        } else if refused && self.peer_may_be_opening() {
            CloseReason::Reset
        } else {
            CloseReason::TimedOut
        }
    }
}
