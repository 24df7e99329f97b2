//! What both a monitor and an index take and give.

use link_health::{BiasBaseline, Limits, Module, Reading, Stats};

use crate::abi::prelude::*;

input! {
    /// The readings of one lane at one moment. Set the fields that you have: each value applies
    /// until you give another. NaN, infinity and a module's markers for no sample are counted and
    /// ignored. A power of minus infinity is the exception, and means no light.
    "health_reading" for Reading, from Reading::default(), {
        /// The module's temperature. Give it with every lane, since it corrects the bias.
        temperature_c: Option<f32>,
        /// The module's supply.
        voltage_v: Option<f32>,
        /// The laser's bias current.
        tx_bias_ma: Option<f32>,
        /// The transmit power at this end.
        tx_power_dbm: Option<f32>,
        /// The transmit power at the far end. It distinguishes a bad fibre from a bad laser.
        far_tx_power_dbm: Option<f32>,
        /// The receive power at this end.
        rx_power_dbm: Option<f32>,
        /// The BER before FEC, over a recent interval. Zero counts only with `locked`.
        pre_fec_ber: Option<f32>,
        /// The BER after FEC, over a recent interval.
        post_fec_ber: Option<f32>,
        /// The running count of uncorrectable codewords. A fall is taken for a reset to zero. A count for
        /// the whole port can go with lane 0.
        uncorrectable: Option<u64>,
        /// Whether the receiver is locked to the data.
        locked: Option<bool>,
        /// The module's loss-of-signal flag. A receive power of -35 dBm or less means the same.
        loss_of_signal: Option<bool>,
        /// The module's transmitter-fault flag. A laser that goes dark means the same.
        tx_fault: Option<bool>,
        /// Whether the lane is unused, shut or still coming up. Its readings are ignored until this
        /// is set to false again.
        disabled: Option<bool>,
        /// The optical signal-to-noise ratio. This, DGD and dispersion show that the link is coherent.
        osnr_db: Option<f32>,
        /// The transmitter's eye closure for PAM4 (TDECQ), on the scale of IEEE 802.3.
        tdecq_db: Option<f32>,
        /// The differential group delay (DGD). This and the later fields are judged only by the index.
        dgd_ps: Option<f32>,
        /// The chromatic dispersion, of either sign.
        cd_ps_nm: Option<f32>,
        /// The transmitter and dispersion eye closure (TDEC).
        tdec_db: Option<f32>,
        /// The PHY's eye opening, in any linear unit. It substitutes for OSNR and TDEC.
        eye_opening: Option<f32>,
        /// The PHY's responses to low, middle and high-band probes. They substitute for dispersion,
        /// PMD and TDEC.
        probes_db: Option<[f32; 3]>,
    }

    /// The limits of one quantity. If a module's limits are out of order or implausible, the
    /// configured limits are used.
    "health_limits" for Limits, from Limits::NONE, {
        /// A value under this is critical.
        low_alarm: Option<f32>,
        /// A value under this is a warning.
        low_warning: Option<f32>,
        /// A value over this is a warning.
        high_warning: Option<f32>,
        /// A value over this is critical.
        high_alarm: Option<f32>,
    }

    /// What a module advertises. All of it is optional.
    "health_module" for Module, from const { Module::new(b"") }, {
        /// The limits of its temperature.
        temperature_c: Limits,
        /// The limits of its supply.
        voltage_v: Limits,
        /// The limits of its bias.
        tx_bias_ma: Limits,
        /// The limits of its transmit power.
        tx_power_dbm: Limits,
        /// The limits of its receive power.
        rx_power_dbm: Limits,
        /// The FEC limit: the pre-FEC BER that defeats the module's FEC. It overrides the
        /// configured figure.
        fec_limit: Option<f32>,
        /// The link's loss budget, such as 3 dB for DR4. It overrides the configured figure.
        path_loss_db: Option<f32>,
        /// Whether the module is coherent. A module that reports OSNR, DGD or dispersion is assumed
        /// to be coherent.
        is_coherent: bool,
        /// Whether the module is a copper cable. Its powers and bias are then ignored.
        is_copper: bool,
    }

    /// The bias baseline: a laser's bias current when it was new to the link.
    "health_bias_baseline" for BiasBaseline,
    from BiasBaseline { bias_ma: 0.0, temperature_c: None, percent_per_c: 0.0 }, {
        /// The bias, from 0.05 to 10,000.
        bias_ma: f32,
        /// How much the bias rises for each degree, in percent, from -5 to 5.
        percent_per_c: f32,
        /// The temperature at that bias. Without it there is no correction.
        temperature_c: Option<f32>,
    }
}

record! {
    /// Counts of input that a monitor or an index could not use.
    "health_stats" for Stats {
        /// Values that were NaN, infinite or a mark for no sample, and ratios that were negative.
        bad_values: u64,
        /// Calls whose time was earlier than one before. Those calls used the latest time instead.
        time_steps_back: u64,
    }
}

pub(super) enum Event {
    Timeout,
    Reading(u8, Reading),
    Module(Module),
    Replaced,
    Serviced,
}

tagged_input! {
    /// An input to a monitor or an index. The same event can go to both.
    "health_event" for Event {
        /// The lane, from 0.
        lane: u8,
        /// Its new values.
        reading: Reading,
        /// What the module advertises.
        module: Module,
    } match {
        /// The time from poll_timeout has come.
        Timeout = 0 () <= Event::Timeout => Event::Timeout,
        /// New values for a lane.
        Reading = 1 (lane, reading) <= Event::Reading(lane, reading) => Event::Reading(lane, reading),
        /// The module that is plugged in, whose serial number comes with the event. If the module
        /// differs from the previous one, everything is learned again. Send this event after each
        /// start.
        Module = 2 (module) <= Event::Module(module) => Event::Module(module),
        /// The module was swapped, although no serial number shows it.
        Replaced = 3 () <= Event::Replaced => Event::Replaced,
        /// The link was repaired, or its state is accepted as normal. Everything is learned again
        /// except the baseline of the laser's bias.
        Serviced = 4 () <= Event::Serviced => Event::Serviced,
    }
}

impl Event {
    /// The event as the machines take it.
    pub(super) fn with_serial(&mut self, serial: &[u8]) -> link_health::Event<'_> {
        match self {
            Self::Timeout => link_health::Event::Timeout,
            Self::Reading(lane, reading) => link_health::Event::Reading(*lane, reading),
            Self::Module(module) => {
                identify(module, serial);
                link_health::Event::Module(module)
            }
            Self::Replaced => link_health::Event::Replaced,
            Self::Serviced => link_health::Event::Serviced,
        }
    }
}

/// It is a function of its own, so that its copies leave the stack before the work starts.
#[inline(never)]
fn identify(module: &mut Module, serial: &[u8]) {
    *module = module.with_serial(serial);
}

functions! {
    //! Modules. A serial number is any bytes that distinguish one module from others.

    /// Says whether a serial number identifies a module. The results of a failed read do not, such
    /// as an empty string, zeros or N/A. A module with such a serial number is assumed to be the
    /// previous module.
    fn scaleup_health_serial_identifies(serial[len]: Slice<u8>, identifies: Out<bool>) {
        identifies.set(&Module::new(serial).is_identified());
    }
}
