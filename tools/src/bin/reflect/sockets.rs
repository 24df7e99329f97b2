//! What the hub and the node do alike.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rm_proto::wire::MAX_FRAME_LEN;
use rm_proto::{BufferTooSmall, Transmit};
use scaleup_tools::cli::note;
use scaleup_tools::net::{Outbox, Path, Port, Ports, UdpPort, Waker};

pub struct Sockets {
    ports: Ports,
    outbox: Outbox,
    origin: Instant,
    /// Set when a batch was cut short, in either direction.
    has_more: bool,
    has_told_error: bool,
}

impl Sockets {
    pub fn bind(addresses: &[SocketAddr]) -> Result<Self> {
        let mut ports: Vec<Box<dyn Port>> = Vec::new();
        for address in addresses {
            let port = UdpPort::bind(*address).with_context(|| format!("cannot bind {address}"))?;
            note(format_args!("listening on {}", port.address()));
            ports.push(Box::new(port));
        }
        let (ports, outbox) = (Ports::new(ports)?, Outbox::default());
        Ok(Self { ports, outbox, origin: Instant::now(), has_more: false, has_told_error: false })
    }

    pub fn now(&self) -> Duration {
        self.origin.elapsed()
    }

    pub fn waker(&self) -> Waker {
        self.ports.waker()
    }

    pub fn receive(&mut self, socket: usize, mut take: impl FnMut(Path, &[u8])) -> Result<()> {
        let received = self.ports.recv(socket, |batch| {
            batch.frames().for_each(|frame| take(batch.path.expect("UDP has addresses"), frame));
        });
        self.has_more |= received.context("cannot receive")?;
        Ok(())
    }

    /// A socket that is full or fails is a lossy wire.
    pub fn transmit(
        &mut self,
        socket: usize,
        to: Path,
        mut poll: impl FnMut(&mut [u8]) -> Result<Option<Transmit>, BufferTooSmall>,
    ) -> Result<()> {
        self.has_more |= self
            .outbox
            .fill(MAX_FRAME_LEN, |buf| poll(buf).map(|sent| sent.map(|sent| sent.len)))?;
        for batch in self.outbox.batches(Some(to), self.ports.max_batch(socket)) {
            if let Err(error) = self.ports.try_send(socket, batch)
                && error.kind() != std::io::ErrorKind::WouldBlock
                && !std::mem::replace(&mut self.has_told_error, true)
            {
                note(format_args!("cannot send to {}: {error}", to.remote));
            }
        }
        Ok(())
    }

    /// Unless there is more to do, sleeps until something happens or the time has come.
    pub fn wait(&mut self, until: Option<Duration>) -> Result<()> {
        if !std::mem::take(&mut self.has_more) {
            self.ports.wait(until.map(|time| time.saturating_sub(self.now())))?;
        }
        Ok(())
    }
}
