//! All the machines, driven as one.

use failover::phy::Profile;
use failover::port::{self, Output};
use failover::shift::{self, Request};
use failover::switchover::{self, Command};
use failover::wire::{Body, Frame};
use failover::{BootId, Line, Stats, Transmit, premigration, ramp, training};

use super::common::{Timers, with_windows};
use super::lines::{Family, Lined};
use super::port_events::{Event, line_of};
use super::switchover::Switchover;
use crate::abi::prelude::*;

/// The first byte of a frame that says which lines the paths take.
const BINDING: u8 = 0xfa;

pub(super) struct Sizes;

impl Family for Sizes {
    type Of<const LINES: usize> = port::Port<LINES, &'static mut [u8]>;
}

type Port = Lined<Sizes>;

impl Port {
    /// A port ignores a binding to a line that it lacks, but the machine would accept a spare one.
    fn is_binding_to_spare(&self, bytes: &[u8]) -> bool {
        bytes.first() == Some(&BINDING)
            && matches!(Frame::parse(bytes), Ok(Frame { body: Body::Binding { binding, .. }, .. })
                if binding.lines.iter().any(|&line| !self.has(Line(line))))
    }
}

/// The whole config is put together in the arena, since the stack already holds its parts.
pub(super) const fn base_len<const LINES: usize>() -> usize {
    let machine_len = Arena::len_of::<<Sizes as Family>::Of<LINES>>(1);
    Arena::len_for::<Port>(&[machine_len, Arena::len_of::<port::Config>(1)])
}

fn arena_len(config: &Config, link: &switchover::Config) -> Result<usize, Status> {
    with_windows(for_count!(config.lines, |LINES, _| base_len::<LINES>()), &link.retry)
}

machine! {
    /// One end of a link with two or more lines, which are numbered alike at both ends. The working
    /// path starts on line 0, and the standby on line 1.
    "failover_port" for Port;
}

/// The port's own settings. Those of its parts are separate structs in C, so that each can grow.
struct Config {
    lines: usize,
    admit_within: Duration,
    step_down_after: Duration,
    step_up_after: Duration,
    max_step_up_after: Duration,
    retrain_after: Duration,
}

impl Config {
    fn new(timers: Timers) -> Self {
        let whole = timers.defaults();
        Self {
            lines: 2,
            admit_within: whole.admit_within,
            step_down_after: whole.step_down_after,
            step_up_after: whole.step_up_after,
            max_step_up_after: whole.max_step_up_after,
            retrain_after: whole.retrain_after,
        }
    }

    fn apply(&self, whole: &mut port::Config) {
        whole.admit_within = self.admit_within;
        whole.step_down_after = self.step_down_after;
        whole.step_up_after = self.step_up_after;
        whole.max_step_up_after = self.max_step_up_after;
        whole.retrain_after = self.retrain_after;
    }
}

settings! {
    /// A port's own settings. Each of its parts has a config too.
    "failover_port_config" for Config, from Config::new(Timers::Hardware), {
        /// How many lines there are: from 2 to 256, or in firmware up to 8. Default: 2.
        lines: usize,
        /// A trained line that admits no traffic for this long falls back to a stronger FEC, or
        /// else a lower rate. It must be over the ramp's `step_interval`. Default: 5 ms.
        admit_within: Duration,
        /// A line also falls back once it has been over its FEC's limit for this long. Over 0.
        /// Default: 50 ms.
        step_down_after: Duration,
        /// If errors keep a line under its best profile, the port tries a higher profile after this
        /// long. Each try doubles the wait. Over 0. Default: 1 s.
        step_up_after: Duration,
        /// The most that this wait grows to. Default: 5 minutes.
        max_step_up_after: Duration,
        /// A trained line is trained again if its path is silent for this long, while the peer
        /// answers on the low-speed channel. Over 0. Default: 30 ms.
        retrain_after: Duration,
    }
}

