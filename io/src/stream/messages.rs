//! Messages on a byte stream. Each is its length, in four bytes with the highest first, and then its
//! bytes. The state is kept here and not in a future, so a call that is cancelled tears nothing.

use std::io::{self, ErrorKind, IoSlice};
use std::task::{Context, Poll, ready};

use bytes::{Buf, BufMut, Bytes};

use super::{Channel, Unit};

/// The longest message, in bytes: 1 GiB.
pub const MAX_MESSAGE_LEN: usize = 1 << 30;

const PREFIX_LEN: usize = 4;

/// The message that is being sent.
#[derive(Debug, Default)]
pub(super) struct Outgoing {
    prefix: [u8; PREFIX_LEN],
    prefix_left: usize,
    body: Bytes,
    /// How many messages have been begun.
    count: u64,
}

impl Outgoing {
    /// Writes the rest of the message, if there is one.
    pub fn poll_finish(&mut self, cx: &mut Context<'_>, channel: &Channel) -> Poll<io::Result<()>> {
        while self.prefix_left + self.body.len() > 0 {
            let prefix = &self.prefix[PREFIX_LEN - self.prefix_left..];
            let parts = [IoSlice::new(prefix), IoSlice::new(&self.body)];
            let len = ready!(channel.poll_write(cx, parts, Unit::Bytes))?;
            self.advance(len);
        }
        // An empty slice would keep the message's memory.
        self.body = Bytes::new();
        Poll::Ready(Ok(()))
    }

    fn advance(&mut self, len: usize) {
        self.body.advance(len.saturating_sub(self.prefix_left));
        self.prefix_left = self.prefix_left.saturating_sub(len);
    }

    /// Leaves the rest of `message` to the driver, if it is the one that is under way.
    pub fn abandon(&mut self, channel: &Channel, message: &Sending) {
        let is_own = matches!(*message, Sending::Begun(number) if number == self.count);
        if is_own && self.prefix_left + self.body.len() > 0 {
            let prefix = Bytes::copy_from_slice(&self.prefix[PREFIX_LEN - self.prefix_left..]);
            self.prefix_left = 0;
            channel.driver.write_later(channel.key, [prefix, std::mem::take(&mut self.body)]);
        }
    }

    pub fn poll_send(
        &mut self,
        cx: &mut Context<'_>,
        channel: &Channel,
        message: &mut Sending,
    ) -> Poll<io::Result<()>> {
        if let Sending::Waiting(body) = message {
            if body.len() > MAX_MESSAGE_LEN {
                let text = format!("a message of {} bytes is over the limit of 1 GiB", body.len());
                return Poll::Ready(Err(io::Error::new(ErrorKind::InvalidInput, text)));
            }
            ready!(self.poll_finish(cx, channel))?;
            let prefix = (body.len() as u32).to_be_bytes();
            let len =
                ready!(channel.poll_write(cx, [&prefix, &**body].map(IoSlice::new), Unit::Bytes))?;
            self.prefix = prefix;
            self.prefix_left = PREFIX_LEN;
            self.body = std::mem::take(body);
            self.advance(len);
            self.count += 1;
            *message = Sending::Begun(self.count);
        }
        match *message {
            Sending::Begun(number) if number == self.count => self.poll_finish(cx, channel),
            // Another sender has finished it, to begin its own.
            _ => Poll::Ready(Ok(())),
        }
    }
}

/// How far one call of `send_message` has got.
pub(super) enum Sending {
    Waiting(Bytes),
    /// Some of it has been written. Messages are numbered from 1.
    Begun(u64),
}

/// The message that is being received.
#[derive(Debug)]
pub(super) struct Incoming {
    pub max_len: usize,
    prefix: [u8; PREFIX_LEN],
    prefix_len: usize,
    body: Vec<u8>,
}

impl Default for Incoming {
    fn default() -> Self {
        Self { max_len: MAX_MESSAGE_LEN, prefix: [0; PREFIX_LEN], prefix_len: 0, body: Vec::new() }
    }
}

impl Incoming {
    pub fn poll_recv(
        &mut self,
        cx: &mut Context<'_>,
        channel: &Channel,
    ) -> Poll<io::Result<Option<Bytes>>> {
        let cut_short =
            || io::Error::new(ErrorKind::UnexpectedEof, "the stream ends inside a message");
        while self.prefix_len < PREFIX_LEN {
            let mut room = &mut self.prefix[self.prefix_len..];
            match ready!(channel.poll_read(cx, &mut room, Unit::Bytes))? {
                0 if self.prefix_len == 0 => return Poll::Ready(Ok(None)),
                0 => return Poll::Ready(Err(cut_short())),
                len => self.prefix_len += len,
            }
        }
        let len = u32::from_be_bytes(self.prefix) as usize;
        if len > self.max_len {
            let text = format!(
                "a message of {len} bytes is over the limit of {}, or the peer sends no messages",
                self.max_len
            );
            return Poll::Ready(Err(io::Error::new(ErrorKind::InvalidData, text)));
        }
        // The system supplies the pages only as the bytes arrive.
        self.body.try_reserve_exact(len - self.body.len())?;
        while let missing @ 1.. = len - self.body.len() {
            let mut room = (&mut self.body).limit(missing);
            if ready!(channel.poll_read(cx, &mut room, Unit::Bytes))? == 0 {
                return Poll::Ready(Err(cut_short()));
            }
        }
        self.prefix_len = 0;
        Poll::Ready(Ok(Some(std::mem::take(&mut self.body).into())))
    }
}
