use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use polling::{Events, Poller};
use ttpoe::{BootId, Config, Encapsulation, Endpoint, Event, NodeId, Owned};

use super::Capture;
use super::batcher::Batcher;
use super::peers::Peers;
use crate::net::{Batch, Faults, Path, Port};

/// A busy sender looks at the peer's answers after this many frames.
const FRAMES_PER_TRANSMIT: usize = 63;

/// How long to wait for room in a full socket, and how often, before the frames count as lost.
const SEND_PAUSE: Duration = Duration::from_micros(50);
const SEND_TRIES: usize = 1000;

/// An endpoint with its socket and clock. The loop around it is: [`receive`](Self::receive), the
/// application's work on `endpoint`, [`transmit`](Self::transmit), and [`wait`](Self::wait) unless
/// either has more to do.
#[derive(Debug)]
pub struct Driver {
    /// The endpoint, for the application's calls.
    pub endpoint: Endpoint,
    /// Records the frames that pass through the socket.
    pub capture: Option<Capture>,
    /// Damages outgoing frames. Meant for a driver with one peer.
    pub faults: Option<Faults>,
    port: Box<dyn Port>,
    peers: Peers,
    batcher: Batcher,
    origin: Instant,
    poller: Arc<Poller>,
    events: Events,
}

/// Ends a [`Driver::wait`] from another thread.
#[derive(Debug, Clone)]
pub struct Waker(Arc<Poller>);

impl Waker {
    /// Ends the present wait, or else the next.
    pub fn wake(&self) {
        self.0.notify().expect("the poller's own descriptor is writable");
    }
}

impl Driver {
    /// Makes an endpoint with a random boot ID, and attaches it to `port`.
    pub fn new(port: Box<dyn Port>, node: NodeId, config: Config, capacity: Owned) -> Result<Self> {
        let boot = BootId(RandomState::new().hash_one(()));
        let endpoint = Endpoint::with_capacity(node, boot, config, capacity)?;
        let poller = Poller::new()?;
        #[expect(unsafe_code)]
        // SAFETY: `drop` takes the socket out of the poller before the socket closes.
        unsafe {
            poller.add(port.socket(), polling::Event::none(0))?;
        }
        Ok(Self {
            endpoint,
            capture: None,
            faults: None,
            port,
            peers: Peers::default(),
            batcher: Batcher::new(),
            origin: Instant::now(),
            poller: Arc::new(poller),
            events: Events::new(),
        })
    }

    /// Says where a node is. Nodes that speak first are answered where their frames came from.
    pub fn add_peer(&mut self, node: NodeId, address: SocketAddr) {
        self.peers.add(node, Path { remote: address, local: None });
    }

    /// Ignores every other node from now on.
    pub fn restrict_to(&mut self, node: NodeId) {
        self.peers.restrict_to(node);
    }

    /// A handle that ends a wait.
    pub fn waker(&self) -> Waker {
        Waker(self.poller.clone())
    }

    fn carries_datagrams(&self) -> bool {
        self.endpoint.config().encapsulation == Encapsulation::Datagram
    }

    /// Hands the endpoint what has arrived, then a due timeout. Returns whether more may be waiting.
    pub fn receive(&mut self) -> Result<bool> {
        let (now, datagrams) = (self.origin.elapsed(), self.carries_datagrams());
        let Self { endpoint, peers, capture, .. } = self;
        let mut deliver = |batch: Batch<'_>| -> Result<()> {
            if !datagrams {
                for frame in batch.frames() {
                    capture.iter_mut().try_for_each(|capture| capture.frame(frame))?;
                    if peers.admit_frame(frame, batch.path, endpoint) {
                        endpoint.handle_event(now, Event::frame(frame))?;
                    }
                }
            } else if let Some(peer) =
                batch.path.and_then(|path| peers.datagram_sender(path, endpoint))
            {
                for frame in batch.frames() {
                    capture
                        .iter_mut()
                        .try_for_each(|capture| capture.datagram(peer, endpoint.node(), frame))?;
                    endpoint.handle_event(now, Event::datagram(peer, frame))?;
                }
            }
            Ok(())
        };
        let mut failure = None;
        let more =
            self.port.recv(&mut |batch| failure = failure.take().or_else(|| deliver(batch).err()));
        let more = more.context("cannot receive")?;
        if self.endpoint.poll_timeout().is_some_and(|deadline| deadline <= now) {
            self.endpoint.handle_event(now, Event::Timeout)?;
        }
        failure.map_or(Ok(more), Err)
    }

    /// Sends up to a batch of frames. Returns whether more may be waiting.
    pub fn transmit(&mut self) -> Result<bool> {
        let (now, max_batch) = (self.origin.elapsed(), self.port.max_batch());
        let mut followers = Vec::new();
        let mut more = true;
        for _ in 0..FRAMES_PER_TRANSMIT {
            let room = self.batcher.next_room();
            let Some(transmit) = self.endpoint.poll_transmit(now, room)? else {
                more = false;
                break;
            };
            let frame = &room[..transmit.len];
            if self.faults.as_mut().is_none_or(|faults| faults.pass(frame, &mut followers)) {
                self.add(transmit.len, transmit.peer, max_batch)?;
            }
            while let Some(frame) = followers.pop() {
                self.batcher.next_room()[..frame.len()].copy_from_slice(&frame);
                self.add(frame.len(), transmit.peer, max_batch)?;
            }
        }
        self.send_run(0)?;
        self.capture.iter_mut().try_for_each(Capture::flush)?;
        Ok(more)
    }

    #[inline]
    fn add(&mut self, len: usize, peer: NodeId, max_batch: usize) -> Result<()> {
        if !self.batcher.fits(len, peer) {
            self.send_run(len)?;
        }
        if self.batcher.add(len, peer, max_batch) {
            self.send_run(0)?;
        }
        Ok(())
    }

    /// Sends the frames gathered so far. The `keep` bytes after them begin the next run.
    fn send_run(&mut self, keep: usize) -> Result<()> {
        let datagrams = self.carries_datagrams();
        let Some((batch, peer)) = self.batcher.run() else { return Ok(()) };
        let batch = Batch { path: self.peers.path(peer), ..batch };
        send_when_there_is_room(&mut *self.port, batch).with_context(|| match batch.path {
            Some(path) => format!("cannot send to {}", path.remote),
            None => "cannot send".into(),
        })?;
        if let Some(capture) = &mut self.capture {
            batch.frames().try_for_each(|frame| match datagrams {
                true => capture.datagram(self.endpoint.node(), peer, frame),
                false => capture.frame(frame),
            })?;
        }
        self.batcher.restart(keep);
        Ok(())
    }

    /// Sleeps until a frame arrives, a timer is due, a [`Waker`] calls or `limit` has passed.
    pub fn wait(&mut self, limit: Option<Duration>) -> Result<()> {
        let timer = self
            .endpoint
            .poll_timeout()
            .map(|deadline| deadline.saturating_sub(self.origin.elapsed()));
        self.poller.modify(self.port.socket(), polling::Event::readable(0))?;
        self.events.clear();
        self.poller.wait(&mut self.events, timer.into_iter().chain(limit).min())?;
        Ok(())
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // It fails only if the socket is not in the poller.
        let _ = self.poller.delete(self.port.socket());
    }
}

fn send_when_there_is_room(port: &mut dyn Port, batch: Batch<'_>) -> io::Result<()> {
    for _ in 0..SEND_TRIES {
        match port.send(batch) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => std::thread::sleep(SEND_PAUSE),
            result => return result,
        }
    }
    Ok(())
}
