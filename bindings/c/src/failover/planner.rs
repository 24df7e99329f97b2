//! Pre-migration.

use failover::premigration::{self, Config, Event, Health, Output, State};
use failover::{BootId, Line, Stats, Transmit};

use super::common::Timers;
use super::lines::{Family, Lined};
use crate::abi::prelude::*;

pub(super) struct Sizes;

impl Family for Sizes {
    type Of<const LINES: usize> = premigration::Planner<LINES>;
}

type Planner = Lined<Sizes>;

pub(super) const fn arena_len<const LINES: usize>() -> usize {
    Arena::len_for::<Planner>(&[Arena::len_of::<premigration::Planner<LINES>>(1)])
}

machine! {
    /// One end's record of its lines, which picks and tests spares before they are needed.
    "failover_planner" for Planner;
}

settings! {
    /// The settings of pre-migration. Health is from 0 to 100.
    "failover_planner_config" for Config, from Config::DEFAULT, {
        /// The mean and the deviation follow about this many readings. A line needs this many
        /// readings before it can be picked. At least 1. Default: 16.
        readings: u16,
        /// A candidate's mean must be over this. Default: 85.
        min_mean: f32,
        /// A candidate's standard deviation must be under this. Default: 5.
        max_deviation: f32,
        /// How many candidates are prepared. Default: 3.
        count: usize,
        /// The candidates are released once the mean of the line in use has fallen under this and
        /// risen over it again. Default: 90.
        recovered: f32,
        /// One frame in this many is mirrored. At least 1. Default: 100.
        mirror_every: u32,
        /// With little traffic, a test frame is sent at least this often. Over 0. Default: 1 ms.
        test_interval: Duration,
        /// How many tests make a trial. Over `max_errors`. Default: 32.
        trial_frames: u16,
        /// How many tests of a trial may be lost or damaged. Default: 0.
        max_errors: u16,
        /// The longest round trip that passes, up to 4 s. Default: 1 ms.
        max_round_trip: Duration,
        /// A line fails if its trial is not over this long after it was picked. Over 0. Default: 1
        /// s.
        trial_timeout: Duration,
        /// A pass or a failure is valid for this long. Over 0. Default: 10 s.
        verdict_lasts: Duration,
    }
}

choice! {
    /// A line's state in pre-migration.
    "failover_candidate_state" for State {
        /// The line is not needed.
        Released = 0,
        /// This end or the peer has picked the line. Turn on its transmitter, so that it can be
        /// tested.
        Standby = 1,
        /// The line has passed its trial. When that result expires, the line is tested again.
        Ready = 2,
        /// The line is no longer a candidate, but one of a port's paths uses it, so keep its
        /// transmitter on.
        InUse = 3,
        /// The line has failed its trial, and may be released unless a path uses it.
        Failed = 4,
    }
}

record! {
    /// A line's recent health.
    "failover_health" for Health {
        /// The mean, from 0 to 100.
        mean: f32,
        /// The standard deviation.
        deviation: f32,
    }
}

tagged_input! {
    /// An input to a planner.
    "failover_planner_event" for Event<'static> {
        /// The line that it concerns, from 0.
        line: Line,
        /// The reading, from 0 to 100. NaN counts as 0.
        health: f32,
    } match {
        /// The bytes are a frame from the other planner. It may be damaged or padded.
        Frame = 0 (line) <= Event::Frame(line, _) => Event::Frame(line, &[]),
        /// A reading of a line's health.
        Health = 1 (line, health) <= Event::Health(line, health) => Event::Health(line, health),
        /// The layer below has lost something on a line.
        Damaged = 2 (line) <= Event::Damaged(line) => Event::Damaged(line),
        /// A line has gone down, so it is no longer ready.
        Down = 3 (line) <= Event::Down(line) => Event::Down(line),
        /// A frame of traffic has been sent on the line in use.
        Sent = 4 () <= Event::Sent => Event::Sent,
        /// The time of the next timeout has come.
        Timeout = 5 () <= Event::Timeout => Event::Timeout,
    }
}

tagged! {
    /// An output of a planner. For each line, only the newest is kept.
    "failover_planner_output" for Output {
        /// The line that it concerns.
        line: Line,
        /// The line's new state.
        state: State,
    } match {
        /// A line's state has changed.
        Candidate = 0 (line, state) <= Output::State(line, state),
    }
}

