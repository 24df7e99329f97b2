//! The hub.

use rm_proto::hub::{self, Config, Output, PortSlot, PortStats, Signal, Stats};
use rm_proto::{Borrowed, Error, Port, Transmit};

use crate::abi::prelude::*;

type Hub = hub::Hub<Borrowed<'static>>;
type Event = hub::Event<'static>;

machine! {
    /// Joins nodes and other hubs in a star.
    "rm_hub" for Hub;
}

settings! {
    /// A hub's settings.
    "rm_hub_config" for Config, from Config::DEFAULT, {
        /// How many ports it has, from 1 to 65,535. Default: 8.
        ports: usize,
        /// Frames from nodes with this ID or a higher one are dropped. From 1 to 256, the default.
        nodes: usize,
        /// How many frames a port may fall behind before it loses the oldest: a power of two, up to
        /// 65,536. Each takes about 1,220 bytes. Default: 4,096.
        queue_frames: usize,
        /// A port is bypassed after this many damaged frames in a row. At least 1. Default: 8.
        errors_to_bypass(damaged_to_bypass): u8,
        /// A bypassed port becomes active again after this many valid frames in a row. At least 1.
        /// Default: 3.
        valid_to_return(sound_to_return): u8,
        /// A port that has sent nothing for this long sends an idle frame, so that a lone node knows
        /// that it is connected. Default: 10 ms.
        idle_interval: Duration,
        /// How long a sender is remembered. A loop is contained if a lap takes less. Default: 100 ms.
        forget_after: Duration,
    }
}

choice! {
    /// What the PHY says of a port's receiver.
    "rm_signal" for Signal {
        /// The receiver has light and sync, as is assumed at the start.
        Healthy = 0,
        /// The receiver has lost light or sync.
        Lost = 1,
    }

    /// The status of a hub's port. The hub forwards frames only to and from active ports.
    "rm_port_status" for hub::Status {
        /// The port forwards frames.
        Active = 0,
        /// The port receives damaged frames. It becomes active again when its frames are valid.
        OutOfSync = 1,
        /// The port's signal is lost.
        NoSignal = 2,
        /// The operator has turned the port off.
        Disabled = 3,
    }
}

tagged_input! {
    /// An input to a hub.
    "rm_hub_event" for Event {
        /// The port, from 0.
        port: Port,
        /// The port's signal.
        signal: Signal,
    } match {
        /// A frame has come in. It may be damaged or padded.
        Frame = 0 (port) <= Event::Frame(port, _) => Event::Frame(port, &[]),
        /// The time that poll_timeout gave has come.
        Timeout = 1 () <= Event::Timeout => Event::Timeout,
        /// The layer below has lost a frame on a port.
        Damaged = 2 (port) <= Event::Damaged(port) => Event::Damaged(port),
        /// A port's signal, which applies until you give another.
        Signal = 3 (port, signal) <= Event::Signal(port, signal) => Event::Signal(port, signal),
    }
}

tagged! {
    /// An output of a hub. For each port, only the newest of each kind is kept.
    "rm_hub_output" for Output {
        /// The port.
        port: Port,
        /// Its status now.
        status: hub::Status,
    } match {
        /// A port's status has changed.
        Status = 0 (port, status) <= Output::Status(port, status),
        /// A port is part of a cabling loop. The hub drops the duplicate frames, so traffic is
        /// unharmed. The loop is reported again only after forget_after with no duplicates.
        Loop = 1 (port) <= Output::Loop(port),
    }
}

record! {
    /// A hub's counters that do not belong to one port.
    "rm_hub_stats" for Stats {
        /// Times that `now` went back. Those calls used the latest time instead.
        time_steps_back: u64,
    }

    /// One port's counts of frames since the hub was built.
    "rm_port_stats" for PortStats {
        /// Frames that arrived, and were forwarded.
        received: u64,
        /// Frames that were forwarded through this port.
        sent: u64,
        /// Frames that arrived with a bad CRC or length, or were reported as damaged.
        crc_errors: u64 = |stats| stats.damaged,
        /// Frames that arrived while the port was bypassed.
        ignored: u64,
        /// Frames that arrived after a copy had arrived on another port.
        looped: u64,
        /// Frames that arrived from an ID that is not under the setting `nodes`, or from a fifth
        /// boot of one ID.
        untracked: u64,
        /// Frames that were not sent, because the port had fallen too far behind.
        overflowed: u64,
    }
}

