//! Retry over a working and a standby path.

use failover::switchover::{self, Cause, Command, Condition, Config, Event, Mode, Output, Signal};
use failover::{Alarms, BootId, Path, Restart, Stats, Transmit};

use super::common::{Timers, with_windows};
use crate::abi::prelude::*;

pub(super) type Switchover = switchover::Switchover<&'static mut [u8]>;

pub(super) const BASE_LEN: usize = Arena::len_for::<Switchover>(&[]);

machine! {
    /// One end of a link with two paths.
    "failover_switchover" for Switchover;
}

choice! {
    /// How the standby path is used.
    "failover_mode" for Mode {
        /// 1:1. Frames take one path, and are retransmitted on the other after a switch.
        OneForOne = 0,
        /// 1+1. Frames take both, and the second copy is dropped.
        OnePlusOne = 1,
    }

    /// A receiver's signal, as the PHY or a health monitor reports it. The value applies until you
    /// give another.
    "failover_signal" for Signal {
        /// No fault is known, as at the start. Keepalives must still confirm that the path works.
        Healthy = 0,
        /// The receiver works, but traffic should move to a better path.
        Degraded = 1,
        /// The receiver does not work.
        Lost = 2,
    }

    /// An operator's request, in RFC 7271's rising order of priority.
    "failover_command" for Command {
        /// Ends this end's command, and its wait to restore.
        Clear = 0,
        /// Test the signalling over the path that is not in use. It ends by itself.
        Exercise = 1,
        /// Use the standby path, as long as both are healthy.
        ManualToStandby = 2,
        /// Use the working path, as long as both are healthy.
        ManualToWorking = 3,
        /// Use the standby path, unless it fails.
        Forced = 4,
        /// Never use the standby path.
        Lockout = 5,
    }

    /// The state of a path, from the best to the worst. In the last two the path carries nothing.
    "failover_condition" for Condition {
        /// Keepalives come back, and no fault is known.
        Healthy = 0,
        /// The path has been signalled as degraded, or had errors, for two evaluation periods.
        Degraded = 1,
        /// The path works, but flap damping suppresses it, because it has turned bad too often.
        Flapping = 2,
        /// Keepalives do not come back, or no data has got through for three evaluation periods.
        Silent = 3,
        /// The path's signal is lost.
        SignalLost = 4,
    }

    /// Why traffic left a path.
    "failover_cause" for Cause {
        /// Reversion: there was no longer a reason to use the standby path.
        Restored = 0,
        /// The path was degraded.
        Degraded = 1,
        /// The path was flapping.
        Flapping = 2,
        /// The path was silent.
        Silence = 3,
        /// The path's signal was lost.
        SignalLost = 4,
        /// A manual switch.
        Manual = 5,
        /// A forced switch.
        Forced = 6,
        /// A lockout.
        Lockout = 7,
    }
}

settings_with_retry! {
    /// The settings of retry and switching. The timers need not be the same at both ends.
    "failover_switchover_config" for Config, at [retry.], {
        /// How the standby path is used. Default: 1:1.
        mode: Mode,
        /// How often each path is polled. Over 0. Default: 500 us.
        keepalive_interval: Duration,
        /// A path whose polls bring no answer for this long is silent. At least three keepalive
        /// intervals. Default: 11.25 ms.
        silent_after: Duration,
        /// A failure is acted on only if it is still there this much later. Default: 0.
        hold_off: Duration,
        /// A path is degraded after two bad periods in a row. Over 0. Default: 10 ms.
        evaluation_period: Duration,
        /// How many errors make a period bad. At least 2. Default: 3.
        errors_per_period: u16,
        /// Whether traffic goes back to a working path that has recovered. Default: true.
        revertive: bool,
        /// The wait to restore: how long the working path must stay healthy before traffic returns.
        /// Default: 5 minutes.
        wait_to_restore: Duration,
        /// Each time that a path turns bad adds 1,000 to its penalty, which halves in this time.
        /// Zero turns damping off. Default: 5 s.
        damping_half_life: Duration,
        /// A path is flapping once its penalty is over this. Default: 2,500.
        suppress_penalty: u32,
        /// A path stops flapping once its penalty is under this. It must be over 0 and under
        /// `suppress_penalty`. Default: 750.
        reuse_penalty: u32,
        /// The longest time that a path counts as flapping after it last turned bad. Default: 20 s.
        max_suppression: Duration,
    }
}

