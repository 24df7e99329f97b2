//! Opening a link.

use super::Link;
use super::control::Owed;
use crate::context::Context;
use crate::pool::Packets;
use crate::time::{NEVER, Nanos};
use crate::wire::{Header, Offer, PacketId, Tag};
use crate::{CloseReason, Dialect, State};

/// Where the reference module's data begins unless it says otherwise.
pub(super) const REFERENCE_FIRST_ID: PacketId = PacketId(2);

#[derive(Debug, Clone, Hash)]
pub(super) struct Handshake {
    pub nonce: Tag,
    /// Of use on extended links only.
    pub tag: Tag,
    /// Both ends have offered selective replay.
    pub selective: bool,
    /// The TxID of the OPEN to answer.
    pub peers_open: PacketId,
    /// We know where the peer's data begins, though perhaps from an old OPEN.
    pub bound: bool,
    /// The peer has shown that it knows this link and where our data begins. Data waits for it.
    pub confirmed: bool,
    /// An OPEN of ours awaits its answer. On an open link it serves as a probe.
    pub asking: bool,
    /// The application has yet to hear that the link opened.
    pub news: bool,
    announced: bool,
    /// The peer's first ID is a guess.
    pub guessed: bool,
    pub repeat: Repeat,
    initiated: bool,
    /// The peer has said no, in a way that it may yet take back.
    pub refused: bool,
}

/// Whether the peer's first OPEN has come again after data: a copy, or a restart at the same ID.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Repeat {
    None,
    /// Within the quiet time, while copies may be about.
    Prompt,
    Late,
}

impl Handshake {
    pub const fn new(nonce: Tag) -> Self {
        Self {
            nonce,
            tag: Tag::new(0),
            selective: false,
            peers_open: PacketId(0),
            bound: false,
            confirmed: false,
            asking: false,
            news: false,
            announced: false,
            guessed: false,
            repeat: Repeat::None,
            initiated: false,
            refused: false,
        }
    }
}

impl Link {
    /// Sends the first OPEN, but not before `quiet_until`.
    pub fn open(&mut self, quiet_until: Nanos, cx: &Context<impl Packets>) {
        self.handshake.initiated = true;
        if quiet_until > cx.now {
            self.handshake.asking = true;
            self.timers.retry_at = quiet_until;
        } else {
            self.ask();
        }
    }

    pub(super) fn ask(&mut self) {
        if !self.handshake.asking {
            self.handshake.asking = true;
            self.owed |= Owed::OPEN;
        }
    }

    /// When frames of this ended link can no longer be mistaken for its successor's.
    pub fn quiet_until(&self, cx: &Context<impl Packets>) -> Nanos {
        let untagged = self.handshake.bound && !self.is_extended();
        if untagged { self.timers.last_active.saturating_add(cx.timeouts.quiet) } else { 0 }
    }

    /// Whether an OPEN without an offer could be a late copy from this ended link.
    pub fn may_have_sent(&self, open: &Header, cx: &Context<impl Packets>) -> bool {
        cx.now < self.quiet_until(cx) && self.receiver.has_reached(open.tx_id.next())
    }

    pub fn on_open(&mut self, open: &Header, offer: Option<Offer>, cx: &mut Context<impl Packets>) {
        let accepted = match offer {
            Some(offer) => self.on_extended_open(open, offer, cx),
            None => self.on_plain_open(open, cx),
        };
        if accepted {
            self.handshake.peers_open = open.tx_id;
            self.owed |= Owed::OPEN_ACK;
        }
        self.settle(cx);
    }

    /// Tells the application, once, that the link is open.
    pub fn announce(&mut self, cx: &mut Context<impl Packets>) {
        if !core::mem::replace(&mut self.handshake.announced, true) {
            self.handshake.news = true;
            cx.stats.links_opened += 1;
        }
    }

    fn on_extended_open(
        &mut self,
        open: &Header,
        offer: Offer,
        cx: &mut Context<impl Packets>,
    ) -> bool {
        let tag = self.handshake.nonce.combine(offer.nonce);
        if self.handshake.bound && !self.is_extended() {
            self.abandon(CloseReason::Reset, cx);
            return false;
        }
        if open.tag.is_some() {
            // A probe. It names our nonce if it is meant for this link, and so cannot be older.
            let ours = open.tag == Some(tag) && self.adopt(offer, open.tx_id.next(), cx);
            if !ours {
                cx.answer_stranger(self.route(), open);
                if self.state == State::OpenSent && !self.handshake.bound {
                    // It was the peer's old link that kept ours out.
                    self.owed |= Owed::OPEN;
                }
            }
            return ours;
        }
        if !self.handshake.bound {
            self.bind_extended(open.tx_id.next(), offer, cx);
        }
        if self.tag() != Some(tag) {
            // A restart or an old frame. A restarted peer will disown our probe.
            cx.stats.dropped.stale += 1;
            self.ask();
            return false;
        }
        true
    }

