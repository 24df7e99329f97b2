//! Watches a run, and writes its timeline. It does nothing to the run.

use std::collections::HashMap;
use std::time::Duration;

use failover::port::Output;
use failover::premigration::State;
use failover::switchover::{self, Condition};
use failover::{Line, Path, training};
use link_health::monitor::{self, Cause, Diagnosis, Severity};
use scaleup_sim::optics::Optics;
use serde::Serialize;

use crate::host::Host;
use crate::plant::Plant;
use crate::scenario::{Kind, Scenario};
use crate::stack::{FULL_RATE, News};

const HOSTS: [&str; 2] = ["A", "B"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Fault,
    Warning,
    Remedy,
    Fec,
    Rate,
    Backup,
    Switch,
    Condition,
    Training,
    Module,
    Uncorrectable,
    Transport,
}

#[derive(Debug, Clone, Serialize)]
pub struct Entry {
    /// By the scenario's clock.
    pub at_s: f64,
    pub kind: Topic,
    /// `working` or `standby`.
    pub path: String,
    pub text: String,
}

/// The warning that names the run's cause.
struct Verdict {
    /// The host that gave it, and the path.
    source: (usize, Path),
    diagnosis: Diagnosis,
    is_withdrawn: bool,
}

impl Verdict {
    /// Whether a later warning on `path` leaves it in place. The end that has the faulty module
    /// knows more than the one that only sees errors.
    fn outlasts(&self, path: Path) -> bool {
        let is_vague = matches!(self.diagnosis.cause, Cause::Signal | Cause::Unknown);
        !(self.is_withdrawn || is_vague && self.source.1 == path)
    }
}

pub struct Chronicle<'a> {
    scenario: &'a Scenario,
    now: Duration,
    pub entries: Vec<Entry>,
    /// Both hosts hear of most things. This keeps each from being said twice.
    last_said: HashMap<(Topic, Path), String>,
    warnings: [HashMap<Cause, Severity>; 2],
    rates: [u16; 2],
    is_active: Vec<bool>,
    /// The first loss of light, and when a host knew of it.
    darkness: Option<(Path, Duration, Option<Duration>)>,
    warned_at: [Option<Duration>; 2],
    /// When an unprotected line would have failed.
    limit_reached_at: [Option<Duration>; 2],
    verdict: Option<Verdict>,
    pub switches: u64,
}