fn arena_len(config: &Config) -> usize {
    Arena::len_for::<Hub>(&[config.storage_len(), Arena::len_of::<PortSlot>(config.ports)])
}

pub(super) fn default_arena_len() -> usize {
    arena_len(&Config::DEFAULT).next_multiple_of(1024)
}

functions! {
    //! A hub of reflective memory. Each valid frame goes out unchanged on every other port.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_rm_hub_config_default(config[size]: Defaults<Config>) {
        config.set(&Config::DEFAULT);
    }

    /// Checks the settings, and gives the length of the arena that a hub needs.
    fn scaleup_rm_hub_arena_len(config: Ref<Config>, len: Out<usize>) {
        config.check()?;
        len.set(&arena_len(&config));
    }

    /// Builds a hub in `arena`.
    fn scaleup_rm_hub_init(arena[len]: Memory, config: Ref<Config>, hub: New<Hub>) {
        config.check()?;
        hub.build(arena, arena_len(&config), |arena| {
            let ports = arena.slice(config.ports, || PortSlot::EMPTY)?;
            let storage = arena.bytes(config.storage_len())?;
            Ok(arena.place()?.write(Hub::with_storage(config, storage, ports)?))
        })?;
    }

    /// Takes a frame, a report about a port, or a timeout. `bytes` is the frame, and is empty for
    /// other events. A bad frame is counted, and is not an error.
    fn scaleup_rm_hub_handle_event(hub: Mut<Hub>, now: In<Duration>, event: Ref<Event>, bytes[len]: Slice<u8>) {
        let event = if let Event::Frame(port, _) = event { hub::Event::Frame(port, bytes) } else { event };
        hub.handle_event(now, event)?;
    }

    /// Writes the next frame for a port into `buf`, which must hold SCALEUP_RM_MAX_FRAME_LEN bytes.
    /// Call it for each port that is free. A port that does not exist has none.
    fn scaleup_rm_hub_poll_transmit(
        hub: Mut<Hub>,
        now: In<Duration>,
        port: In<Port>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&hub.poll_transmit(now, port, buf)?.ok_or(NONE)?);
    }

    /// As poll_transmit, but lends the frame from the queue, for a caller that sends it at once.
    fn scaleup_rm_hub_poll_transmit_in_place(
        hub: Mut<Hub>,
        now: In<Duration>,
        port: In<Port>,
        frame: Out<Bytes>,
    ) or NONE {
        frame.set(&Bytes::of(hub.poll_transmit_in_place(now, port).ok_or(NONE)?));
    }

    /// Gives the next output.
    fn scaleup_rm_hub_poll_output(hub: Mut<Hub>, output: Out<Output>) or NONE {
        output.set(&hub.poll_output().ok_or(NONE)?);
    }

    /// Gives the time at which to send a timeout. Call this after poll_transmit.
    fn scaleup_rm_hub_poll_timeout(hub: Const<Hub>, deadline: Out<Duration>) or NONE {
        deadline.set(&hub.poll_timeout().ok_or(NONE)?);
    }

    /// Turns a port on or off. All start on.
    fn scaleup_rm_hub_set_enabled(hub: Mut<Hub>, port: In<Port>, is_enabled: In<bool>) {
        hub.set_enabled(port, is_enabled)?;
    }

    /// Gives a port's status.
    fn scaleup_rm_hub_port_status(hub: Const<Hub>, port: In<Port>, status: Out<hub::Status>) {
        status.set(&hub.status(port).ok_or(Error::NoSuchPort(port))?);
    }

    /// Gives a port's counters.
    fn scaleup_rm_hub_port_stats(hub: Const<Hub>, port: In<Port>, stats: Out<PortStats>) {
        stats.set(&hub.port_stats(port).ok_or(Error::NoSuchPort(port))?);
    }

    /// Gives the counters that do not belong to one port.
    fn scaleup_rm_hub_get_stats(hub: Const<Hub>, stats: Out<Stats>) {
        stats.set(&hub.stats());
    }
}
