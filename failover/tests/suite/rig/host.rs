use std::time::Duration;

use failover::phy::{Lane, Order, Report};
use failover::port::{Config, Event, Output, Port};
use failover::{BootId, Line, training};
use scaleup_sim::phy::{Channel, Finding, Mode, Phy};

/// A port, with its PHYs and its application.
pub struct Host<const LINES: usize> {
    pub port: Port<LINES>,
    pub config: Config,
    pub phys: [Phy; LINES],
    lanes: [Vec<Lane>; LINES],
    pub admitted: [u8; LINES],
    /// Frames that the application has yet to send.
    pub backlog: u64,
    pub sent: u64,
    pub read: u64,
    pub checks_order: bool,
    pub news: Vec<(Duration, Output)>,
}

impl<const LINES: usize> Host<LINES> {
    pub fn new(boot: u64, config: Config, now: Duration) -> Self {
        let mut host = Self {
            port: Port::new(BootId(boot), config).unwrap(),
            config,
            phys: std::array::from_fn(|line| Phy::new(Channel::default(), boot << 8 | line as u64)),
            lanes: std::array::from_fn(|_| Vec::new()),
            admitted: [0; LINES],
            backlog: 0,
            sent: 0,
            read: 0,
            checks_order: true,
            news: Vec::new(),
        };
        host.give(now, Event::WallClock(Duration::from_secs(1_800_000_000) + now));
        host
    }

    pub fn give(&mut self, now: Duration, event: Event<'_>) {
        self.port.handle_event(now, event).unwrap();
        self.run_application(now);
    }

    pub fn due_at(&self) -> Option<Duration> {
        self.phys.iter().filter_map(Phy::due_at).chain(self.port.poll_timeout()).min()
    }

    pub fn poll_phy(&mut self, now: Duration, index: usize, far: Mode) {
        while let Some(finding) = self.phys[index].poll(now, far) {
            let mut lanes = self.lanes[index].clone();
            let report = match &finding {
                &Finding::Locked(clock) => {
                    lanes.iter_mut().for_each(|lane| (lane.clock, lane.amplitude) = (clock, 600));
                    Report::Locked(&lanes)
                }
                Finding::Measured(ratios) => Report::Measured(ratios),
                Finding::Probed(response) => Report::Probed(*response),
            };
            self.give(now, Event::Phy(Line(index as u8), report));
        }
    }

    pub fn run_application(&mut self, now: Duration) {
        while self.backlog > 0 && self.port.room() > 0 {
            let mut frame = [0; 1024];
            frame[..8].copy_from_slice(&self.sent.to_be_bytes());
            self.port.send(&frame).unwrap();
            (self.backlog, self.sent) = (self.backlog - 1, self.sent + 1);
        }
        while let Some(frame) = self.port.recv() {
            assert!(!self.checks_order || frame[..8] == self.read.to_be_bytes());
            self.read += 1;
        }
        while let Some(output) = self.port.poll_output() {
            match output {
                Output::Phy(line, order) => self.obey(line.0.into(), order),
                Output::Admitted(line, percent) => self.admitted[usize::from(line.0)] = percent,
                _ => {}
            }
            self.news.push((now, output));
        }
    }

    fn obey(&mut self, index: usize, order: Order) {
        let phy = &mut self.phys[index];
        match order {
            Order::Train(gbps, lanes) => {
                phy.train(gbps, lanes.iter().map(|lane| lane.gain).collect(), lanes[0].clock);
                self.lanes[index] = lanes.to_vec();
            }
            Order::Probe(band) => phy.probe(band as usize),
            Order::Run(profile) => phy.run(profile.gbps, profile.fec),
            _ => phy.idle(),
        }
    }

    pub fn has_heard(&self, output: &Output) -> bool {
        self.news.iter().any(|(_, heard)| heard == output)
    }

    pub fn orders(&self, line: u8) -> impl Iterator<Item = Order> {
        self.news.iter().filter_map(move |(_, news)| match news {
            Output::Phy(on, order) if on.0 == line => Some(*order),
            _ => None,
        })
    }

    pub fn training_news(&self, line: u8) -> impl Iterator<Item = (Duration, training::Output)> {
        self.news.iter().filter_map(move |(time, news)| match news {
            Output::Training(on, news) if on.0 == line => Some((*time, *news)),
            _ => None,
        })
    }

    /// When each ended, and whether it was fast.
    pub fn trainings(&self, line: u8) -> Vec<(Duration, bool)> {
        let trained = |(time, news)| match news {
            training::Output::Trained { was_fast, .. } => Some((time, was_fast)),
            _ => None,
        };
        self.training_news(line).filter_map(trained).collect()
    }

    pub fn snapshots(&self, line: u8) -> Vec<training::Snapshot> {
        let snapshot = |(_, news)| {
            if let training::Output::Snapshot(snapshot) = news { Some(snapshot) } else { None }
        };
        self.training_news(line).filter_map(snapshot).collect()
    }
}
