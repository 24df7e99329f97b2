//! The records that version 2 adds. They must never change.

use zerocopy::little_endian::{F32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::fields::{
    AlarmsRecord, Corrupt, Optional, Record, SeriesRecord, Time, VerdictsRecord, choice, code,
    records,
};
use super::version_1::CHECKS as FIRST;
use crate::monitor::alarms::AlarmTable;
use crate::monitor::clock::Clock;
use crate::monitor::finding::KINDS;
use crate::monitor::histogram::Histogram;
use crate::monitor::lane::{Lane, Usage};
use crate::monitor::outages::{LinkState, Outages};
use crate::monitor::verdicts::Verdicts;
use crate::monitor::{Kind, Monitor, Outage};

/// How many checks it adds.
const CHECKS: usize = 10;
const _: () = assert!(FIRST + CHECKS == KINDS, "a new check needs a new version");

const LINK_STATES: [LinkState; 3] = [LinkState::Starting, LinkState::Up, LinkState::Down];
const HARD_FAULTS: [Kind; 3] = [Kind::LossOfSignal, Kind::TxFault, Kind::LossOfLock];
const USAGES: [Usage; 4] = [Usage::Unseen, Usage::Seen, Usage::Expected, Usage::Lit];

records! {
    struct OutageRecord {
        kind: u8,
        start: Time,
        end: Optional<Time>,
    }

    pub(super) struct Counts([U64; 16]);

    pub(super) struct PortV2 {
        alarms: AlarmsRecord<FIRST, CHECKS>,
        verdicts: VerdictsRecord<FIRST, CHECKS>,
        pace: Optional<Time>,
        is_coherent: u8,
        link_state: u8,
        last_outage: Optional<OutageRecord>,
        counted_at: Time,
        outages_by_day: [u8; 14],
        histogram: Optional<Counts>,
    }

    pub(super) struct LaneV2 {
        osnr: SeriesRecord,
        usage: u8,
        missed_bers: u8,
        last_excess: Optional<F32>,
        stepped: F32,
        verdicts: VerdictsRecord<FIRST, CHECKS>,
    }
}

impl Record<Outage> for OutageRecord {
    fn of(outage: &Outage) -> Self {
        Self {
            kind: code(outage.kind, &HARD_FAULTS),
            start: Record::of(&outage.start),
            end: Record::of(&outage.end),
        }
    }

    fn read(&self) -> Result<Outage, Corrupt> {
        Ok(Outage {
            kind: choice(self.kind, &HARD_FAULTS)?,
            start: self.start.read()?,
            end: self.end.read()?,
        })
    }
}

impl Record<[u64; 16]> for Counts {
    fn of(counts: &[u64; 16]) -> Self {
        Self(counts.map(U64::new))
    }

    fn read(&self) -> Result<[u64; 16], Corrupt> {
        Ok(self.0.map(U64::get))
    }
}

impl PortV2 {
    pub(super) fn of<const LANES: usize>(monitor: &Monitor<LANES>) -> Self {
        let outages = &monitor.outages;
        Self {
            alarms: AlarmsRecord::of(&monitor.alarms),
            verdicts: VerdictsRecord::of(&monitor.verdicts),
            pace: Record::of(&monitor.clock.pace),
            is_coherent: monitor.is_coherent.into(),
            link_state: code(outages.state, &LINK_STATES),
            last_outage: Record::of(&outages.last),
            counted_at: Record::of(&outages.counted_at),
            outages_by_day: outages.by_day,
            histogram: Record::of(&monitor.histogram.base),
        }
    }

    /// The first of the results says whether the link is coherent.
    pub(super) fn read(
        &self,
        alarms: &mut AlarmTable,
        clock: &mut Clock,
        verdicts: &mut Verdicts,
    ) -> Result<(bool, Outages, Histogram), Corrupt> {
        self.alarms.add_to(alarms)?;
        self.verdicts.add_to(verdicts)?;
        clock.pace = self.pace.read()?;
        let outages = Outages {
            state: choice(self.link_state, &LINK_STATES)?,
            last: self.last_outage.read()?,
            counted_at: self.counted_at.read()?,
            by_day: self.outages_by_day,
        };
        Ok((self.is_coherent.read()?, outages, Histogram::since(self.histogram.read()?)))
    }
}

impl LaneV2 {
    pub(super) fn of(lane: &Lane) -> Self {
        Self {
            osnr: Record::of(&lane.osnr),
            usage: code(lane.usage, &USAGES),
            missed_bers: lane.carrier.missed_bers,
            last_excess: Record::of(&lane.laser.last_excess),
            stepped: lane.laser.stepped.into(),
            verdicts: VerdictsRecord::of(&lane.verdicts),
        }
    }

    pub(super) fn read(&self, lane: &mut Lane) -> Result<(), Corrupt> {
        lane.osnr = self.osnr.read()?;
        lane.usage = choice(self.usage, &USAGES)?;
        lane.carrier.missed_bers = self.missed_bers;
        lane.laser.last_excess = self.last_excess.read()?;
        lane.laser.stepped = self.stepped.read()?;
        self.verdicts.add_to(&mut lane.verdicts)
    }
}
