//! First-in, first-out lists of the links that have something to do.
//!
//! A link is never searched for and removed. It is dropped when it reaches the front and turns out
//! to have nothing to do.

use super::{Links, NO_SLOT, Table};
use crate::Vc;
use crate::context::Context;
use crate::link::Link;
use crate::pool::Packets;

/// Numbered in the order in which they are served.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct List(usize);

impl List {
    pub const COUNT: usize = 13;
    pub const CONTROL: Self = Self(0);
    pub const OUTPUT: Self = Self(7);
    pub const FREE: Self = Self(8);
    /// For `poll_readable` and `poll_writable`.
    pub const NEWLY_READABLE: Self = Self(9);
    pub const NEWLY_WRITABLE: Self = Self(10);
    /// Links that wait for room in the receive buffer, and in the replay buffer.
    pub const PAUSED: Self = Self(11);
    pub const BLOCKED: Self = Self(12);
    const ALL_SENDING: u16 = 0b000_1110;
    const ALL_READABLE: u16 = 0b111_0000;

    #[inline]
    pub const fn sending(vc: Vc) -> Self {
        Self(1 + rank(vc))
    }

    #[inline]
    pub const fn readable(vc: Vc) -> Self {
        Self(4 + rank(vc))
    }

    #[inline]
    pub(super) fn bit_if(self, condition: bool) -> u16 {
        u16::from(condition) << self.0
    }
}

#[inline]
const fn rank(vc: Vc) -> usize {
    match vc {
        Vc::HighPriority => 0,
        Vc::LowPriority => 1,
        Vc::Data => 2,
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Ends {
    front: u32,
    back: u32,
}

impl Ends {
    pub const EMPTY: Self = Self { front: NO_SLOT, back: NO_SLOT };
}

#[derive(Debug, Clone, Copy)]
pub(super) struct ListWords {
    /// A bit for each list that the slot is in.
    member: u16,
    next: [u32; List::COUNT],
}

impl ListWords {
    pub const EMPTY: Self = Self { member: 0, next: [NO_SLOT; List::COUNT] };
}

impl<L: Links> Table<L> {
    /// Appends a slot to a list, unless it is there already.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn enlist(&mut self, list: List, index: u32) {
        if self.slots[index as usize].lists.member & list.bit_if(true) == 0 {
            self.append(list, index);
        }
    }

    fn append(&mut self, list: List, index: u32) {
        let words = &mut self.slots[index as usize].lists;
        words.member |= list.bit_if(true);
        words.next[list.0] = NO_SLOT;
        let ends = &mut self.lists[list.0];
        match ends.front {
            NO_SLOT => ends.front = index,
            _ => self.slots[ends.back as usize].lists.next[list.0] = index,
        }
        ends.back = index;
        self.occupied |= list.bit_if(true);
    }

    /// Notes that a link has received a payload that waits to be read.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn enlist_readable(&mut self, vc: Vc, index: u32) {
        self.enlist_all(List::readable(vc).bit_if(true) | List::NEWLY_READABLE.bit_if(true), index);
    }

    #[inline]
    pub(super) fn enlist_all(&mut self, wanted: u16, index: u32) {
        let mut missing = wanted & !self.slots[index as usize].lists.member;
        while missing != 0 {
            self.append(List(missing.trailing_zeros() as usize), index);
            missing &= missing - 1;
        }
    }

    /// The first slot in a list whose link still `belongs` there.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn first(&mut self, list: List, belongs: impl Fn(&Link) -> bool) -> Option<u32> {
        self.first_among(list.bit_if(true), |_, link| belongs(link)).map(|(_, index)| index)
    }

    /// As `first`, and takes the slot off the list.
    pub fn take_first(&mut self, list: List, belongs: impl Fn(&Link) -> bool) -> Option<u32> {
        self.first(list, belongs).inspect(|_| self.drop_first(list))
    }

    /// Takes each slot off a list and schedules it afresh, which may put it back.
    #[cold]
    pub fn reschedule_all(&mut self, list: List, cx: &mut Context<impl Packets>) {
        let last = self.lists[list.0].back;
        while let Some(index) = self.take_first(list, |_| true) {
            self.schedule_work(index, cx);
            if index == last {
                break;
            }
        }
    }

    /// The link whose turn it is to send a control frame.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn next_control(&mut self) -> Option<u32> {
        self.first(List::CONTROL, Link::has_control)
    }

    /// The link whose turn it is to send payloads, and the list that it heads.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn next_sender(&mut self, cx: &Context<impl Packets>) -> Option<(List, u32)> {
        self.first_among(List::ALL_SENDING, |list, link| {
            list == List::sending(link.id().vc) && link.has_payload(cx)
        })
    }

    /// The link whose turn it is to be read, and the list that it heads.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn next_to_read(&mut self) -> Option<(List, u32)> {
        self.first_among(List::ALL_READABLE, |list, link| {
            list == List::readable(link.id().vc) && link.has_unread()
        })
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn first_among(
        &mut self,
        lists: u16,
        belongs: impl Fn(List, &Link) -> bool,
    ) -> Option<(List, u32)> {
        while self.occupied & lists != 0 {
            let list = List((self.occupied & lists).trailing_zeros() as usize);
            let index = self.lists[list.0].front;
            if belongs(list, self.link(index)) {
                return Some((list, index));
            }
            self.drop_first(list);
        }
        None
    }

    /// Ends the turn of a list's first slot, which goes behind any others if it has `more` to do.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn end_turn(&mut self, list: List, more: impl FnOnce(&Link) -> bool) {
        let Ends { front, back } = self.lists[list.0];
        if front != back {
            self.drop_first(list);
            if more(self.link(front)) {
                self.append(list, front);
            }
        }
    }

    fn drop_first(&mut self, list: List) {
        let ends = &mut self.lists[list.0];
        let words = &mut self.slots[ends.front as usize].lists;
        words.member &= !list.bit_if(true);
        ends.front = words.next[list.0];
        self.occupied &= !list.bit_if(ends.front == NO_SLOT);
    }
}
