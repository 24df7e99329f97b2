//! A fixed pool of payload slots, which all links share as linked queues.

use core::fmt;
use core::ops::DerefMut;

use crate::link::{Journey, Run};
use crate::wire::MAX_PAYLOAD_LEN;

/// Halved by each channel of a dead peer, this many slots still leave one.
const ENOUGH_FOR_THREE_DEAD_LINKS: u32 = 4;

pub(crate) const NO_SLOT: u32 = u32::MAX;

/// Room for one payload in a replay or receive buffer.
#[derive(Clone)]
#[repr(C, align(64))] // Copies run fastest to and from whole cache lines.
pub struct PacketSlot {
    bytes: [u8; MAX_PAYLOAD_LEN],
    len: u16,
    next: u32,
    notes: Notes,
}

/// What selective replay keeps about a payload, in what would be padding. A pool's slots are all of
/// one kind.
#[derive(Clone)]
enum Notes {
    Sent(Journey),
    Held(Run),
}

impl PacketSlot {
    /// A slot to fill arrays with. It is all zeros, so a `static` array of them takes no flash.
    pub const EMPTY: Self =
        Self { bytes: [0; MAX_PAYLOAD_LEN], len: 0, next: 0, notes: Notes::Sent(Journey::BLANK) };

    /// How many slots make a buffer of `bytes`.
    pub const fn count_for(bytes: usize) -> usize {
        bytes.div_ceil(MAX_PAYLOAD_LEN)
    }

    #[inline]
    pub(crate) fn payload(&self) -> &[u8] {
        // The `min` never bites. It lets the compiler drop later checks of the length.
        &self.bytes[..usize::from(self.len).min(MAX_PAYLOAD_LEN)]
    }

    /// The slot that follows in its queue. Meaningless for the last.
    pub(crate) fn next(&self) -> u32 {
        self.next
    }

    #[inline]
    pub(crate) fn journey(&self) -> &Journey {
        if let Notes::Sent(journey) = &self.notes { journey } else { &Journey::BLANK }
    }

    #[inline]
    pub(crate) fn journey_mut(&mut self) -> &mut Journey {
        loop {
            match self.notes {
                Notes::Sent(ref mut journey) => return journey,
                Notes::Held(_) => self.notes = Notes::Sent(Journey::BLANK),
            }
        }
    }

    pub(crate) fn run(&self) -> &Run {
        if let Notes::Held(run) = &self.notes { run } else { &Run::BLANK }
    }

    pub(crate) fn set_run(&mut self, run: Run) {
        self.notes = Notes::Held(run);
    }
}

const _: () = assert!(size_of::<PacketSlot>() == MAX_PAYLOAD_LEN + 64);

impl fmt::Debug for PacketSlot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PacketSlot").finish_non_exhaustive()
    }
}

pub(crate) trait Packets: DerefMut<Target = [PacketSlot]> {}

impl<P: DerefMut<Target = [PacketSlot]>> Packets for P {}

/// One link's slots, oldest first. `head` and `tail` are meaningless while it is empty.
#[derive(Debug, Clone)]
pub(crate) struct Queue {
    head: u32,
    tail: u32,
    len: u32,
}

impl Queue {
    pub const EMPTY: Self = Self { head: 0, tail: 0, len: 0 };

    pub fn head(&self) -> u32 {
        self.head
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Pool<P> {
    slots: P,
    /// A stack, so that the slots in use are the few that the cache already holds.
    free_top: u32,
    free: u32,
    /// A queue's limit, as a multiple of the free slots.
    multiple: u64,
    /// With no more than this free, the multiple is one.
    last_slots: u32,
}

impl<P: Packets> Pool<P> {
    /// `links` is how many can share the pool.
    pub fn new(mut slots: P, reserve_divisor: u16, links: usize) -> Self {
        for (slot, next) in slots.iter_mut().zip(1..) {
            slot.next = next;
        }
        let free = slots.len() as u32;
        // A small pool's reserve would round to nothing.
        let least = ENOUGH_FOR_THREE_DEAD_LINKS.min(free / 4).min(links as u32 - 1);
        let last_slots = (free / (2 * u32::from(reserve_divisor))).max(least);
        Self { slots, free_top: 0, free, multiple: u64::from(reserve_divisor) - 1, last_slots }
    }

    pub fn free(&self) -> u32 {
        self.free
    }

    /// Whether `queue` may have one more slot.
    ///
    /// A queue's limit is a multiple of what is free. So one alone stops at the reserve, and busy
    /// ones settle at equal shares. The last half of the reserve is shared out by halves, so that
    /// several dead peers still leave some.
    #[inline]
    pub fn admits(&self, queue: &Queue) -> bool {
        let (held, free) = (u64::from(queue.len), u64::from(self.free));
        held < free || (held < free * self.multiple && self.free > self.last_slots)
    }

    /// The same for a payload that cannot be read yet, of a link that has `held` in all. It never
    /// gets the last slots, so there is room to fill any gap once the application has read.
    pub fn admits_out_of_order(&self, held: u32) -> bool {
        self.free > self.last_slots.max(1) && u64::from(held) < u64::from(self.free) * self.multiple
    }

    /// Appends `len` bytes that `fill` writes, and returns their slot. `admits` must hold.
    #[inline]
    pub fn push(&mut self, queue: &mut Queue, len: usize, fill: impl FnOnce(&mut [u8])) -> u32 {
        let index = self.free_top;
        let slot = &mut self.slots[index as usize];
        self.free_top = slot.next;
        self.free -= 1;
        slot.len = len as u16;
        fill(&mut slot.bytes[..len]);
        if queue.is_empty() {
            queue.head = index;
        } else {
            self.slots[queue.tail as usize].next = index;
        }
        queue.tail = index;
        queue.len += 1;
        index
    }

    /// Frees the oldest slot of `queue`, which must have one. Its bytes last until the next `push`.
    #[inline]
    pub fn pop(&mut self, queue: &mut Queue) -> u32 {
        let index = queue.head;
        let slot = &mut self.slots[index as usize];
        queue.head = slot.next;
        queue.len -= 1;
        slot.next = self.free_top;
        self.free_top = index;
        self.free += 1;
        index
    }

    /// Puts `more`, which must not be empty, at the end of `queue`.
    pub fn append(&mut self, queue: &mut Queue, more: Queue) {
        if queue.is_empty() {
            queue.head = more.head;
        } else {
            self.slots[queue.tail as usize].next = more.head;
        }
        (queue.tail, queue.len) = (more.tail, queue.len + more.len);
    }

    pub fn clear(&mut self, queue: &mut Queue) {
        if !queue.is_empty() {
            self.slots[queue.tail as usize].next = self.free_top;
            self.free_top = queue.head;
            self.free += queue.len;
            *queue = Queue::EMPTY;
        }
    }

    #[inline]
    pub fn slot(&self, index: u32) -> &PacketSlot {
        &self.slots[index as usize]
    }

    #[inline]
    pub fn slot_mut(&mut self, index: u32) -> &mut PacketSlot {
        &mut self.slots[index as usize]
    }
}
