//! One port's monitor, with what the tools remember beside it.

use std::time::Duration;

use anyhow::Result;
use link_health::monitor::{Config, Kind, Monitor, Output, Status};
use link_health::{Event, Module, Reading};
use serde::{Deserialize, Serialize};

use super::Summary;

/// A step in bias this soon after a service is the new module's.
const SWAP_WINDOW: Duration = Duration::from_hours(48);

/// What is known of a module, apart from its readings.
#[derive(Debug, Clone, PartialEq)]
pub struct Plate {
    serial: Option<String>,
    /// Its limits may be set.
    pub module: Module,
}

impl Plate {
    /// With no limits. A serial number that was not read, such as `Unknown`, counts as none.
    pub fn new(serial: &str) -> Self {
        let serial = serial.trim().to_lowercase();
        let module = Module::new(serial.as_bytes());
        Self { serial: module.is_identified().then_some(serial), module }
    }
}

/// An alert, in words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "`link_health` describes each")]
pub struct Notice {
    pub time: Duration,
    pub kind: String,
    pub severity: String,
    pub message: String,
}

/// The score and the worst readings at one time, with NaN for none.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each name is a quantity and its unit")]
pub struct Point {
    pub unix_s: u32,
    pub rx_power_dbm: f32,
    pub tx_bias_ma: f32,
    pub temperature_c: f32,
    pub voltage_v: f32,
    pub pre_fec_ber: f32,
}

/// What is stored of one port.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Saved {
    /// How many lanes the history has.
    pub lanes: u8,
    history: Vec<u8>,
    /// What the tools add.
    pub memory: Memory,
}

/// What is stored beside a monitor's history. A change to it is a new version of the state file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    /// What the user calls the first lane.
    pub first_lane: u8,
    /// Whether errors and lock are known for the whole port, and not by lane.
    pub counts_by_port: bool,
    /// When the last round was, whatever it held.
    pub last_time: Option<Duration>,
    /// When it was last marked as serviced.
    pub serviced_at: Option<Duration>,
    serial: Option<String>,
    /// Another serial number, which has been read once.
    candidate: Option<String>,
    /// All that were raised, in order.
    pub alerts: Vec<Notice>,
    /// When maintenance was requested.
    pub requests: Vec<Duration>,
    /// For a plot.
    pub trend: Vec<Point>,
}

/// Judges one port.
#[derive(Debug, Clone)]
pub struct Judge<const LANES: usize> {
    monitor: Monitor<LANES>,
    /// The last that the monitor was told of.
    module: Option<Module>,
    /// What is stored with it.
    pub memory: Memory,
}

impl<const LANES: usize> Judge<LANES> {
    /// A new one, or one that goes on from where it was saved.
    ///
    /// # Errors
    /// If a setting is out of range, or the history cannot be used.
    pub fn new(config: Config, saved: Option<&Saved>) -> Result<Self> {
        let mut monitor = Monitor::new(config)?;
        saved.map(|saved| monitor.restore(&saved.history)).transpose()?;
        Ok(Self {
            monitor,
            module: None,
            memory: saved.map(|saved| saved.memory.clone()).unwrap_or_default(),
        })
    }

    /// The monitor.
    pub fn monitor(&self) -> &Monitor<LANES> {
        &self.monitor
    }

    /// Says which module the next readings are of, and returns whether they are to be given. Another
    /// serial number counts once it is not contradicted by the next round, since one read may be garbled.
    pub fn identify(&mut self, now: Duration, plate: &Plate) -> bool {
        let Memory { serial, candidate, .. } = &mut self.memory;
        if plate.serial.is_none() || plate.serial == *serial {
            *candidate = None;
        } else if serial.is_none() || plate.serial == *candidate {
            *candidate = None;
            serial.clone_from(&plate.serial);
        } else {
            candidate.clone_from(&plate.serial);
            self.memory.last_time = Some(now);
            return false;
        }
        self.describe(now, plate);
        true
    }

