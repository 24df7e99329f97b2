//! Maintenance, over hours to weeks: a score, alerts, a likely cause and the time left.
//!
//! A [`Monitor`] runs every check on every lane. The score is that of the worst [`Finding`], so it
//! can always be explained. `docs/link-health-scoring.md` in the repository has the method.

mod bounds;
mod clock;
mod config;
mod diagnosis;
mod errors;
mod finding;
mod history;
mod lane;
mod laser;
mod ledger;
mod scale;
mod series;
mod stored;
mod surge;
mod trend;
mod verdicts;
mod window;

use core::time::Duration;

use bounds::AllBounds;
use clock::Clock;
pub use config::{Change, Config};
pub use diagnosis::{Cause, Diagnosis};
use errors::LogThresholds;
pub use finding::{Alert, Finding, Kind, Severity};
pub use history::HistoryError;
use lane::{HOURS_REMEMBERED, Lane, Rules};
use ledger::Ledger;
pub use scale::Band;
pub use trend::{Forecast, Quantity, Trend};

use crate::reading::Sieve;
use crate::{BiasBaseline, ConfigError, Error, Event, Module, Reading, Stats};

/// A gap that no regular collector leaves, as when a clock is first set.
const LONG_GAP_HOURS: u16 = 30 * 24;

/// News from a [`Monitor`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Output {
    /// A finding has entered a worse band. Of those of one kind that wait to be polled, the first
    /// of the gravest is kept.
    Alert(Alert),
    /// The score has entered `warning` or `repair`. Open a ticket, and keep high-priority traffic
    /// off the link.
    MaintenanceRequested,
    /// Its reason has been gone for the quiet time, or the link was serviced or its module swapped.
    MaintenanceCleared,
}

/// Watches one end of a link with from 1 to 32 lanes.
///
/// `now` is wall time, such as the time since the Unix epoch, so that a history can span restarts.
/// If it steps back, time stands still, unless it then runs behind for a whole day. Readings may
/// come at any pace, from many a second to one a day.
#[derive(Debug, Clone)]
pub struct Monitor<const LANES: usize> {
    config: Config,
    /// `None` until it is first needed, since a `const fn` cannot take logarithms.
    logs: Option<LogThresholds>,
    module: Module,
    module_id: Option<u64>,
    bounds: AllBounds,
    clock: Clock,

    ledger: Ledger,
    lanes: [Lane; LANES],
    stats: Stats,
}