    fn on_plain_open(&mut self, open: &Header, cx: &mut Context<impl Packets>) -> bool {
        let first = open.tx_id.next();
        if self.is_waiting_out_quiet_time() {
            cx.stats.dropped.stale += 1;
            return false;
        }
        // On a new link, the reference module fills in RxID, which the specification leaves unused.
        let from_new_module = open.rx_id == open.tx_id && open.tx_id.0 != 0;
        let late = cx.now >= self.timers.opened_at.saturating_add(cx.timeouts.quiet);
        if late && from_new_module && self.sender.acknowledged.packets > 0 && !self.is_extended() {
            self.abandon(CloseReason::Reset, cx);
            return false;
        }
        if !self.handshake.bound || self.handshake.guessed {
            // When it reopens, RxID is the last ID that it had received.
            let resumes =
                cx.disowned == Some((self.id(), first)) && open.rx_id.0 != 0 && !from_new_module;
            let recognised = self.dialect == Dialect::Unknown && (from_new_module || resumes);
            // If we had only guessed, it was we who asked for this OPEN.
            let headless = resumes && !self.handshake.guessed && first != REFERENCE_FIRST_ID;
            self.bind(first, if recognised { Dialect::Reference } else { self.dialect });
            self.receiver.headless = headless;
            return true;
        }
        // The reference module announces its last acknowledged ID now and then, which lags by one
        // if an ACK was lost.
        let announces = self.receiver.has_reached(first)
            && (first == self.receiver.first || self.receiver.expected().since(first) <= 1);
        if self.is_extended() || !announces {
            self.abandon(CloseReason::Reset, cx);
            return false;
        }
        // As a responder it also names the last ID that it has of ours, which a restart would
        // forget.
        let knows_link =
            self.handshake.initiated && !from_new_module && self.sender.has_used(open.rx_id);
        if first == self.receiver.first && self.receiver.received.packets > 0 && !knows_link {
            self.handshake.repeat = if late { Repeat::Late } else { Repeat::Prompt };
        }
        true
    }

    fn is_waiting_out_quiet_time(&self) -> bool {
        !self.handshake.bound && self.timers.retry_at != NEVER && !self.timers.is_waiting()
    }

    pub(super) fn on_open_ack(
        &mut self,
        ack: &Header,
        offer: Option<Offer>,
        cx: &mut Context<impl Packets>,
    ) {
        let first_try = !self.handshake.confirmed && !self.round_trip.is_backed_off();
        let accepted = match offer.filter(|_| cx.config.extensions) {
            Some(offer) => {
                let tag = self.handshake.nonce.combine(offer.nonce);
                let may_extend = self.is_extended() || !self.handshake.bound;
                may_extend && ack.tag == Some(tag) && self.adopt(offer, ack.tx_id, cx)
            }
            None => self.on_plain_open_ack(ack, cx),
        };
        if !accepted {
            cx.stats.dropped.stale += 1;
        } else if first_try && self.timers.is_waiting() && self.sender.sent.packets == 0 {
            self.round_trip.measure(cx.now - self.timers.waiting_since);
        }
    }

    fn on_plain_open_ack(&mut self, ack: &Header, cx: &mut Context<impl Packets>) -> bool {
        if self.is_extended() || !self.answers_our_open(ack) {
            return false;
        }
        let given = ack.tx_id.0 != 0;
        self.dialect = if given { Dialect::Specification } else { Dialect::Reference };
        if !self.handshake.bound {
            self.bind(if given { ack.tx_id } else { REFERENCE_FIRST_ID }, self.dialect);
            self.handshake.guessed = !given;
        }
        self.confirm(cx);
        true
    }

    pub(super) fn answers_our_open(&self, answer: &Header) -> bool {
        self.handshake.asking
            && self.timers.is_waiting()
            && answer.rx_id == self.sender.oldest_id().previous()
    }

    /// The OPEN is repeated all the same, since the peer is now closing a link to make room.
    pub(super) fn on_open_nack(&mut self, nack: &Header, cx: &mut Context<impl Packets>) {
        if self.state == State::OpenSent && self.answers_our_open(nack) {
            self.handshake.refused = true;
        } else {
            cx.stats.dropped.stale += 1;
        }
    }

    /// Settles on the connection of `offer`, which the peer made knowing our nonce. False if the
    /// link has settled on another.
    fn adopt(&mut self, offer: Offer, first: PacketId, cx: &mut Context<impl Packets>) -> bool {
        if self.tag() != Some(self.handshake.nonce.combine(offer.nonce)) {
            if self.handshake.confirmed {
                return false;
            }
            self.bind_extended(first, offer, cx);
        }
        self.confirm(cx);
        true
    }

    fn bind_extended(&mut self, first: PacketId, offer: Offer, cx: &Context<impl Packets>) {
        self.bind(first, Dialect::Extended);
        self.handshake.tag = self.handshake.nonce.combine(offer.nonce);
        self.handshake.selective = offer.selective_replay && cx.config.selective_replay;
    }

    pub(super) fn bind(&mut self, first: PacketId, dialect: Dialect) {
        debug_assert_eq!(self.receiver.received.packets, 0);
        self.receiver.begin_at(first);
        self.dialect = dialect;
        self.handshake =
            Handshake { bound: true, guessed: false, selective: false, ..self.handshake };
    }

    #[inline]
    pub(super) fn confirm(&mut self, cx: &mut Context<impl Packets>) {
        self.timers.last_heard = cx.now;
        if self.handshake.asking {
            self.handshake.asking = false;
            self.owed.remove(Owed::OPEN);
            if !self.sender.has_in_flight() {
                self.round_trip.end_backoff();
            }
        }
        self.handshake.confirmed = true;
        if self.state == State::OpenSent {
            self.state = State::Open;
            self.handshake.refused = false;
            (self.timers.opened_at, self.timers.last_active) = (cx.now, cx.now);
            self.announce(cx);
        }
    }
}
