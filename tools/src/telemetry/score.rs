//! Replaying each port's rounds through a monitor and an index.

use std::collections::{BTreeMap, HashSet};
use std::str::FromStr;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use link_health::index::{self, Index, Terms};
use link_health::monitor::{self, Monitor};
use link_health::{ConfigError, Event, Reading};

use super::limit_hints::LimitHints;
use super::rounds::{Rounds, Rows, Sent};
use super::times::{Times, tomorrow};
use super::{Cabling, PortName, Table};
use crate::cli;
use crate::health::{FORGET_AFTER, Judge, Memory, Saved, Summary, minute};

/// `LINK`, or `LINK@TIME`.
#[derive(Debug, Clone)]
pub struct Service {
    link: String,
    time: Option<Duration>,
}

impl FromStr for Service {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((link, time)) =
            text.rsplit_once('@').filter(|(_, time)| time.starts_with(char::is_numeric))
        else {
            return Ok(Self { link: text.into(), time: None });
        };
        let mut times = Times::new(None);
        let time = times.parse(time.as_bytes())?;
        times.finish().map_err(|_| "write the time as 2026-01-31 or 2026-01-31T23:00:00Z")?;
        Ok(Self { link: link.into(), time: Some(Duration::from_nanos(time.nanos)) })
    }
}

/// A port as of its last row.
#[derive(Debug)]
pub struct Report {
    /// Which.
    pub name: PortName,
    /// Its verdict.
    pub summary: Summary,
    /// Its alerts and the like.
    pub memory: Memory,
    /// Whether its rows name lanes.
    pub has_lanes: bool,
    /// Its Link Health Index, if any column feeds that.
    pub lhi: Option<f32>,
    /// What makes up the index of its worst lane.
    pub terms: Option<Terms>,
    /// Whether it is judged by KP4's limit, but looks like a healthy coherent link.
    pub is_over_assumed_limit: bool,
    /// How many rows it has.
    pub rows: usize,
    /// The port at the other end of its cable.
    pub far_end: Option<PortName>,
    /// What to store, if the scorer has a state.
    pub saved: Option<Saved>,
    /// Its place in the table, unless it is only in the state.
    number: Option<usize>,
    clashes: u64,
}

/// How to judge.
#[derive(Debug)]
pub struct Scorer {
    monitor: monitor::Config,
    index: index::Config,
    /// What is at the far ends.
    pub cabling: Cabling,
    /// What the operator has repaired or accepted.
    pub services: Vec<Service>,
    /// What earlier runs have learned, by [key](PortName::key), if that is kept.
    pub state: Option<BTreeMap<String, Saved>>,
}

/// It sees each reading with its lane, and the score after it.
type Observer<'a> = Option<&'a mut dyn FnMut(Duration, u8, &Reading, f32)>;

impl Scorer {
    /// Checks the settings.
    pub fn new(monitor: monitor::Config, index: index::Config) -> Result<Self, ConfigError> {
        Monitor::<1>::new(monitor).and(Index::<1>::new(index))?;
        Ok(Self { monitor, index, cabling: Cabling::default(), services: Vec::new(), state: None })
    }

    /// Every port's report, worst first.
    pub fn rank(&self, table: &mut Table) -> Result<Vec<Report>> {
        let mut ports = Vec::from_iter(table.ports.iter().cloned().zip((0..).map(Some)));
        if let Some(state) = &self.state {
            table.notes.extend(
                (table.end > tomorrow())
                    .then(|| format!("the last row is in the future, at {}", minute(table.end))),
            );
            let present: HashSet<_> = table.ports.iter().map(PortName::key).collect();
            let is_recent = |saved: &Saved| {
                table.end.min(tomorrow()).saturating_sub(saved.memory.last_time.unwrap_or_default())
                    < FORGET_AFTER
            };
            let absent =
                state.iter().filter(|(key, saved)| !present.contains(*key) && is_recent(saved));
            ports.extend(absent.map(|(key, _)| (PortName::from_key(key), None)));
        }
        for Service { link, .. } in &self.services {
            ensure!(
                ports.iter().any(|(name, _)| name.to_string() == *link),
                "--serviced names `{link}`, but links are named as `{}`",
                ports[0].0
            );
        }
        let mut reports = self.replay_all(table, &ports)?;
        let lhi = |report: &Report| {
            report.lhi.filter(|_| report.summary.status.is_ranked()).unwrap_or(100.0)
        };
        reports.sort_by(|one, other| {
            (one.summary.order(&other.summary)).then(lhi(one).total_cmp(&lhi(other))).then_with(
                || (&one.name.host, &one.name.port).cmp(&(&other.name.host, &other.name.port)),
            )
        });
        let clashes: u64 = reports.iter().map(|report| report.clashes).sum();
        table.notes.extend((clashes > 0).then(|| format!("times at which a lane has two values for one thing, of which one is used: {clashes}")));
        Ok(reports)
    }

