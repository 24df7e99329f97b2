//! A mirror's socket. The node's end never blocks, so a mirror that is stopped in the middle of a
//! request or a reply holds up nobody.

use std::io::{self, ErrorKind, Read};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use socket2::SockRef;

use super::map::monotonic_now;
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
fn send(socket: &UnixStream, bytes: &[u8]) -> io::Result<usize> {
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
            Stage::Replying { bytes, sent } => write_rest(&self.socket, bytes, sent).map(|()| None),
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
    read_rest(socket, bytes, 2 * MAX_WRITE_LEN)?;
    let (request, data_at) = decode(bytes).ok_or(ErrorKind::InvalidData)?;
    Ok(Job { request, bytes: std::mem::take(bytes), data_at })
}

/// Completes the request or reply whose start is in `bytes`.
fn read_rest(socket: &UnixStream, bytes: &mut Vec<u8>, max_len: usize) -> io::Result<()> {
    loop {
        let len = stated_len(bytes).unwrap_or(PREFIX_LEN);
        if len > max_len {
            return Err(ErrorKind::InvalidData.into());
        }
        let missing = len - bytes.len();
        if missing == 0 {
            return Ok(());
        }
        bytes.try_reserve_exact(missing)?;
        if socket.take(missing as u64).read_to_end(bytes)? < missing {
            return Err(ErrorKind::UnexpectedEof.into());
        }
    }
}

fn write_rest(socket: &UnixStream, bytes: &[u8], sent: &mut usize) -> io::Result<()> {
    while *sent < bytes.len() {
        *sent += send(socket, &bytes[*sent..])?;
    }
    Ok(())
}

/// A mirror's side: sends a request on a socket that never blocks, and returns the reply. A timeout of
/// the socket would start again at each signal, and simulators often have a timer that signals.
pub(super) fn exchange(
    socket: &UnixStream,
    request: &[u8],
    deadline: Duration,
) -> io::Result<Vec<u8>> {
    let wait = |interest| {
        let rest = deadline.checked_sub(monotonic_now()).ok_or(ErrorKind::TimedOut)?;
        let limit = Timespec::try_from(rest.min(Duration::from_secs(3600))).ok();
        // After a failure, the next call on the socket tells more.
        _ = poll(&mut [PollFd::new(socket, interest)], limit.as_ref());
        io::Result::Ok(())
    };
    let must_wait = |result: io::Result<()>| match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(true),
        result => result.map(|()| false),
    };
    let mut sent = 0;
    while must_wait(write_rest(socket, request, &mut sent))? {
        wait(PollFlags::OUT)?;
    }
    let mut reply = Vec::new();
    loop {
        wait(PollFlags::IN)?;
        if !must_wait(read_rest(socket, &mut reply, usize::MAX))? {
            return Ok(reply);
        }
    }
}
