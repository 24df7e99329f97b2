//! Which frame goes next.

use heapless::Vec;

use super::Node;
use crate::time::after;
use crate::wire::{Body, Frame, Gap, Header, MAX_FRAME_LEN, wrap_records};
use crate::{Port, Storage};

/// Where a frame of the node's own lies.
pub(super) enum Made {
    InLog { number: u64 },
    InVoice { len: usize },
}

/// Signs the node's frames, and has room for one that is not data.
pub(super) struct Voice<S: Storage> {
    pub header: Header,
    room: S::Slice<u8>,
}

impl<S: Storage> Voice<S> {
    pub fn new(header: Header, take: impl FnOnce(usize) -> S::Slice<u8>) -> Self {
        Self { header, room: take(MAX_FRAME_LEN) }
    }

    pub fn say(&mut self, body: Body<'_>) -> Made {
        let len = Frame::emit(self.sign(), body, &mut self.room);
        Made::InVoice { len: len.expect("every body that is made here fits a frame") }
    }

    #[inline]
    fn sign(&mut self) -> Header {
        self.header.serial = self.header.serial.wrapping_add(1);
        self.header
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
    #[inline]
    pub(super) fn next_frame(&mut self, port: Port) -> Option<&[u8]> {
        let relayed = self.link.must_relay(&self.config).then(|| self.link.pop(port)).flatten();
        let frame = match relayed.is_none().then(|| self.make()).flatten() {
            Some(Made::InLog { number }) => {
                let frame = self.log.frame(number);
                wrap_records(self.voice.sign(), number, frame);
                frame
            }
            Some(Made::InVoice { len }) => &self.voice.room[..len],
            None => {
                return relayed
                    .or_else(|| self.link.pop(port))
                    .map(|number| self.link.queue.frame(number));
            }
        };
        self.link.made(port, frame, &self.config, &mut self.stats);
        Some(frame)
    }

    #[inline]
    fn make(&mut self) -> Option<Made> {
        self.open_barrier();
        let has_chores = self.beacons.is_due
            || self.catch_up.is_due()
            || self.log.may_have_replays()
            || !(self.peers.sets.to_ask | self.askers.waiting).is_empty();
        if has_chores {
            return self.take_turn();
        }
        self.turn = 0;
        self.fresh()
    }

    #[inline(never)]
    fn take_turn(&mut self) -> Option<Made> {
        let first = core::mem::take(&mut self.turn);
        (first..TURNS.len()).chain(0..first).find_map(|turn| {
            let made = match TURNS[turn] {
                Kind::Beacon => self.beacons.is_due.then(|| self.beacon()),
                Kind::Nack => self.nack(),
                Kind::Query => self.catch_up.is_due().then(|| self.query())?,
                Kind::Replay => self.replay(),
                Kind::Answer => self.answer(),
                Kind::Fresh => self.fresh(),
            }?;
            self.turn = (turn + 1) % TURNS.len();
            Some(made)
        })
    }

    #[inline]
    fn fresh(&mut self) -> Option<Made> {
        let number = self.log.next_fresh(self.now, &self.config)?;
        self.beacons.tail_at = Some(after(self.now, self.config.repair_interval));
        Some(Made::InLog { number })
    }

    fn replay(&mut self) -> Option<Made> {
        let number = self.log.next_replay(self.now, &self.config)?;
        self.stats.replays += 1;
        Some(Made::InLog { number })
    }

    fn nack(&mut self) -> Option<Made> {
        let gaps: Vec<_, { Gap::MAX }> =
            core::iter::from_fn(|| self.peers.next_gap()).take(Gap::MAX).collect();
        (!gaps.is_empty()).then(|| {
            self.stats.nacks_sent += 1;
            self.ask_again_at.get_or_insert(after(self.now, self.config.repair_interval));
            self.voice.say(Body::Nack(&gaps))
        })
    }

    fn query(&mut self) -> Option<Made> {
        let hashes = &mut Vec::new();
        self.next_query(hashes).map(|query| self.voice.say(Body::Query(query)))
    }
}