tagged_input! {
    /// An input to a switchover.
    "failover_switchover_event" for Event<'static> {
        /// The path that it concerns.
        path: Path,
        /// The path's signal.
        signal: Signal,
    } match {
        /// The bytes are a frame from a path. It may be damaged or padded.
        Frame = 0 (path) <= Event::Frame(path, _) => Event::Frame(path, &[]),
        /// The layer below has lost something, as when FEC cannot correct a codeword.
        Damaged = 1 (path) <= Event::Damaged(path) => Event::Damaged(path),
        /// A path's signal.
        Signal = 2 (path, signal) <= Event::Signal(path, signal) => Event::Signal(path, signal),
        /// The time of the next timeout has come.
        Timeout = 3 () <= Event::Timeout => Event::Timeout,
    }
}

tagged! {
    /// An output of a switchover. A restart is kept until it is polled. Of each other kind, only
    /// the newest is kept.
    "failover_switchover_output" for Output {
        /// The path whose condition has changed, or that traffic has moved to.
        path: Path,
        /// The path's condition, by the worse of what the two ends see.
        condition: Condition,
        /// Why traffic left the other path.
        cause: Cause,
        /// Whether the peer decided first.
        by_peer: bool,
        /// The command that has ended.
        command: Command,
        /// Whether the peer answered within `silent_after`.
        is_answered: bool,
        /// What the restart has left in doubt.
        restart: Restart,
        /// The alarms that are raised now.
        alarms: Alarms,
    } match {
        /// Frames can flow.
        Up = 0 () <= Output::Up,
        /// No path can carry frames. Queued frames wait, and new frames are refused once the window
        /// is full.
        Down = 1 () <= Output::Down,
        /// A path's condition has changed.
        ConditionChanged = 2 (path, condition) <= Output::Condition(path, condition),
        /// Traffic has moved.
        Switched = 3 (path = switch.to, cause = switch.cause, by_peer = switch.by_peer)
            <= Output::Switched(switch),
        /// A request of higher priority has ended this end's command, which is not restored
        /// afterwards.
        Cancelled = 4 (command) <= Output::Cancelled(command),
        /// This end's exercise is over.
        Exercised = 5 (is_answered) <= Output::Exercised { is_answered },
        /// The peer has restarted.
        PeerRestarted = 6 (restart) <= Output::PeerRestarted(restart),
        /// The alarms have changed.
        AlarmsChanged = 7 (alarms) <= Output::Alarms(alarms),
        /// A frame was refused, and now there is room.
        Writable = 8 () <= Output::Writable,
    }
}

record! {
    /// The state of a link with two paths. Each pair has the working path first.
    "failover_switchover_state" for Switchover {
        /// Whether frames can flow.
        is_up: bool = Switchover::is_up,
        /// Whether a freeze is in force.
        is_frozen: bool = Switchover::is_frozen,
        /// The path that traffic takes. In 1+1, the one that is preferred.
        active: Path = Switchover::active,
        /// Each path's condition, by the worse of what the two ends see.
        conditions: [Condition; 2] = |end| Path::BOTH.map(|path| end.condition(path)),
        /// The alarms that are raised now.
        alarms: Alarms = Switchover::alarms,
        /// How many queued frames are still held, sent or not.
        unacknowledged: usize = Switchover::unacknowledged,
        /// Each path's smoothed round trip, once it has answered.
        round_trips: [Option<Duration>; 2] = |end| Path::BOTH.map(|path| end.round_trip(path)),
        /// The peer's boot ID, once it has answered.
        peer_boot_id: Option<BootId> = Switchover::peer_boot,
    }
}

