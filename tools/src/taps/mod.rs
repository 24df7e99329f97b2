//! Ports that record the frames that pass through them, or damage them.

mod capture;
mod faults;

use std::fmt::Debug;
use std::io;
use std::net::SocketAddr;
use std::os::fd::{AsFd, BorrowedFd};

pub use capture::Capture;
pub use faults::Faults;
use scaleup_io::net::{Batch, Port};

/// Stands between a driver and its port.
pub trait Tap: Debug + Send + 'static {
    /// Passes a batch on to `port`, or what becomes of it.
    fn send(&mut self, batch: Batch<'_>, port: &mut dyn Port) -> io::Result<()>;

    /// As [`Port::recv`].
    fn recv(
        &mut self,
        most: usize,
        deliver: &mut dyn FnMut(Batch<'_>),
        port: &mut dyn Port,
    ) -> io::Result<bool> {
        port.recv(most, deliver)
    }
}

/// `port` behind `tap`, if there is one.
pub fn tapped(port: impl Port, tap: Option<impl Tap>) -> Box<dyn Port> {
    match tap {
        Some(tap) => Box::new(Tapped { port, tap }),
        None => Box::new(port),
    }
}

#[derive(Debug)]
struct Tapped<P, T> {
    port: P,
    tap: T,
}

impl<P: Port, T> AsFd for Tapped<P, T> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.port.as_fd()
    }
}

impl<P: Port, T: Tap> Port for Tapped<P, T> {
    fn local_addr(&self) -> Option<SocketAddr> {
        self.port.local_addr()
    }

    fn max_batch(&self) -> usize {
        self.port.max_batch()
    }

    fn max_frame_len(&self, remote: Option<SocketAddr>) -> io::Result<usize> {
        self.port.max_frame_len(remote)
    }

    fn send(&mut self, batch: Batch<'_>) -> io::Result<()> {
        self.tap.send(batch, &mut self.port)
    }

    fn recv(&mut self, most: usize, deliver: &mut dyn FnMut(Batch<'_>)) -> io::Result<bool> {
        self.tap.recv(most, deliver, &mut self.port)
    }
}
