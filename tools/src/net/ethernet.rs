#![expect(unsafe_code, reason = "no safe wrapper covers AF_PACKET addresses and memberships")]

use std::ffi::CString;
use std::io::{self, ErrorKind, Read};
use std::os::fd::AsRawFd;

use socket2::{Domain, Socket, Type};

use super::{Batch, Port, SOCKET_BUFFER_BYTES};

const FRAMES_PER_RECV: usize = 64;

/// A raw socket for one EtherType on one network interface. It needs `CAP_NET_RAW`.
#[derive(Debug)]
pub struct EthernetPort {
    socket: Socket,
}

impl EthernetPort {
    /// Opens `interface`, and has it accept frames for `addresses` as well as its own.
    pub fn open(interface: &str, ethertype: u16, addresses: &[[u8; 6]]) -> io::Result<Self> {
        let name = CString::new(interface)?;
        // SAFETY: `name` is a C string that outlives the call.
        let index = unsafe { libc::if_nametoindex(name.as_ptr()) } as i32;
        if index == 0 {
            return Err(io::Error::last_os_error());
        }
        // With no protocol, the socket receives nothing until it is bound to the interface.
        let socket = Socket::new(Domain::PACKET, Type::RAW, None)?;
        socket.set_nonblocking(true)?;
        socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES)?;
        let address = libc::sockaddr_ll {
            sll_family: libc::AF_PACKET as u16,
            sll_protocol: ethertype.to_be(),
            sll_ifindex: index,
            sll_hatype: 0,
            sll_pkttype: 0,
            sll_halen: 0,
            sll_addr: [0; 8],
        };
        // SAFETY: the pointer and the length are those of `address`, which outlives the call.
        check(unsafe {
            libc::bind(socket.as_raw_fd(), (&raw const address).cast(), size_of_val(&address) as _)
        })?;
        for &address in addresses {
            join(&socket, index, address)?;
        }
        Ok(Self { socket })
    }
}

fn join(socket: &Socket, interface: i32, [a, b, c, d, e, f]: [u8; 6]) -> io::Result<()> {
    let kind = if a & 1 == 1 { libc::PACKET_MR_MULTICAST } else { libc::PACKET_MR_UNICAST };
    let request = libc::packet_mreq {
        mr_ifindex: interface,
        mr_type: kind as u16,
        mr_alen: 6,
        mr_address: [a, b, c, d, e, f, 0, 0],
    };
    let (value, len) = ((&raw const request).cast(), size_of_val(&request) as _);
    // SAFETY: the pointer and the length are those of `request`, which outlives the call.
    check(unsafe {
        libc::setsockopt(
            socket.as_raw_fd(),
            libc::SOL_PACKET,
            libc::PACKET_ADD_MEMBERSHIP,
            value,
            len,
        )
    })
}

fn check(status: i32) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

impl Port for EthernetPort {
    fn max_batch(&self) -> usize {
        1
    }

    fn send(&mut self, batch: Batch<'_>) -> io::Result<()> {
        match self.socket.send(batch.bytes) {
            // The interface's queue dropped the frame, as a switch might.
            Err(error) if error.raw_os_error() == Some(libc::ENOBUFS) => Ok(()),
            result => result.map(drop),
        }
    }

    fn recv(&mut self, deliver: &mut dyn FnMut(Batch<'_>)) -> io::Result<bool> {
        let mut room = [0; 2048];
        for _ in 0..FRAMES_PER_RECV {
            match self.socket.read(&mut room) {
                Ok(len) => deliver(Batch {
                    bytes: &room[..len],
                    stride: room.len(),
                    path: None,
                    ecn: Default::default(),
                }),
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
                Err(error) => return Err(error),
            }
        }
        Ok(true)
    }

    fn socket(&self) -> &Socket {
        &self.socket
    }
}
