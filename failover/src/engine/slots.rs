//! A window of frames in plain bytes. Each frame has a slot of its own, found by its number.

use zerocopy::native_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::Config;

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(super) struct Label {
    /// When sending, the stamp of its last transmission. When receiving, its number and one.
    pub mark: U64,
    len: U32,
    /// For each path, whether it waits to be sent again there.
    pub replay: [u8; 2],
    /// For each path, whether it has been sent there.
    pub sent: [u8; 2],
}

pub(super) const fn stride(max_frame_len: usize) -> usize {
    max_frame_len.saturating_add(size_of::<Label>() + 15) / 16 * 16
}

pub(super) struct Slots<'a> {
    bytes: &'a mut [u8],
    stride: usize,
    mask: usize,
}

impl<'a> Slots<'a> {
    /// The slots for sending, and those for receiving.
    #[inline]
    pub fn split(storage: &'a mut [u8], config: &Config) -> (Self, Self) {
        let (stride, mask) = (stride(config.max_frame_len), config.window - 1);
        let (sending, receiving) = storage.split_at_mut(stride * config.window);
        (Self { bytes: sending, stride, mask }, Self { bytes: receiving, stride, mask })
    }

    #[inline]
    pub fn label(&mut self, number: u64) -> &mut Label {
        parts(self.bytes, (number as usize & self.mask) * self.stride).0
    }

    #[inline]
    pub fn put(&mut self, number: u64, mark: u64, payload: &[u8]) {
        let (label, room) = parts(self.bytes, (number as usize & self.mask) * self.stride);
        *label = Label {
            mark: mark.into(),
            len: (payload.len() as u32).into(),
            replay: [0; 2],
            sent: [0; 2],
        };
        room[..payload.len()].copy_from_slice(payload);
    }

    #[inline]
    pub fn into_payload(self, number: u64) -> &'a [u8] {
        let (label, room) = parts(self.bytes, (number as usize & self.mask) * self.stride);
        &room[..label.len.get() as usize]
    }
}

#[inline]
fn parts(bytes: &mut [u8], offset: usize) -> (&mut Label, &mut [u8]) {
    Label::mut_from_prefix(&mut bytes[offset..]).expect("the storage's length was checked")
}
