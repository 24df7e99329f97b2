//! The node's ports: whether each is up, and the frames that wait to be forwarded.

use super::{Config, Output, Settings, Stats, Topology};
use crate::queue::Queue;
use crate::time::{Nanos, after, nanos};
use crate::trace::trace;
use crate::wire::{count_hop, is_newer};
use crate::{Port, Storage};

const NO_PORT: Port = Port(u16::MAX);

/// How far the node has got in joining the network.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) enum Phase {
    /// It has just started, and has heard nothing.
    Starting,
    /// It hears nothing.
    Alone,
    Listening,
    /// Peers have timed out any earlier boot of this node, so they will answer this boot.
    Known,
    /// It has had time to hear every node, and is finding out what they hold.
    Examining,
    /// It has examined them all.
    Settled,
}

#[derive(Debug, Clone, Copy)]
struct PortState {
    heard_at: Option<Nanos>,
    is_reported_up: bool,
    /// Its place in the queue.
    place: u64,
}

impl PortState {
    const EMPTY: Self = Self { heard_at: None, is_reported_up: false, place: 0 };
}

#[derive(Debug, Clone, Copy)]
enum Check {
    Open { after_serial: u32, fails_at: Nanos },
    Done(bool),
}

pub(super) struct Link<S: Storage> {
    pub phase: Phase,
    phase_since: Option<Nanos>,
    /// How long the worst path may be quiet: `silent_after`, or more where loss is measured.
    pub timeout: Nanos,
    ports: [PortState; 2],
    pub queue: Queue<S>,
    last_was_relayed: bool,
    check: Option<Check>,
}

impl<S: Storage> Link<S> {
    pub const EMPTY: Self = Self {
        phase: Phase::Starting,
        phase_since: None,
        timeout: 0,
        ports: [PortState::EMPTY; _],
        queue: Queue::EMPTY,
        last_was_relayed: false,
        check: None,
    };

    pub fn new(config: &Config<'_>, take: impl FnOnce(usize) -> S::Slice<u8>) -> Self {
        Self {
            timeout: nanos(config.silent_after),
            queue: Queue::new(config.relay_count(), take),
            ..Self::EMPTY
        }
    }

    /// Notes that a port is up. In a ring, `returned` is the serial of an own frame that came back.
    #[inline]
    pub fn on_link_alive(&mut self, now: Nanos, port: Port, returned: Option<u32>) {
        self.ports[usize::from(port.0)].heard_at = Some(now);
        if self.phase < Phase::Listening {
            self.enter(Phase::Listening);
            self.phase_since = Some(now);
        }
        if let Some(Check::Open { after_serial, .. }) = self.check
            && returned.is_none_or(|serial| is_newer(serial, after_serial))
        {
            self.check = Some(Check::Done(true));
        }
    }

    pub fn start_check(&mut self, now: Nanos, after_serial: u32) {
        self.check = Some(Check::Open { after_serial, fails_at: after(now, self.timeout) });
    }

    pub fn tick(&mut self, now: Nanos, config: &Settings) {
        // In a ring, the frames that show a port to be up cross every hop, not just one.
        let timeout =
            if config.topology == Topology::Ring { self.timeout } else { config.silent_after };
        for end in &mut self.ports {
            end.heard_at.take_if(|time| after(*time, timeout) <= now);
        }
        if matches!(self.check, Some(Check::Open { fails_at, .. }) if fails_at <= now) {
            self.check = Some(Check::Done(false));
        }
        let once = after(*self.phase_since.get_or_insert(now), config.silent_after);
        let twice = after(once, config.silent_after);
        self.enter(match self.phase {
            Phase::Starting if now < twice => Phase::Starting,
            _ if self.ports.iter().all(|end| end.heard_at.is_none()) => Phase::Alone,
            _ if now < once => Phase::Listening,
            _ if now < twice => Phase::Known,
            phase => phase.max(Phase::Examining),
        });
    }

    pub fn enter(&mut self, phase: Phase) {
        if self.phase != phase {
            trace!("joining: {:?} to {:?}", self.phase, phase);
            self.phase = phase;
        }
    }

    /// Queues another node's frame for the next in the ring.
    #[inline]
    pub fn relay(&mut self, frame: &[u8], stats: &mut Stats) {
        stats.overflowed += u64::from(self.queue.make_way(Port(0), &mut self.ports[0].place));
        count_hop(self.queue.push(NO_PORT, frame));
    }

    /// Whether a frame that waits goes before the node's own. In a ring they take turns until the
    /// queue is half full, so nobody starves and nothing is dropped.
    #[inline]
    pub fn must_relay(&self, config: &Settings) -> bool {
        config.topology != Topology::Ring
            || !self.last_was_relayed
            || self.queue.end - self.ports[0].place >= config.relay_frames as u64 / 2
    }

    #[inline]
    pub fn pop(&mut self, port: Port) -> Option<u64> {
        let number = self.queue.pop(port, &mut self.ports[usize::from(port.0)].place)?;
        self.last_was_relayed = true;
        Some(number)
    }

    /// Notes that the node has made a frame for a port, and queues it for the other.
    #[inline]
    pub fn made(&mut self, port: Port, frame: &[u8], config: &Settings, stats: &mut Stats) {
        self.last_was_relayed = false;
        if config.topology == Topology::Dual {
            for (end, reader) in self.ports.iter_mut().zip([Port(0), Port(1)]) {
                stats.overflowed += u64::from(self.queue.make_way(reader, &mut end.place));
            }
            self.queue.push(port, frame);
        }
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        if let Some(Check::Done(is_intact)) = self.check {
            self.check = None;
            return Some(Output::RingChecked(is_intact));
        }
        self.ports.iter_mut().zip([Port(0), Port(1)]).find_map(|(end, port)| {
            let is_up = end.heard_at.is_some();
            let has_changed = core::mem::replace(&mut end.is_reported_up, is_up) != is_up;
            has_changed.then_some(if is_up { Output::Up(port) } else { Output::Down(port) })
        })
    }
}