functions! {
    //! A port: retry, switching, training, renegotiation, the ramp and pre-migration, driven as
    //! one. It finds the best rate and FEC that each line supports.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_failover_port_config_default(config[size]: Defaults<Config>, timers: In<Timers>) {
        config.set(&Config::new(timers));
    }

    /// Gives the length of the arena that a port needs.
    fn scaleup_failover_port_arena_len(
        config: Ref<Config>,
        switchover: Ref<switchover::Config>,
        len: Out<usize>,
    ) {
        len.set(&arena_len(&config, &switchover)?);
    }

    /// Builds a port in `arena`, from its own config and those of its parts. Fill all these configs
    /// from the same set of default timers.
    fn scaleup_failover_port_init(
        arena[len]: Memory,
        config: Ref<Config>,
        switchover: Ref<switchover::Config>,
        trainer: Ref<training::Config>,
        renegotiator: Ref<shift::Config>,
        ramp: Ref<ramp::Config>,
        planner: Ref<premigration::Config>,
        boot_id: In<BootId>,
        port: New<Port>,
    ) {
        port.build(arena, arena_len(&config, &switchover)?, |arena| {
            let whole = arena.place()?.write(port::Config::DEFAULT);
            config.apply(whole);
            whole.switchover = switchover;
            whole.training = trainer;
            whole.shift = renegotiator;
            whole.ramp = ramp;
            whole.premigration = planner;
            let storage = arena.bytes(whole.storage_len())?;
            let machine = for_count!(config.lines, |LINES, wrap| {
                wrap(port::Port::<LINES, _>::init(arena.place()?, boot_id, whole, storage)?)
            });
            Ok(arena.place()?.write(Port { count: config.lines, machine }))
        })?;
    }

    /// Queues a frame, which may be empty, and gives its number. Numbers count from 0. It gives
    /// SCALEUP_WOULD_BLOCK while the window is full.
    fn scaleup_failover_port_send(port: Mut<Port>, frame[len]: Slice<u8>, number: Out<u64>) {
        number.set(&with!(&mut port.machine, |port| port.send(frame))?);
    }

    /// Gives how many frames could be queued now.
    fn scaleup_failover_port_room(port: Const<Port>, frames: Out<usize>) {
        frames.set(&with!(&port.machine, |port| port.room()));
    }

    /// Lends the next frame, in order. While frames are left unread, the peer is paused.
    fn scaleup_failover_port_recv(port: Mut<Port>, frame: Out<Bytes>) or NONE {
        frame.set(&Bytes::of(with!(&mut port.machine, |port| port.recv()).ok_or(NONE)?));
    }

    /// Gives an operator's command, as to a switchover.
    fn scaleup_failover_port_command(port: Mut<Port>, now: In<Duration>, command: In<Command>) {
        with!(&mut port.machine, |port| port.command(now, command))?;
    }

    /// Freezes the port, as for a switchover. False clears the freeze. While the port is frozen,
    /// the paths also keep their lines, unless the peer changes them.
    fn scaleup_failover_port_freeze(port: Mut<Port>, now: In<Duration>, is_frozen: In<bool>) {
        with!(&mut port.machine, |port| port.freeze(now, is_frozen));
    }

    /// Changes a line's rate or FEC once, or trains it again. No frame is lost. For a change that
    /// should last, give a limit as an event.
    fn scaleup_failover_port_request(
        port: Mut<Port>,
        now: In<Duration>,
        line: In<Line>,
        request: Ref<Request>,
    ) {
        port.check(line)?;
        with!(&mut port.machine, |port| port.request(now, line, request))?;
    }

    /// Starts pre-migration: prepares the healthiest other lines, until traffic moves, the line in
    /// use recovers, or the lines are released. If the line in use fails or is degraded, and the
    /// standby is no better, a ready line takes over.
    fn scaleup_failover_port_prepare(port: Mut<Port>, now: In<Duration>) {
        with!(&mut port.machine, |port| port.prepare(now));
    }

    /// Stops preparing.
    fn scaleup_failover_port_release(port: Mut<Port>) {
        with!(&mut port.machine, |port| port.release());
    }

    /// Moves traffic to the healthiest line that is ready, and gives that line. This is a manual
    /// switch, which stays in force until it is cleared. If the peer migrates at the same time, its
    /// line may win.
    fn scaleup_failover_port_migrate(port: Mut<Port>, now: In<Duration>, line: Out<Line>) {
        line.set(&with!(&mut port.machine, |port| port.migrate(now))?);
    }

    /// Takes an event, with its `bytes` if it has any. A bad frame is counted, and is not an error.
    /// If a timeout is due, first give any frames that are waiting.
    fn scaleup_failover_port_handle_event(
        port: Mut<Port>,
        now: In<Duration>,
        event: Ref<Event>,
        bytes[len]: Slice<u8>,
    ) {
        let (line, event) = event.with(bytes);
        line.map_or(Ok(()), |line| port.check(line))?;
        if !(matches!(event, port::Event::Frame(..)) && port.is_binding_to_spare(bytes)) {
            with!(&mut port.machine, |port| port.handle_event(now, event))?;
        }
    }

    /// Writes the next frame for a line. `buf` must hold what scaleup_failover_wire_len gives. This
    /// call may produce outputs.
    fn scaleup_failover_port_poll_transmit(
        port: Mut<Port>,
        now: In<Duration>,
        line: In<Line>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        port.check(line)?;
        let sent = with!(&mut port.machine, |port| port.poll_transmit(now, line, buf));
        transmit.set(&sent?.ok_or(NONE)?);
    }

    /// Gives the next output.
    fn scaleup_failover_port_poll_output(port: Mut<Port>, output: Out<Output>) or NONE {
        loop {
            let news = with!(&mut port.machine, |port| port.poll_output());
            let news = news.as_ref().ok_or(NONE)?;
            if line_of(news).is_none_or(|line| port.has(line)) {
                break output.set(news);
            }
        }
    }

    /// Gives the time at which to send the timeout event. Call this after transmitting.
    fn scaleup_failover_port_poll_timeout(port: Const<Port>, time: Out<Duration>) or NONE {
        time.set(&with!(&port.machine, |port| port.poll_timeout()).ok_or(NONE)?);
    }

    /// Gives the link's counters, with the bad frames that any part has had.
    fn scaleup_failover_port_stats(port: Const<Port>, stats: Out<Stats>) {
        stats.set(&with!(&port.machine, |port| port.stats()));
    }

    /// Gives the line that carries the traffic.
    fn scaleup_failover_port_active(port: Const<Port>, line: Out<Line>) {
        line.set(&with!(&port.machine, |port| port.active()));
    }

    /// Gives a line's rate and FEC, while the line is up.
    fn scaleup_failover_port_profile(
        port: Const<Port>,
        line: In<Line>,
        profile: Out<Profile>,
    ) or NONE {
        port.check(line)?;
        profile.set(&with!(&port.machine, |port| port.profile(line)).ok_or(NONE)?);
    }

    /// Gives the state of the link, with its alarms.
    fn scaleup_failover_port_get_state(port: Const<Port>, state: Out<Switchover>) {
        state.set(with!(&port.machine, |port| port.link()));
    }
}
