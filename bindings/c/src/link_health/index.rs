//! The Link Health Index.

use link_health::index::{Action, Advice, Config, FecTier, Lane, Output, Ramp, Terms, Weights};
use link_health::{BiasBaseline, Error, Stats};

use super::check_lanes;
use super::event::Event;
use crate::abi::prelude::*;

type Index = link_health::index::Borrowed<'static>;

machine! {
    /// Keeps the index of one end of a link, and gives advice.
    "health_index" for Index;
}

/// The choice among the crate's weights.
#[derive(PartialEq)]
struct Preset(Weights);

choice! {
    /// A ready set of weights.
    "health_preset" for Preset {
        /// TDEC 0.30, PMD 0.25, OSNR 0.20, bias 0.15, power 0.10, and no dispersion.
        Default = 0 => Preset(Weights::DEFAULT),
        /// For short fibres: TDEC 0.25, PMD 0.10, OSNR 0.15, bias 0.25, power 0.20, dispersion 0.05.
        InRack = 1 => Preset(Weights::IN_RACK),
        /// For 80 km: TDEC 0.05, PMD 0.10, OSNR 0.35, bias 0.05, power 0.05, dispersion 0.40.
        Reach80Km = 2 => Preset(Weights::REACH_80_KM),
        /// The default, with bias 0.05 and power 0.20.
        LiquidCooled = 3 => Preset(Weights::LIQUID_COOLED),
    }

    /// What to do with the traffic. Each action includes those before it.
    "health_action" for Action {
        /// Carry on, or come back up.
        FullSpeed = 0,
        /// Run a step slower.
        SlowDown = 1,
        /// Get a backup path ready.
        PrepareBackup = 2,
        /// Move the traffic to the backup path.
        Switch = 3,
    }

    /// How strong a code to use.
    "health_fec_tier" for FecTier {
        /// By default, the Fire code.
        Light = 0,
        /// By default, RS(255,239).
        Medium = 1,
        /// By default, the staircase code.
        Strong = 2,
    }
}

input! {
    /// How much each term counts. They are at least 0 and sum to 1, and are rescaled over the terms whose
    /// inputs are present.
    "health_weights" for Weights, from Weights::DEFAULT, {
        /// Eye closure.
        tdec: f32,
        /// Polarisation-mode dispersion.
        pmd: f32,
        /// OSNR lost since the baseline.
        osnr: f32,
        /// The bias's distance from its baseline.
        bias: f32,
        /// The standard deviation of receive power.
        power: f32,
        /// Chromatic dispersion.
        dispersion: f32,
    }

    /// Scales a measure to a term between 0 and 1.
    "health_ramp" for Ramp, from Ramp { from: 0.0, to: 0.0 }, {
        /// The term is 0 up to here.
        start(from): f32,
        /// The term rises linearly, and reaches 1 here.
        end(to): f32,
    }
}

