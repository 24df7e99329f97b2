//! The optional window that answers congestion: halved for loss, and trimmed in proportion to ECN
//! marks as in DCTCP (RFC 8257). It counts payloads, and the replay buffer is still its ceiling.

use super::Link;
use super::sender::Pace;
use crate::context::Context;
use crate::pool::Packets;
use crate::wire::PacketId;

/// With one payload in flight, only a timeout could show a loss.
const LEAST: u16 = 2;
/// A share of 1.
const WHOLE: u32 = 1 << 15;
/// Further back than any mark that can still be answered.
const LONG_AGO: i32 = 1 << 30;

/// Its marks are cut to 32 bits, and wrap.
#[derive(Debug, Clone, Hash)]
pub(super) struct Congestion {
    /// Trouble with anything sent before this mark has had its answer.
    answered: PacketId,
    round_ends: PacketId,
    pub window: u16,
    /// Under this the window doubles each round trip, and from there it grows by one.
    threshold: u16,
    credit: u16,
    /// The share of payloads that is marked, smoothed over 16 round trips.
    marked_share: u16,
    /// In this round trip.
    arrived: u16,
    marked: u16,
    /// The peer's count.
    marks_seen: u16,
}

impl Congestion {
    pub const fn new(window: u16) -> Self {
        Self {
            answered: PacketId(0),
            round_ends: PacketId(0),
            window,
            threshold: u16::MAX,
            credit: 0,
            marked_share: WHOLE as u16,
            arrived: 0,
            marked: 0,
            marks_seen: 0,
        }
    }

    /// Takes away half of `share` of the window, at most once in a round trip.
    fn shrink(&mut self, mark: PacketId, next_mark: PacketId, share: u32) {
        if mark.since(self.answered) >= 0 {
            let cut = (u32::from(self.window) * share).div_ceil(2 * WHOLE);
            self.window = (self.window - cut as u16).max(LEAST);
            (self.threshold, self.credit, self.answered) = (self.window, 0, next_mark.next());
        }
    }

    fn grow(&mut self, arrived: u16) {
        let doubling = arrived.min(self.threshold.saturating_sub(self.window));
        self.window += doubling;
        self.credit = self.credit.saturating_add(arrived - doubling);
        if self.credit >= self.window {
            (self.window, self.credit) = (self.window.saturating_add(1), self.credit % self.window);
        }
    }

    fn end_round(&mut self, next_mark: PacketId) {
        let share =
            u32::from(self.marked.min(self.arrived)) * WHOLE / u32::from(self.arrived.max(1));
        self.marked_share = ((15 * u32::from(self.marked_share) + share) / 16) as u16;
        (self.arrived, self.marked, self.round_ends) = (0, 0, next_mark);
        // Or after 2^31 payloads with no trouble, it would seem to lie ahead.
        if next_mark.since(self.answered) > LONG_AGO {
            self.answered = self.answered.plus(LONG_AGO as u64 / 2);
        }
    }
}

fn cut(mark: u64) -> PacketId {
    PacketId(mark as u32)
}

impl Link {
    /// How many payloads are thought to be in the network.
    fn under_way(&self, cx: &Context<impl Packets>) -> u64 {
        self.sender.cursor - self.arrived(cx) - u64::from(self.holes.due)
    }

    pub(super) fn arrived(&self, cx: &Context<impl Packets>) -> u64 {
        self.holes.arrived(self.sender.acknowledged.packets, &cx.replay)
    }

    #[inline(never)]
    pub(super) fn window_is_open(&self, cx: &Context<impl Packets>) -> bool {
        self.sender.pace == Pace::Probing || self.under_way(cx) < self.congestion.window.into()
    }

    /// Takes an ACK, by which `arrived` more payloads are known to have, and its count of marks.
    pub(super) fn adjust_window(
        &mut self,
        mark: u64,
        arrived: u64,
        marks: u16,
        cx: &Context<impl Packets>,
    ) {
        // A window that is not used says nothing about the network.
        let is_used = 2 * (self.under_way(cx) + arrived) >= self.congestion.window.into();
        let (mark, next_mark) = (cut(mark), cut(self.next_mark()));
        let (congestion, arrived) = (&mut self.congestion, arrived.try_into().unwrap_or(u16::MAX));
        let marked = u16::try_from(marks.wrapping_sub(congestion.marks_seen) as i16).unwrap_or(0);
        congestion.marks_seen = congestion.marks_seen.wrapping_add(marked);
        congestion.arrived = congestion.arrived.saturating_add(arrived);
        congestion.marked = congestion.marked.saturating_add(marked);
        if mark.since(congestion.round_ends) > 0 {
            congestion.end_round(next_mark);
        }
        if marked > 0 {
            congestion.shrink(mark, next_mark, congestion.marked_share.into());
        } else if is_used && mark.since(congestion.answered) >= 0 {
            congestion.grow(arrived);
        }
    }

    /// `mark` says which transmission was lost.
    pub(super) fn on_loss(&mut self, mark: u64) {
        self.congestion.shrink(cut(mark), cut(self.next_mark()), WHOLE);
    }

    /// Nothing got through, so the window starts again from the least.
    pub(super) fn on_silence(&mut self) {
        if !self.round_trip.is_backed_off() {
            self.on_loss(self.next_mark());
        }
        self.congestion.window = LEAST;
    }

    /// What the network took before a pause may now be a burst too many.
    #[cold]
    pub(super) fn resume_after_pause(&mut self, cx: &Context<impl Packets>) {
        let pause = cx.now - self.timers.last_active;
        if pause > self.round_trip.timeout(&cx.timeouts) {
            self.congestion.window = self.congestion.window.min(cx.config.initial_window);
        }
    }
}
