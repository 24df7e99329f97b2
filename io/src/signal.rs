//! Sleeping until a socket is ready or another thread calls.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Ends a [`wait`](Self::wait) from another thread.
#[derive(Debug)]
pub(crate) struct Signal {
    reader: UnixStream,
    writer: UnixStream,
}

impl Signal {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = UnixStream::pair()?;
        reader.set_nonblocking(true)?;
        writer.set_nonblocking(true)?;
        Ok(Self { reader, writer })
    }

    /// Ends the present wait, or else the next.
    pub fn raise(&self) {
        // If the socket is full, the signal is already raised.
        _ = (&self.writer).write(&[1]);
    }

    /// Sleeps until one of `sockets` is ready, the signal is raised or `limit` has passed. It may
    /// return sooner. The result has the same sockets, and says which are ready.
    pub fn wait<'a>(
        &'a self,
        sockets: impl IntoIterator<Item = PollFd<'a>>,
        limit: Option<Duration>,
    ) -> Vec<PollFd<'a>> {
        let own = PollFd::new(&self.reader, PollFlags::IN);
        let mut all: Vec<_> = sockets.into_iter().chain([own]).collect();
        // A time that is too long to state is as good as none.
        let limit = limit.and_then(|limit| Timespec::try_from(limit).ok());
        // It fails only if it is interrupted or the kernel is short of memory. The caller loops.
        _ = poll(&mut all, limit.as_ref());
        if all.pop().is_some_and(|own| !own.revents().is_empty()) {
            _ = (&self.reader).read(&mut [0; 256]);
        }
        all
    }
}
