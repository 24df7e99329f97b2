//! The optional window that answers congestion: halved for loss, and trimmed in proportion to ECN
//! marks as in DCTCP (RFC 8257). It counts payloads, and the replay buffer is still its ceiling.

use super::Link;
use crate::context::Context;
use crate::pool::Packets;

/// With one payload in flight, only a timeout could show a loss.
const LEAST: u32 = 2;
/// A share of 1.
const WHOLE: u32 = 1 << 15;

#[derive(Debug, Clone, Hash)]
pub(super) struct Congestion {
    /// Trouble with anything sent before this mark has had its answer.
    answered: u64,
    round_ends: u64,
    window: u32,
    /// Under this the window doubles each round trip, and from there it grows by one.
    threshold: u32,
    credit: u32,
    /// The share of payloads that is marked, smoothed over 16 round trips.
    marked_share: u32,
    /// In this round trip.
    arrived: u32,
    marked: u32,
    /// The peer's count.
    marks_seen: u16,
}

impl Congestion {
    pub const fn new(window: u32) -> Self {
        Self {
            answered: 0,
            round_ends: 0,
            window,
            threshold: u32::MAX,
            credit: 0,
            marked_share: WHOLE,
            arrived: 0,
            marked: 0,
            marks_seen: 0,
        }
    }

    pub fn window(&self) -> u32 {
        self.window
    }

    /// Takes away half of `share` of the window, at most once in a round trip.
    fn shrink(&mut self, mark: u64, next_mark: u64, share: u32) {
        if mark >= self.answered {
            let cut = (u64::from(self.window) * u64::from(share)).div_ceil(2 * u64::from(WHOLE));
            self.window = (self.window - cut as u32).max(LEAST);
            (self.threshold, self.credit, self.answered) = (self.window, 0, next_mark + 1);
        }
    }

    fn grow(&mut self, arrived: u32) {
        let doubling = arrived.min(self.threshold.saturating_sub(self.window));
        self.window += doubling;
        self.credit += arrived - doubling;
        if self.credit >= self.window {
            (self.window, self.credit) = (self.window + 1, self.credit % self.window);
        }
    }

    fn end_round(&mut self, next_mark: u64) {
        let marked = u64::from(self.marked.min(self.arrived));
        let share = (marked * u64::from(WHOLE) / u64::from(self.arrived.max(1))) as u32;
        self.marked_share = (15 * self.marked_share + share) / 16;
        (self.arrived, self.marked, self.round_ends) = (0, 0, next_mark);
    }
}

impl Link {
    /// How many payloads are thought to be in the network.
    fn under_way(&self) -> u64 {
        self.sender.cursor - self.arrived() - u64::from(self.holes.due)
    }

    pub(super) fn arrived(&self) -> u64 {
        self.holes.arrived(self.sender.acknowledged.packets)
    }

    pub(super) fn window_is_open(&self) -> bool {
        self.under_way() < self.congestion.window.into()
    }

    /// Takes an ACK, by which `arrived` more payloads are known to have, and its count of marks.
    pub(super) fn adjust_window(&mut self, mark: u64, arrived: u32, marks: u16) {
        let (next_mark, under_way) = (self.next_mark(), self.under_way());
        let congestion = &mut self.congestion;
        let marked = u16::try_from(marks.wrapping_sub(congestion.marks_seen) as i16).unwrap_or(0);
        congestion.marks_seen = congestion.marks_seen.wrapping_add(marked);
        congestion.arrived = congestion.arrived.saturating_add(arrived);
        congestion.marked = congestion.marked.saturating_add(marked.into());
        if mark > congestion.round_ends {
            congestion.end_round(next_mark);
        }
        // A window that is not used says nothing about the network.
        let is_used = 2 * (under_way + u64::from(arrived)) >= congestion.window.into();
        if marked > 0 {
            congestion.shrink(mark, next_mark, congestion.marked_share);
        } else if is_used && mark >= congestion.answered {
            congestion.grow(arrived);
        }
    }

    /// `mark` says which transmission was lost.
    pub(super) fn on_loss(&mut self, mark: u64) {
        self.congestion.shrink(mark, self.next_mark(), WHOLE);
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
            self.congestion.window = self.congestion.window.min(cx.config.initial_window.into());
        }
    }
}
