//! One end of one path: a cage, a PHY, and the errors on the light that arrives.

use std::io;
use std::time::Duration;

use failover::phy::{Order, Report};
use fastrand::Rng;
use scaleup_sim::Noise;

use super::fibre::Fibre;
use super::module::{Module, Transaction};
use super::serdes::Serdes;
use crate::scenario::{Harm, Kind};
use crate::stack::{Channel, FULL_RATE, Hardware, Nack};

/// A line runs this many times slower than its rate says: 400 Gb/s as 100 Mb/s.
pub const SCALE: u64 = 4000;
/// The transmitter asks for more when it has less than this to send.
const LOW_WATER: Duration = Duration::from_micros(50);
/// More than any of the codes corrects.
const BURST_LEN: usize = 64;
/// Each datagram starts with the rate and the FEC that it was sent in, or with these.
const LOW_SPEED: [u8; 3] = [0; 3];

pub struct Terminal {
    fibre: Fibre,
    has_cage: bool,
    module: Option<Module>,
    transaction: Option<Transaction>,
    serdes: Serdes,
    rng: Rng,
    busy_until: Duration,
    burst_chance: f64,
    /// What was last received, from the fibre or the bus.
    lent: Vec<u8>,
    pub light: Option<Light>,
}

/// What really arrives.
#[derive(Debug, Clone, Copy)]
pub struct Light {
    pub power_dbm: f64,
    pub ber: f64,
    /// What the BER would be, had nothing slowed the line down.
    pub full_rate_ber: f64,
}

impl Terminal {
    pub(super) fn new(fibre: Fibre, has_cage: bool, rng: &mut Rng) -> Self {
        Self {
            fibre,
            has_cage,
            module: None,
            transaction: None,
            serdes: Serdes::new(rng.u64(..)),
            rng: rng.fork(),
            busy_until: Duration::ZERO,
            burst_chance: 0.0,
            lent: Vec::new(),
            light: None,
        }
    }

    /// Takes the module out, or puts a new one in.
    pub(super) fn suffer(&mut self, now: Duration, harm: &Harm) {
        if !self.has_cage || harm.of(Kind::Swap) > 0.0 {
            self.module = None;
        } else if self.module.is_none() {
            self.module = Some(Module::plug_in(now, self.rng.u64(..)));
        }
        self.burst_chance = harm.of(Kind::Bursts);
    }

    pub(super) fn is_transmitting(&self) -> bool {
        self.module.as_ref().is_some_and(Module::is_laser_on)
    }

    /// Works out the light that arrives.
    pub(super) fn shine(
        &mut self,
        now: Duration,
        story: Duration,
        own: &Harm,
        far: &Harm,
        is_lit: bool,
    ) {
        self.light = None;
        let Some(module) = &mut self.module else { return };
        let is_dark = !is_lit || own.of(Kind::Cut) > 0.0;
        for (fault, severity) in super::severities(own, far) {
            module.optics.set_severity(fault, severity);
        }
        module.update(now, story, is_dark);

        let mut at_rate = |gbps: u16| {
            module.optics.set_rate_share(f64::from(gbps) / f64::from(FULL_RATE));
            module.optics.truth(story)
        };
        let (full, errors) = (at_rate(FULL_RATE), own.of(Kind::Errors));
        let slowed = self.serdes.profile().map(|(gbps, _)| gbps).filter(|&gbps| gbps < FULL_RATE);
        let light = Light {
            power_dbm: full.rx_power_dbm,
            ber: (slowed.map_or(full, at_rate).ber + errors).min(0.5),
            full_rate_ber: full.ber,
        };
        self.serdes.phy.channel.ber = full.ber + errors;
        self.light = (!is_dark).then_some(light);
    }

    pub(super) fn face(&mut self, far: &Self) {
        self.serdes.face(self.light.map(|_| far.serdes.phy.mode()));
    }

    fn corrupt(&mut self, ber: f64) {
        let bytes = &mut self.lent[LOW_SPEED.len()..];
        Noise::independent(ber, self.rng.u64(..)).corrupt(bytes);
        if self.rng.f64() < self.burst_chance {
            let start = self.rng.usize(..=bytes.len().saturating_sub(BURST_LEN));
            bytes[start..].iter_mut().take(BURST_LEN).for_each(|byte| *byte ^= self.rng.u8(1..));
        }
    }
}

impl Hardware for Terminal {
    fn is_present(&self) -> bool {
        self.module.is_some()
    }

    fn is_interrupting(&mut self) -> bool {
        self.module.as_mut().is_some_and(|module| std::mem::take(&mut module.is_interrupting))
    }

    fn start_i2c(&mut self, now: Duration, address: u8, write: &[u8], read_len: usize) {
        self.transaction =
            Some(Transaction::new(now, self.module.as_mut(), address, write, read_len));
    }

    fn poll_i2c(&mut self, now: Duration) -> Option<Result<&[u8], Nack>> {
        let ended = self.transaction.take_if(|transaction| transaction.ends_at <= now)?;
        Some(ended.result.map(|read| {
            self.lent = read;
            &self.lent[..]
        }))
    }

    fn obey(&mut self, order: Order) {
        self.serdes.obey(order);
    }

    fn report<E>(
        &mut self,
        now: Duration,
        mut listener: impl FnMut(Report<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        std::iter::from_fn(|| self.serdes.poll(now, &mut listener)).collect()
    }

    fn is_free(&self, now: Duration) -> bool {
        self.busy_until < now + LOW_WATER
    }

    fn send(&mut self, now: Duration, channel: Channel, bytes: &[u8]) -> io::Result<()> {
        let header = match (channel, self.serdes.profile()) {
            (Channel::LowSpeed, _) => LOW_SPEED,
            (Channel::HighSpeed, None) => return Ok(()),
            (Channel::HighSpeed, Some((gbps, fec))) => {
                let nanos = 8 * bytes.len() as u64 * SCALE / u64::from(gbps);
                self.busy_until = self.busy_until.max(now) + Duration::from_nanos(nanos);
                let [high, low] = gbps.to_be_bytes();
                [high, low, fec]
            }
        };
        self.fibre.send([&header, bytes].concat())
    }

    fn recv(&mut self) -> io::Result<Option<(Channel, &[u8])>> {
        while let Some(datagram) = self.fibre.recv()? {
            self.lent = datagram;
            let channel = match (self.light, self.lent.first_chunk()) {
                (Some(_), Some(&LOW_SPEED)) => Channel::LowSpeed,
                (Some(light), Some(&[high, low, fec]))
                    if self.serdes.receives(u16::from_be_bytes([high, low]), fec) =>
                {
                    self.corrupt(light.ber);
                    Channel::HighSpeed
                }
                _ => continue,
            };
            return Ok(Some((channel, &self.lent[LOW_SPEED.len()..])));
        }
        Ok(None)
    }
}
