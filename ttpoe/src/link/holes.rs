//! The payloads that a peer's reports show to be missing.
//!
//! A scan follows the reports along the replay queue, and threads each payload that they pass over
//! onto a list. So a stream with no losses costs nothing here, and one with some costs a step for
//! each hole and report.

use core::iter::Peekable;
use core::ops::Range;

use crate::pool::{Packets, Pool};
use crate::time::{NEVER, Nanos};
use crate::wire::PacketId;

/// What a slot of the replay buffer knows of its payload's journey.
#[derive(Debug, Clone)]
pub(crate) struct Journey {
    /// Of its latest transmission. The rest means nothing until it is a hole.
    pub serial: u64,
    overtaken_at: Nanos,
    pub id: PacketId,
    next_hole: u32,
    stage: Stage,
}

impl Journey {
    pub const BLANK: Self =
        Self { serial: 0, overtaken_at: 0, id: PacketId(0), next_hole: 0, stage: Stage::Sent };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Stage {
    Sent,
    /// A later transmission has arrived. It may be lost, or on a slower path.
    Overtaken,
    Due,
    Replayed,
}

/// The sender's payloads in flight.
pub(super) struct Flight {
    pub oldest_id: PacketId,
    pub oldest_slot: u32,
    /// Their positions.
    pub span: Range<u64>,
}

/// What is known of the receiver.
pub(super) struct Evidence<Runs: Iterator> {
    /// It had seen no transmission from this serial number on.
    pub mark: u64,
    pub first_missing: PacketId,
    pub runs: Peekable<Runs>,
    pub is_complete: bool,
    pub now: Nanos,
    /// How long a payload that is overtaken is waited for.
    pub wait: Nanos,
}

#[derive(PartialEq, Eq)]
enum Whereabouts {
    Arrived,
    Missing,
    Unknown,
}

impl<Runs: Iterator<Item = Range<u16>>> Evidence<Runs> {
    /// Ask in order of ID.
    fn locate(&mut self, id: PacketId, flight: &Flight) -> Whereabouts {
        if id.since(flight.oldest_id) < 0 {
            return Whereabouts::Arrived;
        }
        let offset = id.since(self.first_missing);
        while self.runs.next_if(|run| i32::from(run.end) <= offset).is_some() {}
        match self.runs.peek() {
            Some(run) if i32::from(run.start) <= offset => Whereabouts::Arrived,
            None if !self.is_complete => Whereabouts::Unknown,
            _ => Whereabouts::Missing,
        }
    }
}

#[derive(Default)]
pub(super) struct Verdict {
    /// The newest transmission that has now been given up for lost.
    pub lost: Option<u64>,
    /// The longest that one had been overtaken, and still arrived.
    pub lateness: Option<Nanos>,
    /// Whether a replay has proved to be needed.
    pub was_mended: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Holes {
    /// Payloads before this position have arrived or are on the list.
    scanned: u64,
    /// When one that is overtaken becomes due.
    pub review_at: Nanos,
    pub count: u32,
    pub due: u32,
    first: u32,
    last: u32,
    first_due: u32,
    last_scanned: u32,
}

impl Holes {
    pub const NONE: Self = Self {
        scanned: 0,
        review_at: NEVER,
        count: 0,
        due: 0,
        first: 0,
        last: 0,
        first_due: 0,
        last_scanned: 0,
    };

    /// How many payloads are known to have arrived, given that so many are acknowledged.
    pub fn arrived(&self, acknowledged: u64) -> u64 {
        self.scanned.max(acknowledged) - u64::from(self.count)
    }

    /// The slot to replay next, given that one is due.
    pub fn first_due(&self) -> u32 {
        self.first_due
    }