functions! {
    //! Retry over a working and a standby path: a cut loses no frame.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_failover_switchover_config_default(
        config[size]: Defaults<Config>,
        timers: In<Timers>,
    ) {
        config.set(&timers.defaults().switchover);
    }

    /// Gives the length of the arena that a switchover needs.
    fn scaleup_failover_switchover_arena_len(config: Ref<Config>, len: Out<usize>) {
        len.set(&with_windows(BASE_LEN, &config.retry)?);
    }

    /// Builds a switchover in `arena`.
    fn scaleup_failover_switchover_init(
        arena[len]: Memory,
        config: Ref<Config>,
        boot_id: In<BootId>,
        switchover: New<Switchover>,
    ) {
        switchover.build(arena, with_windows(BASE_LEN, &config.retry)?, |arena| {
            let storage = arena.bytes(config.storage_len())?;
            Ok(Switchover::init(arena.place()?, boot_id, config, storage)?)
        })?;
    }

    /// Queues a frame, which may be empty, and gives its number. Numbers count from 0. It gives
    /// SCALEUP_WOULD_BLOCK while the window is full.
    fn scaleup_failover_switchover_send(
        switchover: Mut<Switchover>,
        frame[len]: Slice<u8>,
        number: Out<u64>,
    ) {
        number.set(&switchover.send(frame)?);
    }

    /// Gives how many frames could be queued now.
    fn scaleup_failover_switchover_room(switchover: Const<Switchover>, frames: Out<usize>) {
        frames.set(&switchover.room());
    }

    /// Lends the next frame, in order. While frames are left unread, the peer is paused.
    fn scaleup_failover_switchover_recv(switchover: Mut<Switchover>, frame: Out<Bytes>) or NONE {
        frame.set(&Bytes::of(switchover.recv().ok_or(NONE)?));
    }

    /// Gives an operator's command, which replaces this end's previous command. The command is
    /// refused if this end is frozen, or if a request of higher priority is in force. If that
    /// request is this end's own command, clear it first.
    fn scaleup_failover_switchover_command(
        switchover: Mut<Switchover>,
        now: In<Duration>,
        command: In<Command>,
    ) {
        switchover.command(now, command)?;
    }

    /// Gives RFC 7271's Freeze, or with false its Clear Freeze. A frozen end keeps its path, even
    /// if that fails, and refuses commands. The peer is not told.
    fn scaleup_failover_switchover_freeze(
        switchover: Mut<Switchover>,
        now: In<Duration>,
        is_frozen: In<bool>,
    ) {
        switchover.freeze(now, is_frozen);
    }

    /// Takes an event. Only a frame has `bytes`. A bad frame is counted, and is not an error. If a
    /// timeout is due, first give any frames that are waiting.
    fn scaleup_failover_switchover_handle_event(
        switchover: Mut<Switchover>,
        now: In<Duration>,
        event: Ref<Event<'static>>,
        bytes[len]: Slice<u8>,
    ) {
        let event =
            if let Event::Frame(path, _) = event { Event::Frame(path, bytes) } else { event };
        switchover.handle_event(now, event)?;
    }

    /// Writes the next frame for a path. `buf` must hold what scaleup_failover_wire_len gives.
    fn scaleup_failover_switchover_poll_transmit(
        switchover: Mut<Switchover>,
        now: In<Duration>,
        path: In<Path>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&switchover.poll_transmit(now, path, buf)?.ok_or(NONE)?);
    }

    /// Gives the next output.
    fn scaleup_failover_switchover_poll_output(
        switchover: Mut<Switchover>,
        output: Out<Output>,
    ) or NONE {
        output.set(&switchover.poll_output().ok_or(NONE)?);
    }

    /// Gives the time at which to send the timeout event. Call this after transmitting.
    fn scaleup_failover_switchover_poll_timeout(
        switchover: Const<Switchover>,
        time: Out<Duration>,
    ) or NONE {
        time.set(&switchover.poll_timeout().ok_or(NONE)?);
    }

    /// Gives the counters.
    fn scaleup_failover_switchover_stats(switchover: Const<Switchover>, stats: Out<Stats>) {
        stats.set(&switchover.stats());
    }

    /// Gives the state.
    fn scaleup_failover_switchover_get_state(
        switchover: Const<Switchover>,
        state: Out<Switchover>,
    ) {
        state.set(switchover);
    }
}
