//! `failover`.

#[macro_use]
mod lines;
#[macro_use]
mod retry;

mod common;
mod phy;
mod planner;
mod port;
mod port_events;
mod ramp;
mod renegotiator;
mod snapshot;
mod switchover;
mod trainer;
mod wire;

use failover::port::MigrateError;
use failover::shift::RequestError;
use failover::switchover::CommandError;
use failover::training::SnapshotError;
use failover::wire::{EmitError, ParseError};
use failover::{BufferTooSmall, ConfigError, Error, SendError};

use crate::abi::prelude::*;

pub(crate) const MODULE: Module = Module {
    name: "failover",
    prefix: "failover_",
    doc: "Link-level retry joined to protection switching: cut a fibre, and every frame still \
          arrives once and in order. Use a retry for one path, and a switchover for two. A port \
          also trains its lines and finds their best rate and FEC. Its parts work alone too: the \
          trainer, the renegotiator, the ramp and the planner.\n\n\
          A boot ID must differ at each start and between the ends, so use the time or a random \
          number. There is no authentication, so use it on trusted links.",
    constants: CONSTANTS,
    statuses: STATUSES,
    sections: &[
        common::SECTION,
        retry::SECTION,
        switchover::SECTION,
        phy::SECTION,
        snapshot::SECTION,
        trainer::SECTION,
        renegotiator::SECTION,
        ramp::SECTION,
        planner::SECTION,
        port::SECTION,
        wire::SECTION,
    ],
};

const WINDOWS_LEN: usize = failover::retry::Config::DEFAULT.storage_len();

const fn whole_kib(len: usize) -> usize {
    len.next_multiple_of(1024)
}

constants! {
    /// The most that `max_frame_len` can be, and the longest payload on the wire.
    FAILOVER_MAX_PAYLOAD_LEN = failover::wire::MAX_PAYLOAD_LEN;
    /// The bytes that the wire format adds to a payload.
    FAILOVER_OVERHEAD = failover::wire::OVERHEAD;
    /// The longest frame that carries no payload.
    FAILOVER_MAX_CONTROL_LEN = failover::wire::MAX_CONTROL_LEN;
    /// The longest payload of a test frame.
    FAILOVER_MAX_TEST_LEN = failover::wire::MAX_TEST_LEN;
    /// The most gaps in a status frame.
    FAILOVER_MAX_GAPS = failover::wire::MAX_GAPS;
    /// The most lanes in a line.
    FAILOVER_MAX_LANES = failover::phy::MAX_LANES;
    /// The most lines of a port or a planner on a hosted system.
    FAILOVER_MAX_LINES = lines::MAX_LINES;
    /// The most lines of a port or a planner in a build for firmware.
    FAILOVER_MAX_FIRMWARE_LINES = lines::MAX_FIRMWARE_LINES;
    /// The symbols in a probe sequence.
    FAILOVER_PROBE_LEN = failover::phy::PROBE_LEN;
    /// The bytes of a stored snapshot.
    FAILOVER_SNAPSHOT_LEN = failover::training::Snapshot::LEN;
    /// The length of an arena that holds a retry with the default settings. Nearly all of it is for
    /// its windows, so a small device lowers window and max_frame_len.
    FAILOVER_RETRY_ARENA_LEN = whole_kib(retry::BASE_LEN + WINDOWS_LEN);
    /// The length of an arena that holds a switchover with the default settings. Nearly all of it
    /// is for its windows, so a small device lowers window and max_frame_len.
    FAILOVER_SWITCHOVER_ARENA_LEN = whole_kib(switchover::BASE_LEN + WINDOWS_LEN);
    /// The length of an arena that holds a port with the default settings. Nearly all of it is for
    /// its windows, so a small device lowers window and max_frame_len.
    FAILOVER_PORT_ARENA_LEN = whole_kib(port::base_len::<2>() + WINDOWS_LEN);
    /// The length of an arena that holds any trainer.
    FAILOVER_TRAINER_ARENA_LEN = whole_kib(trainer::ARENA_LEN);
    /// The length of an arena that holds any renegotiator.
    FAILOVER_RENEGOTIATOR_ARENA_LEN = whole_kib(renegotiator::ARENA_LEN);
    /// The length of an arena that holds any ramp.
    FAILOVER_RAMP_ARENA_LEN = whole_kib(ramp::ARENA_LEN);
    /// The length of an arena that holds any planner of up to eight lines.
    FAILOVER_PLANNER_ARENA_LEN = whole_kib(planner::arena_len::<8>());
    /// The overhead of each frame in a window, for sizing a static arena. A retry, a switchover or
    /// a port needs at most its base length plus `2 * window * (max_frame_len + this)` bytes.
    FAILOVER_SLOT_OVERHEAD = 31;
    /// The arena length of a retry, without its windows.
    FAILOVER_RETRY_BASE_LEN = whole_kib(retry::BASE_LEN);
    /// The arena length of a switchover, without its windows.
    FAILOVER_SWITCHOVER_BASE_LEN = whole_kib(switchover::BASE_LEN);
    /// The arena length of a port of two lines, without its windows.
    FAILOVER_PORT_BASE_LEN = whole_kib(port::base_len::<2>());
    /// The arena length of a port of three to eight lines, without its windows.
    FAILOVER_WIDE_PORT_BASE_LEN = whole_kib(port::base_len::<8>());
}

