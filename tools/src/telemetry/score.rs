//! Replaying one link's rows through a monitor and an index.

use std::time::Duration;

use anyhow::Result;
use link_health::index::{self, Index, Terms};
use link_health::monitor::{self, Alert, Band, Diagnosis, Forecast, Monitor, Output};
use link_health::{ConfigError, Event, Module};

use super::{Link, Row};

/// A link as of its last row.
#[derive(Debug)]
#[allow(missing_docs, reason = "`link_health` describes each")]
pub struct Report<'a> {
    pub link: &'a Link,
    pub last_reading: Option<Duration>,
    pub score: f32,
    pub band: Band,
    pub lhi: Option<f32>,
    pub terms: Option<Terms>,
    pub diagnosis: Option<Diagnosis>,
    pub forecast: Option<Forecast>,
    /// All that were raised, in order.
    pub alerts: Vec<Alert>,
    /// When maintenance was requested.
    pub requests: Vec<Duration>,
}

/// A monitor and an index that have seen nothing yet.
#[derive(Debug)]
pub struct Scorer(Monitor<1>, Index<1>);

impl Scorer {
    /// Checks the settings.
    pub fn new(monitor: monitor::Config, index: index::Config) -> Result<Self, ConfigError> {
        Ok(Self(Monitor::new(monitor)?, Index::new(index)?))
    }

    /// Every link's report, worst first.
    pub fn rank<'a>(&self, links: &'a [Link]) -> Result<Vec<Report<'a>>> {
        let reports = links.iter().map(|link| self.replay(link, |_, _| ()));
        let mut reports = reports.collect::<Result<Vec<_>>>()?;
        let lhi = |report: &Report<'_>| report.lhi.unwrap_or(100.0);
        reports.sort_by(|one, other| {
            (one.score.total_cmp(&other.score))
                .then(lhi(one).total_cmp(&lhi(other)))
                .then_with(|| one.link.name.cmp(&other.link.name))
        });
        Ok(reports)
    }

    /// Scores one link. `observe` sees the monitor after each row.
    pub fn replay<'a>(
        &self,
        link: &'a Link,
        mut observe: impl FnMut(&Row, &Monitor<1>),
    ) -> Result<Report<'a>> {
        let (mut monitor, mut index) = (self.0.clone(), self.1.clone());
        let (mut alerts, mut requests, mut serial) = (Vec::new(), Vec::new(), 0);
        let last_bias = link.rows.iter().rposition(|row| row.reading().tx_bias_ma.is_some());
        for (number, row) in link.rows.iter().enumerate() {
            let (now, reading) = (row.time(), row.reading());
            if row.serial != serial && row.serial != 0 {
                serial = row.serial;
                let module = Module::new(&serial.to_le_bytes());
                monitor.handle_event(now, Event::Module(&module))?;
                index.handle_event(now, Event::Module(&module))?;
            }
            monitor.handle_event(now, Event::Reading(0, &reading))?;
            // Only the last index is reported, so only it needs what the monitor has learned.
            if Some(number) == last_bias
                && let Some(baseline) = monitor.bias_baseline(0)
            {
                index.set_bias_baseline(0, baseline)?;
            }
            index.handle_event(now, Event::Reading(0, &reading))?;
            while let Some(output) = monitor.poll_output() {
                match output {
                    Output::Alert(alert) => alerts.push(alert),
                    Output::MaintenanceRequested => requests.push(now),
                    _ => {}
                }
            }
            observe(row, &monitor);
        }
        Ok(Report {
            link,
            last_reading: monitor.last_reading(),
            score: monitor.score(),
            band: monitor.band(),
            lhi: index.lhi(),
            terms: index.terms(0),
            diagnosis: monitor.diagnosis(),
            forecast: monitor.forecast(),
            alerts,
            requests,
        })
    }
}
