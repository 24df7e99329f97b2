//! A hub, which repeats each valid frame unchanged on every port except the one that received it.
//!
//! Frames that arrive together wait in one queue, so every port sends them in the same order. A
//! port that falls [`Config::queue_frames`] behind loses the oldest frames, and its node asks for
//! them again. The nodes' flow control prevents this for any node that is making progress. [The
//! manual](crate::manual::design#hubs) has the states of a port.

mod config;
mod port;
mod senders;

use core::fmt;
use core::time::Duration;

pub use config::Config;
pub use port::{PortSlot, PortStats, Status};
use senders::{Senders, Verdict, senders_len};

use crate::error::require;
use crate::queue::{Queue, copy_out};
use crate::storage::carve;
use crate::time::{Nanos, after, deadline, nanos};
use crate::trace::trace;
use crate::wire::{Body, Frame, Header, IDLE_LEN};
use crate::{
    BootId, Borrowed, BufferTooSmall, ConfigError, Error, NodeId, Owned, Port, Storage, Transmit,
};

/// The PHY's signal-detect status for a port's receiver. The hub keeps the last value that it was
/// given.
#[doc(alias = "LOS", alias = "signal detect")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Signal {
    /// The receiver has light and sync. The hub assumes this at the start.
    Healthy,
    /// The receiver has lost light or sync.
    Lost,
}

/// An input to a [`Hub`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Event<'a> {
    /// A frame from a port. It may be damaged or padded.
    Frame(Port, &'a [u8]),
    /// The layer below has lost a frame on a port.
    Damaged(Port),
    /// A port's signal.
    Signal(Port, Signal),
    /// The time that `poll_timeout` gave has come.
    Timeout,
}

/// A notification from a [`Hub`]. For each port, only the newest of each kind is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Output {
    /// A port's status has changed.
    Status(Port, Status),
    /// A port is part of a cabling loop. The copies that it brings are dropped, and traffic is
    /// unharmed. It is reported again only after [`Config::forget_after`] without any.
    Loop(Port),
}

/// Counts since construction. Each port has its own [`PortStats`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Stats {
    /// Times that `now` went back. Time stood still instead.
    pub time_steps_back: u64,
}

/// Joins nodes and other hubs in a star.
pub struct Hub<S: Storage = Owned> {
    config: Config,
    now: Nanos,
    /// Most calls repeat the time of the one before.
    last_given: Option<Duration>,
    ports: S::Slice<PortSlot>,
    queue: Queue<S>,
    senders: Senders<S>,
    idle: [u8; IDLE_LEN],
    idle_at: Option<Nanos>,
    may_have_output: bool,
    stats: Stats,
}

#[cfg(feature = "alloc")]
impl Hub {
    /// A hub that allocates its queue.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn new(config: Config) -> Result<Self, ConfigError> {
        use crate::storage::allocate;
        config.check()?;
        Ok(Self::build(config, allocate(PortSlot::EMPTY, config.ports), |len| allocate(0, len)))
    }
}

impl<'a> Hub<Borrowed<'a>> {
    /// A hub that works in `storage`, which has [`Config::storage_len`] bytes, and in
    /// [`Config::ports`] slots.
    ///
    /// # Errors
    /// If a setting is out of range, or a slice is too short.
    pub fn with_storage(
        config: Config,
        storage: &'a mut [u8],
        ports: &'a mut [PortSlot],
    ) -> Result<Self, ConfigError> {
        config.check()?;
        require(&[
            (
                "storage",
                "must have at least Config::storage_len() bytes",
                storage.len() >= config.storage_len(),
            ),
            ("ports", "must have at least Config::ports slots", ports.len() >= config.ports),
        ])?;
        ports.fill(PortSlot::EMPTY);
        Ok(Self::build(config, &mut ports[..config.ports], carve(storage)))
    }
}

impl<S: Storage> Hub<S> {
    fn build(
        config: Config,
        ports: S::Slice<PortSlot>,
        mut take: impl FnMut(usize) -> S::Slice<u8>,
    ) -> Self {
        let mut idle = [0; IDLE_LEN];
        let no_sender = Header { source: NodeId(0), boot: BootId(0), serial: 0, hops: 0 };
        Frame::emit(no_sender, Body::Idle, &mut idle).expect("it has no body");
        Self {
            idle,
            config,
            now: 0,
            last_given: None,
            ports,
            queue: Queue::new(config.queue_frames, &mut take),
            senders: Senders(take(senders_len(config.nodes))),
            idle_at: None,
            may_have_output: false,
            stats: Stats::default(),
        }
    }

    /// Handles a received frame, a change at a port, or a timeout.
    ///
    /// # Errors
    /// Fails if the port does not exist. A bad frame is no error: [`PortStats`] counts it.
    #[inline]
    pub fn handle_event(&mut self, now: Duration, event: Event<'_>) -> Result<(), Error> {
        self.advance(now);
        match event {
            Event::Frame(port, bytes) => self.take_frame(port, Frame::parse(bytes).ok()),
            Event::Damaged(port) => self.take_frame(port, None),
            Event::Signal(port, signal) => {
                self.change(port, |slot, _| slot.has_lost_signal = signal == Signal::Lost).map(drop)
            }
            Event::Timeout => {
                if self.idle_at.is_some_and(|time| time <= self.now) {
                    self.idle_at = Some(after(self.now, nanos(self.config.idle_interval)));
                    for slot in self.ports.iter_mut() {
                        slot.is_idle_due = !core::mem::take(&mut slot.has_sent);
                    }
                }
                Ok(())
            }
        }
    }

