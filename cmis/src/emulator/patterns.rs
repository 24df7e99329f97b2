//! Loopbacks, and the counts of pattern checkers (8.12 and 8.13).

use core::time::Duration;

use super::Emulator;
use crate::Page;

/// A lane's rate, in bits for a nanosecond.
const BITS_PER_NANO: u64 = 50;

/// The time for which the checkers have counted.
#[derive(Debug, Clone, Copy)]
pub(super) enum Counting {
    Never,
    Since(Duration),
    Frozen(Duration),
}

impl Emulator {
    pub(super) fn write_diagnostics(&mut self, page: Page, offset: u8, byte: u8) {
        let capabilities = self.get((page, 128));
        let byte = match offset {
            _ if self.behaviour.refuses_controls => return,
            180..184 if capabilities >> (offset - 180) & 1 == 0 => return,
            180..184 => {
                let is_by_lane = capabilities & if offset < 182 { 0x20 } else { 0x10 } != 0;
                if is_by_lane || byte == 0 { byte } else { 0xff }
            }
            177 => {
                self.counting = match (self.counting, byte & 0x20 != 0) {
                    (Counting::Since(start), true) => Counting::Frozen(self.now - start),
                    (_, false) if self.get((page, 177)) & 0x20 != 0 => Counting::Since(self.now),
                    (counting, _) => counting,
                };
                byte
            }
            _ => byte,
        };
        self.put((page, offset), byte);
    }

    /// A byte of the results, if a checker has run. Otherwise the page keeps the dump's.
    pub(super) fn read_results(&self, bank: u8, offset: u8) -> Option<u8> {
        let controls = Page::Upper { bank, number: 0x13 };
        let time = match self.counting {
            Counting::Never => return None,
            Counting::Since(start) if self.get((controls, 129)) & 0x10 != 0 => self.now - start,
            Counting::Since(_) => Duration::ZERO,
            Counting::Frozen(time) => time,
        };
        let index = offset.checked_sub(192)?;
        let is_checked = |side: u8, lane: u8| self.get((controls, 160 + 8 * side)) >> lane & 1 == 1;
        let rate = self.behaviour.errors_per_gigabit;
        match self.get((Page::Upper { bank, number: 0x14 }, 128)) {
            1 => {
                // The exponent 15 stands for 10⁻⁹. One half, for no sample, is 5 × 10⁻¹.
                let ber = rate.filter(|_| index < 32 && is_checked(index / 16, index % 16 / 2));
                Some(
                    ber.map_or(23 << 11 | 5, |rate| 15 << 11 | rate.min(2047) as u16).to_be_bytes()
                        [usize::from(index % 2)],
                )
            }
            selector @ 2..=5 => {
                let is_checked = is_checked((selector - 2) / 2, selector % 2 * 4 + index / 16);
                let bits = if is_checked {
                    (time.as_nanos() as u64).saturating_mul(BITS_PER_NANO) & !1
                } else {
                    0
                };
                let errors = (bits / 1_000_000_000).saturating_mul(rate.unwrap_or(0).into());
                let count = if index % 16 < 8 {
                    errors
                } else {
                    bits | u64::from(is_checked && rate.is_none())
                };
                Some(count.to_le_bytes()[usize::from(index % 8)])
            }
            _ => None,
        }
    }
}
