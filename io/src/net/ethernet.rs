use std::io::{self, ErrorKind, Read};
use std::net::SocketAddr;
use std::os::fd::{AsFd, BorrowedFd};

use socket2::{Domain, Socket, Type};

use super::{Batch, Port, enlarge_buffers, linux};

/// The addresses and the type, which an interface's MTU leaves out.
const HEADER_LEN: usize = 14;
/// A frame comes alone, so this many stand for a batch.
const FRAMES_PER_BATCH: usize = 8;

/// A raw socket for one EtherType on one network interface. It needs `CAP_NET_RAW`.
///
/// While the interface is down, frames are lost. They flow again when it is up.
#[derive(Debug)]
pub struct EthernetPort {
    socket: Socket,
    interface: String,
}

impl EthernetPort {
    /// Opens `interface`, and has it accept frames for `addresses` as well as its own.
    ///
    /// # Errors
    /// If there is no such interface, or the process may not open raw sockets.
    pub fn open(interface: &str, ethertype: u16, addresses: &[[u8; 6]]) -> io::Result<Self> {
        // With no protocol, the socket receives nothing until it is bound to the interface.
        let socket = Socket::new(Domain::PACKET, Type::RAW, None)?;
        let index = rustix::net::netdevice::name_to_index(&socket, interface)? as i32;
        socket.set_nonblocking(true)?;
        enlarge_buffers(&socket);
        linux::bind_to_interface(&socket, index, ethertype)?;
        for &[a, b, c, d, e, f] in addresses {
            let kind = if a & 1 == 1 { libc::PACKET_MR_MULTICAST } else { libc::PACKET_MR_UNICAST };
            let request = libc::packet_mreq {
                mr_ifindex: index,
                mr_type: kind as u16,
                mr_alen: 6,
                mr_address: [a, b, c, d, e, f, 0, 0],
            };
            linux::set_option(&socket, libc::SOL_PACKET, libc::PACKET_ADD_MEMBERSHIP, &request)?;
        }
        Ok(Self { socket, interface: interface.into() })
    }
}

impl AsFd for EthernetPort {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

impl Port for EthernetPort {
    fn local_addr(&self) -> Option<SocketAddr> {
        None
    }

    fn max_batch(&self) -> usize {
        1
    }

    fn max_frame_len(&self, _remote: Option<SocketAddr>) -> io::Result<usize> {
        Ok(linux::interface_mtu(&self.socket, &self.interface)? + HEADER_LEN)
    }

    fn send(&mut self, batch: Batch<'_>) -> io::Result<()> {
        self.socket.send(batch.bytes).map(drop)
    }

    fn recv(&mut self, most: usize, deliver: &mut dyn FnMut(Batch<'_>)) -> io::Result<bool> {
        let mut room = [0; 2048];
        for _ in 0..most.clamp(1, 8) * FRAMES_PER_BATCH {
            match self.socket.read(&mut room) {
                Ok(len) => {
                    deliver(Batch { bytes: &room[..len], stride: room.len(), path: None, ecn: 0 });
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
                // The kernel says this once, when the interface goes down.
                Err(error) if error.kind() == ErrorKind::NetworkDown => {}
                Err(error) => return Err(error),
            }
        }
        Ok(true)
    }
}