    /// Writes the next frame for a port. Call it for each port that is free. A port that does not
    /// exist has none.
    ///
    /// # Errors
    /// If `buf` is under [`MAX_FRAME_LEN`](crate::wire::MAX_FRAME_LEN).
    #[inline]
    pub fn poll_transmit(
        &mut self,
        now: Duration,
        port: Port,
        buf: &mut [u8],
    ) -> Result<Option<Transmit>, BufferTooSmall> {
        copy_out(buf, || self.poll_transmit_in_place(now, port))
    }

    /// As `poll_transmit`, but lends the frame from the queue, for a caller that sends it at once.
    #[inline]
    pub fn poll_transmit_in_place(&mut self, now: Duration, port: Port) -> Option<&[u8]> {
        self.advance(now);
        let slot = self.ports.get_mut(usize::from(port.0))?;
        if slot.status() == Status::Active
            && let Some(number) = self.queue.pop(port, &mut slot.place)
        {
            slot.has_sent = true;
            slot.is_idle_due = false;
            slot.stats.sent += 1;
            return Some(self.queue.frame(number));
        }
        // Idle frames let two hubs recover after each has bypassed the other as out of sync.
        (core::mem::take(&mut slot.is_idle_due) && !slot.has_lost_signal && !slot.is_disabled)
            .then_some(&self.idle)
    }

    /// Returns the next notification for the application.
    pub fn poll_output(&mut self) -> Option<Output> {
        if !self.may_have_output {
            return None;
        }
        let output = self.ports.iter_mut().zip((0..).map(Port)).find_map(|(slot, port)| {
            let status = slot.status();
            if slot.reported_status.replace(status).unwrap_or(Status::Active) != status {
                return Some(Output::Status(port, status));
            }
            core::mem::take(&mut slot.has_unreported_loop).then_some(Output::Loop(port))
        });
        self.may_have_output = output.is_some();
        output
    }

    /// When to send [`Event::Timeout`]. Ask after `poll_transmit`.
    pub fn poll_timeout(&self) -> Option<Duration> {
        deadline([self.idle_at])
    }

    /// Turns a port on or off. All start on.
    ///
    /// # Errors
    /// If the port does not exist.
    pub fn set_enabled(&mut self, port: Port, is_enabled: bool) -> Result<(), Error> {
        self.change(port, |slot, _| slot.is_disabled = !is_enabled).map(drop)
    }

    /// A port's status, if it exists.
    pub fn status(&self, port: Port) -> Option<Status> {
        self.ports.get(usize::from(port.0)).map(PortSlot::status)
    }

    /// A port's counters, if it exists.
    pub fn port_stats(&self, port: Port) -> Option<PortStats> {
        self.ports.get(usize::from(port.0)).map(|slot| slot.stats)
    }

    /// The counters that belong to the hub as a whole.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    #[inline]
    fn advance(&mut self, now: Duration) {
        if self.last_given != Some(now) {
            self.set_time(now);
        }
    }

    #[inline(never)]
    fn set_time(&mut self, now: Duration) {
        self.last_given = Some(now);
        self.stats.time_steps_back += u64::from(nanos(now) < self.now);
        self.now = self.now.max(nanos(now));
        self.idle_at.get_or_insert_with(|| after(self.now, nanos(self.config.idle_interval)));
    }

    /// Returns the status afterwards. A port that returns starts with the next frame.
    #[inline]
    fn change(
        &mut self,
        port: Port,
        change: impl FnOnce(&mut PortSlot, &Config),
    ) -> Result<Status, Error> {
        let slot = self.ports.get_mut(usize::from(port.0)).ok_or(Error::NoSuchPort(port))?;
        let before = slot.status();
        change(slot, &self.config);
        if slot.status() != before {
            trace!("port {}: {:?} to {:?}", port.0, before, slot.status());
            slot.place = self.queue.end;
            self.may_have_output = true;
        }
        Ok(slot.status())
    }

    #[inline]
    fn take_frame(&mut self, port: Port, frame: Option<Frame<'_>>) -> Result<(), Error> {
        let status = self.change(port, |slot, config| slot.count(frame.is_some(), config))?;
        let Some(frame) = frame.filter(|frame| !frame.is_idle()) else { return Ok(()) };
        let slot = &mut self.ports[usize::from(port.0)];
        if status != Status::Active {
            slot.stats.ignored += 1;
            return Ok(());
        }
        let until = after(self.now, nanos(self.config.forget_after));
        match self.senders.judge(port, frame.header, self.now, until) {
            Verdict::Untracked => slot.stats.untracked += 1,
            Verdict::Looped => {
                slot.stats.looped += 1;
                slot.has_unreported_loop |=
                    core::mem::replace(&mut slot.loop_forgotten_at, until) <= self.now;
                self.may_have_output |= slot.has_unreported_loop;
            }
            Verdict::Pass => {
                slot.stats.received += 1;
                for (slot, reader) in self.ports.iter_mut().zip((0..).map(Port)) {
                    if self.queue.make_way(reader, &mut slot.place)
                        && slot.status() == Status::Active
                    {
                        slot.stats.overflowed += 1;
                    }
                }
                self.queue.push(port, frame.bytes());
            }
        }
        Ok(())
    }
}

impl<S: Storage> fmt::Debug for Hub<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hub").field("config", &self.config).finish_non_exhaustive()
    }
}
