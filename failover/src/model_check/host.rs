//! A real end, with its own clock and its application.

use core::time::Duration;
use std::vec::Vec;

use crate::switchover::{Config, Event, Output, Switchover};
use crate::{BootId, Path, retry};

/// Long enough for a replay timer, and for a notice to be repeated.
pub const MOMENT: Duration = CONFIG.retry.max_backoff;
/// Long enough for a keepalive to fall due, or for one that is unanswered to fail its path.
pub const AGE: Duration = CONFIG.silent_after;

pub const CONFIG: Config = Config {
    retry: retry::Config { max_frame_len: 1, window: 2, ..retry::Config::DEFAULT },
    wait_to_restore: Duration::from_millis(5),
    damping_half_life: Duration::ZERO,
    ..Config::DEFAULT
};

#[derive(Clone, Hash)]
pub struct Host {
    pub link: Switchover,
    pub now: Duration,
    config: Config,
    boot: u64,
    /// Messages are numbered across restarts. This boot's are `first..sent`.
    pub first: u8,
    pub sent: u8,
    pub in_doubt: Vec<u8>,
    pub read: Vec<u8>,
}

impl Host {
    pub fn new(boot: u64, config: Config) -> Self {
        let link = Switchover::new(BootId(boot), config).unwrap();
        let (now, first, sent, in_doubt, read) = Default::default();
        Self { link, now, config, boot, first, sent, in_doubt, read }
    }

    pub fn restart(&mut self, boot_step: u64) {
        let read = core::mem::take(&mut self.read);
        let fresh = Self::new(self.boot + boot_step, self.config);
        *self = Self { first: self.sent, sent: self.sent, read, ..fresh };
    }

    pub fn has_room(&self) -> bool {
        self.link.unacknowledged() < self.config.retry.window
    }

    pub fn send(&mut self) {
        self.link.send(&[self.sent]).unwrap();
        self.sent += 1;
    }

    pub fn give(&mut self, event: Event<'_>) {
        self.link.handle_event(self.now, event).unwrap();
    }

    pub fn wait(&mut self, time: Duration) {
        self.now += time;
        self.give(Event::Timeout);
    }

    /// Takes the news and the messages, and passes on what is to be sent.
    pub fn poll(&mut self, mut transmit: impl FnMut(Path, &mut [u8])) {
        while let Some(output) = self.link.poll_output() {
            if let Output::PeerRestarted(restart) = output {
                self.in_doubt.extend(restart.in_doubt.map(|number| self.first + number as u8));
            }
        }
        while let Some(message) = self.link.recv() {
            self.read.push(message[0]);
        }
        let mut buf = [0; CONFIG.retry.wire_len()];
        for path in Path::BOTH {
            while let Some(sent) = self.link.poll_transmit(self.now, path, &mut buf).unwrap() {
                transmit(path, &mut buf[..sent.len]);
            }
        }
    }
}