statuses! {
    FAILOVER_NO_SUCH_LINE = -600, "the line is past the last", misuse;
    FAILOVER_OUTRANKED = -601, "a fault or a command of higher priority is in force";
    FAILOVER_FROZEN = -602, "the switch is frozen";
    FAILOVER_LINE_DOWN = -603, "the line is not trained";
    FAILOVER_BUSY = -604, "a change of rate or FEC is under way";
    FAILOVER_UNSUPPORTED = -605, "the ends have no such rate or FEC in common";
    FAILOVER_NONE_READY = -606, "no healthy line has passed its trial";
    FAILOVER_TRUNCATED = -607, "the frame is cut short";
    FAILOVER_BAD_CRC = -608, "the frame's CRC is wrong";
    FAILOVER_UNKNOWN_KIND = -609, "the frame is of no known kind";
    FAILOVER_MALFORMED = -610, "the frame's body does not suit its kind";
    FAILOVER_SNAPSHOT_DAMAGED = -611, "the snapshot is cut short, or its checksum is wrong";
    FAILOVER_SNAPSHOT_VERSION = -612, "a later release wrote the snapshot";
}

failures! {
    ConfigError { _ => BAD_SETTING }
    BufferTooSmall { _ => BUFFER_TOO_SMALL }
    Error { Error::NoSuchLine(_) => FAILOVER_NO_SUCH_LINE, _ => BAD_ARGUMENT }
    SendError { SendError::BufferFull => WOULD_BLOCK, _ => BAD_ARGUMENT }
    CommandError { CommandError::Frozen => FAILOVER_FROZEN, _ => FAILOVER_OUTRANKED }
    MigrateError { MigrateError::NoneReady => FAILOVER_NONE_READY, _ => FAILOVER_OUTRANKED }
    RequestError {
        RequestError::Down => FAILOVER_LINE_DOWN,
        RequestError::Busy => FAILOVER_BUSY,
        _ => FAILOVER_UNSUPPORTED,
    }
    ParseError {
        ParseError::Truncated => FAILOVER_TRUNCATED,
        ParseError::BadCrc => FAILOVER_BAD_CRC,
        ParseError::UnknownKind(_) => FAILOVER_UNKNOWN_KIND,
        _ => FAILOVER_MALFORMED,
    }
    EmitError { EmitError::BufferTooSmall { .. } => BUFFER_TOO_SMALL, _ => BAD_ARGUMENT }
    SnapshotError {
        SnapshotError::UnknownVersion(_) => FAILOVER_SNAPSHOT_VERSION,
        _ => FAILOVER_SNAPSHOT_DAMAGED,
    }
}
