//! A port's verdict, and the words for it.

use std::cmp::Ordering;
use std::time::Duration;

use link_health::monitor::{Band, Cause, Diagnosis, Forecast, Kind, Outage, Status};

/// A port's verdict.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs, reason = "`link_health` describes each")]
pub struct Summary {
    pub status: Status,
    pub score: f32,
    pub band: Band,
    /// The worst lane, as the user counts.
    pub lane: Option<u8>,
    pub diagnosis: Option<Diagnosis>,
    pub forecast: Option<Forecast>,
    pub last_reading: Option<Duration>,
    /// When the readings stopped, if all of them have.
    pub silent_since: Option<Duration>,
    pub last_outage: Option<Outage>,
    pub outages: u16,
    pub fec_limit: f32,
}

impl Summary {
    /// The score, if it means anything.
    pub fn ranked_score(&self) -> Option<f32> {
        self.status.is_ranked().then_some(self.score)
    }

    /// The diagnosis, if the port is in use.
    pub fn ranked_diagnosis(&self) -> Option<Diagnosis> {
        self.diagnosis.filter(|_| self.status.is_ranked())
    }

    /// The cause, which is `unknown` if there is none.
    pub fn cause(&self) -> Cause {
        self.ranked_diagnosis().map_or(Cause::Unknown, |it| it.cause)
    }

    /// The band, or else `stale`, `unjudged` or `unused`.
    pub fn label(&self) -> String {
        match self.status {
            Status::Stale if self.band < Band::Warning => "stale".into(),
            Status::Unjudged => "unjudged".into(),
            _ if self.is_unused() => "unused".into(),
            _ => self.band.to_string(),
        }
    }

    /// Whether the port is shut, has never had light, or is copper.
    pub fn is_unused(&self) -> bool {
        !self.status.is_ranked() && self.status != Status::Unjudged
    }

    /// Why a port is not ranked.
    pub fn why_apart(&self) -> &'static str {
        match self.status {
            Status::Disabled => "shut",
            Status::NeverLit => "never had light",
            Status::Copper => "copper",
            _ => "no readings to judge by",
        }
    }

    /// Worst first, then those that could not be judged, and then those not in use.
    pub fn order(&self, other: &Self) -> Ordering {
        let key = |it: &Self| {
            it.ranked_score().unwrap_or(if it.status == Status::Unjudged { 200.0 } else { 300.0 })
        };
        key(self).total_cmp(&key(other))
    }

    /// Its last outage, in words.
    pub fn outage(&self) -> Option<String> {
        let Outage { kind, start, end, .. } = self.last_outage?;
        let state = match kind {
            Kind::LossOfSignal => "dark",
            Kind::LossOfLock => "out of lock",
            _ => "not sending",
        };
        Some(match end {
            // It was shut meanwhile, and has not come back.
            Some(_) if self.status == Status::Down => format!("was {state} at {}", minute(start)),
            Some(end) => {
                format!("was {state} at {}, and recovered at {}", minute(start), minute(end))
            }
            None => format!("has been {state} since {}", minute(start)),
        })
    }
}

/// Rounds down, so that what is shown stays within its band.
pub fn tenths(points: f32) -> f64 {
    (f64::from(points) * 10.0 + 1e-4).floor() / 10.0
}

/// From the time since the Unix epoch.
pub fn timestamp(time: Duration) -> jiff::Timestamp {
    jiff::Timestamp::UNIX_EPOCH.saturating_add(time).unwrap_or(jiff::Timestamp::MAX)
}

/// Such as `2026-01-31 23:00 UTC`.
pub fn minute(time: Duration) -> impl std::fmt::Display {
    timestamp(time).strftime("%Y-%m-%d %H:%M UTC")
}

/// Such as `42 h, by receive power`.
pub fn time_left(Forecast { quantity, time_left, .. }: Forecast) -> String {
    match time_left.as_secs_f64() / 3600.0 {
        0.0 => format!("none: {quantity} is at its limit"),
        ..1.0 => format!("under an hour, by {quantity}"),
        hours @ ..48.0 => format!("{hours:.0} h, by {quantity}"),
        hours => format!("{:.0} days, by {quantity}", hours / 24.0),
    }
}
