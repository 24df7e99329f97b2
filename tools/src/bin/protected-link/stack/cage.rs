//! `cmis`: keeps one cage's module read and brought up, and knows whether light arrives.

use std::time::Duration;

use anyhow::Result;
use cmis::poller::{Config, Event, MAX_WRITE_LEN, Output, Poller, Ports};
use cmis::{LaneFlags, Module, Reading};

use super::{Hardware, READING_INTERVAL};

pub struct Cage {
    poller: Poller,
    is_present: bool,
    is_ready: bool,
    has_lost_signal: bool,
}

impl Cage {
    pub fn new() -> Result<Self> {
        let mut config = Config::default();
        config.monitor_interval = READING_INTERVAL;
        config.interrupt_interval = READING_INTERVAL / 2;
        let poller = Poller::new(config)?;
        Ok(Self { poller, is_present: true, is_ready: false, has_lost_signal: false })
    }

    /// Moves the bus along, and gives the next piece of news.
    pub fn poll(&mut self, now: Duration, io: &mut impl Hardware) -> Result<Option<Output>> {
        if std::mem::replace(&mut self.is_present, io.is_present()) != self.is_present {
            self.poller.handle_event(now, Event::Present(self.is_present))?;
        }
        if io.is_interrupting() {
            self.poller.handle_event(now, Event::Interrupt)?;
        }
        if let Some(result) = io.poll_i2c(now) {
            self.poller.handle_event(now, result.map_or(Event::Nack, Event::Done))?;
        }
        let mut write = [0; MAX_WRITE_LEN];
        if let Some(transmit) = self.poller.poll_transmit(now, &mut write)? {
            io.start_i2c(now, transmit.address, &write[..transmit.len], transmit.read_len);
        }

        let output = self.poller.poll_output();
        match output {
            Some(Output::Inserted | Output::Swapped | Output::Reset) => {
                self.is_ready = false;
                self.poller.bring_up(Ports::new(1, 400))?;
            }
            Some(Output::BringUp(ending)) => self.is_ready = ending.is_ok(),
            Some(Output::Removed) => self.is_ready = false,
            // The flag is latched, so darkness is known at once, and light after a round without it.
            Some(Output::Flags) => self.has_lost_signal |= self.is_flagged(),
            Some(Output::Readings) => {
                self.has_lost_signal = self.is_flagged();
                self.poller.clear_flags();
            }
            _ => {}
        }
        Ok(output)
    }

    pub fn module(&self) -> Reading<Module<'_>> {
        self.poller.module()
    }

    /// Whether the module has been brought up.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    pub fn has_light(&self) -> bool {
        self.is_ready && !self.has_lost_signal
    }

    fn is_flagged(&self) -> bool {
        let lanes = self.module().into_iter().flat_map(Module::lanes).filter(|lane| lane.exists);
        lanes.flat_map(|lane| lane.flags).any(|flags| flags.contains(LaneFlags::RX_LOS))
    }
}
