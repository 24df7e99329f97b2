//! A module of any standard.

use core::fmt;

use crate::map::{IDENTITY, LANES_IN_BANK, Place};
use crate::paged::Cmis;
use crate::{Memory, Missing, Page, Reading};

/// The standard that lays out a module's memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Spec {
    /// CMIS 3.0 to 5.x: QSFP-DD, OSFP and others.
    Cmis,
    /// SFF-8636 and SFF-8436: QSFP+ and QSFP28.
    Sff8636,
    /// SFF-8472: SFP, SFP+ and SFP28.
    Sff8472,
}

impl Spec {
    pub(crate) const fn of(identifier: u8) -> Option<Self> {
        match identifier {
            0x01..=0x03 | 0x0b => Some(Self::Sff8472),
            0x0c | 0x0d | 0x11 => Some(Self::Sff8636),
            0x18 | 0x19 | 0x1b | 0x1e..=0x25 => Some(Self::Cmis),
            _ => None,
        }
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cmis => "CMIS",
            Self::Sff8636 => "SFF-8636",
            Self::Sff8472 => "SFF-8472",
        })
    }
}

/// A view of a module's memory, the same for every standard. It copies nothing, and decodes each
/// field when asked, so one that is bad or missing hides no other.
#[derive(Clone, Copy)]
pub struct Module<'a> {
    memory: &'a dyn Memory,
    spec: Spec,
}

impl<'a> Module<'a> {
    /// Chooses the standard by the first byte. Co-packaged optics have the vendor's identifier 80h,
    /// which is taken for CMIS if the second byte is a revision from 4.0 to 5.9.
    ///
    /// # Errors
    /// [`Missing::NoModule`] if that is FFh or 00h, as an empty cage reads,
    /// [`Missing::NotSupported`] for another kind of module, and [`Missing::NotCaptured`].
    pub fn new(memory: &'a dyn Memory) -> Reading<Self> {
        match memory.bytes(Page::Lower, 0, 1).and_then(<[u8]>::first) {
            None => Err(Missing::NotCaptured),
            Some(0x00 | 0xff) => Err(Missing::NoModule),
            Some(0x80) if matches!(memory.bytes(Page::Lower, 1, 1), Some([0x40..=0x59])) => {
                Ok(Self { memory, spec: Spec::Cmis })
            }
            Some(&id) => {
                Spec::of(id).map(|spec| Self { memory, spec }).ok_or(Missing::NotSupported)
            }
        }
    }

    /// For a dump without its lower page, or a module with a vendor's own identifier.
    pub fn with_spec(memory: &'a dyn Memory, spec: Spec) -> Self {
        Self { memory, spec }
    }

    /// Its standard.
    pub const fn spec(self) -> Spec {
        self.spec
    }

    /// What only CMIS has: states, applications, VDM, diagnostics and coherent performance.
    pub fn cmis(self) -> Option<Cmis<'a>> {
        (self.spec == Spec::Cmis).then_some(Cmis(self))
    }

    /// How many lanes its memory has room for, used or not: 1, 4, or 8 for each bank.
    pub fn lane_count(self) -> usize {
        match self.spec {
            Spec::Cmis => LANES_IN_BANK * Cmis(self).banks(),
            Spec::Sff8636 => 4,
            Spec::Sff8472 => 1,
        }
    }

    /// False for a passive cable, or an SFP without diagnostics. Neither is unhealthy.
    pub fn has_monitors(self) -> bool {
        match self.spec {
            Spec::Cmis => !Cmis(self).is_flat(),
            // A transmitter technology from Ah up is copper.
            Spec::Sff8636 => !self.byte((IDENTITY, 147)).is_ok_and(|byte| byte >= 0xa0),
            Spec::Sff8472 => self.bit((Page::Lower, 92), 6) != Ok(false),
        }
    }

    /// Plain bytes, for registers that nothing here decodes, such as a vendor's own.
    pub fn bytes(self, page: Page, offset: u8, len: usize) -> Reading<&'a [u8]> {
        self.slice((page, offset), len)
    }

    /// Whether it has upper pages to choose among. Copper cables that claim so often have not.
    pub(crate) fn is_paged(self) -> bool {
        match self.spec {
            Spec::Cmis => !Cmis(self).is_flat(),
            Spec::Sff8636 => self.bit((Page::Lower, 2), 2) == Ok(false) && self.has_monitors(),
            Spec::Sff8472 => false,
        }
    }

    pub(crate) fn slice(self, (page, offset): Place, len: usize) -> Reading<&'a [u8]> {
        let is_hidden = match (self.spec, page) {
            (Spec::Cmis | Spec::Sff8636, Page::Upper { number: 1.., .. }) => {
                let flat_bit = if self.spec == Spec::Cmis { 7 } else { 2 };
                self.bit((Page::Lower, 2), flat_bit) == Ok(true)
            }
            (_, Page::A2) => !self.has_monitors(),
            _ => false,
        };
        // Some SFPs and drivers answer for A2h with A0h again.
        let start = |page| self.memory.bytes(page, 0, 56);
        if is_hidden {
            Err(Missing::NotSupported)
        } else if page == Page::A2
            && start(Page::A2).is_some_and(|a2| Some(a2) == start(Page::Lower))
        {
            Err(Missing::NotCaptured)
        } else {
            self.memory
                .bytes(page, offset, len)
                .filter(|bytes| bytes.len() == len)
                .ok_or(Missing::NotCaptured)
        }
    }

    pub(crate) fn array<const LEN: usize>(self, place: Place) -> Reading<[u8; LEN]> {
        self.slice(place, LEN)?.try_into().map_err(|_| Missing::NotCaptured)
    }

    pub(crate) fn byte(self, place: Place) -> Reading<u8> {
        self.array(place).map(u8::from_be_bytes)
    }

    pub(crate) fn word(self, place: Place) -> Reading<u16> {
        self.array(place).map(u16::from_be_bytes)
    }

    pub(crate) fn bit(self, place: Place, bit: u8) -> Reading<bool> {
        Ok(self.byte(place)? >> bit & 1 == 1)
    }

    /// Passes only if an advertising bit is set.
    pub(crate) fn require(self, place: Place, bit: u8) -> Reading<()> {
        supported(self.bit(place, bit)?)
    }
}

pub(crate) fn supported(is_supported: bool) -> Reading<()> {
    if is_supported { Ok(()) } else { Err(Missing::NotSupported) }
}

impl fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("spec", &self.spec).finish_non_exhaustive()
    }
}
