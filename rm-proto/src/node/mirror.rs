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

/// The two halves of one product, folded, since each write pays for this twice a word.
#[inline]
fn word_digest(address: usize, stamp: Word, value: Word) -> u64 {
    let key = (address as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let factors =
        [u64::from_le_bytes(value) ^ key, u64::from_le_bytes(stamp) ^ 0xbf58_476d_1ce4_e5b9];
    let product = u128::from(factors[0]) * u128::from(factors[1]);
    (product >> 64) as u64 ^ product as u64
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
    #[inline(always)]
    pub fn write<'a>(&'a mut self, writer: NodeId, span: &Span, bytes: &'a [u8]) -> Record<'a> {
        if span.owner.is_none() {
            return self.write_shared(writer, span.bytes.start, bytes);
        }
        self.memory[span.bytes.clone()].copy_from_slice(bytes);
        Record::Owned { address: span.bytes.start as u32, bytes }
    }

    #[inline(never)]
    fn write_shared(&mut self, writer: NodeId, address: usize, bytes: &[u8]) -> Record<'_> {
        let stamp = (self.latest_stamp | 0xff).saturating_add(1) & !0xff | u64::from(writer.0);
        let (start, end) = (address / WORD * WORD, (address + bytes.len()).next_multiple_of(WORD));
        let span = self.map.find(start, end - start).expect("regions have whole words");
        let before = self.digest_of(&span);
        self.memory[address..][..bytes.len()].copy_from_slice(bytes);
        self.stamps[span.stamps()].as_chunks_mut().0.fill(stamp.to_be_bytes());
        self.digest ^= before ^ self.digest_of(&span);
        self.latest_stamp = self.latest_stamp.max(stamp);
        Record::Shared {
            address: start as u32,
            stamp,
            words: self.memory[start..end].as_chunks().0,
        }
    }

    fn digest_of(&self, span: &Span) -> u64 {
        let words = self.memory[span.bytes.clone()].as_chunks().0.iter();
        let pairs = words.zip(self.stamps[span.stamps()].as_chunks().0).enumerate();
        pairs.fold(0, |digest, (index, (&word, &stamp))| {
            digest ^ word_digest(span.bytes.start + index * WORD, stamp, word)
        })
    }

    /// Applies a peer's write. Returns whether it was allowed.
    #[inline]
    pub fn apply_owned(&mut self, writer: NodeId, address: u32, bytes: &[u8]) -> bool {
        let span =
            self.map.find(address as usize, bytes.len()).filter(|span| span.owner == Some(writer));
        span.map(|span| self.memory[span.bytes].copy_from_slice(bytes)).is_some()
    }

    /// Of a write that a larger memory had room for, the part that fits is still applied.
    #[inline(never)]
    pub fn apply_shared(&mut self, address: u32, stamp: u64, words: &[Word]) -> bool {
        let len = size_of_val(words).min(self.memory.len().saturating_sub(address as usize));
        let Some(span @ Span { owner: None, .. }) = self.map.find(address as usize, len) else {
            return false;
        };
        self.merge_words(&span, words.iter().map(|&word| (stamp.to_be_bytes(), word)), |_| ());
        len == size_of_val(words)
    }

    /// Takes stamps and values. `on_win` is told the writer of each that wins.
    #[inline]
    fn merge_words(
        &mut self,
        span: &Span,
        theirs: impl Iterator<Item = (Word, Word)>,
        mut on_win: impl FnMut(NodeId),
    ) {
        let words = self.memory[span.bytes.clone()].as_chunks_mut().0;
        let stamps = self.stamps[span.stamps()].as_chunks_mut().0;
        let rank = |stamp, word| (u64::from_be_bytes(stamp), u64::from_be_bytes(word));
        let (mut digest, mut latest) = (self.digest, self.latest_stamp);
        for (index, ((stamp, word), new)) in stamps.iter_mut().zip(words).zip(theirs).enumerate() {
            if rank(new.0, new.1) > rank(*stamp, *word) {
                let address = span.bytes.start + index * WORD;
                digest ^= word_digest(address, *stamp, *word) ^ word_digest(address, new.0, new.1);
                (*stamp, *word) = new;
                latest = latest.max(u64::from_be_bytes(new.0));
                on_win(NodeId(new.0[WORD - 1]));
            }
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
        let theirs = stamps.iter().copied().zip(words.iter().copied());
        self.merge_words(&part(size_of_val(words)), theirs, |writer| writers.insert(writer));
        writers
    }
}
