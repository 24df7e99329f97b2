//! First-in, first-out lists of the links that have something to do.
//!
//! A link is never searched for and removed. It is dropped when it reaches the front and turns out
//! to have nothing to do.

use super::{Links, NONE, Table};
use crate::Vc;
use crate::link::Link;

#[derive(Debug, Clone, Copy)]
pub(crate) struct List(usize);

impl List {
    pub const COUNT: usize = 9;
    pub const CONTROL: Self = Self(6);
    pub const OUTPUT: Self = Self(7);
    pub const FREE: Self = Self(8);

    #[inline]
    pub const fn sending(vc: Vc) -> Self {
        Self(vc as usize)
    }

    #[inline]
    pub const fn readable(vc: Vc) -> Self {
        Self(3 + vc as usize)
    }

    #[inline]
    pub(super) fn bit_if(self, condition: bool) -> u16 {
        u16::from(condition) << self.0
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Ends {
    front: u32,
    back: u32,
}

impl Ends {
    pub const EMPTY: Self = Self { front: NONE, back: NONE };
}

#[derive(Debug, Clone)]
pub(super) struct ListWords {
    /// A bit for each list that the slot is in.
    member: u16,
    next: [u32; List::COUNT],
}

impl ListWords {
    pub const EMPTY: Self = Self { member: 0, next: [NONE; List::COUNT] };
}

impl<L: Links> Table<L> {
    /// Appends a slot to a list, unless it is there already.
    #[inline]
    pub fn enlist(&mut self, list: List, index: u32) {
        let words = &mut self.slots[index as usize].lists;
        if words.member & list.bit_if(true) != 0 {
            return;
        }
        words.member |= list.bit_if(true);
        words.next[list.0] = NONE;
        let ends = &mut self.lists[list.0];
        match ends.front {
            NONE => ends.front = index,
            _ => self.slots[ends.back as usize].lists.next[list.0] = index,
        }
        ends.back = index;
    }

    #[inline]
    pub(super) fn enlist_all(&mut self, wanted: u16, index: u32) {
        let mut missing = wanted & !self.slots[index as usize].lists.member;
        while missing != 0 {
            self.enlist(List(missing.trailing_zeros() as usize), index);
            missing &= missing - 1;
        }
    }

    /// The first slot in a list whose link still `belongs` there.
    #[inline]
    pub fn first(&mut self, list: List, belongs: impl Fn(&Link) -> bool) -> Option<u32> {
        loop {
            let index = self.lists[list.0].front;
            if belongs(&self.slots.get(index as usize)?.link) {
                return Some(index);
            }
            self.drop_first(list);
        }
    }

    /// Ends the turn of a list's first slot, which goes to the back if it has `more` to do.
    #[inline]
    pub fn end_turn(&mut self, list: List, more: bool) {
        let Ends { front, back } = self.lists[list.0];
        if !more || front != back {
            self.drop_first(list);
            if more {
                self.enlist(list, front);
            }
        }
    }

    #[inline]
    fn drop_first(&mut self, list: List) {
        let ends = &mut self.lists[list.0];
        let words = &mut self.slots[ends.front as usize].lists;
        words.member &= !list.bit_if(true);
        ends.front = words.next[list.0];
    }
}
