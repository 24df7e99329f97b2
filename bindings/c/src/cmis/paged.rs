//! What only CMIS modules have, apart from VDM and coherent performance.

use cmis::paged::{
    Advertisements, Application, Cdb, Cmis, DataPath, Durations, ErrorCounts, InputEq, Loopbacks,
    ModuleState, Pages, Side, SignalIntegrity,
};
use cmis::sff8024::{HostInterface, MediaInterface};

use super::memory::Snapshot;
use super::reading::Monitor;
use super::{CMIS_NOT_IN_MODULE, states};
use crate::abi::prelude::*;

pub struct Version((u8, u8));

struct LaneDetails<'a> {
    cmis: Cmis<'a>,
    lane: usize,
}

pub(super) fn cmis_of(module: &Snapshot) -> Result<Cmis<'_>, Status> {
    module.view()?.cmis().ok_or_else(|| CMIS_NOT_IN_MODULE.because("only a CMIS module has this"))
}

flags! {
    /// The optional pages that a module has.
    "cmis_pages" for Pages {
        /// 03h, for the user's own data.
        User = 2 => USER,
        /// 30h to 4Fh. Some coherent modules leave it clear.
        Coherent = 4 => COHERENT,
        /// 13h and 14h.
        Diagnostics = 5 => DIAGNOSTICS,
        /// 20h to 2Fh.
        Vdm = 6 => VDM,
        /// 16h and 17h.
        NetworkPath = 7 => NETWORK_PATH,
    }

    /// The places at which a module can loop a signal back.
    "cmis_loopbacks" for Loopbacks {
        /// The signal that would go to the fibre returns to the host.
        MediaOutput = 0 => MEDIA_OUTPUT,
        /// The signal from the fibre returns to the fibre.
        MediaInput = 1 => MEDIA_INPUT,
        /// The signal that would go to the host returns to the fibre.
        HostOutput = 2 => HOST_OUTPUT,
        /// The signal from the host returns to the host.
        HostInput = 3 => HOST_INPUT,
    }
}

tagged_input! {
    /// The equaliser for the signal from the host.
    "cmis_input_eq" for InputEq {
        /// The fixed setting, from 0 to 12 dB.
        db: u8,
    } match {
        /// The module finds the setting.
        Adaptive = 0 () <= InputEq::Adaptive => InputEq::Adaptive,
        /// The host chooses the setting.
        Fixed = 1 (db) <= InputEq::Fixed(db) => InputEq::Fixed(db),
    }
}

input! {
    /// The settings of a lane between the module and the host. In a reading, a field that is not
    /// set is a control that the module lacks. In a request, such a field leaves the control
    /// unchanged.
    "cmis_signal_integrity" for SignalIntegrity, from SignalIntegrity::default(), {
        /// The equaliser at the module's input.
        tx_eq: Option<InputEq>,
        /// Whether clock and data recovery is on for the signal from the host.
        tx_cdr: Option<bool>,
        /// Whether clock and data recovery is on for the signal to the host.
        rx_cdr: Option<bool>,
        /// The pre-cursor of the signal to the host, from 0 to 7, in steps of 0.5 dB.
        rx_pre_cursor: Option<u8>,
        /// The post-cursor of the signal to the host, from 0 to 7 dB.
        rx_post_cursor: Option<u8>,
        /// The amplitude of the signal to the host: 0 for 100 to 400 mV, 1 for 300 to 600, 2 for
        /// 400 to 800, 3 for 600 to 1200.
        rx_amplitude: Option<u8>,
    }
}

record! {
    /// A version or a revision.
    "cmis_version" for Version {
        /// The major number.
        major: u8 = |it| it.0.0,
        /// The minor number.
        minor: u8 = |it| it.0.1,
    }

    /// How a module takes commands in its command data block (CDB).
    "cmis_cdb" for Cdb {
        /// Whether it answers the bus while a command runs.
        has_background_mode: bool,
        /// The most bytes in an extended payload (EPL).
        max_epl_len: u16,
        /// The most bytes in one access to the block, up to 2,048.
        max_access_len: u16,
    }

    /// The longest that a module stays in each transient state. With no stated bound it is 100
    /// minutes.
    "cmis_durations" for Durations {
        /// ModulePwrUp.
        power_up: Duration,
        /// ModulePwrDn.
        power_down: Duration,
        /// DPInit.
        init: Duration,
        /// DPDeinit.
        deinit: Duration,
        /// DPTxTurnOn.
        tx_turn_on: Duration,
        /// DPTxTurnOff.
        tx_turn_off: Duration,
    }

    /// The capabilities that a module advertises on page 01h.
    "cmis_advertisements" for Advertisements {
        /// Its optional pages.
        pages: Pages,
        /// How many banks of eight lanes it has.
        banks: usize,
        /// Whether its laser can be tuned.
        tunable: bool,
        /// Whether its transmitters can be turned off.
        tx_disable: bool,
        /// Whether turning one transmitter off turns all of them off.
        tx_disable_is_module_wide: bool,
        /// The most bytes in one read: 8 or 128.
        max_read_len: usize,
        /// How long the module may be busy after a change of page.
        page_change: Duration,
        /// How long each change of state may take.
        durations: Durations,
        /// Its command interface, if it has one.
        cdb: Option<Cdb>,
    }

    /// What a pattern checker has counted.
    "cmis_error_counts" for ErrorCounts {
        /// Wrong bits.
        errors: u64,
        /// All bits.
        bits: u64,
        /// Whether the checker lost the pattern meanwhile.
        lost_sync: bool,
    }
}

