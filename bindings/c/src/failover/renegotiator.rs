//! Rate and FEC renegotiation.

use failover::phy::{Order, Profile};
use failover::shift::{Config, Event, Output, Request, Shifter};
use failover::training::Agreement;
use failover::wire::Step;
use failover::{Stats, Transmit};

use super::common::Timers;
use crate::abi::prelude::*;

pub(super) const ARENA_LEN: usize = Arena::len_for::<Shifter>(&[]);

machine! {
    /// One end of a line's rate and FEC renegotiation.
    "failover_renegotiator" for Shifter;
}

choice! {
    /// The in-band rate command, which every frame carries in three bits.
    "failover_step" for Step {
        /// No change.
        Hold = 0,
        /// To the next lower rate.
        Down = 1,
        /// To the next higher rate.
        Up = 2,
        /// Train the line again.
        Retrain = 3,
    }
}

settings! {
    /// The settings of rate and FEC renegotiation.
    "failover_renegotiator_config" for Config, from Config::DEFAULT, {
        /// The FEC that this end asks for after training, under 32. The higher ID wins. Default: 0.
        preferred_fec: u8,
        /// How many waiting frames an end may still send before it stops for a change. Default: 16.
        max_drain: usize,
        /// The ends must agree within this, or the line is retrained. It must be over two round
        /// trips. Default: 2 ms.
        window: Duration,
        /// How long the PHYs may then take to change. Over 0. Default: 5 ms.
        change_timeout: Duration,
        /// How often a message is repeated. Over 0, and at most an eighth of `window`. Default: 50
        /// us.
        repeat_interval: Duration,
    }
}

tagged_input! {
    /// A change that either end may ask for.
    "failover_request" for Request {
        /// The ID of the FEC.
        fec: u8,
    } match {
        /// To the next lower rate.
        Down = 0 () <= Request::Down => Request::Down,
        /// To the next higher rate, up to the one that was trained.
        Up = 1 () <= Request::Up => Request::Up,
        /// To another FEC.
        Fec = 2 (fec) <= Request::Fec(fec) => Request::Fec(fec),
        /// Stop at a frame boundary, and train again.
        Retrain = 3 () <= Request::Retrain => Request::Retrain,
    }

    /// An input to a renegotiator.
    "failover_renegotiator_event" for Event<'static> {
        /// The command that the frame carried.
        step: Step,
        /// How many ordinary frames wait to be sent.
        frames: usize,
    } match {
        /// The bytes are a frame from the other renegotiator.
        Frame = 0 () <= Event::Frame(_) => Event::Frame(&[]),
        /// An ordinary frame has come.
        Received = 1 (step) <= Event::Rider(step) => Event::Rider(step),
        /// The number of ordinary frames that wait to be sent. During a change, give this event
        /// before you poll for a transmission.
        Backlog = 2 (frames) <= Event::Backlog(frames) => Event::Backlog(frames),
        /// An ordinary frame has been sent.
        Sent = 3 () <= Event::Sent => Event::Sent,
        /// The PHY has carried out its command.
        Locked = 4 () <= Event::Locked => Event::Locked,
        /// The time of the next timeout has come.
        Timeout = 5 () <= Event::Timeout => Event::Timeout,
    }
}

tagged! {
    /// An output of a renegotiator. Of each kind, only the newest is kept.
    "failover_renegotiator_output" for Output {
        /// What the PHY is to do.
        command: Order,
        /// The rate and FEC that both ends run.
        profile: Profile,
    } match {
        /// Give this command to the PHY.
        Phy = 0 (command) <= Output::Phy(command),
        /// The change is over, and ordinary frames can flow.
        Changed = 1 (profile) <= Output::Changed(profile),
        /// The line must be trained again: an end asked for that, or a change took too long.
        Retrain = 2 () <= Output::Retrain,
    }
}

