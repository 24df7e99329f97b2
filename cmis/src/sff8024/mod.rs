//! The codes of SFF-8024, revision 4.13. Each keeps its number, so one that is newer or a vendor's
//! own loses only its name.

mod interfaces;
mod lanes;
mod names;

use core::fmt;

/// Shows a code's name, or else its number.
fn show(f: &mut fmt::Formatter<'_>, name: Option<&str>, code: u8) -> fmt::Result {
    match name {
        Some(name) => f.write_str(name),
        None => write!(f, "{code:02X}h"),
    }
}

macro_rules! code {
    ($(#[$doc:meta])* $name:ident, $lookup:expr) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub struct $name(pub u8);

        impl $name {
            /// Its name, if the code is known.
            pub fn name(self) -> Option<&'static str> {
                $lookup(self.0)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                show(f, self.name(), self.0)
            }
        }
    };
}

code!(
    /// A module's form.
    Identifier, names::identifier
);
code!(
    /// A kind of connector.
    Connector, names::connector
);
code!(
    /// An extended compliance code.
    Compliance, names::compliance
);
code!(
    /// An electrical interface to the host.
    HostInterface, interfaces::host
);

impl HostInterface {
    /// The Ethernet or InfiniBand speed in Gb/s that it carries over so many lanes.
    pub fn speed_gbps(self, lanes: u8) -> Option<u16> {
        let per_lane = |gbps| Some(gbps * u16::from(lanes));
        match self.0 {
            0x01 => Some(1),
            0x02..=0x04 | 0x13 => Some(10),
            0x05 | 0x14..=0x16 => Some(25),
            0x06 | 0x07 | 0x17 => Some(40),
            0x08..=0x0a | 0x18 | 0x43..=0x45 => Some(50),
            0x0b..=0x0d | 0x19..=0x1b | 0x20 | 0x41 | 0x42 | 0x46 | 0x4b | 0x4c | 0x90 | 0x91 => {
                Some(100)
            }
            0x0e | 0x0f | 0x1c | 0x1e | 0x21 | 0x47 | 0x4d | 0x4e | 0x80 | 0x92 | 0x93 => Some(200),
            0x10 | 0x11 | 0x1d | 0x1f | 0x22 | 0x48 | 0x4f | 0x50 | 0x81 | 0x94 | 0x95 => Some(400),
            0x23 | 0x49 | 0x51 | 0x52 | 0x57 | 0x82 | 0x96 | 0x97 => Some(800),
            0x55 | 0x56 | 0x58 | 0x83 => Some(1600),
            0x2e => per_lane(10),
            0x2f => per_lane(14),
            0x30 => per_lane(25),
            0x31 => per_lane(50),
            0x32 | 0x74 => per_lane(100),
            0xa0 => per_lane(200),
            _ => None,
        }
    }
}

/// An interface to the fibre or cable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct MediaInterface {
    /// The table that the code is from: 1 multimode fibre, 2 single-mode fibre, 3 passive copper,
    /// 4 active cable, 5 BASE-T.
    pub media_type: u8,
    /// The code.
    pub code: u8,
}

impl MediaInterface {
    /// Its name, if the code is known.
    pub fn name(self) -> Option<&'static str> {
        let table = match self.media_type {
            1 => interfaces::multimode,
            2 => interfaces::single_mode,
            3 => interfaces::passive,
            4 => interfaces::active,
            5 => interfaces::base_t,
            _ => return None,
        };
        table(self.code)
    }

    /// Whether it uses coherent modulation.
    pub const fn is_coherent(self) -> bool {
        self.media_type == 2
            && matches!(self.code, 0x35..=0x37 | 0x3e | 0x3f | 0x44 | 0x46..=0x49 | 0x4d | 0x51..=0x54 | 0x58..=0x6e | 0x7c..=0x7e | 0x81..=0x8e)
    }
}

impl fmt::Display for MediaInterface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        show(f, self.name(), self.code)
    }
}
