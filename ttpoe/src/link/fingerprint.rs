//! What the model check compares links by: all that decides an extended link's behaviour, given
//! fixed timeouts. Times count only as set or unset, and statistics not at all.

use core::hash::{Hash, Hasher};

use super::Link;
use crate::context::Context;
use crate::pool::Packets;
use crate::time::NEVER;

impl Link {
    pub fn fingerprint(&self, cx: &Context<impl Packets>, hasher: &mut impl Hasher) {
        let Self {
            peer,
            via_gateway,
            vc,
            state,
            dialect,
            owed,
            handshake,
            sender,
            receiver,
            closing,
            close_is_deferred,
            timers,
            round_trip,
            holes,
            congestion,
        } = self;
        if self.is_spent() {
            return;
        }
        (peer, via_gateway, vc, state, dialect, owed, handshake, closing, close_is_deferred)
            .hash(hasher);
        (sender.queued, sender.sent, sender.acknowledged).hash(hasher);
        (sender.cursor, sender.pace, sender.transmissions, sender.handled).hash(hasher);
        (receiver.first, receiver.received, receiver.queue.len()).hash(hasher);
        (receiver.serial, receiver.sighted, receiver.trouble).hash(hasher);
        (timers.retry_at == NEVER, timers.is_waiting()).hash(hasher);
        if handshake.selective && self.is_live() {
            holes.fingerprint(sender.acknowledged.packets, &cx.replay, hasher);
            receiver.marks.hash(hasher);
            receiver.held.runs(receiver.expected(), &cx.receive).for_each(|run| run.hash(hasher));
            (sender.acknowledged.packets..sender.sent.packets).fold(
                sender.queue.head(),
                |slot, _| {
                    cx.replay.slot(slot).journey().serial.hash(hasher);
                    cx.replay.slot(slot).next()
                },
            );
        }
        if cx.config.congestion_response {
            (congestion, round_trip.is_backed_off()).hash(hasher);
        }
    }
}
