//! What the model check compares links by: all that decides an extended link's behaviour, given
//! fixed timeouts. Times count only as set or unset, and statistics not at all.

use core::hash::{Hash, Hasher};

use super::Link;
use crate::time::NEVER;

impl Hash for Link {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self {
            route,
            vc,
            state,
            dialect,
            owed,
            handshake,
            sender,
            receiver,
            closing,
            timers,
            round_trip: _,
        } = self;
        if self.is_spent() {
            return;
        }
        (route, vc, state, dialect, owed, handshake, closing).hash(hasher);
        (sender.queued, sender.sent, sender.acknowledged).hash(hasher);
        (sender.cursor, sender.pace, sender.transmissions, sender.handled).hash(hasher);
        (receiver.first, receiver.received, receiver.queue.len()).hash(hasher);
        (receiver.serial, receiver.sighted, receiver.trouble).hash(hasher);
        (timers.retry_at == NEVER, timers.is_waiting()).hash(hasher);
    }
}
