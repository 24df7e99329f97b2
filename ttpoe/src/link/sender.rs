//! Sending payloads, taking the answers, and go-back-N replay.
//!
//! Positions are counts of payloads from the link's first, so only the wire's IDs wrap.

use super::{Journey, Link, Started};
use crate::context::Context;
use crate::pool::{Packets, Queue};
use crate::time::{NEVER, Nanos};
use crate::wire::{Ecn, Header, Opcode, Packet, PacketId, Report};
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
    cursor_slot: u32,
    pub pace: Pace,
    /// PAYLOAD frames so far. On an extended link each carries this count as its serial number, and
    /// answers echo it, which shows whether they were caused before or after a rewind.
    pub transmissions: u64,
    /// A NACK below this mark is about a loss already dealt with. See `Link::mark`.
    pub handled: u64,
    /// The mark of the frame whose round trip is being measured, and when it left.
    timed: u64,
    timed_at: Nanos,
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
    fn in_flight(&self) -> u64 {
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

    /// How far the peer had got when it sent `answer`, as a count: of our transmissions on an
    /// extended link, and otherwise of our payloads.
    #[inline]
    fn mark(&self, answer: &Header) -> u64 {
        if !self.is_extended() {
            return self.sender.acknowledged.packets;
        }
        let since = (self.sender.transmissions as u32).wrapping_sub(answer.tx_id.next().0);
        self.sender.transmissions.saturating_sub(since.into())
    }

    /// The mark of an answer to all that has been sent.
    pub(super) fn next_mark(&self) -> u64 {
        if self.is_extended() { self.sender.transmissions } else { self.sender.sent.packets }
    }

    /// Makes every answer that is already on its way count as old.
    fn disregard_answers_under_way(&mut self) {
        let Sender { transmissions, acknowledged, .. } = self.sender;
        self.sender.handled =
            if self.is_extended() { transmissions } else { acknowledged.packets } + 1;
    }

    /// Retires the payloads before `end`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn retire_before(&mut self, end: PacketId, cx: &mut Context<impl Packets>) {
        let sender = &mut self.sender;
        let count = u64::try_from(end.since(sender.oldest_id())).unwrap_or(0);
        if count > sender.in_flight() {
            cx.stats.dropped.stale += 1;
        }
        if !(1..=sender.in_flight()).contains(&count) {
            return;
        }
        if count == u64::from(sender.queue.len()) {
            cx.replay.clear(&mut sender.queue);
            sender.acknowledged = sender.queued;
        } else {
            for _ in 0..count {
                let slot = cx.replay.pop(&mut sender.queue);
                sender.acknowledged.count(cx.replay.slot(slot).payload().len());
            }
        }
        if sender.cursor < sender.acknowledged.packets {
            sender.cursor = sender.acknowledged.packets;
            sender.cursor_slot = sender.queue.head();
        }
        // The first answer after a timeout does not show that the timeout was long enough.
        if sender.pace == Pace::Flowing {
            self.round_trip.end_backoff();
        }
        cx.release_writer();
        self.timers.last_active = cx.now;
        if sender.has_in_flight() {
            self.restart_waiting(cx);
        } else {
            sender.pace = Pace::Flowing;
            self.timers.waiting_since = cx.now;
        }
    }

    #[inline]
    fn measure(&mut self, mark: u64, cx: &Context<impl Packets>) {
        if self.sender.timed_at != NEVER && mark > self.sender.timed {
            self.round_trip.measure(cx.now - self.sender.timed_at);
            self.sender.timed_at = NEVER;
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn on_ack(&mut self, ack: &Header, payload: &[u8], cx: &mut Context<impl Packets>) {
        let oldest = self.sender.acknowledged.packets;
        self.retire_before(ack.rx_id.next(), cx);
        let mark = self.mark(ack);
        self.measure(mark, cx);
        if cx.config.congestion_response || self.needs_review(mark, payload, cx) {
            self.weigh_ack(mark, ack.rx_id.next(), payload, oldest, cx);
        }
        let may_go_on = match self.sender.pace {
            Pace::Flowing | Pace::Probing => false,
            Pace::Probed => mark >= self.sender.handled,
            // It has found room by itself, so no NACK will come.
            Pace::Paused => self.handshake.selective && self.sender.acknowledged.packets > oldest,
        };
        if may_go_on {
            self.sender.pace = Pace::Flowing;
        }
    }

    /// The specification's NACK names the first ID missing, and the reference module's the last one
    /// received. Retiring only what precedes it is right for both.
    pub(super) fn on_nack(
        &mut self,
        nack: &Header,
        payload: &[u8],
        cx: &mut Context<impl Packets>,
    ) {
        self.retire_before(nack.rx_id, cx);
        if self.handshake.selective {
            // It has had no room. So the holes cannot wait, and all after them goes again.
            let mut report = Report::parse(payload);
            report.is_complete = false;
            self.review(self.mark(nack), nack.rx_id, &report, 0, cx);
        }
        if !self.sender.has_in_flight() {
            return;
        }
        let lag = self.sender.oldest_id().since(nack.rx_id);
        let mark = self.mark(nack);
        let tolerated_lag = if self.dialect == Dialect::Reference { 1 } else { 0 };
        if !(0..=tolerated_lag).contains(&lag) {
            if self.shows_rewind(nack, cx) {
                self.handshake.confirmed = false;
                self.rewind(Pace::Flowing, cx);
                self.ask();
            }
        } else if mark >= self.sender.handled {
            self.measure(mark, cx);
            if self.sender.pace != Pace::Paused {
                self.on_loss(mark);
            }
            self.replay(Pace::Flowing, cx);
        } else if self.sender.pace == Pace::Probed && !self.is_extended() {
            // Near the wrap, the reference module answers a duplicate in this way.
            self.sender.pace = Pace::Flowing;
        }
    }

    /// Whether a NACK from before the window shows that a late copy of our OPEN has wound the
    /// reference module back. Another OPEN sets it right, but a needless one would itself wind it
    /// back. So the NACK counts only once the link has been stuck for too long for it to be a late
    /// one.
    fn shows_rewind(&self, nack: &Header, cx: &Context<impl Packets>) -> bool {
        self.dialect == Dialect::Reference
            && self.sender.has_used(nack.rx_id)
            && cx.now >= self.timers.waiting_since.saturating_add(cx.timeouts.quiet)
    }

    pub(super) fn on_nack_full(&mut self, nack: &Header, cx: &mut Context<impl Packets>) {
        if self.is_extended() {
            self.retire_before(nack.rx_id.next(), cx);
            self.review_unaided(cx);
        }
        if !self.sender.has_in_flight() {
            return;
        }
        self.timers.waiting_since = cx.now;
        if !self.is_extended() {
            // The reference module NACKs each payload behind the refused one.
            self.disregard_answers_under_way();
        } else if self.mark(nack) < self.sender.handled {
            return;
        }
        self.rewind(Pace::Paused, cx);
        self.start_waiting(cx);
    }

    /// Moves the cursor to the oldest payload that is neither acknowledged nor known from a report.
    pub(super) fn go_back(&mut self, cx: &Context<impl Packets>) {
        let (end, sender) = (self.holes.end(&cx.replay), &mut self.sender);
        (sender.cursor, sender.cursor_slot) =
            end.unwrap_or((sender.acknowledged.packets, sender.queue.head()));
    }

    fn rewind(&mut self, pace: Pace, cx: &Context<impl Packets>) {
        // With selective replay, the answer to a probe says what is missing.
        if !(self.handshake.selective && pace == Pace::Probing) {
            self.go_back(cx);
        }
        (self.sender.pace, self.sender.timed_at) = (pace, NEVER);
    }

    pub(super) fn replay(&mut self, pace: Pace, cx: &Context<impl Packets>) {
        self.disregard_answers_under_way();
        self.rewind(pace, cx);
        // The replay starts the timer afresh, unless it is held up or there is nothing to replay.
        let is_sure_to_go = !self.handshake.selective || pace == Pace::Probing;
        if self.handshake.confirmed && is_sure_to_go {
            self.timers.retry_at = NEVER;
        }
    }
}
