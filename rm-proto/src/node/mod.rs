//! A node: one mirror of the memory.
//!
//! `docs/rm-design.md` in the repository says how mirrors are mended, and why they agree.

mod access;
mod barrier;
mod beacons;
mod catch_up;
mod config;
mod donor;
mod early;
mod error;
mod event;
mod hearing;
mod inbox;
mod link;
mod log;
mod map;
mod mirror;
mod peers;
mod sending;
mod set;

use core::fmt;
use core::time::Duration;

use barrier::Barrier;
use beacons::Beacons;
use catch_up::CatchUp;
use config::Settings;
pub use config::{Config, Region, Topology};
use donor::Askers;
use early::Early;
pub use error::{ReadError, WriteError};
pub use event::{Event, NetworkEvent, Output, Stats};
use inbox::Inbox;
use link::{Link, Phase};
use log::Log;
use mirror::{Mirror, mix};
pub use peers::PeerSlot;
use peers::Peers;
use sending::Voice;

use crate::error::require;
use crate::queue::copy_out;
use crate::storage::carve;
use crate::time::{Nanos, after, deadline, nanos};
pub use crate::wire::EventKind;
use crate::wire::{Header, Position};
use crate::{BootId, Borrowed, BufferTooSmall, ConfigError, Error, Owned, Port, Storage, Transmit};

/// How many events of each kind can wait, as on the cards.
pub const EVENT_QUEUE_LEN: usize = 127;

/// One mirror of the memory, which starts as zeros.
pub struct Node<S: Storage = Owned> {
    config: Settings,
    now: Nanos,
    /// Most calls repeat the time of the one before.
    last_given: Option<Duration>,
    stats: Stats,
    mirror: Mirror<S>,
    log: Log<S>,
    /// What its stream carries on from, once it has written.
    base: Option<Position>,
    peers: Peers<S>,
    early: Early<S>,
    inbox: Inbox,
    link: Link<S>,
    catch_up: CatchUp,
    askers: Askers,
    barrier: Barrier,
    beacons: Beacons,
    voice: Voice<S>,
    turn: usize,
    tick_at: Option<Nanos>,
    ask_again_at: Option<Nanos>,
    doubtful_until: Option<Nanos>,
    /// How many frames the last write that was refused needs.
    refused_frames: Option<usize>,
    told_synced: bool,
}

#[cfg(feature = "alloc")]
impl Node {
    /// A node that allocates its memory and its queues.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn new(boot: BootId, config: Config<'_>) -> Result<Self, ConfigError> {
        use crate::storage::allocate;
        config.check()?;
        let (memory, peers) = (allocate(0, config.size), allocate(PeerSlot::EMPTY, config.nodes));
        Ok(Self::build(boot, config, memory, peers, |len| allocate(0, len)))
    }
}

impl<'a> Node<Borrowed<'a>> {
    /// A node over the first [`Config::size`] bytes of `memory`, which it clears. It works in
    /// `storage`, which has [`Config::storage_len`] bytes, and in [`Config::nodes`] slots.
    ///
    /// # Errors
    /// If a setting is out of range, or a slice is too short.
    pub fn with_storage(
        boot: BootId,
        config: Config<'_>,
        memory: &'a mut [u8],
        storage: &'a mut [u8],
        peers: &'a mut [PeerSlot],
    ) -> Result<Self, ConfigError> {
        config.check()?;
        require(&[
            ("memory", "must have at least Config::size bytes", memory.len() >= config.size),
            (
                "storage",
                "must have at least Config::storage_len() bytes",
                storage.len() >= config.storage_len(),
            ),
            ("peers", "must have at least Config::nodes slots", peers.len() >= config.nodes),
        ])?;
        peers.fill(PeerSlot::EMPTY);
        Ok(Self::build(
            boot,
            config,
            carve(memory)(config.size),
            &mut peers[..config.nodes],
            carve(storage),
        ))
    }
}

impl<S: Storage> Node<S> {
    fn build(
        boot: BootId,
        config: Config<'_>,
        memory: S::Slice<u8>,
        peers: S::Slice<PeerSlot>,
        mut take: impl FnMut(usize) -> S::Slice<u8>,
    ) -> Self {
        Self {
            config: Settings::from(&config),
            now: 0,
            last_given: None,
            stats: Stats::default(),
            mirror: Mirror::new(&config, memory, &mut take),
            log: Log::new(config.log_frames, &mut take),
            base: None,
            peers: Peers::new(peers, &config),
            early: Early::new(config.early_frames, &mut take),
            inbox: Inbox::default(),
            link: Link::new(&config, &mut take),
            catch_up: CatchUp::new(mix(boot.0) as u32),
            askers: Askers::default(),
            barrier: Barrier::None,
            beacons: Beacons::default(),
            voice: Voice::new(Header { source: config.id, boot, serial: 0, hops: 0 }, &mut take),
            turn: 0,
            tick_at: None,
            ask_again_at: None,
            doubtful_until: None,
            refused_frames: None,
            told_synced: false,
        }
    }