impl<const LANES: usize> Monitor<LANES> {
    /// A monitor that knows nothing yet. In a `static`, it never passes through the stack.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub const fn new(config: Config) -> Result<Self, ConfigError> {
        const { assert!(matches!(LANES, 1..=32), "a link has from 1 to 32 lanes") };
        if let Err(error) = config.check() {
            return Err(error);
        }
        let module = Module::new(b"");
        Ok(Self {
            config,
            logs: None,
            module,
            module_id: None,
            bounds: AllBounds::new(&module, &config),
            clock: Clock::UNSET,

            ledger: Ledger::EMPTY,
            lanes: [Lane::NEW; LANES],
            stats: Stats::ZERO,
        })
    }

    /// The settings in force.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Changes the settings, as when the FEC changes. They apply from the next reading.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn set_config(&mut self, config: Config) -> Result<(), ConfigError> {
        config.check()?;
        (self.config, self.logs) = (config, None);
        self.bounds = AllBounds::new(&self.module, &config);
        Ok(())
    }

    /// Takes a reading, news of the module, or the passing of time.
    ///
    /// # Errors
    /// If there is no such lane.
    pub fn handle_event(&mut self, now: Duration, event: Event<'_>) -> Result<(), Error> {
        if let Event::Reading(lane, _) = event
            && usize::from(lane) >= LANES
        {
            return Err(Error::NoSuchLane(lane));
        }
        let hours = self.clock.advance(now, &mut self.stats.time_steps_back);
        if hours > 0 {
            self.end_hours(now, hours.try_into().unwrap_or(u16::MAX));
        }
        match event {
            Event::Reading(index, reading) => self.add(now, index, reading),
            Event::Module(module) => {
                (self.module, self.bounds) = (*module, AllBounds::new(module, &self.config));
                if self.module_id.replace(module.id).is_some_and(|before| before != module.id) {
                    self.start_afresh(now, |lane| *lane = Lane::NEW);
                    (self.clock.started_at, self.clock.last_reading) = (None, None);
                }
            }
            Event::Serviced => self.start_afresh(now, Lane::service),
            Event::Timeout => {}
        }
        Ok(())
    }

    /// The next piece of news. News waits until it is polled.
    #[inline]
    pub fn poll_output(&mut self) -> Option<Output> {
        self.ledger.poll()
    }

    /// The end of the hour, if there is a snapshot to take or a score to mend then. Any later event
    /// does that work too, so a caller with regular readings needs no timer.
    pub fn poll_timeout(&self) -> Option<Duration> {
        self.clock
            .end_of_hour()
            .filter(|_| self.clock.hour_has_reading() || self.ledger.is_recovering())
    }

    /// When a reading last had anything to judge by. The score says nothing of the time since, and
    /// is 100 before the first.
    pub fn last_reading(&self) -> Option<Duration> {
        self.clock.last_reading
    }

    /// From 0 to 100. Given the same past, a worse reading never scores higher.
    pub fn score(&self) -> f32 {
        self.ledger.score()
    }

    /// The score's band.
    pub fn band(&self) -> Band {
        Band::of(self.score())
    }

    /// Whether a maintenance request stands, and so high-priority traffic should keep off the link.
    pub fn needs_maintenance(&self) -> bool {
        self.ledger.needs_maintenance()
    }

    /// All that costs the link points, in the order of [`Kind`].
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.ledger.findings()
    }

    /// The likely cause, unless the band is `normal`.
    pub fn diagnosis(&self) -> Option<Diagnosis> {
        diagnosis::diagnose(&self.ledger, &self.lanes)
    }

    /// The first limit that will be reached, if one is within a year.
    pub fn forecast(&self) -> Option<Forecast> {
        let logs = &LogThresholds::new(&self.config);
        let rules = Rules { config: &self.config, bounds: &self.bounds, logs, is_starting: false };
        let forecasts = (self.lanes.iter().zip(0..)).filter_map(|(lane, index)| {
            trend::forecast(lane, index, self.clock.hour_of_day, &rules)
        });
        forecasts.min_by_key(|forecast| forecast.time_left)
    }

    /// A quantity's averages and slopes, or `None` if there is no such lane.
    pub fn trend(&self, lane: u8, quantity: Quantity) -> Option<Trend> {
        Some(trend::trend(self.lanes.get(usize::from(lane))?, quantity, self.clock.hour_of_day))
    }

    /// What has been learned of a laser, for
    /// [`Index::set_bias_baseline`](crate::index::Index::set_bias_baseline). It takes three hours.
    pub fn bias_baseline(&self, lane: u8) -> Option<BiasBaseline> {
        self.lanes.get(usize::from(lane))?.laser.baseline(&self.config)
    }

    /// Counts of input that could not be used.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    fn add(&mut self, now: Duration, index: u8, reading: &Reading) {
        let (config, steady_now) = (&self.config, self.clock.now());
        let started_at =
            self.clock.started_at.unwrap_or(steady_now.saturating_add(config.start_up_time));
        let logs = self.logs.get_or_insert_with(|| LogThresholds::new(config));
        let rules =
            Rules { config, bounds: &self.bounds, logs, is_starting: steady_now < started_at };
        let lane = &mut self.lanes[usize::from(index)];
        if lane.add(steady_now, reading, Sieve { bad_values: &mut self.stats.bad_values }, &rules) {
            (self.clock.last_reading, self.clock.started_at) = (Some(steady_now), Some(started_at));
        }
        self.ledger.record(now, index, &lane.verdicts);
    }

    fn end_hours(&mut self, now: Duration, hours: u16) {
        if hours > LONG_GAP_HOURS {
            self.lanes.iter_mut().for_each(Lane::drop_young_series);
        }
        for _ in 0..hours.min(HOURS_REMEMBERED) {
            let hour = self.clock.next_hour();
            self.lanes.iter_mut().for_each(|lane| lane.end_hour(hour, &self.config));
        }
        self.lanes.iter_mut().for_each(|lane| lane.errors.wait(hours));
        self.record_all(now);
        self.ledger.recover(hours, self.lanes.iter().map(|lane| &lane.verdicts), &self.config);
    }

    fn start_afresh(&mut self, now: Duration, reset: fn(&mut Lane)) {
        self.lanes.iter_mut().for_each(reset);
        self.ledger.reset();
        self.record_all(now);
        self.clock.hour_of_day = 0;
    }

    fn record_all(&mut self, now: Duration) {
        for (lane, index) in self.lanes.iter().zip(0..) {
            self.ledger.record(now, index, &lane.verdicts);
        }
    }
}
