//! What carries a path's bytes from one host to the other. It loses nothing: the faults are done at
//! the receiver.

use std::io::{self, ErrorKind};
use std::net::UdpSocket;
use std::sync::mpsc::{Receiver, Sender, channel};

const LONGEST_DATAGRAM: usize = 1500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Memory,
    UdpLoopback,
}

/// One end of a pair of fibres.
pub enum Fibre {
    Memory(Sender<Vec<u8>>, Receiver<Vec<u8>>),
    Udp(UdpSocket),
}

impl Medium {
    pub(super) fn pair(self) -> io::Result<[Fibre; 2]> {
        if self == Self::Memory {
            let ((to_b, at_b), (to_a, at_a)) = (channel(), channel());
            return Ok([Fibre::Memory(to_b, at_a), Fibre::Memory(to_a, at_b)]);
        }
        let (a, b) = (UdpSocket::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?);
        for (socket, other) in [(&a, &b), (&b, &a)] {
            socket.connect(other.local_addr()?)?;
            socket.set_nonblocking(true)?;
        }
        Ok([a, b].map(Fibre::Udp))
    }
}

impl Fibre {
    pub fn send(&self, bytes: Vec<u8>) -> io::Result<()> {
        match self {
            Self::Memory(sender, _) => sender.send(bytes).map_err(io::Error::other),
            Self::Udp(socket) => socket.send(&bytes).map(drop),
        }
    }

    pub fn recv(&self) -> io::Result<Option<Vec<u8>>> {
        match self {
            Self::Memory(_, receiver) => Ok(receiver.try_recv().ok()),
            Self::Udp(socket) => {
                let mut buf = [0; LONGEST_DATAGRAM];
                match socket.recv(&mut buf) {
                    Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
                    len => Ok(Some(buf[..len?].to_vec())),
                }
            }
        }
    }
}
