//! The payloads that a peer's reports show to be missing.
//!
//! A scan follows the reports along the replay queue, and threads each payload that they pass over
//! onto a list. So a stream with no losses costs nothing here, and one with some costs a step for
//! each hole and report. Where there are too many to list, the sender goes back for the rest.

use core::iter::Peekable;
use core::ops::Range;

use crate::pool::{Packets, Pool};
use crate::time::{NEVER, Nanos};
use crate::wire::PacketId;

/// This bounds the work for a report.
const MAX_HOLES: u32 = 256;

/// What a slot of the replay buffer knows of its payload's journey.
#[derive(Debug, Clone)]
pub(crate) struct Journey {
    /// Of its latest transmission. The rest means nothing until it is a hole.
    pub serial: u64,
    overtaken_at: Nanos,
    pub id: PacketId,
    next_hole: u32,
    stage: Stage,
    /// In the first hole only.
    scan: Scan,
    /// Likewise: the scan has stopped short of payloads that are overtaken.
    is_overrun: bool,
}

impl Journey {
    pub const BLANK: Self = Self {
        serial: 0,
        overtaken_at: 0,
        id: PacketId(0),
        next_hole: 0,
        stage: Stage::Sent,
        scan: Scan::BLANK,
        is_overrun: false,
    };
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
    /// Those from here on are to be sent again anyway.
    pub cursor: u64,
}

/// What is known of the receiver.
pub(super) struct Evidence<Runs: Iterator> {
    /// It had seen no transmission from this serial number on. Zero if there is no report.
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
    /// Whether there is loss, and more may be lost than the list can tell.
    pub must_go_back: bool,
}

/// The list. Where it is empty, all that is known is what is acknowledged.
#[derive(Debug, Clone)]
pub(super) struct Holes {
    pub count: u32,
    pub due: u32,
    /// Its slot has the [`Scan`], since a link's own size sets the speed of a large table.
    first: u32,
}

#[derive(Debug, Clone)]
struct Scan {
    /// Payloads before this position have arrived or are on the list.
    end: u64,
    /// When one that is overtaken becomes due.
    review_at: Nanos,
    last_scanned: u32,
    first_due: u32,
}

impl Scan {
    const BLANK: Self = Self { end: 0, review_at: 0, last_scanned: 0, first_due: 0 };
}

/// A list that is being made.
struct Review<'a, Runs: Iterator> {
    flight: &'a Flight,
    evidence: Evidence<Runs>,
    holes: Holes,
    last_hole: u32,
    scan: Scan,
    verdict: Verdict,
}

impl Holes {
    pub const NONE: Self = Self { count: 0, due: 0, first: 0 };

