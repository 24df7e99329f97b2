//! The ways in which a module can carry traffic: its application descriptors (6.2.1, Table 6-1).

use super::{Cmis, Pages};
use crate::map::{ADVERTISEMENTS, IDENTITY, LANES_IN_BANK};
use crate::sff8024::{HostInterface, MediaInterface};
use crate::{Page, Reading};

/// A pairing of a host interface with a media interface.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Application {
    /// The number that selects it, from 1 to 15: its AppSel code.
    pub number: u8,
    /// What it takes from the host.
    pub host: HostInterface,
    /// What it puts on the fibre.
    pub media: MediaInterface,
    /// Host lanes in one data path. If the module leaves that to the interface, it is the
    /// interface's count, or 0 if that is not known.
    pub host_lanes: u8,
    /// The same for media lanes.
    pub media_lanes: u8,
    /// A bit for each host lane at which a data path may start.
    pub host_starts: u8,
    /// The same for media lanes.
    pub media_starts: Reading<u8>,
    /// Whether it needs a network path (7.6), which this crate cannot bring up. That is taken to be so
    /// if the module has page 16h, and several of the application's data paths share media lanes.
    pub needs_network_path: bool,
}

impl Application {
    /// The speed of one data path in Gb/s, if it is for Ethernet or InfiniBand.
    pub fn speed_gbps(&self) -> Option<u16> {
        self.host.speed_gbps(self.host_lanes)
    }
}

impl<'a> Cmis<'a> {
    /// A lane is taken to exist unless the module says not, or no application can use it.
    pub(crate) fn has_media_lane(self, lane: usize) -> bool {
        let absent = self.0.byte((IDENTITY, 210)).ok().filter(|&mask| mask != 0xff).unwrap_or(0);
        let lanes_of = |one: Application| {
            (0..one.media_lanes).fold(0, |all, shift| {
                all | one.media_starts.unwrap_or(0).unbounded_shl(shift.into())
            })
        };
        let usable = self.applications().map(lanes_of).fold(0, |all, lanes| all | lanes);
        (if usable == 0 { 0xff } else { usable } & !absent) >> (lane % LANES_IN_BANK) & 1 == 1
    }

    /// Its applications, as far as they were captured. The ninth and later are on page 01h.
    pub fn applications(self) -> impl Iterator<Item = Application> + 'a {
        (0..15).map_while(move |index| {
            let place = match index {
                0..8 => (Page::Lower, 86 + 4 * index),
                _ => (ADVERTISEMENTS, 223 + 4 * (index - 8)),
            };
            let [host, code, lanes, host_starts] = self.0.array(place).ok()?;
            let host = HostInterface(host);
            let media = MediaInterface { media_type: self.0.byte((Page::Lower, 85)).ok()?, code };
            let media_starts = self.0.byte((ADVERTISEMENTS, 176 + index));
            let is_multiplex = media_starts
                .is_ok_and(|starts| (1..host_starts.count_ones()).contains(&starts.count_ones()));
            let count = |stated, implied: Option<u8>| match stated {
                0 => implied.unwrap_or(0),
                _ => stated,
            };
            // Stale entries may follow the end of the list.
            (!matches!(host.0, 0x00 | 0xff)).then_some(Application {
                number: index + 1,
                host,
                media,
                host_lanes: count(lanes >> 4, host.lanes()),
                media_lanes: count(lanes & 0xf, media.lanes()),
                host_starts,
                media_starts,
                needs_network_path: is_multiplex && self.require(Pages::NETWORK_PATH).is_ok(),
            })
        })
    }
}
