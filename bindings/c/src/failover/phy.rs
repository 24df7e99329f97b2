//! The commands to a PHY, and its reports.

use failover::phy::{self, Band, Capabilities, Lane, Lanes, MAX_LANES, Order, PROBE_LEN, Profile};

use crate::abi::prelude::*;

/// `Capabilities`, with a list in place of rates that are padded with zeros.
pub struct Listed {
    rates: List<u16, 8>,
    fecs: u32,
}

/// A report that holds its own data.
#[derive(Clone, Copy)]
pub(super) enum Report {
    Locked(Lanes),
    Measured(List<f32, MAX_LANES>),
    Probed(f32),
}

impl Report {
    pub(super) fn lend(&self) -> phy::Report<'_> {
        match self {
            Self::Locked(lanes) => phy::Report::Locked(lanes),
            Self::Measured(bers) => phy::Report::Measured(bers.as_slice()),
            Self::Probed(strength) => phy::Report::Probed(*strength),
        }
    }
}

input! {
    /// A line's rate and its error correction.
    "failover_profile" for Profile, from Profile::UNLIMITED, {
        /// The rate, in Gb/s.
        gbps: u16,
        /// An ID under 32, which you map to a code. Give stronger codes higher IDs.
        fec: u8,
    }

    /// The profiles that an end can run.
    "failover_capabilities" for Listed, from Listed { rates: List::of([]), fecs: 0 }, {
        /// Up to eight rates, in Gb/s and in any order. A zero is no rate.
        rates: List<u16, 8>,
        /// A bit for each FEC ID.
        fecs: u32,
    }

    /// One lane's settings, in the PHY's own units. Training chooses the gain, and the PHY the
    /// rest.
    "failover_lane" for Lane, from Lane::default(), {
        /// The equaliser's gain step.
        gain: u8,
        /// The equaliser's eight taps.
        taps: [i8; 8],
        /// The signal's amplitude.
        amplitude: u16,
        /// The state of clock recovery.
        clock: i32,
    }
}

scalar! {
    Capabilities as Listed, |&Capabilities { rates, fecs }| {
        let len = rates.iter().rposition(|&rate| rate > 0).map_or(0, |last| last + 1);
        Listed { rates: List::of(rates.into_iter().take(len)), fecs }
    }, |Listed { rates, fecs }| {
        let rate = |index| rates.as_slice().get(index).copied().unwrap_or(0);
        Some(Capabilities { rates: core::array::from_fn(rate), fecs })
    };
    Lanes as List<Lane, MAX_LANES>, |lanes| List::of(lanes.iter().copied()), |list| {
        let mut lanes = Lanes::new(Lane::default(), list.as_slice().len());
        for (lane, given) in lanes.iter_mut().zip(list.as_slice()) {
            *lane = Lane::from_c(given).ok()?;
        }
        Some(lanes)
    };
}

choice! {
    /// A probe band: one third of the spectrum up to half the symbol rate.
    "failover_band" for Band {
        /// The low band shows dispersion.
        Low = 0,
        /// The middle band shows polarisation effects.
        Middle = 1,
        /// The high band shows a loss of bandwidth.
        High = 2,
    }
}

tagged! {
    /// A PHY command, which replaces any earlier command. The PHY first sends the frames that it
    /// already has.
    "failover_phy_command" for Order {
        /// The rate of the training pattern, in Gb/s.
        gbps: u16,
        /// The settings to receive with.
        lanes: Lanes,
        /// The band to probe.
        band: Band,
        /// The rate and FEC to run.
        profile: Profile,
    } match {
        /// Carry only the low-speed channel, which works in every other state too.
        Handshake = 0 () <= Order::Handshake,
        /// Send a training pattern. Report the lock, and then the measurement of each block.
        Train = 1 (gbps, lanes) <= Order::Train(gbps, lanes),
        /// Send the band's probe sequence, and report the strength of the peer's.
        Probe = 2 (band) <= Order::Probe(band),
        /// Carry frames. Report the lock, and go on reporting measurements.
        Run = 3 (profile) <= Order::Run(profile),
    }
}

tagged_input! {
    /// A PHY's report of what it has found since its last command.
    "failover_phy_report" for Report {
        /// The settings that each lane has settled on.
        lanes: Lanes,
        /// Each lane's pre-FEC bit error ratio. A lane that has no lock gives 0.5.
        bers: List<f32, MAX_LANES>,
        /// The strength with which the probe came through, in any linear unit.
        strength: f32,
    } match {
        /// The PHY has carried out the command. Report this again when the settings drift.
        Locked = 0 (lanes) <= Report::Locked(lanes) => Report::Locked(lanes),
        /// The PHY has measured one block. A whole window of blocks must fit within `phy_timeout`.
        Measured = 1 (bers) <= Report::Measured(bers) => Report::Measured(bers),
        /// The PHY has received the peer's probe.
        Probed = 2 (strength) <= Report::Probed(strength) => Report::Probed(strength),
    }
}

functions! {
    //! The probes that a PHY sends.

    /// Gives a band's symbols, each 1 or -1, to be sent at the outer levels and repeated.
    fn scaleup_failover_probe_sequence(band: In<Band>, symbols: Out<[i8; PROBE_LEN]>) {
        symbols.set(&band.sequence());
    }
}
