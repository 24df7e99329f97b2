//! A link's two deadlines: one while it waits for the peer, and one for housekeeping.

use super::Link;
use super::control::Owed;
use super::sender::Pace;
use crate::context::Context;
use crate::pool::Packets;
use crate::time::{NEVER, Nanos, Timeouts};
use crate::wire::CloseNotice;
use crate::{CloseReason, State};

/// Which of a link's deadlines a transmission may have brought nearer.
pub(crate) enum Started {
    Neither,
    Retry,
    Both,
}

#[derive(Debug, Clone)]
pub(super) struct Timers {
    /// When to repeat what is unanswered. It is set as a frame leaves, so a blocked wire causes no
    /// timeouts.
    pub retry_at: Nanos,
    /// Since when the peer has made no progress with what we wait for.
    pub waiting_since: Nanos,
    /// When data last moved, or when the link ended.
    pub last_active: Nanos,
    pub last_heard: Nanos,
    pub opened_at: Nanos,
    pub expiries: u32,
    nudge_at: Nanos,
    nudges_left: u8,
}

impl Timers {
    pub const fn new(now: Nanos) -> Self {
        Self {
            retry_at: NEVER,
            waiting_since: NEVER,
            last_active: now,
            last_heard: now,
            opened_at: now,
            expiries: 0,
            nudge_at: NEVER,
            nudges_left: 0,
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.waiting_since != NEVER
    }

    #[inline]
    pub fn stop_waiting(&mut self) {
        (self.retry_at, self.waiting_since) = (NEVER, NEVER);
    }
}

impl Link {
    #[inline]
    pub(super) fn awaits_peer(&self) -> bool {
        self.sender.has_in_flight()
            || self.handshake.asking
            || self.state == State::CloseSent
            || self.awaits_data_to_close()
    }

    #[inline]
    pub(super) fn start_waiting(&mut self, cx: &Context<impl Packets>) {
        if self.timers.retry_at == NEVER {
            self.timers.retry_at = cx.after(self.round_trip.timeout(&cx.timeouts));
            self.timers.waiting_since = self.timers.waiting_since.min(cx.now);
        }
    }

    #[inline]
    pub(super) fn restart_waiting(&mut self, cx: &Context<impl Packets>) {
        self.timers.stop_waiting();
        self.start_waiting(cx);
    }

    pub(super) fn start_nudging(&mut self, cx: &Context<impl Packets>) {
        self.timers.nudges_left = cx.config.nudge_count;
        if self.timers.nudges_left > 0 {
            self.timers.nudge_at = self.timers.nudge_at.min(cx.after(cx.timeouts.nudge));
        }
    }

    #[inline]
    pub fn retry_deadline(&self, cx: &Context<impl Packets>) -> Nanos {
        let review_at = self.holes.review_at(&cx.replay);
        self.timers.retry_at.min(self.give_up_at(&cx.timeouts)).min(review_at)
    }

    #[inline]
    fn give_up_at(&self, timeouts: &Timeouts) -> Nanos {
        let winding_up = self.awaits_only_close_ack()
            || (self.state == State::CloseReceived && self.sender.is_drained());
        let patience = if winding_up { timeouts.close } else { timeouts.give_up };
        self.timers.waiting_since.saturating_add(patience)
    }

    #[inline]
    pub fn housekeeping_deadline(&self, timeouts: &Timeouts) -> Nanos {
        if !self.is_live() {
            return NEVER;
        }
        self.idle_at(timeouts).min(self.keepalive_at(timeouts)).min(self.timers.nudge_at)
    }

    #[inline]
    fn idle_at(&self, timeouts: &Timeouts) -> Nanos {
        match self.sender.is_drained() && !self.is_closing() && self.state != State::OpenSent {
            true => self.timers.last_active.saturating_add(timeouts.idle),
            false => NEVER,
        }
    }

    #[inline]
    fn keepalive_at(&self, timeouts: &Timeouts) -> Nanos {
        match timeouts.keepalive != NEVER && self.is_extended() && !self.awaits_peer() {
            true => self.timers.last_heard.saturating_add(timeouts.keepalive),
            false => NEVER,
        }
    }

    /// Does whatever is due, after which both deadlines lie ahead.
    pub fn on_timeout(&mut self, cx: &mut Context<impl Packets>) {
        if cx.now >= self.give_up_at(&cx.timeouts) {
            self.give_up(cx);
        } else if cx.now >= self.timers.retry_at {
            self.retry(cx);
        }
        if !self.is_live() {
            return;
        }
        if cx.now >= self.holes.review_at(&cx.replay) {
            self.review_unaided(cx);
        }
        if cx.now >= self.timers.nudge_at {
            self.nudge(cx);
        }
        if cx.now >= self.idle_at(&cx.timeouts) {
            self.close(CloseNotice::Idle, cx);
        }
        if cx.now >= self.keepalive_at(&cx.timeouts) {
            self.ask();
        }
    }

    fn give_up(&mut self, cx: &mut Context<impl Packets>) {
        if self.awaits_only_close_ack() {
            self.abandon(CloseReason::TimedOut, cx);
        } else {
            self.abort(self.silence_reason(), cx);
        }
    }

    fn retry(&mut self, cx: &mut Context<impl Packets>) {
        self.timers.retry_at = NEVER;
        if self.handshake.asking {
            self.owed |= Owed::OPEN;
        }
        if self.sender.has_in_flight() && self.handshake.confirmed {
            self.on_silence();
            self.replay(Pace::Probing, cx);
        }
        if self.awaits_only_close_ack() {
            self.owed |= Owed::CLOSE;
        }
        let repeats = self.owed.intersects(Owed::OPEN | Owed::CLOSE) || self.sender.has_in_flight();
        if repeats && self.timers.is_waiting() {
            self.round_trip.back_off();
            self.timers.expiries = self.timers.expiries.saturating_add(1);
            cx.stats.timeouts += 1;
        }
    }

    /// Makes the reference module repeat its unacknowledged payload, if it has one.
    fn nudge(&mut self, cx: &Context<impl Packets>) {
        self.owed |= Owed::NACK;
        self.timers.nudges_left = self.timers.nudges_left.saturating_sub(1);
        self.timers.nudge_at =
            if self.timers.nudges_left > 0 { cx.after(cx.timeouts.nudge) } else { NEVER };
    }
}
