//! Predictive maintenance, over hours to weeks: a score, alerts, a likely cause and the time left.
//!
//! A [`Monitor`] runs every check on every lane. The score is that of the worst [`Finding`], so one
//! finding always explains it. [Judging a link](crate::manual::scoring) describes the method.

mod alarms;
mod bounds;
mod build;
mod clock;
mod config;
mod diagnosis;
mod errors;
mod finding;
mod histogram;
mod history;
mod lane;
mod laser;
mod outages;
mod plausible;
mod port;
mod rules;
mod scale;
mod series;
mod siblings;
mod surge;
mod trend;
mod verdicts;
mod window;

use core::time::Duration;

use alarms::AlarmTable;
use bounds::AllBounds;
pub use build::Borrowed;
use clock::Clock;
pub use config::{Change, Config};
use diagnosis::PortContext;
pub use diagnosis::{Cause, Diagnosis};
pub use finding::{Alert, Finding, Kind, Severity};
use histogram::{Histogram, Next};
pub use history::HistoryError;
pub use lane::Lane;
use lane::{HOURS_REMEMBERED, Usage};
pub use outages::Outage;
use outages::{LinkState, Outages};
pub use port::Status;
use rules::{LogThresholds, Rules};
pub use scale::Band;
pub use trend::{Forecast, Quantity, Trend};
use verdicts::{Kinds, Verdicts};

use crate::limit::FecLimit;
use crate::reading::Sanitizer;
use crate::trace::trace;
use crate::{BiasBaseline, ConfigError, Error, Event, Module, Reading, Stats};

/// A gap that no regular collector leaves, as when a clock is first set.
const LONG_GAP_HOURS: u16 = 30 * 24;

/// An event that a [`Monitor`] reports.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Output {
    /// A finding has entered a worse band. Only one alert of each [`Kind`] waits to be polled: the
    /// first one of the highest severity.
    Alert(Alert),
    /// The score has entered `warning` or `repair`. Open a ticket, and keep high-priority traffic
    /// off the link.
    MaintenanceRequested,
    /// The maintenance request has ended. Either its reason has been gone for
    /// [`Config::quiet_time`], or the link was serviced, or the module was swapped.
    MaintenanceCleared,
}

/// Watches one end of a link with from 1 to 32 lanes.
///
/// `now` is wall time, such as the time since the Unix epoch, so that a history can span restarts.
/// If `now` steps back, the monitor keeps the later time, until the clock has run behind for a
/// whole day. Readings may come at any rate, from many a second to one a day.
#[derive(Debug, Clone)]
pub struct Monitor<const LANES: usize, S = [Lane; LANES]> {
    config: Config,
    /// `None` until it is first needed, since a `const fn` cannot take logarithms.
    logs: Option<LogThresholds>,
    module: Module,
    /// The hash of the last serial number that could be read.
    module_id: Option<u64>,
    is_coherent: bool,
    bounds: AllBounds,
    clock: Clock,

    alarms: AlarmTable,
    lanes: S,
    /// What is found on the port as a whole.
    verdicts: Verdicts,
    outages: Outages,
    histogram: Histogram,
    stats: Stats,
}

impl<const LANES: usize, S: AsRef<[Lane]> + AsMut<[Lane]>> Monitor<LANES, S> {
    /// The number of lanes.
    pub fn lanes(&self) -> usize {
        self.lanes.as_ref().len()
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
        self.config = config;
        self.set_limits();
        Ok(())
    }

    /// Takes a reading, a change of the module, or a timeout.
    ///
    /// # Errors
    /// If there is no such lane.
    pub fn handle_event(&mut self, now: Duration, event: Event<'_>) -> Result<(), Error> {
        if let Event::Reading(lane, _) = event
            && usize::from(lane) >= self.lanes()
        {
            return Err(Error::NoSuchLane(lane));
        }
        let had_reading = self.clock.hour_has_reading();
        let hours = self.clock.advance(now, &mut self.stats.time_steps_back);
        if hours > 0 {
            if had_reading {
                self.judge_stale_lanes();
            }
            self.end_hours(now, hours.try_into().unwrap_or(u16::MAX));
        }
        match event {
            Event::Reading(index, reading) => self.add(now, index, reading),
            Event::Module(module) => self.set_module(now, module),
            Event::Replaced => self.swap(now),
            Event::FecHistogram(counts) => self.add_histogram(now, counts),
            Event::Serviced => self.reset_lanes_and_alarms(now, |lane, _| lane.service()),
            Event::Timeout => self.judge_staleness(now),
        }
        Ok(())
    }

    /// Returns the next output. Outputs are kept until they are polled.
    #[inline]
    pub fn poll_output(&mut self) -> Option<Output> {
        self.alarms.poll()
    }

