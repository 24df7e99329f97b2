//! Which frame goes next.

use heapless::Vec;

use super::Node;
use crate::Storage;
use crate::time::after;
use crate::wire::{Body, Frame, Gap, Header};

/// Signs the node's frames.
#[derive(Debug)]
pub(super) struct Voice {
    pub header: Header,
}

impl Voice {
    #[inline]
    pub fn say(&mut self, body: Body<'_>, buf: &mut [u8]) -> usize {
        self.header.serial = self.header.serial.wrapping_add(1);
        Frame::emit(self.header, body, buf).expect("every body that is made here fits a frame")
    }
}

#[derive(Debug, Clone, Copy)]
enum Kind {
    Beacon,
    Nack,
    Query,
    Replay,
    Answer,
    Fresh,
}

/// A busy line is shared out in these turns. Replays must outpace new frames for a node to get back
/// in step, but neither they nor a slow node's copying may stop the rest.
const TURNS: [Kind; 8] = [
    Kind::Beacon,
    Kind::Nack,
    Kind::Query,
    Kind::Replay,
    Kind::Replay,
    Kind::Replay,
    Kind::Answer,
    Kind::Fresh,
];

impl<S: Storage> Node<S> {
    /// Writes a frame of the node's own, and returns its length.
    #[inline]
    pub(super) fn speak(&mut self, buf: &mut [u8]) -> Option<usize> {
        self.open_barrier();
        let first = core::mem::take(&mut self.turn);
        for turn in (first..TURNS.len()).chain(0..first) {
            let len = match TURNS[turn] {
                Kind::Beacon => self.beacons.is_due.then(|| self.beacon(buf)),
                Kind::Nack if !self.peers.sets.to_ask.is_empty() => self.nack(buf),
                Kind::Query if self.catch_up.is_due() => self.query(buf),
                Kind::Answer if !self.askers.waiting.is_empty() => self.answer(buf),
                Kind::Nack | Kind::Query | Kind::Answer => None,
                Kind::Replay => self.log.next_replay(self.now, &self.config).map(|number| {
                    self.stats.replays += 1;
                    self.voice.say(Body::Data(self.log.frame(number)), buf)
                }),
                Kind::Fresh => self.log.next_fresh(self.now, &self.config).map(|number| {
                    self.beacons.tail_at = Some(after(self.now, self.config.repair_interval));
                    self.voice.say(Body::Data(self.log.frame(number)), buf)
                }),
            };
            if len.is_some() {
                self.turn = (turn + 1) % TURNS.len();
                return len;
            }
        }
        None
    }

    fn nack(&mut self, buf: &mut [u8]) -> Option<usize> {
        let gaps: Vec<_, { Gap::MAX }> =
            core::iter::from_fn(|| self.peers.next_gap()).take(Gap::MAX).collect();
        (!gaps.is_empty()).then(|| {
            self.stats.nacks_sent += 1;
            self.ask_again_at.get_or_insert(after(self.now, self.config.repair_interval));
            self.voice.say(Body::Nack(&gaps), buf)
        })
    }

    fn query(&mut self, buf: &mut [u8]) -> Option<usize> {
        let hashes = &mut Vec::new();
        self.next_query(hashes).map(|query| self.voice.say(Body::Query(query), buf))
    }
}
