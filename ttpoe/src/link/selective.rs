//! The sender's side of selective replay: what it makes of reports, and what it sends again.

use super::Link;
use super::holes::{Evidence, Flight};
use super::sender::Pace;
use crate::context::Context;
use crate::pool::Packets;
use crate::time::Nanos;
use crate::wire::{PacketId, Report};

impl Link {
    /// Whether an ACK can say more than its ID does.
    #[inline(always)]
    pub(super) fn needs_review(
        &self,
        mark: u64,
        report: &Report<'_>,
        cx: &Context<impl Packets>,
    ) -> bool {
        let sender = &self.sender;
        self.handshake.selective
            && (self.holes.count > 0
                || report.runs().len() > 0
                || (sender.has_in_flight()
                    && cx.replay.slot(sender.queue.head()).journey.serial < mark))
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
    #[inline(always)]
    pub(super) fn has_repair(&self) -> bool {
        self.holes.due > 0 || (self.sender.pace == Pace::Probing && self.handshake.selective)
    }

    /// Its slot and its ID, given `has_repair`.
    #[cold]
    pub(super) fn next_repair(&self, cx: &Context<impl Packets>) -> (u32, PacketId) {
        match self.sender.pace {
            Pace::Probing => (self.sender.queue.head(), self.sender.oldest_id()),
            _ => (self.holes.first_due(), cx.replay.slot(self.holes.first_due()).journey.id),
        }
    }

    /// Returns its slot.
    #[cold]
    pub(super) fn repair_sent(&mut self, cx: &mut Context<impl Packets>) -> u32 {
        let (slot, _) = self.next_repair(cx);
        self.holes.note_replay(slot, &mut cx.replay);
        cx.stats.frames_replayed += 1;
        slot
    }
}
