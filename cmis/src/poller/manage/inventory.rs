//! A module's firmware images: the reply to command 0100h (CMIS 5.4, 9.6).

use core::fmt;

use super::command::reply;
use crate::Text;
use crate::poller::task::Scratch;

const RECORD_LEN: usize = 36;
const RUNNING: u8 = 1;
const COMMITTED: u8 = 1 << 1;
const INVALID: u8 = 1 << 2;

/// Where a module keeps an image.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FirmwareSlot {
    /// The first bank.
    A,
    /// The second.
    B,
    /// The image that runs if neither bank's does.
    Factory,
    /// The module tells only the version that runs.
    Unknown,
}

/// One image of a module's firmware.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct FirmwareImage {
    /// Where it is.
    pub slot: FirmwareSlot,
    /// Its major and minor version and its build, if the module tells them.
    pub version: Option<(u8, u8, u16)>,
    /// Whether it runs now.
    pub is_running: bool,
    /// Whether it is the one that runs after a reset.
    pub is_committed: bool,
    /// Whether it is whole.
    pub is_valid: bool,
}

/// Such as `2.1.17 in bank A`.
impl fmt::Display for FirmwareImage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.version, self.slot) {
            (Some((major, minor, _)), FirmwareSlot::Unknown) => {
                return write!(f, "{major}.{minor}");
            }
            (Some((major, minor, build)), _) => write!(f, "{major}.{minor}.{build}")?,
            (None, _) => f.write_str("an unknown version")?,
        }
        f.write_str(match self.slot {
            FirmwareSlot::A => " in bank A",
            FirmwareSlot::B => " in bank B",
            FirmwareSlot::Factory => " from the factory",
            FirmwareSlot::Unknown => "",
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Inventory<'a>(&'a [u8]);

impl<'a> Inventory<'a> {
    /// The least that a reply must have: the banks' states, and which records follow.
    pub(super) const LEAST_LEN: u8 = 2;

    pub(super) fn new(scratch: &'a Scratch) -> Self {
        Self(reply(scratch))
    }

    fn record(self, index: usize) -> Option<&'a [u8]> {
        let is_filled = self.0.get(1)? >> index & 1 == 1;
        self.0.get(2 + RECORD_LEN * index..)?.get(..RECORD_LEN).filter(|_| is_filled)
    }

    fn image(self, index: usize) -> FirmwareImage {
        let states = self.0.first().copied().unwrap_or(0);
        let in_either = (states | states >> 4) & 0xf;
        let state = [states & 0xf, states >> 4, !in_either & RUNNING][index];
        FirmwareImage {
            slot: [FirmwareSlot::A, FirmwareSlot::B, FirmwareSlot::Factory][index],
            version: self
                .record(index)
                .map(|it| (it[0], it[1], u16::from_be_bytes([it[2], it[3]]))),
            is_running: state & RUNNING != 0,
            // A module with one bank may mark none.
            is_committed: state & COMMITTED != 0
                || state & RUNNING != 0
                    && in_either & COMMITTED == 0
                    && (index == 2 || self.record(1 - index).is_none()),
            is_valid: state & INVALID == 0,
        }
    }

    /// Those that are described, or run.
    pub(super) fn images(self) -> impl Iterator<Item = (FirmwareImage, Text<'a>)> {
        let text =
            move |index| Text::new(self.record(index).map_or(&[][..], |record| &record[4..]));
        let all = (0..3).map(move |index| (self.image(index), text(index)));
        all.filter(|(image, _)| image.version.is_some() || image.is_running)
    }

    pub(super) fn running(self) -> FirmwareImage {
        (0..2)
            .map(|index| self.image(index))
            .find(|image| image.is_running)
            .unwrap_or(self.image(2))
    }

    /// The banks that do not run.
    pub(super) fn inactive(self) -> impl Iterator<Item = FirmwareImage> {
        (0..2).map(move |index| self.image(index)).filter(|image| !image.is_running)
    }
}
