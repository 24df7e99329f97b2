//! The sender's side of selective replay: what it makes of reports, and what it sends again.

use super::Link;
use super::holes::{Evidence, Flight};
use super::sender::Pace;
use crate::context::Context;
use crate::pool::Packets;
use crate::time::Nanos;
use crate::wire::{Packet, PacketId, Report};

impl Link {
    /// Whether an ACK can say more than its ID does.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn needs_review(
        &self,
        mark: u64,
        report: &[u8],
        cx: &Context<impl Packets>,
    ) -> bool {
        let sender = &self.sender;
        self.handshake.selective
            && (self.holes.count > 0
                || Report::parse(report).runs().len() > 0
                || (sender.has_in_flight()
                    && cx.replay.slot(sender.queue.head()).journey().serial < mark))
    }

    /// Draws the rest from an ACK, before which `acknowledged` payloads were.
    #[inline(never)]
    pub(super) fn weigh_ack(
        &mut self,
        mark: u64,
        first_missing: PacketId,
        payload: &[u8],
        acknowledged: u64,
        cx: &mut Context<impl Packets>,
    ) {
        let report = Report::parse(if self.handshake.selective { payload } else { &[] });
        let arrived = self.holes.arrived(acknowledged, &cx.replay);
        if self.needs_review(mark, payload, cx) {
            let wait = self.round_trip.reorder_wait(&cx.timeouts);
            if let Some(lost) = self.review(mark, first_missing, &report, wait, cx) {
                self.on_loss(lost);
            }
            if self.arrived(cx) > arrived && self.sender.has_in_flight() {
                self.restart_waiting(cx);
            }
        }
        if cx.config.congestion_response {
            self.adjust_window(mark, self.arrived(cx).saturating_sub(arrived), report.marks, cx);
        }
    }

    /// Brings the holes up to date with a report. Returns the newest transmission now lost.
    #[inline(never)]
    pub(super) fn review(
        &mut self,
        mark: u64,
        first_missing: PacketId,
        report: &Report<'_>,
        wait: Nanos,
        cx: &mut Context<impl Packets>,
    ) -> Option<u64> {
        let sender = &self.sender;
        let flight = Flight {
            oldest_id: sender.oldest_id(),
            oldest_slot: sender.queue.head(),
            span: sender.acknowledged.packets..sender.sent.packets,
            cursor: sender.cursor,
        };
        // It is none of ours if it acknowledges what was never sent.
        let is_credible = first_missing.since(flight.oldest_id) <= 0;
        let evidence = Evidence {
            mark,
            first_missing,
            runs: report.runs().filter(|_| is_credible).peekable(),
            is_complete: report.is_complete && is_credible,
            now: cx.now,
            wait,
        };
        let verdict = self.holes.review(&flight, evidence, &mut cx.replay);
        self.round_trip.learn_reordering(verdict.lateness, verdict.was_mended);
        let is_passed = self.holes.end(&cx.replay).is_some_and(|(end, _)| end > self.sender.cursor);
        if verdict.must_go_back || is_passed {
            self.go_back(cx);
        }
        verdict.lost
    }

    /// The same with no report, when time has passed or something else has retired payloads.
    pub(super) fn review_unaided(&mut self, cx: &mut Context<impl Packets>) {
        let wait = self.round_trip.reorder_wait(&cx.timeouts);
        if self.holes.count > 0
            && let Some(lost) =
                self.review(0, self.sender.oldest_id(), &Report::parse(&[]), wait, cx)
        {
            self.on_loss(lost);
        }
    }

    /// Whether a payload is to go again, ahead of any new one.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn has_repair(&self) -> bool {
        self.holes.due > 0 || (self.sender.pace == Pace::Probing && self.handshake.selective)
    }

    /// Its slot and its ID, given `has_repair`.
    fn repair(&self, cx: &Context<impl Packets>) -> (u32, PacketId) {
        match self.sender.pace {
            Pace::Probing => (self.sender.queue.head(), self.sender.oldest_id()),
            _ => {
                let slot = self.holes.first_due(&cx.replay);
                (slot, cx.replay.slot(slot).journey().id)
            }
        }
    }

    /// Nothing changes until `repair_sent`.
    pub fn next_repair<'a>(&self, cx: &'a Context<impl Packets>) -> Packet<'a> {
        let (slot, id) = self.repair(cx);
        self.packet(id, slot, cx)
    }

    pub fn repair_sent(&mut self, cx: &mut Context<impl Packets>) {
        let (slot, _) = self.repair(cx);
        self.holes.note_replay(slot, &mut cx.replay);
        self.sender.time_transmission(cx.now);
        self.sender.count_transmission(cx.replay.slot_mut(slot).journey_mut());
        cx.stats.replays += 1;
    }
}
