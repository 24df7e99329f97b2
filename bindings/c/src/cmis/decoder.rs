//! What modules of all three standards have.

use cmis::sff8024::{Compliance, Connector, Identifier};
use cmis::{Checksum, Date, Identity, Lane, LaneFlags, ModuleFlags, Power, Spec};

use super::memory::Snapshot;
use super::reading::Monitor;
use crate::abi::prelude::*;

flags! {
    /// Events on a lane. In CMIS, TX_LOS, TX_LOL, TX_EQ_FAULT and STATE_CHANGED refer to the host
    /// lane, and the others to the media lane.
    "cmis_lane_flags" for LaneFlags {
        /// The transmitter has failed.
        TxFault = 0 => TX_FAULT,
        /// No signal from the host.
        TxLos = 1 => TX_LOS,
        /// No clock lock on the host's signal.
        TxLol = 2 => TX_LOL,
        /// The equaliser for the host's signal has failed to adapt.
        TxEqFault = 3 => TX_EQ_FAULT,
        /// No signal from the fibre.
        RxLos = 4 => RX_LOS,
        /// No clock lock on the fibre's signal.
        RxLol = 5 => RX_LOL,
        /// The lane's data path has reached another steady state.
        StateChanged = 6 => STATE_CHANGED,
    }

    /// Events of a CMIS module as a whole.
    "cmis_module_flags" for ModuleFlags {
        /// The module has reached another steady state.
        StateChanged = 0 => STATE_CHANGED,
        /// The module's own firmware has failed.
        ModuleFirmwareError = 1 => MODULE_FIRMWARE_ERROR,
        /// The firmware of a part in its data path has failed.
        DataPathFirmwareError = 2 => DATA_PATH_FIRMWARE_ERROR,
        /// A command to the first CDB instance has ended.
        Cdb1Done = 6 => CDB_1_DONE,
        /// A command to the second CDB instance has ended.
        Cdb2Done = 7 => CDB_2_DONE,
    }
}

record! {
    /// A date.
    "cmis_date" for Date {
        /// From 2000 to 2099.
        year: u16,
        /// From 1 to 12.
        month: u8,
        /// From 1 to 31, whatever the month.
        day: u8,
    }
}

readings! {
    /// A module's identity. Text has no padding, and a byte that is not printable ASCII takes four
    /// characters, as a hex escape.
    "cmis_identity" with "cmis_identity_missing" for Identity<'_> {} and {
        /// The form factor, such as QSFP-DD.
        identifier: Identifier,
        /// The vendor's name.
        vendor: Text<65> = |it| it.vendor.map(Text::of),
        /// The vendor's IEEE organisationally unique identifier (OUI).
        oui: [u8; 3],
        /// The part number.
        part: Text<65> = |it| it.part.map(Text::of),
        /// The part's revision.
        revision: Text<17> = |it| it.revision.map(Text::of),
        /// The serial number.
        serial: Text<65> = |it| it.serial.map(Text::of),
        /// The date of manufacture.
        date: Date,
        /// The type of connector.
        connector: Connector,
        /// The extended compliance code of SFF-8636 and SFF-8472. CMIS has applications in its place.
        compliance: Compliance,
        /// The laser's nominal wavelength, in nanometres.
        wavelength_nm: f32,
        /// A cable's length, in metres.
        cable_length_m: f32,
    }

    /// One of a module's checksums. A bad checksum is common in working modules, so treat it only
    /// as a warning.
    "cmis_checksum" with "cmis_checksum_missing" for Checksum {
        /// The area that the checksum covers: 00h, 01h or 02h in CMIS, and otherwise base, ext or
        /// dmi.
        name: Text<8> = |it| Text::of(it.name),
    } and {
        /// Whether the checksum is correct.
        holds: bool,
    }

    /// A module as a whole.
    "cmis_summary" with "cmis_summary_missing" for cmis::Module<'_> {
        /// Its standard.
        spec: Spec = |it| it.spec(),
        /// How many lanes its memory has room for, used or not: 1, 4, or 8 for each bank.
        lane_count: usize = |it| it.lane_count(),
        /// False for a passive cable, or an SFP without diagnostics. That is not a fault.
        has_monitors: bool = |it| it.has_monitors(),
        /// Its temperature, in degrees Celsius.
        temperature_c: Monitor = |it| Monitor::of(it.temperature(), |it| it.0),
        /// Its supply voltage, in volts.
        voltage_v: Monitor = |it| Monitor::of(it.voltage(), |it| it.0),
    } and {
        /// The flags of the whole module, which only CMIS has.
        flags: ModuleFlags = |it| it.flags(),
    }

    /// The monitors and flags of one lane. In CMIS the monitors refer to the media lane.
    "cmis_lane" with "cmis_lane_missing" for Lane {
        /// False for a lane that the memory has room for but the module lacks, such as the fifth of
        /// a 400GBASE-DR4. Its monitors read zero, which is no fault.
        exists: bool,
        /// The laser's bias current, in milliamps.
        tx_bias_ma: Monitor = |it| Monitor::of(it.tx_bias, |it| it.0),
        /// The transmit power, in milliwatts.
        tx_power_mw: Monitor = |it| Monitor::of(it.tx_power, Power::mw),
        /// The receive power, in milliwatts.
        rx_power_mw: Monitor = |it| Monitor::of(it.rx_power, Power::mw),
        /// The transmit power in dBm, if it is measured and is not zero.
        tx_power_dbm: Option<f32> = |it| it.tx_power.value.ok()?.dbm(),
        /// The receive power in dBm, if it is measured and is not zero.
        rx_power_dbm: Option<f32> = |it| it.rx_power.value.ok()?.dbm(),
    } and {
        /// Faults and losses of signal.
        flags: LaneFlags,
    }
}

functions! {
    //! Decoding, for all three standards. A field that is bad or missing does not affect the other
    //! fields. A function fails only if the module's first byte is missing, or names no known kind
    //! of module.

    /// Gives the module's standard, lane count, temperature, voltage and flags.
    fn scaleup_cmis_module_summary(module: Const<Snapshot>, summary: Out<cmis::Module<'static>>) {
        module.view()?.write(summary.blank());
    }

    /// Gives the module's identity: its vendor, part number, serial number and so on.
    fn scaleup_cmis_module_identity(module: Const<Snapshot>, identity: Out<Identity<'static>>) {
        module.view()?.identity().write(identity.blank());
    }

    /// Gives each of the module's checksums.
    fn scaleup_cmis_module_checksums(module: Const<Snapshot>, checksums: Out<List<Checksum, 3>>) {
        let (module, list) = (module.view()?, checksums.blank());
        module.checksums().for_each(|checksum| list.push(&checksum));
    }

    /// Gives a lane. A lane number at or above the lane count gives SCALEUP_NONE.
    fn scaleup_cmis_module_lane(module: Const<Snapshot>, index: In<usize>, lane: Out<Lane>) or NONE {
        let module = module.view()?;
        lane.set(&(index < module.lane_count()).then(|| module.lane(index)).ok_or(NONE)?);
    }
}