    /// Ports are independent, so each core takes a share of them.
    fn replay_all(
        &self,
        table: &Table,
        ports: &[(PortName, Option<usize>)],
    ) -> Result<Vec<Report>> {
        // Fewer are not worth a thread.
        const LEAST_SHARE: usize = 64;
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let replay = |share: &[(PortName, Option<usize>)]| -> Result<Vec<Report>> {
            let mut buffer = Vec::new();
            share
                .iter()
                .map(|(name, number)| {
                    cli::traced_as(name, || {
                        self.replay(table, name.clone(), *number, &mut buffer, None)
                    })
                })
                .collect()
        };
        let mut shares = ports.chunks(ports.len().div_ceil(cores).max(LEAST_SHARE));
        thread::scope(|scope| {
            let own = shares.next().unwrap_or_default();
            let others = Vec::from_iter(shares.map(|share| {
                (share, thread::Builder::new().spawn_scoped(scope, move || replay(share)))
            }));
            let mut reports = replay(own)?;
            for (share, thread) in others {
                reports.append(&mut match thread {
                    Ok(thread) => {
                        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?
                    }
                    Err(_) => replay(share)?,
                });
            }
            Ok(reports)
        })
    }

    /// Goes through a port again. `observe` sees each reading of its worst lane, and the score after it.
    pub fn trace(
        &self,
        table: &Table,
        report: &Report,
        mut observe: impl FnMut(Duration, &Reading, f32),
    ) -> Result<()> {
        let mut worst = report.summary.lane.map(|lane| lane - report.memory.first_lane);
        let mut observe = |time, lane, reading: &Reading, score| {
            if *worst.get_or_insert(lane) == lane {
                observe(time, reading, score);
            }
        };
        let Report { name, number, .. } = report;
        let replay =
            || self.replay(table, name.clone(), *number, &mut Vec::new(), Some(&mut observe));
        cli::untraced(replay).map(drop)
    }

    fn replay(
        &self,
        table: &Table,
        name: PortName,
        number: Option<usize>,
        buffer: &mut Vec<u8>,
        observer: Observer<'_>,
    ) -> Result<Report> {
        let rows = Rows::load(table, number.unwrap_or(usize::MAX), buffer)?;
        let saved = self.state.as_ref().and_then(|state| state.get(&name.key()));
        let first_lane = saved.map_or(rows.first_lane(), |saved| saved.memory.first_lane);
        ensure!(
            rows.first_lane() >= first_lane,
            "{name} has a lane 0, but its lanes counted from 1 in the state"
        );
        let lanes = rows.lanes.as_ref().map_or(1, |lanes| lanes.end() - first_lane + 1);
        let replay =
            Replay { scorer: self, table, name: &name, number, rows: &rows, saved, first_lane };
        match lanes.max(saved.map_or(1, |saved| saved.lanes)) {
            ..=1 => replay.run::<1>(observer),
            2..=4 => replay.run::<4>(observer),
            5..=8 => replay.run::<8>(observer),
            9..=32 => replay.run::<32>(observer),
            _ => bail!("{name} has over 32 lanes"),
        }
    }
}

struct Replay<'a> {
    scorer: &'a Scorer,
    table: &'a Table,
    name: &'a PortName,
    number: Option<usize>,
    rows: &'a Rows<'a>,
    saved: Option<&'a Saved>,
    first_lane: u8,
}

