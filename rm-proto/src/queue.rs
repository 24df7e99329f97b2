//! The latest frames to be passed on. Each reader has its own place, so a slow one holds up no
//! other.

use zerocopy::native_endian::U16;

use crate::slots::{Slots, slots_len};
use crate::wire::MAX_FRAME_LEN;
use crate::{BufferTooSmall, Port, Storage};

/// What `poll_transmit` wrote: one frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Transmit {
    /// How many bytes of the buffer to send.
    pub len: usize,
}

#[inline]
pub(crate) fn frame_room(buf: &mut [u8]) -> Result<&mut [u8; MAX_FRAME_LEN], BufferTooSmall> {
    buf.first_chunk_mut().ok_or(BufferTooSmall { needed: MAX_FRAME_LEN })
}

pub(crate) const fn queue_len(frames: usize) -> usize {
    slots_len::<U16>(frames)
}

pub(crate) struct Queue<S: Storage> {
    /// Each is labelled with the port that must not send it.
    slots: Slots<S, U16>,
    /// The number of the next frame to be pushed.
    pub end: u64,
}

impl<S: Storage> Queue<S> {
    pub fn new(frames: usize, take: impl FnOnce(usize) -> S::Slice<u8>) -> Self {
        Self { slots: Slots::new(frames, take), end: 0 }
    }

    /// Moves a reader past the frame that the next push replaces. Returns whether it has lost one.
    #[inline]
    pub fn make_way(&self, port: Port, place: &mut u64) -> bool {
        let is_in_the_way = self.end - *place == self.slots.count();
        *place += u64::from(is_in_the_way);
        is_in_the_way && self.slots.at(self.end).label != port.0
    }

    /// Every reader must have made way. Returns the copy.
    #[inline]
    pub fn push(&mut self, except: Port, frame: &[u8]) -> &mut [u8] {
        self.end += 1;
        self.slots.at_mut(self.end - 1).put(except.0.into(), frame)
    }

    #[inline]
    pub fn pop(&self, port: Port, place: &mut u64, buf: &mut [u8]) -> Option<Transmit> {
        while *place < self.end {
            let slot = self.slots.at(*place);
            *place += 1;
            if slot.label != port.0 {
                let len = slot.bytes().len();
                buf[..len].copy_from_slice(slot.bytes());
                return Some(Transmit { len });
            }
        }
        None
    }
}