    #[inline]
    fn scan<'a>(&self, pool: &'a Pool<impl Packets>) -> Option<&'a Scan> {
        (self.count > 0).then(|| &pool.slot(self.first).journey().scan)
    }

    fn is_overrun(&self, pool: &Pool<impl Packets>) -> bool {
        self.count > 0 && pool.slot(self.first).journey().is_overrun
    }

    /// How many payloads are known to have arrived, given that so many are acknowledged.
    pub fn arrived(&self, acknowledged: u64, pool: &Pool<impl Packets>) -> u64 {
        self.scan(pool).map_or(acknowledged, |scan| scan.end - u64::from(self.count))
    }

    #[inline]
    pub fn review_at(&self, pool: &Pool<impl Packets>) -> Nanos {
        self.scan(pool).map_or(NEVER, |scan| scan.review_at)
    }

    /// The position and the slot of the first payload that the list says nothing of.
    pub fn end(&self, pool: &Pool<impl Packets>) -> Option<(u64, u32)> {
        self.scan(pool).map(|scan| (scan.end, pool.slot(scan.last_scanned).next()))
    }

    /// The slot to replay next, given that one is due.
    pub fn first_due(&self, pool: &Pool<impl Packets>) -> u32 {
        pool.slot(self.first).journey().scan.first_due
    }

    /// Makes the list afresh. It must follow each retirement, before the slots are used again.
    pub fn review(
        &mut self,
        flight: &Flight,
        evidence: Evidence<impl Iterator<Item = Range<u16>>>,
        pool: &mut Pool<impl Packets>,
    ) -> Verdict {
        let scan = self.scan(pool).unwrap_or(&Scan::BLANK);
        let scan = Scan { end: scan.end.max(flight.span.start), review_at: NEVER, ..*scan };
        let verdict = Verdict::default();
        let mut review =
            Review { flight, evidence, holes: Self::NONE, last_hole: 0, scan, verdict };
        let (mut slot, was_overrun) = (self.first, self.is_overrun(pool));
        for _ in 0..self.count {
            let next = pool.slot(slot).journey().next_hole;
            review.judge(slot, pool);
            slot = next;
        }
        let is_overrun = review.scan_on(pool) || (was_overrun && review.evidence.mark == 0);
        review.verdict.must_go_back = is_overrun && review.verdict.lost.is_some();
        *self = review.holes;
        if self.count > 0 {
            let first = pool.slot_mut(self.first).journey_mut();
            (first.scan, first.is_overrun) =
                (review.scan, is_overrun && !review.verdict.must_go_back);
        }
        review.verdict
    }

    /// Notes that the first hole that is due, or the oldest payload of all, has been sent again.
    pub fn note_replay(&mut self, slot: u32, pool: &mut Pool<impl Packets>) {
        let journey = pool.slot_mut(slot).journey_mut();
        if journey.stage != Stage::Sent {
            journey.stage = Stage::Replayed;
        }
        if self.due > 0 && slot == self.first_due(pool) {
            let mut next = slot;
            self.due -= 1;
            while self.due > 0 && pool.slot(next).journey().stage != Stage::Due {
                next = pool.slot(next).journey().next_hole;
            }
            pool.slot_mut(self.first).journey_mut().scan.first_due = next;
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
        (self.arrived(acknowledged, pool), self.review_at(pool) == NEVER, self.is_overrun(pool))
            .hash(hasher);
        let mut slot = self.first;
        for _ in 0..self.count {
            let journey = pool.slot(slot).journey();
            (journey.id, journey.stage).hash(hasher);
            slot = journey.next_hole;
        }
    }
}

impl<Runs: Iterator<Item = Range<u16>>> Review<'_, Runs> {
    /// Goes on along the queue for as far as the evidence reaches. Returns whether it had to stop
    /// at a payload that is overtaken.
    fn scan_on(&mut self, pool: &mut Pool<impl Packets>) -> bool {
        let flight = self.flight;
        for position in self.scan.end..flight.span.end {
            let offset = position - flight.span.start;
            let slot = if offset == 0 {
                flight.oldest_slot
            } else {
                pool.slot(self.scan.last_scanned).next()
            };
            let (journey, id) = (pool.slot_mut(slot).journey_mut(), flight.oldest_id.plus(offset));
            let whereabouts = self.evidence.locate(id, flight);
            let is_overtaken = journey.serial < self.evidence.mark && position < flight.cursor;
            let may_go_on = match whereabouts {
                Whereabouts::Arrived => true,
                Whereabouts::Missing if self.holes.count == MAX_HOLES => false,
                Whereabouts::Missing => is_overtaken || self.evidence.runs.peek().is_some(),
                Whereabouts::Unknown => false,
            };
            if !may_go_on {
                return is_overtaken;
            }
            (journey.id, journey.stage) = (id, Stage::Sent);
            self.judge(slot, pool);
            (self.scan.end, self.scan.last_scanned) = (position + 1, slot);
        }
        false
    }

    /// Puts a payload on the list, unless it has arrived.
    fn judge(&mut self, slot: u32, pool: &mut Pool<impl Packets>) {
        let Self { flight, evidence, holes, scan, verdict, .. } = self;
        let (journey, now) = (pool.slot_mut(slot).journey_mut(), evidence.now);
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
                due_at if due_at > now => scan.review_at = scan.review_at.min(due_at),
                _ => {
                    journey.stage = Stage::Due;
                    verdict.lost = verdict.lost.max(Some(journey.serial));
                }
            }
        }
        if journey.stage == Stage::Due {
            scan.first_due = if holes.due == 0 { slot } else { scan.first_due };
            holes.due += 1;
        }
        match holes.count {
            0 => holes.first = slot,
            _ => pool.slot_mut(self.last_hole).journey_mut().next_hole = slot,
        }
        (self.last_hole, holes.count) = (slot, holes.count + 1);
    }
}