readings! {
    /// What only a CMIS module has, for the module as a whole.
    "cmis_details" with "cmis_details_missing" for Cmis<'_> {
        /// Whether the module has flat memory, with only an identity and applications, as a passive
        /// cable does.
        is_flat: bool = |it| it.is_flat(),
        /// Whether it is coherent.
        is_coherent: bool = |it| it.is_coherent(),
        /// The laser's temperature, in degrees Celsius.
        laser_temperature_c: Monitor = |it| Monitor::of(it.laser_temperature(), |it| it.0),
        /// The current of the laser's cooler, in percent of its greatest.
        tec_current_percent: Monitor = |it| Monitor::of(it.tec_current(), |it| it),
    } and {
        /// The revision of CMIS that it follows.
        revision: Version = |it| it.revision().map(Version),
        /// The version of its running firmware.
        firmware: Version = |it| it.firmware().map(Version),
        /// Its power class, from 1 to 8.
        power_class: u8 = |it| it.power_class(),
        /// The module's maximum power consumption, in watts.
        max_power_w: f32 = |it| it.max_power_w(),
        /// Its power state. A flat module has none.
        state: ModuleState = |it| it.state().map(states::module_state),
        /// The raw register value of `state`.
        state_code: u8 = |it| it.state().map(u8::from),
        /// Why the module is in its fault state: 1 cooler runaway, 2 data memory, 3 program memory,
        /// 4 transmitter, 5 receiver, 6 temperature. 0 is no stated cause, and 32 to 63 are the
        /// vendor's.
        fault_cause: u8 = |it| it.fault_cause(),
        /// The loopbacks that it has.
        loopbacks: Loopbacks = |it| it.loopbacks(),
        /// The capabilities that the module advertises.
        advertisements: Advertisements = |it| it.advertisements(),
    }

    /// An application: a pairing of a host interface with a media interface.
    "cmis_application" with "cmis_application_missing" for Application {
        /// The number that selects it, from 1 to 15: its AppSel code.
        number: u8,
        /// The host interface.
        host: HostInterface,
        /// The media interface.
        media: MediaInterface,
        /// Host lanes in one data path, or 0 if that is not known.
        host_lanes: u8,
        /// Media lanes in one data path, or 0 if that is not known.
        media_lanes: u8,
        /// A bit for each host lane at which a data path may start.
        host_starts: u8,
        /// Whether it needs a network path, which a poller cannot bring up.
        needs_network_path: bool,
        /// The speed of one data path in Gb/s, if it is for Ethernet or InfiniBand.
        speed_gbps: Option<u16> = |it| it.speed_gbps(),
    } and {
        /// A bit for each media lane at which a data path may start.
        media_starts: u8,
    }

    /// The CMIS-only details of the host lane and the media lane that have the same number. Page
    /// 14h shows only one selection at a time: the SNR, the BER or four lanes' counts. The other
    /// values are then not captured.
    "cmis_lane_details" with "cmis_lane_details_missing" for LaneDetails<'_> {} and {
        /// The host lane's data path.
        data_path: DataPath = |it| it.cmis.data_path(it.lane),
        /// The settings that are in force on the host lane.
        signal_integrity: SignalIntegrity = |it| it.cmis.signal_integrity(it.lane),
        /// A tunable laser's frequency, in MHz.
        laser_frequency_mhz: u32 = |it| it.cmis.laser_frequency_mhz(it.lane),
        /// The signal-to-noise ratio from the host, in dB.
        host_snr_db: f32 = |it| it.cmis.snr_db(Side::Host, it.lane),
        /// The signal-to-noise ratio from the fibre, in dB.
        media_snr_db: f32 = |it| it.cmis.snr_db(Side::Media, it.lane),
        /// The BER of a test pattern from the host.
        host_pattern_ber: f32 = |it| it.cmis.pattern_ber(Side::Host, it.lane),
        /// The BER of a test pattern from the fibre.
        media_pattern_ber: f32 = |it| it.cmis.pattern_ber(Side::Media, it.lane),
        /// The counts of a test pattern from the host.
        host_pattern_counts: ErrorCounts = |it| it.cmis.pattern_counts(Side::Host, it.lane),
        /// The counts of a test pattern from the fibre.
        media_pattern_counts: ErrorCounts = |it| it.cmis.pattern_counts(Side::Media, it.lane),
    }
}

functions! {
    //! Decoding what only CMIS has. A module of another standard gives SCALEUP_CMIS_NOT_IN_MODULE.

    /// Gives the module's revision, state, power and advertisements.
    fn scaleup_cmis_module_details(module: Const<Snapshot>, details: Out<Cmis<'static>>) {
        cmis_of(module)?.write(details.blank());
    }

    /// Gives the application with this number. Count the number up from 1 until there is none.
    fn scaleup_cmis_module_application(
        module: Const<Snapshot>,
        number: In<u8>,
        application: Out<Application>,
    ) or NONE {
        application.set(&cmis_of(module)?.applications().find(|it| it.number == number).ok_or(NONE)?);
    }

    /// Gives a lane's data path, settings and diagnostics. A lane number at or above the lane count
    /// gives SCALEUP_NONE.
    fn scaleup_cmis_module_lane_details(
        module: Const<Snapshot>,
        lane: In<usize>,
        details: Out<LaneDetails<'static>>,
    ) or NONE {
        let cmis = cmis_of(module)?;
        (lane < module.view()?.lane_count()).then_some(()).ok_or(NONE)?;
        LaneDetails { cmis, lane }.write(details.blank());
    }
}
