//! Which bytes are whose.

use core::ops::Range;

use twox_hash::XxHash64;
use zerocopy::FromBytes;
use zerocopy::native_endian::U32;

use super::Config;
use crate::slots::plain_data;
use crate::{NodeId, Storage};

/// The bytes in a block of owned memory. A shared one has half as many, and their stamps.
pub(super) const BLOCK: usize = 1024;

plain_data! {
    /// Shared bytes, which may be none, and then a region. The last has only shared bytes.
    struct Entry { shared_start: U32, stamps: U32, start: U32, end: U32, owner: u8 }
}

pub(super) const fn map_len(regions: usize) -> usize {
    size_of::<Entry>().saturating_mul(regions + 1)
}

/// Bytes that are all shared, or all in one region.
#[derive(Debug, Clone)]
pub(super) struct Span {
    pub bytes: Range<usize>,
    pub owner: Option<NodeId>,
    /// Where the stamps of shared bytes start.
    stamps: usize,
}

impl Span {
    #[inline]
    pub fn part(&self, bytes: Range<usize>) -> Self {
        Self { stamps: self.stamps + (bytes.start - self.bytes.start), bytes, owner: self.owner }
    }

    #[inline]
    pub fn stamps(&self) -> Range<usize> {
        self.stamps..self.stamps + self.bytes.len()
    }
}

impl Entry {
    #[inline]
    fn spans(&self) -> [Span; 2] {
        let [shared_start, stamps, start, end] =
            [self.shared_start, self.stamps, self.start, self.end]
                .map(|field| field.get() as usize);
        [
            Span { bytes: shared_start..start, owner: None, stamps },
            Span { bytes: start..end, owner: Some(NodeId(self.owner)), stamps: 0 },
        ]
    }
}

pub(super) struct Map<S: Storage> {
    entries: S::Slice<u8>,
    count: usize,
    /// Of the regions.
    pub hash: u32,
}

impl<S: Storage> Map<S> {
    pub fn new(config: &Config<'_>, take: impl FnOnce(usize) -> S::Slice<u8>) -> Self {
        let (mut entries, mut hash) = (take(map_len(config.regions.len())), 0);
        let regions =
            config.regions.iter().map(|region| (region.start, region.len, region.owner.0));
        let (mut shared_start, mut stamps) = (0, 0);
        let table = <[Entry]>::mut_from_bytes(&mut entries).expect("it has whole entries");
        for (entry, (start, len, owner)) in
            table.iter_mut().zip(regions.chain([(config.size, 0, 0)]))
        {
            let (start, end) = (start as u32, (start + len) as u32);
            *entry = Entry {
                shared_start: shared_start.into(),
                stamps: stamps.into(),
                start: start.into(),
                end: end.into(),
                owner,
            };
            (shared_start, stamps) = (end, stamps + (start - shared_start));
            if len > 0 {
                let fields = [start, end, owner.into()].map(u32::to_be_bytes);
                hash = XxHash64::oneshot(hash, fields.as_flattened());
            }
        }
        Self { entries, count: config.regions.len() + 1, hash: hash as u32 }
    }

    #[inline]
    fn entries_from(&self, address: usize) -> &[Entry] {
        let (table, _) = <[Entry]>::ref_from_prefix_with_elems(&self.entries, self.count)
            .expect("it has that many");
        let is_before = |entry: &Entry| entry.end.get() as usize <= address;
        // Most maps are short, and a walk is then quicker than a search.
        let skipped = if table.len() <= 8 {
            table.iter().take_while(|entry| is_before(entry)).count()
        } else {
            table.partition_point(is_before)
        };
        &table[skipped..]
    }

    /// The bytes, if there are any and they are all in one span.
    #[inline(always)]
    pub fn find(&self, address: usize, len: usize) -> Option<Span> {
        let [shared, owned] = self.entries_from(address).first()?.spans();
        let span = if address < shared.bytes.end { shared } else { owned };
        (len <= span.bytes.end - address).then(|| span.part(address..address + len))
    }

    /// All from `address` on.
    pub fn spans_from(&self, address: usize) -> impl Iterator<Item = Span> {
        let spans = self.entries_from(address).iter().flat_map(Entry::spans);
        spans.filter_map(move |span| {
            let bytes = span.bytes.start.max(address)..span.bytes.end;
            (!bytes.is_empty()).then(|| span.part(bytes))
        })
    }

    /// The blocks of an owner, or the shared ones, from `address` on.
    pub fn blocks(&self, owner: Option<NodeId>, address: u32) -> impl Iterator<Item = Span> {
        let len = if owner.is_some() { BLOCK } else { BLOCK / 2 };
        let spans = self.spans_from(address as usize).filter(move |span| span.owner == owner);
        spans.flat_map(move |span| {
            let starts = span.bytes.clone().step_by(len);
            starts.map(move |start| span.part(start..span.bytes.end.min(start + len)))
        })
    }
}
