//! What the machines share.

use failover::{Alarms, BootId, Line, Path, Restart, Stats, Transmit, port, retry};

use crate::abi::prelude::*;

scalar! {
    BootId as u64, |boot| boot.0, |number| Some(BootId(number));
    Line as u8, |line| line.0, |number| Some(Line(number));
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Timers {
    Hardware,
    Hosted,
}

impl Timers {
    /// A port's config holds those of all the other machines.
    pub(super) fn defaults(self) -> &'static port::Config {
        match self {
            Self::Hardware => &port::Config::DEFAULT,
            Self::Hosted => const { &port::Config::for_hosted() },
        }
    }
}

choice! {
    /// A set of default timers.
    "failover_timers" for Timers {
        /// For a NIC, or a simulation of one. These are the defaults that each field states.
        Hardware = 0,
        /// For a process under an operating system. No timer mistakes a scheduling pause of 20 ms
        /// for a fault.
        Hosted = 1,
    }

    /// One of the two paths between the ends.
    "failover_path" for Path {
        /// The path that traffic takes by default.
        Working = 0,
        /// The protection path.
        Standby = 1,
    }
}

flags! {
    /// What is wrong with the cabling or the settings. Each alarm stays raised until the peer's
    /// frames show that the fault has gone.
    "failover_alarms" for Alarms {
        /// A path's frames arrive on the other path. Traffic flows, but nothing is switched.
        Crossed = 0 => CROSSED,
        /// A path returns this end's own frames, or the peer has the same boot ID.
        Looped = 1 => LOOPED,
        /// A path leads to another end than the peer.
        Misconnection = 2 => STRANGER,
        /// The other end has another `link_id`, and is refused.
        LinkIdMismatch = 3 => LINK_ID,
        /// The other end has another `max_frame_len`, and is refused.
        FrameLenMismatch = 4 => FRAME_LEN,
        /// The other end has another mode. 1:1 and 1+1 work together, but refuse retry alone.
        ModeMismatch = 5 => MODE,
        /// Only one end is revertive, so traffic does not revert.
        RevertiveMismatch = 6 => REVERTIVE,
    }
}

record! {
    /// What was written for the wire: one frame.
    "failover_transmit" for Transmit {
        /// How many bytes of the buffer to send.
        len: usize,
        /// Whether it goes on the low-speed channel, as only the frames of training do.
        is_low_speed: bool,
    }

    /// The peer has restarted or been replaced. Its application has read all frames before those in
    /// doubt. It may or may not have read the frames in doubt, and they are not sent again.
    "failover_restart" for Restart {
        /// The first frame in doubt, by the number that sending gave it.
        in_doubt_start: u64 = |restart| restart.in_doubt.start,
        /// One past the last frame in doubt.
        in_doubt_end: u64 = |restart| restart.in_doubt.end,
        /// How many of the next frames to be read are from before the restart.
        unread: usize,
    }

    /// Counts since the machine was built.
    "failover_stats" for Stats {
        /// Frames that were sent again on a path, after a NACK or a switch.
        retransmissions: u64 = |stats| stats.replays,
        /// Times that the retransmission timer asked the peer what it lacks.
        timeouts: u64,
        /// Status frames sent that listed missing frames.
        nacks_sent: u64,
        /// Status frames sent that neither listed missing frames nor answered a poll.
        acks_sent: u64,
        /// Frames that had been received before. In 1+1, that is about half.
        duplicates: u64,
        /// Frames with a bad CRC or cut short, and reports of damage.
        damaged: u64,
        /// Undamaged frames of an unknown kind or a wrong layout.
        malformed: u64,
        /// Frames of another session, as from before a restart.
        wrong_session: u64 = |stats| stats.foreign,
        /// Frames past the window, and acknowledgements of frames never sent.
        out_of_window: u64,
        /// Moves from one path to the other.
        switches: u64,
        /// Calls whose `now` was earlier than one before. Those calls used the latest time instead.
        time_steps_back: u64,
    }
}

/// The arena for a machine of `base_len` and its two windows. Bad settings are refused here, since
/// they could ask for gigabytes.
pub(super) fn with_windows(base_len: usize, config: &retry::Config) -> Result<usize, Status> {
    config.check()?;
    Ok(base_len.saturating_add(config.storage_len()))
}

functions! {
    //! What the machines of failover share.

    /// Gives the length of the buffer that a retry, a switchover or a port needs to transmit.
    fn scaleup_failover_wire_len(max_frame_len: In<usize>, len: Out<usize>) {
        let mut config = retry::Config::DEFAULT;
        config.max_frame_len = max_frame_len;
        len.set(&config.wire_len());
    }
}
