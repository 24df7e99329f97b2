//! The simulated PHY, spoken to in `failover`'s terms.

use std::time::Duration;

use failover::phy::{Lane, Order, Report};
use scaleup_sim::phy::{Channel, Finding, Mode, Phy};

/// How often a running PHY reports its errors.
const RUNNING_BLOCK: Duration = Duration::from_micros(250);

pub struct Serdes {
    pub phy: Phy,
    lanes: Vec<Lane>,
    /// What the far end sends, if its light arrives.
    far: Mode,
    /// Darkness costs the lock, which only training brings back.
    has_lost_lock: bool,
    next_block_at: Duration,
}

impl Serdes {
    pub fn new(seed: u64) -> Self {
        Self {
            phy: Phy::new(Channel::default(), seed),
            lanes: Vec::new(),
            far: Mode::Idle,
            has_lost_lock: true,
            next_block_at: Duration::ZERO,
        }
    }

    /// `far` is `None` in the dark.
    pub fn face(&mut self, far: Option<Mode>) {
        self.has_lost_lock |= far.is_none();
        self.far = far.filter(|_| !self.has_lost_lock).unwrap_or(Mode::Idle);
    }

    pub fn obey(&mut self, order: Order) {
        self.next_block_at = Duration::ZERO;
        match order {
            Order::Train(gbps, lanes) => {
                self.phy.train(gbps, lanes.iter().map(|lane| lane.gain).collect(), lanes[0].clock);
                (self.lanes, self.has_lost_lock) = (lanes.to_vec(), false);
            }
            Order::Probe(band) => self.phy.probe(band as usize),
            Order::Run(profile) => self.phy.run(profile.gbps, profile.fec),
            _ => self.phy.idle(),
        }
    }

    pub fn poll<T>(&mut self, now: Duration, listener: impl FnOnce(Report<'_>) -> T) -> Option<T> {
        if now < self.next_block_at {
            return None;
        }
        Some(match self.phy.poll(now, self.far)? {
            Finding::Locked(clock) => {
                self.lanes.iter_mut().for_each(|lane| lane.clock = clock);
                listener(Report::Locked(&self.lanes))
            }
            Finding::Measured(ratios) => {
                if self.profile().is_some() {
                    self.next_block_at = now + RUNNING_BLOCK;
                }
                listener(Report::Measured(&ratios))
            }
            Finding::Probed(response) => listener(Report::Probed(response)),
        })
    }

    /// The rate and the FEC's ID, while it carries frames.
    pub fn profile(&self) -> Option<(u16, u8)> {
        if let Mode::Running(gbps, fec) = self.phy.mode() { Some((gbps, fec)) } else { None }
    }

    pub fn receives(&self, gbps: u16, fec: u8) -> bool {
        !self.has_lost_lock && self.phy.receives(Mode::Running(gbps, fec))
    }
}