    /// When to send [`Event::Timeout`]: the time at which the link becomes stale, or the end of the
    /// hour if a snapshot is due or the score is recovering.
    ///
    /// Any later event also does the hourly work. A caller with regular readings therefore needs
    /// the timer only to detect that the readings have stopped.
    pub fn poll_timeout(&self) -> Option<Duration> {
        let has_work = self.clock.hour_has_reading() || self.alarms.is_recovering();
        let stale_at = self.stale_at().filter(|_| !self.verdicts.adverse.contains(Kind::Stale));
        // If that time has passed, the reading that ends the silence may be on its way.
        let soonest = self.clock.now().checked_add(Duration::from_secs(1));
        let stale_at = stale_at
            .zip(soonest)
            .map(|(time, soonest)| if time > self.clock.now() { time } else { soonest });
        self.clock.end_of_hour().filter(|_| has_work).into_iter().chain(stale_at).min()
    }

    /// The time of the last usable reading. Once a lane has had light, a reading is usable only if
    /// it has receive power, BER, OSNR, lock or loss of signal. The score does not cover the time
    /// since then.
    pub fn last_reading(&self) -> Option<Duration> {
        self.clock.last_reading
    }

    /// The health score, from 0 to 100. Given the same history, a worse reading never scores
    /// higher. A link with no findings scores 100 even if it is not in use, so show the score only
    /// if [`Status::is_ranked`].
    pub fn score(&self) -> f32 {
        self.alarms.score()
    }

    /// The score of one lane, by its own findings and those of the whole port. It is `None` for a lane
    /// that is not in use.
    pub fn lane_score(&self, lane: u8) -> Option<f32> {
        let Lane { verdicts, .. } =
            self.lanes.as_ref().get(usize::from(lane)).filter(|lane| lane.is_in_use())?;
        let held =
            self.findings().filter(|finding| finding.lane == lane || !finding.kind.is_of_a_lane());
        let present = verdicts.adverse.map(|kind| verdicts.get(kind).points);
        Some(held.map(|finding| finding.score).chain(present).fold(scale::PERFECT, f32::min))
    }

    /// The score's band.
    pub fn band(&self) -> Band {
        Band::of(self.score())
    }

    /// Whether a maintenance request stands, and so high-priority traffic should keep off the link.
    pub fn needs_maintenance(&self) -> bool {
        self.alarms.needs_maintenance()
    }