settings! {
    /// An index's weights, scales and thresholds.
    "health_index_config" for Config, from Config::DEFAULT, {
        /// How much each term counts. Default: TDEC 0.30, PMD 0.25, OSNR 0.20, bias 0.15 and power
        /// 0.10.
        weights: Weights,
        /// TDEC. Default: 10 to 15 dB.
        tdec_db: Ramp,
        /// TDECQ. Default: 2.8 to 4 dB, so that the limit of IEEE 802.3, 3.4 dB, is half way.
        tdecq_db: Ramp,
        /// Differential group delay. Default: 10 to 30 ps, which is from the mean that 400ZR modules
        /// tolerate to three times it.
        dgd_ps: Ramp,
        /// OSNR under its baseline. Default: 0.5 to 5 dB.
        osnr_loss_db: Ramp,
        /// Bias over or under its temperature-corrected baseline. Default: 10 to 25%.
        bias_deviation_percent: Ramp,
        /// The standard deviation of receive power over `power_window`. Default: 0.4 to 2 dB.
        power_deviation_db: Ramp,
        /// Dispersion of either sign. Default: 1500 to 2400 ps/nm, which is about 90 to 140 km of
        /// standard fibre.
        dispersion_ps_nm: Ramp,
        /// The eye opening under its baseline. Default: 10 to 50%.
        eye_loss_percent: Ramp,
        /// A probe's response over or under its baseline. Default: 0.5 to 3 dB.
        probe_change_db: Ramp,
        /// The readings of receive power that are kept, from 4 to 32. Default: 32.
        power_window: u8,
        /// A baseline is the mean of this many first readings, at least 1. Default: 16.
        baseline_readings: u8,
        /// Unless a baseline is given, bias may follow temperature by anything from 0 to this. Up to 3.
        /// Default: 2% a degree.
        steepest_bias_percent_per_c: f32,
        /// The pre-FEC BER that defeats the FEC in use. The index is at most 50 there. From 1e-11 to
        /// 0.5. Default: 2.4e-4, for KP4.
        fec_limit: f32,
        /// The FEC limit of a coherent link, used while `fec_limit` is at its default. Default:
        /// 2e-2, for oFEC.
        coherent_fec_limit: f32,
        /// How steeply the BER caps the index. The cap follows log BER: it is 100 at `fec_limit`
        /// divided by this, and 0 at `fec_limit` multiplied by this. A coherent link uses the
        /// square root of this setting. From 1.1 to 1e6. Default: 10.
        ber_margin: f32,
        /// Under this index, the advice is to slow down. Default: 85.
        slow_down_below: f32,
        /// Under this index, the advice is to prepare a backup. Default: 70.
        prepare_backup_below: f32,
        /// Under this index, the advice is to switch. Default: 50.
        switch_below: f32,
        /// How long the index must stay under `switch_below`. Default: 200 ms.
        switch_after: Duration,
        /// From this index, the light code is enough. Default: 90.
        light_fec_from: f32,
        /// From this index, the medium code is enough. Default: 75.
        medium_fec_from: f32,
        /// The BERs that defeat the light, medium and strong codes. Default: 6.9e-10, 8.3e-5 and 1e-2,
        /// for the Fire, RS(255,239) and staircase codes.
        tier_limits: [f32; 3],
        /// A tier is advised only if its limit is this many times the BER. A return to a tier needs
        /// twice that headroom. At least 1. Default: 10.
        tier_headroom: f32,
        /// The advice is relaxed only when the index is this far over the threshold. Default: 3
        /// points.
        hysteresis: f32,
        /// How long the index must stay that high before the advice is relaxed by one step.
        /// Default: 1 s.
        recover_after: Duration,
        /// The upper limit of that wait. A relapse within this time of a recovery doubles the wait.
        /// Default: 64 s.
        longest_recovery: Duration,
    }
}

record! {
    /// What to do now.
    "health_advice" for Advice {
        /// For the traffic.
        action: Action,
        /// The code to use. It is not set if the BER would defeat even the strong one.
        fec: Option<FecTier>,
    }

    /// What makes up one lane's index. Each term is from 0, which is good, to 1. A term is set once
    /// its input or a substitute has been given.
    "health_terms" for Terms {
        /// From TDEC or TDECQ, or else the high-band probe, or else the eye.
        tdec: Option<f32>,
        /// From DGD, or else the middle-band probe.
        pmd: Option<f32>,
        /// From OSNR, or else the eye.
        osnr: Option<f32>,
        /// From bias.
        bias: Option<f32>,
        /// From receive power.
        power: Option<f32>,
        /// From chromatic dispersion, or else the low-band probe.
        dispersion: Option<f32>,
        /// The most that the index can be: 0 with a hard fault, and otherwise by the BER.
        cap: Option<f32>,
    }
}

tagged! {
    /// An output of an index.
    "health_index_output" for Output {
        /// What to do with the traffic.
        action: Action,
        /// The code to use. It is not set if the BER would defeat even the strong one.
        fec: Option<FecTier>,
    } match {
        /// The advice differs from the last that was polled. Only the newest is kept.
        Advice = 0 (action = advice.action, fec = advice.fec) <= Output::Advice(advice),
    }
}