impl Replay<'_> {
    fn run<const LANES: usize>(&self, mut observer: Observer<'_>) -> Result<Report> {
        let Self { scorer, table, name, rows, .. } = *self;
        let mut judge = Judge::<LANES>::new(scorer.monitor, self.saved)
            .with_context(|| format!("the state of {name}"))?;
        judge.memory.first_lane = self.first_lane;
        let mut index = Index::<LANES>::new(scorer.index)?;
        let sent = self.far_powers(LANES)?;
        let known_until = judge.memory.last_time;
        let last_time = rows
            .rows
            .last()
            .map(|row| Duration::from_nanos(row.nanos))
            .max(known_until)
            .unwrap_or_default();
        let mut services = self.services(last_time, judge.memory.serviced_at);

        let mut rounds = Rounds::new(&rows.rows, &table.serials, self.first_lane, LANES);
        let mut hints = LimitHints::new(judge.monitor());
        while let Some(now) = rounds.advance() {
            let is_new = Some(now) > known_until;
            while is_new && services.pop_if(|time| *time <= now).is_some() {
                judge.service(now);
                index.handle_event(now, Event::Serviced)?;
            }
            if let Some(plate) = &rounds.plate {
                if is_new && !judge.identify(now, plate) {
                    continue;
                }
                index.handle_event(now, Event::Module(&plate.module))?;
            }
            for (lane, mut reading) in rounds.readings() {
                if let Some(sent) = sent.get(usize::from(lane)) {
                    reading.far_tx_power_dbm = reading.far_tx_power_dbm.or_else(|| sent.at(now));
                }
                hints.add(&reading);
                if is_new {
                    judge.add(now, lane, &reading);
                }
                // Only the last index is reported, so only it needs what the monitor has learned.
                if now == last_time
                    && let Some(baseline) = judge.monitor().bias_baseline(lane)
                {
                    index.set_bias_baseline(lane, baseline)?;
                }
                index.handle_event(now, Event::Reading(lane, &reading))?;
                if let Some(observe) = &mut observer {
                    observe(now, lane, &reading, judge.monitor().score());
                }
            }
            if is_new && !rounds.histogram.is_empty() {
                judge.add_histogram(now, &rounds.histogram);
            }
        }
        self.check_clashes(&rounds)?;
        // With no new row, the monitor has not been told of the module's limits.
        if let Some(plate) = rounds.plate.as_ref().filter(|_| Some(last_time) == known_until) {
            judge.describe(last_time, plate);
        }
        if services.last().is_some_and(|&time| time <= last_time) {
            judge.service(last_time);
        }
        judge.memory.counts_by_port |= rounds.counts_by_port;

        let saved = scorer.state.is_some().then(|| {
            let mut kept = judge.clone();
            kept.trim();
            let tomorrow = tomorrow();
            let mut times = rows.rows.iter().map(|row| Duration::from_nanos(row.nanos));
            kept.memory.last_time = times.rfind(|&time| time <= tomorrow).max(known_until);
            kept.save()
        });
        if let Some(time) = judge.monitor().stale_at().filter(|&time| time <= table.credible_end) {
            judge.wait_until(time);
        }
        let has_lanes = rows.lanes.is_some() || LANES > 1;
        let mut summary = judge.summary();
        let worst = summary.lane.map_or(0, |lane| lane - self.first_lane);
        summary.lane = summary.lane.filter(|_| has_lanes);
        Ok(Report {
            name: name.clone(),
            summary,
            has_lanes,
            lhi: index.lhi().filter(|_| !summary.is_unused()),
            terms: index.terms(worst),
            is_over_assumed_limit: hints.cast_doubt(&summary, rounds.plate.as_ref()),
            rows: rows.rows.len(),
            far_end: self.far_end(summary.lane),
            saved,
            number: self.number,
            clashes: rounds.clashes,
            memory: judge.memory,
        })
    }

    /// The times that have not been acted on yet, the latest first.
    fn services(&self, last_time: Duration, done_until: Option<Duration>) -> Vec<Duration> {
        let ours =
            self.scorer.services.iter().filter(|service| service.link == self.name.to_string());
        let mut times = Vec::from_iter(
            ours.map(|service| service.time.unwrap_or(last_time))
                .filter(|&time| Some(time) > done_until),
        );
        times.sort_by(|one, other| other.cmp(one));
        times
    }

    /// A few are a clock that was set back. More are lanes, hosts or statistics that have been mixed up.
    fn check_clashes(&self, rounds: &Rounds<'_>) -> Result<()> {
        let Some(time) = rounds.first_clash.filter(|_| 10 * rounds.clashes > rounds.count) else {
            return Ok(());
        };
        let unused = self.table.notes.iter().filter(|note| note.starts_with("columns not used"));
        bail!(
            "{} has two values for one thing at {}; tell them apart with --column lane=HEADING, --column host=HEADING or --where{}",
            self.name,
            minute(time),
            String::from_iter(unused.map(|note| format!("; {note}")))
        )
    }

    fn cables(&self) -> &[(Option<u8>, super::cabling::End)] {
        self.number
            .and_then(|number| self.scorer.cabling.far_ends.get(&number))
            .map_or(&[], Vec::as_slice)
    }

    fn far_end(&self, lane: Option<u8>) -> Option<PortName> {
        let (_, end) = self.cables().iter().find(|(leg, _)| leg.is_none() || *leg == lane)?;
        Some(self.table.ports[end.port].clone())
    }

    /// What is sent to each lane, if the port has a cable.
    fn far_powers(&self, lanes: usize) -> Result<Vec<Sent>> {
        let mut sent = vec![Sent::default(); if self.cables().is_empty() { 0 } else { lanes }];
        let mut buffer = Vec::new();
        for &(leg, far) in self.cables() {
            let rows = Rows::load(self.table, far.port, &mut buffer)?;
            // A leg that is one lane at one end is the first lane at the other.
            let first =
                leg.map_or(Some(0), |leg| leg.checked_sub(self.first_lane)).unwrap_or(u8::MAX);
            let count = if leg.is_some() || far.lane.is_some() { 1 } else { lanes };
            for (offset, sent) in (0..).zip(sent.iter_mut().skip(first.into()).take(count)) {
                *sent =
                    Sent::of(&rows, far.lane.unwrap_or(rows.first_lane()).saturating_add(offset));
            }
        }
        Ok(sent)
    }
}
