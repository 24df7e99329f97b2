//! Every port's latest readings and its judge. No lock here is held during any input or output.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use link_health::Reading;
use link_health::monitor::Config;
use scaleup_tools::cli;
use scaleup_tools::health::{FORGET_AFTER, Judge, Plate, Point, Saved, StateDir};

/// A module with more has a port for each bank of so many.
pub const LANES: usize = 8;
const TREND_SPAN: Duration = Duration::from_hours(14 * 24);
const TREND_POINTS: u32 = 100;

pub fn wall_time() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// All that is read of a port at one time.
#[derive(Debug, Clone)]
pub struct Round {
    pub time: Duration,
    pub vendor: String,
    pub part: String,
    pub serial: String,
    pub plate: Plate,
    /// By lane, with `None` for one that the module lacks. Each has the module's temperature and voltage.
    pub lanes: [Option<Reading>; LANES],
    /// Errors and lock, if they are known for the whole port and not by lane.
    pub counts: Option<Reading>,
    pub histogram: Vec<u64>,
}

impl Round {
    pub fn new(time: Duration, [vendor, part, serial]: [String; 3]) -> Self {
        Self {
            time,
            plate: Plate::new(&serial),
            vendor,
            part,
            serial,
            lanes: [None; LANES],
            counts: None,
            histogram: Vec::new(),
        }
    }

    /// What the monitor is given for each lane. The port's counts go with the first.
    fn readings(&self) -> impl Iterator<Item = (u8, Reading)> {
        let mut counts = self.counts;
        (0..).zip(self.lanes).filter_map(move |(lane, reading)| {
            let mut reading = reading?;
            if let Some(counts) = counts.take() {
                // The module's mark for "no sample" is one half, and must not hide the port's.
                let own =
                    reading.pre_fec_ber.filter(|&ber| ber < 0.5 || counts.pre_fec_ber.is_none());
                reading.pre_fec_ber = own.into_iter().chain(counts.pre_fec_ber).reduce(f32::max);
                reading.uncorrectable = counts.uncorrectable;
                reading.locked = counts.locked;
            }
            Some((lane, reading))
        })
    }
}

#[derive(Debug)]
pub struct Port {
    pub judge: Judge<LANES>,
    /// The last, until it is too old to be shown.
    pub round: Option<Round>,
    /// Why it could not be read, if that is known.
    pub problem: Option<String>,
    pub errors: u64,
}

impl Port {
    fn take(&mut self, round: Round) {
        if self.judge.identify(round.time, &round.plate) {
            self.judge.memory.counts_by_port = round.counts.is_some();
            round.readings().for_each(|(lane, reading)| self.judge.add(round.time, lane, &reading));
            if !round.histogram.is_empty() {
                self.judge.add_histogram(round.time, &round.histogram);
            }
            self.judge.trim();
            self.extend_trend(&round);
        }
        self.round = Some(round);
        self.problem = None;
    }

    /// The points grow further apart as their span grows, and the last is always the newest.
    fn extend_trend(&mut self, round: &Round) {
        let worst = |value: fn(Reading) -> Option<f32>, pick: fn(f32, f32) -> f32| {
            round.readings().filter_map(|(_, reading)| value(reading)).fold(f32::NAN, pick)
        };
        let monitor = self.judge.monitor();
        let in_use = round.readings().filter(|&(lane, _)| monitor.lane_score(lane).is_some());
        let point = Point {
            unix_s: round.time.as_secs() as u32,
            rx_power_dbm: in_use
                .filter_map(|(_, it)| Some(it.rx_power_dbm?.max(-40.0)))
                .fold(f32::NAN, f32::min),
            tx_bias_ma: worst(|it| it.tx_bias_ma, f32::max),
            temperature_c: worst(|it| it.temperature_c, f32::max),
            voltage_v: worst(|it| it.voltage_v, f32::min),
            pre_fec_ber: worst(|it| it.pre_fec_ber, f32::max),
        };
        let trend = &mut self.judge.memory.trend;
        let oldest = point.unix_s.saturating_sub(TREND_SPAN.as_secs() as u32);
        trend.retain(|it| (oldest..point.unix_s).contains(&it.unix_s));
        let spacing = trend.first().map_or(0, |first| (point.unix_s - first.unix_s) / TREND_POINTS);
        let mut next = 0;
        trend.retain(|it| {
            it.unix_s >= next && {
                next = it.unix_s + spacing;
                true
            }
        });
        trend.push(point);
    }
}

/// What the exporter knows of itself.
#[derive(Debug, Default)]
pub struct Health {
    pub source_errors: AtomicU64,
    pub save_errors: AtomicU64,
    /// In seconds since the Unix epoch, or 0 before the first.
    pub saved_at: AtomicU64,
    /// What is wrong now, by what it is wrong with.
    pub problems: Mutex<BTreeMap<&'static str, String>>,
}

