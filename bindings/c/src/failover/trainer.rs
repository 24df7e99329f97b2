//! Training one line.

use failover::phy::{Capabilities, Lane, Order, Profile};
use failover::training::{
    self, Agreement, Config, Direction, Output, Snapshot, SnapshotError, Trainer,
};
use failover::{BootId, Stats, Transmit};

use super::common::Timers;
use super::phy::Report;
use crate::abi::prelude::*;

pub(super) const ARENA_LEN: usize = Arena::len_for::<Trainer>(&[]);

machine! {
    /// One end of a line's training. It starts at once, and again whenever the line needs it.
    "failover_trainer" for Trainer;
}

choice! {
    /// Which way the gain is stepped.
    "failover_direction" for Direction {
        /// From the highest.
        Downwards = 0,
        /// From 0.
        Upwards = 1,
    }
}

settings! {
    /// The settings of training. They need not be the same at both ends.
    "failover_trainer_config" for Config, from Config::DEFAULT, {
        /// What this end can run. Default: 100, 200, 300 and 400 Gb/s, with FEC 0.
        capabilities: Capabilities,
        /// The lanes in a line, from 1 to 8. Default: 4.
        lanes: usize,
        /// Every lane's settings for pre-convergence, at the lowest rate. If they fail, the gain is
        /// searched. Default: gain 8, and zeros.
        conservative: Lane,
        /// The highest gain step. Default: 15.
        max_gain: u8,
        /// Which way the gain is stepped. Default: downwards.
        direction: Direction,
        /// How many blocks each setting is judged on, from 1 to 32. Default: 16.
        window: usize,
        /// A block has errors if a lane's bit error ratio is over this, which is from 0 to under
        /// 0.5. Default: 1e-3.
        block_limit: f32,
        /// How long the PHY may take to lock and measure a window, or to probe. Over 0. Default: 20
        /// ms.
        phy_timeout: Duration,
        /// How often an end sends its state while it trains. Over 0. Default: 200 us.
        repeat_interval: Duration,
        /// Training starts again if the peer is not heard for this long. At least three repeat
        /// intervals. Default: 20 ms.
        silent_after: Duration,
        /// The pause after a round in which no rate worked. It grows by a quarter with each such
        /// round. Default: 10 ms.
        min_backoff: Duration,
        /// The most that this pause grows to. Default: 1 s.
        max_backoff: Duration,
        /// An older snapshot is not used. Default: 24 h.
        max_snapshot_age: Duration,
        /// How often the snapshot is renewed while blocks are free of errors. Default: 1 h.
        refresh_interval: Duration,
    }
}

input! {
    /// The negotiated link parameters of a trained line.
    "failover_agreement" for Agreement,
    from Agreement::new(Profile::UNLIMITED, Capabilities::DEFAULT, 0), {
        /// The trained rate, with the weakest FEC that both have and can receive with.
        profile: Profile,
        /// The rates and FECs that both ends support.
        common: Capabilities,
        /// The session tag. It is the same at both ends, and different after each training.
        session: u32,
    }
}

/// An event without its bytes.
enum Event {
    Frame,
    Phy(Report),
    Changed(Profile),
    Light(bool),
    Module,
    WallClock(Duration),
    Stored,
    Timeout,
}

impl Event {
    fn with<'a>(&'a self, bytes: &'a [u8]) -> training::Event<'a> {
        match self {
            Self::Frame => training::Event::Frame(bytes),
            Self::Phy(report) => training::Event::Phy(report.lend()),
            Self::Changed(profile) => training::Event::Changed(*profile),
            Self::Light(has_light) => training::Event::Light(*has_light),
            Self::Module => training::Event::Module(bytes),
            Self::WallClock(time) => training::Event::WallClock(*time),
            Self::Stored => training::Event::Stored(bytes),
            Self::Timeout => training::Event::Timeout,
        }
    }
}

tagged_input! {
    /// An input to a trainer.
    "failover_trainer_event" for Event {
        /// What the PHY has found.
        report: Report,
        /// What the line runs now.
        profile: Profile,
        /// Whether there is light.
        has_light: bool,
        /// The time by a clock that survives reboots, from any fixed origin.
        time: Duration,
    } match {
        /// The bytes are a frame from the low-speed channel.
        Frame = 0 () <= Event::Frame => Event::Frame,
        /// A report from the PHY. It is ignored while a command waits to be polled. Give no
        /// measurement during a change of rate. After a change, report the new profile before any
        /// measurement at the new rate.
        Phy = 1 (report) <= Event::Phy(report) => Event::Phy(report),
        /// The trained line has changed its profile, so the snapshot is renewed for its rate.
        Changed = 2 (profile) <= Event::Changed(profile) => Event::Changed(profile),
        /// Light has come or gone. At the start, the trainer assumes that there is light.
        Light = 3 (has_light) <= Event::Light(has_light) => Event::Light(has_light),
        /// The bytes are the module's serial number, of which the first 16 are used. A different
        /// serial number starts training again.
        Module = 4 () <= Event::Module => Event::Module,
        /// A reading of the wall clock, which dates snapshots. Once is enough.
        WallClock = 5 (time) <= Event::WallClock(time) => Event::WallClock(time),
        /// The bytes are a snapshot from storage. Give it before the first transmission.
        Stored = 6 () <= Event::Stored => Event::Stored,
        /// The time of the next timeout has come.
        Timeout = 7 () <= Event::Timeout => Event::Timeout,
    }
}

