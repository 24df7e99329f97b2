//! Letting traffic onto a line in steps.

use failover::ramp::{Config, Ramp};

use crate::abi::prelude::*;

pub(super) const ARENA_LEN: usize = Arena::len_for::<Ramp>(&[]);

machine! {
    /// A traffic ramp, which sets the share of a line that traffic may use. The share starts at 0.
    "failover_ramp" for Ramp;
}

settings! {
    /// The settings of a ramp.
    "failover_ramp_config" for Config, from Config::DEFAULT, {
        /// The highest pre-FEC BER that each of four FECs corrects, by ID. Each is over 0, and
        /// higher IDs use the last entry. Default: none is set, which stands for KP4's 2.4e-4.
        fec_limits: [Option<f32>; 4],
        /// How many equal steps there are to the full rate, from 1 to 100. Default: 4.
        steps: u8,
        /// How long each step is judged for. Default: 500 us.
        step_interval: Duration,
    }
}

functions! {
    //! Letting traffic onto a line in steps, after training. Each interval whose mean BER is within
    //! the FEC's limit adds a step, and each interval over the limit removes a step. Once the full
    //! rate has lasted an interval, the ramp is over.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_failover_ramp_config_default(config[size]: Defaults<Config>) {
        config.set(&Config::DEFAULT);
    }

    /// Gives the length of the arena that a ramp needs.
    fn scaleup_failover_ramp_arena_len(config: Ref<Config>, len: Out<usize>) {
        _ = config;
        len.set(&ARENA_LEN);
    }

    /// Builds a ramp in `arena`.
    fn scaleup_failover_ramp_init(arena[len]: Memory, config: Ref<Config>, ramp: New<Ramp>) {
        ramp.build(arena, ARENA_LEN, |arena| Ok(arena.place()?.write(Ramp::new(config)?)))?;
    }

    /// Goes back to the start, as after each training.
    fn scaleup_failover_ramp_restart(ramp: Mut<Ramp>) {
        ramp.restart();
    }

    /// Takes the pre-FEC BER of the latest block, and the ID of the FEC in use.
    fn scaleup_failover_ramp_measure(
        ramp: Mut<Ramp>,
        now: In<Duration>,
        ber: In<f32>,
        fec: In<u8>,
    ) {
        ramp.measure(now, ber, fec);
    }

    /// Gives the share of the line that traffic may have, from 0 to 100.
    fn scaleup_failover_ramp_percent(ramp: Const<Ramp>, percent: Out<u8>) {
        percent.set(&ramp.percent());
    }

    /// Says whether errors are the reason that the ramp admits no traffic. It is false if
    /// measurements are only missing.
    fn scaleup_failover_ramp_is_failing(ramp: Const<Ramp>, is_failing: Out<bool>) {
        is_failing.set(&ramp.is_failing());
    }
}
