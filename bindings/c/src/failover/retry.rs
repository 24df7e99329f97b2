//! Retry alone, on one path.

use failover::retry::{self, Config, Event, Output};
use failover::{Alarms, BootId, Restart, Stats, Transmit};

use super::common::{Timers, with_windows};
use crate::abi::prelude::*;

type Retry = retry::Retry<&'static mut [u8]>;

pub(super) const BASE_LEN: usize = Arena::len_for::<Retry>(&[]);

machine! {
    /// One end of a link with one path. It sends nothing while idle, and never gives up on a peer.
    "failover_retry" for Retry;
}

/// `settings!`, with retry's fields before the given ones. The brackets hold the path to them.
///
/// The fields are not a nested struct, since that could not grow. For the same reason, a new field
/// of retry's goes at the end of each config, and not here.
macro_rules! settings_with_retry {
    ($(#[doc = $doc:literal])* $name:literal for $rust:ty, at [$($at:tt)*], { $($own:tt)* }) => {
        settings! {
            $(#[doc = $doc])* $name for $rust, from <$rust>::DEFAULT, {
                /// The longest frame to send, in bytes, up to 65,536. It must be the same at both
                /// ends. Default: 9,216.
                max_frame_len($($at)* max_frame_len): usize,
                /// How many frames are held in each direction: a power of two, up to 32,768. It
                /// should cover three round trips. Default: 256.
                window($($at)* window): usize,
                /// One frame in this many asks for an acknowledgement. At least 1. Default: 16.
                ack_every($($at)* ack_every): usize,
                /// The first retransmission timeout (RTO), and the amount that each expiry adds to
                /// it. Over 0. The RTO is never less than the measured round trip. Default: 1 us.
                min_backoff($($at)* min_backoff): Duration,
                /// The upper limit of that backoff. Default: 10 us.
                max_backoff($($at)* max_backoff): Duration,
                /// How often a paused sender asks for room. Over 0. Default: 1 ms.
                pause_interval($($at)* pause_interval): Duration,
                /// How often an end sends a hello to a peer that has not yet answered. Over 0.
                /// Default: 1 ms.
                hello_interval($($at)* hello_interval): Duration,
                /// An end with another ID is refused. Give each link its own, so that a miscabled
                /// end is not taken for a restarted peer. Default: 0.
                link_id($($at)* link_id): u32,
                $($own)*
            }
        }
    };
}

settings_with_retry! {
    /// The sizes and timers of retry.
    "failover_retry_config" for Config, at [], {}
}

choice! {
    /// An input to a retry.
    "failover_retry_event" for Event<'static> {
        /// The bytes are a frame from the wire. It may be damaged or padded.
        Frame = 0 => Event::Frame(&[]),
        /// The layer below has lost something, as when FEC cannot correct a codeword.
        Damaged = 1,
        /// The time of the next timeout has come.
        Timeout = 2,
    }
}

tagged! {
    /// An output of a retry.
    "failover_retry_output" for Output {
        /// What the restart has left in doubt.
        restart: Restart,
        /// The alarms that are raised now.
        alarms: Alarms,
    } match {
        /// A peer has answered, at the start or after its restart.
        Up = 0 () <= Output::Up,
        /// The peer has restarted. This output is kept until it is polled.
        PeerRestarted = 1 (restart) <= Output::PeerRestarted(restart),
        /// The alarms have changed.
        AlarmsChanged = 2 (alarms) <= Output::Alarms(alarms),
        /// A frame was refused, and now there is room.
        Writable = 3 () <= Output::Writable,
    }
}

record! {
    /// The state of a retry.
    "failover_retry_state" for Retry {
        /// How many queued frames are still held, sent or not.
        unacknowledged: usize = Retry::unacknowledged,
        /// The smoothed round trip, once there is a peer.
        round_trip: Option<Duration> = Retry::round_trip,
        /// The alarms that are raised now.
        alarms: Alarms = Retry::alarms,
    }
}

functions! {
    //! Retry alone, on one path: every frame arrives once and in order, whatever the path loses.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_failover_retry_config_default(config[size]: Defaults<Config>, timers: In<Timers>) {
        config.set(&timers.defaults().switchover.retry);
    }

    /// Gives the length of the arena that a retry needs.
    fn scaleup_failover_retry_arena_len(config: Ref<Config>, len: Out<usize>) {
        len.set(&with_windows(BASE_LEN, &config)?);
    }

    /// Builds a retry in `arena`.
    fn scaleup_failover_retry_init(
        arena[len]: Memory,
        config: Ref<Config>,
        boot_id: In<BootId>,
        retry: New<Retry>,
    ) {
        retry.build(arena, with_windows(BASE_LEN, &config)?, |arena| {
            Ok(Retry::init(arena.place()?, boot_id, config, arena.bytes(config.storage_len())?)?)
        })?;
    }

    /// Queues a frame, which may be empty, and gives its number. Numbers count from 0. It gives
    /// SCALEUP_WOULD_BLOCK while the window is full.
    fn scaleup_failover_retry_send(retry: Mut<Retry>, frame[len]: Slice<u8>, number: Out<u64>) {
        number.set(&retry.send(frame)?);
    }

    /// Gives how many frames could be queued now.
    fn scaleup_failover_retry_room(retry: Const<Retry>, frames: Out<usize>) {
        frames.set(&retry.room());
    }

    /// Lends the next frame, in order. While frames are left unread, the peer is paused.
    fn scaleup_failover_retry_recv(retry: Mut<Retry>, frame: Out<Bytes>) or NONE {
        frame.set(&Bytes::of(retry.recv().ok_or(NONE)?));
    }

    /// Takes an event. Only a frame has `bytes`. A bad frame is counted, and is not an error.
    fn scaleup_failover_retry_handle_event(
        retry: Mut<Retry>,
        now: In<Duration>,
        event: In<Event<'static>>,
        bytes[len]: Slice<u8>,
    ) {
        let event = if let Event::Frame(_) = event { Event::Frame(bytes) } else { event };
        retry.handle_event(now, event)?;
    }

    /// Writes the next frame for the wire. `buf` must hold what scaleup_failover_wire_len gives.
    fn scaleup_failover_retry_poll_transmit(
        retry: Mut<Retry>,
        now: In<Duration>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&retry.poll_transmit(now, buf)?.ok_or(NONE)?);
    }

    /// Gives the next output.
    fn scaleup_failover_retry_poll_output(retry: Mut<Retry>, output: Out<Output>) or NONE {
        output.set(&retry.poll_output().ok_or(NONE)?);
    }

    /// Gives the time at which to send the timeout event. Call this after transmitting.
    fn scaleup_failover_retry_poll_timeout(retry: Const<Retry>, time: Out<Duration>) or NONE {
        time.set(&retry.poll_timeout().ok_or(NONE)?);
    }

    /// Gives the counters.
    fn scaleup_failover_retry_stats(retry: Const<Retry>, stats: Out<Stats>) {
        stats.set(&retry.stats());
    }

    /// Gives the state.
    fn scaleup_failover_retry_get_state(retry: Const<Retry>, state: Out<Retry>) {
        state.set(retry);
    }
}
