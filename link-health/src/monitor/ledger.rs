//! The link's score and news. It holds the worst that each check has found on any lane, and lets
//! that go slowly, so that an intermittent fault is not forgotten between its outbreaks.

use core::time::Duration;

use super::finding::{Alert, Finding, KINDS, Kind, Severity};
use super::scale::{Band, PERFECT};
use super::series::HOURS_A_DAY;
use super::stored::stored;
use super::verdicts::{Kinds, Verdict, Verdicts};
use super::{Config, Output};

/// The worst band that was announced. It eases only after a quiet time.
#[derive(Debug, Clone, Copy)]
struct Latch {
    band: Band,
    quiet_hours: u16,
}

stored!(Latch { band: Band, quiet_hours: u16 });

impl Latch {
    const OPEN: Self = Self { band: Band::Normal, quiet_hours: 0 };

    /// Returns whether `band` is news.
    fn meet(&mut self, band: Band) -> bool {
        let is_news = band > self.band;
        if band >= self.band {
            *self = Self { band, quiet_hours: 0 };
        }
        is_news
    }

    /// Counts hours for all of which things were no worse than `worst`, and end at `band`.
    fn wait(&mut self, hours: u16, worst: Band, band: Band, config: &Config) {
        if worst < self.band {
            self.quiet_hours = self.quiet_hours.saturating_add(hours);
        } else if band < self.band {
            self.quiet_hours = hours - 1;
        }
        if self.quiet_hours >= config.quiet_hours() {
            *self = Self { band, quiet_hours: 0 };
        }
    }
}

#[derive(Debug, Clone, Copy)]
struct Held {
    lane: u8,
    verdict: Verdict,
}

stored!(Held { lane: u8, verdict: Verdict });

#[derive(Debug, Clone, Copy)]
struct Entry {
    held: Held,
    latch: Latch,
    /// The alert that waits to be polled, if its kind is in `unpolled`.
    alert: Held,
    alert_nanos: u64,
}

stored!(Entry { held: Held, latch: Latch, alert: Held, alert_nanos: u64 });

#[derive(Debug, Clone)]
pub(super) struct Ledger {
    entries: [Entry; KINDS],
    /// The entries that cost points or are latched.
    open: Kinds,
    unpolled: Kinds,
    request: Latch,
    request_is_unpolled: bool,
    /// Whether the last that the caller heard was a request.
    request_is_known: bool,
}

stored!(Ledger {
    entries: [Entry; KINDS],
    open: Kinds,
    unpolled: Kinds,
    request: Latch,
    request_is_unpolled: bool,
    request_is_known: bool,
});

const CLEAR: Held = Held { lane: 0, verdict: Verdict::CLEAR };

impl Ledger {
    pub const EMPTY: Self = Self {
        entries: [Entry { held: CLEAR, latch: Latch::OPEN, alert: CLEAR, alert_nanos: 0 }; KINDS],
        open: Kinds::NONE,
        unpolled: Kinds::NONE,
        request: Latch::OPEN,
        request_is_unpolled: false,
        request_is_known: false,
    };

    /// Forgets all but the news that has not been polled.
    pub fn reset(&mut self) {
        for entry in &mut self.entries {
            (entry.held, entry.latch) = (CLEAR, Latch::OPEN);
        }
        (self.open, self.request) = (Kinds::NONE, Latch::OPEN);
    }

    #[inline]
    pub fn record(&mut self, now: Duration, lane: u8, verdicts: &Verdicts) {
        for kind in verdicts.adverse {
            let verdict = verdicts.get(kind);
            if verdict.points <= self.entries[kind as usize].held.verdict.points {
                self.worsen(now, kind, Held { lane, verdict });
            }
        }
    }

    fn worsen(&mut self, now: Duration, kind: Kind, held: Held) {
        let (entry, band) = (&mut self.entries[kind as usize], Band::of(held.verdict.points));
        entry.held = held;
        self.open.set(kind, true);
        // An alert that waits gives way only to a graver one.
        let outranked =
            self.unpolled.contains(kind) && Band::of(entry.alert.verdict.points) >= band;
        if entry.latch.meet(band) && !outranked {
            (entry.alert, entry.alert_nanos) =
                (held, now.as_nanos().try_into().unwrap_or(u64::MAX));
            self.unpolled.set(kind, true);
        }
        self.request_is_unpolled |= self.request.meet(request_band(band));
    }

    /// Lets each entry climb for `hours`, up to what its check now says of the worst lane.
    pub fn recover<'a>(
        &mut self,
        hours: u16,
        lanes: impl Iterator<Item = &'a Verdicts> + Clone,
        config: &Config,
    ) {
        let climb = f32::from(hours) * config.recovery_points_per_day / f32::from(HOURS_A_DAY);
        let (mut link_before, mut link_after) = (Band::Normal, Band::Normal);
        for kind in self.open {
            let Entry { held, latch, .. } = &mut self.entries[kind as usize];
            let before = Band::of(held.verdict.points);
            held.verdict.points = (held.verdict.points + climb).min(PERFECT);
            for (verdicts, lane) in lanes.clone().zip(0..) {
                if verdicts.get(kind).points < held.verdict.points {
                    *held = Held { lane, verdict: verdicts.get(kind) };
                }
            }
            let after = Band::of(held.verdict.points);
            latch.wait(hours, before, after, config);
            self.open.set(kind, held.verdict.points < PERFECT || latch.band > Band::Normal);
            (link_before, link_after) = (link_before.max(before), link_after.max(after));
        }
        self.request.wait(hours, request_band(link_before), request_band(link_after), config);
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
        self.open != Kinds::NONE || self.needs_maintenance()
    }

    #[inline]
    pub fn poll(&mut self) -> Option<Output> {
        let is_cleared = self.request_is_known && !self.needs_maintenance();
        if self.unpolled == Kinds::NONE && !self.request_is_unpolled && !is_cleared {
            return None;
        }
        Some(self.take_news())
    }

    fn take_news(&mut self) -> Output {
        if let Some(kind) =
            self.unpolled.min_by_key(|&kind| self.entries[kind as usize].alert_nanos)
        {
            self.unpolled.set(kind, false);
            let Entry { alert: Held { lane, verdict }, alert_nanos, .. } =
                self.entries[kind as usize];
            let severity = match Band::of(verdict.points) {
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
        self.request_is_known = core::mem::take(&mut self.request_is_unpolled);
        if self.request_is_known {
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