tagged! {
    /// An output of a trainer. Of each kind, only the newest is kept.
    "failover_trainer_output" for Output {
        /// What the PHY is to do.
        command: Order,
        /// The negotiated link parameters.
        agreement: Agreement,
        /// Whether training started from the snapshot.
        was_fast: bool,
        /// The PHY's responses in the low, middle and high bands.
        strengths: [f32; 3],
        /// The snapshot, in its stored form.
        stored: [u8; Snapshot::LEN],
        /// What is wrong with the snapshot.
        fault: SnapshotError,
        /// The rate that failed, in Gb/s.
        gbps: u16,
    } match {
        /// Give this command to the PHY.
        Phy = 0 (command) <= Output::Phy(command),
        /// The line was trained, and is no longer.
        Down = 1 () <= Output::Down,
        /// The line is trained.
        Trained = 2 (agreement, was_fast) <= Output::Trained { agreement, was_fast, .. },
        /// The probes are done. Their results are inputs for judging health.
        Probed = 3 (strengths) <= Output::Probed(strengths),
        /// Store this snapshot in place of the last snapshot.
        Snapshot = 4 (stored = snapshot.to_bytes()) <= Output::Snapshot(snapshot),
        /// The snapshot is not used, so there is no fast retraining.
        SnapshotUnused = 5 (fault) <= Output::SnapshotUnused(fault),
        /// A rate had too many errors, or the PHY did not answer. Training starts again.
        Failed = 6 (gbps) <= Output::Failed(gbps),
        /// The peer has no rate or no FEC in common with this end.
        Incompatible = 7 () <= Output::Incompatible,
    }
}

functions! {
    //! Training one line: a handshake, pre-convergence, tuning at full speed, and probes.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_failover_trainer_config_default(config[size]: Defaults<Config>, timers: In<Timers>) {
        config.set(&timers.defaults().training);
    }

    /// Gives the length of the arena that a trainer needs.
    fn scaleup_failover_trainer_arena_len(config: Ref<Config>, len: Out<usize>) {
        _ = config;
        len.set(&ARENA_LEN);
    }

    /// Builds a trainer in `arena`.
    fn scaleup_failover_trainer_init(
        arena[len]: Memory,
        config: Ref<Config>,
        boot_id: In<BootId>,
        trainer: New<Trainer>,
    ) {
        trainer.build(arena, ARENA_LEN, |arena| {
            Ok(Trainer::init(arena.place()?, boot_id, config)?)
        })?;
    }

    /// Trains again, and makes the peer do so.
    fn scaleup_failover_trainer_retrain(trainer: Mut<Trainer>) {
        trainer.retrain();
    }

    /// Forgets the snapshot, as when its settings lock but are no longer good enough.
    fn scaleup_failover_trainer_discard_snapshot(trainer: Mut<Trainer>) {
        trainer.discard_snapshot();
    }

    /// Sets whether training may start from the snapshot. This is allowed at first. The snapshot is
    /// used only if both ends allow it.
    fn scaleup_failover_trainer_allow_fast(trainer: Mut<Trainer>, is_allowed: In<bool>) {
        trainer.allow_fast(is_allowed);
    }

    /// Takes an event, with its `bytes` if it has any. A bad frame is counted, and is not an error.
    fn scaleup_failover_trainer_handle_event(
        trainer: Mut<Trainer>,
        now: In<Duration>,
        event: Ref<Event>,
        bytes[len]: Slice<u8>,
    ) {
        trainer.handle_event(now, event.with(bytes))?;
    }

    /// Writes the next frame for the low-speed channel. `buf` must hold
    /// SCALEUP_FAILOVER_MAX_CONTROL_LEN bytes.
    fn scaleup_failover_trainer_poll_transmit(
        trainer: Mut<Trainer>,
        now: In<Duration>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&trainer.poll_transmit(now, buf)?.ok_or(NONE)?);
    }

    /// Gives the next output.
    fn scaleup_failover_trainer_poll_output(trainer: Mut<Trainer>, output: Out<Output>) or NONE {
        output.set(&trainer.poll_output().ok_or(NONE)?);
    }

    /// Gives the time at which to send the timeout event. Call this after transmitting.
    fn scaleup_failover_trainer_poll_timeout(trainer: Const<Trainer>, time: Out<Duration>) or NONE {
        time.set(&trainer.poll_timeout().ok_or(NONE)?);
    }

    /// Gives the counters.
    fn scaleup_failover_trainer_stats(trainer: Const<Trainer>, stats: Out<Stats>) {
        stats.set(&trainer.stats());
    }

    /// Gives the negotiated link parameters, while the line is trained.
    fn scaleup_failover_trainer_agreement(
        trainer: Const<Trainer>,
        agreement: Out<Agreement>,
    ) or NONE {
        agreement.set(&trainer.agreement().ok_or(NONE)?);
    }
}
