//! Binary heaps of the links' deadlines.
//!
//! A deadline that moves later stays where it is, and is corrected when it comes up. So a busy link
//! costs one needless wake-up for each timeout period, in place of a heap update for each frame.

use super::{Links, NO_SLOT, Table};
use crate::time::{NEVER, Nanos};

/// Short deadlines come and go constantly, but few links have one at a time. Kept apart from the
/// long ones, they sift through few levels.
#[derive(Debug, Clone, Copy)]
pub(super) enum Heap {
    Retry = 0,
    Housekeeping = 1,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct HeapWords {
    /// This slot's link's deadline, and its place in the heap.
    due: Nanos,
    place: u32,
    /// The slot at the place that has this slot's number.
    entry: u32,
}

impl HeapWords {
    pub const EMPTY: Self = Self { due: NEVER, place: NO_SLOT, entry: NO_SLOT };
}

impl<L: Links> Table<L> {
    pub fn next_deadline(&self) -> Nanos {
        self.due_at(Heap::Retry, 0).min(self.due_at(Heap::Housekeeping, 0))
    }

    /// Takes a slot whose deadline has come out of its heap.
    pub fn pop_due(&mut self, now: Nanos) -> Option<u32> {
        let heap = [Heap::Retry, Heap::Housekeeping]
            .into_iter()
            .find(|&heap| self.due_at(heap, 0) <= now)?;
        let index = self.words(heap, 0).entry;
        self.remove(heap, index);
        Some(index)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn set_deadline(&mut self, heap: Heap, index: u32, due: Nanos) {
        if due != NEVER {
            self.hasten_deadline(heap, index, due);
        } else if self.words(heap, index).due != NEVER {
            self.remove(heap, index);
        }
    }

    /// Makes sure that the slot comes up no later than `due`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn hasten_deadline(&mut self, heap: Heap, index: u32, due: Nanos) {
        if due < self.words(heap, index).due {
            self.insert(heap, index, due);
        }
    }

    /// Also moves up a slot that is already in the heap.
    fn insert(&mut self, heap: Heap, index: u32, due: Nanos) {
        let words = self.words_mut(heap, index);
        words.due = due;
        let mut place = words.place;
        if place == NO_SLOT {
            place = self.heap_lens[heap as usize];
            self.heap_lens[heap as usize] += 1;
        }
        let place = self.raise(heap, place, due);
        self.put(heap, place, index);
    }

    fn remove(&mut self, heap: Heap, index: u32) {
        let words = self.words_mut(heap, index);
        let place = words.place;
        (words.due, words.place) = (NEVER, NO_SLOT);
        self.heap_lens[heap as usize] -= 1;
        let last = self.words(heap, self.heap_lens[heap as usize]).entry;
        if last != index {
            let due = self.words(heap, last).due;
            let place = self.raise(heap, place, due);
            let place = self.lower(heap, place, due);
            self.put(heap, place, last);
        }
    }

    /// Moves the hole at `place` up to where `due` belongs, and returns that place.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn raise(&mut self, heap: Heap, mut place: u32, due: Nanos) -> u32 {
        while place > 0 && self.due_at(heap, (place - 1) / 2) > due {
            place = self.fill_from(heap, place, (place - 1) / 2);
        }
        place
    }

    /// As `raise`, but downwards.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn lower(&mut self, heap: Heap, mut place: u32, due: Nanos) -> u32 {
        loop {
            let (left, right) = (2 * place + 1, 2 * place + 2);
            let (left_due, right_due) = (self.due_at(heap, left), self.due_at(heap, right));
            if left_due.min(right_due) >= due {
                return place;
            }
            place = self.fill_from(heap, place, if left_due <= right_due { left } else { right });
        }
    }

    /// Fills the hole at `place` with the slot at `from`, which is then the hole.
    fn fill_from(&mut self, heap: Heap, place: u32, from: u32) -> u32 {
        self.put(heap, place, self.words(heap, from).entry);
        from
    }

    fn put(&mut self, heap: Heap, place: u32, index: u32) {
        self.words_mut(heap, place).entry = index;
        self.words_mut(heap, index).place = place;
    }

    #[inline]
    fn due_at(&self, heap: Heap, place: u32) -> Nanos {
        match place < self.heap_lens[heap as usize] {
            true => self.words(heap, self.words(heap, place).entry).due,
            false => NEVER,
        }
    }

    #[inline]
    fn words(&self, heap: Heap, index: u32) -> &HeapWords {
        &self.slots[index as usize].heaps[heap as usize]
    }

    #[inline]
    fn words_mut(&mut self, heap: Heap, index: u32) -> &mut HeapWords {
        &mut self.slots[index as usize].heaps[heap as usize]
    }
}
