//! The fixed table of links, with the indexes that keep every operation independent of its size.
//!
//! The indexes have no storage of their own. Each slot lends a few words to each, so that the
//! caller provides one array.

mod deadlines;
mod lists;

use core::fmt;
use core::num::NonZeroU32;
use core::ops::DerefMut;

use deadlines::{Heap, HeapWords};
pub(crate) use lists::List;
use lists::{Ends, ListWords};

use crate::LinkId;
use crate::context::Context;
use crate::link::Link;
use crate::pool::{NO_SLOT, Packets};

/// How many links are compared in choosing one to evict.
const EVICTION_SAMPLE: usize = 16;

/// Room for one link in an endpoint's table.
// The speed of a large table goes by how many cache lines a link touches.
#[derive(Clone)]
#[repr(align(64))]
pub struct LinkSlot {
    link: Link,
    /// The first slot of the hash bucket that has this slot's number.
    bucket: u32,
    /// The next slot in the bucket of this slot's link.
    chain: u32,
    lists: ListWords,
    heaps: [HeapWords; 2],
}

impl LinkSlot {
    /// A slot to fill arrays with.
    pub const EMPTY: Self = Self {
        link: Link::VACANT,
        bucket: NO_SLOT,
        chain: NO_SLOT,
        lists: ListWords::EMPTY,
        heaps: [HeapWords::EMPTY; 2],
    };
}

impl fmt::Debug for LinkSlot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinkSlot").finish_non_exhaustive()
    }
}

pub(crate) trait Links: DerefMut<Target = [LinkSlot]> {}

impl<L: DerefMut<Target = [LinkSlot]>> Links for L {}

#[derive(Debug, Clone)]
pub(crate) struct Table<L> {
    slots: L,
    buckets: NonZeroU32,
    lists: [Ends; List::COUNT],
    /// A bit for each list that is not empty.
    occupied: u16,
    heap_lens: [u32; 2],
    /// Where the next search for a victim begins.
    hand: usize,
    /// What `find_again` last found.
    recent: Option<(LinkId, u32)>,
}

impl<L: Links> Table<L> {
    pub fn new(mut slots: L) -> Self {
        slots.fill(LinkSlot::EMPTY);
        let buckets = NonZeroU32::new(slots.len() as u32).unwrap_or(NonZeroU32::MIN);
        let mut table = Self {
            slots,
            buckets,
            lists: [Ends::EMPTY; List::COUNT],
            occupied: 0,
            heap_lens: [0; 2],
            hand: 0,
            recent: None,
        };
        for index in 0..table.slots.len() as u32 {
            table.enlist(List::FREE, index);
        }
        table
    }

    #[inline]
    pub fn link(&self, index: u32) -> &Link {
        &self.slots[index as usize].link
    }

    #[inline]
    pub fn link_mut(&mut self, index: u32) -> &mut Link {
        &mut self.slots[index as usize].link
    }

    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.slots.iter().map(|slot| &slot.link)
    }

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

    /// The slot of the latest link with this ID. A spent one is found until its slot is taken.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn find(&self, id: LinkId) -> Option<u32> {
        let mut index = self.slots[self.bucket_of(id)].bucket;
        while let Some(slot) = self.slots.get(index as usize) {
            if slot.link.id() == id {
                return Some(index);
            }
            index = slot.chain;
        }
        None
    }

    /// As `find`, and quicker for a burst on one link.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn find_again(&mut self, id: LinkId) -> Option<u32> {
        match self.recent {
            Some((recent, index)) if recent == id => Some(index),
            _ => self.find(id).inspect(|&index| self.recent = Some((id, index))),
        }
    }

    /// The slot that has been free for longest, so that ended links are remembered while there is
    /// room.
    pub fn free_slot(&mut self) -> Option<u32> {
        self.first(List::FREE, Link::is_spent)
    }

    /// Puts `link` in place of the spent one at `index`, and returns that.
    pub fn replace(&mut self, index: u32, link: Link) -> Link {
        self.recent = None;
        self.unchain(index);
        let bucket = self.bucket_of(link.id());
        let next = core::mem::replace(&mut self.slots[bucket].bucket, index);
        let slot = &mut self.slots[index as usize];
        slot.chain = next;
        core::mem::replace(&mut slot.link, link)
    }

    /// Does nothing for a slot that has never been used.
    fn unchain(&mut self, index: u32) {
        let (bucket, next) =
            (self.bucket_of(self.link(index).id()), self.slots[index as usize].chain);
        let mut at = self.slots[bucket].bucket;
        if at == index {
            self.slots[bucket].bucket = next;
            return;
        }
        while let Some(slot) = self.slots.get_mut(at as usize) {
            at = slot.chain;
            if at == index {
                slot.chain = next;
                return;
            }
        }
    }

    /// The least busy of a few links.
    pub fn choose_victim(&mut self) -> Option<u32> {
        let (len, start) = (self.slots.len(), self.hand);
        self.hand = (start + EVICTION_SAMPLE) % len;
        (0..EVICTION_SAMPLE.min(len))
            .map(|offset| ((start + offset) % len) as u32)
            .filter_map(|index| Some((self.link(index).eviction_rank()?, index)))
            .min()
            .map(|(_, index)| index)
    }

    /// Brings the lists and deadlines up to date with a link that has changed.
    #[inline]
    pub fn schedule(&mut self, index: u32, cx: &Context<impl Packets>) {
        self.schedule_work(index, cx);
        self.schedule_deadlines(index, cx);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn schedule_work(&mut self, index: u32, cx: &Context<impl Packets>) {
        let link = self.link(index);
        let vc = link.id().vc;
        let wanted = List::CONTROL.bit_if(link.owes_control())
            | List::sending(vc).bit_if(link.has_payload(cx))
            | List::readable(vc).bit_if(link.has_unread())
            | List::OUTPUT.bit_if(link.has_output())
            | List::FREE.bit_if(link.is_spent());
        self.enlist_all(wanted, index);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn schedule_retry(&mut self, index: u32, cx: &Context<impl Packets>) {
        self.set_deadline(Heap::Retry, index, self.link(index).retry_deadline(cx));
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn schedule_deadlines(&mut self, index: u32, cx: &Context<impl Packets>) {
        self.schedule_retry(index, cx);
        let link = self.link(index);
        let due = link.housekeeping_deadline(&cx.timeouts);
        // This deadline comes and goes with each payload, in a heap that holds every link.
        if link.is_live() {
            self.hasten_deadline(Heap::Housekeeping, index, due);
        } else {
            self.set_deadline(Heap::Housekeeping, index, due);
        }
    }
}
