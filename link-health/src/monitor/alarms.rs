//! The link's score and pending outputs. The table holds the worst result of each check on any
//! lane. That result recovers slowly, so that an intermittent fault is remembered between
//! occurrences.

use core::time::Duration;

use super::finding::{Alert, Finding, KINDS, Kind, Severity};
use super::scale::{Band, PERFECT};
use super::series::HOURS_A_DAY;
use super::verdicts::{Kinds, Verdict, Verdicts};
use super::{Config, Output};
use crate::trace::trace;

/// The worst band that was reported. It is lowered only after the quiet time.
#[derive(Debug, Clone, Copy)]
pub(super) struct Latch {
    pub band: Band,
    pub quiet_hours: u16,
}

impl Latch {
    const OPEN: Self = Self { band: Band::Normal, quiet_hours: 0 };

    /// Returns whether `band` is worse than the latched band.
    fn raise(&mut self, band: Band) -> bool {
        let is_new = band > self.band;
        if band >= self.band {
            *self = Self { band, quiet_hours: 0 };
        }
        is_new
    }

    /// Counts quiet hours, if `band`, the present result, is better than the latched band. The
    /// first hour counted was only partly quiet, so `try_lower` waits for one more.
    fn wait(&mut self, hours: u16, band: Band) {
        if band < self.band {
            self.quiet_hours = self.quiet_hours.saturating_add(hours);
        }
    }

