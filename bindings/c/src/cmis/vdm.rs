//! Versatile diagnostics monitoring (VDM), and the performance of coherent modules.

use cmis::paged::{Observable, Performance, Spread, VdmType};

use super::codes::Name;
use super::memory::Snapshot;
use super::paged::cmis_of;
use super::reading::Monitor;
use crate::abi::prelude::*;

record! {
    /// What a VDM monitor measures.
    "cmis_vdm_type" for VdmType {
        /// Its number, such as 5 for the media SNR, 15 for the media pre-FEC BER or 139 for the OSNR.
        code: u8 = |it| it.0,
        /// Its name, or else its number.
        name: Name = |it| Text::of(it),
        /// Whether the monitor is a statistic over an interval. A statistic is read only during a
        /// VDM freeze.
        is_statistic: bool = |it| it.is_statistic(),
        /// Its unit, which is empty for a ratio or a count. It is not set if the type is not known.
        unit: Option<Text<8>> = |it| it.unit().map(Text::of),
    }

    /// One VDM monitor.
    "cmis_observable" for Observable {
        /// What it measures.
        kind: VdmType,
        /// Its value, limits and flags, in the unit of its kind. An unknown kind gives plain numbers.
        monitor: Monitor = |it| Monitor::of(it.monitor, |it| it),
        /// Its bank.
        bank: u8,
        /// Its group, from 0 to 3.
        group: u8,
        /// Its place in the group, from 0 to 63.
        slot: u8,
        /// Its lane, or the first of its data path. It is not set for a monitor of the whole
        /// module.
        lane: Option<usize>,
    }

    /// A quantity over the interval since the last freeze.
    "cmis_spread" for Spread {
        /// The average.
        average: f32,
        /// The least.
        min: f32,
        /// The most.
        max: f32,
    }
}

readings! {
    /// The performance of a coherent link since the last freeze.
    "cmis_performance" with "cmis_performance_missing" for Performance {} and {
        /// Corrected bits, for each bit received.
        pre_fec_ber: f32,
        /// Uncorrectable frames, for each frame received.
        uncorrectable_ratio: f32,
        /// Chromatic dispersion.
        dispersion_ps_nm: Spread,
        /// Differential group delay.
        dgd_ps: Spread,
        /// Second-order polarisation mode dispersion.
        sopmd_ps2: Spread,
        /// Polarisation-dependent loss.
        pdl_db: Spread,
        /// The optical signal-to-noise ratio.
        osnr_db: Spread,
        /// The electrical signal-to-noise ratio.
        esnr_db: Spread,
        /// The carrier's offset from the local oscillator.
        frequency_offset_mhz: Spread,
        /// The error vector magnitude (EVM).
        evm_percent: Spread,
        /// Transmitted power.
        tx_power_dbm: Spread,
        /// All received power.
        rx_power_dbm: Spread,
        /// Received power in the channel.
        rx_signal_power_dbm: Spread,
        /// How fast the state of polarisation turns.
        sop_rate_krad_s: Spread,
        /// The modulation error ratio.
        mer_db: Spread,
    }
}

functions! {
    //! Versatile diagnostics monitoring (VDM), and the performance of coherent modules.

    /// Looks up a type of VDM monitor.
    fn scaleup_cmis_look_up_vdm_type(code: In<u8>, kind: Out<VdmType>) {
        kind.set(&VdmType(code));
    }

    /// Gives the next VDM monitor. Pass 0 as `cursor`, and then each `next`, until there is none. It
    /// fails unless the module is seen to advertise VDM.
    fn scaleup_cmis_module_observable(
        module: Const<Snapshot>,
        cursor: In<usize>,
        observable: Out<Observable>,
        next: Out<usize>,
    ) or NONE {
        let cmis = cmis_of(module)?;
        drop(cmis.vdm()?);
        // A bank has eight lanes, and four groups of 64 slots.
        let mut places = cursor..module.view()?.lane_count() / 8 * 256;
        let at = |place: usize| cmis.observable((place / 256) as u8, place as u8 / 64, place as u8 % 64);
        observable.set(&places.find_map(at).ok_or(NONE)?);
        next.set(&places.start);
    }

    /// Gives the performance of the first media lane. It fails unless the module is coherent.
    fn scaleup_cmis_module_performance(module: Const<Snapshot>, performance: Out<Performance>) {
        performance.set(&cmis_of(module)?.performance()?);
    }
}
