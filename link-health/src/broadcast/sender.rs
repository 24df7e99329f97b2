use core::time::Duration;

use super::wire::{self, Level, Message, Table};
use super::{BootId, Config, Event, Stats, Transmit};
use crate::event::advance;
use crate::{BufferTooSmall, ConfigError, Error};

/// Broadcasts the indices of `LINKS` links.
#[derive(Debug, Clone)]
pub struct Sender<const LINKS: usize> {
    config: Config,
    boot: BootId,
    levels: [Level; LINKS],
    /// What receivers have. Changes are measured from this, so rounding never adds up.
    sent: [Level; LINKS],
    number: u32,
    changes_until_full: u32,
    now: Duration,
    /// `None` while a message is ready.
    next_at: Option<Duration>,
    stats: Stats,
}

impl<const LINKS: usize> Sender<LINKS> {
    /// A sender whose links are all unknown. Its first message is ready at once.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub const fn new(boot: BootId, config: Config) -> Result<Self, ConfigError> {
        if let Err(error) = config.check::<LINKS>() {
            return Err(error);
        }
        Ok(Self {
            config,
            boot,
            levels: [Level::UNKNOWN; LINKS],
            sent: [Level::UNKNOWN; LINKS],
            number: 0,
            changes_until_full: 0,
            now: Duration::ZERO,
            next_at: None,
            stats: Stats::ZERO,
        })
    }

    /// Sets what the next message says of a link, which counts from 0.
    ///
    /// # Errors
    /// If there is no such link.
    pub fn set(&mut self, link: usize, lhi: Option<f32>) -> Result<(), Error> {
        *self.levels.get_mut(link).ok_or(Error::NoSuchLink(link))? = Level::new(lhi);
        Ok(())
    }

    /// Takes a receiver's request, or the passing of time. Requests never add messages: they make
    /// the next one full.
    ///
    /// # Errors
    /// None yet. A bad message is counted.
    pub fn handle_event(&mut self, now: Duration, event: Event<'_>) -> Result<(), Error> {
        self.advance(now);
        if let Event::Message(bytes) = event {
            match Message::parse(bytes, LINKS) {
                Ok(Message::Request) => self.changes_until_full = 0,
                Ok(_) => {}
                Err(_) => self.stats.malformed += 1,
            }
        }
        Ok(())
    }

    /// Writes a message, if one is due.
    ///
    /// # Errors
    /// If `buf` is shorter than [`wire::max_len`].
    pub fn poll_transmit(
        &mut self,
        now: Duration,
        buf: &mut [u8],
    ) -> Result<Option<Transmit>, BufferTooSmall> {
        self.advance(now);
        if self.next_at.is_some() {
            return Ok(None);
        }
        let too_small = BufferTooSmall { needed: wire::max_len(LINKS) };
        let buf = buf.get_mut(..too_small.needed).ok_or(too_small)?;
        let table = Table { boot: self.boot, number: self.number, levels: &self.levels };
        // Changes that outgrow the buffer would be longer than the whole table.
        let changes = (self.changes_until_full > 0).then(|| table.emit_changes(&self.sent, buf));
        let (len, changes_until_full) = match changes.flatten() {
            Some(len) => (len, self.changes_until_full - 1),
            None => (table.emit_full(buf)?, self.config.full_every - 1),
        };
        self.sent.copy_from_slice(&self.levels);
        (self.number, self.changes_until_full) = (self.number.wrapping_add(1), changes_until_full);
        self.next_at = Some(self.now.saturating_add(self.config.interval));
        Ok(Some(Transmit { len }))
    }

    /// When the next message is due, or `None` while one waits for `poll_transmit`.
    pub fn poll_timeout(&self) -> Option<Duration> {
        self.next_at.filter(|&time| time < Duration::MAX)
    }

    /// Counts of input that could not be used.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    fn advance(&mut self, now: Duration) {
        advance(&mut self.now, now, &mut self.stats.time_steps_back);
        self.next_at = self.next_at.filter(|&time| time > self.now || time == Duration::MAX);
    }
}
