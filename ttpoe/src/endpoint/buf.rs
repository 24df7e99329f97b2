//! Sending and transmitting with the `bytes` crate's buffers.

use core::time::Duration;

use bytes::{Buf, BufMut};

use super::Endpoint;
use crate::{BufferTooSmall, LinkId, MAX_FRAME_LEN, SendError, Storage, Transmit};

impl<S: Storage> Endpoint<S> {
    /// As [`send`](Self::send), taking as much of `data` as one payload holds. Returns how much
    /// that was. On an error `data` is untouched.
    pub fn send_buf(&mut self, link: LinkId, data: &mut impl Buf) -> Result<usize, SendError> {
        let len = data.remaining().min(self.cx.config.max_payload_len);
        self.send_exactly(link, len, |slot| data.copy_to_slice(slot))?;
        Ok(len)
    }

    /// As [`poll_transmit`](Self::poll_transmit), appending the frame to `buf`. It costs one more
    /// copy.
    pub fn poll_transmit_buf(
        &mut self,
        now: Duration,
        buf: &mut impl BufMut,
    ) -> Result<Option<Transmit>, BufferTooSmall> {
        // Writing straight into a `BufMut` would take unsafe code.
        let mut frame = [0; MAX_FRAME_LEN];
        let room = buf.remaining_mut().min(MAX_FRAME_LEN);
        let transmit = self.poll_transmit(now, &mut frame[..room])?;
        Ok(transmit.inspect(|transmit| buf.put_slice(&frame[..transmit.len])))
    }
}
