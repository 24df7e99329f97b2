//! This node's copy of the memory.
//!
//! A shared word keeps the greatest stamp that it has met, with the greater value on a tie. So
//! copies that have met the same writes are the same, whatever their order.

use twox_hash::XxHash64;

use super::Config;
use super::map::{BLOCK, Map, Span};
use super::set::NodeSet;
use crate::wire::{Record, Scope, WORD};
use crate::{NodeId, Storage};

type Word = [u8; WORD];

pub(super) struct Mirror<S: Storage> {
    pub memory: S::Slice<u8>,
    pub map: Map<S>,
    /// Big-endian, as in a block.
    stamps: S::Slice<u8>,
    latest_stamp: u64,
    /// Of the shared words and their stamps.
    pub digest: u64,
}

/// SplitMix64's finaliser.
#[inline]
pub(super) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[inline]
fn word_digest(address: usize, (stamp, value): (u64, u64)) -> u64 {
    mix(value ^ (stamp ^ (address as u64) << 36).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

impl<S: Storage> Mirror<S> {
    pub fn new(
        config: &Config<'_>,
        memory: S::Slice<u8>,
        mut take: impl FnMut(usize) -> S::Slice<u8>,
    ) -> Self {
        let stamps = take(config.shared_len());
        Self { memory, map: Map::new(config, take), stamps, latest_stamp: 0, digest: 0 }
    }

    /// Applies this node's own write, and returns the record of it.
    #[inline]
    pub fn write(&mut self, writer: NodeId, span: &Span, bytes: &[u8]) -> Record<'_> {
        if span.owner.is_some() {
            let memory = &mut self.memory[span.bytes.clone()];
            memory.copy_from_slice(bytes);
            return Record::Owned { address: span.bytes.start as u32, bytes: memory };
        }
        let stamp = (self.latest_stamp | 0xff).saturating_add(1) & !0xff | u64::from(writer.0);
        let (start, end) = (span.bytes.start / WORD * WORD, span.bytes.end.next_multiple_of(WORD));
        let words = self.map.find(start, end - start).expect("regions have whole words");
        let mut unwritten = (span.bytes.start - start, bytes);
        self.update(&words, |_, (_, old)| {
            let ((skip, rest), mut word) = (unwritten, old.to_be_bytes());
            let len = rest.len().min(WORD - skip);
            match rest.first_chunk() {
                Some(whole) if skip == 0 => word = *whole,
                _ => word[skip..skip + len].copy_from_slice(&rest[..len]),
            }
            unwritten = (0, &rest[len..]);
            (stamp, u64::from_be_bytes(word))
        });
        Record::Shared {
            address: start as u32,
            stamp,
            words: self.memory[start..end].as_chunks().0,
        }
    }

    /// Applies a peer's write. Returns whether it was allowed.
    #[inline]
    pub fn apply_owned(&mut self, writer: NodeId, address: u32, bytes: &[u8]) -> bool {
        let span =
            self.map.find(address as usize, bytes.len()).filter(|span| span.owner == Some(writer));
        span.map(|span| self.memory[span.bytes].copy_from_slice(bytes)).is_some()
    }

    /// Of a write that a larger memory had room for, the part that fits is still applied.
    #[inline]
    pub fn apply_shared(&mut self, address: u32, stamp: u64, words: &[Word]) -> bool {
        let len = size_of_val(words).min(self.memory.len().saturating_sub(address as usize));
        let Some(span @ Span { owner: None, .. }) = self.map.find(address as usize, len) else {
            return false;
        };
        self.update(&span, |index, old| old.max((stamp, u64::from_be_bytes(words[index]))));
        len == size_of_val(words)
    }

    /// `choose` is given each word's index, stamp and value.
    #[inline]
    fn update(&mut self, span: &Span, mut choose: impl FnMut(usize, (u64, u64)) -> (u64, u64)) {
        let words = self.memory[span.bytes.clone()].as_chunks_mut::<WORD>().0;
        let stamps = self.stamps[span.stamps()].as_chunks_mut::<WORD>().0;
        let (mut digest, mut latest) = (self.digest, self.latest_stamp);
        for (index, (word, stamp)) in words.iter_mut().zip(stamps).enumerate() {
            let address = span.bytes.start + index * WORD;
            let old = (u64::from_be_bytes(*stamp), u64::from_be_bytes(*word));
            let new = choose(index, old);
            digest ^= word_digest(address, old) ^ word_digest(address, new);
            latest = latest.max(new.0);
            (*stamp, *word) = (new.0.to_be_bytes(), new.1.to_be_bytes());
        }
        (self.digest, self.latest_stamp) = (digest, latest);
    }

    /// The blocks that a query is about, each with its bit.
    pub fn batch(&self, scope: Scope, start: u32) -> impl Iterator<Item = (u64, Span)> {
        let (owner, count) = match scope {
            Scope::Holdings => (None, 0),
            Scope::Shared => (None, u64::BITS),
            Scope::Owned(owner) => (Some(owner), u64::BITS),
        };
        (0..count).map(|index| 1 << index).zip(self.map.blocks(owner, start))
    }

    /// A block as it is sent.
    pub fn block<'a>(&'a self, block: &Span, room: &'a mut [u8; BLOCK]) -> &'a [u8] {
        let bytes = &self.memory[block.bytes.clone()];
        if block.owner.is_some() {
            return bytes;
        }
        let room = &mut room[..2 * bytes.len()];
        let (words, stamps) = room.split_at_mut(bytes.len());
        words.copy_from_slice(bytes);
        stamps.copy_from_slice(&self.stamps[block.stamps()]);
        room
    }

    pub fn hash(&self, block: &Span, token: u32) -> [u8; 8] {
        XxHash64::oneshot(token.into(), self.block(block, &mut [0; BLOCK])).to_be_bytes()
    }

    /// Takes in a donor's block, and returns the writers of the shared words that changed. The last
    /// block is shorter or longer if the donor's memory is.
    pub fn merge(&mut self, block: &Span, bytes: &[u8]) -> NodeSet {
        let mut writers = NodeSet::default();
        let part = |len: usize| {
            block.part(block.bytes.start..block.bytes.end.min(block.bytes.start + len))
        };
        if block.owner.is_some() {
            let range = part(bytes.len()).bytes;
            self.memory[range.clone()].copy_from_slice(&bytes[..range.len()]);
            return writers;
        }
        let both = bytes.as_chunks::<WORD>().0;
        let (words, stamps) = both.split_at(both.len() / 2);
        self.update(&part(size_of_val(words)), |index, old| {
            let theirs = (u64::from_be_bytes(stamps[index]), u64::from_be_bytes(words[index]));
            if theirs > old {
                writers.insert(NodeId(theirs.0 as u8));
            }
            old.max(theirs)
        });
        writers
    }
}
