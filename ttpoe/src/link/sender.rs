//! Queueing payloads and sending them.
//!
//! Positions are counts of payloads from the link's first, so only the wire's IDs wrap.

use super::{Journey, Link, Started};
use crate::context::Context;
use crate::pool::{Packets, Queue};
use crate::time::{NEVER, Nanos};
use crate::wire::{Ecn, Opcode, Packet, PacketId};
use crate::{Dialect, Tally};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pace {
    Flowing,
    /// The timer ran out. Only the oldest payload goes again, since the peer may be dead or just
    /// slow.
    Probing,
    /// That probe awaits its answer.
    Probed,
    /// The peer's buffer is full.
    Paused,
}

#[derive(Debug, Clone)]
pub(super) struct Sender {
    pub first: PacketId,
    /// Everything not yet acknowledged.
    pub queue: Queue,
    pub queued: Tally,
    pub sent: Tally,
    pub acknowledged: Tally,
    /// The position to transmit next, and its slot.
    pub cursor: u64,
    pub cursor_slot: u32,
    pub pace: Pace,
    /// PAYLOAD frames so far. On an extended link each carries this count as its serial number, and
    /// answers echo it, which shows whether they were caused before or after a rewind.
    pub transmissions: u64,
    /// A NACK below this mark is about a loss already dealt with. See `Link::mark`.
    pub handled: u64,
    /// The mark of the frame whose round trip is being measured, and when it left.
    pub timed: u64,
    pub timed_at: Nanos,
}

impl Sender {
    pub const fn new(first: PacketId) -> Self {
        Self {
            first,
            queue: Queue::EMPTY,
            queued: Tally::ZERO,
            sent: Tally::ZERO,
            acknowledged: Tally::ZERO,
            cursor: 0,
            cursor_slot: 0,
            pace: Pace::Flowing,
            transmissions: 0,
            handled: 0,
            timed: 0,
            timed_at: NEVER,
        }
    }

    #[inline]
    pub fn oldest_id(&self) -> PacketId {
        self.first.plus(self.acknowledged.packets)
    }

    pub fn next_id(&self) -> PacketId {
        self.first.plus(self.queued.packets)
    }

    #[inline]
    pub fn in_flight(&self) -> u64 {
        self.sent.packets - self.acknowledged.packets
    }

    #[inline]
    pub fn has_in_flight(&self) -> bool {
        self.in_flight() > 0
    }

    pub fn is_in_flight(&self, id: PacketId) -> bool {
        u64::try_from(id.since(self.oldest_id())).is_ok_and(|offset| offset < self.in_flight())
    }

    /// Whether `id` is that of our OPEN, or of a payload that has been sent.
    pub fn has_used(&self, id: PacketId) -> bool {
        u64::try_from(self.first.plus(self.sent.packets).previous().since(id))
            .is_ok_and(|age| age <= self.sent.packets)
    }

    #[inline]
    pub fn is_drained(&self) -> bool {
        self.queue.is_empty()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn count_transmission(&mut self, journey: &mut Journey) {
        journey.serial = self.transmissions;
        self.transmissions += 1;
        if self.pace == Pace::Probing {
            self.pace = Pace::Probed;
        }
    }

    /// Measures the round trip of the next transmission, on an extended link, unless one is timed.
    pub fn time_transmission(&mut self, now: Nanos) {
        if self.timed_at == NEVER {
            (self.timed, self.timed_at) = (self.transmissions, now);
        }
    }
}

impl Link {
    /// Queues a payload of `len` bytes, which `fill` writes, if the link may have the room.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn enqueue(
        &mut self,
        len: usize,
        fill: impl FnOnce(&mut [u8]),
        cx: &mut Context<impl Packets>,
    ) -> bool {
        if cx.config.congestion_response && self.sender.is_drained() {
            self.resume_after_pause(cx);
        }
        let sender = &mut self.sender;
        if !cx.replay.admits(&sender.queue) {
            return false;
        }
        let slot = cx.replay.push(&mut sender.queue, len, fill);
        if sender.cursor == sender.queued.packets {
            sender.cursor_slot = slot;
        }
        sender.queued.count(len);
        // A responder must not send blind. The reference module ignores the ID in our OPEN_ACK, and
        // an extended peer's OPEN may have been an old one.
        if !self.handshake.confirmed {
            self.ask();
        }
        true
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn has_payload(&self, cx: &Context<impl Packets>) -> bool {
        (self.sender.cursor < self.sender.queued.packets || self.has_repair()) && self.may_send(cx)
    }

    /// The same, for a link that is known to have no repair.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn has_next_payload(&self, cx: &Context<impl Packets>) -> bool {
        self.sender.cursor < self.sender.queued.packets && self.may_send(cx)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn may_send(&self, cx: &Context<impl Packets>) -> bool {
        let sender = &self.sender;
        matches!(sender.pace, Pace::Flowing | Pace::Probing)
            && self.handshake.confirmed
            && self.is_live()
            && (self.dialect != Dialect::Reference
                || sender.cursor - sender.acknowledged.packets < cx.config.reference_window.into())
            && (!cx.config.congestion_response || self.window_is_open(cx))
    }

    /// What the IP header of its payloads should say.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn ecn(&self, cx: &Context<impl Packets>) -> Ecn {
        let hears_of_marks = cx.config.congestion_response && self.handshake.selective;
        if hears_of_marks { Ecn::Capable0 } else { Ecn::NotCapable }
    }

    /// The payload to send next, given `has_next_payload`. Nothing changes until `payload_sent`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn next_payload<'a>(&self, cx: &'a Context<impl Packets>) -> Packet<'a> {
        self.packet(self.sender.first.plus(self.sender.cursor), self.sender.cursor_slot, cx)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn packet<'a>(
        &self,
        id: PacketId,
        slot: u32,
        cx: &'a Context<impl Packets>,
    ) -> Packet<'a> {
        // The reference module echoes RxID in NACK_NOLINK, where the specification wants our TxID.
        let rx_id =
            if self.is_extended() { PacketId(self.sender.transmissions as u32) } else { id };
        Packet {
            header: self.header(Opcode::Payload, id, rx_id),
            payload: cx.replay.slot(slot).payload(),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn payload_sent(&mut self, cx: &mut Context<impl Packets>) {
        let extended = self.is_extended();
        let sender = &mut self.sender;
        let slot = cx.replay.slot_mut(sender.cursor_slot);
        let fresh = sender.cursor == sender.sent.packets;
        if fresh {
            sender.sent.count(slot.payload().len());
        } else {
            cx.stats.replays += 1;
        }
        // Without serial numbers, an ACK does not say which copy it answers.
        if sender.timed_at == NEVER && (fresh || extended) {
            sender.timed = if extended { sender.transmissions } else { sender.cursor };
            sender.timed_at = cx.now;
        }
        sender.cursor += 1;
        sender.cursor_slot = slot.next();
        sender.count_transmission(slot.journey_mut());
    }

    /// Follows `payload_sent`, once for a batch.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn await_acknowledgement(&mut self, cx: &Context<impl Packets>) -> Started {
        let started = if self.dialect == Dialect::Reference {
            self.start_nudging(cx);
            Started::Both
        } else if self.timers.retry_at == NEVER {
            Started::Retry
        } else {
            Started::Neither
        };
        self.start_waiting(cx);
        started
    }
}