    /// Takes a frame, or the passing of time. Give frames that are waiting before a timeout that is
    /// due.
    ///
    /// # Errors
    /// If the port does not exist. A bad frame is counted.
    #[inline]
    pub fn handle_event(&mut self, now: Duration, event: Event<'_>) -> Result<(), Error> {
        self.advance(now);
        match event {
            Event::Frame(port, _) if !self.has_port(port) => return Err(Error::NoSuchPort(port)),
            Event::Frame(port, bytes) => self.hear(port, bytes),
            Event::Timeout => self.time_out(),
        }
        Ok(())
    }

    /// Writes the next frame for a port. Call it for each port that is free, after any other call.
    /// A port that does not exist has none.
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

    /// As `poll_transmit`, but lends the frame from where it lies, for a caller that sends it at
    /// once.
    #[inline]
    pub fn poll_transmit_in_place(&mut self, now: Duration, port: Port) -> Option<&[u8]> {
        self.advance(now);
        self.has_port(port).then(|| self.next_frame(port))?
    }

    /// The next piece of news.
    pub fn poll_output(&mut self) -> Option<Output> {
        if let Some(news) = self.link.poll_news().or_else(|| self.peers.news.poll()) {
            return Some(news);
        }
        if self.told_synced != self.is_synced() {
            self.told_synced = !self.told_synced;
            self.peers.has_joined = true;
            return Some(if self.told_synced { Output::Synced } else { Output::Unsynced });
        }
        if self.writable_at().is_some_and(|time| time <= self.now) {
            self.refused_frames = None;
            return Some(Output::Writable);
        }
        let events = self
            .inbox
            .may_have_news()
            .then(|| self.inbox.poll_news(self.is_deliverable()))
            .flatten();
        events.or_else(|| self.take_passed_barrier().then_some(Output::BarrierPassed))
    }

    /// When to send [`Event::Timeout`]. Ask after `poll_transmit`.
    pub fn poll_timeout(&self) -> Option<Duration> {
        let writable_at = self.writable_at().filter(|&time| time > self.now);
        let [tail_at, prompted_at] = self.beacons.timeouts();
        deadline([
            self.tick_at,
            self.ask_again_at,
            self.catch_up.timeout(),
            writable_at,
            tail_at,
            prompted_at,
        ])
    }

    /// The counters.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    #[inline]
    fn has_port(&self, port: Port) -> bool {
        port.0 <= u16::from(self.config.topology == Topology::Dual)
    }

    #[inline]
    fn writable_at(&self) -> Option<Nanos> {
        self.log.room_at(self.refused_frames?).filter(|_| self.base.is_some() || self.may_begin())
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
        if self.tick_at.is_none() {
            self.tick();
            // Nodes that start together must not go on sending their beacons together.
            let stagger =
                self.config.beacon_interval / 256 * u64::from(self.config.id.0.reverse_bits());
            self.tick_at = Some(after(self.now, self.config.beacon_interval - stagger));
        }
    }

    fn time_out(&mut self) {
        if self.tick_at.is_some_and(|time| time <= self.now) {
            self.tick();
        }
        if self.ask_again_at.take_if(|time| *time <= self.now).is_some() {
            self.peers.ask_again(self.peers.sets.gaps - self.peers.sets.stalled);
        }
        self.beacons.time_out(self.now);
        self.catch_up.time_out(self.now);
    }

    /// All that is slow is looked at once in a beacon interval.
    fn tick(&mut self) {
        self.tick_at = Some(after(self.now, self.config.beacon_interval));
        self.beacons.tick();
        self.link.tick(self.now, &self.config);
        self.doubtful_until.take_if(|time| *time <= self.now);
        self.peers.find_silent(self.now, &self.config);
        self.peers.find_stalled(self.now, self.config.silent_after);
        self.check_donor();
        if self.link.phase == Phase::Settled && self.catch_up.is_idle() {
            self.peers.settle(self.now, self.voice.header.boot);
        }
        self.plan_copy();
        self.drop_discredited_events();
        self.peers.has_joined |= self.may_begin();
    }

    fn drop_discredited_events(&mut self) {
        while let Some(sender) = self.peers.discredited.pop() {
            self.inbox.drop_from(sender);
        }
    }
}

impl<S: Storage> fmt::Debug for Node<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Node"))
            .field("id", &self.config.id)
            .field("phase", &self.link.phase)
            .field("torn", &self.peers.torn())
            .field("offered", &self.peers.sets.offered)
            .field("differing", &self.peers.sets.differing)
            .field("catch_up", &self.catch_up)
            .finish_non_exhaustive()
    }
}