#[derive(Debug)]
pub struct Fleet {
    pub interval: Duration,
    pub health: Health,
    pub was_state_damaged: bool,
    config: Config,
    ports: Mutex<BTreeMap<String, Arc<Mutex<Port>>>>,
    /// This one lock is held while saving, and nothing else waits for it.
    state: Option<Mutex<StateDir>>,
}

/// What a thread that panicked has left is still better than nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Fleet {
    pub fn new(
        interval: Duration,
        saved: BTreeMap<String, Saved>,
        state: Option<StateDir>,
    ) -> Result<Self> {
        let mut config = Config::default();
        config.stale_after = (3 * interval).max(Duration::from_mins(1));
        let fleet = Self {
            interval,
            health: Health::default(),
            was_state_damaged: state.as_ref().is_some_and(|state| state.was_damaged),
            config,
            ports: Mutex::default(),
            state: state.map(Mutex::new),
        };
        // The clock may not have been set yet, so the ports are compared with each other.
        let newest =
            saved.values().filter_map(|saved| saved.memory.last_time).max().unwrap_or_default();
        for (name, saved) in saved {
            if saved.memory.last_time.is_some_and(|time| newest - time < FORGET_AFTER) {
                let judge = Judge::new(config, Some(&saved))
                    .with_context(|| format!("the state of {name}"))?;
                lock(&fleet.port(&name)).judge = judge;
            }
        }
        Ok(fleet)
    }

    /// The port with this name, which is added if it is new.
    pub fn port(&self, name: &str) -> Arc<Mutex<Port>> {
        let new = || {
            let mut judge = Judge::new(self.config, None).expect("the settings are valid");
            judge.memory.first_lane = 1;
            Arc::new(Mutex::new(Port { judge, round: None, problem: None, errors: 0 }))
        };
        lock(&self.ports).entry(name.into()).or_insert_with(new).clone()
    }

    pub fn ports(&self) -> Vec<(String, Arc<Mutex<Port>>)> {
        lock(&self.ports).iter().map(|(name, port)| (name.clone(), port.clone())).collect()
    }

    pub fn add(&self, name: &str, round: Round) {
        cli::traced_as(name, || lock(&self.port(name)).take(round));
    }

    /// Says why a port has no readings.
    pub fn note_absence(&self, name: &str, problem: &str, is_error: bool) {
        let port = self.port(name);
        let mut port = lock(&port);
        port.round = None;
        port.errors += u64::from(is_error);
        let is_new = port.problem.replace(problem.into()).as_deref() != Some(problem);
        drop(port);
        if is_new && is_error {
            cli::note(format_args!("warning: {name}: {problem}"));
        }
    }

    /// Notes how the last try at something went, and says so if that has changed.
    pub fn note_outcome(&self, what: &'static str, errors: &AtomicU64, outcome: Result<()>) {
        let problem = outcome.err().map(|error| format!("{error:#}"));
        errors.fetch_add(problem.is_some().into(), Ordering::Relaxed);
        let before = match &problem {
            Some(problem) => lock(&self.health.problems).insert(what, problem.clone()),
            None => lock(&self.health.problems).remove(what),
        };
        match problem {
            problem if problem == before => {}
            Some(problem) => cli::note(format_args!("warning: {problem}")),
            None => cli::note(format_args!("{what} works again")),
        }
    }

    /// Lets time pass for the ports that have fallen silent.
    pub fn tick(&self) {
        let now = wall_time();
        for (name, port) in self.ports() {
            let port = &mut *lock(&port);
            port.round.take_if(|round| now.saturating_sub(round.time) > self.config.stale_after);
            if port.judge.monitor().poll_timeout().is_some_and(|time| time <= now) {
                cli::traced_as(name, || port.judge.wait_until(now));
            }
        }
    }

    /// Returns whether there is such a port. One that has no readings is forgotten.
    pub fn service(&self, name: &str) -> bool {
        let Some(port) = lock(&self.ports).get(name).cloned() else { return false };
        if lock(&port).round.is_some() {
            cli::traced_as(name, || lock(&port).judge.service(wall_time()));
        } else {
            lock(&self.ports).remove(name);
        }
        true
    }

    pub fn save(&self) {
        let Some(state) = &self.state else { return };
        let ports = self.ports().into_iter().map(|(name, port)| (name, lock(&port).judge.save()));
        let outcome = lock(state).save(ports);
        if outcome.is_ok() {
            self.health.saved_at.store(wall_time().as_secs(), Ordering::Relaxed);
        }
        self.note_outcome("saving", &self.health.save_errors, outcome);
    }
}
