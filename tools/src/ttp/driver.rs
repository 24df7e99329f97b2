use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ttpoe::{BootId, Capacity, Config, Encapsulation, Endpoint, Event, Message, NodeId};

use super::Capture;
use super::peers::{Audience, Peers};
use crate::net::{Batch, Faults, Path, Port, Ports, Waker, random_boot_id};
use crate::stream::Output;

/// A busy sender looks at the peer's answers after this many frames.
const FRAMES_PER_TRANSMIT: usize = 60;

/// An endpoint with its socket and clock. The loop around it is: [`receive`](Self::receive), the
/// application's work on `endpoint`, [`transmit`](Self::transmit), and [`wait`](Self::wait) unless
/// either has more to do.
#[derive(Debug)]
pub struct Driver {
    /// The endpoint, for the application's calls.
    pub endpoint: Endpoint,
    /// Records the frames that pass through the socket.
    pub capture: Option<Capture>,
    /// Damages outgoing frames.
    pub faults: Option<Faults>,
    ports: Ports,
    peers: Peers,
    room: Box<[u8]>,
    origin: Instant,
}

impl Driver {
    /// Makes an endpoint with a random boot ID, and attaches it to `port`.
    pub fn new(
        port: Box<dyn Port>,
        node: NodeId,
        config: Config,
        capacity: Capacity,
    ) -> Result<Self> {
        let boot = BootId(random_boot_id());
        let endpoint = Endpoint::with_capacity(node, boot, config, capacity)?;
        Ok(Self {
            endpoint,
            capture: None,
            faults: None,
            ports: Ports::new([port])?,
            peers: Peers::default(),
            room: vec![0; Batch::MAX_BYTES].into(),
            origin: Instant::now(),
        })
    }

    /// Says where a node is. Nodes that speak first are answered where their frames came from.
    pub fn add_peer(&mut self, node: NodeId, address: SocketAddr) {
        self.peers.add(node, Path { remote: address, local: None });
    }

    /// Where a node is answered.
    pub fn address_of(&self, node: NodeId) -> Option<SocketAddr> {
        self.peers.path(node).map(|path| path.remote)
    }

    /// Whose frames are taken.
    pub fn audience(&self) -> Audience {
        self.peers.audience
    }

    /// Sets whose frames are taken.
    pub fn set_audience(&mut self, audience: Audience) {
        self.peers.audience = audience;
    }

    /// A handle that ends a wait.
    pub fn waker(&self) -> Waker {
        self.ports.waker()
    }

    fn carries_datagrams(&self) -> bool {
        self.endpoint.config().encapsulation == Encapsulation::Datagram
    }

    /// Hands the endpoint what has arrived, then a due timeout. Returns whether more may be
    /// waiting.
    pub fn receive(&mut self) -> Result<bool> {
        self.receive_with(|endpoint, now, event| endpoint.handle_event(now, event))
    }

    /// As `receive`, but payloads may go straight from the socket's buffer to `sink`, up to
    /// [`Port::recv`]'s bound. The rest still wait in the endpoint.
    pub fn receive_into(&mut self, mut sink: impl FnMut(Message<'_>)) -> Result<bool> {
        self.receive_with(|endpoint, now, event| {
            endpoint.handle_event_in_place(now, event, &mut sink)
        })
    }

    fn receive_with(
        &mut self,
        mut handle: impl FnMut(&mut Endpoint, Duration, Event<'_>) -> Result<(), ttpoe::Error>,
    ) -> Result<bool> {
        let (now, datagrams) = (self.origin.elapsed(), self.carries_datagrams());
        let Self { endpoint, peers, capture, .. } = self;
        let mut deliver = |batch: Batch<'_>| -> Result<()> {
            if !datagrams {
                for frame in batch.frames() {
                    capture.iter_mut().try_for_each(|capture| capture.frame(frame))?;
                    if peers.admit_frame(frame, batch.path, endpoint) {
                        handle(endpoint, now, Event::frame(frame))?;
                    }
                }
            } else if let Some(peer) =
                batch.path.and_then(|path| peers.datagram_sender(path, endpoint))
            {
                for frame in batch.frames() {
                    capture.iter_mut().try_for_each(|capture| {
                        capture.datagram(peer, endpoint.node(), batch.ecn, frame)
                    })?;
                    if peers.admit_datagram(peer, frame, endpoint) {
                        handle(endpoint, now, Event::datagram(peer, frame).with_ecn(batch.ecn))?;
                    }
                }
            }
            Ok(())
        };
        let mut failure = None;
        let more =
            self.ports.recv(0, |batch| failure = failure.take().or_else(|| deliver(batch).err()));
        let more = more.context("cannot receive")?;
        if self.endpoint.poll_timeout().is_some_and(|deadline| deadline <= now) {
            self.endpoint.handle_event(now, Event::Timeout)?;
        }
        failure.map_or(Ok(more), Err)
    }

    /// Moves payloads from the endpoint to `output`, for as long as that has room.
    pub fn drain_into(&mut self, output: &mut Output) -> Result<()> {
        output.flush()?;
        while output.has_room()
            && let Some(message) = self.endpoint.recv()
        {
            output.push(message.payload);
            if !output.has_room() {
                output.flush()?;
            }
        }
        output.flush()
    }

    /// Sends about a batch of frames. Returns whether more may be waiting.
    pub fn transmit(&mut self) -> Result<bool> {
        let (now, datagrams) = (self.origin.elapsed(), self.carries_datagrams());
        let Self { endpoint, capture, faults, ports, peers, room, .. } = self;
        let (node, max_batch) = (endpoint.node(), ports.max_batch(0));
        let mut frames = 0;
        while frames < FRAMES_PER_TRANSMIT
            && let Some(transmit) = endpoint.poll_transmit_batch(now, room, max_batch)?
        {
            let batch = Batch {
                bytes: &room[..transmit.len],
                stride: transmit.stride,
                path: peers.path(transmit.peer),
                ecn: transmit.ecn,
            };
            let mut send = |batch: Batch<'_>| {
                let sent = ports.send(0, batch).context("cannot send");
                // Once anyone has been heard, the setup is right, and a failure is just a loss.
                if endpoint.stats().frames_received == 0 {
                    sent?;
                }
                let Some(capture) = capture else { return Ok(()) };
                batch.frames().try_for_each(|frame| match datagrams {
                    true => capture.datagram(node, transmit.peer, batch.ecn, frame),
                    false => capture.frame(frame),
                })
            };
            match faults {
                Some(faults) => faults.apply(batch, max_batch, send)?,
                None => send(batch)?,
            }
            frames += batch.frames().len();
        }
        capture.iter_mut().try_for_each(Capture::flush)?;
        Ok(frames >= FRAMES_PER_TRANSMIT)
    }

    /// Sleeps until a frame arrives, a timer is due, a [`Waker`] calls or `limit` has passed.
    pub fn wait(&mut self, limit: Option<Duration>) -> Result<()> {
        let timer = self
            .endpoint
            .poll_timeout()
            .map(|deadline| deadline.saturating_sub(self.origin.elapsed()));
        Ok(self.ports.wait(timer.into_iter().chain(limit).min())?)
    }
}