impl<'a> Chronicle<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        Self {
            scenario,
            now: Duration::ZERO,
            entries: Vec::new(),
            last_said: Path::BOTH.map(|path| ((Topic::Fec, path), fec_text(0))).into(),
            rates: [FULL_RATE; 2],
            is_active: vec![false; scenario.faults.len()],
            warnings: Default::default(),
            darkness: None,
            warned_at: [None; 2],
            limit_reached_at: [None; 2],
            verdict: None,
            switches: 0,
        }
    }

    /// Returns the new entries.
    pub fn record(&mut self, now: Duration, plant: &Plant, hosts: &mut [Host; 2]) -> &[Entry] {
        let known = self.entries.len();
        self.now = now;
        self.note_faults();
        for (number, (host, terminals)) in hosts.iter_mut().zip(&plant.terminals).enumerate() {
            for path in Path::BOTH {
                if terminals[path]
                    .light
                    .is_some_and(|light| light.full_rate_ber >= Optics::FEC_LIMIT)
                {
                    self.limit_reached_at[path].get_or_insert(now);
                }
            }
            host.stack.news.drain(..).for_each(|news| self.hear(number, news));
            if let Some(text) = host.transport_news {
                self.say(Topic::Transport, host.stack.port().link().active(), text.into());
            }
        }
        &self.entries[known..]
    }

    pub fn cause(&self) -> Option<Cause> {
        Some(self.verdict.as_ref()?.diagnosis.cause)
    }

    /// By the link's clock.
    pub fn detection_time(&self) -> Option<Duration> {
        let (_, began, known) = self.darkness?;
        Some((known? - began).div_f64(self.scenario.speed_up()))
    }

    /// From a path's first warning to its failure. It is negative if the warning came late.
    pub fn hours_ahead(&self) -> Option<f64> {
        Path::BOTH.into_iter().find_map(|path| {
            let (warned, failed) = (self.warned_at[path]?, self.limit_reached_at[path]?);
            Some((failed.as_secs_f64() - warned.as_secs_f64()) / 3600.0)
        })
    }

    fn note_faults(&mut self) {
        for (index, fault) in self.scenario.faults.iter().enumerate() {
            let is_active = fault.level(self.now) > 0.0;
            if std::mem::replace(&mut self.is_active[index], is_active) == is_active {
                continue;
            }
            for path in Path::BOTH.into_iter().filter(|&path| fault.strikes(path)) {
                if matches!(fault.kind, Kind::Cut | Kind::Swap) {
                    self.darkness.get_or_insert((path, self.now, None));
                }
                self.say(
                    Topic::Fault,
                    path,
                    fault_texts(fault.kind)[usize::from(!is_active)].into(),
                );
            }
        }
    }

    fn hear(&mut self, host: usize, news: News) {
        use cmis::poller::Output::{Inserted, Swapped};
        let name = HOSTS[host];
        match news {
            News::Port(output) => self.hear_port(host, output),
            News::Alert(path, severity, diagnosis) if severity >= Severity::Warning => {
                if !self.verdict.as_ref().is_some_and(|verdict| verdict.outlasts(path)) {
                    self.verdict =
                        Some(Verdict { source: (host, path), diagnosis, is_withdrawn: false });
                }
                self.warn(name, path, severity, diagnosis)
            }
            News::MaintenanceCleared(path) => {
                self.warnings[path].clear();
                self.warned_at[path].take_if(|_| self.limit_reached_at[path].is_none());
                if let Some(verdict) = &mut self.verdict {
                    verdict.is_withdrawn |= verdict.source == (host, path);
                }
                self.write(Topic::Warning, path, format!("{name} withdraws its warning"));
            }
            News::Module(path, Inserted | Swapped) => {
                // That a module was missing is no diagnosis.
                self.verdict.take_if(|verdict| {
                    verdict.source.1 == path
                        && verdict.diagnosis.evidence.kind == monitor::Kind::LossOfSignal
                });
                self.write(Topic::Module, path, format!("{name} learns its new module afresh"));
            }
            News::Uncorrectable(path) => {
                self.say(Topic::Uncorrectable, path, "the first uncorrectable codeword".into())
            }
            _ => {}
        }
    }

    fn warn(&mut self, name: &str, path: Path, severity: Severity, diagnosis: Diagnosis) {
        let Diagnosis { cause, evidence, remedy, .. } = diagnosis;
        self.warned_at[path].get_or_insert(self.now);
        let gravest = self.warnings[path].get(&cause).copied();
        if gravest < Some(severity) {
            self.warnings[path].insert(cause, severity);
            self.write(
                Topic::Warning,
                path,
                format!("{severity} at {name}, cause {cause}: {evidence}"),
            );
            if gravest.is_none() {
                self.write(Topic::Remedy, path, format!("remedy: {remedy}"));
            }
        }
    }

    fn hear_port(&mut self, host: usize, output: Output) {
        let path_of = |line: Line| Path::BOTH[usize::from(line.0)];
        if let Output::Link(switchover::Output::Condition(path, condition)) = output
            && let Some((dark, _, known)) = &mut self.darkness
            && *dark == path
            && condition.is_failed()
        {
            known.get_or_insert(self.now);
        }
        match output {
            Output::Candidate(line, State::Ready) => self.say(
                Topic::Backup,
                path_of(line),
                "prepared as a backup, and has passed its trial".into(),
            ),
            // The rest is agreed between the hosts, so one of them is enough.
            _ if host > 0 => {}
            Output::Profile(line, profile) => {
                self.say(Topic::Fec, path_of(line), fec_text(profile.fec));
                let (path, gbps) = (path_of(line), profile.gbps);
                let before = std::mem::replace(&mut self.rates[path], gbps);
                if gbps != before {
                    let verb = if gbps < before { "drops" } else { "goes back" };
                    self.write(Topic::Rate, path, format!("rate {verb} to {gbps} Gb/s"));
                }
            }
            Output::Training(line, training::Output::Trained { was_fast, .. }) => {
                let text =
                    if was_fast { "retrained fast, from its snapshot" } else { "trained in full" };
                self.write(Topic::Training, path_of(line), text.into());
            }
            Output::Link(switchover::Output::Condition(path, condition)) => {
                let text = match condition {
                    Condition::Healthy => "the path is healthy again".into(),
                    Condition::Silent | Condition::SignalLost => "the path is down".into(),
                    _ => format!("the path is {condition}"),
                };
                self.say(Topic::Condition, path, text);
            }
            Output::Link(switchover::Output::Switched(switch)) => {
                self.switches += 1;
                self.write(
                    Topic::Switch,
                    switch.to,
                    format!("traffic moves here ({})", switch.cause),
                );
            }
            _ => {}
        }
    }

    fn say(&mut self, topic: Topic, path: Path, text: String) {
        if self.last_said.insert((topic, path), text.clone()).as_ref() != Some(&text) {
            self.write(topic, path, text);
        }
    }

    fn write(&mut self, kind: Topic, path: Path, text: String) {
        let at_s = self.now.as_micros() as f64 / 1e6;
        self.entries.push(Entry { at_s, kind, path: path.to_string(), text });
    }
}

fn fec_text(id: u8) -> String {
    ["FEC goes back to KP4", "FEC strengthens from KP4 to RS(544,492)"][usize::from(id)].into()
}

/// For its start and its end.
fn fault_texts(kind: Kind) -> [&'static str; 2] {
    match kind {
        Kind::Cut => ["the fibre is cut", "the fibre is whole again"],
        Kind::Swap => ["the module is pulled out", "another module is plugged in"],
        Kind::Errors => ["bit errors begin", "bit errors end"],
        Kind::Bursts => ["bursts of errors begin", "bursts of errors end"],
        Kind::Fibre => ["a connector begins to gather dirt", "the connector is clean"],
        Kind::Laser => ["a laser begins to age", "the laser is as new"],
        Kind::Cooling => ["a module begins to heat up", "the module has cooled"],
        Kind::Supply => ["a supply begins to fail", "the supply is sound"],
        Kind::Signal => ["the fibre begins to bend", "the fibre is straight"],
    }
}
