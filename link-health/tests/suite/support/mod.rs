//! Readings, and a monitor that keeps its own time and news.

use std::time::Duration;

use link_health::monitor::{Alert, Cause, Config, Kind, Monitor, Output, Severity};
use link_health::{Event, Reading};
use scaleup_sim::optics::Sample;

pub const HOUR: Duration = Duration::from_hours(1);
pub const DAY: Duration = Duration::from_hours(24);
/// 2026-01-01 00:00 UTC.
pub const START: Duration = Duration::from_secs(1_767_225_600);

pub fn reading(fill: impl FnOnce(&mut Reading)) -> Reading {
    let mut reading = Reading::default();
    fill(&mut reading);
    reading
}

/// A sound direct-detect lane, with `change` made to it.
pub fn healthy(change: impl FnOnce(&mut Reading)) -> Reading {
    reading(|reading| {
        reading.temperature_c = Some(45.0);
        reading.voltage_v = Some(3.3);
        reading.tx_bias_ma = Some(40.0);
        reading.tx_power_dbm = Some(1.0);
        reading.far_tx_power_dbm = Some(1.0);
        reading.rx_power_dbm = Some(-3.0);
        reading.pre_fec_ber = Some(1e-8);
        reading.uncorrectable = Some(0);
        change(reading);
    })
}

pub fn from_sample(sample: Sample) -> Reading {
    reading(|reading| {
        reading.temperature_c = Some(sample.temperature_c as f32);
        reading.voltage_v = Some(sample.voltage_v as f32);
        reading.tx_bias_ma = Some(sample.tx_bias_ma as f32);
        reading.tx_power_dbm = Some(sample.tx_power_dbm as f32);
        reading.far_tx_power_dbm = Some(sample.far_tx_power_dbm as f32);
        reading.rx_power_dbm = Some(sample.rx_power_dbm as f32);
        reading.pre_fec_ber = Some(sample.ber as f32);
    })
}

#[derive(Debug, Clone)]
pub struct Watched<const LANES: usize = 1> {
    pub monitor: Monitor<LANES>,
    pub now: Duration,
    pub news: Vec<Output>,
}

impl Watched {
    pub fn new() -> Self {
        Self::with(Config::default())
    }

    /// After three healthy days.
    pub fn settled() -> Self {
        let mut link = Self::new();
        link.hourly(72, |_| healthy(|_| ()));
        link
    }
}

impl<const LANES: usize> Watched<LANES> {
    pub fn with(config: Config) -> Self {
        Self { monitor: Monitor::new(config).unwrap(), now: START, news: Vec::new() }
    }

    pub fn send(&mut self, event: Event<'_>) {
        self.monitor.handle_event(self.now, event).unwrap();
        self.news.extend(std::iter::from_fn(|| self.monitor.poll_output()));
    }

    /// Gives `count` readings, each followed by `interval`. They are made from their numbers.
    pub fn every(&mut self, interval: Duration, count: u32, mut make: impl FnMut(f32) -> Reading) {
        for number in 0..count {
            self.send(Event::Reading(0, &make(number as f32)));
            self.now += interval;
        }
    }

    pub fn hourly(&mut self, count: u32, make: impl FnMut(f32) -> Reading) {
        self.every(HOUR, count, make);
    }

    pub fn once(&mut self, change: impl FnOnce(&mut Reading)) {
        let reading = healthy(change);
        self.hourly(1, |_| reading);
    }

    pub fn alerts(&self) -> Vec<Alert> {
        let alert =
            |output: &Output| if let Output::Alert(alert) = output { Some(*alert) } else { None };
        self.news.iter().filter_map(alert).collect()
    }

    pub fn warnings(&self) -> Vec<Alert> {
        self.alerts().into_iter().filter(|alert| alert.severity >= Severity::Warning).collect()
    }

    /// The gravest alert of a kind so far.
    pub fn gravest(&self, kind: Kind) -> Option<Severity> {
        let of_kind = self.alerts().into_iter().filter(|alert| alert.finding.kind == kind);
        of_kind.map(|alert| alert.severity).max()
    }

    pub fn requests(&self) -> usize {
        self.news.iter().filter(|&&output| output == Output::MaintenanceRequested).count()
    }

    pub fn cause(&self) -> Option<Cause> {
        self.monitor.diagnosis().map(|diagnosis| diagnosis.cause)
    }
}
