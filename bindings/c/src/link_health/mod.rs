//! `link_health`.

mod broadcast;
mod columns;
mod congestion;
mod event;
mod findings;
mod index;
mod monitor;
mod monitor_config;
mod wire;

use link_health::broadcast::wire::ParseError;
use link_health::monitor::HistoryError;
use link_health::{BufferTooSmall, ConfigError, Error};

use crate::abi::prelude::*;

pub(crate) const MODULE: Module = Module {
    name: "link_health",
    prefix: "health_",
    doc: "Which optical link will fail, why, and what to do now.",
    constants: CONSTANTS,
    statuses: STATUSES,
    sections: &[
        event::SECTION,
        monitor_config::SECTION,
        monitor::SECTION,
        findings::SECTION,
        columns::SECTION,
        index::SECTION,
        congestion::SECTION,
        broadcast::SECTION,
        wire::SECTION,
    ],
};

const MAX_LANES: usize = 32;
const MAX_LINKS: usize = 65_535;

constants! {
    /// The most lanes that a monitor or an index can have.
    HEALTH_MAX_LANES = MAX_LANES;
    /// The most links in a broadcast.
    HEALTH_MAX_LINKS = MAX_LINKS;
    /// The most ports of one switch.
    HEALTH_MAX_PORTS = congestion::MAX_PORTS;
    /// The length of an arena that holds a monitor of up to 8 lanes.
    HEALTH_MONITOR_ARENA_LEN = monitor::arena_len(8).next_multiple_of(1024);
    /// The arena grows or shrinks by this many bytes for each lane over or under 8.
    HEALTH_MONITOR_LANE_LEN = size_of::<link_health::monitor::Lane>();
    /// A buffer that holds the history of up to 8 lanes.
    HEALTH_HISTORY_LEN = link_health::monitor::Monitor::<8>::HISTORY_LEN;
    /// The length of an arena that holds an index of up to 8 lanes.
    HEALTH_INDEX_ARENA_LEN = index::arena_len(8).next_multiple_of(1024);
    /// The arena grows or shrinks by this many bytes for each lane over or under 8.
    HEALTH_INDEX_LANE_LEN = size_of::<link_health::index::Lane>();
    /// The length of an arena that holds a sender of up to 256 links. Each further link takes 2
    /// bytes.
    HEALTH_SENDER_ARENA_LEN = broadcast::sender_arena_len(256).next_multiple_of(1024);
    /// The length of an arena that holds a receiver of up to 256 links. Each further link takes a
    /// byte.
    HEALTH_RECEIVER_ARENA_LEN = broadcast::receiver_arena_len(256).next_multiple_of(1024);
    /// The longest message of a broadcast has this many bytes, and one for each link.
    HEALTH_BROADCAST_OVERHEAD = link_health::broadcast::wire::max_len(0);
    /// The level of a link that has no index.
    HEALTH_LEVEL_UNKNOWN = link_health::broadcast::wire::Level::UNKNOWN.0.into();
}

statuses! {
    HEALTH_NO_SUCH_LANE = -500, "there is no such lane", misuse;
    HEALTH_NO_SUCH_LINK = -501, "there is no such link", misuse;
    HEALTH_BAD_BASELINE = -502, "the bias baseline is out of range", misuse;
    HEALTH_NOT_HISTORY = -510, "the bytes are not a link's history";
    HEALTH_UNKNOWN_VERSION = -511, "the history is from a later release";
    HEALTH_DAMAGED_HISTORY = -512, "the history is cut short or damaged";
    HEALTH_TOO_MANY_LANES = -513, "the history has more lanes than the monitor";
    HEALTH_OTHER_MODULE = -514, "the history is of another module";
    HEALTH_UNKNOWN_MESSAGE = -520, "the message is of an unknown kind";
    HEALTH_MALFORMED_MESSAGE = -521, "the message is malformed";
}

failures! {
    ConfigError { _ => BAD_SETTING }
    BufferTooSmall { _ => BUFFER_TOO_SMALL }
    Error {
        Error::NoSuchLane(_) => HEALTH_NO_SUCH_LANE,
        Error::NoSuchLink(_) => HEALTH_NO_SUCH_LINK,
        Error::BadBaseline => HEALTH_BAD_BASELINE,
        _ => BAD_ARGUMENT,
    }
    HistoryError {
        HistoryError::NotHistory => HEALTH_NOT_HISTORY,
        HistoryError::UnknownVersion(_) => HEALTH_UNKNOWN_VERSION,
        HistoryError::TooManyLanes(_) => HEALTH_TOO_MANY_LANES,
        HistoryError::OtherModule => HEALTH_OTHER_MODULE,
        _ => HEALTH_DAMAGED_HISTORY,
    }
    ParseError {
        ParseError::UnknownKind(_) => HEALTH_UNKNOWN_MESSAGE,
        _ => HEALTH_MALFORMED_MESSAGE,
    }
}

fn check_lanes(lanes: usize) -> Result<usize, Status> {
    let bad = || BAD_SETTING.because("lanes must be from 1 to 32");
    (1..=MAX_LANES).contains(&lanes).then_some(lanes).ok_or_else(bad)
}

fn check_links(links: usize) -> Result<usize, Status> {
    let bad = || BAD_SETTING.because("links must be from 1 to 65,535");
    (1..=MAX_LINKS).contains(&links).then_some(links).ok_or_else(bad)
}