    /// Makes the list afresh. It must follow each retirement, before the slots are used again.
    pub fn review(
        &mut self,
        flight: &Flight,
        mut evidence: Evidence<impl Iterator<Item = Range<u16>>>,
        pool: &mut Pool<impl Packets>,
    ) -> Verdict {
        let (mut verdict, mut slot, count) = (Verdict::default(), self.first, self.count);
        let scanned = self.scanned.max(flight.span.start);
        *self = Self { scanned, last_scanned: self.last_scanned, ..Self::NONE };
        for _ in 0..count {
            let next = pool.slot(slot).journey.next_hole;
            self.judge(slot, flight, &mut evidence, &mut verdict, pool);
            slot = next;
        }
        while self.scanned < flight.span.end {
            let offset = self.scanned - flight.span.start;
            let slot =
                if offset == 0 { flight.oldest_slot } else { pool.slot(self.last_scanned).next() };
            let (journey, id) = (&mut pool.slot_mut(slot).journey, flight.oldest_id.plus(offset));
            let is_known = evidence.locate(id, flight) != Whereabouts::Unknown;
            if evidence.runs.peek().is_none() && !(is_known && journey.serial < evidence.mark) {
                break;
            }
            (journey.id, journey.stage) = (id, Stage::Sent);
            self.judge(slot, flight, &mut evidence, &mut verdict, pool);
            (self.scanned, self.last_scanned) = (self.scanned + 1, slot);
        }
        verdict
    }

    /// Puts a payload on the list, unless it has arrived.
    fn judge(
        &mut self,
        slot: u32,
        flight: &Flight,
        evidence: &mut Evidence<impl Iterator<Item = Range<u16>>>,
        verdict: &mut Verdict,
        pool: &mut Pool<impl Packets>,
    ) {
        let (journey, now) = (&mut pool.slot_mut(slot).journey, evidence.now);
        let is_passed = journey.serial < evidence.mark;
        match (evidence.locate(journey.id, flight), journey.stage) {
            (Whereabouts::Arrived, Stage::Sent) => return,
            (Whereabouts::Arrived, Stage::Replayed) if is_passed => {
                return verdict.was_mended = true;
            }
            (Whereabouts::Arrived, _) => {
                return verdict.lateness = verdict.lateness.max(Some(now - journey.overtaken_at));
            }
            (Whereabouts::Missing, Stage::Sent | Stage::Replayed) if is_passed => {
                (journey.stage, journey.overtaken_at) = (Stage::Overtaken, now)
            }
            _ => {}
        }
        if journey.stage == Stage::Overtaken {
            match journey.overtaken_at.saturating_add(evidence.wait) {
                due_at if due_at > now => self.review_at = self.review_at.min(due_at),
                _ => {
                    journey.stage = Stage::Due;
                    verdict.lost = verdict.lost.max(Some(journey.serial));
                }
            }
        }
        if journey.stage == Stage::Due {
            self.first_due = if self.due == 0 { slot } else { self.first_due };
            self.due += 1;
        }
        match self.count {
            0 => self.first = slot,
            _ => pool.slot_mut(self.last).journey.next_hole = slot,
        }
        (self.last, self.count) = (slot, self.count + 1);
    }

    /// Notes that the first hole that is due, or the oldest payload of all, has been sent again.
    pub fn note_replay(&mut self, slot: u32, pool: &mut Pool<impl Packets>) {
        let journey = &mut pool.slot_mut(slot).journey;
        if journey.stage != Stage::Sent {
            journey.stage = Stage::Replayed;
        }
        if self.due > 0 && slot == self.first_due {
            self.due -= 1;
            while self.due > 0 && pool.slot(self.first_due).journey.stage != Stage::Due {
                self.first_due = pool.slot(self.first_due).journey.next_hole;
            }
        }
    }

    #[cfg(all(test, feature = "alloc"))]
    pub fn fingerprint(
        &self,
        acknowledged: u64,
        pool: &Pool<impl Packets>,
        hasher: &mut impl core::hash::Hasher,
    ) {
        use core::hash::Hash;
        (self.scanned.max(acknowledged), self.review_at == NEVER).hash(hasher);
        let mut slot = self.first;
        for _ in 0..self.count {
            let journey = &pool.slot(slot).journey;
            (journey.id, journey.stage).hash(hasher);
            slot = journey.next_hole;
        }
    }
}
