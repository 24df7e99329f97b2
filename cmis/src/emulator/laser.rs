//! A tunable laser, which takes a new channel only while its data paths are down (CMIS 5.4, 7.5).

use super::{Emulator, Rule};
use crate::Page;
use crate::paged::DataPathState;

const CAPABILITIES: Page = Page::upper(0x04);

impl Emulator {
    fn signed(&self, page: Page, offset: u8) -> i32 {
        i16::from_be_bytes([self.get((page, offset)), self.get((page, offset + 1))]).into()
    }

    /// A lane's grid, by the codes of CMIS 5.
    fn grid(&self, page: Page, lane: u8) -> u8 {
        match (self.get((Page::Lower, 1)), self.get((page, 128 + lane)) >> 4) {
            (0x40, 6) => 7,
            (0x40, 7) => 6,
            (_, code) => code,
        }
    }

    fn frequency_mhz(&self, page: Page, lane: u8) -> u32 {
        let n = f64::from(self.signed(page, 136 + 2 * lane));
        let ghz = match self.grid(page, lane) {
            code @ 0..=5 => n * 3.125 * f64::from(1 << code),
            6 => n * 100.0 / 3.0,
            7 => n * 25.0,
            8 => (n + 3.0) * 25.0,
            _ => (n - 9.0) * 12.5,
        };
        let has_offset = self.get((page, 128 + lane)) & 1 == 1;
        let offset = if has_offset { self.signed(page, 152 + 2 * lane) } else { 0 };
        libm::round((193_100.0 + ghz) * 1000.0 + f64::from(offset)) as u32
    }

    pub(super) fn write_laser(&mut self, page: Page, offset: u8, data: &[u8]) {
        let (lane, flag, range) = match (offset, data.len()) {
            (128..136, 1) => (offset - 128, 0, None),
            (136..152, 2) => {
                let lane = (offset - 136) / 2;
                (lane, 1 << 2, Some(130 + 4 * self.grid(page, lane).min(9)))
            }
            (152..168, 2) => ((offset - 152) / 2, 1 << 4, Some(192)),
            (200..216, 2) => ((offset - 200) / 2, 1 << 5, Some(198)),
            _ => return self.breach(Rule::TornValue, page, offset),
        };
        let is_new_channel = match offset {
            ..136 => data[0] >> 4 != self.get((page, offset)) >> 4,
            _ => offset < 152,
        };
        let value = i32::from(i16::from_be_bytes([data[0], data[data.len() - 1]]));
        let is_in_range = range.is_none_or(|at| {
            (self.signed(CAPABILITIES, at)..=self.signed(CAPABILITIES, at + 2)).contains(&value)
        });
        let is_up = is_new_channel
            && self.uses_laser(page, lane, |state| state != DataPathState::Deactivated);
        if is_up {
            self.breach(Rule::TunedWhileUp, page, offset);
        }
        let flag = match () {
            () if is_up || self.behaviour.refuses_controls => 1 << 3,
            () if !is_in_range => flag,
            () => {
                self.image.set(page, offset, data);
                self.tuned_at = Some(self.now);
                return;
            }
        };
        self.put((page, 231 + lane), self.get((page, 231 + lane)) | flag);
    }

    /// The frequency and the status, once the laser has been tuned. It is off until a path is activated.
    pub(super) fn read_laser(&self, page: Page, offset: u8) -> Option<u8> {
        let locks_at = self.tuned_at?.saturating_add(self.behaviour.tuning_time);
        let is_locked = |lane| {
            self.now >= locks_at
                && self.uses_laser(page, lane, |state| state == DataPathState::Activated)
        };
        match offset {
            168..200 => {
                let lane = (offset - 168) / 4;
                let mhz = if is_locked(lane) { self.frequency_mhz(page, lane) } else { 0 };
                Some(mhz.to_be_bytes()[usize::from(offset % 4)])
            }
            222..230 => Some(if is_locked(offset - 222) { 0 } else { 0b11 }),
            _ => None,
        }
    }

    fn uses_laser(
        &self,
        page: Page,
        media_lane: u8,
        is_in: impl Fn(DataPathState) -> bool,
    ) -> bool {
        let Page::Upper { bank, .. } = page else { return false };
        (0..8)
            .filter_map(|lane| self.path_of(8 * usize::from(bank) + lane))
            .any(|(path, lanes)| lanes.media >> media_lane & 1 == 1 && is_in(path.state))
    }
}
