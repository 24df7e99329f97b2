//! A port, with the frames that its socket had no room for.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};

use rustix::event::PollFlags;

use super::{Batch, Path, Port};

/// Callers stop sending while it is not [`ready`](Self::is_ready), so it holds few frames.
#[derive(Debug)]
pub(crate) struct Outlet {
    pub port: Box<dyn Port>,
    /// The last path that refused a batch, and why, until it takes one.
    error: Option<(Option<SocketAddr>, io::Error)>,
    held: VecDeque<Held>,
    room: Vec<u8>,
    lens: Vec<usize>,
}

#[derive(Debug)]
struct Held {
    bytes: Vec<u8>,
    stride: usize,
    path: Option<Path>,
    ecn: u8,
}

impl Outlet {
    pub fn new(port: impl Port) -> Self {
        Self {
            port: Box::new(port),
            error: None,
            held: VecDeque::new(),
            room: Vec::new(),
            lens: Vec::new(),
        }
    }

    /// The path to `remote`, in the form in which the socket names that peer's frames.
    pub fn path_to(&self, mut remote: SocketAddr) -> io::Result<Path> {
        if remote.ip().is_unspecified() || remote.port() == 0 {
            let text = format!("{remote} is not the address of a peer");
            return Err(io::Error::new(ErrorKind::InvalidInput, text));
        }
        let is_ipv6 = self.port.local_addr().is_some_and(|local| local.is_ipv6());
        match remote.ip() {
            IpAddr::V4(ip) if is_ipv6 => remote.set_ip(ip.to_ipv6_mapped().into()),
            ip if !is_ipv6 => remote.set_ip(ip.to_canonical()),
            _ => {}
        }
        Ok(Path { remote, local: None })
    }

    /// Why the last batch on `path` was lost, if that is known. It may explain a timeout.
    pub fn error_on(&self, path: Option<Path>) -> Option<&io::Error> {
        let (remote, error) = self.error.as_ref()?;
        (*remote == path.map(|path| path.remote)).then_some(error)
    }

    /// What to wait for on the socket.
    pub fn interest(&self) -> PollFlags {
        if self.held.is_empty() { PollFlags::IN } else { PollFlags::IN | PollFlags::OUT }
    }

    /// Sends what it holds. Returns whether all of that has gone.
    pub fn is_ready(&mut self) -> bool {
        while let Some(held) = self.held.pop_front() {
            let Held { ref bytes, stride, path, ecn } = held;
            if !self.offer(Batch { bytes, stride, path, ecn }) {
                self.held.push_front(held);
                return false;
            }
        }
        true
    }

    pub fn send(&mut self, batch: Batch<'_>) {
        if !(self.held.is_empty() && self.offer(batch)) {
            let Batch { bytes, stride, path, ecn } = batch;
            self.held.push_back(Held { bytes: bytes.into(), stride, path, ecn });
        }
    }

    /// Returns false if the socket is full. Any other failure is a loss, as on a wire.
    fn offer(&mut self, batch: Batch<'_>) -> bool {
        let remote = batch.path.map(|path| path.remote);
        match self.port.send(batch) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return false,
            Err(error) => self.error = Some((remote, error)),
            Ok(()) => _ = self.error.take_if(|(refused, _)| *refused == remote),
        }
        true
    }

    /// Sends frames of up to `max_len` bytes from `write`, which returns the length of each. Those
    /// of equal length share a system call. Returns whether `write` may have more at once.
    pub fn send_frames(
        &mut self,
        path: Option<Path>,
        max_len: usize,
        mut write: impl FnMut(&mut [u8]) -> Option<usize>,
    ) -> bool {
        if !self.is_ready() {
            return false;
        }
        let mut room = std::mem::take(&mut self.room);
        let mut lens = std::mem::take(&mut self.lens);
        room.resize(Batch::MAX_BYTES, 0);
        let mut used = 0;
        while let Some(len) = room.get_mut(used..used + max_len).and_then(&mut write) {
            used += len;
            lens.push(len);
        }
        let max_batch = self.port.max_batch();
        let mut rest = &room[..used];
        for run in lens.chunk_by(usize::eq).flat_map(|run| run.chunks(max_batch)) {
            let bytes = rest.split_off(..run.len() * run[0]).expect("the frames were written");
            self.send(Batch { bytes, stride: run[0], path, ecn: 0 });
        }
        lens.clear();
        self.room = room;
        self.lens = lens;
        used + max_len > Batch::MAX_BYTES && self.held.is_empty()
    }
}
