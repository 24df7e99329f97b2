//! This node's own stream: the frames that wait to be sent, and the latest that have been.
//!
//! Writes share the newest frame until it is full or leaves, so a busy line batches by itself.
//! Records are laid out where they will be in the frame, which is then sent from here.

use core::ops::Range;

use zerocopy::native_endian::U64;

use super::Settings;
use crate::Storage;
use crate::slots::{Slots, plain_data, slots_len};
use crate::time::{Nanos, after};
use crate::wire::{CRC_LEN, Gap, MAX_FRAME_LEN, RECORDS_START, Record};

plain_data! {
    struct Label { kept_until: U64, deaf_until: U64, is_wanted: u8 }
}

pub(super) const fn log_len(frames: usize) -> usize {
    slots_len::<Label>(frames)
}

pub(super) struct Log<S: Storage> {
    slots: Slots<S, Label>,
    pub sent: u64,
    pub queued: u64,
    /// Where there may be frames to replay.
    wanted: Range<u64>,
}

impl<S: Storage> Log<S> {
    pub fn new(frames: usize, take: impl FnOnce(usize) -> S::Slice<u8>) -> Self {
        Self { slots: Slots::new(frames, take), sent: 0, queued: 0, wanted: 0..0 }
    }

    pub fn oldest(&self) -> u64 {
        self.queued.saturating_sub(self.slots.count)
    }

    #[inline]
    pub fn newest_has_room(&self, len: usize) -> bool {
        self.queued > self.sent
            && self.slots.at(self.queued - 1).bytes().len() + len + CRC_LEN <= MAX_FRAME_LEN
    }

    /// When there will be room for more frames, or `None` if some must be sent first.
    #[inline]
    pub fn room_at(&self, frames: usize) -> Option<Nanos> {
        match (self.queued + frames as u64).checked_sub(self.slots.count + 1) {
            None => Some(0),
            Some(last_to_go) => {
                (last_to_go < self.sent).then(|| self.slots.at(last_to_go).label.kept_until.get())
            }
        }
    }

    /// Returns room for a record, which there must be.
    #[inline(always)]
    pub fn grow(&mut self, len: usize) -> &mut [u8] {
        if !self.newest_has_room(len) {
            let slot = self.slots.at_mut(self.queued);
            slot.clear();
            slot.grow(RECORDS_START);
            (slot.label.deaf_until, slot.label.is_wanted) = (0.into(), 0);
            self.queued += 1;
        }
        self.slots.at_mut(self.queued - 1).grow(len)
    }

    #[inline(always)]
    pub fn append(&mut self, record: Record<'_>) {
        record.emit(self.grow(record.wire_len())).expect("it was given its length");
    }

    /// Marks frames for replay. Returns whether the first is still here.
    pub fn want(&mut self, now: Nanos, gap: Gap) -> bool {
        let kept = self.oldest()..self.sent;
        for number in gap.numbers().filter(|number| kept.contains(number)) {
            let label = &mut self.slots.at_mut(number).label;
            if label.deaf_until.get() <= now {
                label.is_wanted = 1;
                let Range { start, end } =
                    if self.wanted.is_empty() { number..0 } else { self.wanted.clone() };
                self.wanted = start.min(number)..end.max(number + 1);
            }
        }
        gap.numbers().next().is_some_and(|first| first >= kept.start)
    }

    #[inline]
    pub fn may_have_replays(&self) -> bool {
        !self.wanted.is_empty()
    }

    pub fn next_replay(&mut self, now: Nanos, config: &Settings) -> Option<u64> {
        self.wanted.start = self.wanted.start.max(self.oldest());
        let number = self.wanted.find(|&number| self.slots.at(number).label.is_wanted != 0)?;
        // Every node that lost it asks, and one replay serves them all.
        let label = &mut self.slots.at_mut(number).label;
        label.deaf_until.set(now.saturating_add(config.repair_interval / 2));
        label.is_wanted = 0;
        Some(number)
    }

    #[inline]
    pub fn next_fresh(&mut self, now: Nanos, config: &Settings) -> Option<u64> {
        (self.sent < self.queued).then(|| {
            let slot = self.slots.at_mut(self.sent);
            slot.label.kept_until.set(after(now, config.keep_for));
            slot.grow(CRC_LEN);
            self.sent += 1;
            self.sent - 1
        })
    }

    /// One that has been sent, or is about to be.
    #[inline]
    pub fn frame(&mut self, number: u64) -> &mut [u8] {
        self.slots.at_mut(number).bytes_mut()
    }
}