    /// Gives the limits of the module that is known. Those of another are passed over.
    pub fn describe(&mut self, now: Duration, plate: &Plate) {
        let is_known = plate.serial.is_none() || plate.serial == self.memory.serial;
        if is_known && self.module.replace(plate.module) != Some(plate.module) {
            self.send(now, Event::Module(&plate.module));
        }
    }

    /// Gives a lane's reading. The lane must exist.
    #[inline]
    pub fn add(&mut self, now: Duration, lane: u8, reading: &Reading) {
        self.memory.last_time = Some(now);
        self.send(now, Event::Reading(lane, reading));
        if self.memory.serviced_at.is_some_and(|time| now.saturating_sub(time) <= SWAP_WINDOW) {
            self.excuse_swap(now);
        }
    }

    /// Gives the running counts of the FEC's histogram.
    pub fn add_histogram(&mut self, now: Duration, counts: &[u64]) {
        self.send(now, Event::FecHistogram(counts));
    }

    /// Accepts the port's state as the new normal.
    pub fn service(&mut self, now: Duration) {
        self.memory.serviced_at = Some(now);
        self.excuse_swap(now);
        self.send(now, Event::Serviced);
    }

    fn excuse_swap(&mut self, now: Duration) {
        if self.monitor.may_have_been_swapped() {
            self.send(now, Event::Serviced);
            self.send(now, Event::Replaced);
        }
    }

    /// Lets time pass with no reading.
    pub fn wait_until(&mut self, now: Duration) {
        self.send(now, Event::Timeout);
    }

    #[inline]
    fn send(&mut self, now: Duration, event: Event<'_>) {
        self.monitor.handle_event(now, event).expect("the caller keeps to the lanes");
        while let Some(output) = self.monitor.poll_output() {
            match output {
                Output::Alert(alert) => self.memory.alerts.push(Notice {
                    time: alert.time,
                    kind: alert.finding.kind.to_string(),
                    severity: alert.severity.to_string(),
                    message: alert.finding.to_string(),
                }),
                Output::MaintenanceRequested => self.memory.requests.push(now),
                _ => {}
            }
        }
    }

    /// Forgets all but the latest alerts and requests.
    pub fn trim(&mut self) {
        const KEPT: usize = 100;
        let Memory { alerts, requests, .. } = &mut self.memory;
        alerts.drain(..alerts.len().saturating_sub(KEPT));
        requests.drain(..requests.len().saturating_sub(KEPT));
    }

    /// What to store.
    pub fn save(&self) -> Saved {
        let mut history = vec![0; Monitor::<LANES>::HISTORY_LEN];
        self.monitor.save(&mut history).expect("it has that length");
        Saved { lanes: LANES as u8, history, memory: self.memory.clone() }
    }

    /// The verdict as it stands.
    pub fn summary(&self) -> Summary {
        use Kind::*;
        let monitor = &self.monitor;
        let diagnosis = monitor.diagnosis();
        let worst = monitor.findings().min_by(|one, other| one.score.total_cmp(&other.score));
        let is_of_a_lane = |kind: Kind| {
            let is_count = matches!(
                kind,
                LossOfLock
                    | PreFecBer
                    | BerRise
                    | BerJump
                    | BerZero
                    | BerMissing
                    | PostFecBer
                    | Uncorrectable
            );
            kind.is_of_a_lane() && !(is_count && self.memory.counts_by_port)
        };
        let evidence = diagnosis.map(|it| it.evidence).or(worst).filter(|it| is_of_a_lane(it.kind));
        Summary {
            status: monitor.status(),
            score: monitor.score(),
            band: monitor.band(),
            lane: evidence
                .map(|it| it.lane)
                .or(monitor.silent_lane())
                .map(|lane| lane.saturating_add(self.memory.first_lane)),
            silent_since: monitor
                .last_reading()
                .filter(|_| monitor.status() == Status::Stale && monitor.silent_lane().is_none()),
            diagnosis,
            forecast: monitor.forecast(),
            last_reading: monitor.last_reading(),
            last_outage: monitor.last_outage().filter(|_| monitor.outages() > 0),
            outages: monitor.outages(),
            fec_limit: monitor.fec_limit(),
        }
    }
}