record! {
    /// The state of a renegotiator.
    "failover_renegotiator_state" for Shifter {
        /// Whether the line is trained, and no change is under way.
        is_steady: bool = Shifter::is_steady,
        /// The profile of a trained line. During a change, this is the previous profile.
        profile: Option<Profile> = Shifter::profile,
        /// The command for the next ordinary frame to carry. If this is not set, that frame must
        /// wait. Poll for a transmission first.
        step: Option<Step> = Shifter::rider,
    }
}

functions! {
    //! Rate and FEC renegotiation: changing a live line's profile at a frame boundary.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_failover_renegotiator_config_default(
        config[size]: Defaults<Config>,
        timers: In<Timers>,
    ) {
        config.set(&timers.defaults().shift);
    }

    /// Gives the length of the arena that a renegotiator needs.
    fn scaleup_failover_renegotiator_arena_len(config: Ref<Config>, len: Out<usize>) {
        _ = config;
        len.set(&ARENA_LEN);
    }

    /// Builds a renegotiator in `arena`. Its line is not yet trained.
    fn scaleup_failover_renegotiator_init(
        arena[len]: Memory,
        config: Ref<Config>,
        renegotiator: New<Shifter>,
    ) {
        renegotiator.build(arena, ARENA_LEN, |arena| Ok(Shifter::init(arena.place()?, config)?))?;
    }

    /// Takes a line that has just been trained, and negotiates its FEC.
    fn scaleup_failover_renegotiator_start(
        renegotiator: Mut<Shifter>,
        now: In<Duration>,
        agreement: Ref<Agreement>,
    ) {
        renegotiator.start(now, agreement);
    }

    /// Forgets the line, as when it goes down.
    fn scaleup_failover_renegotiator_stop(renegotiator: Mut<Shifter>) {
        renegotiator.stop();
    }

    /// Begins a change. If the peer asks for another at the same time, the two are merged.
    fn scaleup_failover_renegotiator_request(
        renegotiator: Mut<Shifter>,
        now: In<Duration>,
        request: Ref<Request>,
    ) {
        renegotiator.request(now, request)?;
    }

    /// Takes an event. Only a frame has `bytes`. A bad frame is counted, and is not an error.
    fn scaleup_failover_renegotiator_handle_event(
        renegotiator: Mut<Shifter>,
        now: In<Duration>,
        event: Ref<Event<'static>>,
        bytes[len]: Slice<u8>,
    ) {
        let event = if let Event::Frame(_) = event { Event::Frame(bytes) } else { event };
        renegotiator.handle_event(now, event)?;
    }

    /// Writes the next renegotiation frame. `buf` must hold SCALEUP_FAILOVER_MAX_CONTROL_LEN bytes.
    /// This call may produce outputs.
    fn scaleup_failover_renegotiator_poll_transmit(
        renegotiator: Mut<Shifter>,
        now: In<Duration>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&renegotiator.poll_transmit(now, buf)?.ok_or(NONE)?);
    }

    /// Gives the next output.
    fn scaleup_failover_renegotiator_poll_output(
        renegotiator: Mut<Shifter>,
        output: Out<Output>,
    ) or NONE {
        output.set(&renegotiator.poll_output().ok_or(NONE)?);
    }

    /// Gives the time at which to send the timeout event. Call this after transmitting.
    fn scaleup_failover_renegotiator_poll_timeout(
        renegotiator: Const<Shifter>,
        time: Out<Duration>,
    ) or NONE {
        time.set(&renegotiator.poll_timeout().ok_or(NONE)?);
    }

    /// Gives the counters.
    fn scaleup_failover_renegotiator_stats(renegotiator: Const<Shifter>, stats: Out<Stats>) {
        stats.set(&renegotiator.stats());
    }

    /// Gives the state.
    fn scaleup_failover_renegotiator_get_state(renegotiator: Const<Shifter>, state: Out<Shifter>) {
        state.set(renegotiator);
    }
}
