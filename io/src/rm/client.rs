//! The node's end of one mirror's socket. It never blocks, so a mirror that is stopped in the middle
//! of a request or a reply holds up nobody.

use std::io::{self, ErrorKind, Read};
use std::os::unix::net::UnixStream;

use rustix::event::{PollFd, PollFlags};
use socket2::SockRef;

use super::request::{MAX_WRITE_LEN, PREFIX_LEN, Reply, Request, decode, encode, stated_len};

#[derive(Debug)]
pub(super) struct Client {
    socket: UnixStream,
    stage: Stage,
}

#[derive(Debug)]
enum Stage {
    Reading(Vec<u8>),
    /// The node has its request.
    Waiting,
    Replying {
        bytes: Vec<u8>,
        sent: usize,
    },
}

/// A whole request.
#[derive(Debug)]
pub(super) struct Job {
    pub request: Request,
    bytes: Vec<u8>,
    data_at: usize,
}

impl Job {
    pub fn data(&self) -> &[u8] {
        &self.bytes[self.data_at..]
    }
}

/// Sends without the signal that a closed socket would otherwise raise.
pub(super) fn send(socket: &UnixStream, bytes: &[u8]) -> io::Result<usize> {
    SockRef::from(socket).send_with_flags(bytes, libc::MSG_NOSIGNAL)
}

impl Client {
    pub fn new(socket: UnixStream) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self { socket, stage: Stage::Reading(Vec::new()) })
    }

    pub fn poll_fd(&self) -> PollFd<'_> {
        let interest = match self.stage {
            Stage::Reading(_) | Stage::Waiting => PollFlags::IN,
            Stage::Replying { .. } => PollFlags::OUT,
        };
        PollFd::new(&self.socket, interest)
    }

    /// Does what the socket is ready for. An error means that the mirror has gone.
    pub fn advance(&mut self) -> io::Result<Option<Job>> {
        let result = match &mut self.stage {
            Stage::Reading(bytes) => read_request(&self.socket, bytes).map(Some),
            // It asks one thing at a time, so this is the end of its socket.
            Stage::Waiting => Err(ErrorKind::UnexpectedEof.into()),
            Stage::Replying { bytes, sent } => {
                write_reply(&self.socket, bytes, sent).map(|()| None)
            }
        };
        match result {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
            Ok(Some(_)) => self.stage = Stage::Waiting,
            _ => self.stage = Stage::Reading(Vec::new()),
        }
        result
    }

    pub fn reply<'a>(&mut self, reply: &Reply, data: impl Iterator<Item = &'a [u8]>) {
        self.stage = Stage::Replying { bytes: encode(reply, data), sent: 0 };
        // If the mirror has gone, the next read says so.
        _ = self.advance();
    }
}

fn read_request(socket: &UnixStream, bytes: &mut Vec<u8>) -> io::Result<Job> {
    loop {
        let len = stated_len(bytes).unwrap_or(PREFIX_LEN);
        if len > 2 * MAX_WRITE_LEN {
            return Err(ErrorKind::InvalidData.into());
        }
        if bytes.len() == len {
            let (request, data_at) = decode(bytes).ok_or(ErrorKind::InvalidData)?;
            return Ok(Job { request, bytes: std::mem::take(bytes), data_at });
        }
        let missing = len - bytes.len();
        bytes.try_reserve_exact(missing)?;
        if socket.take(missing as u64).read_to_end(bytes)? < missing {
            return Err(ErrorKind::UnexpectedEof.into());
        }
    }
}

fn write_reply(socket: &UnixStream, bytes: &[u8], sent: &mut usize) -> io::Result<()> {
    while *sent < bytes.len() {
        *sent += send(socket, &bytes[*sent..])?;
    }
    Ok(())
}
