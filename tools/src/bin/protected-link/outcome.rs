//! What came of a run, as JSON and in words.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use crate::chronicle::{Chronicle, Entry};
use crate::host::Host;
use crate::setup::Setup;
use crate::stack::Layer;
use crate::traffic::Traffic;

/// Counts are of both directions together. `docs/protected-link.md` explains each key.
#[derive(Debug, Serialize)]
pub struct Outcome {
    pub seed: u64,
    pub traffic: Traffic,
    pub without: Vec<Layer>,
    pub sent: u64,
    pub delivered: u64,
    pub lost: u64,
    pub duplicated: u64,
    pub reordered: u64,
    pub corrupted: u64,
    pub switches: u64,
    pub transport_replays: Option<u64>,
    pub detect_ms: Option<f64>,
    pub longest_gap_ms: f64,
    pub warned_hours_ahead: Option<f64>,
    pub cause: Option<String>,
    pub active_path: String,
    pub frames_sent: u64,
    pub frames_lost: u64,
    pub link_replays: u64,
    pub link_nacks: u64,
    pub uncorrectable: u64,
    pub timeline: Vec<Entry>,
}

fn millis(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e5).round() / 100.0
}

impl Outcome {
    pub fn new(setup: &Setup, hosts: &[Host; 2], chronicle: Chronicle<'_>) -> Self {
        let sum = |count: fn(&Host) -> u64| hosts.iter().map(count).sum();
        let (sent, delivered) = (sum(|host| host.ledger.sent()), sum(|host| host.ledger.delivered));
        let frames_sent = sum(|host| host.frames_sent);
        Self {
            seed: setup.seed,
            traffic: setup.traffic,
            without: setup.without.clone(),
            sent,
            delivered,
            lost: sent - delivered,
            duplicated: sum(|host| host.ledger.duplicated),
            reordered: sum(|host| host.ledger.reordered),
            corrupted: sum(|host| host.ledger.corrupted),
            switches: chronicle.switches,
            transport_replays: hosts.iter().map(|host| host.transport.replays()).sum(),
            detect_ms: chronicle.detection_time().map(millis),
            longest_gap_ms: millis(hosts[0].ledger.longest_gap.max(hosts[1].ledger.longest_gap)),
            warned_hours_ahead: chronicle.hours_ahead().map(|hours| (10.0 * hours).round() / 10.0),
            cause: chronicle.cause().map(|cause| cause.to_string()),
            active_path: hosts[0].stack.port().link().active().to_string(),
            frames_sent,
            frames_lost: frames_sent - sum(|host| host.frames_received),
            link_replays: sum(|host| host.stack.port().stats().replays),
            link_nacks: sum(|host| host.stack.port().stats().nacks_sent),
            uncorrectable: sum(|host| host.stack.uncorrectable()),
            timeline: chronicle.entries,
        }
    }

    pub fn is_intact(&self) -> bool {
        self.lost + self.duplicated + self.reordered + self.corrupted == 0
    }
}

/// The summary under the timeline.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sent, lost, duplicated, reordered, corrupted, .. } = self;
        match self.is_intact() {
            true => writeln!(f, "All {sent} messages arrived intact, once each and in order.")?,
            false => writeln!(
                f,
                "Of {sent} messages, {lost} were lost, {duplicated} duplicated, {reordered} \
                 reordered and {corrupted} corrupted."
            )?,
        }
        write!(f, "Longest gap: {:.1} ms. Switches: {}.", self.longest_gap_ms, self.switches)?;
        write!(f, " Replays: {} by the link", self.link_replays)?;
        match self.transport_replays {
            Some(replays) => writeln!(f, ", {replays} by TTP.")?,
            None => writeln!(f, ".")?,
        }
        if let Some(ms) = self.detect_ms {
            writeln!(f, "The loss of light was detected in {ms:.1} ms.")?;
        }
        match self.warned_hours_ahead {
            Some(hours @ 0.0..) => writeln!(
                f,
                "The warning came {hours:.0} hours before an unprotected line would have failed."
            ),
            Some(_) => writeln!(f, "The warning came after an unprotected line would have failed."),
            None => Ok(()),
        }
    }
}