pub(super) fn arena_len(lanes: usize) -> usize {
    Arena::len_for::<Index>(&[Arena::len_of::<Lane>(lanes)])
}

functions! {
    //! The Link Health Index (LHI), over milliseconds, with advice on speed, FEC and switching. Its times
    //! are from a monotonic clock.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_health_index_config_default(config[size]: Defaults<Config>) {
        config.set(&Config::DEFAULT);
    }

    /// Gives a ready set of weights.
    fn scaleup_health_preset_weights(preset: In<Preset>, weights: Out<Weights>) {
        weights.set(&preset.0);
    }

    /// Gives the length of the arena that an index of 1 to 32 lanes needs. No setting changes it.
    fn scaleup_health_index_arena_len(lanes: In<usize>, len: Out<usize>) {
        len.set(&arena_len(check_lanes(lanes)?));
    }

    /// Builds an index of 1 to 32 lanes in `arena`.
    fn scaleup_health_index_init(
        arena[len]: Memory,
        config: Ref<Config>,
        lanes: In<usize>,
        index: New<Index>,
    ) {
        index.build(arena, arena_len(check_lanes(lanes)?), |arena| {
            Ok(Index::init(arena.place()?, config, arena.slice(lanes, || Lane::NEW)?)?)
        })?;
    }

    /// Gives the settings in force. Pass `sizeof *config` as `size`.
    fn scaleup_health_index_get_config(index: Const<Index>, config[size]: Defaults<Config>) {
        config.set(index.config());
    }

    /// Changes the settings. The index changes at once, and the advice with the next event.
    fn scaleup_health_index_set_config(index: Mut<Index>, config: Ref<Config>) {
        index.set_config(config)?;
    }

    /// Gives a laser its baseline, as from a monitor. Otherwise the baseline is learned from the
    /// first readings, and an old laser looks new after each restart.
    fn scaleup_health_index_set_bias_baseline(
        index: Mut<Index>,
        lane: In<u8>,
        baseline: Ref<BiasBaseline>,
    ) {
        index.set_bias_baseline(lane, baseline)?;
    }

    /// Takes an event. `serial` is the serial number of a module, and is empty for other events.
    fn scaleup_health_index_handle_event(
        index: Mut<Index>,
        now: In<Duration>,
        event: Ref<Event>,
        serial[len]: Slice<u8>,
    ) {
        index.handle_event(now, event.with_serial(serial))?;
    }

    /// Gives the advice, if it has changed.
    fn scaleup_health_index_poll_output(index: Mut<Index>, output: Out<Output>) or NONE {
        output.set(&index.poll_output().ok_or(NONE)?);
    }

    /// Gives the time at which the advice will change, if the readings do not.
    fn scaleup_health_index_poll_timeout(index: Const<Index>, time: Out<Duration>) or NONE {
        time.set(&index.poll_timeout().ok_or(NONE)?);
    }

    /// Gives the index of the worst lane, from 0 to 100, or SCALEUP_NONE if there is no usable
    /// reading.
    fn scaleup_health_index_lhi(index: Const<Index>, lhi: Out<f32>) or NONE {
        lhi.set(&index.lhi().ok_or(NONE)?);
    }

    /// Gives the advice in force, or SCALEUP_NONE until there has been an index.
    fn scaleup_health_index_advice(index: Const<Index>, advice: Out<Advice>) or NONE {
        advice.set(&index.advice().ok_or(NONE)?);
    }

    /// Gives what makes up a lane's index.
    fn scaleup_health_index_terms(index: Const<Index>, lane: In<u8>, terms: Out<Terms>) {
        terms.set(&index.terms(lane).ok_or(Error::NoSuchLane(lane))?);
    }

    /// Gives the counts of input that could not be used.
    fn scaleup_health_index_stats(index: Const<Index>, stats: Out<Stats>) {
        stats.set(&index.stats());
    }
}
