//! Hash indexes from a link's ID to a slot, with chaining.

use super::{LinkSlot, Links, NO_SLOT, Table};
use crate::LinkId;

/// What a slot is looked up by.
#[derive(Debug, Clone, Copy)]
pub(super) enum Key {
    /// The link that it has.
    Link = 0,
    /// The link that waits for it.
    Claim = 1,
}

impl Key {
    #[inline]
    fn of(self, slot: &LinkSlot) -> Option<LinkId> {
        match self {
            Self::Link => Some(slot.link.id()),
            Self::Claim => slot.claim.map(|claim| claim.opening.link()),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct HashWords {
    /// The first slot of the bucket that has this slot's number.
    bucket: u32,
    /// The next slot in the bucket that this slot is in.
    next: u32,
}

impl HashWords {
    pub const EMPTY: Self = Self { bucket: NO_SLOT, next: NO_SLOT };
}

impl<L: Links> Table<L> {
    /// Consecutive node IDs, the usual kind, get consecutive buckets: they never collide, and the
    /// cache fetches them ahead. Each run of as many IDs as buckets starts at a scrambled place.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn bucket_of(&self, id: LinkId) -> usize {
        let buckets = self.buckets.get();
        let (run, offset) = (id.peer.get() / self.buckets, id.peer.get() % self.buckets);
        let scrambled = (run | (id.vc as u32) << 24).wrapping_mul(0x9E37_79B1);
        let bucket = offset + ((u64::from(scrambled) * u64::from(buckets)) >> 32) as u32;
        bucket.checked_sub(buckets).unwrap_or(bucket) as usize
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn look_up(&self, key: Key, id: LinkId) -> Option<u32> {
        let mut index = self.slots[self.bucket_of(id)].hash[key as usize].bucket;
        while let Some(slot) = self.slots.get(index as usize) {
            if key.of(slot) == Some(id) {
                return Some(index);
            }
            index = slot.hash[key as usize].next;
        }
        None
    }

    pub(super) fn chain(&mut self, key: Key, index: u32) {
        let Some(id) = key.of(&self.slots[index as usize]) else { return };
        let bucket = self.bucket_of(id);
        let next = core::mem::replace(&mut self.slots[bucket].hash[key as usize].bucket, index);
        self.slots[index as usize].hash[key as usize].next = next;
    }

    /// Does nothing for a slot that is not in the index.
    pub(super) fn unchain(&mut self, key: Key, index: u32) {
        let slot = &self.slots[index as usize];
        let Some(id) = key.of(slot) else { return };
        let (bucket, next) = (self.bucket_of(id), slot.hash[key as usize].next);
        let mut pointer = &mut self.slots[bucket].hash[key as usize].bucket;
        while *pointer != index && *pointer != NO_SLOT {
            let at = *pointer as usize;
            pointer = &mut self.slots[at].hash[key as usize].next;
        }
        if *pointer == index {
            *pointer = next;
        }
    }
}
