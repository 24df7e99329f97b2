use std::future::poll_fn;
use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::time::Duration;

use bytes::Bytes;

use super::{SendCall, Sending, Stream, Unit};
use crate::driver::Urgency;

/// A [`Stream`] for code that blocks, with [`Read`] and [`Write`]. It needs no runtime.
///
/// It ends as a [`Stream`] does: only [`finish`](Self::finish) gives the peer an end of file. Every
/// call works through a shared reference, so one thread can read while another writes.
#[derive(Debug)]
pub struct BlockingStream {
    stream: Stream,
    read_timeout: Option<Duration>,
    write_timeout: Option<Duration>,
}

impl BlockingStream {
    pub(super) fn new(stream: Stream) -> Self {
        Self { stream, read_timeout: None, write_timeout: None }
    }

    /// Sets how long a call that reads may wait before it fails with `WouldBlock`, as a socket's
    /// does. With zero it never waits. The stream stays usable, and nothing is lost.
    #[doc(alias = "set_nonblocking")]
    pub fn set_read_timeout(&mut self, timeout: Option<Duration>) {
        self.read_timeout = timeout;
    }

    /// The same for the calls that write, and for [`finish`](Self::finish).
    pub fn set_write_timeout(&mut self, timeout: Option<Duration>) {
        self.write_timeout = timeout;
    }

    /// As [`Stream::send_message`].
    ///
    /// With a write timeout, `WouldBlock` means that none of it was taken. If the time ends in the
    /// middle of it, the call succeeds, and the rest follows as room appears.
    pub fn send_message(&self, message: impl Into<Bytes>) -> io::Result<()> {
        let mut call = SendCall::new(&self.stream, message.into());
        match (self.wait_to_write(poll_fn(|cx| call.poll(cx))), &call.message) {
            (Err(error), Sending::Begun(_)) if error.kind() == ErrorKind::WouldBlock => Ok(()),
            (result, _) => result,
        }
    }

    /// As [`Stream::recv_message`].
    pub fn recv_message(&self) -> io::Result<Option<Bytes>> {
        self.wait_to_read(self.stream.recv_message())
    }

    /// As [`Stream::set_max_message_len`].
    pub fn set_max_message_len(&self, len: usize) {
        self.stream.set_max_message_len(len);
    }

    /// As [`Stream::send_payload`].
    pub fn send_payload(&self, payload: &[u8]) -> io::Result<()> {
        self.wait_to_write(self.stream.send_payload(payload))
    }

    /// As [`Stream::recv_payload`].
    pub fn recv_payload(&self) -> io::Result<Option<Bytes>> {
        self.wait_to_read(self.stream.recv_payload())
    }

    /// As [`Stream::max_payload_len`].
    pub fn max_payload_len(&self) -> usize {
        self.stream.max_payload_len()
    }

    /// As [`Stream::has_half_close`].
    pub fn has_half_close(&self) -> bool {
        self.stream.has_half_close()
    }

    /// As [`Stream::finish`].
    #[doc(alias = "shutdown", alias = "half-close")]
    pub fn finish(&self) -> io::Result<()> {
        self.wait_to_write(self.stream.finish())
    }

    /// As [`Stream::abort`]. It also ends the calls that other threads are blocked in.
    pub fn abort(&self) {
        self.stream.abort();
    }

    /// The same stream, for asynchronous code.
    pub fn into_async(self) -> Stream {
        self.stream
    }

    fn wait_to_read<T>(&self, call: impl Future<Output = io::Result<T>>) -> io::Result<T> {
        self.stream.channel.driver.block_on(self.read_timeout, Urgency::High, call)
    }

    fn wait_to_write<T>(&self, call: impl Future<Output = io::Result<T>>) -> io::Result<T> {
        self.stream.channel.driver.block_on(self.write_timeout, Urgency::High, call)
    }
}

macro_rules! implement {
    ($stream:ty) => {
        impl Read for $stream {
            fn read(&mut self, mut buf: &mut [u8]) -> io::Result<usize> {
                self.wait_to_read(poll_fn(|cx| {
                    self.stream.channel.poll_read(cx, &mut buf, Unit::Bytes)
                }))
            }
        }

        impl Write for $stream {
            fn write(&mut self, buf: &[u8]) -> io::Result<usize> {
                self.write_vectored(&[IoSlice::new(buf)])
            }

            fn write_vectored(&mut self, bufs: &[IoSlice<'_>]) -> io::Result<usize> {
                self.wait_to_write(poll_fn(|cx| self.stream.poll_write_vectored(cx, bufs)))
            }

            /// Writes go out by themselves.
            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
    };
}

implement!(BlockingStream);
implement!(&BlockingStream);