    /// Every finding that lowers the score, in the order of [`Kind`].
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.alarms.findings()
    }

    /// The likely cause, unless the band is `normal`.
    pub fn diagnosis(&self) -> Option<Diagnosis> {
        let port = PortContext {
            hour: self.clock.hour_of_day,
            has_serial: self.module_id.is_some(),
            last_outage: self.outages.last.map(|outage| outage.kind),
        };
        diagnosis::diagnose(&self.alarms, self.lanes.as_ref(), port)
    }

    /// The first limit that a trend will reach, if that is within a year. A single step gives no
    /// forecast.
    pub fn forecast(&self) -> Option<Forecast> {
        let logs = &LogThresholds::new(&self.config, self.chosen_limit());
        let rules = Rules {
            config: &self.config,
            bounds: &self.bounds,
            logs,
            is_starting: false,
            was_down: false,
        };
        let forecasts = (self.lanes.as_ref().iter().zip(0..)).filter_map(|(lane, index)| {
            trend::forecast(lane, index, self.clock.hour_of_day, &rules)
        });
        forecasts.min_by_key(|forecast| forecast.time_left)
    }

    /// A quantity's averages and slopes, or `None` if there is no such lane.
    pub fn trend(&self, lane: u8, quantity: Quantity) -> Option<Trend> {
        Some(trend::trend(
            self.lanes.as_ref().get(usize::from(lane))?,
            quantity,
            self.clock.hour_of_day,
        ))
    }

    /// The bias baseline of a lane's laser, for
    /// [`Index::set_bias_baseline`](crate::index::Index::set_bias_baseline). It is `None` for the
    /// first three hours.
    pub fn bias_baseline(&self, lane: u8) -> Option<BiasBaseline> {
        self.lanes.as_ref().get(usize::from(lane))?.laser.baseline(&self.config)
    }

    /// Counts of input that could not be used.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The pre-FEC BER that the link is judged against: the module's own limit if it has one, or
    /// else [`Config::fec_limit`] or [`Config::coherent_fec_limit`].
    pub fn fec_limit(&self) -> f32 {
        self.chosen_limit().ber
    }

    fn chosen_limit(&self) -> FecLimit {
        FecLimit::choose(
            self.module.fec_limit,
            self.is_coherent,
            [self.config.fec_limit, self.config.coherent_fec_limit],
        )
    }

    fn set_module(&mut self, now: Duration, module: &Module) {
        self.is_coherent &= module.is_coherent || !self.module.is_coherent;
        self.module = *module;
        if self.module_id.zip(module.id).is_some_and(|(before, now)| before != now) {
            self.swap(now);
        }
        self.module_id = module.id.or(self.module_id);
        self.is_coherent |= module.is_coherent;
        self.set_limits();
    }

    #[inline(never)]
    fn set_limits(&mut self) {
        self.bounds = AllBounds::new(&self.module, &self.config, self.is_coherent);
        self.logs = None;
    }

    /// The work of each event is never inlined, so that the frames do not add up on a small stack.
    #[inline(never)]
    fn add(&mut self, now: Duration, index: u8, reading: &Reading) {
        let electrical;
        let reading = if self.module.is_copper {
            electrical = reading.of_copper();
            &electrical
        } else {
            reading
        };
        if !self.is_coherent && reading.is_coherent() {
            self.learn_coherence(now);
        }
        let steady_now = self.clock.now();
        let started_at =
            self.clock.started_at.unwrap_or(steady_now.saturating_add(self.config.start_up_time));
        let limit = self.chosen_limit();
        let rules = Rules {
            config: &self.config,
            bounds: &self.bounds,
            logs: self.logs.get_or_insert_with(|| LogThresholds::new(&self.config, limit)),
            is_starting: steady_now < started_at,
            was_down: self.outages.state != LinkState::Up,
        };
        let lane = &mut self.lanes.as_mut()[usize::from(index)];
        let before = Self::condition(lane);
        let is_first = lane.rx_power.latest.is_none() && lane.tx_power.latest.is_none();
        if lane.add(
            steady_now,
            reading,
            Sanitizer { bad_values: &mut self.stats.bad_values },
            &rules,
        ) {
            self.clock.note_reading();
            self.clock.started_at = Some(started_at);
            self.clear_staleness();
        } else {
            self.judge_staleness(now);
        }

        let lane = usize::from(index);
        let group = siblings::group(lane, self.lanes());
        let group = &mut self.lanes.as_mut()[group];
        // A lane that was read before its siblings had nothing to be compared with.
        let judged = if is_first { 0..group.len() } else { lane..lane + 1 };
        judged.for_each(|lane| siblings::judge(group, lane, &self.config));
        if is_first
            || Self::condition(&self.lanes.as_ref()[lane]) != before
            || self.outages.state == LinkState::Starting
        {
            self.update_link_state(now);
        } else {
            self.alarms.record(now, index, &self.lanes.as_ref()[lane].verdicts);
        }
    }

    /// Switches to the limits for a coherent link, and clears the findings that the direct-detect
    /// limits caused.
    fn learn_coherence(&mut self, now: Duration) {
        const BY_KIND: Kinds =
            Kinds::of(&[Kind::PreFecBer, Kind::PathLoss, Kind::RxPowerLow, Kind::TxPowerLow]);
        self.is_coherent = true;
        self.set_limits();
        if self.findings().any(|finding| BY_KIND.contains(finding.kind)) {
            self.lanes
                .as_mut()
                .iter_mut()
                .for_each(|lane| BY_KIND.for_each(|kind| lane.verdicts.clear(kind)));
            self.alarms.reset();
            self.record_all(now);
        }
    }

    /// What the link's state depends on.
    fn condition(lane: &Lane) -> (Kinds, bool) {
        (lane.verdicts.adverse.among(Self::STATES), lane.carrier.disabled)
    }

    #[inline(never)]
    fn end_hours(&mut self, now: Duration, hours: u16) {
        if hours > LONG_GAP_HOURS {
            self.lanes.as_mut().iter_mut().for_each(Lane::drop_unsettled_series);
        }
        for _ in 0..hours.min(HOURS_REMEMBERED) {
            let hour = self.clock.next_hour();
            let seen = self.lanes.as_mut().iter_mut().filter(|lane| lane.usage != Usage::Unseen);
            seen.for_each(|lane| lane.end_hour(hour, &self.config));
        }
        self.lanes.as_mut().iter_mut().for_each(|lane| lane.errors.wait(hours));
        self.judge_flapping();
        if self.histogram.next == Next::Judged {
            self.histogram.next = Next::JudgedAndKept;
        }
        self.record_all(now);
        let lanes = self.lanes.as_ref().iter().map(|lane| &lane.verdicts).zip(0..);
        self.alarms.recover(hours, lanes.chain([(&self.verdicts, 0)]), &self.config);
    }

    fn swap(&mut self, now: Duration) {
        trace!("another module");
        let first_used = self
            .lanes
            .as_ref()
            .iter()
            .position(|lane| matches!(lane.usage, Usage::Expected | Usage::Lit));
        self.reset_lanes_and_alarms(now, Lane::swap);
        // The port is still meant to work.
        if let Some(lane) = first_used {
            self.lanes.as_mut()[lane].usage = Usage::Expected;
        }
        self.clock.started_at = None;
        self.clock.last_reading = None;
        self.is_coherent = self.module.is_coherent;
        self.set_limits();
    }

    #[inline(never)]
    fn reset_lanes_and_alarms(&mut self, now: Duration, reset: fn(&mut Lane, &Config)) {
        self.lanes.as_mut().iter_mut().for_each(|lane| reset(lane, &self.config));
        self.verdicts = Verdicts::CLEAR;
        self.outages = Outages::NONE;
        self.alarms.reset();
        self.record_all(now);
        self.clock.hour_of_day = 0;
    }

    fn record_all(&mut self, now: Duration) {
        for (lane, index) in self.lanes.as_ref().iter().zip(0..) {
            self.alarms.record(now, index, &lane.verdicts);
        }
        self.alarms.record(now, 0, &self.verdicts);
    }
}