functions! {
    //! Pre-migration: getting other lines ready before the one in use fails. Both ends need a
    //! planner. The end that prepares sends tests. The other end turns on those lines and answers.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_failover_planner_config_default(config[size]: Defaults<Config>, timers: In<Timers>) {
        config.set(&timers.defaults().premigration);
    }

    /// Gives the length of the arena that a planner of the given number of lines needs.
    fn scaleup_failover_planner_arena_len(config: Ref<Config>, lines: In<usize>, len: Out<usize>) {
        _ = config;
        len.set(&for_count!(lines, |LINES, _| arena_len::<LINES>()));
    }

    /// Builds a planner in `arena`. It has from 2 to 256 lines, or in firmware up to 8.
    fn scaleup_failover_planner_init(
        arena[len]: Memory,
        config: Ref<Config>,
        lines: In<usize>,
        boot_id: In<BootId>,
        planner: New<Planner>,
    ) {
        planner.build(arena, for_count!(lines, |LINES, _| arena_len::<LINES>()), |arena| {
            let machine = for_count!(lines, |LINES, wrap| {
                wrap(premigration::Planner::<LINES>::init(arena.place()?, boot_id, config)?)
            });
            Ok(arena.place()?.write(Planner { count: lines, machine }))
        })?;
    }

    /// Keeps the best lines other than `in_use` ready, until `in_use` recovers or the lines are
    /// released.
    fn scaleup_failover_planner_prepare(
        planner: Mut<Planner>,
        now: In<Duration>,
        in_use: In<Line>,
    ) {
        planner.check(in_use)?;
        with!(&mut planner.machine, |planner| planner.prepare(now, in_use))?;
    }

    /// Stops preparing.
    fn scaleup_failover_planner_release(planner: Mut<Planner>) {
        with!(&mut planner.machine, |planner| planner.release());
    }

    /// Gives the healthiest line that is ready.
    fn scaleup_failover_planner_best_ready(planner: Const<Planner>, line: Out<Line>) or NONE {
        line.set(&with!(&planner.machine, |planner| planner.best_ready()).ok_or(NONE)?);
    }

    /// Gives a line's health, once there has been a reading.
    fn scaleup_failover_planner_health(
        planner: Const<Planner>,
        line: In<Line>,
        health: Out<Health>,
    ) or NONE {
        planner.check(line)?;
        health.set(&with!(&planner.machine, |planner| planner.health(line)).ok_or(NONE)?);
    }

    /// Takes an event. Only a frame has `bytes`. A bad frame is counted, and is not an error.
    fn scaleup_failover_planner_handle_event(
        planner: Mut<Planner>,
        now: In<Duration>,
        event: Ref<Event<'static>>,
        bytes[len]: Slice<u8>,
    ) {
        if let Event::Frame(line, _)
        | Event::Health(line, _)
        | Event::Damaged(line)
        | Event::Down(line) = event
        {
            planner.check(line)?;
        }
        let event =
            if let Event::Frame(line, _) = event { Event::Frame(line, bytes) } else { event };
        with!(&mut planner.machine, |planner| planner.handle_event(now, event))?;
    }

    /// Writes the next frame for a line that is up. A test carries as much of `sample`, a recent
    /// frame of traffic, as fits. `buf` must hold at least SCALEUP_FAILOVER_MAX_CONTROL_LEN bytes.
    fn scaleup_failover_planner_poll_transmit(
        planner: Mut<Planner>,
        now: In<Duration>,
        line: In<Line>,
        sample[len]: Slice<u8>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        planner.check(line)?;
        let sent =
            with!(&mut planner.machine, |planner| planner.poll_transmit(now, line, sample, buf));
        transmit.set(&sent?.ok_or(NONE)?);
    }

    /// Gives the next output.
    fn scaleup_failover_planner_poll_output(planner: Mut<Planner>, output: Out<Output>) or NONE {
        loop {
            match with!(&mut planner.machine, |planner| planner.poll_output()).ok_or(NONE)? {
                Output::State(line, _) if !planner.has(line) => {}
                news => break output.set(&news),
            }
        }
    }

    /// Gives the time at which to send the timeout event. Call this after transmitting.
    fn scaleup_failover_planner_poll_timeout(planner: Const<Planner>, time: Out<Duration>) or NONE {
        time.set(&with!(&planner.machine, |planner| planner.poll_timeout()).ok_or(NONE)?);
    }

    /// Gives the counters.
    fn scaleup_failover_planner_stats(planner: Const<Planner>, stats: Out<Stats>) {
        stats.set(&with!(&planner.machine, |planner| planner.stats()));
    }
}
