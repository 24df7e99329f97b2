use std::io::{self, ErrorKind, IoSliceMut};
use std::net::SocketAddr;

use quinn_udp::{EcnCodepoint, RecvMeta, Transmit, UdpSocketState};
use socket2::{Domain, Socket, Type};
use ttpoe::wire::Ecn;

use super::{Batch, Path, Port, SOCKET_BUFFER_BYTES};

/// How many batches one system call can receive, and the room for each.
const BATCHES: usize = 8;
const BATCH_ROOM: usize = 1 << 16;

/// A UDP socket with segmentation and receive offload (GSO and GRO), where the system has them.
#[derive(Debug)]
pub struct UdpPort {
    socket: Socket,
    state: UdpSocketState,
    address: SocketAddr,
    room: Box<[u8]>,
}

impl UdpPort {
    /// Binds a socket to `address`.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        socket.bind(&address.into())?;
        // Some systems refuse a size over their limit. Their default works, with more loss.
        let _ = socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES);
        let state = UdpSocketState::new((&socket).into())?;
        let address = socket.local_addr()?.as_socket().unwrap_or(address);
        Ok(Self { socket, state, address, room: vec![0; BATCHES * BATCH_ROOM].into() })
    }

    /// The bound address, with the port that the system chose for port 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Port for UdpPort {
    fn max_batch(&self) -> usize {
        self.state.max_gso_segments()
    }

    fn send(&mut self, batch: Batch<'_>) -> io::Result<()> {
        let Some(path) = batch.path else { return Ok(()) };
        let transmit = Transmit {
            destination: path.remote,
            ecn: EcnCodepoint::from_bits(batch.ecn as u8),
            contents: batch.bytes,
            segment_size: Some(batch.stride),
            src_ip: path.local,
        };
        let offload = self.max_batch();
        match self.state.try_send((&self.socket).into(), &transmit) {
            // The device turned out to lack the offload, which is now off. The frames count as
            // lost.
            Err(_) if self.max_batch() < offload => Ok(()),
            result => result,
        }
    }

    fn recv(&mut self, deliver: &mut dyn FnMut(Batch<'_>)) -> io::Result<bool> {
        let (rooms, _) = self.room.as_chunks_mut::<BATCH_ROOM>();
        let rooms: &mut [_; BATCHES] = rooms.try_into().expect("sized in bind");
        let mut rooms = rooms.each_mut().map(|room| IoSliceMut::new(room));
        let mut metas = [RecvMeta::default(); BATCHES];
        let count = match self.state.recv((&self.socket).into(), &mut rooms, &mut metas) {
            Ok(count) => count,
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
            // An ICMP error. The reference module's host sends them even while the link works.
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset
                ) =>
            {
                return Ok(true);
            }
            Err(error) => return Err(error),
        };
        for (room, meta) in rooms.iter().zip(&metas[..count]) {
            let local = meta.dst_ip.filter(|_| self.address.ip().is_unspecified());
            let path = Some(Path { remote: meta.addr, local });
            let ecn = Ecn::from_bits(meta.ecn.map_or(0, |bits| bits as u8));
            deliver(Batch { bytes: &room[..meta.len], stride: meta.stride.max(1), path, ecn });
        }
        Ok(count == BATCHES.min(quinn_udp::BATCH_SIZE))
    }

    fn socket(&self) -> &Socket {
        &self.socket
    }
}
