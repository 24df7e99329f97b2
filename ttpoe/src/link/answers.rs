//! Taking the peer's ACKs and NACKs, and go-back-N replay.

use super::Link;
use super::sender::{Pace, Sender};
use crate::Dialect;
use crate::context::Context;
use crate::pool::Packets;
use crate::time::NEVER;
use crate::wire::{Header, PacketId, Report};

impl Link {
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
