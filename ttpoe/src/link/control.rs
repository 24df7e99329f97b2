//! The frames other than PAYLOAD that a link owes its peer.

use super::Link;
use crate::State;
use crate::context::Context;
use crate::pool::Packets;
use crate::wire::{CloseNotice, Header, Offer, Opcode, Packet, PacketId, Report};

bitflags::bitflags! {
    /// The lowest bit goes first.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
    pub(super) struct Owed: u16 {
        const OPEN_ACK = 1 << 0;
        const OPEN = 1 << 1;
        const ACK = 1 << 2;
        const NACK_FULL = 1 << 3;
        const NACK = 1 << 4;
        const CLOSE_NACK = 1 << 5;
        const CLOSE = 1 << 6;
        const CLOSE_ACK = 1 << 7;
        const NO_LINK = 1 << 8;
    }
}

impl Owed {
    #[inline]
    fn first(self) -> Self {
        Self::from_bits_retain(self.bits() & self.bits().wrapping_neg())
    }
}

/// A frame other than PAYLOAD, with its few extra bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Control {
    header: Header,
    trailer: [u8; 12],
    trailer_len: u8,
}

impl Control {
    #[inline]
    pub fn bare(header: Header) -> Self {
        Self { header, trailer: [0; 12], trailer_len: 0 }
    }

    fn with<const N: usize>(mut self, trailer: Option<[u8; N]>) -> Self {
        if let Some(trailer) = trailer {
            self.trailer[..N].copy_from_slice(&trailer);
            self.trailer_len = N as u8;
        }
        self
    }

    #[inline]
    pub fn packet(&self) -> Packet<'_> {
        Packet { header: self.header, payload: &self.trailer[..self.trailer_len.into()] }
    }
}

impl Link {
    #[inline]
    pub fn owes_control(&self) -> bool {
        !self.owed.is_empty()
    }

    #[inline]
    pub(super) fn header(&self, opcode: Opcode, tx_id: PacketId, rx_id: PacketId) -> Header {
        Header { opcode, vc: self.vc, tx_id, rx_id, tag: self.tag() }
    }

    /// What `next_control` would give, if that is the commonest: an extended link's ACK.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn next_ack(&self) -> Option<Header> {
        let last_received = self.receiver.expected().previous();
        (self.owed.first() == Owed::ACK && self.is_extended())
            .then(|| self.header(Opcode::Ack, self.receiver.serial, last_received))
    }

    /// Whether the next control frame needs a report, since having none would say something else.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn owes_report(&self) -> bool {
        (!self.receiver.held.is_empty() || self.receiver.marks != 0)
            && (Owed::ACK | Owed::NACK | Owed::NACK_FULL).contains(self.owed.first())
    }

    pub fn report<'a>(
        &self,
        buf: &'a mut [u8; Report::MAX_LEN],
        cx: &Context<impl Packets>,
    ) -> &'a [u8] {
        let receiver = &self.receiver;
        Report::emit(receiver.marks, receiver.held.runs(receiver.expected(), &cx.receive), buf)
    }

    /// The control frame to send next, given `owes_control`. Nothing changes until `control_sent`.
    pub fn next_control(&self, cx: &Context<impl Packets>) -> Control {
        const UNUSED: PacketId = PacketId(0);
        if let Some(ack) = self.next_ack() {
            return Control::bare(ack);
        }
        let control = |opcode, tx_id, rx_id| Control::bare(self.header(opcode, tx_id, rx_id));
        let offer = || {
            let offers = self.is_extended() || (cx.config.extensions && !self.handshake.bound);
            let mut offer = Offer::new(self.handshake.nonce);
            offer.selective_replay = if self.handshake.bound {
                self.handshake.selective
            } else {
                cx.config.selective_replay
            };
            offers.then(|| offer.to_bytes())
        };
        let notice = |notice: Option<CloseNotice>| {
            notice.filter(|_| self.is_extended()).map(CloseNotice::to_bytes)
        };
        let (sender, receiver, closing) = (&self.sender, &self.receiver, &self.closing);
        let last_received = receiver.expected().previous();
        let peers_close = || closing.remote.map_or(UNUSED, |close| close.id);

        match self.owed.first() {
            Owed::ACK => control(Opcode::Ack, UNUSED, receiver.next_to_acknowledge()),
            Owed::NACK => control(Opcode::Nack, receiver.serial, receiver.expected()),
            Owed::NACK_FULL => control(Opcode::NackFull, receiver.serial, last_received),
            Owed::NO_LINK => control(Opcode::NackNoLink, UNUSED, last_received),
            Owed::OPEN => {
                control(Opcode::Open, sender.oldest_id().previous(), UNUSED).with(offer())
            }
            Owed::OPEN_ACK => {
                control(Opcode::OpenAck, sender.first, self.handshake.peers_open).with(offer())
            }
            Owed::CLOSE => {
                control(Opcode::Close, sender.next_id(), last_received).with(notice(closing.local))
            }
            Owed::CLOSE_NACK => {
                control(Opcode::CloseNack, sender.next_id().previous(), peers_close())
            }
            _ => control(Opcode::CloseAck, UNUSED, peers_close())
                .with(notice(closing.reply_notice())),
        }
    }

    /// Returns whether that may have started a timer.
    #[inline]
    pub fn control_sent(&mut self, cx: &Context<impl Packets>) -> bool {
        let sent = self.owed.first();
        // The specification does not say that one ACK covers earlier IDs, so each gets its own.
        if sent == Owed::ACK && !self.is_extended() && self.receiver.acknowledge_one() {
            return false;
        }
        self.owed.remove(sent);
        match sent {
            Owed::OPEN_ACK if self.state == State::OpenReceived => self.state = State::Open,
            Owed::OPEN | Owed::CLOSE if self.is_live() => self.start_waiting(cx),
            _ => {}
        }
        sent.intersects(Owed::OPEN | Owed::CLOSE)
    }
}
