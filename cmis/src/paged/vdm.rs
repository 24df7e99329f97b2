//! Versatile diagnostics monitoring: up to 256 further monitors in each bank (8.22).

use super::{Cmis, Pages, VdmType};
use crate::map::LANES_IN_BANK;
use crate::{Alarms, Limits, Monitor, Page, Reading};

pub(crate) const GROUPS: u8 = 4;
const SLOTS: u8 = 64;

/// One VDM monitor.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Observable {
    /// What it measures.
    pub kind: VdmType,
    /// Its lane, or the first of its data path, or `None` for the whole module.
    pub lane: Option<usize>,
    /// Its value, limits and flags, in the [`unit`](VdmType::unit) of its kind. A kind that is not
    /// known gives the register's plain number.
    pub monitor: Monitor<f32>,
    /// Its bank.
    pub bank: u8,
    /// Its group, from 0 to 3.
    pub group: u8,
    /// Its place in the group, from 0 to 63.
    pub slot: u8,
}

impl<'a> Cmis<'a> {
    /// Every VDM monitor whose descriptor was captured.
    ///
    /// # Errors
    /// Unless the module is seen to advertise VDM, since one without it shows other bytes there.
    pub fn vdm(self) -> Reading<impl Iterator<Item = Observable> + 'a> {
        self.require(Pages::VDM)?;
        let groups = (0..self.banks() as u8)
            .flat_map(move |bank| (0..self.vdm_groups()).map(move |group| (bank, group)));
        Ok(groups.flat_map(move |(bank, group)| self.vdm_group(bank, group)))
    }

    pub(crate) fn vdm_groups(self) -> u8 {
        self.0.byte((Page::upper(0x2f), 128)).map_or(GROUPS, |byte| (byte & 3) + 1)
    }

    pub(crate) fn vdm_group(self, bank: u8, group: u8) -> impl Iterator<Item = Observable> + 'a {
        let page = move |number| Page::Upper { bank, number };
        (0..SLOTS).filter_map(move |slot| {
            let [descriptor, kind] = self.0.array((page(0x20 + group), 128 + 2 * slot)).ok()?;
            let (kind, resource) =
                (VdmType(Some(kind).filter(|&kind| kind != 0)?), descriptor & 0xf);
            let limits = self.0.array((page(0x28 + group), 128 + 8 * (descriptor >> 4)));
            let flags = self.0.byte((page(0x2c), 128 + 32 * group + slot / 2));
            let monitor = Monitor {
                value: self
                    .0
                    .word((page(0x24 + group), 128 + 2 * slot))
                    .and_then(|raw| kind.sample(raw)),
                limits: limits.and_then(|bytes| Limits::decode(bytes, |raw| Ok(kind.scale(raw)))),
                flags: flags.map(|byte| Alarms::from_bits_truncate(byte >> (slot % 2 * 4))),
            };
            let lane =
                (resource != 15).then(|| usize::from(bank) * LANES_IN_BANK + usize::from(resource));
            Some(Observable { kind, lane, monitor, bank, group, slot })
        })
    }
}
