//! The writes and events in a frame of data.

use zerocopy::big_endian::{U16, U32, U64};
use zerocopy::{FromBytes, IntoBytes};

use super::{EmitError, ParseError, WORD};
use crate::NodeId;
use crate::slots::plain_data;

const OWNED: u8 = 1;
const SHARED: u8 = 2;
const EVENT: u8 = 3;

pub(super) const HEAD_LEN: usize = size_of::<Head>();

plain_data! {
    /// `value` is a write's address, or an event's data.
    struct Head { kind: u8, tail_len: U16, value: U32 }
}

/// The four kinds of network event. Their meaning is the application's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[allow(missing_docs, reason = "they are only numbers")]
pub enum EventKind {
    One = 1,
    Two,
    Three,
    Four,
}

impl EventKind {
    /// In order.
    pub const ALL: [Self; 4] = [Self::One, Self::Two, Self::Three, Self::Four];
}

/// A write or an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Record<'a> {
    /// A write to a region that the sender owns.
    Owned {
        /// Of the first byte.
        address: u32,
        /// What is written.
        bytes: &'a [u8],
    },
    /// A write of whole words to shared memory.
    Shared {
        /// Of the first byte. It is a multiple of [`WORD`].
        address: u32,
        /// The writer's logical clock times 256, plus its ID. For each word, the greatest wins.
        stamp: u64,
        /// What is written.
        words: &'a [[u8; WORD]],
    },
    /// A network event.
    Event {
        /// Its queue.
        kind: EventKind,
        /// One node, or `None` for all but the sender.
        to: Option<NodeId>,
        /// The application's.
        data: u32,
    },
}

impl<'a> Record<'a> {
    /// The most that a record adds to the bytes of a write.
    pub(crate) const MAX_OVERHEAD: usize = size_of::<Head>() + 8 + 2 * (WORD - 1);

    /// The bytes that it takes.
    #[inline]
    pub fn wire_len(&self) -> usize {
        size_of::<Head>()
            + match self {
                Self::Owned { bytes, .. } => bytes.len(),
                Self::Shared { words, .. } => 8 + size_of_val(*words),
                Self::Event { .. } => 3,
            }
    }

    /// Writes the record, and returns its length. Records laid end to end make [`Records`].
    ///
    /// # Errors
    /// If it is longer than `buf`, or than the format allows.
    #[inline(always)]
    pub fn emit(&self, buf: &mut [u8]) -> Result<usize, EmitError> {
        let len = self.wire_len();
        let tail_len = u16::try_from(len - size_of::<Head>()).map_err(|_| EmitError::TooLong)?;
        let tail_len = U16::new(tail_len);
        let record = buf.get_mut(..len).ok_or(EmitError::BufferTooSmall { needed: len })?;
        let (head, tail) = record.split_at_mut(size_of::<Head>());
        let (kind, value) = match *self {
            Self::Owned { address, bytes } => {
                tail.copy_from_slice(bytes);
                (OWNED, address)
            }
            Self::Shared { address, stamp, words } => {
                tail[..8].copy_from_slice(&stamp.to_be_bytes());
                tail[8..].copy_from_slice(words.as_flattened());
                (SHARED, address)
            }
            Self::Event { kind, to, data } => {
                tail.copy_from_slice(&[kind as u8, to.is_some().into(), to.unwrap_or_default().0]);
                (EVENT, data)
            }
        };
        head.copy_from_slice(Head { kind, tail_len, value: value.into() }.as_bytes());
        Ok(len)
    }

    /// Returns the first record, and what follows it.
    #[inline]
    fn split(bytes: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let (head, rest) = Head::ref_from_prefix(bytes).ok()?;
        let (tail, rest) = rest.split_at_checked(head.tail_len.into())?;
        let value = head.value.get();
        let record = match (head.kind, tail) {
            (OWNED, bytes) => Self::Owned { address: value, bytes },
            (SHARED, _) if value.is_multiple_of(WORD as u32) => {
                let (stamp, words) = U64::read_from_prefix(tail).ok()?;
                let words = FromBytes::ref_from_bytes(words).ok()?;
                Self::Shared { address: value, stamp: stamp.get(), words }
            }
            (EVENT, &[kind @ 1..=4, is_for_one, to]) => Self::Event {
                kind: EventKind::ALL[usize::from(kind) - 1],
                to: (is_for_one != 0).then_some(NodeId(to)),
                data: value,
            },
            _ => return None,
        };
        Some((record, rest))
    }
}

/// Records that have been checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Records<'a>(&'a [u8]);

impl<'a> Records<'a> {
    /// Checks records that are laid end to end.
    ///
    /// # Errors
    /// If any is malformed.
    #[inline]
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ParseError> {
        let mut rest = bytes;
        while !rest.is_empty() {
            rest = Record::split(rest).ok_or(ParseError::Malformed)?.1;
        }
        Ok(Self(bytes))
    }

    /// For bytes that were checked or written here.
    #[inline]
    pub(crate) fn trusted(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    #[inline]
    pub(crate) fn bytes(self) -> &'a [u8] {
        self.0
    }

    /// The records, in order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Record<'a>> {
        let mut rest = self.0;
        core::iter::from_fn(move || {
            let record;
            (record, rest) = Record::split(rest)?;
            Some(record)
        })
    }
}
