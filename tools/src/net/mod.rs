//! Non-blocking sockets that move frames in batches.

#[cfg(target_os = "linux")]
mod ethernet;
mod faults;
mod outbox;
mod ports;
mod udp;

use std::fmt::Debug;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

#[cfg(target_os = "linux")]
pub use ethernet::EthernetPort;
pub use faults::Faults;
pub use outbox::Outbox;
pub use ports::{Ports, Waker};
use ttpoe::wire::Ecn;
pub use udp::UdpPort;

/// Asked of the kernel for each socket, which may grant less. A window's burst should fit.
const SOCKET_BUFFER_BYTES: usize = 4 << 20;

/// A peer's UDP address, and the address of ours that it uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Path {
    /// The peer.
    pub remote: SocketAddr,
    /// The source address for answers, if the peer's frames showed one.
    pub local: Option<IpAddr>,
}

/// Frames laid end to end. All have the same length, except that the last may be shorter.
#[derive(Debug, Clone, Copy)]
pub struct Batch<'a> {
    /// The frames.
    pub bytes: &'a [u8],
    /// The length of each; never zero.
    pub stride: usize,
    /// Where they go to or came from. Raw Ethernet needs none.
    pub path: Option<Path>,
    /// What their IP headers say of congestion.
    pub ecn: Ecn,
}

impl<'a> Batch<'a> {
    /// The most that one UDP system call takes.
    pub const MAX_BYTES: usize = 65_507;

    /// The frames, one by one.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = &'a [u8]> + use<'a> {
        self.bytes.chunks(self.stride)
    }
}

/// A socket for frames.
pub trait Port: Debug + Send {
    /// The most frames in a batch to send.
    fn max_batch(&self) -> usize;
    /// Sends a batch, or fails with `WouldBlock` having sent nothing.
    fn send(&mut self, batch: Batch<'_>) -> io::Result<()>;
    /// Hands over a bounded number of batches. Returns whether more may be waiting.
    fn recv(&mut self, deliver: &mut dyn FnMut(Batch<'_>)) -> io::Result<bool>;
    /// The socket, for waiting on.
    fn socket(&self) -> &socket2::Socket;
}

/// An address to bind for reaching `peer`. It is on loopback if the peer is.
pub fn any_port_towards(peer: Option<SocketAddr>) -> SocketAddr {
    let ip: IpAddr = match peer.map(|peer| peer.ip()) {
        Some(IpAddr::V4(ip)) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
        Some(IpAddr::V6(ip)) if ip.is_loopback() => ip.into(),
        Some(IpAddr::V6(_)) => Ipv6Addr::UNSPECIFIED.into(),
        _ => Ipv4Addr::UNSPECIFIED.into(),
    };
    (ip, 0).into()
}

/// A number that differs at each start.
pub fn random_boot_id() -> u64 {
    RandomState::new().hash_one(())
}
