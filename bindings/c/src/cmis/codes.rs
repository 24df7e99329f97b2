//! The codes of SFF-8024, and optical power in decibels.

use core::fmt::Display;

use cmis::Power;
use cmis::sff8024::{Compliance, Connector, HostInterface, Identifier, MediaInterface};

use crate::abi::prelude::*;

/// The longest name has 42 bytes.
pub type Name = Text<64>;

pub struct Code {
    code: u8,
    name: Name,
    is_known: bool,
}

impl Code {
    fn of(code: u8, shown: impl Display, name: Option<&str>) -> Self {
        Self { code, name: Text::of(shown), is_known: name.is_some() }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Table {
    Identifier,
    Connector,
    Compliance,
}

scalar! {
    Identifier as Code, |it| Code::of(it.0, it, it.name());
    Connector as Code, |it| Code::of(it.0, it, it.name());
    Compliance as Code, |it| Code::of(it.0, it, it.name());
}

choice! {
    /// A table of SFF-8024.
    "cmis_table" for Table {
        /// A module's form factor, such as QSFP-DD.
        Identifier = 0,
        /// A kind of connector.
        Connector = 1,
        /// An extended compliance code.
        Compliance = 2,
    }
}

record! {
    /// A code of SFF-8024.
    "cmis_code" for Code {
        /// Its number.
        code: u8,
        /// The code's name, or its number in hex if it has no name.
        name: Name,
        /// Whether the code has a name.
        is_known: bool,
    }

    /// An electrical interface to the host.
    "cmis_host_interface" for HostInterface {
        /// Its number in SFF-8024.
        code: u8 = |it| it.0,
        /// The code's name, or its number in hex if it has no name.
        name: Name = |it| Text::of(it),
        /// Whether the code has a name.
        is_known: bool = |it| it.name().is_some(),
        /// The number of lanes, if SFF-8024 gives one count.
        lanes: Option<u8> = |it| it.lanes(),
    }

    /// An interface to the fibre or cable.
    "cmis_media_interface" for MediaInterface {
        /// Its table: 1 multimode fibre, 2 single-mode fibre, 3 passive copper, 4 active cable,
        /// 5 BASE-T.
        media_type: u8,
        /// Its number in that table.
        code: u8,
        /// The code's name, or its number in hex if it has no name.
        name: Name = |it| Text::of(it),
        /// Whether the code has a name.
        is_known: bool = |it| it.name().is_some(),
        /// Whether it uses coherent modulation.
        is_coherent: bool = |it| it.is_coherent(),
        /// The number of lanes, if the interface is optical and SFF-8024 gives one count.
        lanes: Option<u8> = |it| it.lanes(),
    }
}

functions! {
    //! The codes of SFF-8024, revision 4.13, and units.

    /// Looks up a code.
    fn scaleup_cmis_look_up_code(table: In<Table>, number: In<u8>, code: Out<Code>) {
        match table {
            Table::Identifier => Identifier(number).write(code.blank()),
            Table::Connector => Connector(number).write(code.blank()),
            Table::Compliance => Compliance(number).write(code.blank()),
        }
    }

    /// Looks up a host interface.
    fn scaleup_cmis_look_up_host_interface(code: In<u8>, host: Out<HostInterface>) {
        host.set(&HostInterface(code));
    }

    /// Looks up a media interface.
    fn scaleup_cmis_look_up_media_interface(media_type: In<u8>, code: In<u8>, media: Out<MediaInterface>) {
        media.set(&MediaInterface { media_type, code });
    }

    /// Gives the speed in Gb/s of a host interface with the given number of lanes, if the interface
    /// is Ethernet or InfiniBand.
    fn scaleup_cmis_host_speed_gbps(code: In<u8>, lanes: In<u8>, speed_gbps: Out<u16>) or NONE {
        speed_gbps.set(&HostInterface(code).speed_gbps(lanes).ok_or(NONE)?);
    }

    /// Converts milliwatts to dBm. A power of zero gives SCALEUP_NONE.
    fn scaleup_cmis_mw_to_dbm(mw: In<f32>, dbm: Out<f32>) or NONE {
        dbm.set(&Power::from_mw(mw).dbm().ok_or(NONE)?);
    }

    /// Converts dBm to milliwatts.
    fn scaleup_cmis_dbm_to_mw(dbm: In<f32>, mw: Out<f32>) {
        mw.set(&Power::from_dbm(dbm).mw());
    }
}