    /// Lowers the latch to `band` if the quiet time is over, and returns whether it did.
    fn try_lower(&mut self, band: Band, config: &Config) -> bool {
        let lowers = self.quiet_hours > config.quiet_hours();
        if lowers {
            *self = Self { band, quiet_hours: 0 };
        }
        lowers
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Held {
    pub lane: u8,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub held: Held,
    pub latch: Latch,
    /// The lanes whose warning has been announced.
    pub warned_lanes: u32,
    /// The alert that waits to be polled, if its kind is in `unpolled`.
    pub alert: Held,
    pub alert_nanos: u64,
}

#[derive(Debug, Clone)]
pub(super) struct AlarmTable {
    pub entries: [Entry; KINDS],
    /// The entries that cost points or are latched.
    pub open: Kinds,
    pub unpolled: Kinds,
    pub request: Latch,
    pub request_is_unpolled: bool,
    /// Whether the caller has polled a maintenance request, and not yet its end.
    pub request_is_reported: bool,
}

const CLEAR: Held = Held { lane: 0, verdict: Verdict::CLEAR };

impl AlarmTable {
    pub const EMPTY: Self = Self {
        entries: [Entry {
            held: CLEAR,
            latch: Latch::OPEN,
            warned_lanes: 0,
            alert: CLEAR,
            alert_nanos: 0,
        }; KINDS],
        open: Kinds::NONE,
        unpolled: Kinds::NONE,
        request: Latch::OPEN,
        request_is_unpolled: false,
        request_is_reported: false,
    };

    /// Clears everything except the outputs that have not been polled.
    pub fn reset(&mut self) {
        for entry in &mut self.entries {
            entry.held = CLEAR;
            entry.latch = Latch::OPEN;
            entry.warned_lanes = 0;
        }
        self.open = Kinds::NONE;
        self.request = Latch::OPEN;
    }

    /// Restores the points of these checks at once, without the slow recovery.
    pub fn release(&mut self, kinds: Kinds) {
        kinds.for_each(|kind| self.entries[kind as usize].held = CLEAR);
    }

    #[inline]
    pub fn record(&mut self, now: Duration, lane: u8, verdicts: &Verdicts) {
        for kind in verdicts.adverse {
            self.record_one(now, kind, Held { lane, verdict: verdicts.get(kind) });
        }
    }

    pub fn record_one(&mut self, now: Duration, kind: Kind, found: Held) {
        let (entry, band) = (&mut self.entries[kind as usize], Band::of(found.verdict.points));
        if found.verdict.points <= entry.held.verdict.points {
            entry.held = found;
        }
        self.open.set(kind, true);
        self.request_is_unpolled |= self.request.raise(request_band(band));
        let lane_bit = u32::from(band >= Band::Warning) << found.lane;
        let is_new = entry.latch.raise(band) || lane_bit & !entry.warned_lanes != 0;
        // Only a more severe alert replaces a pending one. Another lane's alert is raised after the
        // pending one has been polled.
        let is_outranked =
            self.unpolled.contains(kind) && Band::of(entry.alert.verdict.points) >= band;
        if is_new && !is_outranked {
            trace!("{:?} on lane index {} is in {:?}", kind, found.lane, band);
            entry.alert = found;
            entry.alert_nanos = now.as_nanos().try_into().unwrap_or(u64::MAX);
            entry.warned_lanes |= lane_bit;
            self.unpolled.set(kind, true);
        }
    }

    /// Lets each entry recover for `hours`, but no further than the present result of its worst
    /// lane.
    pub fn recover<'a>(
        &mut self,
        hours: u16,
        lanes: impl Iterator<Item = (&'a Verdicts, u8)> + Clone,
        config: &Config,
    ) {
        let climb = f32::from(hours) * config.recovery_points_per_day / f32::from(HOURS_A_DAY);
        let mut link_band = Band::Normal;
        for kind in self.open {
            let Entry { held, latch, warned_lanes, .. } = &mut self.entries[kind as usize];
            held.verdict.points = (held.verdict.points + climb).min(PERFECT);
            let (mut band, mut warning_lanes) = (Band::Normal, 0);
            for (verdicts, lane) in lanes.clone() {
                let verdict = verdicts.get(kind);
                if verdict.points < held.verdict.points {
                    *held = Held { lane, verdict };
                }
                band = band.max(Band::of(verdict.points));
                warning_lanes |= u32::from(Band::of(verdict.points) >= Band::Warning) << lane;
            }
            latch.wait(hours, band);
            if latch.try_lower(band, config) {
                *warned_lanes &= warning_lanes;
            }
            self.open.set(kind, held.verdict.points < PERFECT || latch.band > Band::Normal);
            link_band = link_band.max(band);
        }
        self.request.wait(hours, request_band(link_band));
        if self.needs_maintenance() && Band::of(self.score()) < Band::Warning {
            self.request.try_lower(Band::Normal, config);
        }
    }

    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        let findings = self.open.map(|kind| self.finding(kind));
        findings.filter(|finding| finding.score < PERFECT)
    }

    pub fn finding(&self, kind: Kind) -> Finding {
        let Held { lane, verdict } = self.entries[kind as usize].held;
        verdict.finding(kind, lane)
    }

    pub fn score(&self) -> f32 {
        self.findings().map(|finding| finding.score).fold(PERFECT, f32::min)
    }

    pub fn needs_maintenance(&self) -> bool {
        self.request.band > Band::Normal
    }

    pub fn is_recovering(&self) -> bool {
        // Only a reading ends a silence, so that needs no timer.
        { self.open }.any(|kind| kind != Kind::Stale) || self.needs_maintenance()
    }

    #[inline]
    pub fn poll(&mut self) -> Option<Output> {
        let is_cleared = self.request_is_reported && !self.needs_maintenance();
        if self.unpolled == Kinds::NONE && !self.request_is_unpolled && !is_cleared {
            return None;
        }
        Some(self.take_output())
    }

    fn take_output(&mut self) -> Output {
        if let Some(kind) =
            self.unpolled.min_by_key(|&kind| self.entries[kind as usize].alert_nanos)
        {
            self.unpolled.set(kind, false);
            let Entry { alert: Held { lane, verdict }, alert_nanos, .. } =
                self.entries[kind as usize];
            let severity = match Band::of(verdict.points) {
                // It asks for no maintenance, since the collector is the likelier cause.
                _ if kind == Kind::Stale => Severity::Warning,
                Band::Normal | Band::Watch => Severity::Info,
                Band::Warning => Severity::Warning,
                Band::Repair => Severity::Critical,
            };
            let finding = verdict.finding(kind, lane);
            return Output::Alert(Alert {
                time: Duration::from_nanos(alert_nanos),
                severity,
                finding,
            });
        }
        self.request_is_reported = core::mem::take(&mut self.request_is_unpolled);
        if self.request_is_reported {
            Output::MaintenanceRequested
        } else {
            Output::MaintenanceCleared
        }
    }
}

/// One request covers both `warning` and `repair`.
fn request_band(band: Band) -> Band {
    if band >= Band::Warning { Band::Warning } else { Band::Normal }
}
